//! The only place that knows Claude Code's formats: events, answers, edits and settings.

pub mod agents;
pub mod answer;
mod detail;
mod edit;
mod event;
pub mod frontmatter;
pub mod json;
pub mod registered;
pub mod registration;
pub mod sample;
pub mod settings;
mod tool;
pub mod transcript;
pub mod vocabulary;

pub use event::{Agent, Event, EventKind, EventName, MAX_PAYLOAD_BYTES, Running, typed_command};
pub use tool::{FileChange, Tool, ToolCall};
