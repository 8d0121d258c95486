//! The compose gate: does the compose file agree with the application, its tests and what is running?

mod address;
mod check;
mod checks;
mod datasource;
mod docker;
mod images;
mod live;
mod service;
mod settings;
mod spring;
mod stack;
mod variables;
mod wiring;
mod yaml;

use std::cell::OnceCell;
use std::io;

use anyhow::{Result, anyhow};

use crate::project::Project;
use crate::report::Finding;
use crate::workspace::glob::Glob;
use crate::workspace::{env, files, text};
pub use check::{check, report};
use checks::{Fault, UNCHECKED, UNREADABLE};
use service::Service;
use settings::{GATE_FILE, Settings};
use stack::{Read, Stack};
use wiring::Wiring;
use yaml::{Place, Unreadable};

/// Every finding, with Docker's view if `live`. `None` without a compose file.
pub fn inspect(project: &Project, live: bool) -> Result<Option<Vec<Finding>>> {
    let Some(gate) = Gate::of(project)? else { return Ok(None) };
    let mut findings: Vec<_> = gate.faults()?.into_iter().map(|fault| fault.finding).collect();
    if live {
        findings.extend(gate.live_findings());
    }
    findings.sort_by(Finding::by_place);
    findings.dedup();
    Ok(Some(findings))
}

/// What is wrong with `.claude/compose-gate.json`, if anything. `None` without that file.
pub fn override_faults(project: &Project) -> Option<Vec<Finding>> {
    project.root.guard_file(GATE_FILE).exists().then(|| settings::exited(project).err().unwrap_or_default())
}

/// Whether one of the application's configuration files sets `property` to true.
pub fn is_switched_on(file: &str, text: &str, property: &str) -> bool {
    let properties = spring::parse(file, text).unwrap_or_default();
    properties.iter().any(|it| it.is(property) && it.value.trim_end_matches('}').to_lowercase().ends_with("true"))
}

/// The compose checks of one project.
pub struct Gate<'a> {
    project: &'a Project,
    main_file: &'static str,
    settings: Settings<'a>,
    config_globs: Vec<Glob>,
    stack: OnceCell<Stack>,
    sources: OnceCell<Vec<String>>,
}

impl<'a> Gate<'a> {
    /// `None` without a compose file.
    pub fn of(project: &'a Project) -> Result<Option<Self>> {
        let Some(main_file) = stack::FILES.into_iter().find(|file| project.root.dir.join(file).is_file()) else {
            return Ok(None);
        };
        let policy = project.personal_policy().map_err(|faults| anyhow!(crate::report::words::lines(faults, 1)))?;
        let settings = Settings::of(&policy.compose);
        let config_globs = settings.config_globs.iter().map(|pattern| Glob::new(pattern)).collect();
        Ok(Some(Self { project, main_file, settings, config_globs, stack: OnceCell::new(), sources: OnceCell::new() }))
    }

    /// Whether the checks that need no Docker read the root-relative `file`.
    fn reads(&self, file: &str) -> bool {
        is_source(&self.config_globs, file) || stack::FILES.contains(&file) || self.stack().files.contains(file)
    }

    /// What the checks that need no Docker find.
    fn faults(&self) -> Result<Vec<Fault>> {
        self.faults_in(self.stack(), &|file| self.read(file), &[])
    }

    /// What they find now, and would not find if the files held what `earlier` gives, as the `changed` ones did.
    fn added_faults(&self, changed: &[&str], earlier: Read<'_>) -> Result<Vec<Finding>> {
        let now = self.faults()?;
        if now.is_empty() {
            return Ok(Vec::new());
        }
        let before = self.faults_in(&stack::load(earlier, &env::var), earlier, changed)?;
        let is_old = |fault: &Fault| before.iter().any(|old| old.subject == fault.subject);
        // What a broken file hid until the turn repaired it is not the turn's doing.
        let was_hidden = before.iter().any(|old| old.finding.check == &UNREADABLE);
        let added = now.into_iter().filter(|fault| !is_old(fault)).map(|fault| fault.finding);
        Ok(added.map(|finding| if was_hidden { checks::uncovered(finding) } else { finding }).collect())
    }

