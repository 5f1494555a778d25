//! What the index means for the rules: promotion, sessions that outrank it, and pages.

mod branch;

use crate::curating::{
    LOAD, NONE, PRIMER, REUSE, SYNTHESIS, errors, inbox, integrate, log_text, promoted, refusal, stored,
};
use crate::harness::Repo;
use crate::scenes::{DUE, grounded, switch, title};

const DEFER: &[&str] = &["--defer", "Later"];

fn standings(repo: &Repo) -> [String; 3] {
    ["ASM-load", "ASM-S01-001", "DEC-S02-001"].map(|id| repo.standing(id))
}

#[test]
fn promotion_word_for_word_keeps_the_claim_and_cascades_nothing() {
    let repo = promoted();
    integrate(&repo, "promote DEC-S02-001 --reason Chosen --land").ok();
    assert_eq!(standings(&repo), ["sound"; 3]);
    let (index, origin) = (repo.json(&["show", "DEC-use-table"]), repo.json(&["show", "DEC-S02-001"]));
    assert_eq!([&index["entry"]["alias"], &origin["entry"]["alias"]], ["DEC-S02-001", "DEC-use-table"]);
    assert_eq!(index["entry"]["links"][0]["ref"], "ASM-S01-001");
    assert!(!stored(&repo, "cera-index:entries/DEC-use-table.md").contains("Derives from"));
    repo.cera(&["trace", "ASM-load", "--down"]).ok().says("Use a table");
    repo.cera(&["check", "--strict"]).ok();

    // It is one claim, so it is due once, and either name answers.
    let refused = repo.revise("S01", "is low", "is high", &["--json"]).exits(1);
    assert_eq!(refused.errors(), [DUE]);
    repo.revise("S01", "is low", "is high", &["--no-commit"]).ok();
    assert_eq!(repo.standing("DEC-use-table"), "due");
    repo.cera(&["assess", "DEC-use-table", "--premise", "ASM-load", "--impact", "none", "--note", "Copes"]).ok();
    assert_eq!(["DEC-use-table", "DEC-S02-001"].map(|id| repo.standing(id)), ["sound"; 2]);
}

#[test]
fn rewording_cascades_and_the_log_keeps_the_old_words() {
    let repo = grounded();
    integrate(&repo, "promote ASM-S01-001 --as load --reason Central").ok();
    repo.edit(LOAD, "is low", "is modest");
    assert_eq!(refusal(&repo, "land"), [DUE]);
    integrate(&repo, "assess --all --impact wording --note Same").ok();
    integrate(&repo, "land").ok();
    assert_eq!(
        (standings(&repo), title(&repo, "ASM-S01-001")),
        (["sound"; 3].map(String::from), "Load is modest".into())
    );

    integrate(&repo, "start").ok();
    repo.edit(LOAD, "is modest", "is small");
    integrate(&repo, "assess --all --impact wording --note Still").ok();
    integrate(&repo, "land --reason Plainer").ok();
    assert!(log_text(&repo, "cera-index").contains("is modest"));
    repo.cera(&["log", "ASM-load"]).ok().says("[-low-]{+modest+}").says("[-modest-]{+small+}").says("Plainer");
    repo.cera(&["check", "--history"]).ok();
}

#[test]
fn one_live_origin_on_trunk_has_one_unused_name() {
    let repo = promoted();
    repo.record("S03", "### ASM-1: Disks are cheap\n### OQ-1: Why?\n### RP-1: So\n- Resolves: OQ-1", &[]).ok();
    assert_eq!(refusal(&repo, "promote ASM-S01-001 --as other --reason Again"), ["duplicate-id ASM-load"]);
    assert_eq!(refusal(&repo, "promote ASM-S03-001 --as load --reason Taken"), ["duplicate-id ASM-load"]);
    assert_eq!(refusal(&repo, "promote OQ-S03-001 --reason Old"), ["retired-premise OQ-S03-001"]);
    for name in ["7", "S03-001", "../x", "é"] {
        integrate(&repo, &format!("promote ASM-S03-001 --as {name} --reason Odd")).exits(2).says("cannot be the name");
    }
    integrate(&repo, "promote ASM-S03-001 --reason -").exits(2).says("the reason is empty");
    switch(&repo, &["--create", "topic"]);
    repo.record("S04", "### ASM-1: Not landed", &[]).ok();
    assert_eq!(refusal(&repo, "promote ASM-S04-001 --reason Early"), ["origin-missing ASM-S04-001"]);
    integrate(&repo, "promote ASM-S03-001 ASM-S03-001 --reason Twice --land").ok();
    assert_eq!(repo.json(&["list", "--index"])["entries"].as_array().unwrap().len(), 2);
}

#[test]
fn a_revision_is_current_at_once_and_promoting_again_takes_it_in() {
    let repo = promoted();
    repo.revise("S01", "About 50", "About  50", &[]).ok();
    assert_eq!(standings(&repo), ["sound"; 3]);
    repo.revise("S01", "is low", "is high", DEFER).ok();
    assert_eq!(standings(&repo), ["behind", "sound", "deferred"]);
    assert_eq!([title(&repo, "ASM-load"), title(&repo, "ASM-S01-001")], ["Load is low", "Load is high"]);
    integrate(&repo, "promote ASM-load --reason Measured --land").ok();
    assert_eq!(standings(&repo), ["sound", "sound", "deferred"]);
    assert_eq!(title(&repo, "ASM-load"), "Load is high");
    assert!(log_text(&repo, "cera-index").contains("Load is low"));
}

