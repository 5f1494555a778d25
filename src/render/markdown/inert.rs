//! Users' text in Markdown and Mermaid, where it must stay text.
//!
//! A backslash stops Markdown's own marks. Forges then look through the rendered text for mentions,
//! issue numbers, addresses, emoji and formulae, and skip only code, so such words go in code spans.

use std::fmt::Display;

use crate::render::page::{clipped, shown, without_commands};

/// Text on one line.
pub fn text(text: impl Display) -> String {
    let text = text.to_string();
    let words = text.split_whitespace().enumerate();
    words
        .map(|(at, word)| if is_live(word) { code(word) } else { escaped(word, at == 0) })
        .collect::<Vec<_>>()
        .join(" ")
}

/// The start of a text, on one line.
pub fn short(words: impl Display, most: usize) -> String {
    text(clipped(&words.to_string(), most))
}

fn is_live(word: &str) -> bool {
    let lower = word.to_lowercase();
    let is_reference = |pair: &[u8]| matches!(pair, [b'!' | b'%' | b'&' | b'~', next] if next.is_ascii_alphanumeric() || *next == b'"');
    word.contains(['@', '#', '$'])
        || word.matches(':').count() > 1
        || lower.contains("://")
        || lower.contains("www.")
        || lower.split("gh-").skip(1).any(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
        || word.as_bytes().windows(2).any(is_reference)
}

fn escaped(word: &str, is_first: bool) -> String {
    let mut out = String::new();
    // Only digits so far, at what may be the start of a line: a mark here could open a list or a rule.
    let mut is_opening = is_first;
    for c in shown(word).chars() {
        if "\\`*_[]{}<>&|~^".contains(c) || (is_opening && (if out.is_empty() { "-+=:/" } else { ".)" }).contains(c)) {
            out.push('\\');
        }
        is_opening &= c.is_ascii_digit();
        out.push(c);
    }
    out
}

fn ticks(text: &str, least: usize) -> String {
    "`".repeat(text.split(|c| c != '`').map(|run| run.len() + 1).fold(least, usize::max))
}

/// Defusing here keeps the report's length the same in a runner's log.
fn literal(line: &str) -> String {
    without_commands(&shown(line))
}

pub fn code(text: impl Display) -> String {
    let text = literal(&clipped(&text.to_string(), 500));
    let (ticks, pad) = (ticks(&text, 1), if text.is_empty() || text.contains('`') { " " } else { "" });
    format!("{ticks}{pad}{text}{pad}{ticks}")
}

pub fn fenced(language: &str, lines: impl IntoIterator<Item = String>) -> String {
    let body: String = lines.into_iter().map(|line| literal(&line) + "\n").collect();
    let fence = ticks(&body, 3);
    format!("{fence}{language}\n{body}{fence}")
}

/// Text for a quoted Mermaid label, with every mark spelled as an entity.
pub fn label(text: impl Display, most: usize) -> String {
    let spell = |c: char| {
        if c.is_alphanumeric() || " -,…".contains(c) { c.to_string() } else { format!("#{};", u32::from(c)) }
    };
    let spelled: String = shown(&clipped(&text.to_string(), most)).chars().map(spell).collect();
    // Mermaid takes `direction TB` for a statement wherever it stands.
    spelled.replace("direction ", "direction#32;")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_renders_as_itself() {
        let mut options = comrak::Options::default();
        let extension = &mut options.extension;
        (extension.table, extension.autolink, extension.strikethrough, extension.tasklist) = (true, true, true, true);
        (extension.footnotes, extension.math_dollars, extension.alerts) = (true, true, true);
        options.render.r#unsafe = true;
        let mut parts: Vec<String> =
            ('!'..='/').chain(':'..='@').chain('['..='`').chain('{'..='~').map(String::from).collect();
        parts.extend(
            [" ", " ", "\n", "a", "1", "```", "<b>", "&amp;", "www.a.bc", "http://a.bc", "a@b.cd", "---"]
                .map(String::from),
        );
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let raw: String = (0..random.usize(1..8)).map(|_| parts[random.usize(..parts.len())].as_str()).collect();
            if raw.trim().is_empty() || raw.contains("::") || raw.contains("##[") {
                continue;
            }
            let html = comrak::markdown_to_html(&text(&raw), &options).replace("<code>", "").replace("</code>", "");
            let plain = raw.split_whitespace().collect::<Vec<_>>().join(" ");
            let plain = plain.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;");
            assert_eq!(html, format!("<p>{plain}</p>\n"), "{raw:?}");
        }
    }
}
