//! What a refusal or a question is about, in fields that can be kept: never a command or a file's content.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Finding;

#[derive(Debug, Default, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Subject {
    /// In the stable words that the log and the audit trail count by.
    pub rule: String,
    pub file: Option<String>,
    pub line: Option<usize>,
    /// Of the class that is used, the test that fails, or the skill that is called.
    pub name: Option<String>,
    /// The folder of its project, which may be in another checkout than the agent is.
    #[serde(skip)]
    pub project: Option<PathBuf>,
}

impl Subject {
    pub fn new(rule: impl Into<String>) -> Self {
        Self { rule: rule.into(), ..Self::default() }
    }

    pub fn of(Finding { check, rule, path, position, name, .. }: &Finding) -> Self {
        let rule = rule.as_ref().map_or_else(|| check.code.into(), |rule| format!("{}: {rule}", check.code));
        Self { rule, file: Some(path.clone()), line: Some(position.line), name: name.clone(), project: None }
    }

    #[must_use]
    pub fn in_file(self, file: impl Into<String>) -> Self {
        Self { file: Some(file.into()), ..self }
    }

    #[must_use]
    pub fn naming(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }
}
