//! The checks: each a plain function from changes and facts to findings.

pub mod boundaries;
pub mod compose;
pub mod schema;
