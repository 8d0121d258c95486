//! Boundary rules, and which references break them.
//!
//! A [`Source`](crate::source::Source) offers each name it mentions, [`bans::Bans`] judges the name, and only then is
//! the mention checked against the scope it stands in, since that may take a full parse.

mod bans;
pub mod baseline;
mod check;
mod coverage;
mod extensions;
mod marks;
mod name;
mod remedy;
mod rules;
pub mod scan;
mod selector;
#[cfg(test)]
mod tests;
mod unused;
mod violation;
pub mod weakening;

pub use check::check;
pub use rules::{Rule, Rules};
pub use selector::has_production_package;
#[cfg(any(test, fuzzing))]
pub use violation::new_violations;
pub use violation::{Violation, forbidden_references, violations, without_legacy};
