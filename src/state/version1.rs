//! A turn as version 1 stored it, in each session's own folder.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::Deserialize;

use super::folder::{entries, key};
use super::{Copies, Mark, Revision, Session, Sight, Snapshot, Stray, record};
use crate::policy::Territory;

/// One root of a session.
pub struct OldTurn {
    pub root: PathBuf,
    /// At the last prompt.
    pub sight: Sight,
    /// Those who have run a command since, each with an agent's id.
    pub runners: Vec<(Option<String>, Option<Territory>)>,
    /// The files whose tests were put off.
    pub untested: BTreeSet<String>,
    pub strays: BTreeMap<String, Stray>,
    pub copies: Copies,
}

#[derive(Deserialize)]
struct AtPrompt {
    root: PathBuf,
    taken: SystemTime,
    history: Mark,
    dirty: BTreeMap<String, Option<Snapshot>>,
    guard_files: BTreeMap<String, Option<Snapshot>>,
    ignored: BTreeSet<String>,
}

#[derive(Deserialize)]
struct ShellRun {
    agent_id: Option<String>,
    territory: Option<Territory>,
}

#[derive(Default, Deserialize)]
struct Debt {
    files: BTreeSet<String>,
}

#[derive(Deserialize)]
struct Refused {
    root: PathBuf,
    change: RefusedChange,
}

#[derive(Deserialize)]
struct RefusedChange {
    path: String,
    #[serde(flatten)]
    stray: Stray,
}

#[derive(Deserialize)]
struct Admission {
    content: serde_json::Value,
    at: SystemTime,
}

/// Several registrations hear the same event.
pub fn lock_if_stored(session: &Session) -> io::Result<Option<fs::File>> {
    session.file("baselines").is_dir().then(|| record::lock(&session.file("baselines.lock"))).transpose()
}

pub fn read(session: &Session) -> io::Result<Vec<OldTurn>> {
    let mut turns = Vec::new();
    for (file, _) in entries(&session.file("baselines")) {
        let Some(then): Option<AtPrompt> = record::read(&file)? else { continue };
        let mut runners = Vec::new();
        for (file, _) in entries(&session.file("shells")).iter().filter(|(_, ran)| *ran >= then.taken) {
            runners.extend(record::read::<Option<ShellRun>>(file)?.map(|run| (run.agent_id, run.territory)));
        }
        let refused: Vec<Refused> = record::read(&session.file("strays.json"))?;
        let refused = refused.into_iter().filter(|refused| refused.root == then.root);
        let files = then.dirty.into_iter().chain(then.guard_files);
        turns.push(OldTurn {
            runners,
            untested: record::read::<Debt>(&session.file("debts").join(key(&then.root)))?.files,
            strays: refused.map(|refused| (refused.change.path, refused.change.stray)).collect(),
            copies: Copies::at(session.file("copies")),
            sight: Sight {
                taken: then.taken,
                marks: [(String::new(), then.history)].into(),
                dirty: files.map(|(file, seen)| (file, seen.map_or(Revision::Nothing, Revision::Seen))).collect(),
                ignored: then.ignored,
                unwatched: Vec::new(),
                local_hooks: String::new(),
            },
            root: then.root,
        });
    }
    Ok(turns)
}

/// Whether a guard of any session passed a write that left `file` as it is `now`.
pub fn was_admitted(session: &Session, file: &Path, now: &Revision, since: SystemTime) -> bool {
    let admission = record::read::<Option<Admission>>(&session.shared.join("admitted").join(key(file)));
    let Ok(Some(Admission { content, at })) = admission else { return false };
    at >= since && (content == "any" || content["digest"].as_str() == now.digest())
}

pub fn remove(session: &Session) {
    for folder in ["copies", "shells", "debts", "baselines"] {
        fs::remove_dir_all(session.file(folder)).ok();
    }
    fs::remove_file(session.file("strays.json")).ok();
}
