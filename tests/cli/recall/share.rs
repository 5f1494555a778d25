use super::ids;
use crate::harness::{Ran, Repo};
use crate::scenes::{changes, head};

/// A project with patterns, and another beside it.
fn projects() -> (Repo, Repo) {
    let repo = Repo::new();
    let body = "### ASM-1: Load is low\n\n### RP-1: Measure first\n- Derives from: ASM-1\n- Attribution: human\n\
                - Cross-pollination: candidate\n\nGuesses mislead.\n\n### RP-2: Ask the client\n- Cross-pollination: None";
    repo.record("S01", body, &[]).ok();
    let other = repo.at("../other");
    other.cera(&["init"]).ok();
    (repo, other)
}

fn share(repo: &Repo, id: &str, to: &str) -> Ran {
    repo.cera(&["share", id, "--to", to, "--approved-by", "Ada"])
}

#[test]
fn a_pattern_arrives_once_with_its_source_and_approval() {
    let (repo, other) = projects();
    let before = head(&repo);
    share(&repo, "RP-S01-001", "../other").ok();
    let copy = &other.json(&["list"])["entries"][0];
    assert_eq!([&copy["title"], &copy["text"], &copy["standing"]], ["Measure first", "Guesses mislead.", "sound"]);
    assert_eq!([&copy["fields"]["Approved by"], &copy["fields"]["Attribution"]], ["Ada", "human"]);
    assert_eq!([&copy["source"], &copy["links"][0]["ref"]], ["cera://project/RP-S01-001"; 2]);
    assert_eq!((head(&repo), changes(&repo), changes(&other)), (before, String::new(), String::new()));
    share(&repo, "RP-S01-001", "../other").ok().says("already");
    assert_eq!(ids(&other.json(&["list"])).len(), 1);

    let id = copy["id"].as_str().unwrap();
    other.record("S01", &format!("### DEC-1: Profile it\n- Derives from: {id}"), &[]).ok();
    repo.revise("S01", "Measure first", "Measure twice", &[]).ok();
    share(&repo, "RP-S01-001", "../other").ok();
    assert_eq!([other.standing(id), other.standing("DEC-S01-001")], ["superseded", "deferred"]);
}

#[test]
fn nothing_crosses_that_may_not() {
    let (repo, other) = projects();
    let before = head(&other);
    repo.run(crate::harness::CERA, &["share", "RP-S01-001", "--to", "../other"], "y\n").exits(1).says("--approved-by");
    repo.cera(&["share", "RP-S01-001", "--to", "../other", "--approved-by", " "]).exits(2).says("needs a name");
    share(&repo, "RP-S01-002", "../other").exits(1).says("Cross-pollination: None");
    share(&repo, "ASM-S01-001", "../other").exits(1).says("not a reasoning pattern");
    share(&repo, "RP-S01-001", ".").exits(2).says("same project");
    repo.at("../plain").git(&["init"]).ok();
    share(&repo, "RP-S01-001", "../plain").exits(2).says("../plain: cera is not set up");
    repo.revise("S01", "is low", "is high", &["--defer", "Later"]).ok();
    share(&repo, "RP-S01-001", "../other").exits(1).says("ASM-S01-001, which was revised");
    assert_eq!((head(&other), changes(&other)), (before, String::new()));
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs `script` to provide a terminal"]
fn a_terminal_is_asked() {
    let (repo, other) = projects();
    let answer = |reply| repo.run("script", &["-qec", "cera share RP-S01-001 --to ../other", "/dev/null"], reply);
    answer("\n").exits(1).says("Guesses mislead.");
    assert!(ids(&other.json(&["list"])).is_empty());
    answer("y\n").ok();
    assert_eq!(other.json(&["list"])["entries"][0]["fields"]["Approved by"], "Test Author <author@example.com>");
}
