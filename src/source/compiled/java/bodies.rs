//! Java's statements: the variables that they declare, and the code that the compiler may drop.

use tree_sitter::Node;

use super::expressions::Value;
use super::{DEEPEST, Walk, field_nodes};
use crate::source::compiled::lookup::is_constant_type;
use crate::source::compiled::{Ty, Way};
use crate::source::jvm::{child, children, written};

/// Each ends the reach of the variables that are declared in it.
const SCOPES: [&str; 8] = [
    "block",
    "constructor_body",
    "switch_block",
    "switch_rule",
    "for_statement",
    "enhanced_for_statement",
    "catch_clause",
    "try_with_resources_statement",
];

impl<'a> Walk<'a> {
    pub(super) fn visit(&mut self, node: Node<'_>) {
        self.evaluate(node);
    }

    pub(super) fn evaluate(&mut self, node: Node<'_>) -> Value {
        if self.depth > DEEPEST {
            return Value::unknown();
        }
        let outside = self.names.len();
        self.depth += 1;
        let value = self.expression(node).unwrap_or_else(|| {
            self.statement(node);
            Value::unknown()
        });
        self.depth -= 1;
        if SCOPES.contains(&node.kind()) {
            self.names.truncate(outside);
        }
        value
    }

    fn statement(&mut self, node: Node<'_>) {
        let part = |name: &str| node.child_by_field_name(name);
        match node.kind() {
            "local_variable_declaration" => {
                field_nodes(node, "declarator").into_iter().for_each(|it| _ = self.variable(node, it));
            }
            "resource" if part("type").is_some() => {
                let ty = self.variable(node, node);
                self.note(Way::Calls, &ty, node).into_iter().for_each(|call| call.name = "close".into());
            }
            "enhanced_for_statement" => {
                part("value").into_iter().for_each(|it| self.visit(it));
                self.declare(self.word(node, "name"), self.with_dimensions(self.written_type(node), node), false);
                part("body").into_iter().for_each(|it| self.visit(it));
            }
            "catch_formal_parameter" => {
                let caught: Vec<Ty> = child(node, "catch_type")
                    .map(children)
                    .unwrap_or_default()
                    .into_iter()
                    .map(|it| self.ty(it))
                    .collect();
                for ty in &caught {
                    self.note(Way::Names, ty, node).into_iter().for_each(|named| named.since = (1, 5));
                }
                self.declare(
                    self.word(node, "name"),
                    if let [only] = &caught[..] { only.clone() } else { Ty::unknown() },
                    false,
                );
            }
            "type_pattern" | "record_pattern_component" => {
                if let [.., ty, name] = children(node)[..] {
                    self.bind_pattern(written(name, self.text), self.ty(ty));
                }
            }
            "if_statement" | "ternary_expression" | "while_statement" | "for_statement" | "assert_statement" => {
                self.branches(node);
            }
            // A label names a constant, of which the class file keeps a number.
            "switch_label" => children(node)
                .into_iter()
                .filter(|it| ["pattern", "guard"].contains(&it.kind()))
                .for_each(|it| self.visit(it)),
            "record_pattern" => child(node, "record_pattern_body").into_iter().for_each(|it| self.visit(it)),
            "labeled_statement" => children(node).into_iter().skip(1).for_each(|it| self.visit(it)),
            "break_statement" | "continue_statement" | "modifiers" | "annotation" | "marker_annotation"
            | "type_arguments" => {}
            kind if kind.ends_with("_declaration") => self.declaration(node, true),
            kind if kind.ends_with("_type") || kind.ends_with("type_identifier") => {}
            _ => children(node).into_iter().for_each(|it| self.visit(it)),
        }
    }

    /// A pattern's variable reaches as far as the flow allows, so beyond its statement it may be another of that name.
    pub(super) fn bind_pattern(&mut self, name: &'a str, ty: Ty) {
        let is_taken = self.variable_called(name).is_some_and(|other| other.name != ty.name);
        self.declare(name, if is_taken { Ty::unknown() } else { ty }, false);
    }

    fn written_type(&self, node: Node<'_>) -> Ty {
        node.child_by_field_name("type").map_or_else(Ty::unknown, |it| self.ty(it))
    }

    fn variable(&mut self, declaration: Node<'_>, declarator: Node<'_>) -> Ty {
        let value = declarator.child_by_field_name("value");
        let given = value.map_or_else(Value::unknown, |it| self.evaluate(it));
        let may_be_constant = given.may_be_constant();
        let ty = match self.word(declaration, "type") {
            // With a body, the type is the anonymous class.
            "var" | "val" if value.is_some_and(|it| child(it, "class_body").is_none()) => given.ty(),
            _ => self.with_dimensions(self.written_type(declaration), declarator),
        };
        let is_final = child(declaration, "modifiers").is_some_and(|it| written(it, self.text).contains("final"));
        self.declare(
            self.word(declarator, "name"),
            ty.clone(),
            is_final && may_be_constant && (is_constant_type(&ty.name) || !ty.has_name()),
        );
        ty
    }

    /// Under a condition that the compiler can work out, it drops what cannot run.
    fn branches(&mut self, node: Node<'_>) {
        let (condition, was_dead) = (node.child_by_field_name("condition").or(node.named_child(0)), self.is_dead);
        for part in children(node) {
            let is_fixed = self.evaluate(part).may_be_constant();
            let loops_for_ever = node.kind() == "while_statement" && written(part, self.text) == "(true)";
            self.is_dead |= Some(part) == condition && is_fixed && !loops_for_ever;
        }
        self.is_dead = was_dead;
    }
}
