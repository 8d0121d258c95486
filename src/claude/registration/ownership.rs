//! Which handlers are archhook's to replace or remove. When in doubt, a handler is the person's.

use std::path::Path;

use serde_json::Value;

use super::{notice, words};
use crate::policy::has_our_name;

/// The modes whose work `hook` does, each with the words that may follow it in a registration.
const NAMED_MODES: [(&str, &[&str]); 8] = [
    ("check", &[""]),
    ("format", &[""]),
    ("schema", &[""]),
    ("tests", &["", "agent-start", "agent-end"]),
    ("guard", &["", "prompt", "call", "write", "bash", "read", "sweep"]),
    ("compose", &["gate"]),
    ("context", &["subagent"]),
    (
        "audit",
        &[
            "", "prompt", "call", "ask", "answer", "file", "fail", "stopfail", "perm", "agent", "compact", "flush",
            "close",
        ],
    ),
];

/// Whether `handler` is one simple command that runs the archhook binary as a hook.
pub fn is_registration(handler: &Value) -> bool {
    let words = words(handler).unwrap_or_default();
    let Some((program, arguments)) = words.split_first() else { return false };
    let is_hook = match arguments {
        [mode] => mode == "hook" || mode == "context" || named_mode(mode, "").is_some(),
        [mode, phase] => named_mode(mode, phase).is_some(),
        _ => false,
    };
    is_hook && is_simple(handler) && (has_our_name(program) || is_our_binary(Path::new(program)))
}

pub fn named_mode(mode: &str, phase: &str) -> Option<&'static str> {
    NAMED_MODES.iter().find(|(known, phases)| *known == mode && phases.contains(&phase)).map(|(known, _)| *known)
}

/// Whether `handler` runs one command and no more.
pub fn is_simple(handler: &Value) -> bool {
    if handler["args"].is_array() {
        return true;
    }
    let mut open_quote = None;
    for letter in handler["command"].as_str().unwrap_or_default().trim().chars() {
        match open_quote {
            Some(quote) if letter == quote => open_quote = None,
            None if "\"'".contains(letter) => open_quote = Some(letter),
            None if ";&|<>\n".contains(letter) => return false,
            _ => {}
        }
    }
    true
}

/// `init --local` registers the binary's own path, whatever it is called.
fn is_our_binary(program: &Path) -> bool {
    if !program.is_absolute() || !program.is_file() {
        return false;
    }
    let content = std::fs::read(program).unwrap_or_default();
    let is_script = std::str::from_utf8(&content).is_ok();
    !is_script && memchr::memmem::find(&content, notice::START.as_bytes()).is_some()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn one_simple_command_that_runs_the_binary_as_a_hook_is_ours() {
        for command in [
            "archhook hook",
            "archhook check",
            "archhook context",
            "archhook guard sweep\n",
            "archhook compose gate",
            r#""$CLAUDE_PROJECT_DIR/R&D/archhook" tests agent-end"#,
            r"C:\bin\archhook.exe hook",
            "/opt/archhook-1.2 hook",
            "archhook-v0.1.0-x86_64-unknown-linux-musl hook",
        ] {
            assert!(is_registration(&json!({"command": command})), "{command}");
        }
    }

    #[test]
    fn any_other_command_is_the_persons() {
        for command in [
            "archhook",
            "archhook doctor",
            "archhook check src",
            "archhook guard restore",
            "archhook audit summary",
            "archhook compose",
            "archhook hook && ./notify",
            "archhook hook | tee log",
            "archhook hook>log",
            "./notify;bin/archhook hook",
            "archhook\ncheck",
            "./archhook-metrics.sh hook",
            "./archhook-metrics hook",
            "./archhook.py hook",
        ] {
            assert!(!is_registration(&json!({"command": command})), "{command}");
        }
    }
}
