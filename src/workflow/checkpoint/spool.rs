//! The text of a bulk load's maps, which waits in a scratch file while they are judged.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom, Write};
use std::sync::{Arc, Mutex};

use crate::error::{At, Result};
use crate::git::{FileEdit, Repo};
use crate::parallel::locked;
use crate::provenance::sealing::Sealed;
use crate::record::Record;

pub struct Spool {
    scratch: Arc<Scratch>,
    /// Each map's path, and the start and length of its text.
    maps: Vec<(String, u64, usize)>,
}

struct Scratch {
    repo: Arc<Repo>,
    file: Mutex<File>,
}

impl Scratch {
    fn with<T>(&self, verb: &str, work: impl FnOnce(&mut File) -> std::io::Result<T>) -> Result<T> {
        work(&mut locked(&self.file)).at(verb, &self.repo.git_dir)
    }

    fn read(&self, start: u64, length: usize) -> Result<Vec<u8>> {
        let mut bytes = vec![0; length];
        self.with("read a scratch file in", |file| {
            file.seek(SeekFrom::Start(start)).and_then(|_| file.read_exact(&mut bytes))
        })?;
        Ok(bytes)
    }
}

impl Spool {
    /// The file has no name, so a kill leaves nothing behind.
    pub fn new(repo: &Arc<Repo>) -> Result<Self> {
        let file = tempfile::tempfile_in(&repo.git_dir).at("write in", &repo.git_dir)?;
        Ok(Self { scratch: Arc::new(Scratch { repo: repo.clone(), file: Mutex::new(file) }), maps: Vec::new() })
    }

    /// Takes a map's text, and gives the record without it.
    pub fn take(&mut self, sealed: &mut Sealed) -> Result<Arc<Record>> {
        let (text, scratch) = (std::mem::take(&mut sealed.text), self.scratch.clone());
        let append =
            |file: &mut File| file.seek(SeekFrom::End(0)).and_then(|end| file.write_all(text.as_bytes()).map(|()| end));
        let (start, length) = (scratch.with("write in", append)?, text.len());
        self.maps.push((sealed.record.path.clone(), start, length));
        if let Some(record) = Arc::get_mut(&mut sealed.record) {
            record.secrets();
            record.let_go_of_text(move || {
                scratch.read(start, length).map_err(|error| scratch.repo.note_fault(error)).unwrap_or_default()
            });
        }
        Ok(sealed.record.clone())
    }

    pub fn edits(self) -> Result<Vec<FileEdit>> {
        self.maps.into_iter().map(|(path, start, length)| Ok((path, Some(self.scratch.read(start, length)?)))).collect()
    }
}
