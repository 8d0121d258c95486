//! The classes of skills and agents: where each may write, and the house rules for its file.

use schemars::JsonSchema;
use serde::Deserialize;

use super::Named;

/// The classes of one kind of piece: skills, or agents.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, expecting = "an object")]
pub struct Classes {
    /// Each class by its name.
    pub classes: Named<Class>,
    /// Whether one may be in no class, and so have no territory of its own. By default, "archhook schema" fails on that.
    pub allow_unclassed: bool,
    /// A glob for the files that these house rules cover. By default, every skill or agent.
    pub r#match: Option<String>,
    /// Text that starts the line on which a file names its class, such as "**Class:**".
    pub class_marker: Option<String>,
    /// Headings that every file must have, as prefixes such as "## Contract".
    pub universal_sections: Vec<String>,
    /// Frontmatter fields that every file must set.
    pub universal_fields: Vec<String>,
    /// A regular expression for a section that every file must have.
    pub why_section: Option<String>,
    /// Skills: text that must stand in a file whose allowed-tools holds a bare Bash.
    pub unfiltered_bash_marker: Option<String>,
    /// Agents: whether the text must have a level-one heading.
    pub require_h1: bool,
    /// Agents: values that a frontmatter field must not have.
    pub forbidden_values: Named<Vec<String>>,
    /// Agents: text that stands in a file exactly when its class is an executor.
    pub executor_marker: Option<String>,
    /// Agents: text that is followed by "injected" or "not injected", as pattern_catalog says.
    pub pattern_catalog_marker: Option<String>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, expecting = "an object")]
pub struct Class {
    /// The skills of this class, by folder name.
    pub skills: Vec<String>,
    /// The agents of this class, by the name in their frontmatter.
    pub agents: Vec<String>,
    /// The territory: globs, as in .gitignore but anchored at the root, for all that members may write.
    pub write_allow: Option<Vec<String>>,
    /// Settings for single members, which replace those of the class.
    pub overrides: Named<Override>,
    /// Skills: a run that opens with one of these is a design run.
    pub design_phase: bool,
    /// These may not be called or started in a design run.
    pub blocked_during_design: bool,
    /// Agents: these write code, so the tests at Stop wait for them.
    pub executor: bool,
    /// Agents: whether they get the design-pattern catalog when they start.
    pub pattern_catalog: Option<bool>,
    /// Whether a member opens a run in the audit trail. By default it does.
    pub audited: Option<bool>,
    /// The values that a member's model field may have.
    pub allowed_models: Vec<String>,
    /// Headings that a member's file must have, as prefixes such as "## Procedure".
    pub required_sections: Vec<String>,
    /// Frontmatter fields that a member must set.
    pub required_fields: Vec<String>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, expecting = "an object")]
pub struct Override {
    /// This member's territory. It replaces that of the class, even when empty.
    pub write_allow: Option<Vec<String>>,
    /// Whether this agent gets the design-pattern catalog.
    pub pattern_catalog: Option<bool>,
    /// Whether this member opens a run in the audit trail.
    pub audited: Option<bool>,
}

/// A skill or agent that some class lists.
#[derive(Debug, Clone, Copy)]
pub struct Member<'a> {
    pub name: &'a str,
    pub class_name: &'a str,
    pub class: &'a Class,
}

impl Classes {
    pub fn members(&self) -> impl Iterator<Item = Member<'_>> {
        self.classes.iter().flat_map(|(class_name, class)| {
            class.skills.iter().chain(&class.agents).map(move |name| Member { name, class_name, class })
        })
    }

    /// The member that the client calls `name`. One of a plugin, `plugin:name`, is also found by its last part.
    pub fn member(&self, name: &str) -> Option<Member<'_>> {
        let find = |name: &str| self.members().find(|member| member.name == name);
        find(name).or_else(|| find(name.rsplit_once(':')?.1))
    }
}

impl<'a> Member<'a> {
    pub fn own(&self) -> Option<&'a Override> {
        self.class.overrides.get(self.name)
    }

    /// A class that states no territory has none.
    pub fn write_allow(&self) -> &'a [String] {
        self.own().and_then(|own| own.write_allow.as_deref()).or(self.class.write_allow.as_deref()).unwrap_or_default()
    }

    pub fn pattern_catalog(&self) -> Option<bool> {
        self.own().and_then(|own| own.pattern_catalog).or(self.class.pattern_catalog)
    }
}
