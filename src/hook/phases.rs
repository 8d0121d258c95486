//! Opens and closes phases, and says where whoever acts may write.

use anyhow::Result;

use super::Context;
use crate::change::{Origin, Way};
use crate::checks::skills;
use crate::claude::{Agent, EventKind, Tool, typed_command};
use crate::policy::{Phase, Policy, Standing, Territory};
use crate::report::Verdict;
use crate::state::Phases;

pub fn on_event(context: &Context<'_>, verdict: &mut Verdict) -> Result<()> {
    let (event, agent) = (context.event, &context.event.agent);
    let prompt_id = event.prompt_id.as_deref();
    match (&event.kind, &agent.id) {
        (EventKind::Prompt(text), _) => {
            let phase = typed_command(text).map(|name| typed(context, name)).unwrap_or_default();
            update(context, |phases| phases.submit(prompt_id, phase))
        }
        (EventKind::CommandTyped(name), _) => update(context, |phases| phases.expand(prompt_id, typed(context, name))),
        (EventKind::SubagentStart, Some(id)) => {
            update(context, |phases| phases.start(id, agent.name.as_deref(), context.started))
        }
        (EventKind::BeforeTool(call), _) if verdict.refusals.is_empty() => match &call.tool {
            Tool::Skill(name) => on_skill(context, name),
            Tool::Agent(agent_type) => on_launch(context, agent_type, verdict),
            _ => Ok(()),
        },
        _ => Ok(()),
    }
}

fn typed(context: &Context<'_>, name: &str) -> Phase {
    let project = context.working_project();
    let policy = project.policy_in_force();
    let mut phase = Phase::typed(&skills::real_name(name, &project.root, policy), &policy.skill_classes);
    if project.policy().is_err() && phase.skills.is_empty() {
        // Its class is looked up at each write, so the phase holds once the policy is repaired.
        phase.skills.push(name.to_owned());
    }
    phase
}

fn on_skill(context: &Context<'_>, name: &str) -> Result<()> {
    let (project, agent) = (context.working_project(), &context.event.agent);
    let policy = project.policy_in_force();
    let skill = policy.skill_classes.member(&skills::real_name(name, &project.root, policy));
    let Some(skill) = skill.filter(|_| class_of(agent, policy).is_none()) else { return Ok(()) };
    update(context, |phases| {
        if let Standing::Phase(mut phase) = phases.standing(agent.id.as_deref()) {
            phase.enter(skill, &policy.skill_classes);
            phases.set_phase(agent.id.as_deref(), phase);
        }
    })
}

/// A subagent cannot get round its limits by starting another.
fn on_launch(context: &Context<'_>, agent_type: &str, verdict: &mut Verdict) -> Result<()> {
    let agent = &context.event.agent;
    if (agent.id.is_none() && agent.name.is_none()) || !has_classes(context.working_project().policy_in_force()) {
        return Ok(());
    }
    let caller = standing(context, agent, verdict);
    update(context, |phases| phases.launch(agent_type, caller, context.started))
}

fn update(context: &Context<'_>, change: impl FnOnce(&mut Phases)) -> Result<()> {
    Ok(context.session()?.update_phases(change)?)
}

/// Whoever acts in this event.
pub fn origin(context: &Context<'_>, way: Way, verdict: &mut Verdict) -> Origin {
    let agent = &context.event.agent;
    let territory = context.territory.get_or_init(|| territory(context, agent, verdict)).clone();
    Origin { agent_id: agent.id.clone(), territory, way }
}

/// What no call accounts for is measured against the main thread's territory.
pub fn unheard(context: &Context<'_>, verdict: &mut Verdict) -> Origin {
    if context.event.agent.id.is_none() {
        return origin(context, Way::Unheard, verdict);
    }
    Origin { agent_id: None, territory: territory(context, &Agent::default(), verdict), way: Way::Unheard }
}

fn territory(context: &Context<'_>, agent: &Agent, verdict: &mut Verdict) -> Option<Territory> {
    let project = context.working_project();
    let policy = Some(project.policy_in_force()).filter(|policy| has_classes(policy))?;
    Territory::of(&standing(context, agent, verdict), policy)
}

/// State that cannot be read leaves the writer free, and the person is told.
pub fn standing(context: &Context<'_>, agent: &Agent, verdict: &mut Verdict) -> Standing {
    let project = context.working_project();
    if let Some(standing) = class_of(agent, project.policy_in_force()) {
        return standing;
    }
    if let Some(probe) = &context.event.probe {
        return Standing::Phase(Phase::of(&probe.phase, &project.policy_in_force().skill_classes));
    }
    match context.session().and_then(|session| session.phases()) {
        Ok(phases) => phases.standing(agent.id.as_deref()),
        Err(cause) => {
            verdict.tell_person(format!("archhook holds no skill to its territory until your next prompt: {cause}"));
            Standing::Phase(Phase::default())
        }
    }
}

fn class_of(agent: &Agent, policy: &Policy) -> Option<Standing> {
    Some(Standing::Agent(policy.agent_classes.member(agent.name.as_deref()?)?.name.to_owned()))
}

fn has_classes(policy: &Policy) -> bool {
    !(policy.skill_classes.classes.is_empty() && policy.agent_classes.classes.is_empty())
}
