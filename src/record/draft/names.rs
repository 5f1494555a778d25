//! Entry IDs as people type them.

use std::fmt;

use crate::record::id::{EntryId, SessionId, is_digits};
use crate::record::vocabulary::Kind;
use crate::record::{mentions, suggest};

pub const DASHES: [char; 6] = ['-', '‐', '‑', '–', '—', '−'];

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Name {
    /// `DEC-1`: an entry of the draft's own session.
    Local(Kind, u32),
    Full(EntryId),
}

impl Name {
    /// Reads an ID in any case, with any dash, and with or without zeros before its number.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim().replace(DASHES, "-").replace('_', "-");
        let split = text.find(|c: char| !c.is_ascii_alphabetic())?;
        let kind: Kind = text[..split].parse().ok()?;
        let rest = text[split..].trim_start_matches([' ', '-', '#']);
        let number = |digits: &str| is_digits(digits).then(|| digits.parse::<u32>().ok()).flatten().filter(|n| *n > 0);
        if let Some(n) = number(rest).filter(|_| !rest.starts_with('0')) {
            return Some(Self::Local(kind, n));
        }
        let in_session = rest.split_once('-').and_then(|(session, n)| {
            Some(EntryId::in_session(kind, &SessionId::parse(&session.to_ascii_uppercase())?, number(n)?))
        });
        // In lower case, `step-by-step` is more likely a phrase than the name of an entry.
        let named = (text[split..].starts_with('-')
            && (text[..split] == *kind.as_str() || kind.as_str().len() != kind.noun().len()))
        .then(|| EntryId::parse(&format!("{kind}-{}", rest.to_ascii_lowercase())))
        .flatten();
        in_session.or(named).map(Self::Full)
    }

    /// Reads the ID at the start of `text`, inside any marks, and returns what follows it.
    pub fn leading(text: &str) -> Option<(Self, &str)> {
        let text = text.trim_start_matches(['*', '_', '`', '[', ' ']);
        let in_id = |c: char| c.is_ascii_alphanumeric() || c == '_' || DASHES[..4].contains(&c);
        let end_of = |from: usize| {
            let end = text[from..].find(|c| !in_id(c)).map_or(text.len(), |at| from + at);
            text[..end].trim_end_matches(DASHES).trim_end_matches('_').len()
        };
        let first = end_of(0);
        let spaced =
            text[first..].starts_with(' ').then(|| end_of(first + 1)).filter(|_| text[..first].parse::<Kind>().is_ok());
        let end = spaced.unwrap_or(first);
        Some((Self::parse(&text[..end])?, text[end..].trim_start_matches(['*', '_', '`', ']'])))
    }

    pub fn expand(&self, session: &SessionId) -> EntryId {
        match self {
            Self::Local(kind, number) => EntryId::in_session(*kind, session, *number),
            Self::Full(id) => id.clone(),
        }
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Local(kind, number) => write!(f, "{kind}-{number}"),
            Self::Full(id) => id.fmt(f),
        }
    }
}

/// The first word of running text that can only be meant as an entry's ID.
pub fn id_within(text: &str) -> Option<&str> {
    mentions::words(text).map(|(_, word)| word).find(|word| {
        let capitals = word.split_once('-').is_some_and(|(kind, _)| Kind::from_prefix(kind).is_some());
        capitals && Name::parse(word).is_some()
    })
}

/// What `text` was probably meant to be, if it is a slip for an ID.
pub fn near_miss(text: &str) -> Option<String> {
    let text = text.trim().replace(DASHES, "-");
    let split = text.find(|c: char| !c.is_ascii_alphabetic())?;
    let (word, rest) = (&text[..split], text[split..].trim_start_matches([' ', '-', '#']));
    let in_session = |text: &str| {
        text.split_once('-').is_some_and(|(s, n)| SessionId::parse(&s.to_ascii_uppercase()).is_some() && is_digits(n))
    };
    if in_session(&text) {
        return Some(format!("DEC-{text}"));
    }
    if word.parse::<Kind>().is_ok()
        && text[split..].starts_with('-')
        && rest.contains(|c: char| c.is_ascii_digit())
        && !rest.contains(' ')
    {
        return Some(format!("{}-1", word.to_ascii_uppercase()));
    }
    if !(in_session(rest) || (is_digits(rest) && rest.len() <= 3)) {
        return None;
    }
    let limit = if in_session(rest) { 4 } else { usize::from(word.len() > 2) };
    let kind = Kind::from_noun(word).map(Kind::as_str);
    let kind = kind.or_else(|| suggest::nearest(word, limit, Kind::ALL.iter().map(|kind| kind.as_str())))?;
    Some(format!("{kind}-{rest}"))
}
