//! Runs the formatter and the tests at Stop and, where asked, the compiler and the formatter after a write.
//! Hears of the tests that the agent runs itself.

use std::rc::Rc;
use std::time::Duration;

use anyhow::Result;

use super::work::Work;
use super::{Context, Mode, acts, pauses};
use crate::build::{self, Answer, Build, Gate, Turn};
use crate::claude::{Agent, EventKind, Running, Tool, ToolCall};
use crate::policy::Policy;
use crate::policy::build::Compile;
use crate::project::Project;
use crate::report::{Refusal, Subject, Verdict, words};
use crate::shell::{Effects, Runs};
use crate::state::{Journal, Writers};
use crate::workspace::path;

const MOST_OTHERS_SHOWN: usize = 3;

pub fn on_event(context: &Context<'_>, verdict: &mut Verdict) -> Result<()> {
    let event = context.event;
    let writes_code = || context.file_write().is_some_and(|write| build::may_be_built(&write.file));
    match (&event.kind, context.mode, &event.agent.id) {
        (EventKind::AfterBatch(calls), Mode::Hook, _) => after_batch(context, calls, verdict)?,
        (EventKind::BeforeTool(call), Mode::Hook, _) if verdict.refusals.is_empty() => {
            before_own_run(context, call, verdict)?;
        }
        (EventKind::AfterTool(call) | EventKind::ToolFailed(call), Mode::Hook, _)
            if matches!(call.tool, Tool::Bash(_)) =>
        {
            after_own_run(context, call, verdict)?;
        }
        (EventKind::AfterTool(_), Mode::Check | Mode::Format, _) => after_write(context, verdict)?,
        (EventKind::AfterTool(_), _, Some(id)) if writes_code() => Writers::of(&context.session()?).start(id)?,
        (EventKind::SubagentStart, _, Some(id)) if is_executor(context.home.policy_in_force(), &event.agent) => {
            Writers::of(&context.session()?).start(id)?;
        }
        (EventKind::SubagentStop, _, Some(id)) if verdict.refusals.is_empty() => {
            Writers::of(&context.session()?).end(id);
        }
        _ => {}
    }
    Ok(())
}

/// Whether the tests were put off until a later Stop.
pub fn at_stop(context: &Context<'_>, work: &Work, running: Option<&Running>, verdict: &mut Verdict) -> Result<bool> {
    let (project, policy) = (&work.project, policy_of(&work.project, verdict));
    let files: Vec<String> = work.changes.iter().map(|change| change.path.clone()).collect();
    let tests = policy.tests.enabled && context.mode != Mode::Format;
    if tests && !files.is_empty() && has_writer(running, policy, &Writers::of(&context.session()?)) {
        if files.iter().any(|file| build::may_be_built(file)) {
            verdict.tell_person("archhook will run the tests once the subagent that writes code is done.");
        }
        return Ok(true);
    }
    let is_alone = work.unheard.is_empty() && work.of_others.is_empty();
    let turn = Turn { since: work.since, is_alone, ..turn_of(context) };
    for (folder, holder, build) in builds_of(project, verdict) {
        let changes = if folder.is_empty() { work.changes.clone() } else { holder.share_of(&work.changes) };
        if !changes.iter().any(|change| build.may_read(&change.path)) {
            continue;
        }
        let gate = Gate::new(&build, &turn);
        if policy.format.enabled && build.policy.format.enabled && context.mode != Mode::Tests {
            let sources: Vec<String> =
                changes.iter().map(|it| it.path.clone()).filter(|it| build::is_source(it)).collect();
            if !sources.is_empty() && build::has_formatter(holder) {
                let files: Vec<String> = sources.iter().map(|file| path::join(folder, file)).collect();
                let format = |_: &mut Verdict| acts::formatting(context, project, &files, || gate.format(&sources))?;
                verdict.contain("the formatting", format).flatten().map(|answer| tell(answer, verdict));
            }
        }
        let runs = tests && build.policy.tests.enabled;
        let Some(answer) = runs.then(|| gate.at_stop(&changes)).transpose()?.flatten() else { continue };
        verdict.test_outcome = Some(answer.word().into());
        let (mut subjects, build_log) = (Vec::new(), answer.log.clone());
        subjects.extend(answer.failed.iter().map(|test| Subject::new("tests").naming(test)));
        subjects.extend(subjects.is_empty().then(|| Subject::new("tests")));
        for subject in &mut subjects {
            subject.project = Some(holder.root.dir.clone());
        }
        if let Some(red) = tell(answer, verdict) {
            let advice = "Fix the cause before you stop. Do not delete, disable or skip a test to get past this.";
            let place = if folder.is_empty() { String::new() } else { format!("in {folder}, ") };
            let reason = format!("archhook: {place}{red}\n{advice}{}", changed_by_others(work));
            verdict.refuse(Refusal { build_log, ..Refusal::about(subjects, reason) });
        }
    }
    Ok(false)
}

