//! File changes that are worked out first, and then made all together or not at all.

use std::io;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};

use crate::turn;
use crate::workspace::{LOCAL_SETTINGS_FILE, Root, SETTINGS_FILE, store, text};

const BOM: &str = "\u{feff}";

pub struct Plan {
    pub root: Root,
    changes: Vec<Change>,
}

/// `None` stands for no file.
struct Change {
    file: String,
    before: Option<String>,
    after: Option<String>,
}

impl Plan {
    pub fn new(root: &Root) -> Self {
        Self { root: root.clone(), changes: Vec::new() }
    }

    /// What `file` will hold once the plan is carried out, without a BOM.
    pub fn read(&self, file: &str) -> Result<Option<String>> {
        let content = match self.changes.iter().find(|change| change.file == file) {
            Some(change) => change.after.clone(),
            None => self.on_disk(file)?,
        };
        Ok(content.map(|content| content.trim_start_matches(BOM).to_owned()))
    }

    /// A file that is not UTF-8 is an error, since writing it back would lose characters.
    fn on_disk(&self, file: &str) -> Result<Option<String>> {
        let bytes = text::read_bytes(&self.root.dir.join(file)).with_context(|| format!("{file} cannot be read"))?;
        bytes.map(String::from_utf8).transpose().map_err(|_| anyhow!("{file} is not UTF-8: save it in that encoding"))
    }

    /// `None` removes the file.
    pub fn set(&mut self, file: &str, content: Option<String>) -> Result<()> {
        let before = self.on_disk(file)?;
        let bom = if before.as_ref().is_some_and(|before| before.starts_with(BOM)) { BOM } else { "" };
        let after = content.map(|content| format!("{bom}{content}"));
        self.changes.retain(|change| change.file != file);
        if before != after {
            self.changes.push(Change { file: file.to_owned(), before, after });
        }
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.changes.is_empty()
    }

    /// One line a file, such as "Created .claude/settings.json".
    pub fn summary(&self) -> Vec<String> {
        let verb = |change: &Change| match (&change.before, &change.after) {
            (None, _) => "Created",
            (_, None) => "Removed",
            _ => "Updated",
        };
        self.changes.iter().map(|change| format!("{} {}", verb(change), change.file)).collect()
    }

    /// In unified form.
    pub fn diff(&self) -> String {
        let mut diff = String::new();
        for Change { file, before, after } in &self.changes {
            let label = |side: &str, content: &Option<String>| match content {
                Some(_) => format!("{side}/{file}"),
                None => "/dev/null".to_owned(),
            };
            let lines = similar::TextDiff::from_lines(before.as_deref().unwrap_or(""), after.as_deref().unwrap_or(""));
            diff += &lines.unified_diff().header(&label("a", before), &label("b", after)).to_string();
        }
        diff
    }

    /// Makes the changes and runs `verify`. If either fails, the project is put back as it was.
    pub fn carry_out<T>(&self, verify: impl FnOnce() -> Result<T>) -> Result<T> {
        let new_folders = self.missing_folders();
        let mut made = Vec::new();
        let written = self.changes.iter().try_for_each(|change| {
            self.put(&change.file, change.after.as_deref())
                .with_context(|| format!("{} cannot be written", change.file))?;
            made.push(change);
            Ok(())
        });
        written.and_then(|()| verify()).map_err(|cause| {
            made.retain(|change| self.put(&change.file, change.before.as_deref()).is_err());
            for folder in new_folders {
                std::fs::remove_dir(folder).ok();
            }
            match made.iter().map(|change| change.file.as_str()).collect::<Vec<_>>().join(", ") {
                stuck if stuck.is_empty() => anyhow!("{cause:#}\nNothing was changed."),
                stuck => anyhow!("{cause:#}\nThese files could not be put back: {stuck}"),
            }
        })
    }

    /// Deepest first.
    fn missing_folders(&self) -> Vec<PathBuf> {
        let files: Vec<PathBuf> = self.changes.iter().map(|change| self.root.dir.join(&change.file)).collect();
        let folders = files.iter().flat_map(|file| file.ancestors().skip(1).take_while(|folder| !folder.exists()));
        let mut folders: Vec<PathBuf> = folders.map(PathBuf::from).collect();
        folders.sort_by(|a, b| b.cmp(a));
        folders
    }

    fn put(&self, file: &str, content: Option<&str>) -> io::Result<()> {
        if [SETTINGS_FILE, LOCAL_SETTINGS_FILE].contains(&file) {
            // Without the approval, a session that is open keeps its old hooks until it ends: no reason to fail.
            turn::approve_settings(&self.root, file, content.unwrap_or_default().as_bytes()).ok();
        }
        let path = self.root.dir.join(file);
        match content {
            Some(content) => store::write(&path, content.as_bytes()),
            None => std::fs::remove_file(path),
        }
    }
}
