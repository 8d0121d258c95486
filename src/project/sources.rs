//! Finds a project's Java and Kotlin files. Reading git's ignore files would take longer than the walk.

use std::fs::Metadata;
use std::path::Path;
use std::time::SystemTime;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::change::look::TICK;
use crate::source::index::is_indexed;
use crate::state::index::checksum;
use crate::state::{stamp, written};
use crate::workspace::{ignored, path};

/// A source or a folder, by its root-relative path.
#[derive(Serialize, Deserialize)]
pub struct Seen {
    pub path: String,
    /// `None` if it might change again without getting a new one.
    pub stamp: Option<u64>,
}

#[derive(Default)]
pub struct Tree {
    pub files: Vec<Seen>,
    pub folders: Vec<Seen>,
}

fn settled_stamp(found: &Metadata, now: SystemTime) -> Option<u64> {
    (written(found) + TICK < now).then(|| checksum(stamp(found)))
}

pub fn is_unchanged(top: &Path, path: &str, known: Option<u64>) -> bool {
    known.is_some() && known == top.join(path).metadata().ok().map(|found| checksum(stamp(&found)))
}

/// Sorted by path.
pub fn walk(top: &Path) -> Tree {
    below(top, "", SystemTime::now()).sorted()
}

/// What lies directly in the `changed` folders, and all that is below a folder that is not `known`.
pub fn revisit(top: &Path, changed: &[&str], is_known: impl Fn(&str) -> bool) -> Tree {
    let (now, mut tree) = (SystemTime::now(), Tree::default());
    for folder in changed {
        let (own, inner) = list(top, folder, now);
        tree = inner.iter().filter(|it| !is_known(it)).map(|it| below(top, it, now)).fold(tree.and(own), Tree::and);
    }
    tree.sorted()
}

fn below(top: &Path, folder: &str, now: SystemTime) -> Tree {
    let (own, inner) = list(top, folder, now);
    own.and(inner.par_iter().map(|folder| below(top, folder, now)).reduce(Tree::default, Tree::and))
}

/// The folder with its own sources, and the folders in it.
fn list(top: &Path, folder: &str, now: SystemTime) -> (Tree, Vec<String>) {
    let (dir, mut own, mut inner) = (top.join(folder), Tree::default(), Vec::new());
    // The stamp comes first, so that a file which the listing misses leaves it outdated.
    let stamp = dir.metadata().ok().map(|found| settled_stamp(&found, now));
    for entry in std::fs::read_dir(dir).into_iter().flatten().flatten() {
        let (Ok(name), Ok(kind)) = (entry.file_name().into_string(), entry.file_type()) else { continue };
        if kind.is_dir() {
            inner.extend((!name.starts_with('.')).then(|| path::join(folder, &name)));
        } else if is_indexed(&name)
            && let Ok(file) = if kind.is_symlink() { entry.path().metadata() } else { entry.metadata() }
        {
            own.files.push(Seen { path: path::join(folder, &name), stamp: settled_stamp(&file, now) });
        }
    }
    let is_settled = own.files.iter().all(|file| file.stamp.is_some());
    own.folders.extend(stamp.map(|stamp| Seen { path: folder.to_owned(), stamp: stamp.filter(|_| is_settled) }));
    // A module may be called `build`.
    inner.retain(|folder| !ignored::is_output_folder(folder) || top.join(folder).join("src").is_dir());
    (own, inner)
}

impl Tree {
    fn and(mut self, other: Self) -> Self {
        self.files.extend(other.files);
        self.folders.extend(other.folders);
        self
    }

    fn sorted(mut self) -> Self {
        self.files.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        self.folders.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        self
    }
}
