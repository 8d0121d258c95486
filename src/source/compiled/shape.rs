//! What a type is, apart from its members and its code.

use super::library::LIBRARY;
use super::{Known, Truth, Ty, World};
use crate::source::index::FileId;
use crate::source::summary::{Modifiers, Type, TypeKind};

const VISIBILITIES: [&str; 3] = ["public", "protected", "private"];
/// Lombok's annotations that change what is written.
const REWRITING: [&str; 3] = ["lombok.Value", "lombok.experimental.FieldDefaults", "lombok.experimental.UtilityClass"];
const LONGEST_LINEAGE: usize = 200;

#[derive(Default, Clone)]
pub struct Shape {
    pub kind: Option<TypeKind>,
    pub nesting: Option<Nesting>,
    pub marks: Marks,
    /// The direct ones, without `Object`.
    pub supertypes: Vec<Ty>,
    /// Lombok has a part in the class.
    pub(super) is_generated_into: bool,
    pub(super) is_rewritten: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Nesting {
    TopLevel,
    Static,
    Inner,
    Local,
    Anonymous,
}

/// The modifiers and the annotations that reach the class file.
#[derive(Default, Clone)]
pub struct Marks {
    pub(super) modifiers: Modifiers,
    /// Those of which the text proves nothing.
    pub(super) doubtful: Modifiers,
    pub annotations: Vec<Ty>,
}

impl Marks {
    pub(super) fn unknown() -> Self {
        let mut marks = Self { annotations: vec![Ty::unknown()], ..Self::default() };
        marks.doubt_all();
        marks
    }

    pub fn has(&self, word: &str) -> Truth {
        let is_followed = VISIBILITIES.contains(&word) || ["static", "final", "abstract"].contains(&word);
        if is_followed && !self.doubtful.has(word) { self.modifiers.has(word).into() } else { Truth::Unknown }
    }

    pub fn is_package_private(&self) -> Truth {
        !Truth::any(VISIBILITIES.map(|word| self.has(word)))
    }

    pub(super) fn add(&mut self, words: &[&str]) {
        words.iter().for_each(|word| self.modifiers.add(word));
    }

    pub(super) fn doubt(&mut self, words: &[&str]) {
        words.iter().for_each(|word| self.doubtful.add(word));
    }

    pub(super) fn doubt_all(&mut self) {
        self.doubt(&VISIBILITIES);
        self.doubt(&["static", "final", "abstract"]);
    }