    /// What Docker says. That it cannot be asked is a warning.
    pub fn live_findings(&self) -> Vec<Finding> {
        let Ok(services) = &self.stack().services else { return Vec::new() };
        let (dir, top) = (&self.project.root.dir, Place::line(self.main_file, 1));
        let unchecked = |what: &str, cause: anyhow::Error| {
            checks::finding(&UNCHECKED, &top, format!("{what} were not checked: {cause:#}"))
        };
        let containers = match docker::project_containers(dir) {
            Ok(containers) => containers,
            Err(cause) => return vec![unchecked("containers and ports", cause)],
        };
        let exited = settings::exited(self.project);
        let mut findings = live::states(services, &containers, exited.as_ref().copied().unwrap_or_default(), &top);
        findings.extend(exited.err().into_iter().flatten().map(|fault| {
            UNCHECKED.at(&fault.path, fault.position, format!("{}, so an exited container blocks", fault.message))
        }));
        if services.iter().any(|service| service.host_ports().next().is_some()) {
            match docker::running_containers(dir) {
                Ok(running) => findings.extend(live::ports(services, &containers, &running)),
                Err(cause) => findings.push(unchecked("ports", cause)),
            }
        }
        findings
    }

    fn read(&self, file: &str) -> io::Result<Option<String>> {
        text::read(&self.project.root.dir.join(file))
    }

    fn stack(&self) -> &Stack {
        self.stack.get_or_init(|| stack::load(&|file| self.read(file), &env::var))
    }

    /// `extra` names files that `read` may know although they are gone.
    fn faults_in(&self, stack: &Stack, read: Read<'_>, extra: &[&str]) -> Result<Vec<Fault>> {
        let services = match &stack.services {
            Ok(services) if services.is_empty() => return Ok(Vec::new()),
            Ok(services) => services,
            Err(Unreadable { place, cause }) => {
                return Ok(vec![Fault::new(&UNREADABLE, place, "", format!("Compose cannot use this file: {cause}"))]);
            }
        };
        let globs = &self.config_globs;
        if self.sources.get().is_none() {
            self.sources.set(files::list(&self.project.root, "", |file| is_source(globs, file))?).ok();
        }
        let listed = self.sources.get().into_iter().flatten().map(String::as_str);
        let sources: std::collections::BTreeSet<_> =
            listed.chain(extra.iter().copied().filter(|file| is_source(globs, file))).collect();
        Ok(judge(services, sources, read, &self.settings))
    }
}

fn is_source(config_globs: &[Glob], file: &str) -> bool {
    images::is_test_source(file) || config_globs.iter().any(|glob| glob.covers(file))
}

fn judge<'a>(
    services: &[Service],
    sources: impl IntoIterator<Item = &'a str>,
    read: Read<'_>,
    settings: &Settings<'_>,
) -> Vec<Fault> {
    let mut faults: Vec<_> = services.iter().flat_map(|service| wiring::advertised(service, settings)).collect();
    let mut properties = Vec::new();
    for file in sources {
        let outcome = match read(file) {
            Ok(None) => Ok(()),
            Ok(Some(text)) if images::is_test_source(file) => {
                faults.extend(images::check(services, file, &text));
                Ok(())
            }
            Ok(Some(text)) => spring::parse(file, &text).map(|found| properties.extend(found)),
            Err(cause) => Err(Place::line(file, 1).unreadable(cause.to_string())),
        };
        if let Err(Unreadable { place, cause }) = outcome {
            let message = format!("this file was not compared with the compose file: {cause}");
            faults.push(Fault::new(&UNCHECKED, &place, file, message));
        }
    }
    let wiring = Wiring { services, properties: &properties, settings };
    faults.extend(wiring.check());
    faults.extend(datasource::check(&wiring));
    faults
}
