//! Snapshots of the store, read lazily.
//!
//! A snapshot knows every record's path from the start, and parses a record only when the rules
//! ask for it. Snapshots of one repository share parsed records, and the `cache`.

mod cache;
mod listing;
mod words;

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Mutex, OnceLock, Weak};

use foldhash::{HashMap, HashSet};

use self::cache::{Charts, Filed, Lookups, Posting};
use self::listing::Stored;
pub use self::words::{Feature, Text};
use crate::anchor::{FileKind, Files};
use crate::error::Error;
use crate::git::{Listed, ObjectId, Repo, Tree};
use crate::parallel::{self, locked};
use crate::progress::Task;
use crate::provenance::chart::Chart;
use crate::provenance::gate::Delta;
use crate::provenance::{self, Facts, Key, Layer};
use crate::record::config::Confirm;
use crate::record::layout::Role;
use crate::record::seal::Binding;
use crate::record::{Flaw, Record};
use crate::syntax::Ignore;

/// Fewer records are quicker to read one by one.
const WORTH_THREADS: usize = 4;

/// What the snapshots of one repository share.
pub struct Store {
    slots: Mutex<HashMap<u64, Arc<Slot>>>,
    last: Mutex<Weak<Stored>>,
    /// By `Table`.
    lookups: [Lookups; 2],
    charts: Charts,
}

/// The words of a store take far longer to gather than its mentions, and the gate never asks for them.
#[derive(Clone, Copy)]
enum Table {
    Mentions,
    Words,
}

/// One content at one path.
struct Slot {
    identity: u64,
    file: Listed,
    /// What git calls the content, or would.
    blob: ObjectId,
    role: Role,
    record: OnceLock<Arc<Record>>,
}

/// The records of one code tree and one index tree.
#[derive(Clone)]
pub struct Snapshot {
    pub tree: Tree,
    pub index: Tree,
    pub ignore: Ignore,
    pub confirm: Arc<Confirm>,
    stored: Arc<Stored>,
    /// What a transaction has laid over those, lowest first.
    unwritten: Vec<Arc<Layer>>,
}

fn hash_of(what: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    what.hash(&mut hasher);
    hasher.finish()
}

impl Store {
    pub fn new(repo: &Repo) -> Arc<Self> {
        let mentions =
            |record: &Record| -> Vec<Filed> { Key::all_in(record).into_iter().map(|key| (key, 0, 0)).collect() };
        let folder = &repo.common_dir;
        let lookups = [Lookups::new(folder, "mentions", mentions), Lookups::new(folder, "words", words::keys_in)];
        Arc::new(Self { slots: Mutex::default(), last: Mutex::default(), lookups, charts: Charts::new(folder) })
    }

    fn identities(&self) -> HashSet<u64> {
        locked(&self.slots).keys().copied().collect()
    }

    /// Starts to read the chart's file, for an answer that will have standings in it.
    pub fn expect_chart(self: &Arc<Self>) {
        let store = self.clone();
        parallel::aside(move || _ = store.charts.last());
    }
}

fn parse(tree: &Tree, path: &str, bytes: &[u8]) -> Record {
    let record = Record::read(path, bytes);
    if let Some(Flaw::Newer(format)) = record.flaws.first() {
        tree.repo().note_fault(Error::newer_format(path, format));
    }
    record
}

fn each<T: Send>(slots: &[&Arc<Slot>], task: &Task, work: impl Fn(&Slot) -> T + Sync) -> Vec<T> {
    parallel::map(slots, WORTH_THREADS, |slot| (work(slot), task.advance(1)).0)
}

impl Slot {
    fn new(identity: u64, file: Listed, blob: ObjectId) -> Option<Self> {
        Some(Self { identity, role: Role::of(&file.path)?, file, blob, record: OnceLock::new() })
    }

    /// `first` sees a record that was not yet read while it still has its text.
    fn load(&self, tree: &Tree, first: impl FnOnce(&mut Record)) -> Arc<Record> {
        let read = || {
            let mut record = parse(tree, &self.file.path, &tree.or_fault(tree.capped(&self.file)));
            first(&mut record);
            let (tree, file) = (tree.clone(), self.file.clone());
            record.let_go_of_text(move || tree.or_fault(tree.capped(&file)));
            Arc::new(record)
        };
        self.record.get_or_init(read).clone()
    }
}

