//! What a session answers for when it stops, in each checkout that it has worked in.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;
use std::rc::Rc;
use std::time::SystemTime;

use anyhow::{Result, ensure};

use super::call::{self, ByProject};
use super::{Context, Mode, books, pauses};
use crate::change::owed::Owed;
use crate::change::{Change, Origin, Way};
use crate::claude::EventKind;
use crate::project::Project;
use crate::report::{Undo, Verdict};
use crate::state::{Account, Book, Copies, Journal, Stray};

pub struct Work {
    pub project: Rc<Project>,
    /// When the oldest of it began; `None` where no prompt was heard.
    pub since: Option<SystemTime>,
    pub changes: Vec<Change>,
    /// What changed meanwhile by no call that was heard, and what of that the sweep holds the agent for all the same.
    pub unheard: Vec<Change>,
    pub suspect: Vec<Change>,
    /// The files that other windows have changed, and not yet answered for.
    pub of_others: Vec<String>,
    pub owed: Owed,
}

/// One checkout's book, as the look left it.
struct Looked {
    project: Rc<Project>,
    account: Account,
    of_others: Vec<String>,
}

/// Looks at each checkout. `with_book` may change its book at that moment.
pub fn gather(context: &Context<'_>, with_book: impl Fn(&mut Book, &str), verdict: &mut Verdict) -> Result<Vec<Work>> {
    let (home, id) = (&context.home.root, context.session()?.id());
    ensure!(home.checkout.is_some(), "{} is not in a git repository", home.dir.display());
    let is_on_its_own = !context.mode.runs(&[Mode::Guard]);
    if is_on_its_own && Journal::peek(home)?.book()?.accounts.get(&id).is_none_or(|own| own.prompted.is_none()) {
        let working = Some(context.working_project()).filter(|project| !pauses::covers(context, project));
        return working.into_iter().map(since_head).collect();
    }
    let mut looked = Vec::new();
    for project in books::unpaused_checkouts(context)? {
        let read = |book: &mut Book| {
            with_book(book, &id);
            let unwatched = book.sight.as_ref().map(|sight| sight.unwatched.clone()).unwrap_or_default();
            let (account, of_others) = (book.account(&id).clone(), book.owed_by_others(&id));
            (Looked { project: project.clone(), account, of_others }, unwatched)
        };
        let seen = verdict.contain("the turn's changes", |verdict| books::look(context, &project, verdict, read));
        let Some((one, unwatched)) = seen else { continue };
        unwatched.iter().for_each(|what| verdict.tell_once(format!("archhook does not watch {what}")));
        looked.push(one);
    }
    let standing = looked.iter().filter(|own| own.project.root.dir.exists());
    Ok(standing.filter_map(|own| verdict.contain("the turn's changes", |_| work_in(context, own, &looked))).collect())
}

fn work_in(context: &Context<'_>, own: &Looked, all: &[Looked]) -> Result<Work> {
    // What was done in a worktree may have been merged at home.
    let counted = if Rc::ptr_eq(&own.project, &context.home) { all } else { std::slice::from_ref(own) };
    let (mut accounts, mut copies) = (Vec::new(), Vec::new());
    for Looked { project, account, .. } in counted {
        accounts.push(account);
        copies.push(Journal::peek(&project.root)?.copies);
    }
    let owed = Owed::new(&own.project.root, &accounts, copies)?;

    let prompted = all.iter().filter_map(|looked| looked.account.prompted).max();
    let has_acted = all.iter().any(|looked| looked.account.acted >= prompted);
    let mut rest = Vec::new();
    if prompted.is_some() && matches!(context.event.kind, EventKind::Stop(_)) {
        rest = owed.changes(|origin| !is_agents(context, origin));
    }
    let (suspect, unheard) = rest.into_iter().partition(|change| is_suspect(context.mode, has_acted, change));
    Ok(Work {
        project: own.project.clone(),
        since: accounts.iter().map(|account| account.since).min(),
        changes: owed.changes(|origin| is_agents(context, origin)),
        unheard,
        suspect,
        of_others: own.of_others.clone(),
        owed,
    })
}

fn is_agents(context: &Context<'_>, origin: &Origin) -> bool {
    match (&context.event.kind, origin.way) {
        // These modes hear no tool call.
        (EventKind::Stop(_), Way::Unheard) => !context.mode.runs(&[Mode::Guard]),
        // Beside a server that is still running, a change is as likely the person's.
        (EventKind::Stop(running), Way::Background) => running.as_ref().is_none_or(|running| !running.has_shell),
        (_, Way::Doubtful) => false,
        (EventKind::Stop(_), _) => true,
        (_, way) => !matches!(way, Way::Unheard | Way::Background) && origin.agent_id == context.event.agent.id,
    }
}

/// A skill may run commands as it loads, which send no event. A named mode may not be registered for every tool.
fn is_suspect(mode: Mode, has_acted: bool, change: &Change) -> bool {
    let mut territories = change
        .origins
        .iter()
        .filter(|origin| origin.way == Way::Unheard)
        .filter_map(|origin| origin.territory.as_ref());
    territories.any(|territory| mode != Mode::Hook || !(has_acted || territory.covers(&change.path)))
}

fn since_head(project: Rc<Project>) -> Result<Work> {
    let owed = Owed::since_head(&project.root)?;
    let (changes, unheard, of_others) = (owed.changes(|_| true), Vec::new(), Vec::new());
    Ok(Work { project, since: None, changes, unheard, suspect: Vec::new(), of_others, owed })
}

impl Work {
    /// What the sweep holds the agent for.
    pub fn swept(&self) -> impl Iterator<Item = &Change> {
        self.changes.iter().chain(&self.suspect)
    }

    /// How to undo what the checks have asked to have undone, by root-relative file.
    pub fn strays(&self, asked: &[Undo], copies: &Copies) -> BTreeMap<String, Stray> {
        let changes: HashMap<&Path, &Change> = self.swept().map(|change| (&*change.target, change)).collect();
        let mut writers = BTreeMap::<&str, Vec<Origin>>::new();
        for Undo { target, origins } in asked {
            let Some(change) = changes.get(&**target) else { continue };
            let chosen = origins.iter().filter_map(|at| change.origins.get(*at).cloned());
            writers.entry(&change.path).or_default().extend(chosen);
        }
        let stray =
            |(file, writers): (&str, Vec<Origin>)| Some((file.to_owned(), self.owed.stray(file, &writers, copies)?));
        writers.into_iter().filter_map(stray).collect()
    }
}

/// The steps that show in any of the trees.
pub fn present(all: &[Work]) -> BTreeSet<String> {
    all.iter().flat_map(|work| work.owed.present()).collect()
}

/// A project nested in the session's is held to its own rules, as it is before a write.
pub fn by_project<'a, I>(context: &Context<'_>, all: &'a [Work], chosen: impl Fn(&'a Work) -> I) -> ByProject
where
    I: IntoIterator<Item = &'a Change>,
{
    let (mut grouped, mut holders) = (ByProject::new(), HashMap::new());
    for work in all {
        for change in chosen(work) {
            let folder = change.target.parent().unwrap_or(&change.target);
            let is_inside = |nested: &Rc<Project>| nested.root.dir.starts_with(&work.project.root.dir);
            let holder = || context.project_holding(folder).filter(is_inside).unwrap_or_else(|| work.project.clone());
            let project: &Rc<Project> = holders.entry(folder).or_insert_with(holder);
            call::add(&mut grouped, project.clone(), change.seen_from(&project.root));
        }
    }
    grouped
}
