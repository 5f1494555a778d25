//! `init`, `new`, `resume` and `checkpoint`.

use crate::harness::Repo;

#[test]
fn a_changed_premise_is_committed_only_once_its_dependant_is_assessed() {
    let repo = Repo::new();
    repo.record("S01", "### ASM-1: Load is low", &[]).ok();
    repo.record("S02", "### DEC-1: Use a table\n- Derives from: ASM-S01-001", &[]).ok();
    repo.revise("S01", "low", "high", &["--no-commit"]).ok();
    assert_eq!(repo.cera(&["check", "--staged", "--json"]).errors(), ["cascade-due DEC-S02-001 ASM-S01-001"]);
    repo.commit("Revise").exits(1).says("[-low-]{+high+}");
    repo.cera(&["assess", "--all", "--impact", "none", "--note", "A table copes"]).ok();
    repo.commit("Revise").ok();
    assert_eq!(repo.standing("DEC-S02-001"), "sound");
}
