use crate::harness::Repo;
use crate::scenes::{clone, grounded};

/// The checks that are not `ok`, each as `status name`.
#[track_caller]
pub fn problems(repo: &Repo) -> Vec<String> {
    let report = repo.json(&["doctor"]);
    let checks = report["checks"].as_array().unwrap().iter().filter(|check| check["status"] != "ok");
    let found: Vec<String> = checks
        .inspect(|check| assert!(check["hint"].is_string(), "{check}"))
        .map(|check| format!("{} {}", check["status"].as_str().unwrap(), check["name"].as_str().unwrap()))
        .collect();
    assert_eq!(report["ok"], !found.iter().any(|one| one.starts_with("error")));
    found
}

pub fn hint(repo: &Repo, name: &str) -> String {
    let report = repo.json(&["doctor"]);
    let check = report["checks"].as_array().unwrap().iter().find(|check| check["name"] == name).unwrap();
    check["hint"].as_str().unwrap().to_owned()
}

/// Runs the first command that a check's fix names.
#[track_caller]
pub fn mend(repo: &Repo, name: &str) {
    repo.run("sh", &["-c", hint(repo, name).split('`').nth(1).unwrap()], "").ok();
}

pub const NONE: [&str; 0] = [];

#[test]
fn a_narrow_clone_is_mended_by_the_fixes_given() {
    let repo = grounded();
    assert_eq!(problems(&repo), NONE);
    let narrow = clone(&repo, "narrow", &["--depth=1"]);
    let hooks = ["error pre-commit", "error pre-merge-commit", "error pre-push"];
    assert_eq!(problems(&narrow), [&hooks[..], &["error index", "warning depth"]].concat());
    narrow.cera(&["doctor"]).exits(1).says("fix: run `cera init`");
    for name in ["pre-commit", "index", "index"] {
        mend(&narrow, name);
    }
    assert_eq!(problems(&narrow), NONE);
}

#[test]
fn an_index_that_is_unpushed_or_diverged_is_reported() {
    let repo = grounded();
    repo.at("../remote").git(&["init", "--bare"]).ok();
    repo.git(&["remote", "add", "origin", "../remote"]).ok();
    assert_eq!(problems(&repo), ["warning index", "warning trunk"]);
    mend(&repo, "trunk");
    mend(&repo, "index");
    let other = clone(&repo.at("../remote"), "other", &[]);
    for (one, id) in [(&other, "ASM-S01-001"), (&repo, "DEC-S02-001")] {
        one.cera(&["integrate", "promote", id, "--reason", "Central", "--land"]).ok();
    }
    other.git(&["push", "origin", "cera-index"]).ok();
    repo.git(&["fetch"]).ok();
    assert_eq!(problems(&repo), ["error index"]);
    mend(&repo, "index");
    assert_eq!(problems(&repo), ["warning index"]);
}

#[test]
fn a_partial_clone_that_lacks_records_is_an_error() {
    let repo = grounded();
    repo.git(&["config", "uploadpack.allowFilter", "true"]).ok();
    let partial = clone(&repo, "partial", &["--filter=blob:none"]);
    partial.cera(&["setup", "hooks"]).ok();
    assert_eq!(problems(&partial), ["error index", "error objects"]);
    mend(&partial, "objects");
    assert_eq!(problems(&partial), ["warning objects"]);
}

#[test]
fn a_broken_config_or_a_lost_trunk_is_an_error() {
    let repo = grounded();
    repo.git(&["branch", "--move", "trunk"]).ok();
    assert_eq!(problems(&repo), ["error trunk"]);
    repo.write(".cera/config.toml", "format = ");
    assert_eq!(problems(&repo), ["error config"]);
}

#[cfg(unix)]
#[test]
fn the_programs_that_hooks_would_run_are_checked() {
    let repo = grounded();
    let (bin, git) = (repo.at("../bin"), repo.run("sh", &["-c", "command -v git"], "").line());
    let old_git = format!("#!/bin/sh\n[ \"$1\" = version ] && echo git version 2.9.5 || exec {git} \"$@\"\n");
    crate::scenes::script(&bin, "git", &old_git);
    let narrow = repo.with_env("PATH", bin.dir.to_str().unwrap());
    assert_eq!(problems(&narrow), ["error git"]);
    repo.git(&["config", "cera.program", "gone"]).ok();
    assert_eq!(problems(&narrow), ["error git", "error program"]);
    crate::scenes::script(&bin, "cera", "#!/bin/sh\necho cera 0.7.3\n");
    narrow.cera(&["doctor"]).says("another program");
    crate::scenes::script(&bin, "cera", "#!/bin/sh\n[ \"$1\" = check ] && echo --staged || echo cera 0.0.1\n");
    assert_eq!(problems(&narrow), ["error git", "warning program"]);
}
