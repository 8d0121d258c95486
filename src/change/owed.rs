//! From a session's steps to the changes that it answers for: each file as it is, and as it would be without them.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

use anyhow::{Result, ensure};

use super::contents::Contents;
use super::lines::{self, Bytes, Undone};
use super::status::Status;
use super::{Change, Content, Origin, Way, lazy, look, moves};
use crate::source::fingerprint::stem;
use crate::state::{Account, Copies, Progress, Revision, Room, Step};
use crate::workspace::{Root, git, path, text};

pub struct Owed {
    root: Root,
    pub(super) contents: Rc<Contents>,
    files: BTreeMap<String, Touched>,
}

struct Touched {
    now: Revision,
    /// The oldest first.
    steps: Vec<(Step, Origin)>,
    /// Git's id for what it holds now.
    id: Option<String>,
}

/// A file with some steps taken out.
pub(super) enum Past {
    Now,
    Stored(Revision),
    Merged(Bytes),
    /// As `Merged`, but without lines that someone else has edited too.
    Entangled(Bytes),
}

impl Owed {
    /// The `accounts` may be of other checkouts, whose work counts here as far as it has been merged.
    pub fn new(root: &Root, accounts: &[&Account], copies: Vec<Copies>) -> Result<Self> {
        let mut steps = BTreeMap::<String, Vec<_>>::new();
        for account in accounts {
            for (file, own) in &account.steps {
                let with_origin = |step: &Step| Some((step.clone(), account.origins.get(step.origin)?.clone()));
                steps.entry(file.clone()).or_default().extend(own.iter().filter_map(with_origin));
            }
        }
        follow_renames(root, accounts.last().and_then(|own| own.head.as_deref()), &mut steps);
        Self::of_steps(root, steps, copies)
    }

    /// All that differs from HEAD, where it is not known who made it.
    pub fn since_head(root: &Root) -> Result<Self> {
        ensure!(root.checkout.is_some(), "{} is not in a git repository", root.dir.display());
        let Status { dirty, ignored, .. } = Status::of(root, None)?;
        let origin = Origin { agent_id: None, territory: None, way: Way::Unheard };
        let mut steps = BTreeMap::new();
        for (file, in_head) in dirty.into_iter().filter(|(file, _)| !super::status::is_under(&ignored, file)) {
            let after = Revision::of_file(&root.dir.join(&file), None, &Copies::none(), Room::None);
            steps.insert(file, vec![(Step::new(Revision::of_blob(in_head.as_ref()), after), origin.clone())]);
        }
        Self::of_steps(root, steps, Vec::new())
    }

    fn of_steps(root: &Root, steps: BTreeMap<String, Vec<(Step, Origin)>>, copies: Vec<Copies>) -> Result<Self> {
        let contents = Contents::new(&root.dir, copies);
        let mut files = BTreeMap::new();
        let mut tracked = BTreeMap::<String, Vec<String>>::new();
        for (file, steps) in steps {
            for (step, _) in &steps {
                contents.expect(&file, &step.before);
                if let Revision::Git(blob) = &step.before {
                    tracked
                        .entry(blob.repo.clone())
                        .or_default()
                        .extend(path::relative(blob.repo.as_ref(), file.as_ref()));
                }
            }
            let known = steps.last().map(|(step, _)| &step.after);
            let now = Revision::of_file(&look::place(root, &file), known, &Copies::none(), Room::None);
            files.insert(file, Touched { now, steps, id: None });
        }
        for (repo, inside) in tracked {
            for (file, id) in git::blob_ids(&Root::at(&root.dir.join(&repo)), inside.iter().map(String::as_str))? {
                files.entry(path::join(&repo, &file)).and_modify(|file| file.id = Some(id));
            }
        }
        Ok(Self { root: root.clone(), contents: Rc::new(contents), files })
    }

    /// What the `wanted` writers have left in the tree, sorted by path.
    pub fn changes(&self, wanted: impl Fn(&Origin) -> bool) -> Vec<Change> {
        let mut changes: Vec<_> = self.files.keys().filter_map(|file| self.change(file, &wanted)).collect();
        moves::link(&mut changes);
        changes
    }

    fn change(&self, name: &str, wanted: &impl Fn(&Origin) -> bool) -> Option<Change> {
        let file = self.files.get(name)?;
        let (past, shown) = self.without(name, wanted)?;
        let mut origins: Vec<Origin> = Vec::new();
        for (_, origin) in shown.into_iter().map(|at| &file.steps[at]) {
            origins.extend((!origins.contains(origin)).then(|| origin.clone()));
        }
        if origins.len() > 1 {
            // One writer may have taken back what another did.
            origins.retain(|origin| self.without(name, &|other| other == origin).is_some());
        }
        let (existed, before) = match past {
            Past::Now => return None,
            Past::Merged(bytes) | Past::Entangled(bytes) => (bytes.is_some(), lazy(|| Content::of(anyhow::Ok(bytes)))),
            Past::Stored(version) => {
                let (contents, name) = (self.contents.clone(), name.to_owned());
                (version.exists(), lazy(move || Content::of(contents.read(&name, &version))))
            }
        };
        Some(Change { existed, exists: file.now.exists(), origins, before, ..Change::on_disk(&self.root, name) })
    }

