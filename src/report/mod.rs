//! Findings and verdicts, and the forms in which they are shown.

mod finding;
mod grant;
mod render;
mod sarif;
pub mod secret;
mod subject;
mod text;
mod verdict;
pub mod words;

pub use finding::{Check, Finding, Position, Severity};
pub use grant::Grant;
pub use render::{Format, render};
pub use subject::Subject;
pub use verdict::{Refusal, Undo, Verdict};
