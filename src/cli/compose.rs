//! `compose`

use anyhow::Result;

use super::{Exit, hook, output, stdin, targets};
use crate::checks::compose::{self, Inspection};
use crate::claude::EventName;
use crate::hook::Mode;
use crate::report::{Format, words};

const MOST_NAMED: usize = 4;

/// Check the compose file against the application, its tests and the running containers
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  archhook compose\n  archhook compose gate --format github")]
pub struct Args {
    #[arg(value_enum)]
    action: Option<Action>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Action {
    /// Say nothing when all is well, and exit 2 on an error; also works as a Stop hook
    Gate,
}

pub fn run(args: &Args) -> Result<Exit> {
    let is_gate = args.action == Some(Action::Gate);
    if is_gate && let Some(payload) = stdin::payload()? {
        return Ok(hook::answer_as(Mode::Compose, &payload, EventName::Stop));
    }
    let project = targets::here()?;
    let found = compose::inspect(&project, true)?;
    let is_text = args.format == Format::Text;
    if is_text && is_gate && found.as_ref().is_none_or(|it| it.findings.is_empty()) {
        return Ok(Exit::Fine);
    }
    if is_text && found.is_none() {
        output::line("This project has no compose file, so there is nothing to check.");
        return Ok(Exit::Fine);
    }
    let Inspection { findings, checked, unchecked } = found.unwrap_or_default();
    let checked = if (1..=MOST_NAMED).contains(&checked.len()) {
        checked.join(", ")
    } else {
        words::count(checked.len(), "compose file")
    };
    let exit = output::findings(&findings, args.format, &project.root, &checked);
    if is_text && !is_gate {
        unchecked.iter().for_each(|what| output::line(&format!("Not checked: {what}.")));
    }
    Ok(if is_gate { exit } else { Exit::Fine })
}
