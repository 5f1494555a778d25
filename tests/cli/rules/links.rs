//! Affects, Challenges, Related, outside sources and cycles.

use super::*;

const AFFECTS: &str = "### DISC-1: Disks are slow\n- Affects: DEC-S2-001\n";
const CHALLENGES: &str = "### DISC-1: Locks pile up\n- Challenges: DEC-S2-001\n";
const DUE_ON_DISCOVERY: &str = "cascade-due DEC-S2-001 DISC-S4-001";

fn supersede_queue(repo: &Repo, flags: &[&str]) -> Ran {
    let answer = change(QUEUE, "RP-S3-001: none. Any queue.");
    repo.record("S5", &format!("### DEC-1: Use Kafka\n- Supersedes: {QUEUE}\n{QUEUE_LINK}{answer}"), flags)
}

#[test]
fn affects_is_the_same_edge_from_the_other_end() {
    let repo = chain();
    repo.record("S4", AFFECTS, &[]).ok();
    assert_eq!(repo.standing(QUEUE), "sound");
    repo.rework("S2", &[("Row locks", "Locks")], &change(QUEUE, "RP-S3-001: none. Any lock."), &[]).ok();
    assert_eq!(repo.revise("S4", "slow", "fast", JSON).errors(), [DUE_ON_DISCOVERY]);
}

#[test]
fn affects_follows_its_target_to_a_successor() {
    let repo = chain();
    repo.record("S4", AFFECTS, &[]).ok();
    supersede_queue(&repo, &[]).ok();
    assert_eq!(repo.standing("DEC-S5-001"), "sound");
    assert_eq!(repo.revise("S4", "slow", "fast", JSON).errors(), ["cascade-due DEC-S5-001 DISC-S4-001"]);
}

#[test]
fn affects_on_a_path_or_free_text_never_cascades() {
    let repo = Repo::new();
    repo.write("src/queue.rs", "fn claim() {}\n");
    repo.commit("Add the queue").ok();
    repo.record("S1", "### ASM-1: Disks are slow\n- Affects: `src/queue.rs`, the billing team", &[]).ok();
    repo.revise("S1", "slow", "fast", &[]).ok();
    assert_eq!(repo.owes(), NOTHING);
}

#[test]
fn a_challenge_falls_due_at_once_and_again_when_it_changes() {
    let repo = chain();
    assert_eq!(repo.record("S4", CHALLENGES, JSON).errors(), [DUE_ON_DISCOVERY]);
    repo.record("S4", &(CHALLENGES.to_owned() + &change("DISC-1", "DEC-S2-001: none. Only in tests.")), &[]).ok();
    assert_eq!(repo.standing(QUEUE), "sound");
    assert_eq!(repo.revise("S4", "pile up", "pile up in production", JSON).errors(), [DUE_ON_DISCOVERY]);
}

#[test]
fn an_open_challenge_passes_to_a_successor() {
    let repo = chain();
    repo.record("S4", CHALLENGES, &["--defer", "Later"]).ok();
    assert_eq!(supersede_queue(&repo, JSON).errors(), ["cascade-due DEC-S5-001 DISC-S4-001"]);
}

#[test]
fn an_answered_challenge_stays_answered_for_a_successor_in_the_challengers_session() {
    let repo = chain();
    repo.record("S4", &(CHALLENGES.to_owned() + &change("DISC-1", "DEC-S2-001: none. Only in tests.")), &[]).ok();
    let successor = format!("\n## More\n\n### DEC-1: Use Postgres 17\n- Supersedes: {QUEUE}\n");
    repo.rework("S4", &[], &(successor + &change(QUEUE, "RP-S3-001: none. Any version.")), &[]).ok();
    assert_eq!(repo.standing("DEC-S4-001"), "sound");
}

