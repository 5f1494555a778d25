//! Sorts the lines below an entry's heading into fields, links and prose.

use super::links::{self, TypedLink, means_nothing};
use super::names::{self, Name};
use super::{DraftEntry, MAX_LINKS, Numbered};
use crate::record::entry::Field;
use crate::record::lines::{self, Line, Scanner};
use crate::record::vocabulary::{
    ATTRIBUTION, Attribution, CONFIDENCE, Confidence, FIELDS, LinkType, ORIGIN, TAGS, WEIGHT, WITHDRAWN, Weight,
};
use crate::record::{Problem, suggest};

/// Other names that can mean only one link.
const SYNONYMS: &[(LinkType, &[&str])] = &[
    (
        LinkType::DerivesFrom,
        &[
            "derived from",
            "derive from",
            "derives",
            "depends on",
            "depends upon",
            "dependent on",
            "based on",
            "rests on",
            "relies on",
            "builds on",
            "follows from",
            "premise",
            "premises",
        ],
    ),
    (LinkType::Affects, &["affect", "affected entries"]),
    (LinkType::Supersedes, &["supersede", "supercedes", "replaces", "obsoletes"]),
    (LinkType::Resolves, &["resolve", "answers"]),
    (LinkType::Retracts, &["retract"]),
    (LinkType::Related, &["related to", "relates to", "related entries", "see also"]),
];

/// Names for a link seen from its other end.
const REVERSED: &[(&str, LinkType)] = &[
    ("superseded by", LinkType::Supersedes),
    ("replaced by", LinkType::Supersedes),
    ("resolved by", LinkType::Resolves),
    ("retracted by", LinkType::Retracts),
    ("challenged by", LinkType::Challenges),
    ("affected by", LinkType::Affects),
];

/// A line of the form `Name: value`.
#[derive(Clone, Copy)]
pub struct FieldLine<'a> {
    pub name: &'a str,
    pub value: &'a str,
    indent: usize,
    bulleted: bool,
}

/// Takes a list marker off a line, and says whether it had one.
pub fn unbullet(line: &str) -> (&str, bool) {
    let text = line.trim_start();
    let numbered = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let rest = if numbered.len() < text.len() {
        numbered.strip_prefix(['.', ')'])
    } else {
        text.strip_prefix(['-', '*', '+', '•', '–', '—', '→'])
    };
    rest.filter(|rest| rest.is_empty() || rest.starts_with(char::is_whitespace))
        .map_or((text, false), |rest| (rest.trim_start(), true))
}

pub fn indent(line: &str) -> usize {
    line.chars().take_while(|c| c.is_whitespace()).map(|c| if c == '\t' { 4 } else { 1 }).sum()
}

impl<'a> FieldLine<'a> {
    pub fn parse(line: &'a str) -> Option<Self> {
        let (text, bulleted) = unbullet(line);
        let (marked, rest) = text.split_once([':', '：'])?;
        let name = marked.trim_matches(|c: char| c.is_whitespace() || "*_`".contains(c));
        // In `**Name:** value` the closing marks come after the colon.
        let marks = &marked[..marked.len() - marked.trim_start_matches(['*', '_', '`']).len()];
        let rest = if marked.trim_end().ends_with(marks) { rest } else { rest.strip_prefix(marks).unwrap_or(rest) };
        let plausible = name.starts_with(char::is_alphabetic)
            && name.chars().count() <= 40
            && name.split_whitespace().count() <= 4
            && name.chars().all(|c| c.is_alphanumeric() || c.is_whitespace() || "-_/".contains(c));
        let spaced = rest.is_empty() || rest.starts_with(char::is_whitespace) || text.contains('：');
        let field = Self { name, value: rest.trim(), indent: indent(line), bulleted };
        (plausible && (spaced || field.is_known())).then_some(field)
    }

    fn key(&self) -> String {
        key(self.name)
    }

