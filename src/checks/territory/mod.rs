//! Holds each writer to its territory.

mod place;

use super::{MOST_SHOWN, Scene};
use crate::change::{Change, Way};
use crate::policy::{self, Policy, Territory};
use crate::report::{Refusal, Verdict, words};
use crate::workspace::POLICY_FILE;

const MOST_OWNERS_SHOWN: usize = 3;

pub fn check(scene: &Scene<'_>, verdict: &mut Verdict) {
    let mut strays: Vec<(&Territory, Vec<(String, &Change)>)> = Vec::new();
    for change in scene.changes {
        // A write that was announced has had its place judged.
        let unjudged =
            change.origins.iter().filter(|it| scene.is_proposed() || !matches!(it.way, Way::Tool | Way::Command));
        for territory in unjudged.filter_map(|origin| origin.territory.as_ref()) {
            let Some(file) = place::outside(territory, scene, change) else { continue };
            match strays.iter_mut().find(|(known, _)| *known == territory) {
                Some((_, files)) => files.push((file, change)),
                None => strays.push((territory, vec![(file, change)])),
            }
        }
    }
    for (territory, files) in strays {
        let (names, changes): (Vec<_>, Vec<&Change>) = files.into_iter().unzip();
        verdict.refuse(if scene.is_proposed() {
            let (rule, paths) = (format!("territory: {}", territory.class), changes.iter().map(|it| &it.path));
            Refusal::in_files(&rule, paths, reason(territory, &names, scene.home.policy_in_force()))
        } else {
            stray_changes(territory, &changes, scene)
        });
    }
}

/// `files` are relative to the root, or absolute outside it.
fn reason(territory: &Territory, files: &[String], policy: &Policy) -> String {
    let what = match files {
        [file] => format!("{file} is outside its territory."),
        _ => format!("each of these is outside its territory:\n{}", words::lines(files, MOST_SHOWN)),
    };
    let in_project = files.first().filter(|file| std::path::Path::new(file).is_relative());
    let mut owners = in_project.map(|file| policy::owners(file, policy)).unwrap_or_default();
    owners.truncate(MOST_OWNERS_SHOWN);
    let instead = if owners.is_empty() {
        "No skill or agent owns that path: say in your answer what should change there, and leave it to the person. \
         Scratch files go in the temporary folder."
            .into()
    } else {
        format!("That change belongs to {}: describe it in your own files or your answer instead.", owners.join(" or "))
    };
    format!(
        "guard: {territory} cannot write this: {what}\n{}\n{instead}\nRetrying, or writing it another way, will not \
         help. Only the person can widen {} in {POLICY_FILE}.",
        territory.allowance(),
        territory.key()
    )
}

fn stray_changes(territory: &Territory, changes: &[&Change], scene: &Scene<'_>) -> Refusal {
    let listed = words::lines(changes, MOST_SHOWN);
    let reason = format!(
        "guard: the sweep found stray changes{}:\n{listed}\nFor {territory}, each of these is outside its territory. {}",
        scene.place(),
        territory.allowance()
    );
    let mut refusal = Refusal::in_files("stray-write", changes.iter().map(|it| &it.path), reason)
        .in_brief(format!("Outside the territory of {territory}:\n{listed}"));
    for change in changes {
        refusal.undo.extend(change.undoing(|origin| origin.territory.as_ref() == Some(territory)));
    }
    refusal
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::Action;
    use crate::checks::trial::Trial;

    const POLICY: &str = r#"{"guard": {"sweep_exempt": ["*.log"]}, "skill_classes": {"classes": {
        "design": {"skills": ["design"], "write_allow": ["docs/**"]},
        "build": {"skills": ["bump"], "write_allow": ["pom.xml"]}}}}"#;

    fn writing(file: &str, skills: &[&str], way: Way) -> Trial {
        Trial::new(POLICY, "").change(file, Some("a"), Some("b")).by(skills, way)
    }

    #[test]
    fn a_write_outside_is_refused_with_its_owner() {
        let refusal = writing("pom.xml", &["design"], Way::Tool).refusal(check, Action::Write);
        assert!(refusal.contains("pom.xml is outside its territory") && refusal.contains("/bump"), "{refusal}");
        assert_eq!(writing("docs/a.md", &["design"], Way::Tool).refusal(check, Action::Write), "");
        assert_eq!(writing("pom.xml", &[], Way::Tool).refusal(check, Action::Write), "");
    }

    #[test]
    fn the_sweep_holds_only_what_was_not_judged_and_is_not_exempt() {
        let verdict = writing("pom.xml", &["design"], Way::Script).judge(check, Action::Swept);
        assert!(verdict.refusals[0].reason.contains("pom.xml (changed)") && verdict.refusals[0].undo.len() == 1);
        assert_eq!(writing("pom.xml", &["design"], Way::Tool).refusal(check, Action::Swept), "");
        assert_eq!(writing("run.log", &["design"], Way::Script).refusal(check, Action::Swept), "");
    }
}
