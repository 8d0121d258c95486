//! `boundary-map`

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};

use super::{Exit, init, output};
use crate::project::Project;
use crate::report::words;
use crate::tools::blueprint;
use crate::tools::setup;
use crate::workspace::{RULES_FILE, Root, env, store};

/// Write a project's rules from a blueprint, replacing those it has
#[derive(clap::Args)]
#[command(after_help = "Example:\n  archhook boundary-map . --blueprint layered --package com.acme.shop")]
pub struct Args {
    /// The project's folder
    #[arg(default_value = ".")]
    dest: PathBuf,
    /// A built-in blueprint, or one under .claude/blueprints of the current project or of DEST
    #[arg(long, value_name = "ID")]
    blueprint: String,
    /// The base package [default: that of the @SpringBootApplication class]
    #[arg(long, value_name = "PKG")]
    package: Option<String>,
}

pub fn run(args: &Args) -> Result<Exit> {
    let dest = Root::at(&std::path::absolute(&args.dest)?);
    let generated = match generate(args, &dest) {
        Ok(generated) => generated,
        Err(cause) => {
            output::error(&format!("archhook: {cause:#}\nNothing was written.\n"));
            return Ok(Exit::Refused);
        }
    };
    let file = args.dest.join(RULES_FILE);
    store::write(&dest.dir.join(RULES_FILE), generated.text.as_bytes())
        .with_context(|| format!("{} cannot be written", file.display()))?;
    generated.warnings.iter().for_each(|warning| init::warn(warning));
    output::line(&format!("Wrote {} to {}", words::count(generated.count, "rule"), file.display()));
    Ok(Exit::Fine)
}

fn generate(args: &Args, dest: &Root) -> Result<blueprint::Generated> {
    // A generator project holds the blueprints and writes the rules of another.
    let here = Project::around(&env::project_dir().map_or_else(std::env::current_dir, Ok)?);
    let source = if blueprint::is_own(&here.root, &args.blueprint) { here } else { Project::new(dest.clone()) };
    let blueprint = blueprint::find(&source.root, &args.blueprint)?;
    let policy = source.policy().map_err(|faults| anyhow!(words::lines(faults, 3)))?;
    let package = args.package.clone().map_or_else(|| setup::base_package(dest), Ok)?;
    blueprint::rules(&blueprint, &package, &policy.boundary_map)
}
