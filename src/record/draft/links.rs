//! The values of link fields.

use super::names::{self, DASHES, Name};
use crate::record::entry::{Link, Target};
use crate::record::sealed::unquote;
use crate::record::vocabulary::LinkType;
use crate::record::{Problem, lines};

#[derive(Clone, Debug)]
pub struct TypedLink {
    pub kind: LinkType,
    pub reference: Reference,
    pub gloss: Option<String>,
    pub line: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reference {
    Entry(Name),
    /// A path or an outside source; only the repository can tell which.
    Text(String, Quoting),
    /// Taken from a sealed record, and so beyond doubt.
    Exact(Target),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quoting {
    Bare,
    Backticks,
    Quotes,
}

impl From<Link> for TypedLink {
    fn from(link: Link) -> Self {
        Self { kind: link.kind, reference: Reference::Exact(link.target), gloss: link.gloss, line: 1 }
    }
}

impl Reference {
    /// Whether this is an entry, or has the look of a path.
    pub fn is_entry_or_path(&self) -> bool {
        match self {
            Self::Text(text, quoting) => looks_like_path(text, *quoting),
            _ => true,
        }
    }
}

fn looks_like_path(text: &str, quoting: Quoting) -> bool {
    let path = text.split('#').next().unwrap_or_default();
    let extension = path.rsplit_once('.').map(|(_, extension)| extension).filter(|extension| {
        extension.len() <= 6
            && extension.starts_with(char::is_alphabetic)
            && extension.chars().all(char::is_alphanumeric)
    });
    match quoting {
        _ if text.contains("://") => false,
        Quoting::Backticks => extension.is_some() || path.contains('/'),
        Quoting::Bare => extension.is_some() && !path.contains(' '),
        Quoting::Quotes => false,
    }
}

pub fn means_nothing(value: &str) -> bool {
    let word = value.trim_matches(|c: char| !c.is_alphanumeric()).to_ascii_lowercase();
    matches!(word.as_str(), "" | "none" | "n/a" | "nothing" | "none yet" | "nil" | "null")
}

/// Reads the items of a link field. Those that cannot be read become problems.
pub fn read(kind: LinkType, value: &str, line: usize, problems: &mut Vec<Problem>) -> Vec<TypedLink> {
    let mut links = Vec::new();
    for item in split(unbracket(value)).into_iter().filter(|item| !means_nothing(item)) {
        match read_item(item) {
            Ok(found) => {
                links.extend(found.into_iter().map(|(reference, gloss)| TypedLink { kind, reference, gloss, line }));
            }
            Err((message, hint)) => problems.push(Problem::new(line, message, hint)),
        }
    }
    links
}

/// Takes the brackets off `[A, B]`, but not off `[A], [B]`.
fn unbracket(value: &str) -> &str {
    let value = value.trim();
    let inner = value.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    inner.filter(|inner| !inner.contains(['[', ']'])).unwrap_or(value)
}

/// Splits at commas, semicolons and line ends outside quotes and brackets.
fn split(value: &str) -> Vec<&str> {
    let (mut items, mut start, mut skip_to) = (Vec::new(), 0, 0);
    // Searching for a closing mark that is known to be absent would take quadratic time.
    let mut absent = Vec::new();
    for (at, c) in value.char_indices() {
        let after = at + c.len_utf8();
        let close = match c {
            _ if at < skip_to => continue,
            '"' | '`' => c,
            '“' => '”',
            '(' => ')',
            '[' => ']',
            ',' | ';' | '\n' | '，' | '；' | '、' => {
                // A comma inside a URL is part of it.
                let in_url = value[start..at].rsplit(' ').next().is_some_and(|word| word.contains("://"));
                let next = &value[after..];
                if !(c != '\n' && in_url && next.starts_with(char::is_alphanumeric) && Name::leading(next).is_none()) {
                    items.push(value[start..at].trim());
                    start = after;
                }
                continue;
            }
            _ => continue,
        };
        if !absent.contains(&close) {
            match unquote(&value[after..], close) {
                Some((_, rest)) => skip_to = value.len() - rest.len(),
                None => absent.push(close),
            }
        }
    }
    items.push(value[start..].trim());
    items
}

type Item = (Reference, Option<String>);

fn read_item(item: &str) -> Result<Vec<Item>, (String, String)> {
    let mut found = Vec::new();
    let mut rest = item;
    loop {
        let start = ["and ", "& ", "+ "].iter().find_map(|word| rest.strip_prefix(word)).unwrap_or(rest);
        let Some((reference, after)) = leading(start) else { break };
        let after = after.trim().trim_end_matches('.');
        let next = ["and ", "& ", "+ "].iter().find_map(|word| after.strip_prefix(word)).unwrap_or(after);
        if leading(next).is_some_and(|(next, _)| next.is_entry_or_path()) {
            found.push((reference, None));
            rest = next;
            continue;
        }
        if let Some(id) = names::id_within(after) {
            return Err(buried(id, item));
        }
        if after.starts_with('.')
            || (after.starts_with(DASHES) && after.trim_start_matches(DASHES).trim().parse::<u32>().is_ok())
        {
            return Err((format!("`{item}` looks like a range"), "name each entry, with commas between".into()));
        }
        found.push((reference, gloss(after)));
        return Ok(found);
    }
    let text = lines::one_line(rest.trim_matches('*').trim_start_matches('<').trim_end_matches('>'));
    let text = unbracket(&text);
    if !text.contains("://") {
        if let Some(meant) = names::near_miss(text) {
            let hint = format!("did you mean something like {meant}? If it is an outside source, put it in quotes");
            return Err((format!("`{text}` is not an entry ID"), hint));
        }
        if let Some(id) = names::id_within(text).filter(|_| !looks_like_path(text, Quoting::Bare)) {
            return Err(buried(id, item));
        }
        if let Some(path) = text.split('`').nth(1).filter(|ticked| looks_like_path(ticked, Quoting::Backticks)) {
            return Err(buried(path, item));
        }
    }
    // A bare path may have a remark or a full stop after it.
    let (first, after) = text.split_once(' ').unwrap_or((text, ""));
    let first = first.trim_end_matches(['.', ':']);
    if looks_like_path(first, Quoting::Bare) && (first.contains(['/', '#']) || after.is_empty()) {
        let more = ["and ", "& "].iter().find_map(|word| after.strip_prefix(word)).filter(|_| found.len() < 8);
        found.push((Reference::Text(first.to_owned(), Quoting::Bare), gloss(after).filter(|_| more.is_none())));
        if let Some(more) = more {
            found.extend(
                split(&more.replace(" and ", ",").replace(" & ", ","))
                    .into_iter()
                    .map(read_item)
                    .collect::<Result<Vec<_>, _>>()?
                    .concat(),
            );
        }
    } else {
        found.push((Reference::Text(text.to_owned(), Quoting::Bare), None));
    }
    Ok(found)
}

fn buried(name: &str, item: &str) -> (String, String) {
    let hint =
        format!("list {name} on its own, after a comma; or put the whole text in quotes if it is an outside source");
    (format!("{name} is inside other text in `{item}`, where it would not count as a link"), hint)
}

/// Reads an ID, a quoted text or a Markdown link at the start of `text`.
fn leading(text: &str) -> Option<(Reference, &str)> {
    let text = text.trim_start_matches('*');
    let quoted = |inner: String, quoting| {
        let inner = lines::one_line(&inner);
        // Quotes make an outside source of anything but an ID spelled exactly.
        let name = Name::parse(&inner).filter(|name| quoting != Quoting::Quotes || name.to_string() == inner);
        name.map_or(Reference::Text(inner, quoting), Reference::Entry)
    };
    let mut chars = text.chars();
    let (close, quoting) = match chars.next()? {
        '"' => ('"', Quoting::Quotes),
        '“' => ('”', Quoting::Quotes),
        '`' => ('`', Quoting::Backticks),
        '[' if text.contains("](") => {
            let (label, rest) = text[1..].split_once("](")?;
            let (destination, after) = rest.rsplit_once(')')?;
            let reference = match Name::leading(label) {
                Some((name, _)) => Reference::Entry(name),
                None => Reference::Text(destination.trim().to_owned(), Quoting::Bare),
            };
            return Some((reference, after));
        }
        _ => {
            let (name, after) = Name::leading(text.trim_start_matches(['(', '\'', '‘']))?;
            let is_file = after.starts_with('/')
                || (after.starts_with('.')
                    && after[1..].starts_with(char::is_alphabetic)
                    && names::id_within(after).is_none());
            return (!is_file).then(|| (Reference::Entry(name), after.trim_start_matches([')', '\'', '’'])));
        }
    };
    let (inner, after) = match quoting {
        Quoting::Backticks => chars.as_str().split_once(close).map(|(inner, after)| (inner.to_owned(), after))?,
        _ => unquote(chars.as_str(), close)?,
    };
    (!inner.trim().is_empty()).then(|| (quoted(inner, quoting), after.trim_start_matches('*')))
}

/// A remark after a target. It is sealed in round brackets, so it can hold none.
fn gloss(after: &str) -> Option<String> {
    let text = after.trim().trim_start_matches(':').trim_start_matches(DASHES).trim();
    let text = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')).unwrap_or(text);
    Some(lines::one_line(&text.replace('(', "[").replace(')', "]"))).filter(|text| !text.is_empty())
}
