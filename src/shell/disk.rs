//! The file system as it would be at this point of the command.

use std::cell::Cell;
use std::collections::{BTreeMap, VecDeque};
use std::fs::FileType;
use std::ops::Bound;
use std::path::{Path, PathBuf};

use super::pattern;
use crate::workspace::path;

/// A folder operand stands for at most this many files, the nearest first.
pub const MAX_FOLDER_FILES: usize = 1_000;
/// Once this many names were listed, folders look empty.
const MAX_LISTED: usize = 50_000;
/// The most text that is read for one command, to tell what a copy would hold.
const MAX_READ_BYTES: u64 = 1 << 20;
const MAX_LINKS: usize = 8;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Entry {
    Missing,
    File,
    Folder,
    /// With the absolute path that it leads to, if the command itself made it.
    Link(Option<PathBuf>),
}

impl From<FileType> for Entry {
    fn from(found: FileType) -> Self {
        match (found.is_dir(), found.is_symlink()) {
            (true, _) => Self::Folder,
            (_, true) => Self::Link(None),
            _ => Self::File,
        }
    }
}

fn real_entries(folder: &Path) -> BTreeMap<String, Entry> {
    let mut entries = BTreeMap::new();
    let Ok(listing) = folder.read_dir() else { return entries };
    for found in listing.flatten().take(MAX_LISTED) {
        if let (Ok(name), Ok(file_type)) = (found.file_name().into_string(), found.file_type()) {
            entries.insert(name, file_type.into());
        }
    }
    entries
}

#[cfg(unix)]
fn has_write_access(path: &Path) -> bool {
    rustix::fs::access(path, rustix::fs::Access::WRITE_OK).is_ok()
}

#[cfg(not(unix))]
fn has_write_access(path: &Path) -> bool {
    path.metadata().is_ok_and(|found| found.is_dir() || !found.permissions().readonly())
}

#[derive(Default)]
pub struct Disk {
    /// An entry here hides all that the real disk has at and below its path.
    changed: BTreeMap<PathBuf, Entry>,
    listed: Cell<usize>,
    bytes_read: u64,
}

impl Disk {
    pub fn set(&mut self, path: &Path, entry: Entry) {
        let below: Vec<_> = self.changed_below(path).map(|(path, _)| path.clone()).collect();
        for path in below {
            self.changed.remove(&path);
        }
        self.changed.insert(path.into(), entry);
    }

