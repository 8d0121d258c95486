//! Tells the main thread the rules at the start of a session and after compaction, and each subagent that writes code.

use anyhow::Result;

use super::{Context, phases};
use crate::change::Way;
use crate::claude::{EventKind, agents};
use crate::policy::Territory;
use crate::report::Verdict;
use crate::tools::briefing::{self, MOST_CHARACTERS};
use crate::tools::kit::catalog::{CLIENT_LIMIT, length};
use crate::workspace::Root;

#[expect(clippy::unnecessary_wraps, reason = "the shape of a duty")]
pub fn on_event(context: &Context<'_>, verdict: &mut Verdict) -> Result<()> {
    if !matches!(context.event.kind, EventKind::SessionStart | EventKind::SubagentStart) {
        return Ok(());
    }
    let project = context.working_project();
    let mut territory = None;
    if let Some(name) = &context.event.agent.name {
        territory = phases::origin(context, Way::Tool, verdict).territory;
        if !agents::may_write(&project.root.dir, name)
            || territory.as_ref().is_some_and(|it| !holds_code(it, &project.root))
        {
            return Ok(());
        }
    }
    let used: usize = verdict.for_model.iter().map(|text| length(text) + 2).sum();
    let room = MOST_CHARACTERS.min(CLIENT_LIMIT.saturating_sub(used));
    if let Some(text) = briefing::text(&project, territory.as_ref().filter(|it| !it.is_boundless()), room) {
        verdict.tell_model(text);
    }
    Ok(())
}

/// It names sources, or a module's folder.
fn holds_code(territory: &Territory, root: &Root) -> bool {
    let is_of_code = |glob: &&str| {
        ["src", ".java", ".kt"].iter().any(|part| glob.contains(part))
            || root.dir.join(glob.trim_matches(['*', '/'])).join("src").is_dir()
    };
    territory.is_boundless() || territory.write_allow().iter().filter(|glob| !glob.starts_with('!')).any(is_of_code)
}
