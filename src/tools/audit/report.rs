//! A run's Markdown report.

use std::collections::BTreeMap;

use super::journal::{Entry, Note};
use super::markdown::{cell, duration, iso, section};
use super::plans::Window;
use super::prices::Prices;
use super::run::{Run, Step};
use crate::report::words;

pub fn file_stem(run: &Run) -> String {
    let second: String = iso(run.span.start).chars().take(19).collect();
    let name = run.opening.name.replace(|letter: char| !letter.is_alphanumeric() && letter != '_', "-");
    format!("{}--{name}", second.replace(':', "-"))
}

/// Tells this run's report from that of another which started in the same second.
pub fn mark(run: &Run) -> String {
    format!("| Started | {} |", iso(run.span.start))
}

pub fn render(run: &Run, prices: &Prices, windows: &[Window]) -> String {
    let (total, active) = (run.total().usage(), run.active_ms(&run.span));
    let fits = |window: &Window| {
        Some([window.plan.clone(), window.name.to_owned(), window.runs(total.billable(), active)?.to_string()])
    };
    [
        format!("# {} {}\n", run.opening.kind, cell(&run.opening.name)),
        section("Run", ["What", "Value"], overview(run, prices).into_iter().map(|(what, value)| [what.into(), value])),
        section("Chain", ["Piece", "Called by", "For", "Active"], run.steps.iter().map(|step| link(run, step))),
        section(
            "Tokens",
            ["Piece", "Model", "Input", "Output", "Cache write", "Cache read", "Billable", "Tool calls"],
            run.steps.iter().filter(|step| !step.spend.by_model.is_empty()).map(tokens),
        ),
        section("Plan windows", ["Plan", "Window", "Such runs that fit"], windows.iter().filter_map(fits)),
        events(run),
        section("Files", ["File", "Writes by file tools"], files(run)),
        section(
            "Commits",
            ["Commit"],
            run.pauses().next_back().iter().flat_map(|it| &it.commits).map(|it| [it.clone()]),
        ),
    ]
    .concat()
}

fn overview(run: &Run, prices: &Prices) -> Vec<(&'static str, String)> {
    let total = run.total();
    let usage = total.usage();
    let slowest = run.steps.iter().skip(1).max_by_key(|step| run.active_ms(&step.span));
    let hit_rate = usage.cache_read.saturating_mul(100).checked_div(usage.context());
    let rows = [
        ("Status", Some(run.status().to_owned())),
        ("Command", Some(run.opening.command.clone())),
        ("Started by", Some(if run.opening.is_typed { "the person" } else { "the model" }.to_owned())),
        ("Started", Some(iso(run.span.start))),
        ("Active time", Some(duration(run.active_ms(&run.span)))),
        ("Waiting for the person", Some(duration(run.waiting_ms(&run.span)))),
        ("Slowest step", slowest.map(|step| format!("{} ({})", step.name, duration(run.active_ms(&step.span))))),
        ("Billable tokens", Some(usage.billable().to_string())),
        ("Cache hit rate", hit_rate.map(|percent| format!("{percent}%"))),
        ("Peak context", Some(total.peak_context.to_string())),
        ("Cost, a projection from pricing.json", prices.projection(&total)),
        (
            "Incidents",
            Some(format!("{}, {}", words::count(run.refusals(), "refusal"), words::count(run.failures(), "failure"))),
        ),
    ];
    rows.into_iter().filter_map(|(what, value)| Some((what, value?))).collect()
}

fn link(run: &Run, step: &Step) -> [String; 4] {
    let parent = &run.steps[step.parent];
    let caller = if std::ptr::eq(parent, step) { String::new() } else { parent.name.clone() };
    [format!("{} {}", step.kind, step.name), caller, step.detail.clone(), duration(run.active_ms(&step.span))]
}

fn tokens(step: &Step) -> [String; 8] {
    let usage = step.spend.usage();
    let [input, output, written, read, billable] =
        [usage.input, usage.output, usage.cache_write, usage.cache_read, usage.billable()].map(|it| it.to_string());
    [step.name.clone(), step.spend.models(), input, output, written, read, billable, step.spend.tally()]
}

fn events(run: &Run) -> String {
    let (mut refusals, mut tests, mut permissions, mut questions, mut failures) =
        (vec![], vec![], vec![], vec![], vec![]);
    for Entry { t, note, .. } in run.entries {
        let at = duration(t.saturating_sub(run.span.start));
        match note {
            Note::Refused { rules, reason } => refusals.push([at, rules.join(", "), reason.clone()]),
            Note::Tested(outcome) => tests.push([at, outcome.clone()]),
            Note::PermissionAsked { tool, detail } => permissions.push(["asked".into(), format!("{tool} {detail}")]),
            Note::PermissionDenied { tool, detail } => permissions.push(["denied".into(), format!("{tool} {detail}")]),
            Note::Answered(pairs) => {
                questions
                    .extend(pairs.iter().map(|(asked, answer)| [asked.clone(), answer.clone().unwrap_or_default()]));
            }
            Note::ToolFailed { tool, detail, .. } => failures.push([at, tool.clone(), detail.clone()]),
            Note::ApiFailed(cause) => failures.push([at, "the API".into(), cause.clone()]),
            Note::Compacted => failures.push([at, "the context".into(), "It was compacted.".into()]),
            _ => {}
        }
    }
    let allowed = run.pauses().next_back().into_iter().flat_map(|pause| &pause.allowed);
    let added = allowed.filter(|rule| !run.opening.allowed.contains(rule));
    permissions.extend(added.map(|rule| ["allowed from now on".into(), rule.clone()]));
    [
        section("Refusals", ["After", "Rule", "Reason"], refusals),
        section("Tests", ["After", "Outcome"], tests),
        section("Permissions", ["What happened", "For"], permissions),
        section("Questions", ["Question", "Answer"], questions),
        section("Failures", ["After", "In", "Cause"], failures),
    ]
    .concat()
}

fn files(run: &Run) -> Vec<[String; 2]> {
    let mut writes: BTreeMap<&String, usize> = run.files().into_iter().map(|file| (file, 0)).collect();
    for entry in run.entries {
        if let Note::ToolDone { file: Some(file), .. } = &entry.note {
            *writes.entry(file).or_default() += 1;
        }
    }
    let how = |count: usize| if count == 0 { "none: changed by a command".to_owned() } else { count.to_string() };
    writes.into_iter().map(|(file, count)| [file.clone(), how(count)]).collect()
}
