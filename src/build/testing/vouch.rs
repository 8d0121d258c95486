//! Takes the reports of the agent's own run for results. Its exit code says nothing, since a pipe hides that.

use std::collections::BTreeSet;
use std::time::SystemTime;

use super::calls::Coverage;
use super::entry::{self, Occasion, Tallies};
use crate::build::facts::Facts;
use crate::build::inputs::{Changes, Inputs};
use crate::build::ledger::{Ledger, Turn};
use crate::build::outcome::Outcome;
use crate::build::reach::Unit;
use crate::build::selection::is_test;
use crate::build::standing::End;
use crate::build::{Tool, junit, names};

/// Gives what the person should hear.
pub fn vouch(
    ledger: &mut Ledger,
    inputs: &Inputs<'_>,
    coverage: &Coverage,
    began: SystemTime,
    turn: &Turn,
) -> Vec<String> {
    let (build, model, unchanged) = (inputs.reader.build, &inputs.reader.model, Changes::new());
    ledger.resources.note(inputs, &unchanged);
    let mut reports = junit::find(build);
    // Stop runs no integration tests unless the policy asks, and then it runs them all.
    reports.retain(|file, written| *written >= began && !file.iter().any(|folder| folder == "failsafe-reports"));
    let Some(first) = reports.values().min().copied() else { return Vec::new() };
    let limit = |entry: &str| if coverage.written_first.contains(entry) { first } else { began };
    if inputs.times().iter().any(|(entry, time)| *time >= limit(entry)) {
        return Vec::new();
    }
    let (units, mut results) = (inputs.survey(&unchanged), junit::read(build.root, reports.keys()));
    results.0.retain(|id, _| coverage.takes_whole(build.tool, &id.class));
    results.take_retries_as_flaky();
    let mut tallies = Tallies::new(&units, results);
    let needs_code = |unit: &Unit| {
        let others = model.with_needs(unit.module).into_iter().filter(|at| *at != unit.module);
        others.into_iter().any(|at| build.root.dir.join(inputs.folder(at)).join("src").exists())
    };
    // `-Dtest` also runs what the POM leaves out.
    let (facts, is_forced) = (Facts::of(build), build.tool == Tool::Maven && !coverage.filters.is_empty());
    let would_run = |unit: &Unit| {
        let record = ledger.classes.of(&unit.id);
        let is_picked =
            unit.id.is_rest() || (names::is_usual(unit.id.short()) && !facts.in_some_pom(|pom| pom.has_test_excludes));
        !record.is_idle(unit) && (is_picked || record.has_ever_run())
    };
    tallies.0.retain(|_, (unit, _)| !(coverage.is_detached && needs_code(unit)) && (!is_forced || would_run(unit)));

    let tested: BTreeSet<usize> = tallies.0.values().map(|(unit, _)| unit.module).collect();
    let compiled: BTreeSet<usize> = tested.iter().flat_map(|at| model.with_needs(*at)).collect();
    let is_done = |module: &usize| is_done(ledger, inputs, coverage, &units, &tallies, *module);
    let only_tests = build.policy_goals().iter().all(|goal| goal.starts_with('-') || goal == "test");
    let done: BTreeSet<usize> = compiled.into_iter().filter(|_| only_tests).filter(is_done).collect();
    for unit in units.iter().filter(|unit| done.contains(&unit.module) && !tallies.0.contains_key(&unit.id)) {
        if unit.id.is_rest() {
            ledger.classes.entry(&unit.id).note(unit, End::Passed);
        } else if coverage.filters.is_empty() {
            ledger.classes.entry(&unit.id).note(unit, End::Missed);
        }
    }
    // The command may have been ended halfway through a class.
    tallies.0.retain(|_, (unit, tally)| {
        !tally.failures.is_empty()
            || done.contains(&unit.module)
            || (!unit.id.is_rest() && (tally.is_closed || build.tool == Tool::Gradle))
    });
    if facts.in_some_pom(|pom| pom.checks_format) {
        ledger.format_checked.extend(tested.iter().map(|at| (inputs.folder(*at).to_owned(), began)));
    }
    let outcome = Outcome { command: coverage.command.clone(), ..Outcome::default() };
    let occasion = Occasion { outcome: &outcome, tree: &inputs.tree.digest(|_| true), turn };
    let flaky = entry::enter(ledger, &units, tallies, &occasion);
    entry::flaky_notice(&flaky).filter(|_| !coverage.has_cleaned).into_iter().collect()
}

/// Whether the run leaves nothing of a module that it compiled to do, but for classes that it did not choose.
fn is_done(
    ledger: &Ledger,
    inputs: &Inputs<'_>,
    coverage: &Coverage,
    units: &[Unit],
    tallies: &Tallies<'_>,
    module: usize,
) -> bool {
    let (mut own, reader) = (units.iter().filter(|unit| unit.module == module), inputs.reader);
    let is_unplaced = |file: &str| {
        is_test(file)
            && !(inputs.index.find(file).is_some() && inputs.is_selectable(module, file))
            && reader.modules_reading(file).contains(&module)
    };
    let has_others =
        || inputs.files().any(is_unplaced) || own.clone().any(|unit| ledger.classes.of(&unit.id).has_foreign_tests);
    if !tallies.has_module(module) {
        // Gradle compiles the tests of a project only to run them.
        return !inputs.files().any(|file| is_test(file) && reader.modules_reading(file).contains(&module));
    }
    if !coverage.filters.is_empty() {
        return !has_others();
    }
    own.all(|unit| {
        let is_expected =
            unit.has_marked_tests && (reader.build.tool == Tool::Gradle || names::is_usual(unit.id.short()));
        !is_expected || tallies.0.contains_key(&unit.id) || ledger.classes.of(&unit.id).is_idle(unit)
    })
}
