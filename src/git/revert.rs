//! Undoing a commit in the work tree and the staging area.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use super::{Git, ObjectId, Repo};
use crate::error::{At, Result};

impl Repo {
    pub fn subject(&self, commit: ObjectId) -> Result<String> {
        self.git().args(["rev-list", "--no-commit-header", "--format=%s", "-1", &commit.to_string(), "--"]).text()
    }

    /// Stages the reverse of a commit, against its first parent. Conflicts are no error: see [`Self::unmerged`].
    pub fn start_revert(&self, commit: ObjectId) -> Result<()> {
        self.revert_with(commit, &|git| git)
    }

    /// Reverts into an empty folder, which then has the files that a real revert would write. Returns
    /// the paths that it would touch, less those with local changes, which git does not overwrite.
    pub fn rehearse_revert(&self, commit: ObjectId, folder: &Path) -> Result<Vec<String>> {
        fs::create_dir_all(folder).at("create", folder)?;
        let scratch = self.scratch()?;
        let aside = |git: Git| {
            let git = git.env("GIT_DIR", &self.git_dir).env("GIT_WORK_TREE", folder).within(folder);
            git.with_index(&scratch.path().join("index")).setting("rerere.enabled=false")
        };
        aside(self.git().online()).args(["read-tree", "HEAD"]).run()?;
        self.revert_with(commit, &aside)?;
        self.forget_revert(commit)?;
        let mut paths = aside(self.git()).args(["diff-index", "--cached", "--name-only", "-z", "HEAD", "--"]).list()?;
        let status = ["status", "--porcelain", "-z", "--untracked-files=no", "--no-renames"];
        let changed = self.git().env("GIT_OPTIONAL_LOCKS", "0").args(status).list()?;
        let changed: HashSet<&str> = changed.iter().filter_map(|line| line.get(3..)).collect();
        paths.retain(|path| !changed.contains(path.as_str()));
        Ok(paths)
    }

    fn revert_with(&self, commit: ObjectId, place: &dyn Fn(Git) -> Git) -> Result<()> {
        let is_merge = self.try_revision(&format!("{commit}^2"))?.is_some();
        let git = place(self.writer()).args(["revert", "--no-commit"]).args(is_merge.then_some("--mainline=1"));
        match git.args([commit.to_string()]).run() {
            Err(error) if unmerged(place(self.git()))?.is_empty() => Err(error),
            _ => Ok(()),
        }
    }

    /// Makes git forget that it is reverting this commit, if it is. No file is touched.
    pub fn forget_revert(&self, commit: ObjectId) -> Result<()> {
        let message = fs::read_to_string(self.git_dir.join("MERGE_MSG")).unwrap_or_default();
        if message.contains(&commit.to_string()) || self.reference("REVERT_HEAD")? == Some(commit) {
            self.writer().args(["revert", "--quit"]).run()?;
        }
        Ok(())
    }

    /// The paths that are in conflict.
    pub fn unmerged(&self) -> Result<Vec<String>> {
        unmerged(self.git())
    }
}

fn unmerged(git: Git) -> Result<Vec<String>> {
    let listed = git.args(["ls-files", "--unmerged", "-z"]).list()?;
    let mut paths: Vec<String> = listed.iter().filter_map(|line| Some(line.split_once('\t')?.1.to_owned())).collect();
    paths.dedup();
    Ok(paths)
}
