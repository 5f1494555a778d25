//! The strict reader. It accepts only what sealing writes, and reports the rest as flaws.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::sync::Arc;

use super::citation::Citation;
use super::digest::name_hash;
use super::entry::{Entry, Field, Link, Target};
use super::fingerprint::Fingerprint;
use super::format::FormatError;
use super::front::{self, Front};
use super::id::EntryId;
use super::layout::Role;
use super::limits::{self, Tally};
use super::lines::{self, Line, Scanner};
use super::seal::{self, Binding, SealLine};
use super::vocabulary::LinkType;
use super::{Block, Content, Flaw, MAX_FILE_BYTES, Problem, Record, Section, mentions};

impl Record {
    /// Reads the file at `path`. What cannot be read is left out and noted in `flaws`.
    pub fn read(path: &str, bytes: &[u8]) -> Self {
        let mut record = Self { path: path.to_owned(), role: Role::of(path).unwrap_or_default(), ..Self::default() };
        match std::str::from_utf8(bytes) {
            _ if bytes.len() > MAX_FILE_BYTES => {
                record.flaws.push(Flaw::Malformed(limits::FILE.problem("the file", 1)))
            }
            Ok(text) => {
                let text = lines::normalise(text);
                match limits::check_lines(&text) {
                    Ok(()) => record.read_text(&text),
                    Err(problem) => record.flaws.push(Flaw::Malformed(problem)),
                }
            }
            Err(_) if record.role.hash().is_some() => record.flaws.push(Flaw::Edited),
            Err(_) => record.malformed(1, "the file is not UTF-8 text"),
        }
        record.blocks.shrink_to_fit();
        let (by_id, twice) = record.sorted_entries();
        record.by_id = by_id;
        record.flaws.extend(twice);
        record
    }

    /// At least a file's [`Self::citations`], for a fraction of the work. `None` if only reading it whole can tell.
    pub fn skim_citations(bytes: &[u8]) -> Option<Vec<Binding>> {
        let text = lines::normalise(std::str::from_utf8(bytes).ok()?);
        let likely = seal::lines_with_key(seal::split(&text)?.1, "cited");
        likely
            .map(|line| if let Ok(SealLine::Bind(it)) = serde_json::from_str(line) { Some(it) } else { None })
            .collect()
    }

    /// What a text holds, before it has the name by which it could be judged.
    pub(super) fn read_unnamed(text: &str) -> Self {
        let mut record = Self::default();
        let (toml, rest) = front::split(text).unwrap_or(("", text));
        let (body, seal) = seal::split(rest).unwrap_or((rest, ""));
        record.front = Front::parse(toml, seal).unwrap_or_default();
        record.read_seal(text, seal);
        // One that is over a limit is refused once it has its name.
        let _ = record.read_body(body, 1);
        record
    }

    fn malformed(&mut self, line: usize, message: impl Into<String>) {
        if self.flaws.len() > limits::PROBLEMS {
            return;
        }
        let hint = if self.is_on_index() {
            "edit the index through `cera integrate`, which writes this format"
        } else {
            "move the text to a draft and seal it with `cera checkpoint`"
        };
        self.flaws.push(Flaw::Malformed(Problem::new(line, message, hint)));
    }

    fn read_text(&mut self, text: &str) {
        (self.content, self.hash) = (Content::Kept(text.into()), name_hash(text));
        if matches!(self.role, Role::Upstream(_)) {
            return self.read_upstream(text);
        }
        let parts = front::split(text);
        let rest = parts.map_or(text, |(_, rest)| rest);
        let first_line = line_of(text, rest);
        let halves = seal::split(rest);
        let (body, seal) = halves.unwrap_or((rest, ""));
        match parts.map(|(toml, _)| Front::parse(toml, seal)) {
            Some(Err(FormatError::Newer(newer))) => return self.flaws.push(Flaw::Newer(newer)),
            _ if self.role == Role::Stray => return self.flaws.push(Flaw::Unsealed),
            Some(Ok(front)) => self.front = front,
            Some(Err(FormatError::Invalid(_, why))) => self.malformed(2, format!("bad front matter: {why}")),
            None => self.malformed(1, "there is no front matter between `+++` lines"),
        }
        let redacted_hash = self.read_seal(text, seal);
        let read = match self.role.clone() {
            Role::Page(id) => self.read_page(id, body, first_line),
            _ => self.read_body(body, first_line),
        };
        if let Err(over) = read {
            self.blocks.clear();
            self.flaws.push(Flaw::Malformed(over));
        }
        self.check_names();
        if self.role.hash().is_some_and(|promised| !redacted_hash.unwrap_or(promised == self.hash)) {
            // Whatever else is wrong with an edited file, the cure is to put it back.
            self.flaws = vec![Flaw::Edited];
        } else if self.role.hash().is_some() && halves.is_none() {
            self.flaws.push(Flaw::Unsealed);
        }
    }

