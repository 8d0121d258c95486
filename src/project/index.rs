//! Brings the project index up to date with the disk.

use std::borrow::Cow;
use std::collections::HashMap;
use std::io;
use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use rayon::prelude::*;

use crate::change::look::TICK;
use crate::source::index::{self, Index, Indexed};
use crate::state::index::{Card, Shelf, checksum};
use crate::state::{stamp, written};
use crate::workspace::{Root, ignored, path, text};

/// A source as the walk found it.
struct Seen {
    path: String,
    stamp: Option<u64>,
}

/// Stores the summary of each source that has changed, and gives the number of all.
pub fn refresh(root: &Root) -> io::Result<usize> {
    let (shelf, sources) = (Shelf::open(root)?, sources(root));
    if !is_current(&shelf, &sources) {
        renew(root, &shelf, &sources);
    }
    Ok(sources.len())
}

/// A source that cannot be read is left out.
pub fn load(root: &Root) -> io::Result<Index> {
    let (shelf, sources) = (Shelf::open(root)?, sources(root));
    let decode = |(seen, mark, summary): &(&Seen, u64, Cow<'_, [u8]>)| {
        Some(Indexed { path: seen.path.clone(), mark: *mark, summary: Arc::new(postcard::from_bytes(summary).ok()?) })
    };
    Ok(Index::new(renew(root, &shelf, &sources).par_iter().filter_map(decode).collect()))
}

fn is_current(shelf: &Shelf, sources: &[Seen]) -> bool {
    let is_same =
        |(card, seen): (&Card, &Seen)| card.path == seen.path && card.stamp.is_some() && card.stamp == seen.stamp;
    shelf.cards.len() == sources.len() && shelf.cards.iter().zip(sources).all(is_same)
}

/// Each source with its mark and its encoded summary.
fn renew<'a>(root: &Root, shelf: &'a Shelf, sources: &'a [Seen]) -> Vec<(&'a Seen, u64, Cow<'a, [u8]>)> {
    let by_content: HashMap<u64, &Card> = shelf.cards.iter().map(|card| (card.mark, card)).collect();
    let unchanged = |seen: &Seen| {
        let card = &shelf.cards[shelf.cards.binary_search_by(|card| card.path.cmp(&seen.path)).ok()?];
        (card.stamp? == seen.stamp?).then(|| Some((card.mark, shelf.summary(card)?.into())))?
    };
    let read = |seen: &Seen| {
        let bytes = text::read_bytes(&root.dir.join(&seen.path)).ok()??;
        let text = text::decode(&bytes);
        let mark = index::mark(&seen.path, &text);
        let known = by_content.get(&mark).and_then(|card| shelf.summary(card)).map(Cow::Borrowed);
        Some((
            mark,
            known.or_else(|| postcard::to_allocvec(&index::summarize(&seen.path, &text)).ok().map(Cow::Owned))?,
        ))
    };
    let summarized = |seen| unchanged(seen).or_else(|| read(seen)).map(|(mark, summary)| (seen, mark, summary));
    let all: Vec<_> = sources.par_iter().filter_map(summarized).collect();
    if !is_current(shelf, sources) || all.iter().any(|(.., summary)| matches!(summary, Cow::Owned(_))) {
        // On a full disk the next call parses again.
        shelf.replace(all.iter().map(|(seen, mark, summary)| (seen.path.as_str(), seen.stamp, *mark, &**summary))).ok();
    }
    all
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
