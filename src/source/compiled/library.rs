//! What is known of the JDK and the usual libraries without their jars. The lists are in `library.json`.

use std::collections::HashMap;
use std::sync::LazyLock;

use serde::Deserialize;

use super::Truth;

/// Lists of names are strings, which load in no time.
#[derive(Deserialize)]
pub struct Library {
    /// Some types of each package, so that a wildcard import can be followed.
    #[serde(borrow)]
    packages: HashMap<&'static str, &'static str>,
    /// All direct supertypes of a class, and of an interface. `?` stands for those that only some releases have.
    #[serde(borrow)]
    classes: HashMap<&'static str, &'static str>,
    #[serde(borrow)]
    interfaces: HashMap<&'static str, &'static str>,
    /// All annotations of an annotation, but for the JDK's.
    #[serde(borrow)]
    annotations: HashMap<&'static str, &'static str>,
    /// By how their names start: annotations that reach the class file, and those that do not.
    retained: &'static str,
    dropped: &'static str,
    /// Types with no constant that a compiler would inline.
    without_constants: &'static str,
}

pub static LIBRARY: LazyLock<Library> =
    LazyLock::new(|| serde_json::from_str(include_str!("library.json")).expect("library.json is valid"));

fn has(list: &str, name: &str) -> bool {
    list.split(' ').any(|listed| listed == name)
}

impl Library {
    pub fn declares(&self, package: &str, name: &str) -> bool {
        self.packages.get(package).is_some_and(|names| has(names, name))
    }

    /// Also whether it is an interface.
    pub fn supertypes(&self, name: &str) -> Option<(impl Iterator<Item = &'static str>, bool)> {
        let (listed, is_interface) =
            self.classes.get(name).map(|it| (it, false)).or_else(|| Some((self.interfaces.get(name)?, true)))?;
        Some((listed.split_whitespace(), is_interface))
    }

    pub fn annotations(&self, name: &str) -> Option<impl Iterator<Item = &'static str>> {
        let is_jdk = name.starts_with("java.lang.");
        Some(self.annotations.get(name).copied().or(is_jdk.then_some(""))?.split_whitespace())
    }

    pub fn retains(&self, annotation: &str) -> Truth {
        let starts = |list: &str| list.split(' ').any(|start| annotation.starts_with(start));
        if starts(self.dropped) { Truth::No } else { Truth::from(starts(self.retained)).max(Truth::Unknown) }
    }

    pub fn is_without_constants(&self, name: &str) -> bool {
        has(self.without_constants, name)
    }
}
