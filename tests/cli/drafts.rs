//! Drafts as people and models type them. Every draft, case and citation here is invented.

mod refusals;

use std::collections::BTreeMap;

use serde_json::Value;

use crate::harness::{CERA, Repo, draft};

/// A repository with two files and the session `S01`, for drafts to link to.
fn project() -> Repo {
    let repo = Repo::new();
    repo.write("src/queue.rs", "fn claim_next() {}\n");
    repo.write("docs/plan.md", "# Plan\n");
    repo.commit("Add files").ok();
    repo.record("S01", "### ASM-1: Load is low\n### ASM-2: Tenants are apart\n### OQ-1: Which queue?", &[]).ok();
    repo
}

/// One draft with two steps, and each body below a decision of its own.
fn decisions<'a>(bodies: impl IntoIterator<Item = &'a str>) -> String {
    let entries: String = (1..).zip(bodies).map(|(n, body)| format!("### DEC-{n}: Use a table\n{body}\n\n")).collect();
    draft("S02", &format!("### STEP-1: One\n### STEP-2: Two\n{entries}"))
}

fn entries(repo: &Repo) -> BTreeMap<String, Value> {
    let listed = repo.json(&["list"]);
    let all = listed["entries"].as_array().unwrap();
    all.iter().map(|entry| (entry["id"].as_str().unwrap().to_owned(), entry.clone())).collect()
}

/// Seals the bodies as decisions, and returns those in order.
fn sealed<'a>(bodies: impl IntoIterator<Item = &'a str>) -> Vec<Value> {
    let repo = project();
    repo.run(CERA, &["checkpoint", "-"], decisions(bodies)).ok();
    entries(&repo).into_iter().filter(|(id, _)| id.starts_with("DEC-")).map(|(_, entry)| entry).collect()
}

fn links(entry: &Value) -> Vec<String> {
    let spell = |link: &Value| format!("{} {}", link["type"].as_str().unwrap(), link["ref"].as_str().unwrap());
    entry["links"].as_array().unwrap().iter().map(spell).collect()
}

#[test]
fn every_spelling_of_a_link_field_gives_the_same_entry() {
    let spellings = [
        "- Derives from: STEP-1, ASM-S01-001",
        "derives FROM: step-1, asm-s01-1",
        "* **Derives from:** STEP-1; ASM-S01-001.",
        "**Derives from**: **STEP-1** and **ASM-S01-001**",
        "1. Derives_from:STEP-1 ASM-S01-001",
        "• derives-from: STEP‑1 & ASM–S01–001",
        "\n\n- Derives from: [STEP-1], [ASM-S01-001]",
        "- Derives from: [STEP-1, ASM-S01-001].",
        "- Derives from: (Step 1, ASM-S01-001)",
        "- Derives from: [\"STEP-1\", 'ASM-S01-001']",
        "- Derives from: `STEP-1`, [[ASM-S01-001]]",
        "- Derives from: [STEP-1](#step-1) and [ASM-S01-001](../s01.md)",
        "- Derives from: STEP-1/ASM-S01-001",
        "- Derives from: STEP-1 (order, per tenant), ASM-S01-001: low, for now",
        "- Derives from:\n  - STEP-1\n  - ASM-S01-001",
        "- Derives from:\n- STEP-1\n- ASM-S01-001",
        "Derives from:\n\n- STEP-1 — cheap, but slow\n- ASM-S01-001",
        "- Derives from: STEP-1,\nASM-S01-001",
        "- Derives from: STEP-1\n  and ASM-S01-001",
        "- Derives from: STEP-1\n- Derives from: ASM-S01-001, STEP-1",
        "- Depends on: STEP-1\n- Based on: ASM-S01-001",
        "- Derives from: STEP-1, ASM-S01-001\n- Supersedes: none\n- Affects: N/A\n- Related: None (yet)\n- Retracts:",
        "Derives from：STEP-1，ASM-S01-001",
    ];
    let bodies = spellings.map(|fields| format!("{fields}\n\nRow locks give order."));
    let found = sealed(bodies.iter().map(String::as_str));
    assert_eq!(found.len(), spellings.len());
    for (entry, spelling) in found.iter().zip(spellings) {
        assert_eq!(links(entry), ["derives-from STEP-S02-001", "derives-from ASM-S01-001"], "{spelling}");
        assert_eq!(entry["text"], "Row locks give order.", "{spelling}");
        assert_eq!(entry["fingerprint"], found[0]["fingerprint"], "{spelling}");
    }
}

