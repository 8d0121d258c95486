//! The declarations in Java's syntax tree.

use tree_sitter::Node;

use super::{DEEPEST, child, children, lines, nested, written};
use crate::source::summary::{Annotation, Member, MemberKind, Modifiers, Signature, Summary, Type, TypeKind, TypeName};

pub fn read(root: Node<'_>, text: &str, summary: &mut Summary) {
    for node in children(root) {
        if node.kind() == "package_declaration" {
            summary.annotations = children(node).into_iter().filter_map(|node| annotation(node, text)).collect();
        }
        declare(node, "", text, &mut summary.types);
    }
}

/// Adds `node` if it is a type, and then the types in it.
fn declare(node: Node<'_>, outer: &str, text: &str, types: &mut Vec<Type>) {
    let kind = match node.kind() {
        "class_declaration" => TypeKind::Class,
        "interface_declaration" => TypeKind::Interface,
        "enum_declaration" => TypeKind::Enum,
        "record_declaration" => TypeKind::Record,
        "annotation_type_declaration" => TypeKind::Annotation,
        _ => return,
    };
    let name = nested(outer, name_of(node, text));
    let mut supertypes = Vec::new();
    for clause in children(node) {
        if matches!(clause.kind(), "superclass" | "super_interfaces" | "extends_interfaces") {
            let listed = children(child(clause, "type_list").unwrap_or(clause));
            supertypes.extend(listed.into_iter().map(|node| type_name(node, text)));
        }
    }
    let mut body = node.child_by_field_name("body").map(children).unwrap_or_default();
    if let Some(rest) = body.pop_if(|last| last.kind() == "enum_body_declarations") {
        body.extend(children(rest));
    }
    let components = node.child_by_field_name("parameters").map(children).unwrap_or_default();
    let members = components.iter().chain(&body).flat_map(|node| members(*node, text)).collect();
    let (modifiers, annotations) = marks(node, text);
    types.push(Type { name: name.clone(), kind, modifiers, annotations, supertypes, members, lines: lines(node) });
    if name.matches('.').count() < DEEPEST {
        body.into_iter().for_each(|inner| declare(inner, &name, text, types));
    }
}

fn members(node: Node<'_>, text: &str) -> Vec<Member> {
    let (kind, named) = match node.kind() {
        "field_declaration" | "constant_declaration" | "spread_parameter" => {
            let declarators = children(node).into_iter().filter(|child| child.kind() == "variable_declarator");
            (MemberKind::Field, declarators.collect())
        }
        "formal_parameter" => (MemberKind::Field, vec![node]),
        "method_declaration" | "annotation_type_element_declaration" => (MemberKind::Method, vec![node]),
        "constructor_declaration" => (MemberKind::Constructor, vec![node]),
        "enum_constant" => (MemberKind::EnumConstant, vec![node]),
        _ => return Vec::new(),
    };
    let member = |named: Node<'_>| {
        let (modifiers, annotations) = marks(node, text);
        let parameters = node.child_by_field_name("parameters").map(children).unwrap_or_default();
        let throws = child(node, "throws").map(children).unwrap_or_default();
        let signature = Signature {
            name: if kind == MemberKind::Constructor { String::new() } else { name_of(named, text).to_owned() },
            kind,
            modifiers,
            annotations,
            own_type: declared_type(node, named, text),
            parameters: parameters.into_iter().filter_map(|it| declared_type(it, it, text)).collect(),
            throws: throws.into_iter().map(|node| type_name(node, text)).collect(),
        };
        Member { signature, lines: lines(node) }
    };
    named.into_iter().map(member).collect()
}

/// Brackets may also follow the name, as in `int a[]`.
fn declared_type(node: Node<'_>, named: Node<'_>, text: &str) -> Option<TypeName> {
    let mut declared = type_name(node.child_by_field_name("type")?, text);
    declared.name += &"[]".repeat(dimensions(named, text) + usize::from(node.kind() == "spread_parameter"));
    Some(declared)
}

fn dimensions(node: Node<'_>, text: &str) -> usize {
    node.child_by_field_name("dimensions").map_or(0, |brackets| written(brackets, text).matches('[').count())
}

fn name_of<'a>(node: Node<'_>, text: &'a str) -> &'a str {
    node.child_by_field_name("name").map_or("", |name| written(name, text))
}

fn marks(node: Node<'_>, text: &str) -> (Modifiers, Vec<Annotation>) {
    let (mut modifiers, mut annotations) = (Modifiers::default(), Vec::new());
    for mark in child(node, "modifiers").map(children).unwrap_or_default() {
        match annotation(mark, text) {
            Some(annotation) => annotations.push(annotation),
            None => modifiers.add(written(mark, text)),
        }
    }
    (modifiers, annotations)
}

fn annotation(node: Node<'_>, text: &str) -> Option<Annotation> {
    matches!(node.kind(), "annotation" | "marker_annotation").then(|| {
        let arguments = node.child_by_field_name("arguments").map(children).unwrap_or_default();
        let key = |argument: Node<'_>| argument.child_by_field_name("key").map_or("value", |key| written(key, text));
        Annotation {
            name: name_of(node, text).split_whitespace().collect(),
            keys: arguments.into_iter().map(|argument| key(argument).to_owned()).collect(),
        }
    })
}

fn type_name(node: Node<'_>, text: &str) -> TypeName {
    let mut found = TypeName::default();
    found.name = raw(node, text, &mut found.arguments, 0);
    found
}

/// The name without its type arguments, which go to `arguments`.
fn raw(node: Node<'_>, text: &str, arguments: &mut Vec<String>, depth: usize) -> String {
    match node.kind() {
        "annotation" | "marker_annotation" | "dimensions" | "super" => String::new(),
        _ if depth > DEEPEST => String::new(),
        "type_arguments" => {
            for argument in children(node) {
                let name = raw(argument, text, arguments, depth + 1);
                arguments.extend((!name.is_empty()).then_some(name));
            }
            String::new()
        }
        "generic_type" | "scoped_type_identifier" | "annotated_type" | "array_type" | "wildcard" => {
            let parts = children(node).into_iter().map(|part| raw(part, text, arguments, depth + 1));
            parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join(".") + &"[]".repeat(dimensions(node, text))
        }
        _ => written(node, text).to_owned(),
    }
}
