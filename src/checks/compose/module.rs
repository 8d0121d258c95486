//! A Spring module, and the ways in which it may run on the host.

use std::collections::BTreeSet;

use super::dial::{self, Dial};
use super::layout::name_of;
use super::run::{Profiles, Run, key};
use super::settings::Settings;
use super::stack::{Read, folder_of, resolve};
use super::variables::{self, Environment, Setting, UNKNOWN, is_known};
use super::vocabulary::{WORDS, is_for_elsewhere};
use crate::build;
use crate::source::Place;
use crate::source::spring::Document;
use crate::workspace::path;

const COMPOSE_FILE: &str = "spring.docker.compose.file";

/// A person may give these to the application, from a shell or an IDE.
const ENV_FILES: [&str; 4] = [".env", ".env.example", ".env.sample", ".env.local"];

pub struct Module {
    pub folder: String,
    /// Those in its jar.
    pub documents: Vec<Document>,
    /// The first is with the profiles that it switches on itself; then one for each profile that may be a developer's.
    pub on_host: Vec<HostRun>,
    /// Whether a library fetches its configuration from a server.
    pub is_configured_outside: bool,
    /// The variables in its `.env` files, with unknown values.
    pub env_file: Environment,
    pub loads_env_file: bool,
    /// Whether its build may put a choice of profiles into an image.
    pub build_sets_profiles: bool,
    /// What its own build file depends on, as a [`key`].
    dependencies: String,
}

pub struct HostRun {
    pub run: Run,
    pub dials: Vec<Dial>,
    /// Whether Boot's own Compose support finds the ports and credentials.
    pub has_boot_support: bool,
}

impl Module {
    /// `beside` are the documents in its folder `config`, which only a run on the host reads.
    pub fn new(
        folder: &str,
        mut documents: Vec<Document>,
        beside: Vec<Document>,
        read: Read<'_>,
        settings: &Settings<'_>,
    ) -> Self {
        let packaged = documents.len();
        documents.extend(beside);
        let build_files = files_above(folder, &WORDS.project_files, read);
        let build_sets_profiles = build_files.iter().any(|(_, text)| key(text).contains("springprofilesactive"));
        let mut scripts: Vec<_> =
            build_files.iter().map(|(file, text)| key(&build::dependency_text(file, text))).collect();
        let own = build_files.iter().zip(&scripts).filter(|((file, _), _)| folder_of(file) == folder);
        let dependencies = own.map(|(_, script)| script.as_str()).collect();
        scripts.extend(aliased(&scripts, folder, read));
        let has = |libraries: &[String]| libraries.iter().any(|it| scripts.iter().any(|text| text.contains(&key(it))));
        let may_be_set = files_above(folder, &ENV_FILES, read).into_iter().flat_map(|(file, text)| {
            let variables = variables::parse_env_file(&file, &text, &|_| None);
            variables.into_iter().map(|(name, setting)| (name, Setting { value: UNKNOWN.into(), ..setting }))
        });
        let environment: Environment = may_be_set.collect();
        let named: BTreeSet<_> = documents.iter().flat_map(Document::profiles).collect();
        let others = named.into_iter().filter(|name| !is_for_elsewhere(name)).map(Profiles::Only);
        let on_host = std::iter::once(Profiles::Configured).chain(others).map(|profiles| {
            let run = Run::new(&documents, &environment, profiles);
            let has_boot_support = has(&WORDS.boot_support_libraries) && !run.is_off("spring.docker.compose.enabled");
            HostRun { dials: dial::all_of(&run, settings), run, has_boot_support }
        });
        let on_host: Vec<_> = on_host.collect();
        let imports = on_host.iter().flat_map(|it| it.run.list("spring.config.import")).any(|it| it.contains(".env"));
        documents.truncate(packaged);
        Self {
            folder: folder.to_owned(),
            is_configured_outside: has(&WORDS.outside_configuration_libraries),
            loads_env_file: imports || scripts.iter().any(|text| text.contains("dotenv")),
            env_file: environment,
            documents,
            on_host,
            build_sets_profiles,
            dependencies,
        }
    }

