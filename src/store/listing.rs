//! Which records a pair of trees has, before any is read.

use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

use super::cache::Lookup;
use super::{Slot, Snapshot, Store, hash_of, parse};
use crate::error::Result;
use crate::git::{Listed, Tree};
use crate::parallel::{self, locked};
use crate::provenance::chart::Chart;
use crate::record::id::PAGES;
use crate::record::layout::{CASCADES, ENTRIES, LOG, SESSIONS, UPSTREAM};
use crate::syntax::Ignore;

/// Fewer files are quicker to name one by one.
const WORTH_THREADS: usize = 2_000;

/// Some records, and all that is known from them alone. Trees that have the same ones share it.
pub struct Stored {
    pub(super) store: Arc<Store>,
    /// Sorted by group, then path.
    pub(super) slots: Vec<Arc<Slot>>,
    pub(super) by_identity: HashMap<u64, usize>,
    /// By `Table`: its lookup, and the one that takes its place if its file is damaged.
    pub(super) lookups: [[OnceLock<Lookup>; 2]; 2],
    pub(super) chart: OnceLock<Arc<Chart>>,
    pub(super) latest: OnceLock<Vec<(u32, usize)>>,
    /// The first eight bytes of each slot's group, so that a search by halves looks at few slots.
    heads: Vec<u64>,
}

fn head_of(group: &str) -> u64 {
    u64::from_be_bytes(std::array::from_fn(|at| group.as_bytes().get(at).copied().unwrap_or(0)))
}

impl Stored {
    pub(super) fn new(store: &Arc<Store>, slots: Vec<Arc<Slot>>) -> Arc<Self> {
        let by_identity = slots.iter().enumerate().map(|(at, slot)| (slot.identity, at)).collect();
        let heads = slots.iter().map(|slot| slot.role.group().map_or(0, head_of)).collect();
        let (lookups, chart, latest) = Default::default();
        Arc::new(Self { store: store.clone(), slots, by_identity, lookups, chart, latest, heads })
    }

    pub(super) fn slots_of(&self, group: &str) -> &[Arc<Slot>] {
        let (head, group) = (head_of(group), Some(group));
        let near = self.heads.partition_point(|it| *it < head)..self.heads.partition_point(|it| *it <= head);
        let near = &self.slots[near];
        &near[near.partition_point(|it| it.role.group() < group)..near.partition_point(|it| it.role.group() <= group)]
    }

    fn has_just(&self, slots: &[Arc<Slot>]) -> bool {
        slots.len() == self.slots.len() && slots.iter().all(|slot| self.by_identity.contains_key(&slot.identity))
    }
}

impl Store {
    pub fn snapshot(self: &Arc<Self>, code: Tree, index: &Tree) -> Result<Snapshot> {
        let mut files = code.list(SESSIONS)?;
        files.extend(
            [code.list(CASCADES)?, code.list(UPSTREAM)?, index.list(ENTRIES)?, index.list(LOG)?].into_iter().flatten(),
        );
        for page in PAGES {
            files.extend(index.find(page)?);
        }
        let slots = self.slots_for(&files, &code)?;
        let mut last = locked(&self.last);
        let stored = last.upgrade().filter(|last| last.has_just(&slots)).unwrap_or_else(|| {
            let mut keyed: Vec<_> = slots.iter().map(|slot| ((slot.role.group(), &slot.file.path), slot)).collect();
            keyed.sort_by_key(|(key, _)| *key);
            Stored::new(self, keyed.into_iter().map(|(_, slot)| slot.clone()).collect())
        });
        *last = Arc::downgrade(&stored);
        let (ignore, confirm) = (Ignore::default(), Arc::default());
        Ok(Snapshot { tree: code, index: index.clone(), ignore, confirm, stored, unwritten: Vec::new() })
    }

    fn slots_for(&self, files: &[Listed], code: &Tree) -> Result<Vec<Arc<Slot>>> {
        let mut known = locked(&self.slots);
        let slot_for = |file: &Listed| {
            let on_disk = file.id.is_none().then(|| code.content(file)).transpose()?;
            let blob = file.id.map_or_else(|| code.repo().name_of_blob(on_disk.as_deref().unwrap_or_default()), Ok)?;
            let identity = hash_of((&file.path, blob));
            Ok(known.get(&identity).cloned().or_else(|| {
                let slot = Slot::new(identity, file.clone(), blob)?;
                if let Some(bytes) = on_disk {
                    slot.record.get_or_init(|| Arc::new(parse(code, &file.path, &bytes)));
                }
                Some(Arc::new(slot))
            }))
        };
        let slots = parallel::map(files, WORTH_THREADS, slot_for).into_iter().filter_map(Result::transpose);
        let slots: Vec<_> = slots.collect::<Result<_>>()?;
        known.extend(slots.iter().map(|slot| (slot.identity, slot.clone())));
        Ok(slots)
    }
}
