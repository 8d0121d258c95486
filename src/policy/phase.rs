//! Which skills are running.

use serde::{Deserialize, Serialize};

use super::{Classes, Member};

#[derive(Debug, Default, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Phase {
    /// All of one class. Empty if no phase is open.
    pub skills: Vec<String>,
    /// The design skill that this run has used. It stays when another class takes over.
    pub design_run: Option<String>,
    /// The skill that the person typed, classed or not.
    pub typed: Option<String>,
}

/// What a writer is judged by.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Standing {
    Phase(Phase),
    /// The class of this agent.
    Agent(String),
}

impl Phase {
    pub fn typed(name: &str, classes: &Classes) -> Self {
        let mut phase = Self { typed: Some(name.to_owned()), ..Self::default() };
        if let Some(skill) = classes.member(name) {
            phase.enter(skill, classes);
        }
        phase
    }

    /// The phase after these skills were called in turn.
    pub fn of(names: &[String], classes: &Classes) -> Self {
        let mut phase = Self::default();
        names.iter().filter_map(|name| classes.member(name)).for_each(|skill| phase.enter(skill, classes));
        phase
    }

    /// A skill of the open class joins it; any other replaces it.
    pub fn enter(&mut self, skill: Member<'_>, classes: &Classes) {
        self.skills.retain(|open| classes.member(open).is_some_and(|open| open.class_name == skill.class_name));
        if !self.skills.iter().any(|open| open == skill.name) {
            self.skills.push(skill.name.to_owned());
        }
        if skill.class.design_phase {
            self.design_run.get_or_insert_with(|| skill.name.to_owned());
        }
    }
}
