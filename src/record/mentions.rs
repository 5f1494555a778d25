//! Finds the entry IDs that running text names.

use std::ops::Range;

use super::id::EntryId;

/// Every full entry ID in `text`, with where it stands.
pub fn ids_in(text: &str) -> impl Iterator<Item = (Range<usize>, EntryId)> {
    words(text).filter_map(|(range, word)| Some((range, EntryId::parse(word)?)))
}

/// The runs of ASCII letters, digits and inner hyphens in `text`.
pub fn words(text: &str) -> impl Iterator<Item = (Range<usize>, &str)> {
    let runs = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '-').map(|run| run.trim_matches('-'));
    runs.filter(|word| !word.is_empty()).map(move |word| {
        let start = word.as_ptr().addr() - text.as_ptr().addr();
        (start..start + word.len(), word)
    })
}
