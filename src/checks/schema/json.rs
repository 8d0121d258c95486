//! JSON files, and objects held to a table of keys.

use std::collections::HashSet;

use super::checks::{FILE_UNREADABLE, NEAR_MISS, REPEATED_KEY, UNKNOWN_KEY, WRONG_VALUE};
use super::sheet::Sheet;
use super::spelling::{lists, nearest, suggestion};
use crate::claude::frontmatter::tree::{Entry, Node, Value};
use crate::claude::json::{self, NotJson};
use crate::claude::vocabulary::{JsonType, Keys};

/// The object in `text`. If there is none, the sheet says why; a blank file has nothing to check.
pub fn parse_object(sheet: &mut Sheet<'_>, text: &str) -> Option<Node> {
    let report = |NotJson { position, cause }| {
        sheet.add(&FILE_UNREADABLE, position, format!("this is not valid JSON, so none of it is loaded: {cause}"));
    };
    json::parse_object(text).map_err(report).ok().filter(|_| !text.trim().is_empty())
}

pub fn is_comment(key: &str) -> bool {
    key.starts_with(['_', '$', '/']) && key != "$schema"
}

/// Holds the keys of `object` to `known`; the project adds `more`. `loss` is what a wrong type costs.
pub fn check_keys(sheet: &mut Sheet<'_>, object: &Node, known: &Keys, more: &[String], loss: &str) {
    check_repeats(sheet, object);
    for Entry { key, position, node } in object.entries() {
        if let Some(&expected) = known.get(key.as_str()) {
            if let Some(expected) = mismatch(expected, node) {
                sheet.add(&WRONG_VALUE, *position, format!("`{key}` must be {expected}, or {loss}"));
            }
        } else if !is_comment(key) && !lists(more, key) {
            let meant = nearest(key, known.keys().copied()).filter(|meant| object.get(meant).is_none());
            let message = format!("`{key}` is not a known key here{}", suggestion(meant));
            sheet.add(if meant.is_some() { &NEAR_MISS } else { &UNKNOWN_KEY }, *position, message);
        }
    }
}

pub fn check_repeats(sheet: &mut Sheet<'_>, object: &Node) {
    let mut seen = HashSet::new();
    for entry in object.entries().iter().rev().filter(|entry| !is_comment(&entry.key) && !seen.insert(&entry.key)) {
        sheet.add(
            &REPEATED_KEY,
            entry.position,
            format!("`{}` is set again below, and only the last counts", entry.key),
        );
    }
}

pub fn check_all_repeats(sheet: &mut Sheet<'_>, node: &Node) {
    check_repeats(sheet, node);
    let parts = node.entries().iter().map(|entry| &entry.node).chain(node.items());
    parts.for_each(|part| check_all_repeats(sheet, part));
}

fn mismatch(expected: JsonType, node: &Node) -> Option<&'static str> {
    let (fits, name) = match (expected, &node.value) {
        (JsonType::Text, value) => (matches!(value, Value::Text(_)), "a string"),
        (JsonType::Texts, value) => {
            (matches!(value, Value::List(items) if items.iter().all(|item| item.text().is_some())), "a list of strings")
        }
        (JsonType::Map, value) => (matches!(value, Value::Map(_)), "an object"),
        (JsonType::Boolean, value) => (matches!(value, Value::Boolean(_)), "true or false, without quotes"),
        (JsonType::Positive, value) => {
            let is_positive = matches!(value, Value::Number(text) if text.parse::<f64>().is_ok_and(|n| n > 0.0));
            (is_positive, "a number above 0, without quotes")
        }
    };
    (!fits).then_some(name)
}
