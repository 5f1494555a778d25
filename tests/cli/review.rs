//! `integrate review` and `check --format markdown`.

use std::fmt::Write;

use comrak::nodes::NodeValue;

use crate::harness::{Ran, Repo};
use crate::scenes::{assess, clone, commit, grounded, overturn, switch};

fn integrate(repo: &Repo, args: &[&str]) -> Ran {
    repo.cera(&[&["integrate"], args].concat())
}

fn promote(repo: &Repo, id: &str, name: &str, reason: &str) {
    integrate(repo, &["promote", id, "--as", name, "--reason", reason]).ok();
}

fn finish(repo: &Repo) -> String {
    integrate(repo, &["finish", "--reason", "Tidied", "--json"]).ok().json()["branch"].as_str().unwrap().to_owned()
}

/// As a forge reads it, and with HTML let through.
fn forge() -> comrak::Options<'static> {
    let mut options = comrak::Options::default();
    let extension = &mut options.extension;
    (extension.table, extension.autolink, extension.strikethrough, extension.tasklist) = (true, true, true, true);
    (extension.footnotes, extension.math_dollars, extension.alerts) = (true, true, true);
    options.render.r#unsafe = true;
    options
}

#[test]
fn a_promotion_can_be_judged_from_its_review() {
    let repo = Repo::new();
    let load = "### ASM-1: Load is low\n- Attribution: human\n\nAbout 50 jobs a second.\n\n### OQ-1: Which colour?";
    repo.record("S01", load, &[]).ok();
    let rests =
        "### DEC-1: Use a table\n- Derives from: ASM-S01-001\n\n### DEC-2: One worker\n- Derives from: ASM-S01-001";
    repo.record("S02", rests, &[]).ok();
    promote(&repo, "ASM-S01-001", "load", "Everything rests on it");
    let verbatim = integrate(&repo, &["review"]).ok();
    verbatim.says("Word for word as its origin").says("Nothing cascades").says("> About 50 jobs a second.");

    repo.edit(".cera/integration/entries/ASM-load.md", "About 50", "At most 50");
    let unfinished = integrate(&repo, &["review"]).exits(1).says("**Failed:**").says("2 entries are to assess");
    unfinished.says("cera integrate assess DEC-S02-001 DEC-S02-002");

    integrate(&repo, &["assess", "--all", "--impact", "wording", "--note", "Same figure"]).ok();
    integrate(&repo, &["decline", "OQ-S01-001", "--reason", "Too small"]).ok();
    repo.write(".cera/integration/CODEOWNERS", "* @example\n");
    repo.edit(".cera/integration/overview.md", "# Overview\n", "# Overview\n\nWe send invoices.\n");
    finish(&repo);
    let mut review = integrate(&repo, &["review"]).ok();
    for part in [
        "### Promoted: `ASM-load` Load is low",
        "**Reason:** Everything rests on it",
        "**Origin:** `ASM-S01-001`, from the session: Session S01",
        "**Attribution:** human",
        "<del>About</del> <ins>At most</ins> 50",
        "Cascade path:\n\n- `DEC-S02-001` Use a table (sound), assessed as **wording**",
        "```mermaid\nflowchart LR\n",
        "e -->|wording| d1",
        "A batch of 2 entries, cleared by one note",
        "> Same figure",
        "## Declined (1)\n\n- `OQ-S01-001` Which colour? (sound): Too small",
        "We send invoices.</ins>",
        "## Other files changed (1)\n\n- `CODEOWNERS`",
    ] {
        review = review.says(part);
    }
    assert_eq!(repo.json(&["integrate", "review"])["text"], review.stdout);
}

