//! The effects found so far, and the disk as they leave it.

use std::path::{Component, Path, PathBuf};

use super::disk::{Disk, Entry};
use super::text::known;
use super::{Effects, How, Write};
use crate::shell::Runs;
use crate::workspace::path;

/// The folder that a command runs in, if it is known.
pub type Dir<'a> = Option<&'a Path>;

#[derive(Default)]
pub struct World {
    pub effects: Effects,
    pub disk: Disk,
    pub wants_reads: bool,
    /// Whether the branch that is checked out now may no longer be.
    pub has_switched_branch: bool,
    pub earlier_git: super::programs::git_discards::Earlier,
    /// How often something was met that may write beyond the list.
    unfollowed: usize,
}

pub fn absolute(dir: Dir, operand: &str) -> Option<PathBuf> {
    // Linux opens no longer path.
    let path = path::from_shell(known(operand).filter(|operand| (1..=4096).contains(&operand.len()))?)?;
    if path.has_root() { Some(path) } else { Some(dir?.join(path)) }
}

/// Takes `link/..` for the folder that holds the link, as `cd` does.
pub fn logical(path: &Path) -> PathBuf {
    let mut result = PathBuf::new();
    for component in path.components() {
        if component == Component::ParentDir {
            result.pop();
        } else {
            result.push(component);
        }
    }
    result
}

fn is_device(path: &Path) -> bool {
    path.starts_with("/dev") && !path.starts_with("/dev/shm")
}

/// The devices that always open.
fn is_stream(operand: &str) -> bool {
    matches!(operand, "/dev/null" | "/dev/zero" | "/dev/stdin" | "/dev/stdout" | "/dev/stderr")
}

impl World {
    pub fn new(wants_reads: bool) -> Self {
        Self { wants_reads, ..Self::default() }
    }

    /// Something happens that is not followed.
    pub fn lose_track(&mut self) {
        self.lose_track_to(Runs::Anything);
    }

    pub fn lose_track_to(&mut self, runs: Runs) {
        self.effects.runs = self.effects.runs.max(runs);
        self.unfollowed += 1;
    }

    /// Grows with everything that may write, so two readings tell whether anything between them may.
    pub fn activity(&self) -> usize {
        self.unfollowed + self.effects.writes.len()
    }

    /// What opening `operand` would reach.
    pub fn locate(&self, dir: Dir, operand: &str) -> Option<PathBuf> {
        self.disk.resolve(&absolute(dir, operand).filter(|path| !is_device(path))?)
    }

    pub fn is_folder(&self, dir: Dir, operand: &str) -> bool {
        self.locate(dir, operand).is_some_and(|path| self.disk.entry(&path) == Entry::Folder)
    }

    pub fn can_read(&self, dir: Dir, operand: &str) -> bool {
        is_stream(operand) || self.locate(dir, operand).is_some_and(|path| self.disk.entry(&path) == Entry::File)
    }

    pub fn can_write(&self, dir: Dir, operand: &str) -> bool {
        is_stream(operand) || self.locate(dir, operand).is_some_and(|path| self.disk.can_write(&path))
    }

    /// As `locate`, for an operand that is about to be written.
    pub fn target(&mut self, dir: Dir, operand: &str) -> Option<PathBuf> {
        let found = self.locate(dir, operand);
        if found.is_none() && !is_device(Path::new(operand)) {
            self.lose_track();
        }
        found
    }

    /// As `target`, but a link at the end is the link itself.
    pub fn target_entry(&mut self, dir: Dir, operand: &str) -> Option<PathBuf> {
        if operand.ends_with('/') || operand.ends_with("/.") {
            return self.target(dir, operand);
        }
        let found = absolute(dir, operand).and_then(|path| self.disk.resolve_entry(&path));
        if found.is_none() && !is_device(Path::new(operand)) {
            self.lose_track();
        }
        found.filter(|path| !is_device(path))
    }

    /// Records the write, unless it would do nothing, and gives its place in the list.
    pub fn write(&mut self, path: PathBuf, how: How) -> Option<usize> {
        let after = match (&how, self.disk.entry(&path)) {
            (How::Remove | How::Edit, Entry::Missing) | (_, Entry::Folder) => return None,
            (How::MakeFolder, Entry::Missing) => Entry::Folder,
            (How::MakeFolder, _) => return None,
            (How::Remove, _) => Entry::Missing,
            _ => Entry::File,
        };
        let missing = path.ancestors().skip(1).take_while(|above| self.disk.entry(above) == Entry::Missing);
        for folder in missing.collect::<Vec<_>>().into_iter().rev() {
            self.disk.set(folder, Entry::Folder);
        }
        self.disk.set(&path, after);
        self.effects.writes.push(Write { path, how });
        Some(self.effects.writes.len() - 1)
    }

    /// Removes a file, or a folder with all that is in it.
    pub fn remove_all(&mut self, path: PathBuf) {
        if self.disk.entry(&path) != Entry::Folder {
            self.write(path, How::Remove);
            return;
        }
        let files = self.disk.files_in(&path);
        self.effects.writes.extend(files.iter().map(|file| Write { path: path.join(file), how: How::Remove }));
        self.disk.set(&path, Entry::Missing);
        self.lose_track();
    }

    pub fn read(&mut self, dir: Dir, operand: &str) {
        if self.wants_reads {
            let file = self.locate(dir, operand).filter(|path| self.disk.entry(path) != Entry::Missing);
            self.effects.reads.extend(file);
        }
    }

    /// The text of a file, unless something may have changed it by now.
    pub fn text(&mut self, dir: Dir, operand: &str) -> Option<String> {
        let file = self.locate(dir, operand).filter(|_| self.effects.runs == Runs::Nothing)?;
        self.disk.text(&file)
    }

    /// A file that the command both makes and removes, as in `sort a > tmp && mv tmp a`, is no write.
    pub fn finish(mut self) -> Effects {
        let is_passing = |path: &Path| self.disk.entry(path) == Entry::Missing && path.symlink_metadata().is_err();
        self.effects.writes.retain(|write| !is_passing(&write.path));
        self.effects.unquoted_globs.dedup();
        self.effects
    }
}
