//! The stored format: types, IDs, scanning and fingerprints. Nothing here does I/O.

pub mod actor;
pub mod blanking;
pub mod citation;
pub mod config;
pub mod digest;
pub mod draft;
pub mod entry;
pub mod fingerprint;
pub mod format;
pub mod front;
pub mod id;
pub mod index;
pub mod layout;
pub mod limits;
pub mod lines;
pub mod mentions;
pub mod message;
pub mod negation;
mod prose;
pub mod protocol;
pub mod seal;
mod sealed;
pub mod searched;
pub mod secrets;
pub mod source;
pub mod steps;
pub mod suggest;
pub mod terms;
pub mod upstream;
pub mod vocabulary;

use std::borrow::Cow;
use std::fmt;
use std::sync::{Arc, OnceLock};

use self::entry::{Entry, Target};
use self::front::Front;
use self::id::{CheckpointId, EntryId};
use self::layout::Role;
use self::seal::{Action, Binding, Considered, Redaction};
pub use self::sealed::read_links;

/// The largest record, draft or config that is read.
pub const MAX_FILE_BYTES: usize = 8 << 20;

/// One stored file, read strictly.
#[derive(Debug, Default)]
pub struct Record {
    pub path: String,
    pub role: Role,
    pub front: Front,
    pub blocks: Vec<Block>,
    pub bindings: Vec<Binding>,
    pub actions: Vec<Action>,
    pub considered: Vec<Considered>,
    pub splits: Vec<(EntryId, Target)>,
    pub aliases: Vec<source::Alias>,
    pub confirmations: Vec<seal::Confirmation>,
    pub redactions: Vec<Redaction>,
    /// Present in the copy of an upstream.
    pub upstream: Option<Box<upstream::Copy>>,
    pub flaws: Vec<Flaw>,
    skipped: Vec<seal::Skipped>,
    content: Content,
    secrets: OnceLock<Vec<secrets::Secret>>,
    /// The hash of the text as it was read.
    pub hash: String,
    /// The entries, sorted.
    by_id: Vec<(EntryId, Arc<Entry>)>,
    /// The places in `bindings`, sorted by entry, if there are many.
    by_dependant: OnceLock<Box<[usize]>>,
}

/// A whole file. Few callers need it, and a large store cannot afford to keep them all.
enum Content {
    Kept(Box<str>),
    Elsewhere(Box<dyn Fn() -> Vec<u8> + Send + Sync>),
}

impl Default for Content {
    fn default() -> Self {
        Self::Kept(Box::default())
    }
}

impl fmt::Debug for Content {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("..")
    }
}

#[derive(Clone, Debug)]
pub enum Block {
    Section(Section),
    Entry(Arc<Entry>),
}

/// A heading that is no entry, and the text below it. Level 0 is text before any heading.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Section {
    pub level: u8,
    pub title: String,
    pub text: String,
}

/// Why a stored file cannot be taken at its word.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Flaw {
    Newer(format::Newer),
    Unsealed,
    /// The content no longer has the hash in its name.
    Edited,
    Malformed(Problem),
    Duplicate(EntryId, usize),
}

/// Something wrong in a file, with its cause and fix.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub line: usize,
    pub message: String,
    pub hint: String,
}

impl Problem {
    pub fn new(line: usize, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { line, message: message.into(), hint: hint.into() }
    }
}

impl Block {
    pub fn entry(&self) -> Option<&Arc<Entry>> {
        match self {
            Self::Entry(entry) => Some(entry),
            Self::Section(_) => None,
        }
    }

    pub fn markdown(&self) -> String {
        match self {
            Self::Entry(entry) => entry.markdown(),
            Self::Section(Section { level: 0, text, .. }) => format!("{text}\n"),
            Self::Section(Section { level, title, text }) => {
                let heading = format!("{} {title}", "#".repeat((*level).into()));
                let gap = if text.is_empty() { "" } else { "\n\n" };
                format!("{}{gap}{text}\n", heading.trim_end())
            }
        }
    }
}

/// Spells blocks as the body of a file, each after a blank line.
pub fn body(blocks: &[Block]) -> String {
    blocks.iter().map(|block| format!("\n{}", block.markdown())).collect()
}

impl Record {
    pub fn entries(&self) -> impl Iterator<Item = &Arc<Entry>> {
        self.blocks.iter().filter_map(Block::entry)
    }

    pub fn entry(&self, id: &EntryId) -> Option<&Arc<Entry>> {
        // Most records are small, and scanning them touches memory in order.
        let found = if self.by_id.len() <= 16 {
            self.by_id.iter().position(|(known, _)| known == id)
        } else {
            self.by_id.binary_search_by_key(&id, |(known, _)| known).ok()
        };
        Some(&self.by_id[found?].1)
    }