#[test]
fn the_folder_the_branch_and_its_checkout_give_one_review() {
    let repo = grounded();
    integrate(&repo, &["review"]).exits(2).says("no integration is open");
    promote(&repo, "DEC-S02-001", "table", "Central");
    let branch = finish(&repo);
    let open = integrate(&repo, &["review"]).ok().says("`DEC-table`").stdout;
    assert_eq!(integrate(&repo, &["review", &branch]).ok().stdout, open);

    let reviewer = clone(&repo, "reviewer", &[]);
    assert_eq!(integrate(&reviewer, &["review", &branch]).ok().stdout, open);
    integrate(&reviewer, &["review", "main"]).exits(2).says("cera check --format markdown");
    integrate(&reviewer, &["review", "no such..branch"]).exits(2).says("has no branch");
    switch(&reviewer, &[&branch]);
    assert_eq!(integrate(&reviewer, &["review", "--format", "markdown"]).ok().stdout, open);
    reviewer.cera(&["check", "--format", "markdown"]).ok().says("### Promoted: `DEC-table`");
}

#[test]
fn a_code_branch_shows_what_it_changed_since_trunk() {
    let repo = grounded();
    repo.record("S03", "### RP-1: Poll\n- Derives from: DEC-S02-001", &[]).ok();
    switch(&repo, &["-c", "topic"]);
    overturn(&repo);
    let markdown = |args: &[&str]| repo.cera(&[&["check", "--format", "markdown"], args].concat());
    markdown(&[]).exits(1).says("**error** `cascade-due`: `ASM-S01-001` was revised").says("1 in doubt behind it");
    repo.cera(&["assess", "DEC-S02-001", "--impact", "logical", "--note", "Too slow", "--replace-with", "Use Kafka"])
        .ok();
    assess(&repo);
    commit(&repo).ok();
    switch(&repo, &["main"]);
    repo.record("S04", "### ASM-1: Only on trunk", &[]).ok();
    switch(&repo, &["topic"]);
    for args in [&[][..], &["--base", "main"], &["--at", "topic"]] {
        let shown = markdown(args).ok().says("### Revised: `ASM-S01-001`").says("<del>low</del> <ins>high</ins>");
        let shown = shown.says("- `DEC-S02-001` Use a table (superseded), assessed as **logical**, now `DEC-S");
        let shown = shown.says("Use Kafka (sound)\n  - `RP-S03-001` Poll (sound), assessed as **none**\n\n");
        assert!(!shown.stdout.contains("Only on trunk") && shown.stdout.contains("## Entries (2)"), "{}", shown.stdout);
    }
}

#[test]
fn an_edit_to_cited_text_is_shown_as_lines() {
    let repo = Repo::new();
    repo.write("notes.txt", "```\nlimit = 50\n");
    repo.commit("Add notes").ok();
    repo.record("S01", "### DEC-1: Use a table\n- Derives from: `notes.txt#L1-L2`", &[]).ok();
    switch(&repo, &["-c", "topic"]);
    repo.edit("notes.txt", "50", "900");
    repo.commit("Raise the limit").ok();
    let diff = "````diff\n  ```\n- limit = 50\n+ limit = 900\n````\n";
    repo.cera(&["check", "--format", "markdown"]).exits(1).says(diff);
    assess(&repo);
    repo.cera(&["check", "--format", "markdown"]).ok().says(diff).says("> A table copes");
}

#[test]
fn what_a_checkpoint_only_repeats_is_left_out() {
    let repo = grounded();
    let cascade = "### ASM-1: Load is high\n- Supersedes: ASM-S01-001\n\n### OQ-1: When?\n\n\
                   ## Cascade\n\n### Change: ASM-S01-001\n- DEC-S02-001: none. An old note.";
    repo.record("S03", cascade, &[]).ok();
    switch(&repo, &["-c", "topic"]);
    repo.revise("S03", "When?", "How soon?", &[]).ok();
    let shown = repo.cera(&["check", "--format", "markdown"]).ok().says("## Entries (1)").stdout;
    assert!(!shown.contains("An old note") && !shown.contains("Load is high"), "{shown}");
}

