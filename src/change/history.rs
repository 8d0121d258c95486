//! What git did to one repository between two looks.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{Read, Seek, SeekFrom};
use std::path::PathBuf;
use std::time::SystemTime;

use anyhow::Result;

use crate::state::{Blob, Listing, Mark, Reach};
use crate::workspace::{Checkout, Root, git, path};

/// What git keeps in its folder while it waits for conflicts to be resolved or for a commit, and what that brought.
const UNFINISHED: [(&str, &str); 6] = [
    ("MERGE_HEAD", "HEAD...MERGE_HEAD"),
    ("CHERRY_PICK_HEAD", "CHERRY_PICK_HEAD^!"),
    ("REVERT_HEAD", "REVERT_HEAD..REVERT_HEAD^"),
    ("SQUASH_MSG", ""),
    ("rebase-merge", "REBASE_HEAD^!"),
    ("rebase-apply", "REBASE_HEAD^!"),
];

/// Where `--autostash` keeps its stash meanwhile.
const AUTOSTASHES: [&str; 3] = ["MERGE_AUTOSTASH", "rebase-merge/autostash", "rebase-apply/autostash"];

/// The tree of no files, for SHA-1 and for SHA-256.
const EMPTY_TREES: [&str; 2] =
    ["4b825dc642cb6eb9a060e54bf8d69288fbee4904", "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321"];

/// The git commands that leave the working tree alone.
const RECORDING: [&str; 9] = ["commit", "add", "fetch", "push", "branch", "tag", "remote", "config", "worktree"];
/// Those that write only what is in commits or stashes, and discard nobody's work.
const BRINGING: [&str; 7] = ["pull", "merge", "rebase", "cherry-pick", "revert", "stash", "submodule"];

/// A path in two commits.
#[derive(Debug, Clone)]
pub struct Diff {
    pub old: Option<Blob>,
    pub new: Option<Blob>,
}

type Diffs = BTreeMap<String, Vec<Diff>>;

pub struct History {
    /// From the old HEAD to the new one.
    pub moved: BTreeMap<String, Diff>,
    /// The files in commits of the working tree's own content.
    pub committed: BTreeSet<String>,
    /// Whether a merge or the like was under way at the earlier look, and is no more.
    pub was_given_up: bool,
    /// Ranges of commits: as HEAD moved, a stash took work away, or git stopped at a conflict.
    moves: Vec<String>,
    /// Ranges whose difference git may have put into the working tree, for a later commit or stash to take in.
    applied: Vec<String>,
    /// Ranges for what the new stashes hold, and the commits that HEAD has left.
    put_away: Vec<String>,
    old_head: String,
    diffs: [OnceCell<Diffs>; 2],
    dir: PathBuf,
    repo: String,
}

/// One move of HEAD.
struct Move {
    old: String,
    new: String,
    /// Whether it recorded the working tree, as opposed to changing it.
    is_commit: bool,
}

/// What a command can change that runs nothing but these calls of git in `root`.
pub fn reach_of(calls: &[Vec<String>], root: &Root) -> Reach {
    let runs_hooks = || calls.iter().any(|call| is_among(call, &["commit", "push"])) && git::has_hooks(root);
    if !calls.iter().all(|call| is_among(call, &RECORDING) || is_among(call, &BRINGING)) || runs_hooks() {
        Reach::Script
    } else if calls.iter().all(|call| is_among(call, &RECORDING)) {
        Reach::Nothing
    } else {
        Reach::Git
    }
}

/// Sets a new worktree's `mark` back to the commit that it was made at.
pub(super) fn rewind(root: &Root, mark: &mut Mark) {
    let reflog = root.checkout.as_ref().and_then(|checkout| reflog_after(checkout, 0)).unwrap_or_default();
    if let Some(first) = reflog.split_inclusive('\n').next() {
        (mark.head, mark.reflog_bytes) = (first.split(' ').nth(1).map(str::to_owned), first.len() as u64);
    }
}

fn is_among(call: &[String], names: &[&str]) -> bool {
    call.first().is_some_and(|name| names.contains(&name.as_str()))
}

pub(super) fn mark(root: &Root, head: Option<String>, listing: Listing) -> Mark {
    let Some(checkout) = &root.checkout else { return Mark::default() };
    let log = std::fs::read(checkout.common_dir.join("logs/refs/stash")).unwrap_or_default();
    let log = String::from_utf8_lossy(&log);
    let automatic = AUTOSTASHES.iter().find_map(|name| std::fs::read_to_string(checkout.git_dir.join(name)).ok());
    Mark {
        head,
        reflog_bytes: checkout.git_dir.join("logs/HEAD").metadata().map_or(0, |log| log.len()),
        stashes: log.lines().filter_map(|line| line.split(' ').nth(1)).map(str::to_owned).collect(),
        autostash: automatic.map(|id| id.trim().to_owned()),
        unfinished: is_unfinished(root),
        listing,
    }
}

