//! The services of a monorepo. Claude Code loads hooks only from the folder where it starts, so each needs them.

use std::collections::BTreeSet;

use anyhow::Result;
use rayon::prelude::*;

use super::application;
use super::package::is_main_source;
use crate::build::{self, Build};
use crate::policy::Policy;
use crate::workspace::{Root, files, path};

/// A build below one of these is a sample or a dependency.
const NO_SERVICES_IN: [&str; 11] = [
    "test",
    "tests",
    "it",
    "testdata",
    "fixtures",
    "resources",
    "examples",
    "samples",
    "templates",
    "target",
    "node_modules",
];

/// By root-relative paths.
#[derive(Default)]
pub struct Found {
    /// The services that are builds of their own.
    pub builds: Vec<String>,
    /// Those that are modules of the build at the root.
    pub modules: Vec<String>,
    pub has_top_build: bool,
    /// The main sources of all.
    pub sources: Vec<String>,
}

impl Found {
    pub fn folders(&self) -> impl Iterator<Item = &String> {
        self.builds.iter().chain(&self.modules)
    }
}

pub fn find(root: &Root) -> Result<Found> {
    let listed = files::list(root, "", |file| is_main_source(file) || build_folder(file).is_some())?;
    let (sources, build_files): (Vec<_>, Vec<_>) = listed.into_iter().partition(|file| is_main_source(file));
    let has_application = |folder: &str| {
        let inside = sources.par_iter().filter(|file| path::is_within(file, folder));
        inside.any(|file| application::read(root, file).is_some())
    };

    let policy = Policy::default();
    let obvious = Build::all(root, &policy);
    let has_top_build = obvious.iter().any(|build| build.folder.is_empty());
    let candidates: BTreeSet<&str> = build_files.iter().filter_map(|file| build_folder(file)).collect();
    // Where a build is not looked for as a matter of course, it takes an application to make it a service.
    let is_service = |folder: &String| match obvious.iter().find(|build| build.folder == *folder) {
        Some(_) => !folder.is_empty() && sources.iter().any(|file| path::is_within(file, folder)),
        None => has_application(folder),
    };
    let builds = Build::all_with(root, &policy, candidates).into_iter().map(|build| build.folder);
    let builds = builds.filter(is_service).collect();

    let modules = if has_top_build { build::layout(root).modules } else { Vec::new() };
    let mut modules: Vec<String> = modules.into_iter().map(|(folder, _)| folder).collect();
    modules.retain(|folder| !folder.is_empty() && !folder.starts_with(".."));
    let applications: Vec<String> =
        modules.iter().filter(|it| has_application(&format!("{it}/src"))).cloned().collect();
    // The one application of a build is its launcher, where nobody starts to work.
    let is_one_of_many = |folder: &String| applications.len() > 1 && applications.contains(folder);
    modules.retain(|folder| is_one_of_many(folder) || Root::at(&root.dir.join(folder)).is_set_up());
    Ok(Found { builds, modules, has_top_build, sources })
}

/// The folder of the root-relative `file`, if that is a build file where a service may be.
fn build_folder(file: &str) -> Option<&str> {
    let (folder, name) = file.rsplit_once('/')?;
    let is_aside = |part: &str| part.starts_with('.') || NO_SERVICES_IN.contains(&part);
    (Build::is_root_file(name) && !folder.split('/').any(is_aside)).then_some(folder)
}
