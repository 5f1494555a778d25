//! Citations of documents, which are read by their words and cells. `spec/documents.md` defines them.
//!
//! A document is opened only when a citation leads to it: by its path, or as a later version by its name.

mod cells;
mod follow;
#[cfg(test)]
mod tests;
mod versions;

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock};

pub use self::follow::{Remark, changed_lines};
pub(super) use self::versions::{kin_clue, others as other_versions};
use super::document::Document;
use super::outline::Item;
use super::resolve::Located;
use super::{Files, cache, clues, problem};
use crate::parallel::locked;
use crate::record::citation::Part;
use crate::record::digest::{hex, sha256};
use crate::record::fingerprint::Fingerprint;
use crate::record::{Problem, draft};
use crate::syntax::office::book::Book;
use crate::syntax::office::text::{self, Text};
use crate::syntax::office::{self, Content, Kind, Unreadable};
use crate::syntax::prose::{pattern, slug};
use crate::syntax::quote;

/// How many documents stay read, for the several trees of one run that hold the same bytes.
const REMEMBERED: usize = 8;

/// The first line of what `cera export` writes. It quotes cited text, and is never that text's new place.
pub const EXPORT_TITLE: &str = "Conclusions and their grounds";

/// What a [`Document`] has beyond its lines, if it was read as a document.
pub struct Reading {
    kind: Kind,
    /// That of its bytes, by which it is watched if it cannot be read.
    digest: Fingerprint,
    body: Result<Body, Unreadable>,
    /// A PDF's text without the hyphens in its words, and the places in that at which they stood.
    joined: OnceLock<(String, Vec<usize>)>,
}

enum Body {
    /// With its running header and footer.
    Text([String; 2]),
    Book(Book),
}

fn read(path: &str, kind: Kind, bytes: Vec<u8>, hash: String) -> Document {
    let digest = Fingerprint::of_canonical(&hash);
    let (text, outline, body) = match office::read(kind, bytes) {
        Ok(Content::Text(text)) => (text.lines.join("\n"), outline(&text), Ok(Body::Text(text.running))),
        Ok(Content::Book(book)) => (book.text(), Vec::new(), Ok(Body::Book(book))),
        Err(why) => (hash, Vec::new(), Err(why)),
    };
    Document::read(path, text, outline, Reading { kind, digest, body, joined: OnceLock::new() })
}

/// A heading's name is as much of the end of its path as tells it from the others.
fn outline(text: &Text) -> Vec<Item> {
    let mut counts: HashMap<&[String], usize> = HashMap::new();
    for path in text.headings.iter().flat_map(|heading| (0..heading.path.len()).map(|at| &heading.path[at..])) {
        *counts.entry(path).or_default() += 1;
    }
    let mut repeats: HashMap<&[String], usize> = HashMap::new();
    let items = text.headings.iter().map(|heading| {
        let (path, span, mut aliases) = (&heading.path[..], heading.lines.clone(), heading.aliases.clone());
        let name = (0..path.len()).rev().map(|at| &path[at..]).find(|end| counts[end] == 1).unwrap_or(path).join("/");
        let nth = *repeats.entry(path).and_modify(|count| *count += 1).or_insert(1);
        aliases.extend((counts[path] > 1).then(|| format!("{name}-{nth}")));
        Item { path: path.to_vec(), name, members: vec![span.clone()], span, aliases }
    });
    items.collect()
}

/// A file as a document. `None` if the tree has no such file, or its name is not that of a document.
pub(super) fn open(files: &dyn Files, path: &str) -> Option<Arc<Document>> {
    type Slot = Arc<OnceLock<Arc<Document>>>;
    static RECENT: Mutex<Vec<((String, String), Slot)>> = Mutex::new(Vec::new());
    let kind = Kind::of(path)?;
    cache::remembered(&files.cache().readings, path, || {
        let bytes = files.read(path)?;
        let key = (path.to_owned(), hex(&sha256(&bytes)));
        let mut recent = locked(&RECENT);
        let slot = recent.iter().position(|(other, _)| *other == key).map(|at| recent.remove(at).1).unwrap_or_default();
        recent.insert(0, (key.clone(), slot.clone()));
        recent.truncate(REMEMBERED);
        drop(recent);
        Some(slot.get_or_init(|| Arc::new(read(path, kind, bytes, key.1))).clone())
    })
}

