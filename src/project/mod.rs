//! A repository with its store and its policy: what every use case starts from.
//!
//! A [`Project`] opens the store and chooses the `index`. The [`Gate`] judges one state against another, and `change`
//! finds those states for two commits. Whatever writes records does it in a [`Transaction`], which holds the lock and
//! puts files in place through the `journal`.

mod actor;
pub mod change;
pub mod commit;
pub mod drafts;
pub mod gate;
pub mod index;
pub mod journal;
mod notes;
mod transaction;
pub mod unmapped;
pub mod upstream;

use std::cell::{Cell, RefCell};
use std::sync::{Arc, Weak};

pub use self::commit::Finish;
pub use self::gate::Gate;
pub use self::index::Need;
pub use self::notes::Rest;
pub use self::transaction::{Basis, Transaction, check_deferral};
use crate::error::{Error, Result};
use crate::git::{Lock, ObjectId, Repo, Tree};
use crate::record::Problem;
use crate::record::actor::Actor;
use crate::record::config::{Config, ConfigError};
use crate::record::id::SessionId;
use crate::record::layout::CONFIG;
use crate::store::{Snapshot, Store};

pub struct Project {
    pub repo: Arc<Repo>,
    store: Arc<Store>,
    /// The index's tip, which is held fixed once there is one.
    index: Cell<Option<ObjectId>>,
    lock: RefCell<Weak<Lock>>,
    notices: RefCell<Vec<String>>,
    actor: Option<Actor>,
}

/// A tree's config: absent, sound, or broken.
pub fn read_config(tree: &Tree) -> Result<Option<std::result::Result<Config, Problem>>> {
    match tree.find(CONFIG)?.map(|file| tree.capped(&file)).transpose()?.as_deref().map(Config::parse) {
        None => Ok(None),
        Some(Ok(config)) => Ok(Some(Ok(config))),
        Some(Err(ConfigError::Invalid(problem))) => Ok(Some(Err(problem))),
        Some(Err(ConfigError::Newer(format))) => Err(Error::newer_format(CONFIG, &format)),
    }
}

pub fn broken_config(problem: Problem) -> Error {
    Error::new(format!("{CONFIG}:{}: {}", problem.line, problem.message)).hint(problem.hint)
}

pub fn not_set_up() -> Error {
    Error::new(format!("cera is not set up here: there is no {CONFIG}")).hint("run `cera init`")
}

impl Project {
    pub fn new(repo: Arc<Repo>) -> Self {
        Self {
            store: Store::new(&repo),
            repo,
            index: Cell::default(),
            lock: RefCell::default(),
            notices: RefCell::default(),
            actor: None,
        }
    }

    /// Waits for other writers, and takes back the work of one that was killed. Its holder may take it again.
    pub fn lock(&self) -> Result<Arc<Lock>> {
        if let Some(held) = self.lock.borrow().upgrade() {
            return Ok(held);
        }
        let lock = Arc::new(self.repo.lock()?);
        self.lock.replace(Arc::downgrade(&lock));
        // Another writer may have moved it.
        self.index.take();
        if !self.repo.is_in_own_hook() {
            journal::recover(self)?;
        }
        Ok(lock)
    }

    /// For a dry run that must neither wait nor take anything back. While this is held, [`Self::lock`] does nothing.
    pub fn forgo_lock(&self) -> Arc<Lock> {
        let none = Arc::new(Lock::NONE);
        self.lock.replace(Arc::downgrade(&none));
        none
    }

    /// Keeps something that the user should hear of, whatever the command's result.
    pub fn notice(&self, text: String) {
        let mut notices = self.notices.borrow_mut();
        if !notices.contains(&text) {
            notices.push(text);
        }
    }

    pub fn take_notices(&self) -> Vec<String> {
        self.notices.take()
    }

    /// The work tree's config.
    pub fn config(&self) -> Result<Config> {
        read_config(&self.repo.work()?)?.ok_or_else(not_set_up)?.map_err(broken_config)
    }

    pub fn pair(&self, code: Tree, index: &Tree) -> Result<Snapshot> {
        let config = read_config(&code)?.and_then(std::result::Result::ok);
        let mut snapshot = self.store.snapshot(code, index)?;
        let gate = config.map(|config| config.gate).unwrap_or_default();
        (snapshot.ignore, snapshot.confirm) = (gate.ignore(), gate.confirm);
        Ok(snapshot)
    }

    /// A tree of either branch, with the other branch beside it.
    pub fn snapshot(&self, tree: Tree) -> Result<Snapshot> {
        if index::is_index(&tree)? {
            return self.pair(self.repo.tree(Some(self.trunk_for(&tree)?))?, &tree);
        }
        let index = self.index_for(&tree, Need::Local)?;
        self.pair(tree, &index)
    }

    pub fn snapshot_of(&self, commit: Option<ObjectId>) -> Result<Snapshot> {
        self.snapshot(self.repo.tree(commit)?)
    }

    /// The tree that a reading command looks at: a revision's, or else the work tree.
    pub fn tree_at(&self, revision: Option<&str>) -> Result<Tree> {
        match revision {
            Some(revision) => self.repo.tree(Some(self.repo.revision(revision)?)),
            None => self.repo.work(),
        }
    }

    /// The store as a reading command sees it. A commit from before `init` simply has no entries.
    pub fn view(&self, revision: Option<&str>) -> Result<Snapshot> {
        self.store.expect_chart();
        let tree = self.tree_at(revision)?;
        match revision {
            _ if read_config(&tree)?.is_some() || index::is_index(&tree)? => self.snapshot(tree),
            Some(_) => self.pair(tree, &self.repo.tree(None)?),
            None => Err(not_set_up()),
        }
    }
}

pub fn today() -> String {
    jiff::ZonedDateTime::now().date().to_string()
}

pub fn fresh_session() -> Result<SessionId> {
    getrandom::u64()
        .map(SessionId::from_random)
        .map_err(|error| Error::new(format!("could not draw a session ID: {error}")))
}
