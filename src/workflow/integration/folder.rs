//! The folder of an open integration, and keeping it abreast of the index.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::disk;
use crate::error::{At, Error, Result};
use crate::git::{Change, Lock, ObjectId, Tree};
use crate::record::citation::is_plain_path;
use crate::record::draft;
use crate::record::entry::Target;
use crate::record::id::EntryId;
use crate::record::layout::{INDEX_BRANCH, INTEGRATION, LOG};
use crate::record::seal::{Act, Binding, Considered};
use crate::store::Snapshot;
use crate::workflow::project::fresh_session;
use crate::workflow::{Project, index};

const STATE: &str = ".integration.json";
/// Hides the folder from git on a branch that has no `.cera/.gitignore`.
const IGNORE: &str = ".gitignore";

#[derive(Default, Serialize, Deserialize)]
pub(super) struct State {
    pub id: String,
    /// The commit of the index that the folder is a copy of.
    pub base: String,
    pub said: Said,
    pub finished: Option<Finished>,
}

/// What the integrator has said, which the files cannot show.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Said {
    pub decisions: Vec<Decision>,
    pub considered: Vec<Considered>,
    pub verdicts: Vec<Binding>,
    pub unpinned: Vec<(EntryId, Target)>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Decision {
    pub act: Act,
    pub entry: EntryId,
    pub reason: String,
    /// The entry's fingerprint when this was decided.
    pub text: crate::record::fingerprint::Fingerprint,
    pub dependants: Option<usize>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Finished {
    /// The newest commit of the integration's branch that the folder has taken in.
    pub commit: String,
    /// Each log that was committed, with what had been said by then.
    pub logs: Vec<(String, Said)>,
}

pub struct Integration<'a> {
    pub(super) project: &'a Project,
    pub dir: PathBuf,
    pub(super) state: State,
    /// Trunk, and the index as it stands.
    pub base: Snapshot,
    pub(super) tip: ObjectId,
    is_new: bool,
    _lock: Lock,
}

pub struct Started {
    pub branch: String,
    pub dir: PathBuf,
    /// Whether it was open already, and has been left as it was.
    pub existed: bool,
}

fn fresh_id() -> Result<String> {
    Ok(fresh_session()?.as_str()[1..].to_ascii_lowercase())
}

fn none_open() -> Error {
    Error::new("no integration is open").hint("run `cera integrate start`")
}

/// Text compares without regard to how it was saved.
fn plain(bytes: &[u8]) -> Vec<u8> {
    draft::decode(bytes).map_or_else(|_| bytes.to_vec(), String::into_bytes)
}

impl<'a> Integration<'a> {
    pub fn folder(project: &Project) -> Result<PathBuf> {
        disk::inside(project.repo.root()?, INTEGRATION)
    }

    pub fn is_open(project: &Project) -> bool {
        Self::folder(project).is_ok_and(|dir| dir.join(STATE).exists())
    }

    /// The open integration, or else a new one.
    pub fn start(project: &'a Project) -> Result<Self> {
        let lock = project.repo.lock()?;
        if index::join(project)? {
            project.notice(format!("your {INDEX_BRANCH} and the remote's had diverged, and have been merged"));
        }
        let (dir, tip) = (Self::folder(project)?, project.required_index()?);
        let index = project.repo.tree(Some(tip))?;
        let base = project.pair(project.repo.tree(Some(project.trunk_for(&index)?))?, &index)?;
        let is_new = !Self::is_open(project);
        let state = if is_new { copy(&dir, &index, tip)? } else { read_state(&dir)? };
        let mut integration = Self { project, dir, state, base, tip, is_new, _lock: lock };
        integration.catch_up()?;
        Ok(integration)
    }

    pub fn open(project: &'a Project) -> Result<Self> {
        if Self::is_open(project) { Self::start(project) } else { Err(none_open()) }
    }

    pub fn branch(&self) -> String {
        format!("cera-integrate/{}", self.state.id)
    }

    pub fn started(&self) -> Started {
        Started { branch: self.branch(), dir: self.dir.clone(), existed: !self.is_new }
    }

