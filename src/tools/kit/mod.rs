//! The guides that `export` ships: skills, agents, rules and the design-pattern catalog.

pub mod catalog;
mod classes;
mod embedded;
mod export;
mod layout;
mod manifest;
mod stamp;
mod target;

pub use export::{Request, prepare};
pub use manifest::manifest_findings;
pub use stamp::{STAMP_FILE, provenance};
