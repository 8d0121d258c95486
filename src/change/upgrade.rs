//! Carries a turn that version 1 stored over into the book.

use std::collections::BTreeSet;

use anyhow::Result;

use super::look::{self, Between};
use super::status::is_under;
use super::{Origin, Way};
use crate::policy::Territory;
use crate::project::Project;
use crate::state::version1::{self, OldTurn};
use crate::state::{Account, Act, Book, Copies, Journal, Reach, Revision, Room, Session};
use crate::workspace::Root;

/// `goes_on` is false at a prompt, which for version 1 ended all but the tests that were put off.
pub fn carry_over(session: &Session, home: &Project, goes_on: bool) -> Result<()> {
    if !goes_on && Journal::peek(&home.root)?.is_new() {
        forget_secrets(home)?;
    }
    let Some(_lock) = version1::lock_if_stored(session)? else { return Ok(()) };
    let carry_all =
        || version1::read(session)?.into_iter().try_for_each(|turn| carry(session, &home.root, turn, goes_on));
    let carried = carry_all();
    // What cannot be read now never will be.
    version1::remove(session);
    carried
}

/// Version 1 kept a copy of every dirty file, also in sessions that will never be resumed.
fn forget_secrets(home: &Project) -> Result<()> {
    for OldTurn { sight, copies, .. } in
        Session::all(&home.root)?.iter().filter_map(|it| version1::read(it).ok()).flatten()
    {
        let private =
            sight.dirty.iter().filter(|(file, _)| look::room(home, file, is_under(&sight.ignored, file)) == Room::None);
        private.filter_map(|(_, version)| version.digest()).for_each(|digest| copies.remove(digest));
    }
    Ok(())
}

fn carry(session: &Session, home: &Root, turn: OldTurn, goes_on: bool) -> Result<()> {
    let Some(root) = home.twin_at(&turn.root).filter(|root| root.dir.is_dir()) else { return Ok(()) };
    if root.dir != home.dir {
        session.update_worktrees(|worktrees| worktrees.insert(root.dir.clone()))?;
    }
    let project = Project::enforcing(root);
    let (untested, strays, old_copies) = (turn.untested.clone(), turn.strays.clone(), turn.copies.clone());
    let private = turn.sight.ignored.clone();
    let copies = Journal::peek(&project.root)?.copies;
    let mut account = replay(session, &project, turn, goes_on)?;
    for file in untested {
        let now = Revision::of_file(&project.root.dir.join(&file), None, &Copies::none(), Room::None);
        if !account.steps.contains_key(&file) {
            account.add(&file, Revision::unknown(), now, &Origin { agent_id: None, territory: None, way: Way::Tool });
        }
    }
    account.strays = strays;
    look::look(&project, &Between::Turns(None), |book| {
        for (file, revision) in account.versions() {
            let content = revision.digest().and_then(|digest| old_copies.read(digest));
            content.map(|content| copies.keep(&content, look::room(&project, file, is_under(&private, file))));
        }
        book.accounts.insert(session.id(), account);
    })
}

/// A look from the old prompt to now, with each shell that ran as an act that has lasted all the while.
fn replay(session: &Session, project: &Project, turn: OldTurn, goes_on: bool) -> Result<Account> {
    let (id, prompted) = (session.id(), turn.sight.taken);
    let mut book = Book { sight: Some(turn.sight), ..Book::default() };
    book.account(&id).prompted = Some(prompted);
    if !goes_on {
        return Ok(book.account(&id).clone());
    }
    for (agent_id, territory) in turn.runners {
        book.account(&id).acted = Some(prompted);
        let act = Act::new("", &id, Origin { agent_id, territory, way: Way::Command }, BTreeSet::new());
        book.acts.push(Act { reach: Reach::Script, ..act });
    }
    let territory = Territory::of(&session.phases()?.standing(None), project.policy_in_force());
    let unheard = Origin { agent_id: None, territory, way: Way::Unheard };
    look::advance(project, &Between::Calls { session: &id, origin: &unheard }, &turn.copies, &mut book, Vec::new())?;
    let mut account = book.account(&id).clone();
    for (file, steps) in account.steps.clone() {
        let Some(step) = steps.last() else { continue };
        if version1::was_admitted(session, &project.root.dir.join(&file), &step.after, prompted) {
            account.steps.remove(&file);
            let by_tool = Origin { agent_id: None, territory: None, way: Way::Tool };
            account.add(&file, step.before.clone(), step.after.clone(), &by_tool);
            account.acted = Some(prompted);
        }
    }
    Ok(account)
}
