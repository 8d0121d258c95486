//! The rules that a project states in its code, read again only when their files change.

use std::io;

use serde::{Deserialize, Serialize};

use super::{Project, index};
use crate::build;
use crate::change::Change;
use crate::checks::stated::{self, Ground, Stated};
use crate::source::compiled::Read;
use crate::source::index::{ARCHUNIT, Index, is_indexed};
use crate::source::split_at_sources;
use crate::state::index::{Shelf, checksum};
use crate::state::stamp;
use crate::workspace::{Root, text};

/// Where a parent POM brings the tool, no build file names it. Tests with these in their path are then looked into.
const HINTS: [&str; 6] = ["arch", "modul", "layer", "rule", "convention", "structure"];

/// Files by their root-relative paths, each with what stands for its content.
type Marks = Vec<(String, u64)>;

/// Whether a project may state rules at all. One that does not never opens the index for a write.
#[derive(Serialize, Deserialize)]
struct Signs {
    watched: Marks,
    found: bool,
}

#[derive(Serialize, Deserialize)]
struct Kept {
    sources: u64,
    others: Marks,
    stated: Stated,
}

pub fn mentions_a_tool(text: &str) -> bool {
    [ARCHUNIT, "ApplicationModule", "NamedInterface", "Modulith"]
        .iter()
        .any(|word| memchr::memmem::find(text.as_bytes(), word.as_bytes()).is_some())
}

impl Project {
    /// Neither in its rules file nor in its code.
    pub fn has_no_rules(&self) -> bool {
        let enforces_some = |(_, stated): (_, &Stated)| stated.rules.iter().any(|rule| rule.body.is_ok());
        self.rules().is_ok_and(|rules| rules.is_empty())
            && !self.stated(&[]).is_ok_and(|found| found.is_some_and(enforces_some))
    }

    /// With the index. `None` if the project states none, and none of `changes` is about to.
    pub fn stated(&self, changes: &[Change]) -> io::Result<Option<(&Index, &Stated)>> {
        if self.stated.get().is_none() {
            let is_rule = |it: &Change| {
                is_indexed(&it.path)
                    && build::is_test(&it.path)
                    && it.after().text().is_ok_and(|it| it.is_some_and(mentions_a_tool))
            };
            let found = may_state(&self.root, self.is_enforcing, || changes.iter().any(is_rule))?;
            let load = || if self.is_enforcing { index::load_quickly(&self.root) } else { index::load(&self.root) };
            self.stated.set(found.then(|| with_rules(&self.root, load()?)).transpose()?).ok();
        }
        Ok(self.stated.get().and_then(Option::as_ref).map(|(index, stated)| (index, stated)))
    }
}

fn marks(root: &Root, files: impl IntoIterator<Item = String>) -> Marks {
    files.into_iter().map(|file| (file.clone(), mark(root, &file))).collect()
}

fn mark(root: &Root, file: &str) -> u64 {
    checksum(root.dir.join(file).metadata().ok().map(|found| stamp(&found)))
}

fn are_unchanged(root: &Root, marks: &Marks) -> bool {
    marks.iter().all(|(file, known)| mark(root, file) == *known)
}

/// A person's command looks afresh, and stores nothing.
fn may_state(root: &Root, is_hook: bool, is_about_to: impl Fn() -> bool) -> io::Result<bool> {
    let (shelf, kept) = Shelf::open::<Signs>(root, "signs")?;
    if let Some(Signs { found, .. }) =
        kept.filter(|it| is_hook && are_unchanged(root, &it.watched) && (it.found || !is_about_to()))
    {
        return Ok(found);
    }
    let scripts = build::layout(root).scripts;
    let moves = root.checkout.iter().map(|checkout| checkout.git_dir.join("logs/HEAD").display().to_string());
    let watched = marks(root, scripts.iter().cloned().chain(moves));
    let read = |file: &String| text::read(&root.dir.join(file)).ok().flatten().unwrap_or_default();
    let is_hinted = |file: &String| {
        build::is_test(file) && HINTS.iter().any(|hint| split_at_sources(file).1.to_lowercase().contains(hint))
    };
    let found = scripts
        .iter()
        .map(|file| read(file).to_lowercase())
        .any(|text| text.contains("archunit") || text.contains("modulith"))
        || is_about_to()
        || index::paths(root).into_iter().filter(is_hinted).any(|file| mentions_a_tool(&read(&file)));
    if is_hook {
        shelf.replace(&Signs { watched, found }, &[]).ok();
    }
    Ok(found)
}

fn with_rules(root: &Root, index: Index) -> io::Result<(Index, Stated)> {
    let (shelf, kept) = Shelf::open::<Kept>(root, "rules")?;
    let digest = |stated: &Stated| {
        let files = index.files().iter().filter(|file| file.head.may_state_rules);
        let used = stated.sources.iter().map(|file| index.find(file).map(|at| index.files()[at].mark));
        checksum((files.map(|file| (&file.path, file.mark)).collect::<Vec<_>>(), used.collect::<Vec<_>>()))
    };
    if let Some(kept) = kept.filter(|kept| kept.sources == digest(&kept.stated) && are_unchanged(root, &kept.others)) {
        return Ok((index, kept.stated));
    }
    let (stated, others) = read_from(root, &index, &|file| text::read(&root.dir.join(file)).ok()?);
    let kept = Kept { sources: digest(&stated), others: marks(root, others), stated };
    shelf.replace(&kept, &[]).ok();
    Ok((index, kept.stated))
}

/// Also gives the files, other than sources, that went into them.
pub fn read_from(root: &Root, index: &Index, read: Read<'_>) -> (Stated, Vec<String>) {
    let layout = build::layout(root);
    let ground = Ground::new(read, layout.modules, &layout.scripts);
    (stated::read(index, read, &ground), ground.consulted())
}
