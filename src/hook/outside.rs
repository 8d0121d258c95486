//! A session that starts in a service watches only that. The person hears what has changed beside it.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::SystemTime;

use anyhow::Result;

use super::work::Work;
use crate::build;
use crate::report::{Verdict, words};
use crate::state;
use crate::workspace::git;

const MOST_SHOWN: usize = 5;

pub fn tell(Work { project, since, .. }: &Work, verdict: &mut Verdict) -> Result<()> {
    let (Some(top), Some(checkout), Some(since)) = (project.enclosing(), &project.root.checkout, *since) else {
        return Ok(());
    };
    let mut files = uncommitted_or_recent(&top.root.dir, since)?;
    files.retain(|file| {
        let place = checkout.top.join(file);
        // A file that is gone went when its folder last changed.
        let written = || place.ancestors().find_map(|it| it.symlink_metadata().ok()).map(|it| state::written(&it));
        build::may_be_built(file) && !place.starts_with(&project.root.dir) && written() >= Some(since)
    });
    if !files.is_empty() {
        verdict.tell_once(format!(
            "archhook did not sweep or test these, which changed during the turn outside {}, where Claude Code \
             started:\n{}\nRun `archhook check` and their tests, or start Claude Code in {} to cover every service.",
            project.root.prefix(),
            words::lines(&Vec::from_iter(files), MOST_SHOWN),
            top.root.dir.display()
        ));
    }
    Ok(())
}

/// The files below `dir`, by their paths from the top of the checkout.
fn uncommitted_or_recent(dir: &Path, since: SystemTime) -> Result<BTreeSet<String>> {
    let status =
        git::output(dir, &["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--", "."])?;
    let mut files: BTreeSet<String> = git::fields(&status).filter_map(|line| Some(line.get(3..)?.to_owned())).collect();
    let since = format!("--since=@{} +0000", since.duration_since(SystemTime::UNIX_EPOCH)?.as_secs());
    // It fails before the first commit.
    let log = git::output(dir, &["log", &since, "--name-only", "--no-renames", "--format=", "-z", "--", "."]);
    files.extend(git::fields(&log.unwrap_or_default()));
    Ok(files)
}
