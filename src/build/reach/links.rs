//! The files that one file refers to, and the signs that it reaches further than that. It errs towards more.

use super::Ground;
use super::vocabulary::{Library, VOCABULARY};
use crate::source::index::{FileId, Index};
use crate::source::summary::{Summary, simple_name};
use crate::source::{is_capitalized, packages};

#[derive(Default)]
pub struct Links {
    pub files: Vec<FileId>,
    /// What lets it reach anything, such as `forName`.
    pub opening: Option<String>,
    /// It starts a Spring context that no slice narrows.
    pub starts_context: bool,
    /// It uses Spring's support for tests.
    pub is_spring_test: bool,
    pub builds_others: bool,
}

pub struct Linker<'a> {
    index: &'a Index,
    ground: &'a Ground,
    /// The roots of the project's own packages.
    bases: Vec<String>,
    /// Files that count for all who see their package, though no word names them.
    ambient: Vec<FileId>,
}

impl<'a> Linker<'a> {
    pub fn new(index: &'a Index, ground: &'a Ground) -> Self {
        let placed = || (0..index.files().len()).filter(|file| ground.places[*file].is_some());
        let own_packages: Vec<&str> = placed().map(|file| index.summary(file).package.as_str()).collect();
        let is_ambient = |file: &FileId| {
            let summary = index.summary(*file);
            index.files()[*file].path.ends_with("/package-info.java")
                || summary.members.iter().any(|member| member.signature.modifiers.has("operator"))
                || summary.words.has("JvmName")
                || summary.is_broken
        };
        Self { index, ground, bases: packages::bases(&own_packages), ambient: placed().filter(is_ambient).collect() }
    }

    pub fn links(&self, file: FileId) -> Links {
        let Some(place) = self.ground.places[file] else { return Links::default() };
        let (summary, mut links) = (self.index.summary(file), Links::default());
        let wildcards = summary.imports.iter().filter(|import| import.is_wildcard).map(|import| import.name.as_str());
        let open_packages: Vec<&str> = wildcards.chain([summary.package.as_str()]).collect();
        for declared in open_packages.iter().filter_map(|package| self.index.package(package)) {
            let names = summary.words.iter().flat_map(|word| VOCABULARY.models_of(word).chain([word]));
            links.files.extend(names.filter_map(|name| declared.get(name)).flatten());
        }
        let is_open = |other: &&FileId| open_packages.contains(&self.index.summary(**other).package.as_str());
        links.files.extend(self.ambient.iter().filter(is_open));

        let is_package = |name: &str| self.index.package(name).is_some();
        let imports = summary.imports.iter().filter(|import| !(import.is_wildcard && is_package(&import.name)));
        for import in imports {
            self.follow(&import.name, place.is_test, &mut links);
        }
        for name in &summary.qualified {
            self.follow(name, place.is_test && is_surely_qualified(name), &mut links);
        }
        links.files.retain(|other| *other != file && self.ground.sees(place, *other));
        links.files.sort_unstable();
        links.files.dedup();
        read_words(summary, place.is_test, &mut links);
        links
    }

    /// `minds_libraries` is for test code. What main code asks of a library, its own words show.
    fn follow(&self, name: &str, minds_libraries: bool, links: &mut Links) {
        if let Some((files, _)) = self.index.declaring(name) {
            return links.files.extend(files);
        }
        let class = packages::with_parents(name).find(|step| is_capitalized(simple_name(step))).unwrap_or(name);
        let (package, simple) = class.rsplit_once('.').unwrap_or_default();
        let models = VOCABULARY.models_of(simple).filter_map(|model| self.index.package(package)?.get(model));
        let models: Vec<FileId> = models.flatten().copied().collect();
        let is_own = self.bases.iter().any(|base| !base.is_empty() && packages::is_within(name, base));
        match (is_own, minds_libraries.then(|| VOCABULARY.library(name))) {
            _ if !models.is_empty() => links.files.extend(models),
            // A generator's class may use any of the project's.
            (true, _) | (_, Some(Library::Unknown)) => _ = links.opening.get_or_insert_with(|| class.to_owned()),
            (_, Some(Library::Context)) => links.is_spring_test = true,
            _ => {}
        }
    }
}

/// Unlike `order.Status`, which may start with a variable.
fn is_surely_qualified(name: &str) -> bool {
    name.split('.').position(is_capitalized).is_some_and(|package_len| package_len > 1)
}

fn read_words(summary: &Summary, is_test: bool, links: &mut Links) {
    let known = &*VOCABULARY;
    for word in summary.words.iter() {
        let opens =
            known.loads_by_name.has(word) || (is_test && (known.reflects.has(word) || known.reads_files.has(word)));
        // The words come in any order, and the explanation should not vary.
        if opens && links.opening.as_deref().is_none_or(|other| word < other) {
            links.opening = Some(word.to_owned());
        }
        links.starts_context |= known.starts_context.has(word);
        links.builds_others |= known.builds_others.has(word);
    }
}

pub fn may_name_files(summary: &Summary) -> bool {
    summary.words.iter().any(|word| VOCABULARY.reads_files.has(word) || VOCABULARY.names_files.has(word))
}

pub fn builds_others(summary: &Summary) -> bool {
    summary.words.iter().any(|word| VOCABULARY.builds_others.has(word))
}
