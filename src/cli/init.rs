//! `init`

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::Exit;
use super::output::{self, GREEN, YELLOW, paint};
use crate::tools::setup::{self, Options, Plan};
use crate::workspace::{RULES_FILE, Root};

/// Set a project up: write its rules, register the hook, and prove that it refuses
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  archhook init\n  archhook init --blueprint hexagonal-single-module --dry-run")]
pub struct Args {
    /// The project's folder [default: the project around the current folder]
    dir: Option<PathBuf>,
    /// Take the rules from a blueprint instead of inferring them; `archhook blueprints` lists them
    #[arg(long, value_name = "ID")]
    blueprint: Option<String>,
    /// The base package for a blueprint [default: that of the @SpringBootApplication class]
    #[arg(long, value_name = "PKG")]
    package: Option<String>,
    /// Register this binary's own path, for you alone, in settings.local.json
    #[arg(long)]
    local: bool,
    /// Refuse tool calls when archhook cannot be run
    #[arg(long)]
    fail_closed: bool,
    /// Show the changes as a diff and write nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(args: &Args) -> Result<Exit> {
    let root = setup::root_for(&root_at(args.dir.as_deref())?.dir);
    let options = Options {
        blueprint: args.blueprint.clone(),
        package: args.package.clone(),
        local: args.local,
        fail_closed: args.fail_closed,
        ..Options::default()
    };
    let mut setup = setup::prepare(&root, &options, &output::progress)?;
    if args.dry_run {
        show(&setup.plan);
    } else {
        let refused = setup.carry_out()?;
        report(&setup.plan);
        match refused {
            Some(write) => output::line(&format!(
                "{} the hook refused a sample write that breaks `{}`.",
                paint(GREEN, "Proved:"),
                write.rule
            )),
            None if setup.has_bans() => setup
                .warnings
                .push("Not proved: no new file could be made up that the rules select and refuse.".to_owned()),
            None => setup.warnings.push(format!(
                "No rule forbids anything yet. Add one to {RULES_FILE}, or choose from `archhook blueprints`."
            )),
        }
    }
    setup.notes.iter().for_each(|note| output::line(note));
    if !setup.summary.is_empty() {
        output::line(&format!("\n{}", setup.summary.trim_end()));
    }
    setup.warnings.iter().for_each(|warning| warn(warning));
    Ok(Exit::Fine)
}

pub(super) fn root_at(dir: Option<&Path>) -> Result<Root> {
    let Some(dir) = dir else { return Ok(setup::project_root(&std::env::current_dir()?)) };
    ensure!(dir.is_dir(), "{} is not a folder", dir.display());
    Ok(Root::at(dir))
}

pub(super) fn warn(warning: &str) {
    output::error(&format!("{} {warning}\n", paint(YELLOW, "warning:")));
}

pub(super) fn show(plan: &Plan) {
    output::data(&plan.diff());
    output::line(if plan.is_empty() { "Nothing to change." } else { "Dry run: nothing was written." });
}

pub(super) fn report(plan: &Plan) {
    if plan.is_empty() {
        output::line(&format!("Nothing to change in {}.", plan.root.dir.display()));
    } else {
        output::line(&format!("In {}:\n  {}", plan.root.dir.display(), plan.summary().join("\n  ")));
    }
}