/// Each with the project that holds it, and the folder of that: a service is built by its own policy.
fn builds_of<'a>(project: &'a Project, verdict: &mut Verdict) -> Vec<(&'a str, &'a Project, Build<'a>)> {
    let mut all = Vec::new();
    for (folder, holder) in project.with_own_services() {
        let builds = holder.builds(policy_of(holder, verdict));
        all.extend(builds.into_iter().map(|build| (folder, holder, build)));
    }
    all
}

/// The tests see the whole tree, so a failure may not be the agent's.
fn changed_by_others(work: &Work) -> String {
    let files = work.unheard.iter().map(|change| &change.path).chain(&work.of_others);
    let files: Vec<_> = files.filter(|file| build::may_be_built(file)).collect();
    if files.is_empty() {
        return String::new();
    }
    let listed = words::lines(&files, MOST_OTHERS_SHOWN);
    format!("\nSomeone else changed these meanwhile. If the cause lies there, leave it and say so:\n{listed}")
}

/// A broken personal file must not switch the team's gate off.
fn policy_of<'a>(project: &'a Project, verdict: &mut Verdict) -> &'a Policy {
    project.personal_policy().unwrap_or_else(|faults| {
        verdict.tell_person(format!("archhook ignores your personal overrides: {}", words::lines(faults, 1)));
        project.policy_in_force()
    })
}

fn is_executor(policy: &Policy, agent: &Agent) -> bool {
    agent.name.as_ref().and_then(|name| policy.agent_classes.member(name)).is_some_and(|member| member.class.executor)
}

fn has_writer(running: Option<&Running>, policy: &Policy, writers: &Writers) -> bool {
    let is_young = |age: Duration| age < Duration::from_mins(policy.tests.writer_agent_max_minutes.into());
    // A workflow's subagents are not listed.
    if running.is_none_or(|running| running.has_workflow) && writers.youngest().is_some_and(is_young) {
        return true;
    }
    running.iter().flat_map(|running| &running.subagents).any(|agent| {
        let age = agent.id.as_ref().and_then(|id| writers.age(id));
        age.or(is_executor(policy, agent).then_some(Duration::ZERO)).is_some_and(is_young)
    })
}

/// A command that runs Maven or Gradle, ends with it, and runs nothing unknown beside it.
struct OwnRun<'a> {
    id: String,
    effects: &'a Effects,
    project: Rc<Project>,
}

fn own_run<'a>(context: &'a Context<'_>, call: &ToolCall) -> Option<OwnRun<'a>> {
    let Tool::Bash(command) = &call.tool else { return None };
    let effects = context.effects(command).ok()?;
    let project = context.twin_holding(effects.build_calls.first()?.dir.as_ref()?)?;
    let is_plain = !call.is_in_background && !effects.leaves_running && effects.runs < Runs::Anything;
    Some(OwnRun { id: acts::id(context, call).filter(|_| is_plain)?, effects, project })
}

