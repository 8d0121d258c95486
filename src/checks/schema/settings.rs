//! The client's settings files, and a plugin's `hooks.json`.

use super::checks::{HOOK_SHAPE, HOUSE_RULE, WRONG_VALUE};
use super::sheet::Sheet;
use super::{hooks, json, secrets};
use crate::claude::frontmatter::tree::{Node, Value};
use crate::claude::vocabulary::CLIENT;
use crate::report::Position;
use crate::workspace::{LOCAL_SETTINGS_FILE, SETTINGS_FILE, glob};

pub const LOSS: &str = "Claude Code may drop the whole file, its hooks included";

pub fn check(sheet: &mut Sheet<'_>, text: &str) {
    let Some(settings) = json::parse_object(sheet, text) else { return };
    json::check_keys(sheet, &settings, &CLIENT.settings, &sheet.policy.settings.allowed, LOSS);
    check_hooks(sheet, &settings);
    if let Some(permissions) = settings.get("permissions") {
        json::check_keys(sheet, permissions, &CLIENT.permissions, &[], LOSS);
    }
    for variable in settings.get("env").map(Node::entries).unwrap_or_default() {
        if variable.node.scalar().is_none() {
            sheet.add(&WRONG_VALUE, variable.position, format!("`{}` must be a string, or {LOSS}", variable.key));
        } else if has_house_rules(sheet) {
            secrets::check_entry(sheet, variable, "env");
        }
    }
    check_plugins(sheet, &settings);
}

pub fn check_plugin_hooks(sheet: &mut Sheet<'_>, text: &str) {
    if let Some(file) = json::parse_object(sheet, text) {
        check_hooks(sheet, &file);
    }
}

/// Whether this is a settings file that the team shares.
pub fn has_house_rules(sheet: &Sheet<'_>) -> bool {
    sheet.file == SETTINGS_FILE || glob::list_covers(&sheet.policy.settings.r#match, sheet.file)
}

fn check_hooks(sheet: &mut Sheet<'_>, file: &Node) {
    for entry in file.entries().iter().filter(|entry| CLIENT.events.contains(&entry.key.as_str())) {
        sheet.add(&HOOK_SHAPE, entry.position, format!("`{}` is read only inside \"hooks\"", entry.key));
    }
    if let Some(events) = file.get("hooks") {
        hooks::check(sheet, events);
    }
}

fn check_plugins(sheet: &mut Sheet<'_>, settings: &Node) {
    for plugin in &sheet.policy.settings.blocked_plugins {
        let entry = settings.get("enabledPlugins").and_then(|plugins| plugins.entry(plugin));
        let is_off = entry.is_some_and(|entry| matches!(&entry.node.value, Value::Boolean(flag) if flag == "false"));
        if !is_off && (has_house_rules(sheet) || (entry.is_some() && sheet.file == LOCAL_SETTINGS_FILE)) {
            let message = format!("`{plugin}` must be false in enabledPlugins (settings.blocked_plugins)");
            sheet.add(&HOUSE_RULE, entry.map_or(Position::START, |entry| entry.position), message);
        }
    }
}
