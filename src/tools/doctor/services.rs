//! A line for each service of a monorepo, proved as from a start in its folder.

use anyhow::Result;

use super::label::{HOOKS, SERVICES};
use super::sources::Sources;
use super::{Line, Status, hooks, proof};
use crate::project::Project;
use crate::report::Finding;
use crate::tools::setup::{reach, services};
use crate::workspace::{POLICY_FILE, RULES_FILE, Root, path};

pub fn lines(project: &Project, base: Option<&str>) -> Result<Vec<Line>> {
    let (root, rules) = (&project.root, project.rules_in_force());
    let found = services::find(root).unwrap_or_default();
    let (standing, gone): (Vec<_>, Vec<_>) = project.services().iter().partition(|(_, it)| it.root.dir.is_dir());
    let sharing = standing.iter().filter(|(_, it)| !it.root.is_set_up() && !rules.is_empty());
    let unruled = reach::beyond(root, rules, &found.sources, sharing.map(|(folder, _)| folder.as_str()).collect());

    let mut lines = Vec::new();
    for (folder, service) in standing {
        let (mut findings, text) = examine(project, folder, service, base)?;
        findings.extend(unruled.contains(&&**folder).then(|| SERVICES.warning(".", reach::warning(folder))));
        lines.push(line(folder, findings, text));
    }
    for (folder, _) in &gone {
        let warning =
            SERVICES.warning(POLICY_FILE, format!("services lists {folder}, which is no folder. Take it out."));
        lines.push(Line::of(&SERVICES, vec![warning], format!("{folder} is gone")));
    }
    let is_listed = |folder: &String| project.services().iter().any(|(known, _)| path::is_within(folder, known));
    for folder in found.folders().filter(|folder| !is_listed(folder)) {
        lines.push(of_unlisted(project, folder, !gone.is_empty(), base)?);
    }
    Ok(lines)
}

/// Only a service that the team has listed fails the gate, and that under a new name too.
fn of_unlisted(project: &Project, folder: &str, may_be_renamed: bool, base: Option<&str>) -> Result<Line> {
    let service = Project::new(Root::at(&project.root.dir.join(folder)));
    let has_rules = service.root.dir.join(RULES_FILE).exists();
    if !has_rules && Sources::load(&service.root).ours().next().is_none() {
        let message = format!("Claude Code loads no hook when it starts in {folder}. Run `archhook init` here.");
        return Ok(line(folder, vec![SERVICES.warning(".", message)], "not guarded".into()));
    }
    let (findings, text) = examine(project, folder, &service, base)?;
    let soften = |it: Finding| if it.is_error() && !may_be_renamed { SERVICES.softened(it) } else { it };
    let message =
        format!("services does not list {folder}, so Stop and the gate may pass it over. Run `archhook init` here.");
    let findings = [SERVICES.warning(POLICY_FILE, message)].into_iter().chain(findings.into_iter().map(soften));
    Ok(line(folder, findings.collect(), text))
}

fn line(folder: &str, findings: Vec<Finding>, text: String) -> Line {
    let line = Line::of(&SERVICES, findings, text);
    Line { text: format!("{folder}: {}", line.text), ..line }
}

/// What is wrong, by paths from the top, and what was proved.
fn examine(project: &Project, folder: &str, service: &Project, base: Option<&str>) -> Result<(Vec<Finding>, String)> {
    let (findings, text) = if service.root.is_set_up() {
        of_own_project(service, base)?
    } else {
        let sources = Sources::load(&service.root);
        let hooks = hooks::line(project, &sources, &proof::run(project, &service.root, &sources));
        // The rest is told once, at the top.
        let is_its = |finding: &Finding| sources.0.is_empty() || finding.path.contains("settings");
        (hooks.findings.into_iter().filter(is_its).collect(), hooks.text)
    };
    let from_here = |finding: Finding| Finding { path: path::below(folder, &finding.path), ..finding };
    Ok((findings.into_iter().map(from_here).collect(), text))
}

/// Its own gate decides which errors count. `doctor` in its folder shows the others.
fn of_own_project(service: &Project, base: Option<&str>) -> Result<(Vec<Finding>, String)> {
    let report = super::examine(service, base)?;
    let counted = report.lines.iter().filter(|line| line.status != Status::Error || report.gates(line));
    let hooks = report.lines.iter().find(|line| *line.label == HOOKS);
    Ok((counted.flat_map(|line| line.findings.clone()).collect(), hooks.map(|it| it.text.clone()).unwrap_or_default()))
}
