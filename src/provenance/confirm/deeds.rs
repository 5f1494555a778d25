//! The things that an agent can do to a claim, found in one state of the store.

use std::sync::Arc;

use super::{confirmations, of_verdict};
use crate::provenance::coverage::{self, Cover, StoredBinding};
use crate::provenance::edges::Edge;
use crate::provenance::explain::{self, Explanation, PremiseChange};
use crate::provenance::facts::Key;
use crate::provenance::finding::{Cause, Finding};
use crate::provenance::graph::{Backlink, Claim, Graph};
use crate::provenance::session::Version;
use crate::record::Record;
use crate::record::entry::Target;
use crate::record::fingerprint::Fingerprint;
use crate::record::id::EntryId;
use crate::record::seal::{Binding, Dependence, Form, Verdict};
use crate::record::vocabulary::{Impact, LinkType};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Deed {
    /// On the link to the finding's premise.
    Assessed(Impact),
    Replaced(EntryId),
    Retracted(EntryId),
    Withdrew,
    /// Dropped the link to the finding's premise.
    Unlinked,
}

/// The hash by which a confirmation names an agent's verdict. It has no words in it, since those may be redacted.
pub fn hash_of_agents(binding: &Binding) -> Option<Fingerprint> {
    let impact = binding.verdict.as_ref().filter(|verdict| verdict.is_by_agent())?.impact;
    let premise = if binding.premise.source().is_some() { "source".to_owned() } else { binding.premise.stored() };
    let form: String = binding.form.iter().map(|(_, text)| format!(" {text}")).collect();
    Some(Fingerprint::of_canonical(&format!("{impact} {} {} {premise}{form}", binding.fingerprint, binding.link)))
}

/// All that rests on an agent's word alone, whether or not `gate.confirm` names the claim.
pub fn unconfirmed(graph: &Graph<'_>, id: &EntryId) -> Vec<Finding> {
    let Some(claim) = graph.claim(id).filter(|claim| claim.copied().is_none()) else { return Vec::new() };
    let deeds = Deeds { graph, claim: &claim };
    if graph.is_live(&claim.id) { [deeds.verdicts(), deeds.dropped_links()].concat() } else { deeds.ending() }
}

/// The record whose author answers for a version. For an index entry, that is the first log to have its wording.
pub(super) fn maker(graph: &Graph<'_>, version: &Version) -> Option<Arc<Record>> {
    if !version.record.is_on_index() {
        return Some(version.record.clone());
    }
    let mut logs = graph.facts.mentions(Key::logs(&version.entry.id));
    logs.retain(|log| {
        log.actions.iter().any(|it| it.entry == version.entry.id && it.fingerprint == version.fingerprint)
    });
    // Within a day there is no order, and the doubt must not go in an agent's favour.
    logs.into_iter().min_by_key(|log| (log.date().to_owned(), !log.front.is_by_agent, log.path.clone()))
}

struct Deeds<'a> {
    graph: &'a Graph<'a>,
    claim: &'a Claim,
}

