//! The files on disk: which of them count, and how they read once git has stored them.

use std::collections::{BTreeSet, HashMap};
use std::path::{MAIN_SEPARATOR, Path};
use std::sync::{Arc, Mutex, OnceLock};

use gix::bstr::ByteSlice;
use gix::index::entry::{Mode, Stage};
use gix::index::{Entry, State};
use walkdir::WalkDir;

use super::tree::{Source, will_be_committed};
use super::{Listed, ObjectId, Repo, Tree};
use crate::anchor::FileKind;
use crate::disk;
use crate::error::{Error, Result};
use crate::parallel::{self, locked};
use crate::record::limits::CITED_FILE;

/// Fewer files are quicker to look at one by one.
const WORTH_THREADS: usize = 500;

/// What has been asked about one view, so that it is asked once.
#[derive(Default)]
pub(super) struct Seen {
    untracked: OnceLock<BTreeSet<String>>,
    cleaned: Mutex<HashMap<String, Vec<u8>>>,
    pub(super) folders: Mutex<HashMap<ObjectId, Folder>>,
    /// What an editor would save, by path.
    unsaved: HashMap<String, Vec<u8>>,
}

impl Seen {
    pub fn on_disk(&self, index: &State, root: &Path, path: &str) -> Option<Listed> {
        let mut file = on_disk(index, root, path)?;
        self.lay_over(&mut file);
        Some(file)
    }

    /// A file that is laid over has no blob, so that nothing known of the saved one is taken for it.
    pub fn lay_over(&self, file: &mut Listed) {
        file.id.take_if(|_| self.unsaved.contains_key(&file.path));
    }
}

impl Repo {
    /// The work tree, as the rules would read it with these texts saved. A file that git converts counts as it is on
    /// disk, since a filter may be slow, or store what it is given.
    pub fn work_with(self: &Arc<Self>, mut unsaved: HashMap<String, Vec<u8>>) -> Result<Tree> {
        let mut tree = self.work()?;
        if let Source::Work(index, _) = &tree.source {
            unsaved.retain(|path, _| !self.may_convert(index, path, false));
        }
        tree.seen = Arc::new(Seen { unsaved, ..Seen::default() });
        Ok(tree)
    }
}

type Folder = foldhash::HashMap<Box<[u8]>, (FileKind, ObjectId)>;

impl Tree {
    /// Whether this is the work tree, and the staging area has the path.
    pub fn tracks(&self, path: &str) -> bool {
        matches!(&self.source, Source::Work(index, _) if index.entry_by_path(path.into()).is_some())
    }

    /// What `git add --all` would begin to track. It costs a walk of the disk, so only a search for text asks.
    pub fn untracked(&self) -> &BTreeSet<String> {
        self.seen.untracked.get_or_init(|| match self.source {
            Source::Work(..) => {
                let git = self.repo().git().args(["ls-files", "--others", "--exclude-standard", "-z"]);
                self.or_fault(git.list()).into_iter().collect()
            }
            _ => BTreeSet::new(),
        })
    }

    pub(super) fn untracked_files(&self) -> impl Iterator<Item = Listed> {
        self.untracked().iter().filter_map(|path| self.or_fault(self.find(path)))
    }

    /// The blob that `git add` would make of a file on disk. `None` if git ignores it, or it is too large to cite.
    pub(super) fn as_git_would_store(&self, file: &Listed) -> Result<Option<Vec<u8>>> {
        let (Source::Work(index, root), path) = (&self.source, file.path.as_str()) else { return Ok(None) };
        let staged = index.entry_by_path(path.into()).map(|entry| entry.id);
        let counts = staged.is_some() || self.untracked().contains(path);
        let Some(full) = disk::inside(root, path).ok().filter(|_| counts) else { return Ok(None) };
        if let Some(text) = self.seen.unsaved.get(path) {
            return Ok((text.len() <= CITED_FILE.most).then(|| text.clone()));
        }
        // A filter may make a small blob of a large file.
        let raw = match self.is_over(file, CITED_FILE.most) {
            true => None,
            // An untracked file that cannot be read is no part of the project yet.
            false if staged.is_none() => disk::read_if_present(&full).unwrap_or_default(),
            false => disk::read_if_present(&full)?,
        };
        let is_binary = raw.as_ref().is_some_and(|bytes| bytes.contains(&0));
        if !self.repo().may_convert(index, path, is_binary) {
            return Ok(raw);
        }
        let known = locked(&self.seen.cleaned).get(path).cloned();
        let bytes = match known.map_or_else(|| self.repo().cleaned(path), Ok) {
            Err(_) if staged.is_none() => return Ok(None),
            bytes => bytes?,
        };
        if bytes.len() > CITED_FILE.most {
            return Ok(None);
        }
        locked(&self.seen.cleaned).insert(path.to_owned(), bytes.clone());
        Ok(Some(bytes))
    }
}

