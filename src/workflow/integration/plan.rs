//! What an open integration amounts to: sealed files, a log, and what the gate says of them.

use std::fmt::Write;
use std::sync::Arc;

use super::Integration;
use super::folder::{Decision, Said};
use crate::error::{Error, Result};
use crate::git::Change;
use crate::provenance::finding::{self, Finding, Rule, counted, listed};
use crate::provenance::gate::Delta;
use crate::provenance::sealing::index::{self as sealing, Curation, Edit};
use crate::provenance::{Facts, Graph, Overlay, curation};
use crate::record::digest::name_hash;
use crate::record::draft::{self, Draft};
use crate::record::front::Front;
use crate::record::layout::{self, CONFIG, ENTRIES, INDEX_README, INTEGRATION, LOG, Role};
use crate::record::seal::{self, Act, Action, Binding, SealLine};
use crate::record::{Flaw, Record, index, secrets};
use crate::store::Snapshot;
use crate::workflow::index::no_longer_an_index;
use crate::workflow::project::today;

pub struct Plan {
    /// The files to commit, the log among them.
    pub(super) changes: Vec<Change>,
    pub delta: Delta,
    /// `None` when there is nothing to log.
    pub log: Option<Arc<Record>>,
    pub findings: Vec<Finding>,
}

impl Plan {
    /// Trunk and the index, as they would be.
    pub fn over<'a>(&self, base: &'a Snapshot) -> Overlay<'a> {
        let mut state = Overlay::new(base);
        for old in &self.delta.removed {
            state.remove(&old.path);
        }
        for new in &self.delta.added {
            state.insert(new.clone());
        }
        state
    }
}

/// Points findings at the files that the integrator edits.
pub(super) fn in_folder(mut findings: Vec<Finding>) -> Vec<Finding> {
    for finding in &mut findings {
        if let Some(path) = finding.path.as_mut().filter(|path| layout::is_on_index(path)) {
            *path = format!("{INTEGRATION}/{path}");
        }
        finding.hint = finding.hint.replace("cera assess ", "cera integrate assess ");
    }
    finding::tidy(&mut findings);
    findings
}

