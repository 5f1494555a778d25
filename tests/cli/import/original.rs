//! The files of a CERA chat project, from `synthetic/`.

use serde_json::{Value, json};

use super::{assert_resumes, lost_words};
use crate::harness::Repo;
use crate::scenes::{head, switch};

const FILES: [(&str, &str); 3] = [
    ("SESSION_MAP_S02_V01.md", include_str!("synthetic/SESSION_MAP_S02_V01.md")),
    ("SESSION_MAP_S03_V02.md", include_str!("synthetic/SESSION_MAP_S03_V02.md")),
    ("CERA_INDEX_V05.md", include_str!("synthetic/CERA_INDEX_V05.md")),
];

fn project() -> Repo {
    let repo = Repo::new();
    for (name, text) in FILES {
        repo.write(&format!("../chat/{name}"), text);
    }
    repo
}

fn show(repo: &Repo, id: &str) -> Value {
    repo.cera(&["show", id, "--json"]).ok().json()["entry"].clone()
}

fn links(entry: &Value) -> Vec<String> {
    let spell = |link: &Value| format!("{} {}", link["type"].as_str().unwrap(), link["ref"].as_str().unwrap());
    entry["links"].as_array().unwrap().iter().map(spell).collect()
}

fn tips(repo: &Repo) -> String {
    repo.git(&["for-each-ref"]).ok().line()
}

#[test]
fn maps_keep_their_ids_links_and_text() {
    let repo = project();
    repo.write("../chat/SESSION_MAP_S03_V01.md", "# SESSION MAP — S03 V01\n");
    let ran = repo.cera(&["import", "../chat", "--land"]).ok().says("ERR-S09-004 is in none of the files");
    ran.says("SESSION_MAP_S03_V02.md takes its place").says("`Overtaken by` is no link field");
    let discovery = show(&repo, "DISC-S02-001");
    assert_eq!(discovery["title"], "The landlord needs us more than we need him.");
    let expected = [
        "derives-from DISC-S03-001",
        "derives-from the agent's listing, page 2",
        "affects OQ-S02-001",
        "affects the spring budget",
    ];
    assert_eq!(links(&discovery), expected);
    // The map of S03 left this one unresolved.
    assert_eq!(discovery["standing"], "deferred");
    assert_eq!(links(&show(&repo, "DISC-S03-001")), ["derives-from RP-S02-001", "derives-from DISC-S02-001"]);
    assert_eq!(
        show(&repo, "STEP-S02-001")["fields"],
        json!({ "Trigger": "The listing", "Attribution": "ai", "Weight": "pivotal" })
    );
    assert_eq!(show(&repo, "OQ-S02-001")["fields"]["Would resolve it"], "Two more quotes");
    assert_eq!(show(&repo, "ENT-S02-002")["title"], "Lease");
    let session = &repo.json(&["show", "S02"])["session"];
    let front = ["focus", "date", "mode"].map(|key| session[key].as_str().unwrap());
    assert_eq!(front, ["Whether to renew the lease or move", "2026-03-03", "strategic"]);
    let primer = json!({ "title": "Primer", "text": "Think like the landlord's banker.\nRegister Assessment: sober." });
    assert!(session["sections"].as_array().unwrap().contains(&primer), "{session}");
    // All that goes is labels, which the record has its own words for.
    let labels = "1 11 12 2 3 4 5 6 8 activation anchors and at claude during entries focus insight items it map number \
                  pattern question session start step strategic unresolved v01 version we what posture key primer";
    let lost = lost_words(&FILES[0].1.to_lowercase(), &repo.read(session["path"].as_str().unwrap()).to_lowercase());
    assert!(lost.iter().all(|word| labels.split(' ').any(|label| label == word)), "{lost:?}");
    repo.cera(&["check"]).ok();
    assert_resumes(&repo, "S02");
    assert_resumes(&repo, "S03");
}

