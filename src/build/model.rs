//! The modules of a build, and which of them a change can affect. Paths start at the build's folder.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::workspace::path;

#[derive(Debug, Default)]
pub struct Model {
    /// The root comes first.
    pub modules: Vec<Module>,
    /// Folders that feed the build as a whole, such as Gradle's included builds.
    pub shared_folders: Vec<String>,
    /// Some module or dependency may be missing, so no part of the build can be left out.
    pub is_partial: bool,
    /// Some module needs another's archive, not just its classes.
    pub needs_packaging: bool,
}

#[derive(Debug, Default)]
pub struct Module {
    pub folder: String,
    /// What the tool calls it: a path for Maven's `-pl`, or Gradle's `:a:b`.
    pub name: String,
    /// Its own build files.
    pub scripts: Vec<String>,
    /// Source and resource folders that its build file names.
    pub inputs: Vec<String>,
    /// Indexes into the modules.
    pub needs: BTreeSet<usize>,
    pub presence: Presence,
}

#[derive(Debug, Default, Clone, PartialEq, Eq)]
pub enum Presence {
    #[default]
    Built,
    /// Only this Maven profile lists it, and nothing that we can see activates that.
    InProfile(String),
    /// A Gradle project without sources, which may have no tasks.
    Container,
}

/// How much of a build is to run.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    Whole,
    /// By name. Never empty.
    Modules(BTreeSet<String>),
}

impl Scope {
    pub fn covers(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Whole, _) => true,
            (Self::Modules(_), Self::Whole) => false,
            (Self::Modules(own), Self::Modules(others)) => own.is_superset(others),
        }
    }
}

impl Model {
    /// The innermost module whose folder holds `file`.
    pub fn holder(&self, file: &str) -> Option<usize> {
        let holders = self.modules.iter().enumerate().filter(|(_, module)| path::is_within(file, &module.folder));
        holders.max_by_key(|(_, module)| module.folder.len()).map(|(index, _)| index)
    }

    pub fn with_dependents(&self, mut chosen: BTreeSet<usize>) -> BTreeSet<usize> {
        let mut open: Vec<usize> = chosen.iter().copied().collect();
        while let Some(changed) = open.pop() {
            let dependents = self.modules.iter().enumerate().filter(|(_, module)| module.needs.contains(&changed));
            open.extend(dependents.map(|(index, _)| index).filter(|index| chosen.insert(*index)));
        }
        chosen
    }

    /// `module`, and all that it needs.
    pub fn with_needs(&self, module: usize) -> BTreeSet<usize> {
        let mut open: Vec<usize> = if self.is_partial { (0..self.modules.len()).collect() } else { vec![module] };
        let mut found = BTreeSet::new();
        while let Some(next) = open.pop() {
            if found.insert(next) {
                open.extend(&self.modules[next].needs);
            }
        }
        found
    }

    /// Whether one of `chosen` may need the archive of another module.
    pub fn packages(&self, chosen: &BTreeSet<usize>) -> bool {
        self.needs_packaging && chosen.iter().any(|at| self.with_needs(*at).len() > 1)
    }

    /// The least that builds every one of `chosen`.
    pub fn scope(&self, chosen: &BTreeSet<usize>) -> Scope {
        // Maven's `-am` knows nothing of a processor path.
        let needed = chosen.iter().filter(|_| self.needs_packaging).flat_map(|at| self.with_needs(*at));
        let chosen: BTreeSet<usize> = needed.chain(chosen.iter().copied()).collect();
        let built = || self.modules.iter().enumerate().filter(|(_, module)| module.presence == Presence::Built);
        let names: BTreeSet<String> =
            built().filter(|(index, _)| chosen.contains(index)).map(|(_, module)| module.name.clone()).collect();
        if self.is_partial || names.is_empty() || names.len() == built().count() {
            Scope::Whole
        } else {
            Scope::Modules(names)
        }
    }
}

/// `path`, which a build file in `folder` names, without `.` and `..`. It starts with `..` if it leaves the build.
pub fn resolve(folder: &str, path: &str) -> String {
    let mut segments = Vec::new();
    for segment in folder.split('/').chain(path.trim().split(['/', '\\'])) {
        match segment {
            "" | "." => {}
            ".." if segments.last().is_some_and(|last| *last != "..") => drop(segments.pop()),
            _ => segments.push(segment),
        }
    }
    segments.join("/")
}

/// The folder and the name of `file`.
pub fn split(file: &str) -> (&str, &str) {
    file.rsplit_once('/').unwrap_or(("", file))
}
