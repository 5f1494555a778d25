//! Entries, their fields and their links, and how a sealed file spells them.

use std::fmt::{self, Write};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use super::citation::Citation;
use super::fingerprint::Fingerprint;
use super::id::EntryId;
use super::prose::Prose;
use super::vocabulary::{self, Attribution, LinkType, UNCLAIMED, Weight};

#[derive(Clone, Debug)]
pub struct Entry {
    pub id: EntryId,
    /// The level of its heading.
    pub level: u8,
    pub title: String,
    pub fields: Vec<Field>,
    pub links: Vec<Link>,
    pub prose: Prose,
    pub line: usize,
    pub fingerprint: Fingerprint,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    pub name: String,
    pub value: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Link {
    pub kind: LinkType,
    pub target: Target,
    /// The author's remark in brackets after the target.
    pub gloss: Option<String>,
}

/// What a link names.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Target {
    Entry(EntryId),
    File(Citation),
    /// Anything outside the repository: a URL, a case, a paper.
    Source(Arc<str>),
}

impl Field {
    pub fn new(name: &str, value: impl Into<String>) -> Self {
        Self { name: name.to_owned(), value: value.into() }
    }
}

impl Link {
    pub fn new(kind: LinkType, target: Target) -> Self {
        Self { kind, target, gloss: None }
    }

    pub fn resolves_partly(&self) -> bool {
        let remark = self.gloss.as_ref().and_then(|gloss| gloss.split(':').next());
        self.kind == LinkType::Related && remark == Some(super::vocabulary::PARTLY_RESOLVES)
    }

    /// The spelling in a link field, with the remark.
    pub fn markdown(&self) -> String {
        match &self.gloss {
            Some(gloss) => format!("{} ({gloss})", self.target.markdown()),
            None => self.target.markdown(),
        }
    }
}

impl Target {
    pub fn entry(&self) -> Option<&EntryId> {
        match self {
            Self::Entry(id) => Some(id),
            _ => None,
        }
    }

    pub fn file(&self) -> Option<&Citation> {
        match self {
            Self::File(citation) => Some(citation),
            _ => None,
        }
    }

    pub fn source(&self) -> Option<&str> {
        match self {
            Self::Source(text) => Some(text),
            _ => None,
        }
    }

    /// The name that an edge and its bindings go by: a source's ignores case, a final slash and how accents are
    /// encoded. It is stored, so it can never change. `source` says which names are one source.
    pub fn folded(&self) -> Self {
        match self {
            Self::Source(text) => {
                Self::Source(text.trim_end_matches('/').to_lowercase().nfc().collect::<String>().into())
            }
            other => other.clone(),
        }
    }

    /// The spelling inside a seal, where a prefix tells the three sorts apart.
    pub fn stored(&self) -> String {
        match self {
            Self::Entry(id) => id.to_string(),
            Self::File(citation) => format!("file:{citation}"),
            Self::Source(text) => format!("source:{text}"),
        }
    }

    /// The spelling in a link field.
    pub fn markdown(&self) -> String {
        match self {
            Self::Entry(id) => id.to_string(),
            Self::File(citation) => format!("`{citation}`"),
            Self::Source(text) => format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"")),
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Entry(id) => id.fmt(f),
            Self::File(citation) => citation.fmt(f),
            Self::Source(text) => f.pad(text),
        }
    }
}

impl From<EntryId> for Target {
    fn from(id: EntryId) -> Self {
        Self::Entry(id)
    }
}

impl From<Target> for String {
    fn from(target: Target) -> Self {
        target.stored()
    }
}

impl TryFrom<String> for Target {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match text.split_once(':') {
            Some(("file", citation)) => Citation::parse(citation).map(Self::File),
            Some(("source", source)) => Ok(Self::Source(source.into())),
            _ => EntryId::try_from(text).map(Self::Entry),
        }
    }
}

