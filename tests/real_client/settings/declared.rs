//! The shapes before they are measured: the SDK's types, and `hints.json`.
//!
//! The hints add keys that the types leave out, and the form of some texts. Each applies where one of its names
//! ends a path: `$` is the top, `[]` an item, `*` any entry, and `<name>` a variant. The client has the last word on all.

use serde_json::{Map, Value, json};

use super::shape::{entries, words};

/// From the JSON Schema of the SDK's `Settings`.
pub fn shapes(schema: &Value) -> Value {
    let mut shape = of_schema(schema);
    let hints = entries(&serde_json::from_str(include_str!("hints.json")).unwrap());
    let mut used = Vec::new();
    add_hints(&mut shape, "$", &hints, &mut used);
    let unused: Vec<_> = hints.iter().map(|(place, _)| place).filter(|place| !used.contains(*place)).collect();
    assert!(unused.is_empty(), "these hints apply to nothing: {unused:?}");
    shape
}

fn of_schema(schema: &Value) -> Value {
    let choices = schema["anyOf"].as_array().cloned().unwrap_or_else(|| vec![schema.clone()]);
    let mut shape = json!({});
    for choice in &choices {
        let types = if choice["type"].is_string() { json!([choice["type"]]) } else { choice["type"].clone() };
        for name in words(&types) {
            let kind = match name.as_str() {
                "string" => "text",
                "array" => "list",
                same => same,
            };
            merge(&mut shape, &json!({"takes": [kind]}));
        }
        let values = choice["enum"].as_array().into_iter().flatten().chain([&choice["const"]]);
        values.filter(|value| value.is_string()).for_each(|value| merge(&mut shape, &json!({"values": [value]})));
        if let Some(items) = choice.get("items") {
            shape["items"] = of_schema(items);
        }
    }
    let objects: Vec<_> = choices.iter().filter(|choice| choice["type"] == "object").collect();
    let Some(first) = objects.first() else { return shape };
    let is_tag = |key: &String| objects.iter().all(|object| object["properties"][key]["const"].is_string());
    match entries(&first["properties"]).into_iter().map(|(key, _)| key).find(is_tag).filter(|_| objects.len() > 1) {
        Some(tag) => {
            let name = |object: &Value| object["properties"][&tag]["const"].as_str().unwrap().to_owned();
            set_variants(&mut shape, &tag, objects.iter().map(|object| (name(object), of_object(object))).collect());
        }
        None => merge(&mut shape, &of_object(first)),
    }
    shape
}

fn of_object(schema: &Value) -> Value {
    let mut shape = json!({});
    for (key, property) in entries(&schema["properties"]) {
        shape["keys"][&key] = of_schema(&property);
        if words(&schema["required"]).contains(&key) {
            shape["keys"][&key]["required"] = true.into();
        }
    }
    if !entries(&schema["additionalProperties"]).is_empty() {
        shape["others"] = of_schema(&schema["additionalProperties"]);
    }
    shape
}

fn set_variants(shape: &mut Value, tag: &str, mut variants: Map<String, Value>) {
    for variant in variants.values_mut() {
        variant["keys"].as_object_mut().unwrap().shift_remove(tag);
    }
    shape["tag"] = tag.into();
    shape["keys"] = json!({tag: {"takes": ["text"], "values": variants.keys().collect::<Vec<_>>(), "required": true}});
    shape["variants"] = variants.into();
}

fn add_hints(shape: &mut Value, path: &str, hints: &[(String, Value)], used: &mut Vec<String>) {
    let applies = |places: &str| places.split(" | ").any(|place| format!(".{path}").ends_with(&format!(".{place}")));
    for (place, hint) in hints.iter().filter(|(places, _)| applies(places)) {
        used.push(place.clone());
        if let Some(tag) = hint["tag"].as_str() {
            let names = words(&shape["keys"][tag]["values"]);
            let variants = names.into_iter().map(|name| (name, json!({"keys": shape["keys"]}))).collect();
            set_variants(shape, tag, variants);
        }
        merge(shape, hint);
    }
    for (field, open, close) in [("keys", "", ""), ("variants", "<", ">")] {
        for (name, part) in shape.get_mut(field).and_then(Value::as_object_mut).into_iter().flatten() {
            add_hints(part, &format!("{path}.{open}{name}{close}"), hints, used);
        }
    }
    for (field, name) in [("items", "[]"), ("others", "*")] {
        if let Some(part) = shape.get_mut(field) {
            add_hints(part, &format!("{path}.{name}"), hints, used);
        }
    }
}

/// Lists are joined.
pub fn merge(into: &mut Value, more: &Value) {
    match (into, more) {
        (Value::Object(into), Value::Object(more)) => {
            more.iter().for_each(|(key, value)| merge(into.entry(key).or_insert(Value::Null), value));
        }
        (Value::Array(into), Value::Array(more)) => {
            let new: Vec<_> = more.iter().filter(|item| !into.contains(item)).cloned().collect();
            into.extend(new);
        }
        (into, _) => *into = more.clone(),
    }
}
