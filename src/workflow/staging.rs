//! Puts sealed files in the work tree and the staging area, and takes them out again on failure.

use std::path::PathBuf;
use std::sync::Arc;

use crate::disk;
use crate::error::{Error, Result};
use crate::git::{Change, ObjectId, Repo, Tree};
use crate::record::Record;
use crate::record::layout::Role;

/// What to do once the files are staged.
#[derive(Clone, Copy)]
pub enum Then<'a> {
    Stop,
    CommitAlone(&'a str),
    CommitWithStaged(&'a str),
}

/// Applies the changes. If any step fails, the files and the staging area are put back as they were.
pub fn apply(repo: &Arc<Repo>, changes: &[Change], then: Then<'_>) -> Result<Option<ObjectId>> {
    repo.intact()?;
    let paths: Vec<String> = changes.iter().map(|(path, _)| path.clone()).collect();
    let (staged, parent) = (repo.staged()?, repo.head()?);
    // Taking a commit back would not reopen the merge that it concluded.
    let parent = if matches!(then, Then::CommitWithStaged(_)) && repo.is_mid_merge()? { None } else { parent };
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
    let error = match attempt() {
        Ok(None) => return Ok(None),
        Ok(Some(commit)) => {
            let Some(path) = tampered(&repo.tree(Some(commit))?, changes)? else { return Ok(Some(commit)) };
            let error = Error::new(format!("a hook or a filter changed {path} as it was committed"));
            if !parent.map_or(Ok(false), |parent| repo.uncommit(commit, parent))? {
                return Err(error.hint(format!("make it ignore .cera/, undo the commit {commit}, and try again")));
            }
            error.hint("the commit was taken back. Make the hook or filter ignore .cera/, and try again")
        }
        Err(error) => error,
    };
    // The first error is the one to report; what cannot be undone is mended by running again.
    for (path, content) in undo.iter().rev() {
        let _ = put(path, content.as_deref());
    }
    let _ = repo.restage(&staged, &paths);
    Err(error)
}

/// A sealed record that did not reach the commit as it was written. Formatters run after the gate.
fn tampered<'a>(commit: &Tree, changes: &'a [Change]) -> Result<Option<&'a str>> {
    for (path, content) in changes {
        let is_sealed = content.is_some() && Role::of(path).is_some_and(|role| role.hash().is_some());
        if is_sealed
            && commit
                .read(path)?
                .is_none_or(|bytes| Some(&bytes) != content.as_ref() && Record::read(path, &bytes).is_edited())
        {
            return Ok(Some(path));
        }
    }
    Ok(None)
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
