//! A Gradle build, read from its scripts without running them. What only running them could tell
//! makes the model partial.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::model::{self, Model, Module, Presence};
use crate::source::tokens;
use crate::workspace::{path, text};

pub const SETTINGS_FILES: [&str; 2] = ["settings.gradle.kts", "settings.gradle"];

/// Where convention plugins, applied scripts and version catalogs are kept.
const SHARED_FOLDERS: [&str; 2] = ["gradle", "buildSrc"];

pub fn is_script(file: &str) -> bool {
    let (_, name) = model::split(file);
    !name.starts_with('.') && matches!(name.rsplit_once(".gradle"), Some((_, "" | ".kts")))
}

/// The text between the quotes of a literal that has nothing to interpolate.
pub fn plain(token: &str) -> Option<&str> {
    let inner = ['"', '\''].into_iter().find_map(|quote| token.strip_prefix(quote)?.strip_suffix(quote))?;
    (!inner.contains('$')).then_some(inner)
}

#[derive(Default)]
struct Settings {
    /// The folder of each project path.
    projects: BTreeMap<String, String>,
    included_builds: Vec<String>,
    is_partial: bool,
}

impl Settings {
    fn parse(file: &str, script: &str) -> Self {
        let mut settings = Self { projects: [(":".into(), String::new())].into(), ..Self::default() };
        let tokens = tokens(file, script);
        let mut depth = 0_usize;
        for at in 0..tokens.len() {
            let understood = match &tokens[at..] {
                [brace @ ("{" | "}"), ..] => {
                    depth = if *brace == "{" { depth + 1 } else { depth.saturating_sub(1) };
                    true
                }
                ["include", rest @ ..] => settings.include(rest).is_some() && depth == 0,
                ["includeBuild", "(", folder, ..] | ["includeBuild", folder, ..] => {
                    plain(folder).map(|folder| settings.included_builds.push(model::resolve("", folder))).is_some()
                }
                ["projectDir", "=", rest @ ..] => settings.relocate(&tokens[..at], rest).is_some(),
                ["name", "=", ..] => !tokens[..at].ends_with(&["."]) || tokens[..at].ends_with(&["rootProject", "."]),
                ["includeFlat" | "setProjectDir" | "setName", ..]
                | ["apply", "from", ..]
                | ["apply", "(", "from", ..] => false,
                _ => true,
            };
            settings.is_partial |= !understood;
        }
        settings
    }

    fn include(&mut self, arguments: &[&str]) -> Option<()> {
        let mut rest = arguments.strip_prefix(&["("]).unwrap_or(arguments);
        loop {
            let mut project = String::new();
            for segment in plain(rest.first()?)?.split(':').filter(|segment| !segment.is_empty()) {
                project = format!("{project}:{segment}");
                self.projects.entry(project.clone()).or_insert_with(|| project[1..].replace(':', "/"));
            }
            match &rest[1..] {
                [",", ")", ..] => return Some(()),
                [",", more @ ..] => rest = more,
                ["+" | ".", ..] => return None,
                _ => return Some(()),
            }
        }
    }

    /// `project(":a").projectDir = file("libs/a")`, or the same with `new File(rootDir, ...)`.
    fn relocate(&mut self, before: &[&str], value: &[&str]) -> Option<()> {
        let [.., "project", "(", project, ")", "."] = before else { return None };
        let (["file" | "File", "(", folder, ")", ..] | ["File", "(", "rootDir" | "settingsDir", ",", folder, ")", ..]) =
            value.strip_prefix(&["new"]).unwrap_or(value)
        else {
            return None;
        };
        let project = format!(":{}", plain(project)?.trim_start_matches(':'));
        *self.projects.get_mut(&project)? = model::resolve("", plain(folder)?);
        Some(())
    }
}

/// What some scripts say about other projects.
#[derive(Default)]
struct Mentions {
    projects: BTreeSet<usize>,
    /// They may give what they mention to projects other than their own.
    configure_others: bool,
}

