//! `cera export` as JSON and as a picture.

use crate::harness::Repo;
use crate::scenes::grounded;

fn overturned() -> Repo {
    let repo = grounded();
    let body = "### ASM-1: Load is \"high\" <b>&amp; \\N\n- Supersedes: ASM-S01-001\n- Derives from: \"RFC 9110\"";
    repo.record("S03", body, &["--defer", "Needs a load test"]).ok();
    repo
}

#[test]
fn json_holds_entries_sessions_and_assessments() {
    let repo = overturned();
    let whole = repo.cera(&["export", "--format", "json"]).ok().json();
    assert_eq!(whole["entries"], repo.json(&["list"])["entries"]);
    assert_eq!(whole["sessions"][2]["focus"], "Session S03");
    assert_eq!(whole["assessments"][0]["entry"], "DEC-S02-001");
    assert_eq!(whole["assessments"][0]["note"], "Needs a load test");
    assert_eq!(repo.json(&["export", "--at", "HEAD~1"])["entries"].as_array().unwrap().len(), 2);
}

#[test]
fn pictures_show_links_and_standing_and_keep_text_inert() {
    let repo = overturned();
    repo.cera(&["export", "--format", "dot"])
        .ok()
        .says(r#"n1 [label="DEC-S02-001\nUse a table\n(deferred)""#)
        .says(r#"Load is \"high\" <b>&amp;amp; \\N\n(sound)""#)
        .says("n0 -> n1;\n")
        .says("n0 -> n2 [label=\"superseded by\"")
        .says("n3 -> n2;\n");
    repo.cera(&["export", "--format", "mermaid"])
        .ok()
        .says("Load is #34;high#34; #60;b#62;")
        .says("n3[/\"RFC 9110\"/]")
        .says("n0 --> n1\n")
        .says("n0 -.->|superseded by| n2\n");
}

#[test]
#[ignore = "needs Graphviz"]
fn graphviz_draws_the_very_words() {
    let repo = overturned();
    let title = "Ünï \\l \\G \\\" &lt; {a|b} <<x>> ends in \\";
    repo.record("S04", &format!("### OQ-1: {title}\n- Related: ASM-S03-001"), &[]).ok();
    let drawn = repo.run("dot", &["-Tsvg"], repo.cera(&["export", "--format", "dot"]).ok().stdout).ok();
    assert_eq!(drawn.stderr, "");
    for line in [title, "Load is \"high\" <b>&amp; \\N", "(deferred)", "RFC 9110"] {
        let xml = line.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;");
        assert!(drawn.stdout.contains(&format!(">{xml}</text>")), "no {xml} in {}", drawn.stdout);
    }
    assert_eq!(drawn.stdout.matches("class=\"edge\"").count(), 4);
}

#[test]
fn only_an_unedited_export_is_overwritten() {
    let repo = grounded();
    for format in ["json", "dot", "mermaid"] {
        let args = ["export", "--format", format, "-o", "out/graph"];
        repo.cera(&args).ok();
        assert_eq!(repo.read("out/graph"), repo.cera(&args[..3]).ok().stdout);
    }
    repo.edit("out/graph", "Use a table", "Use my table");
    repo.cera(&["export", "--format", "dot", "--out", "out/graph"]).exits(1).says("nothing was written");
    assert!(repo.read("out/graph").contains("Use my table"));
    repo.cera(&["export", "--format", "dot", "-o", "out"]).exits(2).says("is a folder");
}

#[test]
fn formats_belong_to_their_commands() {
    let repo = Repo::new();
    repo.cera(&["check", "--format", "dot"]).exits(2).says("`cera export`");
    repo.cera(&["export", "--format", "sarif"]).exits(2).says("`cera check`");
}