/// Whether a merge or the like is waiting to be finished.
pub fn is_unfinished(root: &Root) -> bool {
    root.checkout
        .as_ref()
        .is_some_and(|checkout| UNFINISHED.iter().any(|(name, _)| checkout.git_dir.join(name).exists()))
}

impl History {
    /// `repo` is a root-relative folder. `calls` are the git commands that are known to have run.
    pub fn between(
        root: &Root,
        repo: &str,
        (then, looked): (&Mark, SystemTime),
        now: &Mark,
        calls: &[&Vec<String>],
    ) -> Result<Self> {
        let own = Root::at(&root.dir.join(repo));
        let mut history = Self {
            moved: BTreeMap::new(),
            committed: BTreeSet::new(),
            was_given_up: then.unfinished && !now.unfinished,
            moves: Vec::new(),
            applied: Vec::new(),
            put_away: Vec::new(),
            old_head: String::new(),
            diffs: Default::default(),
            dir: own.dir.clone(),
            repo: repo.to_owned(),
        };
        let (Some(checkout), Some(head)) = (&own.checkout, &now.head) else { return Ok(history) };
        let nothing = EMPTY_TREES[usize::from(head.len() > EMPTY_TREES[0].len())];
        let old_head = then.head.as_deref().unwrap_or(nothing);
        old_head.clone_into(&mut history.old_head);
        for stash in now.all_stashes().filter(|id| !then.all_stashes().any(|old| old == *id)) {
            history.moves.extend([format!("{stash}..{stash}^"), format!("{stash}^3..{nothing}")]);
            history.put_away.extend(applying(stash, nothing));
        }
        if old_head != head {
            history.moved = history.diff(&format!("{old_head}..{head}"))?.collect();
        }
        // HEAD may have been away and come back.
        let moves = match reflog_after(checkout, then.reflog_bytes) {
            Some(reflog) => reflog.lines().filter_map(|line| Move::parse(line, nothing)).collect(),
            None if old_head == head => Vec::new(),
            None => history.moves_by_date(old_head, head, looked)?,
        };
        history.follow(&moves)?;
        if history.moves.is_empty() {
            // Nothing has left the tree.
            history.put_away.clear();
        }
        // An autostash that meets a conflict is applied, and stays as an ordinary stash.
        let popped = then.stashes.iter().filter(|id| !now.stashes.contains(id));
        for stash in popped.chain(then.autostash.iter().filter(|_| then.autostash != now.autostash)) {
            history.applied.extend(applying(stash, nothing));
        }
        history.applied.extend(calls.iter().flat_map(|call| without_trace(call, old_head, nothing)));
        if then.unfinished && moves.is_empty() {
            return Ok(history);
        }
        let waiting =
            UNFINISHED.iter().filter(|(name, range)| !range.is_empty() && checkout.git_dir.join(name).exists());
        history.moves.extend(waiting.map(|(_, range)| (*range).to_owned()));
        Ok(history)
    }

    /// What git may have done to `file`. Only what shows in the file counts.
    pub fn brought(&self, file: &str) -> impl Iterator<Item = &Diff> {
        let by_moves = self.diffs[0].get_or_init(|| self.diff_all(&self.moves));
        by_moves.get(file).into_iter().flatten().chain(self.brought_uncommitted(file))
    }

    pub fn brought_uncommitted(&self, file: &str) -> impl Iterator<Item = &Diff> {
        self.diffs[1].get_or_init(|| self.diff_all(&self.applied)).get(file).into_iter().flatten()
    }

    /// What went from the working tree into a stash, or a commit that HEAD has left. Each file comes with that
    /// change, and with what HEAD held at the earlier look.
    pub fn put_away(&self) -> Vec<(String, Diff, Option<Blob>)> {
        let mut all = Vec::new();
        for range in &self.put_away {
            let commit = range.rsplit("..").next().unwrap_or(range);
            let since_look = self.diff_all(&[format!("{}..{commit}", self.old_head)]);
            for (file, diff) in self.diff(range).into_iter().flatten() {
                let Some([Diff { old, .. }]) = since_look.get(&file).map(Vec::as_slice) else { continue };
                all.push((file, diff, old.clone()));
            }
        }
        all
    }

    /// A rebase takes commits away and brings them back, so a run of moves counts as one.
    fn follow(&mut self, moves: &[Move]) -> Result<()> {
        for run in moves.chunk_by(|a, b| !a.is_commit && !b.is_commit) {
            let (Move { old, is_commit, .. }, new) = (&run[0], &run[run.len() - 1].new);
            if !is_commit {
                self.moves.push(format!("{old}..{new}"));
                continue;
            }
            let range = format!("{old}..{new}");
            self.committed.extend(self.diff(&range)?.map(|(file, _)| file));
            self.put_away.push(range);
            // The commit that ends a merge holds the other side, and whatever resolved the conflicts.
            self.applied.push(format!("{old}...{new}^2"));
        }
        Ok(())
    }

