//! The words of a refusal: each rule once, with the lines that break it, and what to do instead.

use std::collections::BTreeSet;

use super::{Rule, Violation};
use crate::checks::MOST_SHOWN;
use crate::report::words;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Remedy {
    Module,
    Layer,
    Library,
}

impl Remedy {
    /// For a file in `package` that uses `name`.
    pub fn of(rule: &Rule<'_>, name: &str, package: &str) -> Self {
        let shared = name.split('.').zip(package.split('.')).take_while(|(a, b)| a == b).count();
        // A name such as `com` says nothing of whose code it is.
        let is_ours =
            name.starts_with("crate::") || shared > usize::from(package.find('.').is_some_and(|len| len <= 3));
        if is_ours { rule.remedy } else { Self::Library }
    }

    fn words(self) -> &'static str {
        match self {
            Self::Module => "Use what the other module exposes, or an event.",
            Self::Layer => "Reach that class through one that this code may use, or move this code to where it may.",
            Self::Library => "Do without it here, or move the code that needs it to where it is allowed.",
        }
    }
}

/// Each violation with its file.
pub fn listed(all: &[(&str, &Violation)]) -> String {
    let lines = all.iter().map(|(file, it)| {
        (format!("Forbidden by {}", it.statement()), format!("{file}:{}: `{}`", it.position.line, it.name))
    });
    words::grouped(lines, MOST_SHOWN)
}

pub fn advice(all: &[(&str, &Violation)]) -> String {
    let remedies: Vec<_> =
        all.iter().map(|(_, it)| it.remedy).collect::<BTreeSet<_>>().into_iter().map(Remedy::words).collect();
    format!(
        "{} Retrying, or writing it another way, will not help. If the rule is wrong, tell the person.",
        remedies.join(" ")
    )
}
