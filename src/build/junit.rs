//! JUnit XML reports, as Surefire, Failsafe and Gradle write them.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::pom::{content, name, xml};
use super::reach::UnitId;
use super::selection::is_source;
use super::signs::{Obstacle, SIGNS, brief};
use super::tool::Build;
use crate::workspace::{Root, files, text};

const LONGEST_MESSAGE: usize = 400;
const WITHOUT_REPORTS: [&str; 6] = ["src", "node_modules", "classes", "test-classes", "resources", "generated-sources"];

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct TestId {
    /// A root-relative folder.
    pub module: String,
    pub class: String,
    pub name: String,
}

impl TestId {
    /// Its top-level class.
    pub fn unit(&self) -> UnitId {
        UnitId { module: self.module.clone(), class: self.class.split('$').next().unwrap_or_default().to_owned() }
    }

    /// `OrderTest.total`, or the class alone where it failed as a whole.
    pub fn short(&self) -> String {
        let class = self.class.rsplit('.').next().unwrap_or_default();
        let name = self.name.trim_end_matches("()");
        brief(&if name.is_empty() || name == self.class { class.to_owned() } else { format!("{class}.{name}") }, 120)
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Failure {
    pub test: TestId,
    pub message: String,
    /// `path:line` in the project's own code.
    pub place: Option<String>,
    pub obstacle: Option<Obstacle>,
    pub context: Option<SpringContext>,
    /// The kind of failure, without anything that varies from run to run. `None` if the report does not show it.
    #[serde(default)]
    pub cause: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SpringContext {
    Failed,
    /// Not tried, since it failed for an earlier test.
    Skipped,
}

/// By the top-level class.
#[derive(Default)]
pub struct Results(pub BTreeMap<UnitId, Tally>);

#[derive(Default)]
pub struct Tally {
    pub failures: Vec<Failure>,
    pub passed: BTreeSet<TestId>,
    /// Those that the build tried again until they passed.
    pub flaky: BTreeSet<TestId>,
    /// The class has a report under its own name, which Surefire writes after those of its nested classes.
    pub is_closed: bool,
}

impl Results {
    pub fn failures(&self) -> Vec<Failure> {
        self.0.values().flat_map(|tally| tally.failures.clone()).collect()
    }

    pub fn passed(&self) -> BTreeSet<TestId> {
        self.0.values().flat_map(|tally| tally.passed.clone()).collect()
    }

    /// Gradle's retry plugin reports every attempt.
    pub fn take_retries_as_flaky(&mut self) {
        for Tally { failures, passed, flaky, .. } in self.0.values_mut() {
            flaky.extend(failures.extract_if(.., |failure| passed.contains(&failure.test)).map(|failure| failure.test));
        }
    }
}

/// When each report under a build's folder was written.
pub type Reports = BTreeMap<PathBuf, SystemTime>;

pub fn find(build: &Build<'_>) -> Reports {
    let entries = walkdir::WalkDir::new(build.dir()).into_iter().filter_entry(|entry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !(name.starts_with('.') || WITHOUT_REPORTS.contains(&&*name))
    });
    reports_among(entries)
}

/// Those directly in `folder`.
pub fn find_in(folder: &Path) -> Reports {
    reports_among(walkdir::WalkDir::new(folder).max_depth(1).into_iter())
}

fn reports_among(entries: impl Iterator<Item = Result<walkdir::DirEntry, walkdir::Error>>) -> Reports {
    let is_report = |entry: &walkdir::DirEntry| {
        entry.file_name().as_encoded_bytes().starts_with(b"TEST-") && entry.path().extension() == Some("xml".as_ref())
    };
    let reports = entries.flatten().filter(is_report);
    reports.filter_map(|entry| Some((entry.path().to_owned(), entry.metadata().ok()?.modified().ok()?))).collect()
}

/// A report that cannot be read is passed over: the build's log still shows that tests failed.
pub fn read<'a>(root: &Root, reports: impl Iterator<Item = &'a PathBuf>) -> Results {
    let sources = OnceCell::new();
    let sources = || sources.get_or_init(|| files::list(root, "", is_source).unwrap_or_default());
    let mut results = Results::default();
    for report in reports {
        let text = text::read(report).ok().flatten().unwrap_or_default();
        let Some(document) = xml(&text) else { continue };
        let file = format!("/{}", root.relative(report).unwrap_or_default());
        let module = ["/target/", "/build/"].iter().filter_map(|output| file.rfind(output)).max();
        let module = file[..module.unwrap_or(0)].trim_start_matches('/');
        let stem = file.rsplit("/TEST-").next().unwrap_or_default().trim_end_matches(".xml");
        let is_class = |name: &str| name.contains('.') && !name.contains(' ');
        for case in document.descendants().filter(|node| name(*node) == "testcase") {
            let suite = case.parent().and_then(|suite| suite.attribute("name"));
            let class = case.attribute("classname").filter(|it| !it.is_empty()).or(suite).unwrap_or_default();
            let test = TestId {
                module: module.to_owned(),
                // A report may give a class by its display name.
                class: if is_class(class) || !is_class(stem) { class } else { stem }.into(),
                name: case.attribute("name").unwrap_or_default().into(),
            };
            let tally = results.0.entry(test.unit()).or_default();
            match case.children().find(|child| ["failure", "error", "skipped"].contains(&name(*child))) {
                None if case.children().any(|child| name(child).starts_with("flaky")) => {
                    tally.flaky.insert(test.clone());
                    tally.passed.insert(test);
                }
                None => drop(tally.passed.insert(test)),
                Some(child) if name(child) == "skipped" => {}
                Some(child) => tally.failures.push(Failure::new(test, child, sources())),
            }
        }
        let id = UnitId { module: module.to_owned(), class: stem.to_owned() };
        if (is_class(stem) && !stem.contains('$')) || results.0.contains_key(&id) {
            results.0.entry(id).or_default().is_closed = true;
        }
    }
    excuse_skipped(results.0.values_mut().flat_map(|tally| &mut tally.failures).collect());
    results
}

/// A test whose context was not tried again shows no cause of its own.
fn excuse_skipped(mut failures: Vec<&mut Failure>) {
    let causes = failures.iter().filter(|failure| failure.context == Some(SpringContext::Failed));
    let causes: Option<Vec<Obstacle>> = causes.map(|failure| failure.obstacle).collect();
    for failure in failures.iter_mut().filter(|failure| failure.context == Some(SpringContext::Skipped)) {
        failure.obstacle = causes.as_ref().and_then(|causes| causes.first().copied());
    }
}

impl Failure {
    fn new(test: TestId, element: roxmltree::Node<'_, '_>, sources: &[String]) -> Self {
        let stated = element.attribute("message").or(element.attribute("type")).unwrap_or("no message");
        let trace = content(element);
        let trace = if trace.is_empty() { stated } else { &trace };
        let exceptions: Vec<&str> = trace.split("\nCaused by: ").collect();
        let headings: Vec<&str> = exceptions.iter().map(|exception| heading(exception)).collect();
        let (top, root) = (headings[0], headings[headings.len() - 1]);
        let is_assertion = top.split(':').next().is_some_and(|class| class.contains("Assert"));
        let context =
            [(&SIGNS.context_skipped, SpringContext::Skipped), (&SIGNS.context_failed, SpringContext::Failed)]
                .into_iter()
                .find_map(|(sign, context)| top.contains(sign).then_some(context));
        let own_frame = |exception: &&str| exception.lines().find_map(|line| own_place(line, sources));
        let (message, place) = match context {
            Some(SpringContext::Skipped) => ("its Spring context had failed for an earlier test".to_owned(), None),
            Some(SpringContext::Failed) => {
                let bean = headings.iter().rev().find_map(|it| it.split("bean with name '").nth(1)?.split('\'').next());
                let bean = bean.map(|bean| format!(" at the bean '{bean}'")).unwrap_or_default();
                let message = format!("the Spring context did not start{bean}. Root cause: {}", plain(root));
                (message, exceptions.iter().rev().find_map(own_frame))
            }
            None => {
                let said = if top.is_empty() { stated } else { top };
                let cause = (!said.contains(root)).then(|| format!(". Root cause: {}", plain(root)));
                let room = if cause.is_some() { LONGEST_MESSAGE / 2 } else { LONGEST_MESSAGE };
                (brief(plain(said), room) + &cause.unwrap_or_default(), exceptions.iter().find_map(own_frame))
            }
        };
        // An assertion may well be about an exception, or quote one.
        let shown = headings.iter().copied().chain(element.attribute("type"));
        let obstacle = shown.filter(|_| !is_assertion).find_map(Obstacle::shown_by);
        let obstacle = obstacle.map(|(obstacle, _)| obstacle);
        let thrown = element.attribute("type").map_or_else(|| class_of(top), class_of);
        let root_class = if headings.len() > 1 { class_of(root) } else { "" };
        let cause =
            (context != Some(SpringContext::Skipped)).then(|| format!("{} {thrown} {root_class}", name(element)));
        Self { test, message: brief(&message, LONGEST_MESSAGE), place, obstacle, context, cause }
    }
}

/// Empty if `heading` does not start with the name of a class.
fn class_of(heading: &str) -> &str {
    let class = heading.split([':', '\n']).next().unwrap_or_default().trim();
    let is_name = |part: &str| part.starts_with(char::is_alphabetic) && !part.contains([' ', '@', '-', '/']);
    if class.contains('.') && class.split('.').all(is_name) { class } else { "" }
}

/// An exception's class and message, without its frames.
fn heading(exception: &str) -> &str {
    let frames = exception.match_indices('\n').map(|(at, _)| at).find(|at| {
        let line = &exception[at + 1..];
        line.starts_with(['\t', ' ']) && ["at ", "... "].iter().any(|start| line.trim_start().starts_with(start))
    });
    exception[..frames.unwrap_or(exception.len())].trim()
}

/// Without the exception's package, and without the class of an assertion, which says nothing.
fn plain(heading: &str) -> &str {
    let (class, message) = heading.split_once(':').unwrap_or((heading, ""));
    if class.contains(char::is_whitespace) {
        heading
    } else if class.contains("Assertion") && !message.trim().is_empty() {
        message.trim()
    } else {
        &heading[class.rfind('.').map_or(0, |dot| dot + 1)..]
    }
}

/// `at app//com.acme.Order.total(Order.java:5)`, if the project has that file in that package.
fn own_place(frame: &str, sources: &[String]) -> Option<String> {
    let (method, position) = frame.trim().strip_prefix("at ")?.rsplit_once('(')?;
    let (file, line) = position.split(')').next()?.split_once(':')?;
    let package = method.rsplit('/').next()?.rsplitn(3, '.').nth(2).unwrap_or_default();
    let with_end = |end: String| sources.iter().find(|source| source.ends_with(&end));
    let in_package = with_end(format!("/{}/{file}", package.replace('.', "/")).replace("//", "/"));
    // Kotlin's folders may leave the common part of the package out.
    let in_kotlin = || {
        let last = package.rsplit('.').next().filter(|_| file.rsplit('.').next() == Some("kt"))?;
        with_end(format!("/{last}/{file}")).or_else(|| with_end(format!("/kotlin/{file}")))
    };
    Some(format!("{}:{line}", in_package.or_else(in_kotlin)?))
}
