//! The finished report, and which of its lines fail a build.

use super::label::{self, Label};
use super::{Line, Status};
use crate::checks::schema::nearest;
use crate::policy::Policy;
use crate::workspace::POLICY_FILE;

pub struct Report {
    /// Faults first.
    pub lines: Vec<Line>,
    gating: Vec<&'static Label>,
}

/// Those that `policy` gates on.
pub(super) fn labels(policy: &Policy) -> Vec<&'static Label> {
    match &policy.doctor.gate.labels {
        None => label::ALL.into_iter().filter(|label| label.gates_by_default).collect(),
        Some(names) => names.iter().filter_map(|name| Label::named(name)).chain([&label::GATE]).collect(),
    }
}

impl Report {
    /// `also` gates whatever the policy says.
    pub(super) fn new(mut lines: Vec<Line>, policy: &Policy, also: Option<&'static Label>) -> Self {
        let mut gating = labels(policy);
        if let Some(names) = &policy.doctor.gate.labels {
            let mut faults: Vec<_> = names.iter().filter_map(|name| unknown(name)).collect();
            if gating.len() == 1 && faults.is_empty() {
                faults.push("doctor.gate.labels names no line, so the gate could never fail. Remove the key.".into());
            }
            let faults: Vec<_> = faults.into_iter().map(|fault| label::GATE.error(POLICY_FILE, fault)).collect();
            lines.extend((!faults.is_empty()).then(|| Line::of(&label::GATE, faults, "")));
        }
        // Listing a service asks for it.
        gating.extend(also.into_iter().chain([&label::SERVICES]));
        let place = |line: &Line| label::ALL.iter().position(|label| *label == line.label);
        lines.sort_by_key(|line| (line.status.min(Status::Ok), place(line)));
        Self { lines, gating }
    }

    pub fn is_paused(&self) -> bool {
        self.lines.iter().any(|line| *line.label == label::PAUSE)
    }

    pub fn gates(&self, line: &Line) -> bool {
        self.gating.contains(&line.label)
    }

    pub fn passes_gate(&self) -> bool {
        !self.red().any(|line| self.gates(line))
    }

    pub fn red(&self) -> impl Iterator<Item = &Line> {
        self.lines.iter().filter(|line| line.status == Status::Error)
    }
}

fn unknown(name: &str) -> Option<String> {
    if Label::named(name).is_some() || label::RETIRED.iter().any(|retired| retired.eq_ignore_ascii_case(name)) {
        return None;
    }
    let meant = nearest(name, label::ALL.iter().map(|label| label.name));
    let hint = meant.map(|meant| format!(" The nearest is {meant:?}.")).unwrap_or_default();
    Some(format!("doctor.gate.labels holds {name:?}, which is no line of the report.{hint}"))
}
