//! What `guard restore` replaced, in case it was the person's after all.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::folder::entries;
use crate::workspace::store;

const MOST_BYTES: u64 = 16 << 20;
/// A file takes a block of the disk, however small it is.
const BLOCK_BYTES: u64 = 4 << 10;

/// The folder of one run.
pub struct Restored {
    dir: PathBuf,
    /// Those of earlier runs, the oldest last, each with its size.
    earlier: Vec<(PathBuf, u64)>,
    used: u64,
}

impl Restored {
    pub fn new(shared: &Path) -> io::Result<Self> {
        let parent = shared.join("restored");
        store::private_dir(&parent)?;
        let earlier: Vec<_> = entries(&parent).into_iter().rev().map(|(run, _)| (run.clone(), size(&run))).collect();
        let time = jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S-").to_string();
        let dir = tempfile::Builder::new().prefix(&time).tempdir_in(parent)?.keep();
        Ok(Self { dir, used: earlier.iter().map(|(_, bytes)| bytes).sum(), earlier })
    }

    /// Where the copy is; `None` if there is no room for it, even without the copies of earlier runs.
    pub fn keep(&mut self, file: &str, content: &[u8]) -> io::Result<Option<PathBuf>> {
        let bytes = (content.len() as u64).next_multiple_of(BLOCK_BYTES) + BLOCK_BYTES;
        let own = self.used - self.earlier.iter().map(|(_, bytes)| bytes).sum::<u64>();
        if own + bytes > MOST_BYTES {
            return Ok(None);
        }
        while let Some((run, freed)) = self.earlier.pop_if(|_| self.used + bytes > MOST_BYTES) {
            fs::remove_dir_all(run)?;
            self.used -= freed;
        }
        let mut copy = self.dir.join(file);
        // Two checkouts can each have a stray file of one name.
        while copy.exists() {
            copy.add_extension("other");
        }
        store::write(&copy, content)?;
        self.used += bytes;
        Ok(Some(copy))
    }
}

fn size(folder: &Path) -> u64 {
    let files = walkdir::WalkDir::new(folder).into_iter().flatten().filter_map(|entry| entry.metadata().ok());
    files.map(|file| file.len().next_multiple_of(BLOCK_BYTES)).sum()
}