#[test]
fn paths_and_outside_sources_are_told_apart() {
    let cases: &[(&str, &[&str])] = &[
        ("`src/queue.rs#claim_next`, docs/plan.md.", &["src/queue.rs#claim_next", "docs/plan.md"]),
        ("STEP-1 and src/queue.rs", &["STEP-S02-001", "src/queue.rs"]),
        ("src/queue.rs docs/plan.md", &["src/queue.rs", "docs/plan.md"]),
        ("STEP-1\nsrc/queue.rs", &["STEP-S02-001", "src/queue.rs"]),
        ("[the queue](./src/queue.rs), src\\queue.rs:1", &["src/queue.rs", "src/queue.rs#L1"]),
        ("https://example.com/a,b and STEP-1", &["https://example.com/a,b", "STEP-S02-001"]),
        ("<https://example.com/DEC-1>.", &["https://example.com/DEC-1"]),
        ("https://example.com/a (the manual)", &["https://example.com/a"]),
        ("STEP-1 and the audit", &["STEP-S02-001", "the audit"]),
        ("Node.js, RFC 9110, the call of Dec 2025", &["Node.js", "RFC 9110", "the call of Dec 2025"]),
        ("\"Marlow v. Tennant, 12 F.9th 100\" at 104", &["Marlow v. Tennant, 12 F.9th 100"]),
        ("“Marlow v.\n  Tennant” and \"Ode, 2019\"", &["Marlow v. Tennant", "Ode, 2019"]),
        ("*Marlow v. Tennant*; 99 U.S.C. § 12(b)(6)", &["Marlow v. Tennant", "99 U.S.C. § 12(b)(6)"]),
    ];
    let bodies: Vec<String> = cases.iter().map(|(value, _)| format!("- Derives from: {value}")).collect();
    for (entry, (value, wanted)) in sealed(bodies.iter().map(String::as_str)).iter().zip(cases) {
        let wanted: Vec<String> = wanted.iter().map(|to| format!("derives-from {to}")).collect();
        assert_eq!(links(entry), wanted, "{value}");
    }
}

#[test]
fn a_source_is_the_same_in_any_case_and_encoding() {
    let repo = Repo::new();
    repo.record("S01", "### DEC-1: Argue waiver\n- Derives from: In re Café", &[]).ok();
    let ran = repo.record("S02", "### ERR-1: It was overruled\n- Retracts: in re cafe\u{301}", &["--json"]);
    assert_eq!(ran.errors(), ["cascade-due DEC-S01-001 In re Café"]);
}

#[test]
fn prose_is_told_from_fields() {
    // The body, how many links it has, and its prose.
    let cases = [
        ("Locks work.\n\nDerives from: STEP-1", 1, "Locks work."),
        ("Locks work.\n- Related: `src/queue.rs`", 1, "Locks work."),
        ("Locks work.\nAffects: everyone on call", 0, "Locks work.\nAffects: everyone on call"),
        ("- Derives from: STEP-1\nSTEP-2 agrees, in part.", 1, "STEP-2 agrees, in part."),
        ("- Derives from:\nLocks work, at our volume.", 0, "Locks work, at our volume."),
        ("- Weight: pivotal\n\nNote: locks work.", 0, "Note: locks work."),
        ("\nWhy: locks work.", 0, "Why: locks work."),
        ("- Trigger: a bug\n\n  - one\n  - two", 0, "  - one\n  - two"),
        ("<!-- to check -->\n- Derives from: RFC 9110", 1, "<!-- to check -->"),
        ("```\nDerives from: STEP-1\n### DEC-99: x\n```", 0, "```\nDerives from: STEP-1\n### DEC-99: x\n```"),
        ("Type `Derives from: STEP-1` there.", 0, "Type `Derives from: STEP-1` there."),
        ("It follows and\nderives from STEP-1", 0, "It follows and\nderives from STEP-1"),
        ("#### Step 1: install it\nRun make.", 0, "#### Step 1: install it\nRun make."),
    ];
    for (entry, (body, count, prose)) in sealed(cases.map(|case| case.0)).iter().zip(cases) {
        assert_eq!((links(entry).len(), entry["text"].as_str().unwrap()), (count, prose), "{body}");
    }
}

