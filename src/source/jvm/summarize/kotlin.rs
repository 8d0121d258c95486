//! The declarations in Kotlin's syntax tree.

use tree_sitter::Node;

use super::{DEEPEST, child, children, lines, nested, written};
use crate::source::summary::{Annotation, Member, MemberKind, Modifiers, Signature, Summary, Type, TypeKind, TypeName};

const TYPES: [&str; 5] = ["user_type", "nullable_type", "not_nullable_type", "function_type", "parenthesized_type"];

pub fn read(root: Node<'_>, text: &str, summary: &mut Summary) {
    for node in children(root) {
        match node.kind() {
            "file_annotation" => summary.annotations.extend(annotations(node, text)),
            // The grammar takes some annotations of a class for an expression, and the class is then bare or lost.
            kind if kind.ends_with("_expression") || kind == "annotation" => summary.is_broken = true,
            _ => {}
        }
        summary.members.extend(member(node, text));
        declare(node, "", text, &mut summary.types);
    }
}

/// Adds `node` if it is a type, and then the types in it.
fn declare(node: Node<'_>, outer: &str, text: &str, types: &mut Vec<Type>) {
    let has_word = |node: Node<'_>, word: &str| node.children(&mut node.walk()).any(|it| written(it, text) == word);
    let kind = match node.kind() {
        "class_declaration" if has_word(node, "interface") => TypeKind::Interface,
        "class_declaration" if has_word(node, "enum") => TypeKind::Enum,
        "class_declaration" if child(node, "modifiers").is_some_and(|it| has_word(it, "annotation")) => {
            TypeKind::Annotation
        }
        "class_declaration" => TypeKind::Class,
        "object_declaration" | "companion_object" => TypeKind::Object,
        "type_alias" => TypeKind::Alias,
        _ => return,
    };
    let name = nested(outer, child(node, "type_identifier").map_or("Companion", |name| identifier(name, text)));
    let specifiers = children(node).into_iter().filter(|child| child.kind() == "delegation_specifier");
    let supertypes = specifiers.filter_map(|it| own_type(it, text).or_else(|| own_type(it.named_child(0)?, text)));
    let body = child(node, "class_body").or_else(|| child(node, "enum_class_body")).map(children).unwrap_or_default();
    let primary = child(node, "primary_constructor");
    let properties = primary.map(children).unwrap_or_default();
    let members = primary.iter().chain(&properties).chain(&body).filter_map(|node| member(*node, text)).collect();
    let (modifiers, annotations) = marks(node, text);
    let supertypes = supertypes.collect();
    types.push(Type { name: name.clone(), kind, modifiers, annotations, supertypes, members, lines: lines(node) });
    if name.matches('.').count() < DEEPEST {
        body.into_iter().for_each(|inner| declare(inner, &name, text, types));
    }
}

fn member(node: Node<'_>, text: &str) -> Option<Member> {
    let (kind, named) = match node.kind() {
        "function_declaration" => (MemberKind::Method, node),
        "property_declaration" => (MemberKind::Field, child(node, "variable_declaration")?),
        "class_parameter" => (MemberKind::Field, child(node, "binding_pattern_kind").map(|_| node)?),
        "primary_constructor" | "secondary_constructor" => (MemberKind::Constructor, node),
        "enum_entry" => (MemberKind::EnumConstant, node),
        _ => return None,
    };
    let parameters = children(child(node, "function_value_parameters").unwrap_or(node)).into_iter();
    let parameters = parameters.filter(|child| matches!(child.kind(), "parameter" | "class_parameter"));
    let (modifiers, annotations) = marks(node, text);
    let signature = Signature {
        name: child(named, "simple_identifier").map_or("", |name| identifier(name, text)).to_owned(),
        kind,
        modifiers,
        annotations,
        own_type: own_type(named, text),
        parameters: parameters.filter_map(|parameter| own_type(parameter, text)).collect(),
        throws: Vec::new(),
    };
    Some(Member { signature, lines: lines(node) })
}

fn identifier<'a>(node: Node<'_>, text: &'a str) -> &'a str {
    written(node, text).trim_matches('`')
}

fn marks(node: Node<'_>, text: &str) -> (Modifiers, Vec<Annotation>) {
    let (mut modifiers, mut found) = (Modifiers::default(), Vec::new());
    for mark in child(node, "modifiers").map(children).unwrap_or_default() {
        match mark.kind() {
            "annotation" => found.extend(annotations(mark, text)),
            _ => modifiers.add(written(mark, text)),
        }
    }
    (modifiers, found)
}

/// `@[A B]` holds several.
fn annotations(node: Node<'_>, text: &str) -> Vec<Annotation> {
    let key = |argument: Node<'_>| match (argument.child(0), argument.child(1)) {
        (Some(key), Some(sign)) if sign.kind() == "=" => identifier(key, text).to_owned(),
        _ => "value".to_owned(),
    };
    let read = |node: Node<'_>| {
        let named = if node.kind() == "user_type" { type_name(node, text) } else { own_type(node, text)? };
        let arguments = child(node, "value_arguments").map(children).unwrap_or_default();
        Some(Annotation { name: named.name, keys: arguments.into_iter().map(key).collect() })
    };
    children(node).into_iter().filter_map(read).collect()
}

fn own_type(node: Node<'_>, text: &str) -> Option<TypeName> {
    children(node).into_iter().find(|child| TYPES.contains(&child.kind())).map(|node| type_name(node, text))
}

/// A function type has no name, and its parts are its arguments.
fn type_name(mut node: Node<'_>, text: &str) -> TypeName {
    while !matches!(node.kind(), "user_type" | "function_type")
        && let Some(inner) = children(node).into_iter().find(|child| TYPES.contains(&child.kind()))
    {
        node = inner;
    }
    let dotted = |node: Node<'_>| {
        let parts = children(node).into_iter().filter(|part| part.kind() == "type_identifier");
        parts.map(|part| identifier(part, text)).collect::<Vec<_>>().join(".")
    };
    let (mut arguments, mut open) = (Vec::new(), children(node));
    while let Some(part) = open.pop() {
        arguments.extend((part.kind() == "user_type").then(|| dotted(part)));
        open.extend(children(part).into_iter().filter(|child| child.kind() != "annotation"));
    }
    TypeName { name: dotted(node), arguments }
}
