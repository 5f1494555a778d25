//! `cera integrate`, in one clone.

mod inbox;
mod requests;

use crate::curating::{
    LOAD, NONE, PRIMER, REUSE, SYNTHESIS, errors, finish, integrate, log_text, logs, promoted, refusal, stored, tip,
};
use crate::harness::Repo;
use crate::scenes::{changes, grounded, head, switch};

#[test]
fn an_integration_leaves_the_checkout_alone_and_is_unseen_until_it_lands() {
    let repo = grounded().with_env("GIT_AUTHOR_NAME", "Ann Author");
    switch(&repo, &["--create", "topic"]);
    repo.write("staged.txt", "one");
    repo.git(&["add", "staged.txt"]).ok();
    repo.write("staged.txt", "two");
    let seen = || {
        (head(&repo), changes(&repo), repo.git(&["ls-files", "--stage"]).stdout, repo.git(&["worktree", "list"]).stdout)
    };
    let (before, index) = (seen(), tip(&repo, "cera-index"));

    let started = integrate(&repo, "start --json").ok().json();
    assert!(started["dir"].as_str().unwrap().ends_with(".cera/integration"));
    integrate(&repo, "promote ASM-S01-001 --as load --reason Central").ok();
    repo.write(PRIMER, "# Primer\n\nDistrust new infrastructure.\n");
    integrate(&repo, "start").ok().says("open already");
    integrate(&repo, "finish").ok().says("Distrust new infrastructure").says("ASM-load: Load is low");
    let finished = integrate(&repo, "finish --json").ok().json();
    let branch = started["branch"].as_str().unwrap();
    assert_eq!([&finished["branch"], &finished["commit"]], [branch, &tip(&repo, branch)]);
    let commit = repo.git(&["log", "-1", "--format=%P %an: %s", branch]).line();
    assert_eq!(commit, format!("{index} Ann Author: Promote ASM-load and update primer.md"));
    assert_eq!((seen(), tip(&repo, "cera-index")), (before.clone(), index));
    repo.cera(&["show", "ASM-load"]).exits(2);
    integrate(&repo, "finish --push").exits(2).says("no remote");

    integrate(&repo, "land").ok();
    assert_eq!((seen(), repo.standing("ASM-load")), (before, "sound".to_owned()));
    assert_eq!(finished["commit"], tip(&repo, "cera-index"));
    assert_eq!(repo.git(&["branch", "--list", "cera-integrate/*"]).line(), "");
    for words in ["finish", "land", "abort"] {
        integrate(&repo, words).exits(2).says("no integration is open");
    }
}

#[cfg(unix)]
#[test]
fn commits_are_signed_if_the_users_are() {
    let repo = grounded();
    let signer = "#!/bin/sh\ncat >/dev/null\nprintf '\\n[GNUPG:] SIG_CREATED \\n' >&2\necho invented signature\n";
    crate::scenes::script(&repo, "../signer", signer);
    repo.git(&["config", "commit.gpgsign", "yes"]).ok();
    repo.git(&["config", "gpg.program", "false"]).ok();
    integrate(&repo, "promote ASM-S01-001 --reason Central --land").exits(2).says("sign");
    repo.git(&["config", "gpg.program", repo.dir.join("../signer").to_str().unwrap()]).ok();
    integrate(&repo, "land").ok();
    repo.git(&["cat-file", "commit", "cera-index"]).ok().says("gpgsig invented signature");
}

#[test]
fn an_index_that_is_checked_out_is_not_moved() {
    let repo = grounded();
    repo.git(&["worktree", "add", "../index", "cera-index"]).ok();
    integrate(&repo, "promote ASM-S01-001 --as load --reason Central --land").exits(2).says("is checked out");
    repo.git(&["worktree", "remove", "../index"]).ok();
    integrate(&repo, "land").ok();
    assert_eq!(repo.standing("ASM-load"), "sound");
}

