//! The gate: what a change introduces.
//!
//! From the records that differ it works out the few claims whose findings could differ, audits
//! those in both states, and keeps what is new. [`everything`] audits the whole store instead,
//! and is the oracle that the tests hold this shortcut to.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use super::audit;
use super::coverage::Cover;
use super::edges::Edge;
use super::finding::{self, Cause, Finding, Rule};
use super::graph::Graph;
use super::redaction;
use super::standing::{self, Grounds};
use super::{cited, confirm, coverage, edges, explain, sources, sweep};
use crate::record::Record;
use crate::record::entry::Target;
use crate::record::id::EntryId;
use crate::record::seal::Dependence;
use crate::record::vocabulary::LinkType;

/// How two states differ. A record that changed in place is in both lists.
#[derive(Default)]
pub struct Delta {
    pub added: Vec<Arc<Record>>,
    pub removed: Vec<Arc<Record>>,
    /// The other files that differ, which entries may cite.
    pub files: Vec<String>,
}

/// All that is wrong with a state.
pub fn everything(graph: &Graph<'_>) -> Vec<Finding> {
    let (records, mut findings, mut grounds) = (graph.facts.records(), Vec::new(), Vec::new());
    for (found, resting) in sweep::batches("Checking", graph, &records, audit_batch) {
        findings.extend(found);
        grounds.extend(resting);
    }
    let redacted = records.iter().filter(|record| !record.redactions.is_empty());
    findings.extend(redacted.flat_map(|record| redaction::forged(None, graph, record)));
    audit::cycles(graph, &standing::rings(&grounds).concat(), &mut findings);
    finish(findings, graph, None)
}

/// The findings of some records' sessions and claims, and what each live claim rests on.
fn audit_batch(graph: &Graph<'_>, records: &[Arc<Record>]) -> (Vec<Finding>, Vec<Grounds>) {
    let mut scope = Scope::default();
    for record in records {
        scope.sessions.extend(record.checkpoint().map(|name| name.session().to_string()));
        for entry in record.entries() {
            scope.claims.insert(graph.claim_id(&entry.id));
            scope.replaced.extend(entry.targets(LinkType::replaces).map(|target| graph.canonical(target)));
        }
    }
    (scope.audit(graph, records), standing::live_grounds(graph, &scope.claims))
}

/// What is wrong with these claims and their own links.
pub fn of_claims(graph: &Graph<'_>, claims: BTreeSet<EntryId>) -> Vec<Finding> {
    finish(Scope { claims, ..Scope::default() }.audit(graph, &[]), graph, None)
}

/// The findings in `head` that `base` does not have. `has_landed` says whether a record has reached trunk.
pub fn introduced(
    base: &Graph<'_>,
    head: &Graph<'_>,
    delta: &Delta,
    has_landed: &dyn Fn(&Record) -> bool,
) -> Vec<Finding> {
    let scope = Scope::of(base, head, delta);
    standing::expect_premises(head, &scope.claims);
    let mut findings = scope.audit(head, &delta.added);
    // A change cannot take an entry out of `gate.confirm` in order to pass.
    let released = scope.claims.iter().filter(|id| confirm::is_guarded(base, id) && !confirm::is_guarded(head, id));
    findings.extend(released.flat_map(|id| confirm::unconfirmed(head, id)));
    let relinked: Vec<EntryId> = scope.claims.iter().filter(|id| gained_premise(base, head, id)).cloned().collect();
    // A new ring runs through a claim that gained a premise.
    audit::cycles(head, &around(head, relinked), &mut findings);
    if !findings.is_empty() {
        let mut old = scope.audit(base, &delta.removed);
        let rings = findings.iter().filter(|finding| finding.rule() == Rule::Cycle);
        audit::cycles(base, &around(base, rings.filter_map(|finding| finding.entry.clone()).collect()), &mut old);
        let old: HashSet<_> = old.iter().map(Finding::identity).collect();
        findings.retain(|finding| !old.contains(&finding.identity()));
    }
    for id in scope.claims.iter().filter(|id| head.is_live(id)) {
        let owed = coverage::of_claim(base, id);
        let owed = owed.iter().filter(|(_, cover)| matches!(cover, Cover::Due | Cover::Deferred));
        for finding in owed.filter_map(|(edge, _)| laundered(base, head, edge)) {
            // The audit may have met the same pin, in the record that holds it.
            if findings.iter().all(|known| known.identity() != finding.identity()) {
                findings.push(finding);
            }
        }
    }
    redaction::spare(base, delta, &mut findings);
    findings.extend(redaction::introduced(base, head, delta));
    let lost: Vec<Finding> = delta.removed.iter().filter_map(|old| lost(old, delta, has_landed)).collect();
    findings.retain(|finding| finding.rule() != Rule::Immutable || lost.iter().all(|other| other.path != finding.path));
    findings.extend(lost);
    finish(findings, head, Some(base))
}

