//! The summaries of a project's Java and Kotlin files, and what their names stand for among them.

use std::collections::HashMap;
use std::sync::Arc;

use super::summary::{Summary, Type, simple_name};
use super::{Language, jvm, packages};
use crate::workspace::store::short_digest;

/// A place in [`Index::files`].
pub type FileId = usize;

#[derive(Clone)]
pub struct Indexed {
    /// Relative to the root.
    pub path: String,
    /// Stands for the text.
    pub mark: u64,
    pub summary: Arc<Summary>,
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
        Self { path: path.to_owned(), mark: mark(path, text), summary: Arc::new(summarize(path, text)) }
    }
}

/// For each name that a package declares, the files that do. Modules may share a name.
type Declared = HashMap<String, Vec<FileId>>;

pub struct Index {
    /// Sorted by path.
    files: Vec<Indexed>,
    packages: HashMap<String, Declared>,
}

impl Index {
    pub fn new(mut files: Vec<Indexed>) -> Self {
        files.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        let mut packages: HashMap<String, Declared> = HashMap::new();
        for (id, Indexed { path, summary, .. }) in files.iter().enumerate() {
            let declared = packages.entry(summary.package.clone()).or_default();
            let members = summary.members.iter().map(|member| member.signature.name.clone());
            // Java knows Kotlin's top-level members by the name of their file.
            let facade =
                path.strip_suffix(".kt").and_then(|stem| stem.rsplit('/').next()).map(|stem| format!("{stem}Kt"));
            for name in summary.top_level.iter().cloned().chain(members).chain(facade) {
                declared.entry(name).or_default().push(id);
            }
        }
        Self { files, packages }
    }

    /// The project as it would be with these texts. `None` removes a file.
    pub fn with<'a>(&self, texts: impl IntoIterator<Item = (&'a str, Option<&'a str>)>) -> Self {
        let texts: HashMap<&str, Option<&str>> = texts.into_iter().filter(|(path, _)| is_indexed(path)).collect();
        let kept = self.files.iter().filter(|file| !texts.contains_key(file.path.as_str())).cloned();
        let laid_over = texts.iter().filter_map(|(path, text)| Some(Indexed::new(path, (*text)?)));
        Self::new(kept.chain(laid_over).collect())
    }

    pub fn files(&self) -> &[Indexed] {
        &self.files
    }

    pub fn find(&self, path: &str) -> Option<FileId> {
        self.files.binary_search_by(|file| file.path.as_str().cmp(path)).ok()
    }

    pub fn summary(&self, file: FileId) -> &Summary {
        &self.files[file].summary
    }

    pub fn package(&self, name: &str) -> Option<&Declared> {
        self.packages.get(name)
    }

    /// The files that declare what the full `name` starts with, and the length of that one's package.
    pub fn declaring(&self, name: &str) -> Option<(&[FileId], usize)> {
        let steps: Vec<&str> = packages::with_parents(name).collect();
        steps
            .windows(2)
            .rev()
            .find_map(|pair| Some((&self.packages.get(pair[0])?.get(simple_name(pair[1]))?[..], pair[0].len())))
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
