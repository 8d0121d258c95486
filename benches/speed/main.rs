//! How long archhook takes as a whole process, as a ratio to a yardstick spawned in the same run.
//!
//! `cargo bench --bench speed -- [NAME] [--check]`. To add a measurement, add to [`rows::ROWS`].

#![allow(clippy::print_stdout, clippy::print_stderr, reason = "the table is this program's result")]

mod measure;
mod project;
mod rows;
mod spring;
mod stated;
mod table;

use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::Parser;

#[derive(Parser)]
struct Arguments {
    /// Measure only the rows whose name holds this text
    name: Option<String>,
    /// Exit with 1 if a target is missed
    #[arg(long)]
    check: bool,
    /// Cargo passes this
    #[arg(long = "bench", hide = true)]
    _bench: bool,
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    match run(arguments.name.as_deref().unwrap_or_default()) {
        Ok(all_met) if all_met || !arguments.check => ExitCode::SUCCESS,
        Ok(_) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

/// Prints the table and says whether every target was met.
fn run(name: &str) -> Result<bool> {
    let rows: Vec<_> = rows::ROWS.iter().filter(|row| row.name.contains(name)).collect();
    ensure!(!rows.is_empty(), "no row has {name:?} in its name");

    println!("{}", table::heading());
    let mut all_met = true;
    for row in rows {
        for policy in [project::Policy::Small, project::Policy::Kit] {
            let figures = measure::measure(row, policy).context(row.name)?;
            println!("{}", table::line(row, policy, &figures));
            all_met &= figures.meets(row);
        }
    }
    Ok(all_met)
}
