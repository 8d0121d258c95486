//! What each test class can depend on. Nothing here reads the disk.

mod classes;
mod context;
mod links;
#[cfg(test)]
mod tests;
mod vocabulary;

use std::collections::{BTreeSet, HashMap, VecDeque};

use rayon::prelude::*;

pub use self::classes::is_test as marks_a_test;
use self::context::Context;
use self::links::{Linker, Links};
pub use self::links::{builds_others, may_name_files};
use self::vocabulary::Slice;
use crate::source::index::{FileId, Index};
use crate::source::summary::simple_name;

/// What a build reads, by module.
pub struct Ground {
    pub modules: Vec<Plot>,
    /// For each file of the index; `None` if this build does not read it.
    pub places: Vec<Option<Place>>,
    /// Aspects are woven into the classes, so they run without a context.
    pub is_woven: bool,
}

#[derive(Default, Clone)]
pub struct Plot {
    /// Relative to the root.
    pub folder: String,
    /// Itself, and all that it needs.
    pub sees: BTreeSet<usize>,
    /// Stands for what all of its tests depend on: resources, build files and the command.
    pub base: u64,
    /// The classes that those files name.
    pub named: BTreeSet<String>,
    /// Why the index cannot follow references through this module.
    pub opening: Option<String>,
}

#[derive(Clone, Copy)]
pub struct Place {
    pub module: usize,
    pub is_test: bool,
    /// It lies in `src/test`, whose classes a run can be told to leave out.
    pub is_selectable: bool,
    /// Stands for its path and its text.
    pub weight: u64,
    pub is_changed: bool,
}

impl Ground {
    fn sees(&self, from: Place, file: FileId) -> bool {
        let is_visible =
            |to: Place| (from.is_test || !to.is_test) && self.modules[from.module].sees.contains(&to.module);
        self.places[file].is_some_and(is_visible)
    }

    fn seen_by(&self, module: usize) -> impl Iterator<Item = (FileId, Place)> {
        let placed = self.places.iter().enumerate().filter_map(|(file, place)| Some((file, (*place)?)));
        placed.filter(move |(_, place)| self.modules[module].sees.contains(&place.module))
    }

    fn plots_seen_by(&self, module: usize) -> impl Iterator<Item = &Plot> {
        self.modules[module].sees.iter().map(|seen| &self.modules[*seen])
    }
}

/// A test class, or with an empty `class` the rest of a module: compiling it, and any test that the index does not know.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct UnitId {
    /// A root-relative folder.
    pub module: String,
    pub class: String,
}

impl UnitId {
    pub fn is_rest(&self) -> bool {
        self.class.is_empty()
    }

    pub fn short(&self) -> &str {
        simple_name(&self.class)
    }
}

#[derive(Debug, Clone)]
pub struct Unit {
    pub id: UnitId,
    pub module: usize,
    pub file: Option<FileId>,
    pub has_marked_tests: bool,
    pub starts_spring: bool,
    /// Stands for all that it can depend on.
    pub digest: u64,
    /// Stands for what decides whether the build runs it at all.
    pub own_digest: u64,
    /// The changed file that it refers to in the fewest steps, and their number.
    pub nearest: Option<(FileId, usize)>,
    pub breadth: Breadth,
}

/// What a unit depends on beyond its references.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Breadth {
    References,
    Context,
    /// With the reason.
    Everything(String),
}

/// Sorted by id.
pub fn survey(index: &Index, ground: &Ground) -> Vec<Unit> {
    let linker = Linker::new(index, ground);
    let links: Vec<Links> = (0..index.files().len()).into_par_iter().map(|file| linker.links(file)).collect();
    let graph = Graph { index, ground, links };
    let mut units: Vec<Unit> = (0..ground.modules.len()).into_par_iter().flat_map(|at| graph.units(at)).collect();
    units.sort_by(|a, b| a.id.cmp(&b.id));
    units
}

/// The one of the sorted `units` that answers for `id`: itself, or else the rest of its module.
pub fn answering<'a>(units: &'a [Unit], id: &UnitId) -> Option<&'a Unit> {
    let find =
        |class: &str| units.binary_search_by(|unit| (&*unit.id.module, &*unit.id.class).cmp(&(&id.module, class))).ok();
    // Reports may lie anywhere, and the outermost module comes first.
    units.get(find(&id.class).or_else(|| find("")).unwrap_or(0))
}

struct Graph<'a> {
    index: &'a Index,
    ground: &'a Ground,
    links: Vec<Links>,
}

/// Files with the number of steps to each, the nearest first.
type Reached = Vec<(FileId, usize)>;

