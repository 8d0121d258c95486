//! What is made from the tables and checked in: the frontmatter's JSON Schemas, and the manual's list of checks.

use serde_json::{Map, Value, json};

use super::kind::Piece;
use super::{checks, fields};
use crate::claude::vocabulary::{CLIENT, Field, FieldType};
use crate::policy::assert_published;

fn property(field: &Field) -> Value {
    let mut schema = match field.r#type {
        FieldType::Any => json!({}),
        FieldType::Text | FieldType::Model => json!({"type": "string"}),
        FieldType::Scalar => json!({"type": ["string", "number"]}),
        FieldType::Flag => json!({"type": ["boolean", "string"]}),
        FieldType::Count => json!({"type": "integer", "minimum": 1}),
        FieldType::List | FieldType::Tools | FieldType::Globs => {
            json!({"type": ["string", "array"], "items": {"type": "string"}})
        }
        FieldType::Hooks => json!({"type": "object"}),
        FieldType::Servers => json!({"type": ["array", "object"]}),
    };
    schema["description"] = field.about.into();
    // Not `enum`: a later client may have more.
    if !field.values.is_empty() {
        schema["examples"] = json!(field.values);
    }
    schema
}

#[test]
fn the_published_frontmatter_schemas_are_current() {
    for piece in [Piece::Skill, Piece::Agent, Piece::Rule] {
        let known = fields::known(piece);
        let schema = json!({
            "$schema": "http://json-schema.org/draft-07/schema#",
            "title": format!("Frontmatter of a Claude Code {} ({})", piece.noun(), CLIENT.client_version),
            "type": "object",
            "required": known.iter().filter(|(_, field)| field.required).map(|(key, _)| key).collect::<Vec<_>>(),
            "properties": known.iter().map(|(key, field)| ((*key).to_owned(), property(field))).collect::<Map<_, _>>(),
        });
        assert_published(&format!("schemas/{}.schema.json", piece.noun()), &format!("{schema:#}\n"));
    }
}

#[test]
fn the_published_list_of_checks_is_current() {
    const HEAD: &str = "| Code | Severity | Meaning |\n|---|---|---|\n";
    let page = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/schema.md")).unwrap();
    let page = page.replace("\r\n", "\n");
    let (before, table) = page.split_once(HEAD).unwrap();
    let after = table.split_once("\n\n").unwrap().1;
    let rows =
        checks::ALL.iter().map(|check| format!("| `{}` | {} | {} |\n", check.code, check.severity, check.summary));
    assert_published("docs/schema.md", &format!("{before}{HEAD}{}\n{after}", rows.collect::<String>()));
}
