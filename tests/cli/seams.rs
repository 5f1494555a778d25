//! Where features meet: a promoted entry that cites a file, read in every way.

use crate::harness::Repo;

/// `DEC-queue` is promoted from `DEC-S01-001`. The branch `old` is from before that session.
fn promoted() -> Repo {
    let repo = Repo::new();
    repo.write("q.py", "def claim():\n    return 1\n");
    repo.commit("Add the code").ok();
    repo.git(&["branch", "old"]).ok();
    let body =
        "### ASM-1: Load is low\n### DEC-1: Use a table\n- Derives from: ASM-1, q.py#claim\n\nRow locks give order.";
    repo.record("S01", body, &[]).ok();
    repo.cera(&["integrate", "promote", "DEC-S01-001", "--as", "queue", "--reason", "Central", "--land"]).ok();
    repo
}

fn cloned(origin: &Repo, flag: &str) -> Repo {
    origin.git(&["clone", flag, &format!("file://{}", origin.dir.display()), "../clone"]).ok();
    origin.at("../clone")
}

#[test]
fn recall_gives_the_sessions_words_where_the_index_is_behind() {
    let repo = promoted();
    repo.revise("S01", "Row locks give", "Partitions give", &[]).ok();
    for args in [&["prime"][..], &["search", "partitions"]] {
        assert!(!repo.cera(args).ok().says("Partitions give").says("behind").stdout.contains("Row locks"));
    }
    repo.record("S02", "### ERR-1: Load is unknown\n- Retracts: ASM-S01-001", &["--defer", "Later"]).ok();
    repo.cera(&["prime"]).ok().says("Rests on: ASM-S01-001 (retracted)");
}

#[test]
fn a_branch_that_lacks_an_origin_says_so() {
    let repo = promoted();
    repo.git(&["switch", "old"]).ok();
    for args in [&["prime"][..], &["show", "DEC-queue"], &["trace", "DEC-queue"]] {
        repo.cera(args).ok().says("DEC-queue").says("a session that this branch lacks");
    }
    repo.cera(&["export", "--format", "dot"]).ok().says("Use a table");
    repo.edit("q.py", "1", "2");
    repo.commit("Edit").ok();
    repo.cera(&["check", "--base", "main"]).exits(1).says("merge the base first");
}

#[test]
fn a_clone_without_the_index_can_commit_what_touches_no_record() {
    let repo = cloned(&promoted(), "--single-branch");
    repo.cera(&["init"]).ok();
    repo.write("notes.txt", "Unrelated.\n");
    repo.commit("Add notes").ok().says("git fetch");
    repo.record("S02", "### OQ-1: Why?", &[]).exits(2).says("git fetch");
}

#[test]
fn why_invents_no_history_in_a_shallow_clone() {
    let repo = cloned(&promoted(), "--depth=1");
    repo.git(&["fetch", "origin", "cera-index:cera-index"]).ok();
    assert_eq!(
        repo.cera(&["why", "q.py", "--json"]).ok().says("--unshallow").json()["sessions"],
        serde_json::json!([])
    );
}

#[test]
fn status_remembers_a_redaction_that_the_index_lacks() {
    let repo = promoted();
    repo.cera(&["redact", "--text", "Row locks", "--reason", "Private"]).ok();
    repo.cera(&["status"]).ok().says("cera integrate review cera-integrate/redact-");
}

#[test]
fn an_imported_record_is_primed_by_its_decision_and_a_hand_revision_is_not_replaced_in_silence() {
    let repo = Repo::new();
    let record = format!(
        "# 1. Storage\n\n## Status\n\nAccepted\n\n## Context\n\n{}\n\n## Decision\n\nWe use tables.\n",
        "Much was said. ".repeat(900)
    );
    repo.write("adr/0001-storage.md", record);
    repo.commit("Add a record").ok();
    repo.cera(&["import", "adr"]).ok();
    repo.cera(&["prime"]).ok().says("We use tables");
    repo.revise("S0001", "use tables", "use rows", &[]).ok();
    repo.edit("adr/0001-storage.md", "use tables", "use files");
    repo.commit("Change the record").ok();
    repo.cera(&["import", "adr"]).ok().says("revised by hand");
}

