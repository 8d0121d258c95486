//! Runs the tests at Stop and, where asked, the compiler and the formatter after a write.

use std::time::Duration;

use anyhow::Result;

use super::{Changes, Context, Mode};
use crate::build::weakening::{self, Edited};
use crate::build::{self, Answer, Build, Debt, Gate, Turn, Writers};
use crate::claude::{Agent, Kind, Stop, Tool, ToolCall};
use crate::policy::Policy;
use crate::policy::build::Compile;
use crate::project::Project;
use crate::report::{Refusal, Verdict, words};
use crate::turn::{self, Session};
use crate::workspace::{path, record, text};

const MOST_WEAKENINGS: usize = 8;

#[derive(Clone, Copy)]
struct Steps {
    format: bool,
    test: bool,
}

pub fn on_event(context: &Context<'_>, verdict: &mut Verdict) -> Result<()> {
    let event = context.event;
    match (&event.kind, context.mode, &event.agent.id) {
        _ if event.probe.is_some() => {}
        (Kind::Stop(stop), Mode::Hook | Mode::Tests | Mode::Format, _) => at_stop(context, stop, verdict)?,
        (Kind::AfterBatch(calls), Mode::Hook, _) => after_batch(context, calls, verdict)?,
        (Kind::AfterTool(_), Mode::Check | Mode::Format, _) => after_write(context, verdict)?,
        (Kind::AfterTool(_), _, Some(id))
            if context.file_write().is_some_and(|write| build::may_be_built(&write.file)) =>
        {
            Writers::of(&context.session()?).start(id)?;
        }
        (Kind::SubagentStart, _, Some(id))
            if context.home.policy().is_ok_and(|policy| is_executor(policy, &event.agent)) =>
        {
            Writers::of(&context.session()?).start(id)?;
        }
        (Kind::SubagentStop, _, Some(id)) if verdict.refusals.is_empty() => Writers::of(&context.session()?).end(id),
        _ => {}
    }
    Ok(())
}

fn is_executor(policy: &Policy, agent: &Agent) -> bool {
    agent.name.as_ref().and_then(|name| policy.agent_classes.member(name)).is_some_and(|member| member.class.executor)
}

fn at_stop(context: &Context<'_>, stop: &Stop, verdict: &mut Verdict) -> Result<()> {
    let session = context.session()?;
    // Under `hook`, the sweep says why there is no change set.
    let all = if context.mode == Mode::Hook { context.changes().unwrap_or_default() } else { context.changes()? };
    for changes in all {
        let Changes { project, set } = changes;
        let debt = Debt::of(&session, &project.root);
        let files = debt.with(set.paths())?;
        let Some(policy) = policy_of(project, verdict) else { continue };
        let steps = Steps {
            format: policy.format.enabled && context.mode != Mode::Tests,
            test: policy.tests.enabled && context.mode != Mode::Format,
        };
        if steps.test {
            tell_weakenings(&session, changes, verdict)?;
        }
        if steps.test && has_writer(stop, policy, &Writers::of(&session)) {
            debt.owe(&files)?;
            if files.iter().any(|file| build::may_be_built(file)) {
                verdict.tell_person("archhook will run the tests once the subagent that writes code is done.");
            }
            continue;
        }
        if !files.is_empty() && (steps.test || steps.format) {
            run_gates(context, changes, policy, &files, steps, verdict)?;
        }
        match &stop.running {
            // The next Stop of this turn must judge the same files.
            _ if !verdict.refusals.is_empty() || !steps.test => {}
            Some(running) if !running.is_empty() => debt.owe(&[])?,
            _ => debt.clear(),
        }
    }
    Ok(())
}

/// A broken personal file must not switch the team's gate off.
fn policy_of<'a>(project: &'a Project, verdict: &mut Verdict) -> Option<&'a Policy> {
    let team = project.policy().ok()?;
    Some(project.personal_policy().unwrap_or_else(|faults| {
        verdict.tell_person(format!("archhook ignores your personal overrides: {}", words::lines(faults, 1)));
        team
    }))
}

fn has_writer(stop: &Stop, policy: &Policy, writers: &Writers) -> bool {
    let is_young = |age: Duration| age < Duration::from_mins(policy.tests.writer_agent_max_minutes.into());
    let Some(running) = &stop.running else { return writers.youngest().is_some_and(is_young) };
    running.iter().any(|agent| {
        let age = agent.id.as_ref().and_then(|id| writers.age(id));
        age.or(is_executor(policy, agent).then_some(Duration::ZERO)).is_some_and(is_young)
    })
}

