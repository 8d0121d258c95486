//! The summaries of a project's Java and Kotlin files, and what their names stand for among them.

use std::collections::{BTreeMap, HashMap};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use super::summary::{Import, Summary, Type, simple_name};
use super::{Language, is_capitalized, jvm, packages};
use crate::workspace::store::short_digest;

pub const ARCHUNIT: &str = "com.tngtech.archunit";
pub const MODULITH: &str = "org.springframework.modulith";
const DECLARING: [&str; 6] =
    ["ApplicationModule", "ApplicationModules", "NamedInterface", "Modulith", "Modulithic", "SpringBootApplication"];

/// The words that can be looked for without loading a summary. At most 32.
const SIGNS: &str = "Configuration ASPECTJ EnableLoadTimeWeaving EnableAsync EnableCaching EnableRetry \
    EnableResilientMethods EnableScheduling EnableMethodSecurity EnableGlobalMethodSecurity EnableReactiveMethodSecurity \
    Async Scheduled Cacheable PreAuthorize PathVariable RestClientCustomizer RestTemplateCustomizer";

/// A place in [`Index::files`].
pub type FileId = usize;

/// Gives a stored summary, by its number and its file's path.
pub type Fetch = Arc<dyn Fn(usize, &str) -> Summary + Send + Sync>;

pub struct Indexed {
    /// Relative to the root.
    pub path: String,
    /// Stands for the text.
    pub mark: u64,
    pub head: Head,
    summary: OnceLock<Box<Summary>>,
    fetch: Option<(Fetch, usize)>,
    is_consulted: AtomicBool,
}

/// What is known of every file at once. A write cannot wait for all summaries to load.
#[derive(Debug, Default, Clone, Serialize, Deserialize)]
pub struct Head {
    pub package: String,
    /// What it declares at the top level, with a space after each.
    names: String,
    /// The [`mention`] of each package and each type that it names in full, sorted. `a.*` stands for a wildcard.
    mentions: Vec<u32>,
    /// It uses ArchUnit or Spring Modulith, or starts an application.
    pub may_state_rules: bool,
    /// A bit for each of the [`SIGNS`] that it holds.
    signs: u32,
}