#[test]
fn overruling_a_revision_cascades_and_holds_only_until_the_next() {
    let repo = promoted();
    integrate(&repo, "decline ASM-load --reason No").exits(1).says("no session has changed it");
    repo.revise("S01", "is low", "is high", DEFER).ok();
    repo.record("S03", "### DEC-1: Buy a broker\n- Derives from: ASM-load", &[]).ok();
    integrate(&repo, "decline ASM-load --reason Spike").ok();
    assert_eq!(refusal(&repo, "land"), ["cascade-due DEC-S03-001 ASM-load"]);
    integrate(&repo, "assess --all --impact logical --note Needless --retract").ok();
    integrate(&repo, "land").ok();
    assert_eq!(standings(&repo), ["sound"; 3]);
    assert_eq!([title(&repo, "ASM-S01-001"), repo.standing("DEC-S03-001")], ["Load is low", "retracted"]);
    repo.revise("S01", "is high", "is huge", DEFER).ok();
    assert_eq!(standings(&repo), ["behind", "sound", "deferred"]);
}

#[test]
fn a_retirement_is_taken_in_or_overruled_by_either_name() {
    for (link, state) in [("Supersedes", "superseded"), ("Retracts", "retracted")] {
        for words in ["decline ASM-load", "decline ASM-S03-001", "promote ASM-load", "promote ASM-S03-001"] {
            let repo = promoted();
            repo.record("S03", &format!("### ASM-1: Load is high\n- {link}: ASM-load"), DEFER).ok();
            assert_eq!(standings(&repo), ["behind", state, "deferred"]);
            integrate(&repo, &format!("{words} --reason Judged")).ok();
            integrate(&repo, "land").ok();
            let wanted = if words.starts_with("decline") { ["sound"; 3] } else { [state, state, "deferred"] };
            assert_eq!(standings(&repo), wanted, "{link}, {words}");
            assert_eq!(repo.standing("ASM-S03-001"), "sound");
            assert_eq!(errors(&repo, &[]), NONE);
        }
    }
}

#[test]
fn overruling_covers_only_the_links_named() {
    let repo = promoted();
    let split = "### ASM-1: Days are busy\n- Supersedes: ASM-load\n### ASM-2: Nights are calm\n- Supersedes: ASM-load";
    repo.record("S03", split, DEFER).ok();
    integrate(&repo, "decline ASM-S03-001 ASM-S03-002 --reason Unmeasured").ok();
    integrate(&repo, "land").ok();
    assert_eq!(standings(&repo), ["sound"; 3]);
    repo.record("S04", "### ASM-1: Load is high\n- Supersedes: ASM-load", DEFER).ok();
    assert_eq!(repo.standing("ASM-load"), "behind");
}

#[test]
fn declining_takes_back_a_promotion_that_has_not_landed() {
    let repo = promoted();
    repo.record("S03", "### ASM-1: Load is high\n- Supersedes: ASM-load", DEFER).ok();
    integrate(&repo, "promote ASM-S03-001 --as high --reason Measured").ok();
    integrate(&repo, "decline ASM-high --reason Reviewed").ok().says("taken back");
    integrate(&repo, "land").ok();
    assert_eq!(standings(&repo), ["sound"; 3]);
    repo.cera(&["show", "ASM-high"]).exits(2);
    assert!(!log_text(&repo, "cera-index").contains("Measured"));
}

#[test]
fn a_session_assesses_and_replaces_what_the_index_wrote() {
    let repo = grounded();
    integrate(&repo, "start").ok();
    repo.write(SYNTHESIS, REUSE);
    integrate(&repo, "land --reason Recurs").ok();
    repo.revise("S01", "is low", "is high", &["--no-commit"]).ok();
    assert_eq!(errors(&repo, &["--staged"]), [DUE, "cascade-due RP-reuse ASM-S01-001"]);
    repo.cera(&["assess", "--all", "--impact", "none", "--note", "Copes"]).ok();
    repo.commit("Revise").ok();
    assert_eq!(repo.standing("RP-reuse"), "sound");
    repo.record("S03", "### RP-1: Buy what runs\n- Supersedes: RP-reuse", &[]).ok();
    assert_eq!(repo.standing("RP-reuse"), "superseded");
}

#[test]
fn the_index_counts_as_one_session_in_a_divergence() {
    let repo = grounded();
    switch(&repo, &["--create", "topic"]);
    repo.record("S03", "### DEC-1: Use Kafka\n- Supersedes: DEC-S02-001", &[]).ok();
    integrate(&repo, "start").ok();
    repo.write(".cera/integration/entries/DEC-redis.md", "# DEC-redis: Use Redis\n- Supersedes: DEC-S02-001\n");
    integrate(&repo, "land --reason Faster").ok();
    assert_eq!(errors(&repo, &["--base", "main"]), ["diverged DEC-S02-001 DEC-S02-001"]);
    repo.record("S04", "### DEC-1: Use both\n- Supersedes: DEC-S03-001, DEC-redis", &[]).ok();
    assert_eq!(errors(&repo, &["--base", "main"]), NONE);
}

