//! What a settings file, or a plugin's `hooks.json`, registers archhook for.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::registration::{WANTED, archhook_arguments, silences};
use super::settings::Loaded;
use super::vocabulary::matcher_fires;

/// One handler that claims to be archhook's.
#[derive(Debug, Clone)]
pub struct Registered {
    pub event: String,
    pub matcher: String,
    pub handler: Value,
    pub arguments: Vec<String>,
}

pub fn in_settings(settings: &Value) -> Vec<Registered> {
    let mut found = Vec::new();
    for (event, groups) in settings["hooks"].as_object().into_iter().flatten() {
        for group in groups.as_array().into_iter().flatten() {
            for handler in group["hooks"].as_array().into_iter().flatten() {
                let Some(arguments) = archhook_arguments(handler) else { continue };
                let matcher = group["matcher"].as_str().unwrap_or_default().to_owned();
                found.push(Registered { event: event.clone(), matcher, handler: handler.clone(), arguments });
            }
        }
    }
    found
}

/// What a settings file says that bears on hooks. The client drops a file that is not JSON whole.
pub fn about_hooks(settings: &str) -> String {
    let Ok(parsed) = serde_json::from_str::<Value>(settings) else { return settings.to_owned() };
    ["hooks", "disableAllHooks", "env"].map(|key| parsed[key].to_string()).join("\n")
}

pub fn disables_hooks(settings: &Value) -> bool {
    settings["disableAllHooks"] == true
}

impl Registered {
    pub fn runs_hook(&self) -> bool {
        self.arguments == ["hook"]
    }

    /// Whether some event would have both do the same work.
    pub fn overlaps(&self, other: &Self) -> bool {
        let tools = WANTED.iter().filter(|wanted| wanted.event == self.event).flat_map(|wanted| wanted.tools);
        let both_hear = |tool: Option<&str>| [self, other].iter().all(|own| own.hears(&self.event, tool));
        let mut tools = tools.peekable();
        (self.arguments == other.arguments || self.runs_hook() || other.runs_hook())
            && if tools.peek().is_none() { both_hear(None) } else { tools.any(|tool| both_hear(Some(tool))) }
    }

    /// Whether the client waits for its answer to `event`. `subject` is what the matcher is held to, such as a tool.
    pub fn hears(&self, event: &str, subject: Option<&str>) -> bool {
        self.event == event
            && self.silenced_by().is_none()
            && subject.is_none_or(|subject| matcher_fires(&self.matcher, subject))
    }

    /// The entry of its handler for which the client does not wait for its answer.
    pub fn silenced_by(&self) -> Option<&str> {
        self.handler.as_object()?.iter().find(|(key, value)| silences(key, value)).map(|(key, _)| key.as_str())
    }
}

/// How much one settings file lets archhook hear.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Hearing {
    /// Each event, with its tool where it has one.
    heard: BTreeSet<String>,
    disabled: bool,
    /// Why the client skips the file.
    #[serde(default)]
    skipped: Option<String>,
}

impl Hearing {
    pub fn of(settings: &str) -> Self {
        Self::of_loaded(Loaded::of_settings(settings))
    }

    /// The client also reports changes to skills, and to the administrator's files, which it reads more kindly.
    pub fn of_other_file(text: &str) -> Self {
        Self { skipped: None, ..Self::of_loaded(Loaded::of_hooks(text)) }
    }

    fn of_loaded(loaded: Loaded) -> Self {
        let ours = in_settings(&loaded.value);
        let mut heard = BTreeSet::new();
        for wanted in WANTED {
            let tools = wanted.tools.iter().copied().map(Some).chain(wanted.tools.is_empty().then_some(None));
            let hears = |subject| ours.iter().any(|own| own.hears(wanted.event, subject));
            for tool in tools.filter(|tool| hears(*tool) && wanted.subjects.iter().copied().map(Some).all(hears)) {
                heard.insert(tool.map_or(wanted.event.to_owned(), |tool| format!("{}({tool})", wanted.event)));
            }
        }
        Self { heard, disabled: disables_hooks(&loaded.value), skipped: loaded.skipped.map(|fault| fault.text) }
    }

    /// What changing to `new` would switch off.
    pub fn lost_by(&self, new: &Self) -> Option<String> {
        if let (None, Some(cause)) = (&self.skipped, &new.skipped) {
            return Some(format!("makes Claude Code skip the whole file ({cause})"));
        }
        let lost: Vec<_> = self.heard.difference(&new.heard).map(String::as_str).collect();
        match lost.as_slice() {
            _ if new.disabled && !self.disabled => Some("sets disableAllHooks".into()),
            [] => None,
            _ if new.heard.is_empty() => Some("removes archhook's hooks".into()),
            some => Some(format!("removes archhook's hook for {}", some.join(", "))),
        }
    }
}
