//! The hook's part in `doctor`: one line at the start of a session, and the answer to a probe at Stop.

use anyhow::Result;

use super::{Context, Mode};
use crate::build;
use crate::checks::compose;
use crate::claude::Kind;
use crate::claude::sample::StopReport;
use crate::policy::Version;
use crate::report::Verdict;
use crate::tools::audit;
use crate::tools::doctor;
use crate::tools::setup;

#[expect(clippy::unnecessary_wraps, reason = "every sensor has this signature")]
pub fn on_event(context: &Context<'_>, verdict: &mut Verdict) -> Result<()> {
    match (&context.event.kind, &context.event.probe) {
        (Kind::Stop(_), Some(_)) => {
            verdict
                .tell_person(StopReport { version: Version::current().to_string(), sensors: at_stop(context) }.line());
        }
        (Kind::SessionStart, None) if context.mode == Mode::Hook => {
            // A fresh clone has no schema for editors yet, and that is worth no message.
            setup::refresh_editor_schema(&context.home.root).ok();
            if let Some(fault) = doctor::glance(&context.home).first().filter(|_| verdict.for_person.is_empty()) {
                verdict.tell_person(format!("archhook is not fully on: {fault} `archhook doctor` shows all."));
            }
        }
        _ => {}
    }
    Ok(())
}

fn at_stop(context: &Context<'_>) -> Vec<String> {
    let project = &context.home;
    let policy = project.personal_policy().or_else(|_| project.policy()).ok();
    let build = build::describe(project);
    let sensors = [
        ("sweep", Mode::Guard, true),
        ("schema", Mode::Schema, true),
        ("compose", Mode::Compose, compose::Gate::of(project).is_ok_and(|gate| gate.is_some())),
        ("format", Mode::Format, policy.is_some_and(|it| it.format.enabled) && build::has_formatter(project)),
        ("tests", Mode::Tests, build.is_some_and(|build| build.runs_at_stop)),
        ("audit", Mode::Audit, audit::Trail::of(&project.root).is_some()),
    ];
    let running = sensors.into_iter().filter(|(_, mode, is_on)| *is_on && [Mode::Hook, *mode].contains(&context.mode));
    running.map(|(name, ..)| name.to_owned()).collect()
}
