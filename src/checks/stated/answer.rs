//! Yes, no or unknown: a rule's question, asked of a class, a member or a use.

use super::pattern::{How, Text};
use super::rule::{Body, Nested, Test};
use crate::source::compiled::{Class, Known, Marks, Member, Nesting, Truth, Ty, Use, Way, World};
use crate::source::summary::{MemberKind, TypeKind, simple_name};
use crate::workspace::path;

const OBJECT: &str = "java.lang.Object";

#[derive(Clone, Copy)]
pub enum Thing<'t> {
    /// With its code, where that has been read.
    Class(&'t Ty, Option<&'t Class>),
    Member(&'t Ty, &'t Member),
    Use(&'t Ty, &'t Use),
}

#[derive(Clone, Copy)]
pub struct Asker<'a> {
    pub world: &'a World<'a>,
    pub body: &'a Body,
}

impl Asker<'_> {
    pub fn of_type(self, test: &Test, ty: &Ty) -> Truth {
        self.ask(test, Thing::Class(ty, None))
    }

    /// Of the members that `owner` has or may be given.
    pub fn of_members(self, test: &Test, owner: &Ty) -> Truth {
        match test {
            Test::All(parts) => Truth::all(parts.iter().map(|part| self.of_members(part, owner))),
            Test::Any(parts) => Truth::any(parts.iter().map(|part| self.of_members(part, owner))),
            Test::Not(inner) => !self.of_members(inner, owner),
            Test::Owner(inner) => self.of_type(inner, owner),
            _ => Truth::Unknown,
        }
    }

    fn of_any<'t>(self, test: &Test, types: impl IntoIterator<Item = &'t Ty>) -> Truth {
        Truth::any(types.into_iter().map(|ty| self.of_type(test, ty)))
    }

    pub fn ask(self, test: &Test, thing: Thing<'_>) -> Truth {
        match (test, thing) {
            (Test::All(parts), _) => Truth::all(parts.iter().map(|part| self.ask(part, thing))),
            (Test::Any(parts), _) => Truth::any(parts.iter().map(|part| self.ask(part, thing))),
            (Test::Not(inner), _) => !self.ask(inner, thing),
            (_, Thing::Class(ty, code)) => self.of_class(test, ty, code),
            (_, Thing::Member(owner, member)) => self.of_member(test, owner, member),
            (_, Thing::Use(origin, found)) => self.of_use(test, origin, found),
        }
    }

    fn of_class(self, test: &Test, ty: &Ty, code: Option<&Class>) -> Truth {
        let (world, shape) = (self.world, || self.world.shape(ty));
        let is_plain = ty.has_name() && !matches!(ty.known, Known::Array(_) | Known::Primitive);
        match test {
            Test::Name(text) => self.name(text, ty),
            // The type of an annotation is the annotation itself, as far as we go.
            Test::RawType(inner) => self.of_type(inner, ty),
            Test::SimpleName(text) if matches!(ty.known, Known::Vague) && !ty.name.is_empty() => {
                text.fits(&ty.name).into()
            }
            _ if !is_plain => Truth::Unknown,
            Test::Package(pattern) => pattern.matches(ty.package()).into(),
            Test::SimpleName(text) => text.fits(ty.simple()).into(),
            Test::Kind(kind) => shape().kind.map_or(Truth::Unknown, |own| (own == *kind).into()),
            Test::Nested(wanted) => is_nested(*wanted, shape().nesting, ty),
            Test::Imported => self.is_imported(ty),
            Test::Implements(inner) => self.implements(inner, ty),
            Test::AssignableTo(inner) => {
                self.of_any(inner, &world.lineage(ty)).max(self.of_type(inner, &world.named(OBJECT, None)))
            }
            Test::AssignableFrom(name) if ty.name == *name => Truth::Yes,
            Test::AssignableFrom(name) => self.of_type(
                &Test::AssignableTo(Box::new(Test::Name(Text::equals(&ty.name)))),
                &world.named(name, ty.file()),
            ),
            Test::BelongsTo(inner) => {
                let outer = ty.name.match_indices('$').map(|(end, _)| world.named(&ty.name[..end], ty.file()));
                self.of_any(inner, outer.collect::<Vec<_>>().iter().chain([ty]))
            }
            Test::Has(..) | Test::Uses(..) => {
                let is_so = code.is_some_and(|code| self.parts(test, code).next().is_some());
                Truth::from(is_so).max(Truth::Unknown)
            }
            _ => self.of_marks(test, &shape().marks),
        }
    }

    /// The members or uses of `code` that make `test` true.
    fn parts<'t>(self, test: &Test, code: &'t Class) -> impl Iterator<Item = Thing<'t>> {
        let (members, uses) = match test {
            Test::Has(subject, inner) => (Some((subject, inner)), None),
            Test::Uses(ways, inner) => (None, Some((ways, inner))),
            _ => (None, None),
        };
        let members = members.into_iter().flat_map(move |(subject, inner)| {
            code.members.iter().filter(|it| subject.takes(it.kind)).map(move |it| (inner, Thing::Member(&code.ty, it)))
        });
        let uses = uses.into_iter().flat_map(move |(ways, inner)| {
            let counts =
                move |it: &&Use| if ways.is_empty() { it.target.name != code.ty.name } else { ways.contains(&it.way) };
            code.uses
                .iter()
                .filter(move |it| it.since <= self.body.release)
                .filter(counts)
                .map(move |it| (inner, Thing::Use(&code.ty, it)))
        });
        members.chain(uses).filter(move |(inner, thing)| self.ask(inner, *thing) == Truth::Yes).map(|(_, thing)| thing)
    }

    /// The members and uses of `code` through which `test` comes out as `wanted`.
    pub fn witnesses<'t>(self, test: &Test, code: &'t Class, wanted: bool, found: &mut Vec<Thing<'t>>) {
        match test {
            Test::All(parts) | Test::Any(parts) => {
                let telling =
                    parts.iter().filter(|part| self.ask(part, Thing::Class(&code.ty, Some(code))) == wanted.into());
                telling.for_each(|part| self.witnesses(part, code, wanted, found));
            }
            Test::Not(inner) => self.witnesses(inner, code, !wanted, found),
            _ => found.extend(self.parts(test, code).filter(|_| wanted)),
        }
    }

    fn name(self, text: &Text, ty: &Ty) -> Truth {
        match ty.known {
            // The number in the name of such a class is a guess.
            Known::Local(_) if text.how == How::Equals && text.text.contains('$') => Truth::Unknown,
            Known::Array(_) if text.how != How::Equals || text.text.starts_with('[') => Truth::Unknown,
            Known::Array(_) if text.text.ends_with("[]") && !ty.component().has_name() => Truth::Unknown,
            Known::Vague | Known::SomeLibrary if text.how != How::Equals => Truth::Unknown,
            Known::SomeLibrary if self.world.is_ours(&text.text) => Truth::No,
            Known::Vague if !ty.name.is_empty() && simple_name(&text.text.replace('$', ".")) != ty.name => Truth::No,
            Known::Vague | Known::SomeLibrary => Truth::Unknown,
            _ => text.fits(&ty.name).into(),
        }
    }

    pub fn is_imported(self, ty: &Ty) -> Truth {
        let Some(file) = ty.file() else { return Truth::from(self.world.is_ours(&ty.name)).min(Truth::Unknown) };
        let scope = &self.body.scope;
        let is_on_path = scope.folders.iter().any(|folder| path::is_within(self.world.path(file), folder));
        if is_on_path { self.of_type(&scope.test, ty) } else { Truth::Unknown }
    }

    /// An interface implements nothing, not even what it extends.
    fn implements(self, inner: &Test, ty: &Ty) -> Truth {
        let is_interface =
            |ty: &Ty| self.world.shape(ty).kind.map(|kind| matches!(kind, TypeKind::Interface | TypeKind::Annotation));
        let fits = |parent: &Ty| match (self.of_type(inner, parent), is_interface(parent)) {
            (_, Some(false)) => Truth::No,
            // A rule that names a class there does not run at all.
            (fits, None) if !matches!(inner, Test::Any(names) if matches!(names[..], [Test::Name(_)])) => {
                fits.min(Truth::Unknown)
            }
            (fits, _) => fits,
        };
        let is_class = is_interface(ty).map_or(Truth::Unknown, |is_so| (!is_so).into());
        is_class.min(Truth::any(self.world.lineage(ty).iter().skip(1).map(fits)))
    }

    fn of_marks(self, test: &Test, marks: &Marks) -> Truth {
        match test {
            Test::Modifier(word) => marks.has(word),
            Test::PackagePrivate => marks.is_package_private(),
            Test::Annotated(inner) => self.of_any(inner, &marks.annotations),
            Test::MetaAnnotated(inner) => {
                Truth::any(marks.annotations.iter().map(|it| self.of_any(inner, &self.world.with_meta_annotations(it))))
            }
            _ => Truth::Unknown,
        }
    }

    fn of_member(self, test: &Test, owner: &Ty, member: &Member) -> Truth {
        match test {
            Test::Name(text) => text.fits(&member.name).into(),
            Test::IsConstructor => (member.kind == MemberKind::Constructor).into(),
            Test::Owner(inner) => self.of_type(inner, owner),
            Test::RawType(inner) => member.own_type.as_ref().map_or(Truth::Unknown, |ty| self.of_type(inner, ty)),
            Test::Throws(inner) => self.of_any(inner, &member.throws),
            Test::Parameters(wanted) => match &member.parameters {
                Some(own) if own.len() == wanted.len() => {
                    Truth::all(wanted.iter().zip(own).map(|(name, ty)| self.name(&Text::equals(name), ty)))
                }
                Some(_) => Truth::No,
                None => Truth::Unknown,
            },
            _ => self.of_marks(test, &member.marks),
        }
    }

    fn of_use(self, test: &Test, origin: &Ty, found: &Use) -> Truth {
        let (from, to) = (origin.package(), found.target.package());
        match test {
            Test::Owner(inner) => self.of_type(inner, &found.target),
            Test::Origin(inner) => self.of_type(inner, origin),
            Test::Name(text) => text.fits(&found.name).into(),
            Test::IsConstructor => (found.name == "<init>").into(),
            Test::RawType(inner) if matches!(found.way, Way::Gets | Way::Sets) => self.of_any(inner, &found.arguments),
            // Arguments of just these types choose that overload. Others may be converted, or gathered into an array.
            Test::Parameters(wanted) if matches!(found.way, Way::Calls | Way::Creates) => {
                let is_exact = wanted.len() == found.arguments.len()
                    && wanted.iter().zip(&found.arguments).all(|(name, ty)| ty.has_name() && ty.name == *name);
                Truth::from(is_exact).max(Truth::Unknown)
            }
            Test::Crosses(pattern) => {
                pattern.slice(from).zip(pattern.slice(to)).is_some_and(|(own, other)| own != other).into()
            }
            Test::ToUpperPackage => from.strip_prefix(to).is_some_and(|rest| rest.starts_with('.')).into(),
            Test::ToAnother => (origin.name != found.target.name).into(),
            Test::ToDeclared => Truth::from(self.world.declares(&found.target, found)).max(Truth::Unknown),
            _ => Truth::Unknown,
        }
    }
}

fn is_nested(wanted: Nested, nesting: Option<Nesting>, ty: &Ty) -> Truth {
    let is_so = match (wanted, nesting) {
        (Nested::Any, _) => ty.name.contains('$'),
        (_, None) => return Truth::Unknown,
        (Nested::Member, Some(own)) => matches!(own, Nesting::Static | Nesting::Inner),
        // Whether these count as static depends on the compiler.
        (Nested::Inner, Some(Nesting::Local | Nesting::Anonymous)) => return Truth::Unknown,
        (Nested::Inner, Some(own)) => own == Nesting::Inner,
        (Nested::Local, Some(own)) => own == Nesting::Local,
        (Nested::Anonymous, Some(own)) => own == Nesting::Anonymous,
    };
    is_so.into()
}
