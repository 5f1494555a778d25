//! One writer at a time, and what a writer that was killed leaves in git's folder.
//!
//! Git writes a file by way of `NAME.lock`, which stays if git is killed, and does not say whose it is.
//! So each git that we start in order to write has a [`Watch`]: a folder that says from when to when it
//! ran. Whoever next takes the [`Lock`] and finds such a folder waits for that git, if it has outlived
//! its cera, and then removes the lock files that were made in that time and that no running git can hold.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, SystemTime};

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};
use tempfile::TempDir;
use walkdir::WalkDir;

use super::{Git, Repo};
use crate::error::{At, Error, Result};

/// Tells a cera that a hook of our own git starts that waiting for the lock is futile.
const LOCK_HELD: &str = "CERA_LOCK_HELD";

/// Its time is that at which its holder took it, by the file system's own clock.
const LOCK: &str = "cera/lock";
/// Holds the folders that last only as long as their writer.
const RUNNING: &str = "cera/running";
/// Made before git starts.
const BEGAN: &str = "began";
/// Git's standard input. It is locked for as long as git has it open, and touched at each `BEAT`.
const INPUT: &str = "input";

const BEAT: Duration = Duration::from_millis(500);
/// How long after the last beat the run may still have been alive, on a busy machine.
const LATE: Duration = Duration::from_secs(5);
/// Editors that use a library in place of git hold its locks for less than this.
const BRIEF: Duration = Duration::from_millis(300);
/// How many times to look whether other gits have ended, with `BRIEF` in between.
const LOOKS: usize = 10;