impl Snapshot {
    fn load(&self, slot: &Slot) -> Arc<Record> {
        slot.load(&self.tree, |_| ())
    }

    /// The records at these places of the listing.
    pub fn read(&self, places: impl IntoIterator<Item = usize>) -> Vec<Arc<Record>> {
        self.read_with(places, |_, _| ())
    }

    /// The same for records that are likely to be audited, so that the scan for secrets need not fetch them again.
    fn read_for_audit(&self, places: impl IntoIterator<Item = usize>) -> Vec<Arc<Record>> {
        self.read_with(places, |_, record| _ = record.secrets())
    }

    /// Reads every record for an audit that will show few of them. Prose is fetched again if it is asked for.
    pub fn read_all_lightly(&self) {
        self.read_with(0..self.stored.slots.len(), |slot, record| {
            record.secrets();
            let (tree, file) = (self.tree.clone(), slot.file.clone());
            record.let_go_of_prose(move || Record::read(&file.path, &tree.or_fault(tree.capped(&file))));
        });
    }

    fn read_with(
        &self,
        places: impl IntoIterator<Item = usize>,
        first: impl Fn(&Slot, &mut Record) + Sync,
    ) -> Vec<Arc<Record>> {
        let slots: Vec<_> = places.into_iter().map(|at| &self.stored.slots[at]).collect();
        each(&slots, &Task::new("Reading", slots.len()), |slot| slot.load(&self.tree, |record| first(slot, record)))
    }

    /// Has other threads read these. The caller goes on meanwhile, and asks for them in about this order.
    fn read_ahead<'s>(&self, slots: impl Iterator<Item = &'s Arc<Slot>>) {
        let mut seen = HashSet::default();
        let unread: Vec<_> =
            slots.filter(|slot| slot.record.get().is_none() && seen.insert(slot.identity)).cloned().collect();
        if unread.len() >= WORTH_THREADS {
            let tree = self.tree.clone();
            parallel::ahead(unread, move |slot| _ = slot.load(&tree, |_| ()));
        }
    }

    /// Other records, in the order of a listing, beside the same files.
    fn with_slots(&self, slots: Vec<Arc<Slot>>) -> Self {
        Self { stored: Stored::new(&self.stored.store, slots), unwritten: Vec::new(), ..self.clone() }
    }

    fn only_here(&self, other: &Self) -> impl Iterator<Item = usize> {
        let slots = &self.stored.slots;
        (0..slots.len()).filter(|at| !other.stored.by_identity.contains_key(&slots[*at].identity))
    }

    /// How this differs from `base`, which has no unwritten records that this lacks.
    pub fn since(&self, base: &Self) -> Delta {
        let mut delta = Delta::default();
        if !self.tree.is(&base.tree) {
            delta.files = self.tree.or_fault(self.tree.changed_paths(&base.tree));
            delta.files.retain(|path| !path.starts_with(".cera/"));
        }
        if !Arc::ptr_eq(&self.stored, &base.stored) {
            delta.added = self.read_for_audit(self.only_here(base));
            delta.removed = base.read_for_audit(base.only_here(self));
        }
        for layer in &self.unwritten[base.unwritten.len()..] {
            layer.extend(&mut delta);
        }
        delta
    }

    /// A copy to lay records on.
    pub fn fork(&self) -> Self {
        Self { unwritten: [&self.unwritten[..], &[Arc::default()]].concat(), ..self.clone() }
    }

    /// The layer that [`Self::fork`] added.
    pub fn layer(&mut self) -> &mut Layer {
        Arc::make_mut(self.unwritten.last_mut().expect("only a fork is changed"))
    }

    /// The names of the sessions, sorted, without reading any.
    pub fn sessions(&self) -> Vec<&str> {
        let sealed = self.stored.slots.iter().filter(|slot| slot.role.checkpoint().is_some());
        let mut names: Vec<&str> = sealed.filter_map(|slot| slot.role.group()).collect();
        names.dedup();
        names
    }

    /// Whether an integration has ever changed the index.
    pub fn has_curation(&self) -> bool {
        self.stored.slots.iter().any(|slot| matches!(slot.role, Role::IndexEntry(_) | Role::Log(_)))
    }

    fn find(&self, table: Table, key: Key) -> Vec<Posting> {
        let (shared, [usual, spare]) =
            (&self.stored.store.lookups[table as usize], &self.stored.lookups[table as usize]);
        let found = spare.get().unwrap_or_else(|| usual.get_or_init(|| shared.of(self))).find(key);
        found.or_else(|| spare.get_or_init(|| shared.anew(self)).find(key)).expect("only a file can be damaged")
    }

    /// The places of the records that have a key, in order.
    fn places(&self, table: Table, key: Key) -> Vec<usize> {
        let mut places: Vec<usize> = self.find(table, key).into_iter().map(|posting| posting.record).collect();
        places.sort_unstable();
        places
    }
}