fn before_own_run(context: &Context<'_>, call: &ToolCall, verdict: &mut Verdict) -> Result<()> {
    let Some(OwnRun { id, project, .. }) = own_run(context, call) else { return Ok(()) };
    let session = context.session()?;
    if !session.has_started_a_run() {
        let since = Journal::peek(&project.root)?.book()?.accounts.get(&session.id()).map(|account| account.since);
        let turn = Turn { since, ..turn_of(context) };
        builds_of(&project, verdict).iter().try_for_each(|(.., build)| Gate::new(build, &turn).before_own_run())?;
    }
    Ok(session.note_run_start(&id)?)
}

fn after_own_run(context: &Context<'_>, call: &ToolCall, verdict: &mut Verdict) -> Result<()> {
    let Some(OwnRun { id, effects, project }) = own_run(context, call) else { return Ok(()) };
    let session = context.session()?;
    let (Some(began), policy) = (session.take_run_start(&id), policy_of(&project, verdict)) else { return Ok(()) };
    for (.., build) in
        builds_of(&project, verdict).iter().filter(|(.., it)| policy.tests.enabled && it.policy.tests.enabled)
    {
        for notice in Gate::new(build, &turn_of(context)).learn_from(effects, began)? {
            session.tell_at_stop(&notice)?;
        }
    }
    Ok(())
}

fn after_batch(context: &Context<'_>, calls: &[ToolCall], verdict: &mut Verdict) -> Result<()> {
    let mut written = Vec::new();
    for call in calls {
        if let Tool::Change { path, .. } = &call.tool
            && build::is_source(&path.to_string_lossy())
        {
            written.extend(Some(path::resolve(&context.cwd.join(path))).filter(|file| file.is_file()));
        }
    }
    let Some(project) = written.first().and_then(|file| context.project_holding(file)) else { return Ok(()) };
    let policy = policy_of(&project, verdict);
    if policy.build.compile != Compile::Batch || pauses::covers(context, &project) {
        return Ok(());
    }
    let files: Vec<String> = written.iter().filter_map(|file| project.root.relative(file)).collect();
    for build in project.all_builds(policy) {
        let answer = Gate::new(&build, &turn_of(context)).compile(&files)?;
        if let Some(red) = answer.and_then(|answer| tell(answer, verdict)) {
            verdict.tell_model(format!("archhook: {red}"));
        }
    }
    Ok(())
}

/// `check` and `format`, registered on their own.
fn after_write(context: &Context<'_>, verdict: &mut Verdict) -> Result<()> {
    let write = context.file_write().filter(|write| build::is_source(&write.file) && verdict.refusals.is_empty());
    let Some(write) = write else { return Ok(()) };
    let (policy, files, turn) = (policy_of(&write.project, verdict), [write.file.clone()], turn_of(context));
    for build in write.project.all_builds(policy) {
        let gate = Gate::new(&build, &turn);
        if context.mode == Mode::Format && policy.format.enabled {
            // The guard's act for this write is still open, and takes the formatter's change in.
            gate.format(&files)?.map(|answer| tell(answer, verdict));
        } else if context.mode == Mode::Check
            && let Some(red) = gate.compile(&files)?.and_then(|answer| tell(answer, verdict))
        {
            verdict.refuse(Refusal::new("compile", format!("archhook: {red}")));
        }
    }
    Ok(())
}

fn turn_of(context: &Context<'_>) -> Turn {
    Turn { since: None, prompt_id: context.event.prompt_id.clone(), started: context.started, is_alone: false }
}

/// Passes on what is for the person, and returns what is for the agent.
fn tell(answer: Answer, verdict: &mut Verdict) -> Option<String> {
    answer.for_person.into_iter().for_each(|notice| verdict.tell_person(notice));
    answer.red
}
