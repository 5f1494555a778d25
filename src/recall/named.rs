//! The imported records that some text names, as in `see ADR-12`.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

use super::sessions;
use crate::provenance::Graph;
use crate::record::id::EntryId;

/// The series whose records go by a number. The first is also that of a log that names none.
const SERIES: [&str; 12] = ["adr", "pep", "rfc", "rfd", "kep", "kip", "eip", "bip", "jep", "sip", "aip", "proposal"];
const ENDINGS: [&str; 7] = ["md", "markdown", "mdx", "rst", "adoc", "asciidoc", "txt"];
/// How many lines a header may have.
const HEADER: usize = 20;

static NUMBERED: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = format!(r"(?i-u)(?:\b|_)({}|decision)s?[-_ #:/]{{0,3}}([0-9]{{1,6}})(?:\b|_)", SERIES.join("|"));
    Regex::new(&pattern).expect("the pattern is a constant")
});
static DOCUMENT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(&format!(r"[\w./-]+\.(?:{})\b(?:#[\w-]+)?", ENDINGS.join("|"))).expect("the pattern is a constant")
});

/// A series and a number in it.
type Number = (String, u32);

/// Each with where it starts, and its spelling.
fn numbers(text: &str) -> impl Iterator<Item = (Number, usize, &str)> {
    NUMBERED.captures_iter(text).filter_map(|found| {
        let series = found[1].to_ascii_lowercase().replace("decision", SERIES[0]);
        let (start, end) = (found.get(1)?.start(), found.get(2)?.end());
        Some(((series, found[2].parse().ok()?), start, &text[start..end]))
    })
}

/// The number that a name begins with, and the rest of it.
fn leading(name: &str) -> Option<(Number, &str)> {
    let (number, start, words) = numbers(name).next()?;
    (!name[..start].contains(char::is_alphanumeric)).then(|| (number, &name[start + words.len()..]))
}

/// The number of `ADR-12: Title`. A title such as `RFC 7807 for errors` has none.
fn title_number(title: &str) -> Option<Number> {
    let is_label =
        |(number, rest): &(Number, &str)| number.0 == SERIES[0] || !rest.trim_start().starts_with(char::is_alphabetic);
    leading(title).filter(is_label).map(|(number, _)| number)
}

/// The number of a record, by its title or its file. A bare one is in the series that its path names.
fn record_number(path: &str, title: &str) -> Option<Number> {
    let is_own = |name: &&str| !["readme.", "index."].iter().any(|common| name.to_lowercase().starts_with(common));
    let name = path.rsplit('/').find(is_own)?;
    let bare = |text: &str| {
        let (digits, rest) = text.split_at(text.find(|c: char| !c.is_ascii_digit())?);
        let is_date = rest
            .strip_prefix('-')
            .is_some_and(|rest| digits.len() == 4 && rest.get(2..3) == Some("-") && rest.starts_with(['0', '1']));
        let mut words = path[..path.rfind(name)?].rsplit(|c: char| !c.is_alphabetic()).map(str::to_lowercase);
        let series = words.find_map(|word| SERIES.into_iter().find(|series| *series == word.trim_end_matches('s')));
        Some((series.unwrap_or(SERIES[0]).to_owned(), digits.parse().ok().filter(|_| !is_date)?))
    };
    title_number(title)
        .or_else(|| Some(leading(name)?.0))
        .or_else(|| bare(name))
        .or_else(|| bare(title.trim_start_matches(['#', '['])))
}

/// The number in a header such as `PEP: 8` or `id: ADR-12`, which an import keeps at the top of the prose.
fn header_number(prose: &str) -> Option<Number> {
    prose.lines().take(HEADER).find_map(|line| {
        let (key, value) = line.trim_start_matches(['-', ':', ' ']).split_once(':')?;
        let (number, rest) = leading(if key.eq_ignore_ascii_case("id") { value } else { line })?;
        (!key.contains(|c: char| c.is_ascii_digit()) && !rest.contains(char::is_alphanumeric)).then_some(number)
    })
}

/// Whether a path as a comment spells it, from any folder or as an address, leads to `source`.
fn leads_to(spelled: &str, source: &str) -> bool {
    let spelled = spelled.trim_start_matches(['.', '/']);
    let ends_in =
        |long: &str, short: &str| long.strip_suffix(short).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'));
    ends_in(source, spelled) || (spelled.contains("/blob/") && ends_in(spelled, source))
}