#[test]
fn related_never_cascades() {
    let repo = Repo::new();
    repo.record("S1", "### ASM-1: Load is low", &[]).ok();
    repo.record("S2", "### DEC-1: Use Postgres\n- Related: ASM-S1-001", &[]).ok();
    repo.revise("S1", "low", "high", &[]).ok();
    repo.record("S3", "### ERR-1: It was a guess\n- Retracts: ASM-S1-001", &[]).ok();
    assert_eq!(repo.standing(QUEUE), "sound");
}

fn citing_a_case() -> Repo {
    let repo = Repo::new();
    repo.record("S1", "### DEC-1: Collect no sales tax\n- Derives from: \"Quill v. North Dakota, 1992\"", &[]).ok();
    assert_eq!(repo.seal_of("S1"), Vec::<Value>::new());
    assert_eq!(repo.standing("DEC-S1-001"), "sound");
    repo
}

#[test]
fn a_retracted_source_cascades_in_any_case_and_cannot_be_cited_anew() {
    let repo = citing_a_case();
    repo.record("S2", "### ERR-1: Overruled\n- Retracts: \"quill v. north dakota, 1992\"", STAGE).ok();
    assert_eq!(repo.pending(), ["cascade-due DEC-S1-001 Quill v. North Dakota, 1992"]);
    repo.judge(&["--premise", "Quill v. North Dakota, 1992"], "none").ok();
    repo.commit("Note the ruling").ok();
    let late = repo.record("S3", "### DEC-1: Ship anywhere\n- Derives from: \"Quill v. North Dakota, 1992\"", JSON);
    assert_eq!(late.errors(), ["retired-premise DEC-S3-001 Quill v. North Dakota, 1992"]);
}

#[test]
fn a_superseded_source_is_followed_to_the_entry_that_speaks_for_it() {
    let repo = citing_a_case();
    let ruling = "### DISC-1: Presence is not needed\n- Supersedes: \"Quill v. North Dakota, 1992\"";
    let answer = change("\"Quill v. North Dakota, 1992\"", "DEC-S1-001: none. We are below the threshold.");
    repo.record("S2", ruling, &[]).exits(1).says("was superseded by DISC-S2-001");
    repo.record("S2", &format!("{ruling}{answer}"), &[]).ok();
    let revised = repo.revise("S2", "not needed", "never needed", JSON);
    assert_eq!(revised.errors(), ["cascade-due DEC-S1-001 Quill v. North Dakota, 1992"]);
}

#[test]
fn a_cycle_is_a_warning_and_every_walk_ends() {
    let repo = chain();
    let closed = repo.revise("S1", "is low\n", "is low\n- Derives from: RP-S3-001\n", JSON).ok().json();
    assert_eq!(findings_of(&closed, "cycle").len(), 1);
    assert_eq!(repo.standings([LOAD, QUEUE, HANDLERS]), ["sound"; 3]);
    for direction in ["--up", "--down"] {
        assert_eq!(repo.json(&["trace", LOAD, direction])["entries"].as_array().unwrap().len(), 2);
    }
    let revised = repo.revise("S1", "50 jobs", "900 jobs", &["--no-commit", "--json"]).ok().json();
    assert_eq!(findings_of(&revised, "cycle").len(), 0);
    assert_eq!(repo.standings([LOAD, QUEUE, HANDLERS]), ["in-doubt", "due", "in-doubt"]);
    repo.judge(&["--all"], "none").ok();
    assert_eq!(repo.standings([LOAD, QUEUE, HANDLERS]), ["sound"; 3]);
}

#[test]
fn a_decision_without_a_premise_gets_a_warning() {
    let repo = Repo::new();
    let answer = repo.record("S1", "### DEC-1: Use Postgres\n\n### ASM-1: Load is low", JSON).ok().json();
    let entries: Vec<_> = findings_of(&answer, "ungrounded").iter().map(|finding| finding["entry"].clone()).collect();
    assert_eq!(entries, ["DEC-S1-001"]);
}
