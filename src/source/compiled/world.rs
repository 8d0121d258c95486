//! Types by their names, in the project as an index shows it.

use std::collections::{BTreeSet, HashMap};
use std::ops::Deref;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::library::LIBRARY;
use super::{Compiled, Shape, java, kotlin};
use crate::source::index::{FileId, Index, imported_as};
use crate::source::summary::{Type, TypeKind, simple_name};
use crate::source::{Language, is_capitalized, packages, split_at_sources};

const PRIMITIVES: [&str; 9] = ["void", "boolean", "byte", "char", "short", "int", "long", "float", "double"];

#[derive(Clone)]
pub struct Ty(Arc<TypeData>);

pub struct TypeData {
    /// As the JVM has it: `a.b.Outer$Inner`.
    pub name: String,
    pub known: Known,
    pub(super) shape: OnceLock<Shape>,
}

pub enum Known {
    /// With its place among the types of its file.
    Own(FileId, usize),
    /// A local or anonymous class of this file.
    Local(FileId),
    /// By its full name alone: a library's, a generated one, or one that is still to be written.
    Named,
    /// By its simple name at most.
    Vague,
    /// It stands for whatever lies above a library's class.
    SomeLibrary,
    Primitive,
    Array(Ty),
}

impl Deref for Ty {
    type Target = TypeData;

    fn deref(&self) -> &TypeData {
        &self.0
    }
}

impl Ty {
    pub(super) fn new(name: impl Into<String>, known: Known) -> Self {
        Self(Arc::new(TypeData { name: name.into(), known, shape: OnceLock::new() }))
    }

    pub(super) fn unknown() -> Self {
        Self::new("", Known::Vague)
    }

    pub(super) fn array(self, dimensions: usize) -> Self {
        (0..dimensions).fold(self, |inner, _| Self::new(format!("{}[]", inner.name), Known::Array(inner)))
    }

    pub fn component(&self) -> &Self {
        if let Known::Array(inner) = &self.known { inner.component() } else { self }
    }

    pub fn has_name(&self) -> bool {
        !matches!(self.known, Known::Vague | Known::SomeLibrary)
    }

    pub fn package(&self) -> &str {
        self.name.rsplit_once('.').unwrap_or_default().0
    }

    /// Empty for an anonymous class.
    pub fn simple(&self) -> &str {
        let last = self.name.rsplit(['.', '$']).next().unwrap_or_default();
        last.trim_start_matches(|letter: char| letter.is_ascii_digit())
    }

    pub fn file(&self) -> Option<FileId> {
        if let Known::Own(file, _) | Known::Local(file) = self.known { Some(file) } else { None }
    }
}

/// The text of a root-relative file.
pub type Read<'a> = &'a (dyn Fn(&str) -> Option<String> + Sync);

pub struct World<'a> {
    pub index: &'a Index,
    read: Read<'a>,
    /// Libraries' classes that are known to exist, since a rule names them.
    existing: &'a BTreeSet<String>,
    /// Lombok's configuration gives fields modifiers that they are not written with.
    pub(super) has_field_defaults: bool,
    types: Mutex<HashMap<(FileId, usize), Ty>>,
    compiled: Mutex<HashMap<FileId, Arc<Compiled>>>,
    bases: OnceLock<Vec<String>>,
}

impl<'a> World<'a> {
    pub fn new(index: &'a Index, read: Read<'a>, existing: &'a BTreeSet<String>, has_field_defaults: bool) -> Self {
        let (types, compiled, bases) = Default::default();
        Self { index, read, existing, has_field_defaults, types, compiled, bases }
    }

