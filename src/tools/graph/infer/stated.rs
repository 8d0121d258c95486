//! What the team has said already: in architecture tests, with Spring Modulith, and in the build files.

use std::sync::LazyLock;

use rayon::prelude::*;
use serde::Deserialize;

use crate::build::{self, Declared};
use crate::checks::boundaries::{has_production_package, scan};
use crate::project::Project;
use crate::source;
use crate::tools::graph::code::Code;
use crate::tools::graph::layers::Library;
use crate::workspace::{Root, text};

const MODULITH: &str = "org.springframework.modulith";

static WORDS: LazyLock<Words> =
    LazyLock::new(|| serde_json::from_str(include_str!("stated.json")).expect("stated.json is read by the tests"));

#[derive(Deserialize)]
struct Words {
    test_libraries: Vec<String>,
    /// A test without any of these is about names or style, which no ban on an import contradicts.
    about_dependencies: Vec<String>,
}

pub struct Stated<'a> {
    root: &'a Root,
    pub uses_modulith: bool,
    /// The first test that says what may depend on what.
    pub architecture_test: Option<&'a str>,
    modules: Vec<Declared>,
}

/// What the text of a test mentions.
struct Test<'a> {
    file: &'a str,
    states_rules: bool,
    is_about_dependencies: bool,
    uses_modulith: bool,
}

fn tests<'a>(root: &Root, files: &'a [String]) -> Vec<Test<'a>> {
    let read = |file: &'a String| {
        let test = scan::read(root, file, |text| {
            let holds = |word: &str| memchr::memmem::find(text.as_bytes(), word.as_bytes()).is_some();
            let holds_any = |words: &[String]| words.iter().any(|word| holds(word));
            let (uses_library, uses_modulith) = (holds_any(&WORDS.test_libraries), holds(MODULITH));
            let is_about_dependencies = uses_library && holds_any(&WORDS.about_dependencies);
            let verifies_modules = uses_modulith && holds("ApplicationModules") && holds(".verify()");
            Ok(Test { file, states_rules: uses_library || verifies_modules, is_about_dependencies, uses_modulith })
        });
        test.ok()?
    };
    let is_test = |file: &&String| source::is_source(file) && !has_production_package(file);
    files.par_iter().filter(is_test).filter_map(read).collect()
}

/// The tests among `files` that state rules, by what they hold.
pub fn architecture_tests(root: &Root, files: &[String]) -> Vec<String> {
    let stating = tests(root, files).into_iter().filter(|test| test.states_rules);
    stating.map(|test| test.file.to_owned()).collect()
}

impl<'a> Stated<'a> {
    pub fn read(root: &'a Root, files: &'a [String], code: &Code) -> Self {
        let (project, tests) = (Project::new(root.clone()), tests(root, files));
        Self {
            root,
            uses_modulith: tests.iter().any(|test| test.uses_modulith)
                || code.refers_to(MODULITH)
                || build::declares_dependency(&project, &["spring-modulith"]),
            architecture_test: tests.iter().find(|test| test.is_about_dependencies).map(|test| test.file),
            modules: build::declared_modules(&project),
        }
    }

    fn module(&self, folder: &str) -> Option<&Declared> {
        self.modules.iter().find(|module| module.folder == folder)
    }

    /// Both are the folders of build modules.
    pub fn declares(&self, user: &str, used: &str) -> bool {
        user != used && self.module(user).is_some_and(|module| module.needs.iter().any(|needed| needed == used))
    }

    /// Whether the module's own build file asks for `library`, and not just for its tests.
    pub fn declares_library(&self, user: &str, library: &Library) -> bool {
        let asks_for_it = |line: &str| {
            // A version catalog spells `spring-context` as `libs.spring.context`.
            let line = line.trim_start().to_lowercase().replace('.', "-");
            let is_other = line.contains("test") || line.contains("-parent") || line.starts_with("//");
            !is_other && library.artifacts.iter().any(|artifact| line.contains(artifact))
        };
        let scripts = self.module(user).into_iter().flat_map(|module| &module.scripts);
        scripts.filter_map(|file| text::read(&self.root.dir.join(file)).ok()?).any(|it| it.lines().any(asks_for_it))
    }
}