    pub(super) fn save(&self) -> Result<()> {
        self.project.repo.intact()?;
        disk::write(&self.dir.join(STATE), self.state.json())
    }

    pub(super) fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        disk::read_if_present(&disk::inside(&self.dir, path)?)
    }

    pub(super) fn write(&self, path: &str, content: Option<&[u8]>) -> Result<()> {
        let full = inside(&self.dir, path)?;
        content.map_or_else(|| disk::remove(&full), |content| disk::write(&full, content))
    }

    /// How the folder differs from the index.
    pub(super) fn edits(&self) -> Result<Vec<Change>> {
        edits(&self.dir, &self.base.index)
    }

    /// Takes in what reviewers committed to the integration's branch, and what reached the index meanwhile.
    fn catch_up(&mut self) -> Result<()> {
        let repo = &self.project.repo;
        let mut from = self.state.base.clone();
        if let Some(mut finished) = self.state.finished.clone() {
            for tip in repo.tips(&self.branch())? {
                let last = repo.try_revision(&finished.commit)?;
                // A branch into which the index was merged brings that along, which does no harm.
                if let Some(last) = last.filter(|last| *last != tip && repo.is_ancestor(*last, tip).unwrap_or(false)) {
                    self.merge(last, tip, |path| !path.starts_with(LOG))?;
                    finished.commit = tip.to_string();
                }
            }
            let landed = finished
                .logs
                .iter()
                .rev()
                .find(|(log, _)| self.base.index.find(log).is_ok_and(|found| found.is_some()));
            if let Some((_, said)) = landed {
                // The request was merged, so whatever was done since is the start of another.
                self.state.said.forget(said);
                if repo.try_revision(&finished.commit)?.is_some()
                    && landed.map(|(log, _)| log) == finished.logs.last().map(|(log, _)| log)
                {
                    from = finished.commit.clone();
                }
                self.drop_branch()?;
                (self.state.id, self.state.finished) = (fresh_id()?, None);
            } else {
                self.state.finished = Some(finished);
            }
        }
        if from != self.tip {
            self.merge(repo.revision(&from)?, self.tip, |_| true)?;
        }
        // Logs are not the integrator's to write, so the folder has all that the index has gained.
        if self.state.base != self.tip {
            for file in self.base.index.list(LOG)?.iter().filter(|file| !self.dir.join(&file.path).exists()) {
                self.write(&file.path, Some(&self.base.index.content(file)?))?;
            }
        }
        self.state.base = self.tip.to_string();
        self.save()
    }

    /// Deletes the integration's branch, unless someone has committed to it or has it checked out.
    pub(super) fn drop_branch(&self) -> Result<()> {
        let repo = &self.project.repo;
        let ours = |tip: &ObjectId| self.state.finished.as_ref().is_some_and(|finished| finished.commit == *tip);
        if let Some(tip) = repo.local_tip(&self.branch())?.filter(ours) {
            // A branch that stays behind is only clutter.
            let _ = repo.move_branch(&self.branch(), Some(tip), None);
        }
        Ok(())
    }

    fn merge(&self, from: ObjectId, to: ObjectId, wanted: impl Fn(&str) -> bool) -> Result<()> {
        let repo = &self.project.repo;
        let (from, to) = (repo.tree(Some(from))?, repo.tree(Some(to))?);
        for path in to.changed_paths(&from)?.into_iter().filter(|path| wanted(path) && path != STATE && path != IGNORE)
        {
            let [old, ours, theirs] =
                [from.read(&path)?, self.read(&path)?, to.read(&path)?].map(|bytes| bytes.as_deref().map(plain));
            if ours == old {
                self.write(&path, theirs.as_deref())?;
            } else if let Some((ours, theirs)) = ours.zip(theirs).filter(|(ours, theirs)| ours != theirs) {
                let (merged, has_conflict) = repo.merge_text(&old.unwrap_or_default(), &ours, &theirs)?;
                self.write(&path, Some(&merged))?;
                if has_conflict {
                    self.project.notice(format!(
                        "{INTEGRATION}/{path} was changed by someone else too, and now has conflict marks"
                    ));
                }
            }
        }
        Ok(())
    }
}

