//! The JSON Lines files. As in Nerviz's, `t` is a number, all else is a string, and what is unknown is absent.

use std::fs::File;
use std::io::{self, Write};

use serde_json::{Map, Value};

use super::Trail;
use super::markdown::iso;
use super::run::Run;
use crate::workspace::text;

pub const HISTORY: &str = "history.jsonl";
pub const NODES: &str = "nodes.jsonl";
pub const REFUSALS: &str = "refusals.jsonl";

pub type Row = Map<String, Value>;

pub fn row(t: u64, event: &str, fields: &[(&str, &dyn ToString)]) -> Row {
    let mut row = Row::from_iter([("t".into(), t.into()), ("iso".into(), iso(t).into()), ("e".into(), event.into())]);
    let known = fields.iter().map(|(key, value)| (*key, value.to_string())).filter(|(_, value)| !value.is_empty());
    row.extend(known.map(|(key, value)| (key.to_owned(), value.into())));
    row
}

pub fn of_run(run: &Run, report: &str) -> Row {
    let (total, own) = (run.total(), &run.steps[0].spend);
    row(
        run.span.end,
        "run",
        &[
            ("skill", &run.opening.name),
            ("kind", &run.opening.kind),
            ("origin", &if run.opening.is_typed { "user" } else { "model" }),
            ("start", &iso(run.span.start)),
            ("model", &total.models()),
            ("duration_ms", &run.active_ms(&run.span)),
            ("wait_ms", &run.waiting_ms(&run.span)),
            ("status", &run.status()),
            ("tokens_billable", &total.usage().billable()),
            ("tokens_self", &own.usage().billable()),
            ("cache_read_self", &own.usage().cache_read),
            ("cache_write_self", &own.usage().cache_write),
            ("tool_calls", &total.tally()),
            ("tool_calls_self", &own.tally()),
            ("peak_context", &total.peak_context),
            ("peak_context_self", &own.peak_context),
            ("files", &run.files().len()),
            ("failures", &run.failures()),
            ("refusals", &run.refusals()),
            ("report", &report),
        ],
    )
}

pub fn of_steps(run: &Run, report: &str) -> Vec<Row> {
    let node = |step: &super::run::Step| {
        let usage = step.spend.usage();
        row(
            step.span.start,
            "node",
            &[
                ("run", &report),
                ("parent", &run.steps[step.parent].name),
                ("kind", &step.kind),
                ("skill", &step.name),
                ("origin", &"nested"),
                ("detail", &step.detail),
                ("model", &step.spend.models()),
                ("tokens_self", &usage.billable()),
                ("cache_read", &usage.cache_read),
                ("cache_write", &usage.cache_write),
                ("tool_calls", &step.spend.tally()),
                ("peak_context", &step.spend.peak_context),
                ("duration_ms", &run.active_ms(&step.span)),
            ],
        )
    };
    run.steps.iter().skip(1).map(node).collect()
}

impl Trail {
    pub(super) fn append(&self, name: &str, rows: &[Row]) -> io::Result<()> {
        let mut file = File::options().read(true).append(true).create(true).open(self.dir.join(name))?;
        let mut lines = if text::ends_a_line(&mut file)? { String::new() } else { "\n".to_owned() };
        for row in rows {
            lines += &(serde_json::to_string(row)? + "\n");
        }
        file.write_all(lines.as_bytes())
    }

    /// The rows, and how many lines are none.
    pub(super) fn rows(&self, name: &str) -> io::Result<(Vec<Row>, usize)> {
        let text = text::read(&self.dir.join(name))?.unwrap_or_default();
        let lines = || text.lines().filter(|line| !line.trim().is_empty());
        let rows: Vec<Row> = lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
        let unreadable = lines().count() - rows.len();
        Ok((rows, unreadable))
    }
}
