//! The names of skills and agents that a project has already given to its own.

use super::stamp::Stamp;
use crate::claude::agents;
use crate::workspace::Root;

/// The project's own file that the guide `file` would hide, or be mixed up with.
pub fn rival(root: &Root, previous: Option<&Stamp>, file: &str) -> Option<String> {
    let was_exported = |file: &str| previous.is_some_and(|stamp| stamp.files.contains_key(file));
    let is_own = |other: &String| other != file && !was_exported(other) && root.dir.join(other).exists();
    if was_exported(file) {
        return None;
    }
    if let Some((skill, _)) = file.strip_prefix(".claude/skills/").and_then(|rest| rest.split_once('/')) {
        let names = [format!(".claude/commands/{skill}.md"), format!(".claude/skills/{skill}/SKILL.md")];
        return names.into_iter().find(is_own);
    }
    let (path, _) = agents::find(&root.dir, agent_in(file)?)?;
    root.relative(&path).filter(is_own)
}

pub fn skill_in(file: &str) -> Option<&str> {
    file.strip_prefix(".claude/skills/")?.strip_suffix("/SKILL.md")
}

pub fn agent_in(file: &str) -> Option<&str> {
    file.strip_prefix(".claude/agents/")?.strip_suffix(".md")
}
