//! The index as a branch: finding it, and commits that no integration made.

use crate::curating::{
    NONE, by_hand, colleague, errors, fetch, finish, integrate, logs, merge_request, promote, promoted, published,
    remote, tip,
};
use crate::harness::Repo;
use crate::scenes::{clone, commit, grounded, overturn, path_of, switch};

const ENTRY: &str = "entries/ASM-load.md";

#[test]
fn init_adopts_the_index_of_a_clone() {
    let repo = promoted();
    let other = colleague(&published(&repo), "other");
    assert_eq!(tip(&other, "cera-index"), tip(&repo, "cera-index"));
    assert_eq!(other.standing("ASM-load"), "sound");
    repo.git(&["merge-base", "main", "cera-index"]).exits(1);
}

#[test]
fn an_unpublished_index_gets_no_rival_and_no_verdict() {
    let repo = Repo::empty();
    repo.git(&["init"]).ok();
    repo.git(&["commit", "--allow-empty", "--message", "Before cera"]).ok();
    repo.cera(&["init"]).ok();
    let bare = remote(&repo);
    repo.git(&["push", "origin", "main"]).ok().says("git push origin cera-index");
    bare.git(&["rev-parse", "--verify", "cera-index"]).exits(128);

    let other = clone(&bare, "other", &[]);
    other.cera(&["init"]).ok().says("lacks the index");
    other.record("S01", "### ASM-1: Work goes on", &[]).ok().says("lacks the branch cera-index");
    for args in [&["check", "--base", "origin/main"][..], &["check", "--history"], &["integrate", "start"]] {
        other.cera(args).exits(2).says("git push origin cera-index");
    }
    switch(&other, &["--create", "ancient", "origin/main~1"]);
    other.cera(&["init"]).ok().says("lacks the index");
    other.git(&["rev-parse", "--verify", "cera-index"]).exits(128);
    other.git(&["merge", "main"]).ok();
}

#[test]
fn a_narrow_clone_is_told_how_to_get_the_index() {
    let narrow = clone(&published(&promoted()), "narrow", &["--depth", "1"]);
    narrow.cera(&["init"]).ok();
    narrow.git(&["rev-parse", "--verify", "cera-index"]).exits(128);
    let hint = narrow.cera(&["check", "--json"]).exits(2).json()["hint"].as_str().unwrap().to_owned();
    narrow.run("sh", &["-c", hint.split('`').nth(1).unwrap()], "").ok();
    narrow.cera(&["check", "--history"]).ok();
    assert_eq!(narrow.standing("ASM-load"), "sound");
}

#[test]
fn a_change_by_hand_is_caught_at_the_commit_in_a_request_and_in_history() {
    type Change = fn(&Repo);
    let cases: [(Change, &str); 4] = [
        (|repo| repo.edit(ENTRY, "- Origin:", "- Tags: mine\n- Origin:"), "unlogged-change ASM-load"),
        (|repo| repo.edit(&logs(repo, "HEAD")[0], "Central", "Other"), "immutable"),
        (|repo| _ = repo.git(&["rm", "-r", "log"]).ok(), "immutable"),
        (|repo| _ = repo.git(&["rm", ENTRY]).ok(), "entry-dropped ASM-load"),
    ];
    for (change, wanted) in cases {
        let repo = promoted();
        let good = tip(&repo, "cera-index");
        repo.git(&["branch", "request", "cera-index"]).ok();
        by_hand(&repo, "request", |repo| {
            change(repo);
            repo.git(&["add", "--update"]).ok();
            commit(repo).exits(1);
            assert_eq!(errors(repo, &["--staged"]), [wanted]);
        });
        assert_eq!(errors(&repo, &["--base", "cera-index", "--head", "request"]), [wanted]);
        repo.cera(&["check", "--base", "main", "--head", "request"]).exits(2).says("goes into cera-index");
        assert_eq!(errors(&repo, &["--history"]), NONE);
        repo.git(&["branch", "--force", "cera-index", "request"]).ok();
        assert_eq!(errors(&repo, &["--history", "--base", &good]), [wanted]);
        assert_eq!(errors(&repo, &["--history", "--base", "request"]), NONE);
    }
}

