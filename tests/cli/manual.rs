//! The reference, the links between pages, completions and manual pages.

use std::fs;
use std::path::Path;

use crate::harness::Repo;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const GENERATED: &str =
    "<!-- The rest is the output of `cera help`. `CERA_BLESS=1 cargo test --test cli manual::` rewrites it. -->\n";

/// Whether tests should write down what is new, instead of failing on it.
pub fn is_blessing() -> bool {
    std::env::var_os("CERA_BLESS").is_some()
}

/// Each command with its help, in the order of `cera help`. Only the first has the global options.
pub fn helps() -> Vec<(String, String)> {
    let repo = Repo::empty();
    let (mut found, mut pending) = (Vec::new(), vec!["cera".to_owned()]);
    while let Some(command) = pending.pop() {
        let words: Vec<&str> = command.split(' ').skip(1).chain(["-h"]).collect();
        let help = repo.cera(&words).ok().stdout.replace("cera.exe", "cera");
        let listed = help.split_once("\nCommands:\n").map_or("", |(_, rest)| rest.split("\n\n").next().unwrap());
        let names = listed.lines().filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
        pending.extend(names.filter(|name| !["", "help"].contains(name)).map(|name| format!("{command} {name}")).rev());
        let own = help.split("\n\n").filter(|part| found.is_empty() || !part.starts_with("Global options:"));
        let own = own.collect::<Vec<_>>().join("\n\n").lines().map(|line| format!("{}\n", line.trim_end())).collect();
        found.push((command, own));
    }
    found
}

#[test]
fn the_reference_is_what_help_prints() {
    let path = Path::new(ROOT).join("docs/reference.md");
    let page = fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    let section = |(command, help): (String, String)| {
        let level = if command.split(' ').count() > 2 { "###" } else { "##" };
        format!("\n{level} {command}\n\n```text\n{help}```\n")
    };
    let opening = page.split_once(GENERATED).unwrap().0;
    let fresh = [opening, GENERATED, &helps().into_iter().map(section).collect::<String>()].concat();
    if is_blessing() {
        return fs::write(path, fresh).unwrap();
    }
    let diff = similar::TextDiff::from_lines(&page, &fresh).unified_diff().to_string();
    assert!(diff.is_empty(), "docs/reference.md is out of date. Run with CERA_BLESS=1:\n{diff}");
}

/// The lines of a page that are not in a code fence.
fn prose(page: &str) -> impl Iterator<Item = &str> {
    let mut is_fenced = false;
    page.lines().filter(move |line| {
        is_fenced ^= line.starts_with("```");
        !is_fenced
    })
}

#[test]
fn links_between_pages_lead_somewhere() {
    let files = ["README.md", "CONTRIBUTING.md", "docs", "spec"].map(|top| Path::new(ROOT).join(top));
    let files = files.into_iter().flat_map(walkdir::WalkDir::new).map(|file| file.unwrap().into_path());
    let slug = |heading: &str| {
        let words = heading.trim_start_matches(['#', ' ']).to_lowercase().replace(' ', "-");
        words.replace(|c: char| !c.is_alphanumeric() && c != '-', "")
    };
    let (mut count, mut broken) = (0, Vec::new());
    for file in files.filter(|file| file.extension().is_some_and(|ending| ending == "md")) {
        let page = fs::read_to_string(&file).unwrap();
        let links = prose(&page).flat_map(|line| line.split("](").skip(1)).filter_map(|rest| rest.split(')').next());
        for link in links.filter(|link| !link.contains("://")) {
            let (path, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if path.is_empty() { file.clone() } else { file.parent().unwrap().join(path) };
            let has_anchor = |text: String| prose(&text).any(|line| line.starts_with('#') && slug(line) == anchor);
            if !(target.exists() && (anchor.is_empty() || fs::read_to_string(target).is_ok_and(has_anchor))) {
                broken.push(format!("{}: {link}", file.display()));
            }
            count += 1;
        }
    }
    assert!(count > 50 && broken.is_empty(), "of {count} links, these are broken: {broken:#?}");
}

#[test]
fn the_shell_completes_commands_and_each_command_has_a_page() {
    let repo = Repo::empty();
    repo.write("cera.bash", repo.cera(&["completions", "bash"]).ok().stdout);
    let script = ". ./cera.bash; COMP_WORDS=(cera checkp) COMP_CWORD=1; _cera cera checkp cera; echo $COMPREPLY";
    assert_eq!(repo.run("bash", &["-c", script], "").ok().line(), "checkpoint");
    repo.cera(&["man"]).ok().says(".TH cera 1");
    repo.cera(&["man", "--output", "man"]).ok();
    for (command, _) in helps() {
        assert!(repo.read(&format!("man/{}.1", command.replace(' ', "-"))).contains(".SH SYNOPSIS"), "{command}");
    }
}