impl Graph<'_> {
    fn units(&self, module: usize) -> Vec<Unit> {
        let Self { index, ground, .. } = self;
        let base = ground.plots_seen_by(module).map(|plot| plot.base).fold(0, u64::wrapping_add);
        let rest = Unit {
            id: UnitId { module: ground.modules[module].folder.clone(), class: String::new() },
            module,
            file: None,
            has_marked_tests: false,
            starts_spring: false,
            digest: self.weigh(base, ground.seen_by(module).map(|(file, _)| file)),
            own_digest: base,
            nearest: None,
            breadth: Breadth::Everything(String::new()),
        };
        let (common, mut contexts, mut units) = (self.common(module), HashMap::new(), Vec::new());
        for (file, _) in ground.seen_by(module).filter(|(_, place)| place.module == module && place.is_selectable) {
            let classes = classes::in_file(index, file);
            if classes.is_empty() {
                continue;
            }
            let referred = self.reach([file]);
            let context = self.context_of(&referred);
            let loaded: &[_] = context.map_or(&[], |it| contexts.entry(it).or_insert_with(|| self.loaded(module, it)));
            let mut files: Vec<FileId> = [&referred[..], loaded, &common].concat().into_iter().map(|it| it.0).collect();
            let breadth = match (self.opening(module, &files), context) {
                (Some(reason), _) => Breadth::Everything(reason),
                (None, Some(_)) => Breadth::Context,
                // It must reach the project in some way that does not show.
                (None, None) if referred.iter().all(|(file, _)| self.is_test(*file)) => {
                    Breadth::Everything("it refers to no main class".into())
                }
                (None, None) => Breadth::References,
            };
            files.sort_unstable();
            files.dedup();
            let own = self.weigh(base, files.into_iter());
            units.extend(classes.into_iter().map(|class| Unit {
                id: UnitId { class: class.name, ..rest.id.clone() },
                module,
                file: Some(file),
                has_marked_tests: class.has_marked_tests,
                starts_spring: context.is_some(),
                digest: if matches!(breadth, Breadth::Everything(_)) { rest.digest } else { own },
                own_digest: self.weigh(base, self.test_code(&referred)),
                nearest:
                    referred.iter().copied().find(|(file, _)| ground.places[*file].is_some_and(|it| it.is_changed)),
                breadth: breadth.clone(),
            }));
        }
        units.push(rest);
        units
    }

    fn reach(&self, roots: impl IntoIterator<Item = FileId>) -> Reached {
        let (mut is_seen, mut reached) = (vec![false; self.links.len()], Reached::new());
        let mut open: VecDeque<(FileId, usize)> = roots.into_iter().map(|file| (file, 0)).collect();
        while let Some((file, steps)) = open.pop_front() {
            if !std::mem::replace(&mut is_seen[file], true) {
                reached.push((file, steps));
                open.extend(
                    self.links[file].files.iter().filter(|next| !is_seen[**next]).map(|next| (*next, steps + 1)),
                );
            }
        }
        reached
    }

    /// What any test of the module may run without referring to it.
    fn common(&self, module: usize) -> Reached {
        let named = self.ground.plots_seen_by(module).flat_map(|plot| &plot.named);
        let named: BTreeSet<FileId> =
            named.filter_map(|name| self.index.declaring(name)).flat_map(|it| it.0).copied().collect();
        let is_root = |file: &FileId| {
            named.contains(file)
                || self.links[*file].builds_others
                || (self.ground.is_woven && self.index.summary(*file).words.has("Aspect"))
        };
        self.reach(self.ground.seen_by(module).map(|(file, _)| file).filter(is_root))
    }

    fn context_of(&self, referred: &Reached) -> Option<Context> {
        if referred.iter().any(|(file, _)| self.links[*file].starts_context) {
            return Some(Context::Whole);
        }
        let context = context::of_test(self.index, &self.links, &self.test_code(referred).collect::<Vec<_>>())?;
        Some(if self.widens(referred) { Context::Whole } else { context })
    }

    fn loaded(&self, module: usize, context: Context) -> Reached {
        let seen = || self.ground.seen_by(module);
        let may_load = |(file, place): &(FileId, Place)| context::may_load(context, self.index, *file, place.is_test);
        let mut loaded = self.reach(seen().filter(may_load).map(|(file, _)| file));
        if matches!(context, Context::Slice { slice: Slice::Data, .. }) {
            // Spring Data finds the class behind a repository's fragment by its name.
            let types = loaded.iter().flat_map(|(file, _)| &self.index.summary(*file).top_level);
            let wanted: BTreeSet<String> = types.map(|name| format!("{name}Impl")).collect();
            let is_wanted =
                |file: &FileId| self.index.summary(*file).top_level.iter().any(|name| wanted.contains(name));
            loaded = self.reach(loaded.iter().map(|it| it.0).chain(seen().map(|it| it.0).filter(is_wanted)));
        }
        if context != Context::Whole && self.widens(&loaded) { self.loaded(module, Context::Whole) } else { loaded }
    }

    fn widens(&self, reached: &Reached) -> bool {
        reached.iter().any(|(file, _)| context::widens(self.index, *file))
    }

    /// Completes "It depends on everything, since ...".
    fn opening(&self, module: usize, files: &[FileId]) -> Option<String> {
        let in_code = |file: &FileId| {
            let name = self.index.files()[*file].path.rsplit('/').next()?;
            Some(format!("{name} uses {}", self.links[*file].opening.as_ref()?))
        };
        self.ground
            .plots_seen_by(module)
            .find_map(|plot| plot.opening.clone())
            .or_else(|| files.iter().find_map(in_code))
    }

    fn weigh(&self, base: u64, files: impl Iterator<Item = FileId>) -> u64 {
        files.filter_map(|file| Some(self.ground.places[file]?.weight)).fold(base, u64::wrapping_add)
    }

    fn is_test(&self, file: FileId) -> bool {
        self.ground.places[file].is_some_and(|place| place.is_test)
    }

    fn test_code(&self, reached: &Reached) -> impl Iterator<Item = FileId> {
        reached.iter().map(|(file, _)| *file).filter(|file| self.is_test(*file))
    }
}
