//! The files from which the client would load hooks for a project.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex_lite::Regex;
use serde_json::Value;

use crate::claude::registered::{self, Registered};
use crate::claude::registration::is_registration;
use crate::claude::settings::{self, Loaded};
use crate::workspace::{LOCAL_SETTINGS_FILE, Root, SETTINGS_FILE, env, path, text};

const MANAGED_FOLDER: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode"
} else if cfg!(windows) {
    r"C:\Program Files\ClaudeCode"
} else {
    "/etc/claude-code"
};

static OUR_COMMAND: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#""command"\s*:\s*"(?:\\.|[^"\\])*archhook"#).expect("the tests use this pattern"));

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
    /// Whether a file that is skipped, and so may not be JSON, has a `command` that names archhook.
    pub has_our_command: bool,
    pub loaded: Loaded,
    pub ours: Vec<Registered>,
}

/// A later one outranks an earlier one.
pub struct Sources(pub Vec<Source>);

impl Sources {
    pub fn load(root: &Root) -> Self {
        Self::load_from(root, env::client_dir(), Path::new(MANAGED_FOLDER))
    }

    fn load_from(root: &Root, user: Option<PathBuf>, managed: &Path) -> Self {
        let of_user = user.map(|dir| (Scope::User, dir.join("settings.json")));
        let of_project = [SETTINGS_FILE, LOCAL_SETTINGS_FILE].map(|name| (Scope::Project, root.dir.join(name)));
        let files = of_user.into_iter().chain(of_project).chain(managed_files(managed).map(|it| (Scope::Managed, it)));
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

    /// The file whose `disableAllHooks` holds. Only the administrator can disable the administrator's hooks.
    pub fn disabled_by(&self) -> Option<&Source> {
        let last_word = self.0.iter().rfind(|source| source.loaded.value["disableAllHooks"].is_boolean());
        let counts = |source: &&Source| source.scope == Scope::Managed || !self.is_registered_in(Scope::Managed);
        last_word.filter(|source| registered::disables_hooks(&source.loaded.value)).filter(counts)
    }

    /// The administrator's file and key, if they let only some hooks run and archhook is not among them.
    pub fn excluded_by(&self) -> Option<(&Source, &'static str)> {
        let locked = |key: &'static str| {
            let mut managed = self.0.iter().filter(|source| source.scope == Scope::Managed);
            let last_word = managed.rfind(|source| !source.loaded.value[key].is_null())?;
            // The client takes a value that it cannot read for a yes.
            let is_locked = match &last_word.loaded.value[key] {
                Value::Array(parts) => parts.iter().any(|part| part == "hooks"),
                other => *other != false && other != "false",
            };
            is_locked.then_some((last_word, key))
        };
        let plugins_only = || locked("strictPluginOnlyCustomization").filter(|_| !self.is_registered_in(Scope::Plugin));
        locked("allowManagedHooksOnly").or_else(plugins_only).filter(|_| !self.is_registered_in(Scope::Managed))
    }

    /// The variables that the settings give to every hook; of two, the later holds. Nothing in them is expanded.
    pub fn environment(&self) -> Vec<(&str, String)> {
        let settings = self.0.iter().filter(|source| source.scope != Scope::Plugin);
        let entries = settings.filter_map(|source| source.loaded.value["env"].as_object()).flatten();
        let texts =
            entries.map(|(name, it)| (name.as_str(), it.as_str().map_or_else(|| it.to_string(), str::to_owned)));
        texts.filter(|(name, text)| !name.contains(['=', '\0']) && !text.contains('\0')).collect()
    }

    fn is_registered_in(&self, scope: Scope) -> bool {
        self.ours().any(|(source, _)| source.scope == scope)
    }

    fn plugin_folders(&self, root: &Root) -> Vec<PathBuf> {
        let index = env::client_dir().and_then(|dir| text::read(&dir.join("plugins/installed_plugins.json")).ok()?);
        let index: Value = serde_json::from_str(&index.unwrap_or_default()).unwrap_or_default();
        let is_enabled = |name: &str| {
            self.0.iter().rev().find_map(|source| source.loaded.value["enabledPlugins"][name].as_bool()) == Some(true)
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

/// In the order in which the client lays them over each other.
fn managed_files(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let entries = std::fs::read_dir(folder.join("managed-settings.d")).into_iter().flatten().flatten();
    let visible = entries.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let mut parts: Vec<_> =
        visible.map(|entry| entry.path()).filter(|file| file.extension().is_some_and(|end| end == "json")).collect();
    parts.sort();
    [folder.join("managed-settings.json")].into_iter().chain(parts)
}

impl Source {
    fn read(root: &Root, scope: Scope, file: &Path) -> Option<Self> {
        let bytes = text::read_bytes(file).ok()??;
        let text = settings::decode(&bytes);
        let loaded = match scope {
            Scope::User | Scope::Project => Loaded::of_settings(&text),
            Scope::Managed | Scope::Plugin => Loaded::of_hooks(&text),
        };
        let file = root.relative(file).unwrap_or_else(|| file.display().to_string());
        let ours = registered::in_settings(&loaded.value);
        let has_our_command = loaded.skipped.is_some() && OUR_COMMAND.is_match(&text);
        Some(Self { scope, file, has_our_command, loaded, ours })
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::workspace::store;

    const OURS: &str = r#"{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "archhook hook"}]}]}}"#;
    const ONLY_MANAGED: &str = r#"{"allowManagedHooksOnly": true}"#;
    const DISABLED: &str = r#"{"disableAllHooks": true}"#;

    /// The file that keeps the project's registration from running.
    fn stopped_by(files: &[(&str, &str)]) -> Option<String> {
        let folder = tempfile::tempdir().unwrap();
        let root = Root::at(folder.path());
        for (file, text) in [(SETTINGS_FILE, OURS)].iter().chain(files) {
            store::write(&root.dir.join(file), text.as_bytes()).unwrap();
        }
        let sources = Sources::load_from(&root, None, &root.dir);
        sources.disabled_by().or(sources.excluded_by().map(|(source, _)| source)).map(|source| source.file.clone())
    }

    #[test]
    fn the_administrators_files_count_in_the_order_of_their_names() {
        let (main, first, last) = ("managed-settings.json", "managed-settings.d/B.json", "managed-settings.d/a.json");
        let open = r#"{"allowManagedHooksOnly": false}"#;
        for lock in [
            DISABLED,
            ONLY_MANAGED,
            r#"{"allowManagedHooksOnly": "true", "model": 3}"#,
            r#"{"strictPluginOnlyCustomization": ["hooks"]}"#,
        ] {
            assert_eq!(stopped_by(&[(first, open), (last, lock)]).as_deref(), Some(last), "{lock}");
        }
        assert_eq!(stopped_by(&[(main, ONLY_MANAGED), (first, open)]), None);
        assert_eq!(stopped_by(&[(main, ONLY_MANAGED), (first, OURS)]), None);
        assert_eq!(
            stopped_by(&[("managed-settings.d/.a.json", DISABLED), ("managed-settings.d/a.bak", DISABLED)]),
            None
        );
        assert_eq!(stopped_by(&[(main, OURS), (LOCAL_SETTINGS_FILE, DISABLED)]), None);
    }

    #[test]
    fn a_file_that_is_skipped_disables_nothing() {
        assert!(stopped_by(&[(LOCAL_SETTINGS_FILE, DISABLED)]).is_some());
        assert_eq!(stopped_by(&[(LOCAL_SETTINGS_FILE, r#"{"disableAllHooks": true, "model": 3}"#)]), None);
    }
}
