//! The changes that a file tool or a shell command is about to make.

use std::collections::HashSet;
use std::path::Path;

use super::{Change, Content, Origin, lazy, moves};
use crate::claude::FileChange;
use crate::shell::{Effects, How, Write};
use crate::workspace::Root;

/// `file` is relative to `root`, or absolute. `target` is where its links lead.
pub fn by_tool(root: &Root, file: &str, target: &Path, change: &FileChange, origin: Origin) -> Change {
    let change = change.clone();
    propose(root, file, target, origin, move |before| match before.text().map(|before| change.apply(before)) {
        Ok(Some(after)) => Content::Text(after.into_owned()),
        _ => Content::Opaque,
    })
}

/// A file tool's write that is heard of only afterwards.
pub fn just_made(root: &Root, file: &str, original: Option<String>, origin: Origin) -> Change {
    let existed = original.is_some();
    let before = lazy(|| original.map_or(Content::Absent, Content::Text));
    Change { existed, before, origins: vec![origin], ..Change::on_disk(root, file) }
}

/// Each file that the command writes, once, and how.
pub fn writes(effects: &Effects) -> Vec<(&Path, &How)> {
    // An empty folder is nothing to git.
    let all = || effects.writes.iter().filter(|write| write.how != How::MakeFolder);
    let mut seen = HashSet::new();
    let repeated: HashSet<&Path> = all().map(|write| write.path.as_path()).filter(|path| !seen.insert(*path)).collect();
    let once = all().filter(|write| seen.remove(write.path.as_path()));
    // What several writes leave in one file is for the sweep to judge.
    once.map(|Write { path, how }| (path.as_path(), if repeated.contains(path.as_path()) { &How::Edit } else { how }))
        .collect()
}

pub fn by_command(root: &Root, file: &str, target: &Path, how: &How, origin: Origin) -> Change {
    let (exists, how) = (*how != How::Remove, how.clone());
    let change = propose(root, file, target, origin, move |before| match (&how, before.text()) {
        (How::Replace(Some(content)), _) => Content::Text(content.clone()),
        (How::Append(Some(more)), Ok(before)) => Content::Text(before.unwrap_or_default().to_owned() + more),
        (How::Append(None), _) => Content::Opaque,
        (How::Remove, _) => Content::Absent,
        _ => Content::Pending,
    });
    Change { exists, ..change }
}

fn propose(
    root: &Root,
    file: &str,
    target: &Path,
    origin: Origin,
    outcome: impl FnOnce(&Content) -> Content + 'static,
) -> Change {
    let (before, existed) = (Content::later(target), target.is_file());
    let after = lazy({
        let before = before.clone();
        move || outcome(&before)
    });
    let moved_from = lazy({
        let (after, root, file) = (after.clone(), root.clone(), file.to_owned());
        move || if existed { None } else { moves::likely_source(&root, &file, after.text().ok()??) }
    });
    let (path, target) = (file.to_owned(), target.to_owned());
    Change { path, target, existed, exists: true, origins: vec![origin], before, after, moved_from }
}
