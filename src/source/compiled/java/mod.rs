//! A walk over Java's syntax tree, and the classes that it meets.

mod bodies;
mod expressions;
mod members;

use tree_sitter::Node;

use super::library::LIBRARY;
use super::{Class, Compiled, Known, Marks, Nesting, Shape, Truth, Ty, Use, Way, World};
use crate::source::Language;
use crate::source::index::FileId;
use crate::source::jvm::{child, children, lines, parse, written};
use crate::source::summary::TypeKind;

const CONSTRUCTOR: &str = "<init>";
/// The stack is finite. What lies deeper is left out.
const DEEPEST: usize = 150;

pub fn compile(world: &World<'_>, file: FileId, text: &str) -> Compiled {
    let Ok(tree) = parse(text, Language::Java) else { return Compiled { is_broken: true, ..Compiled::default() } };
    let (classes, open, names, within) = Default::default();
    let mut walk =
        Walk { world, file, text, classes, open, names, within, is_dead: false, is_in_lambda: false, depth: 0 };
    children(tree.root_node()).into_iter().for_each(|node| walk.declaration(node, false));
    Compiled { classes: walk.classes, is_broken: tree.root_node().has_error() }
}

/// What a word means inside the code that is being read.
enum Meaning {
    Variable {
        ty: Ty,
        may_be_constant: bool,
    },
    /// A type variable, or a local class.
    Type(Ty),
    /// The start of a class's body, whose members hide the variables around it.
    Members(Ty),
}

struct Walk<'a> {
    world: &'a World<'a>,
    file: FileId,
    text: &'a str,
    classes: Vec<Class>,
    /// The classes around the code, the innermost last.
    open: Vec<usize>,
    names: Vec<(&'a str, Meaning)>,
    within: &'a str,
    /// The compiler may drop this code.
    is_dead: bool,
    is_in_lambda: bool,
    depth: usize,
}

fn line(node: Node<'_>) -> u32 {
    *lines(node).start()
}

fn field_nodes<'t>(node: Node<'t>, name: &str) -> Vec<Node<'t>> {
    node.children_by_field_name(name, &mut node.walk()).collect()
}

impl<'a> Walk<'a> {
    fn word(&self, node: Node<'_>, field: &str) -> &'a str {
        node.child_by_field_name(field).map_or("", |name| written(name, self.text))
    }

    fn class(&self) -> Option<&Ty> {
        self.open.last().map(|at| &self.classes[*at].ty)
    }

    /// The innermost type around the code that the index knows, as `Outer.Inner`.
    fn scope(&self) -> &'a str {
        let declared = self.open.iter().rev().find_map(|at| self.world.declaration(&self.classes[*at].ty));
        declared.map_or("", |(_, declared)| &declared.name)
    }

    fn note(&mut self, way: Way, target: &Ty, node: Node<'_>) -> Option<&mut Use> {
        let found = Use::new(way, target, self.within, line(node)).filter(|_| !self.is_dead)?;
        let since = if way == Way::Refers || (self.is_in_lambda && way == Way::Names) { (1, 1) } else { found.since };
        let uses = &mut self.classes[*self.open.last()?].uses;
        uses.push(Use { since, ..found });
        uses.last_mut()
    }

    fn resolve(&self, name: &str) -> Ty {
        let head = name.split('.').next().unwrap_or_default();
        let local = self.names.iter().rev().find_map(|(word, meaning)| match meaning {
            Meaning::Type(ty) if *word == head => Some(ty),
            _ => None,
        });
        match local {
            Some(ty) if head == name => ty.clone(),
            Some(_) => Ty::unknown(),
            None => self.world.resolve(self.file, self.scope(), name),
        }
    }

    /// The raw type.
    fn ty(&self, node: Node<'_>) -> Ty {
        match node.kind() {
            "array_type" => node
                .child_by_field_name("element")
                .map_or_else(Ty::unknown, |it| self.with_dimensions(self.ty(it), node)),
            "annotated_type" => children(node).last().map_or_else(Ty::unknown, |inner| self.ty(*inner)),
            "generic_type" => node.named_child(0).map_or_else(Ty::unknown, |raw| self.ty(raw)),
            _ => {
                let name: String = written(node, self.text).split_whitespace().collect();
                if name.contains(['<', '@', '/']) { Ty::unknown() } else { self.resolve(&name) }
            }
        }
    }

    fn with_dimensions(&self, ty: Ty, node: Node<'_>) -> Ty {
        ty.array(self.word(node, "dimensions").matches('[').count())
    }

    /// A type in a signature, which depends on its arguments and their bounds too.
    fn signature(&mut self, node: Node<'_>) -> Ty {
        let mut open = vec![node];
        while let Some(part) = open.pop() {
            match part.kind() {
                // ArchUnit does not look into the type arguments of an array.
                "type_identifier" | "scoped_type_identifier" | "array_type" => {
                    _ = self.note(Way::Declares, &self.ty(part), part);
                }
                "annotation" | "marker_annotation" => {}
                _ => open.extend(children(part).into_iter().rev()),
            }
        }
        self.ty(node)
    }

    fn type_parameters(&mut self, node: Node<'_>) {
        let parameters = node.child_by_field_name("type_parameters").map(children).unwrap_or_default();
        let names = parameters.iter().filter_map(|parameter| child(*parameter, "type_identifier"));
        self.names.extend(names.map(|name| (written(name, self.text), Meaning::Type(Ty::unknown()))));
        parameters.into_iter().filter_map(|it| child(it, "type_bound")).for_each(|bound| _ = self.signature(bound));
    }

