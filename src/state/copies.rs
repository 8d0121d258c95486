//! The content of files that git does not hold, by digest and within a bound.

use std::cell::Cell;
use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;

use super::Snapshot;
use crate::workspace::store;

const MOST_BYTES: u64 = 40 << 20;
/// So that a heap of new files leaves room for those that are worked on.
const MOST_SPARE_BYTES: u64 = 32 << 20;
/// What the smallest copy counts as, which bounds their number and the time to make them.
const LEAST_BYTES: u64 = 16 << 10;
const TALLY: &str = "bytes";

/// How much of the bound a copy may reach into.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Room {
    /// A tracked file, or one that the agent works on.
    All,
    Spare,
    /// A secret or an ignored file: its digest is enough to see a change.
    None,
}

#[derive(Clone)]
pub struct Copies {
    dir: PathBuf,
    used: Cell<Option<u64>>,
}

impl Copies {
    pub(super) fn at(dir: PathBuf) -> Self {
        Self { dir, used: Cell::new(None) }
    }

    /// For when only a digest is wanted.
    pub fn none() -> Self {
        Self { dir: PathBuf::new(), used: Cell::new(Some(MOST_BYTES)) }
    }

    pub(super) fn fits(&self, bytes: u64, room: Room) -> bool {
        let most = match room {
            Room::All => MOST_BYTES,
            Room::Spare => MOST_SPARE_BYTES,
            Room::None => return false,
        };
        self.used() + bytes.max(LEAST_BYTES) <= most
    }

    /// Without room, or on a full disk, the snapshot just has no copy.
    pub fn keep(&self, content: &[u8], room: Room) -> Snapshot {
        let (snapshot, bytes) = (Snapshot::of(content), content.len() as u64);
        let copy = self.dir.join(&snapshot.digest);
        if self.fits(bytes, room) && copy.metadata().map_or(true, |copy| copy.len() != bytes) {
            // Counted first, so that a kill cannot hide it. A torn copy fails its digest.
            self.set_used(self.used() + bytes.max(LEAST_BYTES));
            fs::write(copy, content).ok();
        }
        snapshot
    }

    pub fn read(&self, digest: &str) -> Option<Vec<u8>> {
        fs::read(self.dir.join(digest)).ok().filter(|copy| store::digest(copy) == digest)
    }

    pub fn remove(&self, digest: &str) {
        fs::remove_file(self.dir.join(digest)).ok();
    }

    pub(super) fn keep_only(&self, wanted: &HashSet<&str>) {
        let mut has_removed = false;
        for entry in fs::read_dir(&self.dir).into_iter().flatten().flatten() {
            if entry.file_name().to_str().is_none_or(|name| name != TALLY && !wanted.contains(name)) {
                has_removed |= fs::remove_file(entry.path()).is_ok();
            }
        }
        if has_removed {
            self.set_used(self.count());
        }
    }

    fn used(&self) -> u64 {
        let tally = || fs::read_to_string(self.dir.join(TALLY)).ok()?.trim().parse().ok();
        let used = self.used.get().or_else(tally).unwrap_or_else(|| self.count());
        self.used.set(Some(used));
        used
    }

    fn set_used(&self, bytes: u64) {
        self.used.set(Some(bytes));
        // In place and always of one length: truncating a file makes some file systems flush it.
        let tally = fs::File::options().create(true).truncate(false).write(true).open(self.dir.join(TALLY));
        tally.and_then(|mut tally| std::io::Write::write_all(&mut tally, format!("{bytes:20}").as_bytes())).ok();
    }

    fn count(&self) -> u64 {
        let copies = fs::read_dir(&self.dir).into_iter().flatten().flatten().filter(|copy| copy.file_name() != TALLY);
        copies.filter_map(|copy| copy.metadata().ok()).map(|copy| copy.len().max(LEAST_BYTES)).sum()
    }
}
