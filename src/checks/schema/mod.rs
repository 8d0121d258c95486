//! Instruction files, settings and the policy, held to what the client makes of them.

mod body;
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
mod policy;
#[cfg(test)]
mod published;
mod secrets;
mod settings;
mod sheet;
mod spelling;

use anyhow::Result;
use rayon::prelude::*;

use crate::policy::Policy;
use crate::project::Project;
use crate::report::{Finding, Position};
use crate::workspace::{POLICY_FILE, path, text};
use checks::{CLASS, FILE_UNREADABLE, FRONTMATTER_CUT, FRONTMATTER_LOST};
pub use kind::Kind;
use sheet::Sheet;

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
    let check = |(file, kind): &(String, Kind)| check_on_disk(project, file, *kind);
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

fn check_on_disk(project: &Project, file: &str, kind: Kind) -> Vec<Finding> {
    match text::read(&project.root.dir.join(file)) {
        Ok(text) => text.map(|text| check(project, file, kind, &text)).unwrap_or_default(),
        Err(cause) => vec![FILE_UNREADABLE.at(file, Position::START, format!("it cannot be read: {cause}"))],
    }
}

/// The findings in `file` if it held `text`.
pub fn check(project: &Project, file: &str, kind: Kind, text: &str) -> Vec<Finding> {
    let no_house_rules = Policy::default();
    let mut sheet = Sheet::new(&project.root, project.policy().unwrap_or(&no_house_rules), file);
    if text.len() > MAX_BYTES {
        sheet.add(&FILE_UNREADABLE, Position::START, format!("it is larger than the limit of {} MiB", MAX_BYTES >> 20));
    } else if let Some(offset) = text.find('\0') {
        sheet.add(&FILE_UNREADABLE, Position::of_offset(text, offset), "it holds binary data: save it as UTF-8 text");
    } else {
        match kind {
            Kind::Instruction(piece) => instruction::check(&mut sheet, piece, text),
            Kind::StraySkill => instruction::check_stray(&mut sheet, text),
            Kind::Settings => settings::check(&mut sheet, text),
            Kind::PluginHooks => settings::check_plugin_hooks(&mut sheet, text),
            Kind::Mcp => mcp::check(&mut sheet, text),
            Kind::Policy => policy::check(&mut sheet, text),
            Kind::Prose => {}
        }
        body::check_shell_globs(&mut sheet, text);
    }
    sheet.finish(matches!(kind, Kind::Instruction(_)).then_some(text))
}

/// The errors that `after` has and `before` had not, so that a repair always passes.
pub fn added_errors(project: &Project, file: &str, kind: Kind, before: Option<&str>, after: &str) -> Vec<Finding> {
    let mut errors = check(project, file, kind, after);
    errors.retain(Finding::is_error);
    let Some(before) = before.filter(|_| !errors.is_empty()) else { return errors };
    let mut old = check(project, file, kind, before);
    let was_unreadable = old.iter().any(hides_others);
    errors.retain(|error| {
        let same = old.iter().position(|old| old.check == error.check && old.message == error.message);
        let was_hidden = || {
            let line = after.lines().nth(error.position.line - 1).unwrap_or_default().trim();
            hides_others(error) || before.lines().any(|old| old.trim() == line)
        };
        same.map(|index| old.swap_remove(index)).is_none() && !(was_unreadable && was_hidden())
    });
    errors
}

fn hides_others(finding: &Finding) -> bool {
    [&FILE_UNREADABLE, &FRONTMATTER_LOST, &FRONTMATTER_CUT, &crate::policy::UNREADABLE].contains(&finding.check)
}

/// Whether the fix is in another file, so that the write itself is not at fault.
pub fn needs_policy_change(finding: &Finding) -> bool {
    finding.check == &CLASS && finding.path != POLICY_FILE
}
