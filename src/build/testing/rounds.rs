//! The runs of one Stop, until every wanted class has a result or a failure has settled the matter.

use std::collections::BTreeSet;

use anyhow::Result;

use super::Asker;
use super::engine::Engine;
use super::entry::{self, Occasion, Tallies};
use super::narrow::Freedom;
use super::plan::{Plan, Want, Wanted};
use super::stage::{self, Stage};
use crate::build::Tool;
use crate::build::junit::{Failure, SpringContext, TestId};
use crate::build::ledger::{Ledger, Subject};
use crate::build::outcome::Outcome;
use crate::build::reach::{Unit, UnitId};
use crate::build::runner::{Decisive, Ran, Runner};
use crate::build::signs::SIGNS;
use crate::build::standing::{End, Stand};
use crate::build::tree::Tree;

/// The agent is held three times at most, and the last of those must show it everything.
const MOST_CUTS: usize = 2;

pub struct Rounds<'a> {
    pub engine: Engine<'a>,
    plan: &'a Plan<'a>,
    wanted: &'a Wanted<'a>,
    asker: Asker,
    /// The units that these runs have given a result.
    pub ended: BTreeSet<&'a UnitId>,
    /// Of all runs, with the command and the log of the first that went wrong.
    pub outcome: Outcome,
    pub flaky: BTreeSet<TestId>,
    pub has_run_tests: bool,
}

impl<'a> Rounds<'a> {
    pub fn new(
        runner: &'a Runner<'a>,
        plan: &'a Plan<'a>,
        ledger: &Ledger,
        wanted: &'a Wanted<'a>,
        asker: Asker,
    ) -> Self {
        let (engine, (ended, outcome, flaky)) = (Engine::new(runner, plan, ledger), Default::default());
        Self { engine, plan, wanted, asker, ended, outcome, flaky, has_run_tests: false }
    }

