//! From a tool call to the checks' verdict on it.

use std::rc::Rc;

use super::table::{self, When};
use super::{Context, Mode, pauses, phases};
use crate::change::{Change, Way, moves, proposed};
use crate::checks::{Action, Scene, skills};
use crate::claude::{EventKind, Tool, ToolCall};
use crate::policy::Standing;
use crate::project::Project;
use crate::report::{Refusal, Verdict};

/// The changes in each project.
pub type ByProject = Vec<(Rc<Project>, Vec<Change>)>;

pub fn judge(context: &Context<'_>, verdict: &mut Verdict) {
    match &context.event.kind {
        EventKind::BeforeTool(call) => before(context, call, verdict),
        // `hook` has judged the write already; a named mode may hear of it only now.
        EventKind::AfterTool(call) if matches!(context.mode, Mode::Check | Mode::Schema) => {
            let Some(write) = context.file_write() else { return };
            let origin = phases::origin(context, Way::Tool, verdict);
            let change = proposed::just_made(&write.project.root, &write.file, call.original_file(), origin);
            run(context, When::After, Action::Written, &vec![(write.project.clone(), vec![change])], verdict);
        }
        _ => {}
    }
}

pub fn judge_in_pause(context: &Context<'_>, verdict: &mut Verdict) {
    if let EventKind::BeforeTool(ToolCall { tool: Tool::Bash(command), .. }) = &context.event.kind
        && let Ok(effects) = context.effects(command)
    {
        let unchanged = vec![(context.working_project(), Vec::new())];
        run(context, When::Paused, Action::Run { command, effects }, &unchanged, verdict);
    }
}

fn before(context: &Context<'_>, call: &ToolCall, verdict: &mut Verdict) {
    let home = context.working_project();
    let mut changes = ByProject::new();
    let (read, skill, standing);
    let action = match &call.tool {
        Tool::Change { change, .. } => {
            let Some(write) = context.tool_target() else { return };
            let origin = phases::origin(context, Way::Tool, verdict);
            let change = proposed::by_tool(&write.project.root, &write.file, &write.target, change, origin);
            add(&mut changes, write.project.clone(), change);
            Action::Write
        }
        Tool::Bash(command) if context.mode.runs(&[Mode::Guard]) => {
            let effects = match context.effects(command) {
                Ok(effects) => effects,
                Err(limit) => {
                    let reason = format!("guard: {limit}, so it cannot be checked. Split it up.");
                    return verdict.refuse(Refusal::new("limit", reason));
                }
            };
            for (target, how) in proposed::writes(effects) {
                let (write, origin) = (context.locate(target, target), phases::origin(context, Way::Command, verdict));
                let change = proposed::by_command(&write.project.root, &write.file, target, how, origin);
                add(&mut changes, write.project, change);
            }
            changes.iter_mut().for_each(|(_, changes)| moves::link(changes));
            Action::Run { command, effects }
        }
        Tool::Read(file) => {
            read = context.cwd.join(file);
            Action::Read(&read)
        }
        Tool::Skill(name) => {
            skill = skills::real_name(name, &home.root, home.policy_in_force());
            standing = phases::standing(context, &context.event.agent, verdict);
            // A classed agent's territory holds whatever it calls.
            let Standing::Phase(phase) = &standing else { return };
            Action::CallSkill { name: &skill, phase }
        }
        Tool::Agent(name) => {
            // One without a class keeps to its caller's territory.
            if home.policy_in_force().agent_classes.member(name).is_none() {
                return;
            }
            standing = phases::standing(context, &context.event.agent, verdict);
            let Standing::Phase(phase) = &standing else { return };
            Action::StartAgent { name, phase }
        }
        _ => return,
    };
    changes.retain(|(project, _)| !pauses::covers(context, project));
    if changes.is_empty() {
        changes.push((home, Vec::new()));
    }
    run(context, When::Before, action, &changes, verdict);
}

fn run(context: &Context<'_>, when: When, action: Action<'_>, changes: &ByProject, verdict: &mut Verdict) {
    let home = context.working_project();
    let scenes = scenes(&home, action, changes);
    table::rows(context.mode, when).for_each(|row| row.run(&scenes, verdict));
}

pub fn add(changes: &mut ByProject, project: Rc<Project>, change: Change) {
    match changes.iter_mut().find(|(known, _)| Rc::ptr_eq(known, &project)) {
        Some((_, changes)) => changes.push(change),
        None => changes.push((project, vec![change])),
    }
}

pub fn scenes<'a>(home: &'a Project, action: Action<'a>, changes: &'a ByProject) -> Vec<Scene<'a>> {
    changes.iter().map(|(project, changes)| Scene { action, home, project, changes }).collect()
}