/// The files that git tracks and the disk has.
pub(super) fn tracked_on_disk(index: &State, root: &Path) -> Vec<Listed> {
    let look = |entry: &Entry| on_disk(index, root, &entry.path(index).to_string());
    let found = parallel::map(index.entries(), WORTH_THREADS, look).into_iter().flatten();
    found.filter(|file| file.kind != FileKind::Folder).collect()
}

/// The files below a folder, tracked or not. Records are filed by month, so its children are walked side by side.
pub(super) fn walk_disk(index: &State, root: &Path, folder: &str) -> Result<Vec<Listed>> {
    let start = disk::inside(root, folder)?;
    if !start.is_dir() {
        return Ok(Vec::new());
    }
    let failed = |error| Error::caused(&format!("list {folder}"), &error);
    let walk = |child: &walkdir::DirEntry| {
        let mut paths = Vec::new();
        for found in WalkDir::new(child.path()).follow_root_links(false) {
            let found = found.map_err(failed)?;
            if !found.file_type().is_dir() {
                let below = &found.path().as_os_str().as_encoded_bytes()[start.as_os_str().len()..];
                paths.push([folder, &below.to_str_lossy().replace(MAIN_SEPARATOR, "/")].concat());
            }
        }
        paths.sort_unstable();
        Ok(paths)
    };
    let children = WalkDir::new(&start).min_depth(1).max_depth(1).sort_by_file_name();
    let children = children.into_iter().map(|child| child.map_err(failed)).collect::<Result<Vec<_>>>()?;
    let tracked = index.prefixed_entries(folder.into()).unwrap_or_default();
    // Each folder on the way to a file costs the system a search.
    let root = std::env::current_dir().ok().and_then(|here| root.strip_prefix(here).ok()).unwrap_or(root);
    let look = |path: &String, next: &mut usize| {
        // Both lists are sorted, so the next entry is nearly always this file's.
        let expected = tracked.get(*next).filter(|it| it.path(index) == path && it.stage() == Stage::Unconflicted);
        *next = expected.map_or_else(|| tracked.partition_point(|it| it.path(index) <= path.as_bytes()), |_| *next + 1);
        compared(index, root, path, expected.or_else(|| index.entry_by_path(path.as_str().into())))
    };
    let least = if tracked.len() < WORTH_THREADS { usize::MAX } else { 0 };
    let paths = parallel::map(&children, least, walk).into_iter().collect::<Result<Vec<_>>>()?;
    let runs: Vec<_> = paths.iter().flat_map(|paths| paths.chunks(WORTH_THREADS)).collect();
    let found = parallel::map(&runs, least, |run| {
        let mut next = 0;
        run.iter().filter_map(|path| look(path, &mut next)).collect::<Vec<_>>()
    });
    Ok(found.into_iter().flatten().filter(|file| file.kind != FileKind::Folder).collect())
}

fn on_disk(index: &State, root: &Path, path: &str) -> Option<Listed> {
    compared(index, root, path, index.entry_by_path(path.into()))
}

/// A file on disk, with the blob of its entry in the staging area if it has not changed since.
fn compared(index: &State, root: &Path, path: &str, entry: Option<&Entry>) -> Option<Listed> {
    let metadata = gix::index::fs::Metadata::from_path_no_follow(&root.join(path)).ok()?;
    let kind = match () {
        () if entry.is_some_and(|entry| entry.mode == Mode::COMMIT) => FileKind::Submodule,
        () if metadata.is_symlink() => FileKind::Symlink,
        () if metadata.is_dir() => FileKind::Folder,
        () => FileKind::File,
    };
    let options = gix::index::entry::stat::Options { use_nsec: true, ..Default::default() };
    let unchanged = |entry: &&Entry| {
        let same = gix::index::entry::Stat::from_fs(&metadata).is_ok_and(|stat| stat.matches(&entry.stat, options));
        same && will_be_committed(entry) && !entry.stat.is_racy(index.timestamp(), options)
    };
    Some(Listed { path: path.to_owned(), kind, id: entry.filter(unchanged).map(|entry| entry.id) })
}
