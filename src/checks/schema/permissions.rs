//! Rules under `deny` and `ask` that stop nothing.

use super::checks::RULE_INEFFECTIVE;
use super::fields::{is_tool, tool_of, tool_rules};
use super::sheet::Sheet;
use super::spelling::{nearest, suggestion};
use crate::claude::frontmatter::tree::Node;
use crate::claude::vocabulary::CLIENT;

/// A path that starts so is meant from the top of the disk.
const SYSTEM_FOLDERS: [&str; 8] = ["Users", "home", "root", "etc", "usr", "var", "tmp", "opt"];

pub fn check(sheet: &mut Sheet<'_>, permissions: &Node) {
    for list in ["deny", "ask"] {
        let rules = permissions.get(list).map(Node::items).unwrap_or_default();
        for rule in rules {
            // The rule itself is left out: a command in it may hold a secret.
            if let Some(cause) = rule.text().and_then(|_| why_idle(sheet, rule, rules)) {
                sheet.add(&RULE_INEFFECTIVE, rule.position, format!("this `{list}` rule protects nothing: {cause}"));
            }
        }
    }
}

fn why_idle(sheet: &Sheet<'_>, node: &Node, all: &[Node]) -> Option<String> {
    let rule = node.text().filter(|rule| !rule.is_empty())?;
    let tool = tool_of(rule);
    let content = match rule[tool.len()..].strip_prefix('(') {
        None if !rule.contains(')') => None,
        Some(rest) if rest.ends_with(')') => rest.strip_suffix(')'),
        _ => return Some("it must be Tool or Tool(...), and end at its closing bracket".into()),
    };
    let parts = tool_rules(node);
    if parts.len() > 1 && parts.iter().all(|part| is_tool(tool_of(part))) {
        return Some("it holds several rules: give each a string of its own".into());
    }
    if !is_tool(tool) && !tool.contains(['*', '_']) {
        let meant = nearest(tool, CLIENT.tools.iter().copied());
        // Any other name may be a later client's tool.
        let is_wrong = meant.is_some() || !tool.starts_with(char::is_uppercase) || tool.contains(' ');
        return is_wrong.then(|| format!("it does not start with the name of a tool{}", suggestion(meant)));
    }
    match content? {
        "" => Some(format!("its brackets are empty: write `{tool}` alone to cover every call")),
        "*" => None,
        command if tool == "Bash" => {
            let prefix = command.strip_suffix(":*")?;
            (prefix.is_empty() || prefix.contains('*'))
                .then(|| "what stands before `:*` is matched letter by letter, stars too: end it in ` *`".into())
        }
        path => why_no_path(sheet, tool, path, all),
    }
}

fn why_no_path(sheet: &Sheet<'_>, tool: &str, path: &str, all: &[Node]) -> Option<String> {
    let asked = CLIENT.path_rules.get(tool)?;
    let top_folder = path.strip_prefix('/').and_then(|rest| Some(rest.split_once('/')?.0));
    let is_absolute = top_folder.is_some_and(|top| SYSTEM_FOLDERS.contains(&top) && !sheet.base().join(top).exists());
    let has_list = path.split('{').skip(1).any(|rest| rest.split_once('}').is_some_and(|(list, _)| list.contains(',')));
    let cause = if path.contains(":*") {
        "`:*` is for commands; a path takes `*` or `**`"
    } else if *asked != tool {
        let working = format!("{asked}({path})");
        let is_covered = all.iter().filter_map(Node::text).any(|rule| rule == working || rule == *asked);
        return (!is_covered).then(|| format!("paths are checked only against {asked} rules: write `{working}`"));
    } else if has_list || path.contains(", ") {
        "a path is not a list: write one rule for each name"
    } else if path.starts_with('$') {
        "variables are not expanded: start with `/` for the project, or `~/` for the home folder"
    } else if is_absolute {
        "one `/` starts at the project: start with `//` for the top of the disk"
    } else {
        return None;
    };
    Some(cause.into())
}
