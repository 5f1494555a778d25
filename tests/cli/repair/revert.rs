use serde_json::Value;

use crate::harness::Repo;
use crate::scenes::{assess, changes, clone, commit, committed, grounded, head, overturn, path_of, switch, title};

/// The entry that now has an old one's words.
#[track_caller]
fn restated(report: &Value, old: &str) -> String {
    let found = report["restated"].as_array().unwrap().iter().find(|one| one["entry"] == old);
    found.unwrap_or_else(|| panic!("{old} is not restated: {report}"))["as"].as_str().unwrap().to_owned()
}

const KAFKA: &str = "### DEC-1: Use Kafka\n- Derives from: ASM-S01-001\n- Supersedes: DEC-S02-001";

#[test]
fn code_goes_records_stay_and_what_was_replaced_comes_back() {
    let repo = grounded();
    repo.write("kafka.conf", "on\n");
    repo.git(&["add", "."]).ok();
    repo.record("S03", KAFKA, &["--with-staged"]).ok();
    let (map, reverted) = (path_of(&repo, "DEC-S03-001"), head(&repo));
    let report = repo.cera(&["revert", "HEAD", "--json"]).ok().json();
    let table = restated(&report, "DEC-S02-001");
    assert_eq!(committed(&repo), [report["cascade_note"]["path"].as_str().unwrap(), "kafka.conf"]);
    assert!(repo.dir.join(map).exists() && !repo.dir.join("kafka.conf").exists());
    assert_eq!([repo.standing("DEC-S03-001"), repo.standing(&table)], ["retracted", "sound"]);
    assert_eq!(title(&repo, &table), "Use a table");
    repo.git(&["log", "-1"]).says(&format!("This reverts commit {reverted}"));
    repo.cera(&["check", "--strict"]).ok();
    repo.cera(&["check", "--history"]).ok();
    repo.cera(&["revert", &reverted]).exits(1).says("is left to revert");
    assert_eq!(changes(&repo), "");

    let again = repo.cera(&["revert", "HEAD", "--json"]).ok().json();
    assert_eq!(title(&repo, &restated(&again, "DEC-S03-001")), "Use Kafka");
    assert_eq!((repo.standing(&table).as_str(), repo.read("kafka.conf").as_str()), ("retracted", "on\n"));
    repo.cera(&["check", "--strict"]).ok();
}

#[test]
fn what_falls_due_leaves_the_revert_staged_unless_it_is_deferred() {
    let repo = grounded();
    overturn(&repo);
    assess(&repo);
    commit(&repo).ok();
    let before = head(&repo);
    let refused = repo.cera(&["revert", "HEAD", "--json"]).exits(1);
    assert_eq!(refused.errors(), ["cascade-due DEC-S02-001 ASM-S01-001"]);
    assert_eq!(title(&repo, &restated(&refused.json(), "ASM-S01-001")), "Load is low");
    repo.git(&["revert", "--abort"]).ok();
    repo.cera(&["revert", "HEAD", "--no-commit"]).ok().says("[-high-]{+low+}");
    commit(&repo).exits(1);
    repo.git(&["revert", "--abort"]).ok();
    assert_eq!((head(&repo), changes(&repo)), (before, String::new()));
    repo.cera(&["revert", "HEAD", "--defer", "After the outage"]).ok().says("1 link is deferred");
    assert_eq!((repo.standing("DEC-S02-001").as_str(), committed(&repo).len()), ("deferred", 1));
}

#[test]
fn a_restatement_is_due_on_a_premise_that_changed_meanwhile() {
    let repo = grounded();
    repo.record("S03", "### ERR-1: No table\n- Retracts: DEC-S02-001", &[]).ok();
    repo.revise("S01", "is low", "is high", &[]).ok();
    let refused = repo.cera(&["revert", "HEAD~1", "--json"]).exits(1);
    let table = restated(&refused.json(), "DEC-S02-001");
    assert_eq!(refused.errors(), [format!("cascade-due {table} ASM-S01-001")]);
    assess(&repo);
    repo.git(&["revert", "--continue"]).ok();
    assert_eq!(repo.standing(&table), "sound");
}

#[test]
fn a_merge_is_undone_with_premise_and_conclusion_together() {
    let repo = grounded();
    switch(&repo, &["--create", "topic"]);
    overturn(&repo);
    repo.cera(&["assess", "--all", "--impact", "logical", "--note", "Too slow", "--replace-with", "Use Kafka"]).ok();
    commit(&repo).ok();
    switch(&repo, &["main"]);
    repo.git(&["merge", "--no-ff", "--no-edit", "topic"]).ok();
    let report = repo.cera(&["revert", "HEAD", "--json"]).ok().json();
    let (low, table) = (restated(&report, "ASM-S01-001"), restated(&report, "DEC-S02-001"));
    assert_eq!(repo.standing(&table), "sound");
    repo.cera(&["trace", &table, "--up"]).ok().says(&low);
}

#[test]
fn a_revert_does_not_settle_what_was_deferred() {
    let repo = grounded();
    repo.revise("S01", "is low", "is high", &["--defer", "Later"]).ok();
    repo.record("S03", "### ERR-1: All wrong\n- Retracts: ASM-S01-001, DEC-S02-001", &[]).ok();
    let refused = repo.cera(&["revert", "HEAD", "--json"]).exits(1);
    let table = restated(&refused.json(), "DEC-S02-001");
    assert_eq!(refused.errors(), [format!("cascade-due {table} ASM-S01-001")]);
}

