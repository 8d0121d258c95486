//! `pause` and `resume`

use std::time::Duration;

use anyhow::{Result, ensure};

use super::{Exit, duration, output, targets};
use crate::report::words;
use crate::state::pause;

const LONGEST: Duration = Duration::from_hours(7 * 24);

/// Switch the hooks off for a while, for you alone and in this checkout; `check` and CI are not affected
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  archhook pause\n  archhook pause 15m")]
pub struct Args {
    /// Such as 90s, 30m or 1h; a week at most
    #[arg(default_value = "1h", value_parser = duration::parse)]
    duration: Duration,
}

pub fn run(args: &Args) -> Result<Exit> {
    let root = targets::here()?.root;
    ensure!(args.duration <= LONGEST, "a pause lasts a week at most");
    ensure!(root.checkout.is_some() || root.is_set_up(), "{} is not in a project", root.dir.display());
    pause::begin(&root, args.duration)?;
    let length = words::duration(args.duration);
    output::line(&format!("Paused for {length} in this checkout. `archhook resume` ends it sooner."));
    Ok(Exit::Fine)
}

pub fn resume() -> Result<Exit> {
    let root = targets::here()?.root;
    let was_paused = pause::time_left(&root).is_some();
    pause::end(&root)?;
    output::line(if was_paused { "The hooks are on again." } else { "The hooks were not paused here." });
    Ok(Exit::Fine)
}
