//! Files that are not on the disk, and yet were not deleted.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::{Checkout, Root, git};

/// Asks git once for each checkout, and only when a file is missing.
pub struct Unseen<'a> {
    root: &'a Root,
    /// By the top of the checkout; `None` where git gave no answer.
    left_out: RefCell<HashMap<PathBuf, Option<HashSet<PathBuf>>>>,
}

impl<'a> Unseen<'a> {
    pub fn in_project(root: &'a Root) -> Self {
        Self { root, left_out: RefCell::default() }
    }

    /// Whether the root-relative `file` is outside a sparse checkout, in a submodule that is not initialised,
    /// behind a link that leads nowhere, or in a folder that may not be entered.
    pub fn holds(&self, file: &str) -> bool {
        let path = self.root.dir.join(file);
        let Err(cause) = path.metadata() else { return false };
        if path.is_symlink() || !matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) {
            return true;
        }
        let Some(Checkout { top, .. }) = Checkout::all_holding(&path).next() else { return false };
        let mut known = self.left_out.borrow_mut();
        match known.entry(top).or_insert_with_key(|top| left_out(top)) {
            Some(left_out) => path.ancestors().any(|place| left_out.contains(place)),
            None => true,
        }
    }
}

/// The files that git does not check out, and the submodules: one that is initialised answers for itself.
fn left_out(top: &Path) -> Option<HashSet<PathBuf>> {
    let mut places = HashSet::new();
    for line in git::fields(&git::output(top, &["ls-files", "-z", "-t", "--stage"]).ok()?) {
        let (header, file) = line.split_once('\t')?;
        if header.starts_with('S') || header.contains(" 160000 ") {
            places.insert(top.join(file));
        }
    }
    Some(places)
}
