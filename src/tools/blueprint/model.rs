//! A blueprint file. The keys are Nerviz's, plus a few of ours; those that only its generator reads are ignored.

use anyhow::{Result, anyhow};
use serde::Deserialize;

use super::prose;
use crate::policy::Named;

#[derive(Debug, Deserialize)]
pub struct Blueprint {
    #[serde(default)]
    pub id: String,
    #[serde(default)]
    pub name: String,
    #[serde(default)]
    pub description: String,
    #[serde(default)]
    pub when_to_choose: Vec<String>,
    #[serde(default)]
    pub trade_offs: Vec<String>,
    pub build: Build,
    /// Globs of the files that the architecture is about.
    #[serde(default)]
    pub architecture_paths: Vec<String>,
    #[serde(default)]
    pub modules: Vec<Module>,
    #[serde(default)]
    pub packages: Packages,
    #[serde(default)]
    pub dependency_rules: DependencyRules,
    #[serde(default)]
    pub features: Named<bool>,
}

#[derive(Debug, Deserialize)]
pub struct Build {
    pub layout: Layout,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Layout {
    SingleModule,
    MultiModule,
}

#[derive(Debug, Deserialize)]
pub struct Module {
    pub id: String,
    pub path: String,
    /// Module ids, or `*` for all.
    #[serde(default)]
    pub depends_on: Vec<String>,
    #[serde(default)]
    pub forbidden_imports: Vec<String>,
    /// Why `forbidden_imports` are.
    pub reason: Option<String>,
    /// Below the base package. Without it, `packages.map` is searched for the module's id.
    pub package: Option<String>,
    /// A module that only exists with a feature is optional.
    pub feature: Option<String>,
    #[serde(default)]
    pub contains_main: bool,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Packages {
    /// From a role to its package below the base package.
    pub map: Named<String>,
    /// A first segment that stands for any module.
    pub module_slot: Option<String>,
    /// The roles that a project may lack.
    pub optional: Vec<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct DependencyRules {
    pub select_by: SelectBy,
    pub forbidden: Vec<Forbidden>,
}

/// How a single-module rule finds the files of a layer.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SelectBy {
    #[default]
    Folder,
    Package,
}

#[derive(Debug, Deserialize)]
pub struct Forbidden {
    pub from: String,
    #[serde(default)]
    pub to: Vec<String>,
    /// The roles that stay allowed.
    #[serde(default)]
    pub except: Vec<String>,
    pub reason: Option<String>,
}

impl Blueprint {
    pub fn parse(text: &str) -> Result<Self> {
        let (rest, when_to_choose) = prose::cut(text, "when_to_choose");
        let (rest, trade_offs) = prose::cut(&rest, "trade_offs");
        let mut blueprint: Self = serde_saphyr::from_str(&rest).map_err(|cause| anyhow!("{cause}"))?;
        blueprint.when_to_choose.extend(when_to_choose);
        blueprint.trade_offs.extend(trade_offs);
        Ok(blueprint)
    }
}

impl Packages {
    pub fn is_optional(&self, role: &str) -> bool {
        self.optional.iter().any(|outer| is_within(role, outer))
    }

    /// The packages of a role and of the roles below it, in the order of the file.
    pub fn of_role(&self, role: &str) -> Vec<&str> {
        let mut packages: Vec<&str> = Vec::new();
        for (_, package) in self.map.iter().filter(|(key, _)| is_within(key, role)) {
            // A map that lists only `domain.model` still means all of `domain` by "domain".
            let whole = package.get(..role.len()).filter(|_| is_within(package, role));
            for package in whole.into_iter().chain([package.as_str()]) {
                if !packages.contains(&package) {
                    packages.push(package);
                }
            }
        }
        packages
    }
}

/// Whether the dotted `name` is `outer` or lies below it.
pub fn is_within(name: &str, outer: &str) -> bool {
    name.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

pub fn are_nested(a: &str, b: &str) -> bool {
    is_within(a, b) || is_within(b, a)
}