impl Entry {
    pub fn new(id: EntryId, level: u8, title: String, fields: Vec<Field>, links: Vec<Link>, prose: String) -> Self {
        let fingerprint = Fingerprint::of_claim(&title, &fields, &prose);
        Self { id, level, title, fields, links, prose: prose.into(), line: 0, fingerprint }
    }

    pub fn field(&self, name: &str) -> Option<&str> {
        self.fields.iter().find(|field| field.name == name).map(|field| field.value.as_str())
    }

    pub fn is_withdrawn(&self) -> bool {
        self.field(vocabulary::WITHDRAWN).is_some()
    }

    pub fn is_provisional(&self) -> bool {
        self.field(vocabulary::CONFIDENCE) == Some(vocabulary::Confidence::Provisional.as_str())
    }

    pub fn weight(&self) -> Option<Weight> {
        self.field(vocabulary::WEIGHT)?.parse().ok()
    }

    pub fn attribution(&self) -> Option<Attribution> {
        self.field(vocabulary::ATTRIBUTION)?.parse().ok()
    }

    /// Takes over another entry's attribution. Returns it, if that changes anything.
    pub fn credit_like(&mut self, origin: &Self) -> Option<Attribution> {
        let credit = origin.attribution().filter(|credit| self.attribution() != Some(*credit))?;
        self.fields.retain(|field| field.name != vocabulary::ATTRIBUTION);
        self.fields.push(Field::new(vocabulary::ATTRIBUTION, credit.as_str()));
        Some(credit)
    }

    /// The same wording as an index entry that was promoted from `origin`.
    pub fn promoted(&self, id: EntryId, origin: &EntryId, links: Vec<Link>) -> Self {
        let own = self.fields.iter().filter(|field| field.name != vocabulary::ORIGIN).cloned();
        let fields = [Field::new(vocabulary::ORIGIN, origin.as_str())].into_iter().chain(own).collect();
        Self::new(id, 1, self.title.clone(), fields, links, self.prose.to_string())
    }

    pub fn tags(&self) -> impl Iterator<Item = &str> {
        self.field(vocabulary::TAGS).into_iter().flat_map(|tags| tags.split(", "))
    }

    /// The session entry that this index entry was promoted from.
    pub fn origin(&self) -> Option<EntryId> {
        EntryId::parse(self.field(vocabulary::ORIGIN)?)
            .filter(|origin| self.id.session_name().is_none() && self.id.route().is_none() && origin.route().is_none())
    }

    pub fn targets(&self, wanted: impl Fn(LinkType) -> bool) -> impl Iterator<Item = &Target> {
        self.links.iter().filter(move |link| wanted(link.kind)).map(|link| &link.target)
    }

    /// All that the fingerprint covers, for people to read and compare.
    pub fn claim_text(&self) -> String {
        let fields = self.fields.iter().filter(|field| !UNCLAIMED.contains(&field.name.as_str()));
        let lines = fields.map(|field| format!("{}: {}", field.name, field.value));
        let head: Vec<String> = [self.title.clone()].into_iter().chain(lines).collect();
        format!("{}\n\n{}", head.join("\n"), self.prose).trim_end().to_owned()
    }

    /// The entry as a sealed file spells it, ending in a newline.
    pub fn markdown(&self) -> String {
        let mut out = format!("{} {}: {}\n", "#".repeat(self.level.into()), self.id, self.title);
        for kind in LinkType::ALL {
            let items: Vec<String> = self.links.iter().filter(|link| link.kind == *kind).map(Link::markdown).collect();
            if !items.is_empty() {
                let _ = writeln!(out, "- {}: {}", kind.field(), items.join(", "));
            }
        }
        for Field { name, value } in &self.fields {
            let _ = writeln!(out, "- {name}: {value}");
        }
        if !self.prose.is_empty() {
            let _ = writeln!(out, "\n{}", self.prose);
        }
        out
    }
}
