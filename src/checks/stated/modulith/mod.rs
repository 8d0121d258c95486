//! Spring Modulith's verification: what a module exposes, and what it may use.

mod read;

use serde::{Deserialize, Serialize};

pub use self::read::{COPY_HEADING, rules};
use super::answer::{Asker, Thing};
use crate::source::compiled::{Class, Truth, Ty, World};
use crate::source::summary::{MemberKind, Signature, TypeKind, simple_name};
use crate::source::{is_capitalized, packages};

const INJECTING: [&str; 3] = ["Autowired", "Inject", "Resource"];
/// The types that a named interface brings with it are a handful in any real module.
const MOST_RELATED: usize = 500;

#[derive(Clone, Serialize, Deserialize)]
pub struct Modules {
    /// The packages of the application, each of which is a module by itself, without those below it.
    roots: Vec<String>,
    /// Sorted by package, so a nested one follows its parent.
    modules: Vec<Module>,
    /// Every package directly below a root is a module, annotated or not.
    takes_children: bool,
    /// Releases before 1.2 hold the root packages to nothing.
    checks_roots: bool,
    shared: Vec<String>,
    demand: Demand,
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
enum Demand {
    Internals,
    NoCycles,
    /// Of the module with this package.
    Allowed(String),
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Module {
    package: String,
    id: String,
    is_open: bool,
    /// As `orders` or `orders :: api`.
    allowed: Option<Vec<String>>,
    interfaces: Vec<Interface>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Interface {
    /// Empty if they cannot be read.
    names: Vec<String>,
    /// A package, or a class.
    marked: String,
    /// It includes the types in the public signatures of the class.
    propagates: bool,
}

/// Where a package stands among the modules, which go by their packages.
pub enum Membership {
    Closed(String),
    Open(String),
    /// The application's own package.
    Root,
}

impl Membership {
    pub fn module(&self) -> Option<&str> {
        match self {
            Self::Closed(package) | Self::Open(package) => Some(package),
            Self::Root => None,
        }
    }
}

impl Modules {
    pub fn membership(&self, package: &str) -> Option<Membership> {
        match self.holding(package) {
            Some(module) if module.is_open => Some(Membership::Open(module.package)),
            Some(module) => Some(Membership::Closed(module.package)),
            None => self.roots.iter().any(|root| root == package).then_some(Membership::Root),
        }
    }

    pub fn forbids_cycles(&self) -> bool {
        self.demand == Demand::NoCycles
    }

    pub fn concern(&self, package: &str) -> bool {
        let own = self.holding(package).map(|module| module.package);
        if let Demand::Allowed(wanted) = &self.demand {
            own.as_ref() == Some(wanted)
        } else {
            own.is_some() || self.checks_roots
        }
    }

    pub fn open(&self) -> Vec<&str> {
        self.modules.iter().filter(|module| module.is_open).map(|module| module.package.as_str()).collect()
    }

    /// An open module may be part of a cycle.
    pub fn slice(&self, package: &str) -> Option<String> {
        self.holding(package).filter(|module| !module.is_open).map(|module| module.id)
    }

    /// A package that is new since the annotations were read is a module too.
    fn holding(&self, package: &str) -> Option<Module> {
        let declared = self.modules.iter().rfind(|module| packages::is_within(package, &module.package));
        declared.cloned().or_else(|| {
            let (root, child) =
                self.roots.iter().find_map(|root| Some((root, packages::child_toward(package, root)?)))?;
            self.takes_children.then(|| Module {
                package: child.to_owned(),
                id: child[root.len() + 1..].to_owned(),
                ..Module::default()
            })
        })
    }

    fn parent(&self, module: &Module) -> Option<String> {
        self.holding(module.package.rsplit_once('.')?.0).map(|parent| parent.package)
    }

    /// Each with what it goes against.
    pub fn faults<'t>(&self, asker: Asker<'_>, class: &'t Class) -> Vec<(Thing<'t>, String)> {
        let package = class.ty.package();
        let root = || (self.checks_roots && self.roots.iter().any(|root| root == package)).then(Module::default);
        let is_asked =
            |own: &Module| self.demand == Demand::Internals || self.demand == Demand::Allowed(own.package.clone());
        let Some(own) = self.holding(package).or_else(root).filter(is_asked) else { return Vec::new() };
        let other = |ty: &Ty| {
            let is_there = ty.package() != package && asker.is_imported(ty) == Truth::Yes;
            is_there.then(|| self.holding(ty.package()))?.filter(|module| module.package != own.package)
        };
        let judge = |target: &Ty| match self.demand {
            Demand::Internals => self.hidden(asker.world, &own, &other(target)?, target),
            _ => self.not_allowed(asker.world, &own, &other(target)?, target),
        };
        let uses = class.uses.iter().filter(|it| it.since <= asker.body.release);
        let mut found: Vec<_> = uses.filter_map(|it| Some((Thing::Use(&class.ty, it), judge(&it.target)?))).collect();

        let annotations = &asker.world.shape(&class.ty).marks.annotations;
        let mut marks = annotations.iter().flat_map(|it| asker.world.with_meta_annotations(it));
        if self.demand == Demand::Internals && marks.all(|it| it.has_name() && it.simple() != "Configuration") {
            let fields = class.members.iter().filter(|it| it.kind == MemberKind::Field);
            let injected = fields.filter(|it| {
                it.marks
                    .annotations
                    .iter()
                    .any(|it| it.has_name() && it.file().is_none() && INJECTING.contains(&it.simple()))
            });
            let foreign = injected.filter(|it| it.own_type.as_ref().and_then(other).is_some());
            found.extend(foreign.map(|it| {
                (
                    Thing::Member(&class.ty, it),
                    "a bean of another module comes by the constructor, not into a field".into(),
                )
            }));
        }
        found
    }

    fn hidden(&self, world: &World<'_>, own: &Module, other: &Module, target: &Ty) -> Option<String> {
        let is_inside = packages::is_within(&own.package, &other.package);
        if other.is_open || is_inside {
            return None;
        }
        if target.package() != other.package && !other.interfaces.iter().any(|it| it.holds(world, other, target)) {
            return Some(format!(
                "that type is internal to the module `{}`. Use its top package or a named interface",
                other.id
            ));
        }
        let parent = self.parent(other)?;
        let is_near = parent == own.package || Some(&parent) == self.parent(own).as_ref();
        (!is_near).then(|| {
            format!("the module `{}` is nested in another, and only that one and its siblings may use it", other.id)
        })
    }

    fn not_allowed(&self, world: &World<'_>, own: &Module, other: &Module, target: &Ty) -> Option<String> {
        let allowed = own.allowed.as_ref()?;
        let permits = |entry: &String| {
            let (id, interface) =
                entry.split_once("::").map_or((entry.trim(), None), |(id, name)| (id.trim(), Some(name.trim())));
            let is_called = |it: &&Interface| {
                it.names.is_empty() || interface.is_some_and(|name| it.names.iter().any(|own| own == name))
            };
            (id == other.id || id == other.package)
                && match interface {
                    None => other.is_open || target.package() == other.package,
                    Some(name) => {
                        name == "*"
                            || other.interfaces.iter().filter(is_called).any(|it| it.holds(world, other, target))
                    }
                }
        };
        let listed = if allowed.is_empty() { "no other".to_owned() } else { format!("only {}", allowed.join(", ")) };
        (!allowed.iter().chain(&self.shared).any(permits)).then(|| format!("the module `{}` may use {listed}", own.id))
    }
}

impl Interface {
    /// It errs towards more.
    fn holds(&self, world: &World<'_>, module: &Module, target: &Ty) -> bool {
        let outermost = target.name.split('$').next().unwrap_or_default();
        target.package() == self.marked
            || outermost == self.marked.split('$').next().unwrap_or_default()
            || (self.propagates
                && related(world, module, &world.named(&self.marked, target.file()))
                    .iter()
                    .any(|ty| ty.name == target.name))
    }
}

/// The module's types in the public signatures of `start`, and in theirs.
fn related(world: &World<'_>, module: &Module, start: &Ty) -> Vec<Ty> {
    let (mut found, mut at) = (vec![start.clone()], 0);
    while let Some(ty) = found.get(at).filter(|_| at < MOST_RELATED).cloned() {
        for (file, declared) in world.lineage(&ty).iter().filter_map(|it| world.declaration(it)) {
            let summary = world.index.summary(file);
            let has_accessors =
                declared.kind == TypeKind::Record || summary.imports.iter().any(|it| it.name.starts_with("lombok"));
            let is_public = |it: &&Signature| match it.kind {
                MemberKind::Field => has_accessors,
                _ => it.modifiers.has("public") || declared.kind == TypeKind::Interface,
            };
            let signatures = declared.members.iter().map(|it| &it.signature).filter(is_public);
            let types = signatures.flat_map(|it| it.own_type.iter().chain(&it.parameters));
            let mut names: Vec<&str> =
                types.flat_map(|it| it.arguments.iter().chain([&it.name])).map(String::as_str).collect();
            // Kotlin need not write a type, Lombok adds builders, and the index does not keep the bound of a type variable.
            if world.is_kotlin(file)
                || has_accessors && declared.kind != TypeKind::Record
                || names.iter().any(|it| simple_name(it).len() == 1)
            {
                names.extend(summary.words.iter().filter(|word| is_capitalized(word)));
            }
            for ty in names.into_iter().map(|name| world.resolve(file, &declared.name, name).component().clone()) {
                let is_own = ty.file().is_some() && packages::is_within(ty.package(), &module.package);
                found.extend((is_own && found.iter().all(|known| known.name != ty.name)).then_some(ty));
            }
        }
        at += 1;
    }
    found
}
