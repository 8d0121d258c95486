//! Tells the model of the warnings that a command has earned, which only its result shows.

use anyhow::Result;

use crate::change::owed::Owed;
use crate::change::{Origin, Way};
use crate::checks::schema::{self, FileRole};
use crate::hook::Context;
use crate::project::Project;
use crate::report::Verdict;
use crate::state::{Account, Journal, Progress, Step};

fn is_by_command(origin: &Origin) -> bool {
    matches!(origin.way, Way::Command | Way::Script)
}

/// The part of `account` in which a command was the last to write one of the client's files. Mostly there is none.
pub fn due(project: &Project, account: &Account) -> Option<Account> {
    let is_due = |file: &str, steps: &[Step]| {
        let last = steps.last().filter(|step| step.progress == Progress::Owed);
        last.and_then(|step| account.origins.get(step.origin)).is_some_and(is_by_command)
            && FileRole::of(project, file).is_some()
    };
    let due = account.steps.iter().filter(|(file, steps)| is_due(file, steps));
    let steps: Vec<_> = due.map(|(file, steps)| (file.clone(), steps.clone())).collect();
    (!steps.is_empty()).then(|| {
        let mut part = account.clone();
        part.steps = steps.into_iter().collect();
        part
    })
}

pub fn give(context: &Context<'_>, project: &Project, mut due: Account, verdict: &mut Verdict) -> Result<()> {
    let session = context.session()?;
    let is_news = |file: &str, what: &str| session.is_news(&format!("advice {file} {what}")).unwrap_or(false);
    // Each later command would otherwise pay for judging the same content.
    due.steps.retain(|file, steps| steps.last().and_then(|it| it.after.digest()).is_some_and(|it| is_news(file, it)));
    if due.steps.is_empty() {
        return Ok(());
    }
    let owed = Owed::new(&project.root, &[&due], vec![Journal::peek(&project.root)?.copies])?;
    // A file that cannot be judged is told at Stop.
    let changes = owed.changes(is_by_command);
    let found = changes.iter().flat_map(|change| schema::new_findings(project, change).unwrap_or_default());
    let warnings: Vec<_> = found.filter(|it| !it.is_error() && is_news(&it.path, &it.message)).collect();
    if !warnings.is_empty() {
        verdict.tell_model(schema::advice(&warnings));
    }
    Ok(())
}
