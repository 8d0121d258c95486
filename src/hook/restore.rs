//! `guard restore`: what the sweep would say now, or last said, is undone.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, ensure};

use super::work::{self, Work};
use super::{Context, Mode, sweep};
use crate::change::restore::{self, Undone};
use crate::change::upgrade;
use crate::claude::sample::Sample;
use crate::claude::{Event, EventName};
use crate::report::Verdict;
use crate::state::{Account, Journal, Session, Stray};
use crate::workspace::Root;

/// What became of each stray file of `session` whose absolute path `is_chosen`.
pub fn restore(
    root: &Root,
    session: &Session,
    is_chosen: impl Fn(&Path) -> bool,
) -> Result<Vec<(String, Result<Undone>)>> {
    let event = Event::parse(&Sample::new(EventName::Stop, &root.dir).in_session(&session.id()).payload(), None)?;
    let home = session.home().and_then(|home| root.twin_at(&home)).unwrap_or_else(|| root.clone());
    let context = Context::in_project(&event, Mode::Hook, home, root.dir.clone());
    upgrade::carry_over(session, &context.home, true)?;
    let mut verdict = Verdict::default();
    let all = work::gather(&context, |_, _| {}, &mut verdict)?;
    ensure!(verdict.unchecked.is_empty(), "{}", verdict.unchecked.join("\n"));
    let asked = sweep::run(&context, &all, &mut verdict);
    let mut outcomes = Vec::new();
    for work @ Work { project, .. } in &all {
        let journal = Journal::open(&project.root)?;
        let mut book = journal.book()?;
        let mut strays = as_reported(work.strays(&asked, &journal.copies), book.account(&session.id()));
        strays.retain(|file, _| is_chosen(&project.root.dir.join(file)));
        outcomes.extend(restore::undo_all(project, &work.owed, strays, session, &journal.copies, &mut book)?);
        journal.amend(&book)?;
    }
    Ok(outcomes)
}

/// A file that was reported is undone only as it was then. With nothing stray now, the last report stands.
fn as_reported(mut live: BTreeMap<String, Stray>, account: &Account) -> BTreeMap<String, Stray> {
    if live.is_empty() || account.reported >= Some(account.since) {
        live.extend(account.strays.clone());
    }
    live
}