/// Two names may have the same, so a match only says where to look.
pub fn mention(name: &str) -> u32 {
    name.bytes().fold(0x811c_9dc5, |hash: u32, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

/// Tells the files that may have `word` in their code. Unless it is one of the [`SIGNS`], any may.
pub fn may_say(word: &str) -> impl Fn(&Head) -> bool + use<> {
    let bit = SIGNS.split(' ').position(|sign| sign == word);
    move |head| bit.is_none_or(|at| head.signs >> at & 1 == 1)
}

impl Head {
    pub fn of(path: &str, summary: &Summary) -> Self {
        let members = summary.members.iter().map(|member| member.signature.name.clone());
        // Java knows Kotlin's top-level members by the name of their file.
        let facade = path.strip_suffix(".kt").and_then(|stem| stem.rsplit('/').next()).map(|stem| format!("{stem}Kt"));
        let names = summary.top_level.iter().cloned().chain(members).chain(facade);
        let wildcard = |it: &Import| if it.is_wildcard { format!("{}.*", it.name) } else { it.name.clone() };
        let full: Vec<String> = summary.imports.iter().map(wildcard).chain(summary.qualified.clone()).collect();
        let mut mentions = Vec::new();
        for name in full.iter().filter(|name| !name.starts_with("java.") && !name.starts_with("jakarta.")) {
            let top = packages::with_parents(name).find(|step| is_capitalized(simple_name(step))).unwrap_or(name);
            mentions.extend([top, top.rsplit_once('.').unwrap_or_default().0].map(mention));
        }
        mentions.sort_unstable();
        mentions.dedup();
        let uses_archunit = full.iter().any(|name| name.starts_with(ARCHUNIT));
        Self {
            package: summary.package.clone(),
            names: names.map(|name| name + " ").collect(),
            mentions,
            signs: SIGNS.split(' ').enumerate().map(|(at, word)| u32::from(summary.words.has(word)) << at).sum(),
            may_state_rules: uses_archunit || summary.words.iter().any(|word| DECLARING.contains(&word)),
        }
    }
}

/// Whether the index takes this file. Build scripts in Kotlin are no part of the program.
pub fn is_indexed(path: &str) -> bool {
    matches!(path.rsplit_once('.'), Some((_, "java" | "kt")))
}

pub fn summarize(path: &str, text: &str) -> Summary {
    jvm::File::new(Language::of(path).unwrap_or(Language::Java), path, text).summary()
}

/// The same for the same code, whatever its line endings.
pub fn mark(path: &str, text: &str) -> u64 {
    let of_text = if text.contains('\r') { short_digest(&text.replace("\r\n", "\n")) } else { short_digest(text) };
    of_text ^ u64::from(Language::of(path) == Some(Language::Kotlin))
}

impl Indexed {
    pub fn new(path: &str, text: &str) -> Self {
        let summary = summarize(path, text);
        let head = Head::of(path, &summary);
        let (summary, is_consulted) = (Box::new(summary).into(), false.into());
        Self { path: path.to_owned(), mark: mark(path, text), head, summary, fetch: None, is_consulted }
    }

    pub fn stored(path: String, mark: u64, head: Head, fetch: (Fetch, usize)) -> Self {
        Self { path, mark, head, summary: OnceLock::new(), fetch: Some(fetch), is_consulted: false.into() }
    }

    /// Whether an answer may rest on its content.
    pub fn was_consulted(&self) -> bool {
        self.is_consulted.load(Ordering::Relaxed) || self.summary.get().is_some()
    }

    fn consult(&self) -> &Self {
        self.is_consulted.store(true, Ordering::Relaxed);
        self
    }

    pub fn mentions(&self) -> &[u32] {
        &self.consult().head.mentions
    }

    pub fn summary(&self) -> &Summary {
        self.summary
            .get_or_init(|| Box::new(self.fetch.as_ref().map(|(fetch, at)| fetch(*at, &self.path)).unwrap_or_default()))
    }
}

/// For each name that a package declares, the files that do. Modules may share a name.
type Declared = HashMap<String, Vec<FileId>>;

#[derive(Default)]
struct Package {
    files: Vec<FileId>,
    declared: OnceLock<Declared>,
}

pub struct Index {
    /// Sorted by path.
    files: Vec<Arc<Indexed>>,
    packages: HashMap<String, Package>,
}

impl Index {
    pub fn new(files: impl IntoIterator<Item = Indexed>) -> Self {
        Self::of(files.into_iter().map(Arc::new).collect())
    }

    fn of(mut files: Vec<Arc<Indexed>>) -> Self {
        files.sort_by(|a, b| a.path.cmp(&b.path));
        let (mut packages, mut next) = (HashMap::<String, Package>::new(), 0);
        for run in files.chunk_by(|a, b| a.head.package == b.head.package) {
            packages.entry(run[0].head.package.clone()).or_default().files.extend(next..next + run.len());
            next += run.len();
        }
        Self { files, packages }
    }

    /// The project as it would be with these texts. `None` removes a file.
    pub fn with<'a>(&self, texts: impl IntoIterator<Item = (&'a str, Option<&'a str>)>) -> Self {
        let texts: BTreeMap<&str, Option<&str>> = texts.into_iter().filter(|(path, _)| is_indexed(path)).collect();
        let lay_over = |(path, text): (&str, Option<&str>)| {
            let text = text?;
            let same = self.find(path).map(|at| &self.files[at]).filter(|file| file.mark == mark(path, text));
            Some(same.cloned().unwrap_or_else(|| Arc::new(Indexed::new(path, text))))
        };
        let kept = self.files.iter().filter(|file| !texts.contains_key(file.path.as_str())).cloned();
        Self::of(kept.chain(texts.clone().into_iter().filter_map(lay_over)).collect())
    }

    pub fn files(&self) -> &[Arc<Indexed>] {
        &self.files
    }

    pub fn find(&self, path: &str) -> Option<FileId> {
        self.files.binary_search_by(|file| file.path.as_str().cmp(path)).ok()
    }

    pub fn mark_of(&self, file: FileId) -> u64 {
        self.files[file].consult().mark
    }

    pub fn summary(&self, file: FileId) -> &Summary {
        self.files[file].summary()
    }

    /// Each with its files.
    pub fn packages(&self) -> impl Iterator<Item = (&str, &[FileId])> {
        self.packages.iter().map(|(name, package)| (name.as_str(), &package.files[..]))
    }

    pub fn package(&self, name: &str) -> Option<&Declared> {
        let package = self.packages.get(name)?;
        Some(package.declared.get_or_init(|| {
            let mut declared = Declared::new();
            for file in &package.files {
                for name in self.files[*file].consult().head.names.split_terminator(' ') {
                    declared.entry(name.to_owned()).or_default().push(*file);
                }
            }
            declared
        }))
    }

    /// The other files that may name a type of `summary`. Those that it passes over do not count as consulted.
    pub fn users_of(&self, summary: &Summary) -> Vec<FileId> {
        let names = summary.top_level.iter().map(String::as_str).chain(["*"]);
        let mentions: Vec<u32> = names.map(|name| mention(&summary.full_name(name))).collect();
        let sees = |Head { package, mentions: own, .. }: &Head| {
            *package == summary.package || mentions.iter().any(|mention| own.binary_search(mention).is_ok())
        };
        let names_it = |file: &Indexed| summary.top_level.iter().any(|name| file.summary().words.has(name));
        (0..self.files.len()).filter(|at| sees(&self.files[*at].head) && names_it(&self.files[*at])).collect()
    }

    /// The files that declare what the full `name` starts with, and the length of that one's package.
    pub fn declaring(&self, name: &str) -> Option<(&[FileId], usize)> {
        let steps: Vec<&str> = packages::with_parents(name).collect();
        steps
            .windows(2)
            .rev()
            .find_map(|pair| Some((&self.package(pair[0])?.get(simple_name(pair[1]))?[..], pair[0].len())))
    }

    /// The project's own types that `name`, as written in `file`, stands for. None if it is a library's.
    pub fn resolve(&self, file: FileId, name: &str) -> Vec<(FileId, &Type)> {
        let summary = self.summary(file);
        let (head, rest) = name.split_at(name.find('.').unwrap_or(name.len()));
        let is_named =
            |declared: &&Type| declared.name.strip_suffix(name).is_some_and(|it| it.is_empty() || it.ends_with('.'));
        let own: Vec<_> = summary.types.iter().filter(is_named).map(|declared| (file, declared)).collect();
        if !own.is_empty() {
            return own;
        }
        if let Some(imported) = imported_as(summary, head) {
            return self.types_called(&format!("{imported}{rest}"));
        }
        let in_package = self.package(&summary.package).and_then(|declared| declared.get(head));
        if let Some(files) = in_package {
            return self.types_in(files, name);
        }
        let wildcards = summary.imports.iter().filter(|import| import.is_wildcard);
        let candidates = wildcards.map(|import| format!("{}.{name}", import.name)).chain([name.to_owned()]);
        candidates.flat_map(|full| self.types_called(&full)).collect()
    }

    fn types_called(&self, full_name: &str) -> Vec<(FileId, &Type)> {
        self.declaring(full_name)
            .map_or_else(Vec::new, |(files, package)| self.types_in(files, &full_name[package + 1..]))
    }

    fn types_in(&self, files: &[FileId], name: &str) -> Vec<(FileId, &Type)> {
        let find = |file: &FileId| Some((*file, self.summary(*file).types.iter().find(|it| it.name == name)?));
        files.iter().filter_map(find).collect()
    }

    /// `declared`, and each of its supertypes that the project declares.
    pub fn lineage<'a>(&'a self, file: FileId, declared: &'a Type) -> Vec<(FileId, &'a Type)> {
        let (mut found, mut at) = (vec![(file, declared)], 0);
        while let Some(&(file, declared)) = found.get(at) {
            for parent in declared.supertypes.iter().flat_map(|parent| self.resolve(file, &parent.name)) {
                if !found.iter().any(|known| std::ptr::eq(known.1, parent.1)) {
                    found.push(parent);
                }
            }
            at += 1;
        }
        found
    }
}

