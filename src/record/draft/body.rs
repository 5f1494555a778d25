//! Cuts a draft's body at its headings, and tells entries from sections.

use std::collections::HashSet;

use super::fields::{self, Piece, unbullet};
use super::names::{self, DASHES, Name};
use super::{DraftBlock, DraftEntry, Numbered, cascade};
use crate::record::lines::{self, Line, Scanner};
use crate::record::vocabulary::Kind;
use crate::record::{Problem, Section, seal};

/// Comments that begin like this are the template's guidance, and are not sealed.
const GUIDANCE: &str = "<!-- cera:";

/// Numbers the lines, leaving out a code fence around the whole draft and a copied seal.
pub fn unwrap(text: &str) -> Vec<Numbered<'_>> {
    let text = seal::split(text).map_or(text, |(body, _)| body);
    let all: Vec<Numbered<'_>> = (1..).zip(text.split('\n')).collect();
    let filled = |line: &Numbered<'_>| !line.1.trim().is_empty();
    let (Some(first), Some(last)) = (all.iter().position(filled), all.iter().rposition(filled)) else { return all };
    let mut scanner = Scanner::default();
    let fenced = matches!(scanner.classify(all[first].1), Line::FenceOpen(_));
    if fenced && first < last && scanner.classify(all[last].1) == Line::FenceClose {
        all[first + 1..last].to_vec()
    } else {
        all
    }
}

enum Opening<'a> {
    Section(&'a str),
    Entry(Name, String),
    Change(&'a str),
}

struct Chunk<'a> {
    opening: Opening<'a>,
    level: u8,
    line: usize,
    body: Vec<Numbered<'a>>,
}

pub fn read(lines: &[Numbered<'_>], problems: &mut Vec<Problem>) -> Vec<DraftBlock> {
    let chunks = cut(lines, problems);
    let defined: HashSet<&Name> = chunks
        .iter()
        .filter_map(|chunk| if let Opening::Entry(name, _) = &chunk.opening { Some(name) } else { None })
        .collect();
    let mut blocks = Vec::new();
    for Chunk { opening, level, line, body } in &chunks {
        let (level, line) = (*level, *line);
        if !matches!(opening, Opening::Change(_)) {
            problems.extend(unmarked_headings(body, &defined));
        }
        match opening {
            Opening::Entry(name, title) => {
                let (name, title) = (name.clone(), title.clone());
                let mut entry = DraftEntry {
                    name,
                    level,
                    title,
                    fields: Vec::new(),
                    links: Vec::new(),
                    prose: String::new(),
                    line,
                };
                fields::read(&mut entry, body, problems);
                blocks.push(DraftBlock::Entry(entry));
            }
            Opening::Change(premise) => {
                blocks.extend(cascade::read(level, premise, line, body, problems).map(DraftBlock::Change));
            }
            Opening::Section(title) => blocks.push(DraftBlock::Section(section(level, title, body, problems))),
        }
    }
    drop_empty_sections(blocks)
}

fn cut<'a>(lines: &[Numbered<'a>], problems: &mut Vec<Problem>) -> Vec<Chunk<'a>> {
    let mut chunks = Vec::new();
    let mut open = Chunk { opening: Opening::Section(""), level: 0, line: 1, body: Vec::new() };
    let mut scanner = Scanner::default();
    let (mut opened_at, mut in_guidance, mut cascade_level) = (0, false, None);
    for (at, &(number, line)) in lines.iter().enumerate() {
        if scanner.unclosed().is_none() {
            opened_at = number;
            in_guidance = line.trim_start().starts_with(GUIDANCE);
        }
        let kind = scanner.classify(line);
        if in_guidance {
            let tail = line.split_once("-->").map_or("", |(_, tail)| tail.trim());
            open.body.extend((!tail.is_empty()).then_some((number, tail)));
            continue;
        }
        let in_entry = matches!(open.opening, Opening::Entry(..));
        let next = match kind {
            Line::Heading { level, text } => {
                cascade_level = cascade_level.filter(|outer| level > *outer);
                let nested = in_entry && level > open.level;
                let below = &lines[at + 1..];
                let below = &below[..below.iter().take_while(|(_, line)| !line.starts_with('#')).count()];
                let change = cascade::changed_premise(text)
                    .filter(|_| cascade_level.is_some() || cascade::holds_assessment(below).is_some());
                match (entry_heading(text, nested, number, problems), change) {
                    (Some((name, title)), _) => Some((Opening::Entry(name, title), level)),
                    (None, Some(premise)) => Some((Opening::Change(premise), if nested { open.level } else { level })),
                    (None, None) if nested => None,
                    (None, None) => {
                        cascade_level = cascade_level.or(is_cascade(text).then_some(level));
                        Some((Opening::Section(text), level))
                    }
                }
            }
            Line::Text if !in_entry => cascade_level
                .zip(cascade::changed_premise(line))
                .map(|(outer, premise)| (Opening::Change(premise), (outer + 1).min(6))),
            _ => None,
        };
        if kind == Line::Text && ["<<<<<<< ", ">>>>>>> "].iter().any(|marker| line.starts_with(marker)) {
            let hint = "keep the wording that is right, or both under different numbers, and delete the marker lines";
            problems.push(Problem::new(number, "a conflict marker is left in the draft", hint));
        }
        match next {
            Some((opening, level)) => {
                chunks.push(std::mem::replace(&mut open, Chunk { opening, level, line: number, body: Vec::new() }));
            }
            None => open.body.push((number, line)),
        }
    }
    if let Some(what) = scanner.unclosed() {
        let message = format!("this {what} is never closed, so it would swallow the rest of the draft");
        problems.push(Problem::new(
            opened_at,
            message,
            if what == "comment" { "close it with `-->`" } else { "close it with a line of the same marks" },
        ));
    }
    chunks.push(open);
    chunks
}

