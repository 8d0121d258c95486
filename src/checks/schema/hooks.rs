//! Hook registrations, in settings or in frontmatter: whether they can ever fire.

use super::checks::{HOUSE_RULE, MATCHER_IGNORED, NEAR_MISS, NEVER_FIRES, NOT_EXPANDED, UNKNOWN_VALUE};
use super::fields::{is_tool, tool_of, tool_rules, unknown_tool};
use super::settings::has_house_rules;
use super::sheet::Sheet;
use super::spelling::{lists, nearest, suggestion};
use super::{json, runners, scripts, shapes};
use crate::claude::frontmatter::tree::{Entry, Node};
use crate::claude::registration::notice::is_notice;
use crate::claude::settings::Survey;
use crate::claude::vocabulary::{CLIENT, Matcher, matcher_fires};

/// For hooks outside the settings, whose shape nothing else checks.
pub fn check_alone(sheet: &mut Sheet<'_>, events: &Node) {
    shapes::report_hooks(sheet, &Survey::of_hooks(events));
    json::check_all_repeats(sheet, events);
    check(sheet, events);
}

pub fn check(sheet: &mut Sheet<'_>, events: &Node) {
    let house = &sheet.policy.settings;
    for Entry { key: event, node, .. } in events.last_entries() {
        let is_added = lists(&house.hook_events, event) || lists(&house.hook_events_extra, event);
        if CLIENT.events.contains(&event.as_str()) || is_added {
            node.items().iter().for_each(|group| check_group(sheet, event, group));
        }
    }
}

pub fn report_unknown_event(sheet: &mut Sheet<'_>, Entry { key: event, position, .. }: &Entry) {
    let meant = nearest(event, CLIENT.events.iter().copied());
    let message = format!("`{event}` is not an event of Claude Code {}{}", CLIENT.client_version, suggestion(meant));
    sheet.add(if meant.is_some() { &NEAR_MISS } else { &UNKNOWN_VALUE }, *position, message);
}

fn check_group(sheet: &mut Sheet<'_>, event: &str, group: &Node) {
    let matcher = group.get("matcher");
    if let Some(matcher) = matcher {
        check_matcher(sheet, event, matcher);
    }
    for handler in group.get("hooks").map(Node::items).unwrap_or_default() {
        check_handler(sheet, handler);
        if let Some(condition) = handler.get("if").filter(|condition| condition.text().is_some())
            && let Some(cause) = dead_condition(event, matcher.and_then(Node::text).unwrap_or_default(), condition)
        {
            sheet.add(&NEVER_FIRES, condition.position, format!("this hook never fires: {cause}"));
        }
    }
}

fn check_matcher(sheet: &mut Sheet<'_>, event: &str, node: &Node) {
    let text = node.text().unwrap_or_default();
    let is_about_tools = CLIENT.tool_events.contains(&event);
    let mut never = |cause: String| sheet.add(&NEVER_FIRES, node.position, format!("the matcher `{text}` {cause}"));
    match Matcher::of(text) {
        Matcher::All => {}
        _ if CLIENT.events_without_matcher.contains(&event) => {
            if !lists(&sheet.policy.settings.matcher_events, event) {
                sheet.add(&MATCHER_IGNORED, node.position, format!("`{event}` ignores its matcher"));
            }
        }
        // The client's regular expressions have look-around, and ours have not.
        Matcher::Invalid if text.contains("(?") => {}
        Matcher::Invalid => never("is not a valid regular expression, so it never fires".into()),
        Matcher::Pattern(_) => {
            let is_rule = CLIENT.tools.contains(&tool_of(text));
            if is_about_tools && is_rule && !CLIENT.tools.iter().any(|tool| matcher_fires(text, tool)) {
                never("never fires: it is matched against a tool's name alone. Put the rule in `if`".into());
            }
        }
        Matcher::Names(names) => {
            let known = if is_about_tools { Some(&CLIENT.tools) } else { CLIENT.matcher_values.get(event) };
            let Some(known) = known else { return };
            for name in names.into_iter().filter(|name| !known.contains(name) && !name.starts_with("mcp__")) {
                match nearest(name, known.iter().copied()).filter(|meant| !matcher_fires(text, meant)) {
                    Some(meant) => {
                        let message = format!("the matcher `{name}` never fires{}", suggestion(Some(meant)));
                        sheet.add(&NEVER_FIRES, node.position, message);
                    }
                    None if is_about_tools => sheet.add(&UNKNOWN_VALUE, node.position, unknown_tool(name)),
                    None => {
                        sheet.add(&UNKNOWN_VALUE, node.position, format!("`{event}` is not known to match `{name}`"));
                    }
                }
            }
        }
    }
}

