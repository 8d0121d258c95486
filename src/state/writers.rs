//! Subagents that write code, for which the tests wait.

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use super::{Session, record};
use crate::workspace::store;

/// One marker file for each subagent of a session that writes code.
pub struct Writers(PathBuf);

impl Writers {
    pub fn of(session: &Session) -> Self {
        Self(session.file("writers"))
    }

    pub fn start(&self, id: &str) -> io::Result<()> {
        let marker = self.0.join(record::file_name(id));
        if marker.exists() { Ok(()) } else { store::write(&marker, &[]) }
    }

    pub fn end(&self, id: &str) {
        std::fs::remove_file(self.0.join(record::file_name(id))).ok();
    }

    /// For how long this subagent has been known as a writer.
    pub fn age(&self, id: &str) -> Option<Duration> {
        age(&self.0.join(record::file_name(id)))
    }

    pub fn youngest(&self) -> Option<Duration> {
        std::fs::read_dir(&self.0).ok()?.flatten().filter_map(|marker| age(&marker.path())).min()
    }
}

fn age(marker: &std::path::Path) -> Option<Duration> {
    Some(marker.metadata().ok()?.modified().ok()?.elapsed().unwrap_or_default())
}
