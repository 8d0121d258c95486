//! Gives the design-pattern catalog to the subagents whose class asks for it.

use anyhow::Result;

use super::Context;
use crate::claude::EventKind;
use crate::policy::kit::SubagentContext;
use crate::report::Verdict;
use crate::tools::kit::catalog::{CLIENT_LIMIT, Catalog, length};

pub fn on_event(context: &Context<'_>, verdict: &mut Verdict) -> Result<()> {
    let (EventKind::SubagentStart, Some(agent)) = (&context.event.kind, &context.event.agent.name) else {
        return Ok(());
    };
    let project = context.working_project();
    let policy = project.policy_in_force();
    if policy.agent_classes.member(agent).and_then(|member| member.pattern_catalog()) != Some(true) {
        return Ok(());
    }
    let usual = SubagentContext::default();
    let settings = match &policy.subagent_context {
        Some(settings) => settings,
        None if project.root.guard_file(&usual.file).is_file() => &usual,
        None => return Ok(()),
    };
    let (catalog, file) = (Catalog::read(&project.root, settings)?, &settings.file);
    if !catalog.missing.is_empty() {
        verdict.tell_person(format!(
            "archhook: {agent} starts without {}, which {file} lacks.",
            catalog.missing.join(", ")
        ));
    }
    let whole = catalog.whole();
    if length(&whole) > CLIENT_LIMIT {
        verdict.tell_model(catalog.shortened(file));
        verdict.tell_person(format!(
            "archhook: {agent} starts with a part of {file}, since Claude Code passes on at most {CLIENT_LIMIT} characters."
        ));
    } else if !whole.is_empty() {
        verdict.tell_model(whole);
    }
    Ok(())
}
