//! Turns the books over at a prompt, and opens them for each checkout that a session enters.

use std::rc::Rc;

use anyhow::Result;

use super::{Context, Mode, pauses, phases};
use crate::change::look::{self, Between};
use crate::change::{Way, upgrade};
use crate::claude::{EventKind, Tool};
use crate::project::Project;
use crate::report::Verdict;
use crate::state::{self, Account, Book, Copies, Journal, Memo, Progress};

/// No session has this id.
const CLEARED: &str = "/clear";

/// Before anything is judged.
pub fn catch_up(context: &Context<'_>, verdict: &mut Verdict) {
    let kind = &context.event.kind;
    let is_prompt = matches!(kind, EventKind::Prompt(_));
    if kind.call().is_none_or(|call| !matches!(call.tool, Tool::Read(_) | Tool::Other)) {
        let carry_over = || upgrade::carry_over(&context.session()?, &context.home, !is_prompt);
        verdict.contain("the turn that an older archhook began", |_| carry_over());
    }
    if !context.mode.runs(&[Mode::Guard, Mode::Audit]) {
        return;
    }
    verdict.contain("the turn's changes", |verdict| match kind {
        EventKind::Prompt(_) => on_prompt(context),
        EventKind::Message => on_message(context, verdict),
        EventKind::SessionEnd if context.event.detail.cause.as_deref() == Some("clear") => on_clear(context),
        _ => Ok(()),
    });
}

fn on_prompt(context: &Context<'_>) -> Result<()> {
    let (session, working) = (context.session()?, context.working_project());
    let (id, hears_calls) = (session.id(), context.mode == Mode::Hook);
    session.start_turn(&context.home.root)?;
    enter(context, &working)?;
    for project in checkouts(context)? {
        let is_settled = look::look(&project, &Between::Turns(hears_calls.then_some(&id)), |book| {
            if !book.accounts.contains_key(&id) {
                book.hand_over(CLEARED, &id);
            }
            book.end_acts(&id, None);
            book.account(&id).prompted = Some(context.started);
            // A named mode may have held the agent for what it could not hear.
            book.turn_over(&id, |step| hears_calls || step.progress == Progress::Owed)
        })?;
        if is_settled && ![&working, &context.home].iter().any(|used| Rc::ptr_eq(used, &project)) {
            session.update_worktrees(|worktrees| worktrees.remove(&project.root.dir))?;
        }
    }
    state::prune(&session.shared);
    Ok(working.keep_last_good()?)
}

/// A session may get nothing but messages, and what a Stop has settled must not pile up in it.
fn on_message(context: &Context<'_>, verdict: &mut Verdict) -> Result<()> {
    let id = context.session()?.id();
    look(context, &context.home, verdict, |book| {
        // It may say that a command in the background has ended.
        book.acts.retain(|act| act.session != id || act.origin.way != Way::Background);
        book.turn_over(&id, |_| false);
    })
}

/// What an interrupted turn still owes goes to the session that follows.
fn on_clear(context: &Context<'_>) -> Result<()> {
    let id = context.session()?.id();
    look::look(&context.home, &Between::Turns(Some(&id)), |book| {
        book.accounts.remove(CLEARED);
        book.hand_over(&id, CLEARED);
    })
}

/// The session's project in each checkout that it has worked in, its home last.
pub fn checkouts(context: &Context<'_>) -> Result<Vec<Rc<Project>>> {
    let worktrees = context.session()?.worktrees()?;
    let twins = worktrees.iter().filter_map(|dir| context.home.root.twin_at(dir));
    Ok(twins.map(|root| context.project_at(root)).chain([context.home.clone()]).collect())
}

/// What is owed in a paused one waits for the first Stop after the pause.
pub fn unpaused_checkouts(context: &Context<'_>) -> Result<Vec<Rc<Project>>> {
    Ok(checkouts(context)?.into_iter().filter(|project| !pauses::covers(context, project)).collect())
}

/// A look in the middle of this session's turn. `then` may use the book before it is stored.
pub fn look<R>(
    context: &Context<'_>,
    project: &Project,
    verdict: &mut Verdict,
    then: impl FnOnce(&mut Book) -> R,
) -> Result<R> {
    let (session, unheard) = (context.session()?.id(), phases::unheard(context, verdict));
    look::look(project, &Between::Calls { session: &session, origin: &unheard }, then)
}

/// Changes the session's account without a look. `change` says whether it changed anything.
pub fn amend(
    context: &Context<'_>,
    project: &Project,
    change: impl FnOnce(&mut Account, &Copies) -> bool,
) -> Result<()> {
    let journal = Journal::open(&project.root)?;
    let mut book = journal.book()?;
    if change(book.account(&context.session()?.id()), &journal.copies) {
        journal.amend(&book)?;
    }
    Ok(())
}

/// The home checkout has had its look at the prompt. Any other gets one before the session first writes there.
pub fn enter(context: &Context<'_>, project: &Rc<Project>) -> Result<()> {
    if Rc::ptr_eq(project, &context.home) {
        return Ok(());
    }
    let session = context.session()?;
    if !session.worktrees()?.contains(&project.root.dir) {
        look::look(project, &Between::Turns(None), |book| book.turn_over(&session.id(), |_| true))?;
        session.update_worktrees(|worktrees| worktrees.insert(project.root.dir.clone()))?;
    }
    Ok(())
}

/// A worktree that was not there when the call began is the call's own, with all that is in it.
pub fn enter_new(context: &Context<'_>, project: &Rc<Project>) -> Result<()> {
    let is_other = !Rc::ptr_eq(project, &context.home);
    if is_other && context.session()?.update_worktrees(|worktrees| worktrees.insert(project.root.dir.clone()))? {
        Journal::open(&project.root)?.note(&[Memo::Born])?;
    }
    Ok(())
}