    fn marks(&mut self, node: Node<'_>) -> Marks {
        let (mut marks, mut annotations) = (Marks::default(), Vec::new());
        for mark in child(node, "modifiers").map(children).unwrap_or_default() {
            match mark.kind() {
                "annotation" | "marker_annotation" => annotations.push(self.annotation(mark)),
                _ => marks.add(&[written(mark, self.text)]),
            }
        }
        Marks { annotations: self.world.kept(&annotations), ..marks }
    }

    fn annotation(&mut self, node: Node<'_>) -> Ty {
        let ty = node.child_by_field_name("name").map_or_else(Ty::unknown, |name| self.ty(name));
        if self.world.retains(&ty) != Truth::Yes {
            return ty;
        }
        self.note(Way::Declares, &ty, node);
        let mut open = node.child_by_field_name("arguments").map(children).unwrap_or_default();
        while let Some(value) = open.pop() {
            match value.kind() {
                "element_value_pair" => open.extend(value.child_by_field_name("value")),
                "element_value_array_initializer" => open.extend(children(value)),
                "class_literal" => {
                    _ = value.named_child(0).map(|class| self.note(Way::Declares, &self.ty(class), value).is_some());
                }
                "field_access" => {
                    let owner = value.child_by_field_name("object").map_or_else(Ty::unknown, |owner| self.ty(owner));
                    let field = self.world.field(&owner, self.word(value, "field"));
                    if field.map_or(LIBRARY.is_without_constants(&owner.name), |field| !field.may_be_constant) {
                        self.note(Way::Declares, &owner, value);
                    }
                }
                _ => {}
            }
        }
        ty
    }

    /// Reads `node` if it declares a type.
    fn declaration(&mut self, node: Node<'_>, is_in_code: bool) {
        let kind = match node.kind() {
            "class_declaration" => TypeKind::Class,
            "interface_declaration" => TypeKind::Interface,
            "enum_declaration" => TypeKind::Enum,
            "record_declaration" => TypeKind::Record,
            "annotation_type_declaration" => TypeKind::Annotation,
            _ => return,
        };
        let (name, scope) = (self.word(node, "name"), self.scope());
        let is_local = is_in_code || self.class().is_some_and(|outer| matches!(outer.known, Known::Local(_)));
        let path = if scope.is_empty() { name.to_owned() } else { format!("{scope}.{name}") };
        let Some(ty) = (if is_local { Some(self.local(name)) } else { self.world.in_file(self.file, &path) }) else {
            return;
        };
        if is_local {
            self.names.push((name, Meaning::Type(ty.clone())));
            let (kind, marks, supertypes) = (Some(kind), Marks::unknown(), vec![Ty::unknown()]);
            let nesting = is_in_code.then_some(Nesting::Local);
            ty.shape.get_or_init(|| Shape {
                kind,
                nesting,
                marks,
                supertypes,
                is_generated_into: true,
                is_rewritten: true,
            });
        }
        self.in_class(&ty, node.child_by_field_name("name").unwrap_or(node), |walk| {
            walk.type_parameters(node);
            walk.marks(node);
            let clauses = children(node)
                .into_iter()
                .filter(|it| ["superclass", "super_interfaces", "extends_interfaces"].contains(&it.kind()));
            clauses
                .flat_map(|clause| children(child(clause, "type_list").unwrap_or(clause)))
                .for_each(|it| _ = walk.signature(it));
            node.child_by_field_name("parameters")
                .map(children)
                .unwrap_or_default()
                .into_iter()
                .for_each(|it| walk.component(it));
            node.child_by_field_name("body").into_iter().for_each(|body| walk.body(body, kind));
            walk.default_constructor(&ty, kind);
        });
    }

    /// The compiler numbers these, and not always in the order of the text.
    fn local(&self, name: &str) -> Ty {
        let outer = self.class().map_or("", |outer| &outer.name);
        let is_taken = |name: &String| self.classes.iter().any(|class| class.ty.name == *name);
        let name =
            (1..=self.classes.len() + 1).map(|number| format!("{outer}${number}{name}")).find(|it| !is_taken(it));
        Ty::new(name.unwrap_or_default(), Known::Local(self.file))
    }

    fn anonymous(&mut self, parent: &Ty, body: Node<'_>, written_parent: Option<Node<'_>>) {
        if self.is_dead {
            return;
        }
        let (ty, marks) = (self.local(""), Marks { annotations: Vec::new(), ..Marks::unknown() });
        // The body of an enum's constant is an enum to some releases of ArchUnit.
        let kind = written_parent.map(|_| TypeKind::Class);
        ty.shape.get_or_init(|| Shape {
            kind,
            nesting: Some(Nesting::Anonymous),
            marks,
            supertypes: vec![parent.clone()],
            ..Shape::default()
        });
        self.in_class(&ty, body, |walk| {
            written_parent.into_iter().for_each(|parent| _ = walk.signature(parent));
            walk.body(body, TypeKind::Class);
        });
    }

    fn in_class(&mut self, ty: &Ty, node: Node<'_>, read: impl FnOnce(&mut Self)) {
        if self.is_dead || self.open.len() > DEEPEST {
            return;
        }
        let outside = (self.names.len(), std::mem::take(&mut self.within), std::mem::take(&mut self.is_in_lambda));
        self.open.push(self.classes.len());
        self.classes.push(Class { ty: ty.clone(), line: line(node), members: Vec::new(), uses: Vec::new() });
        self.names.push(("", Meaning::Members(ty.clone())));
        read(self);
        self.open.pop();
        self.names.truncate(outside.0);
        (self.within, self.is_in_lambda) = (outside.1, outside.2);
    }

    fn declare(&mut self, name: &'a str, ty: Ty, may_be_constant: bool) {
        self.names.push((name, Meaning::Variable { ty, may_be_constant }));
    }
}
