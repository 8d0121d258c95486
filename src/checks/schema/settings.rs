//! The client's settings files, and a plugin's `hooks.json`.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::CstRootNode;

use super::checks::{FILE_UNREADABLE, HOOK_SHAPE, HOOKS_NOT_READ, HOUSE_RULE};
use super::sheet::Sheet;
use super::{hooks, json, permissions, secrets, shapes};
use crate::claude::frontmatter::tree::{Node, Value};
use crate::claude::settings::{self, Survey};
use crate::claude::vocabulary::CLIENT;
use crate::report::Position;
use crate::workspace::{LOCAL_SETTINGS_FILE, SETTINGS_FILE, glob};

pub fn check(sheet: &mut Sheet<'_>, text: &str) {
    if let Some(cause) = settings::too_large(text) {
        return sheet.add(&FILE_UNREADABLE, Position::START, cause);
    }
    let Some(settings) = json::parse_object(sheet, text) else { return };
    let survey = Survey::of_settings(&settings);
    shapes::report_settings(sheet, &survey);
    json::check_all_repeats(sheet, &settings);
    check_events_outside(sheet, &settings, &survey);
    if let Some(events) = settings.get("hooks") {
        hooks::check(sheet, events);
    }
    if let Some(rules) = settings.get("permissions") {
        permissions::check(sheet, rules);
    }
    if has_house_rules(sheet) {
        let variables = settings.get("env").map(Node::entries).unwrap_or_default();
        variables.iter().for_each(|variable| secrets::check_entry(sheet, variable, "env"));
    }
    check_plugins(sheet, &settings);
}

pub fn check_plugin_hooks(sheet: &mut Sheet<'_>, text: &str) {
    let Some(file) = json::parse_object(sheet, text) else { return };
    check_events_outside(sheet, &file, &Survey::default());
    if let Some(events) = file.get("hooks") {
        hooks::check_alone(sheet, events);
    }
}

/// The file may be some other tool's, so nothing else in it is a fault.
pub fn check_stray_hooks(sheet: &mut Sheet<'_>, text: &str) {
    let parsed = CstRootNode::parse(text.trim_start_matches('\u{feff}'), &ParseOptions::default());
    let Some(file) = parsed.ok().and_then(|document| document.to_serde_value()) else { return };
    let mut events = file.get("hooks").unwrap_or(&file).as_object().into_iter().flatten();
    // A script may keep settings of its own under the names of events.
    let holds_hooks = |groups: &serde_json::Value| ["hooks", "command"].iter().any(|key| !groups[0][key].is_null());
    if let Some((event, _)) = events.find(|(key, groups)| CLIENT.events.contains(&key.as_str()) && holds_hooks(groups))
    {
        let message = format!("Claude Code does not read this file: its hooks run only from {SETTINGS_FILE}");
        let position = Position::of_offset(text, text.find(&format!("\"{event}\"")).unwrap_or(0));
        sheet.add(&HOOKS_NOT_READ, position, message);
    }
}

/// Whether this is a settings file that the team shares.
pub fn has_house_rules(sheet: &Sheet<'_>) -> bool {
    sheet.file == SETTINGS_FILE || glob::list_covers(&sheet.policy.settings.r#match, sheet.file)
}

fn check_events_outside(sheet: &mut Sheet<'_>, file: &Node, survey: &Survey<'_>) {
    for entry in file.entries().iter().filter(|entry| CLIENT.events.contains(&entry.key.as_str())) {
        if !survey.misfits.iter().any(|misfit| misfit.position == entry.position) {
            sheet.add(&HOOK_SHAPE, entry.position, format!("`{}` is read only inside \"hooks\"", entry.key));
        }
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
