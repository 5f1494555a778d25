//! What has been read of one tree, so that following many citations reads each file once.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex, OnceLock, Weak};

use super::Files;
use super::document::Document;
use super::listing::Listing;
use crate::parallel::locked;

#[derive(Default)]
pub struct FileCache {
    documents: Documents,
    /// The same, for files that were read as documents.
    pub(super) readings: Documents,
    pub(super) listing: OnceLock<Listing>,
}

type Documents = Mutex<HashMap<String, Option<Arc<Document>>>>;

pub fn document(files: &dyn Files, path: &str) -> Option<Arc<Document>> {
    remembered(&files.cache().documents, path, || files.read(path).map(|bytes| shared(Document::new(path, &bytes))))
}

/// The same document from another tree, if one is still open, so that it is parsed and compared only once.
fn shared(new: Document) -> Arc<Document> {
    static OPEN: Mutex<BTreeMap<Arc<str>, Vec<Weak<Document>>>> = Mutex::new(BTreeMap::new());
    let mut open = locked(&OPEN);
    let versions = open.entry(new.path.clone()).or_default();
    versions.retain(|version| version.strong_count() > 0);
    let same =
        versions.iter().filter_map(Weak::upgrade).find(|old| (old.is_binary, &old.text) == (new.is_binary, &new.text));
    same.unwrap_or_else(|| {
        let new = Arc::new(new);
        versions.push(Arc::downgrade(&new));
        new
    })
}

pub fn remembered(
    known: &Documents,
    path: &str,
    read: impl FnOnce() -> Option<Arc<Document>>,
) -> Option<Arc<Document>> {
    let documents = || locked(known);
    if let Some(known) = documents().get(path) {
        return known.clone();
    }
    let read = read();
    documents().insert(path.to_owned(), read.clone());
    read
}
