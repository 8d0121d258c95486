//! A project's base package.

use anyhow::{Result, bail};

use super::application;
use crate::source;
use crate::workspace::{Root, files};

/// Packages that hold the application class of a multi-module project, beside the layers and not above them.
const LAUNCHERS: [&str; 7] = ["bootstrap", "boot", "app", "infrastructure", "launcher", "config", "configuration"];

/// The package of the application class, or the one above it if that class sits in a layer of its own.
pub fn base_package(root: &Root) -> Result<String> {
    base_package_of(root, &files::list(root, "", is_main_source)?)
}

pub(super) fn base_package_of(root: &Root, sources: &[String]) -> Result<String> {
    let mut applications: Vec<_> = sources.iter().filter_map(|it| Some((it, application::read(root, it)?))).collect();
    // Beside a usual application class, one that is put together by hand is a tool.
    let is_usual = |(_, source): &(&String, String)| source.contains(application::ANNOTATION);
    if applications.iter().any(is_usual) {
        applications.retain(is_usual);
    }
    let packages = applications.iter().filter_map(|(file, source)| source::facts(file, source).ok());
    let found: Vec<String> = packages.map(|facts| facts.package).filter(|package| !package.is_empty()).collect();
    let mut bases: Vec<&str> = found.iter().map(|package| above_launcher(package, sources)).collect();
    bases.sort_unstable();
    bases.dedup();
    match bases[..] {
        [only] => Ok(only.to_owned()),
        [] => bail!("no @SpringBootApplication class in a package was found: name the base package with --package"),
        _ => bail!("there are applications in {}: name the base package with --package", bases.join(", ")),
    }
}

pub(super) fn is_main_source(file: &str) -> bool {
    // A build may itself lie in a folder called `src`.
    let folders = file.split('/');
    let sets = folders.clone().zip(folders.skip(1)).filter(|(parent, _)| *parent == "src").map(|(_, set)| set);
    let is_jvm = file.rsplit_once('.').is_some_and(|(_, extension)| matches!(extension, "java" | "kt"));
    is_jvm && !sets.take_while(|set| *set != "main").any(|set| set.to_lowercase().contains("test"))
}

fn above_launcher<'a>(package: &'a str, sources: &[String]) -> &'a str {
    let Some((parent, _)) = package.rsplit_once('.').filter(|(_, last)| LAUNCHERS.contains(last)) else {
        return package;
    };
    let count_below = |package: &str| {
        let folder = format!("/{}/", package.replace('.', "/"));
        sources.iter().filter(|file| file.contains(&folder)).count()
    };
    // `com.acme.app` is the base itself if nothing lies beside it.
    if count_below(parent) > count_below(package) { parent } else { package }
}
