//! Brings the project index up to date with the disk.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use rayon::prelude::*;

use crate::change::look::TICK;
use crate::source::index::{self, Fetch, Head, Index, Indexed};
use crate::source::summary::Summary;
use crate::state::index::{Card, Shelf, Slot, checksum};
use crate::state::{stamp, written};
use crate::workspace::{Root, ignored, path, text};

const NAME: &str = "sources";
/// Up to here, reading the changed files again is quicker than storing the index anew.
const MOST_OUTDATED: usize = 6;

/// A source as the walk found it.
struct Seen {
    path: String,
    stamp: Option<u64>,
}

/// A summary that is read when it is first needed.
struct Stock {
    dir: PathBuf,
    shelf: Shelf,
    slots: Vec<Slot>,
    fresh: HashMap<usize, Vec<u8>>,
}

/// Stores the summary of each source that has changed. A source that cannot be read is left out.
pub fn load(root: &Root) -> io::Result<Index> {
    load_within(root, 0)
}

/// For a write, which cannot wait for the index to be stored each time.
pub fn load_quickly(root: &Root) -> io::Result<Index> {
    load_within(root, MOST_OUTDATED)
}

pub fn paths(root: &Root) -> Vec<String> {
    sources(root).into_iter().map(|seen| seen.path).collect()
}

fn load_within(root: &Root, most_outdated: usize) -> io::Result<Index> {
    let (opened, sources) = rayon::join(|| Shelf::open::<Vec<Card<Head>>>(root, NAME), || sources(root));
    let (shelf, stored) = opened?;
    let (mut stored, mut cards, mut outdated) =
        (stored.unwrap_or_default().into_iter().peekable(), Vec::new(), Vec::new());
    let mut spare = Vec::new();
    for Seen { path, stamp } in sources {
        spare.extend(std::iter::from_fn(|| stored.next_if(|card| card.path < path)));
        match stored.next_if(|card| card.path == path) {
            Some(card) if stamp.is_some() && card.stamp == stamp => cards.push(card),
            old => {
                spare.extend(old);
                outdated.push(cards.len());
                cards.push(Card { path, stamp, mark: 0, head: Head::default(), slot: Slot::default() });
            }
        }
    }
    spare.extend(stored);
    let is_stored = outdated.len().max(spare.len()) > most_outdated;
    let fresh = renew(&root.dir, &shelf, &mut cards, &outdated, &spare);
    let stock = Stock { dir: root.dir.clone(), shelf, slots: cards.iter().map(|card| card.slot).collect(), fresh };
    let is_read = |at: &usize| outdated.binary_search(at).is_err() || stock.fresh.contains_key(at);
    let cards: Vec<_> = cards.into_iter().enumerate().filter(|(at, _)| is_read(at)).collect();
    if is_stored {
        let with_summaries = cards.iter().filter_map(|(at, card)| Some((card, stock.bytes(*at)?)));
        // On a full disk the next call parses again.
        stock.shelf.replace_cards(with_summaries).ok();
    }
    let fetch: Fetch = Arc::new(move |slot, path| stock.summary(slot, path));
    let indexed =
        |(at, card): (usize, Card<Head>)| Indexed::stored(card.path, card.mark, card.head, (fetch.clone(), at));
    Ok(Index::new(cards.into_iter().map(indexed).collect()))
}

/// Fills in the `outdated` cards, and gives their encoded summaries. A `spare` card may have the same content.
fn renew(
    dir: &Path,
    shelf: &Shelf,
    cards: &mut [Card<Head>],
    outdated: &[usize],
    spare: &[Card<Head>],
) -> HashMap<usize, Vec<u8>> {
    let by_content: HashMap<u64, Slot> = spare.iter().map(|card| (card.mark, card.slot)).collect();
    let read = |at: &usize| {
        let path = &cards[*at].path;
        let text = text::read(&dir.join(path)).ok()??;
        let mark = index::mark(path, &text);
        let known = by_content.get(&mark).and_then(|slot| postcard::from_bytes(&shelf.summary(*slot)?).ok());
        let summary = known.unwrap_or_else(|| index::summarize(path, &text));
        Some((*at, mark, Head::of(path, &summary), postcard::to_allocvec(&summary).ok()?))
    };
    let all: Vec<_> = outdated.par_iter().filter_map(read).collect();
    let fill = |(at, mark, head, bytes): (usize, u64, Head, Vec<u8>)| {
        (cards[at].mark, cards[at].head) = (mark, head);
        (at, bytes)
    };
    all.into_iter().map(fill).collect()
}

impl Stock {
    fn bytes(&self, at: usize) -> Option<Vec<u8>> {
        self.fresh.get(&at).cloned().or_else(|| self.shelf.summary(self.slots[at]))
    }

    fn summary(&self, at: usize, path: &str) -> Summary {
        let parse = || index::summarize(path, &text::read(&self.dir.join(path)).ok().flatten().unwrap_or_default());
        self.bytes(at).and_then(|bytes| postcard::from_bytes(&bytes).ok()).unwrap_or_else(parse)
    }
}

/// Sorted. Reading git's ignore files would take longer than the walk.
fn sources(root: &Root) -> Vec<Seen> {
    let mut found = walk(&root.dir, "", SystemTime::now() - TICK);
    found.par_sort_unstable_by(|a, b| a.path.cmp(&b.path));
    found
}

/// A file written since `settled` may change again within the same tick of the clock.
fn walk(dir: &Path, folder: &str, settled: SystemTime) -> Vec<Seen> {
    let (mut found, mut below) = (Vec::new(), Vec::new());
    for entry in std::fs::read_dir(dir).into_iter().flatten().flatten() {
        let (Ok(name), Ok(kind)) = (entry.file_name().into_string(), entry.file_type()) else { continue };
        if kind.is_dir() {
            below.extend((!name.starts_with('.')).then(|| (entry.path(), path::join(folder, &name))));
        } else if index::is_indexed(&name)
            && let Ok(file) = if kind.is_symlink() { entry.path().metadata() } else { entry.metadata() }
        {
            let stamp = (written(&file) < settled).then(|| checksum(stamp(&file)));
            found.push(Seen { path: path::join(folder, &name), stamp });
        }
    }
    // A module may be called `build`.
    below.retain(|(dir, folder)| !ignored::is_output_folder(folder) || dir.join("src").is_dir());
    found.par_extend(below.par_iter().flat_map_iter(|(dir, folder)| walk(dir, folder, settled)));
    found
}
