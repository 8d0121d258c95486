//! What came of one run of a build, and how much of that lies with the code.

use std::path::PathBuf;
use std::process::ExitStatus;

use serde::{Deserialize, Serialize};

use super::junit::Failure;
use super::log::Log;
use super::signs::{Obstacle, SIGNS, brief, shows};

const MOST_STEP_LINES: usize = 15;

#[derive(Debug, Default, Clone, Serialize, Deserialize)]
pub struct Outcome {
    /// As a person would type it.
    pub command: String,
    pub log: PathBuf,
    pub failures: Vec<Failure>,
    /// What failed besides tests: compiler errors, plugins.
    pub errors: Vec<String>,
    /// Each with the words that show it.
    pub obstacles: Vec<(Obstacle, String)>,
}

impl Outcome {
    pub fn is_green(&self) -> bool {
        self.failures.is_empty() && self.errors.is_empty() && self.obstacles.is_empty()
    }

    /// Whether the same files would give the same result on a machine that has all it needs.
    pub fn is_conclusive(&self) -> bool {
        self.obstacles.is_empty() && self.failures.iter().all(|failure| failure.obstacle.is_none())
    }

    /// Whether something other than a test has failed.
    pub fn is_broken(&self) -> bool {
        !self.errors.is_empty() || !self.obstacles.is_empty()
    }

    /// Adds what the log tells beyond `failures`. A dependency that cannot be had is the agent's
    /// fault only if `build_changed`.
    pub fn read_log(&mut self, log: &Log, status: ExitStatus, build_changed: bool) {
        if status.success() {
            if log.maven_error_with(&SIGNS.fork_died).is_some() {
                self.add(&log.gist(), true);
            }
            if self.is_green() {
                self.errors.extend(log.maven_error_with(&SIGNS.tests_failed).map(|_| log.gist()));
            }
            return;
        }
        self.errors = log.compiler_errors();
        // The compiler reports a library that is too new for it, or a full disk, at some line of the code.
        if let Some((obstacle, line)) = log.compiler_obstacle().filter(|_| !self.errors.is_empty()) {
            self.errors.clear();
            return self.obstacles.push((obstacle, brief(line, 300)));
        }
        let has_compiler_errors = !self.errors.is_empty();
        let steps = log.failed_steps();
        for step in &steps {
            let is_tests = shows(step, &SIGNS.tests_failed) && !shows(step, &SIGNS.fork_died);
            let is_told = is_tests || (has_compiler_errors && shows(step, &SIGNS.compiler_failed));
            if !is_told {
                self.add(step, build_changed);
            }
        }
        if !self.is_green() {
            return;
        }
        let gist = Some(log.gist()).filter(|gist| !gist.is_empty());
        let before_any_step = Obstacle::in_log(log.start()).filter(|_| !log.shows(&["[INFO]".into(), "> Task".into()]));
        match (status.code(), before_any_step) {
            (_, Some((obstacle, line))) => self.obstacles.push((obstacle, brief(line, 200))),
            (Some(126 | 127), _) => self.obstacles.push((Obstacle::Launch, brief(&gist.unwrap_or_default(), 200))),
            (None | Some(130 | 137 | 143), _) => self.obstacles.push((Obstacle::Resources, "it was killed".into())),
            (Some(code), _) => self.add(&gist.unwrap_or(format!("It ended with code {code}, and said nothing.")), true),
        }
    }

    fn add(&mut self, problem: &str, build_changed: bool) {
        let unresolved = || problem.lines().find(|line| !build_changed && shows(line, &SIGNS.unresolved));
        if let Some((obstacle, line)) =
            Obstacle::in_log(problem).or_else(|| unresolved().map(|line| (Obstacle::Dependency, line)))
        {
            return self.obstacles.push((obstacle, brief(line, 300)));
        }
        let lines: Vec<String> = problem.lines().take(MOST_STEP_LINES).map(|line| brief(line, 500)).collect();
        self.errors.push(lines.join("\n"));
    }
}
