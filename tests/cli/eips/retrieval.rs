//! Given a proposal's title as the topic, does the pack name it and its direct premises?

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::{Change, EVENTS, Event, id};
use crate::harness::{Repo, draft};

/// The size of the default pack.
const CHARS: usize = 9_000;

/// The last state of each proposal, as a session with one entry.
fn load(repo: &Repo) -> BTreeMap<u32, Event> {
    let lines = std::fs::read_to_string(EVENTS).unwrap();
    let events = lines.lines().map(|line| serde_json::from_str::<Event>(line).unwrap());
    let last: BTreeMap<u32, Event> = events.map(|event| (event.eip, event)).collect();
    let (mut placed, mut args) = (BTreeSet::new(), vec!["checkpoint".to_owned()]);
    let mut closing = Vec::new();
    // A draft may cite only those before it, so the links that close a ring go into a second checkpoint.
    while placed.len() < last.len() {
        let waiting = || last.values().filter(|event| !placed.contains(&event.eip));
        let ready = waiting().find(|event| event.requires.iter().all(|eip| placed.contains(eip)));
        let next = ready.or_else(|| waiting().next()).unwrap();
        let (known, later): (Vec<u32>, Vec<u32>) = next.requires.iter().partition(|eip| placed.contains(*eip));
        let path = format!("../drafts/{}.md", next.eip);
        repo.write(&path, draft(&format!("S{}", next.eip), &Event { requires: known, ..next.clone() }.body()));
        args.push(path);
        closing.extend((!later.is_empty()).then_some(next));
        placed.insert(next.eip);
    }
    repo.cera(&args.iter().map(String::as_str).collect::<Vec<_>>()).ok();
    for event in closing {
        Event { change: Change::Same, ..event.clone() }.stage(repo);
        repo.commit("Close a ring").ok();
    }
    last
}

fn entries(answer: &Value) -> impl Iterator<Item = (&str, &Value)> {
    answer["entries"].as_array().unwrap().iter().map(|entry| (entry["id"].as_str().unwrap(), entry))
}

/// The hits that fit in the pack's space, if each takes so many characters.
fn fitting(answer: &Value, size: impl Fn(&Value) -> usize) -> Vec<&str> {
    let totals = entries(answer).scan(0, |total, (id, entry)| {
        *total += size(entry);
        Some((id, *total))
    });
    totals.take_while(|(_, total)| *total <= CHARS).map(|(id, _)| id).collect()
}

#[test]
#[ignore = "needs ../shared/data"]
fn the_pack_names_a_topic_and_its_direct_premises() {
    let repo = Repo::new();
    let proposals = load(&repo);
    let length = |entry: &Value, key: &str| entry[key].as_str().unwrap().chars().count();
    let line = |entry: &Value| length(entry, "id") + length(entry, "title") + "    [live, sound]\n".len();
    // For each method: the topic entries found, and the premises.
    let mut found = [(0, 0); 3];
    for event in proposals.values() {
        let pack = repo.json(&["prime", &format!("--topic={}", event.title)]);
        let text = pack["text"].as_str().unwrap();
        assert!(text.chars().count() <= CHARS);
        let hits = repo.cera(&["search", "--json", "--limit", "200", "--", &event.title]).ok().json();
        let methods = [
            // Only an entry with a line of its own counts, and not one that another's details mention.
            entries(&pack).map(|(id, _)| id).filter(|id| text.contains(&format!("\n- {id} ["))).collect(),
            fitting(&hits, |entry| line(entry) + length(entry, "snippet") + "    \n".len()),
            fitting(&hits, line),
        ];
        for (named, (topics, premises)) in methods.iter().zip(&mut found) {
            *topics += usize::from(named.contains(&&*id(event.eip)));
            *premises += event.requires.iter().filter(|eip| named.contains(&&*id(**eip))).count();
        }
    }
    let (all_topics, all_premises) =
        (proposals.len(), proposals.values().map(|event| event.requires.len()).sum::<usize>());
    for (method, (topics, premises)) in ["prime", "search", "search, titles only"].iter().zip(found) {
        println!("{method}: {topics} of {all_topics} topic entries, {premises} of {all_premises} direct premises");
    }
    let (topics, premises) = found[0];
    assert!(all_premises > 0 && topics * 100 >= all_topics * 95 && premises * 100 >= all_premises * 95);
}
