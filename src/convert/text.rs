//! Makes text from elsewhere fit into a record, so that both readers take it for what it is.

use std::sync::LazyLock;

use regex::Regex;

use crate::record::digest::sha256;
use crate::record::draft::{Draft, DraftBlock, FieldLine, Reference, TypedLink, verbatim};
use crate::record::entry::{Entry, Field, Link, Target};
use crate::record::front::is_date;
use crate::record::id::{EntryId, SessionId};
use crate::record::lines::{self, Line, Scanner};
use crate::record::vocabulary::ORIGIN;
use crate::record::{Block, Section};

/// Where some of an entry's fields would be misread, those past this many become prose.
const FIELDS_TRIED: usize = 32;

/// A claim that is longer than this is prose, and its start is the title.
const TITLE_CHARS: usize = 140;

pub fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the patterns are constants")
}

/// A session ID that follows from `key` alone.
pub fn session_from(key: &str) -> SessionId {
    let hash = sha256(key.as_bytes());
    SessionId::from_random(u64::from_be_bytes(std::array::from_fn(|at| hash[at])))
}

/// A code fence that nothing in `text` can close.
pub fn fence(text: &str) -> String {
    "`".repeat(text.split(|c| c != '`').map(|run| run.len() + 1).fold(3, usize::max))
}

/// The cells of a row of a Markdown table.
pub fn cells(line: &str) -> Option<Vec<&str>> {
    let row = line.trim().strip_prefix('|')?;
    Some(
        row.strip_suffix('|').unwrap_or(row).split('|').map(|cell| cell.trim().trim_matches(['*', ':', ' '])).collect(),
    )
}

/// `Name: value` in any markup, or a table's row of two cells.
pub fn pair(line: &str) -> Option<(&str, &str)> {
    match cells(line).as_deref() {
        Some([name, value]) => Some((*name, *value)).filter(|_| name.starts_with(char::is_alphabetic)),
        Some(_) => None,
        None => FieldLine::parse(line).map(|field| (field.name, field.value)),
    }
}

/// A name in lower case, with one space between its words.
pub fn key(name: &str) -> String {
    lines::one_line(&name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), " "))
}

/// Whether a name of ASCII words, one mark apart, has this [`key`]. It is asked many times of every line.
pub fn has_key(name: &str, key: &str) -> bool {
    let plain = |byte: u8| if byte.is_ascii_alphanumeric() { byte.to_ascii_lowercase() } else { b' ' };
    name.len() == key.len() && name.bytes().map(plain).eq(key.bytes())
}

/// A text on one line, or if it is long its first sentence or first words.
pub fn start_of(text: &str) -> String {
    let text = lines::one_line(text);
    let Some((limit, _)) = text.char_indices().nth(TITLE_CHARS) else { return text };
    let start = &text[..limit];
    match start.match_indices(['.', '?', '!']).find(|(at, _)| *at > 20 && text[at + 1..].starts_with(' ')) {
        Some((at, _)) => start[..=at].to_owned(),
        None => format!("{}…", start.rsplit_once(' ').map_or(start, |(words, _)| words)),
    }
}

/// The first date in `text`, unless day and month could be either way round.
pub fn date(text: &str) -> Option<String> {
    const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
    static DATE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"\b(?:([0-9]{4})([0-9]{2})([0-9]{2})|([0-9]{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?([-/. ]+)([0-9]{1,2}|[a-z]{3,9})(?:st|nd|rd|th)?[-/., ]+([0-9]{1,4}))",
        )
    });
    let month = |word: &str| MONTHS.iter().zip(1u32..).find(|(name, _)| word.starts_with(**name)).map(|(_, n)| n);
    let text = text.chars().take(200).collect::<String>().to_lowercase();
    let mut starts = text.char_indices().map(|(at, _)| at).take(80);
    starts.find_map(|at| {
        let found = DATE.captures_at(&text, at)?;
        let parts = if found.get(1).is_some() { [1, 2, 3] } else { [4, 6, 7] }.map(|at| &found[at]);
        let is_dotted = found.get(5).is_some_and(|mark| mark.as_str() == ".");
        let (year, month, day) = match parts.map(|part| part.parse::<u32>().ok()) {
            [Some(year @ 1900..), number, Some(day)] => (year, number.or(month(parts[1]))?, day),
            [None, Some(day), Some(year @ 1900..)] => (year, month(parts[0])?, day),
            [Some(day), None, Some(year @ 1900..)] => (year, month(parts[1])?, day),
            [Some(one), Some(other), Some(year @ 1900..)] if one > 12 || one == other || is_dotted => {
                (year, other, one)
            }
            [Some(one), Some(other @ 13..), Some(year @ 1900..)] => (year, one, other),
            _ => return None,
        };
        Some(format!("{year}-{month:02}-{day:02}")).filter(|date| is_date(date))
    })
}

