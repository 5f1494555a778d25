use super::shaken;
use crate::harness::{CERA, Repo};

/// Each passage as `line status`.
fn graded(repo: &Repo, document: &str) -> Vec<String> {
    let answer = repo.run(CERA, &["ground", "-", "--json"], document).json();
    let passages = answer["passages"].as_array().unwrap().iter();
    passages.map(|passage| format!("{} {}", passage["line"], passage["status"].as_str().unwrap())).collect()
}

#[test]
fn a_passage_is_as_good_as_its_worst_citation() {
    let repo = shaken();
    repo.record("S05", "### DEC-1: Paint it green", &[]).ok();
    let document = "# Memo\n\nTraffic is heavy\n(ASM-S04-001).\n\n- Green [DEC-S05-001], as ASM-S04-001 says.\n\
                    - A step-by-step plan for dec-2024.\n- ASM-S04-001 and DEC-S99-001.\n\n\
                    ASM-S04-001 and ASM-S01-001.\n\nDEC-S02-001.\n\nDEC-S03-001.\n";
    let expected =
        ["3 confirmed", "6 consistent", "7 unverified", "8 unverified", "10 flagged", "12 flagged", "14 flagged"];
    assert_eq!(graded(&repo, document), expected);
    repo.write("docs/memo.md", document);
    repo.at("docs").cera(&["ground", "memo.md"]).exits(1).says("Superseded by ASM-S04-001").says("not meaning");
    repo.write("fine.md", "ASM-S04-001.\n\nAn opinion.");
    repo.cera(&["ground", "fine.md"]).ok().says("1 confirmed, 0 consistent, 1 unverified, 0 flagged");
    repo.cera(&["ground", "absent.md"]).exits(2).says("absent.md");
    repo.write("memo.docx", b"PK\x03\x04\0\0");
    repo.cera(&["ground", "memo.docx"]).exits(2).says("plain text");
}

#[test]
fn a_retired_citation_is_found_wherever_and_however_it_is_written() {
    let repo = shaken();
    for (document, line) in [
        ("## On ASM-S01-001", 1),
        ("```\nASM-S01-001\n```", 2),
        ("| a |\n|---|\n| `ASM-S01-001` |", 3),
        ("> _asm-s01-1_", 1),
        ("ASM\u{2011}S01\u{2011}001", 1),
        ("An ASM-S01-001-based plan", 1),
        ("Load is low.[^a]\n\n[^a]: See ASM-S01-001.", 1),
        ("Load is [low][a].\n\n[a]: entries/ASM-S01-001.md", 1),
        ("\u{feff}<!-- ASM-S01-001 -->\r\n", 1),
    ] {
        assert_eq!(graded(&repo, document).first(), Some(&format!("{line} flagged")), "{document}");
    }
}
