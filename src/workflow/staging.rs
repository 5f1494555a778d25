//! Puts sealed files in the work tree and the staging area, and takes them out again on failure.

use std::path::PathBuf;

use crate::disk;
use crate::error::Result;
use crate::git::{ObjectId, Repo};

/// A file to write, or with `None` to delete.
pub type Change = (String, Option<Vec<u8>>);

/// What to do once the files are staged.
#[derive(Clone, Copy)]
pub enum Then<'a> {
    Stop,
    CommitAlone(&'a str),
    CommitWithStaged(&'a str),
}

/// Applies the changes. If any step fails, the files are put back as they were.
pub fn apply(repo: &Repo, changes: &[Change], then: Then<'_>) -> Result<Option<ObjectId>> {
    repo.intact()?;
    let paths: Vec<String> = changes.iter().map(|(path, _)| path.clone()).collect();
    let mut undo: Vec<(PathBuf, Option<Vec<u8>>)> = Vec::new();
    let mut attempt = || {
        for (path, content) in changes {
            let full = disk::inside(repo.root()?, path)?;
            undo.push((full.clone(), disk::read_if_present(&full)?));
            put(&full, content.as_deref())?;
        }
        repo.stage(&paths)?;
        match then {
            Then::Stop => Ok(None),
            Then::CommitAlone(message) => repo.commit(message, Some(&paths)).map(Some),
            Then::CommitWithStaged(message) => repo.commit(message, None).map(Some),
        }
    };
    attempt().inspect_err(|_| {
        // The first error is the one to report; what cannot be undone is mended by running again.
        for (path, content) in &undo {
            let _ = put(path, content.as_deref());
        }
        let _ = repo.stage(&paths);
    })
}

fn put(path: &std::path::Path, content: Option<&[u8]>) -> Result<()> {
    let Some(content) = content else {
        disk::remove(path)?;
        // Git would not keep an empty folder either. This fails, harmlessly, on one that is not.
        let _ = path
            .ancestors()
            .skip(1)
            .take_while(|folder| !folder.ends_with(".cera"))
            .take(2)
            .try_for_each(std::fs::remove_dir);
        return Ok(());
    };
    disk::write(path, content)
}
