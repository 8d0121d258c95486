//! Asks before a git command destroys what the agent did not write.

use anyhow::Result;

use super::{Context, books};
use crate::change::discard::Discarding;
use crate::checks::git_safety::DISCARD;
use crate::claude::{EventKind, Tool};
use crate::policy::levels::Level;
use crate::report::{Subject, Verdict, words};
use crate::shell::GitRisk;
use crate::workspace::Checkout;

const MOST_NAMED: usize = 8;

pub fn on_event(context: &Context<'_>, verdict: &mut Verdict) -> Result<()> {
    let EventKind::BeforeTool(call) = &context.event.kind else { return Ok(()) };
    let (Tool::Bash(command), true) = (&call.tool, verdict.refusals.is_empty()) else { return Ok(()) };
    let mut lost = Vec::new();
    for (dir, risk) in context.effects(command).iter().flat_map(|effects| &effects.git_risks) {
        let (GitRisk::Discard(discard), Some(project)) = (risk, context.twin_holding(dir)) else { continue };
        // In a submodule, or a clone that lies in the project, it is another repository's command.
        let Some(checkout) = Checkout::all_holding(dir).next().filter(|it| Some(it) == project.root.checkout.as_ref())
        else {
            continue;
        };
        if context.home.policy_in_force().levels.git_discard == Level::Off {
            return Ok(());
        }
        let session = context.session()?;
        books::enter(context, &project)?;
        let account = books::look(context, &project, verdict, |book| book.account(&session.id()).clone())?;
        let session_began = session.began().unwrap_or(context.started);
        lost.extend(
            Discarding { root: &project.root, top: &checkout.top, dir, account: &account, session_began }
                .losses(discard)?,
        );
    }
    lost.sort_unstable();
    lost.dedup();
    if !lost.is_empty() {
        let subjects = lost.iter().map(|it| Subject::new(DISCARD.code()).in_file(it)).take(MOST_NAMED).collect();
        let listed = words::lines(&lost, MOST_NAMED).replace('\n', ", ");
        let message = format!("this would destroy work that the agent did not write in this session: {listed}.");
        DISCARD.apply(&context.home.policy_in_force().levels, subjects, &message, verdict);
    }
    Ok(())
}
