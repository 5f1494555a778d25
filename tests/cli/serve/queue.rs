//! The review queue.

use super::client::values;
use super::{HOLDS, refused, serve};
use crate::harness::Repo;
use crate::scenes::{DUE, changes, commit, committed, grounded, head, overturn, switch, title};

const CODE: &str = "def delay(attempt):\n    return min(2 ** attempt, 60)\n";

/// Two decisions rest on a function.
fn citing() -> Repo {
    let repo = Repo::new();
    repo.write("retry.py", CODE);
    repo.git(&["add", "retry.py"]).ok();
    let body = "### DEC-1: Alert after a minute\n- Derives from: `retry.py#delay`\n\n\
                ### DEC-2: Drain for a minute\n- Derives from: `retry.py#delay`";
    repo.record("S01", body, &["--with-staged"]).ok();
    repo
}

fn notes(repo: &Repo, id: &str) -> Vec<String> {
    let shown = repo.json(&["show", id]);
    let spelled =
        |it: &serde_json::Value| format!("{} {}", it["impact"].as_str().unwrap(), it["note"].as_str().unwrap());
    shown["assessments"].as_array().unwrap().iter().map(spelled).collect()
}

#[test]
fn a_refused_commit_is_answered_and_made() {
    let repo = grounded();
    repo.record("S03", "### DEC-1: Poll it\n- Derives from: DEC-S02-001", &[]).ok();
    overturn(&repo);
    repo.write("with.txt", "staged\n");
    repo.commit("Change").exits(1);
    repo.write("with.txt", "not staged\n");
    repo.write("private.txt", "untracked\n");
    let served = serve(&repo, &[]);
    served.get("entries/DEC-S02-001.html").says("review.html?item=DEC-S02-001");
    let page = served.get("review.html").says("1 of 1").says("<del>low</del>").says("<ins>high</ins>");
    let page = page.says("Does this still hold? Decision Use a table").says("In doubt until you answer Poll it");
    let page = served.post(&page, "DEC-S02-001", HOLDS).is(200).says("“Use a table” still holds").says("with.txt");
    repo.cera(&["check", "--strict"]).ok();
    assert_eq!(notes(&repo, "DEC-S02-001"), ["none A table copes"]);
    served
        .post(&page, "commit", &[("message", "Expect more load")])
        .is(200)
        .says("Committed")
        .says("Nothing to review");
    assert_eq!(repo.git(&["log", "-1", "--format=%s"]).line(), "Expect more load");
    assert_eq!((committed(&repo).len(), changes(&repo).as_str()), (3, " M with.txt\n?? private.txt"));
    served.post(&page, "commit", &[("message", "Once more")]).is(409).says("Once more");
}

#[test]
fn a_refused_draft_is_taken_in_as_it_was_shown() {
    let repo = grounded();
    repo.cera(&["new", "--focus", "Half begun"]).ok();
    let (served, path) = (serve(&repo, &[]), repo.cera(&["resume", "S01"]).ok().line());
    served.get("review.html").says("Nothing to review");
    repo.edit(&path, "is low", "is high");
    repo.cera(&["checkpoint", &path]).exits(1);
    let page = served.get("review.html").says("1 draft is held up").says("Session S01");
    repo.edit(&path, "is high", "is vast");
    let page = served.post(&page, "draft", &[]).is(409);
    let page = served.post(&page, "draft", &[]).is(200).says("<ins>vast</ins>");
    served.post(&served.post(&page, "DEC", HOLDS), "commit", &[]).says("Nothing to review");
    assert_eq!((title(&repo, "ASM-S01-001").as_str(), changes(&repo).as_str()), ("Load is vast", ""));
    repo.cera(&["check", "--strict"]).ok();
}

#[test]
fn a_draft_that_outlived_its_sealing_is_cleared_and_not_sealed_twice() {
    let (repo, path) = (grounded(), ".cera/drafts/a.md");
    let text = crate::harness::draft("S03", "### ASM-1: Load is high\n- Supersedes: ASM-S01-001");
    repo.write(path, &text);
    let served = serve(&repo, &[]);
    served.post(&served.get("review.html"), "draft", &[]).is(200);
    let staged = changes(&repo);
    repo.write(path, &text);
    let page = served.get("review.html?item=all").says("Take it in to finish");
    served.post(&page, "draft", &[]).is(200);
    assert_eq!((repo.dir.join(path).exists(), changes(&repo)), (false, staged));
}

