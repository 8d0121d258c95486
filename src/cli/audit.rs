//! `audit`

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, bail};

use super::{Exit, hook, init, output, stdin};
use crate::claude::EventName;
use crate::hook::Mode;
use crate::project::Project;
use crate::report::words;
use crate::tools::audit::{self, Trail, genesis};
use crate::workspace::Root;

/// Keep a trail of what each skill or agent run did and spent
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  archhook audit enable\n  archhook audit summary")]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Switch the trail on; deleting its folder switches it off
    Enable,
    /// Show the latest runs, the spend of each piece, and the rules that refuse most
    Summary,
    /// Fill GENESIS.md with what the session's latest /init-project took
    Genesis { project: PathBuf, session_id: String },
    #[command(external_subcommand)]
    Phase(Vec<String>),
}

/// For a registration of its own: the phase, and the event that it is made for.
const PHASES: [(&str, EventName); 12] = [
    ("prompt", EventName::UserPromptSubmit),
    ("call", EventName::PreToolUse),
    ("ask", EventName::PreToolUse),
    ("answer", EventName::PostToolUse),
    ("file", EventName::PostToolUse),
    ("fail", EventName::PostToolUseFailure),
    ("stopfail", EventName::StopFailure),
    ("perm", EventName::PermissionRequest),
    ("agent", EventName::SubagentStop),
    ("compact", EventName::PreCompact),
    ("flush", EventName::Stop),
    ("close", EventName::SessionEnd),
];

pub fn run(args: &Args) -> Result<Exit> {
    match &args.action {
        Some(Action::Enable) => {
            let folder = Trail::enable(&init::root_at(None)?)?;
            output::line(&format!("The trail is on. Its reports go to {}.", folder.display()));
        }
        Some(Action::Summary) => match Trail::of(&init::root_at(None)?) {
            Some(trail) => output::print(&audit::summary(&trail)?),
            None => output::line("The trail is off. `archhook audit enable` switches it on."),
        },
        Some(Action::Genesis { project, session_id }) => {
            let project = Project::new(Root::at(project));
            let policy = project.policy().map_err(|faults| anyhow!("{}", words::lines(faults, 10)))?;
            let file = genesis::fill(&project.root, &policy.audit.genesis, session_id)?;
            output::line(&format!("Filled {}.", file.display()));
        }
        Some(Action::Phase(words)) => return phase(&words[0]),
        None => return phase("flush"),
    }
    Ok(Exit::Fine)
}

fn phase(name: &str) -> Result<Exit> {
    let known = PHASES.iter().find(|(known, _)| *known == name);
    let (_, event) = known.with_context(|| format!("`audit {name}` is unknown: see `archhook audit --help`"))?;
    let Some(payload) = stdin::payload()? else {
        bail!("`audit {name}` is a hook, and needs an event on stdin: see `archhook audit --help`");
    };
    Ok(hook::answer_as(Mode::Audit, &payload, *event))
}
