//! The few questions that the rules ask of a store.

use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::chart::Chart;
use super::gate::Delta;
use super::sources;
use crate::anchor::{self, Files};
use crate::record::Record;
use crate::record::config::Confirm;
use crate::record::entry::Target;
use crate::record::id::EntryId;
use crate::record::seal::Binding;
use crate::record::source::SourceName;
use crate::record::vocabulary::LinkType;
use crate::syntax::Ignore;

/// The records of one code tree and one index tree, and the files beside them.
pub trait Facts: Sync {
    /// The checkpoints of the session, or the file of the index entry, with this name.
    fn group(&self, name: &str) -> Vec<Arc<Record>>;

    /// At least the records whose [`Key::all_in`] holds `key`. Callers check what they get.
    fn mentions(&self, key: Key) -> Vec<Arc<Record>>;

    /// The same for any of several keys, each record once.
    fn mentioning(&self, keys: &[Key]) -> Vec<Arc<Record>> {
        self.expect(&[], keys);
        let mut seen = HashSet::default();
        keys.iter().flat_map(|key| self.mentions(*key)).filter(|record| seen.insert(Arc::as_ptr(record))).collect()
    }

    /// At least the bindings to cited text in the records that mention one of these keys.
    fn citations(&self, keys: &[Key]) -> Vec<Binding> {
        citations_in_whole(self, keys)
    }

    fn records(&self) -> Vec<Arc<Record>>;

    fn files(&self) -> &dyn Files;

    /// The edits to cited text that do not count.
    fn ignore(&self) -> Ignore {
        Ignore::default()
    }

    /// The entries on which an agent's word waits for a person's.
    fn confirm(&self) -> Option<&Confirm> {
        None
    }

    /// The chart of these very records, if the store keeps one.
    fn chart(&self) -> Option<Arc<Chart>> {
        None
    }

    /// What changes whenever a file's content does, or the edits that do not count. `None` if that takes reading it.
    fn stamp(&self, _path: &str) -> Option<u64> {
        None
    }

    /// Says that the chart may have new stamps.
    fn keep_stamps(&self) {}

    /// Says that these groups and mentions are about to be asked for, so that they may be read side by side.
    fn expect(&self, _groups: &[&str], _keys: &[Key]) {}

    /// Says that something may fall due, so that the chart will be asked what lies downstream.
    fn expect_doubt(&self) {}
}

/// [`Facts::citations`], from records that are read whole.
pub fn citations_in_whole(facts: &(impl Facts + ?Sized), keys: &[Key]) -> Vec<Binding> {
    facts.mentioning(keys).iter().flat_map(|record| record.citations()).cloned().collect()
}

/// Something that a record may mention. The hash is stable within one build only.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key(pub u64);

impl Key {
    pub fn of(what: impl Hash) -> Self {
        Self(foldhash::quality::FixedState::default().hash_one(what))
    }

    /// All spellings of a source have one key.
    fn of_target(sort: u8, target: &Target) -> Self {
        SourceName::of(target).map_or_else(|| Self::of((sort, target)), |name| Self::of((sort, name.identity)))
    }

    /// Sources whose names have this clue.
    pub fn resembles(clue: &str) -> Self {
        Self::of((9u8, clue))
    }

    /// Links that leave their target as it is.
    pub fn cites(target: &Target) -> Self {
        target.file().map_or_else(|| Self::of_target(0, target), |citation| Self::cites_file(&citation.path))
    }

    /// Links to any part of a file, and cited text that was last seen in it.
    pub fn cites_file(path: &str) -> Self {
        Self::of((4u8, path))
    }

    /// Cited text that is looked up by this hash.
    pub fn clue(hash: u32) -> Self {
        Self::of((5u8, hash))
    }

    /// Links that bear on their target, and aliases. They are few, and needed to say anything about it.
    pub fn bears_on(target: &Target) -> Self {
        Self::of_target(1, target)
    }

    /// Pins, cascade entries and confirmations for an entry.
    pub fn binds(entry: &EntryId) -> Self {
        Self::of((2u8, entry))
    }

    /// Lines of an integration's log.
    pub fn logs(entry: &EntryId) -> Self {
        Self::of((3u8, entry))
    }

