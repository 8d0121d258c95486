//! `check`

use std::path::PathBuf;

use anyhow::Result;

use super::{Exit, hook, output, stdin, targets};
use crate::checks::boundaries::scan::{self, Scan};
use crate::claude::EventName;
use crate::hook::Mode;
use crate::report::{Format, words};

/// Check source files against the boundary rules
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  archhook check .\n  archhook check src/main --format sarif > archhook.sarif")]
pub struct Args {
    /// Files or folders [default: the whole project, or the hook event on stdin]
    paths: Vec<PathBuf>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Also list the violations that the baseline accepts, as warnings
    #[arg(long)]
    accepted: bool,
}

pub fn run(args: &Args) -> Result<Exit> {
    if args.paths.is_empty()
        && !args.accepted
        && let Some(payload) = stdin::payload()?
    {
        return Ok(hook::answer_as(Mode::Check, &payload, EventName::PostToolUse));
    }
    let groups = targets::by_project(&args.paths)?;
    let mut all = Scan::default();
    for group in &groups {
        let scan = scan::scan(&group.project, &group.paths)?;
        all.findings.extend(scan.findings);
        all.accepted.extend(scan.accepted);
        all.files += scan.files;
        all.incomplete |= scan.incomplete;
    }
    let mut checked = words::count(all.files, "file");
    if args.accepted {
        all.findings.extend(all.accepted);
    } else if !all.accepted.is_empty() {
        checked += &format!(" ({} in the baseline)", words::count(all.accepted.len(), "violation"));
    }
    let exit = output::findings(&all.findings, args.format, &groups[0].project.root, &checked);
    Ok(if all.incomplete { Exit::CouldNotRun } else { exit })
}