/// The entries that `text` names, each with the words that name it. `path` is where the text stands.
pub fn entries(graph: &Graph<'_>, path: &str, text: &str) -> Vec<(EntryId, String)> {
    let numbers: Vec<_> = numbers(text).collect();
    // The pattern is slow to compile, and most text names no document.
    let has_path = text.split('.').skip(1).any(|rest| ENDINGS.iter().any(|ending| rest.starts_with(ending)));
    let paths: Vec<&str> = if has_path { DOCUMENT.find_iter(text).map(|it| it.as_str()).collect() } else { Vec::new() };
    if numbers.is_empty() && paths.is_empty() {
        return Vec::new();
    }
    let heads = sessions::rows(graph).into_iter().map(|row| row.head);
    let heads: Vec<_> = heads.filter(|head| head.front.imported.is_some()).collect();
    let imported = heads.iter().filter_map(|head| Some((split(head.front.source.as_ref()?), head)));
    let imported: Vec<_> = imported.filter(|((file, _), _)| *file != path).collect();
    let spelling =
        |own: Option<Number>| numbers.iter().find(|(number, ..)| Some(number) == own.as_ref()).map(|it| it.2);
    let (mut found, mut narrowed) = (Vec::new(), HashSet::new());
    for ((file, part), record) in &imported {
        let own = record_number(file, &record.front.focus).or_else(|| header_number(&record.entries().next()?.prose));
        let is_it = |spelled: &&str| !part.is_empty() && split(spelled).1 == *part && leads_to(split(spelled).0, file);
        let whole = spelling(own).or_else(|| paths.iter().copied().find(is_it));
        for entry in record.entries() {
            if let Some(words) = spelling(title_number(&entry.title)).or(whole) {
                found.push((entry.id.clone(), words.to_owned()));
                narrowed.insert(file);
            }
        }
    }
    // The path of a file of many decisions means them all, unless a number or an anchor has picked one.
    for ((file, _), record) in imported.iter().filter(|((file, _), _)| !narrowed.contains(file)) {
        if let Some(words) = paths.iter().find(|spelled| leads_to(split(spelled).0, file)) {
            found.extend(record.entries().map(|entry| (entry.id.clone(), (*words).to_owned())));
        }
    }
    found
}

/// A path and its anchor.
fn split(place: &str) -> (&str, &str) {
    place.split_once('#').unwrap_or((place, ""))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_is_read_however_it_is_spelled() {
        for text in ["see ADR-12.", "(adr-0012)", "ADR 12", "ADR#12", "ADR012", "docs/adr/0012-x", "per decision 12"] {
            assert_eq!(numbers(text).next().map(|found| found.0), Some(("adr".to_owned(), 12)), "{text}");
        }
        for text in ["quadr 12", "adr 12b", "ADR-", "padre12"] {
            assert!(numbers(text).next().is_none(), "{text}");
        }
    }

    #[test]
    fn a_header_gives_a_number_and_a_mention_does_not() {
        assert_eq!(header_number("```\nPEP: 8\nTitle: Style"), Some(("pep".to_owned(), 8)));
        assert_eq!(header_number("id: \"ADR-41\""), Some(("adr".to_owned(), 41)));
        assert_eq!(header_number("Related: ADR-3\n- ADR-4:\nDecision: 5 workers"), None);
    }

    #[test]
    fn a_record_has_the_series_of_its_title_its_name_or_its_folder() {
        for (path, title, series, number) in [
            ("docs/pep-0008.rst", "Style", "pep", 8),
            ("rfcs/text/0012-x.md", "X", "rfc", 12),
            ("keps/0012-x/README.md", "X", "kep", 12),
            ("doc/architecture/decisions/0012-x.md", "12. X", "adr", 12),
            ("0003-use-rfc-7807.md", "RFC 7807 for errors", "adr", 3),
            ("DECISIONS.md", "ADR-12: X", "adr", 12),
            ("adr/2021-03-04-x.md", "12. X", "adr", 12),
        ] {
            assert_eq!(record_number(path, title), Some((series.to_owned(), number)), "{path}");
        }
    }
}
