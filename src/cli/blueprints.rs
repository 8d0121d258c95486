//! `blueprints`

use anyhow::{Result, anyhow};

use super::output::{self, BOLD, paint};
use super::{Exit, init};
use crate::project::Project;
use crate::report::words;
use crate::tools::blueprint;
use crate::tools::setup;

const EXAMPLE_PACKAGE: &str = "com.example";

/// List the architectures that rules can be made from, or explain one
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  archhook blueprints\n  archhook blueprints hexagonal-single-module")]
pub struct Args {
    /// The blueprint to explain and validate
    id: Option<String>,
    /// Print a commented blueprint to start your own from
    #[arg(long, conflicts_with = "id")]
    template: bool,
}

pub fn run(args: &Args) -> Result<Exit> {
    if args.template {
        output::data(blueprint::TEMPLATE);
        return Ok(Exit::Fine);
    }
    let project = Project::around(&std::env::current_dir()?);
    match &args.id {
        Some(id) => explain(&project, id),
        None => Ok(list(&project)),
    }
}

fn list(project: &Project) -> Exit {
    let ids = blueprint::ids(&project.root);
    let width = ids.iter().map(|id| id.chars().count()).max().unwrap_or_default();
    for id in &ids {
        let name = blueprint::find(&project.root, id).map_or_else(|_| "cannot be read".to_owned(), |found| found.name);
        let origin = if blueprint::is_own(&project.root, id) { " (this project's)" } else { "" };
        output::line(&format!("{}  {name}{origin}", paint(BOLD, &format!("{id:width$}"))));
    }
    output::line("\nExplain one with `archhook blueprints ID`; apply it with `archhook init --blueprint ID`.");
    Exit::Fine
}

fn explain(project: &Project, id: &str) -> Result<Exit> {
    let blueprint = blueprint::find(&project.root, id)?;
    output::line(&format!("{}\n{}", paint(BOLD, &blueprint.name), blueprint.description.trim()));
    for (heading, items) in [("Choose it when", &blueprint.when_to_choose), ("Trade-offs", &blueprint.trade_offs)] {
        if !items.is_empty() {
            output::line(&format!("\n{}\n  - {}", paint(BOLD, heading), items.join("\n  - ")));
        }
    }
    let package = setup::base_package(&project.root).unwrap_or_else(|_| EXAMPLE_PACKAGE.to_owned());
    let policy = project.policy().map_err(|faults| anyhow!(words::lines(faults, 3)))?;
    match blueprint::rules(&blueprint, &package, &policy.boundary_map) {
        Ok(generated) => {
            output::print(&format!("\n{}\n{}", paint(BOLD, "Rules"), generated.text));
            generated.warnings.iter().for_each(|warning| init::warn(warning));
            Ok(Exit::Fine)
        }
        Err(cause) => {
            output::error(&format!("archhook: {cause:#}\n"));
            Ok(Exit::Refused)
        }
    }
}