#[test]
fn files_that_were_written_by_hand_are_stored_in_one_spelling() {
    let sloppy = "\n\n# RP-reuse: Reuse what runs  \n\n**Depends on:** `asm-s01-1`\n* attribution: Human\n\nUntil load forbids it.";
    let utf16 = |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes();
    let savers: [fn(&str) -> Vec<u8>; 3] = [|text| text.into(), windows, utf16];
    for save in savers {
        let repo = promoted();
        integrate(&repo, "start").ok();
        repo.write(SYNTHESIS, save(sloppy));
        repo.write(PRIMER, save("\n# Primer\n\nRead RP-reuse."));
        repo.write(".cera/integration/posture.md", save("\n+++ \nformat = 1 \n+++  \n\nBe plain.  \nBe brief."));
        repo.write(LOAD, save(&repo.read(LOAD)));
        repo.write(".cera/integration/entries/.RP-reuse.md.swp", "litter");
        integrate(&repo, "land --reason Recurs").ok();
        assert_eq!(stored(&repo, "cera-index:entries/RP-reuse.md"), format!("+++\nformat = 1\n+++\n\n{REUSE}"));
        assert_eq!(stored(&repo, "cera-index:primer.md"), "+++\nformat = 1\n+++\n\n# Primer\n\nRead RP-reuse.\n");
        assert_eq!(repo.git(&["show", "--format=", "--name-only", "cera-index"]).stdout.lines().count(), 4);
        assert_eq!(stored(&repo, "cera-index:posture.md"), "+++\nformat = 1\n+++\n\nBe plain.  \nBe brief.\n");
    }
}

#[test]
fn finish_refuses_whatever_would_lose_or_invent_provenance() {
    type Change = fn(&Repo);
    fn remove(repo: &Repo, path: &str) {
        std::fs::remove_file(repo.dir.join(path)).unwrap();
    }
    fn other(repo: &Repo, text: &str) {
        repo.write(".cera/integration/entries/RP-other.md", text);
    }
    let cases: [(Change, &str); 14] = [
        (|repo| remove(repo, LOAD), "entry-dropped ASM-load"),
        (|repo| remove(repo, PRIMER), "entry-dropped primer.md"),
        (|repo| remove(repo, ".cera/integration/README.md"), "malformed"),
        (|repo| remove(repo, &format!(".cera/integration/{}", logs(repo, "cera-index")[0])), "immutable"),
        (|repo| repo.edit(LOAD, "- Origin: ASM-S01-001\n", ""), "link-dropped ASM-load"),
        (|repo| repo.edit(SYNTHESIS, "human", "ai"), "attribution-changed RP-reuse"),
        (|repo| repo.edit(".cera/integration/entries/RP-mine.md", "human", "ai"), "attribution-changed RP-mine"),
        (|repo| repo.edit(LOAD, "is low", "is high"), "cascade-due DEC-S02-001 ASM-S01-001"),
        (|repo| other(repo, "# RP-other: From nowhere\n"), "origin-missing RP-other"),
        (|repo| other(repo, "# RP-other: Invented\n- Origin: RP-S09-001\n"), "origin-missing RP-other RP-S09-001"),
        (|repo| other(repo, "# RP-another: Misfiled\n"), "malformed"),
        (|repo| repo.write(".cera/integration/entries/notes.txt", "Notes"), "malformed"),
        (|repo| repo.write(PRIMER, format!("Log in with ghp_{}", "a1B2".repeat(9))), "secret"),
        (|repo| repo.write(".cera/integration/notes.txt", format!("ghp_{}", "a1B2".repeat(9))), "secret"),
    ];
    let repo = promoted();
    repo.record("S03", "### RP-1: Mine\n- Attribution: human", &[]).ok();
    integrate(&repo, "promote RP-S03-001 --reason Recurs").ok();
    repo.write(SYNTHESIS, REUSE);
    assert_eq!(refusal(&repo, "finish"), ["unlogged-change RP-reuse"]);
    integrate(&repo, "land --reason Recurs").ok();
    for (change, wanted) in cases {
        integrate(&repo, "start").ok();
        change(&repo);
        let found = refusal(&repo, "finish --reason Tried");
        assert!(found.iter().any(|error| error == wanted), "{wanted}: {found:?}");
        integrate(&repo, "abort").ok();
    }
    integrate(&repo, "start").ok();
    integrate(&repo, "finish").exits(1).says("changes nothing");
    assert_eq!(refusal(&repo, &format!("promote DEC-S02-001 --reason ghp_{}", "a1B2".repeat(9))), ["secret"]);
    assert_eq!(repo.git(&["branch", "--list", "cera-integrate/*"]).line(), "");
}

/// An open integration that has made `DEC-S02-001` due. `RP-S03-001` rests on that.
fn reworded() -> Repo {
    let repo = promoted();
    repo.record("S03", "### RP-1: Measure first\n- Derives from: DEC-S02-001", &[]).ok();
    integrate(&repo, "start").ok();
    repo.edit(LOAD, "is low", "is high");
    repo
}

