//! What the person allows by approving a write.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// One exemption.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Grant {
    /// Relative to its project, and so the same in each worktree.
    pub file: String,
    /// Absolute.
    pub target: PathBuf,
    pub reason: String,
    /// Those on the line that it covers.
    pub names: BTreeSet<String>,
}

impl Grant {
    /// Whether `other` asks for no more, wherever it stands. A formatter may have wrapped the reason or the line.
    pub fn includes(&self, other: &Self) -> bool {
        self.reason.starts_with(&other.reason) && other.names.is_subset(&self.names)
    }
}
