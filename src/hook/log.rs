//! Notes each refusal, question and held turn for `archhook log`.

use anyhow::Result;

use super::Context;
use crate::claude::EventKind;
use crate::report::{Subject, Verdict};
use crate::state::log::{self, Incident, Outcome};
use crate::workspace::{Root, git};

/// Of one refusal. A script may break a rule in thousands of files.
const MOST_SUBJECTS: usize = 20;

pub fn on_event(context: &Context<'_>, verdict: &mut Verdict) -> Result<()> {
    if verdict.refusals.is_empty() && verdict.asked_about.is_empty() {
        return Ok(());
    }
    let (event, project) = (context.event, context.working_project());
    let branch = |subject: &Subject| match &subject.project {
        Some(dir) => git::branch(&Root::at(dir)),
        None => git::branch(&project.root),
    };
    let incident = |outcome, subject: &Subject| Incident {
        time: jiff::Timestamp::now().as_second(),
        outcome,
        branch: branch(subject),
        agent: event.agent.name.clone().or_else(|| event.agent.id.as_ref().map(|_| "subagent".into())),
        call: event.kind.call().and_then(|call| call.id.clone()),
        build_log: None,
        subject: subject.clone(),
    };
    let outcome = if matches!(event.kind, EventKind::Stop(_) | EventKind::SubagentStop) {
        Outcome::Held
    } else {
        Outcome::Refused
    };
    let mut incidents = Vec::new();
    for refusal in &verdict.refusals {
        let with_log = |subject| Incident { build_log: refusal.build_log.clone(), ..incident(outcome, subject) };
        incidents.extend(refusal.subjects.iter().take(MOST_SUBJECTS).map(with_log));
    }
    // A refusal outranks the questions.
    if incidents.is_empty() {
        incidents.extend(verdict.asked_about.iter().take(MOST_SUBJECTS).map(|it| incident(Outcome::Asked, it)));
    }
    Ok(log::append(&project.root, &incidents)?)
}
