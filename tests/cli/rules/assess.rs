//! `cera assess`, by flags and by questions.

use super::*;
use crate::harness::CERA;

const DISKS: &str = "ASM-S1-002";
const DUE_ON_DISKS: &str = "cascade-due DEC-S2-001 ASM-S1-002";

/// `QUEUE` is due on `LOAD` and on `DISKS`, and nothing rests on it.
fn two_premises() -> Repo {
    let repo = Repo::new();
    repo.record("S1", "### ASM-1: Load is low\n\n### ASM-2: Disks are slow", &[]).ok();
    repo.record("S2", "### DEC-1: Use Postgres\n- Derives from: ASM-S1-001, ASM-S1-002\n- Tags: queue", &[]).ok();
    repo.rework("S1", &[("is low", "is high"), ("are slow", "are fast")], "", STAGE).ok();
    repo
}

const THREE: [&str; 3] = ["DEC-S2-001", "DEC-S2-002", "DEC-S2-003"];

/// All of `THREE` are due on `LOAD`.
fn three_dependants() -> Repo {
    let repo = Repo::new();
    repo.record("S1", "### ASM-1: Load is low", &[]).ok();
    repo.record("S2", &(1..=3).map(|n| format!("### DEC-{n}: Choice {n}\n{QUEUE_LINK}")).collect::<String>(), &[]).ok();
    repo.revise("S1", "low", "high", STAGE).ok();
    repo
}

fn new_entry(ran: Ran) -> String {
    ran.ok().json()["cascade_note"]["ids"][0].as_str().unwrap().to_owned()
}

fn answer(repo: &Repo, typed: &str) -> Ran {
    repo.run(CERA, &["assess", "-i", "--json"], typed)
}

fn notes(repo: &Repo) -> usize {
    repo.git(&["ls-files", "--cached", "--others", ".cera/cascades"]).ok().stdout.lines().count()
}

#[test]
fn a_refused_commit_goes_through_once_it_is_assessed() {
    let repo = staged_change();
    repo.git(&["commit", "--all", "--message", "Raise the load"]).exits(1);
    repo.judge(&["dec-s2"], "wording").ok().says("git commit");
    repo.git(&["commit", "--all", "--message", "Raise the load"]).ok();
    assert_eq!(repo.standings([QUEUE, HANDLERS]), ["sound", "sound"]);
}

#[test]
fn an_assessment_that_is_not_staged_does_not_count() {
    let repo = staged_change();
    repo.judge(&[QUEUE], "none").ok();
    repo.git(&["reset", "--", ".cera/cascades"]).ok();
    assert_eq!(repo.owes(), NOTHING);
    repo.git(&["commit", "--message", "Raise the load"]).exits(1);
    assert_eq!(repo.pending(), [QUEUE_IS_DUE]);
}

#[test]
fn assessing_one_premise_leaves_the_other_due() {
    let repo = two_premises();
    assert_eq!(repo.judge(&[QUEUE, "--premise", LOAD, "--json"], "none").ok().errors(), [DUE_ON_DISKS]);
    assert_eq!(repo.standing(QUEUE), "due");
    repo.judge(&[QUEUE, "--premise", LOAD], "none").exits(1).says("neither due nor deferred");
    repo.judge(&["--premise", DISKS], "none").ok();
    assert_eq!(repo.standing(QUEUE), "sound");
}

#[test]
fn named_entries_alone_are_assessed() {
    let repo = three_dependants();
    repo.judge(&[THREE[0], THREE[2], THREE[0]], "deferred").ok();
    assert_eq!(repo.standings(THREE), ["deferred", "due", "deferred"]);
}

#[test]
fn a_premise_may_be_named_by_its_successor() {
    let repo = chain();
    repo.record("S4", "### ASM-1: Load is high\n- Supersedes: ASM-S1-001", STAGE).ok();
    repo.judge(&["--premise", "ASM-S4-001"], "none").ok();
    assert_eq!(repo.standing(QUEUE), "sound");
}

