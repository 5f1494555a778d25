//! One view of the files: a commit, the staging area, or the work tree.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use gix::bstr::ByteSlice;
use gix::index::entry::{Flags, Mode, Stage};
use gix::objs::tree::EntryKind;
use gix::objs::{CommitRefIter, FindHeader, TreeRefIter};

use super::work::{Seen, tracked_on_disk, walk_disk};
use super::{ObjectId, Repo};
use crate::anchor::{FileCache, FileKind, Files};
use crate::disk;
use crate::error::{At, Error, Result};
use crate::parallel::locked;
use crate::record::{MAX_FILE_BYTES, limits};

#[derive(Clone)]
pub struct Tree {
    repo: Arc<Repo>,
    pub(super) source: Source,
    cache: Arc<FileCache>,
    pub(super) seen: Arc<Seen>,
}

#[derive(Clone)]
pub(super) enum Source {
    Empty,
    Stored(ObjectId),
    Staged(gix::worktree::Index),
    /// The staging area tells which files are tracked, unchanged, or left out of a sparse checkout.
    Work(gix::worktree::Index, PathBuf),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Listed {
    pub path: String,
    pub kind: FileKind,
    /// `None` when only the disk has this content.
    pub id: Option<ObjectId>,
}

impl Repo {
    /// The files of a commit, or none.
    pub fn tree(self: &Arc<Self>, commit: Option<ObjectId>) -> Result<Tree> {
        let Some(commit) = commit else {
            return Ok(Tree { repo: self.clone(), cache: Arc::default(), seen: Arc::default(), source: Source::Empty });
        };
        let data = self.object(commit)?;
        let root = CommitRefIter::from_bytes(&data, commit.kind()).tree_id();
        Ok(self.tree_by_id(root.map_err(|error| Error::caused(&format!("read the commit {commit}"), &error))?))
    }

    pub fn tree_by_id(self: &Arc<Self>, id: ObjectId) -> Tree {
        Tree { repo: self.clone(), cache: Arc::default(), seen: Arc::default(), source: Source::Stored(id) }
    }

    /// Exactly what git would commit.
    pub fn staged(self: &Arc<Self>) -> Result<Tree> {
        Ok(Tree {
            repo: self.clone(),
            cache: Arc::default(),
            seen: Arc::default(),
            source: Source::Staged(self.staging_area()?),
        })
    }

    pub fn work(self: &Arc<Self>) -> Result<Tree> {
        Ok(Tree {
            repo: self.clone(),
            cache: Arc::default(),
            seen: Arc::default(),
            source: Source::Work(self.staging_area()?, self.root()?.to_owned()),
        })
    }

    fn staging_area(&self) -> Result<gix::worktree::Index> {
        self.root()?;
        // A staging area that git named and we cannot find must not pass for an empty one.
        let named = std::env::var_os("GIT_INDEX_FILE").is_some() && self.head()?.is_some();
        let index = self.with(|repo| if named { repo.index() } else { repo.index_or_empty() });
        let index = index.map_err(|error| Error::caused("read the staging area", &error))?;
        Ok(locked(&self.last_staged).insert(index).clone())
    }

    fn size_of(&self, id: ObjectId) -> Option<u64> {
        let header = self.with(|repo| repo.objects.try_header(&id).ok().flatten());
        let header = header.or_else(|| locked(&self.extra).iter().find_map(|store| store.try_header(&id).ok()?));
        header.map(|header| header.size)
    }

    /// What git would call this content.
    pub fn name_of_blob(&self, bytes: &[u8]) -> Result<ObjectId> {
        gix::objs::compute_hash(self.with(gix::Repository::object_hash), gix::objs::Kind::Blob, bytes)
            .map_err(|error| Error::caused("hash a record", &error))
    }

    /// As [`Tree::capped`], for a blob.
    pub fn capped_blob(&self, id: ObjectId) -> Result<Vec<u8>> {
        let is_over = self.size_of(id).is_some_and(|size| size > MAX_FILE_BYTES as u64);
        if is_over { Ok(vec![0; MAX_FILE_BYTES + 1]) } else { self.blob(id) }
    }

