//! The four output formats.

use serde_json::json;

use super::{Finding, sarif, text};
use crate::workspace::path;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// For people: the source line and a caret
    #[default]
    Text,
    /// {"findings": [...]}
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
}

/// `findings`, sorted. Text holds colour codes, for the printer to keep or strip. `prefix` is the
/// way from the top of the repository to the root, since GitHub counts paths from the top.
pub fn render(findings: &[Finding], format: Format, prefix: &str) -> String {
    let mut findings: Vec<&Finding> = findings.iter().collect();
    findings.sort_by(|a, b| Finding::by_place(a, b));
    findings.dedup();
    match format {
        Format::Text => findings.into_iter().map(text::render).collect(),
        Format::Json => format!("{:#}\n", json!({"findings": findings.into_iter().map(as_json).collect::<Vec<_>>()})),
        Format::Sarif => format!("{:#}\n", sarif::log(&findings, prefix)),
        Format::Github => findings.into_iter().map(|finding| annotation(finding, prefix)).collect(),
    }
}

fn as_json(finding: &Finding) -> serde_json::Value {
    json!({
        "code": finding.check.code,
        "severity": finding.check.severity,
        "path": finding.path,
        "line": finding.position.line,
        "column": finding.position.column,
        "message": finding.message,
    })
}

fn annotation(finding: &Finding, prefix: &str) -> String {
    let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    format!(
        "::{} file={},line={},col={},title={}::{}\n",
        finding.check.severity,
        property(&path::below(prefix, &finding.path)),
        finding.position.line,
        finding.position.column,
        property(finding.check.code),
        data(&finding.message),
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::{Check, Position, Severity};

    static CHECK: Check = Check { code: "x", severity: Severity::Error, summary: "X.", page: "docs/x.md" };

    #[test]
    fn text_from_a_user_cannot_start_another_workflow_command() {
        let finding = CHECK.at("a,b:c.java", Position::line(3), "100%\n::error::forged");
        assert_eq!(
            render(&[finding], Format::Github, "shop"),
            "::error file=shop/a%2Cb%3Ac.java,line=3,col=1,title=x::100%25%0A::error::forged\n"
        );
    }

    #[test]
    fn sarif_paths_are_uri_references_from_the_top_of_the_repository() {
        let log = render(&[CHECK.at("Ä#1.java", Position::START, "m")], Format::Sarif, "my shop");
        assert!(log.contains(r#""uri": "my%20shop/%C3%84%231.java""#), "{log}");
    }
}
