//! At Stop and SubagentStop: judges all the work that is owed, and settles it once the agent may go.

use std::time::SystemTime;

use anyhow::Result;

use super::table::{self, When};
use super::work::{self, Work};
use super::{Context, Mode, books, builds, call, hold};
use crate::checks::{Action, compose};
use crate::claude::EventKind;
use crate::report::{Refusal, Undo, Verdict};
use crate::state::{Account, Book, Journal};

const HOW_TO_UNDO: &str = "To undo yours, run `archhook guard restore [PATH...]`: it takes out these changes alone, \
                           and keeps a copy. Do not use git checkout or git restore for this. ";
const OTHERS: &str = "The person may have been editing too: leave alone whatever you did not change, and say so.";

pub fn judge(context: &Context<'_>, verdict: &mut Verdict) {
    let (mode, agent) = (context.mode, context.event.agent.id.as_deref());
    let running = if let EventKind::Stop(running) = &context.event.kind { Some(running.as_ref()) } else { None };
    let judges_work = [Mode::Guard, Mode::Schema, Mode::Tests, Mode::Format, Mode::Audit];
    if !mode.runs(if running.is_some() { &judges_work } else { &[Mode::Guard] }) {
        return inspect_compose(context, verdict);
    }
    let registration = format!("{mode:?}");
    let with_book = |book: &mut Book, session: &str| {
        book.end_acts(session, agent, running.is_none_or(|it| it.is_some_and(|it| it.has_shell)));
        if running.is_some() {
            book.account(session).begin_stop(&registration);
        }
    };
    let all = verdict.contain("the turn's changes", |verdict| work::gather(context, with_book, verdict));
    let all = all.unwrap_or_default();
    context.changed.set(all.iter().flat_map(|work| &work.changes).map(|change| change.path.clone()).collect()).ok();

    sweep(context, &all, verdict);
    let Some(running) = running else { return };
    tell_unheard(context, &all, verdict);
    let (home, changes) = (context.working_project(), work::by_project(context, &all, |work| &work.changes));
    for row in table::rows(mode, When::Stop) {
        hold::during(context, row.name, verdict, |verdict| {
            row.run(&call::scenes(&home, Action::Swept, &changes), verdict);
        });
    }
    inspect_compose(context, verdict);
    let mut is_put_off = false;
    for work in all.iter().filter(|_| mode.runs(&[Mode::Tests, Mode::Format])) {
        hold::during(context, "tests", verdict, |verdict| {
            is_put_off |=
                verdict.contain("the tests", |verdict| builds::at_stop(context, work, running, verdict)) == Some(true);
        });
    }
    if verdict.refusals.is_empty() && !is_put_off && all.iter().any(|work| work.since.is_some()) {
        verdict.contain("the turn's changes", |_| settle(context, &all, &registration));
    }
    verdict.contain("its own notices", |verdict| tell_person(context, verdict));
}

/// Runs the sweep's checks, and returns what they ask to have undone.
pub fn run_sweep(context: &Context<'_>, all: &[Work], verdict: &mut Verdict) -> Vec<Undo> {
    let (home, changes) = (context.working_project(), work::by_project(context, all, Work::swept));
    let scenes = call::scenes(&home, Action::Swept, &changes);
    table::rows(context.mode, When::Sweep).for_each(|row| row.run(&scenes, verdict));
    verdict.refusals.iter_mut().flat_map(|refusal| std::mem::take(&mut refusal.undo)).collect()
}

fn sweep(context: &Context<'_>, all: &[Work], verdict: &mut Verdict) {
    if !context.mode.runs(&[Mode::Guard]) {
        return;
    }
    hold::during(context, "sweep", verdict, |verdict| {
        let undo = run_sweep(context, all, verdict);
        if let Some(Refusal { reason, .. }) = verdict.refusals.last_mut() {
            *reason += &format!("\n{}{OTHERS}", if undo.is_empty() { "" } else { HOW_TO_UNDO });
        }
        for work in all.iter().filter(|_| !undo.is_empty()) {
            let remember = |account: &mut Account, journal: &Journal| {
                (account.strays, account.reported) = (work.strays(&undo, &journal.copies), Some(SystemTime::now()));
                true
            };
            verdict.contain("what `guard restore` would undo", |_| amend(context, &work.project.root, remember));
        }
    });
}

/// Who made a change decides who is held for it, not whether it is looked at.
fn tell_unheard(context: &Context<'_>, all: &[Work], verdict: &mut Verdict) {
    let changes = work::by_project(context, all, |work| &work.unheard);
    let (home, mut found) = (context.working_project(), Verdict::default());
    let scenes = call::scenes(&home, Action::Swept, &changes);
    table::rows(context.mode, When::Sweep).for_each(|row| row.run(&scenes, &mut found));
    verdict.once_for_person.append(&mut found.once_for_person);
    table::rows(context.mode, When::Stop).for_each(|row| row.run(&scenes, &mut found));
    for brief in found.refusals.into_iter().filter_map(|refusal| refusal.brief) {
        verdict.tell_once(format!("archhook holds nobody for this, as no tool call was heard to make it:\n{brief}"));
    }
}

/// What is not about the turn's changes: the running containers, or for `compose gate` the whole setup.
fn inspect_compose(context: &Context<'_>, verdict: &mut Verdict) {
    let project = context.working_project();
    let inspect = || match context.mode {
        Mode::Hook if project.personal_policy().is_ok_and(|policy| policy.compose.live) => {
            Ok(compose::Gate::of(&project)?.map(|gate| gate.live_findings()))
        }
        // Nerviz's gate speaks once a turn.
        Mode::Compose if !context.event.continued && matches!(context.event.kind, EventKind::Stop(_)) => {
            compose::inspect(&project, true)
        }
        _ => Ok(None),
    };
    hold::during(context, "containers", verdict, |verdict| {
        let findings = verdict.contain("compose", |_| inspect());
        compose::report(findings.flatten().unwrap_or_default(), verdict);
    });
}

fn settle(context: &Context<'_>, all: &[Work], registration: &str) -> Result<()> {
    let present = std::cell::LazyCell::new(|| work::present(all));
    for project in books::checkouts(context)? {
        amend(context, &project.root, |account, _| {
            account.finish_stop(registration, |digest| present.contains(digest))
        })?;
    }
    Ok(())
}

/// `change` says whether it changed anything.
fn amend(
    context: &Context<'_>,
    root: &crate::workspace::Root,
    change: impl FnOnce(&mut Account, &Journal) -> bool,
) -> Result<()> {
    let journal = Journal::open(root)?;
    let mut book = journal.book()?;
    if change(book.account(&context.session()?.id()), &journal) {
        journal.amend(&book)?;
    }
    Ok(())
}

fn tell_person(context: &Context<'_>, verdict: &mut Verdict) -> Result<()> {
    let session = context.session()?;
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