    pub(super) fn children(&self, tree: ObjectId, mut visit: impl FnMut(&[u8], FileKind, ObjectId)) -> Result<()> {
        for child in TreeRefIter::from_bytes(&self.object(tree)?, tree.kind()) {
            let child = child.map_err(|error| Error::caused(&format!("read the tree {tree}"), &error))?;
            let kind = match child.mode.kind() {
                EntryKind::Tree => FileKind::Folder,
                EntryKind::Link => FileKind::Symlink,
                EntryKind::Commit => FileKind::Submodule,
                EntryKind::Blob | EntryKind::BlobExecutable => FileKind::File,
            };
            visit(child.filename, kind, child.oid.to_owned());
        }
        Ok(())
    }
}

/// The tree that a staged folder would make, if git remembers it.
fn staged_folder(index: &gix::index::State, prefix: &str) -> Option<ObjectId> {
    let folder = prefix.split_terminator('/').try_fold(index.tree()?, |folder, name| {
        folder.children.iter().find(|child| child.name.as_slice() == name.as_bytes())
    })?;
    folder.num_entries.map(|_| folder.id)
}

pub(super) fn will_be_committed(entry: &gix::index::Entry) -> bool {
    matches!(entry.stage(), Stage::Unconflicted | Stage::Ours) && !entry.flags.contains(Flags::INTENT_TO_ADD)
}

pub(super) fn kind_of_mode(mode: Mode) -> FileKind {
    match mode {
        Mode::DIR => FileKind::Folder,
        Mode::SYMLINK => FileKind::Symlink,
        Mode::COMMIT => FileKind::Submodule,
        _ => FileKind::File,
    }
}

/// The folder around `path` that a sparse index holds as one entry, and the rest of the path.
fn sparse_folder<'a>(index: &gix::index::State, path: &'a str) -> Option<(ObjectId, &'a str)> {
    let mut splits = path.match_indices('/').map(|(at, _)| path.split_at(at + 1)).filter(|_| index.is_sparse());
    splits.find_map(|(folder, rest)| Some((index.entry_by_path(folder.into())?.id, rest)))
}

impl Tree {
    pub fn repo(&self) -> &Arc<Repo> {
        &self.repo
    }

    /// `None` unless git has stored this tree.
    pub fn id(&self) -> Option<ObjectId> {
        if let Source::Stored(id) = self.source { Some(id) } else { None }
    }

