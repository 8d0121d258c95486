//! The services of a monorepo. Claude Code loads hooks only from the folder where it starts, so each needs them.

use anyhow::Result;

use super::package::{declares_application, is_main_source};
use crate::build::{self, Build};
use crate::policy::Policy;
use crate::workspace::{Root, files, path, text};

/// The root-relative folders of the builds below a root that has none, or else of the applications in one build.
pub struct Found {
    pub folders: Vec<String>,
    pub are_builds: bool,
}

pub fn find(root: &Root) -> Result<Found> {
    let builds: Vec<String> = Build::all(root, &Policy::default()).into_iter().map(|build| build.folder).collect();
    let are_builds = builds.iter().all(|folder| !folder.is_empty());
    let mut folders =
        if are_builds { builds } else { build::layout(root).modules.into_iter().map(|it| it.0).collect() };
    folders.retain(|folder| !folder.is_empty() && !folder.starts_with(".."));
    if folders.is_empty() {
        return Ok(Found { folders, are_builds });
    }
    let sources = files::list(root, "", is_main_source)?;
    if are_builds {
        folders.retain(|folder| sources.iter().any(|file| path::is_within(file, folder)));
    } else {
        let is_application = |file: &&String| {
            let may_be = file.rsplit('/').next().is_some_and(|name| ["App", "Main"].iter().any(|it| name.contains(it)));
            may_be
                && text::read(&root.dir.join(file))
                    .is_ok_and(|it| it.unwrap_or_default().lines().any(declares_application))
        };
        let applications: Vec<&String> = sources.iter().filter(is_application).collect();
        folders.retain(|folder| applications.iter().any(|file| path::is_within(file, &format!("{folder}/src"))));
        // The one application of a build is its launcher, where nobody starts to work.
        if folders.len() < 2 {
            folders.clear();
        }
    }
    Ok(Found { folders, are_builds })
}
