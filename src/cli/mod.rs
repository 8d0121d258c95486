//! The command line: one file a command. The only place that prints, or chooses the exit code.

mod audit;
mod baseline;
mod blueprints;
mod boundary_map;
mod builds;
mod check;
mod compose;
mod context;
mod demo;
mod doctor;
mod duration;
mod export;
mod format;
mod graph;
mod guard;
mod hook;
mod index;
mod init;
mod log;
mod man;
mod new;
mod output;
mod pause;
mod rules;
mod schema;
mod spring;
mod stdin;
mod targets;
mod tests;
mod uninstall;

use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

/// Claude Code hooks that hold a Spring Boot project to its architecture.
#[derive(Parser)]
#[command(
    name = "archhook",
    version,
    after_help = "Start with `archhook demo`, then run `archhook init` in your project."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Init(init::Args),
    Uninstall(uninstall::Args),
    Doctor(doctor::Args),
    Log(log::Args),
    Pause(pause::Args),
    /// End a pause
    #[command(after_help = "Example:\n  archhook resume")]
    Resume,
    Check(check::Args),
    Rules(rules::Args),
    Schema(schema::Args),
    Spring(spring::Args),
    Guard(guard::Args),
    Tests(tests::Args),
    Format(format::Args),
    Compose(compose::Args),
    Baseline(baseline::Args),
    Graph(graph::Args),
    Blueprints(blueprints::Args),
    BoundaryMap(boundary_map::Args),
    Export(export::Args),
    New(new::Args),
    Context(context::Args),
    Audit(audit::Args),
    /// Show refusals and passes in a throwaway project; needs only git
    #[command(after_help = "Example:\n  archhook demo")]
    Demo,
    /// Answer one Claude Code event from stdin; this is what `init` registers
    #[command(after_help = "Example:\n  archhook hook < event.json")]
    Hook,
    /// Print completions for a shell
    #[command(
        after_help = "Example:\n  archhook completions bash > ~/.local/share/bash-completion/completions/archhook"
    )]
    Completions {
        shell: clap_complete::Shell,
    },
    Man(man::Args),
    /// Bring the project index up to date, which other commands do when they need it
    #[command(hide = true)]
    Index,
}

/// To Claude Code 2 means "block", so nothing but a real refusal may end with it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Exit {
    Fine = 0,
    CouldNotRun = 1,
    Refused = 2,
}

/// Runs the command line of this process.
#[must_use]
pub fn run() -> ExitCode {
    // Every tool call comes this way, so it does not wait for the argument parser to be built.
    let exit = match &std::env::args_os().skip(1).collect::<Vec<_>>()[..] {
        [only] if only == "hook" => hook::answer(),
        [] => hook::answer_unasked().unwrap_or_else(parse_and_run),
        _ => parse_and_run(),
    };
    ExitCode::from(exit as u8)
}

fn parse_and_run() -> Exit {
    match Cli::try_parse() {
        Ok(cli) => dispatch(cli.command).unwrap_or_else(|cause| {
            output::error(&format!("archhook: {cause:#}\n"));
            Exit::CouldNotRun
        }),
        Err(usage) => {
            usage.print().ok();
            if usage.use_stderr() { Exit::CouldNotRun } else { Exit::Fine }
        }
    }
}

fn dispatch(command: Command) -> Result<Exit> {
    match command {
        Command::Init(args) => init::run(&args),
        Command::Uninstall(args) => uninstall::run(&args),
        Command::Doctor(args) => doctor::run(&args),
        Command::Log(args) => log::run(&args),
        Command::Pause(args) => pause::run(&args),
        Command::Resume => pause::resume(),
        Command::Demo => demo::run(),
        Command::Check(args) => check::run(&args),
        Command::Rules(args) => rules::run(&args),
        Command::Schema(args) => schema::run(&args),
        Command::Spring(args) => spring::run(&args),
        Command::Guard(args) => guard::run(&args),
        Command::Tests(args) => tests::run(&args),
        Command::Format(args) => format::run(&args),
        Command::Compose(args) => compose::run(&args),
        Command::Baseline(args) => baseline::run(&args),
        Command::Graph(args) => graph::run(&args),
        Command::Blueprints(args) => blueprints::run(&args),
        Command::BoundaryMap(args) => boundary_map::run(&args),
        Command::Export(args) => export::run(&args),
        Command::New(args) => new::run(&args),
        Command::Context(args) => context::run(&args),
        Command::Audit(args) => audit::run(&args),
        Command::Hook => Ok(hook::answer()),
        Command::Index => index::run(),
        Command::Man(args) => man::run(&args),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "archhook", &mut script);
            output::print(&String::from_utf8_lossy(&script));
            Ok(Exit::Fine)
        }
    }
}
