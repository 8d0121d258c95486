//! One person's overrides, laid over the project's policy.

use serde_json::{Map, Value};

use super::{Loaded, Project};
use crate::policy::{self, Policy};
use crate::report::{Finding, Position};
use crate::workspace::{LOCAL_FILE, POLICY_FILE};

/// What a person may set for themselves. Territories and rules are the team's.
const PERSONAL_BLOCKS: [&str; 5] = ["tests", "build", "build_tools", "format", "compose"];

/// What to tell a person whose file sets `key`, unless that counts.
pub fn refusal_of(key: &str) -> Option<String> {
    (!PERSONAL_BLOCKS.contains(&key) && !key.starts_with('$')).then(|| {
        let taken = PERSONAL_BLOCKS.join(", ");
        format!("archhook ignores `{key}` here: this file takes only {taken}. For an hour without hooks, run `archhook pause`")
    })
}

impl Project {
    /// A notice for each key of the person's file that does not count.
    pub fn ignored_overrides(&self) -> Vec<String> {
        let keys = self.json(LOCAL_FILE).unwrap_or_default();
        keys.keys().filter_map(|key| refusal_of(key)).map(|notice| format!("{LOCAL_FILE}: {notice}.")).collect()
    }

    /// The policy for the build, the formatter and compose.
    pub fn personal_policy(&self) -> Result<&Policy, &[Finding]> {
        let shared = if self.is_enforcing { self.policy_in_force() } else { self.policy()? };
        let merged = self.personal_policy.get_or_init(|| self.merge_overrides());
        merged.as_ref().map(|merged| merged.as_ref().unwrap_or(shared)).map_err(Vec::as_slice)
    }

    /// The blocks of the person's file that count.
    pub fn overrides(&self) -> Loaded<Map<String, Value>> {
        let mut blocks = self.json(LOCAL_FILE)?;
        blocks.retain(|key, _| PERSONAL_BLOCKS.contains(&key.as_str()));
        Ok(blocks)
    }

    fn merge_overrides(&self) -> Loaded<Option<Policy>> {
        let overrides = self.overrides()?;
        if overrides.is_empty() {
            return Ok(None);
        }
        // On its own first, since only then does a wrong type have a line.
        self.load(LOCAL_FILE, |text| policy::parse::<Policy>(LOCAL_FILE, text).map_err(|fault| vec![fault]))?;
        let last_good = || policy::parse(POLICY_FILE, &self.last_good(POLICY_FILE)).unwrap_or_default();
        let mut merged = Value::Object(if self.policy().is_ok() { self.json(POLICY_FILE)? } else { last_good() });
        lay_over(&mut merged, overrides.into());
        let fault =
            |cause: serde_json::Error| vec![policy::UNREADABLE.at(LOCAL_FILE, Position::START, cause.to_string())];
        serde_json::from_value(merged).map(Some).map_err(fault)
    }

    fn json(&self, file: &str) -> Loaded<Map<String, Value>> {
        self.load(file, |text| policy::parse(file, text).map_err(|fault| vec![fault]))
    }
}

/// Objects merge key by key; anything else, a list too, is replaced.
fn lay_over(base: &mut Value, top: Value) {
    match (base, top) {
        (Value::Object(base), Value::Object(top)) => {
            for (key, value) in top {
                lay_over(base.entry(key).or_insert(Value::Null), value);
            }
        }
        (base, top) => *base = top,
    }
}
