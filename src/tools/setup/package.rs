//! A project's base package.

use anyhow::{Result, bail};

use crate::source;
use crate::workspace::{Root, files, text};

/// Packages that hold the application class of a multi-module project, beside the layers and not above them.
const LAUNCHERS: [&str; 7] = ["bootstrap", "boot", "app", "infrastructure", "launcher", "config", "configuration"];

/// The package of the `@SpringBootApplication` class, or the one above it if that class sits in a layer of its own.
pub fn base_package(root: &Root) -> Result<String> {
    let sources = files::list(root, "", is_main_source)?;
    let mut found = Vec::new();
    for file in &sources {
        let Ok(Some(source)) = text::read(&root.dir.join(file)) else { continue };
        if source.lines().any(declares_application) {
            found.extend(source::facts(file, &source).ok().map(|facts| facts.package).filter(|p| !p.is_empty()));
        }
    }
    let mut bases: Vec<&str> = found.iter().map(|package| above_launcher(package, &sources)).collect();
    bases.sort_unstable();
    bases.dedup();
    match bases[..] {
        [only] => Ok(only.to_owned()),
        [] => bail!("no @SpringBootApplication class in a package was found: name the base package with --package"),
        _ => bail!("there are applications in {}: name the base package with --package", bases.join(", ")),
    }
}

pub(super) fn is_main_source(file: &str) -> bool {
    let source_set = file.split('/').skip_while(|folder| *folder != "src").nth(1);
    let is_jvm = file.rsplit_once('.').is_some_and(|(_, extension)| matches!(extension, "java" | "kt"));
    is_jvm && source_set.is_none_or(|set| !set.to_lowercase().contains("test"))
}

pub(super) fn declares_application(line: &str) -> bool {
    let code = line.split("//").next().unwrap_or_default().trim_start();
    let mut annotations = code.split('@').skip(1).filter_map(|rest| rest.split(['(', ' ', '\t']).next());
    !code.starts_with(['*', '/'])
        && annotations.any(|name| name.rsplit('.').next() == Some("SpringBootApplication") && !code.contains("\"@"))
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
