//! What a Spring test's context may load. A class is left out only where Boot's filter surely leaves it out.

use super::links::Links;
use super::vocabulary::{Slice, VOCABULARY};
use crate::source::index::{FileId, Index, imported_as};
use crate::source::summary::{Type, TypeKind, simple_name};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Context {
    Whole,
    Slice {
        slice: Slice,
        /// The test names the controllers that it wants.
        names_controllers: bool,
    },
}

/// The context of a test, by the test code among the files that it refers to.
pub fn of_test(index: &Index, links: &[Links], test_code: &[FileId]) -> Option<Context> {
    let (mut slices, mut is_other) = (Vec::new(), false);
    for file in test_code {
        for annotation in index.summary(*file).types.iter().flat_map(|declared| &declared.annotations) {
            let names_controllers = annotation.keys.iter().any(|key| key == "value" || key == "controllers");
            match VOCABULARY.slice(annotation.simple_name()) {
                Some(slice) => slices.push(Context::Slice { slice, names_controllers }),
                None => {
                    is_other |= annotation.name.ends_with("Test") && index.resolve(*file, &annotation.name).is_empty();
                }
            }
        }
        is_other |= index.summary(*file).is_broken;
    }
    slices.dedup();
    match slices[..] {
        [slice] if !is_other => Some(slice),
        [] if !is_other && !test_code.iter().any(|file| links[*file].is_spring_test) => None,
        _ => Some(Context::Whole),
    }
}

/// Whether the context may load a class of `file` that nothing refers to.
pub fn may_load(context: Context, index: &Index, file: FileId, is_test: bool) -> bool {
    let summary = index.summary(file);
    if summary.is_broken || (context == Context::Whole && !is_test) {
        return true;
    }
    summary.types.iter().filter(|declared| declared.kind != TypeKind::Annotation).any(|declared| {
        let marks = marks(index, file, declared);
        if is_test {
            // A test's own annotations are many, and none makes it a bean.
            let is_bean = |mark: &&str| is_filtered(mark) || VOCABULARY.scanned.has(mark);
            return marks.iter().any(is_bean)
                || is_repository(index, file, declared)
                || is_migration(index, file, declared);
        }
        let Context::Slice { slice, names_controllers } = context else { return true };
        let is_left_out = |mark: &&str| match mark {
            _ if VOCABULARY.components.has(mark) => has_plain_lineage(index, file, declared),
            _ if VOCABULARY.controllers.has(mark) => {
                (slice != Slice::Web || names_controllers) && has_plain_lineage(index, file, declared)
            }
            _ => VOCABULARY.entities.has(mark) && slice != Slice::Data,
        };
        // Spring Data finds a repository by its type, and so does Flyway a migration.
        let is_found_by_type =
            || is_repository(index, file, declared) || (marks.is_empty() && is_migration(index, file, declared));
        !marks.iter().all(is_left_out) || (slice == Slice::Data && is_found_by_type())
    })
}

/// Whether a class of `file` makes a slice load what its filter would leave out.
pub fn widens(index: &Index, file: FileId) -> bool {
    let marks = index.summary(file).types.iter().flat_map(|declared| &declared.annotations);
    marks
        .map(|mark| mark.simple_name())
        .any(|name| VOCABULARY.widens.has(name) || (name.starts_with("Enable") && name.ends_with("Repositories")))
}

fn is_filtered(mark: &str) -> bool {
    VOCABULARY.components.has(mark) || VOCABULARY.controllers.has(mark) || VOCABULARY.entities.has(mark)
}

/// The libraries' annotations that may make a bean of `declared`, through its supertypes and the project's own
/// annotations too.
fn marks<'a>(index: &'a Index, file: FileId, declared: &'a Type) -> Vec<&'a str> {
    let (mut bearers, mut found, mut at) = (index.lineage(file, declared), Vec::new(), 0);
    while let Some(&(file, bearer)) = bearers.get(at) {
        for annotation in &bearer.annotations {
            let own = index.resolve(file, &annotation.name);
            let full_name = imported_as(index.summary(file), &annotation.name).unwrap_or(&annotation.name);
            let is_inert = VOCABULARY.inert.has(annotation.simple_name())
                || VOCABULARY.inert_packages.iter().any(|package| full_name.starts_with(package));
            if own.is_empty() && !is_inert {
                found.push(simple_name(full_name));
            }
            for meta in own {
                if !bearers.iter().any(|known| std::ptr::eq(known.1, meta.1)) {
                    bearers.push(meta);
                }
            }
        }
        at += 1;
    }
    found
}

/// A slice also takes components by their type, such as a `Filter` or a `Converter`.
fn has_plain_lineage(index: &Index, file: FileId, declared: &Type) -> bool {
    index.lineage(file, declared).into_iter().all(|(file, declared)| {
        let mut parents = declared.supertypes.iter().map(|parent| &parent.name);
        parents.all(|name| VOCABULARY.plain_supertypes.has(simple_name(name)) || !index.resolve(file, name).is_empty())
    })
}

fn is_migration(index: &Index, file: FileId, declared: &Type) -> bool {
    let summaries = index.lineage(file, declared).into_iter().map(|(file, _)| index.summary(file));
    let mut names = summaries.flat_map(|it| it.imports.iter().map(|import| &import.name).chain(&it.qualified));
    names.any(|name| VOCABULARY.migrating.has(name))
}

fn is_repository(index: &Index, file: FileId, declared: &Type) -> bool {
    declared.kind == TypeKind::Interface && !has_plain_lineage(index, file, declared)
}
