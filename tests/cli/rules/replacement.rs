//! Current form, replacement, withdrawal and divergence.

use super::*;

const LATER: &[&str] = &["--defer", "Later"];

fn successor(of: &str, title: &str) -> String {
    format!("### ASM-1: {title}\n- Supersedes: {of}\n")
}

fn stands() -> String {
    change(LOAD, "DEC-S2-001: none. Postgres copes.")
}

#[test]
fn a_premise_is_followed_through_every_successor() {
    let repo = chain();
    repo.record("S4", &(successor(LOAD, "Load is middling") + &stands()), &[]).ok();
    assert_eq!(repo.standings([LOAD, QUEUE]), ["superseded", "sound"]);
    assert_eq!(repo.revise("S4", "middling", "rising", JSON).errors(), [QUEUE_IS_DUE]);
    let third = successor("ASM-S4-001", "Load is high");
    assert_eq!(repo.record("S5", &third, JSON).errors(), [QUEUE_IS_DUE]);
    // The line may name the successor that changed, in place of the declared premise.
    repo.record("S5", &(third + &change("ASM-1", "DEC-S2-001: none. It copes.")), &[]).ok();
    assert_eq!(repo.standing(QUEUE), "sound");
}

#[test]
fn after_a_split_each_part_is_a_premise() {
    let repo = chain();
    let parts = successor(LOAD, "Reads are few") + "### ASM-2: Writes are rare\n- Supersedes: ASM-S1-001\n";
    repo.record("S4", &(parts + &stands()), &[]).ok();
    assert_eq!(repo.owes(), NOTHING);
    for (from, to) in [("few", "many"), ("rare", "common")] {
        assert_eq!(repo.revise("S4", from, to, JSON).errors(), [QUEUE_IS_DUE]);
    }
    assert_eq!(repo.record("S5", "### ERR-1: Wrong\n- Retracts: ASM-S4-002", JSON).errors(), [QUEUE_IS_DUE]);
    let third = "\n## More\n\n### ASM-3: Deletes never happen\n- Supersedes: ASM-S1-001\n";
    assert_eq!(repo.rework("S4", &[], third, JSON).errors(), [QUEUE_IS_DUE]);
}

#[test]
fn a_retraction_cascades_and_outlives_the_entry_that_made_it() {
    let repo = chain();
    let retraction = "### ERR-1: The meter was broken\n- Retracts: ASM-S1-001\n";
    repo.record("S4", retraction, &[]).exits(1).says("was retracted by ERR-S4-001");
    repo.record("S4", &(retraction.to_owned() + &stands()), &[]).ok();
    repo.record("S5", "### ERR-1: It worked\n- Retracts: ERR-S4-001", &[]).ok();
    assert_eq!(repo.standings([LOAD, "ERR-S4-001", QUEUE]), ["retracted", "retracted", "sound"]);
}

#[test]
fn retracting_a_successor_does_not_bring_back_what_it_replaced() {
    let repo = chain();
    repo.record("S4", &(successor(LOAD, "Load is high") + &stands()), &[]).ok();
    repo.record("S5", "### ERR-1: Wrong\n- Retracts: ASM-S4-001", STAGE).ok();
    assert_eq!(repo.standings([LOAD, QUEUE]), ["superseded", "due"]);
}

#[test]
fn withdrawal_cascades_and_an_entry_cannot_simply_go() {
    let repo = chain();
    let withdrawn = repo.revise("S1", "is low\n", "is low\n- Withdrawn: never measured\n", JSON);
    assert_eq!(withdrawn.errors(), [QUEUE_IS_DUE]);
    withdrawn.says("was withdrawn").says("never measured");
    let dropped = repo.revise("S1", "### ASM-S1-001", "### ASM-2", JSON);
    assert_eq!(dropped.errors(), ["entry-dropped ASM-S1-001"]);
}

#[test]
fn a_revived_entry_picks_up_where_it_was() {
    let repo = chain();
    repo.revise("S3", "idempotent\n", "idempotent\n- Withdrawn: not needed\n", &[]).ok();
    repo.rework("S3", &[("- Withdrawn: not needed\n", ""), ("run twice", "run again")], "", &[]).ok();
    assert_eq!(repo.standing(HANDLERS), "sound");
}

