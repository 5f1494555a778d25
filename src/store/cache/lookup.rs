//! A table from a key to the records that have it. Finding a key reads one bucket.
//!
//! The file has the records' identities and the ends of the buckets, and then the buckets. A bucket has a key, a length
//! and a list for each of its keys, and ends with a checksum. A list is of postings, each three numbers of any width.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock};

use foldhash::{HashMap, HashSet};
use unsigned_varint::{decode, encode};

use super::{STALE_AFTER, Shelf, checksum};
use crate::parallel::locked;
use crate::progress::Task;
use crate::provenance::Key;
use crate::provenance::chart::number;
use crate::record::Record;
use crate::store::{Slot, Snapshot, each};

const KEYS_PER_BUCKET: usize = if cfg!(test) { 4 } else { 16 };
/// So many records' keys are in memory at once before they are packed.
const BATCH: usize = 512;

/// A key that a record has, in which of its parts, and with what value. The last two mean what the key says.
pub type Filed = (Key, u32, u32);

#[derive(Clone, Copy)]
pub struct Posting {
    /// A place in a snapshot's listing.
    pub record: usize,
    pub part: u32,
    pub value: u32,
}

/// What the snapshots of one repository share of a table.
pub struct Lookups {
    shelf: Shelf,
    keys_in: fn(&Record) -> Vec<Filed>,
    saved: Mutex<Option<Arc<Saved>>>,
}

/// A table as one snapshot sees it.
pub struct Lookup {
    saved: Option<Arc<Saved>>,
    /// For each record of `saved`, its place in the snapshot.
    places: Vec<Option<u32>>,
    /// For the records that `saved` lacks.
    fresh: Packed,
}

struct Saved {
    records: Vec<u64>,
    ends: Vec<u64>,
    buckets: Buckets,
}

enum Buckets {
    Made(Vec<u8>),
    /// The file, where they begin in it, and those that were read. A damaged one is `None`.
    OnDisk(Mutex<File>, u64, Vec<OnceLock<Option<Box<[u8]>>>>),
}

#[derive(Default)]
struct Packed(HashMap<u64, Vec<u8>>);

fn bucket_of(key: u64, buckets: usize) -> usize {
    usize::try_from((u128::from(key) * buckets as u128) >> 64).expect("it is below `buckets`")
}

fn put(bytes: &mut Vec<u8>, number: u32) {
    bytes.extend_from_slice(encode::u32(number, &mut encode::u32_buffer()));
}

fn take(bytes: &mut &[u8]) -> Option<u32> {
    let number;
    (number, *bytes) = decode::u32(bytes).ok()?;
    Some(number)
}

fn postings(mut list: &[u8]) -> impl Iterator<Item = [u32; 3]> {
    std::iter::from_fn(move || Some([take(&mut list)?, take(&mut list)?, take(&mut list)?]))
}

fn lists(mut bucket: &[u8]) -> impl Iterator<Item = (u64, &[u8])> {
    std::iter::from_fn(move || {
        let key = bytemuck::pod_read_unaligned(bucket.split_off(..8)?);
        let length = take(&mut bucket)? as usize;
        Some((key, bucket.split_off(..length)?))
    })
}

impl Packed {
    fn add(&mut self, key: u64, posting: [u32; 3]) {
        let list = self.0.entry(key).or_default();
        for number in posting {
            put(list, number);
        }
    }
}

impl Saved {
    fn open(shelf: &Shelf) -> Option<Self> {
        let mut columns = shelf.open()?;
        let (records, ends): (Vec<u64>, Vec<u64>) = (columns.next()?, columns.next()?);
        let (start, read) = (columns.file.stream_position().ok()?, ends.iter().map(|_| OnceLock::new()).collect());
        let buckets = Buckets::OnDisk(Mutex::new(columns.file), start, read);
        (ends.last() == Some(&columns.left)).then_some(Self { records, ends, buckets })
    }

    fn new(records: Vec<u64>, packed: Packed) -> Self {
        let mut lists: Vec<_> = packed.0.into_iter().collect();
        lists.sort_unstable_by_key(|(key, _)| *key);
        let (count, size) = (lists.len() / KEYS_PER_BUCKET + 1, lists.iter().map(|(_, list)| list.len() + 14).sum());
        let (mut lists, mut bytes, mut ends) = (lists.into_iter().peekable(), Vec::with_capacity(size), Vec::new());
        for bucket in 0..count {
            let start = bytes.len();
            while let Some((key, list)) = lists.next_if(|(key, _)| bucket_of(*key, count) == bucket) {
                bytes.extend(key.to_ne_bytes());
                put(&mut bytes, number(list.len()));
                bytes.extend(list);
            }
            bytes.extend(checksum((bucket, &bytes[start..])).to_ne_bytes());
            ends.push(bytes.len() as u64);
        }
        Self { records, ends, buckets: Buckets::Made(bytes) }
    }

