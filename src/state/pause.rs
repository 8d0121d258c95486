//! Until when one person has switched the hooks off in one checkout.

use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::folder::{folder, key};
use super::record;
use crate::workspace::Root;

const FOLDER: &str = "paused";

pub fn begin(root: &Root, length: Duration) -> io::Result<()> {
    record::write(&place(&folder(root)?, root), &Some(SystemTime::now() + length))
}

pub fn end(root: &Root) -> io::Result<()> {
    match std::fs::remove_file(place(&folder(root)?, root)) {
        Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(cause),
        _ => Ok(()),
    }
}

/// `None` if the hooks are on, as they are where the record is damaged.
pub fn time_left(root: &Root) -> Option<Duration> {
    let until: Option<SystemTime> = record::read(&place(&folder(root).ok()?, root)).ok()?;
    until?.duration_since(SystemTime::now()).ok()
}

/// Whether any checkout of the repository may be paused. Every event asks, so this is one look at the disk.
pub fn is_possible(root: &Root) -> bool {
    folder(root).is_ok_and(|state| state.join(FOLDER).exists())
}

fn place(state: &Path, root: &Root) -> PathBuf {
    state.join(FOLDER).join(key(root.checkout.as_ref().map_or(&root.dir, |checkout| &checkout.top)))
}