    pub fn all_in(record: &Record) -> Vec<Self> {
        let mut keys = Vec::new();
        for entry in record.entries() {
            keys.extend(entry.origin().map(|origin| Self::bears_on(&origin.into())));
            for link in &entry.links {
                let bears = !matches!(link.kind, LinkType::DerivesFrom | LinkType::Related);
                keys.extend(bears.then(|| Self::bears_on(&link.target)));
                keys.extend((!bears || link.target.file().is_some()).then(|| Self::cites(&link.target)));
            }
        }
        keys.extend(record.aliases.iter().flat_map(|alias| &alias.sources).map(Self::bears_on));
        let names = sources::named_in(record, sources::counts).filter_map(SourceName::of);
        keys.extend(names.flat_map(|name| name.clues()).map(|clue| Self::resembles(&clue)));
        keys.extend(record.bindings.iter().map(|binding| Self::binds(&binding.entry)));
        keys.extend(record.confirmations.iter().map(|confirmation| Self::binds(&confirmation.entry)));
        for cited in record.bindings.iter().filter_map(|binding| binding.cited.as_ref()) {
            keys.extend(anchor::clues_of(cited).map(Self::clue).chain([Self::cites_file(&cited.place.path)]));
        }
        keys.extend(record.actions.iter().map(|action| Self::logs(&action.entry)));
        keys.sort_unstable();
        keys.dedup();
        keys
    }
}

/// Records that are added, replaced or taken away, and not written yet.
#[derive(Clone, Default)]
pub struct Layer {
    /// By path. `None` hides the record below.
    changed: HashMap<String, Option<Arc<Record>>>,
    removed: Vec<Arc<Record>>,
    groups: HashMap<String, Vec<Arc<Record>>>,
    postings: HashMap<Key, Vec<Arc<Record>>>,
}

impl Layer {
    pub fn insert(&mut self, record: Arc<Record>) {
        if let Some(name) = record.role.group() {
            self.groups.entry(name.to_owned()).or_default().push(record.clone());
        }
        for key in Key::all_in(&record) {
            self.postings.entry(key).or_default().push(record.clone());
        }
        self.changed.insert(record.path.clone(), Some(record));
    }

    pub fn remove(&mut self, record: &Arc<Record>) {
        if self.changed.insert(record.path.clone(), None).is_none() {
            self.removed.push(record.clone());
        }
    }

    fn merge(&self, mut below: Vec<Arc<Record>>, own: Option<&Vec<Arc<Record>>>) -> Vec<Arc<Record>> {
        below.retain(|record| !self.changed.contains_key(&record.path));
        let is_current =
            |record: &&Arc<Record>| self.changed[&record.path].as_ref().is_some_and(|now| Arc::ptr_eq(now, record));
        below.extend(own.into_iter().flatten().filter(is_current).cloned());
        below
    }

    pub fn group(&self, name: &str, below: Vec<Arc<Record>>) -> Vec<Arc<Record>> {
        self.merge(below, self.groups.get(name))
    }

    pub fn mentions(&self, key: Key, below: Vec<Arc<Record>>) -> Vec<Arc<Record>> {
        self.merge(below, self.postings.get(&key))
    }

    pub fn records(&self, below: Vec<Arc<Record>>) -> Vec<Arc<Record>> {
        let mut all = self.merge(below, None);
        all.extend(self.changed.values().flatten().cloned());
        all.sort_by(|a, b| a.path.cmp(&b.path));
        all
    }

    /// Adds this layer to how the state below it differs from some base.
    pub fn extend(&self, delta: &mut Delta) {
        let is_in_base = |old: &&Arc<Record>| delta.added.iter().all(|new| new.path != old.path);
        delta.removed.extend(self.removed.iter().filter(is_in_base).cloned());
        delta.added = self.records(std::mem::take(&mut delta.added));
    }
}

/// A store as it would be with one layer on it.
pub struct Overlay<'a> {
    below: &'a dyn Facts,
    pub layer: Layer,
}

impl<'a> Overlay<'a> {
    pub fn new(below: &'a dyn Facts) -> Self {
        Self { below, layer: Layer::default() }
    }
}

impl Facts for Overlay<'_> {
    fn group(&self, name: &str) -> Vec<Arc<Record>> {
        self.layer.group(name, self.below.group(name))
    }

    fn mentions(&self, key: Key) -> Vec<Arc<Record>> {
        self.layer.mentions(key, self.below.mentions(key))
    }

    fn records(&self) -> Vec<Arc<Record>> {
        self.layer.records(self.below.records())
    }

    fn files(&self) -> &dyn Files {
        self.below.files()
    }

    fn ignore(&self) -> Ignore {
        self.below.ignore()
    }

    fn confirm(&self) -> Option<&Confirm> {
        self.below.confirm()
    }

    fn expect(&self, groups: &[&str], keys: &[Key]) {
        self.below.expect(groups, keys);
    }
}
