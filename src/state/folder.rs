//! Where state is kept, and for how long.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::workspace::{Root, store};

/// Long enough for a session to be resumed after a holiday.
pub const KEPT_FOR: Duration = Duration::from_hours(14 * 24);
const PRUNED_EVERY: Duration = Duration::from_hours(24);

/// Shared by the project's worktrees, and never part of the tree. It may not exist yet.
pub fn folder(root: &Root) -> io::Result<PathBuf> {
    match root.checkout.as_ref().filter(|checkout| is_writable(&checkout.common_dir)) {
        Some(checkout) => Ok(checkout.common_dir.join("archhook")),
        None => Ok(private_temp_dir()?.join(&key(&root.dir)[..16])),
    }
}

/// A file name that stands for `path`.
pub(super) fn key(path: &Path) -> String {
    store::digest(path.as_os_str().as_encoded_bytes())[..32].to_owned()
}

/// What `folder` holds, and when each was last changed, the oldest first. Drafts of unfinished writes are left out.
pub(super) fn entries(folder: &Path) -> Vec<(PathBuf, SystemTime)> {
    let mut found: Vec<_> = (fs::read_dir(folder).into_iter().flatten().flatten())
        .filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."))
        .filter_map(|entry| Some((entry.path(), entry.metadata().ok()?.modified().ok()?)))
        .collect();
    found.sort_by_key(|(_, modified)| *modified);
    found
}

pub fn is_older(time: SystemTime, age: Duration) -> bool {
    time.elapsed().is_ok_and(|elapsed| elapsed > age)
}

/// Removes, once a day, what nothing has touched for two weeks.
pub fn prune(shared: &Path) {
    let marker = shared.join("pruned");
    if marker.metadata().and_then(|marker| marker.modified()).is_ok_and(|last| !is_older(last, PRUNED_EVERY)) {
        return;
    }
    fs::write(marker, "").ok();
    for name in ["sessions", "trees", "approved", "admitted", "index"] {
        for (entry, _) in entries(&shared.join(name)).iter().filter(|(_, time)| is_older(*time, KEPT_FOR)) {
            fs::remove_dir_all(entry).or_else(|_| fs::remove_file(entry)).ok();
        }
    }
}

#[cfg(unix)]
fn is_writable(dir: &Path) -> bool {
    rustix::fs::access(dir, rustix::fs::Access::WRITE_OK).is_ok()
}

#[cfg(windows)]
fn is_writable(_dir: &Path) -> bool {
    true
}

#[cfg(unix)]
fn private_temp_dir() -> io::Result<PathBuf> {
    use std::os::unix::fs::MetadataExt;
    let user = rustix::process::geteuid().as_raw();
    let dir = std::env::temp_dir().join(format!("archhook-{user}"));
    store::private_dir(&dir)?;
    if dir.symlink_metadata()?.uid() == user {
        Ok(dir)
    } else {
        Err(io::Error::new(io::ErrorKind::PermissionDenied, format!("{} belongs to another user", dir.display())))
    }
}

#[cfg(windows)]
fn private_temp_dir() -> io::Result<PathBuf> {
    // Each user has a temporary folder of their own.
    let dir = std::env::temp_dir().join("archhook");
    store::private_dir(&dir).map(|()| dir)
}
