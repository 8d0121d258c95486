//! While the policy or the rules cannot be read, nothing is written but their repair.

use super::Scene;
use crate::report::{Refusal, Subject, Verdict, words};
use crate::workspace::path;

const MOST_FAULTS_SHOWN: usize = 3;

pub fn check(scene: &Scene<'_>, verdict: &mut Verdict) {
    let project = scene.project;
    for change in scene.changes.iter().filter(|change| change.is_in_project()) {
        // A binary that is too old may fail to read a sound policy, and no agent can fix that.
        if !scene.is_proposed() || project.needs_newer_version().is_some() {
            project.trouble().into_iter().for_each(|trouble| verdict.tell_person(trouble));
            break;
        }
        let faults = project.faults();
        let listed = words::lines(&faults, MOST_FAULTS_SHOWN);
        let file = project.root.guard_file_at(&change.target).filter(|_| !faults.is_empty()).unwrap_or(&change.path);
        if faults.iter().any(|fault| path::is_same(&fault.path, file)) {
            verdict.ask(
                Subject::new("policy-unreadable").in_file(file),
                format!("archhook cannot read this file, and only a person may approve its repair:\n{listed}"),
            );
        } else if !faults.is_empty() {
            let reason = format!(
                "archhook cannot read its own configuration, so it refuses every write:\n{listed}\n\
                 Retrying will not help. Repair that file first (the person will be asked), or tell the person."
            );
            verdict.refuse(Refusal::in_files("policy-unreadable", [&change.path], reason));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::Action;
    use crate::checks::trial::Trial;
    use crate::workspace::POLICY_FILE;

    #[test]
    fn only_the_repair_of_a_broken_policy_may_be_written() {
        let writing = |policy, file| Trial::new(policy, "").change(file, None, Some("{}")).judge(check, Action::Write);
        assert!(writing("{,", "a.txt").reasons()[0].contains("extensions.json:1"));
        let repair = writing("{,", POLICY_FILE);
        assert!(repair.refusals.is_empty() && repair.questions.len() == 1);
        assert_eq!(writing("{}", "a.txt"), Verdict::default());
    }

    #[test]
    fn a_binary_that_is_too_old_refuses_nothing() {
        let trial = Trial::new(r#"{"required_version": "99.0.0"}"#, "no bar").change("a.txt", None, Some(""));
        let verdict = trial.judge(check, Action::Write);
        assert!(verdict.refusals.is_empty() && verdict.for_person[0].contains("99.0.0"));
    }
}
