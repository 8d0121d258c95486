//! The files from which the client would load hooks for a project.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::claude::registered::{self, Registered};
use crate::claude::registration::is_registration;
use crate::workspace::{LOCAL_SETTINGS_FILE, Root, SETTINGS_FILE, env, path, text};

const MANAGED_SETTINGS: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode/managed-settings.json"
} else if cfg!(windows) {
    r"C:\Program Files\ClaudeCode\managed-settings.json"
} else {
    "/etc/claude-code/managed-settings.json"
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    User,
    Project,
    Managed,
    Plugin,
}

pub struct Source {
    pub scope: Scope,
    /// Relative to the root, or absolute outside it.
    pub file: String,
    pub text: String,
    /// Null if it is not JSON.
    pub settings: Value,
    pub ours: Vec<Registered>,
}

/// A later one outranks an earlier one.
pub struct Sources(pub Vec<Source>);

impl Sources {
    pub fn load(root: &Root) -> Self {
        let of_user = env::client_dir().map(|dir| (Scope::User, dir.join("settings.json")));
        let of_project = [SETTINGS_FILE, LOCAL_SETTINGS_FILE].map(|name| (Scope::Project, root.dir.join(name)));
        let files = of_user.into_iter().chain(of_project).chain([(Scope::Managed, MANAGED_SETTINGS.into())]);
        let mut sources = Self(files.filter_map(|(scope, file)| Source::read(root, scope, &file)).collect());
        let plugins = sources.plugin_folders(root);
        sources.0.extend(plugins.iter().filter_map(|folder| Source::of_plugin(root, folder)));
        sources.drop_lookalikes();
        sources
    }

    /// A script with a similar name is taken for a wrapper only where no real registration does its work.
    fn drop_lookalikes(&mut self) {
        let all = self.ours().map(|(_, own)| own);
        let real: Vec<Registered> = all.filter(|own| is_registration(&own.handler)).cloned().collect();
        for source in &mut self.0 {
            source.ours.retain(|own| is_registration(&own.handler) || !real.iter().any(|real| real.overlaps(own)));
        }
    }

    pub fn ours(&self) -> impl Iterator<Item = (&Source, &Registered)> {
        self.0.iter().flat_map(|source| source.ours.iter().map(move |registered| (source, registered)))
    }

    /// The file whose `disableAllHooks` holds.
    pub fn disabled_by(&self) -> Option<&Source> {
        let last_word = self.0.iter().rfind(|source| source.settings["disableAllHooks"].is_boolean());
        last_word.filter(|source| registered::disables_hooks(&source.settings))
    }

    /// The administrator's file, if it lets only its own hooks run and archhook is not among them.
    pub fn excluded_by(&self) -> Option<&Source> {
        let excludes = |source: &&Source| source.settings["allowManagedHooksOnly"] == true && source.ours.is_empty();
        self.0.iter().filter(|source| source.scope == Scope::Managed).find(excludes)
    }

    fn plugin_folders(&self, root: &Root) -> Vec<PathBuf> {
        let index = env::client_dir().and_then(|dir| text::read(&dir.join("plugins/installed_plugins.json")).ok()?);
        let index: Value = serde_json::from_str(&index.unwrap_or_default()).unwrap_or_default();
        let is_enabled = |name: &str| {
            self.0.iter().rev().find_map(|source| source.settings["enabledPlugins"][name].as_bool()) == Some(true)
        };
        let applies = |install: &&Value| {
            install["projectPath"].as_str().is_none_or(|dir| path::resolve(dir.as_ref()) == root.dir)
        };
        let enabled = index["plugins"].as_object().into_iter().flatten().filter(|(name, _)| is_enabled(name));
        enabled
            .filter_map(|(_, installs)| installs.as_array()?.iter().find(applies)?["installPath"].as_str())
            .map(PathBuf::from)
            .collect()
    }
}

impl Source {
    fn read(root: &Root, scope: Scope, file: &Path) -> Option<Self> {
        let text = text::read(file).ok()??;
        let settings: Value = serde_json::from_str(&text).unwrap_or_default();
        let file = root.relative(file).unwrap_or_else(|| file.display().to_string());
        Some(Self { scope, file, text, ours: registered::in_settings(&settings), settings })
    }

    fn of_plugin(root: &Root, folder: &Path) -> Option<Self> {
        let mut source = Self::read(root, Scope::Plugin, &folder.join("hooks/hooks.json"))?;
        for Registered { handler, .. } in &mut source.ours {
            let command = handler["command"].as_str()?.replace("${CLAUDE_PLUGIN_ROOT}", &folder.to_string_lossy());
            handler["command"] = command.into();
        }
        Some(source)
    }
}
