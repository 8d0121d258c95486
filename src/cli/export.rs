//! `export`

use std::path::PathBuf;

use anyhow::Result;

use super::{Exit, init, output};
use crate::checks::schema;
use crate::project::Project;
use crate::report::{Finding, words};
use crate::tools::blueprint;
use crate::tools::kit;
use crate::tools::setup;
use crate::workspace::{Root, env};

/// Write the skills, agents and rules of the spec pipeline into a project, with its policy and hooks
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  archhook export . --blueprint layered --dry-run\n  \
                        archhook export ../shop --blueprint hexagonal --package com.acme.shop")]
pub struct Args {
    /// The project's folder, which need not exist yet
    dest: PathBuf,
    /// A built-in blueprint, or one under .claude/blueprints of the current project or of DEST
    #[arg(long, value_name = "ID")]
    blueprint: String,
    /// The base package [default: that of the last export, or of the @SpringBootApplication class]
    #[arg(long, value_name = "PKG")]
    package: Option<String>,
    /// A label for the provenance stamp [default: this version]
    #[arg(long = "ref", value_name = "LABEL")]
    label: Option<String>,
    /// A commit for the provenance stamp
    #[arg(long, value_name = "HEX")]
    commit: Option<String>,
    /// List the changes and write nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(args: &Args) -> Result<Exit> {
    let root = Root::at(&std::path::absolute(&args.dest)?);
    let here = Project::around(&env::project_dir().map_or_else(std::env::current_dir, Ok)?).root;
    let source = if blueprint::is_own(&here, &args.blueprint) { &here } else { &root };
    let request = kit::Request {
        blueprint: args.blueprint.clone(),
        package: args.package.clone(),
        label: args.label.clone(),
        commit: args.commit.clone(),
    };
    let mut export = match kit::prepare(&root, source, &request) {
        Ok(export) => export,
        Err(cause) => {
            output::error(&format!("archhook: {cause:#}\nNothing was written.\n"));
            return Ok(Exit::Refused);
        }
    };
    if !args.dry_run {
        export.carry_out()?;
        export.warnings.extend(follow_up(&root));
    }
    let changes = export.plan.summary();
    let kept = export.kept.iter().map(|(file, why)| format!("Kept {file} ({why})"));
    changes.iter().cloned().chain(kept).for_each(|line| output::line(&line));
    if !export.kept.is_empty() {
        output::line("To take the kit's version of a file that was kept, delete it and export again.");
    }
    export.warnings.iter().for_each(|warning| init::warn(warning));
    let (files, dest) = (words::count(changes.len(), "file"), args.dest.display());
    output::line(&match (changes.is_empty(), args.dry_run) {
        (true, _) => format!("{dest} is up to date."),
        (false, true) => format!("Dry run: {files} would change in {dest}, and nothing was written."),
        (false, false) => {
            format!("Exported {} to {dest}: {files} changed. Check it with `archhook doctor`.", args.blueprint)
        }
    });
    Ok(Exit::Fine)
}

/// What is left for the person, such as skills of their own that now need a class.
fn follow_up(root: &Root) -> Vec<String> {
    let mut warnings = Vec::new();
    if let Err(cause) = setup::refresh_editor_schema(root) {
        warnings.push(format!("Editors cannot complete the policy: {cause:#}"));
    }
    let scan = schema::scan(&Project::new(root.clone()), &[String::new()]);
    match scan.map(|scan| scan.findings.into_iter().filter(Finding::is_error).collect::<Vec<_>>()) {
        Ok(errors) if errors.is_empty() => {}
        Ok(errors) => warnings.push(format!("`archhook schema` now fails:\n{}", words::lines(&errors, 10))),
        Err(cause) => warnings.push(format!("The instruction files were not checked: {cause:#}")),
    }
    warnings
}
