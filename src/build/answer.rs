//! An outcome in words: what the agent must fix, and what the person should know.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::PathBuf;

use super::junit::{Failure, SpringContext};
use super::outcome::Outcome;
use super::signs::{Obstacle, brief};
use crate::report::words;

/// Leaves room, under 4,000 characters, for the heading, the advice and the log's path.
const MOST_CHARS: usize = 2800;
const MOST_NAMES: usize = 5;

#[derive(Debug, Default)]
pub struct Answer {
    /// What is wrong with the change.
    pub red: Option<String>,
    /// The tests behind `red`, without their parameters.
    pub failed: Vec<String>,
    pub log: Option<PathBuf>,
    pub for_person: Vec<String>,
    /// Whether something kept the build from judging all of the change.
    pub is_incomplete: bool,
    pub has_run_tests: bool,
}

impl Answer {
    /// `job` completes "archhook could not ...". `is_old` tells the failures that were there before the change.
    pub(super) fn new(job: &str, outcome: &Outcome, is_old: impl Fn(&Failure) -> bool) -> Self {
        let log = if outcome.log.is_file() { format!("\nFull log: {}", outcome.log.display()) } else { String::new() };
        let mut for_person = Vec::new();
        if let Some((obstacle, shown_by)) = outcome.obstacles.first() {
            for_person.push(format!("archhook could not {job}: {} ({shown_by}).{log}", obstacle.words()));
        }
        let mut hindered: BTreeMap<Obstacle, Vec<&Failure>> = BTreeMap::new();
        let (mut old, mut new) = (Vec::new(), Vec::new());
        for failure in &outcome.failures {
            match failure.obstacle {
                Some(obstacle) => hindered.entry(obstacle).or_default().push(failure),
                None if is_old(failure) => old.push(failure),
                None => new.push(failure),
            }
        }
        for (obstacle, tests) in hindered {
            let number = words::count(tests.len(), "test");
            for_person.push(format!(
                "archhook: {number} could not run, since {}: {}.",
                obstacle.words(),
                names(&tests)
            ));
        }
        if !old.is_empty() {
            let number = words::count(old.len(), "test");
            for_person.push(format!("archhook did not block on {number} already red before: {}.{log}", names(&old)));
        }
        let red = (!new.is_empty() || !outcome.errors.is_empty()).then(|| {
            let what = if outcome.errors.is_empty() { words::count(new.len(), "test") } else { "the build".into() };
            let items = [outcome.errors.clone(), described(&new)].concat();
            format!("{what} failed:\n{}\nCommand: {}{log}", fitted(&items), brief(&outcome.command, 300))
        });
        let bare = |it: &&Failure| it.test.short().split(['[', '(']).next().unwrap_or_default().trim().to_owned();
        let (mut failed, log): (Vec<_>, _) =
            (new.iter().map(bare).collect(), Some(outcome.log.clone()).filter(|it| it.is_file()));
        failed.dedup();
        Self { red, failed, log, for_person, is_incomplete: !outcome.is_conclusive(), has_run_tests: false }
    }

    /// For the audit trail.
    pub fn word(&self) -> &'static str {
        match self {
            Self { red: Some(_), .. } => "failed",
            Self { is_incomplete: true, .. } => "incomplete",
            Self { for_person, .. } if !for_person.is_empty() => "passed, with exceptions",
            Self { .. } => "passed",
        }
    }
}

fn names(failures: &[&Failure]) -> String {
    listed(failures.iter().map(|failure| failure.test.short()))
}

/// The first few of `names`, on one line.
pub fn listed<T: Display>(names: impl IntoIterator<Item = T>) -> String {
    let names: Vec<T> = names.into_iter().collect();
    words::lines(&names, MOST_NAMES).replace("\n... ", " ").replace('\n', ", ")
}

/// One cause that fails many tests is told once.
fn described(failures: &[&Failure]) -> Vec<String> {
    let mut groups: Vec<Vec<&Failure>> = Vec::new();
    let (skipped, own): (Vec<&Failure>, Vec<&Failure>) =
        failures.iter().partition(|failure| failure.context == Some(SpringContext::Skipped));
    for failure in own.into_iter().chain(skipped) {
        let is_like = |other: &Failure| other.message == failure.message && other.place == failure.place;
        match groups.iter_mut().find(|group| is_like(group[0])) {
            Some(group) => group.push(failure),
            None => groups.push(vec![failure]),
        }
    }
    let describe = |group: &Vec<&Failure>| {
        let Failure { test, message, place, .. } = group[0];
        let others = if group.len() > 1 { format!(" and {} more", group.len() - 1) } else { String::new() };
        let place = place.as_ref().map(|place| format!("\n  at {place}")).unwrap_or_default();
        format!("{}{others}: {message}{place}", test.short())
    };
    groups.iter().map(describe).collect()
}

pub fn fitted(items: &[String]) -> String {
    let items: Vec<&str> = items.iter().map(|item| &item[..item.floor_char_boundary(MOST_CHARS)]).collect();
    let totals = items.iter().scan(0, |total, item| {
        *total += item.len() + 1;
        Some(*total)
    });
    words::lines(&items, totals.take_while(|total| *total <= MOST_CHARS + 1).count())
}
