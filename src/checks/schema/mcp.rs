//! MCP servers, in `.mcp.json` or in an agent's frontmatter.

use super::body::any_matches;
use super::checks::{HOUSE_RULE, KEY_MISSING, NEAR_MISS, UNKNOWN_KEY, UNKNOWN_VALUE, WRONG_VALUE};
use super::sheet::Sheet;
use super::spelling::{lists, nearest, suggestion};
use super::{json, secrets};
use crate::claude::frontmatter::tree::{Entry, Node, Value};
use crate::claude::vocabulary::CLIENT;

const SERVERS: &str = "mcpServers";
const LOSS: &str = "Claude Code does not start the server";

pub fn check(sheet: &mut Sheet<'_>, text: &str) {
    let Some(file) = json::parse_object(sheet, text) else { return };
    let is_plugins = sheet.file.contains('/') || sheet.root.dir.join(".claude-plugin").is_dir();
    if is_plugins && file.get(SERVERS).is_none() {
        // A plugin may list its servers at the top.
        return check_servers(sheet, &file);
    }
    json::check_repeats(sheet, &file);
    for entry @ Entry { key, position, node } in file.entries() {
        if key == SERVERS && matches!(node.value, Value::Map(_)) {
            check_servers(sheet, node);
        } else if key == SERVERS {
            sheet.add(&WRONG_VALUE, *position, format!("`{SERVERS}` must be an object with a key for each server"));
        } else if !json::is_comment(key) && key != "$schema" && !lists(&sheet.policy.mcp.root_allowed, key) {
            let is_lost = file.get(SERVERS).is_none() && !node.entries().is_empty();
            let message = format!("Claude Code ignores `{key}`: servers go under `{SERVERS}`");
            sheet.add(if is_lost { &NEAR_MISS } else { &UNKNOWN_KEY }, *position, message);
            secrets::check_entry(sheet, entry, "the file");
        }
    }
}

pub fn check_servers(sheet: &mut Sheet<'_>, servers: &Node) {
    json::check_repeats(sheet, servers);
    for server in servers.entries().iter().filter(|server| !json::is_comment(&server.key)) {
        check_shape(sheet, server);
        check_name(sheet, server);
        for entry in server.node.entries() {
            secrets::check_entry(sheet, entry, &format!("the server `{}`", server.key));
        }
    }
}

fn check_shape(sheet: &mut Sheet<'_>, Entry { key: name, position, node: server }: &Entry) {
    let house = &sheet.policy.mcp;
    json::check_keys(sheet, server, &CLIENT.server, &house.server_allowed, LOSS);
    for entry in ["env", "headers"].iter().filter_map(|key| server.get(key)).flat_map(Node::entries) {
        if entry.node.text().is_none() {
            sheet.add(&WRONG_VALUE, entry.position, format!("`{}` must be a string, or {LOSS}", entry.key));
        }
    }
    let stated = server.get("type").and_then(Node::text);
    if stated.is_none() && server.get("url").is_some() && server.get("command").is_none() {
        return sheet.add(&KEY_MISSING, *position, format!("`{name}` has a `url`, so it needs \"type\": \"http\""));
    }
    let kind = stated.unwrap_or("stdio");
    let (ours, added) = (CLIENT.server_types.get(kind), house.required_by_type.get(kind));
    if ours.is_none() && added.is_none() {
        let meant = nearest(kind, CLIENT.server_types.keys().copied());
        let message = format!("`{kind}` is not a known type of server{}", suggestion(meant));
        return sheet.add(if meant.is_some() { &WRONG_VALUE } else { &UNKNOWN_VALUE }, *position, message);
    }
    let needed = ours.into_iter().flatten().copied().chain(added.into_iter().flatten().map(String::as_str));
    for key in needed.filter(|key| server.get(key).is_none()) {
        sheet.add(&KEY_MISSING, *position, format!("`{name}` is of type {kind}, so it needs `{key}`"));
    }
}

fn check_name(sheet: &mut Sheet<'_>, Entry { key: name, position, .. }: &Entry) {
    let house = &sheet.policy.mcp;
    if lists(&house.reserved_names, name) {
        sheet.add(&HOUSE_RULE, *position, format!("a server may not be named `{name}` (mcp.reserved_names)"));
    }
    if let Some(pattern) = house.name_pattern.as_ref().filter(|pattern| regex_lite::Regex::new(pattern).is_ok())
        && !any_matches(house.name_pattern.as_slice(), name)
    {
        sheet.add(&HOUSE_RULE, *position, format!("`{name}` does not match `{pattern}` (mcp.name_pattern)"));
    }
}
