//! The chart of the records that were last asked about, and the way from it to that of other records.

use std::path::Path;
use std::sync::{Arc, Mutex};

use bytemuck::{Pod, cast_slice};

use super::{Columns, STALE_AFTER, Shelf};
use crate::anchor::FileKind;
use crate::git::{Listed, ObjectId};
use crate::parallel::locked;
use crate::provenance::Graph;
use crate::provenance::chart::{Chart, Lists};
use crate::provenance::gate::Delta;
use crate::store::{Slot, Snapshot};

/// If more than one record in so many differs, judging them all is no dearer.
const WORTH_UPDATING: usize = if cfg!(test) { 1 } else { 8 };
/// Fewer new stamps are not worth a write.
const WORTH_KEEPING: usize = if cfg!(test) { 1 } else { 8 };

pub struct Charts {
    shelf: Shelf,
    latest: Mutex<Option<Arc<Charted>>>,
}

/// A chart, and its records: enough to read again those that have since gone.
struct Charted {
    chart: Arc<Chart>,
    identities: Vec<u64>,
    paths: Lists<u8>,
    blobs: Lists<u8>,
}

fn read_lists<T: Pod>(columns: &mut Columns) -> Option<Lists<T>> {
    Some(Lists { ends: columns.next()?, items: columns.next()? })
}

fn columns_of<T: Pod>(lists: &Lists<T>) -> [&[u8]; 2] {
    [cast_slice(&lists.ends), cast_slice(&lists.items)]
}

impl Charted {
    fn new(chart: Arc<Chart>, snapshot: &Snapshot) -> Self {
        let (mut paths, mut blobs) = (Lists::default(), Lists::default());
        for slot in &snapshot.stored.slots {
            paths.push(slot.file.path.bytes());
            blobs.push(slot.blob.as_bytes().iter().copied());
        }
        Self { chart, identities: snapshot.stored.slots.iter().map(|slot| slot.identity).collect(), paths, blobs }
    }

    fn open(shelf: &Shelf) -> Option<Self> {
        let (file, mut chart) = (&mut shelf.open()?, Chart::default());
        (chart.marks, chart.citers) = (file.next()?, file.next()?);
        chart.stamps().of_citers = file.next()?;
        let identities = file.next()?;
        (chart.names, chart.premises, chart.homes) = (read_lists(file)?, read_lists(file)?, read_lists(file)?);
        Some(Self { chart: Arc::new(chart), identities, paths: read_lists(file)?, blobs: read_lists(file)? })
    }

    fn save(&self, shelf: &Shelf) {
        let (chart, stamps) = (&self.chart, self.chart.stamps().of_citers.clone());
        let plain =
            [cast_slice(&chart.marks), cast_slice(&chart.citers), cast_slice(&stamps), cast_slice(&self.identities)];
        let own = [columns_of(&chart.names), columns_of(&chart.premises), columns_of(&chart.homes)];
        let records = [columns_of(&self.paths), columns_of(&self.blobs)];
        shelf.save(&[&plain, own.as_flattened(), records.as_flattened()].concat(), &[]);
    }

    fn is_of(&self, snapshot: &Snapshot) -> bool {
        snapshot.stored.slots.iter().map(|slot| &slot.identity).eq(&self.identities)
    }

    /// A record that `head` lacks. `None` if git no longer has it, or never did.
    fn gone(&self, at: usize, head: &Snapshot) -> Option<Arc<Slot>> {
        let blob = ObjectId::try_from(self.blobs.get(at)).ok()?;
        head.tree.repo().has_object(blob).ok()?.then_some(())?;
        let path = str::from_utf8(self.paths.get(at)).ok()?.to_owned();
        Slot::new(self.identities[at], Listed { path, kind: FileKind::File, id: Some(blob) }, blob).map(Arc::new)
    }

    /// The chart of `head`, and how many records differ.
    fn updated(&self, head: &Snapshot) -> Option<(Chart, usize)> {
        let here = |identity| head.stored.by_identity.get(identity).map(|at| head.stored.slots[*at].clone());
        let kept = self.identities.iter().filter(|identity| head.stored.by_identity.contains_key(identity)).count();
        let differing = self.identities.len() + head.stored.slots.len() - 2 * kept;
        (differing * WORTH_UPDATING <= head.stored.slots.len()).then_some(())?;
        let slots =
            self.identities.iter().enumerate().map(|(at, identity)| here(identity).or_else(|| self.gone(at, head)));
        let base = head.with_slots(slots.collect::<Option<_>>()?);
        let (added, removed) = (head.read(head.only_here(&base)), base.read(base.only_here(head)));
        let delta = Delta { added, removed, files: Vec::new() };
        Some((self.chart.after(&Graph::new(&base), &Graph::new(head), &delta), differing))
    }
}

impl Charts {
    pub fn new(git_folder: &Path) -> Self {
        Self { shelf: Shelf::new(git_folder, "links"), latest: Mutex::default() }
    }

    fn known(&self) -> Option<Arc<Charted>> {
        let mut latest = locked(&self.latest);
        *latest = latest.take().or_else(|| Charted::open(&self.shelf).map(Arc::new));
        latest.clone()
    }

    /// The chart that was last kept, whichever records it is of.
    pub fn last(&self) -> Option<Arc<Chart>> {
        Some(self.known()?.chart.clone())
    }

    pub fn of(&self, snapshot: &Snapshot) -> Arc<Chart> {
        let known = self.known();
        if let Some(known) = known.as_ref().filter(|known| known.is_of(snapshot)) {
            return known.chart.clone();
        }
        let (chart, differing) = known.and_then(|known| known.updated(snapshot)).unwrap_or_else(|| {
            (Chart::new(&Graph::new(snapshot), &snapshot.read(0..snapshot.stored.slots.len())), usize::MAX)
        });
        let chart = Arc::new(chart);
        // What is staged may never be committed, and a hook has no time to spare.
        if differing > STALE_AFTER || !snapshot.tree.is_staged() {
            self.keep(&chart, snapshot);
        }
        chart
    }

    /// Keeps what a walk has learnt of cited files. Each write is of twice as much as the last, so there are few.
    pub fn keep_stamps(&self, chart: &Arc<Chart>, snapshot: &Snapshot) {
        let mut stamps = chart.stamps();
        if stamps.learnt >= WORTH_KEEPING.max(2 * stamps.kept) && !snapshot.tree.is_staged() {
            stamps.kept = stamps.learnt;
            drop(stamps);
            self.keep(chart, snapshot);
        }
    }

    fn keep(&self, chart: &Arc<Chart>, snapshot: &Snapshot) {
        if snapshot.tree.repo().intact().is_ok() {
            let charted = Arc::new(Charted::new(chart.clone(), snapshot));
            if charted.identities.len() > STALE_AFTER {
                charted.save(&self.shelf);
            }
            locked(&self.latest).replace(charted);
        }
    }
}
