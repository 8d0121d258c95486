//! The rules that a project states in its code, read again only when their files change.

use std::io;

use serde::{Deserialize, Serialize};

use super::{Project, index, sources};
use crate::build;
use crate::change::Change;
use crate::checks::stated::{self, Ground, Stated};
use crate::source::compiled::Read;
use crate::source::index::{ARCHUNIT, Index, is_indexed};
use crate::source::split_at_sources;
use crate::state::index::{Shelf, checksum};
use crate::state::stamp;
use crate::workspace::{Root, text};

/// Where a parent POM brings the tool, no build file names it. Up to this many tests are then all looked into.
const MOST_TESTS_READ: usize = 500;
/// Among more, only those with one of these in their path.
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
    /// Neither in its rules file nor in its code, nor in a service.
    pub fn has_no_rules(&self) -> bool {
        let enforces_some = |(_, stated): (_, &Stated)| stated.rules.iter().any(|rule| rule.body.is_ok());
        self.rules().is_ok_and(|rules| rules.is_empty())
            && self.own_services().all(|(_, service)| service.has_no_rules())
            && !self.stated(&[]).is_ok_and(|found| found.is_some_and(enforces_some))
    }

    /// With the index. `None` if the project states none, and none of `changes` is about to.
    pub fn stated(&self, changes: &[Change]) -> io::Result<Option<(&Index, &Stated)>> {
        if self.stated.get().is_none() {
            let found = self.may_state(changes)?.then(|| with_rules(&self.root, index::load(&self.root)?));
            self.stated.set(found.transpose()?).ok();
        }
        Ok(self.stated.get().and_then(Option::as_ref).map(|(index, stated)| (index, stated)))
    }

    /// What `judge` makes of [`Self::stated`], sooner: it is first given the stored index, and asked again only if a
    /// file that it consulted has changed.
    pub fn judge_quickly<T>(&self, changes: &[Change], judge: impl Fn(&Index, &Stated) -> T) -> io::Result<Option<T>> {
        if self.stated.get().is_none() {
            if !self.may_state(changes)? {
                return Ok(None);
            }
            if let Some(glance) = index::glance(&self.root)?
                && let (_, Some(stated)) = kept_rules(&self.root, &glance.index)?
            {
                let verdict = judge(&glance.index, &stated);
                if glance.was_right(&self.root) {
                    // The process is about to end, and freeing them takes a tenth of its time.
                    std::mem::forget((glance, stated));
                    return Ok(Some(verdict));
                }
            }
        }
        Ok(self.stated(changes)?.map(|(index, stated)| judge(index, stated)))
    }

    fn may_state(&self, changes: &[Change]) -> io::Result<bool> {
        if self.own_services().next().is_some() && self.builds(self.policy_in_force()).is_empty() {
            return Ok(false);
        }
        let is_rule = |it: &Change| {
            is_indexed(&it.path)
                && build::is_test(&it.path)
                && it.after().text().is_ok_and(|it| it.is_some_and(mentions_a_tool))
        };
        may_state(&self.root, self.is_enforcing, || changes.iter().any(is_rule))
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
    let is_hinted = |file: &String| HINTS.iter().any(|hint| split_at_sources(file).1.to_lowercase().contains(hint));
    let some_test_does = || {
        let files = sources::walk(&root.dir).files.into_iter().map(|seen| seen.path);
        let tests: Vec<String> = files.filter(|file| build::is_test(file)).collect();
        let mut candidates = tests.iter().filter(|file| tests.len() <= MOST_TESTS_READ || is_hinted(file));
        candidates.any(|file| mentions_a_tool(&read(file)))
    };
    let found = scripts
        .iter()
        .map(|file| read(file).to_lowercase())
        .any(|text| text.contains("archunit") || text.contains("modulith"))
        || is_about_to()
        || some_test_does();
    if is_hook {
        shelf.replace(&Signs { watched, found }, &[]).ok();
    }
    Ok(found)
}

/// Of the sources that went into `stated`, and of those that may state more.
fn digest(index: &Index, stated: &Stated) -> u64 {
    let files = index.files().iter().filter(|file| file.head.may_state_rules);
    let used = stated.sources.iter().map(|file| index.find(file).map(|at| index.mark_of(at)));
    checksum((files.map(|file| (&file.path, file.mark)).collect::<Vec<_>>(), used.collect::<Vec<_>>()))
}

/// Unless one of their files has changed.
fn kept_rules(root: &Root, index: &Index) -> io::Result<(Shelf, Option<Stated>)> {
    let (shelf, kept) = Shelf::open::<Kept>(root, "rules")?;
    let kept = kept.filter(|kept| kept.sources == digest(index, &kept.stated) && are_unchanged(root, &kept.others));
    Ok((shelf, kept.map(|kept| kept.stated)))
}

fn with_rules(root: &Root, index: Index) -> io::Result<(Index, Stated)> {
    let (shelf, kept) = kept_rules(root, &index)?;
    if let Some(stated) = kept {
        return Ok((index, stated));
    }
    let (stated, others) = read_from(root, &index, &|file| text::read(&root.dir.join(file)).ok()?);
    let kept = Kept { sources: digest(&index, &stated), others: marks(root, others), stated };
    shelf.replace(&kept, &[]).ok();
    Ok((index, kept.stated))
}

/// Also gives the files, other than sources, that went into them.
pub fn read_from(root: &Root, index: &Index, read: Read<'_>) -> (Stated, Vec<String>) {
    let layout = build::layout(root);
    let ground = Ground::new(read, layout.modules, &layout.scripts);
    (stated::read(index, read, &ground), ground.consulted())
}
