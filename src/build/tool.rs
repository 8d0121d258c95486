//! Which build a project has, and the program that runs it.

use std::cell::LazyCell;
use std::fmt;
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use serde::Deserialize;

use super::model::Model;
use super::{gradle, maven};
use crate::policy::Policy;
use crate::policy::build::{Tool, ToolSettings};
use crate::workspace::{Root, path, text};

/// Far enough down for `backend` and `services/orders`.
const DEEPEST_BUILD: usize = 2;

#[derive(Default, Deserialize)]
pub struct Defaults {
    pub program: String,
    pub wrapper: Vec<String>,
    pub root_files: Vec<String>,
    pub module_files: Vec<String>,
    /// Globs for what every module depends on.
    pub shared_inputs: Vec<String>,
    pub always: Vec<String>,
    pub test: Vec<String>,
    pub test_packaged: Vec<String>,
    pub test_modules: Vec<String>,
    /// So that one red module does not hide those after it.
    pub keep_going: Vec<String>,
    pub compile: Vec<String>,
    pub offline: Vec<String>,
    pub slow_tests: String,
    pub calls: Calls,
}

/// The words of a command line that leave the tests as Stop would run them.
#[derive(Default, Deserialize)]
pub struct Calls {
    pub programs: Vec<String>,
    /// Goals that run the tests.
    pub testing: Vec<String>,
    /// With one of these, a call runs none.
    pub without_tests: Vec<String>,
    /// Other goals, options and properties that change no result.
    pub harmless: Vec<String>,
    /// Those of them that take the next word.
    pub with_value: Vec<String>,
}

#[derive(Default, Deserialize)]
struct AllDefaults {
    maven: Defaults,
    gradle: Defaults,
}

static DEFAULTS: LazyLock<AllDefaults> =
    LazyLock::new(|| serde_json::from_str(include_str!("tools.json")).unwrap_or_default());

impl Tool {
    /// As the policy spells it.
    pub fn id(self) -> &'static str {
        match self {
            Self::Maven => "maven",
            Self::Gradle => "gradle",
        }
    }

    pub(super) fn defaults(self) -> &'static Defaults {
        match self {
            Self::Maven => &DEFAULTS.maven,
            Self::Gradle => &DEFAULTS.gradle,
        }
    }
}

impl fmt::Display for Tool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Maven => "Maven",
            Self::Gradle => "Gradle",
        })
    }
}

/// One Maven reactor or Gradle build.
#[derive(Clone)]
pub struct Build<'a> {
    pub root: &'a Root,
    pub policy: &'a Policy,
    /// Relative to the root; usually empty.
    pub folder: String,
    pub tool: Tool,
}

impl<'a> Build<'a> {
    /// The build at the root or, where there is none, those in the folders below it.
    pub fn all(root: &'a Root, policy: &'a Policy) -> Vec<Self> {
        let mut found = Vec::new();
        let mut folders = walkdir::WalkDir::new(&root.dir).max_depth(DEEPEST_BUILD).sort_by_file_name().into_iter();
        if let Some(build) = Self::at(root, policy, "") {
            return vec![build];
        }
        while let Some(entry) = folders.next() {
            let Some(entry) = entry.ok().filter(|entry| entry.depth() > 0 && entry.file_type().is_dir()) else {
                continue;
            };
            let name = entry.file_name().to_string_lossy();
            if name.starts_with('.') || name == "node_modules" || name == "src" {
                folders.skip_current_dir();
            } else if let Some(build) = root.relative(entry.path()).and_then(|folder| Self::at(root, policy, &folder)) {
                found.push(build);
                folders.skip_current_dir();
            }
        }
        found
    }

