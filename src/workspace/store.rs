//! Writing files so that a reader, or a kill in mid-write, never leaves or sees half of one.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use sha2::{Digest, Sha256};

use super::path;

/// Replaces the file in one step, keeping its permissions and any symlink that leads to it.
pub fn write(file: &Path, content: &[u8]) -> io::Result<()> {
    let file = path::resolve(file);
    let folder = file.parent().unwrap_or(&file);
    fs::create_dir_all(folder)?;
    let mut draft = tempfile::Builder::new().prefix(".archhook").make_in(folder, |name| File::create_new(name))?;
    draft.write_all(content)?;
    if let Ok(existing) = file.metadata() {
        draft.as_file().set_permissions(existing.permissions())?;
    }
    // On Windows, `persist` fails while another hook has the file open, and `rename` does not.
    fs::rename(draft.path(), &file)?;
    draft.disable_cleanup(true);
    Ok(())
}

/// The SHA-256 of `content`, in hex.
pub fn digest(content: &[u8]) -> String {
    let digits = Sha256::digest(content).into_iter().flat_map(|byte| [byte >> 4, byte & 15]);
    digits.filter_map(|digit| char::from_digit(digit.into(), 16)).collect()
}

/// Enough to tell millions of ids apart.
pub fn short_digest(id: &str) -> u64 {
    Sha256::digest(id).into_iter().take(8).fold(0, |number, byte| number << 8 | u64::from(byte))
}

/// Makes a folder that other users cannot enter, unless it is there already.
pub fn private_dir(dir: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(dir)
}
