//! The note that undoes a change to the record: it retracts what came, and restates what went.

use std::collections::{BTreeMap, BTreeSet};

use crate::provenance::gate::Delta;
use crate::provenance::{Edge, Graph, Version, cited, coverage, edges};
use crate::record::blanking::MARK;
use crate::record::draft::{Draft, DraftBlock, DraftEntry, Name};
use crate::record::entry::{Link, Target};
use crate::record::id::{EntryId, SessionId};
use crate::record::seal::Dependence;
use crate::record::vocabulary::{Kind, LinkType, ORIGIN};

#[derive(Default)]
pub struct Undone {
    pub retracted: Vec<EntryId>,
    /// Each old entry, with the new one that has its words.
    pub restated: Vec<(EntryId, EntryId)>,
    /// What could not be undone, and why.
    pub left: Vec<String>,
}

pub struct Undoing {
    pub draft: Draft,
    pub unpinned: Vec<(Name, Target)>,
    pub undone: Undone,
}

struct Plan<'a> {
    before: &'a Graph<'a>,
    after: &'a Graph<'a>,
    now: &'a Graph<'a>,
    retracted: BTreeSet<EntryId>,
    /// Each claim to restate, with the state that has the words to use.
    restated: BTreeMap<EntryId, &'a Graph<'a>>,
    /// The restatements' IDs.
    names: BTreeMap<EntryId, EntryId>,
    left: Vec<String>,
}

/// The graphs are of the store before the change, after it, and now. `commit` names the change.
pub fn note<'a>(graphs: &'a [Graph<'a>; 3], delta: &Delta, session: &SessionId, commit: &str) -> Undoing {
    let [before, after, now] = graphs;
    let mut plan = Plan {
        before,
        after,
        now,
        retracted: BTreeSet::new(),
        restated: BTreeMap::new(),
        names: BTreeMap::new(),
        left: Vec::new(),
    };
    plan.choose(delta);
    let mut numbers: BTreeMap<Kind, u32> = BTreeMap::new();
    let mut next = |kind| EntryId::in_session(kind, session, *numbers.entry(kind).and_modify(|n| *n += 1).or_insert(1));
    let (mut draft, mut unpinned) = (Draft::default(), Vec::new());
    // The commit's subject stays out, since it may hold what has been redacted since.
    draft.front.focus = format!("Revert {commit}");
    if !plan.retracted.is_empty() {
        draft.blocks.push(DraftBlock::Entry(DraftEntry {
            links: plan.retracted.iter().map(|id| Link::new(LinkType::Retracts, id.clone().into()).into()).collect(),
            prose: "What it added no longer holds.".to_owned(),
            ..DraftEntry::new(Name::Full(next(Kind::Error)), 3, format!("Commit {commit} was reverted"), 1)
        }));
    }
    plan.names = plan.restated.keys().filter_map(|id| Some((id.clone(), next(id.kind()?)))).collect();
    for (old, new) in &plan.names {
        let name = Name::Full(new.clone());
        let Some((version, links, owed)) = plan.restatement(old) else { continue };
        unpinned.extend(owed.into_iter().map(|premise| (name.clone(), premise)));
        draft.front.allow_secrets.extend(version.record.front.allow_secrets.iter().cloned());
        draft.blocks.push(DraftBlock::Entry(DraftEntry {
            name,
            // Its own subheadings have to stay below it.
            level: if version.entry.prose.lines().any(|line| line.starts_with('#')) { version.entry.level } else { 3 },
            title: version.entry.title.clone(),
            fields: version.entry.fields.iter().filter(|field| field.name != ORIGIN).cloned().collect(),
            links: links.into_iter().map(Into::into).collect(),
            prose: version.entry.prose.to_string(),
            line: 1,
        }));
    }
    draft.front.allow_secrets.sort();
    draft.front.allow_secrets.dedup();
    let (retracted, restated) = (plan.retracted.into_iter().collect(), plan.names.into_iter().collect());
    Undoing { draft, unpinned, undone: Undone { retracted, restated, left: plan.left } }
}