#[test]
fn all_takes_this_branch_and_the_pending_commit_but_not_old_debt() {
    let repo = old_debt();
    repo.record("S4", "### OQ-1: One\n\n### OQ-2: Two", &[]).ok();
    repo.git(&["switch", "--create", "topic"]).ok();
    repo.record("S5", "### ASM-1: Committed\n- Challenges: OQ-S4-001", STAGE).ok();
    repo.commit_unchecked();
    repo.record("S6", "### ASM-1: Staged\n- Challenges: OQ-S4-002", STAGE).ok();
    assert_eq!(repo.judge(&["--all", "--json"], "none").ok().json()["assessed"].as_array().unwrap().len(), 2);
    assert_eq!(repo.owes(), [QUEUE_IS_DUE]);
    repo.judge(&["--all"], "none").ok().says("Nothing was assessed");
    assert_eq!(notes(&repo), 1);
}

#[test]
fn all_can_be_narrowed_to_one_premise() {
    let repo = two_premises();
    repo.judge(&["--all", "--premise", LOAD], "none").ok();
    assert_eq!(repo.pending(), [DUE_ON_DISKS]);
}

#[test]
fn replace_with_supersedes_the_entry_and_its_dependants_fall_due() {
    let repo = staged_change();
    let text = "Use Kafka\n- Alternatives: Postgres\n\nIt keeps up.";
    let new = new_entry(repo.judge(&[QUEUE, "--replace-with", text, "--json"], "logical"));
    assert_eq!(repo.standings([QUEUE, &new, HANDLERS]), ["superseded", "sound", "due"]);
    assert_eq!(repo.json(&["show", &new])["entry"]["title"], "Use Kafka");
    repo.judge(&["--all"], "none").ok();
    repo.commit("Change the queue").ok();
    assert_eq!(repo.revise("S1", "900 jobs", "9 jobs", JSON).errors(), [format!("cascade-due {new} {LOAD}")]);
}

#[test]
fn a_replacement_rests_on_the_successor_and_keeps_the_tags() {
    let repo = Repo::new();
    repo.record("S1", "### ASM-1: Load is low", &[]).ok();
    repo.record("S2", &format!("### DEC-1: Use Postgres\n{QUEUE_LINK}- Tags: queue"), &[]).ok();
    repo.record("S3", "### ASM-1: Load is high\n- Supersedes: ASM-S1-001", STAGE).ok();
    let new = new_entry(repo.judge(&[QUEUE, "--replace-with", "Use Kafka", "--json"], "logical"));
    let links = repo.json(&["show", &new])["entry"]["links"].clone();
    let named: Vec<_> = links.as_array().unwrap().iter().map(|link| link["ref"].as_str().unwrap()).collect();
    assert_eq!(named, ["ASM-S3-001", QUEUE]);
    repo.cera(&["list", "--tag", "queue"]).says(&new);
    assert_eq!(repo.pending(), NOTHING);
}

#[test]
fn a_replacement_inherits_the_debt_that_was_not_assessed() {
    let repo = two_premises();
    let new = new_entry(repo.judge(&[QUEUE, "--premise", LOAD, "--replace-with", "Use Kafka", "--json"], "logical"));
    assert_eq!(repo.pending(), [format!("cascade-due {new} {DISKS}")]);
}

#[test]
fn retract_ends_the_entry_and_its_dependants_fall_due() {
    let repo = staged_change();
    let left = repo.judge(&[QUEUE, "--retract", "--json"], "logical").ok();
    assert_eq!(left.errors(), ["cascade-due RP-S3-001 DEC-S2-001"]);
    assert_eq!(repo.standing(QUEUE), "retracted");
}

#[test]
fn logical_alone_serves_once_the_entry_has_been_revised() {
    let repo = staged_change();
    repo.judge(&[QUEUE], "logical").exits(1).says("--replace-with");
    repo.revise("S2", "Use Postgres", "Use Kafka", STAGE).ok();
    repo.judge(&[QUEUE], "deferred").ok();
    repo.judge(&[QUEUE], "logical").ok();
    assert_eq!(repo.standings([QUEUE, HANDLERS]), ["sound", "due"]);
}

