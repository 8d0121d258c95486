//! The tests at Stop: a plan that says which classes lack a result, and the runs that get them one.

mod calls;
mod engine;
mod entry;
mod explain;
mod narrow;
mod old_errors;
mod plan;
mod rounds;
mod stage;
mod unrun;
mod vouch;

use std::collections::BTreeSet;

use anyhow::Result;

pub use self::calls::Coverage;
pub use self::explain::explain;
pub use self::plan::Plan;
use self::plan::Wanted;
use self::rounds::Rounds;
pub use self::vouch::vouch;
use super::answer::{Answer, fitted};
use super::junit::Failure;
use super::ledger::{self, Ledger, Subject};
use super::model::Scope;
use super::outcome::Outcome;
use super::reach::Unit;
use super::runner::Runner;
use super::stale;
use super::standing::{End, Stand};
use crate::report::words;

/// Completes "archhook could not ...".
pub const JOB: &str = "run the tests";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Asker {
    Stop,
    /// Wants every class run afresh and to its end, and hears of old failures as of any other.
    Person,
}

pub fn judge(runner: &Runner<'_>, ledger: &mut Ledger, plan: &Plan<'_>, asker: Asker) -> Result<Answer> {
    let (turn, subject, scope) = (plan.turn, subject(plan), plan.inputs.reader.model.scope(&plan.selection.modules));
    tidy_up(ledger, plan);
    let judged = ledger.verdict_on(&subject, &scope, turn).filter(|_| asker == Asker::Stop);
    // Where no prompt is heard, the same dirty files come up at every Stop.
    if judged.is_some_and(|judged| turn.since.is_none() && turn.follows(&judged.moment)) {
        return Ok(Answer::default());
    }
    let broken = judged.map(|judged| judged.outcome.clone()).filter(Outcome::is_broken);
    ledger.note_reports_before(plan.inputs, ledger.reports_before(runner.build, turn), turn);
    forget_cured(ledger, plan);
    let wanted = plan.wanted(ledger);
    let mut rounds = Rounds::new(runner, plan, ledger, &wanted, asker);
    match broken {
        Some(outcome) => rounds.outcome = outcome,
        None => rounds.run(ledger)?,
    }
    add_standing_failures(&mut rounds.outcome, ledger, &wanted);
    if asker == Asker::Stop {
        settle(ledger, plan, &wanted, &rounds.outcome.failures);
    }
    let answer = answer(ledger, plan, &wanted, &rounds, asker);
    if !rounds.void_if_outdated(ledger, &subject)? {
        ledger.add(subject, &scope, &rounds.outcome, turn);
    }
    Ok(answer)
}

fn subject(plan: &Plan<'_>) -> Subject {
    let reader = plan.inputs.reader;
    Subject {
        command: reader.build.command_line(&reader.build.test_arguments(&Scope::Whole, false)),
        inputs: plan.inputs.tree.digest(|file| reader.is_input(file)),
        tree: plan.tree.clone(),
    }
}

/// Drops the results of classes that are gone, and those that stale copies had a part in.
fn tidy_up(ledger: &mut Ledger, plan: &Plan<'_>) {
    ledger.classes.keep_only(&plan.units);
    for (unit, digest) in plan.units.iter().filter_map(|unit| Some((unit, plan.earlier_digest(unit)?))) {
        ledger.classes.entry(&unit.id).refresh(digest);
    }
    let cleared = stale::remove(plan.inputs, &plan.before, plan.changes, &mut ledger.resources);
    if !cleared.is_empty() {
        let modules = plan.inputs.reader.model.with_dependents(cleared);
        for unit in plan.units.iter().filter(|unit| modules.contains(&unit.module)) {
            ledger.classes.entry(&unit.id).void_at(unit.digest);
        }
        ledger.forget_verdicts();
    }
}

/// A test that was taken back to a text that is known to pass is never seen to pass again.
fn forget_cured(ledger: &mut Ledger, plan: &Plan<'_>) {
    let classes = &ledger.classes;
    let is_green = |unit: &Unit, digest| classes.of(&unit.id).end_at(digest) == Some(End::Passed);
    let was_cured = |unit: &Unit, came_after| {
        plan.earlier_digest(unit).is_some_and(|digest| is_green(unit, digest) || came_after == Some(digest))
    };
    ledger.red.forget(|test, _| plan.unit_of(test).is_some_and(|unit| is_green(unit, unit.digest)));
    ledger.red.forget_before(plan.turn, |test, came_after| {
        plan.unit_of(test).is_some_and(|unit| was_cured(unit, came_after))
    });
}

