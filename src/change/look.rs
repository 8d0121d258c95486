//! A look at the tree: what differs from the last look goes into the account of whoever was at work then.
//!
//! There is a look at each prompt, around each script that the agent runs, and at Stop. In between, events only
//! append memos, so that no usual tool call waits for git.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::Result;

use super::history::{self, History};
use super::status::{self, Status, is_under, top_folder};
use super::writer::Writer;
use crate::project::Project;
use crate::state::{self, Act, Book, Copies, Journal, Mark, Memo, Origin, Revision, Room, Sight, Way};
use crate::workspace::{LOCAL_SETTINGS_FILE, Root, ignored, path, store, text};

/// How far a file's time may lag behind the clock.
pub const TICK: Duration = Duration::from_millis(20);

/// When a look is taken.
pub enum Between<'a> {
    /// The agent has been at rest, so what no act accounts for is the person's. Where a session is named, its main
    /// thread has no call running, though the end of one may not have been heard.
    Turns(Option<&'a str>),
    /// In this session's turn, which is told of what no act accounts for.
    Calls { session: &'a str, origin: &'a Origin },
}

/// One difference, and whose it is.
pub(super) struct Claim {
    pub file: String,
    pub before: Revision,
    pub after: Revision,
    pub session: String,
    pub origin: Origin,
}

pub(super) struct Look<'a> {
    pub project: &'a Project,
    pub between: &'a Between<'a>,
    pub copies: &'a Copies,
    pub then: Sight,
    pub status: Status,
    /// By root-relative folder.
    pub histories: BTreeMap<String, History>,
    pub acts: Vec<Act>,
    /// What the files have held since the last look, as far as is known.
    pub latest: BTreeMap<String, Revision>,
    pub claims: Vec<Claim>,
    /// From then on, an act that is open has not ended.
    pub has_read_memos: bool,
    /// What files held before a change that the next look must see again.
    undecided: Vec<(String, Revision)>,
}

/// Looks at the project, and lets `then` use the book before it is stored.
pub fn look<R>(project: &Project, between: &Between<'_>, then: impl FnOnce(&mut Book) -> R) -> Result<R> {
    let journal = Journal::open(&project.root)?;
    let mut book = journal.book()?;
    let memos = journal.memos(&book);
    advance(project, between, &journal.copies, &mut book, memos)?;
    let result = then(&mut book);
    let ignored = book.sight.as_ref().map(|sight| sight.ignored.clone()).unwrap_or_default();
    journal.save(&mut book, |file| room(project, file, is_under(&ignored, file)) != Room::None)?;
    Ok(result)
}

/// Memos of what the root-relative `files` hold now, but for build output.
pub fn glance<'a>(project: &Project, copies: &Copies, files: impl IntoIterator<Item = &'a String>) -> Vec<Memo> {
    let (root, mut memos) = (&project.root, Vec::new());
    for file in files.into_iter().filter(|file| ignored::build_folder(root, file).is_none()) {
        let is_ignored = status::leaves_root(root, file) || ignored::may_be_ignored(root, file);
        if !(is_ignored && ignored::is_output(file)) {
            let place = place(root, file);
            let version = Revision::of_file(&place, None, copies, room(project, file, is_ignored));
            memos.push(Memo::Saw {
                file: file.clone(),
                version,
                written: written(root, &place, SystemTime::UNIX_EPOCH),
            });
        }
    }
    memos
}

/// Whether a copy of the root-relative `file` may be kept.
pub(super) fn room(project: &Project, file: &str, is_ignored: bool) -> Room {
    if is_ignored || project.may_be_secret(file) { Room::None } else { Room::All }
}

/// The path under which a look knows the file at the resolved `target`.
pub fn watched_as(root: &Root, target: &Path) -> Option<String> {
    root.relative(target).or_else(|| root.guard_file_at(target).map(str::to_owned))
}

/// A guard file that is a link out of the root is known by its name, and read through the link.
pub(super) fn place(root: &Root, file: &str) -> PathBuf {
    let place = root.dir.join(file);
    if status::leaves_root(root, file) { path::resolve(&place) } else { place }
}

