//! `uninstall`: the registrations go, and the rules, the policy and everyone else's hooks stay.

use anyhow::{Context, Result};

use super::Plan;
use crate::claude::registration;
use crate::project::Project;
use crate::workspace::{LOCAL_SETTINGS_FILE, Root, SETTINGS_FILE, path};

/// Also gives a note on each hook of the person's that mentions archhook.
pub fn uninstall(root: &Root) -> Result<(Plan, Vec<String>)> {
    let mut left = Vec::new();
    let mut plan = Plan::new(root);
    let project = Project::new(root.clone());
    let folders = [""].into_iter().chain(project.services().iter().map(|(folder, _)| folder.as_str()));
    for file in folders.flat_map(|folder| [SETTINGS_FILE, LOCAL_SETTINGS_FILE].map(|name| path::join(folder, name))) {
        let file = file.as_str();
        let Some(settings) = plan.read(file)? else { continue };
        let rest = registration::unregister(&settings)
            .with_context(|| format!("{file} cannot be edited, so nothing was changed"))?;
        for line in registration::lookalikes(&rest) {
            left.push(format!("Left `{line}` in {file}: it is not a registration of archhook's."));
        }
        if rest != settings {
            // Removing a link would leave the registrations in the file that it leads to.
            let is_needless = rest.split_whitespace().collect::<String>() == "{}" && !root.dir.join(file).is_symlink();
            plan.set(file, (!is_needless).then_some(rest))?;
        }
    }
    Ok((plan, left))
}
