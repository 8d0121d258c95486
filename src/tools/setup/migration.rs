//! From Nerviz's Java hook to ours: its registrations go, and what they switched on stays on.

use anyhow::Result;
use serde_json::{Value, json};

use super::Setup;
use crate::claude::registration;
use crate::report::words;
use crate::workspace::{LOCAL_SETTINGS_FILE, SETTINGS_FILE};

const PROGRAMS: [&str; 2] = ["archhook.jar", "archhook.java"];

/// The modes whose work `hook` does, each with the words that may follow it.
const COVERED: [(&str, &[&str]); 8] = [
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

/// The seconds between the end of the tests and that of the hook, in which their result is read.
const TIME_TO_REPORT: u64 = 60;

enum Nerviz {
    /// One of `COVERED`.
    Covered(&'static str),
    /// Another mode, or a command that does more than run the hook.
    Other(String),
}

/// Returns the seconds that Nerviz's tests were given, if that is more than ours get.
pub fn from_nerviz(setup: &mut Setup, local: bool) -> Result<Option<u64>> {
    let mut replaced = Vec::new();
    let mut remaining = Vec::new();
    for file in [SETTINGS_FILE, LOCAL_SETTINGS_FILE] {
        // `register` reports a broken file if it is the one to be edited.
        let Ok(Some(settings)) = setup.plan.read(file) else { continue };
        let handlers = registration::all_handlers(&settings);
        if local && file == SETTINGS_FILE && handlers.iter().any(|handler| recognise(handler).is_some()) {
            setup.warnings.push(format!("Nerviz's hook still runs from {file}, which --local leaves alone."));
            continue;
        }
        for handler in &handlers {
            match recognise(handler) {
                Some(Nerviz::Covered(mode)) => replaced.push((mode, handler["timeout"].as_u64())),
                Some(Nerviz::Other(command)) => setup.warnings.push(format!(
                    "`{command}` stays registered in {file} as it was, since archhook does not replace it. \
                     Keep Java and the jar for it."
                )),
                None => {}
            }
        }
        if handlers.iter().any(is_covered) {
            remaining.push((file, registration::remove_handlers(&settings, is_covered)?));
        }
    }
    if replaced.is_empty() {
        return Ok(None);
    }
    setup.notes.push(format!("Replaced {} of Nerviz's ArchHook.jar.", words::count(replaced.len(), "registration")));
    let ran = |wanted: &str| replaced.iter().any(|(mode, _)| *mode == wanted);
    let test_seconds = replaced.iter().filter(|(mode, _)| *mode == "tests").filter_map(|(_, seconds)| *seconds).max();
    let test_seconds = test_seconds.filter(|seconds| *seconds > registration::STOP_SECONDS);
    let gates = [
        ran("check").then(|| ("build", "compile", json!("batch"))),
        ran("compose").then(|| ("compose", "live", json!(true))),
        test_seconds.map(|seconds| ("tests", "timeout_seconds", json!(seconds - TIME_TO_REPORT))),
    ];
    for (block, key, value) in gates.into_iter().flatten() {
        if setup.state_in_policy(block, key, &value)? {
            setup.notes.push(format!("Set {block}.{key} to {value} in the policy, to match Nerviz's hook."));
        }
    }
    remaining.into_iter().try_for_each(|(file, settings)| setup.plan.set(file, Some(settings)))?;
    Ok(test_seconds)
}

fn is_covered(handler: &Value) -> bool {
    matches!(recognise(handler), Some(Nerviz::Covered(_)))
}

fn recognise(handler: &Value) -> Option<Nerviz> {
    let words = registration::words(handler)?;
    let is_hook =
        |word: &String| word.rsplit(['/', '\\']).next().is_some_and(|n| PROGRAMS.contains(&&*n.to_lowercase()));
    let at = words.iter().position(is_hook)?;
    let runs_java_first = matches!(words[0].rsplit(['/', '\\']).next(), Some("java" | "java.exe"));
    let arguments: Vec<&str> = words[at + 1..].iter().map(String::as_str).collect();
    let (mode, phase) = (arguments.first().unwrap_or(&"check"), arguments.get(1..).unwrap_or_default().join(" "));
    let covered = COVERED.iter().find(|(known, phases)| known == mode && phases.contains(&phase.as_str()));
    Some(match covered {
        Some((mode, _)) if runs_java_first => Nerviz::Covered(mode),
        _ => Nerviz::Other(words.join(" ")),
    })
}
