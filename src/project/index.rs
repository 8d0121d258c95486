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
#[derive(Default)]
struct Draft {
    cards: Vec<Card<Head>>,
    /// The places of those that are still empty.
    outdated: Vec<usize>,
    /// Those whose file has changed or gone. One may fit a file that has moved.
    spare: Vec<Card<Head>>,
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
    let (opened, tree) = rayon::join(|| Shelf::open::<Table>(root, NAME), || sources::walk(&root.dir));
    let (shelf, stored) = opened?;
    let (known, cards) = stored.unwrap_or_default();
    let draft = Draft::of(cards, tree.files, |_| false);
    let is_stored = draft.changes() > 0 || !known.iter().map(|it| it.stamp).eq(tree.folders.iter().map(|it| it.stamp));
    Ok(draft.finish(root, shelf, is_stored.then_some(&tree.folders)).index)
}

/// `None` if no index is stored.
pub fn glance(root: &Root) -> io::Result<Option<Glance>> {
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

impl Glance {
    /// Whether what has been asked of the index, and the files that may state rules, are as they were.
    pub fn was_right(&self, root: &Root) -> bool {
        let counts = |file: &Indexed| {
            file.was_consulted() || file.head.may_state_rules || file.path.ends_with("/package-info.java")
        };
        let files = self.index.files().iter().zip(&self.trusted);
        let asked: Vec<_> = files.filter(|(file, stamp)| stamp.is_some() && counts(file)).collect();
        let holds =
            |(file, stamp): &(&Arc<Indexed>, &Option<u64>)| sources::is_unchanged(&root.dir, &file.path, **stamp);
        // Starting the threads costs as much as looking at this many files.
        if asked.len() < 300 { asked.iter().all(holds) } else { asked.par_iter().all(holds) }
    }
}

impl Draft {
    /// A card that is not among the `seen` stays if it `is_trusted`.
    fn of(stored: Vec<Card<Head>>, seen: Vec<Seen>, is_trusted: impl Fn(&str) -> bool) -> Self {
        let mut draft = Self { cards: Vec::with_capacity(stored.len() + seen.len()), ..Self::default() };
        let mut seen = seen.into_iter().peekable();
        for card in stored {
            while let Some(new) = seen.next_if(|it| it.path < card.path) {
                draft.add_empty(new);
            }
            let now = seen.next_if(|it| it.path == card.path);
            let now = now.as_ref().map(|it| it.stamp).or_else(|| is_trusted(&card.path).then_some(card.stamp));
            if card.stamp.is_some() && now == Some(card.stamp) {
                draft.cards.push(card);
            } else {
                now.into_iter().for_each(|stamp| draft.add_empty(Seen { path: card.path.clone(), stamp }));
                draft.spare.push(card);
            }
        }
        seen.for_each(|new| draft.add_empty(new));
        draft
    }

    fn add_empty(&mut self, Seen { path, stamp }: Seen) {
        self.outdated.push(self.cards.len());
        self.cards.push(Card { path, stamp, mark: 0, head: Head::default(), slot: Slot::default() });
    }

    fn changes(&self) -> usize {
        self.outdated.len().max(self.spare.len())
    }

    /// With `folders`, it is stored too.
    fn finish(self, root: &Root, shelf: Shelf, folders: Option<&[Seen]>) -> Glance {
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
        let trusted = (0..cards.len()).filter(is_read).map(|at| cards[at].stamp).collect();
        let fetch: Fetch = Arc::new(move |slot, path| stock.summary(slot, path));
        let indexed =
            |(at, card): (usize, Card<Head>)| Indexed::stored(card.path, card.mark, card.head, (fetch.clone(), at));
        Glance { index: Index::new(cards.into_iter().enumerate().filter(|(at, _)| is_read(at)).map(indexed)), trusted }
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
