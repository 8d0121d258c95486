//! What other commands want to know about a project's build. Nothing here starts a process.

use std::path::{Path, PathBuf};

use super::Tool;
use super::facts::{Facts, feature_release};
use super::formatter::Formatter;
use super::model::{self, Module, Scope};
use super::tool::Build;
use crate::policy::Policy;
use crate::project::Project;
use crate::workspace::{Root, env, path, text};

#[derive(Debug)]
pub struct Description {
    pub tool: Tool,
    /// Whether the project has both a Maven and a Gradle build, so that `build.tool` should choose.
    pub both_exist: bool,
    /// As a person would type it: `./mvnw`, or `mvn` where there is no wrapper.
    pub program: String,
    /// Whether there is a wrapper, or the tool is on `PATH`.
    pub can_start: bool,
    /// `tests.enabled`.
    pub runs_at_stop: bool,
    /// What Stop runs when every module is affected.
    pub command: String,
    /// Completes "To leave slow tests out, ...".
    pub slow_tests: &'static str,
}

/// The build at the root, or else the first one below it. `None` if there is none.
pub fn describe(project: &Project) -> Option<Description> {
    ask(project, |build| {
        Some(Description {
            tool: build.tool,
            both_exist: build.has_rival(),
            program: build.program(),
            can_start: build.launcher().is_some(),
            runs_at_stop: build.policy.tests.enabled,
            command: build.command_line(&build.test_arguments(&Scope::Whole, build.model().needs_packaging)),
            slow_tests: &build.tool.defaults().slow_tests,
        })
    })
}

/// As the build files state it, such as `4.0.3`.
pub fn spring_boot_version(project: &Project) -> Option<String> {
    ask(project, |build| Facts::of(build).spring_boot_versions().into_iter().next())
}

/// The release that the build compiles for, such as 21.
pub fn java_version(project: &Project) -> Option<u32> {
    ask(project, |build| Facts::of(build).java_version())
}

/// The JDK that a build would use.
pub fn jdk_home() -> Option<PathBuf> {
    let on_path = || Some(path::resolve(&which::which("java").ok()?).parent()?.parent()?.to_owned());
    env::var("JAVA_HOME").map(PathBuf::from).or_else(on_path)
}

pub fn jdk_release(home: &Path) -> Option<u32> {
    let release = text::read(&home.join("release")).ok()??;
    feature_release(release.lines().find_map(|line| line.strip_prefix("JAVA_VERSION="))?.trim_matches('"'))
}

/// The release of the JDK in `home` and the one that the build needs, if that is higher. A toolchain brings its own JDK.
pub fn jdk_shortfall(project: &Project, home: &Path) -> Option<(u32, u32)> {
    let has = jdk_release(home)?;
    let needs = ask(project, |build| Some(Facts::of(build)).filter(|facts| !facts.has_toolchain())?.java_version())?;
    (has < needs).then_some((has, needs))
}

/// Whether some module has a dependency whose `group:artifact` holds one of `names`, such as `lombok` or
/// `org.springframework.modulith`.
pub fn declares_dependency(project: &Project, names: &[&str]) -> bool {
    let declares = |facts: &Facts| names.iter().any(|name| facts.has_dependency(name));
    ask(project, |build| declares(&Facts::of(build)).then_some(())).is_some()
}

/// A module as its build files declare it. Paths are root-relative.
pub struct Declared {
    pub folder: String,
    pub scripts: Vec<String>,
    /// The folders of the modules that it depends on directly.
    pub needs: Vec<String>,
}

/// Those of the first build that has more than one.
pub fn declared_modules(project: &Project) -> Vec<Declared> {
    let of_build = |build: &Build<'_>| {
        let modules = Some(build.model().modules).filter(|modules| modules.len() > 1)?;
        let place = |inside: &String| model::resolve(&build.folder, inside);
        let declared = |module: &Module| Declared {
            folder: place(&module.folder),
            scripts: module.scripts.iter().map(place).collect(),
            needs: module.needs.iter().map(|at| place(&modules[*at].folder)).collect(),
        };
        Some(modules.iter().map(declared).collect())
    };
    ask(project, of_build).unwrap_or_default()
}

/// By root-relative paths.
#[derive(Default)]
pub struct Layout {
    /// Each module's folder, with those of the modules that it surely needs.
    pub modules: Vec<(String, Vec<String>)>,
    /// The modules' build files, and those at the root even if they are missing.
    pub scripts: Vec<String>,
}

pub fn layout(root: &Root) -> Layout {
    const BESIDE: [&str; 2] = ["gradle/libs.versions.toml", "gradle.properties"];
    let at_root = [Tool::Maven, Tool::Gradle].into_iter().flat_map(|tool| tool.defaults().root_files.clone());
    let mut layout = Layout { scripts: at_root.collect(), ..Layout::default() };
    for build in Build::all(root, &Policy::default()) {
        let (model, place) = (build.model(), |file: &str| path::join(&build.folder, file));
        for (at, module) in model.modules.iter().enumerate() {
            let needed = model.with_needs(at).into_iter().filter(|other| *other != at && !model.is_partial);
            layout
                .modules
                .push((place(&module.folder), needed.map(|other| place(&model.modules[other].folder)).collect()));
            layout.scripts.extend(module.scripts.iter().map(|script| place(script)));
        }
        layout.scripts.extend(BESIDE.into_iter().filter(|_| build.tool == Tool::Gradle).map(place));
    }
    layout.scripts.sort_unstable();
    layout.scripts.dedup();
    layout
}

pub fn has_formatter(project: &Project) -> bool {
    ask(project, Formatter::of).is_some()
}

/// The first answer among the project's builds. An unreadable policy is another check's to report.
fn ask<T>(project: &Project, question: impl Fn(&Build<'_>) -> Option<T>) -> Option<T> {
    let defaults = Policy::default();
    let policy = project.personal_policy().or_else(|_| project.policy()).unwrap_or(&defaults);
    project.all_builds(policy).iter().find_map(question)
}