#[test]
fn text_from_records_stays_text() {
    const MARKS: &str =
        "\"] <img src=x> ![i](http://example.com/i) @someone closes #12 a|b ``` </del><!-- $x$ :tada: www.example.com";
    let repo = Repo::new();
    let prose =
        "| a | b |\n|---|---|\n\n```mermaid\ngraph TD\n```\n\n<details>\n\n[ref]: http://example.com\n\n- [ ] task";
    let body = format!(
        "### ASM-1: {MARKS}\n\n{prose}\n\n{MARKS}\n\n### DEC-1: direction TB {MARKS}\n- Derives from: ASM-1, \"<b> @someone\""
    );
    repo.record("S01", &body, &[]).ok();
    promote(&repo, "ASM-S01-001", "marks", MARKS);
    integrate(&repo, &["decline", "DEC-S01-001", "--reason", MARKS]).ok();
    repo.edit(".cera/integration/entries/ASM-marks.md", "<details>", "<script> @someone");
    repo.write(".cera/integration/@someone`<b>.txt", "");
    let unfinished = integrate(&repo, &["review"]).exits(1).stdout;
    integrate(&repo, &["assess", "--all", "--impact", "none", "--note", MARKS]).ok();
    finish(&repo);
    for markdown in [unfinished, integrate(&repo, &["review"]).ok().stdout] {
        let (arena, mut graphs) = (comrak::Arena::new(), 0);
        for node in comrak::parse_document(&arena, &markdown, &forge()).descendants() {
            match &node.data.borrow().value {
                NodeValue::Text(text) => assert!(!text.contains(['@', '#', '$']) && !text.contains(":tada:"), "{text}"),
                NodeValue::HtmlInline(tag) => assert!(["<del>", "</del>", "<ins>", "</ins>"].contains(&tag.as_str())),
                NodeValue::CodeBlock(block) if block.info == "mermaid" => {
                    graphs += 1;
                    for label in block.literal.lines().filter_map(|line| line.split_once("[\"")?.1.strip_suffix("\"]"))
                    {
                        let is_plain = |c: char| c.is_alphanumeric() || " -#;…".contains(c);
                        assert!(
                            label.replace("<br>", "").chars().all(is_plain) && !label.contains("direction T"),
                            "{label}"
                        );
                    }
                    assert!(block.literal.contains("<br>#34;#93; #60;img"), "{}", block.literal);
                }
                NodeValue::CodeBlock(block) => assert_eq!(block.info, "sh"),
                NodeValue::Document
                | NodeValue::Heading(_)
                | NodeValue::Paragraph
                | NodeValue::BlockQuote
                | NodeValue::List(_)
                | NodeValue::Item(_)
                | NodeValue::Strong(_)
                | NodeValue::Code(_) => {}
                other => panic!("{other:?} in:\n{markdown}"),
            }
        }
        assert_eq!(graphs, 1);
        let html = comrak::markdown_to_html(&markdown, &forge());
        assert!(html.contains("&lt;img src=x&gt;") && html.contains("<code>@someone</code>"), "{html}");
        assert!(html.contains("<h2>Other files changed (1)</h2>"), "{html}");
    }
}

#[test]
fn a_large_change_fits_a_pull_request() {
    let repo = Repo::new();
    let mut body = format!("### ASM-1: Load is low\n\n{}\n", "<".repeat(70_000));
    for n in 1..=1200 {
        writeln!(
            body,
            "\n### DEC-{n}: Choice {n} {}\n- Derives from: ASM-1\n\n{}",
            "🦀*".repeat(30),
            "word ".repeat(80)
        )
        .unwrap();
    }
    repo.record("S01", &body, &[]).ok();
    let fits = |ran: Ran| {
        let size = ran.stdout.encode_utf16().count();
        assert!(size <= 60_000, "{size}");
        // Nothing is left open, or the last line would be inside it.
        let html = comrak::markdown_to_html(&ran.stdout, &forge());
        assert!(html.lines().last().unwrap().starts_with("<p>This report was shortened"), "{html}");
        ran
    };
    let added = fits(repo.cera(&["check", "--base", "HEAD~", "--format", "markdown"]).ok());
    added.says("## Entries (1201)").says("### New: `DEC-S01-001`").says("more.");

    switch(&repo, &["-c", "topic"]);
    repo.record("S02", "### ASM-1: Load is high\n- Supersedes: ASM-S01-001", &["--no-commit"]).ok();
    fits(repo.cera(&["check", "--format", "markdown"]).exits(1)).says("1200 entries are to assess");
    assess(&repo);
    fits(repo.cera(&["check", "--format", "markdown"]).ok()).says("A batch of 1200 entries, cleared by one note");
}
