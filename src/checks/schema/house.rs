//! The project's own rules for frontmatter: the policy's `types` and `forbidden_everywhere`.

use super::checks::HOUSE_RULE;
use super::fields::is_set;
use super::instruction::Instruction;
use super::kind::Piece;
use super::sheet::Sheet;
use super::spelling::lists;
use crate::policy::instructions::FileType;
use crate::report::Position;
use crate::workspace::glob::Glob;

pub fn rules_for<'a>(sheet: &Sheet<'a>, piece: Piece) -> Option<&'a FileType> {
    let rules = match piece {
        Piece::Skill => &sheet.policy.types.skill,
        Piece::Agent => &sheet.policy.types.agent,
        Piece::Rule => &sheet.policy.types.rule,
        Piece::Command => return None,
    };
    (sheet.is_projects_own() && covers(rules.r#match.as_deref(), sheet.file)).then_some(rules)
}

/// The client loads nested files, so `.claude/rules/*.md` is taken to mean them too.
pub fn covers(pattern: Option<&str>, file: &str) -> bool {
    let Some(pattern) = pattern else { return true };
    let segments: Vec<_> = file.split('/').collect();
    let kept = if file.ends_with(super::kind::SKILL_FILE) { 2 } else { 1 };
    let flattened = [&segments[..2.min(segments.len())], &segments[segments.len().saturating_sub(kept)..]].concat();
    let is_whole_folder = matches!(pattern, ".claude/skills/*/SKILL.md" | ".claude/agents/*.md" | ".claude/rules/*.md");
    // Compiling the usual globs would cost more than the rest of the check.
    if is_whole_folder {
        return pattern.split('/').nth(1) == segments.get(1).copied();
    }
    let glob = Glob::new(pattern);
    glob.covers(file) || glob.covers(&flattened.join("/"))
}

/// Whether the project has a use for `key`, although the client has none.
pub fn names(rules: &FileType, key: &str) -> bool {
    lists(&rules.allowed, key) || lists(&rules.required, key) || rules.r#enum.get(key).is_some()
}

pub fn check(sheet: &mut Sheet<'_>, instruction: &Instruction<'_>) {
    let Instruction { piece, name, fields, .. } = *instruction;
    for entry in sheet.policy.forbidden_everywhere.iter().filter_map(|key| fields.entry(key)) {
        sheet.add(&HOUSE_RULE, entry.position, format!("no file may set `{}` (forbidden_everywhere)", entry.key));
    }
    let Some(rules) = rules_for(sheet, piece) else { return };
    let mut broken = |position: Position, what: String, key: &str| {
        sheet.add(&HOUSE_RULE, position, format!("{what} (types.{}.{key})", piece.noun()));
    };
    for key in rules.required.iter().filter(|key| !is_set(fields, key)) {
        broken(Position::START, format!("`{key}` must be set"), "required");
    }
    for entry in fields.entries() {
        let key = &entry.key;
        if !rules.allowed.is_empty() && !names(rules, key) {
            broken(entry.position, format!("`{key}` is not allowed in this project"), "allowed");
        }
        if let Some(values) = rules.r#enum.get(key)
            && !entry.node.scalar().is_some_and(|value| lists(values, value))
        {
            broken(entry.position, format!("`{key}` must be one of {}", values.join(", ")), "enum");
        }
    }
    if piece == Piece::Skill && lists(&rules.native_commands, name) {
        broken(Position::START, format!("a skill may not be named `{name}`"), "native_commands");
    }
}
