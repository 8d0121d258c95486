//! Hooks that could have refused a call, standing where the client does not run them. It then skips the file,
//! even if they are parked under a key that it does not know.

use super::shape::{SHAPES, Sort};
use super::survey::Path;
use crate::claude::frontmatter::tree::{Entry, Node, Value};
use crate::claude::vocabulary::CLIENT;
use crate::report::Position;

/// How far below a key the client looks.
const DEPTH: usize = 3;

pub fn in_settings(settings: &Node) -> Vec<(Path<'_>, Position)> {
    let search = Search { groups: true, skips: &CLIENT.settings_with_free_names, is_in_handlers: false };
    let is_misplaced = |entry: &&Entry| entry.key != "hooks" && (sets_guard(entry) || search.under(entry, DEPTH));
    let beside = settings.last_entries().into_iter().filter(is_misplaced);
    let beside = beside.map(|entry| (Path::default().key(&entry.key), entry.position));
    beside.chain(settings.get("hooks").map(in_hooks).unwrap_or_default()).collect()
}

pub fn in_hooks(hooks: &Node) -> Vec<(Path<'_>, Position)> {
    let path = Path::default().key("hooks");
    if is_group(hooks) || hooks.items().iter().any(|item| matches!(item.value, Value::Map(_))) {
        return vec![(path, hooks.position)];
    }
    let holds = |node, groups| Search { groups, skips: &[], is_in_handlers: false }.finds(node, DEPTH);
    let mut found = Vec::new();
    for Entry { key, position, node } in hooks.last_entries() {
        let (is_event, is_list) = (is_event(key), matches!(node.value, Value::List(_)));
        if is_event && is_list {
            let groups = node.items().iter().enumerate().filter(|(_, group)| holds(group, false));
            found.extend(groups.map(|(index, group)| (path.key(key).item(index), group.position)));
        } else if holds(node, !is_event && !is_list) {
            found.push((path.key(key), *position));
        }
    }
    found
}

#[derive(Clone, Copy)]
struct Search {
    /// Whether a group counts, which is so where no event says what it is for.
    groups: bool,
    skips: &'static [&'static str],
    is_in_handlers: bool,
}

impl Search {
    fn finds(self, node: &Node, depth: usize) -> bool {
        let entries = node.last_entries();
        if entries.iter().any(|entry| sets_guard(entry)) || (self.groups && is_group(node)) {
            return true;
        }
        let Some(deeper) = depth.checked_sub(1).filter(|_| !(self.is_in_handlers && has_type(node))) else {
            return false;
        };
        node.items().iter().any(|item| self.finds(item, deeper)) || entries.iter().any(|it| self.under(it, deeper))
    }

    fn under(self, Entry { key, node, .. }: &Entry, depth: usize) -> bool {
        let is_in_handlers = key == "hooks" && matches!(node.value, Value::List(_));
        !self.skips.contains(&key.as_str())
            && Self { groups: self.groups && !is_event(key), is_in_handlers, ..self }.finds(node, depth)
    }
}

fn is_event(key: &str) -> bool {
    SHAPES.settings.keys["hooks"].keys.contains_key(key)
}

/// The events that guard are those where a broken hook costs the file.
fn sets_guard(Entry { key, node, .. }: &Entry) -> bool {
    let event = SHAPES.settings.keys["hooks"].keys.get(key.as_str());
    event.is_some_and(|event| event.resolved().skips_file(Sort::Text))
        && !matches!(&node.value, Value::Null)
        && !matches!(&node.value, Value::List(groups) if groups.is_empty())
}

fn is_group(node: &Node) -> bool {
    let has_matcher = node.get("matcher").is_some();
    let holds_handlers = node.get("hooks").is_some_and(|handlers| match &handlers.value {
        Value::List(handlers) => !handlers.is_empty(),
        Value::Map(_) => has_matcher || has_type(handlers),
        _ => false,
    });
    holds_handlers && (has_matcher || !node.entries().iter().any(|entry| is_event(&entry.key)))
}

fn has_type(node: &Node) -> bool {
    node.get("type").and_then(Node::text).is_some()
}
