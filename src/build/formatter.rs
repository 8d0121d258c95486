//! Runs the build's own formatter on some files, and on no others.

use std::collections::BTreeSet;
use std::fs;

use anyhow::Result;

use super::Tool;
use super::facts::Facts;
use super::model::Presence;
use super::runner::{Budget, Job, Ran, Runner};
use super::selection::{is_output, is_source};
use super::signs::SIGNS;
use super::tool::Build;
use crate::report::words;
use crate::workspace::{files, store};

/// So that the list fits on a command line.
const FILES_AT_ONCE: usize = if cfg!(windows) { 30 } else { 400 };
const MOST_NAMES: usize = 5;

#[derive(Clone, Copy)]
pub enum Formatter {
    Spotless,
    SpringJavaFormat,
}

/// One formatting of some root-relative files.
pub struct Formatting<'a> {
    runner: &'a Runner<'a>,
    budget: Budget,
    pub has_failed: bool,
    pub for_person: Vec<String>,
}

impl Formatter {
    pub fn of(build: &Build<'_>) -> Option<Self> {
        let facts = Facts::of(build);
        if facts.has_plugin("spotless") {
            return Some(Self::Spotless);
        }
        facts.has_plugin("javaformat").then_some(Self::SpringJavaFormat)
    }

    pub fn run<'a>(self, runner: &'a Runner<'a>, files: &[String], budget: Budget) -> Result<Formatting<'a>> {
        let mut formatting = Formatting { runner, budget, has_failed: false, for_person: Vec::new() };
        for some in files.chunks(FILES_AT_ONCE) {
            match (self, runner.build.tool) {
                (Self::Spotless, Tool::Maven) => formatting.maven("spotless:apply", "spotlessFiles", some, as_regex)?,
                (Self::SpringJavaFormat, Tool::Maven) => {
                    formatting.maven("spring-javaformat:apply", "spring-javaformat.includes", some, in_package)?;
                }
                (Self::Spotless, Tool::Gradle) => formatting.gradle_spotless(some)?,
                (Self::SpringJavaFormat, Tool::Gradle) => formatting.gradle_javaformat(some, files)?,
            }
            if formatting.has_failed {
                break;
            }
        }
        Ok(formatting)
    }
}

impl Formatting<'_> {
    fn maven(&mut self, goal: &str, property: &str, files: &[String], pattern: fn(&str) -> String) -> Result<()> {
        let patterns: Vec<String> = files.iter().map(|file| pattern(file)).collect();
        let Some(modules) = self.maven_modules(goal, files) else { return Ok(()) };
        self.launch([modules, vec![goal.into(), format!("-D{property}={}", patterns.join(","))]].concat()).map(drop)
    }

    /// Maven looks for the plugin of a `goal` in the first module alone. `None` if no module of `files` has it.
    fn maven_modules(&self, goal: &str, files: &[String]) -> Option<Vec<String>> {
        let build = self.runner.build;
        let (Facts::Maven(reactor), model) = (Facts::of(build), build.model()) else { return None };
        let has_plugin = |at: &usize| reactor.has_plugin(&reactor.members[*at], goal.split(':').next().unwrap_or(goal));
        if has_plugin(&0) {
            return Some(Vec::new());
        }
        let holders = files.iter().filter_map(|file| model.holder(build.own(file)?)).filter(has_plugin);
        let built = holders.map(|at| &model.modules[at]).filter(|module| module.presence == Presence::Built);
        let names: BTreeSet<&str> = built.map(|module| module.name.as_str()).collect();
        (!names.is_empty()).then(|| vec!["-pl".into(), Vec::from_iter(names).join(",")])
    }

    fn gradle_spotless(&mut self, files: &[String]) -> Result<()> {
        let ran = self.launch(vec!["spotlessApply".into(), format!("-PspotlessIdeHook={}", self.paths(files, ","))])?;
        if files.len() == 1 || ran.log.shows(&SIGNS.spotless_answered) {
            return Ok(());
        }
        // Before 8.2, Spotless takes a list for the name of one file, and ends well without a word.
        for one in files.chunks(1) {
            if !self.has_failed {
                self.gradle_spotless(one)?;
            }
        }
        Ok(())
    }

    /// `all` are the files of this formatting, of which `files` are a part.
    fn gradle_javaformat(&mut self, files: &[String], all: &[String]) -> Result<()> {
        let script = self.runner.dir.join("javaformat.gradle");
        store::write(&script, include_bytes!("javaformat.gradle"))?;
        let others = self.sources_but(all);
        let ran = self.launch(vec![
            "format".into(),
            format!("--init-script={}", script.display()),
            format!("-ParchhookFiles={}", self.paths(files, if cfg!(windows) { ";" } else { ":" })),
            // A cached configuration would not run the script, which then could not say that it holds.
            "-Dorg.gradle.configuration-cache=false".into(),
        ])?;
        // Where the script held, any other change is somebody's save.
        if ran.log.shows(&SIGNS.format_restricted) { Ok(()) } else { self.undo_white_space(&others) }
    }

    /// The build's other sources, with their content. It is only ever held in memory.
    fn sources_but(&self, files: &[String]) -> Vec<(String, Vec<u8>)> {
        let Build { root, folder, .. } = self.runner.build;
        let spared: std::collections::HashSet<&str> = files.iter().map(String::as_str).collect();
        let is_other = |file: &str| is_source(file) && !is_output(file) && !spared.contains(file);
        let mut sources = Vec::new();
        for file in files::list(root, folder, is_other).unwrap_or_default() {
            if let Ok(content) = fs::read(root.dir.join(&file)) {
                sources.push((file, content));
            }
        }
        sources
    }

    /// Any change beyond white space may be a person's, and stays.
    fn undo_white_space(&mut self, sources: &[(String, Vec<u8>)]) -> Result<()> {
        let mut left = Vec::new();
        for (file, before) in sources {
            let path = self.runner.build.root.dir.join(file);
            match fs::read(&path) {
                Ok(now) if now == *before => {}
                Ok(now) if ink(&now).eq(ink(before)) => store::write(&path, before)?,
                _ => left.push(file),
            }
        }
        if !left.is_empty() {
            let names = words::lines(&left, MOST_NAMES);
            self.for_person.push(format!("archhook left these files, which changed while the formatter ran:\n{names}"));
        }
        Ok(())
    }

    fn paths(&self, files: &[String], separator: &str) -> String {
        let root = &self.runner.build.root.dir;
        let paths: Vec<String> = files.iter().map(|file| root.join(file).display().to_string()).collect();
        paths.join(separator)
    }

    fn launch(&mut self, arguments: Vec<String>) -> Result<Ran> {
        let build = self.runner.build;
        let ran = self.runner.run(&Job::new(build, "format", build.with_options(&[], arguments), self.budget))?;
        if !ran.outcome.is_green() || ran.log.shows(&SIGNS.spotless_gave_up) {
            self.has_failed = true;
            let log = ran.outcome.log.display();
            self.for_person.push(format!("archhook: the formatter did not finish. Its log: {log}"));
        }
        Ok(ran)
    }
}

fn as_regex(file: &str) -> String {
    format!(".*{}", regex_lite::escape(file).replace(['/', ','], "."))
}

fn in_package(file: &str) -> String {
    file.split_once("/java/").map_or(file, |(_, in_package)| in_package).into()
}

fn ink(content: &[u8]) -> impl Iterator<Item = &u8> {
    content.iter().filter(|byte| !byte.is_ascii_whitespace())
}