impl Integration<'_> {
    pub fn plan(&self) -> Result<Plan> {
        self.plan_with(&self.state.said, &[])
    }

    /// The plan if `said` were the state, and `pending` were written to the folder.
    pub(super) fn plan_with(&self, said: &Said, pending: &[Change]) -> Result<Plan> {
        let mut all = self.edits()?;
        all.retain(|(path, _)| pending.iter().all(|(other, _)| other != path));
        all.extend_from_slice(pending);
        let mut plan = Plan { changes: Vec::new(), delta: Delta::default(), log: None, findings: Vec::new() };
        let (mut edits, mut problems) = (Vec::new(), Vec::new());
        for change in all {
            match self.sort(change, &mut plan) {
                Ok(edit) => edits.extend(edit),
                Err(finding) => problems.push(*finding),
            }
        }
        for edit in &edits {
            if let Edit::Entry(id, draft) = edit
                && let Some(format) = draft.newer
            {
                return Err(Error::newer_format(&layout::index_path(id), format));
            }
        }
        let author = self.project.repo.author()?;
        let curation = Curation {
            edits: &edits,
            cascade: &Draft::default(),
            verdicts: &said.verdicts,
            unpinned: &said.unpinned,
            author: &author,
        };
        let curated = match sealing::curate(&self.base, &curation) {
            Ok(curated) if problems.is_empty() => curated,
            other => {
                problems.extend(other.err().unwrap_or_default());
                return Err(Error::refused("the integration's files need mending", in_folder(problems)));
            }
        };
        for (record, text) in curated.files {
            let old = record.role.group().and_then(|name| self.base.group(name).pop());
            if old.as_ref().is_none_or(|old| old.hash != record.hash) {
                plan.changes.push((record.path.clone(), Some(text.into_bytes())));
                plan.delta.removed.extend(old);
                plan.delta.added.push(record);
            }
        }
        let actions = actions(said, &plan.delta);
        let bindings = [curated.pins, curated.verdicts].concat();
        if !(plan.changes.is_empty() && actions.is_empty() && bindings.is_empty() && said.considered.is_empty()) {
            let (path, text) = self.log(said, &plan, actions, bindings, author);
            let log = Arc::new(Record::read(&path, text.as_bytes()));
            plan.delta.added.push(plan.log.insert(log).clone());
            plan.changes.push((path, Some(text.into_bytes())));
        }
        let found = curation::introduced(&Graph::new(&self.base), &Graph::new(&plan.over(&self.base)), &plan.delta);
        plan.findings = in_folder([std::mem::take(&mut plan.findings), curated.warnings, found].concat());
        self.project.repo.intact()?;
        Ok(plan)
    }

    /// Takes one changed file into the plan, or returns it for sealing.
    fn sort(&self, (path, content): Change, plan: &mut Plan) -> std::result::Result<Option<Edit>, Box<Finding>> {
        let refuse = |rule, message: &str, hint: &str| Box::new(Finding::new(rule, message, hint).at(&path, 1));
        let text = content.as_deref().map(draft::decode);
        match (Role::of(&path), text) {
            (Some(Role::IndexEntry(id) | Role::Page(id)), Some(text)) => {
                let text = text.map_err(|problem| Finding::malformed(&path, &problem))?;
                return Ok(Some(Edit::read(id, &text)));
            }
            (Some(Role::IndexEntry(id) | Role::Page(id)), None) => {
                plan.delta.removed.extend(self.base.group(id.as_str()))
            }
            (Some(Role::Stray), None) => {}
            (_, Some(_)) if path.starts_with(&format!("{ENTRIES}/")) => {
                return Err(refuse(
                    Rule::Malformed,
                    "this is not the name of an entry",
                    "call it KIND-name.md, in lower case after the kind, as in DEC-job-queue.md",
                ));
            }
            _ if path.starts_with(&format!("{LOG}/")) => {
                return Err(refuse(
                    Rule::Immutable,
                    "logs are written by `cera integrate finish`, and never change",
                    "put this one back as it was",
                ));
            }
            _ if path == CONFIG
                || (path == INDEX_README
                    && !matches!(index::trunk_in(content.as_deref().unwrap_or_default()), Ok(Some(_)))) =>
            {
                return Err(Box::new(no_longer_an_index()));
            }
            (_, text) => {
                let leaks =
                    text.and_then(std::result::Result::ok).map(|text| secrets::scan(&text, &[])).unwrap_or_default();
                plan.findings.extend(leaks.iter().map(|secret| Finding::secret(&path, secret, "take it out")));
            }
        }
        plan.changes.push((path, content));
        Ok(None)
    }

    fn log(
        &self,
        said: &Said,
        plan: &Plan,
        actions: Vec<Action>,
        bindings: Vec<Binding>,
        author: String,
    ) -> (String, String) {
        let date = today();
        let front =
            Front { date: Some(date.clone()), author: Some(author), focus: focus(&actions), ..Front::default() };
        let mut text = front.markdown();
        let mut section = |title: &str, lines: Vec<String>| {
            if !lines.is_empty() {
                let _ = write!(text, "\n## {title}\n\n- {}\n", lines.join("\n- "));
            }
        };
        for (act, title) in [
            (Act::Promoted, "Promoted"),
            (Act::Added, "Added"),
            (Act::Updated, "Updated"),
            (Act::Overruled, "Overruled"),
            (Act::Declined, "Declined"),
        ] {
            let line = |action: &Action| {
                let origin = plan.delta.added.iter().find_map(|record| record.entry(&action.entry)?.origin());
                format!(
                    "{}{}: {}",
                    action.entry,
                    origin.map(|origin| format!(", from {origin}")).unwrap_or_default(),
                    action.reason
                )
            };
            section(title, actions.iter().filter(|action| action.act == act).map(line).collect());
        }
        let read = said.considered.iter().map(|one| {
            one.reason.as_ref().map_or_else(|| one.checkpoint.to_string(), |why| format!("{}: {why}", one.checkpoint))
        });
        section("Sessions considered", read.collect());
        let verdicts = bindings.iter().filter_map(|binding| {
            let verdict = binding.verdict.as_ref()?;
            Some(format!("{}, against {}: {}. {}", binding.entry, binding.premise, verdict.impact, verdict.note))
        });
        section("Cascade", verdicts.collect());
        // `finish` commits a log only if the gate has found all this to be so.
        let checked = format!(
            "{}: nothing was lost, each entry traces to trunk, attributions are kept, and nothing fell due unassessed.",
            counted(plan.changes.len(), "file changed", "files changed")
        );
        section("Checked", vec![checked]);
        let lines =
            actions.into_iter().map(SealLine::Log).chain(said.considered.iter().cloned().map(SealLine::Considered));
        let text = seal::close(text, lines.chain(bindings.into_iter().map(SealLine::Bind)));
        (layout::dated_path(LOG, &date, &format!("{}-{}", self.state.id, name_hash(&text))), text)
    }

    /// Refuses a plan in which a reason or a note holds a secret, before it is saved anywhere.
    pub(super) fn check_secrets(plan: &Plan) -> Result<()> {
        let leak = plan
            .log
            .iter()
            .flat_map(|log| &log.flaws)
            .find_map(|flaw| if let Flaw::Secret(secret) = flaw { Some(secret) } else { None });
        leak.map_or(Ok(()), |secret| {
            let finding = Finding::new(
                Rule::Secret,
                format!("the log would hold what looks like {}", secret.what),
                "say it another way",
            );
            Err(Error::refused("nothing was changed", vec![finding]))
        })
    }
}