    pub fn path(&self, file: FileId) -> &'a str {
        &self.index.files()[file].path
    }

    pub fn text(&self, file: FileId) -> String {
        (self.read)(self.path(file)).unwrap_or_default()
    }

    pub fn is_kotlin(&self, file: FileId) -> bool {
        Language::of(self.path(file)) == Some(Language::Kotlin)
    }

    pub fn compile(&self, file: FileId) -> Arc<Compiled> {
        let cache = || self.compiled.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = cache().get(&file) {
            return known.clone();
        }
        let compile = if self.is_kotlin(file) { kotlin::compile } else { java::compile };
        let compiled = Arc::new(compile(self, file, &self.text(file)));
        cache().insert(file, compiled.clone());
        compiled
    }

    pub fn own(&self, file: FileId, at: usize) -> Ty {
        let summary = self.index.summary(file);
        let make = || Ty::new(summary.full_name(&summary.types[at].name.replace('.', "$")), Known::Own(file, at));
        self.types.lock().unwrap_or_else(PoisonError::into_inner).entry((file, at)).or_insert_with(make).clone()
    }

    pub fn declaration(&self, ty: &Ty) -> Option<(FileId, &'a Type)> {
        let Known::Own(file, at) = ty.known else { return None };
        Some((file, &self.index.summary(file).types[at]))
    }

    /// `name` is relative to the package, as in `Outer.Inner`.
    pub fn in_file(&self, file: FileId, name: &str) -> Option<Ty> {
        let at = self.index.summary(file).types.iter().position(|declared| declared.name == name)?;
        Some(self.own(file, at))
    }

    /// Whether `name` lies among the project's packages, so that no library has it above its own classes.
    pub fn is_ours(&self, name: &str) -> bool {
        let bases =
            self.bases.get_or_init(|| packages::bases(&self.index.packages().map(|it| it.0).collect::<Vec<_>>()));
        bases.iter().any(|base| !base.is_empty() && packages::is_within(name, base))
    }

    /// The type with this full name, as `from` sees it.
    pub fn named(&self, full: &str, from: Option<FileId>) -> Ty {
        let full = full.replace('$', ".");
        if let Some((files, package_len)) = self.index.declaring(&full) {
            return self.among(files, &full[package_len + 1..], from).unwrap_or_else(|| binary(&full));
        }
        binary(&full)
    }

    /// Where modules share a name, a file sees its own module's.
    fn among(&self, files: &[FileId], name: &str, from: Option<FileId>) -> Option<Ty> {
        let module = |file: FileId| split_at_sources(self.path(file)).0;
        let mut near = files.iter().filter(|file| files.len() == 1 || from.map(module) == Some(module(**file)));
        near.find_map(|file| self.in_file(*file, name))
    }

    /// What `name` stands for where it is written in `file`, inside the type `scope` if that is not empty.
    pub fn resolve(&self, file: FileId, scope: &str, name: &str) -> Ty {
        self.resolve_with(file, scope, name, true)
    }

    /// Supertypes are resolved without `inherits`, since that needs them.
    pub(super) fn resolve_with(&self, file: FileId, scope: &str, name: &str, inherits: bool) -> Ty {
        let bare = name.trim_end_matches("[]");
        let (head, rest) = bare.split_once('.').unwrap_or((bare, ""));
        let ty = match self.simple(file, scope, head, inherits) {
            _ if PRIMITIVES.contains(&bare) => Ty::new(bare, Known::Primitive),
            Some(outer) => rest.split_terminator('.').fold(outer, |outer, inner| self.nested(&outer, inner, inherits)),
            None if !is_capitalized(head) && rest.split('.').any(is_capitalized) => self.named(bare, Some(file)),
            None => Ty::new(simple_name(bare), Known::Vague),
        };
        let is_alias = self.declaration(&ty).is_some_and(|(_, declared)| declared.kind == TypeKind::Alias);
        if is_alias { Ty::unknown() } else { ty.array((name.len() - bare.len()) / 2) }
    }

    pub(super) fn nested(&self, outer: &Ty, name: &str, inherits: bool) -> Ty {
        match self.member_type(outer, name, inherits) {
            Some(found) => found,
            // Lombok's builder, or one that a library's class inherits: its package is not certain.
            None if outer.has_name() && outer.file().is_none() => {
                Ty::new(format!("{}${name}", outer.name), Known::Named)
            }
            None => Ty::new(name, Known::Vague),
        }
    }

    fn member_type(&self, outer: &Ty, name: &str, inherits: bool) -> Option<Ty> {
        let inside =
            |ty: &Ty| self.declaration(ty).and_then(|(file, it)| self.in_file(file, &format!("{}.{name}", it.name)));
        inside(outer).or_else(|| inherits.then(|| self.lineage(outer).iter().skip(1).find_map(inside))?)
    }

    fn simple(&self, file: FileId, scope: &str, word: &str, inherits: bool) -> Option<Ty> {
        let summary = self.index.summary(file);
        let imported = imported_as(summary, word);
        let around: Vec<&str> = packages::with_parents(scope).filter(|name| !name.is_empty()).collect();
        // An inherited type would hide an import, but nobody writes that, and it spares loading the supertypes.
        let inherits = inherits && imported.is_none() && is_capitalized(word);
        let member = around.iter().rev().find_map(|name| self.member_type(&self.in_file(file, name)?, word, inherits));
        if let Some(found) = member.or_else(|| self.in_file(file, word)) {
            return Some(found);
        }
        if let Some(full) = imported {
            return is_capitalized(simple_name(full)).then(|| self.named(full, Some(file)));
        }
        if let Some(files) = self.index.package(&summary.package).and_then(|declared| declared.get(word)) {
            return self.among(files, word, Some(file));
        }
        let wildcards = summary.imports.iter().filter(|import| import.is_wildcard).map(|import| import.name.as_str());
        // Kotlin has types of its own under the names of Java's.
        let is_javas = !self.is_kotlin(file) || word.ends_with("Exception") || word == "System";
        wildcards.chain(is_javas.then_some("java.lang")).find_map(|package| {
            let full = format!("{package}.{word}");
            let exists = LIBRARY.declares(package, word) || self.existing.contains(&full);
            Some(self.named(&full, Some(file))).filter(|ty| exists || ty.file().is_some())
        })
    }
}

/// The package ends at the first capital.
fn binary(full: &str) -> Ty {
    let top = packages::with_parents(full).find(|step| is_capitalized(simple_name(step))).unwrap_or(full);
    Ty::new(format!("{top}{}", full[top.len()..].replace('.', "$")), Known::Named)
}
