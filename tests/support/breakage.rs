//! A healthy project, and the ways in which its registration can be switched off without a word.

use serde_json::{Value, json};

use super::{CLASSES, SETTINGS, Scratch};

pub struct Breakage {
    /// What `doctor` must say.
    pub cause: &'static str,
    pub apply: fn(&Scratch),
}

pub fn healthy() -> Scratch {
    let shop = Scratch::shop(CLASSES);
    shop.sh("archhook init && git add -A && git commit -qm hooks").succeeds();
    shop
}

pub fn change_settings(shop: &Scratch, change: impl FnOnce(&mut Value)) {
    let mut settings = serde_json::from_str(&shop.read(SETTINGS)).unwrap();
    change(&mut settings);
    shop.write(SETTINGS, &settings.to_string());
}

pub fn set_in_handler(shop: &Scratch, event: &str, key: &str, value: impl Into<Value>) {
    change_settings(shop, |settings| settings["hooks"][event][0]["hooks"][0][key] = value.into());
}

pub fn set_matcher(shop: &Scratch, event: &str, matcher: &str) {
    change_settings(shop, |settings| settings["hooks"][event][0]["matcher"] = matcher.into());
}

fn run_instead(shop: &Scratch, content: Option<&str>) {
    content.inspect(|content| shop.write("../elsewhere/archhook", content));
    set_in_handler(shop, "PreToolUse", "command", json!(shop.home.join("elsewhere/archhook")));
}

/// After each of these, the client lets a forbidden Write through.
pub const UNGUARDED: &[Breakage] = &[
    Breakage { cause: "is missing", apply: |shop| run_instead(shop, None) },
    Breakage { cause: "not executable", apply: |shop| run_instead(shop, Some("text")) },
    Breakage { cause: "did not refuse", apply: |shop| run_instead(shop, Some("#!/bin/sh\nexit 0\n")) },
    Breakage { cause: "fails open", apply: |shop| run_instead(shop, Some("#!/bin/sh\nexit 1\n")) },
    Breakage { cause: "timeout", apply: |shop| set_in_handler(shop, "PreToolUse", "timeout", "30") },
    Breakage {
        cause: "statusLine",
        apply: |shop| change_settings(shop, |settings| settings["statusLine"] = json!({"command": "pwd"})),
    },
    Breakage { cause: "async", apply: |shop| set_in_handler(shop, "PreToolUse", "async", true) },
    Breakage { cause: "asyncRewake", apply: |shop| set_in_handler(shop, "PreToolUse", "asyncRewake", true) },
    Breakage {
        cause: "env.PATH",
        apply: |shop| change_settings(shop, |settings| settings["env"] = json!({"PATH": "/nonexistent"})),
    },
    Breakage {
        cause: "$PATH is not expanded",
        apply: |shop| shop.write(".claude/settings.local.json", r#"{"env": {"PATH": "$PATH:/nonexistent"}}"#),
    },
    Breakage { cause: "JSON", apply: |shop| shop.write(SETTINGS, &format!("{},", shop.read(SETTINGS))) },
    Breakage {
        cause: "not registered for PreToolUse",
        apply: |shop| change_settings(shop, |settings| settings["hooks"]["PreToolUse"] = json!([])),
    },
    Breakage { cause: "leaves out Write", apply: |shop| set_matcher(shop, "PreToolUse", "Edit|Bash") },
    Breakage {
        cause: "disableAllHooks",
        apply: |shop| shop.write(".claude/settings.local.json", r#"{"disableAllHooks": true}"#),
    },
    Breakage {
        cause: "backslashes",
        apply: |shop| {
            let handler = json!({"type": "command", "command": r"C:\tools\archhook hook"});
            change_settings(shop, |settings| settings["hooks"]["PreToolUse"][0]["hooks"][0] = handler);
        },
    },
];

/// After each of these, the client still refuses it.
pub const HARMLESS: &[fn(&Scratch)] = &[
    |shop| shop.write(".claude/settings.local.json", SKIPPED_WITH_OUR_NAME),
    |shop| shop.write("src/test/resources/fx/.claude/settings.json", r#"{"model": 3}"#),
    |shop| set_in_handler(shop, "PreToolUse", "timeoutMs", 5),
    |shop| change_settings(shop, |settings| settings["hooks"]["SubagentStops"] = json!([])),
    |shop| change_settings(shop, |settings| settings["env"] = json!({"A": 1, "B": null, "C": "d"})),
    |shop| set_matcher(shop, "SessionStart", "startup|resume"),
];

pub const SKIPPED_WITH_OUR_NAME: &str = r#"{"permissions": {"allow": ["Bash(archhook doctor:*)"]}, "model": 3}"#;
