//! What was refused, asked or held in a repository: one JSON object a line.

use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::folder::folder;
use super::record;
use crate::report::Subject;
use crate::workspace::{Root, store, text};

/// The older half, and the one that grows.
const FILES: [&str; 2] = ["log.old.jsonl", "log.jsonl"];
const HALF_BYTES: u64 = 1 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Refused,
    Asked,
    /// An agent that wanted to stop.
    Held,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Incident {
    /// In seconds since 1970.
    pub time: i64,
    pub outcome: Outcome,
    pub branch: Option<String>,
    /// `None` for the main thread.
    pub agent: Option<String>,
    /// Two registrations of the hook note one call twice.
    pub call: Option<String>,
    pub build_log: Option<PathBuf>,
    #[serde(flatten)]
    pub subject: Subject,
}

pub fn append(root: &Root, incidents: &[Incident]) -> io::Result<()> {
    let state = folder(root)?;
    let [older, newer] = FILES.map(|name| state.join(name));
    // It starts a line of its own, in case a full disk cut the last one short.
    let mut lines = Vec::new();
    for incident in incidents {
        lines.push(b'\n');
        serde_json::to_writer(&mut lines, incident)?;
    }
    store::private_dir(&state)?;
    let _lock = record::lock(&state.join("log.lock"))?;
    if newer.metadata().is_ok_and(|file| file.len() + lines.len() as u64 > HALF_BYTES) {
        std::fs::rename(&newer, older)?;
    }
    File::options().append(true).create(true).open(newer)?.write_all(&lines)
}

/// The oldest first, and the number of lines that are damaged.
pub fn read(root: &Root) -> io::Result<(Vec<Incident>, usize)> {
    let (mut incidents, mut damaged) = (Vec::new(), 0);
    for name in FILES {
        for line in text::read(&folder(root)?.join(name))?.unwrap_or_default().lines().filter(|line| !line.is_empty()) {
            match serde_json::from_str(line) {
                Ok(incident) => incidents.push(incident),
                Err(_) => damaged += 1,
            }
        }
    }
    Ok((incidents, damaged))
}
