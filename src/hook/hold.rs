//! Keeps an agent from stopping, but not for ever.

use super::Context;
use crate::report::Verdict;
use crate::state::{MOST_BLOCKS, Round};

/// How many lines of a refusal the person gets when the agent is let go.
const LINES_FOR_PERSON: usize = 12;

/// What `judge` refuses holds the agent, unless `check` has done so too often: then the person is told.
pub fn during(context: &Context<'_>, check: &str, verdict: &mut Verdict, judge: impl FnOnce(&mut Verdict)) {
    let earlier = std::mem::take(&mut verdict.refusals);
    judge(verdict);
    if !verdict.refusals.is_empty() && !may_hold(context, check, verdict) {
        verdict.refusals.clear();
    }
    verdict.refusals.splice(..0, earlier);
}

fn may_hold(context: &Context<'_>, check: &str, verdict: &mut Verdict) -> bool {
    let (event, agent) = (context.event, &context.event.agent);
    let round = Round {
        prompt_id: event.prompt_id.as_deref(),
        agent_id: agent.id.as_deref(),
        continued: event.continued,
        started: context.started,
        transcript_bytes: event.own_transcript().and_then(|file| Some(file.metadata().ok()?.len())),
    };
    let still_red = verdict.reasons().join("\n").lines().take(LINES_FOR_PERSON).collect::<Vec<_>>().join("\n");
    let (block, session) = match context.session().and_then(|it| Ok((it.count_block(check, &round)?, it))) {
        Ok(counted) => counted,
        // Without a count, a block could repeat for ever.
        Err(cause) => {
            verdict.tell_person(format!("archhook did not block ({cause}), but this is red:\n{still_red}"));
            return false;
        }
    };
    if block <= MOST_BLOCKS {
        return true;
    }
    verdict.is_still_red = true;
    let who = match (&agent.id, &agent.name) {
        (Some(_), Some(name)) => format!("the subagent {name}"),
        _ => "Claude".into(),
    };
    let message = format!("archhook let {who} stop after {MOST_BLOCKS} tries, and this is still red:\n{still_red}");
    if agent.id.is_none() || session.tell_at_stop(&message).is_err() {
        verdict.tell_person(message);
    }
    false
}
