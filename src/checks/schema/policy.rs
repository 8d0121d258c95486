//! archhook's own policy: types, near misses, patterns and classes.

use std::collections::{HashMap, HashSet};

use regex_lite::Regex;
use serde_json::Value as Json;

use super::checks::{BAD_GLOB, BAD_PATTERN, CLASS, HOUSE_RULE, NEAR_MISS, NOT_PERSONAL};
use super::sheet::Sheet;
use super::spelling::{nearest, suggestion};
use super::{body, json, secrets};
use crate::claude::frontmatter::tree::{Entry, Node};
use crate::policy::instructions::{Migrations, Source};
use crate::policy::{self, Classes, Policy, schema_of};
use crate::project::personal;
use crate::report::Position;
use crate::workspace::LOCAL_FILE;
use crate::workspace::glob::Glob;

const GLOB_KEYS: [&str; 7] =
    ["write_allow", "sweep_exempt", "secret_paths", "scope", "match", "app_config_globs", "skip"];
const PATTERN_KEYS: [&str; 6] =
    ["why_section", "checklist_heading", "absent_marker", "heading", "interpolation_line", "harness_prompts"];

pub fn check(sheet: &mut Sheet<'_>, text: &str) {
    let policy: Policy = match policy::parse(sheet.file, text) {
        Ok(policy) => policy,
        Err(fault) => return sheet.add(fault.check, fault.position, fault.message),
    };
    let Some(file) = json::parse_object(sheet, text) else { return };
    let schema = schema_of::<Policy>();
    for entry in file.entries().iter().filter(|entry| !json::is_comment(&entry.key)) {
        if let Some(message) = personal::refusal_of(&entry.key).filter(|_| sheet.file == LOCAL_FILE) {
            sheet.add(&NOT_PERSONAL, entry.position, message);
        }
    }
    walk(sheet, &file, &schema, &schema["definitions"]);
    for (key, classes) in [("skill_classes", &policy.skill_classes), ("agent_classes", &policy.agent_classes)] {
        if let Some(node) = file.get(key).and_then(|block| block.get("classes")) {
            check_classes(sheet, classes, node);
        }
    }
    if let Some((source, entry)) = policy.source.as_ref().zip(file.entry("source")) {
        check_source(sheet, source, entry);
    }
    if let Some((migrations, entry)) = policy.migrations.as_ref().zip(file.entry("migrations")) {
        check_migrations(sheet, migrations, entry.position);
    }
}

/// Goes down the file and its JSON Schema side by side.
fn walk(sheet: &mut Sheet<'_>, node: &Node, schema: &Json, definitions: &Json) {
    if let Some(name) = schema["$ref"].as_str().and_then(|reference| reference.rsplit('/').next()) {
        return walk(sheet, node, &definitions[name], definitions);
    }
    for branch in ["allOf", "anyOf"].iter().filter_map(|key| schema[key].as_array()).flatten() {
        walk(sheet, node, branch, definitions);
    }
    for item in node.items().iter().filter(|_| schema["items"].is_object()) {
        walk(sheet, item, &schema["items"], definitions);
    }
    for entry in node.entries().iter().filter(|entry| !json::is_comment(&entry.key)) {
        if let Some(property) = schema["properties"].get(&entry.key) {
            check_patterns(sheet, entry);
            walk(sheet, &entry.node, property, definitions);
        } else if let Some(known) = schema["properties"].as_object() {
            let absent = known.keys().map(String::as_str).filter(|key| node.get(key).is_none());
            if let Some(meant) = nearest(&entry.key, absent) {
                sheet.add(
                    &NEAR_MISS,
                    entry.position,
                    format!("archhook ignores `{}`{}", entry.key, suggestion(Some(meant))),
                );
            }
        } else if schema["additionalProperties"].is_object() {
            walk(sheet, &entry.node, &schema["additionalProperties"], definitions);
        }
    }
}

fn check_patterns(sheet: &mut Sheet<'_>, Entry { key, node, .. }: &Entry) {
    let is_pattern = key.trim_end_matches('s').ends_with("pattern") || PATTERN_KEYS.contains(&key.as_str());
    for (text, position) in node.items().iter().chain([node]).filter_map(|item| Some((item.text()?, item.position))) {
        if GLOB_KEYS.contains(&key.as_str())
            && let Some(fault) = Glob::new(text.trim_start_matches('!')).fault()
        {
            sheet.add(&BAD_GLOB, position, format!("`{text}` in `{key}` matches nothing: {fault}"));
        } else if is_pattern && let Err(fault) = Regex::new(text) {
            sheet.add(&BAD_PATTERN, position, format!("`{text}` in `{key}` is not applied: {fault}"));
        }
    }
}

fn check_classes(sheet: &mut Sheet<'_>, classes: &Classes, node: &Node) {
    json::check_repeats(sheet, node);
    let place = |class: &str| node.entry(class).map_or(node.position, |entry| entry.position);
    for (name, class) in classes.classes.iter() {
        if class.write_allow.is_none() {
            sheet.add(
                &CLASS,
                place(name),
                format!("the class `{name}` has no `write_allow`: write [] if it writes nothing"),
            );
        }
        let members = || class.skills.iter().chain(&class.agents).map(String::as_str);
        for (stranger, _) in class.overrides.iter().filter(|(own, _)| members().all(|member| member != *own)) {
            let meant = suggestion(nearest(stranger, members()));
            sheet.add(
                &CLASS,
                place(name),
                format!("the class `{name}` overrides `{stranger}`, which is no member{meant}"),
            );
        }
    }
    let mut homes = HashMap::new();
    for member in classes.members() {
        if let Some(first) = homes.insert(member.name, member.class_name).filter(|first| *first != member.class_name) {
            let message = format!("`{}` is in two classes, `{first}` and `{}`", member.name, member.class_name);
            sheet.add(&CLASS, place(member.class_name), message);
        }
    }
}

fn check_source(sheet: &mut Sheet<'_>, source: &Source, entry: &Entry) {
    if source.base_url.as_ref().is_some_and(|url| !url.starts_with("https://") || !url.contains("{ref}")) {
        sheet.add(&HOUSE_RULE, entry.position, "source.base_url must be an https address with {ref} in it");
    }
    let is_name = |name: &String| name.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_');
    if source.auth_env.as_ref().is_some_and(|name| !is_name(name)) {
        sheet.add(&HOUSE_RULE, entry.position, "source.auth_env must be the name of a variable, not its value");
    }
    if let Some(url) = entry.node.entry("base_url") {
        secrets::check_entry(sheet, url, "source");
    }
}

fn check_migrations(sheet: &mut Sheet<'_>, migrations: &Migrations, position: Position) {
    let mut seen = HashSet::new();
    for entry in &migrations.entries {
        let id = entry["id"].as_str().unwrap_or_default();
        let mut broken = |what: &str| sheet.add(&HOUSE_RULE, position, format!("the migration `{id}` {what}"));
        for key in migrations.required_fields.iter().filter(|key| entry[key].is_null()) {
            broken(&format!("has no `{key}`"));
        }
        if !seen.insert(id) {
            broken("is listed twice");
        }
        if migrations.id_pattern.is_some() && !body::any_matches(migrations.id_pattern.as_slice(), id) {
            broken("does not match migrations.id_pattern");
        }
    }
}
