//! `uninstall`

use std::path::PathBuf;

use anyhow::Result;

use super::{Exit, init, output};
use crate::project::Project;
use crate::tools::setup;

/// Take archhook's registrations out of a project; its rules and policy stay. For an hour without hooks, use `pause`
#[derive(clap::Args)]
#[command(after_help = "Example:\n  archhook uninstall --dry-run")]
pub struct Args {
    /// The project's folder [default: the project around the current folder]
    dir: Option<PathBuf>,
    /// Show the changes as a diff and write nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(args: &Args) -> Result<Exit> {
    let root = match &args.dir {
        Some(dir) => init::root_at(Some(dir))?,
        None => Project::around(&std::env::current_dir()?).root,
    };
    let (plan, left) = setup::uninstall(&root)?;
    if args.dry_run {
        init::show(&plan);
    } else {
        plan.carry_out(|| Ok(()))?;
        init::report(&plan);
    }
    left.iter().for_each(|note| output::line(note));
    if !args.dry_run && root.is_set_up() {
        output::line("The rules and the policy stay, and `archhook check` still reads them.");
    }
    Ok(Exit::Fine)
}