impl Facts for Snapshot {
    fn group(&self, name: &str) -> Vec<Arc<Record>> {
        let stored = self.stored.slots_of(name).iter().map(|slot| self.load(slot)).collect();
        self.unwritten.iter().fold(stored, |below, layer| layer.group(name, below))
    }

    fn mentions(&self, key: Key) -> Vec<Arc<Record>> {
        let here = self.places(Table::Mentions, key);
        self.read_ahead(here.iter().map(|at| &self.stored.slots[*at]));
        let stored = here.into_iter().map(|at| self.load(&self.stored.slots[at])).collect();
        self.unwritten.iter().fold(stored, |below, layer| layer.mentions(key, below))
    }

    fn citations(&self, keys: &[Key]) -> Vec<Binding> {
        if !self.unwritten.is_empty() {
            return provenance::citations_in_whole(self, keys);
        }
        let places: BTreeSet<usize> = keys.iter().flat_map(|key| self.places(Table::Mentions, *key)).collect();
        let slots: Vec<_> = places.into_iter().map(|at| &self.stored.slots[at]).collect();
        let skim = |slot: &Slot| Record::skim_citations(&self.tree.or_fault(self.tree.capped(&slot.file)));
        let found = parallel::map(&slots, WORTH_THREADS, |slot| {
            let skimmed = slot.record.get().is_none().then(|| skim(slot)).flatten();
            skimmed.unwrap_or_else(|| self.load(slot).citations().cloned().collect())
        });
        found.into_iter().flatten().collect()
    }

    fn records(&self) -> Vec<Arc<Record>> {
        let stored = self.read_for_audit(0..self.stored.slots.len());
        self.unwritten.iter().fold(stored, |below, layer| layer.records(below))
    }

    fn files(&self) -> &dyn Files {
        &self.tree
    }

    fn confirm(&self) -> Option<&Confirm> {
        Some(&self.confirm)
    }

    fn ignore(&self) -> Ignore {
        self.ignore
    }

    fn chart(&self) -> Option<Arc<Chart>> {
        let chart = || self.stored.chart.get_or_init(|| self.stored.store.charts.of(self)).clone();
        self.unwritten.is_empty().then(chart)
    }

    fn stamp(&self, path: &str) -> Option<u64> {
        let file = self.tree.or_fault(self.tree.find(path)).filter(|file| file.kind == FileKind::File)?;
        Some(hash_of((file.id?, self.ignore)))
    }

    fn keep_stamps(&self) {
        if let Some(chart) = self.stored.chart.get() {
            self.stored.store.charts.keep_stamps(chart, self);
        }
    }

    fn expect(&self, groups: &[&str], keys: &[Key]) {
        let mentioning = keys.iter().flat_map(|key| self.places(Table::Mentions, *key));
        let named = groups.iter().flat_map(|name| self.stored.slots_of(name));
        self.read_ahead(named.chain(mentioning.map(|at| &self.stored.slots[at])));
    }

    fn expect_doubt(&self) {
        if self.unwritten.is_empty() && self.stored.chart.get().is_none() {
            let store = self.stored.store.clone();
            parallel::aside(move || _ = store.charts.last().inspect(|chart| _ = chart.reversed()));
        }
    }
}
