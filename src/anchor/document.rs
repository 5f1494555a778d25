//! A file as citations see it: its lines that are not blank. `spec/files.md` defines the hashes.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock};

use super::office::Reading;
use super::outline::{self, Item, Syntax};
use crate::parallel::locked;
use crate::record::digest::{hex, sha256};
use crate::record::fingerprint::Fingerprint;
use crate::syntax::code::Source;
use crate::syntax::data::{self, Data};
use crate::syntax::office::is_lfs_pointer;
use crate::syntax::{Ignore, prose};

/// Parsing a larger file would take more memory than a hook should.
pub const LARGEST: usize = 2 << 20;

/// Positions among a document's lines.
pub type Span = Range<usize>;

pub struct Document {
    pub path: Arc<str>,
    /// With LF line ends. For a binary file, the hash of its bytes.
    pub text: String,
    pub is_binary: bool,
    pub reading: Option<Reading>,
    lines: Vec<Line>,
    pub hashes: Vec<u32>,
    syntax: Option<Syntax>,
    source: OnceLock<Source>,
    data: OnceLock<Result<Data, String>>,
    outline: OnceLock<Vec<Item>>,
    /// The answers of `is_cosmetic`.
    compared: Mutex<HashMap<(Span, Fingerprint, Ignore), bool>>,
}

struct Line {
    /// Counted from 1, blank lines included.
    number: usize,
    /// In `text`, without trailing spaces.
    bytes: Range<usize>,
}

/// FNV-1a of a line without the spaces around it.
pub fn line_hash(line: &str) -> u32 {
    line.trim_ascii().bytes().fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

/// The text of a file however it was saved, or `None` if it is binary.
fn decode(bytes: &[u8]) -> Option<Cow<'_, str>> {
    let (text, _, is_lossy) = encoding_rs::UTF_8.decode(bytes);
    // Latin-1 gives every byte a character of its own, so no edit can be lost in decoding.
    let text = if is_lossy { encoding_rs::mem::decode_latin1(bytes) } else { text };
    (!text.contains('\0')).then_some(text)
}

impl Document {
    pub fn new(path: &str, bytes: &[u8]) -> Self {
        let decoded = decode(bytes);
        // A pointer has no parts to cite, and its own text is its fingerprint.
        let is_binary = decoded.is_none() || is_lfs_pointer(bytes);
        let text =
            decoded.map_or_else(|| hex(&sha256(bytes)), |text| crate::record::lines::normalise(&text).into_owned());
        Self::of_text(path, text, is_binary)
    }

    /// A document, from the words that were read out of it.
    pub fn read(path: &str, text: String, outline: Vec<Item>, reading: Reading) -> Self {
        let is_binary = reading.unreadable().is_some();
        let syntax = (!is_binary).then_some(Syntax::Prose(prose::Markup::Plain));
        Self { syntax, outline: outline.into(), reading: Some(reading), ..Self::of_text(path, text, is_binary) }
    }

    fn of_text(path: &str, text: String, is_binary: bool) -> Self {
        let (mut lines, mut hashes, mut start) = (Vec::new(), Vec::new(), 0);
        for (index, line) in text.split('\n').enumerate() {
            let kept = line.trim_ascii_end();
            if !kept.is_empty() {
                lines.push(Line { number: index + 1, bytes: start..start + kept.len() });
                hashes.push(line_hash(kept));
            }
            start += line.len() + 1;
        }
        let (syntax, (source, data, outline, compared)) =
            (Syntax::of(path).filter(|_| !is_binary && text.len() <= LARGEST), Default::default());
        Self {
            path: path.into(),
            text,
            is_binary,
            reading: None,
            lines,
            hashes,
            syntax,
            source,
            data,
            outline,
            compared,
        }
    }

    pub fn all(&self) -> Span {
        0..self.lines.len()
    }

    pub fn line(&self, at: usize) -> &str {
        &self.text[self.lines[at].bytes.clone()]
    }

    pub fn indent(&self, at: usize) -> usize {
        self.line(at).len() - self.line(at).trim_ascii_start().len()
    }

    /// The lines with these numbers, both included.
    pub fn span(&self, first: usize, last: usize) -> Span {
        self.lines.partition_point(|line| line.number < first)..self.lines.partition_point(|line| line.number <= last)
    }

    /// The lines that these bytes of the text touch.
    pub fn span_of(&self, bytes: &Range<usize>) -> Span {
        let start = self.lines.partition_point(|line| line.bytes.end <= bytes.start);
        start..self.lines.partition_point(|line| line.bytes.start < bytes.end).max(start)
    }

    /// The bytes of a span that is not empty, from the start of its first line to the end of its last.
    pub fn bytes(&self, span: &Span) -> Range<usize> {
        let end = self.lines[span.end - 1].bytes.end;
        self.lines[span.start].bytes.start..self.text[end..].find('\n').map_or(self.text.len(), |at| end + at)
    }

    /// Whether a line looks like part of a comment, in any language.
    pub fn is_comment(&self, at: usize) -> bool {
        let line = self.line(at).trim_ascii_start();
        ["//", "/*", "* ", "*/", "#"].iter().any(|mark| line.starts_with(mark)) && !line.starts_with("#[")
            || line == "*"
    }

