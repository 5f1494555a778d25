//! `why`, and `trace` from a path.

use super::{CLAIM, SIZE, citing};
use crate::harness::Repo;

fn ids(repo: &Repo, args: &[&str]) -> String {
    crate::scenes::ids(&repo.cera(&[args, &["--json"]].concat()).ok().json()).join(" ")
}

#[test]
fn it_answers_for_the_place_as_it_is_now() {
    let repo = citing("src/jobs.py#claim");
    let body = "### ASM-1: Counts are cheap\n### DEC-1: Count live\n- Derives from: ASM-1, src/jobs.py#size\n\
                ### RP-1: Keep it plain\n- Affects: `src`\n### DEC-2: Show counts\n- Derives from: DEC-1";
    repo.record("S02", body, &[]).ok();
    repo.write("src/queue.py", format!("{SIZE}\n{CLAIM}"));
    repo.git(&["rm", "-q", "src/jobs.py"]).ok();
    repo.commit("Rename and reorder").ok();
    assert_eq!(ids(&repo, &["why", "src/queue.py:2"]), "DEC-S02-001 RP-S02-001");
    assert_eq!(ids(&repo.at("src"), &["why", "queue.py:5:9"]), "DEC-S01-001 RP-S02-001");
    assert_eq!(ids(&repo, &["why", "src/queue.py:3"]), "RP-S02-001");
    assert_eq!(ids(&repo, &["why", "src/queue.py#claim"]), "DEC-S01-001 RP-S02-001");
    assert_eq!(ids(&repo, &["why", "src/jobs.py:2", "--at", "HEAD~1"]), "DEC-S01-001 RP-S02-001");
    assert_eq!(ids(&repo, &["why", "terms.md"]), "");
    assert_eq!(ids(&repo, &["trace", "src/queue.py", "--down"]), "DEC-S01-001 DEC-S02-001 DEC-S02-002");
    assert_eq!(ids(&repo, &["trace", "src/queue.py#claim", "--down"]), "DEC-S01-001");
    repo.cera(&["why", "src"]).ok().says("Rejected: Kafka").says("ASM-S02-001  Counts are cheap  [live, sound]");
    repo.cera(&["why", "src/queu.py"]).exits(2).says("did you mean src/queue.py?");
    repo.cera(&["why", "src/queue.py:99"]).exits(2).says("ends at line 7");
    repo.cera(&["why", "../.gitconfig"]).exits(2);
}

#[test]
fn it_finds_maps_that_came_with_a_change_and_says_what_was_replaced() {
    let repo = citing("src/jobs.py#claim");
    repo.edit("src/jobs.py", "count", "estimate");
    repo.git(&["add", "src"]).ok();
    repo.record("S02", "### DEC-1: Estimate the backlog\n- Alternatives: a counter", &["--with-staged"]).ok();
    repo.record("S03", "### DEC-1: Lease rows\n- Supersedes: DEC-S01-001", &[]).ok();
    repo.edit("src/jobs.py", "def claim", "import db\ndef claim");
    assert_eq!(ids(&repo, &["why", "src/jobs.py:9"]), "DEC-S02-001");
    assert_eq!(ids(&repo, &["why", "src/jobs.py:1"]), "");
    assert_eq!(ids(&repo, &["why", "src/jobs.py"]), "DEC-S01-001 DEC-S02-001");
    repo.cera(&["why", "src/jobs.py:3"]).ok().says("[superseded]").says("Now: DEC-S03-001  Lease rows");
}
