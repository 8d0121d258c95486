//! What earlier builds of a checkout found: the trees that were judged, each test class, and the tests that are red.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::blame::RedTests;
use super::inputs::Inputs;
use super::junit::{self, Reports, Tally};
use super::model::Scope;
use super::outcome::Outcome;
use super::runner::Runner;
use super::shelf::LARGEST_RECORD;
use super::signs::Obstacle;
use super::stale::Resources;
use super::standing::Standing;
use super::tool::Build;
use crate::state::record;
use crate::workspace::Root;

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
    /// Nobody but the agent has changed a file in it.
    pub is_alone: bool,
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
    pub classes: Standing,
    pub resources: Resources,
    /// When the latest runs were ended at their first failure.
    pub cuts: Vec<Moment>,
    /// For a build that fails unless it runs all of its tests: the digest of its build files.
    pub needs_all_tests: Option<String>,
    /// Likewise for one that fails unless it packages.
    pub needs_packaging: Option<String>,
    /// Reports that are older than this have been read.
    reports_read: Option<SystemTime>,
    /// Stands for the files that the formatter last had, as it left them, even if it failed.
    pub formatted: String,
    /// Stands for each of those that it did format.
    pub tidy: BTreeSet<u64>,
    /// For each module's folder, the start of a build that found its formatting right.
    pub format_checked: BTreeMap<String, SystemTime>,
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
            } else if !self.classes.shrink() {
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

    /// The errors of the last build before `turn`.
    pub fn errors_before(&self, turn: &Turn) -> &[String] {
        self.judged.iter().rev().find(|judged| turn.follows(&judged.moment)).map_or(&[], |it| &it.outcome.errors)
    }

    pub fn forget_verdicts(&mut self) {
        self.judged.clear();
    }

    pub fn note_own_run(&mut self) {
        self.reports_read = Some(SystemTime::now());
    }

    /// The reports of the builds that others ran before `turn`, and that have not been read.
    pub fn reports_before(&self, build: &Build<'_>, turn: &Turn) -> Reports {
        let Some(since) = turn.since else { return Reports::new() };
        let mut reports = junit::find(build);
        reports.retain(|_, written| Some(*written) >= self.reports_read && *written < since);
        reports
    }

    /// A failure counts unless both HEAD and an input have changed since, and a pass unless an input has.
    pub fn note_reports_before(&mut self, inputs: &Inputs<'_>, mut reports: Reports, turn: &Turn) {
        let (root, Some(since)) = (inputs.reader.build.root, turn.since.filter(|_| !reports.is_empty())) else {
            return;
        };
        let last_change = inputs.times().into_iter().map(|(_, time)| time).filter(|time| *time < since).max();
        reports.retain(|_, written| Some(*written) >= last_change.min(head_moved(root)));
        let Some(oldest) = reports.values().min().copied() else { return };
        let results = junit::read(root, reports.keys());
        self.red.note(&results.failures(), &results.passed(), &Moment { at: oldest, prompt_id: None });
        let is_green =
            |tally: &Tally| tally.failures.is_empty() && !tally.passed.is_empty() && Some(oldest) >= last_change;
        for (id, _) in results.0.iter().filter(|(_, tally)| is_green(tally)) {
            self.classes.entry(id).green_before = Some(since);
        }
        self.reports_read = Some(since);
    }
}

pub fn head_moved(root: &Root) -> Option<SystemTime> {
    root.checkout.as_ref()?.git_dir.join("logs/HEAD").metadata().ok()?.modified().ok()
}
