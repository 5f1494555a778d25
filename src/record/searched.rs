//! What a search reads of an entry, and how much each part weighs.

use super::draft::verbatim::unmarked;
use super::entry::{Entry, Target};
use super::vocabulary::{ATTRIBUTION, CONFIDENCE, Kind, ORIGIN, TAGS, WEIGHT};
use super::{Record, Section, lines};

pub const TITLE: u32 = 6;
const TAG: u32 = 4;
pub const BODY: u32 = 2;
/// A session's focus and tags are shared by all its entries, so they tell less.
const INHERITED: u32 = 1;

/// An entry's prose, what its fields say, and the files and sources that it names.
pub fn written(entry: &Entry) -> Vec<String> {
    let fields =
        entry.fields.iter().filter(|field| ![WEIGHT, CONFIDENCE, ATTRIBUTION, ORIGIN, TAGS].contains(&&*field.name));
    let named = entry.links.iter().map(|link| &link.target).filter(|target| target.entry().is_none());
    let parts = [entry.prose.to_string()].into_iter().chain(fields.map(|field| field.value.clone()));
    parts.chain(named.map(Target::to_string)).filter(|part| !part.is_empty()).collect()
}

/// The same as a reader gets it.
pub fn body(entry: &Entry) -> Vec<String> {
    written(entry).iter().map(|part| unmarked(part)).collect()
}

pub fn passage(section: &Section) -> String {
    unmarked(&section.text)
}

/// All but its title, each part with its weight.
pub fn weighed<'a>(entry: &'a Entry, body: &'a [String], home: &'a Record) -> impl Iterator<Item = (u32, &'a str)> {
    let inherited = home.front.tags.iter().chain([&home.front.focus]).map(|text| (INHERITED, text.as_str()));
    entry.tags().map(|tag| (TAG, tag)).chain(body.iter().map(|part| (BODY, part.as_str()))).chain(inherited)
}

/// What an entity is known by across sessions. `None` for any other kind.
pub fn entity_name(entry: &Entry) -> Option<String> {
    (entry.id.kind() == Some(Kind::Entity)).then(|| lines::one_line(&entry.title).to_lowercase())
}