    /// `None` if it is damaged.
    fn bucket(&self, at: usize) -> Option<&[u8]> {
        let (start, end) = (at.checked_sub(1).map_or(0, |before| self.ends[before]), self.ends[at]);
        match &self.buckets {
            Buckets::Made(bytes) => bytes.get(usize::try_from(start).ok()?..usize::try_from(end).ok()? - 8),
            Buckets::OnDisk(file, offset, known) => {
                let read = || {
                    let mut file = locked(file);
                    let mut bytes = vec![0; usize::try_from(end - start).ok()?];
                    file.seek(SeekFrom::Start(offset + start)).and_then(|_| file.read_exact(&mut bytes)).ok()?;
                    let (bucket, sum) = bytes.split_last_chunk()?;
                    (u64::from_ne_bytes(*sum) == checksum((at, bucket))).then(|| bucket.into())
                };
                known[at].get_or_init(read).as_deref()
            }
        }
    }

    /// Adds the lists of the records that have a new number. `None` if a bucket is damaged.
    fn carry_over(&self, numbers: &[Option<u32>], packed: &mut Packed) -> Option<()> {
        for at in 0..self.ends.len() {
            for (key, list) in lists(self.bucket(at)?) {
                for [record, part, value] in postings(list) {
                    if let Some(record) = numbers[record as usize] {
                        packed.add(key, [record, part, value]);
                    }
                }
            }
        }
        Some(())
    }
}

impl Lookups {
    pub fn new(git_folder: &Path, name: &'static str, keys_in: fn(&Record) -> Vec<Filed>) -> Self {
        Self { shelf: Shelf::new(git_folder, name), keys_in, saved: Mutex::default() }
    }

    /// A lookup that covers every record of a snapshot.
    pub fn of(&self, snapshot: &Snapshot) -> Lookup {
        let known = locked(&self.saved).clone();
        let saved = known.or_else(|| Saved::open(&self.shelf).map(Arc::new));
        self.on_top_of(saved, snapshot).unwrap_or_else(|| self.anew(snapshot))
    }

    /// The same from the records alone, for when the file has turned out to be damaged.
    pub fn anew(&self, snapshot: &Snapshot) -> Lookup {
        self.on_top_of(None, snapshot).expect("only a file can be damaged")
    }

    fn on_top_of(&self, saved: Option<Arc<Saved>>, snapshot: &Snapshot) -> Option<Lookup> {
        let (slots, old) = (&snapshot.stored.slots, saved.as_ref().map_or(&[][..], |saved| &saved.records));
        let place = |identity: &u64| snapshot.stored.by_identity.get(identity).copied().map(number);
        let (mut places, mut is_covered): (Vec<_>, _) = (old.iter().map(place).collect(), vec![false; slots.len()]);
        places.iter().flatten().for_each(|at| is_covered[*at as usize] = true);
        let missing: Vec<usize> = (0..slots.len()).filter(|at| !is_covered[*at]).collect();
        let (task, mut fresh) = (Task::new("Reading", missing.len()), Packed::default());
        for batch in missing.chunks(BATCH) {
            let keys_in = |slot: &Slot| (self.keys_in)(&snapshot.load(slot));
            let keys = each(&batch.iter().map(|at| &slots[*at]).collect::<Vec<_>>(), &task, keys_in);
            for (at, keys) in batch.iter().zip(keys) {
                for (key, part, value) in keys {
                    fresh.add(key.0, [number(*at), part, value]);
                }
            }
        }
        // A record that could not be read must be met again by the next run.
        if missing.len() <= STALE_AFTER || snapshot.tree.repo().intact().is_err() {
            locked(&self.saved).clone_from(&saved);
            return Some(Lookup { saved, places, fresh });
        }
        // What this run's other snapshots hold is kept too, or a base and a head would take turns to write the file.
        let wanted: HashSet<u64> = snapshot.stored.store.identities();
        let mut records: Vec<u64> = slots.iter().map(|slot| slot.identity).collect();
        for (identity, place) in old.iter().zip(&mut places).filter(|(identity, _)| wanted.contains(identity)) {
            place.get_or_insert_with(|| (number(records.len()), records.push(*identity)).0);
        }
        saved.as_ref().map_or(Some(()), |saved| saved.carry_over(&places, &mut fresh))?;
        let places = records.iter().map(place).collect();
        let saved = Arc::new(Saved::new(records, fresh));
        if let Buckets::Made(bytes) = &saved.buckets {
            self.shelf.save(&[bytemuck::cast_slice(&saved.records), bytemuck::cast_slice(&saved.ends)], bytes);
        }
        locked(&self.saved).replace(saved.clone());
        Some(Lookup { saved: Some(saved), places, fresh: Packed::default() })
    }
}

impl Lookup {
    /// In no order. `None` if the file turns out to be damaged.
    pub fn find(&self, Key(key): Key) -> Option<Vec<Posting>> {
        let posting = |[record, part, value]: [u32; 3]| Posting { record: record as usize, part, value };
        let mut found: Vec<_> =
            self.fresh.0.get(&key).map(|list| postings(list).map(posting).collect()).unwrap_or_default();
        if let Some(saved) = &self.saved {
            let list = lists(saved.bucket(bucket_of(key, saved.ends.len()))?).find(|(other, _)| *other == key);
            let here = |[record, part, value]: [u32; 3]| Some(posting([self.places[record as usize]?, part, value]));
            found.extend(postings(list.map_or(&[], |(_, list)| list)).filter_map(here));
        }
        Some(found)
    }
}
