//! `integrate promote`, `decline` and `assess`. Each tries its change on the plan before it writes anything.

use std::sync::Arc;

use super::Integration;
use super::folder::{Decision, Said};
use super::plan::in_folder;
use crate::error::{Error, Result};
use crate::git::Change;
use crate::provenance::finding::{Finding, Rule, listed};
use crate::provenance::sealing::index::{self as sealing, Curation, Edit};
use crate::provenance::{Claim, Graph, State, Version};
use crate::recall::lookup;
use crate::record::draft::{Draft, DraftBlock, Name};
use crate::record::entry::{Entry, Field};
use crate::record::front::Front;
use crate::record::id::EntryId;
use crate::record::layout::index_path;
use crate::record::seal::{Act, Considered};
use crate::record::vocabulary::{ATTRIBUTION, Impact, Kind, LinkType, ORIGIN, TAGS};
use crate::record::{Block, Record, body, index, lines};
use crate::workflow::assess::{self, Judgement, Selection};

/// What a command did, and what now stands in the way of `finish`.
#[derive(Default)]
pub struct Report {
    pub deeds: Vec<Deed>,
    pub assessed: Vec<(Finding, Impact)>,
    pub remaining: Vec<Finding>,
}

pub struct Deed {
    pub act: Act,
    /// An entry, or a session.
    pub subject: String,
    pub detail: String,
    /// The file in the folder, if one was written.
    pub path: Option<String>,
}

/// One command's changes, before they are written.
struct Step<'g> {
    graph: &'g Graph<'g>,
    reason: String,
    said: Said,
    files: Vec<Change>,
    report: Report,
}

fn checked(reason: &str) -> Result<String> {
    if !reason.contains(char::is_alphanumeric) {
        return Err(Error::new("the reason is empty").hint("say why, for the reviewer and for the log"));
    }
    Ok(lines::one_line(reason))
}

fn refused(message: String, hint: impl Into<String>) -> Error {
    Error::refused(message, Vec::new()).hint(hint)
}

impl Integration<'_> {
    fn step(&mut self, reason: String, work: impl FnOnce(&Self, &mut Step<'_>) -> Result<()>) -> Result<Report> {
        let plan = self.plan()?;
        let state = plan.over(&self.base);
        let graph = Graph::new(&state);
        let mut step =
            Step { graph: &graph, reason, said: self.state.said.clone(), files: Vec::new(), report: Report::default() };
        work(self, &mut step)?;
        let Step { said, files, mut report, .. } = step;
        let plan = self.plan_with(&said, &files)?;
        Self::check_secrets(&plan)?;
        report.remaining = plan
            .findings
            .into_iter()
            .filter(|finding| finding.is_error() && finding.rule != Rule::UnloggedChange)
            .collect();
        // A reason without its file is dropped from the plan, so this order is safe if it is cut short.
        self.state.said = said;
        self.save()?;
        for (path, content) in &files {
            self.write(path, content.as_deref())?;
        }
        Ok(report)
    }

    /// Finds an entry on trunk, and says so if it is only on this branch.
    fn find(&self, graph: &Graph<'_>, name: &str) -> Result<std::rc::Rc<Claim>> {
        let id = lookup::entry(graph, name).map_err(|error| {
            match self.project.view(None).and_then(|here| lookup::entry(&Graph::new(&here), name)) {
                Ok(id) if graph.claim(&id).is_none() => {
                    let finding = Finding::new(
                        Rule::OriginMissing,
                        format!("{id} has not reached trunk"),
                        "merge its session first",
                    )
                    .about(&id);
                    Error::refused("the index draws only on trunk", vec![finding])
                }
                _ => error,
            }
        })?;
        let claim = graph.claim(&id).filter(|claim| !claim.id.is_page());
        claim.ok_or_else(|| Error::new(format!("{id} is a page, not an entry")).hint("edit its file"))
    }

    pub fn promote(&mut self, names: &[String], alias: Option<&str>, reason: &str) -> Result<Report> {
        if alias.is_some() && names.len() > 1 {
            return Err(Error::new("--as names one entry, and several are given").hint("promote them one at a time"));
        }
        self.step(checked(reason)?, |this, step| {
            names.iter().try_for_each(|name| step.promote(&*this.find(step.graph, name)?, alias))
        })
    }

    pub fn decline(&mut self, names: &[String], reason: &str) -> Result<Report> {
        self.step(checked(reason)?, |this, step| {
            for name in names {
                if lookup::is_session(name) {
                    let session = lookup::session(&this.base, name)?;
                    for head in &step.graph.session(session.as_str()).heads {
                        step.consider(head, Some(step.reason.clone()));
                    }
                    step.deed(
                        Act::Declined,
                        &session,
                        "nothing more of this session goes into the index".to_owned(),
                        None,
                    );
                } else {
                    step.decline(&*this.find(step.graph, name)?)?;
                }
            }
            Ok(())
        })
    }

    /// The links that await assessment among those selected. `--all` is what this integration made due.
    pub fn select(&self, selection: &Selection) -> Result<Vec<Finding>> {
        let plan = self.plan()?;
        assess::choose(&Graph::new(&plan.over(&self.base)), selection, &|| Ok(plan.findings.clone()))
    }

    pub fn assess(&mut self, judged: &[(Finding, Judgement)]) -> Result<Report> {
        let author = self.project.repo.author()?;
        self.step(String::new(), |_, step| step.assess(judged, &author))
    }
}

