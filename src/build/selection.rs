//! From changed files to the modules that they can affect.

use std::collections::BTreeSet;

use super::inputs::Changes;
use super::model::{self, Model, Presence, Scope};
use super::pom::Pom;
use super::tool::Build;
use super::{Tool, gradle};
use crate::source::tokens;
use crate::workspace::{glob, path, text};

const SOURCE_EXTENSIONS: [&str; 4] = ["java", "kt", "groovy", "scala"];
const OUTPUT_FOLDERS: [&str; 3] = ["target", "build", "node_modules"];

pub fn is_source(file: &str) -> bool {
    file.rsplit_once('.').is_some_and(|(_, extension)| SOURCE_EXTENSIONS.contains(&extension))
}

/// A test source set may have any name: `it`, `e2e`, `integrationTest`.
pub fn is_test(file: &str) -> bool {
    let folders: Vec<&str> = file.split('/').collect();
    for at in (0..folders.len()).filter(|at| folders[*at] == "src") {
        match folders[at + 1..] {
            [set, ..] if set == "main" || set.ends_with("Main") => return false,
            ["it", _, ..] | [_, "java" | "kotlin" | "groovy" | "scala", ..] => return is_source(file),
            [set, ..] if set.to_lowercase().contains("test") => return is_source(file),
            _ => {}
        }
    }
    false
}

/// A guess that needs no build file.
pub fn may_be_built(file: &str) -> bool {
    is_source(file) || in_src(file) || file.ends_with("pom.xml") || gradle::is_script(file)
}

/// Below `src`, a folder called `build` is a package.
pub fn is_output(file: &str) -> bool {
    let folders = model::split(file).0.split('/').take_while(|folder| *folder != "src");
    !in_src(file) && folders.into_iter().any(|folder| OUTPUT_FOLDERS.contains(&folder) || folder == ".gradle")
        || file.contains("target/generated-")
        || file.contains("build/generated/")
}

/// What Spring Boot reads in the folder where it starts.
fn is_read_by_boot(file: &str) -> bool {
    let (folder, name) = model::split(file);
    let is_settings = matches!(name.rsplit_once('.'), Some((_, "properties" | "yml" | "yaml")));
    is_settings && name.starts_with("application") && (folder.is_empty() || path::is_within(folder, "config"))
}

/// The path in one of Spring's or Flyway's locations on the disk.
fn located(location: &str) -> Option<&str> {
    let location = location.trim_start_matches("optional:");
    location.strip_prefix("file:").or_else(|| location.strip_prefix("filesystem:"))
}

fn in_src(file: &str) -> bool {
    file.starts_with("src/") || file.contains("/src/")
}

/// A build, with its modules read.
pub struct Reader<'a> {
    pub build: &'a Build<'a>,
    pub model: Model,
}

/// The part of a build that some changes can affect.
#[derive(Debug)]
pub struct Selection {
    pub modules: BTreeSet<usize>,
    /// The modules may no longer depend on each other as they did.
    pub is_reshaped: bool,
    /// Whether a build file is among the changes.
    pub build_changed: bool,
    /// Changed modules that the build leaves out, each with the profile that lists it.
    pub left_out: Vec<(String, String)>,
}

enum Readers {
    Everything,
    Modules(Vec<usize>),
}

impl Build<'_> {
    pub fn may_read(&self, file: &str) -> bool {
        self.watches(file) || (self.own(file).is_some() && !path::is_within(file, ".claude"))
    }

    fn watches(&self, file: &str) -> bool {
        glob::list_covers(&self.policy.tests.watch, file)
    }

    pub fn is_script(&self, file: &str) -> bool {
        if self.tool == Tool::Maven { model::split(file).1 == "pom.xml" } else { gradle::is_script(file) }
    }
}

impl<'a> Reader<'a> {
    pub fn new(build: &'a Build<'a>) -> Self {
        Self { build, model: build.model() }
    }

