//! What is known of one checkout: how it last looked, who is at work in it, and what each session has done there.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::folder::{KEPT_FOR, is_older};
use super::{Blob, Revision, Trail};
use crate::policy::Territory;

/// An act whose end is never heard, as in a window that was killed.
const LONGEST_ACT: Duration = Duration::from_hours(2);
/// After this long, a session that has stopped is not waiting to stop again.
const QUIET: Duration = Duration::from_hours(1);
/// The files in all accounts together. Past it, the sessions that were active longest ago are dropped.
const MOST_FILES: usize = 60_000;

/// Past this, what one session has put aside is no longer waited for.
const MOST_SHELVED: usize = 5_000;

/// Past this, the agent's further files count as someone else's when git is about to discard them.
const MOST_TRAILS: usize = 2_000;

/// All windows share it, so that a change is one writer's and no other's.
#[derive(Default, Serialize, Deserialize)]
pub struct Book {
    pub sight: Option<Sight>,
    /// Those that have begun and not ended.
    pub acts: Vec<Act>,
    /// By session.
    pub accounts: BTreeMap<String, Account>,
}

/// The checkout at the last look.
#[derive(Serialize, Deserialize)]
pub struct Sight {
    pub taken: SystemTime,
    /// By root-relative folder: the repository itself, and its submodules.
    pub marks: BTreeMap<String, Mark>,
    /// The files that differed from HEAD, or for which git cannot say.
    pub dirty: BTreeMap<String, Revision>,
    /// Files and folders that are not watched.
    pub ignored: BTreeSet<String>,
    /// Those among `ignored` that git does not ignore, each with the reason.
    pub unwatched: Vec<String>,
    /// A digest of what the local settings say about hooks.
    pub local_hooks: String,
}

/// Where one repository stood.
#[derive(Debug, Default, Clone, Serialize, Deserialize)]
#[serde(default)]
pub struct Mark {
    /// `None` before the first commit.
    pub head: Option<String>,
    pub reflog_bytes: u64,
    pub stashes: Vec<String>,
    pub autostash: Option<String>,
    /// Whether a merge or the like was waiting to be finished.
    pub unfinished: bool,
    pub listing: Listing,
}

/// What `git status` does not tell about the index. Paths are root-relative.
#[derive(Debug, Default, Clone, Serialize, Deserialize)]
pub struct Listing {
    /// Of the index file. While it stays the same, so does the rest.
    pub stamp: String,
    /// Marked assume-unchanged or skip-worktree.
    pub hidden: Vec<(String, Blob)>,
    pub links: Vec<String>,
    pub submodules: Vec<String>,
}

/// Who made a change.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Origin {
    /// `None` for the main thread.
    pub agent_id: Option<String>,
    /// Where the writer was allowed to write at the time; `None` if anywhere.
    pub territory: Option<Territory>,
    pub way: Way,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Way {
    /// A file tool, whose file and content were judged before the write.
    Tool,
    /// A command that named the file, so that its place was judged.
    Command,
    /// A program that ran for the agent.
    Script,
    /// As `Script`, but it went on while others may have written.
    Background,
    /// The formatter that Stop runs on the agent's files.
    Formatter,
    /// A call whose end was never heard, or the person after it.
    Doubtful,
    /// No call that was heard: the person, or a tool that sends no event.
    Unheard,
}

/// One tool call that may write.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Act {
    pub id: String,
    pub session: String,
    /// Of the changes to `files`.
    pub origin: Origin,
    /// What it is known to write.
    pub files: BTreeSet<String>,
    pub reach: Reach,
    /// The git commands that it is known to run.
    pub git_calls: Vec<Vec<String>>,
    pub began: SystemTime,
    pub heard: SystemTime,
    /// For the person's permission, which may never come.
    pub is_waiting: bool,
}

/// What an act may change beyond its files. The later, the likelier it is to have written one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Reach {
    Nothing,
    /// Only what git brings.
    Git,
    /// Maven or Gradle, which seldom write sources. Only a file's time tells what they wrote.
    Build,
    /// Anything. There was a look just before it.
    Script,
}

/// What happened since the last look. An event appends these without reading the book.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Memo {
    Saw {
        file: String,
        version: Revision,
        written: SystemTime,
    },
    Began(Act),
    Waits(String),
    Ended(String),
    /// The checkout is a worktree that an act has just made.
    Born,
}

/// What one session has done in the checkout, and is yet to answer for.
#[derive(Clone, Serialize, Deserialize)]
pub struct Account {
    /// The prompt at which the oldest work that is still owed began.
    pub since: SystemTime,
    /// HEAD at that time.
    pub head: Option<String>,
    /// Whether HEAD or a stash has moved since, so that work which is not in the tree may come back.
    pub has_git_moved: bool,
    /// The person's last prompt.
    pub prompted: Option<SystemTime>,
    /// The last tool call that may have written, or Stop that let the agent go.
    pub acted: Option<SystemTime>,
    pub active: SystemTime,
    /// The registrations whose last Stop did not finish with the work: it held, waited, or was killed.
    pub unfinished: BTreeSet<String>,
    pub origins: Vec<Origin>,
    /// By file, the oldest first.
    pub steps: BTreeMap<String, Vec<Step>>,
    /// What a sweep last said is to be undone, and when.
    pub strays: BTreeMap<String, Stray>,
    pub reported: Option<SystemTime>,
    /// By file.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    trails: BTreeMap<String, Trail>,
}

