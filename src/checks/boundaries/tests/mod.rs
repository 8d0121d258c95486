//! Tests of the module through its interface.

mod edits;
mod java;
mod kotlin;
mod rules;
mod rust;
mod shortcuts;

use super::{Rules, violations};

/// The forbidden names in `source`, joined by spaces.
fn forbidden(rules: &str, path: &str, source: &str) -> String {
    let found = violations(&Rules::parse(rules).unwrap(), path, source).unwrap();
    found.into_iter().map(|violation| violation.name).collect::<Vec<_>>().join(" ")
}

/// Checks pairs of a source and its forbidden names, and shows all that differ.
#[track_caller]
fn assert_forbidden(rules: &str, path: &str, cases: &[(&str, &str)]) {
    let results = cases.iter().map(|(source, expected)| (source, expected, forbidden(rules, path, source)));
    let wrong: Vec<_> = results.filter(|(_, expected, found)| *expected != found).collect();
    assert!(wrong.is_empty(), "source, expected, found: {wrong:#?}");
}
