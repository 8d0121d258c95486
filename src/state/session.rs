//! The folder that holds one Claude Code session's state.

use std::collections::BTreeSet;
use std::io;
use std::path::PathBuf;
use std::time::SystemTime;

use super::folder::{entries, folder};
use super::record;
use crate::workspace::{Root, store};

/// More would not be read.
const MOST_NOTICES: usize = 20;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Session {
    /// May not exist yet.
    pub dir: PathBuf,
    /// The state that all sessions of the repository share.
    pub shared: PathBuf,
}

impl Session {
    pub fn new(root: &Root, id: &str) -> io::Result<Self> {
        let shared = folder(root)?;
        Ok(Self { dir: shared.join("sessions").join(record::file_name(id)), shared })
    }

    /// The sessions of `root`'s repository, the most recently active last.
    pub fn all(root: &Root) -> io::Result<Vec<Self>> {
        let shared = folder(root)?;
        Ok(entries(&shared.join("sessions")).into_iter().map(|(dir, _)| Self { dir, shared: shared.clone() }).collect())
    }

    /// An id that leads to this session again.
    pub fn id(&self) -> String {
        self.dir.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.dir.join(name)
    }

    /// The folder of the project that it was started in.
    pub fn home(&self) -> Option<PathBuf> {
        record::read(&self.file("home.json")).unwrap_or_default()
    }

    /// When its first prompt came.
    pub fn began(&self) -> Option<SystemTime> {
        self.file("home.json").metadata().ok()?.modified().ok()
    }

    /// The other checkouts that the session has worked in.
    pub fn worktrees(&self) -> io::Result<BTreeSet<PathBuf>> {
        record::read(&self.file("worktrees.json"))
    }

    pub fn update_worktrees(&self, change: impl FnOnce(&mut BTreeSet<PathBuf>) -> bool) -> io::Result<bool> {
        record::update(&self.file("worktrees.json"), change)
    }

    /// Keeps a message for the person until the next Stop, since the client drops those of some events.
    pub fn tell_at_stop(&self, message: &str) -> io::Result<()> {
        record::update(&self.file("notices.json"), |notices: &mut Vec<String>| {
            notices.push(message.to_owned());
            notices.truncate(MOST_NOTICES);
        })
    }

    pub fn take_notices(&self) -> io::Result<Vec<String>> {
        let file = self.file("notices.json");
        if file.exists() { record::update(&file, std::mem::take) } else { Ok(Vec::new()) }
    }

    /// Marks the start of a command that runs a build, by the clock of the file system, which dates its reports too.
    pub fn note_run_start(&self, id: &str) -> io::Result<()> {
        store::write(&self.file("runs").join(record::file_name(id)), &[])
    }

    /// In this turn.
    pub fn has_started_a_run(&self) -> bool {
        self.file("runs").exists()
    }

    pub fn take_run_start(&self, id: &str) -> Option<SystemTime> {
        let marker = self.file("runs").join(record::file_name(id));
        let began = marker.metadata().ok()?.modified().ok();
        std::fs::remove_file(marker).ok().and(began)
    }

    /// Whether the person is yet to hear `message` in this turn. From now on they have.
    pub fn is_news(&self, message: &str) -> io::Result<bool> {
        record::update(&self.file("told.json"), |told: &mut BTreeSet<u64>| told.insert(store::short_digest(message)))
    }

    /// Forgets what is counted for each prompt.
    pub fn start_turn(&self, home: &Root) -> io::Result<()> {
        for name in ["blocks.json", "told.json"] {
            std::fs::remove_file(self.file(name)).ok();
        }
        std::fs::remove_dir_all(self.file("runs")).ok();
        if self.home().as_ref() == Some(&home.dir) { Ok(()) } else { record::write(&self.file("home.json"), &home.dir) }
    }
}
