//! Says what a green build did not run.

use std::collections::BTreeSet;

use super::Asker;
use super::plan::{Plan, Wanted};
use super::rounds::Rounds;
use crate::build::answer::{Answer, fitted, listed};
use crate::build::inputs::Earlier;
use crate::build::ledger::Ledger;
use crate::build::reach::{Unit, marks_a_test};
use crate::build::selection::is_source;
use crate::build::standing::End;
use crate::build::{Tool, junit, names, weakening};
use crate::source::summary::{Summary, Type, TypeKind, simple_name};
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
    let units: Vec<&Unit> = wanted.values().map(|(unit, _)| *unit).collect();
    answer.for_person.extend(no_tests(ledger, &units, rounds));
    answer.for_person.extend(without_task(plan, rounds));

    let (mut held, mut told) = (Vec::new(), Vec::new());
    for unit in units.into_iter().filter(|unit| ledger.classes.of(&unit.id).is_idle(unit) && holds_tests(plan, unit)) {
        let is_changed = asker == Asker::Stop && plan.path_of(unit).is_some_and(|file| plan.changes.contains_key(file));
        let is_agents = is_changed && (plan.is_new(unit) || ledger.classes.of(&unit.id).has_ever_run());
        let is_by_design =
            names::is_integration(unit.id.short()) || GROUPING.iter().any(|word| has_word(plan, unit, word));
        let is_news = rounds.ended.contains(&unit.id) && (asker == Asker::Person || !rounds.has_run_tests);
        if is_agents && !is_by_design && !has_filters(plan) {
            held.push(format!("{} never ran: {}", unit.id.short(), cause(plan, unit)));
        } else if is_changed || (is_news && !is_by_design) {
            told.push(unit.id.short().to_owned());
        }
    }
    if asker == Asker::Stop && answer.red.is_none() && !answer.is_incomplete {
        told.extend(out_of_reach(plan));
        told.extend(not_nested(plan));
    }
    if !told.is_empty() {
        answer.for_person.push(format!("archhook: the build that Stop uses does not run {}.", listed(told)));
    }
    if !held.is_empty() {
        answer.red = Some(answer.red.take().into_iter().chain([fitted(&held)]).collect::<Vec<_>>().join("\n"));
    }
}

fn no_tests(ledger: &Ledger, units: &[&Unit], rounds: &Rounds<'_>) -> Option<String> {
    let ended = |end| units.iter().filter(move |unit| ledger.classes.of(&unit.id).end_at(unit.digest) == Some(end));
    let classes = |end| ended(end).filter(|unit| unit.has_marked_tests).map(|unit| unit.id.short()).collect::<Vec<_>>();
    let ran_none = !rounds.has_run_tests && !rounds.ended.is_empty();
    match (classes(End::Skipped), classes(End::Unknown)) {
        (skipped, _) if !skipped.is_empty() => {
            Some(format!("archhook: the build skips its tests, so these did not run: {}.", listed(skipped)))
        }
        _ if ran_none && ended(End::Skipped).next().is_some() => {
            Some("archhook: the build skips its tests, so none ran.".into())
        }
        (_, unknown) if ran_none && !unknown.is_empty() => {
            Some(format!("archhook: the build ended well but wrote no report, so it may skip {}.", listed(unknown)))
        }
        _ => None,
    }
}

fn without_task(plan: &Plan<'_>, rounds: &Rounds<'_>) -> Option<String> {
    let has_code = |at: &&usize| {
        let sources = path::join(plan.inputs.folder(**at), "src");
        plan.changes.keys().any(|file| is_source(file) && path::is_within(file, &sources))
    };
    let modules = &plan.inputs.reader.model.modules;
    let names: Vec<_> = rounds.engine.without_task.iter().filter(has_code).map(|at| &modules[*at].name).collect();
    let advice = "Name one in tests.stop_gradle_args.";
    (!names.is_empty())
        .then(|| format!("archhook did not test {}: Gradle has no such task there. {advice}", listed(names)))
}

