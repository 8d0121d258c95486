//! Whether the agent's command ran the tests as Stop would, and which of them.

use std::collections::BTreeSet;

use crate::build::{Build, Tool};
use crate::policy::build::Select;
use crate::shell::{BuildCall, Effects, Write};
use crate::source::is_capitalized;
use crate::source::summary::simple_name;
use crate::workspace::{glob, path};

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
    /// The root-relative files that the command wrote before it started the build, and their folders.
    pub written_first: BTreeSet<String>,
}

impl Coverage {
    /// `None` unless the command tests `build`, and each time with the settings that Stop has.
    pub fn of(build: &Build<'_>, effects: &Effects) -> Option<Self> {
        let (known, ours) = (&build.tool.defaults().calls, Words::read(build.tool, &build.policy_goals()).settings);
        let own = effects.build_calls.iter().filter(|call| known.programs.contains(&call.program));
        let may_test = |call: &&BuildCall| !call.arguments.iter().any(|word| known.without_tests.contains(word));
        let mut coverage = Self::default();
        for (call, words) in own.filter(may_test).map(|call| (call, Words::read(build.tool, &call.arguments))) {
            if !words.tests && words.settings.is_empty() {
                continue;
            }
            let inside = call.dir.as_ref()?.strip_prefix(build.dir()).ok()?;
            let is_like_ours = words.tests
                && words.settings == ours
                && call.variables.iter().all(|name| HARMLESS_VARIABLES.contains(&name.as_str()))
                && !words.filters.iter().any(|filter| filter.contains(['#', '$', '%']));
            if !is_like_ours {
                return None;
            }
            if coverage.command.is_empty() {
                coverage.written_first = written_first(build, effects, call.writes_before);
            }
            let is_partial = !inside.as_os_str().is_empty() || (words.has_projects && !words.has_also_make);
            coverage.is_detached |= build.tool == Tool::Maven && is_partial;
            coverage.has_cleaned |= call.arguments.iter().any(|word| word == "clean");
            coverage.command = build.command_line(&call.arguments);
            coverage.filters.extend(words.filters);
        }
        Some(coverage).filter(|it| !it.command.is_empty() && build.policy.tests.select == Select::Classes)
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

fn written_first(build: &Build<'_>, effects: &Effects, before: usize) -> BTreeSet<String> {
    let with_folders = |writes: &[Write]| -> BTreeSet<String> {
        let files = writes.iter().filter_map(|write| build.root.relative(&write.path));
        files.flat_map(|file| path::with_parents(&file).map(str::to_owned).collect::<Vec<_>>()).collect()
    };
    let (first, later) = effects.writes.split_at(before.min(effects.writes.len()));
    &with_folders(first) - &with_folders(later)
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
                "-f" | "--file" => {
                    words.settings.extend(Some(value()).filter(|it| *it != "pom.xml").map(str::to_owned));
                }
                _ if tool == Tool::Maven && key.starts_with("-T") && key != "-T" => {}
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
