//! Adds to a JSON file, and takes away again, leaving every other byte as it is.

use std::ops::Range;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde::Serialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::line_end;

pub struct Document {
    pub text: String,
    /// The text with spaces for its comments and its byte order mark, so that offsets agree.
    bare: String,
    pub value: Value,
    allows_comments: bool,
}

/// A member of an object, or an item of an array with its position for a key.
struct Child {
    key: String,
    start: usize,
    value: Range<usize>,
}

fn without_comments(text: &str) -> String {
    static TOKEN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#""(?:[^"\\]|\\.)*"|//[^\r\n]*|/\*(?s:.*?)\*/"#).expect("the pattern is valid"));
    let blank = |found: &Captures<'_>| match &found[0] {
        string if string.starts_with('"') => string.to_owned(),
        comment => comment.bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }).collect(),
    };
    TOKEN.replace_all(text, blank).into_owned()
}

impl Document {
    pub fn parse(text: String, allows_comments: bool) -> Result<Self, String> {
        let bare = text.strip_prefix('\u{feff}').map_or_else(|| text.clone(), |rest| format!("   {rest}"));
        let bare = if allows_comments { without_comments(&bare) } else { bare };
        let value = serde_json::from_str(&bare).map_err(|error| format!("it is not valid JSON ({error})"))?;
        Ok(Self { text, bare, value, allows_comments })
    }

    /// The value that starts after any punctuation at `from`, unless its container ends first.
    fn next_value(&self, from: usize) -> Option<Range<usize>> {
        let start = from + self.bare[from..].find(|c: char| !c.is_whitespace() && !matches!(c, ',' | ':'))?;
        let mut values = serde_json::Deserializer::from_str(&self.bare[start..]).into_iter::<IgnoredAny>();
        values.next()?.ok()?;
        Some(start..start + values.byte_offset())
    }

    fn children(&self, container: &Range<usize>) -> Vec<Child> {
        let is_object = self.bare[container.start..].starts_with('{');
        let (mut all, mut at) = (Vec::new(), container.start + 1);
        while let Some(first) = self.next_value(at) {
            let (key, value) = match self.next_value(first.end).filter(|_| is_object) {
                Some(value) => (serde_json::from_str(&self.bare[first.clone()]).unwrap_or_default(), value),
                None => (all.len().to_string(), first.clone()),
            };
            at = value.end;
            all.push(Child { key, start: first.start, value });
        }
        all
    }

    /// Where the value at a JSON pointer is. Of two members with one name, the last counts.
    fn find(&self, pointer: &str) -> Result<Range<usize>, String> {
        let child = |parent: Range<usize>, key| self.children(&parent).into_iter().rfind(|child| child.key == key);
        let mut keys = pointer.split('/').skip(1);
        let found = self.next_value(0).and_then(|top| keys.try_fold(top, |at, key| Some(child(at, key)?.value)));
        found.ok_or_else(|| format!("it has no {pointer}"))
    }

    fn indent_at(&self, at: usize) -> &str {
        let line = &self.text[self.text[..at].rfind('\n').map_or(0, |end| end + 1)..at];
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    }

    /// Makes replacements that are given from the last to the first.
    fn splice(&mut self, edits: &[(Range<usize>, &str)]) -> Result<(), String> {
        let mut text = self.text.clone();
        for (range, new) in edits {
            text.replace_range(range.clone(), new);
        }
        *self = Self::parse(text, self.allows_comments)?;
        Ok(())
    }

    /// Adds a last member to the object at `pointer`, or with no key a last item to the array there.
    pub fn append(&mut self, pointer: &str, key: Option<&str>, value: &Value) -> Result<(), String> {
        let (container, end) = (self.find(pointer)?, line_end(&self.text));
        let first = self.children(&self.find("")?).first().map(|child| self.indent_at(child.start));
        let step = first.filter(|step| !step.is_empty()).unwrap_or("  ");
        let label = key.map(|key| format!("\"{key}\": ")).unwrap_or_default();
        let spelled = |indent: &str| {
            let mut bytes = Vec::new();
            let format = serde_json::ser::PrettyFormatter::with_indent(step.as_bytes());
            value.serialize(&mut serde_json::Serializer::with_formatter(&mut bytes, format)).expect("it is JSON");
            format!("\n{label}{}", String::from_utf8_lossy(&bytes)).replace('\n', &format!("{end}{indent}"))
        };
        let Some(last) = self.children(&container).pop() else {
            let (at, outer) = (container.start + 1, self.indent_at(container.start));
            let added = format!("{}{end}{outer}", spelled(&format!("{outer}{step}")));
            return self.splice(&[(at..at, &added)]);
        };
        let is_one_line = !self.text[container.clone()].contains('\n');
        let added = if is_one_line { format!(" {label}{value}") } else { spelled(self.indent_at(last.start)) };
        // A comment after the last child stays with it.
        let at = self.text[..container.end - 1].trim_end().len();
        self.splice(&[(at..at, &added), (last.value.end..last.value.end, ",")])
    }

    /// Takes out the member or item at `pointer`, with the comma and the spacing that `append` gives one.
    pub fn remove(&mut self, pointer: &str) -> Result<(), String> {
        let (parent, key) = pointer.rsplit_once('/').unwrap_or_default();
        let container = self.find(parent)?;
        let children = self.children(&container);
        let Some(at) = children.iter().rposition(|child| child.key == key) else { return Ok(()) };
        let (mut start, mut end) = (self.text[..children[at].start].trim_end().len(), children[at].value.end);
        let comma = |child: &Child| {
            let at = child.value.end + self.bare[child.value.end..].find(',').unwrap_or_default();
            at..at + 1
        };
        // What follows on the line must not slide into a comment on the line before.
        let follows_comment = self.bare[..start].trim_end().len() < start;
        if follows_comment && !self.text[end..].trim_start_matches(',').starts_with(['\r', '\n']) {
            start = children[at].start;
        }
        if at + 1 < children.len() {
            return self.splice(&[(comma(&children[at]), ""), (start..end, "")]);
        }
        if let Some(previous) = at.checked_sub(1) {
            return self.splice(&[(start..end, ""), (comma(&children[previous]), "")]);
        }
        let closing = format!("{}{}", line_end(&self.text), self.indent_at(container.start));
        if !follows_comment && self.text[end..].starts_with(&closing) {
            end += closing.len();
        }
        self.splice(&[(start..end, "")])
    }
}
