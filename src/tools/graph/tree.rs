//! Modules that open into their packages, and the imports between the innermost ones: what the page shows.

use std::collections::BTreeMap;

use super::code::{Code, File, TOP};
use super::dependencies::{Dependencies, Import};
use crate::build::Declared;
use crate::checks::stated::Membership;
use crate::source::packages;

/// The place in [`Tree::parts`] of the whole project.
pub const ROOT: usize = 0;

pub struct Tree<'a> {
    /// Each comes before its children.
    pub parts: Vec<Part>,
    /// By the parts that they lead from and to, neither of which has children.
    pub links: BTreeMap<(usize, usize), Vec<&'a Import<'a>>>,
}

#[derive(Default)]
pub struct Part {
    /// Within its parent.
    pub name: String,
    /// Within the project.
    pub label: String,
    pub kind: Kind,
    pub role: Option<&'static str>,
    pub files: usize,
    pub parent: Option<usize>,
    pub children: Vec<usize>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    #[default]
    Package,
    BuildModule,
    /// Of Spring Modulith, as are the next two.
    ClosedModule,
    OpenModule,
    /// The files of the application's own package.
    Application,
    Library,
}

struct Grower<'a> {
    all: &'a Dependencies<'a>,
    parts: Vec<Part>,
    /// For each file, the innermost part that holds it.
    homes: Vec<usize>,
}

impl<'a> Tree<'a> {
    /// `build` has the modules of the build. Without `by_build` they only tell apart packages of one name.
    pub fn of(all: &'a Dependencies<'a>, build: &[Declared], by_build: bool) -> Self {
        let (code, files) = (all.code, &all.code.files);
        let root = Part { name: code.bases.join(", "), files: files.len(), ..Part::default() };
        let mut grower = Grower { all, parts: vec![root], homes: vec![ROOT; files.len()] };
        let by_build = by_build && files.iter().any(|file| file.module() != files[0].module());
        let top = |file: usize| {
            let package = files[file].facts.package.as_str();
            match all.membership(package) {
                Some(Membership::Closed(module)) => (Kind::ClosedModule, module.as_str()),
                Some(Membership::Open(module)) => (Kind::OpenModule, module.as_str()),
                Some(Membership::Root) => (Kind::Application, package),
                None if by_build => (Kind::BuildModule, files[file].module()),
                None => (Kind::Package, code.at_depth(package, 1)),
            }
        };
        for ((kind, key), inside) in grouped(0..files.len(), top) {
            let package = if kind == Kind::BuildModule || kind == Kind::Package { common(code, &inside) } else { key };
            let name = match kind {
                Kind::BuildModule => module_name(code, key),
                _ => code.short_name(package),
            };
            grower.grow(
                ROOT,
                Part { name: name.into(), label: name.into(), kind, ..Part::default() },
                package,
                &inside,
            );
        }
        let links = grower.link(build);
        Self { parts: grower.parts, links }
    }

    /// The parts that hold `part`, from the root down to itself.
    pub fn path(&self, part: usize) -> Vec<usize> {
        let mut path: Vec<usize> = std::iter::successors(Some(part), |part| self.parts[*part].parent).collect();
        path.reverse();
        path
    }
}

impl<'a> Grower<'a> {
    fn add(&mut self, parent: usize, part: Part) -> usize {
        let id = self.parts.len();
        self.parts.push(Part { parent: Some(parent), ..part });
        self.parts[parent].children.push(id);
        id
    }

    /// `files` lie in `package` or below it.
    fn grow(&mut self, parent: usize, part: Part, package: &str, files: &[usize]) {
        let code = self.all.code;
        let (outer, separator) = (part.label.clone(), if part.kind == Kind::BuildModule { '/' } else { '.' });
        let role = self.all.role(package).filter(|_| part.name != TOP);
        let id = self.add(parent, Part { role, files: files.len(), ..part });
        let step = |file: usize| {
            let own = code.files[file].facts.package.as_str();
            packages::with_parents(own).find(|step| step.len() > package.len()).unwrap_or(own)
        };
        if files.iter().all(|file| step(*file) == package) {
            return files.iter().for_each(|file| self.homes[*file] = id);
        }
        for inside in grouped(files.iter().copied(), step).into_values() {
            let inner = common(code, &inside);
            let name = Some(inner[package.len()..].trim_start_matches('.')).filter(|it| !it.is_empty()).unwrap_or(TOP);
            let label = format!("{outer}{}{name}", if name == TOP { ' ' } else { separator });
            self.grow(id, Part { name: name.into(), label, ..Part::default() }, inner, &inside);
        }
    }

    fn link(&mut self, build: &[Declared]) -> BTreeMap<(usize, usize), Vec<&'a Import<'a>>> {
        let all = self.all;
        let by_package = grouped(0..all.code.files.len(), |file| all.code.files[file].facts.package.as_str());
        let (mut links, mut libraries) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::new());
        for import in &all.imports {
            let from = self.homes[import.file];
            let to = match (by_package.get(import.reference.package.as_str()), import.library()) {
                (Some(files), _) => self.homes[meant(all.code, build, import, files)],
                (None, Some(name)) => *libraries.entry(name).or_insert_with(|| {
                    self.add(
                        ROOT,
                        Part { name: name.into(), label: name.into(), kind: Kind::Library, ..Part::default() },
                    )
                }),
                (None, None) => continue,
            };
            if from != to || import.is_forbidden {
                links.entry((from, to)).or_default().push(import);
            }
        }
        links
    }
}

/// Of the `files` of the imported package, one in the module that `import` means: several may have that package.
fn meant(code: &Code, build: &[Declared], import: &Import<'_>, files: &[usize]) -> usize {
    let (own, reference) = (code.files[import.file].module(), import.reference);
    let class = reference.name.get(reference.package.len() + 1..).and_then(|rest| rest.split('.').next());
    let needs = build.iter().find(|module| module.folder == own).map_or(&[][..], |module| &module.needs);
    let likelihood = |file: &usize| {
        let (types, module) = (&code.files[*file].facts.types, code.files[*file].module());
        (types.iter().any(|it| Some(it.as_str()) == class), module == own, needs.iter().any(|it| it == module))
    };
    files.iter().copied().max_by_key(likelihood).unwrap_or(import.file)
}

/// The last part of its `folder`, unless another module's is the same.
fn module_name<'c>(code: &Code, folder: &'c str) -> &'c str {
    fn last(folder: &str) -> &str {
        folder.rsplit('/').next().unwrap_or(folder)
    }
    let has_namesake =
        || code.files.iter().map(File::module).any(|other| other != folder && last(other) == last(folder));
    match folder {
        "" => "(root module)",
        _ if has_namesake() => folder,
        _ => last(folder),
    }
}

fn grouped<K: Ord>(files: impl Iterator<Item = usize>, key: impl Fn(usize) -> K) -> BTreeMap<K, Vec<usize>> {
    let mut groups = BTreeMap::<K, Vec<usize>>::new();
    files.for_each(|file| groups.entry(key(file)).or_default().push(file));
    groups
}

/// The innermost package that holds all `files`; empty if none does.
fn common<'c>(code: &'c Code, files: &[usize]) -> &'c str {
    let all = files.iter().map(|file| code.files[*file].facts.package.as_str());
    let shared = |a: &'c str, b: &'c str| packages::with_parents(a).filter(|it| packages::is_within(b, it)).last();
    all.reduce(|a, b| shared(a, b).unwrap_or_default()).unwrap_or_default()
}
