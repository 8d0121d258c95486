//! All that the checks read, as it is now or as it was before a turn.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::app::App;
use super::checks::{Fault, UNCHECKED, UNREADABLE};
use super::layout::{self, module_of};
use super::module::Module;
use super::pins::{self, Pin};
use super::service::Service;
use super::settings::Settings;
use super::setup::{Finder, Rank, Setup};
use super::stack::{Read, folder_of};
use super::vocabulary::WORDS;
use crate::source::spring::{self, Document};
use crate::source::{Place, Unreadable};
use crate::workspace::{env, path};

pub struct Survey<'a> {
    pub read: Read<'a>,
    pub settings: &'a Settings<'a>,
    pub files: &'a [String],
    pub setups: Vec<Setup>,
    pub modules: Vec<Module>,
    pub pins: Vec<Pin>,
    /// The compose files that are in no setup which is judged.
    pub passed_over: Vec<&'a str>,
    /// What could not be read.
    pub gaps: Vec<Fault>,
}

/// Whether a survey needs to know that there is such a file.
pub fn wants(settings: &Settings<'_>, file: &str) -> bool {
    layout::is_of_tests(file)
        || layout::may_be_compose(file)
        || layout::is_project_file(file)
        || layout::may_be_init_script(file)
        || settings.is_config(file)
        || layout::started_in(file).is_some()
}

impl<'a> Survey<'a> {
    /// Of the tests, only those that are `in_view` are read.
    pub fn new(
        files: &'a [String],
        read: Read<'a>,
        settings: &'a Settings<'a>,
        in_view: impl Fn(&str) -> bool,
    ) -> Self {
        let (mut gaps, mut pins) = (Vec::new(), Vec::new());
        let modules = modules(files, read, settings, &mut gaps, &mut pins);
        let (mut named, mut missing) = (Vec::new(), Vec::new());
        for module in &modules {
            for list in module.compose_files(read) {
                match list {
                    Ok(files) => named.push((module.folder.as_str(), files)),
                    Err(place) => missing.push(place),
                }
            }
        }
        let all = || files.iter().map(String::as_str);
        let sources = all().filter(|file| crate::build::is_test(file) || settings.is_config(file)).map(module_of);
        let projects = sources.chain(all().filter(|file| layout::is_project_file(file)).map(folder_of));
        let finder = Finder { read, shell: &env::var, projects: projects.collect() };
        let candidates: Vec<_> = all().filter(|file| layout::may_be_compose(file)).collect();
        let setups = finder.find(&named, &candidates);
        let judged = || setups.iter().filter(|setup| setup.is_judged());
        let is_judged = |file: &str| judged().any(|setup| setup.stack.looked_at.contains(file));
        let passed_over = candidates.into_iter().filter(|file| !is_judged(file) && finder.is_compose(file)).collect();

        if judged().all(|setup| setup.services().is_empty()) {
            gaps.clear();
        } else {
            for file in all().filter(|file| layout::is_of_tests(file) && in_view(file)) {
                match text_of(file, read) {
                    Ok(text) => pins.extend(text.iter().flat_map(|text| pins::all_in(file, text))),
                    Err(unreadable) => gaps.push(not_compared(&unreadable)),
                }
            }
        }
        let message = "the compose file that this names is not there, so it was not checked.";
        gaps.extend(missing.iter().map(|place| Fault::new(&UNCHECKED, place, "named", message.into())));
        gaps.extend(judged().filter_map(unusable));
        Self { read, settings, files, setups, modules, pins, passed_over, gaps }
    }

    pub fn judged(&self) -> impl Iterator<Item = &Setup> {
        self.setups.iter().filter(|setup| setup.is_judged())
    }

    /// Those of `services`, which are `setup`'s, that run a module.
    pub fn apps<'s>(&'s self, setup: &Setup, services: &'s [Service]) -> Vec<App<'s>> {
        services.iter().filter_map(|service| App::of(service, self, &setup.scope)).collect()
    }

    pub fn serving(&self, module: &str) -> impl Iterator<Item = &Setup> {
        self.setups.iter().filter(move |setup| path::is_within(module, &setup.scope))
    }

