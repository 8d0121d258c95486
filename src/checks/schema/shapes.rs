//! Findings for the wrong values and unknown keys of settings and hooks, by what each costs.

use super::checks::{HOOK_SHAPE, KEY_MISSING, NEAR_MISS, UNKNOWN_KEY, UNKNOWN_VALUE, VALUE_IGNORED, WRONG_VALUE};
use super::json::is_comment;
use super::sheet::Sheet;
use super::spelling::{lists, nearest, suggestion};
use crate::claude::settings::{Cost, Misfit, Problem, Step, Stranger, Survey};
use crate::claude::vocabulary::CLIENT;

/// The settings in which a misspelt key leaves something unguarded.
const GUARDING: [&str; 2] = ["hooks", "permissions"];

pub fn report_settings(sheet: &mut Sheet<'_>, survey: &Survey<'_>) {
    for misfit in &survey.misfits {
        let (check, loss) = match misfit.cost {
            Cost::Hook if report_later_type(sheet, misfit) => continue,
            Cost::File => (
                if misfit.problem == Problem::Missing { &KEY_MISSING } else { &WRONG_VALUE },
                format!("Claude Code {} skips this whole file, with every hook in it", CLIENT.client_version),
            ),
            Cost::Hook => (&HOOK_SHAPE, "Claude Code drops this hook".into()),
            Cost::Value => (&VALUE_IGNORED, "Claude Code does not take this as it is written".into()),
        };
        sheet.add(check, misfit.position, format!("{loss}: {}", misfit.text));
    }
    survey.strangers.iter().for_each(|stranger| report_stranger(sheet, stranger));
}

/// Of a plugin, a skill or an agent.
pub fn report_hooks(sheet: &mut Sheet<'_>, survey: &Survey<'_>) {
    for misfit @ Misfit { position, cost, text, .. } in &survey.misfits {
        if report_later_type(sheet, misfit) {
            continue;
        }
        let more = if *cost == Cost::File { ", and may drop the others with it" } else { "" };
        sheet.add(&HOOK_SHAPE, *position, format!("Claude Code drops this hook{more}: {text}"));
    }
    survey.strangers.iter().for_each(|stranger| report_stranger(sheet, stranger));
}

/// Whether this is a type of hook that is near none of ours, and so may be a later client's.
fn report_later_type(sheet: &mut Sheet<'_>, misfit: &Misfit<'_>) -> bool {
    let Problem::Unlisted { word, known } = misfit.problem else { return false };
    let is_later = misfit.path.0.last() == Some(&Step::Key("type")) && nearest(word, known.iter().copied()).is_none();
    if is_later && !lists(&sheet.policy.settings.entry_types, word) {
        sheet.add(&UNKNOWN_VALUE, misfit.position, format!("`{word}` is not a known type of hook"));
    }
    is_later
}

fn report_stranger(sheet: &mut Sheet<'_>, Stranger { path, entry, unused }: &Stranger<'_>) {
    let (key, house) = (entry.key.as_str(), &sheet.policy.settings);
    let is_allowed = match path.0[..] {
        [] => lists(&house.allowed, key) || CLIENT.events.contains(&key),
        [Step::Key("hooks")] => lists(&house.hook_events, key) || lists(&house.hook_events_extra, key),
        [Step::Key("hooks"), _, _] => lists(&house.group_allowed, key),
        [Step::Key("hooks"), ..] => lists(&house.hook_entry.allowed, key),
        _ => false,
    };
    if is_allowed || is_comment(key) {
        return;
    }
    if path.0 == [Step::Key("hooks")] {
        return super::hooks::report_unknown_event(sheet, entry);
    }
    let meant = nearest(key, unused.iter().copied());
    // Elsewhere little is lost by a slip, and the key may as well be a later client's.
    let guards = |meant| GUARDING.iter().any(|top| path.key(meant).starts_with(top));
    let check = if meant.is_some_and(guards) { &NEAR_MISS } else { &UNKNOWN_KEY };
    sheet.add(check, entry.position, format!("`{key}` is not a known key here{}", suggestion(meant)));
}
