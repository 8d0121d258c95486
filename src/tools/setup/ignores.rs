//! Keeps one person's files out of the repository.

use std::path::Path;

use anyhow::Result;

use super::Plan;
use crate::workspace::{LOCAL_FILE, LOCAL_SETTINGS_FILE, Root, git, store, text};

const IGNORE_FILE: &str = ".claude/.gitignore";

/// In a list of its own, unless one of the team's has the file already.
pub fn for_every_clone(plan: &mut Plan) -> Result<()> {
    let Some(checkout) = &plan.root.checkout else { return Ok(()) };
    let answer = git::run(&plan.root.dir, &["check-ignore", "-v", "--no-index", LOCAL_FILE], &[]);
    let answer = answer.map(|done| String::from_utf8_lossy(&done.stdout).into_owned()).unwrap_or_default();
    // As in `.gitignore:3:pattern`. A person's own lists have other names, or lie elsewhere.
    let is_teams = answer.split_once(".gitignore:").is_some_and(|(folder, rest)| {
        Path::new(folder).is_relative() && checkout.top.join(folder).is_dir() && !rest.contains(":!")
    });
    if !is_teams {
        let (mut list, name) = (plan.read(IGNORE_FILE)?.unwrap_or_default(), LOCAL_FILE.trim_start_matches(".claude"));
        let newline = if list.contains("\r\n") { "\r\n" } else { "\n" };
        if !list.is_empty() && !list.ends_with('\n') {
            list += newline;
        }
        if !list.lines().any(|line| line == name) {
            plan.set(IGNORE_FILE, Some(format!("{list}{name}{newline}")))?;
        }
    }
    Ok(())
}

/// What no list ignores yet goes in this clone's own.
pub fn for_this_clone(root: &Root) -> Result<()> {
    let Some(checkout) = &root.checkout else { return Ok(()) };
    let list = checkout.common_dir.join("info/exclude");
    for file in [LOCAL_SETTINGS_FILE, LOCAL_FILE] {
        if git::run(&root.dir, &["check-ignore", "-q", "--no-index", file], &[])?.status.code() == Some(1) {
            let mut patterns = text::read_bytes(&list)?.unwrap_or_default();
            let line = format!("\n**/{file}\n");
            if !text::decode(&patterns).contains(&line) {
                patterns.pop_if(|last| *last == b'\n');
                store::write(&list, &[&patterns, line.as_bytes()].concat())?;
            }
        }
    }
    Ok(())
}
