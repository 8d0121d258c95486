//! Which rules a project gets: its own, a blueprint's, or those that its code already obeys.

use anyhow::Result;

use super::package::{base_package_of, is_main_source};
use super::{Options, Setup};
use crate::checks::boundaries::{Rules, scan};
use crate::policy::Policy;
use crate::project::Project;
use crate::report::words;
use crate::tools::blueprint;
use crate::tools::graph;
use crate::workspace::{BASELINE_FILE, RULES_FILE, path, text};

/// The folders `apart` are about to get rules of their own.
pub fn choose(
    setup: &mut Setup,
    options: &Options,
    policy: &Policy,
    apart: &[&str],
    progress: &(dyn Fn(usize, usize) + Sync),
) -> Result<()> {
    let root = setup.plan.root.clone();
    let mut files = scan::own_files(&root)?;
    files.retain(|file| !apart.iter().any(|folder| path::is_within(file, folder)));
    let sources: Vec<String> = files.iter().filter(|file| is_main_source(file)).cloned().collect();
    let existing = text::read(&root.dir.join(RULES_FILE))?.filter(|text| !text.trim().is_empty());
    let has_rules = existing.as_ref().is_some_and(|text| !Rules::parse(text).is_ok_and(|rules| rules.is_empty()));
    let blueprint = options.blueprint.as_ref().map(|id| blueprint::find(&root, id)).transpose()?;
    let generated = match blueprint {
        Some(blueprint) if !has_rules => {
            let package = options.package.clone().map_or_else(|| base_package_of(&root, &sources), Ok)?;
            let generated = blueprint::rules(&blueprint, &package, &policy.boundary_map)?;
            setup.warnings.extend(generated.warnings);
            // A file without rules may still hold a person's comments.
            Some(generated.text + &existing.as_ref().map(|comments| format!("\n{comments}")).unwrap_or_default())
        }
        Some(blueprint) if existing.as_deref().and_then(blueprint::origin) != Some(&blueprint.id) => {
            setup.warnings.push(blueprint_not_applied(&blueprint.id));
            None
        }
        _ => None,
    };
    let adoption = graph::adopt(&root, &files, generated.as_deref().or(existing.as_deref()), progress)?;
    setup.summary = adoption.summary;
    let project = Project::new(root.clone());
    let counts = project.stated(&[])?.and_then(|(_, stated)| stated.counts());
    setup
        .notes
        .extend(counts.map(|counts| format!("{counts}, as your code states them. To list them: archhook rules")));
    if generated.is_none() && existing.is_some() {
        // Nor does the baseline grow: running `init` again must not accept new violations.
        setup.notes.push(format!("Kept {RULES_FILE} as it is."));
        return Ok(());
    }
    if generated.is_some() && selects_nothing(setup, &sources, &adoption.rules) {
        let check = "Compare them with your packages and modules, or infer rules with a bare `archhook init`";
        setup.warnings.push(format!("The blueprint's rules select none of the project's files yet. {check}."));
    }
    let baseline = graph::baseline(&project, files, &adoption.rules)?;
    setup.plan.set(RULES_FILE, Some(adoption.rules))?;
    if baseline.len() > 0 && root.dir.join(BASELINE_FILE).exists() {
        setup
            .warnings
            .push(format!("{BASELINE_FILE} was kept, and may not match the new rules: see `archhook check`."));
    } else if baseline.len() > 0 {
        setup.plan.set(BASELINE_FILE, Some(baseline.to_json()))?;
        let accepted = words::count(baseline.len(), "violation");
        setup.notes.push(format!("Accepted {accepted} in {BASELINE_FILE}. To list them: archhook check --accepted"));
    } else {
        setup.notes.push("Accepted 0 violations, as no file breaks a rule.".to_owned());
    }
    Ok(())
}

pub fn blueprint_not_applied(id: &str) -> String {
    format!(
        "The project has rules, so the blueprint was not applied. To replace them: archhook boundary-map . --blueprint {id}"
    )
}

/// False for a project that has little more than its application class.
fn selects_nothing(setup: &Setup, sources: &[String], rules: &str) -> bool {
    let (root, rules) = (&setup.plan.root, Rules::parse(rules).unwrap_or_default());
    let is_selected = |file: &String| {
        let source = text::read(&root.dir.join(file)).ok().flatten().unwrap_or_default();
        let package = crate::source::facts(file, &source).map(|facts| facts.package).unwrap_or_default();
        rules.iter().any(|rule| rule.selects(file, &package))
    };
    sources.len() > 1 && !sources.iter().any(is_selected)
}