    pub fn is_input(&self, file: &str) -> bool {
        self.reach(file).is_some()
    }

    /// Whether `file` lies where one module alone compiles it, so that references to it show who depends on it.
    pub fn is_placed(&self, file: &str) -> bool {
        let Some(Readers::Modules(readers)) = self.reach(file) else { return false };
        let home = &self.model.modules[readers[0]].folder;
        let inside = self.build.own(file).and_then(|file| file.strip_prefix(home)).unwrap_or_default();
        let folders: Vec<&str> = inside.trim_start_matches('/').split('/').collect();
        matches!(folders[..], ["src", _, "java" | "kotlin", .., name] if name != "module-info.java")
            && readers.iter().all(|reader| *reader == readers[0])
    }

    pub fn modules_reading(&self, file: &str) -> BTreeSet<usize> {
        match self.reach(file) {
            Some(Readers::Everything) => (0..self.model.modules.len()).collect(),
            Some(Readers::Modules(readers)) => readers.into_iter().collect(),
            None => BTreeSet::new(),
        }
    }

    /// Takes the files and folders that the strings of `source` name for inputs of its module.
    pub fn add_files_named_in(&mut self, source: &str) {
        let Some(holder) = self.build.own(source).and_then(|file| self.model.holder(file)) else { return };
        let text = text::read(&self.build.root.dir.join(source)).ok().flatten().unwrap_or_default();
        for literal in tokens(source, &text).into_iter().filter_map(gradle::plain) {
            self.add_input(holder, literal);
        }
    }

    /// As in `spring.flyway.locations=filesystem:db`.
    pub fn add_files_in_settings(&mut self) {
        for module in 0..self.model.modules.len() {
            let home = self.build.dir().join(&self.model.modules[module].folder);
            let folders =
                ["src/main/resources", "src/test/resources"].map(|folder| std::fs::read_dir(home.join(folder)));
            let files = folders
                .into_iter()
                .flatten()
                .flatten()
                .flatten()
                .filter(|it| is_read_by_boot(&it.file_name().to_string_lossy()));
            for text in files.filter_map(|file| text::read(&file.path()).ok()?) {
                let words = text.split(|letter: char| letter.is_whitespace() || "=,\"'[]".contains(letter));
                words.filter(|word| located(word).is_some()).for_each(|word| self.add_input(module, word));
            }
        }
    }

    fn add_input(&mut self, module: usize, written: &str) {
        let (is_location, written) = located(written).map_or((false, written), |path| (true, path));
        let fixed = written.split(['*', '$', '{']).next().unwrap_or_default();
        let named = model::resolve(&self.model.modules[module].folder, fixed);
        let holds_module = self.model.modules.iter().any(|other| path::is_within(&other.folder, &named));
        // A file that is named may just have been deleted.
        let is_path = || (fixed.contains('/') && !fixed.contains([' ', ':'])) || self.build.dir().join(&named).exists();
        if !written.starts_with('/') && !holds_module && !in_src(&format!("{named}/")) && (is_location || is_path()) {
            let inputs = &mut self.model.modules[module].inputs;
            inputs.extend((!inputs.contains(&named)).then_some(named));
        }
    }