fn has_word(plan: &Plan<'_>, unit: &Unit, word: &str) -> bool {
    unit.file.is_some_and(|file| plan.inputs.index.summary(file).words.has(word))
}

/// The tests of a class that others extend run as theirs.
fn holds_tests(plan: &Plan<'_>, unit: &Unit) -> bool {
    let (index, Some(file)) = (plan.inputs.index, unit.file) else { return false };
    let users = || index.users_of(index.summary(file)).into_iter().flat_map(|user| &index.summary(user).types);
    (unit.has_marked_tests || has_word(plan, unit, "TestCase"))
        && !users().flat_map(|it| &it.supertypes).any(|parent| simple_name(&parent.name) == unit.id.short())
}

/// New test files that lie where no unit does, and that have no report.
fn out_of_reach(plan: &Plan<'_>) -> Vec<String> {
    let (build, placed) =
        (plan.inputs.reader.build, plan.units.iter().filter_map(|unit| plan.path_of(unit)).collect::<BTreeSet<_>>());
    let is_abstract = |file: &str| {
        let types =
            plan.inputs.index.find(file).into_iter().filter_map(|at| plan.inputs.index.summary(at).types.first());
        types.into_iter().any(|it| it.modifiers.has("abstract") || it.kind != TypeKind::Class)
    };
    let is_new_test = |(file, earlier): &(&String, &Earlier)| {
        let may_be_test = is_source(file) && !file.contains("src/main/") && !file.contains("/resources/");
        **earlier == Earlier::Absent
            && may_be_test
            && names::suggests_tests(names::of_file(file))
            && !placed.contains(file.as_str())
            && !is_abstract(file)
    };
    let mut new: Vec<String> =
        plan.changes.iter().filter(is_new_test).map(|(file, _)| names::of_file(file).to_owned()).collect();
    if !new.is_empty() {
        let reports: String = junit::find(build).keys().map(|report| report.to_string_lossy()).collect();
        new.retain(|name| !reports.contains(&format!("{name}.xml")) && !reports.contains(&format!("{name}$")));
    }
    new
}

/// New inner classes whose tests Jupiter passes over.
fn not_nested(plan: &Plan<'_>) -> Vec<String> {
    let is_passed_over = |summary: &Summary, it: &Type| {
        it.name.contains('.')
            && it.kind == TypeKind::Class
            && !["static", "abstract"].iter().any(|word| it.modifiers.has(word))
            && it.annotations.is_empty()
            && it.members.iter().flat_map(|member| &member.signature.annotations).any(marks_a_test)
            && !summary
                .types
                .iter()
                .flat_map(|other| &other.supertypes)
                .any(|parent| parent.name == simple_name(&it.name))
    };
    let mut found = Vec::new();
    for file in plan.changes.keys() {
        let [then, now] = [&plan.before, plan.inputs.index].map(|index| {
            let summary = index.find(file).map(|at| index.summary(at));
            summary
                .into_iter()
                .flat_map(|all| all.types.iter().filter(|it| is_passed_over(all, it)))
                .map(|it| &it.name)
                .collect::<BTreeSet<_>>()
        });
        found.extend(now.difference(&then).map(|name| format!("{name} (it lacks @Nested)")));
    }
    found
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
    if plan.inputs.reader.build.tool == Tool::Maven && !names::is_usual(unit.id.short()) {
        "Surefire runs only classes named Test*, *Test, *Tests or *TestCase. Rename it."
    } else if has_word(plan, unit, "TestCase")
        || junit.iter().any(|name| ["org.junit.Test", "org.junit"].contains(name))
    {
        "it uses JUnit 4 or 3, for which the build has no engine. Use org.junit.jupiter.api.Test."
    } else {
        "the build has no report for it. Check that its tests are neither private nor static, and return nothing."
    }
}
