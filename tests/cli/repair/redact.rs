use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::curating::promote;
use crate::harness::{CERA, Ran, Repo};
use crate::scenes::{DUE, changes, clone, commit, head, path_of, switch};

const SECRET: &str = "Open\"Ses\\ame";

fn leaky() -> Repo {
    let repo = Repo::new();
    repo.record("S01", &format!("### ASM-1: Load is low\n\nMeasured with {SECRET} in May."), &[]).ok();
    repo.record("S02", "### DEC-1: Use a table\n- Derives from: ASM-S01-001", &[]).ok();
    repo
}

fn redact(repo: &Repo, text: &str, more: &[&str]) -> Ran {
    let ran = repo.run(CERA, &[&["redact", "--text", "-", "--reason", "Leaked"], more].concat(), format!("{text}\n"));
    assert!(!format!("{}{}", ran.stdout, ran.stderr).contains("Ses\\"), "{ran:?}");
    ran
}

fn holds(repo: &Repo, branch: &str, text: &str) -> bool {
    repo.git(&["grep", "--ignore-case", "--fixed-strings", "--quiet", text, branch]).code == 0
}

/// Records a session, allowing each secret that it is refused for.
fn record_anyway(repo: &Repo, session: &str, body: &str) {
    let refusal = repo.record(session, body, &[]).exits(1).stderr;
    let allowed: Vec<&str> = refusal.split("(ID ").skip(1).flat_map(|rest| ["--allow-secret", &rest[..8]]).collect();
    repo.record(session, body, &allowed).ok();
}

/// Edits a record that ends in a redaction, and makes that line's hash fit again.
fn forge(repo: &Repo, path: &str, from: &str, to: &str) {
    repo.edit(path, from, to);
    let text = repo.read(path);
    let (start, line) = text.split_at(text.rfind("{\"redacted\"").unwrap());
    let mut line: Value = serde_json::from_str(line.lines().next().unwrap()).unwrap();
    line["redacted"]["hash"] = Sha256::digest(start)[..6].iter().map(|b| format!("{b:02x}")).collect::<String>().into();
    repo.write(path, format!("{start}{line}\n```\n"));
    repo.git(&["add", path]).ok();
}

#[test]
fn a_redaction_cascades_nothing_and_a_later_revision_does() {
    let repo = leaky();
    repo.revise("S01", "in May", "in June", &["--defer", &format!("Try {SECRET} again")]).ok();
    repo.cera(&["assess", "DEC-S02-001", "--impact", "none", "--note", &format!("{SECRET} agrees")]).ok();
    commit(&repo).ok();
    let (path, base) = (path_of(&repo, "ASM-S01-001"), head(&repo));
    redact(&repo, SECRET, &[]).ok().says("Redacted 3 records").says("rotate").says("history still holds");
    assert!(!holds(&repo, "HEAD", "Open") && repo.read(&path).contains("with [REDACTED] in June"));
    repo.revise("S01", "Session S01", "Again", &[]).ok();
    redact(&repo, "June", &["S01"]).ok();
    repo.revise("S01", "Again", "Once more", &[]).ok();
    assert_eq!((repo.standing("DEC-S02-001").as_str(), changes(&repo).as_str()), ("sound", ""));
    for flags in [&["--strict"][..], &["--history"], &["--base", &base], &["--base", "HEAD~7"]] {
        repo.cera(&[&["check"], flags].concat()).ok();
    }
    assert_eq!(repo.revise("S01", "is low", "is high", &["--json"]).errors(), [DUE]);
}

#[test]
fn text_that_was_first_taken_out_by_a_revision_keeps_its_own_fingerprint() {
    let repo = leaky();
    repo.revise("S01", SECRET, "[REDACTED]", &["--defer", "Later"]).ok();
    repo.record("S03", "### DEC-1: One worker\n- Derives from: ASM-S01-001", &[]).ok();
    redact(&repo, SECRET, &[]).ok();
    assert_eq!(repo.standing("DEC-S03-001"), "sound");
}

