//! Replays a real history of interdependent documents: the edits to Ethereum's improvement
//! proposals from 2020 to 2023. Each proposal is a session with one entry.

mod retrieval;

use std::collections::BTreeSet;
use std::time::Instant;

use serde::Deserialize;

use crate::harness::Repo;

const EVENTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../shared/data/eips/events.jsonl");

#[derive(Clone, Deserialize)]
struct Event {
    eip: u32,
    change: Change,
    title: String,
    text: String,
    requires: Vec<u32>,
    dependants: Vec<u32>,
}

#[derive(Clone, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Change {
    New,
    /// Only links or wrapping changed.
    Same,
    Words,
    /// Only markup changed, or earlier words came back, so any of the dependants may fall due.
    Either,
}

fn id(eip: u32) -> String {
    format!("DEC-S{eip}-001")
}

impl Event {
    fn body(&self) -> String {
        let premises: Vec<String> = self.requires.iter().copied().map(id).collect();
        let links = if premises.is_empty() { "none".to_owned() } else { premises.join(", ") };
        // Some abstracts begin like a field, so a line of prose goes first.
        format!("### DEC-1: {}\n- Derives from: {links}\n\nThe abstract follows.\n\n{}\n", self.title, self.text)
    }

    fn stage(&self, repo: &Repo) {
        let session = format!("S{}", self.eip);
        if self.change == Change::New {
            repo.record(&session, &self.body(), &["--no-commit"]).ok();
            return;
        }
        let path = repo.cera(&["resume", &session]).ok().line();
        let draft = repo.read(&path);
        let (front, _) = draft.split_once("\n+++\n").unwrap();
        repo.write(&path, format!("{front}\n+++\n\n{}", self.body()));
        repo.cera(&["checkpoint", "--no-commit", &path]).ok();
    }

    /// The findings that may appear, and those that must.
    fn expected(&self) -> (BTreeSet<String>, BTreeSet<String>) {
        let finding = |dependant: &u32| format!("cascade-due {} {}", id(*dependant), id(self.eip));
        let all: BTreeSet<String> = self.dependants.iter().map(finding).collect();
        match self.change {
            Change::New | Change::Same => (BTreeSet::new(), BTreeSet::new()),
            Change::Words => (all.clone(), all),
            Change::Either => (all, BTreeSet::new()),
        }
    }
}

#[test]
#[ignore = "needs ../shared/data"]
fn the_real_history_has_no_missed_and_no_spurious_due_entry() {
    let lines = std::fs::read_to_string(EVENTS).unwrap();
    let events: Vec<Event> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let (repo, started) = (Repo::new(), Instant::now());
    let (mut missed, mut spurious) = (Vec::new(), Vec::new());
    let (mut required, mut found, mut refused) = (0, 0, 0);
    for (line, event) in (1..).zip(&events) {
        event.stage(&repo);
        let due: BTreeSet<String> = repo.cera(&["check", "--staged", "--json"]).errors().into_iter().collect();
        let (may, must) = event.expected();
        missed.extend(must.difference(&due).map(|finding| format!("line {line}: {finding}")));
        spurious.extend(due.difference(&may).map(|finding| format!("line {line}: {finding}")));
        (required, found) = (required + must.len(), found + due.len());
        let commit = || repo.git(&["commit", "--quiet", "--message", &format!("Edit EIP-{}", event.eip)]);
        if !due.is_empty() {
            commit().exits(1).says("cascade-due").says(&id(event.eip));
            refused += 1;
            repo.cera(&["assess", "--all", "--impact", "none", "--note", "It still applies"]).ok();
        }
        commit().ok();
    }
    let documents = events.iter().map(|event| event.eip).collect::<BTreeSet<_>>().len();
    println!(
        "{} events on {documents} documents in {:.0?}: {found} entries fell due ({required} had to), \
         {refused} commits were refused, {} missed, {} spurious",
        events.len(),
        started.elapsed(),
        missed.len(),
        spurious.len(),
    );
    assert!(missed.is_empty() && spurious.is_empty(), "missed: {missed:#?}\nspurious: {spurious:#?}");
    assert!(refused > 0, "the data made nothing fall due");
    repo.cera(&["check", "--strict"]).ok();
    assert_eq!(repo.json(&["status"])["counts"]["sound"], documents);
}
