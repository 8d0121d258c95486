//! What the build says about the tests that state rules: their classpath, their settings and the tools' releases.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use super::archunit::Settings;
use crate::build::names;
use crate::source::compiled::{Read, Release};
use crate::source::split_at_sources;
use crate::workspace::path;

/// From here on, a rule that selects nothing fails.
const FAILS_ON_EMPTY: Release = (0, 23);
/// How far after a tool's name its version may stand.
const REACH: usize = 200;

pub struct Classpath {
    /// Root-relative folders: the test's module, its source set, and the modules that it needs.
    pub module: String,
    pub source_set: String,
    pub needed: Vec<String>,
}

pub struct Ground<'a> {
    read: Read<'a>,
    /// Each module's folder, with those of the modules that it needs.
    modules: Vec<(String, Vec<String>)>,
    /// The text of all build files.
    scripts: String,
    pub archunit: Release,
    /// Every file that was asked for, whether or not it exists.
    consulted: Mutex<BTreeSet<String>>,
}

impl<'a> Ground<'a> {
    pub fn new(read: Read<'a>, modules: Vec<(String, Vec<String>)>, scripts: &[String]) -> Self {
        let consulted = Mutex::new(scripts.iter().cloned().collect());
        let scripts = scripts.iter().filter_map(|file| read(file)).collect::<Vec<_>>().join("\n").to_lowercase();
        let archunit = release(&scripts, "archunit").unwrap_or((1, 0));
        Self { read, modules, scripts, archunit, consulted }
    }

    pub fn read(&self, file: &str) -> Option<String> {
        self.consulted.lock().unwrap_or_else(PoisonError::into_inner).insert(file.to_owned());
        (self.read)(file)
    }

    pub fn consulted(&self) -> Vec<String> {
        self.consulted.lock().unwrap_or_else(PoisonError::into_inner).iter().cloned().collect()
    }

    pub fn names(&self, word: &str) -> bool {
        self.scripts.contains(word)
    }

    pub fn release_of(&self, tool: &str) -> Option<Release> {
        release(&self.scripts, tool)
    }

    /// Whether the build picks up the test class in `file`.
    pub fn runs(&self, file: &str) -> bool {
        let name = names::of_file(file);
        names::is_usual(name) || names::is_integration(name) || !self.names("<project") || self.names("<include>")
    }

    pub fn classpath_of(&self, file: &str) -> Classpath {
        let (module, inside) = split_at_sources(file);
        let source_set = path::join(module, &inside.split('/').take(2).collect::<Vec<_>>().join("/"));
        let module = module.to_owned();
        let needed = self.modules.iter().find(|(folder, _)| *folder == module).map(|(_, needed)| needed.clone());
        Classpath { module, source_set, needed: needed.unwrap_or_default() }
    }

    pub fn settings_of(&self, test: &str) -> Settings {
        let Classpath { module, source_set, .. } = self.classpath_of(test);
        let folders = [source_set, path::join(&module, "src/main")];
        let resource = |name: &str| folders.iter().find_map(|folder| self.read(&format!("{folder}/resources/{name}")));
        // A system property of the build may override the file.
        Settings::read(&module, resource, self.archunit >= FAILS_ON_EMPTY && !self.names("failonemptyshould"))
    }

    pub fn has_field_defaults(&self) -> bool {
        let folders = self.modules.iter().map(|(folder, _)| folder.as_str()).chain([""]);
        folders
            .filter_map(|folder| self.read(&path::join(folder, "lombok.config")))
            .any(|it| it.to_lowercase().contains("fielddefaults"))
    }
}

/// The lowest version that stands on a line with the name of `tool`, or in a POM's element for it.
fn release(scripts: &str, tool: &str) -> Option<Release> {
    let after = |(at, _): (usize, &str)| {
        let rest = &scripts[at..scripts.floor_char_boundary(at + REACH)];
        let line = rest.lines().next()?;
        let near = if line.contains("</artifactid>") { rest.split("</dependency>").next()? } else { line };
        near.split(|letter: char| !letter.is_ascii_digit() && letter != '.').find_map(|number| {
            let mut parts = number.split('.').map(str::parse);
            Some((parts.next()?.ok()?, parts.next()?.ok()?))
        })
    };
    scripts.match_indices(tool).filter_map(after).min()
}

#[cfg(test)]
mod tests {
    use super::release;

    #[test]
    fn a_release_is_read_from_a_pom_a_script_or_a_catalog() {
        for script in [
            "<artifactid>archunit-junit5</artifactid>\n<version>1.4.2</version></dependency><version>0.1</version>",
            "<archunit.version>1.4.2</archunit.version>\n<artifactid>archunit</artifactid></dependency><version>0.1</version>",
            "testimplementation 'com.tngtech.archunit:archunit-junit5:1.4.2'\nx = 0.1",
            "archunit = \"1.4.2\"",
        ] {
            assert_eq!(release(script, "archunit"), Some((1, 4)), "{script}");
        }
    }
}
