//! Text from a record cannot send terminal escapes, name a path outside the store, or become an option to git.

use serde_json::json;

use super::forge;
use crate::harness::{CERA, Ran, Repo};

/// An option, a path and escapes in one, so that every field can hold all three.
const NOISE: &str = "--output=../escaped \u{1b}]0;t\u{7}\u{1b}[2J\u{9b}2J\u{202e}\u{8}\u{7f}/../../escaped";
/// A tracked file that is named like an option.
const OPTION: &str = "--output=escaped.txt";
const PRIVATE: &str = "words from outside the repository";

#[track_caller]
fn assert_inert(text: &str, from: &[&str]) {
    // The product's own colours are the only escapes that there may be.
    let is_colour =
        |code: &str| code.starts_with('[') && code[1..].trim_start_matches(char::is_numeric).starts_with('m');
    let is_unsafe = |c: char| (c.is_control() && !"\n\t\u{1b}".contains(c)) || c == '\u{202e}';
    for line in text.split('\n') {
        let is_inert = line.split('\u{1b}').skip(1).all(is_colour) && !line.contains(is_unsafe);
        assert!(is_inert && !line.contains(PRIVATE) && !line.contains("panicked"), "{from:?} gave {line:?}");
    }
}

/// Runs a command line, in which `%` stands for the noise, and checks what it prints.
#[track_caller]
fn run(repo: &Repo, line: &str, input: &str) -> Ran {
    let args: Vec<String> = line.split(' ').map(|word| word.replace('%', NOISE)).collect();
    let ran = repo.run(CERA, &args.iter().map(String::as_str).collect::<Vec<_>>(), input);
    assert!(!ran.stderr.contains("Usage:"), "{line}: {}", ran.stderr);
    assert_inert(&format!("{}\n{}", ran.stdout, ran.stderr), &[line]);
    ran
}

fn noisy_draft(session: &str, body: &str) -> String {
    let noise = json!(NOISE).to_string().replace('\u{7f}', "\\u007f");
    let texts = ["focus", "source", "imported", "x-own"].map(|key| format!("{key} = {noise}\n")).concat();
    let lists = ["tags", "participants", "allow-secrets", "began"].map(|key| format!("{key} = [{noise}]\n")).concat();
    format!("+++\nsession = \"{session}\"\n{texts}{lists}+++\n\n{}\n", body.replace('%', NOISE))
}

/// Two sessions, a cascade note and an index, all written by the product.
fn store() -> Repo {
    let repo = Repo::new();
    let trace = repo.dir.join("../trace").display().to_string();
    let repo = repo.with_env("CLICOLOR_FORCE", "1").with_env("GIT_TRACE", &trace).with_env("GIT_AUTHOR_NAME", NOISE);
    repo.write("../private.txt", PRIVATE);
    std::os::unix::fs::symlink("..", repo.dir.join("link")).unwrap();
    repo.write(OPTION, format!("{NOISE}\nmore\n"));
    repo.commit("Add files").ok();
    let first = "# ASM-1: Load is low %\n- Tested by: %\n- Tags: %\n- Origin: %\n- Owner: %\n\n%\n\n```%\n%\n```\n\n\
                 # RP-1: Measure %\n- Domain: %\n# OQ-1: %\n# ENT-1: %\n# ERR-1: %\n- Withdrawn: %\n\
                 # Summary\n%\n# Primer\n%\n# Next\n%\n# Notes %\n%";
    let second =
        format!("# DEC-1: Use a table %\n- Derives from: ASM-S01-001 (%), \"%\", `{OPTION}#L1`\n- Affects: \"%\"");
    run(&repo, "checkpoint -", &noisy_draft("S01", first)).ok();
    run(&repo, "checkpoint -", &noisy_draft("S02", &second)).ok();
    for line in [
        "integrate start",
        "integrate promote DEC-S02-001 --reason=%",
        "integrate decline OQ-S01-001 --reason=%",
        "integrate inbox",
    ] {
        run(&repo, line, "").ok();
    }
    repo.write(".cera/integration/primer.md", format!("# Primer\n\n{NOISE} ASM-S01-001\n"));
    run(&repo, "integrate review", "").ok();
    run(&repo, "integrate land --reason=%", "").ok();
    run(&repo, "checkpoint - --defer=%", &noisy_draft("S03", "# ASM-1: Load is high %\n- Supersedes: ASM-S01-001"))
        .ok();
    repo.write(OPTION, format!("{NOISE} and then some\nmore\n"));
    repo
}

/// Adds what only a commit by hand can: bad names, bad paths, and noise in the seal.
fn tamper(repo: &Repo) {
    let print = "f1:00000000000000000000000000000000";
    let bind = |premise: &str, place: &str| {
        let cited = json!({"place": place, "turn": 9, "lines": 1, "sum": 1, "marks": [1], "text": NOISE,
                           "copies": {"../private.txt": 1, NOISE: 1}});
        let verdict = json!({"impact": "deferred", "note": NOISE, "by": NOISE});
        let bind = json!({"entry": "DEC-S04-001", "text": print, "link": "rests-on", "premise": premise,
                          "form": [[premise, print]], "verdict": verdict, "cited": cited});
        format!("{}\n", json!({"bind": bind}))
    };
    let noise = json!(NOISE).to_string().replace('\u{7f}', "\\u007f");
    let front = format!("focus = {noise}\nauthor = {noise}\ntrunk = {noise}\nsource = \"../private.txt\"\n");
    let body = format!(
        "# DEC-S04-001: {NOISE}\n- Derives from: `link/private.txt`, `{OPTION}#{NOISE}`, `:(top)*`\n- {NOISE}: {NOISE}"
    );
    let seal = bind("file:link/private.txt", "link/private.txt") + &bind(&format!("source:{NOISE}"), OPTION);
    forge(repo, "S04", &front, &body, &seal);
    let body = format!("# DEC-S05-001: Out\n- Derives from: `../private.txt`\n- Related: {NOISE}");
    forge(repo, "S05", &front, &body, &format!("{}{{{noise}:1}}\n", bind("file:../private.txt", "/etc/passwd")));
    forge(repo, "S06", &format!("{noise} = 1\n"), "", "");
    repo.write(&format!(".cera/sessions/{}/-x.md", NOISE.replace('/', "")), NOISE);
    repo.git(&["add", ".cera"]).ok();
    repo.git(&["commit", "--no-verify", "--message", NOISE]).ok();
}

