//! Exemptions that exempt nothing.

use super::rules::PAGE;
use crate::report::{Check, Finding, Position, Severity};
use crate::source::exemptions::{self, Exemption, MARK};

static UNUSED: Check = Check {
    code: "unused-exemption",
    severity: Severity::Warning,
    summary: "An `archhook:allow` comment gives no reason, or its line breaks no rule.",
    page: PAGE,
};

/// `exempted_lines` are those on which an exemption has spared a finding.
pub fn exemptions(path: &str, text: &str, exempted_lines: &[usize]) -> Vec<Finding> {
    let warning = |exemption: Exemption| {
        let fault = match exemption.covered_line {
            _ if exemption.reason.is_empty() => "gives no reason, so it exempts nothing".to_owned(),
            line if exempted_lines.contains(&line) => return None,
            line => format!("exempts nothing, as line {line} breaks no rule: remove it"),
        };
        Some(UNUSED.at(path, Position::line(exemption.line), format!("`{MARK}` {fault}")))
    };
    exemptions::read(path, text).into_iter().filter_map(warning).collect()
}
