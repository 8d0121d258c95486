//! What Stop would run, and why.

use super::narrow::Freedom;
use super::plan::{Plan, Want};
use super::stage::rank;
use crate::build::ledger::Ledger;
use crate::build::model;
use crate::build::reach::{Breadth, Unit};
use crate::report::words;

pub fn explain(ledger: &Ledger, plan: &Plan<'_>) -> Vec<String> {
    let (wanted, reader) = (plan.wanted(ledger), plan.inputs.reader);
    let mut due = plan.due(ledger, &wanted);
    due.sort_by_key(|unit| (unit.id.is_rest(), rank(&ledger.classes, unit), unit.starts_spring));
    let modules = due.iter().map(|unit| unit.module).collect();
    let arguments = reader.build.test_arguments(&reader.model.scope(&modules), reader.model.packages(&modules));
    let mut lines = vec![match due[..] {
        [] => "Stop would run no build.".to_owned(),
        _ => format!("Stop would run: {}", reader.build.command_line(&arguments)),
    }];
    for unit in due.iter().filter(|unit| !unit.id.is_rest()) {
        lines.push(format!("  {}: {}", unit.id.class, reason(ledger, plan, unit, wanted[&unit.id].1)));
    }
    let classes = |units: &mut dyn Iterator<Item = &Unit>| units.filter(|unit| !unit.id.is_rest()).count();
    let (all, affected) = (classes(&mut plan.units.iter()), classes(&mut wanted.values().map(|it| it.0)));
    let (standing, beyond) = (affected - classes(&mut due.iter().copied()), all - affected);
    if standing + beyond > 0 {
        let left = words::count(standing + beyond, "test file");
        lines.push(format!(
            "Not due: {left}; {standing} with a result for these inputs, {beyond} beyond the change's reach."
        ));
    }
    let is_narrowed = plan.selects_classes() && Freedom::in_build(reader.build).to_leave_out;
    if !due.is_empty() && (!is_narrowed || ledger.needs_all_tests == Some(plan.inputs.scripts_digest())) {
        lines.push("The settings leave no class out: all tests of these modules run.".into());
    }
    lines
}

fn reason(ledger: &Ledger, plan: &Plan<'_>, unit: &Unit, want: Want) -> String {
    let name = |path: &str| model::split(path).1.to_owned();
    let reader = plan.inputs.reader;
    let is_for_all = |file: &&String| {
        let seen = reader.model.with_needs(unit.module);
        !reader.is_placed(file) && !reader.modules_reading(file).is_disjoint(&seen)
    };
    match (want, unit.nearest, plan.changes.keys().find(is_for_all), &unit.breadth) {
        _ if ledger.classes.of(&unit.id).failed.is_some() => "it was red last time".into(),
        (Want::AgentsRed | Want::Seen, ..) => "it was red last time".into(),
        (Want::Owed, ..) => "an earlier Stop ended before it ran".into(),
        (_, Some((_, 0)), ..) => "it changed".into(),
        (_, Some((file, steps)), ..) => {
            let way = if steps == 1 { "refers to".into() } else { format!("reaches, in {steps} steps,") };
            format!("it {way} {}", name(&plan.inputs.index.files()[file].path))
        }
        (.., Some(file), _) => format!("{} counts for the whole module", name(file)),
        (.., Breadth::Everything(cause)) => format!("it depends on everything, since {cause}"),
        (.., Breadth::Context) => "its Spring context could load a changed class".into(),
        (.., Breadth::References) => "it reached a class that is gone, or that the build uses".into(),
    }
}
