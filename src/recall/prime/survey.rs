//! The whole store as `prime` sees it: its sessions in order, and its claims by their numbers on the chart.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::Stress;
use crate::parallel;
use crate::provenance::chart::{Chart, Sign};
use crate::provenance::{Graph, Standing};
use crate::recall::caveat::usual_name;
use crate::record::Record;
use crate::record::id::EntryId;
use crate::record::layout::Role;
use crate::record::vocabulary::{Kind, Mode};
use crate::store::{Feature, Snapshot};

/// The last session, and those that are named before it.
const RECENT: usize = 5;
/// Added to the count of what rests on a claim.
const PIVOTAL: usize = 4;
const CURATED: usize = 3;

pub struct Survey<'a> {
    pub snapshot: &'a Snapshot,
    graph: &'a Graph<'a>,
    pub chart: &'a Chart,
    pub stress: Option<Stress>,
    /// Newest first, and the latest maps of the first few.
    pub sessions: Vec<&'a str>,
    pub recent: Vec<Arc<Record>>,
    /// Each session's place in that order.
    ages: HashMap<&'a str, usize>,
    reliance: Vec<u32>,
    standings: Vec<Standing>,
    of_last_session: Vec<bool>,
}

/// The sessions by the days of their latest maps, newest first.
fn sessions(snapshot: &Snapshot) -> Vec<&str> {
    let map = |(day, at): &(u32, usize)| match snapshot.listed(*at) {
        (path, Role::Map(name)) => Some((*day, path, name.session_name())),
        _ => None,
    };
    let mut maps: Vec<_> = snapshot.latest().iter().filter_map(map).collect();
    // Where nothing else tells, S1000 is later than S999.
    maps.sort_by_key(|(day, _, name)| Reverse((*day, name.len(), *name)));
    if let Some(last @ [_, _, ..]) = maps.chunk_by_mut(|a, b| a.0 == b.0).next() {
        // A date cannot order one day's maps, and their commits can. One that has no commit yet is the newest.
        let (day, path, _) = last[0];
        let day = format!("{}-{:02}-{:02}", day / 10_000, day / 100 % 100, day % 100);
        let added = snapshot.tree.repo().added_since(&day, path.rsplit_once('/').map_or(path, |(month, _)| month));
        let commits = added.iter().enumerate().flat_map(|(age, paths)| paths.iter().map(move |path| (&**path, age)));
        let ages: HashMap<&str, usize> = commits.collect();
        last.sort_by_key(|(_, path, _)| ages.get(path).copied());
    }
    let mut seen = HashSet::default();
    maps.into_iter().map(|(.., name)| name).filter(|name| seen.insert(*name)).collect()
}

impl<'a> Survey<'a> {
    pub fn new(snapshot: &'a Snapshot, graph: &'a Graph<'a>, mode: Option<Mode>) -> Self {
        let walk = graph.walk().expect("a pack is made of records that are written");
        let chart = &*walk.chart;
        let (sessions, (reliance, standings)) =
            parallel::beside(|| sessions(snapshot), || (chart.reliance(), walk.standings(graph)));
        let recent: Vec<_> =
            sessions.iter().take(RECENT).filter_map(|name| graph.session(name).heads.first().cloned()).collect();
        let last = sessions.first().map(|name| graph.session(name).heads.clone()).unwrap_or_default();
        let mut of_last_session = vec![false; chart.len()];
        for at in last.iter().flat_map(|map| map.entries()).filter_map(|entry| chart.find(&entry.id)) {
            of_last_session[at] = true;
        }
        Self {
            snapshot,
            graph,
            chart,
            stress: Stress::of(snapshot, mode, recent.first().map(|map| &**map)),
            ages: sessions.iter().enumerate().map(|(age, name)| (*name, age)).collect(),
            sessions,
            recent,
            reliance,
            standings,
            of_last_session,
        }
    }

    /// The latest maps of the sessions that have had such a section, newest first.
    pub fn with_section(&self, title: &str) -> impl Iterator<Item = Arc<Record>> {
        let holders = self.snapshot.having(Feature::Section(&title.to_lowercase()));
        let holders: HashSet<&str> = holders.into_iter().filter_map(|(_, role)| role.group()).collect();
        let sessions = self.sessions.iter().filter(move |name| holders.contains(**name));
        sessions.filter_map(|name| self.graph.session(name).heads.first().cloned())
    }