    fn changed_below<'a>(&'a self, folder: &'a Path) -> impl Iterator<Item = (&'a PathBuf, &'a Entry)> {
        let after = self.changed.range::<Path, _>((Bound::Excluded(folder), Bound::Unbounded));
        after.take_while(move |(path, _)| path.starts_with(folder))
    }

    fn is_hidden(&self, path: &Path) -> bool {
        path.ancestors().any(|above| self.changed.contains_key(above))
    }

    pub fn entry(&self, path: &Path) -> Entry {
        match self.changed.get(path) {
            Some(entry) => entry.clone(),
            None if self.is_hidden(path) => Entry::Missing,
            None => path.symlink_metadata().map_or(Entry::Missing, |found| found.file_type().into()),
        }
    }

    /// Whether `path` can be opened for writing, or be made if it is missing.
    pub fn can_write(&self, path: &Path) -> bool {
        match self.entry(path) {
            Entry::Folder => false,
            Entry::Missing => self.can_change_entry(path),
            Entry::File | Entry::Link(_) => self.is_permitted(path),
        }
    }

    /// Whether the folder that holds `path` is there, and lets names be added and removed.
    pub fn can_change_entry(&self, path: &Path) -> bool {
        path.parent().is_some_and(|folder| self.entry(folder) == Entry::Folder && self.is_permitted(folder))
    }

    fn is_permitted(&self, path: &Path) -> bool {
        self.is_hidden(path) || has_write_access(path)
    }

    /// `None` if it leads through a link whose target is not known.
    pub fn resolve(&self, path: &Path) -> Option<PathBuf> {
        let mut path = path.to_owned();
        for _ in 0..MAX_LINKS {
            let Some(above) = path.ancestors().filter(|above| self.changed.contains_key(*above)).last() else {
                return Some(path::resolve(&path));
            };
            // Paths compare equal with a `.` in them, but do not print so.
            let mut resolved: PathBuf = above.components().collect();
            let mut rest = path.strip_prefix(above).ok()?.components();
            path = loop {
                match (self.changed.get(&resolved), rest.as_path().starts_with("..")) {
                    (Some(Entry::Link(target)), _) => break target.as_ref()?.join(rest).components().collect(),
                    (_, true) => break resolved.parent()?.components().chain(rest.skip(1)).collect(),
                    _ if let Some(name) = rest.next() => resolved.push(name),
                    _ => return Some(resolved),
                }
            };
        }
        None
    }

    /// A link at the end stays, as it does for `rm` and `mv`.
    pub fn resolve_entry(&self, path: &Path) -> Option<PathBuf> {
        match (path.parent(), path.file_name()) {
            (Some(parent), Some(name)) => Some(self.resolve(parent)?.join(name)),
            _ => self.resolve(path),
        }
    }

    pub fn is_exhausted(&self) -> bool {
        self.listed.get() > MAX_LISTED
    }

    /// Sorted by name.
    pub fn list(&self, folder: &Path) -> Vec<(String, Entry)> {
        if self.is_exhausted() {
            return Vec::new();
        }
        let mut entries = if self.is_hidden(folder) { BTreeMap::new() } else { real_entries(folder) };
        let mut seen = 1 + entries.len();
        for (path, entry) in self.changed_below(folder) {
            seen += 1;
            if let Some(name) = path.file_name().filter(|_| path.parent() == Some(folder)) {
                entries.insert(name.to_string_lossy().into(), entry.clone());
            }
        }
        self.listed.set(self.listed.get() + seen);
        entries.into_iter().filter(|(_, entry)| *entry != Entry::Missing).collect()
    }

    /// The files and links in `folder`, relative to it.
    pub fn files_in(&self, folder: &Path) -> Vec<PathBuf> {
        let (mut files, mut pending) = (Vec::new(), VecDeque::from([PathBuf::new()]));
        while let Some(inner) = pending.pop_front().filter(|_| files.len() < MAX_FOLDER_FILES) {
            for (name, entry) in self.list(&folder.join(&inner)) {
                match entry {
                    _ if name == ".git" => {}
                    Entry::Folder => pending.push_back(inner.join(name)),
                    _ => files.push(inner.join(name)),
                }
            }
        }
        files.truncate(MAX_FOLDER_FILES);
        files
    }

    /// The paths that `glob` matches from `dir`, spelled as the shell would spell them.
    pub fn glob(&self, dir: &Path, glob: &str) -> Vec<String> {
        let locate = |spelled: &str| self.resolve(&dir.join(path::from_shell(spelled)?));
        let entry = |spelled: &str| locate(spelled).map_or(Entry::Missing, |path| self.entry(&path));
        let mut found = vec![String::new()];
        for (index, segment) in glob.split('/').enumerate() {
            if index > 0 {
                found.iter_mut().for_each(|path| path.push('/'));
                // Git Bash's own root is nowhere on the disk.
                found.retain(|path| path == "/" || entry(path) == Entry::Folder);
            }
            if let Some(name) = pattern::literal(segment) {
                found.iter_mut().for_each(|path| path.push_str(&name));
                found.retain(|path| entry(path) != Entry::Missing);
                continue;
            }
            let fits =
                |name: &str| (segment.starts_with('.') || !name.starts_with('.')) && pattern::matches(segment, name);
            for folder in std::mem::take(&mut found) {
                let entries = locate(&folder).map(|path| self.list(&path)).unwrap_or_default();
                found.extend(entries.iter().filter(|(name, _)| fits(name)).map(|(name, _)| format!("{folder}{name}")));
            }
        }
        found
    }

    /// The text of a file that the command has not changed.
    pub fn text(&mut self, file: &Path) -> Option<String> {
        let size = file.metadata().ok().filter(|found| found.is_file() && !self.is_hidden(file))?.len();
        // Files under /proc claim to be empty, and reading one may never end.
        if size == 0 || self.bytes_read + size > MAX_READ_BYTES {
            return None;
        }
        self.bytes_read += size;
        std::fs::read_to_string(file).ok()
    }
}