/// Reads a document in several trees side by side.
pub fn read_ahead(trees: &[&dyn Files], path: &str) {
    if Kind::of(path).is_some() {
        crate::parallel::map(trees, 2, |files| drop(open(*files, path)));
    }
}

/// A file's text, for the commands that read prose. That of a document is its words as Markdown.
pub fn prose_of(path: &str, bytes: &[u8]) -> Result<String, Problem> {
    prose(path, bytes, Content::markdown)
}

/// The same, and then its headers and footers, as headings.
pub fn all_prose_of(path: &str, bytes: &[u8]) -> Result<String, Problem> {
    prose(path, bytes, |content| {
        let mut all = content.markdown();
        if let Content::Text(text) = content {
            let margins = ["header", "footer"].iter().zip(&text.running).filter(|(_, words)| !words.trim().is_empty());
            all.extend(margins.map(|(name, words)| format!("\n# ⟦{name}⟧ {}\n", words.trim())));
        }
        all
    })
}

fn prose(path: &str, bytes: &[u8], spell: impl Fn(&Content) -> String) -> Result<String, Problem> {
    let Some(kind) = Kind::of(path) else { return draft::decode(bytes) };
    let content = office::read(kind, bytes.to_vec()).map_err(|why| problem(format!("the file {why}"), why.remedy()))?;
    draft::decode(spell(&content).as_bytes())
}

impl Reading {
    pub fn unreadable(&self) -> Option<Unreadable> {
        self.body.as_ref().err().copied()
    }

    pub(super) fn book(&self) -> Option<&Book> {
        if let Ok(Body::Book(book)) = &self.body { Some(book) } else { None }
    }

    fn is_pdf(&self) -> bool {
        self.kind == Kind::Pdf && self.body.is_ok()
    }

    pub(super) fn fingerprint(&self, canonical: &str) -> Fingerprint {
        if self.is_pdf() {
            Fingerprint::of_canonical(&text::unbroken(canonical))
        } else {
            Fingerprint::of_canonical(canonical)
        }
    }

    /// Every place where the document's text has these words.
    pub(super) fn find(&self, all: &str, words: &str) -> Vec<Range<usize>> {
        let words = text::normal(words);
        if !self.is_pdf() {
            return find_near(all, &words);
        }
        let (joined, gaps) = self.joined.get_or_init(|| {
            (text::unhyphenated(all), text::hyphens(all).enumerate().map(|(before, at)| at - before).collect())
        });
        let restored = |at: usize| at + gaps.partition_point(|gap| *gap < at);
        let found = find_near(joined, &text::unhyphenated(&words));
        found.into_iter().map(|bytes| restored(bytes.start)..restored(bytes.end)).collect()
    }
}

/// As [`quote::find`], but it looks only around the longest word, since a document may be long.
fn find_near(text: &str, words: &str) -> Vec<Range<usize>> {
    let Some(longest) = clues::words(words).filter(|word| word.is_ascii()).max_by_key(|word| word.len()) else {
        return quote::find(text, words);
    };
    let (reach, mut windows) = (2 * words.len(), Vec::<Range<usize>>::new());
    for (at, _) in text.match_indices(longest) {
        let start = text[..text.floor_char_boundary(at.saturating_sub(reach))].rfind([' ', '\n']).unwrap_or(0);
        let end = text.ceil_char_boundary(at + reach);
        match windows.last_mut().filter(|last| start <= last.end) {
            Some(last) if end <= last.end => {}
            last => {
                let end = text[end..].find([' ', '\n']).map_or(text.len(), |more| end + more);
                if let Some(last) = last { last.end = end } else { windows.push(start..end) }
            }
        }
    }
    let within = |window: Range<usize>| {
        let found = quote::find(&text[window.clone()], words);
        found.into_iter().map(move |bytes| window.start + bytes.start..window.start + bytes.end)
    };
    windows.into_iter().flat_map(within).collect()
}

