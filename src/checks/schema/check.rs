//! Refuses a change that leaves an instruction file silently broken, and advises on the rest.

use anyhow::Result;

use super::checks::{CANNOT_START, CLASS, FILE_UNREADABLE, FRONTMATTER_CUT, FRONTMATTER_LOST};
use super::{FileRole, findings_in, start};
use crate::change::Change;
use crate::checks::{Action, MOST_SHOWN, Scene};
use crate::project::Project;
use crate::report::{Finding, Refusal, Verdict, words};
use crate::workspace::POLICY_FILE;

pub fn check(scene: &Scene<'_>, verdict: &mut Verdict) {
    let is_swept = matches!(scene.action, Action::Swept);
    let mut new = Vec::new();
    scene.each(verdict, |change, _| {
        new.extend(new_findings(scene.project, change)?);
        Ok(())
    });
    let (mut errors, warnings): (Vec<_>, Vec<_>) = new.into_iter().partition(Finding::is_error);
    errors.retain(|error| is_swept || !awaits_another_file(error));
    // A command gets its advice once it has run. At Stop, advice would keep the turn going.
    let is_file_tool = matches!(scene.action, Action::Write | Action::Written);
    if !errors.is_empty() {
        let advice = if is_swept {
            "Fix this before you stop. `archhook schema .` checks again."
        } else {
            "Correct this and write again."
        };
        let heading = scene.heading("left files that will not work as they are meant to");
        let reason = format!("{heading}:\n{}\n{advice}", words::lines(&errors, MOST_SHOWN));
        verdict.refuse(Refusal::of_findings(&errors, reason));
    } else if is_file_tool && !warnings.is_empty() && verdict.refusals.is_empty() {
        verdict.tell_model(advice(&warnings));
    }
}

/// The errors and warnings that `change` brings.
pub fn new_findings(project: &Project, change: &Change) -> Result<Vec<Finding>> {
    let Some(role) = FileRole::of(project, &change.path).filter(|_| change.is_in_project()) else {
        return Ok(Vec::new());
    };
    let Some(after) = change.after().text()? else { return Ok(Vec::new()) };
    let mut found = findings_in(project, &change.path, role, after);
    if !found.is_empty()
        && let Some(before) = change.before().text()?
    {
        drop_old(&mut found, findings_in(project, &change.path, role, before), before, after);
    }
    Ok(found)
}

pub fn advice(warnings: &[Finding]) -> String {
    format!("archhook advises, and does not refuse:\n{}", words::lines(warnings, MOST_SHOWN))
}

/// Whether the fix is in another file, which may be the next to be written.
fn awaits_another_file(error: &Finding) -> bool {
    (error.check == &CLASS && error.path != POLICY_FILE)
        || (error.check == &CANNOT_START && start::may_be_part(&error.path))
}

/// Leaves the findings that `after` has and `before` had not, so that a repair always passes.
fn drop_old(errors: &mut Vec<Finding>, mut old: Vec<Finding>, before: &str, after: &str) {
    let was_unreadable = old.iter().any(hides_others);
    errors.retain(|error| {
        if let Some(same) = old.iter().position(|old| old.check == error.check && old.message == error.message) {
            old.swap_remove(same);
            return false;
        }
        let line = after.lines().nth(error.position.line - 1).unwrap_or_default().trim();
        !was_unreadable || !(hides_others(error) || before.lines().any(|old| old.trim() == line))
    });
}

fn hides_others(finding: &Finding) -> bool {
    [&FILE_UNREADABLE, &FRONTMATTER_LOST, &FRONTMATTER_CUT, &crate::policy::UNREADABLE].contains(&finding.check)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::trial::Trial;

    const SOUND: &str = "---\ndescription: Ships it. Use when asked to deploy.\n---\nShip.\n";
    const WITH_TYPO: &str =
        "---\ndescription: Ships it. Use when asked to deploy.\ndisable-model-invokation: true\n---\n";

    #[test]
    fn only_a_new_error_is_refused_at_every_checkpoint() {
        for action in [Action::Write, Action::Written, Action::Swept] {
            let refusal =
                |file, before| Trial::new("", "").change(file, Some(before), Some(WITH_TYPO)).refusal(check, action);
            assert!(refusal(".claude/skills/ship/SKILL.md", SOUND).contains("disable-model-invocation"));
            assert_eq!(refusal(".claude/skills/ship/SKILL.md", WITH_TYPO), "");
            assert_eq!(refusal("docs/SKILL.md", SOUND), "");
        }
    }

    #[test]
    fn a_part_of_a_skill_may_be_written_before_the_skill() {
        let refusal = |file, action| Trial::new("", "").change(file, None, Some(SOUND)).refusal(check, action);
        assert_eq!(refusal(".claude/skills/ship/assets/starter/SKILL.md", Action::Write), "");
        assert!(refusal(".claude/skills/ship/assets/starter/SKILL.md", Action::Swept).contains("folder of skills"));
        assert!(refusal(".claude/skills/java/ship/SKILL.md", Action::Write).contains("folder of skills"));
    }

    #[test]
    fn a_new_warning_is_told_with_the_write_and_never_again() {
        let odd = SOUND.replace("description", "priority: high\ndescription");
        let told = |before: &str, action| {
            let trial = Trial::new("", "").change(".claude/skills/ship/SKILL.md", Some(before), Some(&odd));
            let verdict = trial.judge(check, action);
            assert!(verdict.refusals.is_empty());
            verdict.for_model.concat()
        };
        assert!(told(SOUND, Action::Write).contains("SKILL.md:2: Claude Code ignores `priority`"));
        assert_eq!(told(&format!("{odd}More.\n"), Action::Write), "");
        assert_eq!(told(SOUND, Action::Swept), "");
    }
}
