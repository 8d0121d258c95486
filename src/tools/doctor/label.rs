//! The lines of the report, in their order. `doctor.gate.labels` names them.

use crate::report::{Check, Finding, Position, Severity};

#[derive(Debug)]
pub struct Label {
    pub name: &'static str,
    pub gates_by_default: bool,
    error: Check,
    warning: Check,
}

const fn label(name: &'static str, code: &'static str, summary: &'static str) -> Label {
    let page = "docs/doctor.md";
    Label {
        name,
        gates_by_default: false,
        error: Check { code, severity: Severity::Error, summary, page },
        warning: Check { code, severity: Severity::Warning, summary, page },
    }
}

const fn gating(name: &'static str, code: &'static str, summary: &'static str) -> Label {
    Label { gates_by_default: true, ..label(name, code, summary) }
}

pub static GATE: Label = gating("Gate", "doctor-gate", "doctor.gate.labels names no line, or an unknown one.");
pub static HOOKS: Label = gating("Hooks", "doctor-hooks", "The client would not run archhook as it needs.");
pub static VERSION: Label = gating("Version", "doctor-version", "The binary is older than required_version.");
pub static BOUNDARIES: Label = gating("Boundaries", "doctor-boundaries", "The boundary rules guard nothing.");
pub static VIOLATIONS: Label = gating("Boundary violations", "doctor-violations", "The sources could not be checked.");
pub static STATED: Label =
    label("Team rules", "doctor-team-rules", "ArchUnit or Spring Modulith is not followed as it could be.");
pub static WEAKENED: Label = label("Weakened", "doctor-weakened", "This branch enforces less than its base.");
pub static SERVICES: Label = gating("Services", "doctor-services", "A service of the monorepo is not guarded.");
pub static PAUSE: Label = label("Pause", "doctor-pause", "The hooks are paused in this checkout.");
pub static SPRING: Label = label("Spring", "doctor-spring", "The sources could not be checked for Spring mistakes.");
pub static MAP: Label = label("Boundary map", "doctor-boundary-map", "The rules lack some of their blueprint's.");
pub static SCHEMA: Label = gating("Schema", "doctor-schema", "The instruction files could not be checked.");
pub static MCP: Label = gating("MCP", "doctor-mcp", ".mcp.json could not be checked.");
pub static BUILD: Label = label("Build wrapper", "doctor-build", "The tests cannot run at Stop.");
pub static OVERRIDES: Label = label("Personal overrides", "doctor-overrides", "The person's overrides cannot be read.");
pub static COMPOSE: Label = label("Compose", "doctor-compose", "The compose file could not be checked.");
pub static COMPOSE_OVERRIDES: Label =
    gating("Compose overrides", "doctor-compose-overrides", "compose-gate.json cannot be read.");
pub static SHADOWING: Label = label("Skill shadowing", "doctor-shadowing", "A personal skill hides the project's.");
pub static INSTRUCTIONS: Label =
    label("Agent instructions", "doctor-instructions", "An instruction file is not loaded, or cites a missing file.");
pub static PROVENANCE: Label = label("Provenance", "doctor-provenance", "Exported guides are edited or missing.");
pub static AUDIT: Label = label("Audit", "doctor-audit", "The audit trail's prices or patterns cannot be read.");
pub static AUDIT_OVERRIDES: Label = gating("Audit overrides", "doctor-audit-overrides", "audited.json cannot be read.");
pub static PLAN_LIMITS: Label = label("Plan limits", "doctor-plan-limits", "plan-limits.json cannot be read.");
pub static USE_CASES: Label = label("UC references", "doctor-uc-references", "A cited use case does not exist.");
pub static BACKLOG: Label = label("BL references", "doctor-bl-references", "A cited backlog item does not exist.");
pub static PLATFORM: Label = label("Platform", "doctor-platform", "Spring Boot is older than the project wants.");
pub static THREADS: Label = label("Virtual threads", "doctor-virtual-threads", "Virtual threads are not switched on.");
pub static HEAD: Label = label("git HEAD", "doctor-git", "The sweep needs a git repository.");
pub static JAVA: Label = label("Java", "doctor-java", "No JDK was found, or it is too old for the build.");
pub static ROOT: Label = label("Project root", "doctor-root", "The folder that was examined.");

pub static ALL: [&Label; 30] = [
    &GATE,
    &HOOKS,
    &VERSION,
    &PAUSE,
    &SERVICES,
    &BOUNDARIES,
    &VIOLATIONS,
    &STATED,
    &SPRING,
    &WEAKENED,
    &MAP,
    &SCHEMA,
    &MCP,
    &BUILD,
    &OVERRIDES,
    &COMPOSE,
    &COMPOSE_OVERRIDES,
    &SHADOWING,
    &INSTRUCTIONS,
    &PROVENANCE,
    &AUDIT,
    &AUDIT_OVERRIDES,
    &PLAN_LIMITS,
    &USE_CASES,
    &BACKLOG,
    &PLATFORM,
    &THREADS,
    &HEAD,
    &JAVA,
    &ROOT,
];

/// Nerviz's labels whose test is part of a line of another name.
static MERGED: [(&str, &Label); 7] = [
    ("Hook jar", &VERSION),
    ("Maven wrapper", &BUILD),
    ("Boundary extensions", &BOUNDARIES),
    ("Hook path", &HOOKS),
    ("CLAUDE_PROJECT_DIR", &ROOT),
    ("OS", &ROOT),
    ("Audit rule inference", &AUDIT),
];

/// Nerviz's labels for features that archhook does not have. A gate may still list them.
pub const RETIRED: [&str; 3] = ["Mods", "Plan usage", "Diagrams"];

impl Label {
    pub fn named(name: &str) -> Option<&'static Self> {
        let mut known = ALL.iter().map(|label| (label.name, *label)).chain(MERGED);
        known.find(|(known, _)| known.eq_ignore_ascii_case(name.trim())).map(|(_, label)| label)
    }

    pub fn error(&'static self, path: &str, message: impl Into<String>) -> Finding {
        self.error.at(path, Position::START, message)
    }

    pub fn warning(&'static self, path: &str, message: impl Into<String>) -> Finding {
        self.warning.at(path, Position::START, message)
    }

    /// `finding` as a warning of this line.
    pub fn softened(&'static self, finding: Finding) -> Finding {
        Finding { position: finding.position, ..self.warning(&finding.path, finding.message) }
    }
}

impl PartialEq for Label {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}