    /// Kotlin's declarations are public unless they say otherwise, and plugins open them.
    pub(super) fn read_as_kotlin(&mut self) {
        if !self.modifiers.has("private") && !self.modifiers.has("protected") {
            self.add(&["public"]);
        }
        self.doubt(&["final", "static", "abstract"]);
    }
}

impl World<'_> {
    pub fn shape<'t>(&self, ty: &'t Ty) -> &'t Shape {
        // Not `get_or_init`, since a cycle of supertypes would then wait for itself.
        if let Some(known) = ty.shape.get() {
            return known;
        }
        let shape = match self.declaration(ty) {
            Some((file, declared)) => self.declared_shape(file, declared),
            None => self.library_shape(ty),
        };
        ty.shape.get_or_init(|| shape)
    }

    /// What is known of any anonymous class that `file` may have.
    pub fn anonymous_in(&self, file: FileId) -> Ty {
        let summary = self.index.summary(file);
        let ty = Ty::new(
            summary.full_name(&format!("{}$1", summary.top_level.first().map_or("", String::as_str))),
            Known::Local(file),
        );
        let (marks, supertypes) = (Marks { annotations: Vec::new(), ..Marks::unknown() }, vec![Ty::unknown()]);
        ty.shape.get_or_init(|| Shape {
            kind: Some(TypeKind::Class),
            nesting: Some(Nesting::Anonymous),
            marks,
            supertypes,
            ..Shape::default()
        });
        ty
    }

    /// `ty`, then all above it, each once.
    pub fn lineage(&self, ty: &Ty) -> Vec<Ty> {
        self.closure(ty, |shape| &shape.supertypes)
    }

    /// `annotation`, then those on it at any remove.
    pub fn with_meta_annotations(&self, annotation: &Ty) -> Vec<Ty> {
        self.closure(annotation, |shape| &shape.marks.annotations)
    }

    fn closure(&self, start: &Ty, next: impl Fn(&Shape) -> &Vec<Ty>) -> Vec<Ty> {
        let (mut found, mut at) = (vec![start.clone()], 0);
        while let Some(ty) = found.get(at).filter(|_| at < LONGEST_LINEAGE).cloned() {
            for other in next(self.shape(&ty)) {
                let is_same = |known: &Ty| known.name == other.name && is_alike(known, other);
                if !found.iter().any(is_same) {
                    found.push(other.clone());
                }
            }
            at += 1;
        }
        found
    }

    /// Whether `annotation` surely stands in the class file, surely does not, or may.
    pub(super) fn retains(&self, annotation: &Ty) -> Truth {
        let Some((file, _)) = self.declaration(annotation) else { return LIBRARY.retains(&annotation.name) };
        let words = &self.index.summary(file).words;
        match (words.has("SOURCE"), words.has("RUNTIME") || words.has("CLASS")) {
            (true, false) => Truth::No,
            (false, _) if !words.has("TYPE_USE") && !words.has("RECORD_COMPONENT") => Truth::Yes,
            _ => Truth::Unknown,
        }
    }

    /// Of the annotations that are `written`, those in the class file. One that is repeated gives way to its container.
    pub(super) fn kept(&self, written: &[Ty]) -> Vec<Ty> {
        let is_repeated = |ty: &Ty| written.iter().filter(|other| other.name == ty.name).count() > 1;
        let keep = |ty: &Ty| match self.retains(ty) {
            Truth::No => None,
            Truth::Unknown if ty.file().is_some() => Some(Ty::new(ty.simple(), Known::Vague)),
            _ => Some(if is_repeated(ty) { Ty::unknown() } else { ty.clone() }),
        };
        written.iter().filter_map(keep).collect()
    }

    fn declared_shape(&self, file: FileId, declared: &Type) -> Shape {
        let (summary, outer) = (self.index.summary(file), declared.name.rsplit_once('.').map(|(outer, _)| outer));
        let resolve = |name: &str| self.resolve_with(file, outer.unwrap_or_default(), name, false);
        let written: Vec<Ty> = declared.annotations.iter().map(|annotation| resolve(&annotation.name)).collect();
        let mut supertypes: Vec<Ty> = declared.supertypes.iter().map(|parent| resolve(&parent.name)).collect();
        let mut marks = Marks { modifiers: declared.modifiers, annotations: self.kept(&written), ..Marks::default() };
        let implied = match declared.kind {
            TypeKind::Enum => Some("java.lang.Enum"),
            TypeKind::Record => Some("java.lang.Record"),
            TypeKind::Annotation => Some("java.lang.annotation.Annotation"),
            _ => None,
        };
        supertypes.extend(implied.map(|name| self.named(name, None)));
        match declared.kind {
            TypeKind::Interface | TypeKind::Annotation => marks.add(&["abstract"]),
            TypeKind::Record => marks.add(&["final"]),
            TypeKind::Enum => marks.doubt(&["final", "abstract"]),
            _ => {}
        }
        let holder = outer.and_then(|outer| summary.types.iter().find(|it| it.name == outer));
        let is_in_interface = holder.is_some_and(|it| matches!(it.kind, TypeKind::Interface | TypeKind::Annotation));
        let is_inner = if self.is_kotlin(file) {
            marks.read_as_kotlin();
            declared.modifiers.has("inner")
        } else {
            marks.add(if is_in_interface { &["public"] } else { &[] });
            declared.kind == TypeKind::Class && !declared.modifiers.has("static") && !is_in_interface
        };
        let is_lombok = |ty: &Ty| ty.name.starts_with("lombok.");
        let may_be_lombok = |ty: &Ty| !ty.has_name() && summary.imports.iter().any(|it| it.name.starts_with("lombok"));
        let is_rewritten = written.iter().any(|ty| REWRITING.contains(&ty.name.as_str()) || may_be_lombok(ty));
        // The modifiers of a nested class are kept in two places, and releases of ArchUnit differ in which they read.
        if outer.is_some() && (marks.modifiers.has("private") || marks.modifiers.has("protected")) {
            marks.doubt(&VISIBILITIES);
        }
        marks.doubt(if outer.is_some() { &["static"] } else { &[] });
        marks.doubt(if is_rewritten { &["final"] } else { &[] });
        if summary.is_broken {
            marks.annotations.push(Ty::unknown());
            supertypes.push(Ty::unknown());
        }
        let nesting = outer.map_or(Nesting::TopLevel, |_| if is_inner { Nesting::Inner } else { Nesting::Static });
        let is_generated_into = is_rewritten || written.iter().any(is_lombok);
        Shape { kind: Some(declared.kind), nesting: Some(nesting), marks, supertypes, is_generated_into, is_rewritten }
    }

    fn library_shape(&self, ty: &Ty) -> Shape {
        let is_library = matches!(ty.known, Known::SomeLibrary) || (ty.has_name() && !self.is_ours(&ty.name));
        let more = || if is_library { Ty::new("", Known::SomeLibrary) } else { Ty::unknown() };
        let mut shape = Shape { marks: Marks::unknown(), supertypes: vec![more()], ..Shape::default() };
        shape.marks.annotations = vec![more()];
        if let Some((supertypes, is_interface)) = LIBRARY.supertypes(&ty.name) {
            shape.kind = Some(if is_interface { TypeKind::Interface } else { TypeKind::Class });
            shape.supertypes =
                supertypes.map(|name| if name == "?" { more() } else { self.named(name, None) }).collect();
        }
        if let Some(annotations) = LIBRARY.annotations(&ty.name).filter(|_| ty.has_name()) {
            shape.marks.annotations = annotations.map(|name| self.named(name, None)).collect();
        }
        shape.nesting = (matches!(ty.known, Known::Named) && !ty.name.contains('$')).then_some(Nesting::TopLevel);
        shape
    }
}

fn is_alike(a: &Ty, b: &Ty) -> bool {
    std::mem::discriminant(&a.known) == std::mem::discriminant(&b.known)
}
