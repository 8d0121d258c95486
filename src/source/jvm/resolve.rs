//! The full names that a run of dotted words may stand for, given the file's imports.

use std::collections::HashMap;
use std::sync::LazyLock;

use serde::Deserialize;

use super::outline::{Chain, Import, ImportKind, Outline};
use crate::source::is_capitalized;
use crate::source::{Effort, Evidence, Language, Mention, package_len};

#[derive(Deserialize)]
struct KnownNames<'a> {
    /// First segments that mean a package far more often than a variable.
    #[serde(borrow)]
    roots: Vec<&'a str>,
    kotlin_defaults: Vec<&'a str>,
    /// The packages that `import module` brings in, where they are not just the module's name.
    modules: HashMap<&'a str, Vec<&'a str>>,
}

static KNOWN: LazyLock<KnownNames> =
    LazyLock::new(|| serde_json::from_str(include_str!("names.json")).expect("names.json is valid"));

pub fn is_kotlin_default(package: &[&str]) -> bool {
    package.first() == Some(&"kotlin") && KNOWN.kotlin_defaults.contains(&package.join(".").as_str())
}

/// What the first word of a chain must be for a mention to hold.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reading {
    Package,
    Type,
    /// A type, a value or a function.
    Member,
}

/// A package or type whose members are all in scope.
struct Wildcard<'a> {
    owner: Vec<&'a str>,
    is_static: bool,
    is_written: bool,
}

pub struct Resolver<'a> {
    outline: &'a Outline<'a>,
    singles: HashMap<&'a str, &'a Import<'a>>,
    wildcards: Vec<Wildcard<'a>>,
    own_root: &'a str,
    is_java: bool,
    is_module_info: bool,
}

pub fn mention_of<'a>(import: &'a Import) -> Mention<'a> {
    let segments = &import.segments;
    // A static import names a member, so a type in lower case stands before it.
    let longest_package = segments.len().saturating_sub(if import.kind == ImportKind::Static { 2 } else { 1 });
    let package_len = package_len(segments).min(longest_package);
    Mention { segments, package_len, name_len: segments.len(), evidence: Evidence::Written }
}

impl<'a> Resolver<'a> {
    pub fn new(outline: &'a Outline<'a>, language: Language, package: &'a str, is_module_info: bool) -> Self {
        let is_java = language == Language::Java;
        let implied =
            |package: &'a str| Wildcard { owner: package.split('.').collect(), is_static: false, is_written: false };
        let mut singles = HashMap::new();
        let mut wildcards = Vec::new();
        for import in &outline.imports {
            match import.segments.split_last() {
                Some((&"*", owner)) => {
                    if import.kind == ImportKind::Module {
                        let packages = KNOWN.modules.get(owner.join(".").as_str()).into_iter().flatten();
                        wildcards.extend(packages.copied().map(implied));
                    }
                    let is_static =
                        import.kind == ImportKind::Static || (!is_java && owner.iter().any(|s| is_capitalized(s)));
                    wildcards.push(Wildcard { owner: owner.to_vec(), is_static, is_written: true });
                }
                Some((last, _)) => drop(singles.insert(import.alias.unwrap_or(last), import)),
                None => {}
            }
        }
        wildcards.push(implied("java.lang"));
        if !is_java {
            wildcards.extend(KNOWN.kotlin_defaults.iter().copied().map(implied));
        }
        let own_root = package.split('.').next().unwrap_or_default();
        Self { outline, singles, wildcards, own_root, is_java, is_module_info }
    }

    pub fn read(&self, chain: &Chain, effort: Effort, mut offer: impl FnMut(Mention, Reading)) {
        let words = self.outline.words(chain);
        let is_wanted = effort.wants(words);
        let qualified = self.as_qualified(chain, words);
        if qualified.is_none() && !is_wanted {
            return;
        }
        let import = self.singles.get(words[0]);
        // An imported value hides a package of its name, except where only a type can stand.
        if let Some(mention) = qualified.filter(|_| import.is_none() || chain.is_type) {
            offer(mention, Reading::Package);
        }
        if !is_wanted {
            return;
        }
        let mut offer_below = |owner: &[&str], words: &[&str], name_len, evidence, reading| {
            let segments = [owner, words].concat();
            let package_len = package_len(&segments).min(name_len - 1);
            offer(Mention { segments: &segments, package_len, name_len, evidence }, reading);
        };
        if let Some(import) = import {
            let len = import.segments.len();
            if words.len() > 1 {
                offer_below(&import.segments, &words[1..], len, Evidence::Imported(len), Reading::Member);
            }
            return;
        }
        let is_type_like = is_capitalized(words[0]);
        for Wildcard { owner, is_static, is_written } in &self.wildcards {
            // A wildcard brings in Kotlin's top-level functions, but never a subpackage.
            if is_type_like || *is_static || (!self.is_java && chain.is_single() && chain.is_call) {
                let len = owner.len();
                let evidence =
                    if *is_written && is_type_like { Evidence::Imported(len) } else { Evidence::Guessed(len) };
                let reading = if self.is_java && !is_static { Reading::Type } else { Reading::Member };
                offer_below(owner, words, len + 1, evidence, reading);
            }
        }
    }

    /// The chain as a name that starts with its package. An inherited field is declared nowhere in the
    /// file, so the shape of the name has to tell `order.total` from `lombok.Data`.
    fn as_qualified<'w>(&self, chain: &Chain, words: &'w [&'w str]) -> Option<Mention<'w>> {
        if words.len() < 2 || is_capitalized(words[0]) {
            return None;
        }
        let first_type =
            words.iter().position(|word| !word.trim_start_matches(['_', '$']).starts_with(char::is_lowercase));
        let is_constant = |word: &str| !word.contains(char::is_lowercase);
        let evidence = match first_type {
            None if self.is_module_info => return None,
            _ if chain.is_type => Evidence::Written,
            None if self.is_java => return None,
            Some(at) if at > 0 && !is_constant(words[at]) => Evidence::Written,
            _ if words.len() < 3 => return None,
            _ if words[0] == self.own_root || is_usual_root(words[0]) => Evidence::Written,
            _ => Evidence::Guessed(1),
        };
        let package_len = package_len(words);
        Some(Mention { segments: words, package_len, name_len: package_len + 1, evidence })
    }
}

pub fn is_usual_root(word: &str) -> bool {
    KNOWN.roots.contains(&word)
}
