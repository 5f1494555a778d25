//! How the format grows. A file in format 2 names what it has beyond format 1: its `required` additions, without
//! which it would be misjudged, and its `optional` ones, which a reader may skip.
//!
//! An addition that is a key is named by its path, such as `gate.quorum` or `seal.bind.verdict.role`. Readers set
//! aside the optional keys that they do not know and read the rest strictly, so a typo is still an error.

use std::collections::BTreeSet;
use std::fmt;

use serde_json::Value as Json;
use toml::{Table, Value};

use super::citation::{Citation, Part};
use super::vocabulary::Kind;
use super::{Record, front, limits, seal};
use crate::syntax::prose::Markup;

/// The newest format that this build reads.
pub const LATEST: i64 = 2;

/// The additions that this build knows. `CONTRIBUTING.md` says how to add one.
const KNOWN: &[Addition] = &[
    Addition { name: "commit", is_required: false, test: None },
    Addition { name: "seal.alias", is_required: true, test: None },
    Addition { name: "seal.confirm", is_required: true, test: None },
    Addition { name: "cited-keys", is_required: true, test: Some(|record| cites(record, is_key)) },
    Addition { name: "cited-quotations", is_required: true, test: Some(|record| cites(record, is_quotation)) },
    Addition { name: "cited-sections", is_required: true, test: Some(|record| cites(record, is_section)) },
    Addition { name: "upstream", is_required: true, test: Some(names_an_upstream) },
    Addition { name: "seal.bind.cited.document", is_required: true, test: None },
];

fn names_an_upstream(record: &Record) -> bool {
    let linked = record.entries().flat_map(|entry| &entry.links).map(|link| &link.target);
    let bound = record.bindings.iter().map(|binding| &binding.premise);
    linked.chain(bound).any(|target| target.entry().is_some_and(|id| id.route().is_some()))
}

fn cites(record: &Record, test: fn(&Citation) -> bool) -> bool {
    record.bindings.iter().filter_map(|binding| binding.cited.as_ref()).any(|cited| test(&cited.place))
}

fn is_key(place: &Citation) -> bool {
    place.is_value() && !is_quotation(place)
}

fn is_quotation(place: &Citation) -> bool {
    matches!(place.part, Part::Quoted(_))
}

fn is_section(place: &Citation) -> bool {
    matches!(place.part, Part::Named(_)) && matches!(Markup::of(&place.path), Some(Markup::Rst | Markup::AsciiDoc))
}

struct Addition {
    name: &'static str,
    is_required: bool,
    /// For one that is no key, such as a kind of citation: whether a record has it.
    test: Option<fn(&Record) -> bool>,
}

/// The names that are taken, below the path of each table or object. Declaring one would hide it from the rules.
const TAKEN: &[(&str, &str)] = &[
    ("", "format required optional began seal index gate trunk session continues date author focus mode tags source"),
    ("", "participants allow-secrets imported origin-checkpoint origin-text accepts overrules"),
    ("gate", "files require-map ignore confirm"),
    ("seal", "bind log considered split redacted"),
    ("seal.bind", "entry text link premise form after verdict cited"),
    ("seal.bind.verdict", "impact note by"),
    ("seal.bind.cited", "place turn lines sum marks context copies text"),
    ("seal.log", "act entry reason text file replaced dependants"),
    ("seal.considered", "checkpoint reason"),
    ("seal.split", "entry of"),
    ("seal.redacted", "reason by texts hash"),
];

/// Why only a newer cera can read a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Newer {
    Format(i64),
    Requires(Vec<String>),
}

impl fmt::Display for Newer {
    /// What is said of the file.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Format(format) => write!(f, "is in format {format}, which is newer than this cera can read"),
            Self::Requires(names) => write!(f, "requires `{}`, which this cera does not know", names.join("`, `")),
        }
    }
}

pub enum FormatError {
    Newer(Newer),
    /// The key at fault, and what is wrong with it.
    Invalid(&'static str, String),
}

/// What a file says of its own format.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Declared {
    pub format: i64,
    pub required: BTreeSet<String>,
    pub optional: BTreeSet<String>,
}

impl Default for Declared {
    fn default() -> Self {
        Self { format: 1, required: BTreeSet::new(), optional: BTreeSet::new() }
    }
}

