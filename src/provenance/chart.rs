//! What the rules make of every claim from the records alone, as a few flat arrays.
//!
//! A standing depends on all that is upstream. With a chart, finding it is a walk over numbers, and no record is read.
//! A chart is brought up to date by judging again just the claims that the gate would. It opens no cited file: `walk`
//! does, for the claims that it meets.

mod mark;
mod walk;

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

pub use self::mark::{Mark, Sign};
pub use self::walk::Walk;
use super::gate::{self, Delta};
use super::graph::Graph;
use super::{cited, edges, standing, sweep};
use crate::parallel::locked;
use crate::record::Record;
use crate::record::id::EntryId;
use crate::record::seal::Dependence;

/// Set on a premise that is a challenger.
const CHALLENGER: u32 = 1 << 31;

/// Many lists, end to end.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Lists<T> {
    pub ends: Vec<u32>,
    pub items: Vec<T>,
}

pub fn number(at: usize) -> u32 {
    u32::try_from(at).expect("a store that fits in memory has fewer parts")
}

impl<T> Lists<T> {
    pub fn get(&self, at: usize) -> &[T] {
        &self.items[at.checked_sub(1).map_or(0, |before| self.ends[before] as usize)..self.ends[at] as usize]
    }

    pub fn push(&mut self, list: impl IntoIterator<Item = T>) {
        self.items.extend(list);
        self.ends.push(number(self.items.len()));
    }
}

/// The claims that are live or that the index is behind on, numbered in the order of their IDs.
#[derive(Debug, Default)]
pub struct Chart {
    pub names: Lists<u8>,
    pub marks: Vec<u64>,
    pub premises: Lists<u32>,
    /// The claims that cite files, and for each the paths where that text was last seen, with a NUL after each.
    pub citers: Vec<u32>,
    pub homes: Lists<u8>,
    pub stamps: Mutex<Stamps>,
    dependants: OnceLock<Lists<u32>>,
}

#[derive(Debug, Default)]
pub struct Stamps {
    /// For each citer, a hash of its homes as they were when its text was found unchanged in them, or zero.
    pub of_citers: Vec<u64>,
    /// How many this run has found, and how many of those were kept.
    pub learnt: usize,
    pub kept: usize,
}

struct Row {
    id: EntryId,
    mark: Mark,
    /// Each with `CHALLENGER` or zero.
    premises: Vec<(EntryId, u32)>,
    homes: String,
}

enum Source<'a> {
    Kept(usize),
    Judged(&'a Row),
}

impl Row {
    fn of(graph: &Graph<'_>, id: &EntryId) -> Option<Self> {
        let claim = graph.claim(id).filter(|claim| claim.id == *id)?;
        let mut row =
            Self { id: id.clone(), mark: Mark::of(graph, &claim)?, premises: Vec::new(), homes: String::new() };
        let edges = if row.mark.has(Sign::Live) { edges::of(graph, id) } else { [].into() };
        for edge in edges.iter().filter(|edge| edge.link != Dependence::Replaces) {
            let sort = if edge.link == Dependence::ChallengedBy { CHALLENGER } else { 0 };
            row.premises.extend(graph.members(&edge.premise).into_iter().map(|premise| (premise, sort)));
            if let Some(home) = cited::home(graph, edge).filter(|_| id.route().is_none()) {
                row.homes.extend([&*home, "\0"]);
            }
        }
        Some(row)
    }
}

