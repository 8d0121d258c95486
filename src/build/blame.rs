//! Which tests are red, since when, and whether the agent is known to have broken them.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::junit::{Failure, TestId};
use super::ledger::{Moment, Turn};
use super::tool::Build;
use super::tree::Tree;
use crate::workspace::{store, text};

/// A larger file is told by its id, so that no archive is read for every build.
const LARGEST_READ: u64 = 1 << 20;

/// One way in which a test fails. Earlier releases stored the first two fields, as a list.
#[derive(Serialize, Deserialize)]
struct Red {
    test: TestId,
    since: Moment,
    #[serde(default)]
    cause: Option<String>,
    /// Settled by the first Stop that meets it.
    #[serde(default)]
    is_agents: Option<bool>,
}

impl Red {
    fn is_like(&self, failure: &Failure) -> bool {
        self.test == failure.test && (self.cause.is_none() || failure.cause.is_none() || self.cause == failure.cause)
    }
}

/// Sorted by test.
#[derive(Default, Serialize, Deserialize)]
#[serde(from = "Vec<Red>")]
pub struct RedTests(Vec<Red>);

impl From<Vec<Red>> for RedTests {
    fn from(mut all: Vec<Red>) -> Self {
        all.sort_by(|a, b| a.test.cmp(&b.test));
        Self(all)
    }
}

impl RedTests {
    /// Whether the test failed in this way before `turn`, and not by the agent's doing.
    pub fn is_old(&self, failure: &Failure, turn: &Turn) -> bool {
        self.find(failure).is_some_and(|at| turn.follows(&self.0[at].since)) && !self.is_agents(failure)
    }

    pub fn is_agents(&self, failure: &Failure) -> bool {
        self.find(failure).is_some_and(|at| self.0[at].is_agents == Some(true))
    }

    pub fn note(&mut self, failures: &[Failure], passed: &BTreeSet<TestId>, moment: &Moment) {
        // A test that lacked Docker has shown nothing, and must be able to block once it runs.
        let failures: Vec<&Failure> = failures.iter().filter(|failure| failure.obstacle.is_none()).collect();
        let failed: BTreeSet<&TestId> = failures.iter().map(|failure| &failure.test).collect();
        self.0.retain(|red| failed.contains(&red.test) || !passed.contains(&red.test));
        let mut new = BTreeSet::new();
        for failure in failures {
            match self.find(failure) {
                Some(at) if self.0[at].cause.is_none() => self.0[at].cause.clone_from(&failure.cause),
                Some(_) => {}
                None => drop(new.insert((failure.test.clone(), failure.cause.clone()))),
            }
        }
        self.0.extend(new.into_iter().map(|(test, cause)| Red { test, since: moment.clone(), cause, is_agents: None }));
        self.0.sort_by(|a, b| a.test.cmp(&b.test));
    }

    /// `was_green` says whether a test is known to have passed but for the agent's changes.
    pub fn settle(&mut self, failures: &[Failure], turn: &Turn, was_green: impl Fn(&TestId) -> bool) {
        for failure in failures {
            let Some(at) = self.find(failure) else { continue };
            let red = &mut self.0[at];
            red.is_agents.get_or_insert(!turn.follows(&red.since) && was_green(&red.test));
        }
    }

    /// `is_over` is also told whether the failure was the agent's.
    pub fn forget(&mut self, is_over: impl Fn(&TestId, bool) -> bool) {
        self.0.retain(|red| !is_over(&red.test, red.is_agents == Some(true)));
    }

    fn find(&self, failure: &Failure) -> Option<usize> {
        let first = self.0.partition_point(|red| red.test < failure.test);
        let mut of_test = self.0[first..].iter().take_while(|red| red.test == failure.test);
        of_test.position(|red| red.is_like(failure)).map(|offset| first + offset)
    }
}

/// The project's text without the agent's changes and with them, each as a sum over its files.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Stride {
    from: u64,
    to: u64,
}

impl Stride {
    /// `before` gives the earlier text of the agent's `changed` files.
    pub fn of(build: &Build<'_>, tree: &Tree, changed: &[String], before: &dyn Fn(&str) -> Option<String>) -> Self {
        let mark_now = |file: &str, id: &str| {
            let path = build.root.dir.join(file);
            let is_small = path.metadata().is_ok_and(|found| found.len() <= LARGEST_READ);
            let text = if is_small { text::read(&path).ok().flatten() } else { None };
            mark(file, text.as_deref().unwrap_or(id))
        };
        let read = tree.ids().par_iter().filter(|(file, _)| build.may_read(file));
        let mut marks: BTreeMap<&str, u64> = read.map(|(file, id)| (file.as_str(), mark_now(file, id))).collect();
        let to = sum(&marks);
        for file in changed.iter().filter(|file| build.may_read(file)) {
            match before(file) {
                Some(text) => marks.insert(file, mark(file, &text)),
                None => marks.remove(file.as_str()),
            };
        }
        Self { from: sum(&marks), to }
    }
}

/// Earlier text may come from git, with other line endings.
fn mark(file: &str, text: &str) -> u64 {
    store::short_digest(&format!("{file}\0{}", text.replace('\r', "")))
}

fn sum(marks: &BTreeMap<&str, u64>) -> u64 {
    marks.values().fold(0, |sum, mark| sum.wrapping_add(*mark))
}

/// The latest of some runs between which nobody but the agent changed anything.
#[derive(Serialize, Deserialize)]
pub struct Streak {
    pub command: String,
    pub step: Stride,
    pub moment: Moment,
    /// The folders of the modules whose tests one of those runs has run.
    pub tested: BTreeSet<String>,
}

impl Streak {
    pub fn goes_on_with(&self, command: &str, step: Stride, turn: &Turn) -> bool {
        // Two Stops of one turn start from the same text.
        let is_same_work = step.from == self.step.from && !turn.follows(&self.moment);
        self.command == command && (step.from == self.step.to || is_same_work)
    }
}
