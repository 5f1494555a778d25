//! An integration whose pull request is open while others work.

use crate::curating::{
    LOAD, NONE, PRIMER, REUSE, SYNTHESIS, by_hand, colleague, errors, fetch, finish, integrate, log_text, logs,
    merge_request, published, refusal, remote, stored, tip,
};
use crate::harness::Repo;
use crate::scenes::{grounded, switch};

const PAGE: &str = "# Primer\n\nOne.\n\nTwo.\n\nThree.\n";

/// A clone whose request promotes `ASM-load`, the remote, a colleague's clone, and the request's branch.
fn requested() -> (Repo, Repo, Repo, String) {
    let repo = grounded();
    integrate(&repo, "start").ok();
    repo.write(PRIMER, PAGE);
    integrate(&repo, "land").ok();
    let bare = published(&repo);
    integrate(&repo, "promote ASM-S01-001 --as load --reason Central").ok();
    let branch = finish(&repo, "--push");
    let other = colleague(&bare, "other");
    (repo, bare, other, branch)
}

fn land_primer(repo: &Repo, from: &str, to: &str) {
    integrate(repo, "start").ok();
    repo.edit(PRIMER, from, to);
    integrate(repo, "land --push").ok();
}

#[test]
fn nothing_is_pushed_unless_asked_and_the_advice_works() {
    let repo = grounded();
    let bare = remote(&repo);
    integrate(&repo, "promote ASM-S01-001 --reason Central").ok();
    let finished = integrate(&repo, "finish --json").ok().says("git push origin main").json();
    assert_eq!(bare.git(&["for-each-ref"]).line(), "");
    repo.git(&["push", "origin", "main"]).ok();
    let follow = |answer: &serde_json::Value| {
        for command in answer["next"].as_array().unwrap() {
            repo.run("sh", &["-c", command.as_str().unwrap()], "").ok();
        }
        assert_eq!(answer["commit"], tip(&bare, answer["branch"].as_str().unwrap()));
    };
    follow(&finished);
    assert_eq!(tip(&bare, "cera-index"), tip(&repo, "cera-index"));

    // After review comments the request is still one commit, with one log.
    integrate(&repo, "promote DEC-S02-001 --reason Asked").ok();
    follow(&integrate(&repo, "finish --json").ok().json());
    let branch = finished["branch"].as_str().unwrap();
    assert_eq!((tip(&bare, &format!("{branch}^")), logs(&bare, branch).len()), (tip(&bare, "cera-index"), 1));
    assert!(["Central", "Asked"].iter().all(|reason| log_text(&bare, branch).contains(reason)));
}

#[test]
fn a_reviewers_commit_is_taken_in_and_logged() {
    for (is_overtaken, is_rebased) in [(false, false), (true, false), (false, true)] {
        let (repo, bare, other, branch) = requested();
        if is_overtaken {
            integrate(&repo, "promote DEC-S02-001 --reason Chosen").ok();
            finish(&repo, "");
        }
        by_hand(&other, &branch, |other| other.edit("entries/ASM-load.md", "- Origin", "- Tags: reviewed\n- Origin"));
        if is_rebased {
            land_primer(&other, "One", "First");
            other.git(&["rebase", "cera-index", &branch]).ok();
        }
        other.git(&["push", "--no-verify", "--force", "origin", &branch]).ok();
        let on_remote = ["--base", "cera-index", "--head", &branch];
        assert_eq!(errors(&bare, &on_remote), ["unlogged-change ASM-load"]);
        repo.edit(PRIMER, "Three", "Third");
        // What has not been fetched is not overwritten.
        if !is_overtaken && !is_rebased {
            integrate(&repo, "finish --push").exits(2).says("the commit is safe");
        }
        fetch(&repo);
        finish(&repo, "--push");
        assert!(stored(&bare, &format!("{branch}:entries/ASM-load.md")).contains("reviewed"));
        assert!(stored(&bare, &format!("{branch}:primer.md")).contains("Third"));
        assert_eq!(errors(&bare, &on_remote), NONE);
    }
}

#[test]
fn a_reviewers_rewording_cascades() {
    let (repo, bare, other, branch) = requested();
    by_hand(&other, &branch, |other| other.edit("entries/ASM-load.md", "is low", "is modest"));
    other.git(&["push", "--no-verify", "origin", &branch]).ok();
    fetch(&repo);
    assert_eq!(refusal(&repo, "finish --reason Reviewed"), [crate::scenes::DUE]);
    integrate(&repo, "assess --all --impact wording --note Same").ok();
    finish(&repo, "--push");
    assert!(log_text(&bare, &branch).contains("ASM-load, from ASM-S01-001: Reviewed"));
}

#[test]
fn a_branch_that_someone_replaced_is_not_overwritten() {
    let (repo, _bare, other, branch) = requested();
    other.git(&["branch", "--no-track", "mine", "cera-index"]).ok();
    by_hand(&other, "mine", |other| other.write("notes.md", "Mine"));
    other.git(&["push", "--force", "origin", &format!("mine:{branch}")]).ok();
    fetch(&repo);
    integrate(&repo, "finish --push").exits(1).says("did not start from this integration");
}

