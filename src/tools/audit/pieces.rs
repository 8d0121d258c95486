//! The project's skills and agents, and which of them open a run.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Trail, fault};
use crate::policy::{Member, Named};
use crate::project::Project;
use crate::report::Finding;

pub const OVERRIDES_FILE: &str = "audited.json";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum PieceKind {
    Skill,
    Agent,
}

impl fmt::Display for PieceKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Skill => "skill",
            Self::Agent => "agent",
        })
    }
}

type Overrides = Named<Named<bool>>;

pub fn opens_run(trail: &Trail, project: &Project, kind: PieceKind, name: &str) -> bool {
    let member = member(project, kind, name);
    let chosen = || trail.setting::<Overrides>(OVERRIDES_FILE).ok()?.get(&format!("{kind}s"))?.get(name).copied();
    is_of(project, kind, name) && fixed(member).or_else(chosen).or_else(|| member?.class.audited).unwrap_or(true)
}

pub fn override_faults(trail: &Trail, project: &Project) -> Vec<Finding> {
    let overrides: Overrides = match trail.setting(OVERRIDES_FILE) {
        Ok(overrides) => overrides,
        Err(faults) => return faults,
    };
    let mut messages = Vec::new();
    for (key, names) in overrides.iter() {
        let Some(kind) = [PieceKind::Skill, PieceKind::Agent].into_iter().find(|kind| format!("{kind}s") == key) else {
            messages.push(format!("its keys are \"skills\" and \"agents\", not {key:?}"));
            continue;
        };
        for (name, _) in names.iter() {
            if !is_of(project, kind, name) {
                messages.push(format!("this project has no {kind} {name:?}"));
            } else if fixed(member(project, kind, name)).is_some() {
                messages.push(format!("the policy's overrides decide for the {kind} {name:?}, so this has no effect"));
            }
        }
    }
    messages.into_iter().map(|message| fault(OVERRIDES_FILE, message)).collect()
}

fn member<'a>(project: &'a Project, kind: PieceKind, name: &str) -> Option<Member<'a>> {
    let policy = project.policy().ok()?;
    match kind {
        PieceKind::Skill => policy.skill_classes.member(name),
        PieceKind::Agent => policy.agent_classes.member(name),
    }
}

fn fixed(member: Option<Member<'_>>) -> Option<bool> {
    member?.own()?.audited
}

fn is_of(project: &Project, kind: PieceKind, name: &str) -> bool {
    let files = match kind {
        PieceKind::Skill => vec![format!("skills/{name}/SKILL.md"), format!("commands/{}.md", name.replace(':', "/"))],
        PieceKind::Agent => vec![format!("agents/{name}.md")],
    };
    member(project, kind, name).is_some()
        || files.iter().any(|file| project.root.guard_file(&format!(".claude/{file}")).is_file())
}
