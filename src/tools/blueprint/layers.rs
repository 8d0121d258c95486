//! The rules of a single-module blueprint, whose layers are packages.

use super::Blueprint;
use super::model::{SelectBy, are_nested, is_within};
use super::rules::Draft;
use crate::policy::blueprints::BoundaryMap;

const MODULE: &str = "{module}";

pub fn add_rules(draft: &mut Draft, blueprint: &Blueprint, base: &str, settings: &BoundaryMap) {
    for rule in &blueprint.dependency_rules.forbidden {
        let sources = packages(draft, blueprint, std::slice::from_ref(&rule.from));
        let targets = packages(draft, blueprint, &rule.to);
        let exceptions = packages(draft, blueprint, &rule.except);
        let frameworks = settings.frameworks_kept_from(&rule.from);
        let framework_free = format!("The {} is framework-free: put annotated code in an outer layer", rule.from);
        for source in &sources {
            let selector = match blueprint.dependency_rules.select_by {
                SelectBy::Package => format!("{base}.{source}.."),
                SelectBy::Folder => {
                    let folder = format!("{base}.{source}").replace('.', "/");
                    format!("{}/{folder}", settings.source_root().trim_end_matches('/'))
                }
            };
            // Code outside the modules is kept from that package in every one of them.
            let captured = if source.contains(MODULE) { MODULE } else { "*" };
            let name = |package: &str| format!("{base}.{}.", package.replace(MODULE, captured));
            draft.start_paragraph(blueprint.packages.is_optional(&rule.from));
            for framework in &frameworks {
                draft.add(&selector, framework, Some(&framework_free));
            }
            for target in targets.iter().filter(|target| !are_nested(source, target)) {
                draft.add(&selector, &name(target), rule.reason.as_deref());
            }
            for exception in &exceptions {
                draft.add(&selector, &format!("!{}", name(exception)), None);
            }
        }
    }
    draft.start_paragraph(false);
    for module in &blueprint.modules {
        super::modules::add_forbidden_imports(draft, module);
    }
}

fn packages(draft: &mut Draft, blueprint: &Blueprint, roles: &[String]) -> Vec<String> {
    let slot = blueprint.packages.module_slot.as_deref();
    let mut all = Vec::new();
    for role in roles {
        let packages = blueprint.packages.of_role(role);
        if packages.is_empty() {
            draft.warn(format!("`{role}` is not in packages.map, so no rule speaks of it"));
        }
        all.extend(packages.into_iter().map(|package| match slot.filter(|slot| is_within(package, slot)) {
            Some(slot) => package.replacen(slot, MODULE, 1),
            None => package.to_owned(),
        }));
    }
    all
}
