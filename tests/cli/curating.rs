//! The steps that tests of the index share.

use crate::harness::{Ran, Repo};
use crate::scenes::{clone, grounded, switch};

pub const LOAD: &str = ".cera/integration/entries/ASM-load.md";
pub const SYNTHESIS: &str = ".cera/integration/entries/RP-reuse.md";
pub const PRIMER: &str = ".cera/integration/primer.md";
pub const REUSE: &str =
    "# RP-reuse: Reuse what runs\n- Derives from: ASM-S01-001\n- Attribution: human\n\nUntil load forbids it.\n";
pub const NONE: [&str; 0] = [];

/// Runs `cera integrate` with these words. Each holds no space, so a reason is one word.
pub fn integrate(repo: &Repo, words: &str) -> Ran {
    repo.cera(&["integrate"].into_iter().chain(words.split(' ')).collect::<Vec<_>>())
}

/// The errors of a `cera integrate` command that must be refused.
#[track_caller]
pub fn refusal(repo: &Repo, words: &str) -> Vec<String> {
    integrate(repo, &format!("{words} --json")).exits(1).errors()
}

/// Finishes, and returns the branch.
#[track_caller]
pub fn finish(repo: &Repo, flags: &str) -> String {
    let ran = integrate(repo, format!("finish --json {flags}").trim_end()).ok();
    ran.json()["branch"].as_str().unwrap().to_owned()
}

/// Promotes an entry under a name, and lands that.
#[track_caller]
pub fn promote(repo: &Repo, id: &str, name: &str) {
    integrate(repo, &format!("promote {id} --as {name} --reason Central --land")).ok();
}

/// [`grounded`], with the assumption in the index as `ASM-load`.
pub fn promoted() -> Repo {
    let repo = grounded();
    promote(&repo, "ASM-S01-001", "load");
    repo
}

/// The inbox, each item as `type id`.
#[track_caller]
pub fn inbox(repo: &Repo) -> Vec<String> {
    let items = &integrate(repo, "inbox --json").ok().json()["items"];
    let words = |item: &serde_json::Value| ["type", "id"].map(|key| item[key].as_str().unwrap()).join(" ");
    items.as_array().unwrap().iter().map(words).collect()
}

pub fn errors(repo: &Repo, flags: &[&str]) -> Vec<String> {
    repo.cera(&[&["check", "--json"], flags].concat()).errors()
}

/// A file on a branch, as in `cera-index:primer.md`.
#[track_caller]
pub fn stored(repo: &Repo, name: &str) -> String {
    repo.git(&["show", name]).ok().stdout
}

#[track_caller]
pub fn tip(repo: &Repo, branch: &str) -> String {
    repo.git(&["rev-parse", branch]).ok().line()
}

/// The paths of a branch's logs.
pub fn logs(repo: &Repo, branch: &str) -> Vec<String> {
    repo.git(&["ls-tree", "-r", "--name-only", branch, "log"]).ok().stdout.lines().map(str::to_owned).collect()
}

pub fn log_text(repo: &Repo, branch: &str) -> String {
    logs(repo, branch).iter().map(|path| stored(repo, &format!("{branch}:{path}"))).collect()
}

/// Commits to another branch past the hooks, and comes back to `main`.
#[track_caller]
pub fn by_hand(repo: &Repo, branch: &str, change: impl FnOnce(&Repo)) {
    switch(repo, &[branch]);
    change(repo);
    repo.git(&["add", "--all", "--", ".", ":!.cera/drafts"]).ok();
    repo.git(&["commit", "--no-verify", "--message", "By hand"]).ok();
    switch(repo, &["main"]);
}

/// Gives `repo` an empty bare repository as `origin`, and returns that.
pub fn remote(repo: &Repo) -> Repo {
    let bare = repo.at("../remote.git");
    bare.git(&["init", "--quiet", "--bare"]).ok();
    repo.git(&["remote", "add", "origin", bare.dir.to_str().unwrap()]).ok();
    bare
}

/// The same, with both branches pushed.
pub fn published(repo: &Repo) -> Repo {
    let bare = remote(repo);
    repo.git(&["push", "--set-upstream", "origin", "main", "cera-index"]).ok();
    bare
}

pub fn colleague(bare: &Repo, name: &str) -> Repo {
    let other = clone(bare, name, &[]);
    other.cera(&["init"]).ok();
    other
}

/// Merges a branch into the index of a bare repository, as a forge would.
#[track_caller]
pub fn merge_request(bare: &Repo, branch: &str, squash: bool) {
    let tree = bare.git(&["merge-tree", "--write-tree", "cera-index", branch]).ok().line();
    let second = if squash { vec![] } else { vec!["-p", branch] };
    let commit =
        bare.git(&[vec!["commit-tree", &tree, "-m", "Merge", "-p", "cera-index"], second].concat()).ok().line();
    bare.git(&["update-ref", "refs/heads/cera-index", &commit]).ok();
}

pub fn fetch(repo: &Repo) {
    repo.git(&["fetch", "--quiet", "--prune"]).ok();
}
