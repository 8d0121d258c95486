//! Turns the books over at a prompt, and opens them for each checkout that a session enters.

use std::rc::Rc;

use anyhow::Result;

use super::{Context, Mode, phases};
use crate::change::look::{self, Between};
use crate::change::upgrade;
use crate::claude::{EventKind, Tool};
use crate::project::Project;
use crate::report::Verdict;
use crate::state::{self, Account, Book, Copies, Journal};

/// Before anything is judged.
pub fn catch_up(context: &Context<'_>, verdict: &mut Verdict) {
    let kind = &context.event.kind;
    let is_prompt = matches!(kind, EventKind::Prompt(_));
    if kind.call().is_none_or(|call| !matches!(call.tool, Tool::Read(_) | Tool::Other)) {
        let carry_over = || upgrade::carry_over(&context.session()?, &context.home, !is_prompt);
        verdict.contain("the turn that an older archhook began", |_| carry_over());
    }
    if (is_prompt || matches!(kind, EventKind::Message)) && context.mode.runs(&[Mode::Guard, Mode::Audit]) {
        verdict.contain("the turn's changes", |_| turn_over(context, is_prompt));
    }
}

fn turn_over(context: &Context<'_>, is_prompt: bool) -> Result<()> {
    let session = context.session()?;
    if is_prompt {
        session.start_turn(&context.home.root)?;
    }
    let working = context.working_project();
    enter(context, &working)?;
    for project in checkouts(context)? {
        let between = if is_prompt { Between::Turns } else { Between::Messages };
        let is_settled = look::look(&project, &between, |book| {
            if is_prompt {
                book.end_acts(&session.id(), None, true);
                book.account(&session.id()).prompted = Some(context.started);
            }
            book.turn_over(&session.id(), context.mode != Mode::Hook)
        })?;
        if is_settled && is_prompt && ![&working, &context.home].iter().any(|used| Rc::ptr_eq(used, &project)) {
            session.update_worktrees(|worktrees| worktrees.remove(&project.root.dir))?;
        }
    }
    state::prune(&session.shared);
    Ok(working.keep_last_good()?)
}

/// The session's project in each checkout that it has worked in, its home last.
pub fn checkouts(context: &Context<'_>) -> Result<Vec<Rc<Project>>> {
    let worktrees = context.session()?.worktrees()?;
    let twins = worktrees.iter().filter_map(|dir| context.home.root.twin_at(dir));
    Ok(twins.map(|root| context.project_at(root)).chain([context.home.clone()]).collect())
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
        look::look(project, &Between::Messages, |book| book.turn_over(&session.id(), false))?;
        session.update_worktrees(|worktrees| worktrees.insert(project.root.dir.clone()))?;
    }
    Ok(())
}
