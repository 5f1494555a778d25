//! An entry's prose, which takes much of a store's memory and which the rules seldom read.

use std::fmt;
use std::ops::Deref;
use std::sync::{Arc, LazyLock};

use super::{Block, Record};

type Whole = LazyLock<Record, Box<dyn FnOnce() -> Record + Send>>;

/// Reads as a `str`.
#[derive(Clone)]
pub struct Prose(Held);

#[derive(Clone)]
enum Held {
    Here(String),
    /// In this block of the same record, which is read again when it is first asked for.
    Elsewhere(Arc<Whole>, usize),
}

impl Record {
    /// Frees the prose of its entries. `read` gives this record anew.
    pub fn let_go_of_prose(&mut self, read: impl FnOnce() -> Self + Send + 'static) {
        let whole: Arc<Whole> = Arc::new(LazyLock::new(Box::new(read)));
        self.by_id.clear();
        for (at, block) in self.blocks.iter_mut().enumerate() {
            if let Block::Entry(entry) = block {
                Arc::make_mut(entry).prose = Prose(Held::Elsewhere(whole.clone(), at));
            }
        }
        self.by_id = self.sorted_entries().0;
    }
}

impl Deref for Prose {
    type Target = str;

    fn deref(&self) -> &str {
        match &self.0 {
            Held::Here(text) => text,
            // A file that can no longer be read is a fault on its repository, so no answer is given.
            Held::Elsewhere(whole, at) => whole.blocks.get(*at).and_then(Block::entry).map_or("", |it| &it.prose),
        }
    }
}

impl From<String> for Prose {
    fn from(text: String) -> Self {
        Self(Held::Here(text))
    }
}

impl PartialEq for Prose {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}

impl fmt::Display for Prose {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&**self, f)
    }
}

impl fmt::Debug for Prose {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&**self, f)
    }
}
