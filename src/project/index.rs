//! Brings the project index up to date with the disk.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::sources::{self, Seen};
use crate::source::index::{self, Fetch, Head, Index, Indexed};
use crate::source::summary::Summary;
use crate::state::index::{Card, Shelf, Slot};
use crate::workspace::{Root, text};

const NAME: &str = "sources";
/// Up to here, reading the changed files or folders again is quicker than storing the index anew.
const MOST_OUTDATED: usize = 4;

/// The folders and the sources, each sorted by path.
type Table = (Vec<Seen>, Vec<Card<Head>>);

/// A summary that is read when it is first needed.
struct Stock {
    dir: PathBuf,
    shelf: Shelf,
    slots: Vec<Slot>,
    fresh: HashMap<usize, Vec<u8>>,
}

/// The cards of the sources that there are now, on their way to an index.
struct Draft {
    cards: Vec<Card<Head>>,
    /// The places of those that are still empty.
    outdated: Vec<usize>,
    /// Those whose file has changed or gone. One may fit a file that has moved.
    spare: Vec<Card<Head>>,
}

/// A card for each source. A question that their heads answer need not wait for an index.
pub struct Deck {
    cards: Vec<Card<Head>>,
    stock: Stock,
    /// The places of those that could not be read.
    unread: Vec<usize>,
}

/// An index for a write, which cannot wait for a look at every source. It has seen each file that was added, removed or
/// replaced, since that changes its folder, but not one that was written in place.
pub struct Glance {
    pub index: Index,
    /// Of each file that it takes on trust.
    trusted: Vec<Option<u64>>,
}

/// Stores the summary of each source that has changed. A source that cannot be read is left out.
pub fn load(root: &Root) -> io::Result<Index> {
    Ok(Glance::of(whole_deck(root)?).index)
}

/// `None` if no index is stored.
pub fn glance(root: &Root) -> io::Result<Option<Glance>> {
    Ok(glanced_deck(root)?.map(Glance::of))
}

/// From a look at every source.
pub fn whole_deck(root: &Root) -> io::Result<Deck> {
    let (opened, tree) = rayon::join(|| Shelf::open::<Table>(root, NAME), || sources::walk(&root.dir));
    let (shelf, stored) = opened?;
    let (known, cards) = stored.unwrap_or_default();
    let draft = Draft::of(cards, tree.files, |_| false);
    let is_stored = draft.changes() > 0 || !known.iter().map(|it| it.stamp).eq(tree.folders.iter().map(|it| it.stamp));
    Ok(draft.finish(root, shelf, is_stored.then_some(&tree.folders)))
}

/// From a look at the folders, as for a [`Glance`].
pub fn glanced_deck(root: &Root) -> io::Result<Option<Deck>> {
    let (shelf, stored) = Shelf::open::<Table>(root, NAME)?;
    let Some((known, cards)) = stored.filter(|(known, _)| !known.is_empty()) else { return Ok(None) };
    let (mut folders, changed): (Vec<_>, Vec<_>) =
        known.into_iter().partition(|it| sources::is_unchanged(&root.dir, &it.path, it.stamp));
    let changed: Vec<&str> = changed.iter().map(|it| it.path.as_str()).collect();
    let is_known = |folder: &str| changed.contains(&folder) || folders.iter().any(|it| it.path == folder);
    let tree = sources::revisit(&root.dir, &changed, is_known);
    let is_trusted = |file: &str| changed.binary_search(&file.rsplit_once('/').unwrap_or_default().0).is_err();
    let draft = Draft::of(cards, tree.files, is_trusted);
    let is_stored = draft.changes().max(tree.folders.len()) > MOST_OUTDATED;
    folders.extend(tree.folders);
    folders.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(Some(draft.finish(root, shelf, is_stored.then_some(&folders))))
}

impl Deck {
    pub fn cards(&self) -> &[Card<Head>] {
        &self.cards
    }

    /// Whether the files whose head `counts`, and those that may state rules, are as they were.
    pub fn is_right_about(&self, root: &Root, counts: impl Fn(&Head) -> bool) -> bool {
        let asked = self.cards.iter().filter(|card| counts(&card.head) || always_counts(&card.path, &card.head));
        are_unchanged(root, asked.map(|card| (card.path.as_str(), card.stamp)))
    }
}

fn always_counts(path: &str, head: &Head) -> bool {
    head.may_state_rules || path.ends_with("/package-info.java")
}

