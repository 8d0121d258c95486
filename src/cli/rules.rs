//! `rules`

use std::path::PathBuf;

use anyhow::Result;

use super::{Exit, output, targets};
use crate::tools::rules;

/// List the rules in force: from the rules file, ArchUnit tests and Spring Modulith
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  archhook rules\n  archhook rules src/main/java/com/acme/Order.java --format json")]
pub struct Args {
    /// Only the rules that apply to these files or folders
    paths: Vec<PathBuf>,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}

pub fn run(args: &Args) -> Result<Exit> {
    let (mut all, mut counts) = (Vec::new(), Vec::new());
    for group in targets::by_project(&args.paths)? {
        let is_whole = group.paths.iter().any(String::is_empty);
        all.extend(rules::list(&group.project, (!is_whole).then_some(&group.paths))?);
        counts.extend(group.project.stated(&[])?.and_then(|(_, stated)| stated.counts()).filter(|_| is_whole));
        for (folder, service) in group.project.own_services().filter(|_| is_whole) {
            all.extend(rules::list(service, None)?.into_iter().map(|rule| rule.below(folder)));
        }
    }
    output::line(&match args.format {
        Format::Json => serde_json::json!({"rules": all}).to_string(),
        Format::Text => [rules::text(&all)].into_iter().chain(counts).collect::<Vec<_>>().join("\n\n"),
    });
    Ok(Exit::Fine)
}