#[test]
fn a_store_that_is_checked_in_shares_has_each_finding_once() {
    let repo = Repo::new();
    let body = |at: usize| {
        format!(
            "### RP-1: Link {at}\n- Derives from: {}",
            if at == 0 { "none".to_owned() } else { format!("RP-S{:03}-001", at - 1) }
        )
    };
    let names: Vec<String> = (0..520).map(|at| format!("../{at}.md")).collect();
    for (at, name) in names.iter().enumerate() {
        repo.write(name, crate::harness::draft(&format!("S{at:03}"), &body(at)));
    }
    repo.cera(&["checkpoint"].into_iter().chain(names.iter().map(String::as_str)).collect::<Vec<_>>()).ok();
    repo.revise("S000", "Link 0", "Link 0\n- Derives from: RP-S519-001", &[]).ok();
    repo.revise("S259", "Link", "Step", &["--no-commit"]).ok();
    let check = repo.cera(&["check", "--json"]).exits(1).says("514 more rest on each other");
    assert_eq!(check.errors(), ["cascade-due RP-S260-001 RP-S259-001"]);
    assert_eq!(check.json()["findings"].as_array().unwrap().len(), 2);
}

#[test]
fn no_reader_is_shown_the_verbatim_marks() {
    let repo = Repo::new();
    repo.write("q.py", "x = 1\n");
    repo.commit("Add the code").ok();
    let marked = |text: &str| format!("<!-- verbatim -->\nStatus: {text}\n<!-- /verbatim -->");
    let [load, primer, next] = ["load is low", "mind the load", "test the load"].map(marked);
    let sections = format!("## Primer\n\n{primer}\n\n## Next\n\n{next}\n\n## Unresolved\n\n{next}");
    repo.record("S01", &format!("### ASM-1: Load\n- Derives from: q.py\n\n{load}\n\n{sections}"), &[]).ok();
    repo.record("S02", "### DEC-1: Use a table\n- Derives from: ASM-S01-001", &[]).ok();
    let reads = |command: &str, words: &str| {
        let ran = repo.cera(&command.split(' ').collect::<Vec<_>>()).says(words);
        assert!(!(ran.stdout + &ran.stderr).contains("verbatim"), "{command}");
    };
    reads("integrate inbox", "test the load");
    repo.cera(&["integrate", "promote", "ASM-S01", "--reason", "Central"]).ok();
    for command in ["integrate finish", "integrate review", "show ASM-S01", "why q.py", "search load", "prime"] {
        reads(command, "load is low");
    }
    reads("show S01", "mind the load");
    reads("status", "test the load");
    repo.revise("S01", "is low", "is high", &["--no-commit"]).ok();
    reads("check", "[-low-]{+high+}");
    reads("log ASM-S01", "[-low-]{+high+}");
    reads("check --staged --format markdown", "<del>low</del>");
    repo.cera(&["export", "--format", "html"]).ok();
    for file in ["entries/ASM-S01-001.html", "sessions/S01.html", "attention.html", "data/search.js"] {
        let text = repo.read(&format!("cera-site/{file}"));
        assert!(text.contains("load is") && !text.contains("verbatim"), "{file}");
    }
}

#[test]
fn status_names_a_broken_config() {
    let repo = Repo::new();
    repo.edit(".cera/config.toml", "[gate]", "[gat]");
    repo.cera(&["status"]).says(".cera/config.toml").says("cera check");
}

#[test]
fn a_pattern_that_matches_no_draft_says_how_to_start_one() {
    let refused = Repo::new().cera(&["checkpoint", ".cera/drafts/git-*.md"]).exits(2);
    refused.says("there is no draft .cera/drafts/git-*.md").says("cera new");
}
