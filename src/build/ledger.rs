//! What earlier builds of a checkout found: the trees that were judged, and the tests that are red.

use std::collections::BTreeSet;
use std::io;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::blame::{RedTests, Streak, Stride};
use super::junit::{self, TestId};
use super::model::Scope;
use super::outcome::Outcome;
use super::runner::Runner;
use super::shelf::LARGEST_RECORD;
use super::signs::Obstacle;
use crate::state::record;

const FILE: &str = "ledger.json";
const KEPT_VERDICTS: usize = 50;

/// The turn on whose behalf a build runs.
#[derive(Debug, Clone)]
pub struct Turn {
    /// When it began; `None` where no prompt was heard.
    pub since: Option<SystemTime>,
    pub prompt_id: Option<String>,
    /// When this process began.
    pub started: SystemTime,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Moment {
    at: SystemTime,
    prompt_id: Option<String>,
}

impl Turn {
    pub fn now(&self) -> Moment {
        Moment { at: SystemTime::now(), prompt_id: self.prompt_id.clone() }
    }

    pub fn follows(&self, moment: &Moment) -> bool {
        self.since.map_or(self.prompt_id.is_some() && moment.prompt_id != self.prompt_id, |since| moment.at < since)
    }
}

/// What a verdict is about.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Subject {
    /// For the whole build.
    pub command: String,
    /// A digest of the files that the build is known to read.
    pub inputs: String,
    /// A digest of all files.
    pub tree: String,
}

#[derive(Serialize, Deserialize)]
pub struct Judged {
    subject: Subject,
    scope: Scope,
    pub outcome: Outcome,
    pub moment: Moment,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Ledger {
    /// The newest comes last.
    judged: Vec<Judged>,
    pub red: RedTests,
    streak: Option<Streak>,
    /// Reports that are older than this have been read.
    reports_read: Option<SystemTime>,
    /// Stands for the files that the formatter last had, as it left them, even if it failed.
    pub formatted: String,
    /// Stands for each of those that it did format.
    pub tidy: BTreeSet<u64>,
}

impl Ledger {
    /// A damaged ledger costs a build, no more.
    pub fn open(runner: &Runner<'_>) -> Self {
        record::read(&runner.dir.join(FILE)).unwrap_or_default()
    }

    pub fn save(&mut self, runner: &Runner<'_>) -> io::Result<()> {
        // What costs least to learn again goes first.
        while serde_json::to_vec(self)?.len() > LARGEST_RECORD {
            if !self.judged.is_empty() {
                self.judged.drain(..self.judged.len().div_ceil(2));
            } else if !self.tidy.is_empty() {
                self.tidy.clear();
            } else {
                *self = Self::default();
            }
        }
        record::write(&runner.dir.join(FILE), self)
    }

    pub fn verdict_on(&self, subject: &Subject, scope: &Scope, turn: &Turn) -> Option<&Judged> {
        self.judged.iter().rev().find(|Judged { subject: judged, scope: built, outcome, moment }| {
            // The cure for a red build may lie in a file that we do not know it reads.
            let is_same = judged.tree == subject.tree || (outcome.is_green() && judged.inputs == subject.inputs);
            // A missing JDK may have been installed since, but a slow build stays slow for this turn.
            let timed_out = outcome.obstacles.iter().any(|(obstacle, _)| *obstacle == Obstacle::Timeout);
            let ran_through = outcome.obstacles.is_empty();
            let stands = outcome.is_conclusive()
                || moment.at >= turn.started
                || ((timed_out || ran_through) && !turn.follows(moment));
            is_same && stands && judged.command == subject.command && built.covers(scope)
        })
    }

    pub fn add(&mut self, subject: Subject, scope: &Scope, outcome: &Outcome, turn: &Turn) {
        self.judged.retain(|old| old.subject != subject || (old.outcome.is_green() && outcome.is_green()));
        self.judged.push(Judged { subject, scope: scope.clone(), outcome: outcome.clone(), moment: turn.now() });
        self.judged.drain(..self.judged.len().saturating_sub(KEPT_VERDICTS));
    }

    /// Learns from a run of the tests.
    pub fn note_run(&mut self, outcome: &Outcome, passed: &BTreeSet<TestId>, turn: &Turn) {
        self.red.note(&outcome.failures, passed, &turn.now());
        self.reports_read = Some(SystemTime::now());
    }

    /// Learns from a verdict on the agent's `step`, be it new or given again.
    pub fn note_step(&mut self, step: Stride, command: &str, outcome: &Outcome, extent: &Extent<'_>, turn: &Turn) {
        let streak = self.streak.take().filter(|streak| streak.goes_on_with(command, step, turn));
        let mut tested = streak.map(|streak| streak.tested).unwrap_or_default();
        let earlier = self.judged.iter().flat_map(|judged| &judged.outcome.failures);
        let hindered: BTreeSet<&TestId> = earlier.filter(|it| it.obstacle.is_some()).map(|it| &it.test).collect();
        self.red.note(&outcome.failures, &BTreeSet::new(), &turn.now());
        self.red.settle(&outcome.failures, turn, |test| {
            tested.contains(&test.module) && !extent.unaffected.contains(&test.module) && !hindered.contains(test)
        });

        if outcome.is_green() {
            self.red.forget(|test, _| !extent.unaffected.contains(&test.module));
            tested.extend(extent.modules.iter().filter(|module| !extent.unaffected.contains(*module)).cloned());
        } else if outcome.errors.is_empty() && outcome.obstacles.is_empty() {
            // A test that was deleted, or whose verdict is given again, is never seen to pass.
            let failed: BTreeSet<&TestId> = outcome.failures.iter().map(|failure| &failure.test).collect();
            self.red.forget(|test, is_agents| {
                is_agents && !failed.contains(test) && !extent.unaffected.contains(&test.module)
            });
            // A red build may have ended early, so only the modules with a report count.
            tested.extend(failed.into_iter().chain(extent.passed).map(|test| test.module.clone()));
        }
        self.streak = Some(Streak { command: command.to_owned(), step, moment: turn.now(), tested });
    }

    /// Learns from the builds that others ran before this turn, and since HEAD last moved.
    pub fn note_reports_before(&mut self, runner: &Runner<'_>, turn: &Turn) {
        let root = runner.build.root;
        let moved = root.checkout.as_ref().and_then(|it| it.git_dir.join("logs/HEAD").metadata().ok()?.modified().ok());
        let (Some(since), Some(oldest)) = (turn.since, moved.max(self.reports_read)) else { return };
        let mut reports = junit::find(runner.build);
        reports.retain(|_, written| (oldest..since).contains(written));
        let results = junit::read(root, reports.keys());
        self.red.note(&results.failures, &results.passed, &Moment { at: oldest, prompt_id: None });
    }
}

/// How far a run of the tests went. Modules are root-relative folders.
pub struct Extent<'a> {
    /// All that the build has.
    pub modules: Vec<String>,
    pub unaffected: &'a BTreeSet<String>,
    pub passed: &'a BTreeSet<TestId>,
}
