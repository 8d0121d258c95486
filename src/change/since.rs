//! What a branch has changed: the tree as it is, against the commit that the branch left.

use std::collections::BTreeMap;
use std::rc::Rc;

use anyhow::{Context, Result};

use super::contents::Contents;
use super::{Change, Content, lazy, moves};
use crate::state::{Blob, FileType, Revision};
use crate::workspace::{Root, git};

const SUBMODULE: &str = "160000";

/// Where the history is too shallow to tell where the branch left `base`, that is `base` itself.
pub fn fork_point(root: &Root, base: &str) -> Result<String> {
    let commit = |args: &[&str]| git::output(&root.dir, args).map(|id| String::from_utf8_lossy(&id).trim().to_owned());
    let tip = commit(&["rev-parse", "--verify", "--end-of-options", &format!("{base}^{{commit}}")])
        .ok()
        .with_context(|| format!("git knows no commit `{base}` here. In a shallow clone, fetch it first"))?;
    Ok(commit(&["merge-base", &tip, "HEAD"]).unwrap_or(tip))
}

pub fn changes(root: &Root, commit: &str) -> Result<Vec<Change>> {
    let differing = git::output(&root.dir, &["diff-index", "-z", "--no-renames", "--relative", commit, "--"])?;
    let untracked = git::output(&root.dir, &["ls-files", "-z", "--others", "--exclude-standard"])?;
    let mut earlier: BTreeMap<String, Revision> =
        git::fields(&untracked).map(|file| (file, Revision::Nothing)).collect();
    for pair in git::fields(&differing).collect::<Vec<_>>().as_chunks::<2>().0 {
        if let [mode, new_mode, id, _, status] = pair[0].trim_start_matches(':').split(' ').collect::<Vec<_>>()[..]
            && ![mode, new_mode].contains(&SUBMODULE)
        {
            let blob = Revision::Git(Blob { id: id.to_owned(), kind: FileType::File, repo: String::new() });
            earlier.insert(pair[1].clone(), if status == "A" { Revision::Nothing } else { blob });
        }
    }
    let contents = Rc::new(Contents::new(&root.dir, Vec::new()));
    let change = |(file, then): (String, Revision)| {
        contents.expect(&file, &then);
        let (now, contents, existed) =
            (Change::on_disk(root, &file), contents.clone(), !matches!(then, Revision::Nothing));
        Change {
            existed,
            exists: now.target.exists(),
            before: lazy(move || Content::of(contents.read(&file, &then))),
            ..now
        }
    };
    let mut changes: Vec<Change> = earlier.into_iter().map(change).collect();
    moves::link(&mut changes);
    Ok(changes)
}