impl Declared {
    /// Takes the declaration out of front matter or the config. This comes first, since a newer file may mean
    /// anything by its other keys.
    pub fn take(table: &mut Table) -> Result<Self, FormatError> {
        let invalid = |key, why: &str| FormatError::Invalid(key, why.to_owned());
        match table.remove("format").ok_or_else(|| invalid("format", "`format = 1` is missing"))?.as_integer() {
            Some(1) => return Ok(Self::default()),
            Some(LATEST) => {}
            Some(newer) if newer > LATEST => return Err(FormatError::Newer(Newer::Format(newer))),
            _ => return Err(invalid("format", "`format` is not the number 1 or 2")),
        }
        let mut names = |key| {
            let names = table.remove(key).map_or(Ok(BTreeSet::<String>::new()), Value::try_into);
            names.map_err(|_| invalid(key, &format!("`{key}` is not a list of names")))
        };
        let required = names("required")?;
        let unknown: Vec<String> = required.iter().filter(|name| !is_known(name)).cloned().collect();
        if !unknown.is_empty() {
            return Err(FormatError::Newer(Newer::Requires(unknown)));
        }
        let optional = names("optional")?;
        limits::ADDITIONS.check(optional.len(), "`optional`", 1).map_err(|over| invalid("optional", &over.message))?;
        match optional.iter().find(|name| !is_free(name)) {
            Some(name) => Err(invalid("optional", &format!("`{name}` cannot be the name of an addition"))),
            None => Ok(Self { format: LATEST, required, optional }),
        }
    }

    /// The optional additions that this build does not know.
    pub fn skipped(&self) -> impl Iterator<Item = &str> {
        self.optional.iter().map(String::as_str).filter(|name| !is_known(name))
    }

    /// What is wrong if a file has a known addition's key and does not say so, which an older reader would refuse.
    pub fn check(&self, table: &Table, seal: &str) -> Result<(), String> {
        self.check_against(KNOWN, table, seal)
    }

    fn check_against(&self, known: &[Addition], table: &Table, seal: &str) -> Result<(), String> {
        for Addition { name, is_required, .. } in known {
            let is_declared = self.required.contains(*name) || (!is_required && self.optional.contains(*name));
            if !is_declared && has_key(table, seal, name) {
                let list = if *is_required { "required" } else { "optional" };
                return Err(format!("`{name}` needs `format = {LATEST}` and `{list} = [\"{name}\"]`"));
            }
        }
        Ok(())
    }

    /// The declaration of a file that has these additions, each with whether it is required.
    fn of<'a>(additions: impl Iterator<Item = (&'a str, bool)>) -> Self {
        let mut declared = Self::default();
        for (name, is_required) in additions {
            declared.format = LATEST;
            if is_required { &mut declared.required } else { &mut declared.optional }.insert(name.to_owned());
        }
        declared
    }

    /// The lines with which front matter begins.
    pub(super) fn opening(&self) -> String {
        let line = |key: &str, names: &BTreeSet<String>| {
            front::list(&Vec::from_iter(names)).map(|list| format!("{key} = {list}\n")).unwrap_or_default()
        };
        let lists = line("required", &self.required) + &line("optional", &self.optional);
        format!("+++\nformat = {}\n{lists}", self.format)
    }
}

fn is_known(name: &str) -> bool {
    KNOWN.iter().any(|known| known.name == name)
}

/// Whether this is a well-formed path that leads to a key which format 1 does not have.
fn is_free(name: &str) -> bool {
    let is_key = |key: &str| !key.is_empty() && key.bytes().all(|b| matches!(b, b'a'..=b'z' | b'0'..=b'9' | b'-'));
    let keys: Vec<&str> = name.split('.').collect();
    let is_new = |at: usize| {
        let parent = keys[..at].join(".");
        let taken: Vec<_> = TAKEN.iter().filter(|row| row.0 == parent).flat_map(|row| row.1.split(' ')).collect();
        !taken.is_empty() && !taken.contains(&keys[at])
    };
    keys.iter().copied().all(is_key) && !name.starts_with("x-") && (0..keys.len()).any(is_new)
}

/// Takes an addition out of front matter or the config.
pub(super) fn take_key(table: &mut Table, name: &str) -> Option<Value> {
    match name.split_once('.') {
        Some((outer, rest)) => take_key(table.get_mut(outer)?.as_table_mut()?, rest),
        None => table.remove(name),
    }
}

/// The object in a line of a seal that has this addition, and its key there.
pub(super) fn holder<'a, 'b>(
    line: &'a mut Json,
    name: &'b str,
) -> Option<(&'a mut serde_json::Map<String, Json>, &'b str)> {
    let mut keys = name.strip_prefix("seal.")?.split('.');
    let last = keys.next_back()?;
    let object = keys.try_fold(line, |outer, key| outer.get_mut(key))?.as_object_mut()?;
    object.contains_key(last).then_some((object, last))
}

fn has_key(table: &Table, seal: &str, name: &str) -> bool {
    if !name.starts_with("seal.") {
        let mut keys = name.split('.');
        return keys.next().and_then(|top| keys.try_fold(table.get(top)?, |outer, key| outer.get(key))).is_some();
    }
    // Few lines are worth parsing again.
    let likely = seal::lines_with_key(seal, name.rsplit('.').next().unwrap_or_default());
    likely.filter_map(|line| serde_json::from_str(line).ok()).any(|mut line| holder(&mut line, name).is_some())
}

