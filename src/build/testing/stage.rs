//! The order in which the classes that are due run: the likeliest failures first.

use super::narrow::Freedom;
use crate::build::reach::Unit;
use crate::build::standing::Standing;

/// What one run of the build is to test.
pub struct Stage<'p> {
    pub units: Vec<&'p Unit>,
    pub order: Option<Order>,
}

/// The orders that Surefire can be given. Gradle has none.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Order {
    Alphabetical,
    Reverse,
}

/// The lower, the likelier to fail: red last time, then by the steps to a change.
pub fn rank(standing: &Standing, unit: &Unit) -> (bool, usize) {
    (standing.of(&unit.id).failed.is_none(), unit.nearest.map_or(usize::MAX, |(_, steps)| steps))
}

/// A second run costs seconds, so it is spent only to keep a Spring context from starting before the likeliest failure.
pub fn first<'p>(standing: &Standing, due: Vec<&'p Unit>, freedom: Freedom) -> Stage<'p> {
    let classes = || due.iter().copied().filter(|unit| !unit.id.is_rest());
    let best = classes().min_by_key(|unit| (rank(standing, unit), unit.starts_spring));
    let Some(best) = best.filter(|best| rank(standing, best) != (true, usize::MAX)) else {
        return Stage { units: due, order: None };
    };
    let is_early =
        |unit: &&Unit| !unit.starts_spring || (best.starts_spring && rank(standing, unit) == rank(standing, best));
    let late = || classes().filter(|unit| !is_early(unit));
    let waits = |order: &Order| {
        let precedes = |unit: &Unit| (unit.id.class < best.id.class) == (*order == Order::Alphabetical);
        late().filter(|unit| unit.module != best.module || precedes(unit)).count()
    };
    let order = [Order::Alphabetical, Order::Reverse].into_iter().min_by_key(waits).filter(|_| freedom.to_order);
    match order.as_ref().map_or_else(|| late().count(), waits) {
        _ if late().next().is_none() => Stage { units: due, order: None },
        1.. if freedom.to_split => Stage { units: classes().filter(is_early).collect(), order: None },
        _ => Stage { units: due, order },
    }
}
