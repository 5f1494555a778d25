//! Places in tracked files. Nothing here does I/O.

mod recognise;

pub use self::recognise::recognise;

/// The files of one tree.
pub trait Files: Sync {
    fn sort_of(&self, path: &str) -> Option<Sort>;

    /// The paths of all plain files.
    fn paths(&self) -> Vec<String>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    File,
    Folder,
    Symlink,
    Submodule,
}

/// Why a place cannot be cited.
#[derive(Debug)]
pub struct Refusal {
    pub message: String,
    pub hint: String,
}

impl Refusal {
    fn new(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { message: message.into(), hint: hint.into() }
    }
}