/// Makes a record's text declare just the additions that it has, so that it is in format 1 unless it needs more.
/// Its front matter is from [`front::Front::markdown`]. `earlier` is a record from which it may have lines.
pub fn declare(text: String, earlier: Option<&Record>) -> String {
    declare_against(KNOWN, text, earlier)
}

fn declare_against(known: &[Addition], text: String, earlier: Option<&Record>) -> String {
    // Front matter that cannot be read is refused when the record is read back.
    let toml = front::split(&text).map(|(toml, _)| toml).filter(|toml| limits::check_toml(toml, "", 1).is_ok());
    let Some(mut table) = toml.and_then(|toml| toml.parse::<Table>().ok()) else { return text };
    let Ok(old) = Declared::take(&mut table) else { return text };
    let Some(rest) = text.strip_prefix(&old.opening()) else { return text };
    let seal = seal::split(rest).map_or("", |(_, seal)| seal);
    let record = std::cell::LazyCell::new(|| {
        let all = Declared::of(KNOWN.iter().map(|it| (it.name, true)).chain(old.skipped().map(|name| (name, false))));
        Record::read_unnamed(&(all.opening() + rest))
    });
    // Reading the record again is dear, and each test so far is about a citation.
    let cites = rest.contains("\"cited\"")
        || rest.contains("from: `")
        || Kind::ALL.iter().any(|kind| rest.contains(&format!(":{kind}-")));
    let has = |it: &&Addition| it.test.map_or_else(|| has_key(&table, seal, it.name), |test| cites && test(&record));
    let own = known.iter().filter(has).map(|it| (it.name, it.is_required));
    let carried = old.skipped().chain(earlier.into_iter().flat_map(|record| record.front.declared.skipped()));
    let carried = carried.filter(|name| has_key(&table, seal, name)).map(|name| (name, false));
    Declared::of(own.chain(carried)).opening() + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What a later version might know.
    const LATER: &[Addition] = &[
        Addition { name: "gate.quorum", is_required: true, test: None },
        Addition { name: "seal.bind.verdict.role", is_required: false, test: None },
        Addition { name: "cells", is_required: true, test: Some(cites_a_cell) },
    ];
    const ROLE: &str = "{\"bind\":{\"verdict\":{\"role\":\"human\"}}}\n";

    fn cites_a_cell(record: &Record) -> bool {
        let mut targets = record.entries().flat_map(|entry| &entry.links).map(|link| link.target.to_string());
        targets.any(|target| target.contains(".ipynb#"))
    }

    #[test]
    fn the_writer_declares_what_a_record_has_and_no_more() {
        let cell = "\n### DEC-S01-001: Go\n- Derives from: `a.ipynb#cell`\n";
        for (body, lines, opening) in [
            ("\nThe \"role\" of `a.ipynb#cell`\n", "{\"bind\":{\"role\":1}}\n", "format = 1\n"),
            ("", ROLE, "format = 2\noptional = [\"seal.bind.verdict.role\"]\n"),
            (cell, "", "format = 2\nrequired = [\"cells\"]\n"),
        ] {
            let text = |opening| format!("+++\n{opening}focus = \"A\"\n+++\n{body}{}{lines}```\n", seal::OPENING);
            for before in ["format = 1\n", "format = 2\noptional = [\"gone\"]\n"] {
                assert_eq!(declare_against(LATER, text(before), None), text(opening));
            }
        }
    }

    #[test]
    fn a_known_key_has_to_be_declared() {
        let check = |declared: &[(&str, bool)], toml: &str, seal| {
            Declared::of(declared.iter().copied()).check_against(LATER, &toml.parse().expect("it is TOML"), seal)
        };
        let wanted = "`gate.quorum` needs `format = 2` and `required = [\"gate.quorum\"]`";
        assert_eq!(check(&[], "gate.quorum = []", ""), Err(wanted.to_owned()));
        assert!(check(&[("gate.quorum", false)], "gate.quorum = []", "").is_err());
        assert!(check(&[("gate.quorum", true)], "gate.quorum = []", "").is_ok());
        assert!(check(&[], "", ROLE).is_err() && check(&[("seal.bind.verdict.role", false)], "", ROLE).is_ok());
    }

    #[test]
    fn an_addition_cannot_stand_for_a_key_of_format_1() {
        for name in ["review", "review.by", "gate.quorum", "seal.review", "seal.bind.verdict.role"] {
            assert!(is_free(name), "{name}");
        }
        for name in ["focus", "gate", "seal.bind.verdict", "seal.bind.cited.copies.a", "x-own", "Review", "a..b", ""] {
            assert!(!is_free(name), "{name}");
        }
        assert!(KNOWN.iter().all(|known| is_free(known.name)));
    }
}
