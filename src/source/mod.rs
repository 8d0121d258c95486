//! Text to facts, for Java, Kotlin, Rust and configuration files. Nothing here reads the disk or knows a rule.

pub mod compiled;
pub mod exemptions;
mod facts;
mod file;
pub mod fingerprint;
pub mod index;
pub mod jvm;
pub mod packages;
mod place;
pub mod properties;
mod rust;
pub mod script;
pub mod spring;
pub mod summary;
pub mod yaml;

pub use facts::{Facts, Reference, facts, is_source, package_of};
pub use file::{
    Effort, Evidence, Found, Language, Mention, Positions, Source, TooComplex, is_capitalized, package_len,
    split_at_sources,
};
pub use jvm::tokens;
pub use place::{Place, Unreadable};
