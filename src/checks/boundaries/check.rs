//! Refuses the forbidden references that a change adds.

use std::collections::{HashMap, HashSet};

use anyhow::Result;

use super::baseline::Offender;
use super::{Rules, scan, without_legacy};
use crate::change::{Change, Content};
use crate::checks::{MOST_SHOWN, Scene};
use crate::report::{Finding, Refusal, Verdict, words};

pub fn check(scene: &Scene<'_>, verdict: &mut Verdict) {
    let covered = |change: &Change| change.exists && change.is_in_project();
    let (mut offenders, mut added) = (Vec::new(), Vec::new());
    scene.each(verdict, |change, verdict| {
        if !covered(change) || !scene.project.rules_in_force().may_cover(&change.path) {
            return Ok(());
        }
        match new_in(scene, scene.project.rules_in_force(), change) {
            Ok(Some((offender, names))) => {
                offenders.push(offender);
                added.push(names);
            }
            Ok(None) => {}
            // A write past a limit can be made smaller. What is in the tree is told to the person.
            Err(cause) if scene.is_proposed() && is_past_limit(change, &cause) => {
                verdict.refuse(Refusal::new("limit", scan::unchecked(&change.path, &cause).to_string()));
            }
            Err(cause) => return Err(cause),
        }
        Ok(())
    });
    if offenders.is_empty() {
        return;
    }
    // A baseline that cannot be read accepts nothing; `check` reports it.
    let baseline = scan::baseline(scene.project).unwrap_or_default();
    let added: HashMap<_, _> = offenders.iter().map(|offender| &offender.path).zip(added).collect();
    // The entries of a file that has moved go with it, and cannot also accept a copy.
    let adds_nothing = |change: &&Change| !added.contains_key(&change.path);
    let moved =
        scene.changes.iter().filter(adds_nothing).filter(|_| !scene.is_proposed()).filter_map(Change::moved_from);
    let moved: HashSet<_> = moved.map(|former| &former.target).collect();
    let exists = |file: &str| {
        let target = scene.project.root.dir.join(file);
        moved.contains(&target) || target.is_file()
    };
    let mut findings: Vec<Finding> = Vec::new();
    for (offender, violation) in baseline.compare(&offenders, exists).new {
        if added[&offender.path].contains(&violation.name) {
            findings.push(violation.finding(&offender.path, &offender.text));
        }
    }
    if !findings.is_empty() {
        let reason = format!(
            "{}:\n{}\nRetrying, or writing it another way, will not help. Move this code to a layer that may use it, \
             or depend on an interface of this layer. If the rule is wrong, tell the person.",
            scene.heading("added forbidden references"),
            words::lines(&findings, MOST_SHOWN)
        );
        verdict.refuse(Refusal::of_findings(&findings, reason));
    }
}

/// All that the file breaks, and the names among that which it did not break before, here or where it was moved from.
fn new_in(scene: &Scene<'_>, rules: &Rules, change: &Change) -> Result<Option<(Offender, Vec<String>)>> {
    if *change.after() == Content::Opaque {
        change.before().text()?;
    }
    let Some(offender) = scan::offender(rules, change)? else { return Ok(None) };
    let former = change.moved_from().and_then(|old| Some((scene.project.root.relative(&old.target)?, &*old.text)));
    let added = match change.before().text()?.map(|text| (change.path.clone(), text)).or(former) {
        Some((file, text)) => without_legacy(rules, offender.violations.clone(), &file, text)?,
        None => offender.violations.clone(),
    };
    let names: Vec<String> = added.into_iter().map(|violation| violation.name).collect();
    Ok((!names.is_empty()).then_some((offender, names)))
}

fn is_past_limit(change: &Change, cause: &anyhow::Error) -> bool {
    let is_huge = change.target.metadata().is_ok_and(|file| file.len() > crate::workspace::text::MAX_FILE_BYTES);
    is_huge || cause.is::<crate::source::TooComplex>()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::change::Former;
    use crate::checks::Action;
    use crate::checks::trial::Trial;

    const RULES: &str = "domain|org.springframework.";
    const CLEAN: &str = "class A {}\n";
    const WITH_SPRING: &str = "import org.springframework.Bean;\nclass A {}\n";

    #[test]
    fn only_what_is_added_is_refused_at_every_checkpoint() {
        for action in [Action::Write, Action::Written, Action::Swept] {
            let refusal = |before| {
                Trial::new("", RULES).change("domain/A.java", before, Some(WITH_SPRING)).refusal(check, action)
            };
            assert!(refusal(None).contains("domain/A.java:1") && refusal(Some(CLEAN)).contains("domain/A.java:1"));
            assert_eq!(refusal(Some(WITH_SPRING)), "");
        }
    }

    #[test]
    fn a_move_keeps_an_old_violation_old_unless_it_was_none_before() {
        for (old, is_new) in [("domain/old/A.java", false), ("web/A.java", true)] {
            let mut trial = Trial::new("", RULES).change("domain/A.java", None, Some(WITH_SPRING));
            let former = Former { target: trial.project.root.dir.join(old), text: WITH_SPRING.into() };
            trial.changes[0] = trial.changes[0].clone().with_former(former);
            assert_eq!(!trial.refusal(check, Action::Swept).is_empty(), is_new, "from {old}");
        }
    }

    #[test]
    fn a_file_that_cannot_be_judged_is_told_and_hides_no_other() {
        let deep = format!("fn f() {}{}", "{".repeat(5000), "}".repeat(5000));
        let trial = Trial::new("", ".|org.springframework.\n.|crate::a").change("a.rs", None, Some(&deep));
        let verdict = trial.change("B.java", None, Some(WITH_SPRING)).judge(check, Action::Swept);
        assert!(verdict.reasons()[0].contains("B.java:1") && !verdict.reasons()[0].contains("a.rs"));
        assert!(verdict.unchecked[0].starts_with("a.rs: "), "{verdict:?}");
    }
}
