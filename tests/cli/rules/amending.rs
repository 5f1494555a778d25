//! `checkpoint --amend` replaces a record, and moves no pin.

use super::*;

const AMEND: &[&str] = &["--amend"];
const AMEND_JSON: &[&str] = &["--amend", "--json"];
const AMEND_LATER: &[&str] = &["--amend", "--defer", "Later"];

fn unlanded_chain() -> Repo {
    let repo = Repo::new();
    repo.git(&["switch", "--create", "topic"]).ok();
    chain_in(repo)
}

#[test]
fn only_a_checkpoint_that_has_not_reached_trunk_can_be_amended() {
    assert_eq!(chain().revise("S3", "twice", "again", AMEND_JSON).errors(), ["immutable"]);
    let repo = unlanded_chain();
    let old = repo.last_map("S3");
    repo.revise("S3", "twice", "again", AMEND).ok();
    assert!(!repo.dir.join(old).exists() && repo.last_map("S3").contains("S3-V01-"));
    assert_eq!(repo.standing(HANDLERS), "sound");
}

#[test]
fn amending_a_premise_cascades_and_shows_the_lost_wording() {
    let refused = unlanded_chain().revise("S1", "50 jobs", "900 jobs", AMEND_JSON);
    assert_eq!(refused.errors(), [QUEUE_IS_DUE]);
    refused.says("We see 50 jobs");
}

#[test]
fn amending_a_due_entry_settles_nothing_and_sheds_no_link() {
    let repo = unlanded_chain();
    repo.revise("S1", "50 jobs", "900 jobs", STAGE).ok();
    repo.commit_unchecked();
    repo.rework("S2", &[], "\n## Next\n\nOnce more.\n", AMEND).ok();
    assert_eq!(repo.standing(QUEUE), "due");
    repo.revise("S2", "Row locks", "Locks", AMEND_LATER).ok();
    assert_eq!(repo.standing(QUEUE), "due");
    assert_eq!(repo.revise("S2", QUEUE_LINK, "", AMEND_JSON).errors(), ["link-dropped DEC-S2-001 ASM-S1-001"]);
}

#[test]
fn amending_an_assessed_entry_keeps_it_sound() {
    let repo = unlanded_chain();
    let answer = change(QUEUE, "RP-S3-001: none. Any queue.");
    repo.record("S4", &format!("### DEC-1: Use Kafka\n- Supersedes: {QUEUE}\n{answer}"), &[]).ok();
    repo.record("S5", "### ASM-1: Workers crash\n- Affects: RP-S3-001", &[]).ok();
    repo.revise("S3", "twice", "again", AMEND).ok();
    repo.revise("S3", "again", "once more", AMEND).ok();
    assert_eq!(repo.standing(HANDLERS), "sound");
}

#[test]
fn an_amendment_keeps_the_assessments_that_it_repeats_and_no_others() {
    let repo = unlanded_chain();
    repo.rework("S1", &[("50 jobs", "60 jobs")], &change(LOAD, "DEC-S2-001: none. Still low."), &[]).ok();
    repo.rework("S1", &[], "\n## Next\n\nMeasure again.\n", AMEND).ok();
    assert_eq!(repo.standing(QUEUE), "sound");
    assert_eq!(repo.revise("S1", "60 jobs", "900 jobs", AMEND_JSON).errors(), [QUEUE_IS_DUE]);
    let section = "### Change: ASM-S1-001\n\n- DEC-S2-001: none. Still low.";
    assert_eq!(repo.revise("S1", section, "", AMEND_JSON).errors(), [QUEUE_IS_DUE]);
}

#[test]
fn amending_after_a_merge_does_not_borrow_an_assessment_of_the_earlier_text() {
    let repo = chain();
    repo.in_parallel(
        || repo.revise("S3", "twice", "again", &[]),
        || repo.rework("S2", &[("Postgres", "Kafka")], &change(QUEUE, "RP-S3-001: none. Any queue."), &[]),
    );
    repo.git(&["switch", "topic"]).ok();
    repo.git(&["merge", "--no-verify", "--no-edit", "main"]).ok();
    repo.rework("S3", &[], "\n## Next\n\nOnce more.\n", AMEND).ok();
    assert_eq!(repo.standing(HANDLERS), "due");
}

#[test]
fn amending_a_premise_does_not_vouch_for_a_text_that_it_never_met() {
    let repo = chain();
    repo.in_parallel(
        || repo.record("S4", "### ASM-1: Workers crash\n- Affects: RP-S3-001", &[]),
        || repo.revise("S3", "twice", "again", &[]),
    );
    repo.git(&["switch", "topic"]).ok();
    repo.git(&["merge", "--no-verify", "--no-edit", "main"]).ok();
    repo.rework("S4", &[], "\n## Next\n\nOnce more.\n", AMEND).ok();
    assert_eq!(repo.owes(), ["cascade-due RP-S3-001 ASM-S4-001"]);
}

#[test]
fn a_carried_assessment_of_an_older_premise_does_not_let_a_link_go() {
    let repo = unlanded_chain();
    repo.revise("S1", "50 jobs", "60 jobs", &["--defer", "Later"]).ok();
    repo.rework("S2", &[], &change(LOAD, "DEC-1: none. Still low."), &[]).ok();
    repo.revise("S1", "60 jobs", "900 jobs", &["--defer", "Later"]).ok();
    repo.revise("S2", QUEUE_LINK, "", AMEND).exits(1).says("in the same draft");
}
