//! The content of a project's files, whether or not it is committed.

use std::collections::{BTreeMap, BTreeSet};
use std::time::SystemTime;

use anyhow::Result;

use super::selection::is_output;
use crate::workspace::{Root, git, path, store, text};

/// An id for the content of each root-relative file: git's own, where it has one.
#[derive(Debug, Default, Clone)]
pub struct Tree(BTreeMap<String, String>);

impl Tree {
    /// What git tracks or does not ignore, in submodules too, and the files in `also`.
    pub fn of(root: &Root, also: &[String]) -> Result<Self> {
        let dirty = git::output(&root.dir, &["ls-files", "-z", "--modified", "--others", "--exclude-standard"])?;
        let mut unknown: BTreeSet<String> = git::fields(&dirty).chain(also.iter().cloned()).collect();
        let mut ids = BTreeMap::new();
        for line in git::fields(&git::output(&root.dir, &["ls-files", "-z", "-v", "--stage"])?) {
            let Some((header, file)) = line.split_once('\t') else { continue };
            // Any other tag marks a file that git does not look at, and any other mode a link or a submodule.
            if !header.starts_with("H 100") {
                unknown.insert(file.to_owned());
            }
            ids.insert(file.to_owned(), header.split(' ').nth(2).unwrap_or_default().to_owned());
        }
        // The audit trail grows with every event.
        ids.retain(|file, _| !path::is_within(file, ".claude"));
        unknown.retain(|file| ids.remove(file).is_some() || !(is_output(file) || path::is_within(file, ".claude")));
        ids.extend(git::blob_ids(root, unknown.iter().map(String::as_str))?);
        unknown.retain(|file| !ids.contains_key(file));
        let mut tree = Self(ids);
        for entry in &unknown {
            tree.add_link_or_checkout(root, entry.trim_end_matches('/'));
        }
        Ok(tree)
    }

    fn add_link_or_checkout(&mut self, root: &Root, entry: &str) {
        let place = root.dir.join(entry);
        if let Ok(target) = place.read_link() {
            let content = text::read_bytes(&place).ok().flatten().unwrap_or_default();
            self.0.insert(entry.to_owned(), store::digest(&[target.as_os_str().as_encoded_bytes(), &content].concat()));
        } else if !entry.is_empty() && place.join(".git").exists() {
            match Self::of(&Root::at(&place), &[]) {
                Ok(inner) => self.0.extend(inner.0.into_iter().map(|(file, id)| (path::join(entry, &file), id))),
                // What cannot be seen must never pass for unchanged.
                Err(_) => drop(self.0.insert(path::join(entry, "src/unknown"), format!("{:?}", SystemTime::now()))),
            }
        }
    }

    /// Each file with its id.
    pub fn ids(&self) -> &BTreeMap<String, String> {
        &self.0
    }

    pub fn digest(&self, wanted: impl Fn(&str) -> bool) -> String {
        let listed = self.0.iter().filter(|(file, _)| wanted(file)).flat_map(|(file, id)| [file, "\0", id, "\0"]);
        store::digest(listed.collect::<String>().as_bytes())
    }
}
