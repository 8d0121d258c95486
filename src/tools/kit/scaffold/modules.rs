//! The build modules that a blueprint starts with.

use anyhow::{Result, ensure};

use crate::tools::blueprint::{self, Blueprint, Layout};

#[derive(Default)]
pub struct Module {
    /// Empty for the top of the build.
    pub folder: String,
    /// The folders of the modules that it depends on.
    pub needs: Vec<String>,
    /// Below the base package.
    pub packages: Vec<String>,
    pub has_main: bool,
}

/// The top comes first.
pub fn of(blueprint: &Blueprint) -> Result<Vec<Module>> {
    let modules = match blueprint.build.layout {
        Layout::SingleModule => vec![Module { packages: layers(blueprint), has_main: true, ..Module::default() }],
        Layout::MultiModule => [Module::default()].into_iter().chain(children(blueprint)?).collect(),
    };
    let id = &blueprint.id;
    for package in modules.iter().flat_map(|module| &module.packages) {
        ensure!(super::values::is_package(package), "the blueprint {id} has `{package}`, which is no package name");
    }
    let mains = modules.iter().filter(|module| module.has_main).count();
    ensure!(mains == 1, "exactly one module of the blueprint {id} must have `contains_main: true`, not {mains}");
    Ok(modules)
}

/// Those that every such project has, under that very name.
fn layers(blueprint: &Blueprint) -> Vec<String> {
    let fixed = blueprint
        .packages
        .map
        .iter()
        .filter(|(role, package)| !blueprint.packages.is_optional(role) && is_fixed(package));
    fixed.map(|(_, package)| package.clone()).collect()
}

fn is_fixed(package: &str) -> bool {
    !package.contains(['*', '{'])
}

fn children(blueprint: &Blueprint) -> Result<Vec<Module>> {
    let is_on = |module: &&blueprint::Module| {
        module.feature.as_ref().is_none_or(|it| blueprint.features.get(it) == Some(&true))
    };
    let chosen: Vec<_> = blueprint.modules.iter().filter(is_on).collect();
    let folder = |module: &blueprint::Module| module.path.trim_start_matches("./").trim_end_matches('/').to_owned();
    let child = |module: &&blueprint::Module| {
        let is_plain = folder(module).split('/').all(super::values::is_name);
        ensure!(is_plain, "the blueprint {} has `{}`, which is no folder for a module", blueprint.id, module.path);
        let is_needed = |id: &String| *id != module.id && module.depends_on.iter().any(|it| it == id || it == "*");
        let packages = blueprint::packages_of(blueprint, module).into_iter().filter(|package| is_fixed(package));
        Ok(Module {
            folder: folder(module),
            needs: chosen.iter().filter(|other| is_needed(&other.id)).map(|other| folder(other)).collect(),
            packages: packages.map(str::to_owned).collect(),
            has_main: module.contains_main,
        })
    };
    chosen.iter().map(child).collect()
}
