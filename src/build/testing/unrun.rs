//! Says what a green build did not run.

use super::Asker;
use super::plan::{Plan, Wanted};
use super::rounds::Rounds;
use crate::build::answer::{Answer, listed};
use crate::build::ledger::Ledger;
use crate::build::reach::Unit;
use crate::build::selection::is_source;
use crate::build::standing::End;
use crate::build::{Tool, weakening};
use crate::workspace::{path, text};

/// With these, the build may well leave a class out on purpose.
const GROUPING: [&str; 4] = ["Tag", "Tags", "Category", "groups"];

pub fn tell(
    answer: &mut Answer,
    ledger: &Ledger,
    plan: &Plan<'_>,
    wanted: &Wanted<'_>,
    rounds: &Rounds<'_>,
    asker: Asker,
) {
    let units = || wanted.values().map(|(unit, _)| *unit);
    let skipped: Vec<&Unit> =
        units().filter(|unit| ledger.classes.of(&unit.id).end_at(unit.digest) == Some(End::Skipped)).collect();
    let classes: Vec<&str> = skipped.iter().filter(|unit| unit.has_marked_tests).map(|unit| unit.id.short()).collect();
    if !classes.is_empty() {
        answer
            .for_person
            .push(format!("archhook: the build skips its tests, so these did not run: {}.", listed(classes)));
    } else if !skipped.is_empty() && !rounds.has_run_tests {
        answer.for_person.push("archhook: the build skips its tests, so none ran.".into());
    }

    let (mut held, mut told) = (Vec::new(), Vec::new());
    for unit in units().filter(|unit| unit.has_marked_tests && ledger.classes.of(&unit.id).is_idle(unit)) {
        let is_changed = plan.path_of(unit).is_some_and(|file| plan.changes.contains_key(file));
        let is_agents =
            asker == Asker::Stop && (plan.is_new(unit) || (is_changed && ledger.classes.of(&unit.id).has_ever_run()));
        let is_by_design = is_integration_test(unit) || is_grouped(plan, unit);
        if is_agents && !is_by_design && !has_filters(plan) {
            held.push(unit);
        } else if (is_changed && asker == Asker::Stop)
            || (!is_by_design && rounds.ended.contains(&unit.id) && (is_changed || !rounds.has_run_tests))
        {
            told.push(unit.id.short());
        }
    }
    if !told.is_empty() {
        answer.for_person.push(format!("archhook: the build that Stop uses does not run {}.", listed(told)));
    }
    if !held.is_empty() {
        let lines: Vec<String> =
            held.iter().map(|unit| format!("{} never ran: {}", unit.id.short(), cause(plan, unit))).collect();
        answer.red = Some(
            answer.red.take().into_iter().chain([crate::build::answer::fitted(&lines)]).collect::<Vec<_>>().join("\n"),
        );
    }

    let has_code = |at: &&usize| {
        let sources = path::join(plan.inputs.folder(**at), "src");
        plan.changes.keys().any(|file| is_source(file) && path::is_within(file, &sources))
    };
    let names =
        rounds.engine.without_task.iter().filter(has_code).map(|at| &plan.inputs.reader.model.modules[*at].name);
    answer.for_person.extend(names.map(|name| {
        format!(
            "archhook did not test the Gradle project {name}: it has no such task. Name one in tests.stop_gradle_args."
        )
    }));
}

/// By the names that Surefire picks up unless it is told others.
pub fn has_usual_name(unit: &Unit) -> bool {
    let name = unit.id.short();
    name.starts_with("Test") || ["Test", "Tests", "TestCase"].iter().any(|end| name.ends_with(end))
}

/// By Failsafe's names.
fn is_integration_test(unit: &Unit) -> bool {
    let name = unit.id.short();
    name.starts_with("IT") || name.ends_with("IT") || name.ends_with("ITCase")
}

fn is_grouped(plan: &Plan<'_>, unit: &Unit) -> bool {
    unit.file.is_some_and(|file| GROUPING.iter().any(|word| plan.inputs.index.summary(file).words.has(word)))
}

/// Whether the project chooses among its tests.
fn has_filters(plan: &Plan<'_>) -> bool {
    let build = plan.inputs.reader.build;
    let goals = build.policy_goals().join(" ");
    let mut files = plan.inputs.files().filter(|file| build.is_script(file) || file.ends_with("maven.config"));
    goals.contains("--tests")
        || !weakening::switches("maven.config", &goals).is_empty()
        || files.any(|file| {
            !weakening::switches(file, &text::read(&build.root.dir.join(file)).ok().flatten().unwrap_or_default())
                .is_empty()
        })
}

fn cause(plan: &Plan<'_>, unit: &Unit) -> &'static str {
    let imports = unit.file.iter().flat_map(|file| &plan.inputs.index.summary(*file).imports);
    let junit: Vec<&str> =
        imports.map(|import| import.name.as_str()).filter(|name| name.starts_with("org.junit")).collect();
    if plan.inputs.reader.build.tool == Tool::Maven && !has_usual_name(unit) {
        "Surefire runs only classes named Test*, *Test, *Tests or *TestCase. Rename it."
    } else if junit.iter().any(|name| ["org.junit.Test", "org.junit"].contains(name)) {
        "it uses JUnit 4, for which the build has no engine. Use org.junit.jupiter.api.Test."
    } else {
        "the build has no report for it. Check that its tests are neither private nor static, and return nothing."
    }
}
