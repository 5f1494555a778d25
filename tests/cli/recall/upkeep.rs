use super::{dated, load, promote};
use crate::harness::Repo;
use crate::scenes::switch;

/// The notes of a command, each as `type id`.
fn notes(repo: &Repo, command: &[&str]) -> Vec<String> {
    let answer = repo.cera(&[command, &["--json"]].concat()).ok().json();
    let notes = answer["upkeep"].as_array().unwrap().iter();
    notes.map(|note| format!("{} {}", note["type"].as_str().unwrap(), note["id"].as_str().unwrap())).collect()
}

#[test]
fn status_and_the_inbox_give_the_same_advice_and_nothing_blocks() {
    let repo = Repo::new();
    let old = "### STEP-1: We looked\n\n### ASM-1: Load is low\n\n### ASM-2: Disks are cheap\n\n\
               ### DEC-1: Retry failed jobs\n\n### OQ-1: Who pays?\n\n### OQ-2: Which region?";
    load(&repo, [dated("S01", "2020-01-05", old)]);
    let new = "### DEC-1: Retry a failed job\n- Derives from: ASM-S01-002\n\n### DEC-2: Europe\n- Resolves: OQ-S01-002\n\n\
               ## Next\nLoad test it.";
    repo.record("S02", new, &[]).ok();
    repo.write(".cera/drafts/half.md", "Half a thought");
    let expected = [
        "integration cera-index",
        "draft .cera/drafts/half.md",
        "next S02",
        "question OQ-S01-001",
        "duplicate DEC-S02-001",
        "stale DEC-S01-001",
        "stale ASM-S01-001",
    ];
    assert_eq!(notes(&repo, &["status"]), expected);
    assert_eq!(notes(&repo, &["integrate", "inbox"]), expected);
    repo.cera(&["status"]).ok().says("Who pays?").says("Load test it.").says("last confirmed 2020-01-05");
    repo.cera(&["integrate", "inbox"]).ok().says("much like DEC-S01-001");
    repo.cera(&["check", "--strict"]).ok();

    promote(&repo, "ASM-S01-001", "low");
    let after = notes(&repo, &["status"]);
    assert!(!after.iter().any(|note| note.contains("ASM") || note.starts_with("integration")), "{after:?}");
    load(&repo, (10..20).map(|n| dated(&format!("S{n}"), "2021-01-01", "## Summary\nNothing new.")));
    assert_eq!(notes(&repo, &["status"])[0], "integration cera-index");
}

#[test]
fn an_index_entry_whose_map_is_not_here_is_named() {
    let repo = Repo::new();
    repo.git(&["branch", "old"]).ok();
    repo.record("S01", "### DEC-1: Use a table", &[]).ok();
    promote(&repo, "DEC-S01-001", "table");
    assert!(notes(&repo, &["status"]).is_empty());
    switch(&repo, &["old"]);
    assert_eq!(notes(&repo, &["status"]), ["unreachable DEC-table"]);
}
