//! Each field of the frontmatter: its name, its type and its value.

use std::collections::HashSet;

use super::checks::{BAD_GLOB, KEY_MISSING, NEAR_MISS, REPEATED_KEY, UNKNOWN_KEY, UNKNOWN_VALUE, WRONG_VALUE};
use super::instruction::Instruction;
use super::kind::Piece;
use super::sheet::Sheet;
use super::spelling::{lists, nearest, suggestion};
use super::{hooks, house, mcp};
use crate::claude::frontmatter;
use crate::claude::frontmatter::tree::{Entry, Node, Value};
use crate::claude::vocabulary::{CLIENT, Field, FieldType, Fields};
use crate::report::Position;
use crate::workspace::glob::Glob;

pub fn known(piece: Piece) -> &'static Fields {
    match piece {
        Piece::Skill | Piece::Command => &CLIENT.skill,
        Piece::Agent => &CLIENT.agent,
        Piece::Rule => &CLIENT.rule,
    }
}

pub fn check(sheet: &mut Sheet<'_>, instruction: &Instruction<'_>) {
    let Instruction { piece, fields, .. } = *instruction;
    let mut seen = HashSet::new();
    for entry in fields.entries().iter().rev() {
        let key = entry.key.as_str();
        if !seen.insert(key) {
            sheet.add(&REPEATED_KEY, entry.position, format!("`{key}` is set again below, and only the last counts"));
        } else if is_for_skills_only(piece, key) {
            sheet.add(&UNKNOWN_KEY, entry.position, format!("Claude Code ignores `{key}` on a command"));
        } else if let Some(field) = known(piece).get(key) {
            check_value(sheet, entry, field);
        } else if !house::rules_for(sheet, piece).is_some_and(|rules| house::names(rules, key)) {
            report_unknown(sheet, instruction, entry);
        }
    }
    for (key, _) in known(piece).iter().filter(|(key, field)| field.required && !is_set(fields, key)) {
        let message = format!("Claude Code does not load an {} without `{key}`", piece.noun());
        sheet.add(&KEY_MISSING, Position::START, message);
    }
}

fn is_for_skills_only(piece: Piece, key: &str) -> bool {
    piece == Piece::Command && CLIENT.not_in_commands.contains(&key)
}

pub fn is_set(fields: &Node, key: &str) -> bool {
    fields.get(key).is_some_and(|node| match &node.value {
        Value::Null => false,
        Value::Text(text) => !text.trim().is_empty(),
        _ => true,
    })
}

fn report_unknown(sheet: &mut Sheet<'_>, instruction: &Instruction<'_>, entry: &Entry) {
    let (key, known) = (entry.key.as_str(), known(instruction.piece));
    let elsewhere = || known.iter().find(|(_, field)| nearest(key, field.spelt_elsewhere.iter().copied()).is_some());
    let meant = nearest(key, known.keys().copied()).or_else(|| elsewhere().map(|(name, _)| *name));
    // Beside the real field it is there for some other tool, and nothing is lost.
    let meant = meant.filter(|meant| instruction.fields.get(meant).is_none());
    let meant = meant.filter(|meant| !is_for_skills_only(instruction.piece, meant));
    let is_slip = meant.is_some_and(|meant| !matches!(meant, "license" | "metadata" | "compatibility"));
    let message = format!("Claude Code ignores `{key}` on this {}{}", instruction.piece.noun(), suggestion(meant));
    if !lists(&sheet.policy.forbidden_everywhere, key) || is_slip {
        sheet.add(if is_slip { &NEAR_MISS } else { &UNKNOWN_KEY }, entry.position, message);
    }
}

