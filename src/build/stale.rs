//! Maven never removes its copy of a resource, so the copy would hide a deletion and double a renamed file.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::inputs::{Changes, Inputs};
use super::{Tool, reach};
use crate::source::index::Index;
use crate::source::summary::simple_name;
use crate::state::written;
use crate::workspace::store::short_digest;
use crate::workspace::{git, path};

/// Each source set, with the folder that Maven fills from it.
const SETS: [(&str, &str); 2] = [("src/main", "target/classes"), ("src/test", "target/test-classes")];
const MOST_KNOWN: usize = 20_000;

/// By the digest of a root-relative path under `resources`: whether the project has ever had such a file. A copy
/// without one is a plugin's or a person's, and stays.
#[derive(Default, Serialize, Deserialize)]
pub struct Resources(BTreeMap<u64, bool>);

impl Resources {
    pub fn note(&mut self, inputs: &Inputs<'_>, changes: &Changes) {
        if self.0.len() > MOST_KNOWN {
            self.0.clear();
        }
        let files = inputs.tree.ids().keys().chain(changes.keys()).filter(|file| file.contains("/resources/"));
        self.0.extend(files.map(|file| (short_digest(file), true)));
    }

    fn learn_from_history(&mut self, dir: &Path, files: &[&String]) {
        const LOG: &str =
            "log --all --since=1.year --no-renames --diff-filter=AD --name-only --relative --format= -z --";
        let arguments: Vec<&str> = LOG.split(' ').chain([":(glob)**/src/*/resources/**"]).collect();
        let output = git::output(dir, &arguments).unwrap_or_default();
        let had: BTreeSet<String> = git::fields(&output).collect();
        self.0.extend(files.iter().map(|file| (short_digest(file), had.contains(*file))));
    }
}

/// Removes what no longer matches its source, and gives the modules that had some. `before` is the index without
/// `changes`.
pub fn remove(inputs: &Inputs<'_>, before: &Index, changes: &Changes, resources: &mut Resources) -> BTreeSet<usize> {
    let (build, mut cleared) = (inputs.reader.build, BTreeSet::new());
    if build.tool != Tool::Maven {
        return cleared;
    }
    resources.note(inputs, changes);
    let (dir, mut orphans) = (&build.root.dir, Vec::new());
    let (model, tools) = (&inputs.reader.model, changed_tools(inputs, changes));
    for module in 0..model.modules.len() {
        let retooled = tools.iter().filter(|(tool, _)| *tool != module && model.with_needs(module).contains(tool));
        let retooled = retooled.map(|(_, time)| *time).max();
        for (set, output) in SETS {
            let (set, output) = (path::join(inputs.folder(module), set), dir.join(inputs.folder(module)).join(output));
            let classes = outdated_classes(inputs, before, changes, &set, &output);
            for (copy, name) in files_in(&output) {
                let is_stale = if let Some(class) = name.strip_suffix(".class") {
                    classes.contains(class.split('$').next().unwrap_or(class))
                        || retooled.is_some_and(|time| copy.metadata().is_ok_and(|it| written(&it) < time))
                } else {
                    let source = format!("{set}/resources/{name}");
                    if !dir.join(&source).exists() {
                        orphans.push((module, copy, source));
                        continue;
                    }
                    changes.contains_key(&source)
                        && is_backdated(&dir.join(&source), &copy)
                        && fs::read(dir.join(&source)).ok() != fs::read(&copy).ok()
                };
                if is_stale && fs::remove_file(copy).is_ok() {
                    cleared.insert(module);
                }
            }
        }
    }
    let is_unknown = |source: &&String| !resources.0.contains_key(&short_digest(source));
    let unknown: Vec<&String> = orphans.iter().map(|(.., source)| source).filter(is_unknown).collect();
    if !unknown.is_empty() {
        resources.learn_from_history(dir, &unknown);
    }
    for (module, copy, source) in orphans {
        if resources.0.get(&short_digest(&source)) == Some(&true) && fs::remove_file(copy).is_ok() {
            // If it comes back, a plugin now makes it.
            resources.0.insert(short_digest(&source), false);
            cleared.insert(module);
        }
    }
    cleared
}

/// As `com/acme/Order`: the classes of `set` that are gone, or whose new source Maven takes for older than they are.
fn outdated_classes(
    inputs: &Inputs<'_>,
    before: &Index,
    changes: &Changes,
    set: &str,
    output: &Path,
) -> BTreeSet<String> {
    let mut classes = BTreeSet::new();
    for file in changes.keys().filter(|file| path::is_within(file, set)) {
        let Some(summary) = before.find(file).map(|at| before.summary(at)) else { continue };
        for name in summary.top_level.iter().map(|name| summary.full_name(name)) {
            let (class, source) = (name.replace('.', "/"), inputs.reader.build.root.dir.join(file));
            let holders = inputs.index.package(&summary.package).and_then(|declared| declared.get(simple_name(&name)));
            let remains = holders.into_iter().flatten().any(|at| path::is_within(&inputs.index.files()[*at].path, set));
            let compiled = output.join(format!("{class}.class"));
            let is_generated_now =
                compiled.metadata().is_ok_and(|it| last_written(&source).is_some_and(|gone| written(&it) > gone));
            if (!remains && !is_generated_now) || is_backdated(&source, &compiled) {
                classes.insert(class);
            }
        }
    }
    classes
}

/// The modules with an annotation processor or a plugin that `changes` reach, each with the time of the last. Maven
/// does not compile their users again.
fn changed_tools(inputs: &Inputs<'_>, changes: &Changes) -> Vec<(usize, SystemTime)> {
    let reader = inputs.reader;
    let sources = inputs.index.files().iter().filter(|file| reach::builds_others(file.summary()));
    let tools: BTreeSet<usize> = sources.flat_map(|file| reader.modules_reading(&file.path)).collect();
    let last_change = |tool: usize| {
        let parts = reader.model.with_needs(tool);
        let own = changes.keys().filter(|file| !reader.modules_reading(file).is_disjoint(&parts));
        Some((tool, own.filter_map(|file| last_written(&reader.build.root.dir.join(file))).max()?))
    };
    tools.into_iter().filter_map(last_change).collect()
}

/// For a file that is gone, of its folder.
fn last_written(file: &Path) -> Option<SystemTime> {
    file.ancestors().find_map(|entry| entry.metadata().ok()).map(|found| written(&found))
}

/// A file that is moved into place keeps its time, which is all that Maven looks at.
fn is_backdated(source: &Path, copy: &Path) -> bool {
    let (Ok(source), Ok(copy)) = (source.metadata(), copy.metadata()) else { return false };
    written(&source) > written(&copy) && source.modified().ok() <= copy.modified().ok()
}

fn files_in(folder: &Path) -> impl Iterator<Item = (PathBuf, String)> {
    let files = walkdir::WalkDir::new(folder).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    files.filter_map(move |entry| path::relative(folder, entry.path()).map(|name| (entry.into_path(), name)))
}
