//! Holds an agent that has left the compose file at odds with the application.

use std::collections::HashMap;

use anyhow::Result;

use super::Gate;
use crate::checks::{MOST_SHOWN, Scene};
use crate::report::{Finding, Refusal, Verdict, words};

pub fn check(scene: &Scene<'_>, verdict: &mut Verdict) {
    let added = verdict.contain("compose", |_| added_faults(scene));
    report(added.unwrap_or_default(), verdict);
}

fn added_faults(scene: &Scene<'_>) -> Result<Vec<Finding>> {
    let Some(gate) = Gate::of(scene.project)? else { return Ok(Vec::new()) };
    if !scene.changes.iter().any(|change| gate.reads(&change.path)) {
        return Ok(Vec::new());
    }
    let changed: HashMap<&str, _> = scene.changes.iter().map(|change| (change.path.as_str(), change)).collect();
    let earlier = |file: &str| match changed.get(file) {
        Some(change) => Ok(change.before().text()?.map(str::to_owned)),
        None => gate.read(file),
    };
    gate.added_faults(&changed.keys().copied().collect::<Vec<_>>(), &earlier)
}

/// Errors are for the agent, and warnings for the person.
pub fn report(mut findings: Vec<Finding>, verdict: &mut Verdict) {
    findings.sort_by(Finding::by_place);
    findings.dedup();
    let (errors, warnings): (Vec<_>, Vec<_>) = findings.into_iter().partition(Finding::is_error);
    if !warnings.is_empty() {
        verdict.tell_person(format!("archhook compose:\n{}", words::lines(&warnings, MOST_SHOWN)));
    }
    if !errors.is_empty() {
        let reason = format!(
            "archhook: the compose setup will not work as it stands:\n{}\nFix this before you stop, or tell the person \
             why it must stay. `archhook compose` checks again.",
            words::lines(&errors, MOST_SHOWN)
        );
        verdict.refuse(Refusal::of_findings(&errors, reason));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::Action;
    use crate::checks::trial::Trial;
    use crate::project::Project;
    use crate::workspace::Root;

    #[test]
    fn a_fault_holds_only_the_change_that_brought_it() {
        let (folder, broken) = (tempfile::tempdir().unwrap(), "services: [\n");
        std::fs::write(folder.path().join("compose.yml"), broken).unwrap();
        for (before, is_held) in [("services: {}\n", true), (broken, false)] {
            let trial = Trial { project: Project::new(Root::at(folder.path())), changes: Vec::new() };
            let refusal = trial.change("compose.yml", Some(before), Some(broken)).refusal(check, Action::Swept);
            assert_eq!(refusal.contains("Compose cannot use this file"), is_held, "{refusal}");
        }
    }
}