/// A file without a stamp has just been read.
fn are_unchanged<'a>(root: &Root, files: impl Iterator<Item = (&'a str, Option<u64>)>) -> bool {
    let asked: Vec<_> = files.filter(|(_, stamp)| stamp.is_some()).collect();
    let holds = |(path, stamp): &(&str, Option<u64>)| sources::is_unchanged(&root.dir, path, *stamp);
    // Starting the threads costs as much as looking at this many files.
    if asked.len() < 300 { asked.iter().all(holds) } else { asked.par_iter().all(holds) }
}

impl Glance {
    fn of(Deck { cards, stock, unread }: Deck) -> Self {
        let is_read = |at: &usize| unread.binary_search(at).is_err();
        let trusted = (0..cards.len()).filter(is_read).map(|at| cards[at].stamp).collect();
        let fetch: Fetch = Arc::new(move |slot, path| stock.summary(slot, path));
        let indexed =
            |(at, card): (usize, Card<Head>)| Indexed::stored(card.path, card.mark, card.head, (fetch.clone(), at));
        Self { index: Index::new(cards.into_iter().enumerate().filter(|(at, _)| is_read(at)).map(indexed)), trusted }
    }

    /// Whether what has been asked of the index, and the files that may state rules, are as they were.
    pub fn was_right(&self, root: &Root) -> bool {
        let counts = |file: &Indexed| file.was_consulted() || always_counts(&file.path, &file.head);
        let asked = self.index.files().iter().zip(&self.trusted).filter(|(file, _)| counts(file));
        are_unchanged(root, asked.map(|(file, stamp)| (file.path.as_str(), *stamp)))
    }
}

impl Draft {
    /// A card that is not among the `seen` stays if it `is_trusted`.
    fn of(mut cards: Vec<Card<Head>>, seen: Vec<Seen>, is_trusted: impl Fn(&str) -> bool) -> Self {
        let (mut seen, mut due) = (seen.into_iter().peekable(), Vec::new());
        let is_spare = |card: &mut Card<Head>| {
            due.extend(std::iter::from_fn(|| seen.next_if(|it| it.path < card.path)));
            let now = seen.next_if(|it| it.path == card.path);
            let now = now.map(|it| it.stamp).or_else(|| is_trusted(&card.path).then_some(card.stamp));
            if card.stamp.is_some() && now == Some(card.stamp) {
                return false;
            }
            due.extend(now.map(|stamp| Seen { path: card.path.clone(), stamp }));
            true
        };
        // In place: a second list of all cards costs a write a tenth of its time.
        let spare = cards.extract_if(.., is_spare).collect();
        due.extend(seen);
        let empty = |Seen { path, stamp }: &Seen| Card {
            path: path.clone(),
            stamp: *stamp,
            mark: 0,
            head: Head::default(),
            slot: Slot::default(),
        };
        cards.extend(due.iter().map(empty));
        cards.sort_by(|a, b| a.path.cmp(&b.path));
        let outdated = due.iter().map(|new| cards.partition_point(|card| card.path < new.path)).collect();
        Self { cards, outdated, spare }
    }

    fn changes(&self) -> usize {
        self.outdated.len().max(self.spare.len())
    }

    /// With `folders`, it is stored too.
    fn finish(self, root: &Root, shelf: Shelf, folders: Option<&[Seen]>) -> Deck {
        let Self { mut cards, outdated, spare } = self;
        let fresh = renew(&root.dir, &shelf, &mut cards, &outdated, &spare);
        let stock = Stock { dir: root.dir.clone(), shelf, slots: cards.iter().map(|card| card.slot).collect(), fresh };
        let unread: Vec<usize> = outdated.into_iter().filter(|at| !stock.fresh.contains_key(at)).collect();
        let is_read = |at: &usize| unread.binary_search(at).is_err();
        if let Some(folders) = folders {
            let with_summaries = (0..cards.len()).filter(is_read).map(|at| (&cards[at], stock.bytes(at)));
            // On a full disk the next call parses again.
            stock.shelf.replace_cards(folders, with_summaries).ok();
        }
        Deck { cards, stock, unread }
    }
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
    let is_few = outdated.len() <= MOST_OUTDATED;
    let all: Vec<_> = if is_few {
        outdated.iter().filter_map(read).collect()
    } else {
        outdated.par_iter().filter_map(read).collect()
    };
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