fn is_cascade(title: &str) -> bool {
    title.trim_start_matches(|c: char| !c.is_alphabetic()).to_ascii_lowercase().starts_with("cascade")
}

/// Reads `KIND-n: title`. `nested` says that the heading could be part of an entry's prose.
fn entry_heading(text: &str, nested: bool, line: usize, problems: &mut Vec<Problem>) -> Option<(Name, String)> {
    let text = unbullet(text).0;
    let label = text.split([':', '：']).next().unwrap_or(text).trim_matches(|c| " *_`[]".contains(c));
    // `#### Step 1: install it` below an entry is a step of a recipe, not of the reasoning.
    if nested && label.split_once(' ').is_some_and(|(word, _)| !word.contains(DASHES) && word != word.to_uppercase()) {
        return None;
    }
    let Some((name, rest)) = Name::leading(text) else {
        let unnumbered =
            Kind::from_prefix(label.trim_end_matches(['-', 'n', 'N', '?', '0'])).or(Kind::from_prefix(label));
        let meant = names::near_miss(label).or(unnumbered.map(|kind| format!("{kind}-1")));
        if let Some(meant) = meant {
            let hint = format!("write it as `{meant}: title`, or reword it if it is no entry");
            problems.push(Problem::new(line, format!("the heading `{label}` is nearly that of an entry"), hint));
        }
        return None;
    };
    let title = rest.trim_start().trim_start_matches([':', '：', '.', ')']).trim_start();
    let title = title.strip_prefix(DASHES).filter(|rest| rest.starts_with(' ') && !text.contains(':')).unwrap_or(title);
    let title = title.trim_end_matches('#').strip_suffix(' ').unwrap_or(title).trim();
    // Bold around the ID, or around the whole heading, is not part of the title.
    let bold = text.starts_with("**") && title.matches("**").count() % 2 == 1;
    let title = if bold { title.strip_prefix("**").or(title.strip_suffix("**")).unwrap_or(title) } else { title };
    let title = lines::one_line(title);
    if title.is_empty() {
        problems.push(Problem::new(line, format!("{name} has no title"), format!("write `{name}: what it says`")));
    }
    Some((name, title))
}

/// Finds lines that open an entry without being headings, such as `**DEC-1: title**`.
fn unmarked_headings(body: &[Numbered<'_>], defined: &HashSet<&Name>) -> Vec<Problem> {
    let (mut scanner, mut problems, mut after_blank) = (Scanner::default(), Vec::new(), true);
    for &(number, line) in body {
        let is_text = scanner.classify(line) == Line::Text;
        let starts_block = std::mem::replace(&mut after_blank, line.trim().is_empty()) || line.starts_with(['#', '*']);
        let text = unbullet(line).0.trim_start_matches(['#', '\u{a0}']);
        let Some((name, rest)) = Name::leading(text).filter(|_| is_text && starts_block) else { continue };
        let marked = line.trim_start().starts_with('#');
        let is_new = match &name {
            Name::Local(..) => {
                !defined.contains(&name) && (marked || names::id_within(text).is_some_and(|id| text.find(id) < Some(4)))
            }
            Name::Full(_) => marked,
        };
        if is_new && (marked || rest.starts_with(':')) {
            let hint = format!("begin the line with `### ` to make it an entry: `### {name}: title`");
            problems.push(Problem::new(
                number,
                format!("{name} is not a heading, so it would not count as an entry"),
                hint,
            ));
        }
    }
    problems
}

fn section(level: u8, title: &str, body: &[Numbered<'_>], problems: &mut Vec<Problem>) -> Section {
    for piece in fields::late_links(body, problems) {
        if let Piece::Links(links) = piece
            && let Some(link) = links.first()
        {
            let hint = "move it below a heading such as `### DEC-1: title`, or reword the line";
            problems.push(Problem::new(link.line, format!("`{}` stands outside any entry", link.kind.field()), hint));
        }
    }
    if let Some(line) = cascade::holds_assessment(body) {
        let hint = "put it below a heading that names the changed premise: `### Change: DEC-1`";
        problems.push(Problem::new(line, "this assessment does not say which change it answers", hint));
    }
    let text = body.iter().map(|line| line.1).collect::<Vec<_>>().join("\n");
    Section { level, title: title.to_owned(), text: lines::trim_blank(&text).to_owned() }
}

/// Drops the template's headings that have nothing below them.
fn drop_empty_sections(blocks: Vec<DraftBlock>) -> Vec<DraftBlock> {
    let level = |block: &DraftBlock| match block {
        DraftBlock::Section(section) => section.level,
        DraftBlock::Entry(entry) => entry.level,
        DraftBlock::Change(change) => change.level,
    };
    let mut kept: Vec<DraftBlock> = Vec::new();
    for block in blocks.into_iter().rev() {
        let is_unused = matches!(&block, DraftBlock::Section(section) if section.text.is_empty()
            && (section.level == 0 || super::TEMPLATE.contains(&format!("\n## {}\n", section.title)))
            && (section.level == 0 || kept.last().is_none_or(|next| level(next) <= section.level)));
        if !is_unused {
            kept.push(block);
        }
    }
    kept.reverse();
    kept
}
