//! The role of a word in Kotlin's syntax tree.

use tree_sitter::Node;

use super::scope::{Namespace, Role, reach};

/// Scopes whose names hold before their declaration too.
const WHOLE: &[&str] = &[
    "class_body",
    "enum_class_body",
    "class_declaration",
    "function_declaration",
    "anonymous_function",
    "secondary_constructor",
    "setter",
    "type_alias",
];

const ONWARD: &[&str] = &["statements", "lambda_literal", "for_statement", "catch_block", "when_expression"];

pub fn role(word: Node, ancestors: &[Node]) -> Role {
    let Some((parent, above)) = ancestors.split_last() else { return Role::Unknown };
    let declares = |namespace, ancestors| Role::Declares(namespace, reach(word, ancestors, WHOLE, ONWARD));
    let is_first = parent.start_byte() == word.start_byte();
    match parent.kind() {
        // `a.B::c` parses as a type, though `a` may be a variable.
        "user_type" if above.last().is_some_and(|node| node.kind() == "callable_reference") => Role::Expression,
        "user_type" => Role::Type,
        "type_parameter" => declares(Namespace::Type, ancestors),
        "class_declaration" | "object_declaration" | "companion_object" | "type_alias" => {
            declares(Namespace::Type, above)
        }
        "function_declaration" => declares(Namespace::Function, above),
        "parameter" if above.last().is_some_and(|node| node.kind() == "function_type_parameters") => Role::Label,
        "variable_declaration"
        | "parameter"
        | "class_parameter"
        | "parameter_with_optional_type"
        | "enum_entry"
        | "catch_block"
            if !follows(word, "=") =>
        {
            declares(Namespace::Value, ancestors)
        }
        "value_argument" if is_first && parent.child_count() > 1 => Role::Label,
        "label" => Role::Label,
        "ERROR" if is_declared_in_broken_code(word) => declares(Namespace::Value, ancestors),
        "ERROR" => Role::Unknown,
        _ => Role::Expression,
    }
}

pub fn has_implicit_parameter(lambda: Node) -> bool {
    !lambda.children(&mut lambda.walk()).any(|child| child.kind() == "lambda_parameters")
}

fn follows(word: Node, kind: &str) -> bool {
    word.prev_sibling().is_some_and(|before| before.kind() == kind)
}

fn is_declared_in_broken_code(word: Node) -> bool {
    ["binding_pattern_kind", "val", "var"].iter().any(|kind| follows(word, kind))
        || word.next_sibling().is_some_and(|after| matches!(after.kind(), ":" | "->"))
}
