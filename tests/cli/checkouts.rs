//! The shapes that a repository and its checkout can take.

use std::io::Write;

use crate::harness::{Repo, draft};
use crate::scenes::{
    DUE, assert_gate_works, assess, changes, clone, commit, committed, ground, grounded, overturn, path_of, switch,
};

fn initialised(repo: Repo) -> Repo {
    repo.cera(&["init"]).ok();
    repo
}

fn work_tree(repo: &Repo, args: &[&str]) -> Repo {
    repo.git(&[&["worktree", "add", "../linked"], args].concat()).ok();
    repo.at("../linked")
}

#[test]
fn everything_works_from_a_subdirectory() {
    let repo = Repo::empty();
    repo.git(&["init"]).ok();
    let below = ground(initialised(repo.at("src/déjà vu")));
    assert!(repo.dir.join(".cera/config.toml").exists());
    assert_gate_works(&below);
}

#[test]
fn dash_c_runs_as_if_started_there() {
    let repo = grounded();
    let outside = repo.at("..");
    repo.write("docs/map.md", draft("S03", "### OQ-1: Backups?"));
    outside.cera(&["-C", "project/docs", "checkpoint", "map.md"]).ok();
    overturn(&repo);
    assert_eq!(outside.cera(&["check", "--staged", "--json", "-C", "project"]).errors(), [DUE]);
    outside.git(&["-C", "project/docs", "commit", "-m", "Revise"]).exits(1).says("cascade-due");
    outside.cera(&["list"]).exits(2).says("not in a git repository");
    outside.cera(&["-C", "nowhere", "list"]).exits(2).says("nowhere");
}

#[test]
fn a_linked_work_tree_has_its_own_staging_area_and_shares_the_hooks() {
    let repo = grounded();
    let linked = work_tree(&repo, &["-b", "topic"]);
    overturn(&repo);
    assert_gate_works(&linked.at("src"));
    let path = path_of(&linked, "DEC-S02-001");
    linked.edit(&path, "a table", "a log");
    linked.git(&["commit", "-am", "Edit"]).exits(1).says("immutable");
    linked.git(&["commit", "-m", "Edit", &path]).exits(1).says("immutable");
    commit(&repo).exits(1).says("cascade-due");
}

#[test]
fn a_bare_repository_serves_its_work_trees() {
    for has_own_config in [false, true] {
        let bare = clone(&grounded(), "bare.git", &["--bare"]);
        if has_own_config {
            bare.git(&["config", "extensions.worktreeConfig", "true"]).ok();
            bare.git(&["config", "--unset", "core.bare"]).ok();
            bare.git(&["config", "--worktree", "core.bare", "true"]).ok();
        }
        assert_gate_works(&initialised(work_tree(&bare, &["main"])));
        bare.cera(&["list", "--at", "main"]).ok().says("Load is high");
        bare.cera(&["check", "--base", "main~2", "--head", "main"]).ok();
        bare.cera(&["list"]).exits(2).says("--at");
    }
}

#[test]
fn a_work_tree_may_have_its_own_hooks_and_identity() {
    let repo = grounded();
    repo.git(&["config", "extensions.worktreeConfig", "true"]).ok();
    let linked = work_tree(&repo, &["-b", "topic"]);
    let hooks = repo.at("../own-hooks");
    linked.git(&["config", "--worktree", "core.hooksPath", hooks.dir.to_str().unwrap()]).ok();
    linked.git(&["config", "--worktree", "user.name", "Linked Author"]).ok();
    linked.cera(&["status"]).ok().says("not being checked");
    assert_gate_works(&initialised(linked.clone()));
    linked.cera(&["show", "S03"]).ok().says("Linked Author");
}

#[test]
fn the_git_folder_may_be_elsewhere() {
    let repo = Repo::empty();
    repo.git(&["init", "--separate-git-dir", "../store.git"]).ok();
    assert_gate_works(&ground(initialised(repo)));

    let repo = Repo::empty();
    let store = repo.at("../store.git");
    store.git(&["init", "--bare"]).ok();
    let repo = repo.with_env("GIT_DIR", "../store.git").with_env("GIT_WORK_TREE", ".");
    assert_gate_works(&ground(initialised(repo)));
}

#[test]
fn a_submodule_keeps_a_store_of_its_own() {
    let inner = grounded();
    let outer = initialised(inner.at("../outer"));
    outer.git(&["-c", "protocol.file.allow=always", "submodule", "add", "../project", "inner"]).ok();
    commit(&outer).ok();
    assert_gate_works(&initialised(outer.at("inner")));
    assert_eq!(outer.json(&["status"])["counts"]["entries"], 0);
}

