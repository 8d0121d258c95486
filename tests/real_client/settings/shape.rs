//! The format of `shapes.json`, as plain JSON: `src/claude/settings/shape.rs` explains the fields.

use serde_json::{Map, Value, json};

pub const KINDS: [&str; 6] = ["null", "boolean", "number", "text", "list", "object"];

/// What a map's entries are called in samples. Some must repeat their key as their `name`.
pub const ANY_KEY: &str = "name";

pub fn words(list: &Value) -> Vec<String> {
    list.as_array().into_iter().flatten().map(|word| word.as_str().unwrap().to_owned()).collect()
}

pub fn entries(object: &Value) -> Vec<(String, Value)> {
    object.as_object().cloned().unwrap_or_default().into_iter().collect()
}

/// The least value that should fit `shape`.
pub fn sample(shape: &Value) -> Value {
    let kind = if shape.get("variants").is_some() { Some("object") } else { shape["takes"][0].as_str() };
    kind.map_or(json!(true), |kind| sample_of(kind, shape))
}

pub fn sample_of(kind: &str, shape: &Value) -> Value {
    let example = &shape["example"];
    match kind {
        "null" => Value::Null,
        "boolean" => json!(false),
        "number" if example.is_number() => example.clone(),
        "number" => json!(1),
        "text" if example.is_string() => example.clone(),
        "text" => shape["values"].get(0).cloned().unwrap_or_else(|| ANY_KEY.into()),
        "list" => shape.get("items").map(sample).into_iter().collect(),
        _ => match entries(&shape["variants"]).first() {
            Some((name, variant)) => sample_of_variant(shape, name, variant),
            None => {
                let required = entries(&shape["keys"]).into_iter().filter(|(_, key)| key["required"] == true);
                required.map(|(name, key)| (name, sample(&key))).collect::<Map<_, _>>().into()
            }
        },
    }
}

pub fn sample_of_variant(union: &Value, name: &str, variant: &Value) -> Value {
    let mut object = sample_of("object", variant);
    object[union["tag"].as_str().unwrap()] = name.into();
    object
}

/// A shape without parts takes one line, so that a diff shows what a new client has changed.
pub fn print(value: &Value, indent: usize) -> String {
    let parts = entries(value);
    if !parts.iter().any(|(_, part)| part.is_object()) {
        return value.to_string();
    }
    let margin = " ".repeat(indent);
    let lines: Vec<_> =
        parts.iter().map(|(key, part)| format!("{margin} {}:{}", json!(key), print(part, indent + 1))).collect();
    format!("{{\n{}\n{margin}}}", lines.join(",\n"))
}
