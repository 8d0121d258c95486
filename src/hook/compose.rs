//! Holds an agent that has left the compose file at odds with the application, or with what runs.

use anyhow::Result;

use super::{Context, Mode};
use crate::checks::compose::Gate;
use crate::claude::Kind;
use crate::report::{Finding, Refusal, Verdict, words};
use crate::turn::ChangeSet;
use crate::workspace::text;

const MOST_SHOWN: usize = 8;

pub fn on_event(context: &Context<'_>, verdict: &mut Verdict) -> Result<()> {
    if !matches!(context.event.kind, Kind::Stop(_)) || context.event.probe.is_some() {
        return Ok(());
    }
    let findings = match context.mode {
        Mode::Hook => of_turn(context)?,
        // Nerviz's gate speaks once a turn.
        _ if context.event.continued => Vec::new(),
        _ => crate::checks::compose::inspect(&context.working_project(), true)?.unwrap_or_default(),
    };
    let (errors, warnings): (Vec<_>, Vec<_>) = findings.into_iter().partition(Finding::is_error);
    if !warnings.is_empty() {
        verdict.tell_person(format!("archhook compose:\n{}", words::lines(&warnings, MOST_SHOWN)));
    }
    if !errors.is_empty() {
        let reason = format!(
            "archhook: the compose setup will not work as it stands:\n{}\nFix this before you stop, or tell the person \
             why it must stay. `archhook compose` checks again.",
            words::lines(&errors, MOST_SHOWN)
        );
        context.hold("compose", Refusal::of_findings(&errors, reason), verdict);
    }
    Ok(())
}

fn of_turn(context: &Context<'_>) -> Result<Vec<Finding>> {
    let working = context.working_project();
    let mut findings = Vec::new();
    // Other sensors say why the change set or the policy cannot be had.
    for changes in context.changes().unwrap_or_default().iter().filter(|changes| !changes.set.changes.is_empty()) {
        if changes.project.policy().is_ok()
            && let Some(gate) = Gate::of(&changes.project)?
        {
            findings.extend(added(&gate, &changes.set)?);
        }
    }
    if working.personal_policy().is_ok_and(|policy| policy.compose.live)
        && let Some(gate) = Gate::of(&working)?
    {
        findings.extend(gate.live_findings());
    }
    findings.sort_by(Finding::by_place);
    findings.dedup();
    Ok(findings)
}

/// The faults that were not there when the turn began.
fn added(gate: &Gate<'_>, set: &ChangeSet) -> Result<Vec<Finding>> {
    let changed: Vec<_> = set.changes.iter().map(|change| change.path.as_str()).collect();
    if !changed.iter().any(|file| gate.reads(file)) {
        return Ok(Vec::new());
    }
    let earlier = |file: &str| {
        let bytes = set.get(file).map_or(Ok(None), |change| set.before(change)).map_err(std::io::Error::other)?;
        Ok(bytes.map(|bytes| text::decode(&bytes).into_owned()))
    };
    gate.added_faults(&changed, &earlier)
}
