//! At Stop and SubagentStop: judges all the work that is owed, and settles it once the agent may go.

use std::cell::LazyCell;

use anyhow::Result;

use super::table::{self, When};
use super::work::{self, Work};
use super::{Context, Mode, books, builds, call, hold, outside, pauses, sweep};
use crate::checks::{Action, compose};
use crate::claude::Running;
use crate::report::Verdict;
use crate::state::Book;

const CHANGES: &str = "the turn's changes";

/// A subagent answers for its own work, and the main thread later for all of it.
pub fn of_subagent(context: &Context<'_>, verdict: &mut Verdict) {
    if context.mode.runs(&[Mode::Guard]) {
        let end_acts = |book: &mut Book, session: &str| book.end_acts(session, context.event.agent.id.as_deref());
        let all = verdict.contain(CHANGES, |verdict| work::gather(context, end_acts, verdict)).unwrap_or_default();
        sweep::hold(context, &all, verdict);
    }
}

pub fn of_main_thread(context: &Context<'_>, running: Option<&Running>, verdict: &mut Verdict) {
    inspect_compose(context, verdict);
    if !context.mode.runs(&[Mode::Guard, Mode::Schema, Mode::Tests, Mode::Format, Mode::Audit]) {
        return;
    }
    let registration = format!("{:?}", context.mode);
    let begin = |book: &mut Book, session: &str| {
        book.end_acts(session, None);
        book.account(session).begin_stop(&registration);
    };
    let all = verdict.contain(CHANGES, |verdict| work::gather(context, begin, verdict)).unwrap_or_default();
    context.changed.set(all.iter().flat_map(|work| &work.changes).map(|change| change.path.clone()).collect()).ok();

    sweep::hold(context, &all, verdict);
    sweep::tell_unheard(context, &all, verdict);
    for work in all.iter().filter(|_| context.mode.runs(&[Mode::Guard])) {
        verdict.contain("the other services", |verdict| outside::tell(work, verdict));
    }
    run_checks(context, &all, verdict);
    let is_put_off = context.mode.runs(&[Mode::Tests, Mode::Format]) && run_builds(context, &all, running, verdict);
    if verdict.refusals.is_empty() && !is_put_off && all.iter().any(|work| work.since.is_some()) {
        verdict.contain(CHANGES, |_| settle(context, &all, &registration));
    }
    verdict.contain("its own notices", |verdict| tell_person(context, verdict));
}

fn run_checks(context: &Context<'_>, all: &[Work], verdict: &mut Verdict) {
    let (home, changes) = (context.working_project(), work::by_project(context, all, |work| &work.changes));
    let scenes = call::scenes(&home, Action::Swept, &changes);
    for row in table::rows(context.mode, When::Stop) {
        hold::during(context, row.name, verdict, |verdict| row.run(&scenes, verdict));
    }
}

/// Whether some tests were put off until a later Stop.
fn run_builds(context: &Context<'_>, all: &[Work], running: Option<&Running>, verdict: &mut Verdict) -> bool {
    let mut is_put_off = false;
    hold::during(context, "tests", verdict, |verdict| {
        for work in all {
            let waits = verdict.contain("the tests", |verdict| builds::at_stop(context, work, running, verdict));
            is_put_off |= waits == Some(true);
        }
    });
    is_put_off
}

/// What is not about the turn's changes: the running containers, or for `compose gate` the whole setup.
fn inspect_compose(context: &Context<'_>, verdict: &mut Verdict) {
    let project = context.working_project();
    let inspect = || match context.mode {
        _ if pauses::covers(context, &project) => Ok(None),
        Mode::Hook if project.personal_policy().is_ok_and(|policy| policy.compose.live) => {
            compose::live_findings(&project)
        }
        // Nerviz's gate speaks once a turn.
        Mode::Compose if !context.event.continued => Ok(compose::inspect(&project, true)?.map(|it| it.findings)),
        _ => Ok(None),
    };
    hold::during(context, "containers", verdict, |verdict| {
        let findings = verdict.contain("compose", |_| inspect());
        compose::report(findings.flatten().unwrap_or_default(), verdict);
    });
}

fn settle(context: &Context<'_>, all: &[Work], registration: &str) -> Result<()> {
    let present = LazyCell::new(|| work::present(all));
    let is_present = |digest: &str| present.contains(digest);
    for project in books::unpaused_checkouts(context)? {
        books::amend(context, &project, |account, _| account.finish_stop(registration, is_present))?;
    }
    Ok(())
}

fn tell_person(context: &Context<'_>, verdict: &mut Verdict) -> Result<()> {
    let session = context.session()?;
    // Advice keeps the turn going, so it is given once.
    verdict.for_model.retain(|advice| session.is_news(advice).unwrap_or(false));
    for message in std::mem::take(&mut verdict.once_for_person) {
        if session.is_news(&message).unwrap_or(true) {
            verdict.tell_person(message);
        }
    }
    if context.mode.runs(&[Mode::Guard, Mode::Audit]) {
        session.take_notices()?.into_iter().for_each(|notice| verdict.tell_person(notice));
    }
    Ok(())
}
