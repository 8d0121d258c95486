//! Whether a blueprint agrees with itself.

use super::modules::reachable_from;
use super::{Blueprint, Layout};

#[derive(Debug, PartialEq, Eq)]
pub enum Fault {
    /// Its rules would not be what its author meant.
    Unusable(String),
    /// Rules can still be made from it.
    Incomplete(String),
}

pub fn faults(blueprint: &Blueprint) -> Vec<Fault> {
    let modules = &blueprint.modules;
    let mut faults = Vec::new();
    for (index, module) in modules.iter().enumerate() {
        let id = &module.id;
        if modules[..index].iter().any(|earlier| earlier.id == *id) {
            faults.push(Fault::Unusable(format!("two modules have the id `{id}`")));
        }
        for used in module.depends_on.iter().filter(|used| *used != "*" && modules.iter().all(|m| m.id != **used)) {
            faults.push(Fault::Unusable(format!("module `{id}` depends on `{used}`, which is no module")));
        }
        if let Some(feature) = module.feature.as_ref().filter(|feature| blueprint.features.get(feature).is_none()) {
            faults.push(Fault::Incomplete(format!("the feature `{feature}` of module `{id}` is not under `features`")));
        }
    }
    let on_cycle = modules.iter().filter(|module| reachable_from(blueprint, module).iter().any(|m| m.id == module.id));
    let on_cycle: Vec<&str> = on_cycle.map(|module| module.id.as_str()).collect();
    if !on_cycle.is_empty() {
        faults.push(Fault::Unusable(format!("`depends_on` has a cycle through {}", on_cycle.join(", "))));
    }
    if blueprint.build.layout == Layout::SingleModule && modules.len() > 1 {
        faults.push(Fault::Unusable(format!("the layout is single-module, but there are {} modules", modules.len())));
    }
    let mains = modules.iter().filter(|module| module.contains_main).count();
    if mains != 1 {
        faults.push(Fault::Incomplete(format!("exactly one module must have `contains_main: true`, not {mains}")));
    }
    if blueprint.architecture_paths.is_empty() {
        faults.push(Fault::Incomplete("`architecture_paths` is empty".to_owned()));
    }
    faults
}
