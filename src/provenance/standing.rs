//! How far a live claim can be relied on, and the walks that find out.

use std::collections::VecDeque;

use foldhash::{HashMap, HashMapExt, HashSet};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use super::chart::Walk;
use super::coverage::Cover;
use super::edges::Edge;
use super::facts::Key;
use super::graph::{Claim, Graph, State};
use super::{coverage, edges};
use crate::record::entry::Target;
use crate::record::id::EntryId;
use crate::record::seal::Dependence;
use crate::record::upstream::Doubt;
use crate::record::vocabulary::{LinkType, words};

/// How many claims' dependants are read at once. A walk that stops early wastes no more than that.
const READ_AHEAD: usize = 16;
/// The premises of more claims are read as they come, since a graph that forgets would gather those claims twice.
const MOST_EXPECTED: usize = 2_048;

words! {
    /// How far a live entry can be relied on.
    Standing { Sound = "sound", Due = "due", Deferred = "deferred", InDoubt = "in-doubt", Behind = "behind" }
}

impl Standing {
    /// From the worst of a claim's own links.
    pub fn of(cover: Cover, is_doubted: impl FnOnce() -> bool) -> Self {
        match cover {
            Cover::Due => Self::Due,
            Cover::Deferred => Self::Deferred,
            _ if is_doubted() => Self::InDoubt,
            _ => Self::Sound,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// Towards premises.
    Up,
    /// Towards dependants.
    Down,
}

/// The state of the entry with this name, and its standing while it is live.
pub fn of(graph: &Graph<'_>, id: &EntryId) -> Option<(State, Option<Standing>)> {
    let claim = graph.claim(id)?;
    if claim.id != *id && id.route().is_none() {
        if claim.promoted.as_ref().is_none_or(|promoted| promoted.entry.id != *id) {
            // A second promotion of one origin.
            return Some((State::Superseded, None));
        }
        if is_behind(graph, &claim) {
            return Some((State::Live, Some(Standing::Behind)));
        }
    }
    let state = graph.state(&claim.target());
    let cover =
        || charted(graph, &claim.id).map_or_else(|| worst_cover(graph, &claim.id), |(walk, at)| walk.cover(graph, at));
    Some((state, (state == State::Live).then(|| Standing::of(cover(), || doubt(graph, &claim.id).is_some()))))
}

/// A live claim's number on the chart, where there is one.
fn charted<'g>(graph: &'g Graph<'_>, id: &EntryId) -> Option<(&'g Walk, usize)> {
    graph.walk().and_then(|walk| Some((walk, walk.chart.find_live(id)?)))
}

/// Whether a session has had a word on a promoted claim that no integration has considered.
pub fn is_behind(graph: &Graph<'_>, claim: &Claim) -> bool {
    let is_revised = !claim.current().record.is_on_index() && !lacks_considered(graph, claim);
    claim.promoted.is_some() && (is_revised || !unconsidered(graph, claim).is_empty())
}

/// Whether it is this branch that is behind: the index's wording comes from a checkpoint that it lacks.
pub(super) fn lags(graph: &Graph<'_>, id: &EntryId) -> bool {
    graph.claim(id).is_some_and(|claim| {
        claim.promoted.as_ref().is_some_and(|index| index.fingerprint != claim.current().fingerprint)
            && lacks_considered(graph, &claim)
    })
}

fn lacks_considered(graph: &Graph<'_>, claim: &Claim) -> bool {
    let considered = claim.promoted.as_ref().and_then(|index| index.record.front.origin_checkpoint.as_ref());
    considered.is_some_and(|name| graph.home(&claim.id).find(name).is_none())
}

/// Whether this branch lacks a promoted claim's origin, which holds its links, or an entry that it gave way to.
fn lacks_sources(graph: &Graph<'_>, claim: &Claim) -> bool {
    claim.promoted.as_ref().is_some_and(|index| {
        let is_here =
            |by: &EntryId| graph.backlinks(&claim.target()).iter().any(|it| it.from == *by && it.kind.retires());
        claim.in_session().is_none() || !index.record.front.accepts.iter().all(is_here)
    })
}

/// The session entries that retire a promoted claim and have been neither taken in nor overruled.
pub fn unconsidered(graph: &Graph<'_>, claim: &Claim) -> Vec<EntryId> {
    let accepted = |by: &EntryId| claim.promoted.as_ref().is_none_or(|index| index.record.front.accepts.contains(by));
    let from_sessions = graph.retirements(&claim.target()).into_iter().filter(|by| !by.version.record.is_on_index());
    from_sessions.map(|by| by.from).filter(|by| !accepted(by)).collect()
}

pub(super) fn worst_cover(graph: &Graph<'_>, id: &EntryId) -> Cover {
    let covers = if id.route().is_none() { coverage::of_claim(graph, id) } else { [].into() };
    covers.iter().map(|(_, cover)| *cover).fold(least_cover(graph, id), Cover::max)
}

/// How a claim stands before its links are looked at.
pub(super) fn least_cover(graph: &Graph<'_>, id: &EntryId) -> Cover {
    if id.route().is_some() {
        return match graph.claim(id).and_then(|claim| claim.copied()?.doubt) {
            None => Cover::Settled,
            Some(Doubt::Due) => Cover::Due,
            Some(Doubt::Deferred) => Cover::Deferred,
            Some(Doubt::Unsure | Doubt::Gone) => Cover::Unseen,
        };
    }
    let is_unsure = graph.claim(id).is_some_and(|claim| claim.wordings.len() > 1 || lacks_sources(graph, &claim));
    if is_unsure { Cover::Unseen } else { Cover::Settled }
}

/// The live claims that a claim rests on directly.
pub fn premises(graph: &Graph<'_>, id: &EntryId) -> Vec<EntryId> {
    let edges = edges::of(graph, id);
    edges
        .iter()
        .filter(|edge| edge.link != Dependence::Replaces)
        .flat_map(|edge| graph.members(&edge.premise))
        .collect()
}

/// Its premises less its challengers. A challenge usually comes from something that its target
/// led to, which is no circle.
pub fn grounds(graph: &Graph<'_>, id: &EntryId) -> Vec<EntryId> {
    let edges = edges::of(graph, id);
    let rested_on = edges.iter().filter(|edge| edge.link == Dependence::RestsOn);
    rested_on.flat_map(|edge| graph.members(&edge.premise)).collect()
}

/// A claim at or above this one whose own links are not all settled.
pub fn doubt(graph: &Graph<'_>, id: &EntryId) -> Option<EntryId> {
    known_doubt(graph, id).unwrap_or_else(|| {
        judge_upstream(graph, id);
        graph.doubts.get(id).flatten()
    })
}

#[expect(clippy::option_option, reason = "there may be no answer yet, and the answer may be no doubt")]
fn known_doubt(graph: &Graph<'_>, id: &EntryId) -> Option<Option<EntryId>> {
    graph.doubts.get(id).or_else(|| charted(graph, id).map(|(walk, at)| walk.doubt(graph, at)))
}

/// For records that have no chart, such as those that are not written yet.
fn judge_upstream(graph: &Graph<'_>, id: &EntryId) {
    // Gather all that is upstream and unjudged, then let doubt run down. Cycles need no care this way.
    let mut below: HashMap<EntryId, Vec<EntryId>> = HashMap::from_iter([(id.clone(), Vec::new())]);
    let (mut level, mut doubted) = (vec![id.clone()], VecDeque::new());
    while !level.is_empty() {
        expect_premises(graph, &level);
        for next in std::mem::take(&mut level) {
            match known_doubt(graph, &next) {
                Some(known) => doubted.extend(known.map(|cause| (next, cause))),
                None if worst_cover(graph, &next) != Cover::Settled => {
                    graph.doubts.set(next.clone(), Some(next.clone()));
                    doubted.push_back((next.clone(), next));
                }
                None => {
                    graph.doubts.set(next.clone(), None);
                    for premise in premises(graph, &next) {
                        if !below.contains_key(&premise) {
                            level.push(premise.clone());
                        }
                        below.entry(premise).or_default().push(next.clone());
                    }
                }
            }
        }
    }
    while let Some((next, cause)) = doubted.pop_front() {
        for dependant in below.remove(&next).unwrap_or_default() {
            if graph.doubts.get(&dependant).flatten().is_none() {
                graph.doubts.set(dependant.clone(), Some(cause.clone()));
                doubted.push_back((dependant, cause.clone()));
            }
        }
    }
}

/// Has the premises of these claims read ahead.
pub(super) fn expect_premises<'i>(graph: &Graph<'_>, ids: impl IntoIterator<Item = &'i EntryId>) {
    let unjudged = ids.into_iter().filter(|id| graph.doubts.get(id).is_none()).take(MOST_EXPECTED);
    let claims: Vec<_> = unjudged.filter_map(|id| graph.claim(id)).collect();
    let links = claims.iter().flat_map(|claim| claim.links()).filter(|(link, _)| link.kind == LinkType::DerivesFrom);
    let groups: Vec<&str> = links.filter_map(|(link, _)| link.target.entry()).map(EntryId::group).collect();
    graph.facts.expect(&groups, &[]);
}