fn check_value(sheet: &mut Sheet<'_>, entry: &Entry, field: &Field) {
    let (key, node) = (&entry.key, &entry.node);
    let is_flat = !matches!(node.value, Value::Map(_)) && node.items().iter().all(|item| item.scalar().is_some());
    let is_count = |text: &str| text.parse::<u32>().is_ok_and(|count| count > 0);
    let expected = match field.r#type {
        _ if matches!(node.value, Value::Null) => return,
        FieldType::Text if node.text().is_none() => "text: put it in quotes",
        FieldType::Scalar | FieldType::Model if node.scalar().is_none() => "one word",
        FieldType::Flag if node.scalar().and_then(frontmatter::flag).is_none() => "true or false",
        FieldType::Count if !node.scalar().is_some_and(is_count) => "a whole number above 0",
        FieldType::List | FieldType::Tools | FieldType::Globs if !is_flat => "a list of names",
        _ => return check_content(sheet, entry, field),
    };
    sheet.add(&WRONG_VALUE, entry.position, format!("Claude Code misreads `{key}`, which must be {expected}"));
}

fn check_content(sheet: &mut Sheet<'_>, Entry { key, node, .. }: &Entry, field: &Field) {
    let value = node.scalar().unwrap_or_default();
    match field.r#type {
        FieldType::Scalar if !field.values.is_empty() && !field.values.contains(&value) => {
            if key == "effort" && value.parse::<u32>().is_ok() {
                return;
            }
            // A value that is near none of ours may be a later client's.
            let is_slip = !field.advisory && nearest(value, field.values.iter().copied()).is_some();
            let message = format!("`{key}` is `{value}`, not one of {}", field.values.join(", "));
            sheet.add(if is_slip { &WRONG_VALUE } else { &UNKNOWN_VALUE }, node.position, message);
        }
        FieldType::Model => {
            let alias = value.trim_end_matches("[1m]").to_ascii_lowercase();
            if !CLIENT.models.contains(&alias.as_str()) && !alias.contains("claude-") && !alias.starts_with("arn:") {
                let meant = suggestion(nearest(&alias, CLIENT.models.iter().copied()));
                sheet.add(&UNKNOWN_VALUE, node.position, format!("`{value}` is not a known model{meant}"));
            }
        }
        FieldType::Tools => {
            for tool in tool_rules(node).into_iter().map(tool_of) {
                if !is_tool(tool) {
                    sheet.add(&UNKNOWN_VALUE, node.position, unknown_tool(tool));
                }
            }
        }
        FieldType::Globs => {
            for (pattern, fault) in words(node).iter().filter_map(|word| Some((word, Glob::new(word).fault()?))) {
                sheet.add(&BAD_GLOB, node.position, format!("`{pattern}` matches nothing: {fault}"));
            }
        }
        FieldType::Hooks => hooks::check_alone(sheet, node),
        FieldType::Servers => node.items().iter().chain([node]).for_each(|named| mcp::check_servers(sheet, named)),
        _ => {}
    }
}

/// `Bash`, of the rule `Bash(git *)`.
pub fn tool_of(rule: &str) -> &str {
    rule.split_once('(').map_or(rule, |(tool, _)| tool)
}

pub fn is_tool(name: &str) -> bool {
    name == "*" || name.starts_with("mcp__") || CLIENT.tools.contains(&name)
}

pub fn unknown_tool(name: &str) -> String {
    let meant = suggestion(nearest(name, CLIENT.tools.iter().copied()));
    format!("`{name}` is not a tool of Claude Code {}{meant}", CLIENT.client_version)
}

/// The items of a list, or of text with commas.
pub fn words(node: &Node) -> Vec<&str> {
    split(node, &[','])
}

/// As [`words`]; blanks part tools too.
pub fn tool_rules(node: &Node) -> Vec<&str> {
    split(node, &[',', ' ', '\n'])
}

fn split<'a>(node: &'a Node, separators: &[char]) -> Vec<&'a str> {
    let mut depth = 0_usize;
    let mut is_separator = |c: char| {
        match c {
            '(' | '{' => depth += 1,
            ')' | '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0 && separators.contains(&c)
    };
    let mut parts = Vec::new();
    for text in node.items().iter().chain([node]).filter_map(Node::scalar) {
        parts.extend(text.split(&mut is_separator).map(str::trim).filter(|part| !part.is_empty()));
    }
    parts
}
