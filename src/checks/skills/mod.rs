//! Whether a skill may be called, or an agent started.

use std::path::PathBuf;

use super::{Action, Scene};
use crate::claude::frontmatter;
use crate::policy::{Member, Phase, Policy};
use crate::report::{Refusal, Subject, Verdict};
use crate::workspace::{Root, glob, text};

const SKILLS_DIR: &str = ".claude/skills";

pub fn check(scene: &Scene<'_>, verdict: &mut Verdict) {
    let policy = scene.home.policy_in_force();
    let refusal = match scene.action {
        Action::CallSkill { name, phase } => refusal(name, phase, &scene.home.root, policy),
        Action::StartAgent { name, phase } => agent_refusal(name, phase, policy),
        _ => None,
    };
    refusal.into_iter().for_each(|refusal| verdict.refuse(refusal));
}

/// A classed agent is judged by its own territory, so starting one would be a way out of the design run's.
fn agent_refusal(name: &str, phase: &Phase, policy: &Policy) -> Option<Refusal> {
    let design = phase.design_run.as_ref()?;
    let agent = policy.agent_classes.member(name).filter(|agent| agent.class.blocked_during_design)?;
    let reason = format!(
        "guard: the {} agent (class {}) cannot start in the design run that /{design} began: a design run writes \
         documents only.\nFinish the spec and end your turn: the person starts the build. Retrying will not help.",
        agent.name, agent.class_name
    );
    Some(Refusal::about([Subject::new("design-run").naming(name)], reason))
}

/// The folder name of the skill that the client calls `name`, which may be the alias in its frontmatter.
pub fn real_name(name: &str, root: &Root, policy: &Policy) -> String {
    let name = name.trim().trim_start_matches('/');
    if policy.skill_classes.member(name).is_some() || skill_file(root, name).exists() {
        return name.to_owned();
    }
    let extra = policy.guard.prompt_only.iter().flat_map(|only| only.extra.iter().map(String::as_str));
    let mut known = policy.skill_classes.members().map(|member| member.name).chain(extra);
    known.find(|skill| field(root, skill, "name").as_deref() == Some(name)).unwrap_or(name).to_owned()
}

/// Why the model may not call the skill `name` in `phase`.
fn refusal(name: &str, phase: &Phase, root: &Root, policy: &Policy) -> Option<Refusal> {
    if let Some(design) = &phase.design_run
        && let Some(skill) = policy.skill_classes.member(name).filter(|skill| is_barred_from_design(*skill))
    {
        let reason = format!(
            "guard: /{} (class {}) cannot run in the design run that /{design} began: a design run writes documents \
             only.\nRecord what it should do in the spec, and ask the person to type /{0} afterwards. Retrying, or \
             calling it through another skill, will not help.",
            skill.name, skill.class_name
        );
        return Some(Refusal::about([Subject::new("design-run").naming(name)], reason));
    }
    (is_prompt_only(name, root, policy) && phase.typed.as_deref() != Some(name)).then(|| {
        let reason = format!("guard: only a person may start /{name}. Ask them to type it; retrying will not help.");
        Refusal::about([Subject::new("prompt-only").naming(name)], reason)
    })
}

/// A skill that rewrites the skills themselves is as far from design as one that builds.
fn is_barred_from_design(skill: Member<'_>) -> bool {
    let rewrites_skills = || glob::list_covers(skill.write_allow(), &format!("{SKILLS_DIR}/any/SKILL.md"));
    skill.class.blocked_during_design || (!skill.class.design_phase && rewrites_skills())
}

fn is_prompt_only(name: &str, root: &Root, policy: &Policy) -> bool {
    policy.guard.prompt_only.as_ref().is_some_and(|only| {
        let flag = || field(root, name, only.flag.as_deref()?);
        only.extra.iter().any(|listed| listed == name) || flag().is_some_and(|value| value.eq_ignore_ascii_case("true"))
    })
}

fn skill_file(root: &Root, skill: &str) -> PathBuf {
    root.dir.join(SKILLS_DIR).join(skill).join("SKILL.md")
}

fn field(root: &Root, skill: &str, key: &str) -> Option<String> {
    frontmatter::field(&text::read(&skill_file(root, skill)).ok()??, key)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::trial::Trial;

    const POLICY: &str = r#"{"guard": {"prompt_only": {"extra": ["ship"]}}, "skill_classes": {"classes": {
        "design": {"skills": ["design"], "design_phase": true, "write_allow": ["docs/**"]},
        "build": {"skills": ["build"], "blocked_during_design": true}}}}"#;

    #[test]
    fn a_skill_is_judged_by_what_the_person_typed() {
        let trial = Trial::new(POLICY, "");
        for (typed, name, is_refused) in
            [("design", "build", true), ("other", "build", false), ("design", "ship", true), ("ship", "ship", false)]
        {
            let phase = Phase::typed(typed, &trial.project.policy_in_force().skill_classes);
            let refusal = trial.refusal(check, Action::CallSkill { name, phase: &phase });
            assert_eq!(!refusal.is_empty(), is_refused, "{name} after /{typed}");
        }
    }
}