impl Step<'_> {
    fn deed(&mut self, act: Act, subject: &dyn ToString, detail: String, path: Option<String>) {
        self.report.deeds.push(Deed { act, subject: subject.to_string(), detail, path });
    }

    fn consider(&mut self, record: &Record, reason: Option<String>) {
        let Some(checkpoint) = record.checkpoint().cloned() else { return };
        self.said.considered.retain(|one| one.checkpoint != checkpoint || reason.is_none());
        if self.said.considered.iter().all(|one| one.checkpoint != checkpoint) {
            self.said.considered.push(Considered { checkpoint, reason });
        }
    }

    fn is_taken(&self, id: &EntryId) -> bool {
        !self.graph.home(id).heads.is_empty() || self.files.iter().any(|(path, _)| *path == index_path(id))
    }

    /// Writes an index entry, and notes why.
    fn put(&mut self, act: Act, front: &Front, entry: Entry, old: Option<&Record>, detail: String) {
        let (id, path) = (entry.id.clone(), index_path(&entry.id));
        let decision =
            Decision { act, entry: id.clone(), reason: self.reason.clone(), text: entry.fingerprint, dependants: None };
        let entry = Block::Entry(Arc::new(entry));
        let keep = |block: &Block| if block.entry().is_some() { entry.clone() } else { block.clone() };
        let blocks = old.map_or_else(|| vec![entry.clone()], |old| old.blocks.iter().map(keep).collect());
        self.files.retain(|(other, _)| *other != path);
        self.files.push((path.clone(), Some((front.markdown() + &body(&blocks)).into_bytes())));
        self.said.decisions.push(decision);
        self.deed(act, &id, detail, Some(path));
    }

    /// The one version that a claim's session has of it.
    fn origin(&self, claim: &Claim) -> Result<Version> {
        let session = self.graph.home(&claim.id);
        match (claim.id.session_name(), session.latest(&claim.id).as_slice()) {
            (None, _) => {
                Err(refused(format!("{} was written in the index, and has no origin", claim.id), "edit its file"))
            }
            (_, [only]) => Ok(only.clone()),
            (_, []) => Err(refused(format!("{} is not on trunk", claim.id), "merge its session first")),
            (Some(name), _) => Err(refused(
                format!("session {name} has diverged"),
                format!("join it first, with `cera resume {name}`"),
            )),
        }
    }

    fn promote(&mut self, claim: &Claim, alias: Option<&str>) -> Result<()> {
        let origin = self.origin(claim)?;
        let kind = claim.id.kind().unwrap_or(Kind::Decision);
        let asked = alias.map(|alias| index_name(kind, alias)).transpose()?;
        let Some(promoted) = &claim.promoted else {
            return self.promote_anew(claim, &origin, asked);
        };
        let id = &promoted.entry.id;
        let successors = self.graph.speakers(&claim.target()).into_iter().filter(|other| *other != claim.id);
        let mut successors: Vec<_> = successors.filter_map(|other| self.graph.claim(&other)).collect();
        successors.retain(|other| other.promoted.is_none() && other.in_session().is_some());
        let renames = asked.as_ref().is_some_and(|asked| asked != id) && successors.len() != 1;
        if renames || !self.graph.is_behind(claim) {
            let finding = Finding::new(
                Rule::DuplicateId,
                format!("{} is in the index already, as {id}", claim.id),
                "to reword it, edit its file",
            );
            return Err(Error::refused("one origin has one index entry", vec![finding.about(id)]));
        }
        self.take_in(claim, promoted, &origin);
        for successor in successors {
            self.promote_anew(&successor, &self.origin(&successor)?, asked.clone().filter(|asked| asked != id))?;
        }
        Ok(())
    }

    fn promote_anew(&mut self, claim: &Claim, origin: &Version, asked: Option<EntryId>) -> Result<()> {
        let state = self.graph.state(&claim.target());
        if state != State::Live {
            let hint = match self.graph.speakers(&claim.target()).as_slice() {
                [] => "nothing stands in its place".to_owned(),
                now => format!("promote {} instead", listed(now)),
            };
            let finding =
                Finding::new(Rule::RetiredPremise, format!("{} was {state}", claim.id), hint).about(&claim.id);
            return Err(Error::refused("only a live entry can be promoted", vec![finding]));
        }
        if self.report.deeds.iter().any(|deed| deed.detail == format!("from {}", claim.id)) {
            return Ok(());
        }
        let kind = claim.id.kind().unwrap_or(Kind::Decision);
        let id = asked.unwrap_or_else(|| index::name_for(kind, &origin.entry.title, |id| self.is_taken(id)));
        if self.is_taken(&id) {
            let finding = Finding::new(
                Rule::DuplicateId,
                format!("the index has an entry called {id}"),
                "choose another name with --as",
            );
            return Err(Error::refused("an ID is never reused", vec![finding.about(&id)]));
        }
        let front = Front {
            allow_secrets: origin.record.front.allow_secrets.clone(),
            ..considering(&Front::default(), origin)
        };
        self.put(Act::Promoted, &front, copied(id, origin, None), None, format!("from {}", claim.id));
        self.consider(&origin.record, None);
        self.said.decisions.retain(|decision| decision.act != Act::Declined || decision.entry != claim.id);
        // To promote a successor is to take in what it replaced.
        for earlier in
            self.graph.lineage(&claim.target()).iter().skip(1).filter_map(|earlier| self.graph.claim(earlier.entry()?))
        {
            if let Some(promoted) = earlier
                .promoted
                .as_ref()
                .filter(|promoted| self.graph.is_behind(&earlier) && !self.wrote(&promoted.entry.id))
            {
                self.take_in(&earlier, promoted, &self.origin(&earlier)?);
            }
        }
        Ok(())
    }

    fn wrote(&self, id: &EntryId) -> bool {
        self.files.iter().any(|(path, _)| *path == index_path(id))
    }

    /// Makes an index entry that is behind say what the sessions say.
    fn take_in(&mut self, claim: &Claim, promoted: &Version, origin: &Version) {
        let mut front = considering(&promoted.record.front, origin);
        let retirers = self.graph.unconsidered(claim);
        let detail = if retirers.is_empty() {
            format!("takes in the new wording of {}", claim.id)
        } else {
            format!("gives way to {}", listed(&retirers))
        };
        front.accepts.extend(retirers);
        front.allow_secrets.extend(
            origin
                .record
                .front
                .allow_secrets
                .iter()
                .filter(|id| !promoted.record.front.allow_secrets.contains(id))
                .cloned(),
        );
        let is_revised = promoted.record.front.origin_text != Some(origin.text);
        let entry = if is_revised {
            copied(promoted.entry.id.clone(), origin, Some(&promoted.entry))
        } else {
            credited(&promoted.entry, origin)
        };
        self.put(Act::Updated, &front, entry, Some(&promoted.record), detail);
        self.consider(&origin.record, None);
    }

    fn decline(&mut self, claim: &Claim) -> Result<()> {
        if let Some(promoted) = &claim.promoted {
            if !self.graph.is_behind(claim) {
                let hint = "to take it out, give it the field `Withdrawn: the reason`";
                return Err(refused(
                    format!("{} is in the index, and no session has changed it since", promoted.entry.id),
                    hint,
                ));
            }
            let origin = self.origin(claim)?;
            let mut front = considering(&promoted.record.front, &origin);
            let retirers = self.graph.unconsidered(claim);
            let against =
                if retirers.is_empty() { format!("the new wording of {}", claim.id) } else { listed(&retirers) };
            front.overrules.extend(retirers);
            self.put(
                Act::Overruled,
                &front,
                credited(&promoted.entry, &origin),
                Some(&promoted.record),
                format!("stands against {against}"),
            );
            self.consider(&origin.record, None);
            return Ok(());
        }
        let origin = self.origin(claim)?;
        // To decline a successor is to overrule its link to an entry that the index holds.
        for retired in origin.entry.targets(LinkType::retires).filter_map(|target| self.graph.claim(target.entry()?)) {
            if let Some(promoted) =
                retired.promoted.as_ref().filter(|_| self.graph.unconsidered(&retired).contains(&claim.id))
            {
                let mut front = promoted.record.front.clone();
                front.overrules.push(claim.id.clone());
                self.put(
                    Act::Overruled,
                    &front,
                    (*promoted.entry).clone(),
                    Some(&promoted.record),
                    format!("stands against {}", claim.id),
                );
            }
        }
        let dependants = Some(self.graph.dependants(&claim.target()).len());
        self.said.decisions.retain(|decision| decision.entry != claim.id);
        self.said.decisions.push(Decision {
            act: Act::Declined,
            entry: claim.id.clone(),
            reason: self.reason.clone(),
            text: origin.text,
            dependants,
        });
        self.consider(&origin.record, None);
        self.deed(Act::Declined, &claim.id, "it stays in its session".to_owned(), None);
        Ok(())
    }

    fn assess(&mut self, judged: &[(Finding, Judgement)], author: &str) -> Result<()> {
        let (mut cascade, unpinned) = assess::note(self.graph, judged)?;
        let (mut edits, mut names): (Vec<Edit>, Vec<EntryId>) = (Vec::new(), Vec::new());
        for block in &mut cascade.blocks {
            let DraftBlock::Entry(entry) = block else { continue };
            let Name::Local(kind, _) = entry.name else { continue };
            let id = index::name_for(kind, &entry.title, |id| self.is_taken(id) || names.contains(id));
            self.said.unpinned.extend(
                unpinned
                    .iter()
                    .filter(|(name, _)| *name == entry.name)
                    .map(|(_, premise)| (id.clone(), premise.clone())),
            );
            (entry.name, entry.level) = (Name::Full(id.clone()), 1);
            edits.push(Edit::Entry(id.clone(), Box::new(Draft { blocks: vec![block.clone()], ..Draft::default() })));
            names.push(id);
        }
        let curation =
            Curation { edits: &edits, cascade: &cascade, verdicts: &[], unpinned: &self.said.unpinned, author };
        let curated = sealing::curate(self.graph.facts, &curation)
            .map_err(|findings| Error::refused("nothing was assessed", in_folder(findings)))?;
        for entry in curated.files.iter().flat_map(|(record, _)| record.entries()) {
            let replaced: Vec<_> = entry.targets(LinkType::retires).filter_map(|target| target.entry()).collect();
            let said =
                judged.iter().find(|(finding, _)| finding.entry.as_ref().is_some_and(|id| replaced.contains(&id)));
            self.reason = said.map(|(_, judgement)| lines::one_line(&judgement.note)).unwrap_or_default();
            self.put(
                Act::Added,
                &Front::default(),
                (**entry).clone(),
                None,
                format!("answers for {}", listed(&replaced)),
            );
        }
        self.said.verdicts.extend(curated.verdicts);
        self.report.assessed = judged.iter().map(|(finding, judgement)| (finding.clone(), judgement.impact)).collect();
        Ok(())
    }
}