impl Chart {
    /// Of a whole store, whose records these are.
    pub fn new(graph: &Graph<'_>, records: &[Arc<Record>]) -> Self {
        let judge = |graph: &Graph<'_>, batch: &[Arc<Record>]| {
            let ids = batch.iter().flat_map(|record| record.entries()).map(|entry| graph.claim_id(&entry.id));
            ids.collect::<BTreeSet<_>>().iter().filter_map(|id| Row::of(graph, id)).collect::<Vec<_>>()
        };
        let mut rows: Vec<Row> =
            sweep::batches("Following links", graph, records, judge).into_iter().flatten().collect();
        rows.sort_unstable_by(|a, b| a.id.cmp(&b.id));
        rows.dedup_by(|a, b| a.id == b.id);
        Self::default().with(rows.iter().map(|row| (&row.id, Some(row))))
    }

    /// The chart of `head`, if this is that of `base`.
    pub fn after(&self, base: &Graph<'_>, head: &Graph<'_>, delta: &Delta) -> Self {
        let reached = gate::reach(base, head, delta);
        standing::expect_premises(head, &reached);
        let rows: Vec<_> = reached.into_iter().map(|id| (Row::of(head, &id), id)).collect();
        self.with(rows.iter().map(|(row, id)| (id, row.as_ref())))
    }

    /// A copy in which these claims, which come in order, have these rows or none.
    fn with<'a>(&self, rows: impl Iterator<Item = (&'a EntryId, Option<&'a Row>)>) -> Self {
        let (mut sources, mut moved_to) = (Vec::with_capacity(self.len()), Vec::with_capacity(self.len()));
        let keep_until = |end: usize, sources: &mut Vec<Source<'a>>, moved_to: &mut Vec<Option<u32>>| {
            for old in moved_to.len()..end {
                moved_to.push(Some(number(sources.len())));
                sources.push(Source::Kept(old));
            }
        };
        for (id, row) in rows {
            let place = self.place_of(id);
            keep_until(place.unwrap_or_else(|before| before), &mut sources, &mut moved_to);
            moved_to.extend(place.ok().map(|_| row.map(|_| number(sources.len()))));
            sources.extend(row.map(Source::Judged));
        }
        keep_until(self.len(), &mut sources, &mut moved_to);

        let (mut new, mut stamps, old_stamps) = (Self::default(), Vec::new(), self.stamps());
        for (at, source) in sources.iter().enumerate() {
            let (name, mark, homes, stamp) = match source {
                Source::Judged(row) => (row.id.as_str().as_bytes(), row.mark, row.homes.as_bytes(), 0),
                Source::Kept(old) => {
                    let cited = self.citer(*old).map(|it| (self.homes.get(it), old_stamps.of_citers[it]));
                    let (homes, stamp) = cited.unwrap_or_default();
                    (self.names.get(*old), self.mark(*old), homes, stamp)
                }
            };
            new.names.push(name.iter().copied());
            new.marks.push(mark.0);
            if mark.has(Sign::Cites) {
                new.citers.push(number(at));
                new.homes.push(homes.iter().copied());
                stamps.push(stamp);
            }
        }
        let mut premises = Lists::default();
        for source in sources {
            match source {
                Source::Kept(old) => {
                    let moved = |it: &u32| Some(moved_to[(it & !CHALLENGER) as usize]? | (it & CHALLENGER));
                    premises.push(self.premises.get(old).iter().filter_map(moved));
                }
                Source::Judged(row) => {
                    premises.push(row.premises.iter().filter_map(|(id, sort)| Some(number(new.find(id)?) | sort)));
                }
            }
        }
        new.stamps().of_citers = stamps;
        Self { premises, ..new }
    }

    pub fn len(&self) -> usize {
        self.marks.len()
    }

    pub fn stamps(&self) -> MutexGuard<'_, Stamps> {
        locked(&self.stamps)
    }

    /// Where a claim is, or where it would go.
    fn place_of(&self, id: &EntryId) -> Result<usize, usize> {
        let (mut low, mut high) = (0, self.len());
        while low < high {
            let middle = low.midpoint(high);
            match self.names.get(middle).cmp(id.as_str().as_bytes()) {
                std::cmp::Ordering::Less => low = middle + 1,
                std::cmp::Ordering::Greater => high = middle,
                std::cmp::Ordering::Equal => return Ok(middle),
            }
        }
        Err(low)
    }

    pub fn find(&self, id: &EntryId) -> Option<usize> {
        self.place_of(id).ok()
    }

    pub fn find_live(&self, id: &EntryId) -> Option<usize> {
        self.find(id).filter(|at| self.mark(*at).has(Sign::Live))
    }

    pub fn id(&self, at: usize) -> EntryId {
        str::from_utf8(self.names.get(at)).ok().and_then(EntryId::parse).expect("a chart holds only IDs")
    }

    pub fn mark(&self, at: usize) -> Mark {
        Mark(self.marks[at])
    }

    fn citer(&self, at: usize) -> Option<usize> {
        self.mark(at).has(Sign::Cites).then(|| self.citers.binary_search(&number(at)).ok())?
    }

    pub fn premises(&self, at: usize) -> impl Iterator<Item = usize> {
        self.premises.get(at).iter().map(|premise| (premise & !CHALLENGER) as usize)
    }

    pub fn dependants(&self, at: usize) -> impl Iterator<Item = usize> {
        self.reversed().get(at).iter().map(|dependant| *dependant as usize)
    }

    /// For each claim, those that rest on it.
    pub fn reversed(&self) -> &Lists<u32> {
        self.dependants.get_or_init(|| {
            // Each count becomes its list's start, and then moves up to the end as the list is filled.
            let mut ends = vec![0; self.len()];
            (0..self.len()).flat_map(|at| self.premises(at)).for_each(|premise| ends[premise] += 1);
            ends.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
            let mut items = vec![0; self.premises.items.len()];
            for (at, premise) in (0..self.len()).flat_map(|at| self.premises(at).map(move |premise| (at, premise))) {
                items[ends[premise] as usize] = number(at);
                ends[premise] += 1;
            }
            Lists { ends, items }
        })
    }

    /// For each claim, how many links of entries rest on it.
    pub fn reliance(&self) -> Vec<u32> {
        let mut counts = vec![0; self.len()];
        let links = (0..self.len()).filter(|at| self.mark(*at).kind().is_some()).flat_map(|at| self.premises.get(at));
        links.filter(|premise| *premise & CHALLENGER == 0).for_each(|premise| counts[*premise as usize] += 1);
        counts
    }

    /// The claims downstream of one, nearest first, up to `limit` of them.
    pub fn downstream(&self, start: usize, limit: usize) -> Vec<EntryId> {
        let (mut order, mut seen, mut at) = (vec![start], BTreeSet::from([start]), 0);
        while at < order.len() && order.len() <= limit {
            order.extend(self.dependants(order[at]).filter(|dependant| seen.insert(*dependant)).take(limit));
            at += 1;
        }
        order.into_iter().skip(1).take(limit).map(|at| self.id(at)).collect()
    }
}
