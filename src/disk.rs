//! Reading and writing files so that a crash loses nothing.

use std::fs::{self, File};
use std::io::{ErrorKind, Read, Write};
use std::path::Path;

use crate::error::{At, Error, Result};
use crate::record::MAX_FILE_BYTES;

/// Replaces a file in one step, and only once the new content is on disk.
pub fn write(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    let folder = path.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(folder).at("create", folder)?;
    let mut builder = tempfile::Builder::new();
    if let Some(permissions) = ordinary_permissions() {
        builder.permissions(permissions);
    }
    let mut file = builder.tempfile_in(folder).at("write", path)?;
    if let Ok(old) = fs::metadata(path) {
        file.as_file().set_permissions(old.permissions()).at("write", path)?;
    }
    file.write_all(content.as_ref()).and_then(|()| file.as_file().sync_all()).at("write", path)?;
    file.persist(path).map_err(|error| error.error).at("write", path)?;
    // Not every system can sync a folder, and the content is safe either way.
    let _ = File::open(folder).and_then(|folder| folder.sync_all());
    Ok(())
}

#[cfg(unix)]
#[expect(clippy::unnecessary_wraps, reason = "other systems have no such mode")]
fn ordinary_permissions() -> Option<fs::Permissions> {
    Some(std::os::unix::fs::PermissionsExt::from_mode(0o666))
}

#[cfg(not(unix))]
fn ordinary_permissions() -> Option<fs::Permissions> {
    None
}

/// Reads at most one byte past the size limit, which is enough to refuse the file.
pub fn read_capped(from: impl Read) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    from.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    File::open(path).and_then(read_capped).at("read", path)
}

pub fn read_if_present(path: &Path) -> Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some).at("read", path),
    }
}

pub fn remove(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        other => other.at("remove", path),
    }
}

/// Joins a repository's path to its root, refusing to pass through a symbolic link, which a
/// hostile commit could point anywhere.
pub fn inside(root: &Path, path: &str) -> Result<std::path::PathBuf> {
    let mut full = root.to_owned();
    for part in path.split('/') {
        full.push(part);
        if full.is_symlink() {
            return Err(Error::new(format!("{} is a symbolic link", full.display()))
                .hint("replace it with a plain file or folder"));
        }
    }
    Ok(full)
}
