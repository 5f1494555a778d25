//! Fingerprints, cascade entries, pins, and what falls due.

use super::*;

#[test]
fn whatever_changes_the_claim_cascades() {
    let repo = chain();
    let edits = [
        ("x > 5", "x < 5"),
        ("Load is low", "Never assume that load is low"),
        ("We see", "we see"),
        ("always.", "always?"),
        ("50 jobs", "`50` jobs"),
        ("is low\n", "is low\n- Confidence: provisional\n"),
        ("is low\n", "is low\n- Measured on: a quiet Sunday\n"),
    ];
    for (from, to) in edits {
        assert_eq!(repo.revise("S1", from, to, JSON).exits(1).errors(), [QUEUE_IS_DUE], "{to}");
    }
    let negated = repo.revise("S2", "Use Postgres", "Never use Postgres", JSON).exits(1);
    assert_eq!(negated.errors(), ["cascade-due RP-S3-001 DEC-S2-001"]);
}

#[test]
fn link_targets_and_the_spacing_of_code_are_part_of_the_claim() {
    let repo = Repo::new();
    let premise = "### ASM-1: Limits\n\nSee [the limits](https://example.com/v1).\n\n```\nif a:\n  b\n```";
    repo.record("S1", premise, &[]).ok();
    repo.record("S2", &format!("### DEC-1: Use Postgres\n{QUEUE_LINK}"), &[]).ok();
    for (from, to) in [("/v1", "/v2"), ("\n  b", "\nb")] {
        assert_eq!(repo.revise("S1", from, to, JSON).errors(), [QUEUE_IS_DUE], "{to}");
    }
}

#[test]
fn layout_links_and_labels_do_not_cascade() {
    let repo = chain();
    let labels = "is low\n- Tags: load\n- Weight: pivotal\n- Attribution: human\n- Cross-pollination: billing\n";
    repo.revise("S1", "is low\n", labels, &[]).ok();
    repo.revise("S1", "is low\n", "is low\n- Derives from: https://example.com/metrics\n", &[]).ok();
    repo.revise("S1", "We see 50 jobs a second,", "- We   see 50\r\n  jobs a second,", &[]).ok();
    repo.revise("S1", "- We", "* We", &[]).ok();
    assert_eq!(repo.standings([QUEUE, HANDLERS]), ["sound", "sound"]);
}

#[test]
fn only_direct_dependants_are_due_and_the_rest_are_in_doubt() {
    let repo = staged_change();
    assert_eq!(repo.standings([LOAD, QUEUE, HANDLERS]), ["sound", "due", "in-doubt"]);
    assert_eq!(repo.pending(), [QUEUE_IS_DUE]);
    repo.commit("Raise the load").exits(1).says("900").says("cera assess DEC-S2-001 --premise ASM-S1-001");
}

#[test]
fn none_and_wording_stop_the_cascade() {
    for impact in ["none", "wording"] {
        let repo = chain();
        let answer = change(LOAD, &format!("{QUEUE}: {impact}. Still far below the limit."));
        repo.rework("S1", &[("50 jobs", "60 jobs")], &answer, &[]).ok();
        assert_eq!(repo.standings([QUEUE, HANDLERS]), ["sound", "sound"]);
        assert_eq!(
            repo.seal_of("S1")[0]["bind"]["verdict"]["by"].as_str().map(|by| by.contains("Test Author")),
            Some(true)
        );
    }
}

#[test]
fn a_cascade_entry_needs_a_note_and_a_link() {
    let repo = chain();
    let edit = [("50 jobs", "60 jobs")];
    repo.rework("S1", &edit, &change(LOAD, "DEC-S2-001: none."), &[]).exits(1).says("has no note");
    repo.rework("S1", &edit, &change(LOAD, "RP-S3-001: none. Fine."), &[]).exits(1).says("does not rest on");
}