    /// The modules that read the root-relative `file` themselves.
    fn reach(&self, file: &str) -> Option<Readers> {
        let Self { build, model } = self;
        let is_watched = build.watches(file);
        let Some(file) = build.own(file).filter(|_| build.may_read(file)) else {
            return is_watched.then_some(Readers::Everything);
        };
        let (defaults, (folder, name)) = (build.tool.defaults(), model::split(file));
        if is_output(file) && !is_watched && !model.modules.iter().any(|module| module.folder == folder) {
            return None;
        }
        let is_prose = !is_watched && [".md", ".adoc"].iter().any(|extension| file.ends_with(extension));
        let in_shared_folder =
            || model.shared_folders.iter().any(|shared| !shared.is_empty() && path::is_within(file, shared));
        if !is_prose && (glob::list_covers(&defaults.shared_inputs, file) || in_shared_folder()) {
            return Some(Readers::Everything);
        }
        let indexes = |wanted: &dyn Fn(&model::Module) -> bool| -> Vec<usize> {
            model.modules.iter().enumerate().filter(|(_, module)| wanted(module)).map(|(index, _)| index).collect()
        };
        let mut readers = indexes(&|module| module.inputs.iter().any(|input| path::is_within(file, input)));
        let holder = model.holder(file)?;
        let home = &model.modules[holder];
        let inside = file.get(home.folder.len()..)?.trim_start_matches('/');
        let own_names = build.settings().into_iter().flat_map(|own| &own.module_files);
        let configures = defaults.module_files.iter().chain(own_names).any(|known| known == name);
        if inside.starts_with("src/") || is_read_by_boot(inside) {
            readers.push(holder);
        } else if configures || build.is_script(file) || home.scripts.iter().any(|script| script == file) {
            // It belongs to no module that we know, or to the root, which speaks for all.
            if holder == 0 || folder != home.folder {
                return Some(Readers::Everything);
            }
            readers.extend(indexes(&|module| path::is_within(&module.folder, folder)));
        } else if is_watched || (!file.starts_with('.') && (is_source(file) || (model.is_partial && in_src(file)))) {
            if holder == 0 {
                return Some(Readers::Everything);
            }
            readers.push(holder);
        }
        (!readers.is_empty()).then_some(Readers::Modules(readers))
    }

    /// The modules of `files` and all that depend on them; `None` if the build reads none of them.
    pub fn affected_by(&self, changes: &Changes) -> Option<Selection> {
        let files: Vec<String> = changes.keys().cloned().collect();
        let mut chosen = self.readers_of(&files)?;
        let scripts = files.iter().filter(|file| self.is_input(file) && !in_src(file) && !is_source(file));
        let scripts: Vec<&String> = scripts.collect();
        let is_reshaped = scripts.iter().any(|file| file.ends_with("pom.xml") && !self.keeps_its_place(file, changes));
        if is_reshaped {
            chosen.extend(0..self.model.modules.len());
        }
        let left_out = files.iter().filter_map(|file| {
            let module = &self.model.modules[self.model.holder(self.build.own(file)?)?];
            let Presence::InProfile(profile) = &module.presence else { return None };
            self.is_input(file).then(|| (module.name.clone(), profile.clone()))
        });
        Some(Selection {
            modules: self.model.with_dependents(chosen),
            is_reshaped,
            build_changed: !scripts.is_empty(),
            left_out: left_out.collect::<BTreeSet<_>>().into_iter().collect(),
        })
    }

    /// The modules of `files` alone.
    pub fn holding(&self, files: &[String]) -> Option<Scope> {
        Some(self.model.scope(&self.readers_of(files)?))
    }

    fn readers_of(&self, files: &[String]) -> Option<BTreeSet<usize>> {
        let mut chosen = BTreeSet::new();
        for reach in files.iter().filter_map(|file| self.reach(file)) {
            match reach {
                Readers::Everything => return Some((0..self.model.modules.len()).collect()),
                Readers::Modules(readers) => chosen.extend(readers),
            }
        }
        (!chosen.is_empty()).then_some(chosen)
    }

    /// A POM with another name or other modules breaks dependents that the new graph no longer shows.
    fn keeps_its_place(&self, file: &str, changes: &Changes) -> bool {
        let place = |text: Option<String>| {
            let pom = Pom::parse(&text?)?;
            Some((pom.id.group, pom.id.name, pom.modules.into_iter().map(|listed| listed.path).collect::<Vec<_>>()))
        };
        let now = place(text::read(&self.build.root.dir.join(file)).ok().flatten());
        now.is_some() && now == place(changes[file].text().map(str::to_owned))
    }
}