#[test]
fn assessments_go_into_the_log() {
    for (impact, standings) in
        [("none", ["sound"; 2]), ("wording", ["sound"; 2]), ("deferred", ["deferred", "in-doubt"])]
    {
        let repo = reworded();
        repo.cera(&["integrate", "assess", "DEC-S02-001", "--impact", impact, "--note", "Judged\n```\n## Seal"]).ok();
        integrate(&repo, "land --reason Measured").ok();
        assert_eq!(["DEC-S02-001", "RP-S03-001"].map(|id| repo.standing(id)), standings);
        assert!(
            log_text(&repo, "cera-index").contains(&format!("- DEC-S02-001, against ASM-S01-001: {impact}. Judged"))
        );
        assert_eq!(changes(&repo), "");
        if impact == "deferred" {
            integrate(&repo, "assess DEC-S02-001 --impact none --note Tested").ok();
            integrate(&repo, "land").ok();
        }
        assert_eq!(errors(&repo, &["--strict"]), NONE);
    }
}

#[test]
fn a_logical_impact_needs_a_remedy_and_cascades_on() {
    for (remedy, state) in [("--replace-with=Kafka", "superseded"), ("--retract", "retracted")] {
        let repo = reworded();
        assert_ne!(integrate(&repo, "assess --all --impact logical --note Slow").code, 0);
        let assessed = integrate(&repo, &format!("assess --all --impact logical --note Slow {remedy} --json")).ok();
        assert_eq!(assessed.errors(), ["cascade-due RP-S03-001 DEC-S02-001"]);
        integrate(&repo, "land --reason Measured").exits(1).says("cera integrate assess RP-S03-001");
        integrate(&repo, "assess --all --impact none --note Holds").ok();
        integrate(&repo, "land").ok();
        assert_eq!(["DEC-S02-001", "RP-S03-001"].map(|id| repo.standing(id)), [state, "sound"]);
        assert_eq!(errors(&repo, &["--strict"]), NONE);
    }
}

#[test]
fn a_logical_impact_may_be_answered_by_editing_an_index_entry() {
    let repo = promoted();
    integrate(&repo, "promote DEC-S02-001 --as table --reason Chosen --land").ok();
    integrate(&repo, "start").ok();
    repo.edit(LOAD, "is low", "is high");
    repo.edit(".cera/integration/entries/DEC-table.md", "Use a table", "Use two tables");
    assert_eq!(refusal(&repo, "land --reason Measured"), ["cascade-due DEC-S02-001 ASM-S01-001"]);
    integrate(&repo, "assess DEC-table --impact logical --note Doubled").ok();
    integrate(&repo, "land").ok();
    assert_eq!(repo.standing("DEC-table"), "sound");
}

#[test]
fn an_assessment_does_not_cover_a_later_edit() {
    let repo = reworded();
    integrate(&repo, "assess --all --impact none --note Copes").ok();
    repo.edit(LOAD, "is high", "is huge");
    assert_eq!(refusal(&repo, "land --reason Measured"), ["cascade-due DEC-S02-001 ASM-S01-001"]);
}

#[test]
fn abort_says_what_it_discards_and_keeps_a_copy() {
    let repo = grounded();
    integrate(&repo, "start").ok();
    integrate(&repo, "abort").ok().says("changed nothing");
    integrate(&repo, "promote ASM-S01-001 --as load --reason Central").ok();
    repo.write(PRIMER, "An hour's work");
    let branch = finish(&repo, "");
    let aborted = integrate(&repo, "abort --json").ok().json();
    assert_eq!(aborted["discarded"], serde_json::json!(["entries/ASM-load.md", "primer.md"]));
    assert!(repo.read(&format!("{}/primer.md", aborted["kept"].as_str().unwrap())).contains("An hour's work"));
    assert_eq!(aborted["branch"], branch);
    assert_eq!((changes(&repo), &repo.json(&["status"])["drafts"]), (String::new(), &serde_json::json!([])));

    integrate(&repo, "start").ok();
    repo.write(".cera/integration/.integration.json", "{");
    integrate(&repo, "finish").exits(2).says("cera integrate abort");
    integrate(&repo, "abort").ok().says("A copy is kept");
}
