//! The compose gate: do the compose files agree with the application, its tests and what is running?

mod address;
mod app;
mod broker;
mod check;
mod checks;
mod container;
mod datasource;
mod dial;
mod docker;
mod dockerfile;
mod doubt;
mod host;
mod images;
mod judge;
mod layout;
mod live;
mod module;
mod pins;
mod run;
mod service;
mod settings;
mod setup;
mod stack;
mod survey;
mod syntax;
mod variables;
mod vocabulary;
pub mod weakening;

use std::collections::BTreeSet;
use std::io;

use anyhow::{Result, anyhow};

use crate::project::Project;
use crate::report::{Finding, words};
use crate::workspace::{env, text};
pub use check::{check, report};
use settings::{GATE_FILE, Settings};
use stack::{Read, Stack, Start};
use survey::Survey;

/// Each costs a call to Docker.
const MAX_LIVE_STACKS: usize = 4;

#[derive(Default)]
pub struct Inspection {
    pub findings: Vec<Finding>,
    /// The compose files that were judged.
    pub checked: Vec<String>,
    /// What was not, each with the reason.
    pub unchecked: Vec<String>,
}

/// Every finding, with Docker's view if `live`. `None` without a compose file.
pub fn inspect(project: &Project, live: bool) -> Result<Option<Inspection>> {
    with_survey(project, |survey| {
        let mut findings: Vec<_> = judge::faults(survey, None).into_iter().map(|fault| fault.finding).collect();
        let mut unchecked = unchecked(survey);
        if live {
            let (asked, others) = running_stacks(survey);
            findings.extend(live::check(project, &asked));
            unchecked.extend(
                (others > 0).then(|| format!("the containers of {}", words::count(others, "other compose file"))),
            );
        }
        findings.sort_by(Finding::by_place);
        findings.dedup();
        Inspection { findings, checked: survey.checked(), unchecked }
    })
}

/// Whether there is a compose file to check.
pub fn has_files(project: &Project) -> bool {
    with_survey(project, |survey| survey.judged().next().is_some()).is_ok_and(|found| found == Some(true))
}

/// What Docker says. With a compose file at the root, nothing is searched.
pub fn live_findings(project: &Project) -> Result<Option<Vec<Finding>>> {
    let at_root = root_stack(project);
    if !at_root.files.is_empty() {
        return Ok(Some(live::check(project, &[&at_root])));
    }
    with_survey(project, |survey| live::check(project, &running_stacks(survey).0))
}

/// What is wrong with `.claude/compose-gate.json`, if anything. `None` without that file.
pub fn override_faults(project: &Project) -> Option<Vec<Finding>> {
    project.root.guard_file(GATE_FILE).exists().then(|| settings::exited(project).err().unwrap_or_default())
}

/// What the checks find now, and would not find if the files held what `earlier` gives, as the `changed` ones did.
fn inspect_changes(project: &Project, changed: &[&str], earlier: Read<'_>) -> Result<Option<Inspection>> {
    with_survey(project, |now| {
        let gone = changed.iter().copied().filter(|file| survey::wants(now.settings, file));
        let files: BTreeSet<_> = now.files.iter().map(String::as_str).chain(gone).map(str::to_owned).collect();
        let (files, has_changed) = (Vec::from_iter(files), |file: &str| changed.contains(&file));
        let mut before = Survey::new(&files, earlier, now.settings, has_changed);
        before.pins.extend(now.pins.iter().filter(|pin| !has_changed(&pin.place.file)).cloned());
        before.gaps.extend(
            now.gaps
                .iter()
                .filter(|gap| layout::is_of_tests(&gap.finding.path) && !has_changed(&gap.finding.path))
                .cloned(),
        );
        let findings = judge::added(now, &before);
        let unchecked = now.passed_over.iter().filter(|file| changed.contains(file)).map(|file| passed_over(file));
        Inspection { findings, checked: now.checked(), unchecked: unchecked.collect() }
    })
}

/// `None` if there is no trace of a compose file. This searches the whole tree.
fn with_survey<T>(project: &Project, work: impl FnOnce(&Survey<'_>) -> T) -> Result<Option<T>> {
    let settings = Settings::of(project);
    let files = project.files("", |file| survey::wants(&settings, file))?;
    let read = |file: &str| read(project, file);
    let survey = Survey::new(&files, &read, &settings, |_| true);
    if survey.setups.is_empty() && survey.gaps.is_empty() && survey.passed_over.is_empty() {
        return Ok(None);
    }
    project.personal_policy().map_err(|faults| anyhow!(words::lines(faults, 1)))?;
    Ok(Some(work(&survey)))
}

fn read(project: &Project, file: &str) -> io::Result<Option<String>> {
    text::read(&project.root.dir.join(file))
}

fn root_stack(project: &Project) -> Stack {
    stack::load(Start::In(""), "", &|file| read(project, file), &env::var)
}

/// Those that Docker is asked about, which is the root's or else the surest, and how many others there are.
fn running_stacks<'a>(survey: &'a Survey<'_>) -> (Vec<&'a Stack>, usize) {
    let is_at_root = |stack: &Stack| stack.folder.as_deref() == Some("");
    let mut setups: Vec<_> = survey.judged().collect();
    setups.sort_by_key(|setup| (!is_at_root(&setup.stack), setup.rank, setup.scope.len()));
    let mut seen = BTreeSet::new();
    let mut stacks: Vec<_> = setups.into_iter().filter(|it| seen.insert(it.main_file())).map(|it| &it.stack).collect();
    stacks.truncate(if stacks.first().is_some_and(|first| is_at_root(first)) { 1 } else { MAX_LIVE_STACKS });
    let others = seen.len() - stacks.len();
    (stacks, others)
}

/// Why a compose file is not judged.
fn passed_over(file: &str) -> String {
    format!("{file}, as it adds to another compose file, stands in for one, or is not for development")
}

fn unchecked(survey: &Survey<'_>) -> Vec<String> {
    let files = survey.passed_over.iter().map(|file| passed_over(file));
    let apps = survey.judged().flat_map(|setup| survey.apps(setup, setup.services()));
    let apps =
        apps.filter_map(|app| Some(format!("the addresses in the service {}, as it {}", app.service.name, app.doubt?)));
    let modules = survey.modules.iter().filter(|module| module.known_runs().next().is_none()).map(|module| {
        let name = if module.folder.is_empty() { "the application" } else { &module.folder };
        format!("{name} on the host, as it loads configuration from elsewhere")
    });
    files.chain(apps).chain(modules).collect::<BTreeSet<_>>().into_iter().collect()
}
