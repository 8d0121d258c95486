//! What a type of subagent can do.

use std::path::{Path, PathBuf};

use super::frontmatter;
use super::frontmatter::tree::Node;
use crate::workspace::text;

const BUILT_IN_READERS: [&str; 4] = ["Explore", "Plan", "claude-code-guide", "statusline-setup"];
const WRITING_TOOLS: [&str; 2] = ["Write", "Edit"];

/// The file and the text of the project's agent `name`.
pub fn find(project: &Path, name: &str) -> Option<(PathBuf, String)> {
    let files = walkdir::WalkDir::new(project.join(".claude/agents")).into_iter().flatten();
    let mut texts = files.filter_map(|file| Some((file.path().to_owned(), text::read(file.path()).ok()??)));
    texts.find(|(_, text)| frontmatter::field(text, "name").as_deref() == Some(name))
}

/// False only if the agent is known to have no file tool.
pub fn may_write(project: &Path, name: &str) -> bool {
    let Some((_, own)) = find(project, name) else {
        return !BUILT_IN_READERS.contains(&name);
    };
    let Some(Ok(header)) = frontmatter::parse(&own).header else { return true };
    let tools = |key: &str| {
        let node = header.fields.get(key)?;
        let written = node.items().iter().chain([node]).filter_map(Node::text);
        Some(written.flat_map(|list| list.split([',', ' ', '('])).map(str::to_owned).collect::<Vec<_>>())
    };
    let (allowed, denied) = (tools("tools"), tools("disallowedTools").unwrap_or_default());
    WRITING_TOOLS.iter().any(|tool| {
        allowed.as_ref().is_none_or(|all| all.iter().any(|it| it == tool || it == "*"))
            && !denied.iter().any(|it| it == tool)
    })
}
