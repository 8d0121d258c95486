//! The names that the Spring checks know. The lists are in `vocabulary.json`.

use std::sync::LazyLock;

use serde::Deserialize;

use crate::source::summary::simple_name;

/// With spaces between them, which loads in no time.
#[derive(Default, Clone, Copy, Deserialize)]
pub struct Names(&'static str);

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
pub struct Vocabulary {
    pub proxied: Vec<Proxied>,
    pub switches: Vec<Switch>,
    /// Words in code, and plugins, with which annotations work without a proxy.
    pub weaving: Names,
    pub weaving_plugins: Names,
    pub boot: Names,
    pub stereotypes: Names,
    pub handlers: Names,
    /// Spring calls a method with one of these, and no transaction is open.
    pub outside_transactions: Names,
    /// Spring calls a method with one of these, even if it is private.
    pub called_by_spring: Names,
    /// Annotations that say nothing of how a method is called.
    pub inert: Names,
    /// Methods that run their lambda before they return: at most once, or for each element.
    pub run_at_once: Names,
    pub iterate: Names,
    /// How the names of a repository's methods start.
    pub writes: Names,
    pub queries: Names,
    pub no_queries: Names,
    /// How the names of repositories end.
    pub repositories: Names,
    pub remotes: Vec<Remote>,
    /// Annotations that make an interface an HTTP client.
    pub declared_clients: Names,
    /// How the names of such interfaces end.
    pub declared_client_names: Names,
    pub blocking: Names,
    /// A repository's methods that take an id alone.
    pub loading: Names,
    /// Parts of names: of whom a thing belongs to, of handlers that are for anyone or for staff, and of any check.
    pub owners: Names,
    pub not_for_owners: Names,
    pub checking: Names,
    /// Parts of the words by which a handler knows who calls it.
    pub caller: Names,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Effect {
    Transaction,
    Async,
    Cache,
    Retry,
    Security,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'static"))]
pub struct Proxied {
    pub effect: Effect,
    pub annotations: Names,
    /// Libraries' annotations that include one of them.
    #[serde(default)]
    pub composed: Names,
}

/// An annotation that does nothing until it is enabled.
#[derive(Deserialize)]
pub struct Switch {
    pub annotation: &'static str,
    pub enablers: Names,
    /// Dependencies that may enable it.
    #[serde(default)]
    pub libraries: Names,
    /// `None` if Stop does not tell of it.
    pub otherwise: Option<&'static str>,
}

#[derive(Deserialize)]
pub struct Remote {
    #[serde(default)]
    pub is_broker: bool,
    pub types: Names,
    /// How their names start.
    pub methods: Names,
    /// A word without which the calling method does not wait.
    pub only_with: Option<&'static str>,
}

pub static WORDS: LazyLock<Vocabulary> =
    LazyLock::new(|| serde_json::from_str(include_str!("vocabulary.json")).expect("the tests read this file"));

impl Names {
    pub fn iter(self) -> impl Iterator<Item = &'static str> {
        self.0.split_ascii_whitespace()
    }

    pub fn has(self, name: &str) -> bool {
        self.iter().any(|known| known == name)
    }

    pub fn begin(self, name: &str) -> bool {
        self.iter().any(|start| name.starts_with(start))
    }

    pub fn end(self, name: &str) -> bool {
        self.iter().any(|end| name.ends_with(end))
    }

    /// Without their packages. A quick first look, which also finds them in comments and longer words.
    pub fn occur_in(self, text: &str) -> bool {
        self.iter().any(|name| memchr::memmem::find(text.as_bytes(), simple_name(name).as_bytes()).is_some())
    }
}
