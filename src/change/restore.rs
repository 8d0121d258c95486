//! Undoes a stray change and nothing else, and keeps a copy of all that it replaces.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::contents::Contents;
use super::lines::{self, Bytes};
use super::owed::{Owed, Past};
use super::{Origin, look};
use crate::project::Project;
use crate::state::restored::Restored;
use crate::state::{Blob, Book, Copies, FileType, Revision, Room, Session, Snapshot, Step, Stray};
use crate::workspace::{Root, git, ignored, path, text};

/// What became of one stray file.
pub enum Undone {
    /// With where what stood there is now.
    Restored(Option<PathBuf>),
    Removed(PathBuf),
    ChangedSince,
}

impl Owed {
    /// How to take the work of these writers out of the root-relative `file`.
    pub fn stray(&self, file: &str, writers: &[Origin], copies: &Copies) -> Option<Stray> {
        let now = self.now(file)?;
        let earlier = match self.without(file, &|origin| writers.contains(origin))?.0 {
            Past::Now => return None,
            Past::Stored(version) => version,
            Past::Entangled(_) => return Some(Stray::entangled()),
            Past::Merged(None) => Revision::Nothing,
            Past::Merged(Some(merged)) => {
                let merged = lines::with_endings_of(&self.read(file, &Past::Now).ok()?.unwrap_or_default(), merged);
                let snapshot = copies.keep(&merged, Room::All);
                Revision::Seen(snapshot.of_type(now.file_type().unwrap_or(FileType::File)))
            }
        };
        Some(Stray { digest: now.digest().map(str::to_owned), earlier })
    }
}

/// Undoes the strays of `session`, and tells the book, so that nobody answers for these writes.
pub fn undo_all(
    project: &Project,
    owed: &Owed,
    strays: BTreeMap<String, Stray>,
    session: &Session,
    copies: &Copies,
    book: &mut Book,
) -> Result<Vec<(String, Result<Undone>)>> {
    if strays.is_empty() {
        return Ok(Vec::new());
    }
    let (mut kept, mut strays) = (Restored::new(&session.shared)?, Vec::from_iter(strays));
    // A new file may stand where a removed one needs its folder.
    strays.sort_by_key(|(_, stray)| stray.earlier.exists());
    let (was_present, staged) = (owed.present(), wholly_staged(&project.root));
    let (mut outcomes, mut undone) = (Vec::new(), BTreeMap::new());
    for (file, stray) in strays {
        let outcome = undo(project, &file, &stray, copies, &mut kept);
        if let Ok(Undone::Restored(_) | Undone::Removed(_)) = outcome {
            let room = look::room(project, &file, false);
            undone.insert(file.clone(), Revision::of_file(&look::place(&project.root, &file), None, copies, room));
        }
        outcomes.push((file, outcome));
    }
    let account = book.account(&session.id());
    account.strays.retain(|file, _| !undone.contains_key(file));
    // Only what has just left the tree is done with. Another writer's step, or one in a stash, is still owed.
    let is_present = Owed::new(&project.root, &[account], vec![copies.clone()])?.present();
    let has_left =
        |step: &Step| step.after.digest().is_none_or(|it| was_present.contains(it) && !is_present.contains(it));
    account.drop_steps(|file, step, _| undone.contains_key(file) && has_left(step));
    // Or the next commit would still hold the stray change.
    let restage: String = undone.keys().filter(|file| staged.contains(*file)).map(|file| format!("{file}\0")).collect();
    if !restage.is_empty() {
        git::output_with_input(
            &project.root.dir,
            &["update-index", "--add", "--remove", "-z", "--stdin"],
            restage.as_bytes(),
        )
        .ok();
    }
    book.sight.iter_mut().for_each(|sight| sight.dirty.append(&mut undone));
    Ok(outcomes)
}

/// The files whose staged change is all of their change.
fn wholly_staged(root: &Root) -> BTreeSet<String> {
    let differing = |from: &str| {
        let listed = git::output(&root.dir, &["diff", from, "--name-only", "--no-renames", "--relative", "-z"]);
        git::fields(&listed.unwrap_or_default()).collect::<BTreeSet<_>>()
    };
    &differing("--cached") - &differing("--no-ext-diff")
}

fn undo(project: &Project, file: &str, stray: &Stray, copies: &Copies, kept: &mut Restored) -> Result<Undone> {
    let (root, place) = (&project.root, look::place(&project.root, file));
    if !is_as_reported(&place, stray) {
        return Ok(Undone::ChangedSince);
    }
    let earlier = content(root, file, &stray.earlier, copies)?;
    let copy = match text::read_entry(&place)? {
        Some(now) => {
            let is_private = look::room(project, file, ignored::may_be_ignored(root, file)) == Room::None;
            ensure!(!is_private, "it is secret or ignored by git, so no copy of it may be kept: undo this by hand");
            Some(kept.keep(file, &now)?.context("there is no room to keep a copy of it: undo this by hand")?)
        }
        None => None,
    };
    if place.is_symlink() || (earlier.is_none() && copy.is_some()) {
        fs::remove_file(&place)?;
    }
    if let Some((content, file_type)) = earlier.zip(stray.earlier.file_type()) {
        file_type.create(&place, &content)?;
        return Ok(Undone::Restored(copy));
    }
    // Stops at the first that holds anything.
    place.ancestors().skip(1).take_while(|folder| *folder != root.dir).try_for_each(fs::remove_dir).ok();
    Ok(copy.map_or(Undone::ChangedSince, Undone::Removed))
}

fn is_as_reported(place: &std::path::Path, stray: &Stray) -> bool {
    // A large file was either read then, or told by its size and time.
    let known = stray.digest.as_deref().map(|digest| Revision::Seen(Snapshot::with_digest(digest)));
    let now = |known| Revision::of_file(place, known, &Copies::none(), Room::None);
    [None, known.as_ref()].into_iter().any(|known| now(known).digest() == stray.digest.as_deref())
}

/// As a checkout would write it, line endings and filters included.
fn content(root: &Root, file: &str, version: &Revision, copies: &Copies) -> Result<Bytes> {
    match version {
        Revision::Git(Blob { id, kind, repo }) if *kind != FileType::Link => {
            let dir = root.dir.join(repo);
            let inside = Root::at(&dir).prefix();
            let from_top = path::join(&inside, &path::relative(repo.as_ref(), file.as_ref()).unwrap_or_default());
            git::output(&dir, &["cat-file", "--filters", &format!("--path={from_top}"), id]).map(Some)
        }
        _ => Contents::new(&root.dir, vec![copies.clone()]).read(file, version),
    }
}