pub(super) fn advance(
    project: &Project,
    between: &Between<'_>,
    copies: &Copies,
    book: &mut Book,
    memos: Vec<Memo>,
) -> Result<()> {
    let (root, taken) = (&project.root, SystemTime::now());
    // A worktree may have been removed, while its memos still count.
    let is_there = root.dir.exists();
    let marks = book.sight.as_ref().map(|sight| &sight.marks);
    let status = if is_there { Status::of(root, marks)? } else { Status::default() };
    let is_born = memos.iter().any(|memo| matches!(memo, Memo::Born));
    let then = book.sight.take().filter(|_| !is_born).unwrap_or_else(|| first_sight(root, &status, is_born));
    let acts = std::mem::take(&mut book.acts);
    let (histories, latest, claims, undecided) = Default::default();
    let mut look = Look {
        project,
        between,
        copies,
        then,
        status,
        histories,
        acts,
        latest,
        claims,
        undecided,
        has_read_memos: false,
    };
    look.read_histories(&memos)?;
    for memo in memos {
        if let Memo::Began(act) = &memo {
            book.account(&act.session).acted = Some(act.heard);
        }
        look.take_in(memo);
    }
    look.has_read_memos = true;
    let put_away = look.claim_what_was_put_away();
    let mut dirty = if is_there { look.see_tree() } else { BTreeMap::new() };
    dirty.extend(look.undecided.drain(..).rev());
    let local_hooks = local_hooks(root);
    if local_hooks == look.then.local_hooks {
        // The client itself writes the other keys, such as a permission that was granted.
        let settings = status::guard_file_path(root, LOCAL_SETTINGS_FILE);
        look.claims.retain(|claim| claim.file != settings || claim.origin.way == Way::Tool);
    }
    look.subtract_git();
    let Status { marks, ignored, unwatched, .. } = look.status;
    let is_still = |(repo, then): (&String, &Mark)| marks.get(repo).is_some_and(|now| now.is_at(then));
    if !look.then.marks.iter().all(is_still) {
        book.accounts.values_mut().for_each(|account| account.has_git_moved = true);
    }
    for Claim { file, before, after, session, origin } in put_away.into_iter().chain(look.claims) {
        book.account(&session).add(&file, before, after, &origin);
    }
    book.acts = look.acts;
    book.sight = Some(Sight { taken, marks, dirty, ignored, unwatched, local_hooks });
    Ok(())
}

/// With no earlier look, all that is dirty may be new. A new worktree's commits are new too.
fn first_sight(root: &Root, status: &Status, is_born: bool) -> Sight {
    let mut marks = status.marks.clone();
    if let Some(mark) = marks.get_mut("").filter(|_| is_born) {
        history::rewind(root, mark);
    }
    let (dirty, unwatched, local_hooks) = Default::default();
    Sight { taken: SystemTime::UNIX_EPOCH, marks, dirty, ignored: status.ignored.clone(), unwatched, local_hooks }
}