#[test]
fn a_new_link_to_another_sessions_retired_entry_is_refused_with_the_successor() {
    let repo = chain();
    repo.record("S4", &(successor(LOAD, "Load is high") + &stands()), &[]).ok();
    for link in ["Derives from", "Affects", "Challenges", "Supersedes", "Retracts"] {
        let late = repo.record("S5", &format!("### DEC-1: One worker\n- {link}: {LOAD}"), JSON);
        assert_eq!(late.errors(), ["retired-premise DEC-S5-001 ASM-S1-001"], "{link}");
        late.says("superseded by ASM-S4-001");
    }
    repo.record("S5", "### DEC-1: One worker\n- Related: ASM-S1-001", &[]).ok();
}

#[test]
fn a_link_is_pinned_to_the_text_that_it_names_and_not_to_a_successor() {
    let repo = Repo::new();
    let body = "### ASM-1: Load is low\n\n### DEC-1: Use Postgres\n- Derives from: ASM-1\n\n\
                ### ASM-2: Load is high\n- Supersedes: ASM-1";
    assert_eq!(repo.record("S1", body, JSON).errors(), ["cascade-due DEC-S1-001 ASM-S1-001"]);
}

#[test]
fn deriving_from_what_one_retires_is_history() {
    for link in ["Supersedes", "Retracts"] {
        let repo = Repo::new();
        repo.record("S1", "### ASM-1: Load is low", &[]).ok();
        repo.record("S2", &format!("### ASM-1: Load is high\n- {link}: {LOAD}\n{QUEUE_LINK}"), &[]).ok();
        repo.revise("S2", "high", "very high", &[]).ok();
        assert_eq!(repo.standing("ASM-S2-001"), "sound");
    }
}

#[test]
fn only_a_question_can_be_resolved() {
    let repo = chain();
    repo.record("S4", "### OQ-1: How many workers?", &[]).ok();
    repo.record("S5", "### DEC-1: Four\n- Resolves: ASM-S1-001", &[]).exits(1).says("no open question");
    repo.record("S5", "### DEC-1: Four\n- Resolves: OQ-S4-001", &[]).ok();
    assert_eq!(repo.standing("OQ-S4-001"), "superseded");
}

#[test]
fn a_successor_is_due_if_a_parallel_branch_revises_or_retracts_what_it_replaced() {
    let revise = |repo: &Repo| repo.revise("S1", "low", "tiny", &[]);
    let retract = |repo: &Repo| repo.record("S3", "### ERR-1: Wrong\n- Retracts: ASM-S1-001", &[]);
    for meanwhile in [revise, retract] {
        let repo = Repo::new();
        repo.record("S1", "### ASM-1: Load is low", &[]).ok();
        repo.in_parallel(|| repo.record("S2", &successor(LOAD, "Load is high"), &[]), || meanwhile(&repo));
        repo.merge_topic().exits(1);
        assert_eq!(repo.pending(), ["cascade-due ASM-S2-001 ASM-S1-001"]);
        assert_eq!(repo.standing(LOAD), "superseded");
        repo.judge(&["--all"], "none").ok();
        repo.commit("Merge").ok();
    }
}

#[test]
fn a_parallel_change_reaches_the_last_successor_in_a_line() {
    let revise = |repo: &Repo| repo.revise("S1", "low", "tiny", &[]);
    let retract = |repo: &Repo| repo.record("S9", "### ERR-1: Wrong\n- Retracts: ASM-S1-001", &[]);
    for meanwhile in [revise, retract] {
        let repo = Repo::new();
        repo.record("S1", "### ASM-1: Load is low", &[]).ok();
        let twice = || {
            repo.record("S2", &successor(LOAD, "Load is high"), &[]).ok();
            repo.record("S3", &successor("ASM-S2-001", "Load is huge"), &[])
        };
        repo.in_parallel(twice, || meanwhile(&repo));
        repo.merge_topic().exits(1).says("ASM-S3-001");
        assert_eq!(repo.pending(), ["cascade-due ASM-S3-001 ASM-S1-001"]);
        repo.judge(&["--all"], "none").ok();
        repo.commit("Merge").ok();
        // One answer serves for later wordings and later successors.
        repo.revise("S3", "huge", "vast", &[]).ok();
        repo.record("S4", &successor("ASM-S3-001", "Load is endless"), &[]).ok();
        assert_eq!(repo.standing("ASM-S4-001"), "sound");
    }
}

