//! Which new source file is an old one under another path.

use std::cell::LazyCell;
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use super::contents::Contents;
use super::{Change, Content, Former, lazy};
use crate::source::fingerprint::{self, RENAMED, Traits, stem};
use crate::source::is_source;
use crate::state::{Journal, Memo, Revision};
use crate::workspace::{Root, git, text};

/// How alike two files must be, in percent, where only that says that the old one is about to go.
const NEARLY_EQUAL: usize = 85;
/// A class of fewer statements is like too many others.
const FEWEST_STATEMENTS: usize = 3;
const MOST_COMPARED: usize = 50;

/// Tells each new source among `changes` which of the removed ones it is. Each is the source of one at most.
pub fn link(changes: &mut [Change]) {
    let come_or_gone: Vec<_> = changes.iter().filter(|change| change.existed != change.exists).cloned().collect();
    if come_or_gone.iter().all(|change| change.exists) {
        return;
    }
    let moves = lazy(move || pairs(&come_or_gone));
    for change in changes.iter_mut().filter(|change| !change.existed) {
        let (moves, file, otherwise) = (moves.clone(), change.path.clone(), change.moved_from.clone());
        change.moved_from = lazy(move || moves.get(&file).or_else(|| (**otherwise).as_ref()).cloned());
    }
}

fn pairs(changes: &[Change]) -> HashMap<String, Former> {
    let (mut new, mut texts, mut gone, mut formers) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for change in changes.iter().filter(|change| is_source(&change.path)) {
        if let (false, Content::Text(text)) = (change.existed, change.after()) {
            new.push(Traits::of_text(&change.path, text, Vec::new()));
            texts.push(text);
        } else if !change.exists
            && let Content::Text(text) = change.before()
        {
            let whole = Traits::of_text(&change.path, text, Vec::new());
            gone.push(Traits::of_fingerprint(&change.path, &whole.fingerprint, Vec::new()));
            formers.push(Former { target: change.target.clone(), text: text.clone() });
        }
    }
    let paired = fingerprint::pair(&new, &gone, |_, _| 1);
    // A file that was renamed before its class has a fingerprint of its own, and the same text.
    let mut by_text: HashMap<&String, usize> = formers.iter().map(|former| &former.text).zip(0..).collect();
    paired.iter().flatten().for_each(|old| _ = by_text.remove(&formers[*old].text));
    let mut moves = HashMap::new();
    for ((file, text), old) in new.iter().zip(texts).zip(paired) {
        moves.extend(old.or_else(|| by_text.remove(text)).map(|old| (file.path.to_owned(), formers[old].clone())));
    }
    moves
}

/// The file that a write of `text` to the new root-relative `file` may be the first half of moving, or the second.
/// If the old file stays, the sweep finds a copy.
pub fn likely_source(root: &Root, file: &str, text: &str) -> Option<Former> {
    let with_text = |old: String| Some((text::read(&root.dir.join(&old)).ok()??, old));
    let (new, mut best) = (LazyCell::new(|| Traits::of_text(file, text, Vec::new())), None);
    let removed = removed_lately(root, file).into_iter().map(|old| (old, RENAMED));
    let namesakes = tracked_namesakes(root, file).into_iter().filter_map(with_text).map(|old| (old, RENAMED));
    let siblings = siblings(root, file, text.len()).into_iter().filter_map(with_text).map(|old| (old, NEARLY_EQUAL));
    for ((old_text, old), least) in removed.chain(namesakes).chain(siblings) {
        let traits = Traits::of_text(&old, &old_text, Vec::new());
        let is_telling = stem(&old) == stem(file) || traits.statements() >= FEWEST_STATEMENTS;
        let alike = new.likeness(&traits.fingerprint);
        if is_telling && alike >= least && best.as_ref().is_none_or(|(most, _)| alike > *most) {
            best = Some((alike, Former { target: root.dir.join(old), text: old_text }));
        }
    }
    best.map(|(_, former)| former)
}

/// The text and path of sources that some session has removed and not yet answered for, those of `file`'s name first.
fn removed_lately(root: &Root, file: &str) -> Vec<(String, String)> {
    let Ok(journal) = Journal::peek(root) else { return Vec::new() };
    let book = journal.book().unwrap_or_default();
    let mut last_seen: BTreeMap<String, Revision> = BTreeMap::new();
    for (old, steps) in book.accounts.values().flat_map(|account| &account.steps) {
        last_seen.extend(steps.last().map(|step| (old.clone(), step.before.clone())));
    }
    for note in journal.memos(&book) {
        if let Memo::Saw { file: old, version: version @ Revision::Seen(_), .. } = note {
            last_seen.insert(old, version);
        }
    }
    let mut gone: Vec<_> = last_seen.iter().filter(|(old, _)| is_source(old) && !root.dir.join(old).exists()).collect();
    gone.sort_by_key(|(old, _)| stem(old) != stem(file));
    gone.truncate(MOST_COMPARED);
    let contents = Contents::new(&root.dir, vec![journal.copies.clone()]);
    gone.iter().for_each(|(old, version)| contents.expect(old, version));
    let read = |(old, version): (&String, &Revision)| {
        Some((text::decode(&contents.read(old, version).ok()??).into_owned(), old.clone()))
    };
    gone.into_iter().filter_map(read).collect()
}

fn tracked_namesakes(root: &Root, file: &str) -> Vec<String> {
    let name = format!("/{}.", stem(file));
    // The index spells its paths out, which spares a usual refusal the process.
    let index = root.checkout.as_ref().and_then(|checkout| std::fs::read(checkout.git_dir.join("index")).ok());
    if index.is_none_or(|index| memchr::memmem::find(&index, name.as_bytes()).is_none()) {
        return Vec::new();
    }
    let listed = git::output(&root.dir, &["ls-files", "-z", "--", &format!("*{name}*")]).unwrap_or_default();
    git::fields(&listed).filter(|old| is_source(old)).take(MOST_COMPARED).collect()
}

/// The sources beside `file` of about this many bytes.
fn siblings(root: &Root, file: &str, bytes: usize) -> Vec<String> {
    let folder = root.dir.join(Path::new(file).parent().unwrap_or(Path::new("")));
    let is_near = |old: &PathBuf| old.metadata().is_ok_and(|it| it.len().abs_diff(bytes as u64) <= bytes as u64 / 5);
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let near = entries.filter(is_near).filter_map(|old| root.relative(&old));
    near.filter(|old| is_source(old)).take(MOST_COMPARED).collect()
}
