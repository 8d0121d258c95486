//! Holds an agent that has left the compose file at odds with the application.

use std::cell::LazyCell;
use std::collections::HashMap;

use anyhow::Result;

use super::settings::Settings;
use super::vocabulary::WORDS;
use super::{Inspection, layout, pins};
use crate::change::Change;
use crate::source::spring::{self, Document, Property};

use crate::checks::{MOST_SHOWN, Scene};
use crate::report::{Finding, Refusal, Verdict, words};

pub fn check(scene: &Scene<'_>, verdict: &mut Verdict) {
    let added = verdict.contain("compose", |_| inspect(scene)).flatten().unwrap_or_default();
    added.unchecked.iter().for_each(|what| verdict.tell_once(format!("archhook compose did not check {what}.")));
    report(added.findings, verdict);
}

fn inspect(scene: &Scene<'_>) -> Result<Option<Inspection>> {
    if !is_concerned(scene) {
        return Ok(None);
    }
    let changed: HashMap<&str, _> = scene.changes.iter().map(|change| (change.path.as_str(), change)).collect();
    let earlier = |file: &str| match changed.get(file) {
        Some(change) => Ok(change.before().text()?.map(str::to_owned)),
        None => super::read(scene.project, file),
    };
    super::inspect_changes(scene.project, &changed.keys().copied().collect::<Vec<_>>(), &earlier)
}

/// Whether the changes may have brought a fault. Most have not, and for them the tree is not searched.
fn is_concerned(scene: &Scene<'_>) -> bool {
    let settings = LazyCell::new(|| Settings::of(scene.project));
    let at_root = LazyCell::new(|| super::root_stack(scene.project));
    let mut changes = scene.changes.iter().filter(|change| change.is_in_project());
    changes.any(|change| may_matter(change, &settings) || at_root.looked_at.contains(&change.path))
}

fn may_matter(change: &Change, settings: &Settings<'_>) -> bool {
    let file = change.path.as_str();
    let texts = || [change.before(), change.after()].map(|content| content.text().ok().flatten().unwrap_or_default());
    if layout::is_of_tests(file) {
        let [before, after] = texts().map(|text| pins::all_in(file, text));
        after.iter().any(|pin| before.iter().all(|old| old.reference != pin.reference))
    } else if layout::is_project_file(file) {
        let [before, after] = texts().map(|text| text.contains("compose"));
        before && !after
    } else if settings.is_config(file) || layout::started_in(file).is_some() {
        let [before, after] = texts().map(|text| wiring(file, text));
        before != after || after.is_none()
    } else {
        layout::is_env_file(file)
            || layout::is_dockerfile(file)
            || layout::has_usual_name(file)
            || (layout::is_yaml(file) && texts().into_iter().any(layout::looks_like_compose))
    }
}

/// Of each document of a configuration file, the names and values that may go into a connection.
fn wiring(file: &str, text: &str) -> Option<Vec<Vec<(String, String)>>> {
    let may_connect = |it: &Property| {
        let name = it.name.to_lowercase();
        it.value.contains(':') || WORDS.wiring_words.iter().any(|word| name.contains(word))
    };
    let of_document =
        |it: Document| it.properties.into_iter().filter(may_connect).map(|it| (it.name, it.value)).collect::<Vec<_>>();
    Some(spring::parse(file, text).ok()?.into_iter().map(of_document).filter(|it| !it.is_empty()).collect())
}

/// Errors are for the agent, and warnings for the person.
pub fn report(mut findings: Vec<Finding>, verdict: &mut Verdict) {
    findings.sort_by(Finding::by_place);
    findings.dedup();
    let (errors, warnings): (Vec<_>, Vec<_>) = findings.into_iter().partition(Finding::is_error);
    if !warnings.is_empty() {
        verdict.tell_person(format!("archhook compose:\n{}", words::lines(&warnings, MOST_SHOWN)));
    }
    if !errors.is_empty() {
        let reason = format!(
            "archhook: the compose setup will not work as it stands:\n{}\nFix this before you stop, or tell the person \
             why it must stay. `archhook compose` checks again.",
            words::lines(&errors, MOST_SHOWN)
        );
        verdict.refuse(Refusal::of_findings(&errors, reason));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::Action;
    use crate::checks::trial::Trial;
    use crate::project::Project;
    use crate::workspace::Root;

    #[test]
    fn an_ordinary_change_does_not_start_the_search() {
        const CONFIG: &str = "src/main/resources/application.properties";
        const TEST: &str = "src/test/java/T.java";
        let pinned =
            |tag: &str, more: &str| format!("class T {{ Object db = new MySQLContainer(\"mysql:{tag}\"); {more} }}");
        for (file, before, after, expected) in [
            ("src/main/java/A.java", "a", "b", false),
            ("src/main/java/env/Env.java", "a", "b", false),
            (".github/workflows/ci.yml", "jobs:\n  a:\n    services:\n", "jobs:\n", false),
            ("pom.xml", "<project/>", "<project></project>", false),
            (TEST, &pinned("8", ""), &pinned("8", "int more;"), false),
            (TEST, &pinned("8", ""), &pinned("9", ""), true),
            (CONFIG, "a.url=b\nlogging.level.root=info", "logging.level.root=debug\na.url=b", false),
            (CONFIG, "db.port=1", "db.port=2", true),
            ("ops/any.yml", "services: {}", "", true),
            ("orders/app.Dockerfile", "a", "b", true),
        ] {
            let trial = Trial::new("{}", "").change(file, Some(before), Some(after));
            assert_eq!(may_matter(&trial.changes[0], &Settings::of(&trial.project)), expected, "{file} {after}");
        }
    }

    #[test]
    fn a_fault_holds_only_the_change_that_brought_it() {
        let (folder, broken) = (tempfile::tempdir().unwrap(), "services: [\n");
        std::fs::write(folder.path().join("compose.yml"), broken).unwrap();
        for (before, is_held) in [("services: {}\n", true), (broken, false)] {
            let trial = Trial { project: Project::new(Root::at(folder.path())), changes: Vec::new() };
            let refusal = trial.change("compose.yml", Some(before), Some(broken)).refusal(check, Action::Swept);
            assert_eq!(refusal.contains("Compose cannot use this file"), is_held, "{refusal}");
        }
    }
}