impl Look<'_> {
    fn read_histories(&mut self, memos: &[Memo]) -> Result<()> {
        let noted = memos.iter().filter_map(|memo| if let Memo::Began(act) = memo { Some(act) } else { None });
        let acts: Vec<&Act> = self.acts.iter().chain(noted).collect();
        if acts.is_empty() && !matches!(self.between, Between::Calls { .. }) {
            return Ok(());
        }
        let calls: Vec<_> = acts.iter().flat_map(|act| &act.git_calls).collect();
        for (repo, now) in &self.status.marks {
            let then = (self.then.marks.get(repo).unwrap_or(now), self.then.taken);
            self.histories.insert(repo.clone(), History::between(&self.project.root, repo, then, now, &calls)?);
        }
        Ok(())
    }

    fn take_in(&mut self, memo: Memo) {
        match memo {
            Memo::Saw { file, version, written } => self.see(&file, version, written),
            Memo::Began(act) => match self.acts.iter_mut().find(|open| open.id == act.id) {
                // What a command writes was worked out before it ran, and cannot be again.
                Some(open) => {
                    let (began, files) = (open.began.max(act.began), std::mem::take(&mut open.files));
                    *open = Act { files, began, ..act };
                }
                None => {
                    // An agent's calls come in turn, so one that still waits for permission was denied.
                    let is_own =
                        |open: &Act| open.session == act.session && open.origin.agent_id == act.origin.agent_id;
                    self.acts.retain(|open| !(open.is_waiting && is_own(open)));
                    self.acts.push(act);
                }
            },
            Memo::Waits(id) => self.acts.iter_mut().filter(|act| act.id == id).for_each(|act| act.is_waiting = true),
            Memo::Born => {}
            Memo::Ended(id) => self.acts.retain(|act| act.id != id),
        }
    }

    /// Sees each file that may have changed, and returns those that the next look must see again.
    fn see_tree(&mut self) -> BTreeMap<String, Revision> {
        let committed = self.histories.values().flat_map(|history| &history.committed);
        let known = self.then.dirty.keys().chain(self.latest.keys());
        let files: BTreeSet<&String> = known.chain(self.status.dirty.keys()).chain(committed).collect();
        let crowds = self.status.crowds();
        let mut files: Vec<_> = files.into_iter().map(|file| (self.rank(file, &crowds), file.clone())).collect();
        files.sort();
        let mut dirty = BTreeMap::new();
        for ((room, _), file) in files {
            let place = place(&self.project.root, &file);
            let known = self.latest.get(&file).or(self.then.dirty.get(&file));
            let now = Revision::of_file(&place, known, self.copies, room);
            if known.is_none_or(|known| !known.is_same_as(&now)) {
                self.see(&file, now.clone(), written(&self.project.root, &place, self.then.taken));
            }
            if self.status.dirty.contains_key(&file) {
                dirty.insert(file, now);
            }
        }
        dirty
    }

    /// Who gets a copy first: tracked files, then those with few untracked neighbours.
    fn rank(&self, file: &str, crowds: &BTreeMap<&str, usize>) -> (Room, usize) {
        let room = room(self.project, file, is_under(&self.status.ignored, file));
        match self.status.dirty.get(file) {
            Some(None) => (room.max(Room::Spare), crowds.get(top_folder(file)).copied().unwrap_or_default()),
            _ => (room, 0),
        }
    }

    fn see(&mut self, file: &str, after: Revision, written: SystemTime) {
        let before = self.latest.insert(file.to_owned(), after.clone()).or_else(|| self.at_last_look(file, written));
        let (session, origin) = match self.writer(file, written, after.exists()) {
            Writer::Known(session, origin) => (session, origin),
            Writer::Unconfirmed => return self.undecided.extend(before.map(|before| (file.to_owned(), before))),
            Writer::Other => return,
        };
        let before = before.or_else(|| matches!(origin.way, Way::Tool | Way::Command).then(Revision::unknown));
        if let Some(before) = before.filter(|before| !before.is_same_as(&after)) {
            self.claims.push(Claim { file: file.to_owned(), before, after, session, origin });
        }
    }

    /// `None` if that is not known, or the file has not been written since.
    fn at_last_look(&self, file: &str, written: SystemTime) -> Option<Revision> {
        if let Some(version) = self.then.dirty.get(file) {
            return Some(version.clone());
        }
        if written + TICK < self.then.taken {
            return None;
        }
        let diff = self.history(file).and_then(|history| history.moved.get(file));
        let in_head = diff.map(|diff| &diff.old).or(self.status.dirty.get(file))?;
        (in_head.is_some() || !is_under(&self.then.ignored, file)).then(|| Revision::of_blob(in_head.as_ref()))
    }
}

/// When `place` came to be as it is. One that is gone, or older than the `last_look`, went or came with a folder.
fn written(root: &Root, place: &Path, last_look: SystemTime) -> SystemTime {
    let within_root = place.ancestors().take_while(|above| *above == place || above.starts_with(&root.dir));
    let mut times = within_root.filter_map(|above| Some(state::written(&above.symlink_metadata().ok()?)));
    let own = times.next().unwrap_or(SystemTime::UNIX_EPOCH);
    if own + TICK >= last_look { own } else { times.find(|time| *time + TICK >= last_look).unwrap_or(own) }
}

/// A digest of the local settings that bear on hooks. The client drops a file that is not JSON whole.
fn local_hooks(root: &Root) -> String {
    let settings = text::read(&root.dir.join(LOCAL_SETTINGS_FILE)).ok().flatten();
    store::digest(crate::claude::registered::about_hooks(settings.as_deref().unwrap_or("{}")).as_bytes())
}
