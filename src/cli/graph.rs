//! `graph`

use std::path::PathBuf;

use anyhow::{Result, anyhow};

use super::{Exit, init, output};
use crate::project::Project;
use crate::report::words;
use crate::tools::graph::{self, Format};

/// Show the layers and modules, with their dependencies, violations and cycles
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  archhook graph\n  archhook graph --format html > architecture.html")]
pub struct Args {
    /// The project's folder [default: the project around the current folder]
    dir: Option<PathBuf>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Group packages by this many segments below the base package, instead of by layer
    #[arg(long, value_name = "N")]
    depth: Option<usize>,
}

pub fn run(args: &Args) -> Result<Exit> {
    let project = Project::new(init::root_at(args.dir.as_deref())?);
    let rules = project.rules().map_err(|faults| anyhow!("the rules cannot be read:\n{}", words::lines(faults, 10)))?;
    output::data(&graph::draw(&project, rules, args.depth, args.format, &output::progress)?);
    Ok(Exit::Fine)
}
