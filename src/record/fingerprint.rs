//! The hash of what an entry claims. `spec/fingerprint.md` defines it; it can never change.

use std::borrow::Cow;
use std::fmt;

use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use super::digest::{hex, sha256};
use super::entry::Field;
use super::lines::{Line, Scanner};
use super::vocabulary::UNCLAIMED;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "&str", into = "String")]
pub struct Fingerprint([u8; 16]);

impl Fingerprint {
    /// Hashes text that is already in canonical form.
    pub fn of_canonical(text: &str) -> Self {
        let hash = sha256(text.as_bytes());
        Self(std::array::from_fn(|i| hash[i]))
    }

    pub fn of_claim(title: &str, fields: &[Field], prose: &str) -> Self {
        Self::of_canonical(&canonical(title, fields, prose))
    }
}

/// The text that a claim's fingerprint is the hash of.
pub fn canonical(title: &str, fields: &[Field], prose: &str) -> String {
    let mut out = String::with_capacity(title.len() + prose.len() + 64);
    out.push_str("T:");
    push_words(&mut out, &composed(title));
    let mut claimed: Vec<String> = fields
        .iter()
        .filter(|field| !UNCLAIMED.contains(&field.name.as_str()))
        .map(|field| {
            let mut line = format!("\nF:{}:", composed(&field.name).to_ascii_lowercase());
            push_words(&mut line, &composed(&field.value));
            line
        })
        .collect();
    claimed.sort();
    out.extend(claimed);
    push_prose(&mut out, &composed(prose));
    out.push('\n');
    out
}

/// Done first, so that how an accent is encoded cannot change the order of the fields.
fn composed(text: &str) -> Cow<'_, str> {
    if text.is_ascii() { text.into() } else { text.nfc().collect() }
}

fn push_prose(out: &mut String, prose: &str) {
    let mut scanner = Scanner::default();
    let mut quoting = false;
    out.push_str("\nP:");
    for line in prose.split('\n') {
        let was_quoting = std::mem::take(&mut quoting);
        match scanner.classify(line) {
            Line::FenceOpen(info) => out.extend(["\nL:", info]),
            Line::Code(code) => out.extend(["\nC:", code.trim_end_matches([' ', '\t'])]),
            Line::FenceClose => out.push_str("\nP:"),
            Line::Heading { text, .. } => {
                push_words(out, "#");
                push_words(out, text);
            }
            Line::Comment => push_words(out, line),
            Line::Text => {
                let mut text = line.trim_start_matches(is_space);
                if let Some(quoted) = text.strip_prefix('>') {
                    // Rewrapping a quotation changes how many marks it has.
                    if !was_quoting {
                        push_words(out, ">");
                    }
                    quoting = true;
                    text = quoted.trim_start_matches(is_space);
                }
                let item = text.strip_prefix(['-', '*', '+', '•']).filter(|rest| rest.starts_with(is_space));
                push_words(out, item.unwrap_or(text));
            }
        }
    }
}

fn push_words(out: &mut String, text: &str) {
    // Most lines are plain words with one space between them, and need no taking apart.
    let line = text.trim_matches([' ', '\t']);
    if !line.is_empty() && line.is_ascii() && !line.contains('\t') && !line.contains("  ") {
        return out.extend([" ", line]);
    }
    for word in text.split(is_space).filter(|word| !word.is_empty()) {
        if !(out.ends_with(is_unspaced) && word.starts_with(is_unspaced)) {
            out.push(' ');
        }
        out.push_str(word);
    }
}

fn is_space(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\u{a0}' | '\u{3000}')
}

/// Chinese and Japanese wrap between any two characters, with no space to show for it.
pub fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{3001}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{ff00}'..='\u{ffef}')
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "f1:{}", hex(&self.0))
    }
}

impl From<Fingerprint> for String {
    fn from(fingerprint: Fingerprint) -> Self {
        fingerprint.to_string()
    }
}

impl TryFrom<&str> for Fingerprint {
    type Error = String;

    fn try_from(text: &str) -> Result<Self, String> {
        text.strip_prefix("f1:")
            .filter(|digits| digits.len() == 32 && !digits.starts_with('+'))
            .and_then(|digits| u128::from_str_radix(digits, 16).ok())
            .map(|value| Self(value.to_be_bytes()))
            .ok_or_else(|| format!("`{text}` is not a fingerprint"))
    }
}
