//! A repository with its store and its policy: what every use case starts from.

use std::sync::Arc;

use crate::error::{Error, Result};
use crate::git::{ObjectId, Repo, Tree};
use crate::provenance::finding::Finding;
use crate::record::config::{Config, ConfigError};
use crate::record::id::SessionId;
use crate::record::layout::CONFIG;
use crate::store::{Snapshot, Store};

pub struct Project {
    pub repo: Arc<Repo>,
    store: Arc<Store>,
}

/// A tree's config: absent, sound, or broken in the way that a finding describes.
pub fn read_config(tree: &Tree) -> Result<Option<std::result::Result<Config, Finding>>> {
    match tree.read(CONFIG)?.as_deref().map(Config::parse) {
        None => Ok(None),
        Some(Ok(config)) => Ok(Some(Ok(config))),
        Some(Err(ConfigError::Invalid(problem))) => Ok(Some(Err(Finding::malformed(CONFIG, &problem)))),
        Some(Err(ConfigError::Newer(format))) => Err(Error::newer_format(CONFIG, format)),
    }
}

pub fn broken_config(finding: Finding) -> Error {
    Error::new(format!("{CONFIG}:{}: {}", finding.line.unwrap_or(1), finding.message)).hint(finding.hint)
}

pub fn not_set_up() -> Error {
    Error::new(format!("cera is not set up here: there is no {CONFIG}")).hint("run `cera init`")
}

impl Project {
    pub fn new(repo: Arc<Repo>) -> Self {
        Self { store: Store::new(&repo), repo }
    }

    pub fn config_of(tree: &Tree) -> Result<Config> {
        read_config(tree)?.ok_or_else(not_set_up)?.map_err(broken_config)
    }

    /// The work tree's config.
    pub fn config(&self) -> Result<Config> {
        Self::config_of(&self.repo.work()?)
    }

    pub fn snapshot(&self, code: Tree) -> Result<Snapshot> {
        self.store.snapshot(code, &self.repo.tree(None)?)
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
        let tree = self.tree_at(revision)?;
        if read_config(&tree)?.is_none() && revision.is_none() {
            return Err(not_set_up());
        }
        self.snapshot(tree)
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
