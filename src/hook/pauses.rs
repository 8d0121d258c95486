//! How far a pause reaches: over the checkout that the person paused, and no other.

use std::time::Duration;

use super::{Context, books};
use crate::change::proposed;
use crate::claude::{EventKind, Tool};
use crate::project::Project;
use crate::state::pause;

pub fn time_left(context: &Context<'_>, project: &Project) -> Option<Duration> {
    context.may_be_paused.then(|| pause::time_left(&project.root))?
}

pub fn covers(context: &Context<'_>, project: &Project) -> bool {
    time_left(context, project).is_some()
}

/// Whether each checkout that the event is about is paused. If only some are, the others are judged.
pub fn covers_event(context: &Context<'_>) -> bool {
    if !context.may_be_paused {
        return false;
    }
    if let Some(write) = context.tool_target() {
        return covers(context, &write.project);
    }
    let kind = &context.event.kind;
    let others = || match kind.call().map(|call| &call.tool) {
        Some(Tool::Bash(command)) => {
            let writes = context.effects(command).into_iter().flat_map(proposed::writes);
            writes.map(|(target, _)| context.locate(target, target).project).collect()
        }
        _ if matches!(kind, EventKind::Stop(_) | EventKind::SubagentStop) => {
            books::checkouts(context).unwrap_or_default()
        }
        _ => Vec::new(),
    };
    covers(context, &context.working_project()) && others().iter().all(|project| covers(context, project))
}
