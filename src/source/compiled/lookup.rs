//! The members of the project's types, as far as their declarations show them.

use super::{Ty, Use, Way, World};
use crate::source::index::FileId;
use crate::source::summary::{MemberKind, Signature, Type, TypeKind};

pub struct Field {
    pub ty: Ty,
    /// A compiler may put its value in the place of each use.
    pub may_be_constant: bool,
}

impl<'a> World<'a> {
    fn members(&self, ty: &Ty) -> impl Iterator<Item = (FileId, &'a Type, &'a Signature)> {
        let declarations = self.lineage(ty).into_iter().filter_map(|ty| self.declaration(&ty));
        declarations.flat_map(|(file, declared)| declared.members.iter().map(move |it| (file, declared, &it.signature)))
    }

    /// Kotlin's types and a type variable give nothing.
    fn type_of(&self, file: FileId, declared: &Type, member: &Signature) -> Ty {
        let written = member.own_type.as_ref().filter(|_| !self.is_kotlin(file));
        written.map_or_else(Ty::unknown, |it| self.resolve(file, &declared.name, &it.name))
    }

    pub(super) fn field(&self, owner: &Ty, name: &str) -> Option<Field> {
        let is_field =
            |it: &Signature| it.name == name && matches!(it.kind, MemberKind::Field | MemberKind::EnumConstant);
        let is_visible = |declared: &Type, it: &Signature| {
            !it.modifiers.has("private") || self.declaration(owner).is_some_and(|own| std::ptr::eq(own.1, declared))
        };
        let (file, declared, member) =
            self.members(owner).find(|(_, declared, it)| is_field(it) && is_visible(declared, it))?;
        if member.kind == MemberKind::EnumConstant {
            return Some(Field { ty: owner.clone(), may_be_constant: false });
        }
        let ty = self.type_of(file, declared, member);
        let is_plain = member.own_type.as_ref().is_none_or(|it| is_constant_type(&it.name));
        let is_fixed =
            member.modifiers.has("final") || declared.kind != TypeKind::Class || self.shape(owner).is_rewritten;
        Some(Field { ty, may_be_constant: self.is_kotlin(file) || (is_plain && is_fixed) })
    }

    /// What a call of `name` with this many arguments returns. `None` if the project declares no such method for `owner`.
    pub(super) fn method(&self, owner: &Ty, name: &str, arguments: usize) -> Option<Ty> {
        let named: Vec<_> =
            self.members(owner).filter(|(.., it)| it.kind == MemberKind::Method && it.name == name).collect();
        if named.is_empty() {
            return self.accessor(owner, name).filter(|_| arguments == 0);
        }
        let fits = |it: &Signature| {
            it.parameters.len() == arguments || it.parameters.last().is_some_and(|it| it.name.ends_with("[]"))
        };
        let mut results =
            named.into_iter().filter(|(.., it)| fits(it)).map(|(file, declared, it)| self.type_of(file, declared, it));
        let first = results.next().unwrap_or_else(Ty::unknown);
        // A library's supertype may have an overload with as many parameters.
        let may_be_overloaded =
            arguments > 0 && self.lineage(owner).iter().any(|it| it.file().is_none() && is_rich(it, name));
        Some(if results.all(|other| other.name == first.name) && !may_be_overloaded { first } else { Ty::unknown() })
    }

    /// A record's, or a getter of Lombok's.
    fn accessor(&self, owner: &Ty, name: &str) -> Option<Ty> {
        let gives = |declared: &Type, field: &str| match name.strip_prefix("get") {
            _ if declared.kind == TypeKind::Record => field == name,
            Some(rest) => rest.eq_ignore_ascii_case(field) && self.shape(owner).is_generated_into,
            None => false,
        };
        let found =
            self.members(owner).find(|(_, declared, it)| it.kind == MemberKind::Field && gives(declared, &it.name));
        found.map(|(file, declared, member)| self.type_of(file, declared, member))
    }

    /// Whether `owner` itself surely declares the member that `access` reaches.
    pub fn declares(&self, owner: &Ty, access: &Use) -> bool {
        let fits = |it: &Signature| {
            it.name == access.name && (access.way != Way::Calls || it.parameters.len() == access.arguments.len())
        };
        let is_overloaded =
            self.members(owner).filter(|(.., it)| fits(it)).count() > 1 && self.lineage(owner).len() > 1;
        let is_own =
            self.declaration(owner).is_some_and(|(_, declared)| declared.members.iter().any(|it| fits(&it.signature)));
        access.name == "<init>" || (is_own && !is_overloaded)
    }

    /// Whether all members of `ty` are in the project's sources, but for `Object`'s.
    pub(super) fn is_closed(&self, ty: &Ty) -> bool {
        let is_bare = |ty: &Ty| ["java.io.Serializable", "java.lang.Record"].contains(&ty.name.as_str());
        self.lineage(ty).iter().all(|ty| self.declaration(ty).is_some() || is_bare(ty))
    }
}

pub fn is_constant_type(name: &str) -> bool {
    name.ends_with("String") || (name.starts_with(char::is_lowercase) && !name.contains(['.', '[']))
}

/// Whether a library's supertype may have a method `name`. Spring Data's finders are the project's own.
fn is_rich(library: &Ty, name: &str) -> bool {
    !(library.name.starts_with("java.") && !library.name.starts_with("java.util.")
        || (name.contains("By") && !name.ends_with("ById") && name != "findBy"))
}
