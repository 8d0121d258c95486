//! The main sources of a project, read once.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::Progress;
use super::annotations::{self, Annotation};
use crate::checks::boundaries;
use crate::checks::boundaries::scan;
use crate::source::{self, Facts, packages};
use crate::workspace::Root;

/// Build logic, in which no architecture is looked for.
const TOOLING: [&str; 3] = ["buildSrc/", "build-logic/", ".mvn/"];
const CONTROLLER_MARKS: [&str; 3] = [
    "org.springframework.stereotype.Controller",
    "org.springframework.web.bind.annotation.RestController",
    "jakarta.ws.rs.Path",
];

pub struct Code {
    pub files: Vec<File>,
    pub packages: BTreeSet<String>,
    /// What the packages of each owner have in common; usually one.
    pub bases: Vec<String>,
}

pub struct File {
    pub path: String,
    pub facts: Facts,
    /// Those of Spring Modulith, and `@SpringBootApplication`.
    pub annotations: Vec<Annotation>,
}

impl Code {
    /// A file that cannot be read is left out here; `check` reports it.
    pub fn read(root: &Root, files: &[String], progress: Progress) -> Self {
        let is_tooling = |file: &str| TOOLING.iter().any(|folder| file.starts_with(folder));
        let mut sources: Vec<_> =
            files.iter().filter(|file| boundaries::has_production_package(file) && !is_tooling(file)).collect();
        if sources.iter().any(|file| module_of(file).is_some()) {
            sources.retain(|file| module_of(file).is_some());
        }
        let done = AtomicUsize::new(0);
        let read = |path: &&String| {
            let parts = scan::read(root, path, |text| Ok((source::facts(path, text)?, annotations::read(path, text))));
            progress(done.fetch_add(1, Ordering::Relaxed) + 1, sources.len());
            let (facts, annotations) = parts.ok()??;
            (!facts.package.is_empty()).then(|| File { path: (*path).clone(), facts, annotations })
        };
        let files: Vec<File> = sources.par_iter().filter_map(read).collect();
        let packages: BTreeSet<String> = files.iter().map(|file| file.facts.package.clone()).collect();
        let bases = packages::bases(&packages.iter().map(String::as_str).collect::<Vec<_>>());
        Self { files, packages, bases }
    }

    pub fn within<'a>(&'a self, package: &'a str) -> impl Iterator<Item = &'a File> {
        self.files.iter().filter(move |file| packages::is_within(&file.facts.package, package))
    }

    pub fn base_of(&self, package: &str) -> Option<&str> {
        self.bases.iter().map(String::as_str).find(|base| packages::is_within(package, base))
    }

    /// The packages directly below `parent`, whether or not they hold files themselves.
    pub fn children(&self, parent: &str) -> BTreeSet<&str> {
        self.packages.iter().filter_map(|package| packages::child_toward(package, parent)).collect()
    }

    pub fn refers_to(&self, package: &str) -> bool {
        let mut references = self.files.iter().flat_map(|file| &file.facts.references);
        references.any(|reference| packages::is_within(&reference.package, package))
    }
}

impl File {
    pub fn is_controller(&self) -> bool {
        self.facts.types.iter().any(|name| name.ends_with("Controller"))
            || self.facts.references.iter().any(|reference| CONTROLLER_MARKS.contains(&reference.name.as_str()))
    }

    pub fn annotation(&self, name: &str) -> Option<&Annotation> {
        self.annotations.iter().find(|annotation| annotation.name == name)
    }
}

/// The folder of the build module whose main sources hold `path`; empty for the root.
pub fn module_of(path: &str) -> Option<&str> {
    if path.starts_with("src/main/") { Some("") } else { path.split_once("/src/main/").map(|(module, _)| module) }
}
