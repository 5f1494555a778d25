//! Staging and committing, through git, so that identity, signing and hooks all apply.

use std::fmt::Write;
use std::fs::{self, File};
use std::path::Path;

use super::{Git, ObjectId, Repo, Tree};
use crate::error::{At, Error, Result};

/// Tells a cera that one of our own commit's hooks starts that waiting for the lock is futile.
const LOCK_HELD: &str = "CERA_LOCK_HELD";

/// Tells the hooks of our own commit which cera to run.
const PROGRAM: &str = "CERA_PROGRAM";

/// Our files read the same with any line ends, so git need not fear converting them.
const ANY_LINE_ENDS: &str = "core.safecrlf=false";

/// Held while a command writes. The system releases it when the process ends, however it ends.
pub struct Lock(#[expect(dead_code, reason = "held for its drop")] Option<File>);

impl Repo {
    pub fn init(dir: &Path) -> Result<()> {
        Git::at(dir).args(["init", "--quiet"]).run()
    }

    pub fn lock(&self) -> Result<Lock> {
        if std::env::var_os(LOCK_HELD).is_some_and(|held| held == self.git_dir) {
            return Ok(Lock(None));
        }
        let folder = self.git_dir.join("cera");
        let path = folder.join("lock");
        let file = fs::create_dir_all(&folder).and_then(|()| File::create(&path)).at("write", &path)?;
        file.lock().at("lock", &path)?;
        Ok(Lock(Some(file)))
    }

    /// `Name <address>`, as git would write it in a commit.
    pub fn author(&self) -> Result<String> {
        let ident = self.git().args(["var", "GIT_AUTHOR_IDENT"]).text().map_err(|_| {
            Error::new("git does not know who you are")
                .hint("run `git config --global user.name \"Your Name\"` and `git config --global user.email you@example.com`")
        })?;
        Ok(ident.rfind('>').map_or(&*ident, |end| &ident[..=end]).to_owned())
    }

    pub fn set_config(&self, key: &str, value: impl AsRef<std::ffi::OsStr>) -> Result<()> {
        self.git().args(["config", "--local", key]).args([value]).run()
    }

    pub fn unset_config(&self, key: &str) -> Result<()> {
        self.git().args(["config", "--local", "--unset-all", key]).succeeds().map(drop)
    }

    /// Makes the staging area agree with the disk on these paths, whatever ignores or hides them.
    pub fn stage(&self, paths: &[String]) -> Result<()> {
        self.intact()?;
        let list = paths.join("\0") + "\0";
        let git = self.git().online().setting(ANY_LINE_ENDS);
        git.args(["update-index", "--add", "--remove", "-z", "--stdin"]).input(list).run()
    }

    /// Makes the staging area on these paths what it was in `before`, whatever is on disk.
    pub fn restage(&self, before: &Tree, paths: &[String]) -> Result<()> {
        let none = self.with(gix::Repository::object_hash).null();
        let (mut entries, mut hidden) = (String::new(), String::new());
        for path in paths {
            let (mode, id, is_hidden) = before.staged_entry(path)?.unwrap_or((0, none, false));
            let _ = write!(entries, "{mode:o} {id}\t{path}\0");
            hidden.extend(is_hidden.then(|| format!("{path}\0")));
        }
        self.git().args(["update-index", "-z", "--index-info"]).input(entries).run()?;
        self.git().args(["update-index", "--skip-worktree", "-z", "--stdin"]).input(hidden).run()
    }

    /// Takes back the commit at HEAD if `parent` is its only parent, and says whether it did.
    pub fn uncommit(&self, commit: ObjectId, parent: ObjectId) -> Result<bool> {
        let (commit, parent) = (commit.to_string(), parent.to_string());
        Ok(self.git().args(["rev-parse", &format!("{commit}^@")]).text()? == parent
            && self.git().args(["update-ref", "-m", "cera: take back", "HEAD", &parent, &commit]).succeeds()?)
    }

    /// Commits these staged paths alone, or with `None` all that is staged.
    pub fn commit(&self, message: &str, only: Option<&[String]>) -> Result<ObjectId> {
        self.intact()?;
        let mut git = self.git().online().env(LOCK_HELD, &self.git_dir).setting(ANY_LINE_ENDS);
        git = git.args(["commit", "--quiet", "--cleanup=whitespace", "--message", message]);
        if let Ok(program) = std::env::current_exe() {
            git = git.env(PROGRAM, program);
        }
        if let Some(paths) = only {
            git = git.args(["--only"]).paths(paths);
        }
        let output = git.output()?;
        match (output.status.code(), git.failure(&output)) {
            (Some(0), _) => self.head()?.ok_or_else(|| Error::new("the commit has vanished")),
            // This is how git exits when a hook says no.
            (Some(1), failure) => Err(Error::refused(failure.message, Vec::new())),
            (_, failure) => Err(failure),
        }
    }
}
