//! The text after the frontmatter: injected commands and placeholders.

use regex_lite::Regex;

use super::checks::{ARGUMENTS_MISSPELT, HOUSE_RULE, RELATIVE_INJECTION};
use super::instruction::Instruction;
use super::kind::Piece;
use super::sheet::Sheet;
use super::spelling::nearest;
use crate::claude::frontmatter::Document;
use crate::report::Position;
use crate::workspace::glob;

pub fn outside_fences<'a>(document: &Document<'a>) -> Vec<(usize, &'a str)> {
    let mut open: Option<&str> = None;
    let is_prose = |&(_, line): &(usize, &'a str)| {
        let line = line.trim();
        let rest = line.trim_start_matches(if line.starts_with('~') { '~' } else { '`' });
        let fence = Some(&line[..line.len() - rest.len()]).filter(|fence| fence.len() >= 3 && !rest.contains('`'));
        match (open, fence) {
            (None, None) => return true,
            (None, Some(_)) => open = fence,
            (Some(opening), Some(closing)) if rest.is_empty() && closing.starts_with(opening) => open = None,
            _ => {}
        }
        false
    };
    (document.body_line..).zip(document.body.lines()).filter(is_prose).collect()
}

/// A pattern that cannot be compiled is reported with the policy.
pub fn any_matches(patterns: &[String], text: &str) -> bool {
    patterns.iter().any(|pattern| Regex::new(pattern).is_ok_and(|pattern| pattern.is_match(text)))
}

pub fn check(sheet: &mut Sheet<'_>, instruction: &Instruction<'_>) {
    let is_expanded = matches!(instruction.piece, Piece::Skill | Piece::Command);
    for &(number, line) in instruction.prose.iter().filter(|(_, line)| line.contains(['!', '$'])) {
        // Double backticks are how a text quotes this syntax.
        let unquoted: String = line.split("``").step_by(2).collect();
        for command in injections(&unquoted) {
            check_injection(sheet, Position::line(number), command, is_expanded);
        }
        if is_expanded {
            check_placeholder(sheet, instruction, Position::line(number), &unquoted);
        }
    }
}

fn injections(line: &str) -> impl Iterator<Item = &str> {
    let starts = line.match_indices("!`").map(|(at, _)| at);
    let starts = starts.filter(|&at| line[..at].chars().next_back().is_none_or(char::is_whitespace));
    starts.filter_map(|at| Some(line[at + 2..].split_once('`')?.0))
}

fn check_injection(sheet: &mut Sheet<'_>, position: Position, command: &str, is_run: bool) {
    let house = &sheet.policy.injections;
    if let Some(required) = house.require.as_ref().filter(|_| sheet.is_projects_own()) {
        if !command.contains(required) && !any_matches(&house.exempt_patterns, command) {
            let message = format!("an injected command must hold `{required}` (injections.require)");
            sheet.add(&HOUSE_RULE, position, message);
        }
    } else if is_run && !command.contains("CLAUDE_PROJECT_DIR") {
        let is_relative = |word: &&str| {
            let is_there = || !word.starts_with(['/', '-']) && sheet.root.dir.join(word).exists();
            word.starts_with("./") || word.starts_with(".claude/") || (word.contains(['/', '.']) && is_there())
        };
        let words = command.split_whitespace().map(|word| word.trim_matches(['"', '\'']));
        if let Some(path) = words.filter(|word| word.len() > 2).find(is_relative) {
            let message =
                format!("`{path}` is not found once the agent has left the root: use ${{CLAUDE_PROJECT_DIR}}");
            sheet.add(&RELATIVE_INJECTION, position, message);
        }
    }
}

fn check_placeholder(sheet: &mut Sheet<'_>, instruction: &Instruction<'_>, position: Position, line: &str) {
    let names = line.split('$').skip(1).filter_map(|rest| rest.split(|c: char| !c.is_ascii_alphabetic()).next());
    for name in names.filter(|name| !name.starts_with("ARGUMENTS") && nearest(name, ["ARGUMENTS"]).is_some()) {
        sheet.add(&ARGUMENTS_MISSPELT, position, format!("`${name}` is not replaced; did you mean `$ARGUMENTS`?"));
    }
    let house = &sheet.policy.arguments;
    let Some(marker) = house.marker.as_ref().filter(|marker| line.contains(*marker)) else { return };
    let applies = house.requires_field.as_ref().is_none_or(|field| instruction.fields.get(field).is_some());
    let is_in_place = line.trim() == marker || any_matches(house.interpolation_line.as_slice(), line);
    if applies && sheet.is_projects_own() && !is_in_place && !any_matches(&house.exempt_patterns, line) {
        sheet.add(&HOUSE_RULE, position, format!("`{marker}` must stand alone on its line (arguments.marker)"));
    }
}

pub fn check_shell_globs(sheet: &mut Sheet<'_>, text: &str) {
    let house = &sheet.policy.shell_globs;
    if !glob::list_covers(&house.scope, sheet.file) || house.exclude.iter().any(|start| sheet.file.starts_with(start)) {
        return;
    }
    let patterns: Vec<_> = house.patterns.iter().filter_map(|pattern| Regex::new(pattern).ok()).collect();
    for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| line.contains(['*', '?', '['])) {
        if patterns.iter().any(|pattern| pattern.is_match(line)) && !any_matches(&house.exempt_patterns, line) {
            let message = "zsh refuses an unquoted glob that matches nothing: put it in quotes (shell_globs.patterns)";
            sheet.add(&HOUSE_RULE, Position::line(number), message);
        }
    }
}