    /// Returns whether the file's last redaction still fits it, if it has one.
    fn read_seal(&mut self, text: &str, seal: &str) -> Option<bool> {
        let first = LazyCell::new(|| line_of(text, seal));
        let mut redacted = None;
        for (index, line) in seal.lines().enumerate() {
            redacted = None;
            let Some(read) = SealLine::read(line, &self.front.declared, &mut self.skipped) else { continue };
            match read {
                Ok(SealLine::Bind(mut binding)) => {
                    binding.form.shrink_to_fit();
                    if binding.verdict.as_ref().is_some_and(|v| v.note.trim().is_empty() || v.by.is_empty()) {
                        self.malformed(*first + index, "a cascade entry lacks its note or its author");
                    } else {
                        self.bindings.push(binding);
                    }
                }
                Ok(SealLine::Log(action)) => self.actions.push(action),
                Ok(SealLine::Considered(considered)) => self.considered.push(considered),
                Ok(SealLine::Split { entry, of }) => self.splits.push((entry, of)),
                Ok(SealLine::Alias(alias)) if alias.sources.iter().all(|it| it.source().is_some()) => {
                    self.aliases.push(alias);
                }
                Ok(SealLine::Alias(_)) => self.malformed(*first + index, "an alias names what is no outside source"),
                Ok(SealLine::Confirm(confirmation)) => self.confirmations.push(confirmation),
                Ok(SealLine::Redacted(redaction)) => {
                    redacted = Some(&text[..offset_of(text, line)]);
                    self.redactions.push(redaction);
                }
                Err(error) => self.malformed(*first + index, format!("bad line in the seal: {error}")),
            }
            if self.flaws.len() > limits::PROBLEMS {
                break;
            }
        }
        self.flaws.extend(limits::REDACTIONS.check(self.redactions.len(), "the file", 1).err().map(Flaw::Malformed));
        self.bindings.shrink_to_fit();
        self.redactions.last().map(|last| redacted.is_some_and(|before| last.hash == name_hash(before)))
    }

    /// A page is one claim, which rests on every entry that it names.
    fn read_page(&mut self, id: EntryId, body: &str, line: usize) -> Result<(), Problem> {
        let mut seen = HashSet::new();
        let named = mentions::ids_in(body).map(|(_, named)| named).filter(|named| seen.insert(named.clone()));
        let links = named.map(|named| Link::new(LinkType::DerivesFrom, named.into()));
        let links: Vec<Link> = links.take(limits::LINKS_IN_FILE.most + 1).collect();
        limits::LINKS_IN_FILE.check(links.len(), "the page", line)?;
        self.read_body(body, line)?;
        let title = id.to_string();
        let page = Entry::new(id, 1, title, Vec::new(), links, lines::trim_blank(body).to_owned());
        // Git merges edits to a page into a text that nobody wrote, so its pins cannot depend on its words.
        let fingerprint = Fingerprint::of_canonical(page.id.as_str());
        self.blocks.push(Block::Entry(Arc::new(Entry { line, fingerprint, ..page })));
        Ok(())
    }

