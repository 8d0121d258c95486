//! What the rest of the project says. It is asked only once a file is suspected.

use std::collections::HashMap;
use std::sync::OnceLock;

use super::vocabulary::{Names, WORDS};
use crate::build;
use crate::build::removed::Catalog;
use crate::project::Project;
use crate::source::index::is_indexed;
use crate::source::{split_at_sources, spring, tokens};
use crate::workspace::{path, text};

/// The sources that may hold a word.
pub type Finder<'a> = &'a (dyn Fn(&str) -> Vec<String> + Sync);

pub struct Surroundings<'a> {
    pub project: &'a Project,
    finder: Finder<'a>,
    /// By root-relative path: what is about to be on the disk. `None` is a file that goes.
    pending: HashMap<&'a str, Option<&'a str>>,
    build_files: OnceLock<String>,
    pub catalog: Catalog,
}

pub fn is_main_source(file: &str) -> bool {
    is_indexed(file) && !build::is_test(file)
}

impl<'a> Surroundings<'a> {
    pub fn new(project: &'a Project, finder: Finder<'a>, pending: HashMap<&'a str, Option<&'a str>>) -> Self {
        Self { project, finder, pending, build_files: OnceLock::new(), catalog: Catalog::default() }
    }

    pub fn read(&self, file: &str) -> Option<String> {
        let on_disk = || text::read(&self.project.root.dir.join(file)).ok()?;
        self.pending.get(file).map_or_else(on_disk, |text| text.map(str::to_owned))
    }

    /// The main sources that have `word` in their code, and not just in an import or a comment.
    pub fn saying(&self, word: &str) -> impl Iterator<Item = String> {
        let mut files = (self.finder)(word);
        files.retain(|file| !self.pending.contains_key(file.as_str()));
        files.extend(self.pending.keys().map(|file| (*file).to_owned()));
        files
            .into_iter()
            .filter(move |file| is_main_source(file) && says(file, &self.read(file).unwrap_or_default(), word))
    }

    pub fn is_said(&self, words: Names) -> bool {
        words.iter().any(|word| self.saying(word).next().is_some())
    }

    pub fn is_in_build(&self, names: Names) -> bool {
        let read = || build::layout(&self.project.root).scripts.iter().filter_map(|file| self.read(file)).collect();
        names.iter().any(|name| self.build_files.get_or_init(read).contains(name))
    }

    pub fn has_weaving(&self, file: &str) -> bool {
        let in_xml = |name: &String| {
            path::is_within(name, &resources(file))
                && (name.ends_with("/aop.xml") || self.read(name).is_some_and(|xml| xml.contains("\"aspectj\"")))
        };
        self.is_in_build(WORDS.weaving_plugins)
            || self.is_said(WORDS.weaving)
            || self.xml_beside(file).iter().any(in_xml)
    }

    /// Spring may still be configured in these.
    pub fn xml_beside(&self, file: &str) -> Vec<String> {
        self.resources_beside(file, |name| name.rsplit('.').next() == Some("xml"))
    }

    /// The names that the configuration files of `file`'s module set.
    pub fn properties_beside(&self, file: &str) -> Vec<String> {
        let files = self.resources_beside(file, spring::is_configuration);
        let documents = files.iter().filter_map(|name| spring::parse(name, &self.read(name)?).ok()).flatten();
        documents.flat_map(|document| document.properties).map(|property| spring::canonical(&property.name)).collect()
    }

    fn resources_beside(&self, file: &str, is_wanted: fn(&str) -> bool) -> Vec<String> {
        let root = &self.project.root;
        let found = walkdir::WalkDir::new(root.dir.join(resources(file))).max_depth(3).into_iter().flatten();
        found.filter_map(|entry| root.relative(entry.path())).filter(|name| is_wanted(name)).collect()
    }

    /// The path and the text of the type `full`, if it lies in its usual place in the same sources as `file`, whose package is given.
    pub fn source_of(&self, file: &str, package: &str, full: &str) -> Option<(String, String)> {
        let top = file.rsplit_once('/')?.0.strip_suffix(&package.replace('.', "/"))?;
        let files = ["java", "kt"].map(|extension| format!("{top}{}.{extension}", full.replace('.', "/")));
        files.into_iter().find_map(|file| self.read(&file).map(|text| (file, text)))
    }
}

fn resources(file: &str) -> String {
    path::join(split_at_sources(file).0.trim_end_matches('/'), "src/main/resources")
}

pub fn says(file: &str, text: &str, word: &str) -> bool {
    let code = || text.lines().filter(|line| !line.trim_start().starts_with("import ")).collect::<Vec<_>>().join("\n");
    text.contains(word) && tokens(file, &code()).contains(&word)
}
