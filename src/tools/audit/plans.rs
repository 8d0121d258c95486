//! The token budgets of subscription plans, as a project states them.

use serde::Deserialize;

use super::{Trail, fault};
use crate::policy::Named;
use crate::project::Loaded;

pub const FILE: &str = "plan-limits.json";

/// The key of each window's budget, its name, and its hours.
const WINDOWS: [(&str, &str, u64); 2] = [("five_hour_tokens", "5 hours", 5), ("weekly_tokens", "week", 168)];

pub struct Window {
    pub plan: String,
    pub name: &'static str,
    hours: u64,
    pub budget: u64,
}

impl Window {
    /// How many such runs fit, one after the other: tokens or time may run out first.
    pub fn runs(&self, billable: u64, active_ms: u64) -> Option<u64> {
        let by_time = (self.hours * 3_600_000).checked_div(active_ms).unwrap_or(u64::MAX);
        Some(self.budget.checked_div(billable)?.min(by_time))
    }
}

pub fn read(trail: &Trail) -> Loaded<Vec<Window>> {
    #[derive(Default, Deserialize)]
    struct Plans(Named<Named<Option<std::num::NonZeroU64>>>);

    let Plans(plans) = trail.setting(FILE)?;
    let mut windows = Vec::new();
    for (plan, budgets) in plans.iter() {
        for (key, budget) in budgets.iter() {
            let Some(&(_, name, hours)) = WINDOWS.iter().find(|(known, ..)| *known == key) else {
                return Err(vec![fault(FILE, format!("a plan has five_hour_tokens and weekly_tokens, not {key:?}"))]);
            };
            windows.extend(budget.map(|budget| Window { plan: plan.to_owned(), name, hours, budget: budget.get() }));
        }
    }
    Ok(windows)
}
