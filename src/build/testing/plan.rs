//! Which test classes a Stop wants a result for, and which of those have none. Nothing here has effects.

use std::collections::{BTreeMap, BTreeSet};

use crate::build::inputs::{Changes, Earlier, Inputs};
use crate::build::junit::{Failure, TestId};
use crate::build::ledger::{Ledger, Turn};
use crate::build::model::Presence;
use crate::build::reach::{self, Unit, UnitId};
use crate::build::runner::Budget;
use crate::build::selection::Selection;
use crate::build::signs::Obstacle;
use crate::build::standing::{End, Stand};
use crate::policy::build::Select;
use crate::source::index::Index;

pub struct Plan<'a> {
    pub inputs: &'a Inputs<'a>,
    pub changes: &'a Changes,
    pub selection: &'a Selection,
    pub turn: &'a Turn,
    pub budget: Budget,
    /// Sorted by id.
    pub units: Vec<Unit>,
    /// The sources without the changes.
    pub before: Index,
    /// The digest of each unit without the changes.
    earlier: BTreeMap<UnitId, u64>,
    /// Stands for all files.
    pub tree: String,
}

/// Why a unit needs a result.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Want {
    Affected,
    AgentsRed,
    /// The changes do not seem to reach it, yet it has failed in this turn.
    Seen,
    Owed,
}

/// In the order of their ids.
pub type Wanted<'p> = BTreeMap<&'p UnitId, (&'p Unit, Want)>;

impl<'a> Plan<'a> {
    pub fn new(
        inputs: &'a Inputs<'a>,
        changes: &'a Changes,
        selection: &'a Selection,
        turn: &'a Turn,
        budget: Budget,
    ) -> Self {
        let before = inputs.index_before(changes);
        let (units, earlier) = rayon::join(|| inputs.survey(changes), || inputs.survey_before(&before, changes));
        let earlier = earlier.into_iter().map(|unit| (unit.id, unit.digest)).collect();
        Self { inputs, changes, selection, turn, budget, units, before, earlier, tree: inputs.tree.digest(|_| true) }
    }

    pub fn selects_classes(&self) -> bool {
        self.inputs.reader.build.policy.tests.select == Select::Classes
    }

    pub fn unit_of(&self, test: &TestId) -> Option<&Unit> {
        reach::answering(&self.units, &test.unit())
    }

    pub fn path_of(&self, unit: &Unit) -> Option<&str> {
        unit.file.map(|file| self.inputs.index.files()[file].path.as_str())
    }

    /// Its digest without the changes, if it had another.
    pub fn earlier_digest(&self, unit: &Unit) -> Option<u64> {
        self.earlier.get(&unit.id).copied().filter(|earlier| *earlier != unit.digest)
    }

    /// Whether the changes hold a class that the project did not have under this name, in any package.
    pub fn is_new(&self, unit: &Unit) -> bool {
        let is_known = |earlier: &Earlier| *earlier != Earlier::Unknown;
        self.path_of(unit).and_then(|file| self.changes.get(file)).is_some_and(is_known)
            && !self.earlier.keys().any(|id| id.short() == unit.id.short() && (*id == unit.id || self.is_gone(id)))
    }

    fn is_gone(&self, id: &UnitId) -> bool {
        reach::answering(&self.units, id).is_none_or(|unit| unit.id != *id)
    }

    fn is_affected(&self, unit: &Unit) -> bool {
        self.selection.modules.contains(&unit.module)
            && (self.selection.is_reshaped || self.earlier.get(&unit.id) != Some(&unit.digest))
    }

    fn has_failed_in_turn(&self, ledger: &Ledger, unit: &Unit) -> bool {
        let failed = ledger.classes.of(&unit.id).failure_at(unit.digest);
        self.turn.since.is_some() && failed.is_some_and(|failed| !self.turn.follows(&failed.moment))
    }

    pub fn wanted(&self, ledger: &Ledger) -> Wanted<'_> {
        let modules = &self.inputs.reader.model.modules;
        let red: BTreeSet<&UnitId> = ledger.red.agents().filter_map(|test| Some(&self.unit_of(test)?.id)).collect();
        let want = |unit: &Unit| match modules[unit.module].presence {
            Presence::InProfile(_) => None,
            _ if self.is_affected(unit) => Some(Want::Affected),
            _ if red.contains(&unit.id) => Some(Want::AgentsRed),
            _ if self.has_failed_in_turn(ledger, unit) => Some(Want::Seen),
            _ => ledger.classes.of(&unit.id).is_owed.then_some(Want::Owed),
        };
        self.units.iter().filter_map(|unit| Some((&unit.id, (unit, want(unit)?)))).collect()
    }

    /// Whether the test failed in this way without the agent's changes, or these cannot reach it.
    pub fn is_old(&self, ledger: &Ledger, wanted: &Wanted<'_>, failure: &Failure) -> bool {
        let Some(unit) = self.unit_of(&failure.test).filter(|_| !ledger.red.is_agents(failure)) else { return false };
        let record = ledger.classes.of(&unit.id);
        let was_red_at = |digest| ledger.red.was_red_at(failure, digest) && !record.has_passed_at(digest);
        let may_be_reached = self.selection.modules.contains(&unit.module) && record.has_passed_at(unit.digest);
        ledger.red.was_red_before(failure, self.turn)
            || self.earlier_digest(unit).is_some_and(was_red_at)
            || !(wanted.get(&unit.id).is_some_and(|(_, want)| *want != Want::Seen) || may_be_reached)
    }

    pub fn holds(&self, ledger: &Ledger, wanted: &Wanted<'_>, failure: &Failure) -> bool {
        failure.obstacle.is_none() && !self.is_old(ledger, wanted, failure)
    }

    /// Those of `wanted` that have no standing result.
    pub fn due<'p>(&self, ledger: &Ledger, wanted: &Wanted<'p>) -> Vec<&'p Unit> {
        wanted.values().map(|(unit, _)| *unit).filter(|unit| !self.stands(ledger, wanted, unit)).collect()
    }

    fn stands(&self, ledger: &Ledger, wanted: &Wanted<'_>, unit: &Unit) -> bool {
        let record = ledger.classes.of(&unit.id);
        let Some(failed) = record.failure_at(unit.digest) else {
            return record.is_idle(unit)
                || record.end_at(unit.digest).is_some_and(|end| !matches!(end, End::Failed | End::Hindered));
        };
        let mut obstacles = failed.failures.iter().filter_map(|failure| failure.obstacle).peekable();
        if obstacles.peek().is_some() {
            // Docker may be up by the next turn, and a port free by now.
            let passes_soon = obstacles.any(|obstacle| matches!(obstacle, Obstacle::Port | Obstacle::Resources));
            if passes_soon || self.turn.follows(&failed.moment) {
                return false;
            }
        }
        match failed.stand {
            _ if !failed.failures.iter().any(|failure| self.holds(ledger, wanted, failure)) => true,
            Stand::New => true,
            // One more try tells a flaky test from a broken one.
            Stand::Shown if self.selects_classes() => false,
            Stand::Shown | Stand::Confirmed => failed.tree == self.tree,
        }
    }
}
