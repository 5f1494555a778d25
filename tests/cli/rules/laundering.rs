//! The ways to make a due entry read sound without an assessment, none of which may work.

use serde_json::json;

use super::*;

const DROPPED: &str = "link-dropped DEC-S2-001 ASM-S1-001";
const MOVED: &str = "pin-moved DEC-S2-001 ASM-S1-001";
const WITHDRAWN: &str = "- Withdrawn: too slow\n";
const ONCE_MORE: &str = "\n## Next\n\nOnce more.\n";

/// `QUEUE` is due, and nothing rests on it. The second value is a pin of it to `LOAD` as that reads now.
fn debt_in(repo: Repo) -> (Repo, Value) {
    repo.record("S1", "### ASM-1: Load is low", &[]).ok();
    repo.record("S2", &format!("### DEC-1: Use Postgres\n{QUEUE_LINK}"), &[]).ok();
    repo.revise("S1", "low", "high", STAGE).ok();
    repo.commit_unchecked();
    repo.record("S9", &format!("### OQ-1: How high?\n{QUEUE_LINK}"), &[]).ok();
    let mut pin = repo.seal_of("S2").remove(0);
    pin["bind"]["form"] = repo.seal_of("S9")[0]["bind"]["form"].clone();
    (repo, pin)
}

fn debt() -> (Repo, Value) {
    debt_in(Repo::new())
}

/// Makes `line` the whole seal.
fn sealed_with(line: &Value) -> impl FnOnce(String) -> String {
    move |text| format!("{}```jsonl\n{line}\n```\n", text.split_once("```jsonl\n").unwrap().0)
}

#[test]
fn editing_a_due_entry_or_checkpointing_it_again_settles_nothing() {
    let (repo, _) = debt();
    repo.rework("S2", &[], ONCE_MORE, &[]).ok();
    assert_eq!(repo.standing(QUEUE), "due");
    repo.revise("S2", "Postgres", "Postgres 17", &[]).ok();
    assert_eq!(repo.standing(QUEUE), "due");
    repo.revise("S2", "Postgres 17", "Postgres", &[]).ok();
    assert_eq!(repo.owes(), [QUEUE_IS_DUE]);
}

#[test]
fn declaring_a_due_link_from_the_other_end_settles_nothing() {
    let (repo, _) = debt();
    repo.revise("S1", "is high\n", "is high\n- Affects: DEC-S2-001\n", &[]).ok();
    repo.revise("S2", QUEUE_LINK, "", &[]).ok();
    assert_eq!(repo.owes(), [QUEUE_IS_DUE]);
}

#[test]
fn a_due_or_deferred_link_cannot_be_dropped_or_made_related() {
    let (repo, _) = debt();
    for standing in ["due", "deferred"] {
        assert_eq!(repo.standing(QUEUE), standing);
        for to in ["", "- Related: ASM-S1-001\n"] {
            assert_eq!(repo.revise("S2", QUEUE_LINK, to, JSON).errors(), [DROPPED]);
        }
        repo.judge(&[QUEUE], "deferred").ok();
        repo.commit("Put it off").ok();
    }
    let deferred = repo.rework("S2", &[(QUEUE_LINK, "")], &change(LOAD, "DEC-1: deferred. Later."), JSON);
    assert_eq!(deferred.errors(), [DROPPED]);
    repo.rework("S2", &[(QUEUE_LINK, "")], &change(LOAD, "DEC-1: none. It never mattered."), &[]).ok();
    assert_eq!(repo.standing(QUEUE), "sound");
}

#[test]
fn a_settled_link_may_be_dropped() {
    let repo = chain();
    repo.revise("S2", QUEUE_LINK, "", &[]).ok();
    repo.revise("S1", "50 jobs", "900 jobs", &[]).ok();
    assert_eq!(repo.standing(QUEUE), "sound");
}

#[test]
fn a_link_cannot_be_dropped_in_the_draft_that_changes_its_premise() {
    let repo = chain();
    let link = "- Affects: DEC-S2-001\n";
    repo.record("S4", &format!("### ASM-1: Disks are slow\n{link}"), &[]).ok();
    let both = repo.rework("S4", &[(link, ""), ("slow", "fast")], "", JSON);
    assert_eq!(both.errors(), ["link-dropped DEC-S2-001 ASM-S4-001"]);
}

#[test]
fn an_open_challenge_cannot_be_taken_back() {
    let repo = chain();
    let link = "- Challenges: DEC-S2-001\n";
    repo.record("S4", &format!("### OQ-1: Do locks pile up?\n{link}"), &["--defer", "Later"]).ok();
    assert_eq!(repo.revise("S4", link, "", JSON).errors(), ["link-dropped DEC-S2-001 OQ-S4-001"]);
}

#[test]
fn withdrawing_and_reviving_neither_sheds_a_link_nor_pins_it_anew() {
    let (repo, _) = debt();
    repo.revise("S2", QUEUE_LINK, WITHDRAWN, &[]).ok();
    assert_eq!(repo.revise("S2", WITHDRAWN, "", JSON).errors(), [DROPPED]);
    assert_eq!(repo.revise("S2", WITHDRAWN, QUEUE_LINK, JSON).errors(), [QUEUE_IS_DUE]);
}

#[test]
fn withdrawing_and_reviving_does_not_shed_a_retracted_source() {
    let repo = Repo::new();
    let link = "- Derives from: \"the old manual\"\n";
    repo.record("S1", &format!("### DEC-1: Use Postgres\n{link}"), &[]).ok();
    repo.record("S2", "### ERR-1: It was wrong\n- Retracts: \"the old manual\"", STAGE).ok();
    repo.commit_unchecked();
    repo.revise("S1", link, WITHDRAWN, &[]).ok();
    assert_eq!(repo.revise("S1", WITHDRAWN, "", JSON).errors(), ["link-dropped DEC-S1-001 the old manual"]);
}

