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
    Breakage { cause: "JSON", apply: |shop| shop.write(SETTINGS, &format!("{},", shop.read(SETTINGS))) },
    Breakage {
        cause: "not registered for PreToolUse",
        apply: |shop| change_settings(shop, |settings| settings["hooks"]["PreToolUse"] = json!([])),
    },
    Breakage {
        cause: "leaves out Write",
        apply: |shop| {
            change_settings(shop, |settings| settings["hooks"]["PreToolUse"][0]["matcher"] = "Edit|Bash".into());
        },
    },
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
