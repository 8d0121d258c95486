//! Spring mistakes that compile, pass the tests and fail in production.

mod calls;
mod configuration;
mod kin;
mod ownership;
mod proxies;
mod queries;
mod remotes;
pub mod scan;
mod sites;
mod surroundings;
mod switches;
#[cfg(test)]
mod tests;
mod unit;
mod vocabulary;

use crate::source::spring::is_configuration;
use anyhow::Context;

use self::surroundings::{Surroundings, is_main_source};
use self::unit::Unit;
use super::Scene;
use super::levelled::{self, Fault};
use crate::change::{Change, Content};
use crate::policy::levels::Level;
use crate::report::{Verdict, words};

pub fn check(scene: &Scene<'_>, verdict: &mut Verdict) {
    let levels = &scene.project.policy_in_force().levels;
    with_surroundings(scene, |around| {
        let mut faults = Vec::new();
        for change in scene.changes.iter().filter(|change| is_judged(change)) {
            let find = |_: &mut Verdict| {
                let added = levelled::added(change, levels, |text| faults_in(&change.path, text, around))?;
                // A file may be half-written until the agent stops.
                let mut added = added.or_else(|| scene.is_proposed().then(Vec::new)).context("it does not parse")?;
                if !added.is_empty() && !change.existed && is_configuration(&change.path) {
                    let old = in_other_formats(scene, &change.path, around);
                    added.retain(|fault| old.iter().all(|it| it.name != fault.name));
                }
                Ok(added)
            };
            faults.extend(verdict.contain(&change.path, find).into_iter().flatten().map(|fault| (change, fault)));
        }
        levelled::report(scene, &faults, verdict);
    });
}

/// At Stop, since the enabling annotation may come with a later write.
pub fn check_switches(scene: &Scene<'_>, verdict: &mut Verdict) {
    let levels = &scene.project.policy_in_force().levels;
    with_surroundings(scene, |around| {
        let mut faults: Vec<(&Change, Fault)> = Vec::new();
        for change in scene.changes.iter().filter(|it| is_judged(it) && is_main_source(&it.path)) {
            let find = |text: &str| Some(switches::find(&Unit::new(&change.path, text, around)));
            // A file that cannot be read is told by the sweep.
            for fault in levelled::added(change, levels, find).ok().flatten().unwrap_or_default() {
                let is_first = || {
                    around
                        .saying(&fault.name)
                        .all(|file| scene.changes.iter().any(|it| it.path == file && !had(it, &fault.name)))
                };
                if faults.iter().all(|(_, known)| known.name != fault.name) && is_first() {
                    faults.push((change, fault));
                }
            }
        }
        if levels.not_enabled == Level::Refuse {
            levelled::report(scene, &faults, verdict);
        } else if !faults.is_empty() {
            let findings: Vec<_> = faults.iter().map(|(change, fault)| fault.finding(&change.path, levels)).collect();
            verdict.tell_model(format!("archhook advises:\n{}", words::lines(&findings, findings.len())));
        }
    });
}

fn had(change: &Change, word: &str) -> bool {
    change.before().text().is_ok_and(|text| text.is_some_and(|text| surroundings::says(&change.path, text, word)))
}

fn is_judged(change: &Change) -> bool {
    change.exists && change.is_in_project() && (is_main_source(&change.path) || is_configuration(&change.path))
}

fn with_surroundings(scene: &Scene<'_>, work: impl FnOnce(&Surroundings<'_>)) {
    let project = scene.project;
    let proposed = scene.changes.iter().filter(|it| scene.is_proposed() && (is_judged(it) || !it.exists));
    let known = proposed.filter(|it| matches!(it.after(), Content::Text(_) | Content::Absent));
    let pending = known.map(|it| (it.path.as_str(), it.after().text().ok().flatten())).collect();
    work(&Surroundings::new(project, &|word| project.sources_that_may_say(word), pending));
}

/// `None` if the text does not parse.
fn faults_in(file: &str, text: &str, around: &Surroundings<'_>) -> Option<Vec<Fault>> {
    if is_configuration(file) {
        return Some(configuration::find(file, text, around));
    }
    let unit = Unit::new(file, text, around);
    Some(in_code(&unit)).filter(|_| !unit.was_unreadable())
}

/// What was wrong in the `.properties` file that a new `.yml` one takes over, or the other way round.
fn in_other_formats(scene: &Scene<'_>, file: &str, around: &Surroundings<'_>) -> Vec<Fault> {
    let stem = file.rsplit_once('.').unwrap_or_default().0;
    let in_one = |other: String| {
        let changed = scene.changes.iter().find(|it| it.path == other);
        let text = changed.map_or_else(|| around.read(&other), |it| Some(it.before().text().ok()??.to_owned()))?;
        faults_in(&other, &text, around)
    };
    ["properties", "yml", "yaml"].map(|end| format!("{stem}.{end}")).into_iter().filter_map(in_one).flatten().collect()
}

fn in_code<'a>(unit: &'a Unit<'a>) -> Vec<Fault> {
    let all = [
        proxies::find,
        remotes::in_transactions,
        remotes::without_timeout,
        queries::in_loops,
        queries::on_shared_pools,
        ownership::find,
    ];
    all.iter().flat_map(|find| find(unit)).collect()
}
