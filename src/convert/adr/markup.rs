//! Headings as other markups, and older Markdown, write them.

use crate::record::lines::Scanner;

/// The lines with every heading in the `#` form, each with its number.
pub fn uniform<'a>(name: &str, lines: &[&'a str], first: usize) -> Vec<(usize, String)> {
    let ending = name.rsplit('.').next().unwrap_or_default().to_lowercase();
    let marks = if ending == "rst" { "=-~^#*\"+" } else { "=-" };
    let rule = |line: &'a str| {
        let line = line.trim_end();
        line.chars().next().filter(|mark| line.len() > 2 && marks.contains(*mark) && line.chars().all(|c| c == *mark))
    };
    let (mut out, mut scanner, mut seen, mut at) = (Vec::new(), Scanner::default(), Vec::new(), 0);
    while let Some(&line) = lines.get(at) {
        let is_open = scanner.unclosed().is_some();
        let is_over = ending == "rst" && rule(line).is_some() && lines.get(at + 2).is_some_and(|under| *under == line);
        let from = at + usize::from(is_over);
        let title = lines[from].trim();
        let is_alone = at == 0 || lines[at - 1].trim().is_empty();
        let is_words =
            title.starts_with(char::is_alphanumeric) || (ending == "rst" && !title.is_empty() && rule(title).is_none());
        let under = lines.get(from + 1).and_then(|under| rule(under)).filter(|_| !is_open && is_alone && is_words);
        let equals = line.len() - line.trim_start_matches('=').len();
        let spelled = match under {
            Some(mark) if !ending.contains("doc") => {
                seen.extend((!seen.contains(&(mark, is_over))).then_some((mark, is_over)));
                let rank = seen.iter().position(|known| *known == (mark, is_over)).filter(|_| ending == "rst");
                at = from + 1;
                format!("{} {title}", "#".repeat(rank.unwrap_or(usize::from(mark == '-')).min(5) + 1))
            }
            _ if ending.contains("doc") && (1..=6).contains(&equals) && line[equals..].starts_with(' ') => {
                "#".repeat(equals) + &line[equals..]
            }
            _ => line.to_owned(),
        };
        scanner.classify(&spelled);
        out.push((first + from, spelled));
        at += 1;
    }
    out
}
