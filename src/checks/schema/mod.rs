//! Instruction files, settings and the policy, held to what the client makes of them.

mod body;
mod check;
mod checks;
mod classes;
mod description;
mod fields;
mod hooks;
mod house;
mod instruction;
mod json;
mod kind;
mod mcp;
mod permissions;
mod policy;
#[cfg(test)]
mod published;
mod roster;
mod runners;
mod scripts;
mod secrets;
mod settings;
mod shapes;
mod sheet;
mod spelling;
mod start;

use anyhow::Result;
use rayon::prelude::*;

use crate::project::Project;
use crate::report::{Check, Finding, Position};
use crate::workspace::{POLICY_FILE, SETTINGS_FILE, path, text};
pub use check::{advice, check, new_findings};
use checks::{CANNOT_START, FILE_UNREADABLE, HOOK_SHAPE, HOOKS_NOT_READ, HOUSE_RULE, NEAR_MISS, SECRET};
pub use kind::FileRole;
use roster::Roster;
use sheet::Sheet;
pub use spelling::nearest;

/// Hundreds of times the size of any real instruction file.
const MAX_BYTES: usize = 8 << 20;

/// Below this, starting threads costs more than it saves.
const FEW_FILES: usize = 16;

#[derive(Default)]
pub struct Scan {
    pub findings: Vec<Finding>,
    pub files: usize,
}

/// Checks the root-relative `paths`: files, and folders ("" is the whole project).
pub fn scan(project: &Project, paths: &[String]) -> Result<Scan> {
    let files = kind::list(project, paths)?;
    let roster = Roster::default();
    let check = |(file, kind): &(String, FileRole)| check_on_disk(project, &roster, file, *kind);
    let mut findings: Vec<Finding> = if files.len() < FEW_FILES {
        files.iter().flat_map(check).collect()
    } else {
        files.par_iter().flat_map_iter(check).collect()
    };
    // House rules are off while the policy is broken, so that must be said whatever was asked for.
    findings.extend(project.policy().err().into_iter().flatten().cloned());
    if let Ok(policy) = project.policy()
        && paths.iter().any(|folder| folder.is_empty() || path::is_within(POLICY_FILE, folder))
    {
        findings.extend(crate::tools::kit::manifest_findings(&project.root, policy));
    }
    findings.sort_by(Finding::by_place);
    findings.dedup();
    Ok(Scan { findings, files: files.len() })
}

/// Whether this error breaks none of the team's rules, and costs the shared settings no more than one hook or key.
pub fn leaves_enforcement_on(finding: &Finding) -> bool {
    let is_one_of = |checks: &[&Check]| checks.contains(&finding.check);
    match finding.path.as_str() {
        _ if is_one_of(&[&CANNOT_START, &HOOK_SHAPE]) => true,
        _ if is_one_of(&[&HOUSE_RULE, &SECRET]) => false,
        SETTINGS_FILE => is_one_of(&[&NEAR_MISS]),
        // One person's, or those of a start in another folder.
        file => kind::is_settings(file),
    }
}

fn check_on_disk(project: &Project, roster: &Roster, file: &str, kind: FileRole) -> Vec<Finding> {
    let decode = if kind == FileRole::Settings { crate::claude::settings::decode } else { text::decode };
    match text::read_bytes(&project.root.dir.join(file)) {
        Ok(bytes) => bytes.map(|bytes| judge(project, roster, file, kind, &decode(&bytes))).unwrap_or_default(),
        Err(_) if kind.is_guess() => Vec::new(),
        Err(cause) => vec![FILE_UNREADABLE.at(file, Position::START, format!("it cannot be read: {cause}"))],
    }
}

/// The findings in `file` if it held `text`.
pub fn findings_in(project: &Project, file: &str, kind: FileRole, text: &str) -> Vec<Finding> {
    judge(project, &Roster::default(), file, kind, text)
}

fn judge(project: &Project, roster: &Roster, file: &str, kind: FileRole, text: &str) -> Vec<Finding> {
    let mut sheet = Sheet::new(&project.root, project.policy_in_force(), file, roster);
    if text.len() > MAX_BYTES {
        sheet.add(&FILE_UNREADABLE, Position::START, format!("it is larger than the limit of {} MiB", MAX_BYTES >> 20));
    } else if let Some(offset) = text.find('\0') {
        sheet.add(&FILE_UNREADABLE, Position::of_offset(text, offset), "it holds binary data: save it as UTF-8 text");
    } else {
        match kind {
            FileRole::Instruction(piece) => instruction::check(&mut sheet, piece, text),
            FileRole::StraySkill => instruction::check_stray(&mut sheet, text),
            FileRole::Misfiled(piece) => instruction::check_misfiled(&mut sheet, piece, text),
            FileRole::StrayAgent => instruction::check_stray_agent(&mut sheet, text),
            FileRole::StrayHooks => settings::check_stray_hooks(&mut sheet, text),
            FileRole::Settings => settings::check(&mut sheet, text),
            FileRole::PluginHooks => settings::check_plugin_hooks(&mut sheet, text),
            FileRole::Mcp => mcp::check(&mut sheet, text),
            FileRole::Policy => policy::check(&mut sheet, text),
            FileRole::Prose => {}
        }
        body::check_shell_globs(&mut sheet, text);
    }
    let mut findings = sheet.finish(matches!(kind, FileRole::Instruction(_)).then_some(text));
    findings.retain(|finding| !kind.is_guess() || [&CANNOT_START, &HOOKS_NOT_READ].contains(&finding.check));
    findings
}
