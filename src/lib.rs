//! Claude Code hooks that hold a Spring Boot project to its architecture.
//!
//! The command line is the whole interface; see `docs/architecture.md` for a map of the code.

mod build;
mod change;
mod checks;
mod claude;
mod cli;
mod hook;
mod policy;
mod project;
#[cfg(any(test, fuzzing))]
pub mod properties;
mod report;
mod shell;
mod source;
mod state;
mod tools;
mod workspace;

pub use cli::run;
