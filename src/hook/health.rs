//! The hook's part in `doctor`: one line at the start of a session, and the answer to a probe at Stop.

use std::rc::Rc;

use anyhow::Result;

use super::{Context, Mode, pauses};
use crate::build;
use crate::checks::compose;
use crate::claude::EventKind;
use crate::claude::sample::StopReport;
use crate::policy::Version;
use crate::project::Project;
use crate::report::{Verdict, words};
use crate::tools::audit;
use crate::tools::doctor;
use crate::tools::setup;

pub fn on_event(context: &Context<'_>, verdict: &mut Verdict) -> Result<()> {
    let home = &context.home;
    if matches!(context.event.kind, EventKind::SessionStart | EventKind::Stop(_)) {
        let left = |project: Rc<Project>| Some((words::duration(pauses::time_left(context, &project)?), project));
        if let Some((left, project)) = left(home.clone()).or_else(|| left(context.working_project())) {
            let place = project.root.checkout.as_ref().map_or(&project.root.dir, |checkout| &checkout.top).display();
            verdict.tell_person(format!(
                "archhook is paused for another {left} and checks nothing in {place}. `archhook resume` ends that."
            ));
            return Ok(());
        }
        // A guard must not go off without a word.
        home.trouble().into_iter().for_each(|trouble| verdict.tell_person(trouble));
    }
    if matches!(context.event.kind, EventKind::SessionStart) && context.mode == Mode::Hook {
        // A fresh clone has no schema for editors yet, and that is worth no message.
        setup::refresh_editor_schema(&home.root).ok();
        if let Some(fault) = doctor::glance(home).first().filter(|_| verdict.for_person.is_empty()) {
            verdict.tell_person(format!("archhook is not fully on: {fault} `archhook doctor` shows all."));
        }
        home.ignored_overrides().into_iter().take(1).for_each(|notice| verdict.tell_person(notice));
        home.keep_last_good()?;
    }
    Ok(())
}

pub fn answer_probe(context: &Context<'_>, verdict: &mut Verdict) {
    if matches!(context.event.kind, EventKind::Stop(_)) {
        verdict.tell_person(StopReport { version: Version::current().to_string(), sensors: at_stop(context) }.line());
    }
}

fn at_stop(context: &Context<'_>) -> Vec<String> {
    let project = &context.home;
    let policy = project.personal_policy().or_else(|_| project.policy()).ok();
    let build = build::describe(project);
    let sensors = [
        ("sweep", Mode::Guard, true),
        ("schema", Mode::Schema, true),
        ("compose", Mode::Compose, compose::has_files(project)),
        ("format", Mode::Format, policy.is_some_and(|it| it.format.enabled) && build::has_formatter(project)),
        ("tests", Mode::Tests, build.is_some_and(|build| build.runs_at_stop)),
        ("audit", Mode::Audit, audit::Trail::of(&project.root).is_some()),
    ];
    let running = sensors.into_iter().filter(|(_, mode, is_on)| *is_on && [Mode::Hook, *mode].contains(&context.mode));
    running.map(|(name, ..)| name.to_owned()).collect()
}