#[test]
fn the_index_arrives_as_an_integration() {
    let repo = project();
    let start = tips(&repo);
    repo.cera(&["import", "../chat", "--dry-run"]).ok().says("Would bring 7 entries and pages");
    assert_eq!(tips(&repo), start);
    let report = repo.cera(&["import", "../chat", "--json"]).ok().json();
    assert!(report["integration"]["branch"].as_str().unwrap().starts_with("cera-integrate/"));
    repo.cera(&["show", "RP-015"]).exits(2);
    let finished = tips(&repo);
    repo.cera(&["import", "../chat"]).ok();
    assert_eq!(tips(&repo), finished);
    repo.cera(&["integrate", "land"]).ok();
    let origins = ["RP-015", "DISC-004", "OQ-002", "ENT-landlord"].map(|id| show(&repo, id)["alias"].clone());
    assert_eq!(origins, ["RP-S02-001", "DISC-S01-002", "OQ-S0INDEX-001", "ENT-S02-001"]);
    repo.git(&["show", "cera-index:primer.md"]).says("one good card.\n\n## Activation questions\n\n1. What does");
    repo.cera(&["show", "S0INDEX"]).ok().says("it worked twice");
    repo.cera(&["check"]).ok();
    let landed = tips(&repo);
    repo.cera(&["import", "../chat", "--land"]).ok().says("3 files are unchanged");
    assert_eq!(tips(&repo), landed);
}

#[test]
fn later_versions_revise_and_earlier_ones_do_not() {
    let repo = project();
    repo.cera(&["import", "../chat", "--land"]).ok();
    let map =
        FILES[1].1.replace("V02", "V03").replace("Half our", "Most of our").replace("[ERR-S03-001]", "[ERR-S03-002]");
    repo.write("../chat/SESSION_MAP_S03_V03.md", map);
    repo.write(
        "../chat/CERA_INDEX_V06.md",
        FILES[2].1.replace("V05", "V06").replace("cannot be moved", "can be moved"),
    );
    repo.cera(&["import", "../chat", "--land"]).exits(1).says("cascade-due");
    repo.cera(&["import", "../chat", "--land", "--defer", "Later"]).ok().says("ERR-S03-001 is no longer in this file");
    assert_eq!([repo.standing("ERR-S03-001"), repo.standing("OQ-002")], ["retracted", "deferred"]);
    assert_eq!(show(&repo, "DISC-004")["title"], "The oven can be moved");
    let start = tips(&repo);
    for (name, _) in &FILES[1..] {
        repo.cera(&["import", &format!("../chat/{name}")]).ok().says("was imported already");
    }
    repo.write("../chat/SESSION_MAP_S03_V04.md", "");
    repo.cera(&["import", "../chat"]).exits(1).says("the file is empty");
    assert_eq!(tips(&repo), start);
}

#[test]
fn the_index_waits_for_trunk() {
    let repo = project();
    switch(&repo, &["--create", "topic"]);
    repo.cera(&["import", "../chat", "--land"]).ok().says("Merge this branch, then import again");
    switch(&repo, &["main"]);
    repo.git(&["merge", "topic"]).ok();
    repo.cera(&["import", "../chat", "--land"]).ok().says("Landed");
}

#[test]
fn another_session_of_the_same_name_is_left_alone() {
    let repo = project();
    repo.record("S02", "### DEC-1: Ours", &[]).ok();
    let start = head(&repo);
    assert_eq!(repo.cera(&["import", "../chat", "--json"]).errors(), ["duplicate-id"]);
    assert_eq!(head(&repo), start);
}

#[test]
fn the_project_memory_becomes_the_overview() {
    let repo = Repo::new();
    repo.write(
        "PROJECT_MEMORY.md",
        "# Project Memory\n\nA synthetic shop.\n\n## Open questions\n\n- Who owns the oven?\n",
    );
    repo.cera(&["import", "PROJECT_MEMORY.md", "--land"]).ok();
    repo.git(&["show", "cera-index:overview.md"])
        .says("A synthetic shop.\n\n## Open questions\n\n- Who owns the oven?");
}