#[test]
fn fields_get_one_spelling_and_unknown_ones_are_kept() {
    let body = "**weight**: Pivotal.\nATTRIBUTION: Claude\nconfidence: `High`\nTags: [#queue; storage]\n\
                what_changed: the order\n  of the jobs\nAlternatives:\n  - Kafka\n  - Redis\nOwner: Ann\nWithdrawn: no";
    let wanted = serde_json::json!({
        "Weight": "pivotal", "Attribution": "ai", "Confidence": "high", "Tags": "queue, storage",
        "What changed": "the order of the jobs", "Alternatives": "Kafka; Redis", "Owner": "Ann",
    });
    assert_eq!(sealed([body])[0]["fields"], wanted);
}

#[test]
fn every_spelling_of_a_heading_opens_an_entry() {
    let headings = [
        "## DEC-#: Use a table",
        "## dec-#: Use a table ##",
        "##\u{a0}DEC-#: Use a table",
        "## DEC # Use a table",
        "## DEC-0#. Use a table",
        "## DEC-S02-#: Use a table",
        "## [DEC-#] Use a table",
        "## **DEC-#:** Use a table",
        "## **DEC-#: Use a table**",
        "## 3.1 DEC-# — Use a table",
        "   ###### ✅ DEC-# - Use a table",
    ];
    let numbered = (1..).zip(headings).map(|(n, heading)| {
        let (start, end) = heading.split_at(heading.to_uppercase().find("DEC").unwrap());
        format!("{start}{}\n", end.replacen('#', &n.to_string(), 1))
    });
    let body: String = numbered.chain(["## Step 3 of the plan\nKept.\n## Error 404 pages\n".to_owned()]).collect();
    let repo = Repo::new();
    repo.record("S02", &body, &[]).ok();
    let titles: Vec<_> = entries(&repo).into_values().map(|entry| entry["title"].clone()).collect();
    assert_eq!(titles, vec!["Use a table"; headings.len()]);
    assert_eq!(repo.json(&["show", "S02"])["session"]["sections"][0]["text"], "Kept.");
}

