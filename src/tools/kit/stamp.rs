//! The provenance stamp: what an export wrote, so that a later one can tell it from a person's work.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};

use crate::workspace::{Root, store, text};

pub const STAMP_FILE: &str = ".claude/.arch-provenance.json";
pub(super) const FORMAT: u32 = 1;

/// The keys are Nerviz's, without its timestamp.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, expecting = "an object")]
pub(super) struct Stamp {
    /// Nerviz's stamps have none.
    pub format: Option<u32>,
    pub source: String,
    pub r#ref: String,
    pub commit: String,
    /// Empty where the guides describe the project's own rules.
    pub blueprint: String,
    /// Left out while it is only assumed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub package: Option<String>,
    pub manifest_digest: String,
    /// The digest of each file as it was exported.
    pub files: BTreeMap<String, String>,
    /// The digest of each of the project's own skills and agents that had an error before the first export.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub inherited: BTreeMap<String, String>,
}

/// How the exported files compare with the stamp.
pub struct Provenance {
    pub blueprint: String,
    pub files: usize,
    pub edited: Vec<String>,
    pub missing: Vec<String>,
}

impl Stamp {
    pub fn read(root: &Root) -> Result<Option<Self>> {
        let read = || text::read(&root.dir.join(STAMP_FILE))?.as_deref().map(Self::parse).transpose();
        read().with_context(|| format!("{STAMP_FILE} cannot be read"))
    }

    fn parse(text: &str) -> Result<Self> {
        let stamp: Self = serde_json::from_str(text)?;
        if stamp.format > Some(FORMAT) {
            bail!("a newer archhook wrote it");
        }
        // An export removes files that the stamp lists.
        let leaves =
            |file: &&String| file.contains(['\\', ':']) || file.split('/').any(|part| matches!(part, "" | ".."));
        if let Some(file) = stamp.files.keys().chain(stamp.inherited.keys()).find(leaves) {
            bail!("{file:?} is not a path inside the project");
        }
        Ok(stamp)
    }
}

/// A checkout may change line endings and an editor may add a BOM: neither is an edit.
pub(super) fn digest(content: &str) -> String {
    let mut digest = store::digest(content.trim_start_matches('\u{feff}').replace("\r\n", "\n").as_bytes());
    digest.truncate(16);
    digest
}

pub(super) fn digest_on_disk(root: &Root, file: &str) -> Result<Option<String>> {
    Ok(text::read(&root.dir.join(file)).with_context(|| format!("{file} cannot be read"))?.as_deref().map(digest))
}

/// `None` where nothing was exported.
pub fn provenance(root: &Root) -> Result<Option<Provenance>> {
    let Some(Stamp { blueprint, files, .. }) = Stamp::read(root)? else { return Ok(None) };
    let mut provenance = Provenance { blueprint, files: files.len(), edited: Vec::new(), missing: Vec::new() };
    for (file, exported) in files {
        match digest_on_disk(root, &file)? {
            None => provenance.missing.push(file),
            Some(now) if now != exported => provenance.edited.push(file),
            Some(_) => {}
        }
    }
    Ok(Some(provenance))
}
