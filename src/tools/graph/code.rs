//! The main sources of a project, read once.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::Progress;
use super::kinds::{self, Class, Kind};
use crate::checks::boundaries;
use crate::checks::boundaries::scan;
use crate::source::{self, Facts, packages};
use crate::workspace::Root;

/// Build logic, in which no architecture is looked for.
const TOOLING: [&str; 3] = ["buildSrc/", "build-logic/", ".mvn/"];
const MYBATIS: [&str; 4] = ["org.apache.ibatis", "org.mybatis", "com.baomidou.mybatisplus", "tk.mybatis"];

/// What the files of a package are called beside the packages below it.
pub const TOP: &str = "(top)";

pub struct Code {
    pub files: Vec<File>,
    pub packages: BTreeSet<String>,
    /// What the packages of each owner have in common; usually one.
    pub bases: Vec<String>,
}

pub struct File {
    pub path: String,
    pub facts: Facts,
    pub class: Class,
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
            let parts = scan::read(root, path, |text| {
                let facts = source::facts(path, text)?;
                Ok((kinds::read(path, text, &facts), facts))
            });
            progress(done.fetch_add(1, Ordering::Relaxed) + 1, sources.len());
            let (class, facts) = parts.ok()??;
            (!facts.package.is_empty()).then(|| File { path: (*path).clone(), facts, class })
        };
        let files: Vec<File> = sources.par_iter().filter_map(read).collect();
        let packages: BTreeSet<String> = files.iter().map(|file| file.facts.package.clone()).collect();
        let bases = packages::bases(&packages.iter().map(String::as_str).collect::<Vec<_>>());
        let mut code = Self { files, packages, bases };
        code.find_plain_mappers();
        code
    }

    /// A MyBatis mapper whose statements are in XML may have no mark at all.
    fn find_plain_mappers(&mut self) {
        if !MYBATIS.iter().any(|package| self.refers_to(package)) {
            return;
        }
        for file in self.files.iter_mut().filter(|file| file.class.is_interface && file.name().ends_with("Mapper")) {
            if !file.refers_to("org.mapstruct") {
                file.class.kind = Some(Kind::Repository);
            }
        }
    }

    pub fn within<'a>(&'a self, package: &'a str) -> impl Iterator<Item = &'a File> {
        self.files.iter().filter(move |file| packages::is_within(&file.facts.package, package))
    }

    pub fn base_of(&self, package: &str) -> Option<&str> {
        self.bases.iter().map(String::as_str).find(|base| packages::is_within(package, base))
    }

    /// The package that holds `package`, at most `depth` segments below its base.
    pub fn at_depth<'a>(&'a self, package: &'a str, depth: usize) -> &'a str {
        let base = self.base_of(package).unwrap_or(package);
        packages::with_parents(package).filter(|step| step.len() > base.len()).take(depth).last().unwrap_or(base)
    }

    /// Without the base package, if there is only one.
    pub fn short_name<'a>(&self, package: &'a str) -> &'a str {
        match &self.bases[..] {
            [base] if base == package => TOP,
            [base] => package.strip_prefix(base.as_str()).and_then(|rest| rest.strip_prefix('.')).unwrap_or(package),
            _ => package,
        }
    }

    /// The packages directly below `parent`, whether or not they hold files themselves.
    pub fn children(&self, parent: &str) -> BTreeSet<&str> {
        self.packages.iter().filter_map(|package| packages::child_toward(package, parent)).collect()
    }

    pub fn refers_to(&self, package: &str) -> bool {
        self.files.iter().any(|file| file.refers_to(package))
    }
}

impl File {
    /// Of its first type; empty without one.
    pub fn name(&self) -> &str {
        self.facts.types.first().map_or("", String::as_str)
    }

    pub fn is(&self, kind: Kind) -> bool {
        self.class.kind == Some(kind)
    }

    pub fn is_controller(&self) -> bool {
        self.is(Kind::Controller)
    }

    pub fn refers_to(&self, package: &str) -> bool {
        self.facts.references.iter().any(|reference| packages::is_within(&reference.package, package))
    }

    pub fn module(&self) -> &str {
        module_of(&self.path).unwrap_or_default()
    }
}

/// The folder of the build module whose main sources hold `path`; empty for the root.
fn module_of(path: &str) -> Option<&str> {
    if path.starts_with("src/main/") { Some("") } else { path.split_once("/src/main/").map(|(module, _)| module) }
}
