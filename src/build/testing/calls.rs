//! Whether the agent's command ran the tests as Stop would, and which of them.

use std::collections::BTreeSet;

use crate::build::{Build, Tool};
use crate::policy::build::Select;
use crate::shell::BuildCall;
use crate::source::is_capitalized;
use crate::source::summary::simple_name;
use crate::workspace::glob;

/// Any other may be a setting of the application or of the build.
const HARMLESS_VARIABLES: [&str; 5] = ["JAVA_HOME", "PATH", "TERM", "NO_COLOR", "MAVEN_USER_HOME"];

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Coverage {
    /// As a person would type it.
    pub command: String,
    /// The patterns that choose among the classes; empty if all ran.
    pub filters: Vec<String>,
    /// Maven took the modules that the chosen ones need from its repository, not from the tree.
    pub is_detached: bool,
    pub has_cleaned: bool,
}

impl Coverage {
    /// `None` unless exactly one of `calls` tests `build`, and with the settings that Stop has.
    pub fn of(build: &Build<'_>, calls: &[BuildCall]) -> Option<Self> {
        let known = &build.tool.defaults().calls;
        let own = calls.iter().filter(|call| known.programs.contains(&call.program));
        let read = own.map(|call| (call, Words::read(build.tool, &call.arguments)));
        let mut testing = read.filter(|(_, words)| words.tests || !words.settings.is_empty());
        let ((call, words), None) = (testing.next()?, testing.next()) else { return None };
        let inside = call.dir.as_ref()?.strip_prefix(build.dir()).ok()?;
        let is_like_ours = words.tests
            && build.policy.tests.select == Select::Classes
            && words.settings == Words::read(build.tool, &build.policy_goals()).settings
            && call.variables.iter().all(|name| HARMLESS_VARIABLES.contains(&name.as_str()))
            && !words.filters.iter().any(|filter| filter.contains(['#', '$', '%']));
        let is_partial = !inside.as_os_str().is_empty() || (words.has_projects && !words.has_also_make);
        is_like_ours.then(|| Self {
            command: build.command_line(&call.arguments),
            filters: words.filters,
            is_detached: build.tool == Tool::Maven && is_partial,
            has_cleaned: call.arguments.iter().any(|word| word == "clean"),
        })
    }

    /// Whether every method of `class` ran, if any did. A pattern of Gradle's may also choose methods.
    pub fn takes_whole(&self, tool: Tool, class: &str) -> bool {
        let fits = |pattern: &String| {
            let name = if is_capitalized(pattern) { simple_name(class) } else { class };
            glob::Glob::new(pattern).covers(name)
        };
        tool == Tool::Maven || self.filters.is_empty() || self.filters.iter().any(fits)
    }
}

#[derive(Default)]
struct Words {
    tests: bool,
    filters: Vec<String>,
    has_projects: bool,
    has_also_make: bool,
    /// All that may change a result, such as profiles and properties.
    settings: BTreeSet<String>,
}

impl Words {
    fn read(tool: Tool, arguments: &[String]) -> Self {
        let (known, mut words) = (&tool.defaults().calls, Self::default());
        let mut rest = arguments.iter().map(String::as_str);
        while let Some(word) = rest.next() {
            let (key, value) = word.split_once('=').map_or((word, None), |(key, value)| (key, Some(value)));
            let goal =
                if tool == Tool::Gradle && !key.starts_with('-') { key.rsplit(':').next().unwrap_or(key) } else { key };
            let mut value = || value.or_else(|| rest.next()).unwrap_or_default();
            let is_in = |list: &[String]| list.iter().any(|listed| listed == goal);
            match key {
                "-Dtest" | "--tests" => match value() {
                    "" => _ = words.settings.insert(word.to_owned()),
                    filter => words.filters.push(filter.to_owned()),
                },
                "-pl" | "--projects" => {
                    words.has_projects = !value().is_empty() || words.settings.insert(word.to_owned());
                }
                "-am" | "--also-make" => words.has_also_make = true,
                // Its value would pass for a goal, or for an option that the policy has too.
                "-P" | "-D" | "-x" | "--exclude-task" => _ = words.settings.insert(format!("{key}{}", value())),
                _ if is_in(&known.testing) => words.tests = true,
                _ if is_in(&known.with_value) => _ = value(),
                _ if is_in(&known.harmless) => {}
                _ => _ = words.settings.insert(word.to_owned()),
            }
        }
        words
    }
}
