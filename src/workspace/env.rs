//! The environment variables that archhook reads.

use std::path::PathBuf;

use super::path;

pub fn var(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

fn folder(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(|value| path::from_client(value.into()))
}

/// Where Claude Code was started. Every hook has it; an agent's shell does not.
pub fn project_dir() -> Option<PathBuf> {
    folder("CLAUDE_PROJECT_DIR")
}

/// The client's own folder: user settings, personal skills, plans and memory.
pub fn client_dir() -> Option<PathBuf> {
    folder("CLAUDE_CONFIG_DIR").or_else(|| Some(std::env::home_dir()?.join(".claude")))
}