/// Held while a command writes. The system releases it when the process ends, however it ends.
pub struct Lock(#[expect(dead_code, reason = "held for its drop")] Option<File>);

impl Repo {
    /// Waits for other writers, and clears what those that were killed have left in git's way.
    pub fn lock(&self) -> Result<Lock> {
        if self.is_in_own_hook() {
            return Ok(Lock(None));
        }
        let (running, path) = (self.git_dir.join(RUNNING), self.git_dir.join(LOCK));
        let open = || File::options().create(true).write(true).truncate(false).open(&path);
        let file = fs::create_dir_all(&running).and_then(|()| open()).at("write", &path)?;
        file.lock().at("lock", &path)?;
        // This needs no room on the disk. If the time stays old, more is synced than need be.
        let _ = file.set_len(0);
        for left in fs::read_dir(&running).at("list", &running)?.flatten() {
            self.watch().clear(&left.path());
        }
        Ok(Lock(Some(file)))
    }

    /// When this writer took the lock.
    pub(super) fn locked_at(&self) -> Option<SystemTime> {
        modified(&self.git_dir.join(LOCK))
    }

    /// Whether the lock is held by the cera whose git started this process.
    pub fn is_in_own_hook(&self) -> bool {
        std::env::var_os(LOCK_HELD).is_some_and(|held| held == self.git_dir)
    }

    /// Fails if some git has the staging area in hand.
    pub fn require_unlocked(&self) -> Result<()> {
        let lock = self.git_dir.join("index.lock");
        if lock.exists() {
            return Err(Error::new(format!("{} exists, and may belong to a git that is running", lock.display()))
                .hint("let that git end, or if there is none delete the file, and run this again"));
        }
        Ok(())
    }

    /// A folder for the holder of the lock. The next one removes it, if this one is killed.
    pub fn scratch(&self) -> Result<TempDir> {
        self.watch().folder()
    }

    /// Git, for a command that takes its locks.
    pub(super) fn writer(&self) -> Git {
        self.durable().env(LOCK_HELD, &self.git_dir).watched(self.watch())
    }

    fn watch(&self) -> Watch {
        Watch { git_dir: self.git_dir.clone(), common_dir: self.common_dir.clone() }
    }
}

pub(super) struct Watch {
    git_dir: PathBuf,
    common_dir: PathBuf,
}

impl Watch {
    fn folder(&self) -> Result<TempDir> {
        let running = self.git_dir.join(RUNNING);
        fs::create_dir_all(&running).and_then(|()| tempfile::tempdir_in(&running)).at("create a folder in", &running)
    }

    /// Runs git, which is to take the file that it is given as its standard input. Unlike a pipe,
    /// that is whole even if we die first.
    pub fn over(
        &self,
        input: &[u8],
        git: impl FnOnce(File) -> Result<std::process::Output>,
    ) -> Result<std::process::Output> {
        let folder = self.folder()?;
        let path = folder.path().join(INPUT);
        let open = || {
            File::create(folder.path().join(BEGAN))?;
            fs::write(&path, input)?;
            let stdin = File::open(&path)?;
            stdin.lock_shared()?;
            Ok((stdin, File::options().write(true).open(&path)?))
        };
        let (stdin, pulse) = open().at("write", &path)?;
        let output = thread::scope(|scope| {
            let (_alive, ended) = mpsc::channel::<()>();
            scope.spawn(move || {
                while ended.recv_timeout(BEAT) == Err(RecvTimeoutError::Timeout) {
                    // Without it a lock is left for the user to remove, which is safe.
                    let _ = pulse.set_modified(SystemTime::now());
                }
            });
            git(stdin)
        })?;
        if output.status.code().is_none() {
            self.clear(&folder.keep());
        }
        Ok(output)
    }

    /// Clears up after a run that is dead. Its folder stays until that is done, and git names any lock that is in its way.
    fn clear(&self, folder: &Path) {
        if let Ok(input) = File::open(folder.join(INPUT)) {
            let _ = input.lock();
        }
        if let Some((began, beat)) = modified(&folder.join(BEGAN)).zip(modified(&folder.join(INPUT)))
            && !self.release(began, beat + LATE)
        {
            return;
        }
        let _ = fs::remove_dir_all(folder);
    }

    /// Removes git's locks from this span of time, and says whether none is left.
    fn release(&self, from: SystemTime, to: SystemTime) -> bool {
        let is_suspect = |path: &PathBuf| modified(path).is_some_and(|time| (from..=to).contains(&time));
        for _ in 0..LOOKS {
            let locks: Vec<_> = self.locks().filter(is_suspect).map(|path| (modified(&path), path)).collect();
            if locks.is_empty() {
                return true;
            }
            let age = |time: Option<SystemTime>| time?.elapsed().ok();
            thread::sleep(
                BRIEF.saturating_sub(locks.iter().map(|(time, _)| age(*time)).min().flatten().unwrap_or_default()),
            );
            if self.is_git_at_work() {
                thread::sleep(BRIEF);
                continue;
            }
            // One that has changed meanwhile is a new lock, of a new owner.
            return locks.iter().all(|(time, path)| modified(path) != *time || fs::remove_file(path).is_ok());
        }
        false
    }

    fn locks(&self) -> impl Iterator<Item = PathBuf> {
        let places = [("", 1), ("objects", 1), ("reftable", 1), ("refs", usize::MAX)];
        let own = (self.git_dir != self.common_dir).then_some(&self.git_dir);
        let folders = own.into_iter().chain([&self.common_dir]);
        let found = folders.flat_map(move |folder| {
            places.into_iter().flat_map(|(name, depth)| WalkDir::new(folder.join(name)).max_depth(depth))
        });
        let is_lock =
            |path: &PathBuf| path.extension().is_some_and(|it| it == "lock") || path.ends_with("packed-refs.new");
        found.flatten().filter(|file| file.file_type().is_file()).map(walkdir::DirEntry::into_path).filter(is_lock)
    }

    /// Whether a git is running in this repository, such as a commit that waits for its message. In doubt, it is.
    fn is_git_at_work(&self) -> bool {
        // Git moves to the top of its work tree, wherever it was started.
        let is_ours = |cwd: &Path| {
            let asked = Git::at(cwd).args(["rev-parse", "--path-format=absolute", "--git-common-dir"]).text();
            asked.is_ok_and(|dir| Path::new(&dir).canonicalize().ok() == self.common_dir.canonicalize().ok())
        };
        let Ok(mut system) = System::new() else { return true };
        let wanted = ProcessRefreshKind::nothing().without_tasks().with_cwd(UpdateKind::Always);
        system.refresh_processes_specifics(ProcessesToUpdate::All, true, wanted);
        let mut gits = system
            .processes()
            .values()
            .filter(|process| Path::new(process.name()).file_stem().is_some_and(|name| name == "git"));
        system.processes().is_empty() || gits.any(|git| git.cwd().is_some_and(is_ours))
    }
}

pub(super) fn modified(path: &Path) -> Option<SystemTime> {
    fs::metadata(path).and_then(|about| about.modified()).ok()
}