/// One step from a canonical target: each edge, with what it leads to.
pub fn step(graph: &Graph<'_>, from: &Target, direction: Direction) -> Vec<(Edge, Target)> {
    match (direction, from) {
        (Direction::Down, _) => {
            edges::dependants(graph, from).iter().map(|edge| (edge.clone(), edge.entry.clone().into())).collect()
        }
        (Direction::Up, Target::Entry(id)) => {
            let edges = edges::of(graph, id);
            let upward = edges.iter().filter(|edge| edge.link != Dependence::Replaces);
            // A retired premise is shown as it was named, and then whatever speaks for it.
            upward
                .flat_map(|edge| {
                    let members =
                        graph.members(&edge.premise).into_iter().map(Target::from).filter(|to| *to != edge.premise);
                    [edge.premise.clone()].into_iter().chain(members).map(|to| (edge.clone(), to)).collect::<Vec<_>>()
                })
                .collect()
        }
        (Direction::Up, _) => Vec::new(),
    }
}

/// The claims that a doubt about this one reaches, nearest first, up to `limit` of them.
pub fn reached(graph: &Graph<'_>, id: &EntryId, limit: usize) -> Vec<EntryId> {
    let charted = charted(graph, id).map(|(walk, at)| walk.chart.downstream(at, limit));
    charted.unwrap_or_else(|| downstream(graph, std::slice::from_ref(id), limit))
}

