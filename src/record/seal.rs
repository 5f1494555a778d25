//! The last section of a sealed file: one JSON object a line, written by sealing alone.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Record;
use super::actor::{self, Actor};
use super::citation::Citation;
use super::digest::name_hash;
use super::entry::Target;
use super::fingerprint::Fingerprint;
use super::format::{self, Declared};
use super::id::{CheckpointId, EntryId};
use super::source::Alias;
use super::vocabulary::{Impact, words};

pub const OPENING: &str = "\n## Seal\n\n```jsonl\n";
pub const CLOSING: &str = "```\n";

words! {
    /// The ways in which an entry can depend on a premise.
    Dependence {
        /// Declared by Derives from, or from the other end by Affects.
        RestsOn = "rests-on",
        ChallengedBy = "challenged-by",
        /// Declared by Supersedes or Resolves.
        Replaces = "replaces",
    }
}

/// What speaks for a premise: sorted pairs of claim and fingerprint.
pub type Form = Vec<(Target, Fingerprint)>;

/// Someone's word that one wording of an entry stands against one form of a premise.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Binding {
    pub entry: EntryId,
    #[serde(rename = "text")]
    pub fingerprint: Fingerprint,
    pub link: Dependence,
    pub premise: Target,
    pub form: Form,
    /// The wording that this one took the place of.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub after: Option<(EntryId, Fingerprint)>,
    /// Absent from a pin.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Box<Verdict>>,
    /// Present when the premise is a file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cited: Option<Box<Cited>>,
}

impl Binding {
    /// The other entry that its verdict found wanting, and whose place its own entry takes.
    pub fn replaced(&self) -> Option<&EntryId> {
        let is_logical = self.verdict.as_ref().is_some_and(|verdict| verdict.impact == Impact::Logical);
        self.after.as_ref().map(|(earlier, _)| earlier).filter(|earlier| is_logical && **earlier != self.entry)
    }

    /// Whether it holds only IDs of session entries, and hashes.
    pub(super) fn is_wordless(&self) -> bool {
        let is_plain = |id: &EntryId| id.session_name().is_some();
        let mut targets = self.form.iter().map(|(member, _)| member).chain([&self.premise]);
        self.verdict.is_none()
            && self.cited.is_none()
            && is_plain(&self.entry)
            && self.after.iter().all(|(id, _)| is_plain(id))
            && targets.all(|target| target.entry().is_some_and(is_plain))
    }
}

/// The judgement that makes a binding a cascade entry.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "StoredVerdict", into = "StoredVerdict")]
pub struct Verdict {
    pub impact: Impact,
    pub note: String,
    pub by: String,
    /// `None` in a record that does not say.
    pub actor: Option<Actor>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredVerdict {
    impact: Impact,
    note: String,
    by: String,
}

impl Verdict {
    pub fn is_by_agent(&self) -> bool {
        self.actor == Some(Actor::Agent)
    }
}

impl From<StoredVerdict> for Verdict {
    fn from(StoredVerdict { impact, note, by }: StoredVerdict) -> Self {
        let (by, actor) = actor::split(&by);
        Self { impact, note, by: by.to_owned(), actor }
    }
}

impl From<Verdict> for StoredVerdict {
    fn from(Verdict { impact, note, by, actor }: Verdict) -> Self {
        Self { impact, note, by: actor::signed(&by, actor) }
    }
}

/// A person's agreement with something that an agent did to an entry.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Confirmation {
    pub entry: EntryId,
    /// The hash of what was done.
    pub of: Fingerprint,
    pub by: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

/// What is kept of cited text so that it can be found again.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Cited {
    pub place: Citation,
    /// One more than the highest turn known for this link. It orders places without a clock.
    pub turn: u32,
    /// How many lines that are not blank it has.
    pub lines: usize,
    /// The sum of its lines' hashes, by which it is found in a file.
    pub sum: u32,
    /// Hashes of a few of its lines, by which it is looked up.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub marks: Vec<u32>,
    /// Hashes of the lines just before and just after it, nearest first.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub context: Option<(Vec<u32>, Vec<u32>)>,
    /// How many other copies of the text each file held. One with none had something else of the same name.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub copies: BTreeMap<String, usize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// Present if the file was read as a document. Without it, the file is bytes or plain text, whatever its name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub document: Option<InDocument>,
}

/// How many rows or columns from an edge of cited cells a value stood, and its hash.
pub type Landmark = (i64, u32);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct InDocument {
    /// Fingerprints that inserted rows and a PDF's running headers leave alone.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub loose: Vec<Fingerprint>,
    /// A hash of how far each sheet reached.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub extent: Option<u32>,
    /// The landmarks of the top, left, bottom and right edges of cited cells.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub edges: Vec<Vec<Landmark>>,
}

impl Cited {
    /// What is kept of text that was not there.
    pub fn gone(place: Citation, turn: u32) -> Self {
        Self {
            place,
            turn,
            lines: 0,
            sum: 0,
            marks: Vec::new(),
            context: None,
            copies: BTreeMap::new(),
            text: None,
            document: None,
        }
    }
}

words! {
    /// What an integration did about an entry.
    Act { Promoted = "promoted", Declined = "declined", Updated = "updated", Added = "added", Overruled = "overruled" }
}

