//! The agents that the client would load from a folder, read once however many files ask.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use walkdir::WalkDir;

use crate::claude::frontmatter;
use crate::workspace::text;

#[derive(Default)]
pub struct Roster(Mutex<HashMap<PathBuf, Arc<[Agent]>>>);

pub struct Agent {
    pub name: String,
    pub file: PathBuf,
}

impl Roster {
    pub fn agents_in(&self, folder: &Path) -> Arc<[Agent]> {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        Arc::clone(known.entry(folder.to_owned()).or_insert_with(|| read(folder)))
    }
}

fn read(folder: &Path) -> Arc<[Agent]> {
    let files = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter().flatten();
    let agent = |file: PathBuf| {
        let text = text::read(&file).ok()??;
        frontmatter::field(&text, "description")?;
        Some(Agent { name: frontmatter::field(&text, "name")?, file })
    };
    let files = files.map(walkdir::DirEntry::into_path).filter(|file| file.extension().is_some_and(|end| end == "md"));
    files.filter_map(agent).collect()
}
