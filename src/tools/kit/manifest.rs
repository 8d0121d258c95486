//! Whether the files that the policy and the stamp name are on the disk.

use super::catalog::{CLIENT_LIMIT, Catalog, length};
use super::stamp::{STAMP_FILE, Stamp};
use crate::policy::Policy;
use crate::policy::kit::SubagentContext;
use crate::report::{Check, Finding, Position, Severity};
use crate::workspace::{POLICY_FILE, Root, files, glob, text};

const GUIDE_FOLDERS: [&str; 4] = [".claude/skills/", ".claude/agents/", ".claude/rules/", ".claude/catalog/"];

const fn check(code: &'static str, severity: Severity, summary: &'static str) -> Check {
    Check { code, severity, summary, page: "docs/kit.md" }
}

static MISMATCH: Check =
    check("export-manifest", Severity::Error, "The export manifest and the guides on the disk disagree.");
static FILE_MISSING: Check = check("export-file-missing", Severity::Warning, "A file that was exported is gone.");
static STAMP_UNREADABLE: Check =
    check("export-stamp-unreadable", Severity::Error, "The provenance stamp cannot be read.");
static CATALOG: Check =
    check("catalog-incomplete", Severity::Error, "The design-pattern catalog would not reach a subagent whole.");

pub fn manifest_findings(root: &Root, policy: &Policy) -> Vec<Finding> {
    let mut findings = stamp_findings(root, &policy.export.skip);
    if !policy.export.ships.is_empty() {
        findings.extend(shipping_findings(root, &policy.export.ships));
    }
    if let Some(settings) = &policy.subagent_context {
        findings.extend(catalog_findings(root, settings));
    }
    findings
}

fn stamp_findings(root: &Root, skipped: &[String]) -> Vec<Finding> {
    let stamp = match Stamp::read(root) {
        // Only our own export could bring a file back.
        Ok(stamp) => stamp.filter(|stamp| stamp.format.is_some()).unwrap_or_default(),
        Err(cause) => return vec![STAMP_UNREADABLE.at(STAMP_FILE, Position::START, format!("{cause:#}"))],
    };
    let gone = stamp.files.keys().filter(|file| !root.dir.join(file).is_file() && !glob::list_covers(skipped, file));
    gone.map(|file| {
        let message = format!("{file} was exported and is gone: export again, or list it in the policy's export.skip");
        at_mention(&FILE_MISSING, root, STAMP_FILE, file, message)
    })
    .collect()
}

fn shipping_findings(root: &Root, ships: &[String]) -> Vec<Finding> {
    let exists = |file: &String| root.dir.join(file).is_file();
    let absent = ships.iter().filter(|file| !exists(file));
    let mut findings: Vec<Finding> = absent
        .map(|file| {
            at_mention(&MISMATCH, root, POLICY_FILE, file, format!("export.ships lists {file}, which is not there"))
        })
        .collect();
    match files::list(root, ".claude", |file| GUIDE_FOLDERS.iter().any(|folder| file.starts_with(folder))) {
        Ok(guides) => findings.extend(
            (guides.iter().filter(|file| exists(file) && !ships.contains(file)))
                .map(|file| MISMATCH.at(file, Position::START, "no export ships this file: add it to export.ships")),
        ),
        Err(cause) => findings.push(MISMATCH.at(POLICY_FILE, Position::START, format!("{cause:#}"))),
    }
    findings
}

fn catalog_findings(root: &Root, settings: &SubagentContext) -> Vec<Finding> {
    let file = &settings.file;
    let at = |mention: &str, message: String| at_mention(&CATALOG, root, POLICY_FILE, mention, message);
    let catalog = match Catalog::read(root, settings) {
        Ok(catalog) => catalog,
        Err(cause) => return vec![at("subagent_context", format!("{cause:#}"))],
    };
    let mut findings: Vec<Finding> =
        catalog.missing.iter().map(|heading| at(heading, format!("{file} has no section {heading:?}"))).collect();
    let (size, limit) = (length(&catalog.whole()), settings.max_chars.min(CLIENT_LIMIT));
    if size > limit {
        let message = format!("the catalog from {file} has {size} characters, and the limit is {limit}: shorten it");
        findings.push(at("subagent_context", message));
    }
    findings
}

/// A finding where the JSON `file` first has the string `mention`.
fn at_mention(check: &'static Check, root: &Root, file: &str, mention: &str, message: String) -> Finding {
    let json = text::read(&root.guard_file(file)).ok().flatten().unwrap_or_default();
    let offset = json.find(&format!("\"{mention}\"")).unwrap_or_default();
    check.at(file, Position::of_offset(&json, offset), message)
}
