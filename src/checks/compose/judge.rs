//! The checks that need no Docker, over a whole survey.

use super::broker::Brokers;
use super::checks::{self, Fault, HOST_DEFAULT, UNREADABLE};
use super::layout::module_of;
use super::service::Service;
use super::setup::{Rank, Setup};
use super::survey::Survey;
use super::{container, datasource, host, images};
use crate::report::Finding;

/// `before` is the project before a turn, where there is one to compare with.
pub fn faults(survey: &Survey<'_>, before: Option<&Survey<'_>>) -> Vec<Fault> {
    let mut faults = survey.gaps.clone();
    faults.extend(images::check(survey));
    let mut in_containers = Vec::new();
    // Containers are judged once for a file, with all the modules that it serves.
    let is_first = |setup: &&Setup| {
        let is_wider = |other: &Setup| other.rank != Rank::Named && other.main_file() == setup.main_file();
        setup.rank != Rank::Named || !survey.judged().any(is_wider)
    };
    for setup in survey.judged().filter(is_first) {
        let mut found = of_services(survey, setup, setup.services(), before);
        // A file that is made to be laid over this one may be what completes it.
        for services in &setup.overlaid {
            let still = of_services(survey, setup, services, before);
            found.retain(|fault| still.iter().any(|other| other.subject == fault.subject));
        }
        faults.extend(found);
        in_containers.extend(survey.apps(setup, setup.services()).into_iter().map(|app| &app.module.folder));
    }
    for module in &survey.modules {
        // With the wrong port it would be compared with the wrong database.
        let is_told = |it: &Fault, told: &Fault| {
            told.finding.check == &HOST_DEFAULT
                && (&told.finding.path, told.finding.position) == (&it.finding.path, it.finding.position)
        };
        let mut logins = datasource::on_host(survey, module);
        logins.retain(|it| !faults.iter().any(|told| is_told(it, told)));
        faults.extend(logins);
        if !in_containers.contains(&&module.folder) {
            faults.extend(host::without_container(survey, module));
        }
    }
    if survey.judged().next().is_some() {
        faults.extend(datasource::unusable_patterns(survey));
    }
    faults
}

fn of_services(survey: &Survey<'_>, setup: &Setup, services: &[Service], before: Option<&Survey<'_>>) -> Vec<Fault> {
    let apps = survey.apps(setup, services);
    let mut faults = Brokers { survey, setup, services, apps: &apps }.check(before);
    for app in &apps {
        faults.extend(container::check(survey, app, services));
        faults.extend(host::defaults(survey, app, services));
        faults.extend(datasource::in_container(survey, app, services));
    }
    faults
}

/// What is wrong `now`, and was not `before`.
pub fn added(now: &Survey<'_>, before: &Survey<'_>) -> Vec<Finding> {
    let (mut new, old) = (faults(now, Some(before)), faults(before, None));
    // What a broken file hid until the turn repaired it is not the turn's doing.
    let is_repaired = |fault: &Fault| !new.iter().any(|other| other.subject == fault.subject);
    let was_hidden = before.gaps.iter().any(is_repaired);
    let is_old = |fault: &Fault| {
        let has_moved = |path: &str| matches!((now.read)(path), Ok(None));
        let is_there = |path: &str| module_of(path) == module_of(&fault.finding.path) || has_moved(path);
        old.iter().any(|old| old.subject == fault.subject && is_there(&old.finding.path))
    };
    let broken = host::broken(now, before);
    new.retain(|fault| !broken.iter().any(|other| other.finding.message == fault.finding.message));
    let added = new.into_iter().chain(broken).filter(|fault| !is_old(fault)).map(|fault| fault.finding);
    added
        .map(|finding| if was_hidden && finding.check != &UNREADABLE { checks::uncovered(finding) } else { finding })
        .collect()
}
