//! What has been read of one tree, so that following many citations reads each file once.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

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
    remembered(&files.cache().documents, path, || files.read(path).map(|bytes| Arc::new(Document::new(path, &bytes))))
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
