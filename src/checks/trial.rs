//! Runs one check on texts alone: no process, no repository.

use super::{Action, Scene};
use crate::change::{Change, Origin, Way};
use crate::policy::{Phase, Standing, Territory};
use crate::project::Project;
use crate::report::Verdict;

pub type Check = fn(&Scene<'_>, &mut Verdict);

pub struct Trial {
    pub project: Project,
    pub changes: Vec<Change>,
}

impl Trial {
    pub fn new(policy: &str, rules: &str) -> Self {
        Self { project: Project::of_texts(policy, rules), changes: Vec::new() }
    }

    /// By a script of a writer that is free.
    pub fn change(mut self, file: &str, before: Option<&str>, after: Option<&str>) -> Self {
        let origins = vec![Origin { agent_id: None, territory: None, way: Way::Script }];
        let mut change = Change::of_texts(&self.project.root, file, before, after);
        change.origins = origins;
        self.changes.push(change);
        self
    }

    /// Says who made the last change, and how.
    pub fn by(mut self, skills: &[&str], way: Way) -> Self {
        let policy = self.project.policy_in_force();
        let skills: Vec<_> = skills.iter().map(ToString::to_string).collect();
        let territory = Territory::of(&Standing::Phase(Phase::of(&skills, &policy.skill_classes)), policy);
        self.changes.last_mut().unwrap().origins = vec![Origin { agent_id: None, territory, way }];
        self
    }

    pub fn judge(&self, check: Check, action: Action<'_>) -> Verdict {
        let mut verdict = Verdict::default();
        let scene = Scene { action, home: &self.project, project: &self.project, changes: &self.changes };
        check(&scene, &mut verdict);
        verdict
    }

    /// All that the model is refused with.
    pub fn refusal(&self, check: Check, action: Action<'_>) -> String {
        self.judge(check, action).reasons().join("\n")
    }
}
