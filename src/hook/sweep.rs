//! Runs the checks that judge a write on all that is in the tree, however it got there.

use std::time::SystemTime;

use super::table::{self, When};
use super::work::{self, Work};
use super::{Context, books, call, grants, hold};
use crate::checks::Action;
use crate::report::{Refusal, Undo, Verdict};
use crate::state::{Account, Copies};

const HOW_TO_UNDO: &str = "\nTo undo yours, run `archhook guard restore [PATH...]`: it takes out these changes alone, \
                           and keeps a copy. Do not use git checkout or git restore for this. The person may have \
                           saved while your command ran: leave alone whatever you did not change, and say so.";

/// Runs the sweep's checks, and returns what they ask to have undone.
pub fn run(context: &Context<'_>, all: &[Work], verdict: &mut Verdict) -> Vec<Undo> {
    let (home, changes) = (context.working_project(), work::by_project(context, all, Work::swept));
    let scenes = call::scenes(&home, Action::Swept, &changes);
    table::rows(context.mode, When::Sweep).for_each(|row| row.run(&scenes, verdict));
    grants::honour(context, verdict);
    verdict.refusals.iter_mut().flat_map(|refusal| std::mem::take(&mut refusal.undo)).collect()
}

/// Holds the agent for what they find, and remembers that for `guard restore`.
pub fn hold(context: &Context<'_>, all: &[Work], verdict: &mut Verdict) {
    hold::during(context, "sweep", verdict, |verdict| {
        let undo = run(context, all, verdict);
        if let Some(Refusal { reason, .. }) = verdict.refusals.last_mut() {
            *reason += if undo.is_empty() { "" } else { HOW_TO_UNDO };
        }
        for work in all.iter().filter(|_| !undo.is_empty()) {
            let remember = |account: &mut Account, copies: &Copies| {
                (account.strays, account.reported) = (work.strays(&undo, copies), Some(SystemTime::now()));
                true
            };
            verdict.contain("what `guard restore` would undo", |_| books::amend(context, &work.project, remember));
        }
    });
}

/// Who made a change decides who is held for it, not whether it is looked at.
pub fn tell_unheard(context: &Context<'_>, all: &[Work], verdict: &mut Verdict) {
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