#[test]
fn history_can_start_after_a_commit_of_each_branch() {
    let repo = promoted();
    by_hand(&repo, "cera-index", |repo| _ = repo.git(&["rm", "-r", "log"]).ok());
    repo.git(&["rm", &path_of(&repo, "DEC-S02-001")]).ok();
    repo.git(&["commit", "--no-verify", "--message", "By hand"]).ok();
    for base in ["main", "cera-index"] {
        assert_eq!(errors(&repo, &["--history", "--base", base]), ["immutable"]);
    }
    assert_eq!(errors(&repo, &["--history", "--base", "main", "--base", "cera-index"]), NONE);
    repo.cera(&["check", "--base", "main", "--base", "cera-index"]).exits(2).says("twice");
}

#[test]
fn ci_is_pointed_at_a_file_of_the_branch_that_it_checks() {
    let repo = grounded();
    promote(&repo, "DEC-S02-001", "table");
    overturn(&repo);
    for flags in [&[][..], &["--staged"]] {
        let report = repo.cera(&[&["check", "--format", "gitlab"], flags].concat()).exits(1).stdout;
        let report: serde_json::Value = serde_json::from_str(&report).unwrap();
        assert_eq!(report[0]["location"]["path"], ".cera/config.toml");
        assert!(report[0]["description"].as_str().unwrap().contains("entries/DEC-table.md on cera-index"));
    }
}

#[test]
fn parallel_promotions_of_one_origin_are_cured_by_withdrawing_one() {
    let repo = grounded();
    let bare = published(&repo);
    let other = colleague(&bare, "other");
    integrate(&repo, "promote ASM-S01-001 --as load --reason Central").ok();
    integrate(&other, "promote ASM-S01-001 --as calm --reason Central").ok();
    let (first, second) = (finish(&repo, "--push"), finish(&other, "--push"));
    merge_request(&bare, &first, false);
    assert_eq!(errors(&bare, &["--base", "cera-index", "--head", &second]), ["duplicate-id ASM-calm ASM-S01-001"]);
    merge_request(&bare, &second, true);
    fetch(&repo);
    repo.record("S03", "### DEC-1: One worker\n- Derives from: ASM-calm", &[]).ok();
    repo.cera(&["check"]).exits(1).says("Withdrawn: promoted twice");

    integrate(&repo, "start").ok();
    repo.edit(".cera/integration/entries/ASM-calm.md", "- Origin:", "- Withdrawn: promoted twice\n- Origin:");
    integrate(&repo, "land --reason Twice").ok();
    assert_eq!(errors(&repo, &["--strict"]), NONE);
    assert_eq!(["ASM-load", "ASM-calm", "DEC-S03-001"].map(|id| repo.standing(id)), ["sound", "superseded", "sound"]);
}

#[test]
fn a_diverged_local_index_yields_until_it_is_joined() {
    for join in ["start", "land --push"] {
        let repo = grounded();
        let other = colleague(&published(&repo), "other");
        integrate(&other, "promote DEC-S02-001 --as table --reason Chosen").ok();
        integrate(&other, "land --push").ok();
        integrate(&repo, "promote ASM-S01-001 --as load --reason Central --land").ok();
        repo.git(&["push", "origin", "cera-index"]).exits(1).says("cera integrate land");
        fetch(&repo);
        repo.cera(&["show", "ASM-load"]).exits(2).says("cera integrate land");
        integrate(&repo, join).ok();
        assert_eq!(["ASM-load", "DEC-table"].map(|id| repo.standing(id)), ["sound"; 2]);
        assert_eq!(tip(&repo, "cera-index") == tip(&repo, "origin/cera-index"), join != "start");
        repo.git(&["push", "origin", "cera-index"]).ok();
        assert_eq!(errors(&repo, &["--history"]), NONE);
    }
}

#[test]
fn indexes_that_do_not_fit_are_not_joined_and_the_advice_works() {
    let repo = grounded();
    let other = colleague(&published(&repo), "other");
    integrate(&other, "promote ASM-S01-001 --as calm --reason Central --land").ok();
    integrate(&other, "land --push").ok();
    integrate(&repo, "promote ASM-S01-001 --as load --reason Central --land").ok();
    fetch(&repo);
    let aside = format!("old-index-{:.7}", tip(&repo, "cera-index"));
    integrate(&repo, "start").exits(1).says("duplicate-id").says(&format!("git branch -m cera-index {aside}`"));
    repo.git(&["branch", "-m", "cera-index", &aside]).ok();
    integrate(&repo, "promote DEC-S02-001 --reason Chosen --land").ok();
    repo.git(&["push", "origin", "cera-index"]).ok();
}
