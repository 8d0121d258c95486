//! Approved specs are frozen, and approval needs a sound checklist.

mod checklist;
mod spec;

use std::collections::HashMap;

use anyhow::Result;

use super::Scene;
use crate::change::{Change, Content, Way};
use crate::report::{Refusal, Subject, Verdict};
use crate::workspace::text;
use spec::{InUseCase, Steps};

/// Each is a paragraph.
const MOST_REFUSALS: usize = 3;

pub fn check(scene: &Scene<'_>, verdict: &mut Verdict) {
    let guard = &scene.project.policy_in_force().guard;
    let mut changed_specs = HashMap::<&str, Vec<&Change>>::new();
    for change in scene.changes {
        if let Some(place) = InUseCase::of(&change.path, guard).filter(InUseCase::is_spec) {
            changed_specs.entry(place.folder).or_default().push(change);
        }
    }
    let (mut statuses, mut refusals) = (HashMap::new(), Vec::<Refusal>::new());
    scene.each(verdict, |change, _| {
        let Some(place) = InUseCase::of(&change.path, guard).filter(|place| !place.is_exempt(guard)) else {
            return Ok(());
        };
        let was_judged = change.origins.iter().all(|origin| origin.way == Way::Tool);
        if !scene.is_proposed() && (was_judged || scene.project.is_sweep_exempt(&change.path)) {
            return Ok(());
        }
        if !statuses.contains_key(place.folder) {
            let changed = changed_specs.get(place.folder).map_or(&[][..], Vec::as_slice);
            statuses.insert(place.folder.to_owned(), frozen_before(scene, &place, changed)?);
        }
        refusals.extend(judge(scene, change, &place, statuses[place.folder].as_deref())?);
        Ok(())
    });
    let unsaid = refusals.split_off(MOST_REFUSALS.min(refusals.len()));
    if let Some(last) = refusals.last_mut() {
        last.undo.extend(unsaid.into_iter().flat_map(|refusal| refusal.undo));
    }
    refusals.into_iter().for_each(|refusal| verdict.refuse(refusal));
}

fn judge(scene: &Scene<'_>, change: &Change, place: &InUseCase<'_>, frozen: Option<&str>) -> Result<Option<Refusal>> {
    let policy = scene.project.policy_in_force();
    let (guard, steps) = (&policy.guard, if scene.is_proposed() { Steps::One } else { Steps::Any });
    let texts = if place.is_spec() { (change.before().text()?, change.after().text()?) } else { (None, None) };
    let Some(status) = frozen.filter(|status| scene.is_proposed() || !spec::can_reopen(status, guard)) else {
        let (before, Some(after)) = texts else { return Ok(None) };
        return checklist::at_approval(&change.path, before, after, policy);
    };
    let is_legal = match texts {
        (Some(before), _) if spec::frozen_status(before, guard).is_none() => false,
        (Some(before), Some(after)) => spec::is_legal_change(before, after, steps, guard),
        (Some(_), None) => *change.after() == Content::Pending,
        (None, _) => false,
    };
    let undo = change.undoing(|origin| origin.way != Way::Tool).into_iter().collect();
    let brief = format!("{change}, though its spec is {status}");
    Ok((!is_legal).then(|| Refusal {
        undo,
        subjects: vec![Subject::new("frozen-spec").in_file(&change.path)],
        ..place.refusal(status, guard).in_brief(brief)
    }))
}

/// The status that froze the folder before its `changed` specs were.
fn frozen_before(scene: &Scene<'_>, place: &InUseCase<'_>, changed: &[&Change]) -> Result<Option<String>> {
    let (root, guard) = (&scene.project.root, &scene.project.policy_in_force().guard);
    let mut specs = Vec::new();
    for change in changed {
        specs.extend(change.before().text()?.map(str::to_owned));
    }
    for file in place.specs(root).iter().filter(|file| changed.iter().all(|change| change.path != **file)) {
        specs.extend(text::read(&root.dir.join(file))?);
    }
    Ok(specs.iter().find_map(|spec| spec::frozen_status(spec, guard)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::Action;
    use crate::checks::trial::Trial;

    const SPEC: &str = "docs/use-cases/UC-1/UC-1-spec.md";
    const APPROVED: &str = "---\nstatus: approved\n---\nPay.\n- [ ] 1. Domain\n";

    #[test]
    fn a_frozen_spec_gets_one_verdict_before_the_write_and_after() {
        for (after, is_legal) in [
            (Some(APPROVED.replace("[ ]", "[x]")), true),
            (Some(APPROVED.replace("approved", "implemented")), true),
            (Some(APPROVED.replace("approved", "draft")), false),
            (Some(APPROVED.replace("Pay", "Refund")), false),
            (None, false),
        ] {
            let trial = Trial::new("", "").change(SPEC, Some(APPROVED), after.as_deref());
            for action in [Action::Write, Action::Swept] {
                assert_eq!(trial.refusal(check, action).is_empty(), is_legal, "{after:?}");
            }
        }
    }

    #[test]
    fn removing_the_spec_thaws_nothing_and_a_draft_freezes_nothing() {
        let with_page = |spec: &str| {
            let trial = Trial::new("", "").change(SPEC, Some(spec), None);
            trial.change("docs/use-cases/UC-1/10-domain.md", Some("a"), Some("b")).refusal(check, Action::Swept)
        };
        assert!(with_page(APPROVED).contains("10-domain.md cannot change"));
        assert_eq!(with_page(&APPROVED.replace("approved", "draft")), "");
    }
}
