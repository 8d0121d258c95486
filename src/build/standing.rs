//! The last results of each test class, each under the digest of what the class could depend on then.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::junit::Failure;
use super::ledger::Moment;
use super::reach::{Unit, UnitId};

/// Enough to go back to the start of a turn, or to another branch.
const KEPT_ENDS: usize = 6;

/// What came of a class in one run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum End {
    Passed,
    Failed,
    /// All that failed lacked something, such as Docker.
    Hindered,
    /// Its report holds no test that ran.
    Disabled,
    /// The build skips its tests.
    Skipped,
    /// The build ran its tests, and not this class.
    Missed,
    /// The build ended well, and does not show what it ran.
    Unknown,
}

#[derive(Serialize, Deserialize)]
pub struct Failed {
    pub digest: u64,
    /// Stands for all files. The cure may lie in one that the test is not known to read.
    pub tree: String,
    pub failures: Vec<Failure>,
    pub command: String,
    pub log: PathBuf,
    pub moment: Moment,
    pub stand: Stand,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stand {
    /// No Stop has held the agent for it.
    New,
    Shown,
    /// It was shown, and then failed once more on the same inputs.
    Confirmed,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    /// The newest comes last.
    ends: Vec<(u64, End)>,
    /// The [`Unit::own_digest`] under which the build does not run it.
    idle: Option<u64>,
    pub passed_at: Option<SystemTime>,
    /// The start of a turn, just before which somebody's build reported it green.
    pub green_before: Option<SystemTime>,
    pub failed: Option<Failed>,
    /// A Stop wanted it, and ended before it ran.
    pub is_owed: bool,
    /// For the rest of a module: it has run tests that the index does not know.
    pub has_foreign_tests: bool,
}

impl Record {
    pub fn end_at(&self, digest: u64) -> Option<End> {
        self.ends.iter().rev().find(|(known, _)| *known == digest).map(|(_, end)| *end)
    }

    pub fn has_passed_at(&self, digest: u64) -> bool {
        self.ends.contains(&(digest, End::Passed))
    }

    pub fn has_ever_run(&self) -> bool {
        self.passed_at.is_some() || self.failed.is_some()
    }

    pub fn is_idle(&self, unit: &Unit) -> bool {
        self.idle == Some(unit.own_digest)
    }

    /// How it failed, if that is its last result under this digest.
    pub fn failure_at(&self, digest: u64) -> Option<&Failed> {
        let is_red = matches!(self.end_at(digest), Some(End::Failed | End::Hindered));
        self.failed.as_ref().filter(|failed| is_red && failed.digest == digest)
    }

    pub fn note(&mut self, unit: &Unit, end: End) {
        self.ends.retain(|known| *known != (unit.digest, end));
        self.ends.push((unit.digest, end));
        self.ends.drain(..self.ends.len().saturating_sub(KEPT_ENDS));
        self.idle = (end == End::Missed).then_some(unit.own_digest);
        self.is_owed = false;
        if end == End::Passed {
            (self.passed_at, self.failed) = (Some(SystemTime::now()), None);
        }
    }

    /// Keeps what is known under `digest` from being the next to go.
    pub fn refresh(&mut self, digest: u64) {
        self.ends.sort_by_key(|(known, _)| *known == digest);
    }

    pub fn void_at(&mut self, digest: u64) {
        self.ends.retain(|(known, _)| *known != digest);
        self.idle = None;
    }
}

/// By the module's folder, then by class.
#[derive(Default, Serialize, Deserialize)]
pub struct Standing(BTreeMap<String, BTreeMap<String, Record>>);

static BLANK: Record = Record {
    ends: Vec::new(),
    idle: None,
    passed_at: None,
    green_before: None,
    failed: None,
    is_owed: false,
    has_foreign_tests: false,
};

impl Standing {
    pub fn of(&self, id: &UnitId) -> &Record {
        self.0.get(&id.module).and_then(|classes| classes.get(&id.class)).unwrap_or(&BLANK)
    }

    pub fn entry(&mut self, id: &UnitId) -> &mut Record {
        self.0.entry(id.module.clone()).or_default().entry(id.class.clone()).or_default()
    }

    pub fn keep_only(&mut self, units: &[Unit]) {
        let ids: BTreeSet<(&str, &str)> = units.iter().map(|unit| (&*unit.id.module, &*unit.id.class)).collect();
        self.0.retain(|module, classes| {
            classes.retain(|class, _| ids.contains(&(module.as_str(), class.as_str())));
            !classes.is_empty()
        });
    }

    /// Gives up what costs least to learn again. `false` if nothing is left to give up.
    pub fn shrink(&mut self) -> bool {
        let mut has_shrunk = false;
        for record in self.0.values_mut().flat_map(BTreeMap::values_mut) {
            has_shrunk |= record.ends.drain(..record.ends.len().saturating_sub(1)).count() > 0;
        }
        has_shrunk || !std::mem::take(&mut self.0).is_empty()
    }
}
