//! File changes that are worked out first, and then made all together or not at all.

use std::io;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, bail};

use crate::state::approvals;
use crate::workspace::{LOCAL_SETTINGS_FILE, Root, SETTINGS_FILE, path, store, text};

const BOM: &str = "\u{feff}";

pub struct Plan {
    pub root: Root,
    rewrites: Vec<Rewrite>,
}

/// `None` stands for no file.
struct Rewrite {
    file: String,
    before: Option<String>,
    after: Option<String>,
}

impl Plan {
    pub fn new(root: &Root) -> Self {
        Self { root: root.clone(), rewrites: Vec::new() }
    }

    /// What `file` will hold once the plan is carried out, without a BOM.
    pub fn read(&self, file: &str) -> Result<Option<String>> {
        let content = match self.rewrites.iter().find(|rewrite| rewrite.file == file) {
            Some(rewrite) => rewrite.after.clone(),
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
        self.rewrites.retain(|rewrite| rewrite.file != file);
        if before != after {
            self.rewrites.push(Rewrite { file: file.to_owned(), before, after });
        }
        Ok(())
    }

    /// Takes in the plan of the project in `folder`.
    pub fn absorb(&mut self, folder: &str, inner: Self) {
        let from_here = |rewrite: Rewrite| Rewrite { file: path::join(folder, &rewrite.file), ..rewrite };
        self.rewrites.extend(inner.rewrites.into_iter().map(from_here));
    }

    pub fn changes(&self, file: &str) -> bool {
        self.rewrites.iter().any(|rewrite| rewrite.file == file)
    }

    pub fn is_empty(&self) -> bool {
        self.rewrites.is_empty()
    }

    /// One line a file, such as "Created .claude/settings.json".
    pub fn summary(&self) -> Vec<String> {
        let verb = |rewrite: &Rewrite| match (&rewrite.before, &rewrite.after) {
            (None, _) => "Created",
            (_, None) => "Removed",
            _ => "Updated",
        };
        self.rewrites.iter().map(|rewrite| format!("{} {}", verb(rewrite), rewrite.file)).collect()
    }

    /// In unified form.
    pub fn diff(&self) -> String {
        let mut diff = String::new();
        for Rewrite { file, before, after } in &self.rewrites {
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
        let written = self.rewrites.iter().try_for_each(|rewrite| {
            self.put(&rewrite.file, rewrite.after.as_deref())
                .with_context(|| format!("{} cannot be written", rewrite.file))?;
            made.push(rewrite);
            Ok(())
        });
        let cause = match written.and_then(|()| verify()) {
            Ok(verified) => return Ok(verified),
            Err(cause) => cause,
        };
        let mut stuck = Vec::new();
        for Rewrite { file, before, .. } in made {
            if self.put(file, before.as_deref()).is_err() {
                stuck.push(file.as_str());
            }
        }
        for folder in new_folders {
            std::fs::remove_dir(folder).ok();
        }
        if stuck.is_empty() {
            bail!("{cause:#}\nNothing was changed.");
        }
        bail!("{cause:#}\nThese files could not be put back: {}", stuck.join(", "))
    }

    /// Deepest first.
    fn missing_folders(&self) -> Vec<PathBuf> {
        let files: Vec<PathBuf> = self.rewrites.iter().map(|rewrite| self.root.dir.join(&rewrite.file)).collect();
        let folders = files.iter().flat_map(|file| file.ancestors().skip(1).take_while(|folder| !folder.exists()));
        let mut folders: Vec<PathBuf> = folders.map(PathBuf::from).collect();
        folders.sort_by(|a, b| b.cmp(a));
        folders
    }

    fn put(&self, file: &str, content: Option<&str>) -> io::Result<()> {
        if [SETTINGS_FILE, LOCAL_SETTINGS_FILE].iter().any(|name| file.ends_with(name)) {
            // Without the approval, a session that is open keeps its old hooks until it ends: no reason to fail.
            approvals::approve_settings(&self.root, file, content.unwrap_or_default().as_bytes()).ok();
        }
        let target = self.root.dir.join(file);
        match content {
            Some(content) => store::write(&target, content.as_bytes()),
            None => std::fs::remove_file(target),
        }
    }
}