/// The claims whose state or links a change can alter.
pub(super) fn reach(base: &Graph<'_>, head: &Graph<'_>, delta: &Delta) -> BTreeSet<EntryId> {
    Scope::of(base, head, delta).claims
}

/// The records that a commit on trunk changed, deleted or slipped in unsealed. It needs only the files that differ.
pub fn tampered(delta: &Delta) -> Vec<Finding> {
    let mut findings: Vec<Finding> = delta.removed.iter().filter_map(|old| lost(old, delta, &|_| true)).collect();
    let fresh = delta.added.iter().filter(|new| delta.removed.iter().all(|old| old.path != new.path));
    findings.extend(
        fresh
            .flat_map(|new| audit::flaws(new))
            .filter(|finding| matches!(finding.rule(), Rule::Immutable | Rule::Unsealed)),
    );
    findings
}

/// Keeps what a merge introduces against every parent. Each parent's records must survive it.
pub fn common(per_parent: Vec<Vec<Finding>>) -> Vec<Finding> {
    let identities: Vec<HashSet<_>> =
        per_parent.iter().map(|findings| findings.iter().map(Finding::identity).collect()).collect();
    let is_new = |finding: &Finding| identities.iter().all(|known| known.contains(&finding.identity()));
    let mut findings: Vec<Finding> = per_parent
        .into_iter()
        .flatten()
        .filter(|finding| finding.rule() == Rule::Immutable || is_new(finding))
        .collect();
    finding::tidy(&mut findings);
    findings
}

fn finish(mut findings: Vec<Finding>, graph: &Graph<'_>, earlier: Option<&Graph<'_>>) -> Vec<Finding> {
    explain::fill_in(graph, &mut findings, earlier);
    finding::tidy(&mut findings);
    findings
}

#[derive(Default)]
struct Scope {
    sessions: BTreeSet<String>,
    claims: BTreeSet<EntryId>,
    /// Targets that may have rival successors.
    replaced: BTreeSet<Target>,
}

impl Scope {
    fn of(base: &Graph<'_>, head: &Graph<'_>, delta: &Delta) -> Self {
        let mut scope = Self::default();
        let mut named: BTreeSet<Target> = BTreeSet::new();
        for record in delta.added.iter().chain(&delta.removed) {
            scope.sessions.extend(record.checkpoint().map(|name| name.session().to_string()));
            named.extend(record.bindings.iter().map(|binding| binding.entry.clone().into()));
            named.extend(record.confirmations.iter().map(|confirmation| confirmation.entry.clone().into()));
            named.extend(record.front.overrules.iter().cloned().map(Target::from));
            named.extend(record.aliases.iter().flat_map(|alias| alias.sources.clone()));
            named.extend(touched(record));
        }
        scope.claims.extend(cited::changed(base, head, &delta.files));
        // A new checkpoint changes which of the session's others speak.
        for name in &scope.sessions {
            named.extend(
                [base, head]
                    .iter()
                    .flat_map(|graph| graph.session(name).heads.clone())
                    .flat_map(|record| touched(&record)),
            );
        }
        let names = |target| [base, head].map(|graph| sources::names(graph, &graph.canonical(target))).concat();
        let seeds: BTreeSet<Target> = named.iter().flat_map(names).collect();
        for seed in &seeds {
            let moved = base.form(seed) != head.form(seed)
                || base.own_form(seed) != head.own_form(seed)
                || (seed.source().is_some() && sources::aliases(base, seed) != sources::aliases(head, seed))
                || seed.entry().is_some_and(|id| has_caught_up(base, head, id));
            for graph in [base, head] {
                scope.claims.extend(seed.entry().cloned().into_iter().chain(graph.members(seed)));
                if moved {
                    let lineage = graph.lineage(seed);
                    scope.claims.extend(lineage.iter().flat_map(|earlier| edges::neighbours(graph, earlier)));
                    scope.replaced.extend(lineage);
                }
            }
            scope.replaced.insert(seed.clone());
        }
        scope
    }

    fn audit(&self, graph: &Graph<'_>, records: &[Arc<Record>]) -> Vec<Finding> {
        let mut findings: Vec<Finding> = records.iter().flat_map(|record| audit::flaws(record)).collect();
        for name in &self.sessions {
            audit::session(graph, name, &mut findings);
        }
        for claim in self.claims.iter().filter_map(|id| graph.claim(id)) {
            audit::claim(graph, &claim, &mut findings);
        }
        for target in &self.replaced {
            audit::successors(graph, target, &mut findings);
        }
        findings
    }
}