#[test]
fn the_scan_finds_keys_and_passwords_in_sources() {
    let repo = Repo::new();
    let key = format!("-----BEGIN {0} KEY-----\nMIIabc123\nXYZdef456\n-----END {0} KEY-----", "PRIVATE");
    let url = format!("https://app:{}@example.com/x", "Hunter22");
    let body = format!("### ASM-1: It works\n- Derives from: \"{url}\"\n\n```\n{key}\n```");
    record_anyway(&repo, "S01", &body);
    let retraction =
        format!("### ERR-1: Gone\n- Retracts: \"{url}\"\n\n### Change: \"{url}\"\n- ASM-S01-001: none. Seen.");
    record_anyway(&repo, "S02", &retraction);
    repo.cera(&["redact", "--reason", "Leaked"]).exits(1).says("name the record");
    let ran = repo.cera(&["redact", "ASM-S01-001", "S02", "--reason", "Leaked"]).ok();
    for part in ["Hunter22", "MIIabc", "def456"] {
        assert!(!holds(&repo, "HEAD", part) && !ran.stdout.contains(part), "{part}");
    }
    assert_eq!(repo.standing("ASM-S01-001"), "sound");
    repo.cera(&["check", "--strict"]).ok();
}

#[test]
fn cited_text_is_blanked_and_still_followed() {
    let repo = Repo::new();
    let code = format!("host = the-first-database\nword = {SECRET}\nport = 5432\n");
    repo.write("settings", &code);
    repo.commit("Settings").ok();
    repo.record("S01", "### ASM-1: One database\n- Derives from: `settings#L1-L3`", &[]).ok();
    redact(&repo, SECRET, &[]).ok();
    assert!(!repo.read(&path_of(&repo, "ASM-S01-001")).contains("Open"));
    repo.write("settings", format!("# Moved down\n{code}"));
    repo.commit("Move").ok();
    repo.edit("settings", "5432", "6543");
    assert_eq!(repo.standing("ASM-S01-001"), "due");
}

#[test]
fn a_path_narrows_it_and_the_rest_is_named() {
    let repo = leaky();
    repo.record("S03", &format!("### OQ-1: Who has {SECRET}?"), &[]).ok();
    repo.cera(&["resume", "S03"]).ok();
    let (path, other) = (path_of(&repo, "ASM-S01-001"), path_of(&repo, "OQ-S03-001"));
    let report = redact(&repo.at("sub"), SECRET, &[&format!("../{path}"), "--json"]).ok().json();
    assert_eq!(report["code"]["paths"], json!([path]));
    assert_eq!(report["remaining"], json!([other, ".cera/drafts/S03-V02.md"]));
}

#[test]
fn copies_on_the_index_are_blanked_and_can_be_pushed() {
    let repo = leaky();
    repo.at("../remote").git(&["init", "--bare"]).ok();
    repo.at("../remote").cera(&["setup", "pre-receive"]).ok();
    repo.git(&["remote", "add", "origin", "../remote"]).ok();
    repo.git(&["push", "origin", "main", "cera-index"]).ok();
    repo.cera(&["integrate", "promote", "ASM-S01-001", "--as", "load", "--reason", &format!("See {SECRET}")]).ok();
    repo.edit(".cera/integration/overview.md", "# Overview", &format!("# Overview\n\nASM-load, by {SECRET}."));
    repo.cera(&["integrate", "land"]).ok();

    let report = redact(&repo, SECRET, &["ASM-load", "--json"]).ok().json();
    let branch = report["index"]["branch"].as_str().unwrap();
    assert_eq!(report["index"]["paths"].as_array().unwrap().len(), 3);
    assert!(branch.starts_with("cera-integrate/") && !holds(&repo, branch, "Open"));
    assert!(holds(&repo, "cera-index", "Open"));
    repo.cera(&["check", "--strict"]).ok();
    repo.cera(&["check", "--base", "cera-index", "--head", branch]).ok();
    redact(&repo, SECRET, &["--land"]).ok().says("git push origin cera-index");
    assert!(!holds(&repo, "cera-index", "Open"));
    repo.git(&["push", "origin", "main", "cera-index"]).ok();
    repo.cera(&["check", "--history"]).ok();
    assert_eq!([repo.standing("ASM-load"), repo.standing("DEC-S02-001")], ["sound", "sound"]);
}

#[test]
fn promoting_or_restating_a_redacted_entry_keeps_it_blank() {
    let repo = leaky();
    // The index's copy stays whole, since its redaction awaits review.
    promote(&repo, "ASM-S01-001", "load");
    repo.record("S03", "### ERR-1: Wrong\n- Retracts: ASM-S01-001", &["--defer", "Later"]).ok();
    redact(&repo, SECRET, &[]).ok();
    repo.cera(&["revert", "HEAD~1", "--defer", "Later"]).ok().says("restated ASM-S01-001");
    assert!(!holds(&repo, "HEAD", "Open"));

    let repo = leaky();
    redact(&repo, SECRET, &[]).ok();
    promote(&repo, "ASM-S01-001", "load");
    assert_eq!([repo.standing("ASM-load"), repo.standing("DEC-S02-001")], ["sound", "sound"]);
    repo.cera(&["check", "--history"]).ok();
}

