//! The lines that another part of archhook has the findings for.

use super::Line;
use super::label::{
    self, AUDIT, AUDIT_OVERRIDES, COMPOSE, COMPOSE_OVERRIDES, MCP, OVERRIDES, PLAN_LIMITS, PROVENANCE, SCHEMA,
};
use crate::checks::compose;
use crate::checks::schema;
use crate::project::Project;
use crate::report::{Finding, words};
use crate::tools::audit;
use crate::tools::kit;
use crate::workspace::LOCAL_FILE;

const MCP_FILE: &str = ".mcp.json";

pub fn lines(project: &Project) -> Vec<Line> {
    let mut lines = instruction_files(project);
    lines.extend(overrides(project));
    lines.extend(compose(project));
    lines.extend(provenance(project));
    lines.extend(trail(project));
    lines
}

fn instruction_files(project: &Project) -> Vec<Line> {
    let scan = match schema::scan(project, &[String::new()]) {
        Ok(scan) => scan,
        Err(cause) => return vec![Line::unchecked(&SCHEMA, cause)],
    };
    // The gate is about enforcement, and the Hooks line has archhook's own hooks.
    let is_inherited = kit::inherited::excuser(&project.root);
    let soften = |it: Finding| {
        let is_mild = schema::leaves_enforcement_on(&it) || is_inherited(&it);
        if is_mild { SCHEMA.softened(it) } else { it }
    };
    let findings = scan.findings.into_iter().map(soften);
    let (of_mcp, others) = findings.partition::<Vec<_>, _>(|finding| finding.path.ends_with(MCP_FILE));
    let has_mcp = !of_mcp.is_empty() || project.root.dir.join(MCP_FILE).exists();
    let schema = Line::of(&SCHEMA, others, format!("{} valid", words::count(scan.files, "file")));
    [schema].into_iter().chain(has_mcp.then(|| Line::of(&MCP, of_mcp, format!("{MCP_FILE} valid")))).collect()
}

fn overrides(project: &Project) -> Option<Line> {
    project.policy().ok()?;
    let ignored = project.unread_overrides();
    match project.personal_policy().map_err(<[_]>::to_vec).and_then(|_| project.overrides()) {
        Err(faults) => Some(Line::of(&OVERRIDES, faults, "")),
        Ok(_) if !ignored.is_empty() => Some(Line::of(&OVERRIDES, ignored, "not all of them count")),
        Ok(blocks) if blocks.is_empty() => None,
        Ok(blocks) => Some(Line::note(&OVERRIDES, format!("{LOCAL_FILE} sets {}", serde_json::Value::Object(blocks)))),
    }
}

fn compose(project: &Project) -> Vec<Line> {
    let live = project.personal_policy().is_ok_and(|policy| policy.compose.live);
    let text = if live { "agrees with the application and with what runs" } else { "agrees with the application" };
    let checks = match compose::inspect(project, live) {
        Ok(Some(it)) if it.checked.is_empty() && it.findings.is_empty() => {
            Some(Line::note(&COMPOSE, format!("not checked: {}", it.unchecked.join("; "))))
        }
        Ok(found) => found.map(|it| Line::of(&COMPOSE, it.findings, text)),
        Err(cause) => Some(Line::unchecked(&COMPOSE, cause)),
    };
    checks.into_iter().chain(valid(&COMPOSE_OVERRIDES, compose::override_faults(project))).collect()
}

fn provenance(project: &Project) -> Option<Line> {
    let stamp = match kit::provenance(&project.root) {
        Ok(stamp) => stamp?,
        Err(cause) => return Some(Line::unchecked(&PROVENANCE, cause)),
    };
    let edited = stamp
        .edited
        .iter()
        .map(|file| PROVENANCE.error(file, "Edited since the export. A new export keeps it as it is."));
    let missing = stamp.missing.iter().map(|file| PROVENANCE.error(file, "Exported, and now missing."));
    let basis = if stamp.blueprint.is_empty() { "the project's own rules" } else { &stamp.blueprint };
    let text = format!("{} as exported for {basis}", words::count(stamp.files, "file"));
    Some(Line::of(&PROVENANCE, edited.chain(missing).collect(), text))
}

fn trail(project: &Project) -> Vec<Line> {
    let Some(health) = audit::health(project) else {
        return vec![Line::note(&AUDIT, "off; `archhook audit enable` switches it on")];
    };
    let files = [valid(&AUDIT_OVERRIDES, health.overrides), valid(&PLAN_LIMITS, health.plan_limits)];
    [Line::of(&AUDIT, health.faults, words::count(health.reports, "report"))]
        .into_iter()
        .chain(files.into_iter().flatten())
        .collect()
}

/// The line for a file that need not exist.
fn valid(label: &'static label::Label, faults: Option<Vec<Finding>>) -> Option<Line> {
    faults.map(|faults| Line::of(label, faults, "valid"))
}
