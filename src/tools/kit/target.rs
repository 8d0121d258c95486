//! Whether a folder can take the kit, and what its base package is.

use anyhow::{Result, bail};

use super::stamp::{STAMP_FILE, Stamp};
use crate::build;
use crate::policy::Version;
use crate::project::Project;
use crate::tools::setup;
use crate::workspace::{POLICY_FILE, Root, env, files, path, text};

/// Spring Initializr's default.
pub const ASSUMED_PACKAGE: &str = "com.example.demo";

pub fn check_folder(root: &Root) -> Result<()> {
    if root.dir.exists() && !root.dir.is_dir() {
        bail!("{} is not a folder", root.dir.display());
    }
    if env::client_dir().is_some_and(|client| path::resolve(&client) == root.dir.join(".claude")) {
        bail!("{} holds your personal Claude Code settings: export into a project", root.dir.display());
    }
    Ok(())
}

/// The two kits share names and differ in their specs, so half of each would be neither.
pub fn check_not_nerviz(root: &Root, stamp: Option<&Stamp>) -> Result<()> {
    let builds_a_jar = text::read(&root.dir.join(POLICY_FILE))?.is_some_and(|policy| policy.contains("\"hook_build\""));
    if builds_a_jar || stamp.is_some_and(|stamp| stamp.format.is_none()) {
        bail!(
            "this project has Nerviz's guides, which keep working after `archhook init`. To replace them with \
             archhook's, first remove its skills, agents and rules, {POLICY_FILE} and {STAMP_FILE}"
        );
    }
    Ok(())
}

/// A build whose version cannot be read passes, with a warning.
pub fn check_spring_boot(project: &Project, floor: Version) -> Result<Option<String>> {
    let stated = build::spring_boot_version(project);
    match stated.as_deref().and_then(|stated| Some((stated, release(stated)?))) {
        Some((stated, version)) if version < floor => bail!(
            "the guides are written for Spring Boot {floor} or later, and this project has {stated}. \
             To take them all the same, set export.min_spring_boot in {POLICY_FILE}:\n  \
             {{\"export\": {{\"min_spring_boot\": \"{version}\"}}}}\n\
             `archhook init` sets up the checks alone, on any version."
        ),
        Some(_) => Ok(None),
        None => Ok(build::describe(project).map(|_| {
            format!("The build states no Spring Boot version that can be read. The guides are for {floor} or later.")
        })),
    }
}

/// The numbers of `4.0.0-M3` or `2.1.6.RELEASE`.
pub fn release(stated: &str) -> Option<Version> {
    let numbers = stated.split(['.', '-']).take_while(|part| part.parse::<u32>().is_ok()).take(3);
    Version::try_from(numbers.collect::<Vec<_>>().join(".")).ok()
}

/// `None` while there is no source file to tell it from.
pub fn base_package(root: &Root) -> Result<Option<String>> {
    if !has_sources(root)? {
        return Ok(None);
    }
    setup::base_package(root).map(Some)
}

pub fn has_sources(root: &Root) -> Result<bool> {
    let is_source = |file: &str| file.rsplit_once('.').is_some_and(|(_, ending)| matches!(ending, "java" | "kt"));
    Ok(root.dir.exists() && !files::list(root, "", |file| is_source(file) && !file.starts_with('.'))?.is_empty())
}
