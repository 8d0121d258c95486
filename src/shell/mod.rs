//! Works out what a Bash command would do, without running it.
//!
//! `syntax` makes a tree of the text, `run` follows it as bash would, and `programs` knows what
//! each command does with its operands. Whatever only a real run could tell is carried along as
//! unknown text, and a path that holds some is not reported: a false write is worse than a missed
//! one, which the sweep finds.

mod braces;
mod disk;
mod effects;
mod limits;
mod outline;
mod pattern;
mod programs;
mod run;
mod syntax;
#[cfg(all(test, unix))]
mod tests;
mod text;
mod world;

use std::path::Path;

pub use effects::{BuildCall, Discard, Effects, ForcePush, GitRisk, How, Runs, TooComplex, Write};
pub use outline::{Part, outline};

use crate::policy::guard::Guard;

/// A syntax error is not an error: the effects are those of what bash would still run.
pub fn analyze(command: &str, cwd: &Path, guard: &Guard, wants_reads: bool) -> Result<Effects, TooComplex> {
    limits::BYTES.check(command.len())?;
    let mut shell = run::Shell::new(guard, wants_reads);
    shell.text(command, run::State::new(cwd))?;
    shell.abandon_jobs();
    Ok(shell.world.finish())
}
