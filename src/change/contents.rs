//! From a version of a file to its bytes.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::lines::Bytes;
use crate::state::{Blob, Copies, Revision};
use crate::workspace::git;

pub struct Contents {
    dir: PathBuf,
    copies: Vec<Copies>,
    /// By repository and extension: a check that wants one Java file's past usually wants the others' too.
    expected: RefCell<BTreeMap<(String, String), Vec<String>>>,
    blobs: RefCell<HashMap<String, Vec<u8>>>,
}

impl Contents {
    /// `dir` is a root's folder.
    pub fn new(dir: &Path, copies: Vec<Copies>) -> Self {
        Self { dir: dir.to_owned(), copies, expected: RefCell::default(), blobs: RefCell::default() }
    }

    /// Lets one git process serve many files.
    pub fn expect(&self, file: &str, version: &Revision) {
        if let Revision::Git(blob) = version {
            self.expected.borrow_mut().entry(batch(file, blob)).or_default().push(blob.id.clone());
        }
    }

    /// Git's content comes as git stores it, which may be with other line endings.
    pub fn read(&self, file: &str, version: &Revision) -> Result<Bytes> {
        let content = match version {
            Revision::Nothing => return Ok(None),
            Revision::Seen(snapshot) => self.copies.iter().find_map(|copies| copies.read(&snapshot.digest)),
            Revision::Git(blob) => self.blob(file, blob)?,
        };
        content.map(Some).context("no copy of its earlier content was kept, as it is secret, ignored by git or large")
    }

    fn blob(&self, file: &str, blob: &Blob) -> Result<Option<Vec<u8>>> {
        let mut blobs = self.blobs.borrow_mut();
        if !blobs.contains_key(&blob.id) {
            let others = self.expected.borrow_mut().remove(&batch(file, blob)).unwrap_or_default();
            let ids = others.iter().chain([&blob.id]).map(String::as_str);
            blobs.extend(git::blobs(&self.dir.join(&blob.repo), ids)?);
        }
        Ok(blobs.get(&blob.id).cloned())
    }
}

fn batch(file: &str, blob: &Blob) -> (String, String) {
    (blob.repo.clone(), file.rsplit('.').next().unwrap_or_default().to_owned())
}
