//! `audit summary`: all closed runs at a glance.

use std::collections::{BTreeMap, BTreeSet};
use std::io;

use serde_json::Value;

use super::Trail;
use super::markdown::{duration, section};
use super::rows::{HISTORY, NODES, REFUSALS, Row};
use crate::report::words;

const LATEST: usize = 15;

fn text(row: &Row, key: &str) -> String {
    row.get(key).map_or_else(String::new, |value| value.as_str().map_or_else(|| value.to_string(), str::to_owned))
}

fn number(row: &Row, key: &str) -> u64 {
    row.get(key).and_then(Value::as_u64).or_else(|| text(row, key).parse().ok()).unwrap_or(0)
}

pub fn summary(trail: &Trail) -> io::Result<String> {
    trail.recover()?;
    let [(mut runs, a), (nodes, b), (refusals, c)] = [trail.rows(HISTORY)?, trail.rows(NODES)?, trail.rows(REFUSALS)?];
    runs.retain(|row| text(row, "e") == "run");
    runs.sort_by_key(|row| number(row, "t"));
    let sum = |key| runs.iter().fold(0, |sum: u64, row| sum.saturating_add(number(row, key)));
    let failed = runs.iter().filter(|row| text(row, "status").starts_with('❌')).count();
    let mut page = format!(
        "# Audit summary\n\n{}, {failed} failed ({}%). {} billable tokens, {} active, {} waiting.\n",
        words::count(runs.len(), "run"),
        (failed * 100).checked_div(runs.len()).unwrap_or(0),
        sum("tokens_billable"),
        duration(sum("duration_ms")),
        duration(sum("wait_ms")),
    );
    if a + b + c > 0 {
        page += &format!("\nLeft out, since they are not JSON: {}.\n", words::count(a + b + c, "line"));
    }
    let latest = runs.iter().rev().take(LATEST).map(|row| {
        let [start, skill, status, tokens] = ["start", "skill", "status", "tokens_billable"].map(|key| text(row, key));
        [start, skill, status, duration(number(row, "duration_ms")), tokens]
    });
    page += &section("Latest runs", ["Started", "Piece", "Status", "Active", "Billable tokens"], latest);
    page += &section("Spend by piece", ["Piece", "Times", "Own billable tokens"], by_piece(runs.iter().chain(&nodes)));
    page += &section("Rules that refuse most", ["Rule", "Refusals"], by_rule(&refusals));
    Ok(page)
}

fn by_piece<'a>(rows: impl Iterator<Item = &'a Row>) -> Vec<[String; 3]> {
    let mut pieces = BTreeMap::<String, (u64, usize)>::new();
    for row in rows {
        let (tokens, times) = pieces.entry(text(row, "skill")).or_default();
        let own = if row.contains_key("tokens_self") { "tokens_self" } else { "tokens_billable" };
        (*tokens, *times) = (tokens.saturating_add(number(row, own)), *times + 1);
    }
    let mut pieces: Vec<_> = pieces.into_iter().collect();
    pieces.sort_by_key(|(_, spend)| std::cmp::Reverse(*spend));
    pieces.into_iter().map(|(name, (tokens, times))| [name, times.to_string(), tokens.to_string()]).collect()
}

fn by_rule(refusals: &[Row]) -> Vec<[String; 2]> {
    let mut counts = BTreeMap::<String, usize>::new();
    let mut calls = BTreeSet::new();
    // A hook that is registered twice refuses one call twice.
    let distinct =
        refusals.iter().filter(|row| !row.contains_key("call") || calls.insert((text(row, "call"), text(row, "rule"))));
    distinct.for_each(|row| *counts.entry(text(row, "rule")).or_default() += 1);
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    counts.into_iter().take(LATEST).map(|(rule, count)| [rule, count.to_string()]).collect()
}
