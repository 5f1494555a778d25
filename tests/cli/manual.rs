//! Completions and manual pages.

use crate::harness::Repo;

#[test]
fn the_shell_completes_commands_and_each_command_has_a_page() {
    let repo = Repo::empty();
    repo.write("cera.bash", repo.cera(&["completions", "bash"]).ok().stdout);
    let script = ". ./cera.bash; COMP_WORDS=(cera checkp) COMP_CWORD=1; _cera cera checkp cera; echo $COMPREPLY";
    assert_eq!(repo.run("bash", &["-c", script], "").ok().line(), "checkpoint");
    repo.cera(&["man"]).ok().says(".TH cera 1");
    repo.cera(&["man", "--output", "man"]).ok();
    assert!(repo.read("man/cera-integrate-promote.1").contains("reason"));
}
