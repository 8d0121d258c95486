//! Refuses the forbidden references that a change adds, and advises against the discouraged ones.

use std::collections::{HashMap, HashSet};

use anyhow::Result;

use super::baseline::Offender;
use super::violation::{judge, once_each};
use super::{Rules, Violation, remedy, scan, without_legacy};
use crate::change::{Change, Content};
use crate::checks::{Action, MOST_SHOWN, Scene};
use crate::report::{Finding, Refusal, Verdict, words};

/// What some changes add.
#[derive(Default)]
struct Added {
    /// Each with all that it breaks, for the baseline to pair.
    offenders: Vec<Offender>,
    /// By file: the names among those that are new.
    names: HashMap<String, Vec<String>>,
    advice: Vec<Finding>,
}

pub fn check(scene: &Scene<'_>, verdict: &mut Verdict) {
    let mut added = Added::default();
    scene.each(verdict, |change, verdict| {
        if !change.exists || !change.is_in_project() || !scene.project.rules_in_force().may_cover(&change.path) {
            return Ok(());
        }
        let rules = scene.project.rules_in_force();
        match gather(scene, rules, change, &mut added) {
            // A write past a limit can be made smaller. What is in the tree is told to the person.
            Err(cause) if scene.is_proposed() && is_past_limit(change, &cause) && rules.may_refuse(&change.path) => {
                verdict.refuse(Refusal::new("limit", scan::unchecked(&change.path, &cause).to_string()));
                Ok(())
            }
            outcome => outcome,
        }
    });
    refuse_unaccepted(scene, &added, verdict);
    // A refused write earns its advice when it is made again.
    if !added.advice.is_empty() && verdict.refusals.is_empty() {
        let listed = words::lines(&added.advice, MOST_SHOWN);
        verdict.tell_model(format!("archhook advises, and does not refuse:\n{listed}\nKeep it only if it is meant."));
    }
}

fn refuse_unaccepted(scene: &Scene<'_>, Added { offenders, names: added, .. }: &Added, verdict: &mut Verdict) {
    if offenders.is_empty() {
        return;
    }
    // A baseline that cannot be read accepts nothing; `check` reports it.
    let baseline = scan::baseline(scene.project).unwrap_or_default();
    // The entries of a file that has moved go with it, and cannot also accept a copy.
    let adds_nothing = |change: &&Change| !added.contains_key(&change.path);
    let moved =
        scene.changes.iter().filter(adds_nothing).filter(|_| !scene.is_proposed()).filter_map(Change::moved_from);
    let moved: HashSet<_> = moved.map(|former| &former.target).collect();
    let exists = |file: &str| {
        let target = scene.project.root.dir.join(file);
        moved.contains(&target) || target.is_file()
    };
    let mut new = baseline.compare(offenders, exists).new;
    new.retain(|(offender, violation)| added[&offender.path].contains(&violation.name));
    if !new.is_empty() {
        let findings: Vec<Finding> =
            new.iter().map(|(offender, it)| it.finding(&offender.path, &offender.text)).collect();
        let placed: Vec<_> = new.iter().map(|(offender, violation)| (offender.path.as_str(), *violation)).collect();
        let heading = scene.heading("added forbidden references");
        let reason = format!("{heading}:\n{}\n{}", remedy::listed(&placed), remedy::advice(&placed));
        verdict.refuse(Refusal::of_findings(&findings, reason));
    }
}

fn gather(scene: &Scene<'_>, rules: &Rules, change: &Change, added: &mut Added) -> Result<()> {
    if *change.after() == Content::Opaque {
        change.before().text()?;
    }
    let Some(text) = change.after().text()? else { return Ok(()) };
    let judgement = judge(rules, &change.path, text)?;
    if let Some(offender) = Offender::of(&change.path, text, judgement.violations) {
        let new = only_new(scene, rules, change, offender.violations.clone())?;
        if !new.is_empty() {
            added.names.insert(change.path.clone(), new.into_iter().map(|violation| violation.name).collect());
            added.offenders.push(offender);
        }
    }
    if !judgement.advice.is_empty() && !matches!(scene.action, Action::Swept) {
        let new = only_new(scene, rules, change, once_each(judgement.advice))?;
        added.advice.extend(new.iter().map(|advice| advice.finding(&change.path, text)));
    }
    Ok(())
}

/// Those of `found` that the file did not have before, here or where it was moved from.
fn only_new(scene: &Scene<'_>, rules: &Rules, change: &Change, found: Vec<Violation>) -> Result<Vec<Violation>> {
    let former = || change.moved_from().and_then(|old| Some((scene.project.root.relative(&old.target)?, &*old.text)));
    Ok(match change.before().text()?.map(|text| (change.path.clone(), text)).or_else(former) {
        Some((file, text)) => without_legacy(rules, found, &file, text)?,
        None => found,
    })
}

fn is_past_limit(change: &Change, cause: &anyhow::Error) -> bool {
    let is_huge = change.target.metadata().is_ok_and(|file| file.len() > crate::workspace::text::MAX_FILE_BYTES);
    is_huge || cause.is::<crate::source::TooComplex>()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::change::Former;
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
    fn a_rule_that_warns_advises_with_the_write_and_never_again() {
        let judged = |before, action| {
            let trial = Trial::new("", &format!("# warn\n{RULES}"));
            trial.change("domain/A.java", before, Some(WITH_SPRING)).judge(check, action)
        };
        let first = judged(Some(CLEAN), Action::Write);
        assert!(first.refusals.is_empty() && first.for_model[0].contains("domain/A.java:1"), "{first:?}");
        assert_eq!(judged(Some(WITH_SPRING), Action::Write), Verdict::default());
        assert_eq!(judged(Some(CLEAN), Action::Swept), Verdict::default());
    }

    #[test]
    fn a_rule_that_warns_excuses_nothing_that_another_forbids() {
        let rules = format!("# warn\n.|org.\n\n{RULES}");
        let mut trial = Trial::new("", &rules).change("domain/A.java", None, Some(WITH_SPRING));
        let former = Former { target: trial.project.root.dir.join("web/A.java"), text: WITH_SPRING.into() };
        trial.changes[0] = trial.changes[0].clone().with_former(former);
        assert!(trial.refusal(check, Action::Write).contains("forbidden-imports.txt:4"));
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