/// The claims downstream of `starts`, nearest first, up to `limit` of them.
pub(super) fn downstream(graph: &Graph<'_>, starts: &[EntryId], limit: usize) -> Vec<EntryId> {
    let mut seen: HashSet<EntryId> = starts.iter().cloned().collect();
    let mut order = starts.to_vec();
    let (mut at, mut expected) = (0, 0);
    while at < order.len() && order.len() - starts.len() < limit {
        if at == expected {
            expected = order.len().min(at + READ_AHEAD);
            let keys: Vec<Key> = order[at..expected].iter().map(|id| Key::cites(&id.clone().into())).collect();
            graph.facts.expect(&[], &keys);
        }
        let edges = edges::dependants(graph, &order[at].clone().into());
        order.extend(edges.iter().map(|edge| edge.entry.clone()).filter(|id| seen.insert(id.clone())));
        at += 1;
    }
    order.into_iter().skip(starts.len()).take(limit).collect()
}

/// The sets of claims, among `ids`, that rest on each other in a ring.
pub fn cycles(graph: &Graph<'_>, ids: &[EntryId]) -> Vec<Vec<EntryId>> {
    rings(&live_grounds(graph, ids))
}

pub(super) fn live_grounds<'i>(graph: &Graph<'_>, ids: impl IntoIterator<Item = &'i EntryId>) -> Vec<Grounds> {
    ids.into_iter().filter(|id| graph.is_live(id)).map(|id| (id.clone(), grounds(graph, id).into())).collect()
}

/// A claim, and the claims that it rests on.
pub(super) type Grounds = (EntryId, Box<[EntryId]>);

pub(super) fn rings(all: &[Grounds]) -> Vec<Vec<EntryId>> {
    let mut graph = DiGraph::<&EntryId, ()>::with_capacity(all.len(), all.iter().map(|(_, it)| it.len()).sum());
    let mut nodes = HashMap::with_capacity(all.len());
    for (id, _) in all {
        nodes.entry(id).or_insert_with(|| graph.add_node(id));
    }
    for (id, grounds) in all {
        for premise in grounds.iter().filter_map(|premise| nodes.get(premise)) {
            graph.add_edge(nodes[id], *premise, ());
        }
    }
    let rings = kosaraju_scc(&graph).into_iter().filter(|ring| ring.len() > 1);
    let mut rings: Vec<Vec<EntryId>> =
        rings.map(|ring| ring.into_iter().map(|node| graph[node].clone()).collect()).collect();
    for ring in &mut rings {
        ring.sort();
    }
    rings.sort();
    rings
}