#[test]
fn replacing_a_due_successor_settles_nothing_without_an_assessment() {
    let repo = Repo::new();
    repo.record("S1", "### ASM-1: Load is low", &[]).ok();
    repo.record("S2", &successor(LOAD, "Load is high"), &[]).ok();
    repo.revise("S1", "low", "tiny", LATER).ok();
    let next = successor("ASM-S2-001", "Load is huge");
    assert_eq!(repo.record("S3", &next, JSON).errors(), ["cascade-due ASM-S3-001 ASM-S1-001"]);
    repo.record("S3", &(next + &change(LOAD, "ASM-S2-001: logical. Measured again.")), &[]).ok();
    assert_eq!(repo.standing("ASM-S3-001"), "sound");
}

#[test]
fn what_an_entry_retires_is_fixed_when_it_is_first_sealed() {
    let repo = chain();
    repo.record("S4", &successor(LOAD, "Load is high"), LATER).ok();
    let link = "- Supersedes: ASM-S1-001\n";
    for to in ["", "- Retracts: ASM-S1-001\n", "- Supersedes: ASM-S1-001, RP-S3-001\n"] {
        repo.revise("S4", link, to, &[]).exits(1).says("was fixed when it was first sealed");
    }
    repo.rework("S4", &[], "\nOnce more.\n", STAGE).ok();
    repo.forge("S4", |text| text.replace(link, ""));
    assert_eq!(repo.pending(), ["link-dropped ASM-S4-001"]);
    assert_eq!(repo.standing(LOAD), "superseded");
}

#[test]
fn entries_cannot_supersede_each_other() {
    let body = "### ASM-1: Low\n- Supersedes: ASM-2\n\n### ASM-2: High\n- Supersedes: ASM-1";
    Repo::new().record("S1", body, &[]).exits(1).says("supersedes an entry that supersedes it");
}

#[test]
fn rival_successors_diverge_until_one_entry_supersedes_both() {
    let repo = chain();
    repo.in_parallel(
        || repo.record("S4", &(successor(LOAD, "Load is high") + &stands()), &[]),
        || repo.record("S5", &(successor(LOAD, "Load is bursty") + &stands()), &[]),
    );
    repo.merge_topic().exits(1).says("Supersedes: ASM-S4-001, ASM-S5-001");
    assert_eq!(repo.pending(), [QUEUE_IS_DUE, "diverged ASM-S1-001 ASM-S1-001"]);
    repo.record("S6", &(successor("ASM-S4-001, ASM-S5-001", "Load is high in bursts") + &stands()), &[]).ok();
    repo.commit("Merge").ok();
    assert_eq!(repo.owes(), NOTHING);
}

#[test]
fn superseding_one_rival_alone_ends_nothing() {
    let repo = Repo::new();
    repo.record("S1", "### ASM-1: Load is low", &[]).ok();
    repo.in_parallel(
        || repo.record("S4", &successor(LOAD, "Load is high"), &[]),
        || repo.record("S5", &successor(LOAD, "Load is bursty"), &[]),
    );
    repo.merge_topic().exits(1);
    repo.record("S6", &successor("ASM-S4-001", "Load is very high"), &[]).ok();
    assert_eq!(repo.pending(), ["diverged ASM-S1-001 ASM-S1-001"]);
}

#[test]
fn parallel_checkpoints_diverge_until_resume_joins_them() {
    let repo = chain();
    repo.in_parallel(
        || repo.revise("S3", "run twice", "run again", &[]),
        || repo.rework("S3", &[], "\n### OQ-1: How often?\n", &[]),
    );
    repo.merge_topic().exits(1).says("cera resume S3");
    assert_eq!(repo.pending(), ["diverged"]);
    repo.rework("S3", &[], "", &[]).ok();
    repo.commit("Merge").ok();
    assert_eq!(repo.standings([HANDLERS, "OQ-S3-001"]), ["sound", "sound"]);
    repo.cera(&["show", HANDLERS]).says("run again");
}

#[test]
fn an_entry_with_two_texts_is_in_doubt_until_one_is_chosen() {
    let repo = chain();
    repo.in_parallel(|| repo.revise("S3", "twice", "again", &[]), || repo.revise("S3", "twice", "thrice", &[]));
    repo.merge_topic().exits(1);
    assert_eq!(repo.standing(HANDLERS), "in-doubt");
    let path = repo.cera(&["resume", "S3"]).ok().line();
    repo.cera(&["checkpoint", &path]).exits(1);
    let text = repo.read(&path);
    repo.write(&path, text.split("=======").next().unwrap().replace("<<<<<<< one branch\n", ""));
    repo.cera(&["checkpoint", &path]).ok();
    repo.commit("Merge").ok();
    assert_eq!(repo.standing(HANDLERS), "sound");
}
