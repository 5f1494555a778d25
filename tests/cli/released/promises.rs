//! Lists of names and their types, which may only grow.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::fs;

use serde_json::Value;

use super::fixture;
use crate::manual::{helps, is_blessing};

/// By command, each name and the types that it has.
#[derive(Default)]
pub struct Promises(BTreeMap<String, BTreeMap<String, BTreeSet<String>>>);

impl Promises {
    pub fn add(&mut self, command: &str, name: &str, sort: &str) {
        self.0.entry(command.into()).or_default().entry(name.into()).or_default().insert(sort.into());
    }

    /// Adds the path of each key in `value`, spelled as jq would.
    pub fn add_json(&mut self, command: &str, path: &str, value: &Value) {
        let sort = match value {
            Value::Null => "null",
            Value::Bool(_) => "boolean",
            Value::Number(_) => "number",
            Value::String(_) => "string",
            Value::Array(items) => {
                for item in items {
                    self.add_json(command, &format!("{path}[]"), item);
                }
                "array"
            }
            Value::Object(members) => {
                for (key, member) in members {
                    // The names of an entry's fields are its author's.
                    let step = if path.rsplit('.').next() == Some("fields") { "[]".into() } else { format!(".{key}") };
                    self.add_json(command, &format!("{path}{step}"), member);
                }
                "object"
            }
        };
        if !path.is_empty() {
            self.add(command, path, sort);
        }
    }

    fn all(&self) -> impl Iterator<Item = (&String, &String, &BTreeSet<String>)> {
        self.0.iter().flat_map(|(command, names)| names.iter().map(move |(name, sorts)| (command, name, sorts)))
    }

    pub fn has(&self, command: &str) -> bool {
        self.0.contains_key(command)
    }

    fn get(&self, command: &str, name: &str) -> Option<&BTreeSet<String>> {
        self.0.get(command)?.get(name)
    }

    /// Keys that were only ever null or empty, whose type no answer has shown.
    pub fn unfilled(&self) -> Vec<String> {
        let is_unfilled = |(command, name, sorts): &(&String, &String, &BTreeSet<String>)| {
            sorts.iter().all(|sort| sort == "null")
                || (sorts.contains("array") && self.get(command, &format!("{name}[]")).is_none())
        };
        self.all().filter(is_unfilled).map(|(command, name, _)| format!("{command}: {name}")).collect()
    }

    fn parse(text: &str) -> Self {
        let (mut promises, mut command) = (Self::default(), "");
        for line in text.lines() {
            match line.strip_prefix("  ").and_then(|line| line.split_once(": ")) {
                Some((name, sorts)) => sorts.split(" | ").for_each(|sort| promises.add(command, name, sort)),
                None => command = line,
            }
        }
        promises
    }

    fn text(&self) -> String {
        let mut text = String::new();
        for (command, names) in &self.0 {
            writeln!(text, "{command}").unwrap();
            for (name, sorts) in names {
                writeln!(text, "  {name}: {}", spell(sorts)).unwrap();
            }
        }
        text
    }

    /// What `now` has taken away or changed.
    fn broken_by(&self, now: &Self) -> Vec<String> {
        let changed = self.all().filter_map(|(command, name, old)| {
            let new = now.get(command, name);
            let found = new.map_or("gone".into(), spell);
            // A caller loses nothing when an argument becomes optional, or when a null gives way to a value.
            let firm: Vec<_> = old.iter().filter(|sort| !["null", "required"].contains(&sort.as_str())).collect();
            let is_kept = new.is_some_and(|new| {
                firm.is_empty() || (new.is_subset(old) && firm.iter().all(|sort| new.contains(*sort)))
            });
            (!is_kept).then(|| format!("{command}: {name} was {}, and is {found}", spell(old)))
        });
        // A caller that was written before an argument existed cannot pass it.
        let demanded = now.all().filter(|(command, name, sorts)| {
            sorts.contains("required") && self.has(command) && self.get(command, name).is_none()
        });
        changed.chain(demanded.map(|(command, name, _)| format!("{command}: {name} is new, and required"))).collect()
    }

    #[track_caller]
    pub fn assert_kept(&self, file: &str) {
        let path = fixture("promised").join(file);
        let mut promised = Self::parse(&fs::read_to_string(&path).unwrap());
        let broken = promised.broken_by(self).join("\n");
        assert!(broken.is_empty(), "These are promised to users for good, in {file}. Put them back:\n{broken}");
        let added = self.all().filter(|(command, name, _)| promised.get(command, name).is_none());
        let added: String = added.map(|(command, name, _)| format!("{command}: {name}\n")).collect();
        if is_blessing() {
            for (command, name, sorts) in self.all() {
                for sort in sorts {
                    promised.add(command, name, sort);
                }
            }
            fs::write(path, promised.text()).unwrap();
        } else {
            assert!(added.is_empty(), "These are new. To promise them for good, run with CERA_BLESS=1:\n{added}");
        }
    }
}

fn spell(sorts: &BTreeSet<String>) -> String {
    sorts.iter().map(String::as_str).collect::<Vec<_>>().join(" | ")
}

#[test]
fn only_additions_keep_a_promise() {
    let old = Promises::parse("show\n  .id: string\n");
    assert!(old.broken_by(&Promises::parse("show\n  .id: string\n  .x: number\nlog\n  id: required\n")).is_empty());
    for (now, why) in [
        ("show\n  .name: string\n", "show: .id was string, and is gone"),
        ("show\n  .id: number\n", "show: .id was string, and is number"),
        ("show\n  .id: null | string\n", "show: .id was string, and is null | string"),
        ("show\n  .id: string\n  at: required\n", "show: at is new, and required"),
    ] {
        assert_eq!(old.broken_by(&Promises::parse(now)), [why]);
    }
}

#[test]
fn no_command_or_flag_is_taken_away() {
    let mut now = Promises::default();
    for (command, help) in helps() {
        let usage = help.lines().find(|line| line.starts_with("Usage:")).unwrap();
        let terms = help.lines().filter(|line| line.starts_with("  ") && !line.starts_with("       "));
        let mut position = 0;
        for term in terms.filter_map(|line| line.trim_start().split("  ").next()) {
            if term.starts_with(['<', '[']) {
                position += 1;
                let name = format!("argument {position}");
                now.add(&command, &name, if term.ends_with("...") { "values" } else { "value" });
                if term.starts_with('<') {
                    now.add(&command, &name, "required");
                }
            }
            for flag in term.split([' ', ',']).filter(|word| word.starts_with('-') && *word != "-h") {
                now.add(&command, flag, if term.contains('<') { "value" } else { "switch" });
                if usage.split(' ').any(|word| word == flag) {
                    now.add(&command, flag, "required");
                }
            }
        }
    }
    now.assert_kept("commands.txt");
}
