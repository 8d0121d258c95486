//! The Spring mistakes in a project's files as they are.

use std::collections::HashMap;
use std::sync::{LazyLock, Mutex};

use anyhow::Result;
use rayon::prelude::*;

use super::surroundings::{Surroundings, is_main_source};
use super::unit::Unit;
use super::{configuration, faults_in, in_code, switches};
use crate::checks::levelled::{self, Fault};
use crate::checks::migrations;
use crate::project::Project;
use crate::report::{Check, Finding, Position, Severity};
use crate::source::exemptions::MARK;
use crate::source::spring::is_configuration;
use crate::workspace::{path, text};

static UNCHECKED: Check = Check {
    code: "spring-unchecked",
    severity: Severity::Warning,
    summary: "A file could not be checked for Spring mistakes.",
    page: "docs/spring.md",
};

/// The findings in the root-relative files and folders `places`, and the number of files that were checked.
pub fn scan(project: &Project, places: &[String]) -> Result<(Vec<Finding>, usize)> {
    let (root, levels) = (&project.root, &project.policy_in_force().levels);
    let is_judged = |file: &str| is_main_source(file) || is_configuration(file) || migrations::is_versioned(file);
    let mut chosen = places.iter().map(|place| project.files(place, is_judged)).collect::<Result<Vec<_>>>()?.concat();
    chosen.retain(|file| !project.own_services().any(|(folder, _)| path::is_within(file, folder)));
    chosen.sort_unstable();
    chosen.dedup();
    // Building the index would take longer than all the rest, and CI has none.
    let read = |file: String| Some((text::read(&root.dir.join(&file)).ok()??, file));
    let sources = LazyLock::new(|| {
        project.files("", is_main_source).unwrap_or_default().into_iter().filter_map(read).collect::<Vec<_>>()
    });
    let known = Mutex::new(HashMap::<String, Vec<String>>::new());
    let finder = |word: &str| {
        let search = || sources.iter().filter(|(text, _)| text.contains(word)).map(|(_, file)| file.clone()).collect();
        known.lock().map(|mut known| known.entry(word.to_owned()).or_insert_with(search).clone()).unwrap_or_default()
    };
    let around = Surroundings::new(project, &finder, HashMap::new());
    let in_file = |file: &String| {
        let unchecked =
            |cause: &str| vec![UNCHECKED.at(file, Position::START, format!("could not be checked: {cause}"))];
        let text = match text::read(&root.dir.join(file)) {
            Ok(text) => text.unwrap_or_default(),
            Err(cause) => return unchecked(&cause.to_string()),
        };
        let unit = Unit::new(file, &text, &around);
        let mut faults: Vec<Fault> = migrations::duplicate(project, file, &[]).into_iter().collect();
        if is_configuration(file) {
            faults.extend(configuration::find(file, &text, &around));
        } else if is_main_source(file) {
            faults.extend(in_code(&unit).into_iter().chain(switches::find(&unit)));
        }
        if unit.was_unreadable() {
            return unchecked("it does not parse");
        }
        let finding = |fault: &Fault| {
            let (finding, line) =
                (fault.finding(file, levels), text.lines().nth(fault.line - 1).filter(|_| is_main_source(file)));
            line.map_or(finding.clone(), |line| finding.underlining(line))
        };
        levelled::counted(faults, file, &text, levels).iter().map(finding).collect()
    };
    Ok((chosen.par_iter().flat_map_iter(in_file).collect(), chosen.len()))
}

/// The lines on which an exemption would spare something.
pub fn suspect_lines(project: &Project, file: &str, text: &str) -> Vec<usize> {
    if !text.contains(MARK) || !is_main_source(file) {
        return Vec::new();
    }
    let finder = |word: &str| project.sources_that_may_say(word);
    let around = Surroundings::new(project, &finder, HashMap::new());
    let faults =
        faults_in(file, text, &around).into_iter().flatten().chain(switches::find(&Unit::new(file, text, &around)));
    faults.flat_map(|fault| fault.lines().collect::<Vec<_>>()).collect()
}