    pub fn link(&self) -> Option<LinkType> {
        let name = self.key().replace(' ', "");
        let is = |other: &str| key(other).replace(' ', "") == name;
        let exact = LinkType::ALL.iter().copied().find(|link| is(link.field()));
        exact.or_else(|| SYNONYMS.iter().find(|(_, names)| names.iter().any(|other| is(other))).map(|(link, _)| *link))
    }

    fn canonical(&self) -> Option<&'static str> {
        let name = self.key();
        FIELDS.iter().copied().find(|field| key(field) == name)
    }

    fn is_known(&self) -> bool {
        self.link().is_some() || self.canonical().is_some()
    }

    /// The problem with this line if it was meant as a link under a name that is none.
    fn miscalled(&self, value: &str, line: usize, among_fields: bool) -> Option<Problem> {
        let (name, key) = (self.name, self.key());
        if self.is_known() || key.starts_with("x ") || means_nothing(value) {
            return None;
        }
        let names_something = names_entry_or_path(value);
        if let Some((_, link)) = REVERSED.iter().find(|(reversed, _)| *reversed == key && names_something) {
            let hint = format!("write `{}:` on the other entry, naming this one", link.field());
            return Some(Problem::new(line, format!("`{name}` is not a link field"), hint));
        }
        let spellings = LinkType::ALL.iter().map(|link| link.field()).chain(SYNONYMS[0].1[..9].iter().copied());
        let near = suggest::nearest(&key, if key.len() > 8 { 2 } else { 1 }, spellings);
        let hint = match near {
            Some(near) if names_something || among_fields => format!("did you mean `{near}`?"),
            None if among_fields && names_something && (Name::leading(value).is_some() || is_weak_synonym(&key)) => {
                format!(
                    "use Derives from, Affects, Challenges, Supersedes, Resolves, Retracts or Related; \
                 or call the field `x-{key}` to keep it as text"
                )
            }
            _ if names_something && is_weak_synonym(&key) => "write `Derives from:`, or reword the line".to_owned(),
            _ => return None,
        };
        Some(Problem::new(line, format!("`{name}` is not a link field, so this would not count as a link"), hint))
    }
}

/// Names that suggest a link, but that also have their uses as plain text.
fn is_weak_synonym(key: &str) -> bool {
    [
        "requires",
        "depends",
        "dependencies",
        "assumes",
        "source",
        "sources",
        "evidence",
        "basis",
        "cites",
        "references",
        "contradicts",
        "invalidates",
        "overrides",
        "overturns",
        "impacts",
        "closes",
        "links",
        "supported by",
    ]
    .contains(&key)
}

fn key(name: &str) -> String {
    lines::one_line(&name.to_lowercase().replace(|c: char| c == '-' || c == '_' || c.is_whitespace(), " "))
}

/// Whether a value holds an item that is an entry or a path, or a slip for an entry.
pub fn names_entry_or_path(value: &str) -> bool {
    let mut problems = Vec::new();
    let found = links::read(LinkType::Related, value, 0, &mut problems);
    !problems.is_empty() || found.iter().any(|link| link.reference.is_entry_or_path())
}

