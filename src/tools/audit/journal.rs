//! What happened in a session's open run, a line for each event. The file exists only while a run is open.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::pieces::PieceKind;
use crate::workspace::{process, text};

#[derive(Serialize, Deserialize)]
pub struct Entry {
    pub t: u64,
    /// The process that ran the hook: usually the client.
    pub parent: Option<i32>,
    /// The subagent that acted.
    pub agent: Option<String>,
    /// The tool call that this is about.
    pub call: Option<String>,
    pub note: Note,
}

/// All text in it has been redacted.
#[derive(Serialize, Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
pub enum Note {
    Opened(Opening),
    Called { kind: PieceKind, name: String, detail: String },
    AgentStarted,
    AgentStopped,
    Asked,
    Answered(Vec<(String, Option<String>)>),
    PermissionAsked { tool: String, detail: String },
    PermissionDenied { tool: String, detail: String },
    ToolDone { duration_ms: Option<u64>, file: Option<String> },
    ToolFailed { tool: String, detail: String, duration_ms: Option<u64> },
    Refused { rules: Vec<String>, reason: String },
    Tested(String),
    Compacted,
    Paused(Pause),
    ApiFailed(String),
}

#[derive(Serialize, Deserialize, PartialEq)]
pub struct Opening {
    pub kind: PieceKind,
    pub name: String,
    pub is_typed: bool,
    pub command: String,
    pub prompt_id: Option<String>,
    pub transcript: Option<PathBuf>,
    pub head: Option<String>,
    /// The person's own allowed permissions at the start.
    pub allowed: Vec<String>,
}

/// How things stood when a turn ended.
#[derive(Serialize, Deserialize, PartialEq)]
pub struct Pause {
    /// Entering a worktree moves it.
    pub transcript: Option<PathBuf>,
    pub changed: Vec<String>,
    pub commits: Vec<String>,
    pub allowed: Vec<String>,
    /// Whether a sensor let the agent stop with something still failing, or held it.
    pub is_red: bool,
}

pub fn now() -> u64 {
    jiff::Timestamp::now().as_millisecond().try_into().unwrap_or(0)
}

impl Entry {
    pub fn new(note: Note, agent: Option<String>, call: Option<String>) -> Self {
        Self { t: now(), parent: process::parent_id(), agent, call, note }
    }
}

/// One write, so that lines of hooks that run at once do not mix. A line that a kill cut short spoils only itself.
pub fn append(file: &Path, entry: &Entry, create: bool) -> io::Result<()> {
    let line = format!("\n{}", serde_json::to_string(entry)?);
    match File::options().append(true).create(create).open(file) {
        Ok(mut journal) => journal.write_all(line.as_bytes()),
        Err(closed) if closed.kind() == io::ErrorKind::NotFound && !create => Ok(()),
        Err(cause) => Err(cause),
    }
}

/// Reads no further than the first entry.
pub fn first(file: &Path) -> io::Result<Option<Entry>> {
    let journal = match File::open(file) {
        Ok(journal) => BufReader::new(journal),
        Err(closed) if closed.kind() == io::ErrorKind::NotFound => return Ok(None),
        Err(cause) => return Err(cause),
    };
    for line in journal.split(b'\n') {
        if let Ok(entry) = serde_json::from_slice(&line?) {
            return Ok(Some(entry));
        }
    }
    Ok(None)
}

pub fn read(file: &Path) -> io::Result<Vec<Entry>> {
    let lines = text::read(file)?.unwrap_or_default();
    let mut entries: Vec<Entry> = lines.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
    // A hook that is registered twice notes everything twice.
    entries.dedup_by(|a, b| a.call.is_some() && a.call == b.call && a.note == b.note);
    Ok(entries)
}
