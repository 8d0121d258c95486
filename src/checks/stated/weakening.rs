//! Tells the person of a turn or a branch that asks less of the architecture.

use std::collections::BTreeSet;

use anyhow::Result;

use super::archunit::FILES;
use super::check::{Texts, known, reader};
use super::rule::{Rule, Stated};
use crate::change::Change;
use crate::checks::{MOST_SHOWN, Scene};
use crate::project::Project;
use crate::project::stated::{mentions_a_tool, read_from};
use crate::report::{Verdict, words};
use crate::source::index::is_indexed;
use crate::source::tokens;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Loss {
    /// Goes on from "this turn".
    pub what: String,
    pub path: String,
    pub line: usize,
}

pub fn check(scene: &Scene<'_>, verdict: &mut Verdict) {
    let found = verdict.contain("the team's rules", |_| losses(scene.project, scene.changes)).unwrap_or_default();
    let found: Vec<String> = found.into_iter().map(|loss| loss.what).collect();
    if !found.is_empty() {
        verdict.tell_once(format!(
            "archhook: the architecture rules may now ask less. This turn\n{}",
            words::lines(&found, MOST_SHOWN)
        ));
    }
}

pub fn losses(project: &Project, changes: &[Change]) -> Result<Vec<Loss>> {
    let in_file = |change: &Change| Some(Loss { what: in_files(change)?, path: change.path.clone(), line: 1 });
    Ok(changes.iter().filter_map(in_file).chain(in_rules(project, changes)?).collect())
}

fn in_files(change: &Change) -> Option<String> {
    let (_, name) = change.path.rsplit_once('/')?;
    let is_in_store = name == "stored.rules" || change.target.with_file_name("stored.rules").is_file();
    if !is_in_store && !FILES.contains(&name) {
        return None;
    }
    let lines = |content| -> Option<Vec<&str>> {
        Some(
            known(content)?
                .unwrap_or_default()
                .lines()
                .map(str::trim)
                .filter(|it| !it.is_empty() && !it.starts_with('#'))
                .collect(),
        )
    };
    let (before, after) = (lines(change.before())?, lines(change.after())?);
    let has_more = |more: &[&str], less: &[&str]| !BTreeSet::from_iter(more).is_subset(&BTreeSet::from_iter(less));
    let file = &change.path;
    match name {
        "stored.rules" => {
            has_more(&before, &after).then(|| format!("removed a rule from {file}, so its next run freezes all anew"))
        }
        "archunit.properties" => has_more(&after, &before).then(|| format!("changed {file}")),
        _ if is_in_store => (after.len() > before.len())
            .then(|| format!("froze {} more in {file}", words::count(after.len() - before.len(), "violation"))),
        _ => has_more(&after, &before).then(|| format!("added an ignore pattern to {file}")),
    }
}

fn in_rules(project: &Project, changes: &[Change]) -> Result<Vec<Loss>> {
    let mut texts = Texts::new();
    for change in changes.iter().filter(|it| it.is_in_project() && is_indexed(&it.path)) {
        texts.extend(known(change.before()).map(|text| (change.path.clone(), text)));
    }
    let Some((index, now)) = (!texts.is_empty()).then(|| project.stated(changes)).transpose()?.flatten() else {
        return Ok(Vec::new());
    };
    // A constant of a rule may stand in any test file.
    let may_matter =
        |file: &String| texts[file].is_some_and(|text| mentions_a_tool(text) || now.sources.contains(file));
    if !texts.keys().any(may_matter) {
        return Ok(Vec::new());
    }
    let before = index.with(texts.iter().map(|(path, text)| (path.as_str(), *text)));
    let then = read_from(&project.root, &before, &reader(&project.root, &texts)).0;
    let lost = then
        .rules
        .iter()
        .filter(|rule| rule.body.as_ref().err().is_none_or(|why| !why.contains("disabled")) && !is_kept(rule, now));
    let describe = |rule: &Rule| {
        let heir = now.rules.iter().find(|it| it.name == rule.name);
        let (how, Rule { path, line, .. }) = heir.map_or(("removed", rule), |heir| ("changed", heir));
        Loss { what: format!("{how} the rule {} ({path}:{line})", rule.name), path: path.clone(), line: *line as usize }
    };
    let mut found: BTreeSet<Loss> = lost.map(describe).collect();
    // What a rule means that we cannot read, only its text tells.
    let unread: BTreeSet<&String> =
        then.rules.iter().filter(|rule| rule.body.is_err()).map(|rule| &rule.path).collect();
    for change in changes.iter().filter(|change| found.is_empty() && unread.contains(&change.path)).collect::<Vec<_>>()
    {
        let [before, after] = [change.before(), change.after()]
            .map(|it| tokens(&change.path, it.text().ok().flatten().unwrap_or_default()));
        let mut rest = after.iter();
        found.extend((!before.iter().all(|token| rest.any(|kept| kept == token))).then(|| Loss {
            what: format!("changed the code of a rule in {}", change.path),
            path: change.path.clone(),
            line: 1,
        }));
    }
    Ok(found.into_iter().collect())
}

/// Under any name, and perhaps with a further demand.
fn is_kept(old: &Rule, now: &Stated) -> bool {
    let terms = |rule: &Rule| {
        let body = rule.body.as_ref().map(|body| {
            (
                &body.scope,
                body.frozen.is_some(),
                body.clauses.iter().any(|it| it.needs_subject),
                body.modules.as_ref().map(|it| it.open()),
            )
        });
        postcard::to_allocvec(&body).ok()
    };
    let asks_as_much = |new: &Rule| {
        new.text.strip_prefix(&old.text).is_some_and(|more| {
            more.is_empty()
                || (more.starts_with(" and should") && !more.contains(" or should") && !old.text.starts_with("no "))
        })
    };
    now.rules.iter().any(|new| asks_as_much(new) && terms(new) == terms(old))
}