    /// A range may name what does not exist, such as the untracked files of a stash without any.
    fn diff_all(&self, ranges: &[String]) -> Diffs {
        let mut diffs = Diffs::new();
        for (file, diff) in ranges.iter().filter_map(|range| self.diff(range).ok()).flatten() {
            diffs.entry(file).or_default().push(diff);
        }
        diffs
    }

    /// Where git keeps no reflog in a file, the commits made since the last look count as the tree's own.
    fn moves_by_date(&self, old: &str, new: &str, looked: SystemTime) -> Result<Vec<Move>> {
        let since = format!("--max-age={}", looked.duration_since(SystemTime::UNIX_EPOCH)?.as_secs());
        let args = ["rev-list", "--reverse", "--first-parent", "--parents", &since, new, &format!("^{old}"), "--"];
        let (mut moves, mut head) = (Vec::new(), old.to_owned());
        for line in String::from_utf8_lossy(&git::output(&self.dir, &args)?).lines() {
            let mut ids = line.split(' ').map(str::to_owned);
            let (commit, parent) = (ids.next().unwrap_or_default(), ids.next().unwrap_or_else(|| head.clone()));
            moves.push(Move { old: head, new: parent.clone(), is_commit: false });
            moves.push(Move { old: parent, new: commit.clone(), is_commit: true });
            head = commit;
        }
        moves.push(Move { old: head, new: new.to_owned(), is_commit: false });
        Ok(moves)
    }

    fn diff(&self, range: &str) -> Result<impl Iterator<Item = (String, Diff)> + use<>> {
        let args = ["diff", "--raw", "-z", "--no-renames", "--no-abbrev", "--relative", range, "--"];
        let diff = |change: git::RawChange| {
            let [old, new] = [0, 1].map(|side| Blob::new(&self.repo, &change.modes[side], &change.ids[side]));
            (path::join(&self.repo, &change.file), Diff { old, new })
        };
        let diffs: Vec<_> = git::raw_changes(&git::output(&self.dir, &args)?).into_iter().map(diff).collect();
        Ok(diffs.into_iter())
    }
}

impl Move {
    fn parse(line: &str, nothing: &str) -> Option<Self> {
        let (ids, message) = line.split_once('\t')?;
        let mut ids = ids.split(' ').map(|id| if id.contains(|digit| digit != '0') { id } else { nothing });
        let action = message.split(':').next()?;
        let is_commit = action.starts_with("commit") || action.ends_with("(continue)");
        Some(Self { old: ids.next()?.to_owned(), new: ids.next()?.to_owned(), is_commit })
    }
}

/// `None` where git keeps no reflog in a file.
fn reflog_after(checkout: &Checkout, offset: u64) -> Option<String> {
    let mut file = std::fs::File::open(checkout.git_dir.join("logs/HEAD")).ok()?;
    let mut tail = Vec::new();
    file.seek(SeekFrom::Start(offset)).and_then(|_| file.read_to_end(&mut tail)).ok()?;
    (!tail.is_empty()).then(|| String::from_utf8_lossy(&tail).into_owned())
}

/// A stash is a commit on top of its first parent, and a third parent holds its untracked files.
fn applying(stash: &str, nothing: &str) -> Vec<String> {
    vec![format!("{stash}^..{stash}"), format!("{nothing}..{stash}^3")]
}

/// What a command brings that leaves no trace in git's own files, or none after a conflict or the next commit.
fn without_trace(call: &[String], old_head: &str, nothing: &str) -> Vec<String> {
    let is_squash = call.iter().any(|word| word == "--squash");
    let words: Vec<&str> = call.iter().map(String::as_str).filter(|word| !word.starts_with('-')).collect();
    let each = |names: &[&str], range: &dyn Fn(&str) -> String| names.iter().map(|name| range(name)).collect();
    match &words[..] {
        ["merge", names @ ..] if is_squash => each(names, &|name| format!("{old_head}...{name}")),
        ["pull", ..] if is_squash => vec![format!("{old_head}...FETCH_HEAD")],
        ["cherry-pick", names @ ..] => {
            each(names, &|name| name.to_owned() + if name.contains("..") { "" } else { "^!" })
        }
        ["revert", names @ ..] => each(names, &|name| format!("{name}..{name}^")),
        ["stash", "apply" | "pop"] => applying("stash", nothing),
        ["stash", "apply" | "pop", name] => applying(&git::stash_name(name), nothing),
        _ => Vec::new(),
    }
}
