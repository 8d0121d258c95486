//! Citations of use cases and backlog items that lead nowhere, and instruction files that are not loaded.

use std::collections::BTreeSet;

use anyhow::Result;
use rayon::prelude::*;
use regex_lite::Regex;

use super::Line;
use super::label::{BACKLOG, INSTRUCTIONS, Label, USE_CASES};
use crate::policy::Policy;
use crate::policy::doctor::References;
use crate::project::Project;
use crate::report::{Finding, Position, words};
use crate::workspace::{Root, glob, path, text};

const EXTENSIONS: [&str; 6] = [".md", ".java", ".kt", ".yml", ".yaml", ".sql"];

pub fn lines(project: &Project, policy: &Policy) -> Vec<Line> {
    let (root, settings) = (&project.root, &policy.doctor);
    let folder = settings.uc_references.root.as_deref().unwrap_or(&policy.guard.use_cases_dir).trim_end_matches('/');
    let backlog = settings.bl_references.root.as_deref().unwrap_or(folder);
    let backlog = if root.dir.join(backlog).is_dir() { path::join(backlog, "BACKLOG.md") } else { backlog.to_owned() };
    let use_cases = root.dir.join(folder).is_dir().then(|| {
        let usual = format!(r"{}/UC-\d+-[a-z0-9]+(?:-[a-z0-9]+)*", regex_lite::escape(folder));
        let pattern = Regex::new(settings.uc_references.pattern.as_deref().unwrap_or(&usual))?;
        let exists = |cited: &str| root.dir.join(cited).exists() || root.dir.join(folder).join(cited).exists();
        dangling(&USE_CASES, project, &settings.uc_references, &pattern, exists)
    });
    let items = text::read(&root.dir.join(&backlog)).ok().flatten().map(|backlog| {
        let pattern = Regex::new(settings.bl_references.pattern.as_deref().unwrap_or(r"\bBL-\d+\b"))?;
        let known: BTreeSet<&str> = pattern.find_iter(&backlog).map(|found| found.as_str()).collect();
        dangling(&BACKLOG, project, &settings.bl_references, &pattern, |cited| known.contains(cited))
    });
    let checked = [(&USE_CASES, use_cases), (&BACKLOG, items)].into_iter();
    let lines = checked.filter_map(|(label, line)| Some(line?.unwrap_or_else(|cause| Line::unchecked(label, cause))));
    lines.chain(unloaded_instructions(root)).collect()
}

fn dangling(
    label: &'static Label,
    project: &Project,
    settings: &References,
    pattern: &Regex,
    exists: impl Fn(&str) -> bool + Sync,
) -> Result<Line> {
    let is_searched = |file: &str| {
        let has_ending = match &settings.extensions {
            Some(endings) => endings.iter().any(|ending| file.ends_with(ending)),
            None => EXTENSIONS.iter().any(|ending| file.ends_with(ending)),
        };
        has_ending && !path::is_within(file, ".claude") && !glob::list_covers(&settings.exempt_paths, file)
    };
    let files = project.files("", is_searched)?;
    let in_file = |file: &String| {
        let text = text::read(&project.root.dir.join(file)).ok().flatten().unwrap_or_default();
        let broken = pattern.find_iter(&text).filter(|cited| !exists(cited.as_str()));
        let finding = |cited: regex_lite::Match<'_>| Finding {
            position: Position::of_offset(&text, cited.start()),
            ..label.error(file, format!("{} is cited and does not exist.", cited.as_str()))
        };
        broken.map(finding).collect::<Vec<_>>()
    };
    let findings = files.par_iter().flat_map_iter(in_file).collect();
    Ok(Line::of(label, findings, format!("all resolve in {}", words::count(files.len(), "file"))))
}

/// Claude Code reads `CLAUDE.md` and what that imports.
fn unloaded_instructions(root: &Root) -> Option<Line> {
    let file = "CLAUDE.md";
    let text = text::read(&root.dir.join(file)).ok()??;
    let imports = text.lines().filter_map(|line| line.trim().strip_prefix('@'));
    let imports: Vec<&str> =
        imports.filter(|cited| path::is_same(cited.rsplit('.').next().unwrap_or_default(), "md")).collect();
    let missing = imports.iter().filter(|cited| !cited.starts_with('~') && !root.dir.join(cited).exists());
    let mut warnings: Vec<_> =
        missing.map(|cited| INSTRUCTIONS.warning(file, format!("It imports {cited}, which does not exist."))).collect();
    if !text.contains("AGENTS.md")
        && text::read(&root.dir.join("AGENTS.md")).is_ok_and(|other| other.is_some_and(|other| other != text))
    {
        warnings.push(INSTRUCTIONS.warning(file, "It does not import AGENTS.md. Add the line @AGENTS.md."));
    }
    Some(Line::of(&INSTRUCTIONS, warnings, file))
}
