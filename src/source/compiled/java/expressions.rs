//! Java's expressions: the type of each, where the sources show it, and the accesses that it compiles to.

use tree_sitter::Node;

use super::{CONSTRUCTOR, Meaning, Walk};
use crate::source::compiled::library::LIBRARY;
use crate::source::compiled::lookup::Field;
use crate::source::compiled::{Known, Ty, Way};
use crate::source::is_capitalized;
use crate::source::jvm::{child, children, written};
use crate::source::summary::simple_name;

/// A call of one of these goes to `Object` unless the type has its own.
const OF_OBJECT: [&str; 7] = ["toString", "hashCode", "equals", "getClass", "notify", "notifyAll", "wait"];

pub enum Value {
    Of(Ty),
    /// The compiler may know it.
    Fixed(Ty),
    Type(Ty),
    Package(String),
}

impl Value {
    pub fn unknown() -> Self {
        Self::Of(Ty::unknown())
    }

    pub fn ty(self) -> Ty {
        if let Self::Of(ty) | Self::Fixed(ty) = self { ty } else { Ty::unknown() }
    }

    /// A name that we cannot place may be an inherited constant.
    pub fn may_be_constant(&self) -> bool {
        !matches!(self, Self::Of(_))
    }

    fn owner(self) -> Ty {
        if let Self::Type(ty) = self { ty } else { self.ty() }
    }
}