fn run_gates(
    context: &Context<'_>,
    changes: &Changes,
    policy: &Policy,
    files: &[String],
    steps: Steps,
    verdict: &mut Verdict,
) -> Result<()> {
    let Changes { project, set } = changes;
    let turn = Turn { since: set.since, ..turn_of(context) };
    for build in Build::all(&project.root, policy).iter().filter(|build| files.iter().any(|file| build.may_read(file)))
    {
        let gate = Gate::new(build, &turn);
        if steps.format
            && let Some(answer) = gate.format(files)?
        {
            tell(answer, verdict);
            let mut sources = set.changes.iter().filter(|change| change.exists && build::is_source(&change.path));
            sources.try_for_each(|change| context.note_reformatted(changes, change))?;
        }
        if !steps.test {
            continue;
        }
        let Some(answer) = gate.at_stop(files, &|file| set.text_before(file))? else { continue };
        verdict.test_outcome = Some(answer.word().into());
        if let Some(red) = tell(answer, verdict) {
            let reason = format!(
                "archhook: {red}\nFix the cause before you stop. Do not delete, disable or skip a test to get past this."
            );
            context.hold("tests", Refusal::new("tests", reason), verdict);
        }
    }
    Ok(())
}

/// Each is told once a turn, however often the agent is held.
fn tell_weakenings(session: &Session, Changes { project, set }: &Changes, verdict: &mut Verdict) -> Result<()> {
    let edited = |file: String| Edited {
        before: set.text_before(&file).unwrap_or_default(),
        after: text::read(&project.root.dir.join(&file)).ok().flatten().unwrap_or_default(),
        file,
    };
    let edits: Vec<Edited> = set.paths().into_iter().filter(|file| weakening::concerns(file)).map(edited).collect();
    let mut found = weakening::find(&edits);
    if found.is_empty() {
        return Ok(());
    }
    record::update(&session.file("weakenings.json"), |told: &mut Vec<(Option<std::time::SystemTime>, String)>| {
        found.retain(|new| !told.contains(&(set.since, new.clone())));
        told.extend(found.iter().map(|new| (set.since, new.clone())));
    })?;
    if !found.is_empty() {
        verdict.tell_person(format!(
            "archhook: the tests now ask less. This turn\n{}",
            words::lines(&found, MOST_WEAKENINGS)
        ));
    }
    Ok(())
}

fn after_batch(context: &Context<'_>, calls: &[ToolCall], verdict: &mut Verdict) -> Result<()> {
    let written = calls.iter().filter_map(|call| match &call.tool {
        Tool::Change { path, .. } if build::is_source(&path.to_string_lossy()) => {
            Some(path::resolve(&context.cwd.join(path)))
        }
        _ => None,
    });
    let written: Vec<_> = written.filter(|file| file.is_file()).collect();
    let Some(project) = written.first().and_then(|file| context.project_holding(file)) else { return Ok(()) };
    let Some(policy) = policy_of(&project, verdict).filter(|policy| policy.build.compile == Compile::Batch) else {
        return Ok(());
    };
    let files: Vec<String> = written.iter().filter_map(|file| project.root.relative(file)).collect();
    for build in Build::all(&project.root, policy) {
        if let Some(red) =
            Gate::new(&build, &turn_of(context)).compile(&files)?.and_then(|answer| tell(answer, verdict))
        {
            verdict.tell_model(format!("archhook: {red}"));
        }
    }
    Ok(())
}

/// `check` and `format`, registered on their own.
fn after_write(context: &Context<'_>, verdict: &mut Verdict) -> Result<()> {
    let write = context.file_write().filter(|write| build::is_source(&write.file) && verdict.refusals.is_empty());
    let Some((write, policy)) = write.and_then(|write| Some((write, policy_of(&write.project, verdict)?))) else {
        return Ok(());
    };
    let (root, files, turn) = (&write.project.root, [write.file.clone()], turn_of(context));
    for build in Build::all(root, policy) {
        let gate = Gate::new(&build, &turn);
        if context.mode == Mode::Check {
            if let Some(red) = gate.compile(&files)?.and_then(|answer| tell(answer, verdict)) {
                verdict.refuse(Refusal::new("compile", format!("archhook: {red}")));
            }
        } else if policy.format.enabled
            && let Some(answer) = gate.format(&files)?
        {
            tell(answer, verdict);
            turn::admit(root, &write.file)?;
        }
    }
    Ok(())
}

fn turn_of(context: &Context<'_>) -> Turn {
    Turn { since: None, prompt_id: context.event.prompt_id.clone(), started: context.started }
}

/// Passes on what is for the person, and returns what is for the agent.
fn tell(answer: Answer, verdict: &mut Verdict) -> Option<String> {
    answer.for_person.into_iter().for_each(|notice| verdict.tell_person(notice));
    answer.red
}
