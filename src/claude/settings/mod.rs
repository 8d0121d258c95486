//! Settings as the client loads them. One wrong value may cost the whole file, one hook, or only itself.

mod misplaced;
mod shape;
mod survey;

use std::borrow::Cow;

use serde_json::Value;

use super::frontmatter::tree::Node;
use super::json;
use crate::report::Position;
use crate::workspace::text;
pub use survey::{Cost, Misfit, Problem, Step, Stranger, Survey};

/// The client reads no larger file.
const MAX_BYTES: usize = 2 << 20;

/// What the client takes from one file.
pub struct Loaded {
    /// Null if the file is skipped. A hook that is dropped is null too.
    pub value: Value,
    pub skipped: Option<Fault>,
    /// Each with what was written there.
    pub dropped_hooks: Vec<(Fault, Value)>,
}

pub struct Fault {
    pub position: Position,
    pub text: String,
}

/// The client reads UTF-8 and little-endian UTF-16.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    if bytes.starts_with(&[0xFE, 0xFF]) { String::from_utf8_lossy(bytes) } else { text::decode(bytes) }
}

pub fn too_large(text: &str) -> Option<String> {
    (text.len() > MAX_BYTES).then(|| format!("it is larger than the client's limit of {} MiB", MAX_BYTES >> 20))
}

impl Loaded {
    /// Of the user, or of a project.
    pub fn of_settings(text: &str) -> Self {
        Self::of(text, |file| Survey::of_settings(file))
    }

    /// Of a plugin, or of the administrator, whose other wrong values cost only themselves.
    pub fn of_hooks(text: &str) -> Self {
        Self::of(text, |file| file.get("hooks").map(Survey::of_hooks).unwrap_or_default())
    }

    fn of(text: &str, survey: impl Fn(&Node) -> Survey<'_>) -> Self {
        let skipped = |position, text| Self {
            value: Value::Null,
            skipped: Some(Fault { position, text }),
            dropped_hooks: Vec::new(),
        };
        if let Some(cause) = too_large(text) {
            return skipped(Position::START, cause);
        }
        let file = match json::parse_object(text) {
            Ok(file) => file,
            Err(fault) => return skipped(fault.position, format!("it is not valid JSON: {}", fault.cause)),
        };
        let mut value = serde_json::from_str(text).unwrap_or_default();
        let mut dropped_hooks = Vec::new();
        for Misfit { path, position, cost, text, .. } in survey(&file).misfits {
            match cost {
                Cost::File => return skipped(position, text),
                Cost::Hook => {
                    dropped_hooks.extend(take_hook(&mut value, &path.0).map(|hook| (Fault { position, text }, hook)));
                }
                Cost::Value => {}
            }
        }
        Self { value, skipped: None, dropped_hooks }
    }
}

/// Takes out the handler that `path` leads into, or else the group or event.
fn take_hook(settings: &mut Value, path: &[Step<'_>]) -> Option<Value> {
    const GROUP: usize = 3;
    const HANDLER: usize = 5;
    let depth = if path.len() >= HANDLER { HANDLER } else { path.len().min(GROUP) };
    let hook = path[..depth].iter().try_fold(settings, |value, step| match step {
        Step::Key(key) => value.get_mut(key),
        Step::Item(index) => value.get_mut(index),
    });
    hook.map(Value::take)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const GROUP: &str = r#"[{"hooks": [{"type": "command", "command": "true"}]}]"#;

    fn cause(settings: &str) -> Option<String> {
        Loaded::of_settings(&settings.replace("GROUP", GROUP)).skipped.map(|fault| fault.text)
    }

    #[test]
    fn a_file_that_the_client_skips_is_named_with_its_cause() {
        for (settings, named) in [
            (r#"{"statusLine": {"command": "pwd"}}"#, "`statusLine` needs `type`: \"command\""),
            (r#"{"permissions": {"defaultMode": "acceptAll"}}"#, "`permissions.defaultMode` must be one of"),
            (r#"{"sandbox": {"network": {"allowLocalPorts": [70000]}}}"#, "whole number from 1 up to 65535"),
            (r#"{"cleanupPeriodDays": 0}"#, "cleanupPeriodDays"),
            (r#"{"fallbackModel": "sonnet"}"#, "a list of strings"),
            (r#"{"enabledPlugins": {"lint@team": "true"}}"#, "enabledPlugins.lint@team"),
            (r#"{"attribution": {"commit": false}}"#, "attribution.commit"),
            (r#"{"model": null}"#, "model"),
            (r#"{"hooks": {"PreToolUse": [{"hooks": [{"type": "http", "url": "/hook"}]}]}}"#, "hooks[].url"),
            (r#"{"hooks": {"PermissionRequest": [{"hooks": [{"type": "script"}]}]}}"#, "hooks[].type"),
            (r#"{"_parked": {"PreToolUse": GROUP}}"#, "_parked"),
            (r#"{"hooks": {"hooks": {"PreToolUse": GROUP}}}"#, "hooks.hooks"),
            ("// ours\n{}", "not valid JSON"),
            ("[]", "not an object"),
        ] {
            let cause = cause(settings).unwrap_or_default();
            assert!(cause.contains(named), "{settings}: {cause}");
        }
    }

    #[test]
    fn what_the_client_forgives_costs_no_file() {
        for settings in [
            "",
            r#"{"attribution": false, "permissions": {"defaultMode": "manual", "deny": [7, "Bash(x"]}}"#,
            r#"{"theme": 3, "effortLevel": "most", "env": {"A": null, "B": [1]}, "disableWorkflows": null}"#,
            r#"{"future": {"enabled": "no"}, "sandbox": {"future": 1}, "hooks": {"FutureEvent": GROUP}}"#,
            r#"{"model": 3, "model": "opus", "cleanupPeriodDays": 3e1}"#,
            r#"{"_parked": {"Stop": GROUP}, "env": {"PreToolUse": "1"}}"#,
        ] {
            assert_eq!(cause(settings), None, "{settings}");
        }
    }

    #[test]
    fn a_broken_hook_that_guards_nothing_goes_alone() {
        let (sound, broken) = (json!({"type": "command", "command": "a"}), json!({"type": "command", "command": 1}));
        let groups = json!([{"hooks": [broken, sound]}, {"matcher": 1, "hooks": [sound]}]);
        let loaded = Loaded::of_settings(&json!({"hooks": {"Stop": groups}}).to_string());
        assert_eq!(loaded.value["hooks"]["Stop"], json!([{"hooks": [null, sound]}, null]));
        assert_eq!(loaded.dropped_hooks.len(), 2);
    }
}