    /// The file without the `wanted` writers' steps, and which of them show in it. `None` if it is no different.
    pub(super) fn without(&self, name: &str, wanted: &impl Fn(&Origin) -> bool) -> Option<(Past, Vec<usize>)> {
        let file = self.files.get(name)?;
        let (past, shown) = self.walk_back(name, file, wanted);
        let is_same = match &past {
            Past::Now => true,
            Past::Stored(version) => file.holds(version),
            Past::Merged(bytes) | Past::Entangled(bytes) => {
                self.read(name, &Past::Now).is_ok_and(|now| lines::is_same(&now, bytes))
            }
        };
        (!is_same).then_some((past, shown))
    }

    fn walk_back(&self, name: &str, file: &Touched, wanted: &impl Fn(&Origin) -> bool) -> (Past, Vec<usize>) {
        let (mut past, mut shown) = (Past::Now, Vec::new());
        for (at, (step, _)) in file.steps.iter().enumerate().rev().filter(|(_, (_, origin))| wanted(origin)) {
            let is_at = |version: &Revision| match &past {
                Past::Now => file.holds(version),
                Past::Stored(stored) => stored.is_same_as(version),
                Past::Merged(_) | Past::Entangled(_) => false,
            };
            let is_gone = matches!(past, Past::Now) && !file.now.exists();
            let earlier = if is_at(&step.after) {
                Some(Past::Stored(step.before.clone()))
            } else if is_at(&step.before) || is_gone || !step.after.exists() {
                None
            } else {
                // Without its content, a step is taken to be still there.
                let unknown = || (step.progress != Progress::Shelved).then(|| Past::Stored(Revision::unknown()));
                self.undo(name, &past, step).unwrap_or_else(|_| unknown())
            };
            if let Some(earlier) = earlier {
                past = earlier;
                shown.push(at);
            }
        }
        (past, shown)
    }

    /// For a file that has changed again since `step`.
    fn undo(&self, name: &str, past: &Past, step: &Step) -> Result<Option<Past>> {
        let after = self.contents.read(name, &step.after)?;
        let (before, now) = (self.contents.read(name, &step.before)?, self.read(name, past)?);
        // Work that was put aside comes back whole. A part of it is a coincidence.
        if step.progress == Progress::Shelved && !lines::holds_all(&now, &before, &after) {
            return Ok(None);
        }
        let Undone { bytes, took_edited_lines } = lines::undo(&now, &before, &after);
        Ok(match past {
            _ if bytes == now => None,
            Past::Entangled(_) => Some(Past::Entangled(bytes)),
            _ if took_edited_lines => Some(Past::Entangled(bytes)),
            _ => Some(Past::Merged(bytes)),
        })
    }

    pub(super) fn read(&self, name: &str, past: &Past) -> Result<Bytes> {
        match past {
            Past::Now => Ok(text::read_entry(&look::place(&self.root, name))?),
            Past::Stored(version) => self.contents.read(name, version),
            Past::Merged(bytes) | Past::Entangled(bytes) => Ok(bytes.clone()),
        }
    }

    pub(super) fn now(&self, name: &str) -> Option<&Revision> {
        self.files.get(name).map(|file| &file.now)
    }

    /// The steps that show in the tree, each by the digest of what it left.
    pub fn present(&self) -> BTreeSet<String> {
        let mut present = BTreeSet::new();
        for (name, file) in &self.files {
            let shown = self.walk_back(name, file, &|_| true).1;
            for (at, (step, _)) in file.steps.iter().enumerate() {
                // A later step may have made the same change again.
                if shown.contains(&at) || self.undo(name, &Past::Now, step).is_ok_and(|past| past.is_some()) {
                    present.extend(step.after.digest().map(str::to_owned));
                }
            }
        }
        present
    }
}

impl Touched {
    fn holds(&self, version: &Revision) -> bool {
        self.now.is_same_as(version) || matches!(version, Revision::Git(blob) if self.id.as_ref() == Some(&blob.id))
    }
}

/// The person or a pull may have renamed a file that the agent had edited.
fn follow_renames(root: &Root, head: Option<&str>, steps: &mut BTreeMap<String, Vec<(Step, Origin)>>) {
    let is_heard = |(_, origin): &(Step, Origin)| origin.way != Way::Unheard;
    let (mut vanished, mut appeared) = (Vec::new(), HashMap::new());
    for (file, own) in &*steps {
        match own.iter().rfind(|step| is_heard(step)) {
            Some((step, _)) if step.after.exists() && root.dir.join(file).symlink_metadata().is_err() => {
                vanished.push((file.clone(), step.after.digest().unwrap_or_default().to_owned()));
            }
            None if own.first().is_some_and(|(step, _)| !step.before.exists()) => {
                let clues = [own[0].0.after.digest().unwrap_or_default(), stem(file)];
                appeared.extend(clues.map(|clue| (clue.to_owned(), file.clone())));
            }
            _ => {}
        }
    }
    let Some(head) = head.filter(|_| !vanished.is_empty()) else { return };
    let args = ["diff", "--name-status", "-z", "-M", "--diff-filter=R", "--relative", head, "--"];
    let fields: Vec<String> = git::fields(&git::output(&root.dir, &args).unwrap_or_default()).collect();
    let renamed: HashMap<_, _> = fields.as_chunks().0.iter().map(|[_, old, new]| (old, new)).collect();
    for (old, digest) in vanished {
        let Some(new) = renamed.get(&old).copied().or(appeared.get(&digest)).or(appeared.get(stem(&old))) else {
            continue;
        };
        let moved: Vec<_> = steps.entry(old).or_default().extract_if(.., |step| is_heard(step)).collect();
        steps.entry(new.clone()).or_default().splice(..0, moved);
    }
}
