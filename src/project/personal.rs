//! One person's overrides, laid over the project's policy.

use serde_json::{Map, Value};

use super::{Loaded, Project};
use crate::policy::{self, Policy};
use crate::report::{Check, Finding, Position, Severity};
use crate::workspace::{LOCAL_FILE, POLICY_FILE, path, text};

static UNREAD: Check = Check {
    code: "override-unread",
    severity: Severity::Warning,
    summary: "A personal override has no effect: its key is unknown, or its file is not read.",
    page: "docs/policy.md",
};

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
    /// A notice for each of the person's overrides that does not count.
    pub fn ignored_overrides(&self) -> Vec<String> {
        let keys = self.json(LOCAL_FILE).unwrap_or_default();
        let of_team = keys.keys().filter_map(|key| refusal_of(key)).map(|notice| format!("{LOCAL_FILE}: {notice}."));
        of_team.chain(self.unread_overrides().iter().map(|it| format!("{}: {}.", it.path, it.message))).collect()
    }

    /// The keys that the person's blocks do not have, and the person's file in a service that shares this policy.
    pub fn unread_overrides(&self) -> Vec<Finding> {
        let written = text::read(&self.root.guard_file(LOCAL_FILE)).ok().flatten().unwrap_or_default();
        let mut found = Vec::new();
        for (block, settings) in &self.overrides().unwrap_or_default() {
            let known = keys_of(block);
            let keys = settings.as_object().into_iter().flat_map(Map::keys);
            for key in keys.filter(|key| !known.contains(key) && !key.starts_with(['$', '_', '/'])) {
                let position = Position::of_offset(&written, written.find(&format!("\"{key}\"")).unwrap_or_default());
                let message = format!("archhook ignores `{key}`: `{block}` takes only {}", known.join(", "));
                found.push(UNREAD.at(LOCAL_FILE, position, message));
            }
        }
        for (folder, service) in self.services() {
            if service.root.dir.join(LOCAL_FILE).exists() && !service.root.is_set_up() {
                let message =
                    format!("archhook ignores this file, as {folder} shares the policy at the top: move it there");
                found.push(UNREAD.at(&path::join(folder, LOCAL_FILE), Position::START, message));
            }
        }
        found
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

/// The keys that a block of the policy has.
fn keys_of(block: &str) -> Vec<String> {
    let schema = policy::schema_of::<Policy>();
    let reference = schema["properties"][block]["allOf"][0]["$ref"].as_str().unwrap_or_default();
    let keys = schema.pointer(reference.trim_start_matches('#')).and_then(|it| it["properties"].as_object());
    keys.into_iter().flat_map(Map::keys).cloned().collect()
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