#[test]
fn every_way_of_saving_a_draft_gives_the_same_entry() {
    let (front, body) = ("+++\nfocus = \"Café\"\n+++\n", "### ASM-1: Café\n- Tested by: a run\n\n```sh\nmake\n```\n");
    let plain = format!("{front}{body}");
    let files: [Vec<u8>; 9] = [
        plain.clone().into(),
        plain.trim_end().into(),
        format!("\u{feff}{}", plain.replace('\n', "\r\n")).into(),
        plain.replace('\n', "\r").into(),
        format!("\n \n{}", plain.replace('\n', "  \n")).into(),
        format!("```markdown\n{plain}```\n").into(),
        format!("```toml\n{front}```\n{body}").into(),
        plain.replace('é', "e\u{301}").into(),
        format!("\u{feff}{plain}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    let repo = Repo::new();
    let names: Vec<String> = (0..files.len()).map(|n| format!("{n}.md")).collect();
    names.iter().zip(&files).for_each(|(name, bytes)| repo.write(name, bytes));
    repo.cera(&["checkpoint", "--no-commit"].into_iter().chain(names.iter().map(String::as_str)).collect::<Vec<_>>())
        .ok();
    let prints: Vec<Value> = entries(&repo).into_values().map(|entry| entry["fingerprint"].clone()).collect();
    assert_eq!(prints, vec![prints[0].clone(); files.len()]);
}

#[test]
fn a_date_may_be_text_or_have_a_time() {
    let repo = Repo::new();
    for date in ["2026-03-04", "\"2026-03-04\"", "'2026/3/4'", "\"2026.03.04 10:00\"", "2026-03-04T23:30:00-08:00"] {
        let text = format!("+++\nfocus = \"Очередь\"\ndate = {date}\n+++\n");
        let map = repo.run(CERA, &["checkpoint", "-", "--no-commit", "--json"], text).ok().json();
        let sealed = repo.read(map["maps"][0]["path"].as_str().unwrap());
        assert!(sealed.contains("date = 2026-03-04\n") && sealed.contains("Очередь"), "{date}: {sealed}");
    }
}

#[test]
fn every_spelling_of_an_assessment_counts() {
    let lines = [
        "- ID: none. It holds.",
        "* **ID**: **None** — It holds.",
        "ID - no impact: It holds.",
        "→ Checked ID: wording impact. It holds.",
        "- `ID`: wording, It\n  holds.",
        "| ID | none | It holds. |",
    ];
    let repo = project();
    repo.run(CERA, &["checkpoint", "-"], decisions(lines.map(|_| "- Derives from: ASM-S01-001"))).ok();
    let said: String = (1..).zip(lines).map(|(n, line)| line.replace("ID", &format!("DEC-S02-{n}")) + "\n").collect();
    let body = format!("### ASM-1: Load is high\nSupersedes: ASM-S01-001\n## Cascade\n**Change:** ASM-S01-001\n{said}");
    let map = repo.record("S03", &body, &["--json"]).ok().json();
    let text = repo.read(map["maps"][0]["path"].as_str().unwrap());
    assert_eq!(text.matches(r#""note":"It holds.""#).count(), lines.len(), "{text}");
    repo.cera(&["check", "--strict"]).ok();
}

#[test]
fn the_untouched_template_seals_to_nothing_but_its_focus() {
    let repo = Repo::new();
    repo.cera(&["new", "--focus", "Choose a queue"]).ok();
    let map = repo.json(&["checkpoint"]);
    let text = repo.read(map["maps"][0]["path"].as_str().unwrap());
    assert!(text.ends_with("focus = \"Choose a queue\"\n+++\n\n## Seal\n\n```jsonl\n```\n"), "{text}");
}

/// Lines whose meaning depends on their neighbours.
const AWKWARD: &[&str] = &[
    "",
    "",
    "- Derives from: STEP-1 (a [b], c)",
    "Derives from: none",
    "Derives from:",
    "Related: \"A \\\"paper\\\", 2019\" at 4",
    "Related: the thing.",
    "- Affects: the team, `src/queue.rs`",
    "- Trigger: a bug,",
    "  Alternatives:",
    "Tags: a",
    "Note: it is cheap.",
    "- Pros: cheap",
    "Reasons:",
    "  - an item",
    "- STEP-2",
    "- STEP-1: in short",
    "  wrapped words",
    "A sentence follows.",
    "<!-- a comment -->",
    "#### Detail",
    "> quoted",
    "```\nWeight: none\n```",
];

#[test]
fn a_resumed_draft_seals_to_the_same_entries() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut body =
        || (0..random.usize(1..7)).map(|_| AWKWARD[random.usize(..AWKWARD.len())]).collect::<Vec<_>>().join("\n");
    let mut bodies: Vec<String> = (0..600).map(|_| body()).collect();
    bodies.push("Reasons:\nDerives from:\n- Affects: `src/queue.rs`\n- STEP-2".to_owned());
    let repo = project();
    let text = decisions(bodies.iter().map(String::as_str));
    let tried = repo.run(CERA, &["checkpoint", "-", "--dry-run", "--json"], &text).json();
    for finding in tried["findings"].as_array().unwrap().iter().filter(|finding| finding["severity"] == "error") {
        let above = text.lines().take(usize::try_from(finding["line"].as_u64().unwrap()).unwrap());
        bodies[above.filter(|line| line.starts_with("### DEC-")).count() - 1].clear();
    }
    assert!(bodies.iter().filter(|body| !body.is_empty()).count() > 500, "{tried}");
    repo.run(CERA, &["checkpoint", "-"], decisions(bodies.iter().map(String::as_str))).ok();
    let first = entries(&repo);
    repo.cera(&["resume", "S02"]).ok();
    repo.cera(&["checkpoint"]).ok();
    let second = entries(&repo);
    for (n, body) in (1..).zip(&bodies) {
        let id = format!("DEC-S02-{n:03}");
        assert_ne!(first[&id]["path"], second[&id]["path"]);
        for key in ["fingerprint", "links", "fields", "text"] {
            assert_eq!(first[&id][key], second[&id][key], "{body:?}");
        }
    }
}