fn sparse(index: &str) -> Repo {
    let repo = grounded();
    repo.write("src/code.rs", "one");
    repo.commit("Add code").ok();
    repo.git(&["sparse-checkout", "set", "--cone", index, "src"]).ok();
    assert!(!repo.dir.join(".cera").exists());
    repo
}

#[test]
fn a_sparse_checkout_may_leave_the_store_out() {
    for index in ["--no-sparse-index", "--sparse-index"] {
        let repo = initialised(sparse(index));
        assert_eq!(committed(&repo), ["src/code.rs"]);
        assert_eq!(repo.standing("DEC-S02-001"), "sound");
        repo.write("src/code.rs", "two");
        repo.git(&["commit", "-am", "Edit code"]).ok();
        assert_gate_works(&repo);
    }
}

#[test]
fn amending_works_on_a_record_that_is_not_checked_out() {
    for index in ["--no-sparse-index", "--sparse-index"] {
        let repo = sparse(index);
        switch(&repo, &["-c", "topic"]);
        repo.record("S03", "### OQ-1: Backups?", &[]).ok();
        repo.git(&["sparse-checkout", "reapply"]).ok();
        let unsigned = repo.with_env("GIT_CONFIG_PARAMETERS", "'commit.gpgsign=true' 'gpg.program=false'");
        unsigned.revise("S03", "Backups", "Restores", &["--amend"]).exits(2);
        assert_eq!(changes(&repo), "");
        repo.revise("S03", "Backups", "Restores", &["--amend"]).ok();
        assert_eq!((committed(&repo).len(), changes(&repo).as_str()), (2, ""));
        repo.cera(&["check"]).ok();
    }
}

#[test]
fn line_ends_of_a_checkout_make_no_finding() {
    let origin = grounded();
    let repo = initialised(clone(&origin, "windows", &["--config", "core.autocrlf=true"]));
    assert!(repo.read(&path_of(&repo, "ASM-S01-001")).contains("\r\n"));
    assert_eq!(repo.json(&["list"]), origin.json(&["list"]));
    assert_gate_works(&repo);
    origin.git(&["pull", "--ff-only", "../windows", "main"]).ok();
    origin.cera(&["check", "--strict"]).ok();

    // Without the conversion, CRLF reaches the commit itself.
    let path = path_of(&origin, "DEC-S02-001");
    origin.write(&path, origin.read(&path).replace('\n', "\r\n"));
    origin.commit("Change line ends").ok();
    origin.cera(&["check", "--strict"]).ok();
}

#[test]
fn git_may_insist_on_reversible_line_ends() {
    let repo = Repo::empty();
    repo.git(&["init"]).ok();
    repo.git(&["config", "core.autocrlf", "true"]).ok();
    repo.git(&["config", "core.safecrlf", "true"]).ok();
    assert_gate_works(&ground(initialised(repo)));
}

#[test]
fn every_form_of_the_staging_area_is_read() {
    for setting in ["core.splitIndex", "feature.manyFiles"] {
        let repo = grounded();
        repo.git(&["config", setting, "true"]).ok();
        assert_gate_works(&repo);
    }
}

/// Goes through the gate and a merge in a repository made with this flag, if git knows it.
#[expect(clippy::explicit_write, reason = "the test runner would hide `eprintln!`, and the gap should be seen")]
fn assert_format_works(flag: &str) {
    let repo = Repo::empty();
    if repo.git(&["init", flag]).code != 0 {
        writeln!(std::io::stderr(), "not tested: this git lacks {flag}").unwrap();
        return;
    }
    let repo = ground(initialised(repo));
    repo.git(&["branch", "topic"]).ok();
    assert_gate_works(&repo);
    switch(&repo, &["topic"]);
    repo.revise("S02", "a table", "a log", &["--amend"]).exits(1).says("trunk");
    repo.record("S04", "### OQ-1: Backups?\n- Derives from: ASM-S01-001", &[]).ok();
    repo.revise("S04", "Backups", "Restores", &["--amend"]).ok();
    repo.cera(&["check", "--base", "main"]).exits(1).says("OQ-S04-001");
    repo.git(&["merge", "main"]).exits(1).says("OQ-S04-001");
    assess(&repo);
    commit(&repo).ok();
    repo.git(&["gc", "--quiet"]).ok();
    repo.cera(&["status"]).ok().says("topic");
    repo.git(&["fsck", "--strict"]).ok();
}

#[test]
fn sha256_repositories_work() {
    assert_format_works("--object-format=sha256");
}

#[test]
fn reftable_repositories_work() {
    assert_format_works("--ref-format=reftable");
}
