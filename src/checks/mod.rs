//! The checks: each a plain function from a [`Scene`] to a [`Verdict`]. None knows an event, another check or any
//! stored state. `hook/table.rs` says which run when.

pub mod boundaries;
pub mod commands;
pub mod compose;
pub mod configuration;
pub mod exemptions;
pub mod git_safety;
pub mod levelled;
pub mod migrations;
pub mod protected;
pub mod schema;
pub mod skills;
pub mod specs;
pub mod spring;
pub mod stated;
pub mod territory;
#[cfg(test)]
mod trial;
pub mod weakening;

use std::path::Path;

use anyhow::Result;

use crate::change::Change;
use crate::policy::Phase;
use crate::project::Project;
use crate::report::Verdict;
use crate::shell::Effects;

/// Other tools find our refusals by these phrases.
pub const DENY_MARKERS: [&str; 4] = [
    "guard: force push blocked",
    "is outside its territory",
    "its specs are immutable",
    "guard: remote deletion blocked",
];

/// How many findings a refusal spells out. A model learns no more from the next one.
const MOST_SHOWN: usize = 8;

/// What a check judges.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub action: Action<'a>,
    /// The project that the agent works in.
    pub home: &'a Project,
    /// The one that holds the changes, which may be nested in that. For changes outside any, `home`.
    pub project: &'a Project,
    pub changes: &'a [Change],
}

#[derive(Clone, Copy)]
pub enum Action<'a> {
    /// A file tool is about to write.
    Write,
    /// A command is about to run.
    Run {
        command: &'a str,
        effects: &'a Effects,
    },
    Read(&'a Path),
    CallSkill {
        name: &'a str,
        phase: &'a Phase,
    },
    StartAgent {
        name: &'a str,
        phase: &'a Phase,
    },
    /// A file tool has written, and was not heard before.
    Written,
    /// The changes are in the tree, however they got there.
    Swept,
}

impl Scene<'_> {
    /// Whether the changes can still be kept from the disk.
    pub fn is_proposed(&self) -> bool {
        !matches!(self.action, Action::Written | Action::Swept)
    }

    /// Judges each change on its own, so that one which cannot be judged hides no other.
    pub fn each(&self, verdict: &mut Verdict, mut judge: impl FnMut(&Change, &mut Verdict) -> Result<()>) {
        for change in self.changes {
            verdict.contain(&change.path, |verdict| judge(change, verdict));
        }
    }

    /// The first words of a refusal. `swept` completes "this turn".
    fn heading(&self, swept: &str) -> String {
        match self.action {
            Action::Run { .. } => "archhook refused this command".into(),
            Action::Written => "archhook: the file just written must be corrected".into(),
            Action::Swept => format!("archhook: this turn {swept}{}", self.place()),
            _ => "archhook refused this write".into(),
        }
    }

    /// Where the paths start, if not where the agent works.
    fn place(&self) -> String {
        let dir = &self.project.root.dir;
        if *dir == self.home.root.dir { String::new() } else { format!(" in {}", dir.display()) }
    }
}
