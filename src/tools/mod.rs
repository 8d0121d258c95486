//! What a person runs: `init` and inference, blueprints, `graph`, `export`, `doctor`, the audit trail and the demo.

pub mod audit;
pub mod blueprint;
pub mod briefing;
pub mod demo;
pub mod doctor;
pub mod graph;
pub mod kit;
pub mod log;
pub mod rules;
pub mod setup;
