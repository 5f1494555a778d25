//! What `import` and `export` did.

use super::{Page, Tone};
use crate::convert::export::output::Written;
use crate::provenance::finding::counted;

pub fn exported(page: &mut Page, written: &Written) {
    let files = counted(written.files, "file", "files");
    page.put(Tone::Good, "Wrote").line(format!(" {files} to {}", written.path.display()));
}
