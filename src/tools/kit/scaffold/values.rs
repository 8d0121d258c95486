//! What goes into the templates. Each answer is held to a few characters, so none needs quoting in any format.

use anyhow::{Result, ensure};
use serde::Deserialize;

use super::Answers;
use super::modules::Module;
use super::template::{Row, Values};
use crate::build::{self, Tool};
use crate::tools::kit::{embedded, target};
use crate::workspace::path;

#[derive(Deserialize)]
struct Defaults {
    spring_boot: String,
    spotless_maven: String,
    spotless_gradle: String,
    java_format: String,
    jacoco: String,
    /// The releases with long-term support, oldest first.
    java: [u32; 3],
    java_keywords: Vec<String>,
}

pub fn of(answers: &Answers<'_>, modules: &[Module]) -> Result<Values> {
    let defaults: Defaults = serde_json::from_str(include_str!("defaults.json"))?;
    let package = answers.package;
    let has_keyword = package.split('.').any(|part| defaults.java_keywords.iter().any(|keyword| keyword == part));
    ensure!(is_package(package) && !has_keyword, "`{package}` is not a package name such as com.acme.shop");
    let name = answers.name.or(package.rsplit('.').next()).unwrap_or(package);
    ensure!(is_name(name), "--name takes letters, digits, `-` and `_`, not `{name}`");

    let (spring_boot, floor) = (answers.spring_boot.unwrap_or(&defaults.spring_boot), embedded::spring_boot_floor()?);
    let is_whole = spring_boot.split('.').count() == 3 && spring_boot.split('.').all(is_name);
    let is_new_enough = target::release(spring_boot).is_some_and(|version| version >= floor);
    ensure!(is_whole && is_new_enough, "--spring-boot takes a version from {floor} on, not `{spring_boot}`");

    let [oldest, .., newest] = defaults.java;
    let installed = build::jdk_home().and_then(|home| build::jdk_release(&home));
    let fitting = || defaults.java.into_iter().rfind(|release| Some(*release) <= installed);
    let java = answers.java.or_else(fitting).unwrap_or(newest);
    ensure!(java >= oldest, "Spring Boot needs Java {oldest} or later, not {java}");

    if let Some(url) = answers.release {
        let is_plain = |rest: &str| rest.chars().all(|it| it.is_ascii_alphanumeric() || "/:._~%+-".contains(it));
        ensure!(
            url.strip_prefix("https://").is_some_and(is_plain),
            "--release takes a plain https URL, with no login or query"
        );
    }
    let release = answers.release.map_or("${{ vars.ARCHHOOK_RELEASE }}", |url| url.trim_end_matches('/'));

    let is_maven = answers.tool == Tool::Maven;
    let main = modules.iter().find(|module| module.has_main).map_or("", |module| &module.folder);
    let jar = path::join(main, if is_maven { "target/application.jar" } else { "build/libs/application.jar" });
    Ok(Values::default()
        .with("name", name)
        .with("package", package)
        .with("java", &java.to_string())
        .with("spring_boot", spring_boot)
        .with("spotless", if is_maven { &defaults.spotless_maven } else { &defaults.spotless_gradle })
        .with("java_format", &defaults.java_format)
        .with("jacoco", &defaults.jacoco)
        .with("release", release)
        .with("tool", answers.tool.id())
        .with("jar", &jar)
        .when("maven", is_maven)
        .when("gradle", !is_maven)
        .when("without_release", answers.release.is_none())
        .when("virtual_threads", java >= 21)
        .when("single_module", modules.len() == 1)
        .when("multi_module", modules.len() > 1)
        .each("modules", modules.iter().skip(1).map(|module| row(&module.folder))))
}

pub fn in_module(shared: &Values, module: &Module) -> Values {
    let is_top = module.folder.is_empty();
    let values = row(&module.folder).iter().fold(shared.clone(), |values, (name, value)| values.with(name, value));
    values
        .with("up", &"../".repeat(module.folder.split('/').count()))
        .when("top", is_top)
        .when("child", !is_top)
        .when("application", module.has_main)
        .when("has_build", is_top || module.has_main)
        .when("has_dependencies", !is_top || module.has_main)
        .each("needs", module.needs.iter().map(|folder| row(folder)))
}

fn row(folder: &str) -> Row {
    let last = folder.rsplit('/').next().unwrap_or(folder);
    vec![("folder", folder.into()), ("module", last.into()), ("project", format!(":{}", folder.replace('/', ":")))]
}

pub fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphanumeric())
        && text.chars().all(|letter| letter.is_ascii_alphanumeric() || matches!(letter, '-' | '_'))
}

pub fn is_package(text: &str) -> bool {
    text.split('.').all(|part| is_name(part) && !part.contains('-') && !part.starts_with(char::is_numeric))
}
