//! `log`

use std::time::Duration;

use anyhow::Result;

use super::{Exit, duration, init, output, rules, targets};
use crate::report::words;
use crate::tools::log::Log;

/// Show what was refused, asked or held in this repository, and why
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  archhook log --since 7d\n  archhook log --format json")]
pub struct Args {
    /// Only this far back, such as 2h or 7d
    #[arg(long, value_name = "DURATION", value_parser = duration::parse)]
    since: Option<Duration>,
    #[arg(long, value_enum, default_value_t)]
    format: rules::Format,
}

pub fn run(args: &Args) -> Result<Exit> {
    let log = Log::read(&targets::here()?.root, args.since)?;
    match args.format {
        rules::Format::Text => output::print(&log.text()),
        rules::Format::Json => output::data(&format!("{:#}\n", log.json())),
    }
    if log.damaged_lines > 0 {
        init::warn(&format!("{} of the log cannot be read.", words::count(log.damaged_lines, "line")));
    }
    Ok(Exit::Fine)
}
