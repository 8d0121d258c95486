//! Whether a skill or agent is in a class, and keeps that class's rules.

use super::body::any_matches;
use super::checks::{CLASS, HOUSE_RULE};
use super::fields::{is_set, tool_rules};
use super::house;
use super::instruction::Instruction;
use super::kind::Piece;
use super::sheet::Sheet;
use super::spelling::lists;
use crate::policy::{Classes, Member};
use crate::report::Position;
use crate::workspace::POLICY_FILE;

pub fn check_member(sheet: &mut Sheet<'_>, instruction: &Instruction<'_>) {
    let classes = match instruction.piece {
        Piece::Skill => &sheet.policy.skill_classes,
        Piece::Agent => &sheet.policy.agent_classes,
        Piece::Command | Piece::Rule => return,
    };
    if classes.classes.is_empty() || !house::covers(classes.r#match.as_deref(), sheet.file) {
        return;
    }
    let (name, noun) = (instruction.name, instruction.piece.noun());
    let Some(member) = classes.member(name) else {
        if classes.allow_unclassed {
            return;
        }
        let known: Vec<_> = classes.classes.iter().map(|(class, _)| class).collect();
        let message = format!(
            "the {noun} `{name}` is in no class, so it has no territory: add it to one of {} under {noun}_classes in \
             {POLICY_FILE}",
            known.join(", ")
        );
        return sheet.add(&CLASS, Position::START, message);
    };
    let mut broken = field_faults(classes, member, instruction);
    broken.extend(text_faults(classes, member, instruction).into_iter().map(|what| (Position::START, what)));
    for (position, what) in broken {
        sheet.add(&HOUSE_RULE, position, format!("{what} ({noun}_classes, class {})", member.class_name));
    }
}

fn field_faults(classes: &Classes, member: Member<'_>, instruction: &Instruction<'_>) -> Vec<(Position, String)> {
    let fields = instruction.fields;
    let missing =
        classes.universal_fields.iter().chain(&member.class.required_fields).filter(|key| !is_set(fields, key));
    let mut faults: Vec<_> = missing.map(|key| (Position::START, format!("`{key}` must be set"))).collect();
    for entry in fields.entries() {
        let (key, value) = (entry.key.as_str(), entry.node.scalar().unwrap_or_default());
        let models = &member.class.allowed_models;
        if key == "model" && !models.is_empty() && !lists(models, value) {
            faults.push((entry.position, format!("`model` must be one of {}", models.join(", "))));
        }
        if classes.forbidden_values.get(key).is_some_and(|values| lists(values, value)) {
            faults.push((entry.position, format!("`{key}` must not be `{value}`")));
        }
        if let Some(marker) = &classes.unfiltered_bash_marker
            && key == "allowed-tools"
            && tool_rules(&entry.node).iter().any(|rule| matches!(*rule, "Bash" | "Bash(*)"))
            && after(instruction, marker).is_none()
        {
            faults.push((entry.position, format!("a bare `Bash` needs a line with `{marker}` and the reason")));
        }
    }
    faults
}

fn text_faults(classes: &Classes, member: Member<'_>, instruction: &Instruction<'_>) -> Vec<String> {
    let headings: Vec<_> =
        instruction.prose.iter().map(|(_, line)| *line).filter(|line| line.starts_with('#')).collect();
    let has = |start: &str| headings.iter().any(|line| line.starts_with(start));
    let sections = classes.universal_sections.iter().chain(&member.class.required_sections);
    let mut faults: Vec<_> =
        sections.filter(|section| !has(section)).map(|section| format!("the section `{section}` is missing")).collect();
    if let Some(pattern) = &classes.why_section
        && regex_lite::Regex::new(pattern).is_ok()
        && !any_matches(classes.why_section.as_slice(), &headings.join("\n"))
    {
        faults.push(format!("no heading matches `{pattern}`"));
    }
    if classes.require_h1 && !has("# ") {
        faults.push("a level-one heading is missing".into());
    }
    if let Some(marker) = &classes.class_marker
        && after(instruction, marker).and_then(first_word) != Some(member.class_name)
    {
        faults.push(format!("a line must say `{marker} {}`", member.class_name));
    }
    if let Some(marker) = &classes.executor_marker
        && after(instruction, marker).is_some() != member.class.executor
    {
        faults.push(format!("`{marker}` must {}be in the text", if member.class.executor { "" } else { "not " }));
    }
    faults
        .extend(classes.pattern_catalog_marker.as_ref().and_then(|marker| catalog_fault(marker, member, instruction)));
    faults
}

fn catalog_fault(marker: &str, member: Member<'_>, instruction: &Instruction<'_>) -> Option<String> {
    let Some(is_injected) = member.pattern_catalog() else {
        let writes_code = member.write_allow().iter().any(|glob| glob == "**" || glob.split('/').any(|s| s == "src"));
        return writes_code.then(|| "it may write code, so the policy must set its `pattern_catalog`".into());
    };
    let said = after(instruction, marker).and_then(first_word).map(|word| word == "injected");
    let expected = if is_injected { "injected" } else { "not injected" };
    (said.unwrap_or(false) != is_injected).then(|| format!("a line must say `{marker} {expected}`"))
}

/// What follows `marker` on the first line that holds it.
fn after<'a>(instruction: &Instruction<'a>, marker: &str) -> Option<&'a str> {
    instruction.prose.iter().find_map(|(_, line)| Some(line.split_once(marker)?.1))
}

fn first_word(text: &str) -> Option<&str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '-' && c != '_').find(|word| !word.is_empty())
}