#[test]
fn a_carried_cascade_entry_keeps_its_fingerprints() {
    let repo = chain();
    repo.rework("S1", &[("50 jobs", "60 jobs")], &change(LOAD, "DEC-S2-001: none. Still low."), &[]).ok();
    let again = repo.revise("S1", "60 jobs", "900 jobs", JSON).exits(1);
    assert_eq!(again.errors(), [QUEUE_IS_DUE]);
    again.says("does not count now");
    repo.rework("S1", &[("60 jobs", "900 jobs"), ("Still low.", "Postgres copes with 900.")], "", &[]).ok();
    assert_eq!(repo.standing(QUEUE), "sound");
}

#[test]
fn a_cascade_entry_counts_though_a_later_checkpoint_leaves_it_out() {
    let repo = chain();
    repo.rework("S1", &[("50 jobs", "60 jobs")], &change(LOAD, "DEC-S2-001: none. Still low."), &[]).ok();
    repo.revise("S1", "### Change: ASM-S1-001\n\n- DEC-S2-001: none. Still low.", "", &[]).ok();
    assert_eq!(repo.standing(QUEUE), "sound");
}

#[test]
fn logical_needs_a_change_which_cascades_in_its_turn() {
    let repo = old_debt();
    let answer = change(LOAD, "DEC-S2-001: logical. Too many jobs.");
    repo.rework("S2", &[], &answer, &[]).exits(1).says("left as it was");
    let revised = repo.rework("S2", &[("Use Postgres", "Use Kafka")], &answer, &["--no-commit", "--json"]).ok();
    assert_eq!(revised.errors(), ["cascade-due RP-S3-001 DEC-S2-001"]);
    assert_eq!(repo.standings([QUEUE, HANDLERS]), ["sound", "due"]);
}

#[test]
fn logical_may_go_with_superseding_retracting_or_withdrawing() {
    let answers =
        change(LOAD, "DEC-S2-001: logical. Too many jobs.") + "### Change: DEC-S2-001\n- RP-S3-001: none. Any queue.";
    for (link, state) in [("Supersedes", "superseded"), ("Retracts", "retracted")] {
        let repo = old_debt();
        repo.record("S4", &format!("### DEC-1: Not Postgres\n- {link}: {QUEUE}\n{QUEUE_LINK}{answers}"), &[]).ok();
        assert_eq!(repo.standings([QUEUE, "DEC-S4-001", HANDLERS]), [state, "sound", "sound"]);
    }
    let repo = old_debt();
    repo.rework("S2", &[(QUEUE_LINK, "- Withdrawn: too slow\n")], &answers, &[]).ok();
    assert_eq!(repo.standings([QUEUE, HANDLERS]), ["retracted", "sound"]);
}

#[test]
fn a_deferral_passes_the_gate_until_strict_and_another_impact_closes_it() {
    let repo = chain();
    repo.revise("S1", "50 jobs", "900 jobs", &["--defer", " "]).exits(2);
    repo.revise("S1", "50 jobs", "900 jobs", &["--defer", "Needs a load test"]).ok();
    assert_eq!(repo.standings([QUEUE, HANDLERS]), ["deferred", "in-doubt"]);
    repo.cera(&["check"]).ok();
    let strict = repo.cera(&["check", "--strict", "--json"]).exits(1);
    assert_eq!(strict.errors(), ["cascade-deferred DEC-S2-001 ASM-S1-001"]);
    repo.judge(&[QUEUE], "none").ok();
    repo.cera(&["check", "--strict"]).ok();
    assert_eq!(repo.standings([QUEUE, HANDLERS]), ["sound", "sound"]);
}

#[test]
fn a_deferral_covers_only_the_texts_that_it_met() {
    let repo = chain();
    repo.revise("S1", "50 jobs", "900 jobs", &["--defer", "Later"]).ok();
    assert_eq!(repo.revise("S1", "900 jobs", "950 jobs", JSON).errors(), [QUEUE_IS_DUE]);
    assert!(repo.revise("S2", "Row locks", "Locks", JSON).errors().contains(&QUEUE_IS_DUE.to_owned()));
    repo.revise("S1", "900 jobs", "950 jobs", &["--defer", "Later"]).ok();
    assert_eq!(repo.standing(QUEUE), "deferred");
}