/// Gathers the value of the field at `lines[0]`. Returns it and the number of lines it takes.
/// Sub-bullets are kept apart by newlines.
pub fn gather(field: &FieldLine<'_>, lines: &[Numbered<'_>]) -> (String, usize) {
    let is_list = field.link().is_some() || field.canonical() == Some(TAGS);
    let is_word = matches!(field.canonical(), Some(WEIGHT | CONFIDENCE | ATTRIBUTION | ORIGIN));
    let (mut value, mut taken) = (field.value.to_owned(), 1);
    while let Some(skipped) = lines[taken..].iter().position(|(_, line)| !line.trim().is_empty()) {
        let line = lines[taken + skipped].1;
        let (text, bulleted) = unbullet(line);
        let deeper = indent(line) > field.indent;
        let next = FieldLine::parse(line).filter(|_| Name::leading(text).is_none());
        // Below `Name:` alone, an item may stand level with a name that has no bullet.
        let sub_bullet = bulleted && (deeper || (field.value.is_empty() && !field.bulleted && next.is_none()));
        let unfinished = value.is_empty() || value.ends_with([',', ';']);
        let continues = if Scanner::default().classify(line) != Line::Text
            || next.is_some_and(|next| next.link().is_some() || (next.is_known() && (bulleted || !deeper)))
        {
            false
        } else if sub_bullet || bulleted || skipped > 0 {
            sub_bullet
        } else if deeper || next.is_some() {
            deeper
        } else if is_list {
            let starts_sentence = text.starts_with(char::is_uppercase) && text.contains(' ') && !text.contains(',');
            unfinished || value.matches('"').count() % 2 == 1 || (!starts_sentence && Name::leading(text).is_some())
        } else {
            let ended = lines[taken - 1].1.chars().count() < 60 || value.ends_with(['.', '?', '!']);
            let field_follows =
                lines.get(taken + 1).is_some_and(|(_, line)| FieldLine::parse(line).is_some_and(|f| f.is_known()));
            unfinished || (!is_word && (field_follows || !(ended && text.starts_with(char::is_uppercase))))
        };
        if !continues {
            break;
        }
        let new_item = sub_bullet || (is_list && Name::leading(text).is_some());
        value.extend([if new_item { "\n" } else { " " }, text.trim_end()]);
        taken += skipped + 1;
    }
    (value.trim().to_owned(), taken)
}

/// Fills in an entry from the lines below its heading.
pub fn read(entry: &mut DraftEntry, mut lines: &[Numbered<'_>], problems: &mut Vec<Problem>) {
    let mut any = false;
    while let Some(blank) = lines.iter().position(|(_, line)| !line.trim().is_empty()) {
        let (number, line) = lines[blank];
        let Some(field) =
            FieldLine::parse(line).filter(|_| Name::parse(FieldLine::parse(line).map_or("", |f| f.name)).is_none())
        else {
            break;
        };
        let (value, taken) = gather(&field, &lines[blank..]);
        // After the fields and a blank line, `Note: ...` begins the prose.
        let is_prose = any && blank > 0 && !field.is_known();
        let is_lead_in = !field.is_known() && field.value.is_empty() && (!field.bulleted || value.is_empty());
        let is_sentence = any
            && blank > 0
            && !field.bulleted
            && field.link().is_some()
            && !names_entry_or_path(&value)
            && value.ends_with('.');
        if is_prose || is_lead_in || is_sentence {
            break;
        }
        problems.extend(field.miscalled(&value, number, true));
        add(entry, &field, &value, number, problems);
        any = true;
        lines = &lines[blank + taken..];
    }
    let mut prose = Vec::new();
    for piece in late_links(lines, problems) {
        match piece {
            Piece::Text(line) => prose.push(line),
            Piece::Links(found) => entry.links.extend(found),
            Piece::Withdrawn(line) => problems.push(Problem::new(
                line,
                "`Withdrawn` comes after the prose has begun, where it would not count",
                "move it up to the fields, just below the heading",
            )),
        }
    }
    lines::trim_blank(&prose.join("\n")).clone_into(&mut entry.prose);
    if entry.links.len() > MAX_LINKS {
        let message = format!("{} has more than the limit of {MAX_LINKS} links", entry.name);
        problems.push(Problem::new(entry.line, message, "group its premises under a few entries of their own"));
        entry.links.clear();
    }
}

pub enum Piece<'a> {
    Text(&'a str),
    Links(Vec<TypedLink>),
    Withdrawn(usize),
}

/// Picks out of prose the link fields that name an entry or a path.
pub fn late_links<'a>(lines: &[Numbered<'a>], problems: &mut Vec<Problem>) -> Vec<Piece<'a>> {
    let (mut scanner, mut pieces, mut at) = (Scanner::default(), Vec::new(), 0);
    while let Some(&(number, line)) = lines.get(at) {
        let is_text = scanner.classify(line) == Line::Text;
        let mut piece = (Piece::Text(line), 1);
        if let Some(field) = FieldLine::parse(line).filter(|_| is_text) {
            if let Some(kind) = field.link() {
                let (value, taken) = gather(&field, &lines[at..]);
                if names_entry_or_path(&value) {
                    piece = (Piece::Links(links::read(kind, &value, number, problems)), taken);
                }
            } else if field.canonical() == Some(WITHDRAWN) {
                pieces.push(Piece::Withdrawn(number));
            } else {
                problems.extend(field.miscalled(field.value, number, false));
            }
        } else if is_text {
            problems.extend(colon_missing(line, number));
        }
        pieces.push(piece.0);
        at += piece.1;
    }
    pieces
}

