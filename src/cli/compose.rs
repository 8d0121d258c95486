//! `compose`

use anyhow::Result;

use super::{Exit, hook, output, stdin, targets};
use crate::checks::compose;
use crate::claude::EventName;
use crate::hook::Mode;
use crate::report::Format;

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
    let findings = compose::inspect(&project, true)?;
    if args.format == Format::Text {
        if is_gate && findings.as_ref().is_none_or(Vec::is_empty) {
            return Ok(Exit::Fine);
        }
        if findings.is_none() {
            output::line("This project has no compose file, so there is nothing to check.");
            return Ok(Exit::Fine);
        }
    }
    let exit = output::findings(&findings.unwrap_or_default(), args.format, &project.root, "the compose file");
    Ok(if is_gate { exit } else { Exit::Fine })
}
