//! One skill, command, agent or rule.

use super::checks::{
    BUILT_IN_NAME, CANNOT_START, DESCRIPTION, FRONTMATTER_CUT, FRONTMATTER_LOST, LENIENT_YAML, NEVER_LOADED,
    RULE_WITHOUT_PATHS,
};
use super::kind::{Piece, SKILL_FILE};
use super::sheet::Sheet;
use super::{body, classes, description, fields, house, start};
use crate::claude::frontmatter::tree::{Node, Value};
use crate::claude::frontmatter::{self, Document, Fault};
use crate::claude::vocabulary::CLIENT;
use crate::report::Position;

/// A file whose frontmatter could be read.
pub struct Instruction<'a> {
    pub piece: Piece,
    /// What the client, and so the policy, calls it.
    pub name: &'a str,
    pub fields: &'a Node,
    /// The body's lines outside code fences, each with its number.
    pub prose: Vec<(usize, &'a str)>,
}

pub fn check(sheet: &mut Sheet<'_>, piece: Piece, text: &str) {
    let document = frontmatter::parse(text);
    let no_fields = Node { position: Position::START, value: Value::Map(Vec::new()) };
    if let Some(position) = document.cut_at {
        let message = "Claude Code ends the frontmatter at this `---`, and loses what follows: write it another way";
        return sheet.add(&FRONTMATTER_CUT, position, message);
    }
    let fields = match &document.header {
        Some(Err(fault)) => return report_loss(sheet, piece, fault),
        Some(Ok(header)) => {
            if let Some(fault) = &header.repaired {
                sheet.add(&LENIENT_YAML, fault.position, format!("only Claude Code reads this: {}", fault.cause));
            }
            &header.fields
        }
        // Agents often keep shared notes beside them.
        None if piece == Piece::Agent && is_note(sheet.file) => {
            return sheet.add(&DESCRIPTION, Position::START, "without frontmatter, this is not loaded as an agent");
        }
        None => &no_fields,
    };
    check_readable(sheet, &instruction(sheet.file, piece, fields, &document), text);
}

fn instruction<'a>(file: &'a str, piece: Piece, fields: &'a Node, document: &Document<'a>) -> Instruction<'a> {
    let mut segments = file.rsplit('/');
    let stem = segments.next().and_then(|name| name.rsplit_once('.')).map_or(file, |(stem, _)| stem);
    let name = match piece {
        Piece::Skill => segments.next(),
        Piece::Agent => fields.get("name").and_then(Node::scalar),
        Piece::Command | Piece::Rule => None,
    };
    Instruction { piece, name: name.unwrap_or(stem), fields, prose: body::outside_fences(document) }
}

fn check_readable(sheet: &mut Sheet<'_>, instruction: &Instruction<'_>, text: &str) {
    let Instruction { piece, name, fields, .. } = *instruction;
    fields::check(sheet, instruction);
    start::check(sheet, instruction);
    if piece == Piece::Rule {
        let has_paths = fields.get("paths").is_some_and(|paths| !fields::words(paths).is_empty());
        if !has_paths {
            sheet.add(&RULE_WITHOUT_PATHS, Position::START, "without `paths`, this rule is in every conversation");
        }
    } else {
        description::check(sheet, instruction, text);
    }
    let is_typed_by_name = piece == Piece::Skill || sheet.file.rsplit('/').nth(1) == Some("commands");
    if is_typed_by_name && sheet.is_projects_own() && CLIENT.commands.contains(&name) {
        sheet.add(&BUILT_IN_NAME, Position::START, format!("/{name} is a built-in command: one hides the other"));
    }
    body::check(sheet, instruction);
    if sheet.is_projects_own() {
        house::check(sheet, instruction);
        classes::check_member(sheet, instruction);
    }
}

fn report_loss(sheet: &mut Sheet<'_>, piece: Piece, fault: &Fault) {
    let loss = match piece {
        _ if fault.past_limit => "the frontmatter cannot be checked",
        Piece::Skill | Piece::Command => "Claude Code drops every field of this frontmatter",
        Piece::Agent => "Claude Code does not load this agent",
        Piece::Rule => "Claude Code drops `paths`, and puts this rule in every conversation",
    };
    sheet.add(&FRONTMATTER_LOST, fault.position, format!("{loss}: {}", fault.cause));
}

fn is_note(file: &str) -> bool {
    let mut segments = file.rsplit('/');
    let is_named_as_one = segments.next().is_some_and(|name| name.starts_with(|c: char| c == '_' || c.is_uppercase()));
    is_named_as_one || segments.next() != Some("agents")
}

pub fn check_stray(sheet: &mut Sheet<'_>, text: &str) {
    let depth = sheet.within_base().map_or(0, |inside| inside.matches('/').count());
    if depth > 2 {
        if frontmatter::field(text, "description").is_some() {
            start::check_depth(sheet, sheet.file.rsplit('/').nth(1).unwrap_or_default());
        }
        return;
    }
    let has_own_folder = sheet.file.rsplit('/').nth(1) != Some("skills");
    if has_own_folder || frontmatter::field(text, "description").is_some() {
        let message = format!("Claude Code loads a skill only from skills/<name>/{SKILL_FILE}");
        sheet.add(&NEVER_LOADED, Position::START, message);
    }
}

pub fn check_stray_agent(sheet: &mut Sheet<'_>, text: &str) {
    let sets = |key: &str| text.lines().any(|line| line.trim_start().replace('"', "").starts_with(key));
    if sets("name:") && sets("description:") {
        let message = "Claude Code loads an agent only from a file that ends in `.md`, with frontmatter";
        sheet.add(&CANNOT_START, Position::START, message);
    }
}

pub fn check_misfiled(sheet: &mut Sheet<'_>, piece: Piece, text: &str) {
    if frontmatter::field(text, "description").is_some() {
        let noun = piece.noun();
        sheet.add(&CANNOT_START, Position::START, format!("Claude Code reads .claude/{noun}s, not .claude/{noun}"));
    }
}
