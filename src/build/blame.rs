//! Which tests are red, since when, and whether the agent is known to have broken them.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::junit::{Failure, TestId};
use super::ledger::{Moment, Turn};

const KEPT_DIGESTS: usize = 4;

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
    /// The digests of its class under which it failed so: the first, and the latest.
    #[serde(default)]
    seen_at: Vec<u64>,
    /// The digest of its class without the changes under which a Stop first met it.
    #[serde(default)]
    came_after: Option<u64>,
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
    pub fn was_red_before(&self, failure: &Failure, turn: &Turn) -> bool {
        self.find(failure).is_some_and(|at| turn.follows(&self.0[at].since))
    }

    pub fn was_red_at(&self, failure: &Failure, digest: u64) -> bool {
        self.find(failure).is_some_and(|at| self.0[at].seen_at.contains(&digest))
    }

    pub fn is_agents(&self, failure: &Failure) -> bool {
        self.find(failure).is_some_and(|at| self.0[at].is_agents == Some(true))
    }

    pub fn agents(&self) -> impl Iterator<Item = &TestId> {
        self.0.iter().filter(|red| red.is_agents == Some(true)).map(|red| &red.test)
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
        let red = |(test, cause)| Red {
            test,
            since: moment.clone(),
            cause,
            is_agents: None,
            seen_at: Vec::new(),
            came_after: None,
        };
        self.0.extend(new.into_iter().map(red));
        self.0.sort_by(|a, b| a.test.cmp(&b.test));
    }

    pub fn note_digest(&mut self, failure: &Failure, digest: u64) {
        let Some(at) = self.find(failure).filter(|at| !self.0[*at].seen_at.contains(&digest)) else { return };
        let seen_at = &mut self.0[at].seen_at;
        if seen_at.len() == KEPT_DIGESTS {
            seen_at.remove(1);
        }
        seen_at.push(digest);
    }

    /// `was_green` says whether the test is known to have passed but for the agent's changes.
    pub fn settle(&mut self, failure: &Failure, turn: &Turn, was_green: bool, earlier: Option<u64>) {
        if let Some(red) = self.find(failure).map(|at| &mut self.0[at]) {
            if red.is_agents.is_none() && !turn.follows(&red.since) {
                red.came_after = earlier.filter(|digest| !red.seen_at.contains(digest));
            }
            red.is_agents.get_or_insert(!turn.follows(&red.since) && was_green);
        }
    }

    /// `is_over` is also given what the class was before the changes that came with the failure.
    pub fn forget_before(&mut self, turn: &Turn, is_over: impl Fn(&TestId, Option<u64>) -> bool) {
        self.0.retain(|red| !(turn.follows(&red.since) && is_over(&red.test, red.came_after)));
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
