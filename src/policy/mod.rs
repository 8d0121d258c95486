//! The policy file as types. Doc comments on them are what editors show for each key.

pub mod audit;
pub mod blueprints;
pub mod build;
mod classes;
pub mod compose;
pub mod doctor;
pub mod guard;
pub mod instructions;
mod json_schema;
pub mod kit;
pub mod levels;
mod named;
mod phase;
mod program;
pub mod shell;
mod territory;
mod version;
pub mod weakening;

use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::report::{Check, Finding, Position, Severity};
pub use classes::{Class, Classes, Member};
#[cfg(test)]
pub use json_schema::assert_published;
pub use json_schema::schema_of;
pub use named::Named;
pub use phase::{Phase, Standing};
pub use program::has_our_name;
pub use territory::{Territory, owners};
pub use version::Version;

pub static UNREADABLE: Check = Check {
    code: "policy-unreadable",
    severity: Severity::Error,
    summary: "A file that configures archhook cannot be read.",
    page: "docs/policy.md",
};

/// The policy of archhook, in .claude/schemas/extensions.json. Every key is optional.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, expecting = "an object")]
pub struct Policy {
    /// The oldest archhook that can enforce this policy, such as "0.1.0". An older one tells the person.
    pub required_version: Option<Version>,
    /// The command that installs archhook for your team. "archhook init" puts it in the notice to a teammate who lacks the binary. It is shown, and never run.
    pub install_command: Option<String>,
    /// The folders of a monorepo in which Claude Code may also be started. "archhook init" lists them, and doctor proves each.
    pub services: Vec<String>,
    /// The classes of skills, each with the territory that its members may write.
    pub skill_classes: Classes,
    /// The classes of subagents, each with the territory that its members may write.
    pub agent_classes: Classes,
    /// Frozen specs, shell commands, secrets and the sweep.
    pub guard: guard::Guard,
    /// The checklist that a spec must have to be approved.
    pub spec_checklist: Option<guard::SpecChecklist>,
    /// Unquoted globs, which zsh refuses when nothing matches.
    pub shell_globs: guard::ShellGlobs,
    /// Files that belong to the person.
    pub project_config: guard::ProjectConfig,
    /// Settings for tools that read the guard's refusals.
    pub mods: guard::Mods,
    /// House rules for the frontmatter of skills, agents and rules.
    pub types: instructions::Types,
    /// Frontmatter fields that no instruction file may have.
    pub forbidden_everywhere: Vec<String>,
    /// House rules for the shell commands that an instruction file injects.
    pub injections: instructions::Injections,
    /// House rules for where $ARGUMENTS may stand.
    pub arguments: instructions::Arguments,
    /// House rules for Claude Code's settings files.
    pub settings: instructions::Settings,
    /// House rules for .mcp.json.
    pub mcp: instructions::Mcp,
    /// Where the project's guides come from.
    pub source: Option<instructions::Source>,
    /// The upgrade notes of the project's guides.
    pub migrations: Option<instructions::Migrations>,
    /// The tests that run at Stop.
    pub tests: build::Tests,
    /// Which build tool runs, and when it compiles.
    pub build: build::Build,
    /// The wrappers and compile arguments of the build tools.
    pub build_tools: build::BuildTools,
    /// The formatter.
    pub format: build::Format,
    /// For each Spring and git check: "refuse", "ask", "advise" or "off".
    pub levels: levels::Levels,
    /// The checks of the compose file.
    pub compose: compose::Compose,
    /// What "archhook doctor" looks at, and what fails its gate.
    pub doctor: doctor::Doctor,
    /// The audit trail, which "archhook audit enable" switches on.
    pub audit: audit::Audit,
    /// The design-pattern catalog that some subagents get when they start.
    pub subagent_context: Option<kit::SubagentContext>,
    /// What "archhook export" ships.
    pub export: kit::Export,
    /// How "archhook boundary-map" turns a blueprint into rules.
    pub boundary_map: blueprints::BoundaryMap,
}

/// Reads one of our JSON files. A blank one holds the defaults.
pub fn parse<T: DeserializeOwned + Default>(file: &str, text: &str) -> Result<T, Finding> {
    if text.trim().is_empty() {
        return Ok(T::default());
    }
    serde_json::from_str(text).map_err(|error| {
        let message = error.to_string();
        let cause = message.rsplit_once(" at line ").map_or(message.as_str(), |(cause, _)| cause);
        UNREADABLE.at(file, Position { line: error.line().max(1), column: error.column().max(1) }, cause)
    })
}

/// The version that a policy asks for, even if the rest of it is too new to be read.
pub fn required_version(text: &str) -> Option<Version> {
    #[derive(Deserialize)]
    struct Head {
        required_version: Option<Version>,
    }
    serde_json::from_str::<Head>(text).ok()?.required_version
}
