//! A line for each service of a monorepo, proved as from a start in its folder.

use anyhow::Result;

use super::label::{HOOKS, SERVICES};
use super::sources::Sources;
use super::{Line, Status, hooks, proof};
use crate::project::Project;
use crate::report::Finding;
use crate::tools::setup::services;
use crate::workspace::{POLICY_FILE, Root, path};

pub fn lines(project: &Project, base: Option<&str>) -> Result<Vec<Line>> {
    let mut lines = Vec::new();
    for (folder, service) in project.services() {
        let (findings, text) = if !service.root.dir.is_dir() {
            let gone = format!("services lists {folder}, which is no folder. Take it out.");
            lines.push(Line::of(&SERVICES, vec![SERVICES.warning(POLICY_FILE, gone)], format!("{folder} is gone")));
            continue;
        } else if service.root.is_set_up() {
            of_own_project(service, base)?
        } else {
            let sources = Sources::load(&service.root);
            let hooks = hooks::line(project, &sources, &proof::run(project, &service.root, &sources));
            // The rest is told once, at the top.
            let is_its = |finding: &Finding| sources.0.is_empty() || finding.path.contains("settings");
            (hooks.findings.into_iter().filter(is_its).collect(), hooks.text)
        };
        let from_here = |finding: Finding| Finding { path: path::below(folder, &finding.path), ..finding };
        let line = Line::of(&SERVICES, findings.into_iter().map(from_here).collect(), text);
        lines.push(Line { text: format!("{folder}: {}", line.text), ..line });
    }
    let listed = |folder: &String| project.services().iter().any(|(known, _)| path::is_within(folder, known));
    let found = services::find(&project.root).map(|found| found.folders).unwrap_or_default();
    let is_unguarded =
        |folder: &&String| Sources::load(&Root::at(&project.root.dir.join(folder))).ours().next().is_none();
    let warning = |folder| {
        SERVICES
            .warning(".", format!("Claude Code loads no hook when it starts in {folder}. Run `archhook init` here."))
    };
    let unguarded: Vec<_> = found.iter().filter(|folder| !listed(folder)).filter(is_unguarded).map(warning).collect();
    lines.extend((!unguarded.is_empty()).then(|| Line::of(&SERVICES, unguarded, "not all are guarded")));
    Ok(lines)
}

/// Its own gate decides which errors count. `doctor` in its folder shows the others.
fn of_own_project(service: &Project, base: Option<&str>) -> Result<(Vec<Finding>, String)> {
    let report = super::examine(service, base)?;
    let counted = report.lines.iter().filter(|line| line.status != Status::Error || report.gates(line));
    let hooks = report.lines.iter().find(|line| *line.label == HOOKS);
    Ok((counted.flat_map(|line| line.findings.clone()).collect(), hooks.map(|it| it.text.clone()).unwrap_or_default()))
}
