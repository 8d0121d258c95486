//! `format`

use std::path::PathBuf;

use anyhow::Result;

use super::{Exit, builds, hook, output, stdin};
use crate::claude::EventName;
use crate::hook::Mode;

/// Run the build's own formatter (Spotless or spring-javaformat) on some files only
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  archhook format\n  archhook format src/main/java/com/acme/Order.java")]
pub struct Args {
    /// Files or folders [default: what differs from HEAD, or the hook event on stdin]
    paths: Vec<PathBuf>,
}

pub fn run(args: &Args) -> Result<Exit> {
    if args.paths.is_empty()
        && let Some(payload) = stdin::payload()?
    {
        return Ok(hook::answer_as(Mode::Format, &payload, EventName::PostToolUse));
    }
    match builds::run(&args.paths, |gate, changes| {
        gate.format(&changes.iter().map(|it| it.path.clone()).collect::<Vec<_>>())
    })? {
        None => output::line("Nothing to format: no source file has changed, or the build has no formatter."),
        Some(Exit::Fine) => output::line("Formatted."),
        Some(_) => {}
    }
    Ok(Exit::Fine)
}