/// Text as the strict reader needs it below a heading of level `outer`: its headings deeper, none of
/// them an entry's, and no fence or comment left open.
pub fn nested(text: &str, outer: u8) -> String {
    let mut scanner = Scanner::default();
    let kinds: Vec<Line<'_>> = text.split('\n').map(|line| scanner.classify(line)).collect();
    let levels =
        kinds.iter().filter_map(|kind| if let Line::Heading { level, .. } = kind { Some(*level) } else { None });
    let shift = (outer + 1).saturating_sub(levels.min().unwrap_or(6));
    let (mut out, mut closer) = (Vec::new(), String::new());
    for (line, kind) in text.split('\n').zip(kinds) {
        out.push(match kind {
            Line::Heading { level, text } => {
                let is_entry = text.split_once(": ").is_some_and(|(id, _)| EntryId::parse(id).is_some());
                let text = if is_entry { format!("**{text}**") } else { text.to_owned() };
                format!("{} {text}", "#".repeat((level + shift).min(6).into()))
            }
            Line::FenceOpen(_) => {
                let marks = line.trim_start();
                closer = marks.chars().take_while(|c| marks.starts_with(*c)).collect();
                line.to_owned()
            }
            _ => line.to_owned(),
        });
    }
    out.extend(scanner.unclosed().map(|_| if scanner.is_in_comment() { "-->".to_owned() } else { closer }));
    lines::trim_blank(&out.join("\n")).to_owned()
}

/// What the lenient reader makes of a block, if it has no complaint and finds just one.
fn reread(markdown: &str) -> Option<DraftBlock> {
    let mut draft = Draft::read_body(markdown);
    draft.blocks.pop().filter(|_| draft.blocks.is_empty() && draft.problems.is_empty())
}

fn reads_back(entry: &Entry, fields: &[Field], prose: &str) -> bool {
    let (id, title, links) = (entry.id.clone(), "T".to_owned(), Vec::new());
    let bare = Entry { id, title, fields: fields.to_vec(), links, prose: prose.to_owned().into(), ..*entry };
    matches!(reread(&bare.markdown()), Some(DraftBlock::Entry(read))
        if read.fields == fields && read.prose == prose && read.links.is_empty())
}

fn shielded(text: &str) -> String {
    let defuse = |line: &str| if line.trim_end() == verbatim::CLOSE { format!(" {line}") } else { line.to_owned() };
    let lines: Vec<String> = text.split('\n').map(defuse).collect();
    format!("{}\n{}\n{}", verbatim::OPEN, lines.join("\n"), verbatim::CLOSE)
}