/// One line of an integration's log.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Action {
    pub act: Act,
    pub entry: EntryId,
    pub reason: String,
    /// The entry's fingerprint afterwards; for a declined one, that of the wording declined.
    #[serde(rename = "text")]
    pub fingerprint: Fingerprint,
    /// The hash of the entry's file afterwards.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// The wording that this replaced.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replaced: Option<(Fingerprint, String)>,
    /// How many links rested on an entry when it was declined.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dependants: Option<usize>,
}

/// Says that an integration looked at a checkpoint.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Considered {
    pub checkpoint: CheckpointId,
    /// Present when the whole session was declined.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

/// The mark that `redact` leaves.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Redaction {
    pub reason: String,
    pub by: String,
    /// The fingerprints that entries had before any of their text was blanked.
    #[serde(rename = "texts")]
    pub fingerprints: BTreeMap<EntryId, Fingerprint>,
    /// The hash of all that precedes this line, since the one in the file's name no longer fits.
    pub hash: String,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SealLine {
    Bind(Binding),
    Log(Action),
    Considered(Considered),
    /// The entry replaces this one knowing of its other successors: a split, not a divergence.
    Split {
        entry: EntryId,
        of: Target,
    },
    Alias(Alias),
    Confirm(Confirmation),
    Redacted(Redaction),
}

/// A line that has an optional addition which this build does not know.
#[derive(Debug)]
pub(super) struct Skipped {
    /// The line without it, as we would write that. `None` if the whole line is an addition.
    known: Option<String>,
    whole: String,
}

impl SealLine {
    /// Reads strictly all but the additions that may be skipped. `None` if the line has nothing else.
    pub(super) fn read(
        line: &str,
        declared: &Declared,
        skipped: &mut Vec<Skipped>,
    ) -> Option<serde_json::Result<Self>> {
        let parsed = declared.skipped().next().and_then(|_| serde_json::from_str::<serde_json::Value>(line).ok());
        let rest = parsed.and_then(|mut value| {
            let take = |name| format::holder(&mut value, name).and_then(|(object, key)| object.shift_remove(key));
            (declared.skipped().filter_map(take).count() > 0).then(|| value.to_string())
        });
        let Some(rest) = rest else { return Some(serde_json::from_str(line)) };
        let read = (rest != "{}").then(|| serde_json::from_str::<Self>(&rest));
        if let Ok(known) = read.as_ref().map(Result::as_ref).transpose() {
            skipped.push(Skipped { known: known.map(Self::json), whole: format!("{line}\n") });
        }
        read
    }

    pub fn json(&self) -> String {
        serde_json::to_string(self).expect("seal lines have only string keys") + "\n"
    }
}

/// Appends the seal to the front matter and body of a record.
pub fn close(text: String, lines: impl IntoIterator<Item = SealLine>) -> String {
    close_in_place_of(None, text, lines)
}

/// The same for a record that takes the place of another, whose unknown lines and keys it keeps.
pub fn close_in_place_of(old: Option<&Record>, mut text: String, lines: impl IntoIterator<Item = SealLine>) -> String {
    let skipped = old.into_iter().flat_map(|old| &old.skipped);
    let wholes: BTreeMap<_, _> = skipped.clone().filter_map(|line| Some((line.known.as_ref()?, &line.whole))).collect();
    text.push_str(OPENING);
    for line in lines.into_iter().map(|line| line.json()) {
        text.push_str(wholes.get(&line).copied().unwrap_or(&line));
    }
    text.extend(skipped.filter(|line| line.known.is_none()).map(|line| line.whole.as_str()));
    format::declare(text + CLOSING, old)
}

/// Finishes an index entry, which has a seal only if there is something to put in it.
pub fn close_entry(old: Option<&Record>, text: String, repeated: &BTreeMap<EntryId, Fingerprint>, by: &str) -> String {
    let closed = repeating(close_in_place_of(old, text, []), repeated, by);
    split(&closed).filter(|(_, seal)| seal.is_empty()).map_or(&*closed, |(body, _)| body).to_owned()
}

/// Adds a last line to a closed record, so that entries which repeat blanked text keep their fingerprints.
pub fn repeating(closed: String, kept: &BTreeMap<EntryId, Fingerprint>, by: &str) -> String {
    let Some(open) = closed.strip_suffix(CLOSING).filter(|_| !kept.is_empty()) else { return closed };
    close_redacted(open, "Repeats text that was redacted", by, kept.clone())
}

/// Ends a seal with the line that a redaction leaves.
pub(super) fn close_redacted(open: &str, reason: &str, by: &str, kept: BTreeMap<EntryId, Fingerprint>) -> String {
    let redaction =
        Redaction { reason: reason.to_owned(), by: by.to_owned(), fingerprints: kept, hash: name_hash(open) };
    [open, &SealLine::Redacted(redaction).json(), CLOSING].concat()
}

/// At least the lines of a seal that have a key of this name. JSON may spell it with escapes.
pub(super) fn lines_with_key<'a>(seal: &'a str, key: &str) -> impl Iterator<Item = &'a str> {
    let may_have = move |text: &&str| text.contains(key) || (text.contains('\\') && text.contains("\\u"));
    Some(seal).filter(may_have).into_iter().flat_map(str::lines).filter(may_have)
}

/// Splits a record into what precedes its seal and the seal's lines.
pub fn split(text: &str) -> Option<(&str, &str)> {
    let (body, seal) = text.rsplit_once(OPENING)?;
    Some((body, seal.strip_suffix(CLOSING)?))
}
