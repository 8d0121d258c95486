//! Refuses a write that would leave an instruction file silently broken, and finds those that a shell left so.

use anyhow::Result;

use super::{Changes, Context, Mode};
use crate::checks::schema;
use crate::claude::Kind;
use crate::report::{Finding, Refusal, Verdict, words};
use crate::workspace::text;

const MOST_SHOWN: usize = 8;

pub fn on_event(context: &Context<'_>, verdict: &mut Verdict) -> Result<()> {
    match &context.event.kind {
        Kind::BeforeTool(_) => before_write(context, verdict),
        // `hook` has judged the write already; `schema` on its own may hear of it only now.
        Kind::AfterTool(call) if context.mode == Mode::Schema => {
            after_write(context, call.original_file().as_deref(), verdict);
        }
        Kind::Stop(_) if context.event.probe.is_none() => return at_stop(context, verdict),
        _ => {}
    }
    Ok(())
}

fn before_write(context: &Context<'_>, verdict: &mut Verdict) {
    let Some(write) = context.file_write() else { return };
    let Some(kind) = schema::Kind::of(&write.project, &write.file) else { return };
    let Some(after) = write.outcome() else { return };
    let errors = schema::added_errors(&write.project, &write.file, kind, write.on_disk().ok().flatten(), after);
    refuse("archhook refused this write", errors, verdict);
}

fn after_write(context: &Context<'_>, before: Option<&str>, verdict: &mut Verdict) {
    let Some(write) = context.file_write() else { return };
    let Some(kind) = schema::Kind::of(&write.project, &write.file) else { return };
    let Ok(Some(after)) = write.on_disk() else { return };
    let errors = schema::added_errors(&write.project, &write.file, kind, before, after);
    refuse("archhook: the file just written must be corrected", errors, verdict);
}

fn refuse(heading: &str, mut errors: Vec<Finding>, verdict: &mut Verdict) {
    errors.retain(|error| !schema::needs_policy_change(error));
    if !errors.is_empty() {
        let reason = format!("{heading}:\n{}\nCorrect this and write again.", words::lines(&errors, MOST_SHOWN));
        verdict.refuse(Refusal::of_findings(&errors, reason));
    }
}

fn at_stop(context: &Context<'_>, verdict: &mut Verdict) -> Result<()> {
    let mut errors = Vec::new();
    // The sweep says why there is no change set.
    for Changes { project, set } in context.changes().unwrap_or_default() {
        for change in set.changes.iter().filter(|change| change.exists) {
            let Some(kind) = schema::Kind::of(project, &change.path) else { continue };
            let Some(after) = text::read(&project.root.dir.join(&change.path))? else { continue };
            let before = set.before(change)?;
            let before = before.as_deref().map(text::decode);
            errors.extend(schema::added_errors(project, &change.path, kind, before.as_deref(), &after));
        }
    }
    if !errors.is_empty() {
        let reason = format!(
            "archhook: this turn left files that will not work as they are meant to:\n{}\nFix this before you stop. \
             `archhook schema .` checks again.",
            words::lines(&errors, MOST_SHOWN)
        );
        context.hold("schema", Refusal::of_findings(&errors, reason), verdict);
    }
    Ok(())
}