impl Walk<'_> {
    pub(super) fn value(&mut self, node: Node<'_>) -> Ty {
        self.evaluate(node).ty()
    }

    fn part(&mut self, node: Node<'_>, name: &str) -> Value {
        node.child_by_field_name(name).map_or_else(Value::unknown, |it| self.evaluate(it))
    }

    pub(super) fn arguments(&mut self, node: Node<'_>) -> Vec<Ty> {
        node.child_by_field_name("arguments")
            .map(children)
            .unwrap_or_default()
            .into_iter()
            .map(|it| self.value(it))
            .collect()
    }

    /// `None` if `node` is none that has a type or an effect of its own.
    pub(super) fn expression(&mut self, node: Node<'_>) -> Option<Value> {
        let text = written(node, self.text);
        let literal =
            |name: &str| Value::Fixed(Ty::new(name, if name.contains('.') { Known::Named } else { Known::Primitive }));
        Some(match node.kind() {
            "string_literal" => literal("java.lang.String"),
            "true" | "false" => literal("boolean"),
            "decimal_integer_literal" => literal(if text.ends_with(['l', 'L']) { "long" } else { "int" }),
            "null_literal" => Value::unknown(),
            "identifier" => self.name(node, Way::Gets),
            "this" => Value::Of(self.class()?.clone()),
            "super" => Value::unknown(),
            "field_access" => self.field_access(node, Way::Gets),
            "method_invocation" => Value::Of(self.call(node)),
            "object_creation_expression" => Value::Of(self.creation(node)),
            "parenthesized_expression" => self.evaluate(*children(node).first()?),
            "method_reference" => self.reference(node)?,
            "lambda_expression" => self.lambda(node),
            "unary_expression" if self.part(node, "operand").may_be_constant() => Value::Fixed(Ty::unknown()),
            "unary_expression" => Value::unknown(),
            "binary_expression" => self.binary(node),
            "cast_expression" => {
                let (is_fixed, ty) = (self.part(node, "value").may_be_constant(), node.child_by_field_name("type")?);
                // With several bounds, a call goes to the one that has the method.
                let ty = if children(node).len() > 2 { Ty::unknown() } else { self.ty(ty) };
                if is_fixed { Value::Fixed(ty) } else { Value::Of(ty) }
            }
            "array_access" => {
                let array = self.part(node, "array").ty();
                self.part(node, "index");
                Value::Of(if let Known::Array(inner) = &array.known { inner.clone() } else { Ty::unknown() })
            }
            "assignment_expression" => {
                match node.child_by_field_name("left")? {
                    left if left.kind() == "identifier" => _ = self.name(left, Way::Sets),
                    left if left.kind() == "field_access" => _ = self.field_access(left, Way::Sets),
                    left => self.visit(left),
                }
                self.part(node, "right");
                Value::unknown()
            }
            "instanceof_expression" => {
                self.part(node, "left");
                self.part(node, "pattern");
                let ty = node.child_by_field_name("right").map_or_else(Ty::unknown, |it| self.ty(it));
                self.note(Way::Names, &ty, node);
                self.bind_pattern(self.word(node, "name"), ty);
                Value::unknown()
            }
            "class_literal" => {
                self.note(Way::Names, &self.ty(node.named_child(0)?), node);
                Value::Of(Ty::new("java.lang.Class", Known::Named))
            }
            kind if kind.ends_with("_literal") => Value::Fixed(Ty::unknown()),
            _ => return None,
        })
    }

    fn binary(&mut self, node: Node<'_>) -> Value {
        let (is_lazy, was_dead) = (["&&", "||"].contains(&self.word(node, "operator")), self.is_dead);
        let left = self.part(node, "left");
        self.is_dead |= is_lazy && left.may_be_constant();
        let right = self.part(node, "right");
        self.is_dead = was_dead;
        let is_fixed = if is_lazy {
            left.may_be_constant() || right.may_be_constant()
        } else {
            left.may_be_constant() && right.may_be_constant()
        };
        let is_text = self.word(node, "operator") == "+";
        let ty = [left.ty(), right.ty()]
            .into_iter()
            .find(|ty| is_text && ty.name == "java.lang.String")
            .unwrap_or_else(Ty::unknown);
        if is_fixed { Value::Fixed(ty) } else { Value::Of(ty) }
    }

    fn lambda(&mut self, node: Node<'_>) -> Value {
        let outside = (self.names.len(), std::mem::replace(&mut self.is_in_lambda, true));
        if let Some(list) = node.child_by_field_name("parameters") {
            for parameter in if list.kind() == "identifier" { vec![list] } else { children(list) } {
                let ty = parameter.child_by_field_name("type").filter(|_| parameter.kind() == "formal_parameter");
                let name = parameter.child_by_field_name("name").unwrap_or(parameter);
                self.declare(written(name, self.text), ty.map_or_else(Ty::unknown, |it| self.ty(it)), false);
            }
        }
        self.part(node, "body");
        self.names.truncate(outside.0);
        self.is_in_lambda = outside.1;
        Value::unknown()
    }

    /// The type of the variable or field that `name` means here.
    pub(super) fn variable_called(&self, name: &str) -> Option<Ty> {
        self.look_up(name).map(|(_, field)| field.ty)
    }

    /// With the owner, if it is a field.
    fn look_up(&self, name: &str) -> Option<(Option<Ty>, Field)> {
        self.names.iter().rev().find_map(|(word, meaning)| match meaning {
            Meaning::Variable { ty, may_be_constant } if *word == name => {
                Some((None, Field { ty: ty.clone(), may_be_constant: *may_be_constant }))
            }
            Meaning::Members(class) => Some((Some(class.clone()), self.world.field(class, name)?)),
            _ => None,
        })
    }

    /// The type whose static members called `name` are imported by that name.
    fn static_owner(&self, name: &str) -> Option<Ty> {
        let imports = self.world.index.summary(self.file).imports.iter().filter(|it| it.is_static && !it.is_wildcard);
        let mut owners = imports.filter(|it| simple_name(&it.name) == name).filter_map(|it| it.name.rsplit_once('.'));
        let ((owner, _), None) = (owners.next()?, owners.next()) else { return None };
        Some(self.world.named(owner, Some(self.file)))
    }

    /// The project's type among those whose static members are all imported, for which `has` holds.
    fn wildcard_owner(&self, has: impl Fn(&Ty) -> bool) -> Option<Ty> {
        let imports = self.world.index.summary(self.file).imports.iter().filter(|it| it.is_static && it.is_wildcard);
        imports.map(|it| self.world.named(&it.name, Some(self.file))).find(has)
    }

    fn name(&mut self, node: Node<'_>, way: Way) -> Value {
        let name = written(node, self.text);
        if let Some((owner, field)) = self.look_up(name) {
            return self.access(way, &owner.unwrap_or_else(Ty::unknown), name, &field, node);
        }
        let is_type_like = is_capitalized(name) && name.contains(char::is_lowercase);
        let owner =
            || self.static_owner(name).or_else(|| self.wildcard_owner(|ty| self.world.field(ty, name).is_some()));
        match (!is_type_like).then(owner).flatten() {
            Some(owner) => self.member(way, &owner, name, node),
            None if is_capitalized(name) => Value::Type(self.resolve(name)),
            None => Value::Package(name.to_owned()),
        }
    }

    fn field_access(&mut self, node: Node<'_>, way: Way) -> Value {
        let name = self.word(node, "field");
        match self.part(node, "object") {
            Value::Type(outer) if name == "this" => Value::Of(outer),
            // One word before a capital is as likely a field that a library's superclass has.
            Value::Package(package) if is_capitalized(name) && package.contains('.') => {
                let ty = self.world.named(&format!("{package}.{name}"), Some(self.file));
                let is_sure =
                    ty.file().is_some() || self.class().is_some_and(|it| self.world.is_closed(it)) || is_root(&package);
                Value::Type(if is_sure { ty } else { Ty::unknown() })
            }
            Value::Package(package) => Value::Package(format!("{package}.{name}")),
            Value::Type(outer)
                if is_capitalized(name)
                    && name.contains(char::is_lowercase)
                    && self.world.field(&outer, name).is_none() =>
            {
                Value::Type(self.world.nested(&outer, name, true))
            }
            Value::Of(array) if matches!(array.known, Known::Array(_)) => Value::unknown(),
            owner => self.member(way, &owner.owner(), name, node),
        }
    }

    fn member(&mut self, way: Way, owner: &Ty, name: &str, node: Node<'_>) -> Value {
        let of_library = || {
            let is_stream = owner.name == "java.lang.System" && name != "in";
            let ty = if is_stream { Ty::new("java.io.PrintStream", Known::Named) } else { Ty::unknown() };
            Field { ty, may_be_constant: !LIBRARY.is_without_constants(&owner.name) }
        };
        let field = self.world.field(owner, name).unwrap_or_else(of_library);
        self.access(way, owner, name, &field, node)
    }

    pub(super) fn access(&mut self, way: Way, owner: &Ty, name: &str, field: &Field, node: Node<'_>) -> Value {
        if field.may_be_constant {
            return Value::Fixed(field.ty.clone());
        }
        self.note_member(way, owner, name, vec![field.ty.clone()], node);
        Value::Of(field.ty.clone())
    }

    fn note_member(&mut self, way: Way, owner: &Ty, name: &str, arguments: Vec<Ty>, node: Node<'_>) {
        if let Some(access) = (!matches!(owner.known, Known::Array(_))).then(|| self.note(way, owner, node)).flatten() {
            (access.name, access.arguments) = (name.to_owned(), arguments);
        }
    }

    fn call(&mut self, node: Node<'_>) -> Ty {
        let name = self.word(node, "name");
        let receiver = node.child_by_field_name("object").map(|it| self.evaluate(it).owner());
        let arguments = self.arguments(node);
        let owner = match receiver {
            // `Parent.super.m()`
            Some(_) if child(node, "super").is_some() => Ty::unknown(),
            Some(owner) => owner,
            None => self.implicit_owner(name, arguments.len()),
        };
        let result = self.world.method(&owner, name, arguments.len());
        if result.is_some() || !OF_OBJECT.contains(&name) {
            self.note_member(Way::Calls, &owner, name, arguments, node.child_by_field_name("name").unwrap_or(node));
        }
        result.unwrap_or_else(Ty::unknown)
    }

    fn implicit_owner(&self, name: &str, arguments: usize) -> Ty {
        let has = |ty: &Ty| self.world.method(ty, name, arguments).is_some();
        let mut is_closed = true;
        for class in self.open.iter().rev().map(|at| &self.classes[*at].ty) {
            if has(class) {
                return if is_closed { class.clone() } else { Ty::unknown() };
            }
            is_closed &= self.world.is_closed(class);
        }
        self.static_owner(name).or_else(|| self.wildcard_owner(has).filter(|_| is_closed)).unwrap_or_else(Ty::unknown)
    }

    fn creation(&mut self, node: Node<'_>) -> Ty {
        let written_type = node.child_by_field_name("type");
        // In `outer.new Inner()` the name is looked up in the type of `outer`.
        let outer = node.child(0).filter(|first| first.kind() != "new").map(|outer| self.visit(outer));
        let ty = written_type.filter(|_| outer.is_none()).map_or_else(Ty::unknown, |it| self.ty(it));
        let arguments = self.arguments(node);
        match child(node, "class_body") {
            Some(body) => self.anonymous(&ty, body, written_type.filter(|_| outer.is_none())),
            None => self.note_member(Way::Creates, &ty, CONSTRUCTOR, arguments, node),
        }
        if child(node, "class_body").is_some() { Ty::unknown() } else { ty }
    }

    /// The class file names the type that declares the method, which for a library's we cannot know.
    fn reference(&mut self, node: Node<'_>) -> Option<Value> {
        let (parts, name) = (children(node), written(node.child(node.child_count().checked_sub(1)?)?, self.text));
        let first = *parts.first()?;
        let owner = if first.kind().contains("type") { self.ty(first) } else { self.evaluate(first).owner() };
        let declares =
            self.world.declaration(&owner).is_some_and(|(_, it)| it.members.iter().any(|it| it.signature.name == name));
        let is_alone = self.world.lineage(&owner).len() == 1 && !OF_OBJECT.contains(&name) && owner.file().is_some();
        if name == "new" || declares || is_alone {
            self.note_member(Way::Refers, &owner, if name == "new" { CONSTRUCTOR } else { name }, Vec::new(), node);
        }
        Some(Value::unknown())
    }
}

fn is_root(package: &str) -> bool {
    crate::source::jvm::is_usual_root(package.split('.').next().unwrap_or_default())
}