/// `postgres-queue` or `DEC-postgres-queue`, in any case.
fn index_name(kind: Kind, name: &str) -> Result<EntryId> {
    let name = name.trim().replace([' ', '_'], "-");
    let prefixed = name.split_once('-').and_then(|(prefix, rest)| {
        Some((Kind::from_prefix(prefix).or_else(|| prefix.eq_ignore_ascii_case(kind.as_str()).then_some(kind))?, rest))
    });
    let (kind, rest) = prefixed.unwrap_or((kind, &name));
    EntryId::parse(&format!("{kind}-{}", rest.to_ascii_lowercase())).filter(|id| id.session_name().is_none()).ok_or_else(|| {
        let hint = "use up to 64 letters, digits and hyphens, as in `--as job-queue`. It may not look like a session's entry or a plain number";
        Error::new(format!("`{name}` cannot be the name of an index entry")).hint(hint)
    })
}

fn considering(front: &Front, origin: &Version) -> Front {
    Front { origin_checkpoint: origin.record.checkpoint().cloned(), origin_text: Some(origin.text), ..front.clone() }
}

/// The origin's words under an index name. Its links stay where they are, since the claim is the same.
fn copied(id: EntryId, origin: &Version, old: Option<&Entry>) -> Entry {
    let mut fields = vec![Field::new(ORIGIN, origin.entry.id.as_str())];
    let own_tags = old.and_then(|old| old.field(TAGS));
    fields.extend(
        origin
            .entry
            .fields
            .iter()
            .filter(|field| field.name != ORIGIN && (field.name != TAGS || own_tags.is_none()))
            .cloned(),
    );
    fields.extend(own_tags.map(|tags| Field::new(TAGS, tags)));
    let links = old.map(|old| old.links.clone()).unwrap_or_default();
    Entry::new(id, 1, origin.entry.title.clone(), fields, links, origin.entry.prose.clone())
}

/// An index entry's own words, with the attribution that its origin has now.
fn credited(entry: &Entry, origin: &Version) -> Entry {
    let mut entry = entry.clone();
    if let Some(credit) = origin.entry.attribution().filter(|credit| entry.attribution() != Some(*credit)) {
        entry.fields.retain(|field| field.name != ATTRIBUTION);
        entry.fields.push(Field::new(ATTRIBUTION, credit.as_str()));
    }
    entry
}
