//! The policy and the rules as they last parsed, for as long as a merge conflict or a typo breaks them.

use std::io;
use std::path::PathBuf;

use super::{Journal, record};
use crate::workspace::Root;

/// Many times any real policy.
const MOST_BYTES: usize = 1 << 20;

pub fn keep(root: &Root, file: &str, text: &str) -> io::Result<()> {
    if text.len() > MOST_BYTES || read(root, file) == text {
        return Ok(());
    }
    record::write(&place(root, file)?, &text)
}

/// Empty if none is known.
pub fn read(root: &Root, file: &str) -> String {
    place(root, file).and_then(|place| record::read(&place)).unwrap_or_default()
}

fn place(root: &Root, file: &str) -> io::Result<PathBuf> {
    Ok(Journal::folder(root)?.join("last-good").join(file.rsplit('/').next().unwrap_or(file)))
}