    /// Whether the two are copies of one view.
    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.seen, &other.seen)
    }

    pub fn is_staged(&self) -> bool {
        matches!(self.source, Source::Staged(_))
    }

    /// Every file below a folder, or in the whole tree for `""`. Of the work tree, a named folder
    /// includes files that git does not track.
    pub fn list(&self, folder: &str) -> Result<Vec<Listed>> {
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let mut out = Vec::new();
        match &self.source {
            Source::Empty => {}
            Source::Stored(root) => {
                self.list_stored(*root, folder, &prefix, &mut out)?;
                out.sort_by(|a, b| a.path.cmp(&b.path));
            }
            Source::Staged(index) => self.list_staged(index, &prefix, &mut out, |_| true)?,
            Source::Work(index, root) => {
                self.list_staged(index, &prefix, &mut out, |entry| entry.flags.contains(Flags::SKIP_WORKTREE))?;
                let hidden = std::mem::take(&mut out);
                out = if folder.is_empty() { tracked_on_disk(index, root) } else { walk_disk(index, root, folder)? };
                for file in &mut out {
                    self.seen.lay_over(file);
                }
                // The sort is stable, so what is on the disk wins.
                out.extend(hidden);
                out.sort_by(|a, b| a.path.cmp(&b.path));
                out.dedup_by(|a, b| a.path == b.path);
            }
        }
        Ok(out)
    }

    fn descend(&self, root: ObjectId, path: &str) -> Result<Option<(FileKind, ObjectId)>> {
        let mut found = Some((FileKind::Folder, root));
        for part in path.split('/').filter(|part| !part.is_empty()) {
            let Some((FileKind::Folder, tree)) = found.take() else { break };
            let known = locked(&self.seen.folders).get(&tree).map(|folder| folder.get(part.as_bytes()).copied());
            found = if let Some(known) = known {
                known
            } else {
                let mut folder = foldhash::HashMap::default();
                self.repo.children(tree, |name, kind, id| _ = folder.insert(Box::from(name), (kind, id)))?;
                locked(&self.seen.folders).entry(tree).or_insert(folder).get(part.as_bytes()).copied()
            };
        }
        Ok(found)
    }

    fn list_stored(&self, root: ObjectId, path: &str, prefix: &str, out: &mut Vec<Listed>) -> Result<()> {
        match self.descend(root, path)? {
            Some((FileKind::Folder, tree)) => self.walk(tree, prefix, out),
            _ => Ok(()),
        }
    }

    /// Lists all below `tree`, whose path is `prefix`: empty, or ending in a slash.
    fn walk(&self, tree: ObjectId, prefix: &str, out: &mut Vec<Listed>) -> Result<()> {
        let mut folders = vec![(prefix.to_owned(), tree)];
        let staged = locked(&self.repo.last_staged).clone().filter(|index| !index.is_sparse());
        while let Some((prefix, tree)) = folders.pop() {
            // Where the staging area has the very same folder, listing that saves inflating this.
            if let Some(index) = staged.as_ref().filter(|index| staged_folder(index, &prefix) == Some(tree)) {
                self.list_staged(index, &prefix, out, |_| true)?;
                continue;
            }
            self.repo.children(tree, |name, kind, id| {
                let path = [&prefix, &*name.to_str_lossy()].concat();
                if kind == FileKind::Folder {
                    folders.push((path + "/", id));
                } else {
                    out.push(Listed { path, kind, id: Some(id) });
                }
            })?;
        }
        Ok(())
    }

    fn list_staged(
        &self,
        index: &gix::index::State,
        prefix: &str,
        out: &mut Vec<Listed>,
        wanted: impl Fn(&gix::index::Entry) -> bool,
    ) -> Result<()> {
        if let Some((tree, rest)) = sparse_folder(index, prefix) {
            return self.list_stored(tree, rest, prefix, out);
        }
        let entries = index.prefixed_entries(prefix.into()).unwrap_or_default();
        out.reserve(entries.len());
        for entry in entries.iter().filter(|entry| will_be_committed(entry) && wanted(entry)) {
            let path = entry.path(index).to_str_lossy().into_owned();
            match kind_of_mode(entry.mode) {
                FileKind::Folder => self.walk(entry.id, &path, out)?,
                kind => out.push(Listed { path, kind, id: Some(entry.id) }),
            }
        }
        Ok(())
    }

    pub fn find(&self, path: &str) -> Result<Option<Listed>> {
        let listed = |(kind, id)| Listed { path: path.to_owned(), kind, id: Some(id) };
        let (index, root) = match &self.source {
            Source::Empty => return Ok(None),
            Source::Stored(root) => return Ok(self.descend(*root, path)?.map(listed)),
            Source::Staged(index) => (index, None),
            Source::Work(index, root) => (index, Some(root)),
        };
        if let Some(found) = root.and_then(|root| self.seen.on_disk(index, root, path)) {
            return Ok(Some(found));
        }
        if let Some((tree, rest)) = sparse_folder(index, path) {
            return Ok(self.descend(tree, rest)?.map(listed));
        }
        let counts = |entry: &&gix::index::Entry| {
            will_be_committed(entry) && (root.is_none() || entry.flags.contains(Flags::SKIP_WORKTREE))
        };
        let file =
            index.entry_by_path(path.into()).filter(counts).map(|entry| listed((kind_of_mode(entry.mode), entry.id)));
        let is_folder = || index.prefixed_entries(format!("{path}/").as_str().into()).is_some();
        Ok(file.or_else(|| is_folder().then(|| Listed { path: path.to_owned(), kind: FileKind::Folder, id: None })))
    }

    /// A staged file's mode and content, and whether a sparse checkout leaves it out.
    pub(super) fn staged_entry(&self, path: &str) -> Result<Option<(u32, ObjectId, bool)>> {
        let Source::Staged(index) = &self.source else { return Ok(None) };
        let entry = index.entry_by_path(path.into());
        let mode = entry.map_or(Mode::FILE, |entry| entry.mode).bits();
        let is_hidden = entry.is_none_or(|entry| entry.flags.contains(Flags::SKIP_WORKTREE));
        Ok(self.find(path)?.and_then(|file| file.id).map(|id| (mode, id, is_hidden)))
    }

    /// A file's content. That of a symbolic link is its target's name: links are never followed.
    pub fn content(&self, file: &Listed) -> Result<Vec<u8>> {
        match (&self.source, file.id, file.kind) {
            (_, _, FileKind::Folder | FileKind::Submodule) => Ok(Vec::new()),
            (_, Some(id), _) => self.repo.object(id),
            (_, None, kind) => {
                let path = self.repo.root()?.join(&file.path);
                if kind == FileKind::Symlink {
                    fs::read_link(&path).map(|target| target.into_os_string().into_encoded_bytes()).at("read", &path)
                } else {
                    disk::read(&path)
                }
            }
        }
    }

    /// The same for a record or the config. One that is over the limit is not loaded, and reads as one byte too many.
    pub fn capped(&self, file: &Listed) -> Result<Vec<u8>> {
        if self.is_over(file, MAX_FILE_BYTES) { Ok(vec![0; MAX_FILE_BYTES + 1]) } else { self.content(file) }
    }

    /// A size that cannot be learnt is left for reading the file to report.
    pub(super) fn is_over(&self, file: &Listed, most: usize) -> bool {
        let size = match (&self.source, file.id) {
            (_, Some(id)) => self.repo.size_of(id),
            (Source::Work(_, root), None) => root.join(&file.path).symlink_metadata().ok().map(|found| found.len()),
            _ => None,
        };
        size.is_some_and(|size| size > most as u64)
    }

    pub fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        self.find(path)?.map(|file| self.content(&file)).transpose()
    }

    /// Turns an error into the repository's fault, for callers that cannot return one.
    pub fn or_fault<T: Default>(&self, result: Result<T>) -> T {
        result.map_err(|error| self.repo.note_fault(error)).unwrap_or_default()
    }
}

