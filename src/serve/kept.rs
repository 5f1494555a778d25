//! What took the whole store to work out, kept for as long as the project stays as it is.

use std::collections::HashMap;
use std::fs::Metadata;
use std::sync::Mutex;

use walkdir::WalkDir;

use crate::error::Result;
use crate::parallel::locked;
use crate::project::Project;
use crate::record::layout::{DRAFTS, INDEX_BRANCH, INTEGRATION};
use crate::workflow::queue::digest;

/// Past so many, all are forgotten.
const MOST: usize = 64;

/// Changes whenever a page could: with the branches, the staging area, a file on disk, a draft or the open integration.
/// It costs a `git status`.
pub fn stamp(project: &Project) -> Result<String> {
    let (repo, mut files) = (&project.repo, Vec::new());
    let (root, staged) = (repo.root()?, repo.staged()?);
    let version = |about: Metadata| (about.len(), about.modified().ok());
    for path in repo.changed_on_disk()? {
        let (id, path) = (staged.find(&path)?.and_then(|file| file.id), root.join(path));
        files.push((id, path.symlink_metadata().ok().map(version), path));
    }
    let ignored = [DRAFTS, INTEGRATION].into_iter().flat_map(|it| WalkDir::new(root.join(it)).sort_by_file_name());
    files.extend(ignored.flatten().map(|file| (None, file.path().metadata().ok().map(version), file.into_path())));
    let trunk = project.config().ok().map(|config| repo.tips(&config.trunk)).transpose()?;
    Ok(digest((repo.head()?, repo.branch()?, repo.merge_heads(), trunk, repo.tips(INDEX_BRANCH)?, files)))
}

/// A stamp, and what was worked out under it.
pub struct Kept<T>(Mutex<(String, HashMap<String, T>)>);

impl<T> Default for Kept<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Clone> Kept<T> {
    pub fn or(&self, project: &Project, key: &str, work_out: impl FnOnce() -> Result<T>) -> Result<T> {
        let before = stamp(project)?;
        if let Some(known) = Some(locked(&self.0)).filter(|kept| kept.0 == before).and_then(|it| it.1.get(key).cloned())
        {
            return Ok(known);
        }
        let fresh = work_out()?;
        project.repo.intact()?;
        // What was read while the project changed belongs to neither state.
        if stamp(project)? == before {
            let mut kept = locked(&self.0);
            if kept.0 != before || kept.1.len() >= MOST {
                *kept = (before, HashMap::new());
            }
            kept.1.insert(key.to_owned(), fresh.clone());
        }
        Ok(fresh)
    }

    pub fn forget(&self) {
        locked(&self.0).1.clear();
    }
}
