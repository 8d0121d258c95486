//! The rules of a multi-module blueprint: a module may use only the modules that it depends on.

use super::Blueprint;
use super::model::{Forbidden, Module, are_nested, is_within};
use super::rules::Draft;
use crate::workspace::glob::Glob;

pub fn add_rules(draft: &mut Draft, blueprint: &Blueprint, base: &str) {
    for module in &blueprint.modules {
        draft.start_paragraph(module.feature.is_some());
        add_forbidden_imports(draft, module);
        let reachable = reachable_from(blueprint, module);
        let usable: Vec<&str> = reachable.iter().chain([&module]).flat_map(|used| packages(blueprint, used)).collect();
        for other in blueprint.modules.iter().filter(|other| other.id != module.id) {
            let stated = blueprint.dependency_rules.forbidden.iter().find(|rule| separates(rule, module, other));
            let is_reachable = reachable.iter().any(|reached| reached.id == other.id);
            if module.depends_on.contains(&other.id) || (is_reachable && stated.is_none()) {
                continue;
            }
            let targets = packages(blueprint, other);
            if targets.is_empty() {
                draft.warn(format!("module `{}` has no `package`, so no rule keeps others from using it", other.id));
            }
            let reason = stated.and_then(|rule| rule.reason.clone());
            let reason = reason.unwrap_or_else(|| format!("Module {} does not depend on {}", module.id, other.id));
            // A ban on a package that also holds usable code would refuse too much.
            let spared = if is_reachable { packages(blueprint, module) } else { usable.clone() };
            for target in targets.iter().filter(|target| !spared.iter().any(|own| are_nested(own, target))) {
                draft.add(&module.path, &format!("{base}.{target}."), Some(&reason));
            }
        }
    }
}

pub fn add_forbidden_imports(draft: &mut Draft, module: &Module) {
    for name in &module.forbidden_imports {
        let name = name.strip_suffix("..").map_or_else(|| name.clone(), |package| format!("{package}."));
        draft.add(&module.path, &name, module.reason.as_deref());
    }
}

/// What `module` depends on, directly or not. It is among them if it lies on a cycle.
pub fn reachable_from<'a>(blueprint: &'a Blueprint, module: &'a Module) -> Vec<&'a Module> {
    let mut reached: Vec<&Module> = Vec::new();
    let mut pending = vec![module];
    while let Some(user) = pending.pop() {
        for other in &blueprint.modules {
            let is_used = user.depends_on.iter().any(|id| *id == other.id || (id == "*" && other.id != user.id));
            if is_used && reached.iter().all(|known| known.id != other.id) {
                reached.push(other);
                pending.push(other);
            }
        }
    }
    reached
}

fn separates(rule: &Forbidden, from: &Module, to: &Module) -> bool {
    let means = |pattern: &str, module: &Module| pattern == module.id || Glob::new(pattern).covers(&module.path);
    means(&rule.from, from) && rule.to.iter().any(|pattern| means(pattern, to))
}

/// The outermost packages of a module, below the base package.
pub fn packages<'a>(blueprint: &'a Blueprint, module: &'a Module) -> Vec<&'a str> {
    if let Some(package) = &module.package {
        return vec![package];
    }
    let role = module.id.replace('-', ".");
    let mut all = blueprint.packages.of_role(&role);
    if all.is_empty() {
        all.extend(blueprint.packages.map.iter().map(|(_, package)| package.as_str()).filter(|p| is_within(p, &role)));
    }
    all.iter().copied().filter(|inner| !all.iter().any(|outer| outer != inner && is_within(inner, outer))).collect()
}