impl Files for Tree {
    fn kind_of(&self, path: &str) -> Option<FileKind> {
        self.or_fault(self.find(path)).filter(|_| !path.is_empty()).map(|file| file.kind)
    }

    fn paths(&self) -> Vec<String> {
        self.or_fault(self.list(""))
            .into_iter()
            .chain(self.untracked_files())
            .filter(|file| file.kind == FileKind::File)
            .map(|file| file.path)
            .collect()
    }

    fn read(&self, path: &str) -> Option<Vec<u8>> {
        let file = self.or_fault(self.find(path)).filter(|file| file.kind == FileKind::File)?;
        match file.id {
            None => self.or_fault(self.as_git_would_store(&file)),
            Some(_) => (!self.is_over(&file, limits::CITED_FILE.most)).then(|| self.or_fault(self.content(&file))),
        }
    }

    fn is_too_large(&self, path: &str) -> bool {
        self.or_fault(self.find(path)).is_some_and(|file| self.is_over(&file, limits::CITED_FILE.most))
    }

    fn is_on_disk(&self, path: &str) -> bool {
        self.repo.root().is_ok_and(|root| disk::inside(root, path).is_ok_and(|full| full.is_file()))
    }

    fn is_ignored(&self, path: &str) -> bool {
        self.repo.root().is_ok()
            && self.repo.git().args(["check-ignore", "--quiet", "--", path]).succeeds().unwrap_or(false)
    }

    fn cache(&self) -> &FileCache {
        &self.cache
    }
}
