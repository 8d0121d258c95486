//! `archunit.properties`, the ignore patterns and the store of frozen violations.

use std::rc::Rc;

use super::words::Read;
use crate::checks::stated::Ground;
use crate::checks::stated::read::{Step, Value};
use crate::source::properties;
use crate::workspace::path;

const PROPERTIES: &str = "archunit.properties";
const IGNORED: &str = "archunit_ignore_patterns.txt";
pub const FILES: [&str; 2] = [PROPERTIES, IGNORED];

pub struct Settings {
    pub fails_on_empty: bool,
    /// It reads the classes that were not imported.
    pub resolves: bool,
    pub ignored: Vec<String>,
    /// The root-relative folder, unless the project has a store or a matcher of its own, or accepts all anew.
    store: Option<String>,
}

/// The folder of the frozen store, from the module's.
fn store_of(properties_text: &str) -> String {
    let given = properties::entries(properties_text).filter(|it| it.key == "freeze.store.default.path").last();
    given.map_or("archunit_store".into(), |it| it.value.trim_start_matches("./").trim_end_matches('/').to_owned())
}

impl Settings {
    /// `resource` reads a file from the classpath of the tests in `module`.
    pub fn read(module: &str, resource: impl Fn(&str) -> Option<String>, fails_on_empty: bool) -> Self {
        let text = resource(PROPERTIES).unwrap_or_default();
        let value = |wanted: &str| {
            properties::entries(&text).filter(|it| it.key == wanted).last().map(|it| it.value.to_lowercase())
        };
        let is = |key: &str, wanted: &str| value(key).is_some_and(|value| value == wanted);
        let is_own =
            value("freeze.store").or_else(|| value("freeze.lineMatcher")).is_some() || is("freeze.refreeze", "true");
        let limits_depth = properties::entries(&text)
            .any(|it| it.key.starts_with("import.dependencyResolutionProcess") || it.key == "classResolver");
        let ignored = resource(IGNORED).unwrap_or_default();
        Self {
            fails_on_empty: fails_on_empty && !is("archRule.failOnEmptyShould", "false"),
            resolves: !is("resolveMissingDependenciesFromClassPath", "false") && !limits_depth,
            ignored: ignored
                .lines()
                .map(str::trim)
                .filter(|line| !line.is_empty() && !line.starts_with('#'))
                .map(str::to_owned)
                .collect(),
            store: (!is_own).then(|| path::join(module, &store_of(&text))),
        }
    }

    /// For a test that changes them in its code.
    pub fn doubted(self) -> Self {
        Self { fails_on_empty: false, resolves: false, store: None, ..self }
    }

    /// The stored violations of each entry that may be this rule's. The store knows a rule by ArchUnit's own description.
    pub fn frozen(&self, steps: &[Rc<Step<'_>>], ground: &Ground<'_>) -> Read<Vec<String>> {
        let store = self.store.as_ref().ok_or("its settings change how it is frozen")?;
        let named = steps.iter().rposition(|step| step.name == "as").unwrap_or(0);
        let mut parts = Vec::new();
        steps[named..].iter().for_each(|step| described(step, &mut parts));
        let start = Value::Chain(steps[..1].to_vec()).words(0);
        let starts_well =
            |key: &str| named > 0 || key.to_lowercase().starts_with(start.split(' ').next().unwrap_or_default());
        let index = ground.read(&path::join(store, "stored.rules")).unwrap_or_default();
        let entries: Vec<_> =
            properties::entries(&index).filter(|it| starts_well(&it.key) && holds_in_order(&it.key, &parts)).collect();
        if entries.is_empty() {
            return Err("its frozen store has no entry for it, so its next run accepts all".into());
        }
        let texts = entries.iter().filter_map(|it| ground.read(&path::join(store, &it.value)));
        Ok(texts.flat_map(|text| text.lines().map(str::to_owned).collect::<Vec<_>>()).collect())
    }
}

fn holds_in_order(text: &str, parts: &[String]) -> bool {
    // The parts are compared without backslashes, as source and store escape them differently.
    let text = text.replace('\\', "");
    parts.iter().try_fold(text.as_str(), |rest, part| Some(rest.split_once(part.as_str())?.1)).is_some()
}

/// What ArchUnit's description of `step` surely holds.
fn described(step: &Step<'_>, parts: &mut Vec<String>) {
    let is_quoted = !["layer", "definedBy", "adapter", "ignoreDependency"].contains(&&*step.name);
    for argument in step.arguments.iter().filter(|_| is_quoted).flat_map(Value::items) {
        match argument {
            Value::Text(name)
                if step.name.contains("nnotatedWith")
                    || step.name.starts_with("call")
                    || step.name.ends_with("Field") =>
            {
                parts.extend(name.rsplit(['.', '$']).next().map(str::to_owned));
            }
            Value::Text(text) => parts.push(text.replace('\\', "")),
            Value::Class(name) => parts.extend(name.rsplit(['.', '$']).next().map(str::to_owned)),
            Value::Chain(inner) if inner.iter().all(|it| it.name != "as") => {
                inner.iter().for_each(|it| described(it, parts));
            }
            _ => {}
        }
    }
}