/// One writer's change to one file.
#[derive(Clone, Serialize, Deserialize)]
pub struct Step {
    pub before: Revision,
    pub after: Revision,
    /// Among the account's.
    pub origin: usize,
    pub progress: Progress,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Progress {
    Owed,
    /// A Stop has seen it.
    Judged,
    /// At Stop it was not in the tree. It may come back from a stash or a branch.
    Shelved,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Stray {
    /// Of the file as it was reported; `None` if it was gone.
    pub digest: Option<String>,
    /// That file without the stray change.
    pub earlier: Revision,
}

impl Book {
    pub fn account(&mut self, session: &str) -> &mut Account {
        let now = SystemTime::now();
        let account = self.accounts.entry(session.to_owned()).or_insert_with(|| Account {
            since: self.sight.as_ref().map_or(now, |sight| sight.taken),
            head: self.sight.as_ref().and_then(Sight::head),
            has_git_moved: false,
            prompted: None,
            acted: None,
            active: now,
            unfinished: BTreeSet::new(),
            origins: Vec::new(),
            steps: BTreeMap::new(),
            strays: BTreeMap::new(),
            reported: None,
            trails: BTreeMap::new(),
        });
        account.active = now;
        account
    }

    /// A prompt has come: what was judged is done with, and the rest stays owed. Says whether nothing is left.
    /// `is_persons` picks the changes of no known writer that are not to be told.
    pub fn turn_over(&mut self, session: &str, is_persons: impl Fn(&Step) -> bool) -> bool {
        let now = self.sight.as_ref().map(|sight| (sight.taken, sight.head()));
        let account = self.account(session);
        account.drop_judged();
        if account.trails.len() >= MOST_TRAILS {
            account.trails.clear();
        }
        account.drop_steps(|_, step, origin| origin.way == Way::Unheard && is_persons(step));
        let shelved = account.steps.values().flatten().filter(|step| step.progress == Progress::Shelved).count();
        if let Some(now) = now.filter(|_| shelved == account.steps.values().flatten().count()) {
            ((account.since, account.head), account.has_git_moved) = (now, false);
        }
        if shelved > MOST_SHELVED {
            account.drop_steps(|_, step, _| step.progress == Progress::Shelved);
        }
        if account.steps.is_empty() {
            account.origins.clear();
        }
        account.steps.is_empty()
    }

    /// `/clear` ends a session, and the one that follows it has another id.
    pub fn hand_over(&mut self, from: &str, to: &str) {
        let is_recent = |account: &Account| !is_older(account.active, QUIET);
        if let Some(account) = self.accounts.remove(from).filter(is_recent) {
            self.accounts.entry(to.to_owned()).or_insert(account);
        }
    }

    /// The call has returned. If its script `goes_on`, so does the act, in the background.
    pub fn end_act(&mut self, id: &str, goes_on: bool) {
        self.acts.retain(|act| act.id != id || (goes_on && act.reach == Reach::Script));
        for act in self.acts.iter_mut().filter(|act| act.id == id) {
            // No later event is about it, and it has no claim to a file beyond its time.
            (act.id, act.files, act.origin.way) = (String::new(), BTreeSet::new(), Way::Background);
        }
    }

    /// The agent has come to rest. From now on a change is as likely the person's as a background command's.
    pub fn end_acts(&mut self, session: &str, agent_id: Option<&str>) {
        self.acts.retain(|act| act.session != session || act.origin.agent_id.as_deref() != agent_id);
    }

    /// The files in which other sessions have work that no Stop has seen.
    pub fn owed_by_others(&self, session: &str) -> Vec<String> {
        let others = self.accounts.iter().filter(|(other, _)| *other != session).flat_map(|(_, other)| &other.steps);
        let owed = others.filter(|(_, steps)| steps.iter().any(|step| step.progress == Progress::Owed));
        owed.map(|(file, _)| file.clone()).collect()
    }

    /// Every version that may need its copy, with its file.
    pub(super) fn versions(&self) -> impl Iterator<Item = (&String, &Revision)> {
        self.sight.iter().flat_map(|sight| &sight.dirty).chain(self.accounts.values().flat_map(Account::versions))
    }

    pub(super) fn trim(&mut self) {
        self.acts.retain(|act| !is_older(act.heard, LONGEST_ACT));
        let mut accounts: Vec<_> = std::mem::take(&mut self.accounts).into_iter().collect();
        accounts.sort_by_key(|(_, account)| std::cmp::Reverse(account.active));
        let mut files = 0;
        for (session, mut account) in accounts {
            if is_older(account.active, QUIET) {
                account.drop_judged();
            }
            files += account.steps.len() + account.strays.len();
            if self.accounts.is_empty() || (files <= MOST_FILES && !is_older(account.active, KEPT_FOR)) {
                self.accounts.insert(session, account);
            }
        }
    }
}

impl Sight {
    pub fn head(&self) -> Option<String> {
        self.marks.get("")?.head.clone()
    }
}

impl Act {
    /// One that writes only its `files`, at any time since the last look.
    pub fn new(id: &str, session: &str, origin: Origin, files: BTreeSet<String>) -> Self {
        let (id, session, heard) = (id.to_owned(), session.to_owned(), SystemTime::now());
        Self {
            id,
            session,
            origin,
            files,
            reach: Reach::Nothing,
            git_calls: Vec::new(),
            began: SystemTime::UNIX_EPOCH,
            heard,
            is_waiting: false,
        }
    }
}

impl Stray {
    /// For a file in which someone else has edited the stray lines, so that they cannot be taken out alone.
    pub fn entangled() -> Self {
        Self { digest: Some(String::new()), earlier: Revision::unknown() }
    }
}

impl Mark {
    pub fn all_stashes(&self) -> impl Iterator<Item = &String> {
        self.stashes.iter().chain(&self.autostash)
    }

    pub fn is_at(&self, other: &Self) -> bool {
        self.head == other.head && self.reflog_bytes == other.reflog_bytes && self.all_stashes().eq(other.all_stashes())
    }
}

impl Step {
    pub fn new(before: Revision, after: Revision) -> Self {
        Self { before, after, origin: 0, progress: Progress::Owed }
    }
}

impl Account {
    pub fn versions(&self) -> impl Iterator<Item = (&String, &Revision)> {
        let steps = self.steps.iter().flat_map(|(file, steps)| steps.iter().map(move |step| (file, step)));
        let of_steps = steps.flat_map(|(file, step)| [(file, &step.before), (file, &step.after)]);
        of_steps.chain(self.strays.iter().map(|(file, stray)| (file, &stray.earlier)))
    }

    /// A step that goes on from the same writer's last one joins it, unless git may have parted their lines.
    pub fn add(&mut self, file: &str, before: Revision, after: Revision, origin: &Origin) {
        let is_agents = matches!(origin.way, Way::Tool | Way::Command | Way::Script | Way::Formatter);
        if is_agents && (self.trails.len() < MOST_TRAILS || self.trails.contains_key(file)) {
            self.trails.entry(file.to_owned()).or_default().extend(&before, &after);
        }
        let progress = if origin.way == Way::Formatter { Progress::Judged } else { Progress::Owed };
        let origin = self.origins.iter().position(|known| known == origin).unwrap_or_else(|| {
            self.origins.push(origin.clone());
            self.origins.len() - 1
        });
        let steps = self.steps.entry(file.to_owned()).or_default();
        let goes_on = |last: &&mut Step| {
            !self.has_git_moved && last.origin == origin && last.progress == progress && last.after.is_same_as(&before)
        };
        match steps.last_mut().filter(goes_on) {
            Some(last) => last.after = after,
            None => steps.push(Step { before, after, origin, progress }),
        }
    }

    pub fn trail(&self, file: &str) -> Option<&Trail> {
        self.trails.get(file)
    }

    pub fn trails(&self) -> impl Iterator<Item = (&String, &Trail)> {
        self.trails.iter()
    }

    /// A Stop begins. Until it has finished, nothing is dropped.
    pub fn begin_stop(&mut self, registration: &str) {
        if self.steps.is_empty() {
            self.acted = Some(self.active);
        } else {
            self.unfinished.insert(registration.to_owned());
        }
        for step in self.steps.values_mut().flatten().filter(|step| step.progress == Progress::Owed) {
            step.progress = Progress::Judged;
        }
    }

    /// `is_present` says by the digest of what a step left whether it shows in some tree. False if nothing was begun.
    pub fn finish_stop(&mut self, registration: &str, is_present: impl Fn(&str) -> bool) -> bool {
        for step in self.steps.values_mut().flatten().filter(|step| step.progress != Progress::Owed) {
            let may_return = self.has_git_moved || step.progress == Progress::Shelved;
            let is_away = may_return && step.after.digest().is_some_and(|digest| !is_present(digest));
            step.progress = if is_away { Progress::Shelved } else { Progress::Judged };
        }
        self.acted = Some(self.active);
        self.unfinished.remove(registration)
    }

    fn drop_judged(&mut self) {
        if self.unfinished.is_empty() {
            self.drop_steps(|_, step, _| step.progress == Progress::Judged);
        }
    }

    pub fn drop_steps(&mut self, is_done: impl Fn(&str, &Step, &Origin) -> bool) {
        self.steps.retain(|file, steps| {
            steps.retain(|step| self.origins.get(step.origin).is_some_and(|origin| !is_done(file, step, origin)));
            !steps.is_empty()
        });
    }
}
