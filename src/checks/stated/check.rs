//! Refuses what a change adds against the team's own rules.

use std::collections::BTreeMap;

use anyhow::Result;

use super::added::{Edit, Sides};
use super::judge::Violation;
use super::rule::{Source, Stated};
use super::survey::{self, is_exempt};
use crate::change::{Change, Content};
use crate::checks::{MOST_SHOWN, Scene};
use crate::report::{Finding, Refusal, Verdict, words};
use crate::source::exemptions;
use crate::source::index::{Index, is_indexed};
use crate::workspace::{Root, text};

/// `None` is a file that is not there.
pub type Text<'a> = Option<&'a str>;
/// By root-relative path.
pub type Texts<'a> = BTreeMap<String, Text<'a>>;

pub fn check(scene: &Scene<'_>, verdict: &mut Verdict) {
    let sources: Vec<&Change> = scene.changes.iter().filter(|it| it.is_in_project() && is_indexed(&it.path)).collect();
    if !sources.is_empty() {
        verdict.contain("the team's rules", |verdict| judge(scene, &sources, verdict));
    }
}

/// `None` if only running the command will tell.
pub fn known(content: &Content) -> Option<Text<'_>> {
    matches!(content, Content::Absent | Content::Text(_)).then(|| content.text().ok().flatten())
}

pub fn reader<'a>(root: &'a Root, texts: &'a Texts<'_>) -> impl Fn(&str) -> Option<String> + Sync + 'a {
    |file| texts.get(file).map_or_else(|| text::read(&root.dir.join(file)).ok()?, |text| text.map(str::to_owned))
}

fn judge(scene: &Scene<'_>, sources: &[&Change], verdict: &mut Verdict) -> Result<()> {
    let refuse = |index: &Index, stated: &Stated| refusal(scene, sources, index, stated);
    let refusal = if scene.is_proposed() {
        scene.project.judge_quickly(scene.changes, refuse)?
    } else {
        scene.project.stated(scene.changes)?.map(|(index, stated)| refuse(index, stated))
    };
    if let Some(refusal) = refusal.flatten() {
        verdict.refuse(refusal);
    }
    Ok(())
}

fn refusal(scene: &Scene<'_>, sources: &[&Change], index: &Index, stated: &Stated) -> Option<Refusal> {
    let root = &scene.project.root;
    let (mut then, mut now, mut edits) = (Texts::new(), Texts::new(), Vec::new());
    for change in sources.iter().filter(|change| stated.covers(&change.path)) {
        let (Some(before), Some(after)) = (known(change.before()), known(change.after())) else { continue };
        let former = change.moved_from().and_then(|old| Some((root.relative(&old.target)?, &*old.text)));
        then.insert(change.path.clone(), before);
        now.insert(change.path.clone(), after);
        then.extend(former.clone().map(|(path, text)| (path, Some(text))));
        edits.push(Edit { path: &change.path, former: former.map(|(path, _)| path) });
    }
    if edits.is_empty() {
        return None;
    }
    let [before, after] =
        [&then, &now].map(|texts| index.with(texts.iter().map(|(path, text)| (path.as_str(), *text))));
    let (read_then, read_now) = (reader(root, &then), reader(root, &now));
    let (before, after) = (stated.world(&before, &read_then), stated.world(&after, &read_now));
    let mut added = Sides { stated, before: &before, after: &after, is_proposed: scene.is_proposed() }.added(&edits);
    added.retain(|it| is_exempt(&exemptions::read(&it.path, &read_now(&it.path).unwrap_or_default()), it).is_none());
    (!added.is_empty()).then(|| {
        let findings: Vec<Finding> = added.iter().map(|violation| survey::finding(stated, violation)).collect();
        let heading = scene.heading("broke the team's rules");
        Refusal::of_findings(&findings, format!("{heading}:\n{}", reasons(stated, &added)))
    })
}

/// Each rule once, with the lines that break it.
fn reasons(stated: &Stated, added: &[Violation]) -> String {
    let line = |Violation { rule, path, line, what, says, .. }: &Violation| {
        (survey::statement(&stated.rules[*rule], says), format!("{path}:{line}: {what}"))
    };
    let advice = if added.iter().all(|it| stated.rules[it.rule].source == Source::Modulith) {
        "Use what the other module exposes, or an event. If the modules should change, ask the person."
    } else {
        "Change the code so that the rule holds, and do not weaken its test. If the rule is wrong, tell the person."
    };
    format!("{}\n{advice}", words::grouped(added.iter().map(line), MOST_SHOWN))
}
