//! What differs between two trees, and what each commit of a branch changed.

use std::collections::BTreeMap;

use super::refs::parse_id;
use super::{Listed, ObjectId, Repo, Tree};
use crate::error::Result;

/// One path, in the older tree and in the newer.
pub type Difference = (Option<Listed>, Option<Listed>);

/// What one commit changed, against its first parent.
pub struct Step {
    pub commit: ObjectId,
    /// Each path, with its blob before and after.
    pub files: Vec<(String, Option<ObjectId>, Option<ObjectId>)>,
}

impl Tree {
    /// The files that differ from `base`, by path. A file that only the disk has counts as changed.
    pub fn differences(&self, base: &Self) -> Result<Vec<Difference>> {
        let mut all: BTreeMap<String, Difference> = BTreeMap::new();
        for file in base.list("")? {
            all.insert(file.path.clone(), (Some(file), None));
        }
        for file in self.list("")? {
            let slot = all.entry(file.path.clone()).or_default();
            slot.1 = Some(file);
        }
        Ok(all.into_values().filter(|(old, new)| old != new).collect())
    }

    pub fn changed_paths(&self, base: &Self) -> Result<Vec<String>> {
        Ok(self.differences(base)?.into_iter().filter_map(|(old, new)| Some(new.or(old)?.path)).collect())
    }
}

impl Repo {
    pub fn blob(&self, id: ObjectId) -> Result<Vec<u8>> {
        self.object(id)
    }

    pub fn has_object(&self, id: ObjectId) -> Result<bool> {
        Ok(self.try_object(id)?.is_some())
    }

    /// The commits on a branch's own line that touched these folders, oldest first.
    pub fn steps(&self, tip: ObjectId, after: Option<ObjectId>, folders: &[&str]) -> Result<Vec<Step>> {
        let range = after.map_or_else(|| tip.to_string(), |after| format!("{after}..{tip}"));
        let commits = self.git().args(["rev-list", "--first-parent", "--reverse", "--parents", &range, "--"]).text()?;
        // Given a commit and one parent, diff-tree compares just those two.
        let pairs: String =
            commits.lines().map(|line| line.split(' ').take(2).collect::<Vec<_>>().join(" ") + "\n").collect();
        let git = self.git().args(["diff-tree", "--stdin", "--root", "-r", "-z", "--no-renames", "--no-abbrev", "--"]);
        let output = git.args(folders).input(pairs).text()?;
        let (mut steps, mut fields) = (Vec::<Step>::new(), output.split('\0').filter(|field| !field.is_empty()));
        while let Some(field) = fields.next() {
            match (field.split(' ').collect::<Vec<_>>().as_slice(), steps.last_mut()) {
                ([_, _, old, new, _], Some(step)) => {
                    let blob = |hex| parse_id(hex).map(|id| Some(id).filter(|id| !id.is_null()));
                    step.files.push((fields.next().unwrap_or_default().to_owned(), blob(old)?, blob(new)?));
                }
                _ => steps.push(Step { commit: parse_id(field)?, files: Vec::new() }),
            }
        }
        Ok(steps)
    }
}

/// Whether a path is, or lies below, something that a pattern such as `src/**/*.sql` matches.
pub fn matches(pattern: &str, path: &str) -> bool {
    let pattern = pattern.trim_start_matches("./").trim_matches('/');
    let folders = path.match_indices('/').map(|(at, _)| &path[..at]);
    let mode = gix::glob::wildmatch::Mode::NO_MATCH_SLASH_LITERAL;
    // As in .gitignore, a bare name with a wildcard matches at any depth.
    let anywhere = !pattern.contains('/') && pattern.contains('*');
    folders.chain([path]).any(|part| {
        let part = if anywhere { part.rsplit('/').next().unwrap_or(part) } else { part };
        gix::glob::wildmatch(pattern.into(), part.into(), mode)
    })
}