    /// The bindings to cited text.
    pub fn citations(&self) -> impl Iterator<Item = &Binding> {
        self.bindings.iter().filter(|binding| binding.cited.is_some())
    }

    /// The places in `bindings` of those for an entry, in order.
    pub fn bindings_of(&self, id: &EntryId) -> Vec<usize> {
        let entry = |at: &usize| &self.bindings[*at].entry;
        if self.bindings.len() <= 64 {
            return (0..self.bindings.len()).filter(|at| entry(at) == id).collect();
        }
        let sorted = self.by_dependant.get_or_init(|| {
            let mut sorted: Box<[usize]> = (0..self.bindings.len()).collect();
            sorted.sort_by_key(entry);
            sorted
        });
        sorted[sorted.partition_point(|at| entry(at) < id)..].iter().copied().take_while(|at| entry(at) == id).collect()
    }

    /// The file with LF line ends, against which a redaction is checked.
    pub fn text(&self) -> Cow<'_, str> {
        match &self.content {
            Content::Kept(text) => Cow::Borrowed(text),
            Content::Elsewhere(fetch) => Self::read(&self.path, &fetch()).text().into_owned().into(),
        }
    }

    /// The likely secrets that it has not allowed, by the patterns of its format, so that a later one cannot fail
    /// it. Only an audit asks, so the scan waits until then.
    pub fn secrets(&self) -> &[secrets::Secret] {
        self.secrets.get_or_init(|| {
            let text = self.text();
            // A seal is a third of its file, and often holds nothing but IDs and hashes.
            let is_plain = |(_, seal): &(&str, &str)| {
                self.flaws.is_empty()
                    && self.front.declared.format == 1
                    && self.bindings.len() == seal.lines().count()
                    && self.bindings.iter().all(Binding::is_wordless)
            };
            let worded = seal::split(&text).filter(is_plain).map_or(&*text, |(body, _)| body);
            secrets::scan_as_of(self.front.declared.format, worded, &self.front.allow_secrets)
        })
    }

    /// The same by all patterns, for a record that is about to be written.
    pub fn secrets_before_writing(&self) -> Vec<secrets::Secret> {
        secrets::scan(&self.text(), &self.front.allow_secrets)
    }

    /// Frees the file's text. `fetch` gives the bytes that it was read from.
    pub fn let_go_of_text(&mut self, fetch: impl Fn() -> Vec<u8> + Send + Sync + 'static) {
        self.content = Content::Elsewhere(Box::new(fetch));
    }

    /// An entry's fingerprint, or the one that it had before this file was redacted.
    pub fn fingerprint(&self, id: &EntryId) -> Option<fingerprint::Fingerprint> {
        self.entry(id).map(|entry| self.fingerprint_of(entry))
    }

    /// The same, for one of this record's entries.
    pub fn fingerprint_of(&self, entry: &Entry) -> fingerprint::Fingerprint {
        let kept = self.redactions.iter().find_map(|redaction| redaction.fingerprints.get(&entry.id).copied());
        kept.or_else(|| self.upstream.as_ref()?.entries.get(&entry.id)?.text).unwrap_or(entry.fingerprint)
    }

    pub fn checkpoint(&self) -> Option<&CheckpointId> {
        self.role.checkpoint()
    }

    pub fn is_on_index(&self) -> bool {
        layout::is_on_index(&self.path)
    }

    pub fn holds_nothing(&self) -> bool {
        self.entries().next().is_none() && self.bindings.is_empty() && self.sections().all(|it| it.text.is_empty())
    }

    pub fn is_edited(&self) -> bool {
        self.flaws.contains(&Flaw::Edited)
    }

    pub fn date(&self) -> &str {
        self.front.date.as_deref().unwrap_or_default()
    }

    /// Its date as the number YYYYMMDD, or zero.
    pub fn day(&self) -> u32 {
        self.date().replace('-', "").parse().unwrap_or(0)
    }

    pub fn sections(&self) -> impl Iterator<Item = &Section> {
        self.blocks.iter().filter_map(|block| match block {
            Block::Section(section) => Some(section),
            Block::Entry(_) => None,
        })
    }

    /// The text below a heading, with that of its subheadings.
    pub fn section(&self, title: &str) -> Option<String> {
        let mut rest = self.sections().skip_while(|section| !section.title.eq_ignore_ascii_case(title));
        let first = rest.next()?;
        let below = rest.take_while(|section| section.level > first.level);
        let parts = [first.text.as_str()].into_iter().chain(below.flat_map(|s| [s.title.as_str(), s.text.as_str()]));
        Some(parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")).filter(|text| !text.is_empty())
    }
}
