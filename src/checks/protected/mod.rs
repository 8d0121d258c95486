//! Files that no writer may change on its own: those that decide what is enforced, and the person's.

use super::{MOST_SHOWN, Scene};
use crate::change::{Change, Way};
use crate::report::{Refusal, Subject, Verdict, words};
use crate::workspace::{POLICY_FILE, env, path};

pub fn check(scene: &Scene<'_>, verdict: &mut Verdict) {
    if scene.is_proposed() {
        scene.changes.iter().for_each(|change| judge_proposed(scene, change, verdict));
    } else {
        judge_swept(scene, verdict);
    }
}

fn judge_proposed(scene: &Scene<'_>, change: &Change, verdict: &mut Verdict) {
    let controls_guard =
        || controls_guard(scene, change).then(|| "the guard's state, or the user's settings file,".into());
    if let Some(file) = scene.project.guard_file_at(&change.target).or_else(controls_guard) {
        verdict.ask(
            Subject::new("guard-file").in_file(&change.path),
            format!("guard: {file} decides what archhook enforces, so only a person may approve this change."),
        );
    }
    if scene.project.is_persons_file(&change.path) {
        let reason = format!(
            "guard: {} belongs to the person (project_config in {POLICY_FILE}). Tell them what to change in it; \
             retrying will not help.",
            change.path
        );
        verdict.refuse(Refusal::in_files("project-config", [&change.path], reason));
    }
}

/// The user's settings can switch every hook off.
fn controls_guard(scene: &Scene<'_>, Change { target, .. }: &Change) -> bool {
    let is_user_settings = || env::client_dir().is_some_and(|dir| path::resolve(&dir.join("settings.json")) == *target);
    scene.home.holds_state_at(target) || (target.ends_with("settings.json") && is_user_settings())
}

fn judge_swept(scene: &Scene<'_>, verdict: &mut Verdict) {
    let (mut changed, mut undo) = (Vec::new(), Vec::new());
    for change in scene.changes.iter().filter(|change| scene.project.guard_file_at(&change.target).is_some()) {
        // The person was asked about a write that was announced.
        if let Some(unapproved) = change.undoing(|origin| !matches!(origin.way, Way::Tool | Way::Command)) {
            verdict.tell_once(format!("archhook: {} changed in this turn without an approval.", change.path));
            changed.push(change);
            undo.push(unapproved);
        }
    }
    if !changed.is_empty() {
        let listed = words::lines(&changed, MOST_SHOWN);
        let reason = format!("guard: only a person may change these files{}:\n{listed}", scene.place());
        verdict.refuse(Refusal { undo, ..Refusal::in_files("guard-file", changed.iter().map(|it| &it.path), reason) });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::Action;
    use crate::checks::trial::Trial;
    use crate::workspace::RULES_FILE;

    #[test]
    fn a_guard_file_takes_the_persons_word() {
        let rules = || Trial::new("", "").change(RULES_FILE, Some("a|b"), Some(""));
        assert!(rules().judge(check, Action::Write).questions[0].contains(RULES_FILE));
        assert!(rules().refusal(check, Action::Swept).contains("only a person"));
        assert_eq!(rules().by(&[], Way::Tool).judge(check, Action::Swept), Verdict::default());
        assert_eq!(Trial::new("", "").change("a.txt", None, Some("")).judge(check, Action::Write), Verdict::default());
    }

    #[test]
    fn the_persons_own_file_is_refused() {
        let policy = r#"{"project_config": {"files": {"team": {"base": "root", "path": "./team.json"}}}}"#;
        let trial = Trial::new(policy, "").change("team.json", None, Some("{}"));
        assert!(trial.refusal(check, Action::Write).contains("belongs to the person"));
    }
}