#[test]
fn a_withdrawal_is_undone_and_later_work_is_left_alone() {
    let repo = grounded();
    repo.revise("S02", "- Derives", "- Withdrawn: too slow\n- Derives", &[]).ok();
    let table = restated(&repo.cera(&["revert", "HEAD", "--json"]).ok().json(), "DEC-S02-001");
    assert_eq!(repo.standing(&table), "sound");

    let repo = grounded();
    repo.revise("S02", "a table", "a view", &[]).ok();
    repo.revise("S02", "a view", "a file", &[]).ok();
    repo.cera(&["revert", "HEAD~1"]).exits(1).says("DEC-S02-001 has been revised since");
    repo.record("S03", KAFKA, &[]).ok();
    repo.record("S04", "### DEC-1: Use NATS\n- Supersedes: DEC-S03-001", &[]).ok();
    repo.cera(&["revert", "HEAD~1"]).exits(1).says("DEC-S03-001 has been superseded since");
    assert_eq!(changes(&repo), "");
}

#[test]
fn a_restatement_rests_on_the_file_as_the_revert_leaves_it() {
    let repo = Repo::new();
    repo.write("queue.py", "def claim():\n    return table.lock_next()\n");
    repo.write("limits.txt", "fifty jobs a second\n");
    repo.commit("Code").ok();
    repo.record("S01", "### DEC-1: Use a table\n- Derives from: `queue.py#claim`, `limits.txt`", &[]).ok();
    repo.edit("queue.py", "table.lock_next", "kafka.poll");
    repo.git(&["add", "."]).ok();
    repo.record("S02", "### DEC-1: Use Kafka\n- Supersedes: DEC-S01-001", &["--with-staged"]).ok();
    let kafka = head(&repo);
    let table = restated(&repo.cera(&["revert", &kafka, "--json"]).ok().json(), "DEC-S01-001");
    assert_eq!(repo.standing(&table), "sound");

    repo.git(&["reset", "--hard", &kafka]).ok();
    repo.git(&["rm", "limits.txt"]).ok();
    commit(&repo).ok();
    let refused = repo.cera(&["revert", &kafka, "--json"]).exits(1);
    assert_eq!(refused.errors(), [format!("cascade-due {} limits.txt", restated(&refused.json(), "DEC-S01-001"))]);
    assess(&repo);
    commit(&repo).ok();
}

#[test]
fn reverting_code_alone_can_defer_what_rests_on_it() {
    let repo = Repo::new();
    repo.write("limits.txt", "fifty jobs a second\n");
    repo.commit("Code").ok();
    repo.record("S01", "### DEC-1: Use a table\n- Derives from: `limits.txt`", &[]).ok();
    repo.cera(&["revert", "HEAD~1", "--defer", "After the outage"]).ok();
    assert_eq!(repo.standing("DEC-S01-001"), "deferred");
}

#[test]
fn conflicts_in_code_are_left_to_resolve() {
    let repo = grounded();
    repo.write("queue", "table\n");
    repo.commit("Table").ok();
    repo.write("queue", "kafka\n");
    repo.git(&["add", "."]).ok();
    repo.record("S03", KAFKA, &["--with-staged"]).ok();
    repo.write("queue", "kafka 2\n");
    repo.commit("Upgrade").ok();
    let report = repo.cera(&["revert", "HEAD~1", "--json"]).exits(1).json();
    assert_eq!(report["conflicts"], serde_json::json!(["queue"]));
    repo.cera(&["revert", "HEAD"]).exits(2).says("under way");
    repo.write("queue", "table\n");
    repo.commit("Revert").ok();
    assert_eq!(repo.standing("DEC-S03-001"), "retracted");
    repo.cera(&["check", "--history"]).ok();
}

#[test]
fn init_is_reverted_only_while_there_are_no_records() {
    let repo = Repo::empty();
    repo.git(&["init"]).ok();
    repo.write(".prettierignore", "dist/\n");
    repo.commit("Start").ok();
    repo.cera(&["init"]).ok();
    let repo = crate::scenes::ground(repo);
    repo.cera(&["revert", "HEAD~2"]).exits(1).says("the config stays");
    assert_eq!(changes(&repo), "");

    let bare = Repo::new();
    bare.cera(&["revert", "HEAD"]).ok();
    assert_eq!(bare.git(&["ls-files"]).line(), "");
}

#[test]
fn what_cannot_be_reverted_changes_nothing() {
    let repo = grounded();
    repo.cera(&["revert", "nowhere"]).exits(2).says("names no commit");
    repo.cera(&["revert", "cera-index"]).exits(2).says("cera integrate");
    repo.cera(&["revert", "HEAD", "--defer", " "]).exits(2);
    let shallow = clone(&repo, "shallow", &["--depth=1", "--no-single-branch"]);
    shallow.cera(&["revert", "HEAD"]).exits(2).says("--unshallow");
    repo.write("work", "mine\n");
    repo.git(&["add", "work"]).ok();
    repo.cera(&["revert", "HEAD"]).exits(2).says("work is staged");
    assert_eq!(changes(&repo), "A  work");
}