#[test]
fn bad_usage_writes_nothing() {
    let repo = three_dependants();
    repo.judge(&[], "none").exits(2).says("nothing was chosen");
    repo.judge(&["DEC-S7-001"], "none").exits(2).says("no entry");
    repo.judge(&["DEC-S2"], "none").exits(2).says("could be any of");
    repo.judge(&[LOAD], "none").exits(1).says("neither due nor deferred");
    repo.judge(&[QUEUE], "slight").exits(2).says("wording");
    repo.judge(&[QUEUE, "--all"], "none").exits(2);
    repo.judge(&[QUEUE, "--retract"], "none").exits(2).says("--impact logical");
    repo.judge(&[QUEUE, "--retract", "--replace-with", "Other"], "logical").exits(2);
    repo.judge(&["--all", "--replace-with", "Other"], "logical").exits(2).says("one entry");
    repo.judge(&[QUEUE, "--replace-with", " "], "logical").exits(2);
    repo.judge(&[QUEUE, "--replace-with", "One\n### DEC-2: Two"], "logical").exits(2).says("more than one");
    repo.judge(&[QUEUE, "--replace-with", "One\n- Derives from: ASM-S7-001"], "logical").exits(1).says("not exist");
    repo.cera(&["assess", QUEUE, "--impact", "none"]).exits(2).says("--note");
    repo.cera(&["assess", QUEUE, "--impact", "none", "--note", " . "]).exits(2).says("the note is empty");
    repo.cera(&["assess"]).exits(2).says("no terminal");
    assert_eq!(notes(&repo), 0);
}

#[test]
fn a_note_cannot_smuggle_in_structure() {
    let repo = three_dependants();
    let note = "Wrong.\n### DEC-9: Smuggled\n- DEC-S2-002: none. Fine.\n```";
    let ran = repo.cera(&["assess", QUEUE, "--impact", "logical", "--retract", "--note", note, "--json"]).ok();
    assert_eq!(ran.json()["cascade_note"]["ids"].as_array().unwrap().len(), 1);
    assert_eq!(repo.standings(THREE), ["retracted", "due", "due"]);
}

#[test]
fn a_secret_in_a_note_is_refused_unless_it_is_allowed() {
    let repo = staged_change();
    let args =
        ["assess", QUEUE, "--impact", "none", "--note", "Tried on postgres://app:k9Xq2vLm81@db.example.net/jobs"];
    let refused = repo.cera(&args).exits(1);
    assert_eq!(notes(&repo), 0);
    let said = refused.stdout + &refused.stderr;
    let id = said.split_once("--allow-secret ").unwrap().1.split('`').next().unwrap();
    repo.cera(&[&args[..], &["--allow-secret", id]].concat()).ok();
    repo.commit("Raise the load").ok();
}

#[test]
fn the_walk_asks_about_each_link_until_it_gets_an_answer() {
    let repo = three_dependants();
    answer(&repo, "?\nn\n\nIt copes.\ns\nD\nLater.\n").ok().says("(3/3)").says("high").says("stop, and keep");
    assert_eq!(repo.standings(THREE), ["sound", "due", "deferred"]);
    assert_eq!(notes(&repo), 1);
}

#[test]
fn the_walk_keeps_the_answers_so_far_on_quit_or_at_the_end_of_input() {
    let repo = three_dependants();
    answer(&repo, "q\n").ok();
    assert_eq!(notes(&repo), 0);
    answer(&repo, "w\nThe same claim.\nq\nn\nUnread.\n").ok();
    answer(&repo, "n\nIt copes.\nn\n").ok();
    assert_eq!(repo.standings(THREE), ["sound", "sound", "due"]);
}

#[test]
fn again_repeats_an_answer_for_one_premise_only() {
    let repo = three_dependants();
    repo.record("S3", "### OQ-1: Why three?\n- Challenges: DEC-S2-003", STAGE).ok();
    answer(&repo, "n\nIt copes.\na\n").ok();
    assert_eq!(repo.pending(), ["cascade-due DEC-S2-003 OQ-S3-001"]);
}

#[test]
fn the_walk_replaces_and_retracts() {
    let repo = three_dependants();
    let new = new_entry(answer(&repo, "l\nToo slow.\nUse Kafka\nl\nMoot.\nretract\nn\nIt copes.\n"));
    assert_eq!(repo.standings(THREE), ["superseded", "retracted", "sound"]);
    assert_eq!(repo.standing(&new), "sound");
    repo.commit("Raise the load").ok();
    answer(&repo, "").ok().says("Nothing is due");
}

#[test]
fn a_link_deferred_in_the_walk_stays_deferred_for_the_replacement() {
    let repo = two_premises();
    let new = new_entry(answer(&repo, "d\nLater.\nl\nToo slow.\nUse Kafka\n"));
    assert_eq!(repo.standing(&new), "deferred");
    repo.commit("Change the queue").ok();
}
