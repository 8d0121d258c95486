//! One line of the report.

use serde::Serialize;

use super::label::Label;
use crate::report::{Finding, words};
use crate::workspace::POLICY_FILE;

/// Worst first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Error,
    Warning,
    Ok,
    /// Information, or a feature that is not in use.
    Note,
}

pub struct Line {
    pub label: &'static Label,
    pub status: Status,
    pub text: String,
    pub findings: Vec<Finding>,
}

impl Line {
    /// As bad as the worst of `findings`. `text` is what it says unless there is an error.
    pub(super) fn of(label: &'static Label, mut findings: Vec<Finding>, text: impl Into<String>) -> Self {
        findings.sort_by_key(|finding| !finding.is_error());
        findings.dedup();
        let (status, text) = match findings.iter().filter(|finding| finding.is_error()).count() {
            0 if findings.is_empty() => (Status::Ok, text.into()),
            0 => (Status::Warning, text.into()),
            errors => (Status::Error, words::count(errors, "fault")),
        };
        Self { label, status, text, findings }
    }

    pub(super) fn note(label: &'static Label, text: impl Into<String>) -> Self {
        Self { label, status: Status::Note, text: text.into(), findings: Vec::new() }
    }

    /// What could not be checked is red: a gate must not pass it.
    pub(super) fn unchecked(label: &'static Label, cause: impl std::fmt::Display) -> Self {
        let finding = label.error(POLICY_FILE, format!("{} could not be checked: {cause:#}", label.name));
        Self { label, status: Status::Error, text: "not checked".into(), findings: vec![finding] }
    }
}