#[test]
fn a_redaction_that_does_more_than_blank_is_refused() {
    let repo = leaky();
    repo.revise("S02", "Use a table", &format!("Use a table\n- Tags: {SECRET}"), &[]).ok();
    repo.revise("S01", "May", "June", &["--defer", SECRET]).ok();
    let (first, second, base) = (path_of(&repo, "ASM-S01-001"), path_of(&repo, "DEC-S02-001"), head(&repo));
    let fingerprint = repo.json(&["show", "ASM-S01-001"])["entry"]["fingerprint"].as_str().unwrap().to_owned();
    redact(&repo, SECRET, &[]).ok();
    let honest = head(&repo);
    let (claim, zeros) = (format!("\"ASM-S01-001\":\"{fingerprint}\""), format!("\"ASM-S01-001\":\"f1:{:032}\"", 0));
    for (path, from, to) in [
        (&first, "in June", "in [REDACTED]"),
        (&first, "is low", "is high"),
        (&first, "\"deferred\"", "\"none\""),
        (&first, "\"entry\":\"DEC-S02-001\"", "\"entry\":\"DEC-[REDACTED]\""),
        (&first, &claim, &zeros),
        (&first, &claim, ""),
        (&second, "- Derives from: ASM-S01-001\n- Tags: [REDACTED]", "- [REDACTED]: [REDACTED]"),
        (&second, "- Derives from: ASM-S01-001\n- Tags: [REDACTED]", "- D[REDACTED]: [REDACTED]"),
    ] {
        repo.git(&["reset", "--hard", &honest]).ok();
        repo.git(&["reset", "--soft", &base]).ok();
        forge(&repo, path, from, to);
        let checked = repo.cera(&["check", "--staged", "--json"]);
        // The first is an honest one made by hand, which shows that `forge` itself is not what is refused.
        assert_eq!(checked.errors().contains(&"immutable".to_owned()), from != "in June", "{to}: {checked:?}");
    }
    repo.git(&["commit", "--no-verify", "--message", "Forge"]).ok();
    repo.cera(&["check", "--history"]).exits(1).says("more than blank");
}

#[test]
fn a_new_record_cannot_pass_a_revision_off_as_a_redaction() {
    for is_original_known in [true, false] {
        let repo = leaky();
        switch(&repo, &["--create", "topic"]);
        redact(&repo, SECRET, &[]).ok();
        let base = if is_original_known { "main".to_owned() } else { head(&repo) };
        repo.revise("S01", "Session S01", "Again", &["--no-commit"]).ok();
        forge(&repo, &path_of(&repo, "ASM-S01-001"), "is low", "is high");
        repo.git(&["commit", "--no-verify", "--message", "Forge"]).ok();
        assert_eq!(repo.cera(&["check", "--base", &base, "--json"]).errors(), ["immutable ASM-S01-001"]);
    }
}

#[test]
fn an_index_entry_cannot_pass_a_rewording_off_as_a_redaction() {
    let repo = leaky();
    promote(&repo, "ASM-S01-001", "load");
    let branch = redact(&repo, SECRET, &["entries/ASM-load.md", "--json"]).ok().json()["index"]["branch"].clone();
    let index = clone(&repo, "index", &["--branch", branch.as_str().unwrap()]);
    forge(&index, "entries/ASM-load.md", "is low", "is high");
    commit(&index).ok();
    let errors = index.cera(&["check", "--base", "origin/cera-index", "--json"]).errors();
    assert_eq!(errors, ["immutable ASM-load", "unlogged-change ASM-load"]);
}

#[test]
fn bad_requests_change_nothing() {
    let repo = leaky();
    let (before, path) = (head(&repo), path_of(&repo, "ASM-S01-001"));
    redact(&repo, " ", &[]).exits(2).says("empty");
    redact(&repo, "absent", &[]).exits(1).says("no record holds");
    redact(&repo, "ASM-S01-001", &[]).exits(1).says("in an ID");
    redact(&repo, "focus", &[]).exits(1).says("the format itself");
    redact(&repo, "Leak", &[]).exits(2).says("the reason");
    redact(&repo, SECRET, &[SECRET]).exits(2).says("[REDACTED]");
    redact(&repo, SECRET, &[".cera/config.toml"]).exits(2).says("no committed record");
    repo.edit(&path, "May", "July");
    redact(&repo, SECRET, &[]).exits(2).says("not committed");
    assert!(head(&repo) == before && repo.read(&path).contains("July"));
}