#[test]
fn a_page_rests_on_the_entries_that_it_names() {
    let repo = promoted();
    integrate(&repo, "start").ok();
    repo.write(PRIMER, "# Primer\n\nStart from DEC-S02-001 and ASM-lod.\n");
    integrate(&repo, "land").exits(1).says("did you mean ASM-load?");
    repo.edit(PRIMER, " and ASM-lod", "");
    integrate(&repo, "land").ok();
    let replace = "### DEC-1: Use Kafka\n- Supersedes: DEC-S02-001";
    assert_eq!(repo.record("S03", replace, &["--json"]).errors(), ["cascade-due primer.md DEC-S02-001"]);
    repo.record("S03", replace, DEFER).ok();
    assert_eq!(inbox(&repo)[0], "deferred primer.md");

    // Other words settle nothing while the page still teaches the entry.
    integrate(&repo, "start").ok();
    repo.edit(PRIMER, "Start from", "Begin at");
    integrate(&repo, "land").ok();
    assert_eq!(errors(&repo, &["--strict"]), ["cascade-deferred primer.md DEC-S02-001"]);
    integrate(&repo, "start").ok();
    repo.edit(PRIMER, "DEC-S02-001", "DEC-S03-001");
    integrate(&repo, "land").ok();
    assert_eq!(errors(&repo, &["--strict"]), NONE);
}

#[test]
fn an_old_branch_is_not_blamed_for_what_trunk_has_gained() {
    let repo = promoted();
    repo.git(&["branch", "old"]).ok();
    repo.revise("S01", "is low", "is high", DEFER).ok();
    repo.record("S03", "### DEC-1: Shard\n- Derives from: ASM-load", &[]).ok();
    integrate(&repo, "promote ASM-load DEC-S03-001 --reason Measured").ok();
    repo.write(SYNTHESIS, REUSE.replace("ASM-S01-001", "ASM-load, DEC-S03-001"));
    repo.write(PRIMER, "See ASM-load and DEC-shard.\n");
    integrate(&repo, "land --reason Recurs").ok();

    switch(&repo, &["old"]);
    assert_eq!(repo.json(&["check", "--strict"])["findings"], serde_json::json!([]));
    assert_eq!(standings(&repo), ["sound"; 3]);
    assert_eq!(repo.standing("RP-reuse"), "in-doubt");
    assert_eq!(repo.json(&["list", "--standing", "behind"])["entries"], serde_json::json!([]));
    repo.record("S04", "### RP-1: Unrelated", &[]).ok();
    assert_eq!(errors(&repo, &["--base", "main"]), NONE);
    // What is written here vouches for this branch's wording, so it falls due on the way in.
    repo.record("S05", "### DEC-1: One worker\n- Derives from: ASM-load", &[]).ok();
    assert_eq!(errors(&repo, &["--base", "main"]), ["cascade-due DEC-S05-001 ASM-load"]);
}

#[test]
fn index_entries_rest_on_trunks_files() {
    let repo = Repo::new();
    repo.write("src/limits.txt", "fifty jobs\n");
    repo.commit("Add limits").ok();
    repo.record("S01", "### ASM-1: Load is low\n- Derives from: `src/limits.txt`", &[]).ok();
    integrate(&repo, "promote ASM-S01-001 --as load --reason Central").ok();
    repo.edit(LOAD, "is low", "is modest");
    repo.write(SYNTHESIS, REUSE.replace("ASM-S01-001", "ASM-load, `src/limits.txt`"));
    crate::curating::finish(&repo, "--reason Recurs");
    integrate(&repo, "land").ok();
    assert_eq!(errors(&repo, &["--strict"]), NONE);
    repo.write("src/limits.txt", "many jobs\n");
    assert_eq!(errors(&repo, &[]), ["cascade-due ASM-S01-001 src/limits.txt", "cascade-due RP-reuse src/limits.txt"]);
}

#[test]
fn finishing_again_does_not_vouch_for_a_file_that_changed_meanwhile() {
    let repo = grounded();
    repo.write("src/limits.txt", "fifty jobs\n");
    repo.commit("Add limits").ok();
    integrate(&repo, "start").ok();
    repo.write(SYNTHESIS, REUSE.replace("ASM-S01-001", "ASM-S01-001, `src/limits.txt`"));
    crate::curating::finish(&repo, "--reason Recurs");
    repo.write("src/limits.txt", "many jobs\n");
    repo.commit("Raise limits").ok();
    assert_eq!(refusal(&repo, "finish"), ["cascade-due RP-reuse src/limits.txt"]);
    integrate(&repo, "assess --all --impact none --note Holds").ok();
    integrate(&repo, "land").ok();
    assert_eq!(repo.standing("RP-reuse"), "sound");
}
