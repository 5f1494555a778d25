//! The only module that knows gix or runs git.
//!
//! Objects and the staging area are read with gix, because hooks must be quick. Whatever has to
//! honour the user's configuration (commits, signing, hooks, revision syntax) is left to git.

mod branches;
mod changes;
mod command;
mod disk;
mod effort;
mod fetched;
mod filters;
mod history;
mod lock;
mod refs;
mod remote;
mod revert;
mod settings;
mod tree;
mod work;
mod write;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

pub use gix::ObjectId;
use gix::objs::Find;

pub use self::branches::FileEdit;
pub use self::changes::{Step, matches};
pub use self::command::Git;
pub use self::fetched::Fetched;
pub use self::history::{Ancestry, Commit, FileChange, LineChange};
pub use self::lock::Lock;
pub use self::remote::Address;
pub use self::tree::{Listed, Tree};
pub use self::write::StagedFile;
use crate::error::{At, Error, Result};
use crate::parallel::locked;

pub struct Repo {
    shared: gix::ThreadSafeRepository,
    /// Handles keep caches and cannot be shared, so each reader borrows one.
    idle: Mutex<Vec<gix::Repository>>,
    /// Objects that gix would not see: a push in quarantine, or a trial merge.
    extra: Mutex<Vec<gix::odb::Handle>>,
    /// The staging area as it was last read.
    last_staged: Mutex<Option<gix::worktree::Index>>,
    fault: Mutex<Option<Error>>,
    is_reftable: bool,
    /// Whether we made it ourselves, to hold another project.
    is_fetched: bool,
    /// Where the user is, for the paths that they give.
    pub cwd: PathBuf,
    work_tree: Option<PathBuf>,
    /// This work tree's own git folder.
    pub git_dir: PathBuf,
    /// The git folder that all work trees share.
    pub common_dir: PathBuf,
}

fn absolute(path: &Path) -> Result<PathBuf> {
    let path = std::path::absolute(path).at("find", path)?;
    // Canonical paths on Windows are in a form that git does not read.
    if cfg!(windows) { Ok(path) } else { path.canonicalize().at("find", &path) }
}

fn work_tree(repo: &gix::Repository, cwd: &Path) -> Result<Option<PathBuf>> {
    if repo.workdir().is_some() || std::env::var_os("GIT_DIR").is_none() {
        return repo.workdir().map(absolute).transpose();
    }
    // Given only a git folder that is kept apart from its work tree, as hooks are, gix takes it for bare.
    let top = Git::at(cwd).args(["rev-parse", "--show-toplevel"]).text().ok();
    top.map(|top| absolute(Path::new(&top))).transpose()
}

/// The error for a folder in a workspace of Jujutsu's that has no `.git`. A new one there would be a rival history.
pub fn hidden_by_jujutsu(dir: &Path) -> Option<Error> {
    let dir = absolute(dir).ok()?;
    dir.ancestors().take_while(|folder| !folder.join(".git").exists()).find(|folder| folder.join(".jj").is_dir())?;
    let error = Error::new("Jujutsu runs no hooks, and this workspace has no git checkout, which cera needs to record");
    Some(error.hint(
        "in the main workspace, run `jj git colocation enable`, then `cera init`. Where cera is set up, this checks as things are: \
         `jj git export && GIT_DIR=\"$(jj git root)\" cera check --at \"$(jj log --no-graph -r @ -T commit_id)\"`",
    ))
}

impl Repo {
    /// Opens the repository around `dir`, if there is one. The process never changes directory,
    /// because hooks are given the staging area by a relative path.
    pub fn discover(dir: &Path) -> Result<Option<Arc<Self>>> {
        let cwd = absolute(dir)?;
        let found = gix::ThreadSafeRepository::discover_with_environment_overrides_opts(
            &cwd,
            gix::discover::upwards::Options { match_ceiling_dir_or_error: false, ..Default::default() },
            // Without its default slots, a repository that another user owns fails past 32 packs.
            |options, _| {
                options
                    .object_store_slots(gix::odb::store::init::Slots::default())
                    // Git does not check the staging area's hash when it reads it either.
                    .config_overrides(["core.useReplaceRefs=false", "index.skipHash=true"])
            },
        );
        let shared = match found {
            Ok(shared) => shared,
            Err(_)
                if std::env::var_os("GIT_DIR").is_none()
                    && !Git::at(&cwd).args(["rev-parse", "--git-dir"]).succeeds()? =>
            {
                return Ok(None);
            }
            Err(error) => return Err(Error::caused("open the repository", &error)),
        };
        let local = shared.to_thread_local();
        let is_reftable = local.config_snapshot().string("extensions.refStorage").is_some_and(|it| it == "reftable");
        let repo = Self {
            is_reftable,
            is_fetched: false,
            work_tree: work_tree(&local, &cwd)?,
            git_dir: absolute(local.git_dir())?,
            common_dir: absolute(local.common_dir())?,
            idle: Mutex::new(vec![local]),
            extra: Mutex::default(),
            last_staged: Mutex::default(),
            fault: Mutex::default(),
            shared,
            cwd,
        };
        if let Some(quarantine) = std::env::var_os("GIT_OBJECT_DIRECTORY") {
            repo.add_objects(Path::new(&quarantine))?;
        }
        Ok(Some(Arc::new(repo)))
    }