fn mentions(dir: &Path, scripts: &[String], own: &str, projects: &[&String]) -> Mentions {
    let mut found = Mentions::default();
    for file in scripts {
        let script = text::read(&dir.join(file)).ok().flatten().unwrap_or_default();
        let tokens = tokens(file, &script);
        for at in 0..tokens.len() {
            let named = match &tokens[at..] {
                ["subprojects" | "allprojects", ..] | ["configure", "(", ..] => {
                    found.configure_others = true;
                    continue;
                }
                ["project" | "findProject", "(", rest @ ..] => {
                    found.configure_others |= matches!(rest, [_, ")", "{", ..] | [_, ")", ".", "dependencies", ..]);
                    by_path(rest, own, projects)
                }
                ["projects", ".", rest @ ..] => by_accessor(rest, projects),
                ["rootProject", ")", ..] => Some(0),
                _ => continue,
            };
            // A name that is computed may be that of any project.
            found.projects.extend(named.map_or(0..projects.len(), |index| index..index + 1));
        }
    }
    found
}

fn by_path(arguments: &[&str], own: &str, projects: &[&String]) -> Option<usize> {
    let (["path", ":" | "=", given, ")" | ",", ..] | [given, ")" | ",", ..]) = arguments else { return None };
    let given = plain(given)?;
    let full = if given.starts_with(':') { given.to_owned() } else { format!("{}:{given}", own.trim_end_matches(':')) };
    projects.iter().position(|project| **project == full)
}

/// `projects.adapters.mailClient` stands for `:adapters:mail-client`.
fn by_accessor(chain: &[&str], projects: &[&String]) -> Option<usize> {
    let fold = |name: &str| name.replace(['-', '_'], "").to_lowercase();
    let (mut wanted, mut found) = (String::new(), None);
    for link in chain.chunks(2) {
        wanted = format!("{wanted}:{}", fold(link[0]));
        found = projects.iter().position(|project| fold(project) == wanted).or(found);
        if link.get(1) != Some(&".") {
            break;
        }
    }
    found
}

pub fn model(dir: &Path) -> Model {
    let found = SETTINGS_FILES.into_iter().find_map(|file| Some((file, text::read(&dir.join(file)).ok()??)));
    let (file, script) = found.unwrap_or_default();
    let settings = Settings::parse(file, &script);
    let projects: Vec<&String> = settings.projects.keys().collect();
    let mut modules: Vec<Module> = (settings.projects.iter())
        .map(|(name, folder)| Module {
            folder: folder.clone(),
            name: name.clone(),
            scripts: files_in(dir, folder, 1).filter(|file| is_script(file)).collect(),
            presence: if dir.join(folder).join("src").is_dir() { Presence::Built } else { Presence::Container },
            ..Module::default()
        })
        .collect();
    let mut shared_folders = settings.included_builds;
    shared_folders.extend(SHARED_FOLDERS.map(str::to_owned));
    let mut model = Model { shared_folders, is_partial: settings.is_partial, ..Model::default() };
    if modules.len() > 1 {
        let for_all = mentions(dir, &shared_scripts(dir, &model), ":", &projects).projects;
        for index in 0..modules.len() {
            let Module { name, scripts, .. } = &modules[index];
            let scripts: Vec<_> =
                scripts.iter().filter(|file| !SETTINGS_FILES.contains(&file.as_str())).cloned().collect();
            let (own, below) = (mentions(dir, &scripts, name, &projects), format!("{}:", name.trim_end_matches(':')));
            modules[index].needs.extend(own.projects.iter().chain(&for_all));
            for child in modules.iter_mut().filter(|other| own.configure_others && other.name.starts_with(&below)) {
                child.needs.insert(index);
            }
        }
    }
    model.modules = modules;
    model
}

/// Convention plugins, applied scripts and version catalogs.
pub fn shared_scripts(dir: &Path, model: &Model) -> Vec<String> {
    let inside = model.shared_folders.iter().filter(|folder| !folder.is_empty() && !folder.starts_with(".."));
    let files = inside.flat_map(|folder| files_in(dir, folder, usize::MAX));
    files.filter(|file| is_script(file) || file.ends_with(".versions.toml")).collect()
}

fn files_in(dir: &Path, folder: &str, depth: usize) -> impl Iterator<Item = String> {
    let start = dir.join(folder);
    let entries = walkdir::WalkDir::new(&start).min_depth(1).max_depth(depth).sort_by_file_name().into_iter();
    let entries = entries.filter_entry(|entry| entry.file_name() != "build" && entry.file_name() != ".gradle");
    let files = entries.flatten().filter(|entry| !entry.file_type().is_dir());
    files.filter_map(move |entry| Some(path::join(folder, &path::relative(&start, entry.path())?)))
}
