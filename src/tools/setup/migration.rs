//! From Nerviz's Java hook to ours: its registrations go, and what they switched on stays on.

use anyhow::Result;
use serde_json::{Value, json};

use super::Setup;
use crate::claude::registration;
use crate::report::words;
use crate::workspace::{LOCAL_SETTINGS_FILE, SETTINGS_FILE};

const PROGRAMS: [&str; 2] = ["archhook.jar", "archhook.java"];

/// The seconds between the end of the tests and that of the hook, in which their result is read.
const TIME_TO_REPORT: u64 = 60;

enum Nerviz {
    /// A mode whose work `hook` does.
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
    let at = words.iter().position(|word| PROGRAMS.contains(&file_name(word).as_str()))?;
    let (launcher, arguments) = (&words[..at], &words[at + 1..]);
    let runs_java = launcher.first().is_some_and(|program| ["java", "java.exe"].contains(&file_name(program).as_str()));
    // After another jar, the hook is only that program's argument.
    let runs_other_jar = launcher.iter().rev().skip(1).any(|word| word == "-jar");
    let runs_only_the_hook = runs_java && !runs_other_jar && registration::is_simple(handler);
    let mode = match arguments {
        [] => Some("check"),
        [mode, phase @ ..] => registration::named_mode(mode, &phase.join(" ")),
    };
    Some(match mode {
        Some(mode) if runs_only_the_hook => Nerviz::Covered(mode),
        _ => Nerviz::Other(words.join(" ")),
    })
}

fn file_name(path: &str) -> String {
    path.rsplit(['/', '\\']).next().unwrap_or_default().to_lowercase()
}
