//! The guides that `export` ships: skills, agents, rules and the design-pattern catalog.

mod architecture;
pub mod catalog;
mod clashes;
mod classes;
mod embedded;
mod export;
pub mod inherited;
mod layout;
mod manifest;
mod own_page;
pub mod scaffold;
mod stamp;
mod target;

pub use export::{Export, Request, prepare};
pub use manifest::manifest_findings;
pub use stamp::{STAMP_FILE, provenance};
