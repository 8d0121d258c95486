//! The project index on disk: a table of files, then each one's summary. Any damage costs parsing again, no more.

use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::folder::{folder, key};
use super::stamp;
use crate::workspace::{Root, store};

/// What does not fit is parsed again when it is needed.
const ROOM: usize = 24 << 20;
/// The table's length, and its seal.
const LEAD: u64 = 16;

#[derive(Serialize, Deserialize)]
pub struct Card<H> {
    pub path: String,
    /// Of the file when it was read; `None` if it might have changed again without a new one.
    pub stamp: Option<u64>,
    pub mark: u64,
    pub head: H,
    pub slot: Slot,
}

/// Where a summary lies.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Slot {
    start: u64,
    len: usize,
    checksum: u64,
}

/// One of a project's stores. It stays open, so another process may replace it meanwhile.
pub struct Shelf {
    file: PathBuf,
    /// With the offset of the summaries.
    open: Option<(Mutex<File>, u64)>,
}

pub fn checksum(content: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    content.hash(&mut hasher);
    hasher.finish()
}

/// Another executable may summarize in another way, so only its writer reads an index.
fn seal(table: &[u8]) -> u64 {
    checksum((std::env::current_exe().and_then(|program| program.metadata()).map(|it| stamp(&it)).ok(), table))
}

impl Shelf {
    /// With its table, unless that is missing or damaged.
    pub fn open<T: DeserializeOwned>(root: &Root, name: &str) -> io::Result<(Self, Option<T>)> {
        let file = folder(root)?.join("index").join(key(&root.dir)).with_extension(name);
        let (table, open) = File::open(&file).ok().and_then(read_table).unzip();
        Ok((Self { file, open }, table))
    }

    pub fn summary(&self, slot: Slot) -> Option<Vec<u8>> {
        let ((file, offset), mut bytes) = (self.open.as_ref()?, vec![0; slot.len]);
        let mut file = file.lock().ok()?;
        file.seek(SeekFrom::Start(offset + slot.start)).and_then(|_| file.read_exact(&mut bytes)).ok()?;
        drop(file);
        (checksum(&bytes[..]) == slot.checksum).then_some(bytes)
    }

    /// Stores the folders and each card. A summary is stored as far as there is room.
    pub fn replace_cards<'a, H: Serialize + 'a>(
        &self,
        folders: &[impl Serialize],
        all: impl Iterator<Item = (&'a Card<H>, Option<Vec<u8>>)>,
    ) -> io::Result<()> {
        let (mut cards, mut summaries) = (Vec::new(), Vec::new());
        for (card, summary) in all {
            let mut slot = Slot::default();
            if let Some(summary) = summary.filter(|it| summaries.len() + it.len() <= ROOM) {
                slot = Slot { start: summaries.len() as u64, len: summary.len(), checksum: checksum(&summary[..]) };
                summaries.extend(summary);
            }
            cards.push(Card { path: card.path.clone(), stamp: card.stamp, mark: card.mark, head: &card.head, slot });
        }
        self.replace(&(folders, cards), &summaries)
    }

    /// Where no session has been, as in CI, nothing is stored.
    pub fn replace(&self, table: &impl Serialize, summaries: &[u8]) -> io::Result<()> {
        if !self.file.ancestors().nth(2).is_some_and(Path::is_dir) {
            return Ok(());
        }
        let table = postcard::to_allocvec(table).map_err(io::Error::other)?;
        let lead = [table.len() as u64, seal(&table)].map(u64::to_le_bytes);
        store::private_dir(self.file.parent().unwrap_or(&self.file))?;
        store::write(&self.file, &[lead.as_flattened(), &table, summaries].concat())
    }
}

fn read_table<T: DeserializeOwned>(mut file: File) -> Option<(T, (Mutex<File>, u64))> {
    let mut lead = [[0; 8]; 2];
    file.read_exact(lead.as_flattened_mut()).ok()?;
    let [len, sealed] = lead.map(u64::from_le_bytes);
    let mut table = vec![0; usize::try_from(len).ok().filter(|len| *len <= ROOM)?];
    file.read_exact(&mut table).ok().filter(|()| seal(&table) == sealed)?;
    Some((postcard::from_bytes(&table).ok()?, (Mutex::new(file), LEAD + len)))
}
