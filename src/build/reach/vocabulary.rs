//! The names that tell how far a test can reach. The lists are in `vocabulary.json`.

use std::collections::{BTreeMap, HashSet};
use std::sync::LazyLock;

use serde::Deserialize;

#[derive(Deserialize)]
pub struct Vocabulary {
    pub reads_files: Names,
    pub reflects: Names,
    pub loads_by_name: Names,
    pub starts_context: Names,
    libraries: BTreeMap<Library, Vec<String>>,
    pub widens: Names,
    pub components: Names,
    pub controllers: Names,
    pub entities: Names,
    pub scanned: Names,
    pub inert: Names,
    pub inert_packages: Vec<String>,
    pub migrating: Names,
    pub names_files: Names,
    pub plain_supertypes: Names,
    slices: BTreeMap<Slice, Names>,
    pub builds_others: Names,
    generated_starts: Vec<String>,
    generated_ends: Vec<String>,
}

pub static VOCABULARY: LazyLock<Vocabulary> =
    LazyLock::new(|| serde_json::from_str(include_str!("vocabulary.json")).expect("vocabulary.json is valid"));

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Library {
    /// It touches only the classes that it is given.
    Plain,
    /// It starts a Spring context.
    Context,
    Unknown,
}

/// The part of an application that one of Boot's test annotations loads.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Slice {
    Web,
    Data,
    Bare,
}

#[derive(Deserialize)]
#[serde(from = "Vec<String>")]
pub struct Names {
    whole: HashSet<String>,
    starts: Vec<String>,
}

impl From<Vec<String>> for Names {
    fn from(names: Vec<String>) -> Self {
        let starts = names.iter().filter_map(|name| name.strip_suffix('*')).map(str::to_owned).collect();
        Self { whole: names.into_iter().collect(), starts }
    }
}

impl Names {
    pub fn has(&self, name: &str) -> bool {
        self.whole.contains(name) || self.starts.iter().any(|start| name.starts_with(start))
    }
}

impl Vocabulary {
    pub fn library(&self, name: &str) -> Library {
        let listed = self.libraries.iter().flat_map(|(kind, starts)| starts.iter().map(move |start| (start, *kind)));
        let fitting = listed.filter(|(start, _)| name.starts_with(*start) || start.strip_suffix('.') == Some(name));
        match fitting.max_by_key(|(start, _)| start.len()).map_or(Library::Unknown, |(_, kind)| kind) {
            // Boot 4 has one such package for each technology.
            Library::Plain if name.contains(".test.autoconfigure") => Library::Context,
            kind => kind,
        }
    }

    pub fn slice(&self, annotation: &str) -> Option<Slice> {
        self.slices.iter().find(|(_, names)| names.has(annotation)).map(|(slice, _)| *slice)
    }

    /// The classes from which a generator may have made `name`.
    pub fn models_of<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        let without_start = self.generated_starts.iter().filter_map(|start| name.strip_prefix(start));
        without_start.chain(self.generated_ends.iter().filter_map(|end| name.strip_suffix(end)))
    }
}
