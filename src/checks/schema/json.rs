//! JSON with the place of every key, and objects held to a table of keys.

use std::collections::HashSet;

use jsonc_parser::ast::{self, ObjectPropName};
use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions};

use super::checks::{FILE_UNREADABLE, NEAR_MISS, REPEATED_KEY, UNKNOWN_KEY, WRONG_VALUE};
use super::sheet::Sheet;
use super::spelling::{lists, nearest, suggestion};
use crate::claude::frontmatter::tree::{Entry, Node, Value};
use crate::claude::vocabulary::{JsonType, Keys};
use crate::report::Position;

/// The object in `text`. If there is none, the sheet says why; a blank file has nothing to check.
pub fn parse_object(sheet: &mut Sheet<'_>, text: &str) -> Option<Node> {
    if text.trim().is_empty() {
        return None;
    }
    // As strict as the client, and with a limit on nesting, which the parser that knows places has not.
    match serde_json::from_str::<serde_json::Value>(text) {
        Ok(value) if value.is_object() => {}
        Ok(_) => return unreadable(sheet, Position::START, "it is not an object"),
        Err(error) => {
            let position = Position { line: error.line().max(1), column: error.column().max(1) };
            return unreadable(sheet, position, error.to_string().split(" at line ").next().unwrap_or_default());
        }
    }
    let parsed = jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &ParseOptions::default());
    Some(Cursor { text, offset: 0, position: Position::START }.node(&parsed.ok()?.value?))
}

fn unreadable(sheet: &mut Sheet<'_>, position: Position, cause: &str) -> Option<Node> {
    sheet.add(&FILE_UNREADABLE, position, format!("this is not valid JSON, so none of it is loaded: {cause}"));
    None
}

/// Moves forward only, so that a long file is walked once.
struct Cursor<'a> {
    text: &'a str,
    offset: usize,
    position: Position,
}

impl Cursor<'_> {
    fn advance(&mut self, offset: usize) -> Position {
        for passed in self.text.get(self.offset..offset).unwrap_or_default().chars() {
            let Position { line, column } = self.position;
            self.position =
                if passed == '\n' { Position::line(line + 1) } else { Position { line, column: column + 1 } };
        }
        self.offset = offset;
        self.position
    }

    fn node(&mut self, value: &ast::Value<'_>) -> Node {
        let position = self.advance(value.start());
        let value = match value {
            ast::Value::NullKeyword(_) => Value::Null,
            ast::Value::BooleanLit(flag) => Value::Boolean(flag.value.to_string()),
            ast::Value::NumberLit(number) => Value::Number(number.value.to_owned()),
            ast::Value::StringLit(text) => Value::Text(text.value.to_string()),
            ast::Value::Array(list) => Value::List(list.elements.iter().map(|item| self.node(item)).collect()),
            ast::Value::Object(map) => {
                Value::Map(map.properties.iter().map(|property| self.entry(&property.name, &property.value)).collect())
            }
        };
        Node { position, value }
    }

    fn entry(&mut self, name: &ObjectPropName<'_>, value: &ast::Value<'_>) -> Entry {
        Entry { key: name.as_str().to_owned(), position: self.advance(name.start()), node: self.node(value) }
    }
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

fn mismatch(expected: JsonType, node: &Node) -> Option<&'static str> {
    let (fits, name) = match (expected, &node.value) {
        (JsonType::Any, _) => (true, ""),
        (JsonType::Text, value) => (matches!(value, Value::Text(_)), "a string"),
        (JsonType::Texts, value) => {
            (matches!(value, Value::List(items) if items.iter().all(|item| item.text().is_some())), "a list of strings")
        }
        (JsonType::List, value) => (matches!(value, Value::List(_)), "a list"),
        (JsonType::Map, value) => (matches!(value, Value::Map(_)), "an object"),
        (JsonType::Boolean, value) => (matches!(value, Value::Boolean(_)), "true or false, without quotes"),
        (JsonType::Number, value) => (matches!(value, Value::Number(_)), "a number, without quotes"),
        (JsonType::Positive, value) => {
            let is_positive = matches!(value, Value::Number(text) if text.parse::<f64>().is_ok_and(|n| n > 0.0));
            (is_positive, "a number above 0, without quotes")
        }
    };
    (!fits).then_some(name)
}
