//! The role of a word in Java's syntax tree.

use std::ops::Range;

use tree_sitter::Node;

use super::scope::{Namespace, Role, reach};

/// Scopes whose names hold before their declaration too.
const WHOLE: &[&str] = &[
    "class_body",
    "interface_body",
    "enum_body",
    "annotation_type_body",
    "class_declaration",
    "interface_declaration",
    "record_declaration",
    "method_declaration",
    "constructor_declaration",
];

const ONWARD: &[&str] =
    &["block", "constructor_body", "switch_block", "for_statement", "catch_clause", "lambda_expression"];

pub fn role(word: Node, field: Option<&str>, ancestors: &[Node]) -> Role {
    let Some((parent, above)) = ancestors.split_last() else { return Role::Unknown };
    let declares = |namespace, ancestors| Role::Declares(namespace, reach(word, ancestors, WHOLE, ONWARD));
    let body_of =
        |owner: Option<&Node>| owner.and_then(|owner| owner.child_by_field_name("body")).map(|body| body.byte_range());
    match (parent.kind(), field) {
        ("type_parameter", _) => declares(Namespace::Type, ancestors),
        // `a.B::c` parses as a type, though `a` may be a variable.
        ("scoped_type_identifier", _) if is_method_receiver(ancestors) => Role::Expression,
        ("ERROR", _) if follows_a_type(word) => declares(Namespace::Value, ancestors),
        ("ERROR", _) => Role::Unknown,
        _ if word.kind() == "type_identifier" => Role::Type,
        ("scoped_identifier" | "record_pattern" | "uses_module_directive" | "provides_module_directive", _)
        | ("annotation" | "marker_annotation", Some("name")) => Role::Type,
        (
            "class_declaration"
            | "interface_declaration"
            | "enum_declaration"
            | "record_declaration"
            | "annotation_type_declaration",
            Some("name"),
        ) => declares(Namespace::Type, above),
        ("method_declaration" | "annotation_type_element_declaration", Some("name")) => {
            declares(Namespace::Function, above)
        }
        ("enhanced_for_statement", Some("name")) => {
            Role::Declares(Namespace::Value, body_of(Some(parent)).unwrap_or_default())
        }
        ("resource", Some("name")) => {
            let end = body_of(above.iter().rev().nth(1)).map_or(usize::MAX, |body| body.end);
            Role::Declares(Namespace::Value, word.start_byte()..end)
        }
        ("instanceof_expression", Some("name")) | ("type_pattern" | "record_pattern_component", _) => {
            Role::Declares(Namespace::Value, pattern_reach(word, ancestors))
        }
        ("variable_declarator" | "formal_parameter" | "catch_formal_parameter" | "enum_constant", Some("name"))
        | ("lambda_expression", Some("parameters"))
        | ("inferred_parameters", _) => declares(Namespace::Value, ancestors),
        ("labeled_statement" | "break_statement" | "continue_statement", _)
        | ("element_value_pair", Some("key"))
        | ("constructor_declaration" | "compact_constructor_declaration", Some("name")) => Role::Label,
        _ => Role::Expression,
    }
}

fn is_method_receiver(ancestors: &[Node]) -> bool {
    let outside = ancestors.iter().rev().find(|node| node.kind() != "scoped_type_identifier");
    outside.is_some_and(|node| node.kind() == "method_reference")
}

/// In a part that does not parse, `String name` is still a declaration.
fn follows_a_type(word: Node) -> bool {
    word.prev_sibling().is_some_and(|before| before.kind().ends_with("identifier") || before.kind().ends_with("_type"))
}

/// A pattern variable holds where its test has passed: in the branch it guards or, if negated, past the statement.
fn pattern_reach(word: Node, ancestors: &[Node]) -> Range<usize> {
    let start = word.start_byte();
    let mut is_negated = false;
    for (depth, node) in ancestors.iter().enumerate().rev() {
        match node.kind() {
            "unary_expression" => is_negated = !is_negated,
            "if_statement" | "while_statement" | "do_statement" | "for_statement" if is_negated => {
                return start..reach(word, &ancestors[..depth], WHOLE, ONWARD).end;
            }
            "if_statement" | "ternary_expression" if !is_negated => {
                return start..node.child_by_field_name("consequence").unwrap_or(*node).end_byte();
            }
            "switch_rule" | "switch_block_statement_group" | "lambda_expression" => return start..node.end_byte(),
            kind if kind.ends_with("_statement") || kind.ends_with("_declaration") => return start..node.end_byte(),
            _ => {}
        }
    }
    start..usize::MAX
}
