//! Each case is a command and what it would write in a small project.

#![allow(clippy::unwrap_used, reason = "a panic is how a test and its helpers fail")]

mod commands;
mod language;
mod limits;
mod others;
mod programs;

use std::fs;
use std::path::PathBuf;

use tempfile::TempDir;

use super::{Effects, How, analyze};
use crate::policy::guard::Guard;
use crate::workspace::path;

struct Project {
    root: PathBuf,
    guard: Guard,
    _folder: TempDir,
}

impl Project {
    fn new() -> Self {
        Self::with_policy("{}")
    }

    fn with_policy(guard: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let root = path::resolve(folder.path());
        for file in ["pom.xml", ".env", ".git/HEAD", "docs/a.md", "src/A.java", "src/b/B.java", "src/b/c.txt"] {
            fs::create_dir_all(root.join(file).parent().unwrap()).unwrap();
            fs::write(root.join(file), format!("{file}\n")).unwrap();
        }
        std::os::unix::fs::symlink("../src/b", root.join("docs/link")).unwrap();
        Self { root, guard: serde_json::from_str(guard).unwrap(), _folder: folder }
    }

    fn effects(&self, command: &str) -> Effects {
        analyze(command, &self.root, &self.guard, !self.guard.secret_paths.is_empty())
            .unwrap_or_else(|error| panic!("{command:.200}: {error}"))
    }

    /// The paths written in the project, with `-` before one that is removed and `/` after a folder.
    fn writes(&self, command: &str) -> String {
        let shown = self.effects(command).writes.into_iter().filter_map(|write| {
            let file = path::relative(&self.root, &write.path)?;
            Some(match write.how {
                How::Remove => format!("-{file}"),
                How::MakeFolder => format!("{file}/"),
                _ => file,
            })
        });
        shown.collect::<Vec<_>>().join(" ")
    }

    #[track_caller]
    fn expect(&self, cases: &[(&str, &str)]) {
        let results = cases.iter().map(|(command, expected)| (command, expected, self.writes(command)));
        let wrong = results.filter(|(_, expected, found)| *expected != found);
        let report: Vec<_> =
            wrong.map(|(command, expected, found)| format!("{command:?}: {found:?}, not {expected:?}")).collect();
        assert!(report.is_empty(), "\n{}", report.join("\n"));
    }
}

#[track_caller]
fn expect(cases: &[(&str, &str)]) {
    Project::new().expect(cases);
}

#[track_caller]
fn expect_all(expected: &str, commands: &[&str]) {
    expect(&commands.iter().map(|command| (*command, expected)).collect::<Vec<_>>());
}
