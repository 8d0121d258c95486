//! The skills and agents that were faulty before the kit came. Until someone edits one, its faults only warn.

use std::collections::BTreeMap;

use anyhow::Result;

use super::stamp::{self, Stamp};
use crate::checks::schema;
use crate::project::Project;
use crate::report::{Check, Finding, Severity};
use crate::workspace::Root;

static INHERITED: Check = Check {
    code: "fault-inherited",
    severity: Severity::Warning,
    summary: "A skill or agent was faulty before `export`, and has not been edited since.",
    page: "docs/kit.md",
};

const FOLDERS: [&str; 4] = [".claude/skills/", ".claude/agents/", ".claude/commands/", ".claude/rules/"];

/// Each such file with its digest. Only the first export adds any.
pub(super) fn find(project: &Project, previous: Option<&Stamp>) -> Result<BTreeMap<String, String>> {
    let root = &project.root;
    if let Some(previous) = previous {
        return Ok(unchanged(root, previous));
    }
    let findings = if root.dir.exists() { schema::scan(project, &[String::new()])?.findings } else { Vec::new() };
    let faulty = findings.into_iter().filter(can_wait).map(|finding| finding.path);
    Ok(faulty.filter_map(|file| stamp::digest_on_disk(root, &file).ok()?.map(|digest| (file, digest))).collect())
}

/// Tells the errors that are in such a file.
pub fn excuser(root: &Root) -> impl Fn(&Finding) -> bool + use<> {
    let files = Stamp::read(root).ok().flatten().map(|stamp| unchanged(root, &stamp)).unwrap_or_default();
    move |finding| can_wait(finding) && files.contains_key(&finding.path)
}

/// Turns those errors into warnings.
pub fn excuse(root: &Root, findings: &mut [Finding]) {
    let is_inherited = excuser(root);
    findings.iter_mut().filter(|it| is_inherited(it)).for_each(|finding| finding.check = &INHERITED);
}

fn unchanged(root: &Root, stamp: &Stamp) -> BTreeMap<String, String> {
    let mut files = stamp.inherited.clone();
    files.retain(|file, digest| stamp::digest_on_disk(root, file).is_ok_and(|now| now.as_ref() == Some(digest)));
    files
}

/// A secret does its harm however old it is.
fn can_wait(finding: &Finding) -> bool {
    finding.is_error() && finding.check.code != "secret" && FOLDERS.iter().any(|folder| finding.path.contains(folder))
}