    /// The numbers of a span's first and last lines.
    pub fn numbers(&self, span: &Span) -> (usize, usize) {
        let number = |at: usize| self.lines.get(at).map_or(1, |line| line.number);
        (number(span.start), number(span.end.saturating_sub(1)))
    }

    /// A span's lines without the indentation that they share.
    pub fn canonical(&self, span: &Span) -> String {
        let margins = span.clone().map(|at| &self.line(at).as_bytes()[..self.indent(at)]);
        let shared = margins.reduce(|one, other| &one[..one.iter().zip(other).take_while(|(a, b)| a == b).count()]);
        span.clone().map(|at| &self.line(at)[shared.map_or(0, <[u8]>::len)..]).collect::<Vec<_>>().join("\n")
    }

    pub fn fingerprint(&self, span: &Span) -> Fingerprint {
        let text = self.canonical(span);
        self.reading.as_ref().map_or_else(|| Fingerprint::of_canonical(&text), |reading| reading.fingerprint(&text))
    }

    pub fn sum(&self, span: &Span) -> u32 {
        self.hashes[span.clone()].iter().fold(0, |sum, hash| sum.wrapping_add(*hash))
    }

    /// Every run of `count` lines with this fingerprint. The sum of their hashes rules out nearly all others cheaply.
    pub fn occurrences(&self, count: usize, sum: u32, text: Fingerprint) -> Vec<Span> {
        let (mut found, mut rolling) = (Vec::new(), 0u32);
        for (at, hash) in self.hashes.iter().enumerate().filter(|_| count > 0) {
            rolling =
                rolling.wrapping_add(*hash).wrapping_sub(at.checked_sub(count).map_or(0, |left| self.hashes[left]));
            if let Some(start) = (at + 1).checked_sub(count).filter(|_| rolling == sum) {
                found.extend(Some(start..at + 1).filter(|span| self.fingerprint(span) == text));
            }
        }
        found
    }

    pub fn syntax(&self) -> Option<Syntax> {
        self.syntax
    }

    pub fn is_prose(&self) -> bool {
        matches!(self.syntax, Some(Syntax::Prose(_)))
    }

    pub fn source(&self) -> Option<&Source> {
        let Some(Syntax::Code(language)) = self.syntax else { return None };
        Some(self.source.get_or_init(|| Source::parse(language, &self.text)))
    }

    /// A data file's values, or why they cannot be read.
    pub fn data(&self) -> Option<Result<&Data, &String>> {
        let Some(Syntax::Data(format)) = self.syntax else { return None };
        Some(self.data.get_or_init(|| Data::parse(format, &self.text)).as_ref())
    }

    /// The first line of the comment or string that a span stands in, if that opens above it.
    pub fn inert_from(&self, span: &Span) -> Option<usize> {
        let words = self.words_of(span);
        let opening = self.source()?.inert_from(&words)?;
        Some(self.span_of(&(opening..words.start)).start).filter(|at| *at < span.start)
    }

    /// The bytes of a span, without the space around it.
    pub fn words_of(&self, span: &Span) -> Range<usize> {
        self.lines[span.start].bytes.start + self.indent(span.start)..self.lines[span.end - 1].bytes.end
    }

    /// Whether a span differs from the canonical text `old` only in what is ignored.
    pub fn is_cosmetic(&self, span: &Span, old: &str, ignore: Ignore) -> bool {
        let (text, Some(syntax)) = (&self.text, self.syntax.filter(|_| !span.is_empty())) else { return false };
        let question = (span.clone(), Fingerprint::of_canonical(old), ignore);
        if let Some(known) = locked(&self.compared).get(&question) {
            return *known;
        }
        let answer = match syntax {
            Syntax::Code(_) => self.source().is_some_and(|it| it.is_cosmetic(text, self.bytes(span), old, ignore)),
            Syntax::Data(format) => data::is_cosmetic(format, text, self.bytes(span), old, ignore),
            Syntax::Prose(markup) => prose::is_cosmetic(markup, text, self.bytes(span), old, ignore),
        };
        *locked(&self.compared).entry(question).or_insert(answer)
    }

    /// Its symbols, headings or keys.
    pub fn outline(&self) -> &[Item] {
        self.outline.get_or_init(|| outline::read(self))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn whole(bytes: &[u8]) -> Fingerprint {
        let document = Document::new("a", bytes);
        document.fingerprint(&document.all())
    }

    #[test]
    fn only_the_text_counts_however_it_was_saved() {
        let utf16: Vec<u8> = "\u{feff}if é:\r\n  b\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
        let same: [&[u8]; 4] =
            ["\u{feff}if é:\r\n  b".as_bytes(), "\n\tif é:  \n\n\t  b\n\n".as_bytes(), b"if \xe9:\n  b\n", &utf16];
        for bytes in same {
            assert_eq!(whole(bytes), whole("if é:\n  b\n".as_bytes()), "{bytes:?}");
        }
        let different: [&[u8]; 3] = ["if é:\nb\n".as_bytes(), b"if \xe8:\n  b\n", "if  é:\n  b\n".as_bytes()];
        for bytes in different {
            assert_ne!(whole(bytes), whole("if é:\n  b\n".as_bytes()), "{bytes:?}");
        }
        assert_ne!(whole(b"\0a\r\n"), whole(b"\0a\n"));
    }
}
