//! `export`

use std::path::{Path, PathBuf};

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
#[command(after_help = "Examples:\n  archhook export . --dry-run\n  \
                        archhook export ../shop --blueprint hexagonal --package com.acme.shop")]
pub struct Args {
    /// The project's folder, which need not exist yet
    dest: PathBuf,
    /// A built-in blueprint, or one under .claude/blueprints of the current project or of DEST [default: keep the
    /// project's own rules, or infer them]
    #[arg(long, value_name = "ID")]
    blueprint: Option<String>,
    /// The base package for a blueprint [default: that of the last export, or of the @SpringBootApplication class]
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
    let named = Root::at(&std::path::absolute(&args.dest)?).dir;
    let root = setup::root_for(&named);
    let dest = if root.dir == named { &args.dest } else { &root.dir };
    if root.dir != named {
        output::line(&format!("{} shares the rules of {}, so the kit goes there.", named.display(), dest.display()));
    }
    let request = kit::Request {
        blueprint: args.blueprint.clone(),
        package: args.package.clone(),
        label: args.label.clone(),
        commit: args.commit.clone(),
    };
    let source = blueprint_source(&root, args.blueprint.as_deref())?;
    let done = format!("Exported {}", args.blueprint.as_deref().unwrap_or("the kit"));
    finish(kit::prepare(&root, &source, &request, &output::progress), dest, args.dry_run, &done)
}

/// The project whose own blueprints count: the current one if it has this one, else `dest`.
pub(super) fn blueprint_source(dest: &Root, id: Option<&str>) -> Result<Root> {
    let here = Project::around(&env::project_dir().map_or_else(std::env::current_dir, Ok)?).root;
    Ok(if id.is_some_and(|id| blueprint::is_own(&here, id)) { here } else { dest.clone() })
}

/// Carries `prepared` out and reports it. `done` starts the last line.
pub(super) fn finish(prepared: Result<kit::Export>, dest: &Path, dry_run: bool, done: &str) -> Result<Exit> {
    let mut export = match prepared {
        Ok(export) => export,
        Err(cause) => {
            output::error(&format!("archhook: {cause:#}\nNothing was written.\n"));
            return Ok(Exit::Refused);
        }
    };
    if !dry_run {
        export.carry_out()?;
        export.warnings.extend(follow_up(&export.plan.root));
    }
    let changes = export.plan.summary();
    let kept = export.kept.iter().map(|(file, why)| format!("Kept {file} ({why})"));
    changes.iter().cloned().chain(kept).for_each(|line| output::line(&line));
    if !export.kept.is_empty() {
        output::line("To take the kit's version of a file that was kept, delete it and export again.");
    }
    export.notes.iter().for_each(|note| output::line(note));
    export.warnings.iter().for_each(|warning| init::warn(warning));
    let (files, dest) = (words::count(changes.len(), "file"), dest.display());
    output::line(&match (changes.is_empty(), dry_run) {
        (true, _) => format!("{dest} is up to date."),
        (false, true) => format!("Dry run: {files} would change in {dest}, and nothing was written."),
        (false, false) => {
            format!("{done} to {dest}: {files} changed. Check it with `archhook doctor`.")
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
    match scan.map(|scan| scan.findings.into_iter().filter(Finding::is_error).partition(kit::inherited::excuser(root)))
    {
        Ok::<(Vec<_>, Vec<_>), _>((old, errors)) => {
            let lists =
                [("These were faulty before, and only warn until edited", old), ("`archhook schema` fails", errors)];
            let told = lists.iter().filter(|(_, list)| !list.is_empty());
            warnings.extend(told.map(|(heading, list)| format!("{heading}:\n{}", words::lines(list, 10))));
        }
        Err(cause) => warnings.push(format!("The instruction files were not checked: {cause:#}")),
    }
    warnings
}