/// Whether `head` has more or less than `base` of what the index may have seen of a claim, so that
/// links which owed nothing may be due though the claim reads the same.
fn has_caught_up(base: &Graph<'_>, head: &Graph<'_>, id: &EntryId) -> bool {
    let texts =
        |graph: &Graph<'_>| graph.home(id).history(id).iter().map(|old| old.fingerprint).collect::<HashSet<_>>();
    standing::lags(base, id) != standing::lags(head, id) || texts(base) != texts(head)
}

/// A record's entries, and whatever their links bear on.
fn touched(record: &Record) -> Vec<Target> {
    let own = record.entries().map(|entry| entry.id.clone().into());
    let bears = |kind| !matches!(kind, LinkType::DerivesFrom | LinkType::Related);
    own.chain(record.entries().flat_map(|entry| entry.targets(bears).cloned())).collect()
}

/// Enough claims to hold every ring that runs through one of `ids`.
fn around(graph: &Graph<'_>, ids: Vec<EntryId>) -> Vec<EntryId> {
    [standing::downstream(graph, &ids, usize::MAX), ids].concat()
}

fn gained_premise(base: &Graph<'_>, head: &Graph<'_>, id: &EntryId) -> bool {
    let before = if base.is_live(id) { standing::grounds(base, id) } else { Vec::new() };
    standing::grounds(head, id).iter().any(|premise| !before.contains(premise))
}

/// Catches a link that awaited assessment in `base` and has gone quiet without one.
fn laundered(base: &Graph<'_>, head: &Graph<'_>, edge: &Edge) -> Option<Finding> {
    let (claim, now) = (head.claim(&edge.entry)?, coverage::premise_form(head, edge)?);
    let bindings = coverage::bindings_on(head, &edge.entry, edge);
    let finding = if edges::of(head, &edge.entry).iter().any(|other| other.same_link(edge)) {
        let earlier = coverage::bindings_on(base, &edge.entry, edge);
        let is_first = |bound: &&coverage::StoredBinding| bound.verdict.is_none() && bound.after.is_none();
        let fresh = bindings.iter().filter(is_first).any(|pin| pin.form == *now)
            && earlier.iter().all(|old| old.form != *now || old.verdict.is_some());
        let assessed = bindings
            .iter()
            .any(|bound| bound.verdict.is_some() && bound.form == *now && !earlier.iter().any(|old| **old == **bound));
        // Across many commits the link may have been assessed, dropped and made again.
        (fresh && !assessed && !was_answered(base, head, edge))
            .then(|| Cause::PinMoved.about(&edge.entry).naming(&edge.declared))?
    } else {
        let answered = edge.link == Dependence::Replaces
            || edges::has_handed_back(head, base, edge)
            || was_answered(base, head, edge);
        (!answered).then(|| Cause::DroppedUnassessed.about(&edge.entry).naming(&edge.declared))?
    };
    Some(finding.within(claim.current()))
}

/// Whether `head` settles the edge by an assessment that `base` lacks, or because the premise changed back.
fn was_answered(base: &Graph<'_>, head: &Graph<'_>, edge: &Edge) -> bool {
    let earlier = coverage::bindings_on(base, &edge.entry, edge);
    let bindings = coverage::bindings_on(head, &edge.entry, edge);
    let mut new =
        bindings.iter().filter(|bound| bound.verdict.is_some() && !earlier.iter().any(|old| **old == ***bound));
    let reverted = base
        .claim(&edge.entry)
        .zip(coverage::premise_form(head, edge))
        .is_some_and(|(claim, form)| coverage::is_settled(base, edge, (&claim.id, claim.current().fingerprint), &form));
    reverted || new.any(|bound| coverage::is_settled(head, edge, (&bound.entry, bound.fingerprint), &bound.form))
}

/// The finding for a record that had reached trunk and was then changed or deleted.
fn lost(old: &Record, delta: &Delta, has_landed: &dyn Fn(&Record) -> bool) -> Option<Finding> {
    let promised = old.role.hash()?;
    let new = delta.added.iter().find(|new| new.path == old.path);
    // The same text with other line ends is no change, and putting back an edited record mends it.
    if new.is_some_and(|new| new.hash == old.hash || (old.is_edited() && new.hash == promised)) {
        return None;
    }
    if let Some(new) = new.filter(|new| !new.redactions.is_empty() && !new.is_edited()) {
        return (!old.is_edited() && !redaction::only_blanks(old, new))
            .then(|| Cause::MoreThanBlanked.at(&old.path, 1));
    }
    has_landed(old).then(|| Cause::ChangedOnTrunk { is_deleted: new.is_none() }.at(&old.path, 1))
}