    /// The `wanted` services in the nearest and surest setups of `module` that have any. The search goes no further up
    /// than a setup with a database or a broker, as the module then has its own.
    pub fn nearest(&self, module: &str, wanted: impl Fn(&Service) -> bool) -> Vec<&Service> {
        let judged =
            || self.serving(module).filter(|it| it.is_judged() && (it.rank != Rank::Named || it.scope == module));
        let is_server =
            |it: &Service| WORDS.servers.iter().any(|server| it.image().is_some_and(|it| it.is_one_of(&server.images)));
        let own = judged().filter(|it| it.services().iter().any(is_server)).map(|setup| setup.scope.len()).max();
        let is_near = |setup: &&Setup| own.is_none_or(|depth| setup.scope.len() >= depth);
        let mut tiers: BTreeMap<_, Vec<&Service>> = BTreeMap::new();
        for setup in judged().filter(is_near) {
            for service in setup.services().iter().filter(|service| wanted(service)) {
                tiers.entry((Reverse(setup.scope.len()), setup.rank)).or_default().push(service);
            }
        }
        tiers.into_values().next().unwrap_or_default()
    }

    /// Every service that a developer of `module` may have started.
    pub fn all_for(&self, module: &str) -> impl Iterator<Item = &Service> {
        self.serving(module).flat_map(|setup| setup.services().iter().chain(setup.overlaid.iter().flatten()))
    }

    /// The modules that `setup` serves.
    pub fn served(&self, setup: &Setup) -> impl Iterator<Item = &Module> {
        self.modules.iter().filter(|module| path::is_within(&module.folder, &setup.scope))
    }

    /// The files of the setups that are judged.
    pub fn checked(&self) -> Vec<String> {
        self.judged().flat_map(|setup| setup.stack.files.clone()).collect::<BTreeSet<_>>().into_iter().collect()
    }
}

/// Those whose configuration can be read. It may name images for tests too.
fn modules(
    files: &[String],
    read: Read<'_>,
    settings: &Settings<'_>,
    gaps: &mut Vec<Fault>,
    pins: &mut Vec<Pin>,
) -> Vec<Module> {
    let mut documents: BTreeMap<&str, Vec<Document>> = BTreeMap::new();
    for file in files.iter().filter(|file| settings.is_config(file)) {
        let parsed = text_of(file, read).and_then(|text| {
            pins.extend(text.iter().flat_map(|text| pins::all_in(file, text)));
            text.map(|text| spring::parse(file, &text)).transpose()
        });
        match parsed {
            Ok(None) => {}
            Ok(Some(found)) => documents.entry(module_of(file)).or_default().extend(found),
            Err(unreadable) => gaps.push(not_compared(&unreadable)),
        }
    }
    // Half of a configuration would be judged wrongly.
    let unreadable: BTreeSet<_> = gaps.iter().map(|gap| module_of(&gap.finding.path).to_owned()).collect();
    let mut beside = beside_modules(files, read, settings, gaps);
    for folder in beside.keys() {
        documents.entry(folder).or_default();
    }
    documents.retain(|folder, _| !unreadable.contains(*folder));
    let module =
        |(folder, documents)| Module::new(folder, documents, beside.remove(folder).unwrap_or_default(), read, settings);
    documents.into_iter().map(module).collect()
}

/// By module, the documents in its folder `config`. Such a folder without sources beside it may be a config server's.
fn beside_modules<'a>(
    files: &'a [String],
    read: Read<'_>,
    settings: &Settings<'_>,
    gaps: &mut Vec<Fault>,
) -> BTreeMap<&'a str, Vec<Document>> {
    let has_sources = |folder: &&str| files.iter().any(|file| path::is_within(file, &path::join(folder, "src")));
    let mut documents: BTreeMap<&str, Vec<Document>> = BTreeMap::new();
    for file in files {
        let Some(folder) = layout::started_in(file).filter(|_| !settings.is_config(file)).filter(has_sources) else {
            continue;
        };
        match text_of(file, read).and_then(|text| text.map(|text| spring::parse(file, &text)).transpose()) {
            Ok(None) => {}
            Ok(Some(found)) => documents.entry(folder).or_default().extend(found),
            Err(unreadable) => gaps.push(not_compared(&unreadable)),
        }
    }
    documents
}

fn text_of(file: &str, read: Read<'_>) -> Result<Option<String>, Unreadable> {
    read(file).map_err(|cause| Place::line(file, 1).unreadable(cause.to_string()))
}

fn not_compared(Unreadable { place, cause }: &Unreadable) -> Fault {
    Fault::new(&UNCHECKED, place, &place.file, format!("this file was not compared with the compose file: {cause}"))
}

fn unusable(setup: &Setup) -> Option<Fault> {
    let Unreadable { place, cause } = setup.stack.services.as_ref().err()?;
    // A file with a name of its own may be a template, or need another beside it.
    let check = if setup.rank == Rank::Guessed { &UNCHECKED } else { &UNREADABLE };
    Some(Fault::new(check, place, folder_of(setup.main_file()), format!("Compose cannot use this file: {cause}")))
}
