//! The kit as the binary holds it: this repository's own `.claude` folder.

use anyhow::{Context, Result};
use include_dir::{Dir, include_dir};

use crate::policy::{Policy, Version};

/// The classes that an export ships, and the manifest of all else.
pub const POLICY: &str = include_str!("../../../.claude/schemas/extensions.json");

pub const CLAUDE_MD: &str = include_str!("CLAUDE.template.md");

// Folder by folder, since `.claude` may also hold a developer's settings and worktrees.
pub static FOLDERS: [(&str, Dir<'_>); 4] = [
    (".claude/skills/", include_dir!("$CARGO_MANIFEST_DIR/.claude/skills")),
    (".claude/agents/", include_dir!("$CARGO_MANIFEST_DIR/.claude/agents")),
    (".claude/rules/", include_dir!("$CARGO_MANIFEST_DIR/.claude/rules")),
    (".claude/catalog/", include_dir!("$CARGO_MANIFEST_DIR/.claude/catalog")),
];

pub fn policy() -> Result<Policy> {
    serde_json::from_str(POLICY).context("the kit's own policy cannot be read")
}

/// The oldest Spring Boot that the guides are written for.
pub fn spring_boot_floor() -> Result<Version> {
    policy()?.export.min_spring_boot.context("the kit states no Spring Boot floor")
}

/// With LF, however the sources were checked out.
pub fn guide(file: &str) -> Result<String> {
    let text = FOLDERS.iter().find_map(|(prefix, folder)| folder.get_file(file.strip_prefix(prefix)?)?.contents_utf8());
    Ok(text.with_context(|| format!("this binary was built without {file}"))?.replace("\r\n", "\n"))
}