/// Catches `- Derives from DEC-1`, where only IDs follow the field's name.
fn colon_missing(line: &str, number: usize) -> Option<Problem> {
    let text = unbullet(line).0;
    let id = names::id_within(text)?;
    let (lead, rest) = text.split_at(text.find(id)?);
    let name = lead.trim_matches(|c: char| !c.is_alphabetic());
    let link = FieldLine { name, value: "", indent: 0, bulleted: false }.link()?;
    let only_ids = rest.split([',', ';', ' ']).all(|word| matches!(word, "" | "and") || Name::leading(word).is_some());
    // A lower-case start is the wrapped end of a sentence.
    (only_ids && (unbullet(line).1 || name.starts_with(char::is_uppercase))).then(|| {
        Problem::new(
            number,
            format!("`{name}` has no colon, so {id} would not count as a link"),
            format!("write `{}: {rest}`", link.field()),
        )
    })
}

fn add(entry: &mut DraftEntry, field: &FieldLine<'_>, value: &str, line: usize, problems: &mut Vec<Problem>) {
    if let Some(kind) = field.link() {
        return entry.links.extend(links::read(kind, value, line, problems));
    }
    let name = field.canonical().map_or_else(|| lines::one_line(field.name), str::to_owned);
    let word = value.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
    let checked = match name.as_str() {
        WITHDRAWN if value.is_empty() => Err("give the reason, as in `Withdrawn: the benchmark was wrong`".to_owned()),
        WITHDRAWN if means_nothing(value) || matches!(word.as_str(), "no" | "false") => return,
        WEIGHT | CONFIDENCE | ATTRIBUTION | TAGS if means_nothing(value) => return,
        _ if value.is_empty() => return,
        WEIGHT => word.parse::<Weight>().map(|word| word.to_string()),
        CONFIDENCE => word.parse::<Confidence>().map(|word| word.to_string()),
        ATTRIBUTION => attribution(&word).map(|word| word.to_string()),
        TAGS => Ok(tags(value).join(", ")),
        ORIGIN => Ok(Name::leading(value)
            .filter(|(_, rest)| rest.is_empty())
            .map_or_else(|| lines::one_line(value), |(name, _)| name.to_string())),
        _ => Ok(lines::one_line(&value.replace('\n', "; "))),
    };
    let once = matches!(name.as_str(), WEIGHT | CONFIDENCE | ATTRIBUTION | ORIGIN);
    match (checked, entry.fields.iter_mut().find(|other| other.name == name)) {
        (Err(hint), _) => problems.push(Problem::new(line, format!("`{value}` is not a value of {name}"), hint)),
        (Ok(value), Some(other)) if name == TAGS => other.value = format!("{}, {value}", other.value),
        (Ok(_), Some(_)) if once => problems.push(Problem::new(line, format!("{name} is given twice"), "keep one")),
        (Ok(value), _) => entry.fields.push(Field { name, value }),
    }
}

fn attribution(word: &str) -> Result<Attribution, String> {
    match word {
        "user" | "person" => Ok(Attribution::Human),
        "claude" | "assistant" | "model" | "agent" => Ok(Attribution::Ai),
        "both" | "joint" => Ok(Attribution::Collaborative),
        _ => word.parse(),
    }
}

pub fn tags(value: &str) -> Vec<String> {
    let tags = value
        .split([',', ';', '\n'])
        .map(|tag| lines::one_line(tag.trim_matches(|c| " []`\"'".contains(c)).trim_start_matches('#')));
    tags.filter(|tag| !tag.is_empty()).collect()
}
