//! Where a writer may write.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Member, Policy, Standing};
use crate::workspace::glob;

/// Self-contained, so that the sweep can judge by what held when a command ran.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Territory {
    kind: Role,
    pub class: String,
    holders: Vec<Holder>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Role {
    Skill,
    Agent,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
struct Holder {
    name: String,
    write_allow: Vec<String>,
    overridden: bool,
}

impl Territory {
    /// `None` for a writer that is free.
    pub fn of(standing: &Standing, policy: &Policy) -> Option<Self> {
        match standing {
            Standing::Agent(name) => Self::new(Role::Agent, policy.agent_classes.member(name)),
            Standing::Phase(phase) => {
                Self::new(Role::Skill, phase.skills.iter().filter_map(|name| policy.skill_classes.member(name)))
            }
        }
    }

    fn new<'a>(kind: Role, members: impl IntoIterator<Item = Member<'a>>) -> Option<Self> {
        let mut members = members.into_iter().peekable();
        let class = members.peek()?.class_name.to_owned();
        let holder = |member: Member<'_>| Holder {
            name: member.name.to_owned(),
            write_allow: member.write_allow().to_vec(),
            overridden: member.own().is_some_and(|own| own.write_allow.is_some()),
        };
        Some(Self { kind, class, holders: members.map(holder).collect() })
    }

    pub fn covers(&self, file: &str) -> bool {
        self.holders.iter().any(|holder| glob::list_covers(&holder.write_allow, file))
    }

    /// Only `**` on its own reaches outside the project.
    pub fn is_boundless(&self) -> bool {
        self.holders.iter().any(|holder| holder.write_allow.iter().any(|glob| glob == "**"))
    }

    pub fn write_allow(&self) -> Vec<&str> {
        let mut globs = Vec::new();
        for glob in self.holders.iter().flat_map(|holder| &holder.write_allow) {
            if !globs.contains(&glob.as_str()) {
                globs.push(glob);
            }
        }
        globs
    }

    pub fn allowance(&self) -> String {
        match self.write_allow().as_slice() {
            [] => "It may write no file of the project.".into(),
            globs => format!("It may write: {}", globs.join(", ")),
        }
    }

    /// The policy's key that would widen it.
    pub fn key(&self) -> String {
        let block = if self.kind == Role::Skill { "skill_classes" } else { "agent_classes" };
        let own = self.holders.last().filter(|holder| holder.overridden);
        let member = own.map(|holder| format!(".overrides.{}", holder.name)).unwrap_or_default();
        format!("{block}.classes.{}{member}.write_allow", self.class)
    }
}

impl Role {
    fn title(self, name: &str) -> String {
        if self == Self::Skill { format!("/{name}") } else { format!("the {name} agent") }
    }
}

impl fmt::Display for Territory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = self.holders.iter().map(|holder| self.kind.title(&holder.name)).collect();
        write!(f, "{} (class {})", names.join(" with "), self.class)
    }
}

/// Those whose territory names `file`. One that may write anything is no hint.
pub fn owners(file: &str, policy: &Policy) -> Vec<String> {
    let skills = policy.skill_classes.members().map(|member| (Role::Skill, member));
    let agents = policy.agent_classes.members().map(|member| (Role::Agent, member));
    skills
        .chain(agents)
        .filter(|(_, member)| member.write_allow() != ["**"] && glob::list_covers(member.write_allow(), file))
        .map(|(kind, member)| kind.title(member.name))
        .collect()
}