/// What an entry's own session says, whatever the index makes of it.
fn own_version(graph: &Graph<'_>, id: &EntryId) -> Option<Version> {
    let session = graph.home(id);
    session.rivals(id, &session.latest(id)).into_iter().next()
}

impl Plan<'_> {
    fn choose(&mut self, delta: &Delta) {
        let ids: BTreeSet<&EntryId> = delta
            .added
            .iter()
            .filter(|record| record.upstream.is_none())
            .flat_map(|record| record.entries())
            .map(|entry| &entry.id)
            .collect();
        let (mut displaced, mut added) = (BTreeSet::new(), BTreeSet::new());
        for id in ids {
            let Some((then, present)) = own_version(self.after, id).zip(own_version(self.now, id)) else { continue };
            let earlier = own_version(self.before, id);
            if earlier.as_ref().is_some_and(|earlier| earlier.fingerprint == then.fingerprint) {
                continue;
            }
            match &earlier {
                Some(earlier) if !earlier.entry.is_withdrawn() => _ = displaced.insert(id.clone()),
                Some(_) if present.fingerprint != then.fingerprint => self.leave(id, "has been revised since"),
                _ if self.now.is_live(id) => _ = self.retracted.insert(id.clone()),
                _ => {}
            }
            if earlier.is_none() {
                added.insert(id.clone());
                for target in then.entry.targets(LinkType::retires) {
                    match target.entry() {
                        Some(other) => _ = displaced.insert(self.now.claim_id(other)),
                        None => self.left.push(format!("the outside source that {id} retired stays retired")),
                    }
                }
            }
        }
        for id in &added {
            if self.now.members(&id.clone().into()).iter().any(|speaker| !self.retracted.contains(speaker)) {
                self.leave(id, "has been superseded since");
            }
        }
        for id in displaced.iter().filter(|id| self.before.is_live(id) && !added.contains(id)) {
            self.restate(id, &added);
        }
    }

    fn restate(&mut self, id: &EntryId, added: &BTreeSet<EntryId>) {
        let target = Target::from(id.clone());
        let fingerprint = |graph| own_version(graph, id).map(|version| version.fingerprint);
        let is_as_left = fingerprint(self.now) == fingerprint(self.after);
        let is_succeeded =
            self.now.members(&target).iter().any(|speaker| speaker != id && !self.retracted.contains(speaker));
        if is_succeeded || self.now.retirements(&target).iter().any(|by| !added.contains(&by.from)) {
            self.leave(id, "has been replaced or retracted by another change");
        } else if is_as_left && (!self.now.is_live(id) || fingerprint(self.before) != fingerprint(self.after)) {
            self.restated.insert(id.clone(), self.before);
        } else if self.now.is_live(id) || self.now.claim(id).is_none_or(|claim| claim.entry().is_withdrawn()) {
            self.leave(id, "has been revised since");
        } else {
            self.restated.insert(id.clone(), self.now);
        }
    }

    fn leave(&mut self, id: &EntryId, why: &str) {
        self.left.push(format!("{id} {why}, and is left as it is"));
    }

    /// A version as the store has it now, so that what was redacted does not come back.
    fn as_stored(&self, version: &Version) -> Version {
        let history = self.now.home(&version.entry.id).history(&version.entry.id);
        let same = history.iter().filter(|other| other.fingerprint == version.fingerprint);
        same.max_by_key(|other| other.record.path == version.record.path).unwrap_or(version).clone()
    }

    /// A redaction may have reached only some copies of a wording, as while the index's awaits review.
    fn most_blanked(&self, id: &EntryId, version: Version) -> Version {
        let blanks = |version: &Version| version.entry.claim_text().matches(MARK).count();
        let copies = self.now.home(id).history(id).into_iter().chain(self.now.aliases(id));
        let better = copies.filter(|copy| copy.fingerprint == version.fingerprint && blanks(copy) > blanks(&version));
        better.max_by_key(blanks).unwrap_or(version)
    }

    /// The words and links of a claim's restatement, and the premises on which it is owed an assessment.
    fn restatement(&self, id: &EntryId) -> Option<(Version, Vec<Link>, Vec<Target>)> {
        let source = self.restated[id];
        let claim = source.claim(id)?;
        let (version, own) = (self.most_blanked(id, self.as_stored(claim.current())), claim.target());
        let is_settled = |graph: &Graph<'_>, edge: &Edge| {
            coverage::premise_form(graph, edge)
                .filter(|form| coverage::is_settled(graph, edge, (id, version.fingerprint), form))
        };
        let (mut links, mut owed) = (vec![Link::new(LinkType::Supersedes, own)], Vec::new());
        let old: Vec<Link> = claim.latest.iter().flat_map(|it| self.as_stored(it).entry.links.clone()).collect();
        let history = edges::history(source, &claim);
        // What it affects, challenges or replaces follows it to its successor unasked.
        links.extend(old.iter().filter(|link| link.kind == LinkType::Related).cloned());
        for link in old.iter().filter(|link| link.kind == LinkType::DerivesFrom) {
            let (premise, declared) = (self.now.canonical(&link.target), link.target.clone());
            if history.contains(&premise) {
                continue;
            }
            let edge = Edge { entry: id.clone(), link: Dependence::RestsOn, premise, declared, incoming: false };
            if link.target.file().is_some() {
                // It cites the text where that is now. Text that has gone is still owed an answer.
                let place = cited::located(self.now, &edge).map(|found| Target::File(found.citation()));
                let is_owed = is_settled(self.now, &edge).is_none();
                let target = place.or_else(|| is_owed.then(|| link.target.clone()));
                owed.extend(target.clone().filter(|_| is_owed));
                links.extend(target.map(|target| Link { target, ..link.clone() }));
                continue;
            }
            let present = is_settled(self.now, &edge).and_then(|form| self.untouched(&form));
            let named = present.or_else(|| self.brought_back(&is_settled(source, &edge)?));
            let Some(named) = named else {
                owed.push(link.target.clone());
                links.push(link.clone());
                continue;
            };
            let spelled = |member: Target| if member == edge.premise { link.target.clone() } else { member };
            links.extend(named.into_iter().map(|member| Link { target: spelled(member), ..link.clone() }));
        }
        // Sealing would hand on the cover of the reverted wording, which is not the one restated.
        let inherited = edges::of(self.now, id);
        let unsettled = inherited.iter().filter(|edge| edge.incoming && is_settled(self.now, edge).is_none());
        owed.extend(unsettled.map(|edge| edge.premise.clone()));
        Some((version, links, owed))
    }

    /// The members of a present form, if this note leaves them all as they are.
    fn untouched(&self, form: &[Member]) -> Option<Vec<Target>> {
        let is_kept = |member: &Target| {
            member.entry().is_none_or(|id| !self.retracted.contains(id) && !self.names.contains_key(id))
        };
        form.iter().map(|(member, _)| is_kept(member).then(|| member.clone())).collect()
    }

    /// What will hold the very words of an earlier form, if this note restates part of it and the rest still stands.
    fn brought_back(&self, form: &[Member]) -> Option<Vec<Target>> {
        let holder = |member: &Member| {
            let id = member.0.entry()?;
            match self.names.get(id) {
                Some(new) => {
                    (self.restated[id].claim(id)?.current().fingerprint == member.1).then(|| new.clone().into())
                }
                None => {
                    self.now.form(&member.0).filter(|form| form.as_slice() == std::slice::from_ref(member))?;
                    self.untouched(std::slice::from_ref(member))?.pop()
                }
            }
        };
        form.iter().map(holder).collect::<Option<Vec<_>>>().filter(|named| !named.is_empty())
    }
}

type Member = (Target, crate::record::fingerprint::Fingerprint);
