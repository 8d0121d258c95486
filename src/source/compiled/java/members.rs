//! The fields, methods and constructors of a Java class, with the modifiers that the compiler adds.

use tree_sitter::Node;

use super::{CONSTRUCTOR, Walk, field_nodes, line};
use crate::source::compiled::lookup::{Field, is_constant_type};
use crate::source::compiled::{Known, Marks, Member, Nesting, Truth, Ty, Way};
use crate::source::jvm::{child, children};
use crate::source::summary::{MemberKind, TypeKind};

impl Walk<'_> {
    pub(super) fn body(&mut self, body: Node<'_>, kind: TypeKind) {
        let mut parts = children(body);
        if let Some(rest) = parts.pop_if(|last| last.kind() == "enum_body_declarations") {
            parts.extend(children(rest));
        }
        // The index does not know the fields of a local class.
        if self.class().is_some_and(|ty| matches!(ty.known, Known::Local(_))) {
            for declarator in parts.iter().flat_map(|part| field_nodes(*part, "declarator")) {
                self.declare(self.word(declarator, "name"), Ty::unknown(), true);
            }
        }
        let is_interface = matches!(kind, TypeKind::Interface | TypeKind::Annotation);
        for part in parts {
            let outside = self.names.len();
            self.within = self.word(part, "name");
            match part.kind() {
                "field_declaration" | "constant_declaration" => self.fields(part, is_interface),
                "method_declaration" | "annotation_type_element_declaration" | "constructor_declaration" => {
                    self.code_unit(part, kind);
                }
                "enum_constant" => self.constant(part),
                "static_initializer" | "block" => self.visit(part),
                "compact_constructor_declaration" => {
                    part.child_by_field_name("body").into_iter().for_each(|it| self.visit(it));
                }
                _ => self.declaration(part, false),
            }
            if !part.kind().ends_with("_declaration") || part.child_by_field_name("parameters").is_some() {
                self.names.truncate(outside);
            }
        }
    }

    fn add(&mut self, mut member: Member) {
        let Some(at) = self.open.last().copied() else { return };
        let has_defaults = self.world.has_field_defaults && member.kind == MemberKind::Field;
        if has_defaults || self.world.shape(&self.classes[at].ty).is_rewritten {
            member.marks.doubt_all();
        }
        self.classes[at].members.push(member);
    }

    fn add_field(&mut self, name: &str, marks: Marks, ty: Ty, node: Node<'_>) {
        let (name, parameters, throws) = (name.to_owned(), None, Vec::new());
        self.add(Member {
            kind: MemberKind::Field,
            name,
            marks,
            own_type: Some(ty),
            parameters,
            throws,
            line: line(node),
        });
    }

    fn fields(&mut self, node: Node<'_>, is_interface: bool) {
        for declarator in field_nodes(node, "declarator") {
            self.within = self.word(declarator, "name");
            let mut marks = self.marks(node);
            marks.add(if is_interface { &["public", "static", "final"] } else { &[] });
            let ty = node.child_by_field_name("type").map_or_else(Ty::unknown, |it| self.signature(it));
            let ty = self.with_dimensions(ty, declarator);
            if let (Some(value), Some(owner)) = (declarator.child_by_field_name("value"), self.class().cloned()) {
                self.value(value);
                let field = Field { may_be_constant: is_constant_type(&ty.name), ty: ty.clone() };
                self.access(Way::Sets, &owner, self.within, &field, declarator);
            }
            self.add_field(self.within, marks, ty, declarator);
        }
    }

    /// Where the annotations of a record's component end up depends on their targets.
    pub(super) fn component(&mut self, node: Node<'_>) {
        self.within = self.word(node, "name");
        let annotations = self.marks(node).annotations.iter().map(|it| Ty::new(it.simple(), Known::Vague)).collect();
        let mut marks = Marks { annotations, ..Marks::default() };
        marks.add(&["private", "final"]);
        let ty = node.child_by_field_name("type").map_or_else(Ty::unknown, |it| self.signature(it));
        if node.kind() == "formal_parameter" {
            self.add_field(self.within, marks, ty, node);
        }
    }

    fn constant(&mut self, node: Node<'_>) {
        let (mut marks, ty) = (self.marks(node), self.class().cloned().unwrap_or_else(Ty::unknown));
        marks.add(&["public", "static", "final"]);
        self.add_field(self.within, marks, ty.clone(), node);
        self.arguments(node);
        node.child_by_field_name("body").into_iter().for_each(|body| self.anonymous(&ty, body, None));
    }

    fn code_unit(&mut self, node: Node<'_>, holder: TypeKind) {
        let (is_constructor, body) = (node.kind() == "constructor_declaration", node.child_by_field_name("body"));
        if is_constructor {
            self.within = CONSTRUCTOR;
        }
        self.type_parameters(node);
        let mut marks = self.marks(node);
        match holder {
            TypeKind::Enum if is_constructor => marks.add(&["private"]),
            TypeKind::Interface | TypeKind::Annotation if !marks.modifiers.has("private") => {
                marks.add(if body.is_some() { &["public"] } else { &["public", "abstract"] });
            }
            _ => {}
        }
        let own_type =
            node.child_by_field_name("type").map(|it| self.signature(it)).map(|ty| self.with_dimensions(ty, node));
        let parameters = node.child_by_field_name("parameters").map(children).unwrap_or_default();
        let parameters = parameters
            .into_iter()
            .filter(|it| it.kind() != "receiver_parameter")
            .map(|it| self.parameter(it))
            .collect();
        let throws =
            child(node, "throws").map(children).unwrap_or_default().into_iter().map(|it| self.signature(it)).collect();
        let nesting = self.class().and_then(|ty| self.world.shape(ty).nesting);
        let gains_some = holder == TypeKind::Enum || !matches!(nesting, Some(Nesting::TopLevel | Nesting::Static));
        self.add(Member {
            kind: if is_constructor { MemberKind::Constructor } else { MemberKind::Method },
            name: self.within.to_owned(),
            marks,
            own_type,
            parameters: (!(is_constructor && gains_some)).then_some(parameters),
            throws,
            line: line(node.child_by_field_name("name").unwrap_or(node)),
        });
        body.into_iter().for_each(|body| self.visit(body));
    }

    fn parameter(&mut self, node: Node<'_>) -> Ty {
        self.marks(node);
        let named = child(node, "variable_declarator").unwrap_or(node);
        let ty = match node.child_by_field_name("type") {
            Some(it) if node.kind() == "spread_parameter" => {
                let ty = self.ty(it);
                self.note(Way::Declares, &ty, it);
                ty.array(1)
            }
            Some(it) => self.signature(it),
            None => Ty::unknown(),
        };
        let ty = self.with_dimensions(ty, named);
        self.declare(self.word(named, "name"), ty.clone(), false);
        ty
    }

    pub(super) fn default_constructor(&mut self, ty: &Ty, kind: TypeKind) {
        let (shape, Some(class)) = (self.world.shape(ty), self.open.last().map(|at| &self.classes[*at])) else {
            return;
        };
        if kind != TypeKind::Class
            || shape.is_generated_into
            || class.members.iter().any(|it| it.kind == MemberKind::Constructor)
        {
            return;
        }
        let mut marks = Marks::default();
        let declared = self.world.declaration(ty).map(|(_, declared)| declared.modifiers).unwrap_or_default();
        for word in ["public", "protected", "private"]
            .into_iter()
            .filter(|word| declared.has(word) || shape.marks.has(word) == Truth::Yes)
        {
            marks.add(&[word]);
        }
        let (name, line, parameters) =
            (CONSTRUCTOR.into(), class.line, (shape.nesting != Some(Nesting::Inner)).then(Vec::new));
        self.add(Member {
            kind: MemberKind::Constructor,
            name,
            marks,
            own_type: None,
            parameters,
            throws: Vec::new(),
            line,
        });
    }
}