    fn read_body(&mut self, body: &str, first_line: usize) -> Result<(), Problem> {
        // In a log or a page, a heading that names an entry only speaks of it.
        let holds_entries = !matches!(self.role, Role::Log(_) | Role::Page(_));
        let (mut scanner, mut tally) = (Scanner::default(), Tally::default());
        let mut open = Open { level: 0, heading: "", id: None, line: first_line, start: 0 };
        for (index, line) in body.split('\n').enumerate() {
            let Line::Heading { level, text } = scanner.classify(line) else { continue };
            let named = text.split_once(": ").and_then(|(id, title)| Some((EntryId::parse(id)?, title)));
            let named = named.filter(|(id, _)| !id.is_page() && holds_entries);
            if named.is_none() && open.id.is_some() && level > open.level {
                continue;
            }
            let at = offset_of(body, line);
            let (id, heading) = named.map_or((None, text), |(id, title)| (Some(id), title));
            let start = (at + line.len() + 1).min(body.len());
            let done = std::mem::replace(&mut open, Open { level, heading, id, line: first_line + index, start });
            self.close(&done, &body[done.start..at], &mut tally)?;
        }
        self.close(&open, &body[open.start..], &mut tally)
    }

    fn close(&mut self, open: &Open<'_>, text: &str, tally: &mut Tally) -> Result<(), Problem> {
        let Some(id) = &open.id else {
            let text = lines::trim_blank(text);
            if open.level > 0 || !text.is_empty() {
                let section = Section { level: open.level, title: open.heading.to_owned(), text: text.to_owned() };
                self.blocks.push(Block::Section(section));
            }
            return Ok(());
        };
        let (mut fields, mut links, mut rest) = (Vec::new(), Vec::new(), text);
        let mut line_number = open.line;
        while let Some((line, after)) = rest.split_once('\n').filter(|(line, _)| !line.is_empty()) {
            line_number += 1;
            let Some((name, value)) = line.strip_prefix("- ").and_then(|field| field.split_once(": ")) else {
                self.malformed(line_number, format!("expected a field or a blank line in {id}"));
                break;
            };
            match LinkType::from_field(name) {
                Some(kind) if read_links(kind, value, &mut links).is_none() => {
                    self.malformed(line_number, format!("`{value}` is not a list of links"));
                }
                Some(_) => {}
                None => fields.push(Field::new(name, value)),
            }
            rest = after;
        }
        tally.add(id, links.len(), open.line)?;
        let prose = lines::trim_blank(rest).to_owned();
        fields.shrink_to_fit();
        links.shrink_to_fit();
        let entry = Entry::new(id.clone(), open.level, open.heading.to_owned(), fields, links, prose);
        self.blocks.push(Block::Entry(Arc::new(Entry { line: open.line, ..entry })));
        Ok(())
    }

    /// Checks that the front matter and the entries agree with the file's name.
    fn check_names(&mut self) {
        if !self.flaws.is_empty() {
            return;
        }
        let group = self.role.group().map(str::to_owned);
        let belongs = |id: &EntryId| Some(id.group()) == group.as_deref();
        let foreign: Vec<_> = self.entries().filter(|entry| !belongs(&entry.id)).cloned().collect();
        for entry in foreign {
            self.malformed(entry.line, format!("{} does not belong in this file", entry.id));
        }
        self.blocks.retain(|block| block.entry().is_none_or(|entry| belongs(&entry.id)));
        match self.role.clone() {
            Role::Map(name) | Role::Note(name) => {
                let Front { session, continues, date, focus, .. } = &self.front;
                let own = continues.iter().all(|parent| parent.session() == name.session());
                let next = continues.iter().map(super::id::CheckpointId::version).max().unwrap_or(0).checked_add(1);
                if *session != Some(name.session()) || !own || next != Some(name.version()) {
                    self.malformed(2, "`session` and `continues` do not fit the file's name");
                } else if date.is_none() || focus.is_empty() {
                    self.malformed(2, "`date` or `focus` is missing");
                }
            }
            Role::IndexEntry(id) if self.entries().next().is_none() => {
                self.malformed(1, format!("the file has no heading `{id}: title`"));
            }
            _ => {}
        }
    }

    /// Its entries by ID, and a flaw for each that it has twice.
    pub(super) fn sorted_entries(&self) -> (Vec<(EntryId, Arc<Entry>)>, Vec<Flaw>) {
        let mut order: Vec<&Arc<Entry>> = self.entries().collect();
        order.sort_by_key(|entry| &entry.id);
        let twice = order.windows(2).filter(|pair| pair[0].id == pair[1].id);
        let flaws = twice.map(|pair| Flaw::Duplicate(pair[1].id.clone(), pair[1].line)).collect();
        order.dedup_by_key(|entry| entry.id.clone());
        (order.into_iter().map(|entry| (entry.id.clone(), entry.clone())).collect(), flaws)
    }
}