impl Deeds<'_> {
    fn counts(&self, binding: &Binding) -> bool {
        binding.verdict.as_ref().is_none_or(|it| !it.is_by_agent()) || of_verdict(self.graph, binding).is_some()
    }

    fn stands(&self, edge: &Edge, text: (&EntryId, Fingerprint), form: &Form) -> bool {
        coverage::is_settled_by(self.graph, edge, text, form, |binding| self.counts(binding))
    }

    fn is_confirmed(&self, hash: Fingerprint) -> bool {
        confirmations(self.graph, &self.claim.id).iter().any(|(line, _)| line.of == hash)
    }

    fn edge(&self, link: Dependence, premise: &Target) -> Edge {
        let (premise, declared) = (premise.clone(), premise.clone());
        Edge { entry: self.claim.id.clone(), link, premise, declared, incoming: false }
    }

    fn finding(&self, cause: Cause, hashes: Form, change: Option<PremiseChange>) -> Finding {
        let entry = self.claim.entry();
        let explain =
            |change| Explanation { prose: entry.prose.to_string(), ..Explanation::new(change, entry.title.clone()) };
        let finding = cause.about(&self.claim.id).within(self.claim.current());
        Finding { form: hashes, explanation: change.map(explain).map(Box::new), ..finding }
    }

    /// The links that would be due but for an agent.
    fn verdicts(&self) -> Vec<Finding> {
        let mut links = coverage::of_claim(self.graph, &self.claim.id).to_vec();
        // The index keeps no history of links, so the verdict is all that is left of one that was dropped.
        for bound in coverage::bindings(self.graph, &self.claim.id).iter() {
            let edge = self.edge(bound.link, &bound.premise);
            if bound.record.is_on_index() && !self.counts(bound) && !links.iter().any(|(it, _)| it.same_link(&edge)) {
                links.push((edge, Cover::Settled));
            }
        }
        let answered = links.iter().filter(|(_, cover)| matches!(cover, Cover::Settled | Cover::Deferred));
        answered.filter_map(|(edge, cover)| self.verdict(edge, *cover)).collect()
    }

    fn verdict(&self, edge: &Edge, cover: Cover) -> Option<Finding> {
        let (graph, text) = (self.graph, (&self.claim.id, self.claim.current().fingerprint));
        let form = coverage::premise_form(graph, edge)?;
        if self.stands(edge, text, &form) {
            return None;
        }
        // Cover is handed down from earlier wordings, and from the claims that this one replaces.
        let lineage = graph.lineage(&self.claim.target());
        let all: Vec<StoredBinding> =
            lineage.iter().filter_map(Target::entry).flat_map(|id| coverage::bindings_on(graph, id, edge)).collect();
        let is_own = |bound: &StoredBinding| (&bound.entry, bound.fingerprint) == text;
        let fits = |bound: &&StoredBinding| {
            let is_deferral = |impact| impact == Impact::Deferred;
            bound.form == *form
                && (cover == Cover::Settled || is_own(bound))
                && bound.verdict.as_ref().is_some_and(|it| is_deferral(it.impact) == (cover == Cover::Deferred))
        };
        let (agreed, given): (Vec<_>, Vec<_>) = all.iter().filter(fits).partition(|bound| self.counts(bound));
        if cover == Cover::Deferred && !agreed.is_empty() {
            return None;
        }
        let said = given.iter().max_by_key(|bound| is_own(bound))?.verdict.as_ref()?;
        // The person is to see all that has changed since a person last looked.
        let seen = all.iter().filter(|it| it.form != *form && self.stands(edge, (&it.entry, it.fingerprint), &it.form));
        let then = explain::newest(graph, seen).map(|bound| bound.form.clone());
        let then = then.or_else(|| edge.premise.source().map(|_| Form::new()));
        let mut hashes: Form =
            given.iter().filter_map(|it| Some((it.entry.clone().into(), hash_of_agents(it)?))).collect();
        hashes.sort();
        hashes.dedup();
        let cause = Cause::Unconfirmed {
            deed: Deed::Assessed(said.impact),
            by: said.by.clone(),
            note: Some(said.note.clone()),
        };
        let change = explain::change_since(graph, edge, then.as_ref(), None);
        Some(self.finding(cause, hashes, Some(change)).naming(&edge.declared))
    }

    /// The links of this claim, and those that bore on it, which an agent's checkpoint left out.
    fn dropped_links(&self) -> Vec<Finding> {
        let (graph, id) = (self.graph, &self.claim.id);
        let (lineage, bindings) = (graph.lineage(&self.claim.target()), coverage::bindings(graph, id));
        let mut declarers: Vec<&EntryId> = bindings.iter().filter_map(|it| it.premise.entry()).chain([id]).collect();
        declarers.sort();
        declarers.dedup();
        let mut found = Vec::new();
        for declarer in declarers {
            let premises = |version: &Version| -> Vec<Target> {
                if declarer == id {
                    let named = version.entry.targets(|kind| kind == LinkType::DerivesFrom);
                    return named.map(|target| graph.canonical(target)).collect();
                }
                let mut aimed = version.entry.targets(|kind| matches!(kind, LinkType::Affects | LinkType::Challenges));
                let bears = aimed.any(|target| lineage.contains(&graph.canonical(target)));
                bears.then(|| declarer.clone().into()).into_iter().collect()
            };
            let session = graph.home(declarer);
            for version in session.history(declarer).iter().filter(|version| version.record.front.is_by_agent) {
                let Some(name) = version.record.checkpoint() else { continue };
                let hash = Fingerprint::of_canonical(&format!("unlinked {name}"));
                let (kept, parents) = (premises(version), session.parents(&version.record));
                let had = parents.filter_map(|parent| Version::of(parent, declarer)).flat_map(|old| premises(&old));
                for premise in had.filter(|premise| !kept.contains(premise) && !self.is_confirmed(hash)) {
                    let note = self.verdict_in(&version.record, |bound| bound.premise == premise).map(|it| it.note);
                    let by = version.record.front.author.clone().unwrap_or_default();
                    let cause = Cause::Unconfirmed { deed: Deed::Unlinked, by, note };
                    found.push(self.finding(cause, vec![(self.claim.target(), hash)], None).naming(&premise));
                }
            }
        }
        found
    }

    /// What a record says of this claim, in a binding of its own or of its successor's.
    fn verdict_in(&self, record: &Record, fits: impl Fn(&Binding) -> bool) -> Option<Verdict> {
        let id = &self.claim.id;
        let own = |it: &&Binding| it.entry == *id || it.after.as_ref().is_some_and(|(earlier, _)| earlier == id);
        record.bindings.iter().filter(own).filter(|it| fits(it)).find_map(|it| it.verdict.as_deref().cloned())
    }

    /// How an agent retired the claim.
    fn ending(&self) -> Vec<Finding> {
        let (graph, id) = (self.graph, &self.claim.id);
        let mut ends: Vec<(Deed, Version)> = Vec::new();
        // A person who retracts the agent's entry, as a revert does, has answered it.
        let is_undone = |by: &Backlink| {
            let mut ends = graph.retirements(&by.from.clone().into()).into_iter();
            ends.any(|end| {
                end.kind == LinkType::Retracts && maker(graph, &end.version).is_some_and(|it| !it.front.is_by_agent)
            })
        };
        for by in graph.retirements(&self.claim.target()).into_iter().filter(|by| !is_undone(by)) {
            let first = graph.home(&by.from).history(&by.from).into_iter().next().unwrap_or(by.version);
            ends.push((if by.kind.replaces() { Deed::Replaced(by.from) } else { Deed::Retracted(by.from) }, first));
        }
        let history = graph.home(id).history(id);
        let last_live = history.iter().rposition(|version| !version.entry.is_withdrawn());
        let current = self.claim.current();
        if current.entry.is_withdrawn() && current.record.is_on_index() {
            ends.push((Deed::Withdrew, current.clone()));
        } else if current.entry.is_withdrawn() {
            ends.extend(last_live.and_then(|at| history.get(at + 1)).map(|first| (Deed::Withdrew, first.clone())));
        }
        let mut found = Vec::new();
        for (deed, version) in ends {
            let hash = Fingerprint::of_canonical(&format!("retired {} {}", version.entry.id, version.fingerprint));
            let Some(record) = maker(graph, &version) else { continue };
            // In a log, the verdict and the commit can be by different hands.
            let is_logical = |it: &Binding| it.verdict.as_ref().is_some_and(|it| it.impact == Impact::Logical);
            let said = self.verdict_in(&record, is_logical);
            let is_agents = said.as_ref().map_or(record.front.is_by_agent, Verdict::is_by_agent);
            if !is_agents || self.is_confirmed(hash) {
                continue;
            }
            let by = said.as_ref().map(|it| it.by.clone()).or(record.front.author.clone()).unwrap_or_default();
            let then = vec![(self.claim.target(), last_live.map_or(current.fingerprint, |at| history[at].fingerprint))];
            let own = self.edge(Dependence::RestsOn, &self.claim.target());
            let change = explain::change_since(graph, &own, Some(&then), None);
            let cause = Cause::Unconfirmed { deed, by, note: said.map(|it| it.note) };
            found.push(self.finding(cause, vec![(self.claim.target(), hash)], Some(change)));
        }
        found
    }
}
