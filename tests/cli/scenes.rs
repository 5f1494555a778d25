//! A small store, and the steps that tests of git's many ways take on it.

use serde_json::Value;

use crate::harness::{Ran, Repo};

/// What [`overturn`] makes due.
pub const DUE: &str = "cascade-due DEC-S02-001 ASM-S01-001";

/// A repository with an assumption and a decision that rests on it.
pub fn grounded() -> Repo {
    ground(Repo::new())
}

pub fn ground(repo: Repo) -> Repo {
    repo.record("S01", "### ASM-1: Load is low\n\nAbout 50 jobs\na second.", &[]).ok();
    repo.record("S02", "### DEC-1: Use a table\n- Derives from: ASM-S01-001", &[]).ok();
    repo
}

/// Stages a revision of the assumption.
#[track_caller]
pub fn overturn(repo: &Repo) {
    repo.revise("S01", "is low", "is high", &["--no-commit"]).ok();
}

#[track_caller]
pub fn assess(repo: &Repo) {
    repo.cera(&["assess", "--all", "--impact", "none", "--note", "A table copes"]).ok();
}

/// Commits what is staged, through the hooks.
pub fn commit(repo: &Repo) -> Ran {
    repo.git(&["commit", "--message", "Change"])
}

/// Goes through a whole refusal and its answer, and checks that nothing is left over.
#[track_caller]
pub fn assert_gate_works(repo: &Repo) {
    overturn(repo);
    commit(repo).exits(1).says("[-low-]{+high+}");
    assert_eq!(repo.cera(&["check", "--json"]).errors(), [DUE]);
    assess(repo);
    commit(repo).ok();
    repo.record("S03", "### RP-1: Measure first\n- Derives from: DEC-S02-001", &[]).ok();
    assert_eq!(repo.standing("RP-S03-001"), "sound");
    repo.cera(&["check", "--strict"]).ok();
    repo.cera(&["check", "--base", "HEAD~2"]).ok();
    assert_eq!(changes(repo), "");
}

/// What `git status` has to say.
pub fn changes(repo: &Repo) -> String {
    repo.git(&["status", "--porcelain", "--untracked-files=all"]).ok().line()
}

pub fn head(repo: &Repo) -> String {
    repo.git(&["rev-parse", "HEAD"]).ok().line()
}

/// The paths that the last commit touched.
pub fn committed(repo: &Repo) -> Vec<String> {
    let shown = repo.git(&["show", "--format=", "--name-only", "--no-renames"]).ok();
    shown.stdout.lines().map(str::to_owned).collect()
}

/// The file that holds an entry's present wording.
pub fn path_of(repo: &Repo, id: &str) -> String {
    repo.json(&["show", id])["entry"]["path"].as_str().unwrap().to_owned()
}

pub fn title(repo: &Repo, id: &str) -> String {
    repo.json(&["show", id])["entry"]["title"].as_str().unwrap().to_owned()
}

/// The IDs of an answer's entries, in order.
#[track_caller]
pub fn ids(answer: &Value) -> Vec<&str> {
    let entries = answer["entries"].as_array().unwrap_or_else(|| panic!("no entries in {answer}"));
    entries.iter().map(|entry| entry["id"].as_str().unwrap()).collect()
}

pub fn switch(repo: &Repo, args: &[&str]) {
    repo.git(&[&["switch", "--quiet"], args].concat()).ok();
}

/// A clone beside `repo`, made as it would be over a network.
pub fn clone(repo: &Repo, name: &str, flags: &[&str]) -> Repo {
    let (url, other) = (format!("file://{}", repo.dir.display()), repo.at(&format!("../{name}")));
    other.git(&[&["clone", "--quiet"], flags, &[&url, "."]].concat()).ok();
    other
}

#[cfg(unix)]
pub fn script(repo: &Repo, path: &str, text: &str) {
    use std::os::unix::fs::PermissionsExt;
    repo.write(path, text);
    std::fs::set_permissions(repo.dir.join(path), std::fs::Permissions::from_mode(0o755)).unwrap();
}