#[test]
fn a_refused_merge_is_answered_and_concluded() {
    let repo = Repo::new();
    repo.record("S01", "### ASM-1: Load is low", &[]).ok();
    switch(&repo, &["--create", "topic"]);
    repo.revise("S01", "is low", "is high", &[]).ok();
    switch(&repo, &["main"]);
    repo.record("S02", "### DEC-1: Use a table\n- Derives from: ASM-S01-001", &[]).ok();
    repo.git(&["merge", "topic"]).exits(1);
    let served = serve(&repo, &[]);
    served.post(&served.post(&served.get("review.html"), "DEC", HOLDS), "commit", &[]).is(200);
    assert_eq!(repo.git(&["rev-parse", "HEAD^2"]).ok().line(), repo.git(&["rev-parse", "topic"]).line());
    repo.cera(&["check", "--strict"]).ok();
}

#[test]
fn each_answer_does_what_it_says() {
    let repo = Repo::new();
    let entry = |at| {
        format!("### DEC-{at}: Choice {at}\n- Derives from: ASM-S01-001\n- Weight: pivotal\n- Cost: low\n\nSo.\n\n")
    };
    repo.record("S01", "### ASM-1: Load is low", &[]).ok();
    repo.record("S02", &((1..=5).map(entry).collect::<String>() + "### RP-1: Lean\n- Derives from: DEC-1"), &[]).ok();
    overturn(&repo);
    let served = serve(&repo, &[]);
    for (at, answer, words) in [
        (1, "reword", "Choice one"),
        (2, "reword", "Choice 2"),
        (3, "replace", "Choice three"),
        (4, "retract", "Unused"),
        (5, "defer", "Unused"),
    ] {
        let page = served.get(&format!("review.html?item=DEC-S02-00{at}")).says("- Cost: low\n\nSo.</textarea>");
        let typed = [("answer", answer), ("note", "Seen\r\nto"), ("title", words), ("text", "- Cost: low\r\n\r\nSo.")];
        served.post(&page, &format!("DEC-S02-00{at}"), &typed).is(200);
    }
    let standings = (1..=5).map(|at| repo.standing(&format!("DEC-S02-00{at}")));
    assert_eq!(standings.collect::<Vec<_>>(), ["sound", "sound", "superseded", "retracted", "deferred"]);
    assert_eq!([notes(&repo, "DEC-S02-001"), notes(&repo, "DEC-S02-002")], [["wording Seen to"], ["wording Seen to"]]);
    repo.cera(&["show", "DEC-S02-001"]).says("Choice one").says("pivotal").says("low").says("ASM-S01-001");
    assert_eq!(title(&repo, repo.json(&["show", "DEC-S02-003"])["successors"][0].as_str().unwrap()), "Choice three");

    let page = served.get("review.html").says("Lean").says("<ins>one</ins>");
    assert!(!served.get("review.html?item=all").says("Not committed yet").body.contains("method=\"post\""));
    let page = served.post(&page, "RP-S02-001", HOLDS).says("Put off Decision Choice 5");
    served.post(&page, "commit", &[]).is(200);
    let page = served.get("review.html?item=DEC-S02-005").says("Put off · 1 of 1").says("Seen to");
    served.post(&served.post(&page, "DEC", HOLDS), "commit", &[]).says("Nothing to review");
    repo.cera(&["check", "--strict"]).ok();
    assert_eq!(changes(&repo), "");
}

#[test]
fn an_edit_that_was_never_staged_is_committed_with_its_answers() {
    let repo = citing();
    repo.edit("retry.py", "60", "300");
    let served = serve(&repo, &[]);
    let page = served.get("review.html").says("1 of 2").says("<del>60</del>");
    let also = values(&page.body, "name=\"also\"").next().unwrap();
    let page = served.post(&page, "DEC", &[HOLDS, &[("also", also)]].concat()).says("The same went for 1 other");
    let before = head(&repo);
    repo.write("retry.py", CODE.replace("60", "300") + "# More\n");
    let page = served.post(&page, "commit", &[("message", "Wait longer")]).is(409).says("value=\"Wait longer\"");
    assert_eq!(head(&repo), before);
    served.post(&page, "commit", &[]).is(200);
    assert_eq!((committed(&repo).last().unwrap().as_str(), changes(&repo).as_str()), ("retry.py", ""));
    repo.cera(&["check", "--strict"]).ok();
}

#[test]
fn text_that_has_gone_can_be_watched_elsewhere() {
    let repo = citing();
    repo.write("retry.py", "PAUSES = [1, 5, 30]\n\n\ndef pause(count):\n    yield from PAUSES[:count]\n");
    let served = serve(&repo, &[]);
    let page = served.get("review.html?item=DEC-S01-001").says("The cited text has gone");
    let page = served
        .post(&page, "DEC", &[HOLDS, &[("watch", "retry.py#nothing")]].concat())
        .is(422)
        .says("retry.py#nothing\"");
    served.post(&page, "DEC", &[HOLDS, &[("watch", "retry.py#pause")]].concat()).is(200);
    assert_eq!(repo.standing("DEC-S01-001"), "sound");
    repo.edit("retry.py", "yield from", "return");
    served.get("review.html?item=DEC-S01-001").says("Alert after a minute").says("<ins>return</ins>");
}