#[test]
fn defer_takes_only_what_this_draft_makes_due() {
    let repo = old_debt();
    repo.record("S4", "### DISC-1: Jobs never repeat\n- Challenges: RP-S3-001", &["--defer", "Later"]).ok();
    assert_eq!(repo.standings([QUEUE, HANDLERS]), ["due", "deferred"]);
}

#[test]
fn a_revised_entry_stays_sound_where_it_was_settled() {
    let repo = chain();
    repo.revise("S3", "may run twice", "may run again", &[]).ok();
    repo.revise("S3", "may run again", "can run again", &[]).ok();
    assert_eq!(repo.standing(HANDLERS), "sound");
}

#[test]
fn revising_both_ends_in_one_draft_still_needs_a_cascade_entry() {
    let repo = Repo::new();
    repo.record("S1", "### ASM-1: Load is low\n\n### DEC-1: Use Postgres\n- Derives from: ASM-1", &[]).ok();
    let edits = [("is low", "is high"), ("Postgres", "Kafka")];
    assert_eq!(repo.rework("S1", &edits, "", JSON).errors(), ["cascade-due DEC-S1-001 ASM-S1-001"]);
    repo.rework("S1", &edits, &change("ASM-1", "DEC-1: logical. Too many jobs."), &[]).ok();
    assert_eq!(repo.standing("DEC-S1-001"), "sound");
}

#[test]
fn a_premise_that_changes_back_is_owed_nothing() {
    let repo = old_debt();
    repo.revise("S1", "900 jobs", "50 jobs", &[]).ok();
    assert_eq!(repo.standings([QUEUE, HANDLERS]), ["sound", "sound"]);
}

#[test]
fn an_assessment_of_one_text_says_nothing_of_a_parallel_revision() {
    let repo = chain();
    repo.in_parallel(
        || repo.rework("S2", &[("Row locks", "Table locks")], &change(QUEUE, "RP-S3-001: none. Any lock."), &[]),
        || repo.rework("S1", &[("50 jobs", "900 jobs")], &change(LOAD, "DEC-S2-001: none. Row locks cope."), &[]),
    );
    repo.merge_topic().exits(1);
    assert_eq!(repo.pending(), [QUEUE_IS_DUE]);
    repo.judge(&["--all"], "none").ok();
    repo.commit("Merge").ok();
}

#[test]
fn old_debt_never_blocks_unrelated_work_but_a_further_change_does() {
    let repo = old_debt();
    repo.write("notes.txt", "unrelated");
    repo.commit("Unrelated code").ok();
    repo.record("S4", "### DEC-1: Retry thrice\n- Derives from: DEC-S2-001", &[]).ok();
    repo.rework("S1", &[], "\n### ASM-2: Tenants are few\n", &[]).ok();
    repo.cera(&["check", "--base", "HEAD~3"]).ok();
    assert_eq!(repo.standing("DEC-S4-001"), "in-doubt");
    assert_eq!(repo.owes(), [QUEUE_IS_DUE]);
    assert_eq!(repo.revise("S1", "900 jobs", "950 jobs", JSON).errors(), [QUEUE_IS_DUE]);
}

#[test]
fn validation_writes_and_settles_nothing() {
    let repo = old_debt();
    for args in [&["check"][..], &["check", "--strict"], &["check", "--staged"], &["status"], &["show", QUEUE]] {
        repo.cera(args);
    }
    repo.rework("S2", &[], &change(LOAD, "DEC-S2-001: none. Fine."), &["--dry-run"]).ok();
    assert_eq!(repo.git(&["status", "--porcelain"]).ok().stdout, "");
    assert_eq!(repo.owes(), [QUEUE_IS_DUE]);
}