/// The heading whose text is being read.
struct Open<'a> {
    level: u8,
    heading: &'a str,
    id: Option<EntryId>,
    line: usize,
    start: usize,
}

fn offset_of(text: &str, part: &str) -> usize {
    part.as_ptr().addr() - text.as_ptr().addr()
}

fn line_of(text: &str, part: &str) -> usize {
    text[..offset_of(text, part)].matches('\n').count() + 1
}

/// Reads the value of a link field as a sealed file spells it. It stops at one link over the limit.
pub fn read_links(kind: LinkType, mut rest: &str, links: &mut Vec<Link>) -> Option<()> {
    loop {
        let (target, after) = if let Some(quoted) = rest.strip_prefix('"') {
            let (text, after) = unquote(quoted, '"')?;
            (Target::Source(text.into()), after)
        } else if let Some(ticked) = rest.strip_prefix('`') {
            let (text, after) = ticked.split_once('`')?;
            (Target::File(Citation::parse(text).ok()?), after)
        } else {
            let (id, after) = rest.split_at(rest.find([',', ' ']).unwrap_or(rest.len()));
            (Target::Entry(EntryId::parse(id)?), after)
        };
        let (gloss, after) = match after.strip_prefix(" (") {
            Some(inner) => inner.split_once(')').map(|(gloss, after)| (Some(gloss.to_owned()), after))?,
            None => (None, after),
        };
        links.push(Link { kind, target, gloss });
        if after.is_empty() || links.len() > limits::LINKS.most {
            return Some(());
        }
        rest = after.strip_prefix(", ")?;
    }
}

/// Reads up to an unescaped `close`, and returns the text and what follows it.
pub(super) fn unquote(text: &str, close: char) -> Option<(String, &str)> {
    let mut out = String::new();
    let mut chars = text.char_indices().peekable();
    while let Some((at, c)) = chars.next() {
        match c {
            '\\' => out.push(chars.next_if(|(_, next)| matches!(next, '"' | '\\')).map_or(c, |(_, next)| next)),
            _ if c == close => return Some((out, &text[at + c.len_utf8()..])),
            _ => out.push(c),
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    const PATH: &str = "entries/DEC-a.md";

    fn text() -> String {
        let bind = |premise: &str, more: &str| {
            let text = Fingerprint::of_canonical("");
            let ends = format!(r#""entry":"DEC-a","text":"{text}","link":"rests-on","premise":"{premise}""#);
            format!("{{\"bind\":{{{ends},\"form\":[]{more}}}}}\n")
        };
        let lines = bind("ASM-b", "") + &bind("file:a.py", r#","cited":{"place":"a.py","turn":1,"lines":0,"sum":0}"#);
        format!("+++\nformat = 1\n+++\n\n# DEC-a: Go\n\nAt once.\n{}{lines}{}", seal::OPENING, seal::CLOSING)
    }

    #[test]
    fn skimming_finds_the_citations_however_the_file_spells_them() {
        for text in [text(), text().replace('\n', "\r\n"), text().replace("cited", "\\u0063ited")] {
            let whole: Vec<_> = Record::read(PATH, text.as_bytes()).citations().cloned().collect();
            assert_eq!(whole.len(), 1, "{text}");
            assert_eq!(Record::skim_citations(text.as_bytes()), Some(whole), "{text}");
        }
        assert_eq!(Record::skim_citations(text().replace("\"turn\"", "\"later\":1,\"turn\"").as_bytes()), None);
    }

    #[test]
    fn prose_that_was_let_go_is_read_again() {
        let mut record = Record::read(PATH, text().as_bytes());
        record.let_go_of_prose(|| Record::read(PATH, text().replace("At once", "Again").as_bytes()));
        assert_eq!(EntryId::parse("DEC-a").and_then(|id| record.entry(&id)).map(|it| &*it.prose), Some("Again."));
    }
}
