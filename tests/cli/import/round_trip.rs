//! An import of an export gives the same entries and links.

use serde_json::{Value, json};

use super::entries;
use crate::harness::Repo;

const FIRST: &str = "## Starting position\nNothing yet.\n\n\
    ### STEP-1: Order matters | within a tenant\n- Trigger: a bug\n- Attribution: human\n- Weight: pivotal\n\n\
    ### SHIFT-1: From buying to reusing\n- From: buy\n- To: reuse\n\n\
    ### ASM-1: Load is low\n- Derives from: STEP-1 (loosely), \"Ode, 2019\", `notes.txt`\n- Tags: load, db\n\n\
    ### ASM-2: Jobs are short\n\nMostly.\n\n```\nInsight: not a field\n```\n\n\
    ### DEC-1: Use a table\n- Derives from: ASM-1\n- Standing: mine\n- Title: a field\n\n[DISC-S01-009] is no entry.\n\n#### Why\n\nStep 2: nor this.\n\n---\n\n\
    ### RP-1: Measure first\n- Derives from: ASM-1, ASM-2\n- Cross-pollination: candidate\n\n\
    ### OQ-1: How long?\n- Tried: asking\n\n### ENT-1: Billing [worker]\n- Status: old\n\n### ENT-2: Queue\n\n\
    ### DISC-1: A slip\n- Withdrawn: it was wrong\n\n## Primer\nDistrust brokers.\n\n## Our own\n[DEC-S01-007]\nDecision: no entry";

const SECOND: &str = "### ASM-1: Load is high\n- Supersedes: ASM-S01-001\n\n\
    ### DEC-1: Keep a week\n- Resolves: OQ-S01-001\n- Affects: ENT-S01-002\n- Derives from: RP-measure\n\n\
    ### ERR-1: The step was wrong\n- Challenges: SHIFT-S01-001\n\n\
    ## Cascade\n### Change: ASM-S01-001\n- RP-S01-001: none. It holds at any load.\n- DEC-S01-001: deferred. Needs a test.\n\
    ### Change: ERR-1\n- SHIFT-S01-001: wording. Only the name.";

fn with_notes() -> Repo {
    let repo = Repo::new();
    repo.write("notes.txt", "Fifty a second.\n");
    repo.commit("Add notes").ok();
    repo
}

fn store() -> Repo {
    let repo = with_notes();
    repo.record("S01", FIRST, &[]).ok();
    repo.cera(&["integrate", "promote", "RP-S01-001", "--as", "measure", "--reason", "General"]).ok();
    repo.cera(&["integrate", "promote", "OQ-S01-001", "--as", "002", "--reason", "Open"]).ok();
    repo.write(
        ".cera/integration/entries/DISC-both.md",
        "# DISC-both: Both matter\n- Derives from: RP-measure, ASM-S01-002\n",
    );
    repo.write(
        ".cera/integration/primer.md",
        "# Primer\n\nStart from RP-measure.\n\n## Activation questions\n\n1. Why?\n",
    );
    repo.cera(&["integrate", "land", "--reason", "Drawn together"]).ok();
    repo.record("S02", SECOND, &[]).ok();
    repo.cera(&["integrate", "promote", "OQ-002", "--reason", "Answered", "--land"]).ok();
    repo.cera(&[
        "assess",
        "DEC-S01-001",
        "--impact",
        "logical",
        "--note",
        "Too slow",
        "--replace-with",
        "Use a broker",
    ])
    .ok();
    repo.commit("Assess").ok();
    repo.record("S03", "### RP-1: Rest on the index\n- Derives from: DISC-both", &[]).ok();
    repo.revise("S01", "Jobs are short", "Jobs are long", &["--defer", "No time"]).ok();
    repo
}

fn claims(repo: &Repo) -> Vec<Value> {
    let keys = ["id", "title", "text", "fields", "links", "state", "standing", "alias", "fingerprint", "tags"];
    let mut all: Vec<Value> = entries(repo).iter().map(|entry| json!(keys.map(|key| &entry[key]))).collect();
    all.sort_by_key(Value::to_string);
    all
}

#[test]
fn an_export_comes_back_the_same() {
    let (repo, other) = (store(), with_notes());
    let folder = repo.dir.join("cera-export").display().to_string();
    repo.cera(&["export"]).ok().says("Wrote 5 files");
    assert!(repo.read("cera-export/SESSION_MAP_S01_V02.md").contains("[OQ-S01-001]\nQuestion: How long?\n"));
    other.cera(&["import", &folder, "--land"]).ok();
    let (ours, theirs) = (claims(&repo), claims(&other));
    for (one, other) in ours.iter().zip(&theirs) {
        assert_eq!(one, other);
    }
    assert_eq!((ours.len(), theirs.len()), (19, 19));
    assert_eq!(other.json(&["export"])["pages"], repo.json(&["export"])["pages"]);
    other.cera(&["show", "S01"]).ok().says("Distrust brokers.");
    other.cera(&["check"]).ok();
    for store in [&repo, &other] {
        let start = store.git(&["for-each-ref"]).line();
        store.cera(&["import", &folder, "--land"]).ok();
        assert_eq!(store.git(&["for-each-ref"]).line(), start);
    }
}

#[test]
fn an_edit_made_in_a_chat_becomes_a_checkpoint() {
    let repo = crate::scenes::grounded();
    repo.cera(&["export", "--format", "cera", "-o", "../chat"]).ok();
    repo.edit("../chat/SESSION_MAP_S02_V01.md", "Use a table", "Use two tables");
    repo.cera(&["import", "../chat"]).ok().says("1 revised");
    assert_eq!(repo.json(&["show", "DEC-S02-001"])["entry"]["title"], "Use two tables");
}

#[test]
fn a_folder_keeps_what_the_export_did_not_write() {
    let repo = crate::scenes::grounded();
    repo.write("../chat/mine.md", "Mine");
    repo.cera(&["export", "-o", "../chat"]).ok();
    repo.revise("S02", "a table", "two tables", &[]).ok();
    repo.cera(&["export", "-o", "../chat"]).ok();
    let names = ["SESSION_MAP_S02_V01.md", "SESSION_MAP_S02_V02.md", "mine.md"];
    assert_eq!(names.map(|name| repo.dir.join("../chat").join(name).exists()), [false, true, true]);
    repo.edit("../chat/SESSION_MAP_S01_V01.md", "is low", "is mine");
    repo.cera(&["export", "-o", "../chat"]).exits(1).says("nothing was written");
    assert!(repo.read("../chat/SESSION_MAP_S01_V01.md").contains("is mine"));
}