/// An entry that reads the same when it is sealed, resumed or promoted. A field that would be
/// misread becomes an `x-` field or prose, and prose that would be is marked as verbatim.
pub fn settled(entry: Entry) -> Entry {
    let (mut fields, mut prose) = (Vec::new(), Vec::new());
    let is_misplaced = |field: &Field| {
        field.name == ORIGIN && entry.id.session_name().is_some() && EntryId::parse(&field.value).is_some()
    };
    // Trying fields one by one reads them all again each time.
    let are_fine = !entry.fields.iter().any(is_misplaced) && reads_back(&entry, &entry.fields, "");
    for (at, field) in entry.fields.iter().enumerate() {
        let own = Field::new(&format!("x-{}", key(&field.name).replace(' ', "-")), field.value.as_str());
        let fits = |field: &Field| {
            are_fine
                || (at < FIELDS_TRIED
                    && !is_misplaced(field)
                    && reads_back(&entry, &[&fields, &[field.clone()][..]].concat(), ""))
        };
        match [field.clone(), own].into_iter().find(fits) {
            Some(field) => fields.push(field),
            None => prose.push(format!("{}: {}", field.name, field.value)),
        }
    }
    prose.push(entry.prose.to_string());
    let mut prose = nested(&prose.join("\n\n"), entry.level);
    if !reads_back(&entry, &fields, &prose) {
        prose = shielded(&prose);
    }
    Entry {
        line: entry.line,
        ..Entry::new(entry.id, entry.level, settled_title(&entry.title), fields, entry.links, prose)
    }
}

/// A draft's heading sheds spaces and marks at its ends.
fn settled_title(title: &str) -> String {
    let read = |title: &str| match reread(&format!("# DEC-1: {title}")) {
        Some(DraftBlock::Entry(entry)) => entry.title,
        _ => "Untitled".to_owned(),
    };
    let once = read(title);
    if once == title || read(&once) == once {
        once
    } else {
        read(once.trim_end_matches(|c: char| c == '#' || c.is_whitespace()))
    }
}

/// A link that reads the same when it is resumed. A draft takes an ID or a path in a remark for a link of its own.
pub fn settled_link(link: &Link) -> Link {
    let reads_back = |link: &Link| {
        let is_same = |read: &TypedLink| {
            read.gloss == link.gloss
                && match (&read.reference, &link.target) {
                    (Reference::Text(text, _), Target::Source(source)) => *text == **source,
                    (_, target) => !matches!(target, Target::Source(_)),
                }
        };
        matches!(reread(&format!("# DEC-1: T\n- Related: {}", link.markdown())), Some(DraftBlock::Entry(read))
            if matches!(&read.links[..], [only] if is_same(only)))
    };
    let plain = |gloss: &String| lines::one_line(&gloss.replace('-', "\u{2011}"));
    let worded = |gloss: &String| start_of(&key(gloss)).replace(' ', "\u{a0}");
    let glosses = [link.gloss.clone(), link.gloss.as_ref().map(plain), link.gloss.as_ref().map(worded), None];
    glosses.into_iter().map(|gloss| Link { gloss, ..link.clone() }).find(reads_back).unwrap_or_else(|| {
        let text = format!("{} (as text)", start_of(&link.target.to_string()));
        Link::new(link.kind, Target::Source(text.trim_start().into()))
    })
}

/// The same for a section. `text` holds no headings.
pub fn section(title: &str, text: &str) -> Block {
    let is_plain = |section: &Section| matches!(reread(&Block::Section(section.clone()).markdown()), Some(DraftBlock::Section(read)) if read == *section);
    let mut section = Section { level: 2, title: lines::one_line(title), text: "Text".to_owned() };
    if is_plain(&section) && !section.title.is_empty() {
        section.text = nested(text, 2);
    } else {
        section.text = nested(&format!("{title}\n\n{text}"), 2);
        "Notes".clone_into(&mut section.title);
    }
    if !section.text.is_empty() && !is_plain(&section) {
        section.text = shielded(&section.text);
    }
    Block::Section(section)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dates_are_read_unless_they_are_ambiguous() {
        let same = [
            "2021-03-14T10:00",
            "on 2021/3/14",
            "14 March 2021",
            "Mar 14th, 2021",
            "14/03/2021",
            "3/14/2021",
            "20210314-x",
        ];
        for text in same {
            assert_eq!(date(text).as_deref(), Some("2021-03-14"), "{text}");
        }
        assert_eq!(date("04.03.2021").as_deref(), Some("2021-03-04"));
        for text in ["03/04/2021", "YYYY-MM-DD", "2021-13-40", "0001-use-2-queues"] {
            assert_eq!(date(text), None, "{text}");
        }
    }
}