/// The full name that a single import gives to `word`.
pub fn imported_as<'a>(summary: &'a Summary, word: &str) -> Option<&'a str> {
    let mut singles = summary.imports.iter().filter(|import| !import.is_wildcard);
    singles.find(|it| it.alias.as_deref().unwrap_or(simple_name(&it.name)) == word).map(|import| import.name.as_str())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_the_files_own_then_an_import_then_the_packages_then_a_wildcards() {
        let index = Index::new(vec![
            Indexed::new(
                "a/A.java",
                "package a; import b.*; import b.Two; import lib.Three; class A extends Four.In { class One {} }",
            ),
            Indexed::new("a/More.java", "package a; class One {} class Two {} class Three {} class Five {}"),
            Indexed::new("b/B.kt", "package b\nclass Two\nclass Five\nclass Four {\n  class In : Two()\n}\n"),
        ]);
        let file_of = |name| index.resolve(0, name).iter().map(|(file, _)| *file).collect::<Vec<_>>();
        assert_eq!(["One", "Two", "Five", "Four.In", "b.Five"].map(file_of), [[0], [2], [1], [2], [2]]);
        assert!(file_of("Three").is_empty() && file_of("String").is_empty());
        let lineage = index.lineage(0, &index.summary(0).types[0]);
        assert_eq!(lineage.iter().map(|(_, it)| it.name.as_str()).collect::<Vec<_>>(), ["A", "Four.In", "Two"]);
        assert!(index.with([("b/B.kt", None)]).resolve(0, "Four").is_empty());
    }
}
