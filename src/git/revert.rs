//! Undoing a commit in the work tree and the staging area.

use super::{ObjectId, Repo};
use crate::error::Result;

impl Repo {
    pub fn subject(&self, commit: ObjectId) -> Result<String> {
        self.git().args(["rev-list", "--no-commit-header", "--format=%s", "-1", &commit.to_string(), "--"]).text()
    }

    /// Stages the reverse of a commit, against its first parent. Conflicts are no error: see [`Self::unmerged`].
    pub fn start_revert(&self, commit: ObjectId) -> Result<()> {
        let is_merge = self.try_revision(&format!("{commit}^2"))?.is_some();
        let git = self.git().online().args(["revert", "--no-commit"]).args(is_merge.then_some("--mainline=1"));
        match git.args([commit.to_string()]).run() {
            Err(error) if self.unmerged()?.is_empty() => Err(error),
            _ => Ok(()),
        }
    }

    pub fn abort_revert(&self) -> Result<()> {
        self.git().online().args(["revert", "--abort"]).run()
    }

    /// The paths that are in conflict.
    pub fn unmerged(&self) -> Result<Vec<String>> {
        let listed = self.git().args(["ls-files", "--unmerged", "-z"]).text()?;
        let mut paths: Vec<String> =
            listed.split('\0').filter_map(|line| Some(line.split_once('\t')?.1.to_owned())).collect();
        paths.dedup();
        Ok(paths)
    }
}