    pub fn has_file_for(&self, profile: &str) -> bool {
        self.documents.iter().any(|it| it.file_profile.as_deref() == Some(profile))
    }

    /// Whether `other` may be on its class path: its build names it, or it has only files for profiles, as a library has.
    pub fn may_use(&self, other: &Self) -> bool {
        let name = key(name_of(&other.folder));
        (!name.is_empty() && self.dependencies.contains(&name))
            || other.documents.iter().all(|it| it.file_profile.is_some())
    }

    /// Whether the variable `name` is one of Spring's, or stands in one of its placeholders.
    pub fn reads(&self, name: &str) -> bool {
        let start = format!("${{{name}");
        let mut values = self.documents.iter().flat_map(|it| &it.properties).map(|it| &it.value);
        key(name).starts_with("spring")
            || values.any(|value| value.split(&start).skip(1).any(|rest| rest.starts_with([':', '}'])))
    }

    /// The runs on the host whose whole configuration is here.
    pub fn known_runs(&self) -> impl Iterator<Item = &HostRun> + Clone {
        self.on_host.iter().filter(|it| !self.is_configured_outside && !it.run.is_configured_outside())
    }

    /// Each list of files that `spring.docker.compose.file` gives. `Err` has the place of one that names a missing file.
    pub fn compose_files(&self, read: Read<'_>) -> Vec<Result<Vec<String>, Place>> {
        let mut lists = Vec::new();
        let mut seen = BTreeSet::new();
        for HostRun { run, .. } in &self.on_host {
            let names = run.list(COMPOSE_FILE);
            let place = run.place_of(COMPOSE_FILE).or_else(|| run.place_of(&format!("{COMPOSE_FILE}[0]")));
            if let Some(place) = place.filter(|_| !names.is_empty() && !run.is_off("spring.docker.compose.enabled"))
                && names.iter().all(|name| is_known(name))
                && seen.insert(names.clone())
            {
                let files: Option<_> = names.iter().map(|name| self.locate(name, read)).collect();
                lists.push(files.ok_or_else(|| place.clone()));
            }
        }
        lists
    }

    /// Boot counts from where it was started: the module for Maven and Gradle, a folder above it for an IDE.
    fn locate(&self, name: &str, read: Read<'_>) -> Option<String> {
        let name = name.trim_start_matches("file:").replace('\\', "/");
        let name = name.strip_prefix("classpath:").map_or(name.clone(), |rest| format!("src/main/resources/{rest}"));
        let mut places = folders_above(&self.folder).map(|folder| resolve(folder, &name));
        places.find(|file| !matches!(read(file), Ok(None)))
    }
}

/// The lines of Gradle's version catalog that `scripts` use by their alias, each as a [`key`].
fn aliased(scripts: &[String], folder: &str, read: Read<'_>) -> Vec<String> {
    let catalogs = files_above(folder, &["gradle/libs.versions.toml"], read);
    let entries = catalogs.iter().flat_map(|(_, text)| text.lines()).filter(|line| !line.trim_start().starts_with('#'));
    let is_used = |alias: &str| scripts.iter().any(|script| script.contains(&format!("libs{}", key(alias))));
    entries.filter_map(|line| line.split_once('=')).filter(|(alias, _)| is_used(alias)).map(|(_, it)| key(it)).collect()
}

/// `folder`, and each above it up to the root.
fn folders_above(folder: &str) -> impl Iterator<Item = &str> {
    path::with_parents(folder).filter(|above| !above.is_empty()).chain([""])
}

/// The path and text of each of `names` in those folders.
fn files_above(folder: &str, names: &[impl AsRef<str>], read: Read<'_>) -> Vec<(String, String)> {
    let files = folders_above(folder).flat_map(|above| names.iter().map(|name| path::join(above, name.as_ref())));
    files.filter_map(|file| Some((file.clone(), read(&file).ok()??))).collect()
}
