//! The policy's `compose` block, with the built-in values where it is silent.

use std::sync::LazyLock;

use serde::Deserialize;

use crate::policy::compose::{Compose, DatasourcePair, OneOrMany};
use crate::policy::{self, UNREADABLE};
use crate::project::{Loaded, Project};
use crate::report::Position;
use crate::workspace::glob::Glob;

/// The project's own choice of how strict the gate is.
pub const GATE_FILE: &str = ".claude/compose-gate.json";

static BUILT_IN: LazyLock<Compose> =
    LazyLock::new(|| serde_json::from_str(include_str!("defaults.json")).expect("the tests read this file"));

pub struct Settings<'a> {
    pub advertised_suffixes: &'a [String],
    pub host_addresses: &'a [String],
    pub app_key: &'a str,
    pub config_patterns: &'a [String],
    config_globs: Vec<Glob>,
    pub browser_properties: &'a [String],
    pub datasources: &'a [DatasourcePair],
}

impl<'a> Settings<'a> {
    /// The built-in values if the policy cannot be read.
    pub fn of(project: &'a Project) -> Self {
        Self::of_block(project.personal_policy().map_or(&*BUILT_IN, |policy| &policy.compose))
    }

    pub fn of_block(policy: &'a Compose) -> Self {
        let list = |key: fn(&Compose) -> &Option<Vec<String>>| {
            key(policy).as_deref().or(key(&BUILT_IN).as_deref()).unwrap_or_default()
        };
        let datasources = policy.datasource_pairs.as_ref().or(BUILT_IN.datasource_pairs.as_ref());
        Self {
            advertised_suffixes: list(|block| &block.advertised_env_suffixes),
            host_addresses: list(|block| &block.host_addresses),
            app_key: policy.app_service_key.as_deref().unwrap_or("build"),
            config_patterns: list(|block| &block.app_config_globs),
            config_globs: list(|block| &block.app_config_globs).iter().map(|pattern| Glob::new(pattern)).collect(),
            browser_properties: list(|block| &block.browser_properties),
            datasources: datasources.map_or(&[], OneOrMany::as_slice),
        }
    }

    pub fn is_config(&self, file: &str) -> bool {
        self.config_globs.iter().any(|glob| glob.covers(file))
    }

    /// Whether `property` holds an address for a browser, to which localhost is the host.
    pub fn is_for_browser(&self, property: &str) -> bool {
        let property = property.to_lowercase();
        self.browser_properties.iter().any(|part| property.contains(&part.to_lowercase()))
    }

    pub fn is_host(&self, name: &str) -> bool {
        self.host_addresses.iter().any(|address| address.trim_matches(['[', ']']).eq_ignore_ascii_case(name))
    }
}

/// What a container that has exited does to the gate.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Exited {
    #[default]
    Block,
    Warn,
}

pub fn exited(project: &Project) -> Loaded<Exited> {
    #[derive(Default, Deserialize)]
    #[serde(transparent)]
    struct Keys(policy::Named<String>);

    project.load(GATE_FILE, |text| {
        let Keys(keys) = policy::parse(GATE_FILE, text).map_err(|fault| vec![fault])?;
        let fault = |message: String| Err(vec![UNREADABLE.at(GATE_FILE, Position::START, message)]);
        if let Some((key, _)) = keys.iter().find(|(key, _)| *key != "exited") {
            return fault(format!("its only key is \"exited\", not {key:?}"));
        }
        match keys.get("exited").map(String::as_str) {
            None | Some("block") => Ok(Exited::Block),
            Some("warn") => Ok(Exited::Warn),
            Some(other) => fault(format!("\"exited\" must be \"block\" or \"warn\", not {other:?}")),
        }
    })
}
