//! What `tests` and `format` share when a person runs them.

use std::path::PathBuf;
use std::time::SystemTime;

use anyhow::{Result, anyhow};

use super::targets::{self, Targets};
use super::{Exit, output};
use crate::build::{Answer, Gate, Turn};
use crate::change::Change;
use crate::change::owed::Owed;
use crate::report::words;
use crate::workspace::files;

/// Does `job` in each build that reads a file of `paths`, or without any, a changed file. `None` if none does.
pub fn run(paths: &[PathBuf], job: impl Fn(&Gate<'_>, &[Change]) -> Result<Option<Answer>>) -> Result<Option<Exit>> {
    let turn = Turn { since: None, prompt_id: None, started: SystemTime::now(), is_alone: false };
    let mut worst = None;
    for Targets { project, paths: places } in targets::by_project(paths)? {
        let root = &project.root;
        let changes = if paths.is_empty() {
            Owed::since_head(root)?.changes(|_| true)
        } else {
            let files = places.iter().map(|place| files::list(root, place, |_| true)).collect::<Result<Vec<_>, _>>()?;
            files.iter().flatten().map(|file| Change::on_disk(root, file)).collect()
        };
        for (folder, holder) in project.with_own_services() {
            let policy = holder.personal_policy().map_err(|faults| anyhow!("{}", words::lines(faults, 3)))?;
            let changes = if folder.is_empty() { changes.clone() } else { holder.share_of(&changes) };
            for build in holder.builds(policy) {
                let Some(answer) = job(&Gate::new(&build, &turn), &changes)? else { continue };
                answer.red.iter().chain(&answer.for_person).for_each(|text| output::line(text));
                let undecided = if answer.is_incomplete { Exit::CouldNotRun } else { Exit::Fine };
                worst = worst.max(Some(if answer.red.is_some() { Exit::Refused } else { undecided }));
            }
        }
    }
    Ok(worst)
}