fn read_all(repo: &Repo, ids: &[&str]) {
    let about = ids.iter().flat_map(|id| ["show", "log", "trace", "trace --down"].map(|verb| format!("{verb} {id}")));
    let why = format!("why ./{OPTION}");
    let whole = ["status", "check", "list", "list --sessions", "show S01", "search load", "prime", "doctor", &why];
    let more = ["check --base HEAD~2", "check --history", "ground ../cites.md", "prime --topic table"];
    repo.write("../cites.md", format!("{NOISE} {}", ids.join(" ")));
    for line in about.chain(whole.into_iter().chain(more).map(str::to_owned)) {
        run(repo, &line, "");
        run(repo, &format!("{line} --json"), "");
    }
    for format in ["markdown", "sarif", "gitlab", "github"] {
        run(repo, &format!("check --format {format}"), "").exits(1);
    }
    for format in ["cera", "html", "json", "dot", "mermaid"] {
        run(repo, &format!("export --format {format}"), "").ok();
    }
    let call = |name: &str| json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": name}});
    let hello = json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params":
        {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}});
    let served = repo.run(CERA, &["mcp"], format!("{hello}\n{}\n", call("prime"))).ok().stdout;
    let answer: serde_json::Value = serde_json::from_str(served.lines().last().unwrap()).unwrap();
    assert_inert(answer["result"]["content"][0]["text"].as_str().unwrap(), &["mcp"]);
}

#[track_caller]
fn assert_nothing_escaped(repo: &Repo) {
    for found in walkdir::WalkDir::new(repo.dir.parent().unwrap()) {
        let name = found.unwrap().file_name().to_string_lossy().into_owned();
        assert!(!name.starts_with("escaped"), "{name} was written");
    }
    let trace = repo.read("../trace");
    let commands: Vec<&str> = trace.lines().filter(|line| line.contains("built-in: git")).collect();
    assert!(commands.len() > 10, "{trace}");
    for command in commands.iter().map(|command| command.replace("--message '", "--message='")) {
        let options = command.split(" -- ").next().unwrap().split(" --end-of-options ").next().unwrap();
        assert!(!options.contains(&format!(" {OPTION}")) && !options.contains(" '--output="), "{command}");
    }
}

#[test]
fn noise_that_came_through_drafts_stays_text() {
    let repo = store();
    run(&repo, "show DEC-S02-001", "").ok().says("\\u{1b}[2J");
    run(&repo, "show DEC-use-table", "").ok();
    read_all(&repo, &["DEC-S02-001", "DEC-use-table"]);
    repo.at("../other").cera(&["init"]).ok();
    repo.write("../chat.txt", format!("Ann: {NOISE}"));
    repo.write("../adr/0001-a.md", format!("# {NOISE}\nDate: {NOISE}\n## Status\nSupersedes [{NOISE}](../../x.md)\n"));
    for line in [
        "share RP-S01-001 --to ../other --approved-by=%",
        "distill ../chat.txt",
        "import ../adr",
        "new --focus=%",
        "resume S01",
        "revert HEAD",
        "assess DEC-S02-001 --premise ASM-S01-001 --impact logical --note=% --replace-with=%",
        "redact --text Measure --reason=%",
    ] {
        run(&repo, line, "").ok();
    }
    for path in ["../private.txt", "link/private.txt", "/etc/passwd", ".git/config", "--output=escaped.md"] {
        run(&repo, "checkpoint -", &noisy_draft("S09", &format!("# DEC-1: Out\n- Derives from: `{path}`"))).exits(1);
    }
    assert_inert(&repo.git(&["log", "--all", "--format=%B"]).ok().stdout, &["a commit's message"]);
    assert_nothing_escaped(&repo);
}

#[test]
fn noise_that_was_committed_by_hand_stays_text() {
    let repo = store();
    tamper(&repo);
    run(&repo, "show DEC-S04-001", "").ok().says("\\u{1b}[2J");
    read_all(&repo, &["DEC-S04-001", "DEC-S05-001"]);
    run(&repo, "assess DEC-S04-001 --interactive", "");
    for line in ["resume S04", "integrate start", "integrate inbox", "integrate abort", "revert HEAD"] {
        run(&repo, line, "");
    }
    assert_nothing_escaped(&repo);
}

#[test]
fn a_tree_cannot_lead_out_of_the_integration() {
    let repo = store();
    let make = |listing: String| repo.run("git", &["mktree"], listing).ok().line();
    let blob = repo.run("git", &["hash-object", "-w", "--stdin"], "text").ok().line();
    let up = make(format!("040000 tree {}\t..\n", make(format!("100644 blob {blob}\tescaped.md\n"))));
    let tree = make(repo.git(&["ls-tree", "cera-index"]).ok().stdout + &format!("040000 tree {up}\t..\n"));
    let commit = repo.git(&["commit-tree", &tree, "-p", "cera-index", "-m", "Lead out"]).ok().line();
    repo.git(&["update-ref", "refs/heads/cera-index", &commit]).ok();
    run(&repo, "integrate start", "");
    assert_nothing_escaped(&repo);
}
