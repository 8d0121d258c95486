//! Enters the reports of a run into the ledger, whoever started it.

use std::collections::{BTreeMap, BTreeSet};

use crate::build::answer::listed;
use crate::build::junit::{Results, Tally, TestId};
use crate::build::ledger::{Ledger, Turn};
use crate::build::outcome::Outcome;
use crate::build::reach::{self, Unit, UnitId};
use crate::build::standing::{End, Failed, Stand};

/// The results of one run, by the unit that answers for them.
pub struct Tallies<'a>(pub BTreeMap<&'a UnitId, (&'a Unit, Tally)>);

impl<'a> Tallies<'a> {
    pub fn new(units: &'a [Unit], results: Results) -> Self {
        let mut tallies = BTreeMap::new();
        for (id, tally) in results.0 {
            let Some(unit) = reach::answering(units, &id) else { continue };
            let (_, all): &mut (_, Tally) = tallies.entry(&unit.id).or_insert((unit, Tally::default()));
            all.failures.extend(tally.failures);
            all.passed.extend(tally.passed);
            all.flaky.extend(tally.flaky);
            all.is_closed = tally.is_closed && !unit.id.is_rest();
        }
        Self(tallies)
    }

    pub fn has_module(&self, module: usize) -> bool {
        self.0.values().any(|(unit, _)| unit.module == module)
    }
}

/// The circumstances of a run.
pub struct Occasion<'a> {
    /// Gives the command and the log.
    pub outcome: &'a Outcome,
    /// Stands for all files.
    pub tree: &'a str,
    pub turn: &'a Turn,
}

/// Takes each tally for the whole result of its unit. Gives the tests that turned out to be flaky.
pub fn enter(ledger: &mut Ledger, units: &[Unit], tallies: Tallies<'_>, occasion: &Occasion<'_>) -> BTreeSet<TestId> {
    let (mut flaky, moment) = (BTreeSet::new(), occasion.turn.now());
    let all = || tallies.0.values().map(|(_, tally)| tally);
    let failures: Vec<_> = all().flat_map(|tally| tally.failures.clone()).collect();
    let failed: BTreeSet<&TestId> = failures.iter().map(|failure| &failure.test).collect();
    ledger.red.note(&failures, &all().flat_map(|tally| tally.passed.clone()).collect(), &moment);
    // A test that was deleted or renamed is never seen to pass.
    ledger.red.forget(|test, is_agents| {
        let tally = reach::answering(units, &test.unit()).and_then(|unit| tallies.0.get(&unit.id));
        tally.is_some_and(|(_, tally)| !failed.contains(test) && (is_agents || tally.failures.is_empty()))
    });
    for (unit, tally) in tallies.0.into_values() {
        tally.failures.iter().for_each(|failure| ledger.red.note_digest(failure, unit.digest));
        let record = ledger.classes.entry(&unit.id);
        let earlier = record.failure_at(unit.digest);
        let on_same_files =
            earlier.filter(|failed| failed.tree == occasion.tree).into_iter().flat_map(|it| &it.failures);
        let cured = on_same_files.filter(|failure| failure.obstacle.is_none() && tally.passed.contains(&failure.test));
        flaky.extend(cured.map(|failure| failure.test.clone()).chain(tally.flaky));
        let stand =
            if earlier.is_some_and(|failed| failed.stand != Stand::New) { Stand::Confirmed } else { Stand::New };
        record.has_foreign_tests |= unit.id.is_rest();
        if tally.failures.is_empty() {
            record.note(unit, if tally.passed.is_empty() { End::Disabled } else { End::Passed });
            continue;
        }
        let is_hindered = tally.failures.iter().all(|failure| failure.obstacle.is_some());
        record.note(unit, if is_hindered { End::Hindered } else { End::Failed });
        record.failed = Some(Failed {
            digest: unit.digest,
            tree: occasion.tree.to_owned(),
            failures: tally.failures,
            command: occasion.outcome.command.clone(),
            log: occasion.outcome.log.clone(),
            moment: moment.clone(),
            stand,
        });
    }
    flaky
}

pub fn flaky_notice(flaky: &BTreeSet<TestId>) -> Option<String> {
    let names = listed(flaky.iter().map(TestId::short));
    (!flaky.is_empty()).then(|| format!("archhook: flaky, since it failed and then passed on the same files: {names}."))
}
