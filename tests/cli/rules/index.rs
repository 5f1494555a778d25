//! The rules where the index takes part, and on branches that lack what it was written from.

use super::*;
use crate::curating::{SYNTHESIS, integrate};
use crate::scenes::switch;

const LATER: &[&str] = &["--defer", "Later"];

fn synthesise(repo: &Repo, links: &str) {
    integrate(repo, "start").ok();
    repo.write(SYNTHESIS, format!("# RP-reuse: Reuse what runs\n{links}\n"));
    integrate(repo, "land --reason Recurs").ok();
}

#[test]
fn a_promoted_entry_is_in_doubt_where_its_origin_is_missing() {
    let repo = Repo::new();
    repo.record("S1", "### ASM-1: Load is low", &[]).ok();
    repo.git(&["branch", "old"]).ok();
    repo.record("S2", &format!("### DEC-1: Use Postgres\n{QUEUE_LINK}"), &[]).ok();
    integrate(&repo, "promote DEC-S2-001 --as queue --reason Central --land").ok();
    switch(&repo, &["old"]);
    repo.revise("S1", "low", "high", &[]).ok();
    assert_eq!(repo.standing("DEC-queue"), "in-doubt");
    assert!(!repo.cera(&["show", "DEC-queue"]).ok().stdout.contains("because of"));
    assert_eq!(repo.owes(), NOTHING);
}

#[test]
fn an_entry_that_gave_way_is_in_doubt_where_its_successor_is_missing() {
    for link in ["Supersedes", "Retracts"] {
        let repo = chain();
        integrate(&repo, "promote RP-S3-001 --as handlers --reason Central --land").ok();
        repo.git(&["branch", "old"]).ok();
        repo.record("S4", &format!("### RP-1: Jobs run once\n- {link}: {HANDLERS}"), &[]).ok();
        integrate(&repo, "promote RP-handlers --reason Agreed --land").ok();
        switch(&repo, &["old"]);
        assert_eq!(repo.standings([QUEUE, "RP-handlers"]), ["sound", "in-doubt"], "{link}");
        assert_eq!(repo.owes(), NOTHING);
    }
}

#[test]
fn a_merge_that_brings_what_the_index_saw_reports_what_falls_due() {
    let repo = Repo::new();
    repo.record("S1", "### ASM-1: Load is low", &[]).ok();
    repo.git(&["branch", "old"]).ok();
    repo.revise("S1", "low", "high", &[]).ok();
    synthesise(&repo, QUEUE_LINK);
    repo.revise("S1", "high", "low", STAGE).ok();
    repo.commit_unchecked();
    switch(&repo, &["old"]);
    assert_eq!(repo.standing("RP-reuse"), "in-doubt");
    let merged = repo.cera(&["check", "--json", "--base", "old", "--head", "main"]);
    assert_eq!(merged.errors(), ["cascade-due RP-reuse ASM-S1-001"]);
}

#[test]
fn overruling_a_successor_hands_its_challenges_back() {
    for promoted_too in [false, true] {
        let repo = Repo::new();
        repo.record("S1", "### ASM-1: Load is low", &[]).ok();
        integrate(&repo, "promote ASM-S1-001 --as load --reason Central --land").ok();
        repo.record("S2", "### OQ-1: Is it?\n- Challenges: ASM-load", LATER).ok();
        repo.record("S3", "### ASM-1: Load is high\n- Supersedes: ASM-load", LATER).ok();
        assert_eq!(repo.standing("ASM-S3-001"), "deferred");
        integrate(&repo, "decline ASM-load --reason Spike").ok();
        if promoted_too {
            integrate(&repo, "promote ASM-S3-001 --as peak --reason Peaks").ok();
        }
        integrate(&repo, "land").ok();
        assert_eq!(repo.standings(["ASM-load", "ASM-S3-001"]), ["deferred", "sound"]);
    }
}

#[test]
fn an_old_branch_owes_nothing_for_a_wording_that_the_index_replaced_twice() {
    let repo = Repo::new();
    repo.record("S1", "### ASM-1: Load is low", &[]).ok();
    repo.git(&["branch", "old"]).ok();
    repo.revise("S1", "low", "high", &[]).ok();
    synthesise(&repo, "- Supersedes: ASM-S1-001");
    integrate(&repo, "start").ok();
    repo.write(".cera/integration/entries/RP-more.md", "# RP-more: Reuse more\n- Supersedes: RP-reuse\n");
    integrate(&repo, "land --reason Wider").ok();
    assert_eq!(repo.standing("RP-more"), "sound");
    switch(&repo, &["old"]);
    assert_eq!(repo.standing("RP-more"), "in-doubt");
    assert_eq!(repo.owes(), NOTHING);
}

#[test]
fn another_entrys_old_wording_does_not_count_as_seen() {
    let repo = Repo::new();
    repo.record("S1", "### ASM-1: Load is high", &[]).ok();
    integrate(&repo, "promote ASM-S1-001 --as peak --reason Central --land").ok();
    repo.git(&["branch", "old"]).ok();
    repo.record("S2", "### ASM-1: Load is high", &[]).ok();
    synthesise(&repo, "- Derives from: ASM-S2-001");
    repo.revise("S2", "high", "low", LATER).ok();
    integrate(&repo, "promote ASM-S2-001 --as load --reason Measured").ok();
    repo.edit(".cera/integration/entries/ASM-peak.md", "is high", "peaks");
    integrate(&repo, "land --reason Plainer").ok();
    switch(&repo, &["old"]);
    assert_eq!(repo.standing("RP-reuse"), "in-doubt");
    assert_eq!(repo.owes(), NOTHING);
}

#[test]
fn a_withdrawn_synthesis_cannot_shed_a_link() {
    let repo = chain();
    synthesise(&repo, &format!("- Derives from: {QUEUE}, {HANDLERS}"));
    integrate(&repo, "start").ok();
    repo.write(SYNTHESIS, format!("# RP-reuse: Reuse what runs\n- Derives from: {QUEUE}\n- Withdrawn: for now\n"));
    integrate(&repo, "land --reason Unsure").exits(1).says(&format!("lost its link to {HANDLERS}"));
}
