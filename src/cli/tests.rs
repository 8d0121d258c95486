//! `tests`

use std::cell::Cell;
use std::path::PathBuf;

use anyhow::Result;

use super::{Exit, builds, hook, output, stdin};
use crate::claude::EventName;
use crate::hook::Mode;

/// Run the tests that a change can affect
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  archhook tests\n  archhook tests .\n  archhook tests --explain\n\n\
    Registered on their own, `tests agent-start` and `tests agent-end` make Stop wait for a subagent.")]
pub struct Args {
    /// Files or folders [default: what differs from HEAD, or the hook event on stdin]
    paths: Vec<PathBuf>,
    /// Say what Stop would run and why, and run nothing
    #[arg(long)]
    explain: bool,
}

pub fn run(args: &Args) -> Result<Exit> {
    let payload = match args.paths.first().map(|first| first.to_str()) {
        Some(Some("agent-start")) => {
            return Ok(hook::answer_as(Mode::Tests, &stdin::read()?, EventName::SubagentStart));
        }
        Some(Some("agent-end")) => return Ok(hook::answer_as(Mode::Tests, &stdin::read()?, EventName::SubagentStop)),
        Some(_) => None,
        None if args.explain => None,
        None => stdin::payload()?,
    };
    if let Some(payload) = payload {
        return Ok(hook::answer_as(Mode::Tests, &payload, EventName::Stop));
    }
    let has_run_tests = Cell::new(false);
    let exit = builds::run(&args.paths, |gate, changes| {
        let answer = if args.explain { gate.explain(changes) } else { gate.test(changes) }?;
        Ok(answer.inspect(|answer| has_run_tests.set(has_run_tests.get() || answer.has_run_tests)))
    })?;
    match exit {
        None => output::line(
            "Nothing to test: no Maven or Gradle build reads a changed file. `archhook tests .` tests all.",
        ),
        Some(Exit::Fine) if has_run_tests.get() => output::line("The tests pass."),
        Some(Exit::Fine) if !args.explain => output::line("The build ends well, but reports no test that ran."),
        Some(_) => {}
    }
    Ok(exit.unwrap_or(Exit::Fine))
}