#[test]
fn a_pin_edited_in_place_is_void() {
    let (repo, pin) = debt();
    let path = repo.last_map("S2");
    repo.write(&path, sealed_with(&pin)(repo.read(&path)));
    repo.commit("Move the pin").exits(1);
    assert!(repo.pending().contains(&"immutable".to_owned()));
    assert_eq!(repo.standing(QUEUE), "due");
}

#[test]
fn an_edited_cascade_note_is_void() {
    let (repo, _) = debt();
    let answer = repo.judge(&[QUEUE, "--json"], "deferred").ok().json();
    repo.edit(answer["cascade_note"]["path"].as_str().unwrap(), "\"deferred\"", "\"none\"");
    assert_eq!(repo.owes(), [QUEUE_IS_DUE, "immutable"]);
}

#[test]
fn a_pin_moved_in_a_later_checkpoint_counts_for_nothing() {
    let (repo, pin) = debt();
    repo.rework("S2", &[], ONCE_MORE, STAGE).ok();
    repo.forge("S2", sealed_with(&pin));
    assert_eq!(repo.pending(), [MOVED]);
    assert_eq!(repo.owes(), [QUEUE_IS_DUE, MOVED]);
}

#[test]
fn a_pin_in_an_unrelated_record_counts_for_nothing() {
    let (repo, pin) = debt();
    repo.revise("S1", "is high\n", "is high\n- Affects: OQ-S9-001\n", STAGE).ok();
    repo.forge("S1", sealed_with(&pin));
    assert_eq!(repo.pending(), [MOVED]);
    assert_eq!(repo.standing(QUEUE), "due");
}

#[test]
fn a_pin_moved_by_replacing_a_record_that_has_not_landed_is_refused() {
    let repo = Repo::new();
    repo.git(&["switch", "--create", "topic"]).ok();
    let (repo, pin) = debt_in(repo);
    repo.forge("S2", sealed_with(&pin));
    assert_eq!(repo.pending(), [MOVED]);
    repo.judge(&[QUEUE], "none").ok();
    repo.commit("Assess it after all").ok();
}

#[test]
fn a_pin_that_claims_to_follow_a_settled_text_is_checked() {
    let (repo, mut pin) = debt();
    pin["bind"]["after"] = json!([QUEUE, pin["bind"]["text"]]);
    repo.rework("S2", &[], ONCE_MORE, STAGE).ok();
    repo.forge("S2", sealed_with(&pin));
    assert_eq!(repo.standing(QUEUE), "due");
    // This text of another entry is settled against the premise, but is no forerunner of ours.
    pin["bind"]["after"] = json!(["OQ-S9-001", repo.seal_of("S9")[0]["bind"]["text"]]);
    repo.forge("S2", sealed_with(&pin));
    assert_eq!(repo.standing(QUEUE), "due");
}

#[test]
fn a_verdict_without_a_note_or_a_logical_one_without_a_revision_counts_for_nothing() {
    let (repo, mut pin) = debt();
    repo.rework("S2", &[], ONCE_MORE, STAGE).ok();
    for (impact, note, standing) in [("none", " ", "due"), ("logical", "Too many.", "due"), ("none", "Fine.", "sound")]
    {
        pin["bind"]["verdict"] = json!({ "impact": impact, "note": note, "by": "Someone" });
        repo.forge("S2", sealed_with(&pin));
        assert_eq!(repo.standing(QUEUE), standing, "{impact}: {note}");
    }
}

#[test]
fn the_gate_catches_a_link_or_an_entry_that_was_dropped_by_hand() {
    let (repo, _) = debt();
    repo.rework("S2", &[], ONCE_MORE, STAGE).ok();
    repo.forge("S2", |text| text.replace(QUEUE_LINK, ""));
    assert_eq!(repo.pending(), [DROPPED]);
    repo.forge("S2", |text| text.replace("### DEC-S2-001: Use Postgres\n", ""));
    assert_eq!(repo.pending(), ["entry-dropped DEC-S2-001"]);
    assert_eq!(repo.standing(QUEUE), "due");
}

#[test]
fn dropping_a_link_by_hand_and_making_it_again_is_caught_on_the_way_to_trunk() {
    let (repo, _) = debt();
    repo.git(&["switch", "--create", "topic"]).ok();
    repo.rework("S2", &[], ONCE_MORE, STAGE).ok();
    repo.forge("S2", |text| text.replace(QUEUE_LINK, ""));
    repo.commit_unchecked();
    repo.revise("S2", "Postgres\n", &format!("Postgres\n{QUEUE_LINK}"), &[]).ok();
    assert_eq!(repo.cera(&["check", "--base", "main", "--json"]).errors(), [MOVED]);
    repo.judge(&[QUEUE], "none").ok();
    repo.commit("Assess it after all").ok();
    repo.cera(&["check", "--base", "main"]).ok();
}

#[test]
fn a_link_dropped_on_one_branch_and_deferred_on_trunk_is_assessed_where_they_meet() {
    let repo = chain();
    repo.in_parallel(
        || repo.revise("S2", QUEUE_LINK, "", &[]),
        || repo.revise("S1", "50 jobs", "900 jobs", &["--defer", "Later"]),
    );
    repo.merge_topic().exits(1).says("cera assess DEC-S2-001 --premise ASM-S1-001");
    assert_eq!(repo.pending(), [DROPPED]);
    repo.judge(&[QUEUE, "--premise", LOAD], "none").ok();
    repo.commit("Merge").ok();
}