fn add_standing_failures(outcome: &mut Outcome, ledger: &Ledger, wanted: &Wanted<'_>) {
    // They would bury the error that kept the tests from running.
    if !outcome.errors.is_empty() {
        return;
    }
    let known: BTreeSet<_> = outcome.failures.iter().map(|failure| failure.test.clone()).collect();
    for failed in wanted.values().filter_map(|(unit, _)| ledger.classes.of(&unit.id).failure_at(unit.digest)) {
        let more: Vec<_> = failed.failures.iter().filter(|failure| !known.contains(&failure.test)).cloned().collect();
        if outcome.is_green() && !more.is_empty() {
            (outcome.command, outcome.log) = (failed.command.clone(), failed.log.clone());
        }
        outcome.failures.extend(more);
    }
}

/// Decides for each new failure whether it stays the agent's in later turns.
fn settle(ledger: &mut Ledger, plan: &Plan<'_>, wanted: &Wanted<'_>, failures: &[Failure]) {
    let turn = plan.turn;
    let moved = ledger::head_moved(plan.inputs.reader.build.root);
    let alone_since = turn.since.filter(|_| turn.is_alone).map(|since| moved.map_or(since, |moved| moved.max(since)));
    ledger.red.note(failures, &BTreeSet::new(), &turn.now());
    for failure in failures {
        let Some(unit) = plan.unit_of(&failure.test) else { continue };
        let (holds, record) = (plan.holds(ledger, wanted, failure), ledger.classes.entry(&unit.id));
        let earlier = plan.earlier_digest(unit).and_then(|digest| record.end_at(digest));
        let was_green = matches!(earlier, Some(End::Passed | End::Failed))
            || plan.is_new(unit)
            || record.passed_at.zip(alone_since).is_some_and(|(passed, since)| passed > since)
            || (record.green_before.is_some() && record.green_before == turn.since);
        let is_flaky = record.has_passed_at(unit.digest);
        if let Some(failed) = record.failed.as_mut().filter(|failed| holds && failed.stand == Stand::New) {
            failed.stand = Stand::Shown;
        }
        ledger.red.settle(failure, turn, holds && was_green && !is_flaky, plan.earlier_digest(unit));
    }
}

fn answer(ledger: &Ledger, plan: &Plan<'_>, wanted: &Wanted<'_>, rounds: &Rounds<'_>, asker: Asker) -> Answer {
    let mut outcome = rounds.outcome.clone();
    let is_old = |error: &mut String| old_errors::is_old(plan, ledger, error);
    let old_errors: Vec<String> =
        if asker == Asker::Stop { outcome.errors.extract_if(.., is_old).collect() } else { Vec::new() };
    let mut answer = Answer::new(JOB, &outcome, |failure| asker == Asker::Stop && plan.is_old(ledger, wanted, failure));
    if !old_errors.is_empty() && answer.red.is_none() {
        let (errors, log) = (fitted(&old_errors[..old_errors.len().min(3)]), outcome.log.display());
        answer.is_incomplete = true;
        answer.for_person.push(format!(
            "archhook could not {JOB}: this did not compile before the turn:\n{errors}\nFull log: {log}"
        ));
    }
    let waiting = rounds.waiting(ledger).iter().filter(|unit| !unit.id.is_rest()).count();
    if let Some(red) = answer.red.as_mut().filter(|_| waiting > 0 && !rounds.outcome.is_broken()) {
        *red += &format!("\nNot run yet: {}.", words::count(waiting, "more test file"));
    }
    answer.has_run_tests = rounds.has_run_tests;
    answer.for_person.extend(entry::flaky_notice(&rounds.flaky));
    unrun::tell(&mut answer, ledger, plan, wanted, rounds, asker);
    answer.for_person.extend(plan.selection.left_out.iter().map(|(module, profile)| {
        format!("archhook did not test {module}: only the profile {profile} builds it. Add -P{profile} to tests.stop_maven_args.")
    }));
    answer
}