#[test]
fn an_answer_to_what_has_changed_since_is_refused_and_handed_back() {
    let repo = citing();
    repo.edit("retry.py", "60", "300");
    let served = serve(&repo, &[]);
    let typed = [("answer", "replace"), ("note", "Too soon"), ("title", "Alert after five"), ("text", "Or later.")];
    let page = served.get("review.html?item=DEC-S01-001");
    repo.edit("retry.py", "300", "900");
    let page = served
        .post(&page, "DEC", &typed)
        .is(409)
        .says("<ins>900</ins>")
        .says("value=\"replace\" aria-keyshortcuts=\"r\" required checked");
    let page = page.says("Too soon</textarea>").says("value=\"Alert after five\"").says("Or later.</textarea>");
    assert_eq!(changes(&repo), " M retry.py");

    repo.git(&["add", "retry.py"]).ok();
    repo.revise("S01", "after a minute", "after a while", &["--no-commit"]).ok();
    let page = served.post(&page, "DEC", &typed).is(409).says("Alert after a while");
    repo.cera(&["assess", "DEC-S01-001", "--impact", "deferred", "--note", "Ask Bo"]).ok();
    let page = served.post(&page, "DEC", &typed).is(409).says("Ask Bo").says("Too soon</textarea>");
    repo.cera(&["assess", "DEC-S01-001", "--impact", "none", "--note", "Bo agrees"]).ok();
    let page = served.post(&page, "DEC", &typed).is(409).says("no longer needs an answer").says("Bo agrees");
    page.says("Too soon\n\nAlert after five\n\nOr later.</textarea>");
    assert_eq!(repo.standing("DEC-S01-001"), "sound");
}

#[test]
fn a_commit_that_touches_something_else_makes_no_page_stale() {
    let repo = refused();
    let served = serve(&repo, &[]);
    let page = served.get("review.html");
    repo.record("S03", "### OQ-1: What next?", &[]).ok();
    served.post(&page, "DEC", HOLDS).is(200);
    commit(&repo).ok();
}

#[test]
fn a_bad_answer_is_explained_and_handed_back() {
    let repo = refused();
    let (served, secret) = (serve(&repo, &[]), format!("It reads postgres://app:{}@db/jobs", "hunter2"));
    let page = served.get("review.html");
    for (answer, note, title, why) in [
        ("", "Fine", "", "No answer was chosen"),
        ("holds", " … ", "", "The note is empty"),
        ("reword", "why it still holds", "New words", "placeholder"),
        ("replace", "Outgrown", " ", "The title is empty"),
    ] {
        let typed = [("answer", answer), ("note", note), ("title", title)];
        served.post(&page, "DEC", &typed).is(422).says(why).says(&format!("{note}</textarea>"));
    }
    let page = served.post(&page, "DEC", &[("answer", "holds"), ("note", &secret)]).is(422).says("stored for good");
    assert_eq!(repo.cera(&["check", "--json"]).errors(), [DUE]);
    let id = values(&page.body, "name=\"allow\"").next().unwrap();
    served.post(&page, "DEC", &[("answer", "holds"), ("note", &secret), ("allow", id)]).is(200);
    repo.cera(&["check"]).ok();
}

#[test]
fn the_queue_is_what_check_finds_as_branches_come_and_go() {
    let repo = citing();
    let served = serve(&repo, &[]);
    let agree = |count: usize| {
        let page = served.get("review.html?item=all");
        let listed = page.body.split("href=\"review.html?item=").skip(1).map(|rest| rest.split('~').next().unwrap());
        let (mut listed, checked) = (listed.collect::<Vec<_>>(), repo.json(&["check"]));
        let owed = checked["findings"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|it| it["rule"].as_str().unwrap().starts_with("cascade-"));
        let mut owed: Vec<&str> = owed.map(|it| it["entry"].as_str().unwrap()).collect();
        listed.sort_unstable();
        owed.sort_unstable();
        assert_eq!((listed.len(), &listed), (count, &owed));
    };
    agree(0);
    repo.git(&["switch", "--quiet", "--create", "topic"]).ok();
    repo.edit("retry.py", "60", "300");
    repo.commit("Wait longer").ok();
    agree(2);
    repo.record("S02", "### RP-1: Be patient\n- Derives from: DEC-S01-001", &[]).ok();
    repo.revise("S01", "Alert after", "Page after", &["--defer", "Ask Bo"]).ok();
    agree(3);
    repo.git(&["switch", "--quiet", "main"]).ok();
    agree(0);
    repo.write(".cera/config.toml", repo.read(".cera/config.toml") + "# Ours\n");
    repo.write("retry.py", "");
    agree(2);
}