fn dead_condition(event: &str, matcher: &str, condition: &Node) -> Option<String> {
    let text = condition.text()?.trim();
    let tool = tool_of(text);
    let is_several = tool_rules(condition).len() > 1 || tool.contains('|') || text.replace(' ', "").contains(")|");
    if text.is_empty() {
        None
    } else if !CLIENT.tool_events.contains(&event) {
        Some(format!("`if` is about a tool call, and `{event}` has none"))
    } else if is_several {
        Some("`if` holds one rule, so register the hook once for each".into())
    } else if tool == "Skill" && text.contains('(') {
        Some("`if` cannot choose a skill".into())
    } else if is_tool(tool) {
        let is_heard = tool.starts_with("mcp__") || matcher_fires(matcher, if tool == "Task" { "Agent" } else { tool });
        let is_judged = !matches!(Matcher::of(matcher), Matcher::Invalid);
        (is_judged && !is_heard).then(|| format!("`if` is about {tool}, which the matcher `{matcher}` leaves out"))
    } else {
        nearest(tool, CLIENT.tools.iter().copied()).map(|_| unknown_tool(tool))
    }
}

fn check_handler(sheet: &mut Sheet<'_>, handler: &Node) {
    let house = &sheet.policy.settings;
    let is_command = handler.get("type").and_then(Node::text) == Some("command");
    let Some(command) = handler.get("command").filter(|_| is_command) else { return };
    scripts::check(sheet, handler, command);
    if let Some(arguments) = handler.get("args") {
        check_exec_form(sheet, command, arguments.items());
    }
    let text = command.text().unwrap_or_default();
    if has_house_rules(sheet) && !is_notice(text) {
        for key in house.hook_entry.required.iter().filter(|key| handler.get(key).is_none()) {
            sheet.add(&HOUSE_RULE, handler.position, format!("a hook must set `{key}` (settings.hook_entry.required)"));
        }
        if let Some(found) = house.command_forbidden_chars.iter().find(|forbidden| text.contains(*forbidden)) {
            let message = format!("a command must not hold `{found}` (settings.command_forbidden_chars)");
            sheet.add(&HOUSE_RULE, command.position, message);
        }
    }
}

fn check_exec_form(sheet: &mut Sheet<'_>, command: &Node, arguments: &[Node]) {
    let program = command.text().unwrap_or_default();
    let is_script = |index: usize| {
        let flag = index.checked_sub(1).and_then(|before| arguments[before].text()).unwrap_or_default();
        let follows_flag = flag.starts_with('-') && flag.ends_with(['c', 'e']) || flag.eq_ignore_ascii_case("-command");
        follows_flag || runners::named(program).is_some_and(|runner| runner.expands_variables)
    };
    let words = arguments.iter().enumerate().filter(|(index, _)| !is_script(*index)).map(|(_, word)| word);
    for word in words.chain([command]) {
        if let Some(found) = word.text().and_then(unexpanded) {
            let message =
                format!("with `args` no shell runs, and `{found}` stays as it is: write ${{CLAUDE_PROJECT_DIR}}");
            sheet.add(&NOT_EXPANDED, word.position, message);
        }
    }
}

fn unexpanded(word: &str) -> Option<String> {
    if word.starts_with("~/") {
        return Some("~".into());
    }
    word.split('$').skip(1).find_map(|rest| {
        let bare = rest.trim_start_matches('{');
        let name = bare.split(|c: char| !c.is_ascii_uppercase() && c != '_').next().filter(|name| name.len() > 2)?;
        let is_expanded = CLIENT.exec_variables.contains(&name) && rest.starts_with(&format!("{{{name}}}"));
        (!is_expanded).then(|| format!("${name}"))
    })
}
