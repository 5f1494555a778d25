use super::{dated, entry, ids, load, promote, shaken};
use crate::harness::Repo;

#[test]
fn titles_outrank_prose_and_filters_narrow() {
    let repo = Repo::new();
    let padding = "Other matters come first. ".repeat(30);
    let body = format!(
        "### DISC-1: Logs are noisy\n\n{padding}Each retry writes a line. {padding}\n\n### DEC-1: Retry failed jobs\n\n\
         ### DEC-2: Paint it green\n\n## Unresolved\nWhether retries bill twice."
    );
    repo.record("S01", &body, &[]).ok();
    let answer = repo.json(&["search", "the", "Retrying"]);
    assert_eq!(ids(&answer), ["DEC-S01-001", "DISC-S01-001"]);
    let snippet = answer["entries"][1]["snippet"].as_str().unwrap();
    assert!(snippet.contains("Each retry writes") && snippet.len() < 220, "{snippet}");
    assert_eq!(answer["sessions"][0]["section"], "Unresolved");
    assert_eq!(ids(&repo.json(&["search", "retry", "--kind", "discovery"])), ["DISC-S01-001"]);
    assert_eq!(repo.json(&["search", "retry", "--limit", "1"])["truncated"], true);
    repo.cera(&["search", "zebra"]).ok().says("No entries match");
    repo.cera(&["search", "?!"]).exits(2).says("no words");
}

#[test]
fn other_scripts_are_found() {
    let repo = Repo::new();
    let cases = [
        ("Очередь задач в базе", "очереди"),
        ("使用数据库作为任务队列", "队列"),
        ("ジョブキューを使う", "キュー"),
        ("데이터베이스를 쓴다", "데이터베이스"),
        ("Le café est fermé", "CAFE"),
        ("ใช้ฐานข้อมูลเป็นคิว", "ข้อมูล"),
        ("कार्य कतार चुनें", "कतार"),
        ("锁很重要", "锁"),
    ];
    let body: String = (1..)
        .zip(cases)
        .map(|(n, (text, _))| format!("### DEC-{n}: Case\n\n{}\n\n", format!("{text} ").repeat(20)))
        .collect();
    repo.record("S01", &body, &[]).ok();
    for (n, (_, words)) in (1..).zip(cases) {
        assert_eq!(ids(&repo.json(&["search", words])), [format!("DEC-S01-00{n}")], "{words}");
        repo.cera(&["search", words]).ok().says(cases[n - 1].0);
    }
}

#[test]
fn a_match_is_shown_as_it_stands_today() {
    let repo = shaken();
    repo.cera(&["search", "low"]).ok().says("[superseded]").says("Superseded by ASM-S04-001");
    promote(&repo, "ASM-S04-001", "heavy");
    assert_eq!(ids(&repo.json(&["search", "traffic"])), ["ASM-heavy"]);
    assert_eq!(ids(&repo.json(&["search", "traffic", "--session", "S04"])), ["ASM-heavy"]);
    repo.revise("S03", "nightly", "weekly", &[]).ok();
    assert!(ids(&repo.json(&["search", "nightly"])).is_empty());
    assert_eq!(entry(&repo.json(&["search", "weekly"]), "DEC-S03-001")["standing"], "in-doubt");
}

#[test]
fn entities_are_merged_by_name() {
    let repo = Repo::new();
    let first = dated("S09", "2026-01-05", "### ENT-1: Acme Corp\n- Trajectory: stable\n\nOur landlord.");
    load(&repo, [first, dated("S02", "2026-02-05", "### ENT-1: acme corp\n- Trajectory: volatile")]);
    for words in ["acme", "landlord"] {
        let answer = repo.json(&["search", words]);
        assert_eq!(ids(&answer), ["ENT-S02-001"]);
        let seen = &answer["entries"][0]["sightings"];
        assert_eq!(
            [&seen[0]["session"], &seen[0]["trajectory"], &seen[1]["trajectory"]],
            ["S09", "stable", "volatile"]
        );
    }
    assert_eq!(ids(&repo.json(&["prime"])), ["ENT-S02-001"]);
}