/// The log's lines: each decision that still has something to speak of, and each page that was edited.
fn actions(said: &Said, delta: &Delta) -> Vec<Action> {
    let mut actions = Vec::new();
    for Decision { act, entry, reason, text, dependants } in &said.decisions {
        let mut action = Action {
            act: *act,
            entry: entry.clone(),
            reason: reason.clone(),
            text: *text,
            file: None,
            replaced: None,
            dependants: *dependants,
        };
        if let Some((new, text)) = delta.added.iter().find_map(|new| Some((new, new.text_of(entry)?))) {
            let old = delta.removed.iter().find_map(|old| Some((old.text_of(entry)?, old.entry(entry)?.claim_text())));
            let is_first = actions.iter().all(|other: &Action| other.entry != *entry);
            (action.text, action.file, action.replaced) =
                (text, Some(new.hash.clone()), old.filter(|(was, _)| is_first && *was != text));
        } else if *act != Act::Declined {
            continue;
        }
        actions.push(action);
    }
    for (page, record) in
        delta.added.iter().filter_map(|record| Some((record.entries().find(|entry| entry.id.is_page())?, record)))
    {
        if actions.iter().all(|action| action.entry != page.id) {
            let (entry, file) = (page.id.clone(), Some(record.hash.clone()));
            actions.push(Action {
                act: Act::Updated,
                entry,
                reason: "Edited".to_owned(),
                text: page.fingerprint,
                file,
                replaced: None,
                dependants: None,
            });
        }
    }
    actions
}

/// The integration in a line, which is its commit's subject too.
fn focus(actions: &[Action]) -> String {
    let verbs = [
        (Act::Promoted, "promote"),
        (Act::Added, "add"),
        (Act::Overruled, "keep"),
        (Act::Updated, "update"),
        (Act::Declined, "decline"),
    ];
    let mut seen = std::collections::HashSet::new();
    let mut parts = Vec::new();
    for (act, verb) in verbs {
        let ids: Vec<_> = actions
            .iter()
            .filter(|action| action.act == act)
            .map(|action| &action.entry)
            .filter(|id| seen.insert(*id))
            .collect();
        match ids.as_slice() {
            [] => {}
            [only] => parts.push(format!("{verb} {only}")),
            _ => parts.push(format!("{verb} {} entries", ids.len())),
        }
    }
    let mut line = if parts.is_empty() { "bring the index up to date".to_owned() } else { listed(&parts) };
    line[..1].make_ascii_uppercase();
    line
}
