//! The hash that an exported file carries of itself, by which an edit shows.

use crate::record::digest::name_hash;
use crate::record::lines;

pub const STAMP: &str = "cera-export:";
/// What a text holds in the place where [`stamped`] is to put its hash.
pub const BLANK_STAMP: &str = "cera-export:000000000000";

/// Git may have changed the line ends since the file was written.
pub fn hash(content: &[u8]) -> String {
    name_hash(&lines::normalise(&String::from_utf8_lossy(content)))
}

pub fn stamped(text: &str) -> String {
    text.replacen(BLANK_STAMP, &format!("{STAMP}{}", hash(text.as_bytes())), 1)
}

/// Whether the text is just as it was when it was stamped.
pub fn is_untouched(text: &str) -> bool {
    let stamp = text.find(STAMP).and_then(|at| text.get(at..at + BLANK_STAMP.len()));
    stamp.is_some_and(|stamp| stamp[STAMP.len()..] == hash(text.replacen(stamp, BLANK_STAMP, 1).as_bytes()))
}