/// The parts that only a document has, and those that it lacks. `None` for one that is found as in any text.
pub(super) fn within(document: &Arc<Document>, part: &Part) -> Option<Result<Located, Problem>> {
    let (reading, path) = (document.reading.as_ref()?, &document.path);
    match (part, &reading.body) {
        (Part::Whole, Ok(Body::Book(book))) => Some(Ok(cells::located(document, book, None, Part::Whole))),
        (Part::Named(name), Ok(Body::Book(book))) => Some(cells::named(document, book, name)),
        (Part::Whole, _) | (Part::Named(_) | Part::Quoted(_), Ok(_)) => None,
        (_, Err(why)) => {
            let hint = format!("{}, or cite the whole file, which is then watched by its bytes", why.remedy());
            Some(Err(problem(format!("`{path}` {why}, so no part of it can be cited"), hint)))
        }
        (Part::Lines(..), Ok(body)) => {
            let instead = if let Body::Book(book) = body { cells::hint(path, book) } else { hint(document) };
            Some(Err(problem(format!("`{path}` has no fixed lines"), instead)))
        }
    }
}

/// Whether a name is a heading's as people write it, such as `12. Termination` or `clause 12`.
pub(super) fn is_called(item: &Item, name: &str) -> bool {
    let name = name.replace("%20", " ");
    let spaced = name.replacen('-', " ", 1);
    match office::headings::numbered(&spaced) {
        _ if item.aliases.contains(&slug(&name)) => true,
        Some((number, "")) => {
            number.rsplit([' ', '§']).next().is_some_and(|bare| item.aliases.iter().any(|it| it == bare))
        }
        // An automatic number is no part of the text.
        Some((_, title)) => item.aliases.is_empty() && item.path.last() == Some(&slug(title)),
        None => false,
    }
}

/// What can be cited in a document of words.
pub(super) fn hint(document: &Document) -> String {
    let quotation = format!("a quotation, as in `{}#\"some words\"`", document.path);
    let names: Vec<String> = document.outline().iter().take(8).map(|item| format!("`#{}`", item.name)).collect();
    if names.is_empty() {
        format!("no headings were found in it, so cite {quotation}")
    } else {
        format!("cite a heading ({}) or {quotation}", names.join(", "))
    }
}

impl Located {
    /// What may be quoted to an outsider: no whole file, no hidden words, and no cells but the cited ones.
    pub fn quotable(&self) -> Option<String> {
        let wording = || self.wording().filter(|_| self.place.part != Part::Whole);
        match (&self.place.part, self.selection()) {
            (Part::Named(_), Some(cells)) => Some(cells.results()),
            _ if self.document.reading.is_none() && self.document.is_prose() => {
                Some(pattern!("(?s)<!--.*?-->").replace_all(&wording()?, "").into_owned())
            }
            _ if self.document.reading.is_none() => wording(),
            (Part::Quoted(words), _) => {
                let lines = self.document.canonical(&self.span);
                let shown = text::visible(&lines);
                wording().filter(|_| shown == lines || !quote::find(&shown, &text::normal(words)).is_empty())
            }
            _ => Some(text::visible(&wording()?)),
        }
    }

    /// Further fingerprints, which stay while rows are inserted or a PDF gains a page.
    fn loose(&self) -> Vec<Fingerprint> {
        let Some(reading) = self.document.reading.as_ref().filter(|_| self.value.is_none()) else { return Vec::new() };
        let (is_first, is_last) = (self.span.start == 0, self.span.end == self.document.all().end);
        let texts = match &reading.body {
            // On a single page, nothing shows that a header is a running one.
            Ok(Body::Text([header, footer])) if reading.is_pdf() && (is_first || is_last) => {
                let (header, footer) = (if is_first { &**header } else { "" }, if is_last { &**footer } else { "" });
                vec![[header, &self.document.canonical(&self.span), footer].join("\n")]
            }
            _ => self.selection().map(|cells| cells.unshifted()).unwrap_or_default(),
        };
        texts.iter().map(|text| reading.fingerprint(text)).collect()
    }
}
