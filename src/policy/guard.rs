//! The guard's settings beside the classes.

use schemars::JsonSchema;
use serde::Deserialize;

use super::Named;
use super::shell::{ForcePush, SecretReadShapes, WriteShapes};

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(default, expecting = "an object")]
pub struct Guard {
    /// The folder that holds the UC-* folders of the specs. Default: docs/use-cases.
    pub use_cases_dir: String,
    /// The statuses that freeze a spec's folder. Default: approved, implemented, implemented-blocked.
    pub frozen_statuses: Vec<String>,
    /// Files directly in a frozen folder that stay writable. Default: CHANGELOG.md.
    pub frozen_exempt_basenames: Vec<String>,
    /// For each frozen status, those it may move to. Default: from approved to either other, and back.
    pub status_transitions: Option<Named<Vec<String>>>,
    /// The statuses in which a spec's boxes may be ticked. Default: all frozen ones.
    pub checklist_toggle_statuses: Option<Vec<String>>,
    /// Globs for files that the sweep never calls stray.
    pub sweep_exempt: Vec<String>,
    /// Commands that write files, added to the built-in ones.
    pub bash_write_shapes: WriteShapes,
    /// Which pushes are refused.
    pub force_push: ForcePush,
    /// Refuses the shell_globs patterns, unquoted, in the shells that would fail on them.
    pub unquoted_glob: Option<UnquotedGlob>,
    /// Globs for files that no tool and no command may read.
    pub secret_paths: Vec<String>,
    /// Commands that read files, added to the built-in ones.
    pub secret_read_shapes: SecretReadShapes,
    /// Skills that only a person's prompt may open.
    pub prompt_only: Option<PromptOnly>,
}

impl Guard {
    pub fn freezes(&self, status: &str) -> bool {
        self.frozen_statuses.iter().any(|listed| listed.eq_ignore_ascii_case(status))
    }

    pub fn may_tick(&self, status: &str) -> bool {
        let statuses = self.checklist_toggle_statuses.as_ref().unwrap_or(&self.frozen_statuses);
        statuses.iter().any(|listed| listed.eq_ignore_ascii_case(status))
    }

    pub fn next_statuses(&self, status: &str) -> Vec<String> {
        const APPROVED: &str = "approved";
        let next: Vec<&String> = match &self.status_transitions {
            Some(moves) => {
                moves.iter().filter(|(from, _)| from.eq_ignore_ascii_case(status)).flat_map(|(_, to)| to).collect()
            }
            None => self.frozen_statuses.iter().filter(|other| (*other == APPROVED) != (status == APPROVED)).collect(),
        };
        next.into_iter().map(|status| status.to_lowercase()).collect()
    }
}

impl Default for Guard {
    fn default() -> Self {
        Self {
            use_cases_dir: "docs/use-cases".into(),
            frozen_statuses: ["approved", "implemented", "implemented-blocked"].map(String::from).into(),
            frozen_exempt_basenames: vec!["CHANGELOG.md".into()],
            status_transitions: None,
            checklist_toggle_statuses: None,
            sweep_exempt: Vec::new(),
            bash_write_shapes: WriteShapes::default(),
            force_push: ForcePush::default(),
            unquoted_glob: None,
            secret_paths: Vec::new(),
            secret_read_shapes: SecretReadShapes::default(),
            prompt_only: None,
        }
    }
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, expecting = "an object")]
pub struct UnquotedGlob {
    /// Environment variables, of which the first that is set names the shell. Default: SHELL.
    pub shell_env: Vec<String>,
    /// The shells in which a glob without a match is an error, such as zsh.
    pub shells: Vec<String>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, expecting = "an object")]
pub struct PromptOnly {
    /// A frontmatter field that marks such a skill when true, such as disable-model-invocation.
    pub flag: Option<String>,
    /// Further skills, by name.
    pub extra: Vec<String>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, expecting = "an object")]
pub struct ShellGlobs {
    /// Globs for the instruction files whose lines are held to the patterns.
    pub scope: Vec<String>,
    /// Path prefixes that are left out of the scope.
    pub exclude: Vec<String>,
    /// Regular expressions for an unquoted glob.
    pub patterns: Vec<String>,
    /// Regular expressions for lines and commands that pass all the same.
    pub exempt_patterns: Vec<String>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, expecting = "an object")]
pub struct SpecChecklist {
    /// A regular expression for the heading of the checklist.
    pub checklist_heading: String,
    /// A regular expression for one item, whose first group is its id.
    pub item_pattern: String,
    /// A regular expression for the first line of a section that the spec leaves out.
    pub absent_marker: Option<String>,
    /// The ids that every spec has.
    pub core: Vec<String>,
    /// The ids of a spec whose frontmatter says "path: short".
    pub short_items: Vec<String>,
    /// Sections that bring further items with them.
    pub blocks: Vec<ChecklistBlock>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, expecting = "an object")]
pub struct ChecklistBlock {
    /// The section's name in messages.
    pub id: String,
    /// A regular expression for its heading.
    pub heading: String,
    /// The ids that a spec with this section has.
    pub items: Vec<String>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, expecting = "an object")]
pub struct ProjectConfig {
    /// Files that belong to the person, by id. No agent may write them.
    pub files: Named<OwnedFile>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, expecting = "an object")]
pub struct OwnedFile {
    /// Where the path starts: "root", or "audit" for .claude/audit-usage.
    pub base: String,
    /// The file.
    pub path: String,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, expecting = "an object")]
pub struct Mods {
    /// The phrases that "guard status" lists, for tools that look for refusals.
    pub deny_markers: Option<Vec<String>>,
}