    /// The wanted units that still lack a result.
    pub fn waiting(&self, ledger: &Ledger) -> Vec<&'a Unit> {
        let mut due = match self.asker {
            Asker::Stop => self.plan.due(ledger, self.wanted),
            Asker::Person => self.wanted.values().map(|(unit, _)| *unit).collect(),
        };
        due.retain(|unit| !self.ended.contains(&unit.id));
        due
    }

    pub fn run(&mut self, ledger: &mut Ledger) -> Result<()> {
        let (plan, is_stop) = (self.plan, self.asker == Asker::Stop);
        let cuts = ledger.cuts.iter().filter(|cut| !plan.turn.follows(cut)).count();
        let may_cut = is_stop && plan.selects_classes() && cuts < MOST_CUTS;
        // What the agent has seen fail needs no build to be believed.
        let mut is_settled = is_stop && self.has_new_failure(ledger);
        // Such a failure may need the other classes to run beside it.
        if self.waiting(ledger).iter().any(|unit| self.wanted[&unit.id].1 == Want::Seen) {
            self.engine.freedom = Freedom::default();
        }
        let (mut is_first, mut may_end_early) = (may_cut, may_cut);
        while !is_settled {
            let due = self.waiting(ledger);
            if due.is_empty() {
                break;
            }
            let count = due.len();
            let stage = if is_first {
                stage::first(&ledger.classes, due, self.engine.freedom)
            } else {
                Stage { units: due, order: None }
            };
            let is_whole = self.run_stage(ledger, &stage, may_end_early)?;
            is_settled = self.has_new_failure(ledger);
            if is_settled && (!is_whole || stage.units.len() < count) && !self.outcome.is_broken() {
                ledger.cuts.push(plan.turn.now());
                ledger.cuts.drain(..ledger.cuts.len().saturating_sub(MOST_CUTS));
            }
            is_settled |= self.outcome.is_broken() || !(is_whole || may_end_early);
            // Gradle also ends at a failure that does not hold the agent.
            (is_first, may_end_early) = (false, may_end_early && is_whole);
        }
        if is_stop {
            self.waiting(ledger).iter().for_each(|unit| ledger.classes.entry(&unit.id).is_owed = true);
        }
        self.engine.remember(ledger);
        Ok(())
    }

    fn has_new_failure(&self, ledger: &Ledger) -> bool {
        let failed = self.wanted.values().filter_map(|(unit, _)| ledger.classes.of(&unit.id).failure_at(unit.digest));
        let mut failures = failed.filter(|failed| failed.stand == Stand::New).flat_map(|failed| &failed.failures);
        failures.any(|failure| self.plan.holds(ledger, self.wanted, failure))
    }

    /// Whether it ran to its end.
    fn run_stage(&mut self, ledger: &mut Ledger, stage: &Stage<'a>, may_end_early: bool) -> Result<bool> {
        let (plan, wanted) = (self.plan, self.wanted);
        let is_decisive = |failure: &Failure| {
            let is_retried = |unit: &Unit| ledger.classes.of(&unit.id).failure_at(unit.digest).is_some();
            // A context that was not tried again shows no cause, which may be the machine's.
            failure.context != Some(SpringContext::Skipped)
                && plan.holds(ledger, wanted, failure)
                && !plan.unit_of(&failure.test).is_some_and(is_retried)
        };
        let decisive: Option<Decisive<'_>> = may_end_early.then_some(&is_decisive);
        let Some(mut ran) = self.engine.run(&ledger.classes, stage, decisive)? else {
            stage.units.iter().for_each(|unit| self.end(ledger, unit, End::Unknown));
            return Ok(true);
        };
        let has_failed_fast =
            plan.inputs.reader.build.tool == Tool::Gradle && !ran.is_whole && !ran.outcome.is_broken();
        if has_failed_fast && !ran.outcome.failures.iter().any(is_decisive) {
            return Ok(false);
        }
        let mut tallies = Tallies::new(&plan.units, std::mem::take(&mut ran.results));
        // A class that has passed so far may have been ended halfway.
        tallies.0.retain(|_, (_, tally)| {
            ran.is_whole || !tally.failures.is_empty() || (tally.is_closed && !has_failed_fast)
        });
        self.has_run_tests |=
            tallies.0.values().any(|(_, tally)| !tally.passed.is_empty() || !tally.failures.is_empty());
        for unit in stage.units.iter().filter(|unit| ran.is_whole && !tallies.0.contains_key(&unit.id)) {
            let end = self.unreported(unit, &ran, &tallies);
            self.end(ledger, unit, end);
        }
        self.ended.extend(tallies.0.keys());
        let occasion = Occasion { outcome: &ran.outcome, tree: &plan.tree, turn: plan.turn };
        self.flaky.extend(entry::enter(ledger, &plan.units, tallies, &occasion));
        ledger.note_own_run();
        self.add(ran.outcome);
        Ok(ran.is_whole)
    }

    fn end(&mut self, ledger: &mut Ledger, unit: &'a Unit, end: End) {
        ledger.classes.entry(&unit.id).note(unit, end);
        ledger.red.forget(|test, _| end != End::Skipped && self.plan.unit_of(test).is_some_and(|it| it.id == unit.id));
        self.ended.insert(&unit.id);
    }

    /// What it means that a whole run has no report for `unit`.
    fn unreported(&self, unit: &Unit, ran: &Ran, tallies: &Tallies<'_>) -> End {
        let (log, has_reports) = (&ran.log, !tallies.0.is_empty());
        let foreign = tallies.0.values().filter(|(rest, _)| rest.id.is_rest() && rest.module == unit.module);
        let mut foreign =
            foreign.flat_map(|(_, it)| it.passed.iter().chain(it.failures.iter().map(|failure| &failure.test)));
        // A nested class that it inherits is reported under the name of its parent.
        let words = unit.file.map(|file| &self.plan.inputs.index.summary(file).words);
        match words {
            _ if log.shows(&SIGNS.tests_skipped)
                && !tallies.has_module(unit.module)
                && (words.is_some() || !has_reports) =>
            {
                End::Skipped
            }
            None => End::Passed,
            Some(_) if self.engine.without_task.contains(&unit.module) => End::Unknown,
            Some(words) if foreign.any(|test| words.has(test.unit().short())) => End::Unknown,
            Some(_) if has_reports || (log.shows(&SIGNS.tests_tried) && !log.counts_tests()) => End::Missed,
            Some(_) => End::Unknown,
        }
    }

    fn add(&mut self, mut later: Outcome) {
        let earlier = std::mem::take(&mut self.outcome);
        if later.is_green() && !earlier.is_green() {
            (later.command, later.log) = (earlier.command, earlier.log);
        }
        // What cannot be left out runs in every stage.
        let again: BTreeSet<TestId> = later.failures.iter().map(|failure| failure.test.clone()).collect();
        later.failures.extend(earlier.failures.into_iter().filter(|failure| !again.contains(&failure.test)));
        self.outcome = later;
    }

    /// A file that was saved during the runs may have had a part in their results. Gives whether one was.
    pub fn void_if_outdated(&self, ledger: &mut Ledger, subject: &Subject) -> Result<bool> {
        if self.outcome.log.as_os_str().is_empty() {
            return Ok(false);
        }
        let (plan, reader) = (self.plan, self.plan.inputs.reader);
        let tree = Tree::of(reader.build.root, &plan.changes.keys().cloned().collect::<Vec<_>>())?;
        let is_outdated = tree.digest(|file| reader.is_input(file)) != subject.inputs;
        for unit in plan.units.iter().filter(|unit| is_outdated && self.ended.contains(&unit.id)) {
            ledger.classes.entry(&unit.id).void_at(unit.digest);
        }
        Ok(is_outdated)
    }
}
