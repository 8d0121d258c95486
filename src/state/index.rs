//! The project index on disk: a table of files, then each one's summary. Any damage costs parsing again, no more.

use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::folder::{folder, key};
use super::stamp;
use crate::workspace::{Root, store};

/// What does not fit is parsed again when it is needed.
const ROOM: usize = 24 << 20;

#[derive(Clone, Serialize, Deserialize)]
pub struct Card {
    pub path: String,
    /// Of the file when it was read; `None` if it might have changed again without a new one.
    pub stamp: Option<u64>,
    pub mark: u64,
    start: usize,
    len: usize,
    checksum: u64,
}

pub struct Shelf {
    file: PathBuf,
    /// Sorted by path.
    pub cards: Vec<Card>,
    /// At the start of the summaries, which a refresh that finds no change never reads.
    rest: Option<File>,
    summaries: OnceLock<Vec<u8>>,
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
    pub fn open(root: &Root) -> io::Result<Self> {
        let file = folder(root)?.join("index").join(key(&root.dir));
        let (cards, rest) = File::open(&file).ok().and_then(read_table).unzip();
        Ok(Self { file, cards: cards.unwrap_or_default(), rest, summaries: OnceLock::new() })
    }

    pub fn summary(&self, card: &Card) -> Option<&[u8]> {
        let all = self.summaries.get_or_init(|| {
            let mut bytes = Vec::new();
            self.rest.as_ref().and_then(|mut file| file.read_to_end(&mut bytes).ok());
            bytes
        });
        all.get(card.start..)?.get(..card.len).filter(|bytes| checksum(bytes) == card.checksum)
    }

    /// Stores each file's path, stamp, mark and summary, in the order of the paths.
    pub fn replace<'a>(&self, files: impl Iterator<Item = (&'a str, Option<u64>, u64, &'a [u8])>) -> io::Result<()> {
        let (mut cards, mut summaries) = (Vec::new(), Vec::new());
        for (path, stamp, mark, summary) in files {
            let (start, len) = (summaries.len(), summary.len());
            if start + len <= ROOM {
                cards.push(Card { path: path.to_owned(), stamp, mark, start, len, checksum: checksum(summary) });
                summaries.extend_from_slice(summary);
            }
        }
        let table = postcard::to_allocvec(&cards).map_err(io::Error::other)?;
        let head = [table.len() as u64, seal(&table)].map(u64::to_le_bytes);
        store::private_dir(self.file.parent().unwrap_or(&self.file))?;
        store::write(&self.file, &[head.as_flattened(), &table, &summaries].concat())
    }
}

fn read_table(mut file: File) -> Option<(Vec<Card>, File)> {
    let mut head = [[0; 8]; 2];
    file.read_exact(head.as_flattened_mut()).ok()?;
    let [len, sealed] = head.map(u64::from_le_bytes);
    let mut table = vec![0; usize::try_from(len).ok().filter(|len| *len <= ROOM)?];
    file.read_exact(&mut table).ok().filter(|()| seal(&table) == sealed)?;
    Some((postcard::from_bytes(&table).ok()?, file))
}