#[test]
fn the_index_may_move_meanwhile() {
    let (repo, bare, other, branch) = requested();
    repo.edit(PRIMER, "Three", "Third");
    land_primer(&other, "One", "First");
    fetch(&repo);
    finish(&repo, "--push");
    assert_eq!(tip(&bare, &format!("{branch}^")), tip(&bare, "cera-index"));
    assert!(stored(&bare, &format!("{branch}:primer.md")).ends_with("First.\n\nTwo.\n\nThird.\n"));

    land_primer(&other, "Three", "Last");
    fetch(&repo);
    integrate(&repo, "finish").exits(1).says("conflict marks").says(PRIMER);
    assert!(repo.read(PRIMER).contains("Third") && repo.read(PRIMER).contains("Last"));
    assert_eq!(refusal(&repo, "finish"), ["malformed"]);
    repo.write(PRIMER, PAGE);
    finish(&repo, "--push");
    merge_request(&bare, &branch, false);
    assert_eq!((errors(&bare, &["--history"]).len(), logs(&bare, "cera-index").len()), (0, 4));
}

#[test]
fn a_promotion_that_someone_else_landed_first_can_be_dropped() {
    let (repo, _bare, other, _) = requested();
    integrate(&other, "promote ASM-S01-001 --as calm --reason First").ok();
    integrate(&other, "land --push").ok();
    fetch(&repo);
    assert_eq!(refusal(&repo, "finish"), ["duplicate-id ASM-load ASM-S01-001"]);
    std::fs::remove_file(repo.dir.join(LOAD)).unwrap();
    integrate(&repo, "promote DEC-S02-001 --reason Chosen --land").ok();
    assert_eq!(errors(&repo, &[]), NONE);
}

#[test]
fn a_merged_request_ends_its_integration_and_later_work_starts_another() {
    for squash in [false, true] {
        let (repo, bare, _, first) = requested();
        integrate(&repo, "promote DEC-S02-001 --as table --reason Chosen").ok();
        merge_request(&bare, &first, squash);
        bare.git(&["branch", "-D", &first]).ok();
        fetch(&repo);
        let second = finish(&repo, "--push");
        assert_ne!(first, second);
        assert_eq!(repo.git(&["log", "-1", "--format=%s", &second]).line(), "Promote DEC-table");
        merge_request(&bare, &second, squash);
        fetch(&repo);
        integrate(&repo, "start").ok().says("was merged").says("Opened an integration");
        integrate(&repo, "finish").exits(1).says("changes nothing");
        assert_eq!(repo.git(&["branch", "--list", "cera-integrate/*"]).line(), "");
        assert_eq!((errors(&repo, &["--history"]).len(), logs(&bare, "cera-index").len()), (0, 3));
    }
}

#[test]
fn finishing_again_does_not_vouch_for_a_premise_that_changed_meanwhile() {
    let repo = grounded();
    integrate(&repo, "start").ok();
    repo.write(SYNTHESIS, REUSE);
    let branch = finish(&repo, "--reason Recurs");
    repo.revise("S01", "is low", "is high", &["--defer", "Later"]).ok();
    let due = ["cascade-due RP-reuse ASM-S01-001"];
    assert_eq!(errors(&repo, &["--base", "cera-index", "--head", &branch]), due);
    assert_eq!(refusal(&repo, "finish"), due);
    repo.edit(SYNTHESIS, "Until", "Unless");
    assert_eq!(refusal(&repo, "finish --reason Reworded"), due);
    integrate(&repo, "assess --all --impact none --note Holds").ok();
    switch(&repo, &["--detach"]);
    integrate(&repo, "land").ok();
    assert_eq!(repo.standing("RP-reuse"), "sound");
}

#[test]
fn a_link_is_pinned_when_a_command_first_sees_it() {
    let repo = grounded();
    integrate(&repo, "start").ok();
    repo.write(SYNTHESIS, REUSE);
    integrate(&repo, "inbox").ok();
    repo.revise("S01", "is low", "is high", &["--defer", "Later"]).ok();
    assert_eq!(refusal(&repo, "finish --reason Recurs"), ["cascade-due RP-reuse ASM-S01-001"]);
}

#[test]
fn a_reason_explains_new_edits_or_else_corrects_the_last_one() {
    let repo = grounded();
    integrate(&repo, "promote ASM-S01-001 --as load --reason Central").ok();
    repo.write(SYNTHESIS, REUSE);
    finish(&repo, "--reason Recurs");
    repo.write(".cera/integration/entries/OQ-when.md", "# OQ-when: When to move?\n- Derives from: ASM-S01-001\n");
    finish(&repo, "--reason Mistyped");
    let log = crate::curating::log_text(&repo, &finish(&repo, "--reason Unsettled"));
    for line in ["ASM-load, from ASM-S01-001: Central", "RP-reuse: Recurs", "OQ-when: Unsettled"] {
        assert!(log.contains(line) && !log.contains("Mistyped"), "{log}");
    }
}