impl State {
    fn json(&self) -> String {
        serde_json::to_string_pretty(self).expect("the state has only string keys")
    }
}

impl Said {
    fn forget(&mut self, done: &Self) {
        self.decisions.retain(|one| !done.decisions.contains(one));
        self.considered.retain(|one| !done.considered.contains(one));
        self.verdicts.retain(|one| !done.verdicts.contains(one));
        self.unpinned.retain(|one| !done.unpinned.contains(one));
    }
}

pub(super) fn read_state(dir: &Path) -> Result<State> {
    let path = dir.join(STATE);
    serde_json::from_slice(&fs::read(&path).at("read", &path)?).map_err(|error| {
        Error::caused(&format!("read {}", path.display()), &error)
            .hint("run `cera integrate abort`, which keeps a copy of your edits")
    })
}

/// A tree can hold names such as `..`, which git would refuse to check out.
fn inside(dir: &Path, path: &str) -> Result<PathBuf> {
    if !is_plain_path(path) {
        return Err(Error::new(format!("the index holds a file with the unsafe name `{path}`"))
            .hint("remove it from the branch"));
    }
    disk::inside(dir, path)
}

/// Makes the folder beside its place and moves it there, so that it is whole or absent.
fn copy(dir: &Path, index: &Tree, tip: ObjectId) -> Result<State> {
    if fs::remove_dir(dir).is_err() && dir.exists() {
        return Err(
            Error::new(format!("{} is in the way", dir.display())).hint("move it aside with `cera integrate abort`")
        );
    }
    let parent = dir.parent().unwrap_or(dir);
    let scratch =
        fs::create_dir_all(parent).and_then(|()| tempfile::tempdir_in(parent)).at("create a folder in", parent)?;
    let state = State { id: fresh_id()?, base: tip.to_string(), ..State::default() };
    let put = |path: &str, content: &[u8]| {
        let full = inside(scratch.path(), path)?;
        full.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(&full, content)).at("write", &full)
    };
    put(IGNORE, b"*\n")?;
    for file in index.list("")?.iter().filter(|file| file.path != IGNORE) {
        put(&file.path, &index.content(file)?)?;
    }
    put(STATE, state.json().as_bytes())?;
    fs::rename(scratch.path(), dir).at("create", dir)?;
    Ok(state)
}

/// Editors and file managers leave these about.
fn is_litter(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path);
    [STATE, IGNORE, ".DS_Store", "Thumbs.db"].contains(&name)
        || name.starts_with(['~', '#'])
        || [".#", "._", ".tmp"].iter().any(|start| name.starts_with(start))
        || ["~", ".swp", ".swo", ".bak", ".orig"].iter().any(|end| name.ends_with(end))
        || [".obsidian/", ".vscode/", ".idea/", ".git/"].iter().any(|folder| path.starts_with(folder))
}

pub(super) fn edits(dir: &Path, index: &Tree) -> Result<Vec<Change>> {
    let mut stored: BTreeMap<String, _> = index.list("")?.into_iter().map(|file| (file.path.clone(), file)).collect();
    let mut changes: Vec<Change> = Vec::new();
    for found in walkdir::WalkDir::new(dir).sort_by_file_name() {
        let found = found.map_err(|error| Error::caused(&format!("list {INTEGRATION}"), &error))?;
        let path = found
            .path()
            .strip_prefix(dir)
            .unwrap_or(found.path())
            .to_string_lossy()
            .replace(std::path::MAIN_SEPARATOR, "/");
        if found.file_type().is_dir() || is_litter(&path) {
            continue;
        }
        let now = disk::read(&inside(dir, &path)?)?;
        let was = stored.remove(&path).map(|file| index.content(&file)).transpose()?;
        if was.is_none_or(|was| was != now && plain(&was) != plain(&now)) {
            changes.push((path, Some(now)));
        }
    }
    changes.extend(stored.into_keys().filter(|path| !is_litter(path)).map(|path| (path, None)));
    Ok(changes)
}
