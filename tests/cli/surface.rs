//! What the commands have in common: their flags, the shapes in their JSON, and the commands that they suggest.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use regex::Regex;
use serde_json::{Value, json};

use crate::harness::Repo;
use crate::scenes::{grounded, head};

#[test]
fn text_may_begin_with_a_hyphen_but_a_flag_is_not_taken_for_it() {
    let repo = grounded();
    let before = head(&repo);
    repo.revise("S01", "low", "high", &["--defer", "--dry-run"]).exits(2).says("the text is missing");
    repo.cera(&["integrate", "promote", "DEC-S02", "--reason", "--land"]).exits(2).says("the text is missing");
    assert_eq!(head(&repo), before);
    repo.revise("S01", "low", "high", &["--defer", "-1 day", "--message", "--force is gone"]).ok();
    repo.git(&["log", "-1", "--format=%s"]).says("--force is gone");
    repo.cera(&["new", "--focus", "-O2 or -O3"]).ok();
}

#[test]
fn two_formats_at_once_are_refused() {
    let repo = grounded();
    repo.cera(&["export", "--format", "html", "--json", "-o", "site"]).exits(2).says("contradicts --format html");
    assert!(!repo.dir.join("site").exists());
    repo.cera(&["list", "--format", "json", "--json"]).ok();
}

#[test]
fn a_session_an_assessment_and_a_draft_read_the_same_everywhere() {
    let repo = grounded();
    repo.write("queue.py", "x = 1\n");
    repo.git(&["add", "queue.py"]).ok();
    let body = "### ASM-1: Load is high\n- Supersedes: ASM-S01-001\n\n## Primer\n\nThink of webhooks.";
    repo.record("S03", body, &["--defer", "Needs a test", "--with-staged"]).ok();
    let whole = repo.json(&["export"]);
    let mut session = whole["sessions"][2].as_object().unwrap().clone();
    assert_eq!((&session["id"], &session["type"]), (&json!("S03"), &json!("map")));
    session.remove("sections").unwrap();
    for (command, place) in [
        (&["show", "S03"], "/session"),
        (&["list", "--sessions"], "/sessions/2"),
        (&["search", "webhooks"], "/sessions/0"),
        (&["why", "queue.py"], "/sessions/0"),
    ] {
        let answer = repo.json(command);
        for (key, value) in &session {
            assert_eq!(answer.pointer(place).unwrap().get(key), Some(value), "{key} in {command:?}");
        }
    }
    assert_eq!(repo.json(&["show", "DEC-S02"])["assessments"], whole["assessments"]);
    assert_eq!(repo.json(&["show", "ASM-S01"])["successors"], json!(["ASM-S03-001"]));
    repo.cera(&["resume", "S02"]).ok();
    for command in ["status", "prime"] {
        assert_eq!(repo.at("below").json(&[command])["drafts"], json!([".cera/drafts/S02-V02.md"]));
    }
}

#[test]
fn an_answer_keeps_its_keys_when_there_is_nothing_to_do() {
    let repo = grounded();
    let keys = |answer: Value| answer.as_object().unwrap().keys().cloned().collect::<Vec<_>>();
    let idle = repo.json(&["integrate", "assess", "--all", "--impact", "none", "--note", "Fine"]);
    assert_eq!(keys(idle), keys(repo.json(&["integrate", "promote", "DEC-S02", "--reason", "Central"])));
}

/// Each command, as in `cera integrate land`, with its long flags.
type Commands = BTreeMap<String, BTreeSet<String>>;

fn learn(repo: &Repo, command: &str, all: &mut Commands) {
    let help = repo.cera(&command.split(' ').skip(1).chain(["--help"]).collect::<Vec<_>>()).ok().stdout;
    let flag = Regex::new(r"(?m)^  (?:-\w, |    )(--[a-z-]+)").unwrap();
    all.insert(command.to_owned(), flag.captures_iter(&help).map(|found| found[1].to_owned()).collect());
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    for name in listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next()) {
        if !["", "help"].contains(&name) {
            learn(repo, &format!("{command} {name}"), all);
        }
    }
}

/// The commands and flags that a text suggests and that do not exist.
fn missing(commands: &Commands, text: &str) -> Vec<String> {
    static PATTERNS: std::sync::LazyLock<[Regex; 3]> = std::sync::LazyLock::new(|| {
        [r#"(?m)(`|"|^[ $]*|run:? |refused )cera ([^`\n]*)"#, r"[ `](--[a-z][a-z-]+)", r"`(--[a-z][a-z-]+)"]
            .map(|pattern| Regex::new(pattern).unwrap())
    });
    let [call, flag, lone_flag] = &*PATTERNS;
    let mut wrong = Vec::new();
    for found in call.captures_iter(text) {
        let rest = [" | ", "; ", " && ", " # "].iter().fold(&found[2], |rest, end| rest.split(end).next().unwrap());
        let mut command = "cera".to_owned();
        let words = rest.split(' ').map(|word| word.split(['"', '.', ',', '\'', '\\']).next().unwrap());
        for word in words.take_while(|word| word.starts_with(char::is_lowercase)) {
            let is_parent = commands.keys().any(|other| other.starts_with(&format!("{command} ")));
            if commands.contains_key(&format!("{command} {word}")) {
                command = format!("{command} {word}");
                continue;
            }
            // Outside backticks, `cera` may begin a sentence. `hook` is hidden.
            let is_meant = (&found[1] == "`" || command != "cera") && !["help", "hook"].contains(&word);
            wrong.extend((is_parent && is_meant).then(|| format!("{command} {word}")));
            break;
        }
        if command != "cera" {
            let flags = flag.captures_iter(rest).map(|found| found[1].to_owned());
            wrong.extend(
                flags.filter(|flag| !commands[&command].contains(flag)).map(|flag| format!("{command} {flag}")),
            );
        }
    }
    let lone = lone_flag.captures_iter(text).map(|found| found[1].to_owned());
    wrong.extend(lone.filter(|flag| !OF_OTHERS.contains(&&**flag) && !commands.values().any(|all| all.contains(flag))));
    wrong
}

/// Other programs' flags, which texts name on their own.
const OF_OTHERS: &[&str] = &["--no-verify", "--overwrite"];

#[test]
fn every_suggested_command_and_flag_exists() {
    let mut commands = Commands::new();
    learn(&Repo::empty(), "cera", &mut commands);
    let slips = "Run `cera stat`, `cera integrate lend` or `cera list --json --all`, or pass `--forse`.";
    assert_eq!(missing(&commands, slips), ["cera stat", "cera integrate lend", "cera list --all", "--forse"]);

    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let places = ["README.md", "docs", "spec", "src", "hooks", "examples", ".github", ".pre-commit-hooks.yaml"];
    let mut wrong = Vec::new();
    for file in places.iter().flat_map(|place| walkdir::WalkDir::new(root.join(place))).flatten() {
        let text = std::fs::read_to_string(file.path()).unwrap_or_default();
        wrong.extend(missing(&commands, &text).iter().map(|slip| format!("{}: {slip}", file.path().display())));
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