    /// As `caveat::usual_name`, but a claim that has only one name is not read.
    pub fn usual_name(&self, id: &EntryId) -> EntryId {
        let is_plain = self.chart.find(id).is_some_and(|at| !self.chart.mark(at).has(Sign::Curated));
        if is_plain { id.clone() } else { usual_name(self.graph, id) }
    }

    pub fn reliance(&self, at: usize) -> usize {
        self.reliance[at] as usize
    }

    /// How much hangs on a claim.
    pub fn load(&self, at: usize) -> usize {
        let has = |sign| usize::from(self.chart.mark(at).has(sign));
        self.reliance(at) + has(Sign::Pivotal) * PIVOTAL + has(Sign::Curated) * CURATED
    }

    pub fn is_relied_on(&self, at: usize) -> bool {
        self.load(at) >= 2
    }

    pub fn is_latest(&self, at: usize) -> bool {
        self.of_last_session[at]
    }

    /// This project's entries that are not sound, and those that are and have something to say.
    pub fn by_standing(&self) -> (Vec<(usize, Standing)>, Vec<usize>) {
        let (mut unsound, mut sound) = (Vec::new(), Vec::new());
        for (at, standing) in self.standings.iter().copied().enumerate() {
            let mark = self.chart.mark(at);
            match standing {
                _ if mark.has(Sign::Copied) || mark.kind().is_none() => {}
                Standing::Sound if mark.has(Sign::Obsolescence) => {}
                Standing::Sound => sound.push(at),
                _ => unsound.push((at, standing)),
            }
        }
        (unsound, sound)
    }

    /// Keeps the first `most` in order: by rank, and then the newest. Returns the rest.
    pub fn keep_first<T, R: Ord>(&self, all: &mut Vec<T>, most: usize, rank: impl Fn(&T) -> (R, usize)) -> Vec<T> {
        let roughly = |one: &T| {
            let (rank, at) = rank(one);
            (rank, Reverse(self.chart.mark(at).day()))
        };
        // A session's name is dearer to find than its day, so only those that may be kept are asked for it.
        let mut rest = Vec::new();
        if all.len() > most {
            let mut best: BinaryHeap<_> = all[..=most].iter().map(roughly).collect();
            for key in all[most + 1..].iter().map(roughly) {
                if let Some(mut last) = best.peek_mut().filter(|last| key < **last) {
                    *last = key;
                }
            }
            let near = all.extract_if(.., |one| Some(&roughly(one)) <= best.peek()).collect();
            rest = std::mem::replace(all, near);
        }
        all.sort_by_cached_key(|one| {
            let (_, at) = rank(one);
            let age = self.chart.id(at).session_name().and_then(|name| self.ages.get(name)).copied();
            (roughly(one), age.unwrap_or(usize::MAX), self.chart.mark(at).place(), at)
        });
        rest.extend(all.drain(most.min(all.len())..));
        rest
    }

    /// Of each sort that a pack tells apart, the `most` on which most hangs, all in that order; and the others.
    pub fn weightiest(&self, claims: Vec<usize>, most: usize) -> (Vec<usize>, Vec<usize>) {
        let rank = |at: &usize| (Reverse((self.load(*at), self.chart.mark(*at).kind() == Some(Kind::Decision))), *at);
        let mut sorts = vec![Vec::new(); (Kind::ALL.len() + 1) << 3];
        for at in claims {
            let mark = self.chart.mark(at);
            let kind = mark.kind().map_or(0, |kind| kind as usize + 1);
            let traits = [mark.has(Sign::Provisional), self.is_relied_on(at), self.is_latest(at)];
            sorts[traits.into_iter().fold(kind, |sort, has| sort << 1 | usize::from(has))].push(at);
        }
        let rest = sorts.iter_mut().flat_map(|sort| self.keep_first(sort, most, rank)).collect();
        let mut kept = sorts.concat();
        self.keep_first(&mut kept, usize::MAX, rank);
        (kept, rest)
    }
}
