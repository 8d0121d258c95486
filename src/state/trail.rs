//! The contents that a file has had while only one session's agents wrote it. It outlasts the turn.

use serde::{Deserialize, Serialize};

use super::Revision;

/// Enough of a digest, or of git's id, to tell the contents of one file apart.
const DIGITS: usize = 12;
const MOST_STAGES: usize = 24;

/// The oldest first: what the agent found, then what each write left.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Trail(Vec<String>);

impl Trail {
    /// Stands for no file.
    pub const NOTHING: &str = "";

    pub(super) fn extend(&mut self, before: &Revision, after: &Revision) {
        if !self.ends_at(name(before)) {
            self.0 = vec![short(name(before)).to_owned()];
        }
        self.0.push(short(name(after)).to_owned());
        if self.0.len() > MOST_STAGES {
            self.0.remove(1);
        }
    }

    pub fn ends_at(&self, digest: &str) -> bool {
        self.0.last().is_some_and(|last| last == short(digest))
    }

    /// Whether this file came into being with the content that the other had when it went.
    pub fn continues(&self, earlier: &Self) -> bool {
        matches!((&self.0[..], &earlier.0[..]), ([none, first, ..], [.., last, gone]) if none.is_empty() && gone.is_empty() && first == last)
    }

    /// Before its last write.
    pub fn has_been(&self, digest: &str) -> bool {
        self.0.iter().rev().skip(1).any(|stage| stage == short(digest))
    }
}

fn name(revision: &Revision) -> &str {
    match revision {
        Revision::Nothing => Trail::NOTHING,
        Revision::Git(blob) => &blob.id,
        Revision::Seen(snapshot) => &snapshot.digest,
    }
}

fn short(digest: &str) -> &str {
    digest.get(..DIGITS).unwrap_or(digest)
}