    /// As [`Self::all`], and the builds in `folders` that are no part of another. A folder comes before those in it.
    pub fn all_with<'f>(root: &'a Root, policy: &'a Policy, folders: impl IntoIterator<Item = &'f str>) -> Vec<Self> {
        let mut found = Self::all(root, policy);
        let top = found.first().filter(|build| build.folder.is_empty()).cloned();
        let model = LazyCell::new(|| top.map(|build| build.model()));
        let is_module = |folder: &str| {
            model.as_ref().is_some_and(|it| it.is_partial || it.modules.iter().any(|module| module.folder == folder))
        };
        for folder in folders {
            let is_inside = |build: &Self| !build.folder.is_empty() && path::is_within(folder, &build.folder);
            if !found.iter().any(is_inside) && !is_module(folder) {
                found.extend(Self::at(root, policy, folder));
            }
        }
        found
    }

    /// Whether a file with this name makes its folder a build, or a module of one.
    pub fn is_root_file(name: &str) -> bool {
        [Tool::Maven, Tool::Gradle].iter().any(|tool| tool.defaults().root_files.iter().any(|file| file == name))
    }

    fn at(root: &'a Root, policy: &'a Policy, folder: &str) -> Option<Self> {
        let listed = |tool: Tool| policy.build_tools.tools.iter().position(|settings| settings.id == tool.id());
        [Tool::Maven, Tool::Gradle]
            .map(|tool| Self { root, policy, folder: folder.to_owned(), tool })
            .into_iter()
            .filter(Self::exists)
            .min_by_key(|build| {
                let is_chosen = policy.build.tool == Some(build.tool);
                (!is_chosen, build.wrapper().is_none(), listed(build.tool).unwrap_or(usize::MAX))
            })
    }

    fn exists(&self) -> bool {
        self.tool.defaults().root_files.iter().any(|name| self.dir().join(name).is_file())
    }

    pub fn has_rival(&self) -> bool {
        Self { tool: if self.tool == Tool::Maven { Tool::Gradle } else { Tool::Maven }, ..self.clone() }.exists()
    }

    pub fn dir(&self) -> PathBuf {
        if self.folder.is_empty() { self.root.dir.clone() } else { self.root.dir.join(&self.folder) }
    }

    /// The root-relative `file` as seen from this build's folder.
    pub fn own<'f>(&self, file: &'f str) -> Option<&'f str> {
        if self.folder.is_empty() { Some(file) } else { file.strip_prefix(&self.folder)?.strip_prefix('/') }
    }

    pub fn model(&self) -> Model {
        let dir = self.dir();
        let read = |file: &str| text::read(&dir.join(file)).ok().flatten();
        match self.tool {
            Tool::Maven => maven::model(&read, &self.policy_goals()),
            Tool::Gradle => gradle::model(&dir),
        }
    }

    pub fn settings(&self) -> Option<&'a ToolSettings> {
        self.policy.build_tools.tools.iter().find(|settings| settings.id == self.tool.id())
    }

    /// The nearest wrapper, which lies higher up where the project is one folder of a larger build.
    pub fn wrapper(&self) -> Option<PathBuf> {
        let names = self.settings().and_then(|own| own.wrapper.as_ref()).unwrap_or(&self.tool.defaults().wrapper);
        let name = if cfg!(windows) { names.last() } else { names.first() }?;
        let top = self.root.checkout.as_ref().map_or(&self.root.dir, |checkout| &checkout.top);
        let dir = self.dir();
        dir.ancestors().take_while(|dir| dir.starts_with(top)).map(|dir| dir.join(name)).find(|file| file.is_file())
    }

    /// `None` if there is no wrapper, and the tool is not on `PATH`.
    pub fn launcher(&self) -> Option<Command> {
        let mut command = match self.wrapper() {
            // A wrapper that was committed on Windows has lost its executable bit.
            Some(wrapper) if cfg!(unix) && which::which(&wrapper).is_err() => {
                let mut shell = Command::new("sh");
                shell.arg(wrapper);
                shell
            }
            Some(wrapper) => Command::new(wrapper),
            None => Command::new(which::which(&self.tool.defaults().program).ok()?),
        };
        command.current_dir(self.dir());
        Some(command)
    }

    /// The program as a person would type it in the build's folder.
    pub fn program(&self) -> String {
        let Some(wrapper) = self.wrapper() else { return self.tool.defaults().program.clone() };
        let dir = self.dir();
        let up = dir.ancestors().enumerate().find_map(|(up, dir)| Some((up, path::relative(dir, &wrapper)?)));
        match up {
            Some((0, name)) => format!("./{name}"),
            Some((up, name)) => "../".repeat(up) + &name,
            None => wrapper.display().to_string(),
        }
    }
}
