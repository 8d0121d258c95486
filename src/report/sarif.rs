//! SARIF 2.1.0.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{Check, Finding};
use crate::workspace::path;

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

pub fn log(findings: &[&Finding], prefix: &str) -> Value {
    let checks: BTreeMap<_, _> = findings.iter().map(|finding| (finding.check.code, finding.check)).collect();
    json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "archhook",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": checks.into_values().map(rule).collect::<Vec<_>>(),
            }},
            "columnKind": "unicodeCodePoints",
            "results": findings.iter().map(|finding| result(finding, prefix)).collect::<Vec<_>>(),
        }],
    })
}

fn rule(check: &Check) -> Value {
    json!({
        "id": check.code,
        "shortDescription": {"text": check.summary},
        "help": {"text": format!("{} See {} in archhook's manual.", check.summary, check.page)},
        "defaultConfiguration": {"level": check.severity},
    })
}

fn result(finding: &Finding, prefix: &str) -> Value {
    let mut region = json!({"startLine": finding.position.line, "startColumn": finding.position.column});
    if let Some(excerpt) = &finding.excerpt {
        region["endColumn"] = (finding.position.column + excerpt.width).into();
    }
    json!({
        "ruleId": finding.check.code,
        "level": finding.check.severity,
        "message": {"text": finding.message},
        "locations": [{"physicalLocation": {
            "artifactLocation": {"uri": uri_reference(&path::below(prefix, &finding.path)), "uriBaseId": "%SRCROOT%"},
            "region": region,
        }}],
    })
}

fn uri_reference(path: &str) -> String {
    let encode = |byte: u8| match byte {
        b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'-' | b'.' | b'_' | b'~' | b'/' => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    path.bytes().map(encode).collect()
}