    pub fn open(dir: &Path) -> Result<Arc<Self>> {
        Self::discover(dir)?.ok_or_else(|| {
            let plain =
                || Error::new("this folder is not in a git repository").hint("run `cera init` to start one here");
            hidden_by_jujutsu(dir).unwrap_or_else(plain)
        })
    }

    /// The top of the work tree.
    pub fn root(&self) -> Result<&Path> {
        self.work_tree.as_deref().ok_or_else(|| {
            Error::new("this repository has no work tree")
                .hint("run the command in a checkout, or read a commit with `--at REV`")
        })
    }

    pub fn git(&self) -> Git {
        // Git finds a bare repository from where the user is, since `safe.bareRepository` may forbid starting inside it.
        let git = Git::at(self.work_tree.as_deref().unwrap_or(&self.cwd));
        if self.is_fetched { git.env("GIT_DIR", &self.git_dir) } else { git }
    }

    fn with<T>(&self, work: impl FnOnce(&gix::Repository) -> T) -> T {
        let handle = locked(&self.idle).pop();
        let handle = handle.unwrap_or_else(|| self.shared.to_thread_local());
        let result = work(&handle);
        locked(&self.idle).push(handle);
        result
    }

    fn add_objects(&self, folder: &Path) -> Result<()> {
        let store = gix::odb::at(folder, self.with(gix::Repository::object_hash)).at("open", folder)?;
        locked(&self.extra).push(store);
        Ok(())
    }

    fn try_object(&self, id: ObjectId) -> Result<Option<Vec<u8>>> {
        let mut data = Vec::new();
        let unreadable = |error| Error::caused(&format!("read the object {id}"), &error).hint("run `git fsck`");
        let mut found =
            self.with(|repo| Result::Ok(repo.objects.try_find(&id, &mut data).map_err(unreadable)?.is_some()))?;
        if !found {
            for store in locked(&self.extra).iter() {
                found = found || store.try_find(&id, &mut data).map_err(unreadable)?.is_some();
            }
        }
        Ok((found || id.is_empty_tree() || id.is_empty_blob()).then_some(data))
    }

    fn object(&self, id: ObjectId) -> Result<Vec<u8>> {
        self.try_object(id)?.ok_or_else(|| {
            let error = Error::new(format!("this clone lacks the object {id}"));
            match self.promisor() {
                Some(_) => error.hint(format!("it is a partial clone, so {}", self.fetch_hint())),
                None => error.hint("run `git fsck`, or clone again"),
            }
        })
    }

    /// Keeps an error met where none can be returned, such as in the middle of applying the rules.
    pub fn note_fault(&self, error: Error) {
        locked(&self.fault).get_or_insert(error);
    }

    /// Fails if anything could not be read. No answer is given, and nothing written, without this.
    pub fn intact(&self) -> Result<()> {
        locked(&self.fault).clone().map_or(Ok(()), Err)
    }

    pub fn config(&self, key: &str) -> Option<String> {
        self.with(|repo| repo.config_snapshot().string(key).map(|value| value.to_string()))
    }

    /// The remotes, `origin` first.
    pub fn remotes(&self) -> Vec<String> {
        let mut names: Vec<String> = self.with(|repo| repo.remote_names().iter().map(ToString::to_string).collect());
        names.sort_by_key(|name| name != "origin");
        names
    }

    pub fn first_remote(&self) -> String {
        self.remotes().into_iter().next().unwrap_or_else(|| "origin".to_owned())
    }

    pub fn git_version(&self) -> Result<String> {
        Ok(self.git().args(["version"]).text()?.trim_start_matches("git version ").to_owned())
    }

    pub fn is_shallow(&self) -> bool {
        self.common_dir.join("shallow").exists()
    }

    /// The folder in which git looks for hooks.
    pub fn hooks_dir(&self) -> Result<PathBuf> {
        self.git().args(["rev-parse", "--path-format=absolute", "--git-path", "hooks"]).text().map(PathBuf::from)
    }
}
