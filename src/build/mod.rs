//! Maven and Gradle: their modules, the commands that build them, and what came of those.

mod answer;
mod arguments;
mod blame;
mod facts;
mod formatter;
mod gate;
mod gradle;
mod inputs;
mod junit;
mod ledger;
mod log;
mod maven;
mod model;
pub mod names;
mod outcome;
mod overview;
mod pom;
mod quick;
mod reach;
pub mod removed;
mod runner;
mod selection;
mod shelf;
mod signs;
mod stale;
mod standing;
mod testing;
mod tool;
mod tree;
pub mod weakening;

pub use crate::policy::build::Tool;
pub use answer::Answer;
pub use facts::dependency_text;
pub use gate::Gate;
pub use ledger::Turn;
pub use overview::{Declared, declared_modules};
pub use overview::{
    declares_dependency, describe, has_formatter, java_version, jdk_home, jdk_release, jdk_shortfall, layout,
    spring_boot_version,
};
pub use selection::{is_source, is_test, may_be_built};
pub use tool::Build;
