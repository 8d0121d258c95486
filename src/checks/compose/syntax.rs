//! Gives the keys of a service that have several syntaxes a single one, so that they can be merged and read.

use super::stack::resolve;
use crate::source::yaml::{Node, Value};

/// Its paths are then counted from the root instead of from `folder`.
pub fn normalise(service: &mut Node, folder: &str) {
    let Value::Map(keys) = &mut service.value else { return };
    for (key, node) in keys {
        node.value = match (key.as_str(), &node.value) {
            ("environment" | "depends_on" | "networks" | "labels" | "extra_hosts", Value::List(items)) => {
                mapping(items)
            }
            ("env_file", _) => {
                let file = |item: &Node| Some(text(item, &resolve(folder, item.text().or(item.text_at("path"))?)));
                Value::List(node.items().iter().filter_map(file).collect())
            }
            ("volumes", Value::List(items)) => Value::List(items.iter().filter_map(|it| volume(it, folder)).collect()),
            ("build", Value::Text(_) | Value::Map(_)) => build(node, folder),
            _ => continue,
        };
    }
}

fn like(model: &Node, value: Value) -> Node {
    Node { value, tag: None, place: model.place.clone() }
}

fn text(model: &Node, text: &str) -> Node {
    like(model, Value::Text(text.to_owned()))
}

/// From a list of `NAME=value` and `NAME`.
fn mapping(items: &[Node]) -> Value {
    let pair = |item: &Node| match item.text()?.split_once('=') {
        Some((name, value)) => Some((name.to_owned(), text(item, value))),
        None => Some((item.text()?.to_owned(), like(item, Value::Null))),
    };
    Value::Map(items.iter().filter_map(pair).collect())
}

fn volume(item: &Node, folder: &str) -> Option<Node> {
    let (source, target) = match item.text() {
        Some(short) => short.split_once(':').map(|(source, rest)| (source, rest.split(':').next().unwrap_or(rest)))?,
        None => (item.text_at("source")?, item.text_at("target")?),
    };
    let entries = [("source", text(item, &resolve(folder, source))), ("target", text(item, target))];
    Some(like(item, Value::Map(entries.map(|(key, node)| (key.to_owned(), node)).into())))
}

fn build(node: &Node, folder: &str) -> Value {
    let context = node.text().or(node.text_at("context")).map(|context| text(node, &resolve(folder, context)));
    let others = node.entries().iter().filter(|(key, _)| key != "context").map(|(key, entry)| match &entry.value {
        Value::List(items) if key == "args" => (key.clone(), like(entry, mapping(items))),
        _ => (key.clone(), entry.clone()),
    });
    // Where no file gives a context, it is the folder of the project.
    let unless_given = ("folder".to_owned(), text(node, folder));
    Value::Map(context.map(|it| ("context".to_owned(), it)).into_iter().chain(others).chain([unless_given]).collect())
}
