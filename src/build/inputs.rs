//! All that a build reads, as it is now and as it was before some changes, laid out for the survey of its tests.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::sync::Arc;
use std::time::SystemTime;

use anyhow::Result;
use rayon::prelude::*;

use super::facts::Facts;
use super::ledger::head_moved;
use super::reach::{self, Ground, Place, Plot, Unit};
use super::selection::{Reader, is_source, is_test};
use super::tool::Build;
use super::tree::Tree;
use crate::change::{Change, Content};
use crate::policy::build::Select;
use crate::project;
use crate::source::index::{Index, Indexed};
use crate::source::jvm::class_names;
use crate::state::index::Shelf;
use crate::state::written;
use crate::workspace::store::{digest, short_digest};
use crate::workspace::{path, text};

/// A larger file is told by its id, so that no archive is read for every build.
const LARGEST_READ: u64 = 1 << 20;

/// A file before the changes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Earlier {
    Absent,
    Text(String),
    Unknown,
}

impl Earlier {
    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }
}

/// By root-relative path.
pub type Changes = BTreeMap<String, Earlier>;

/// Those of `all` that the build reads.
pub fn changes(reader: &Reader<'_>, all: &[Change]) -> Changes {
    let earlier = |change: &Change| match change.before() {
        Content::Absent => Earlier::Absent,
        Content::Text(text) => Earlier::Text(text.clone()),
        _ => Earlier::Unknown,
    };
    all.iter().filter(|change| reader.is_input(&change.path)).map(|it| (it.path.clone(), earlier(it))).collect()
}

pub struct Inputs<'a> {
    pub reader: &'a Reader<'a>,
    pub index: &'a Index,
    pub tree: Tree,
    /// What counts for each test of the modules that read it, with a mark for its content.
    others: BTreeMap<String, u64>,
    plots: Vec<Plot>,
    is_woven: bool,
}

/// The index, and a reader that also knows the files that the code and its settings name.
pub fn open<'a>(build: &'a Build<'a>) -> Result<(Reader<'a>, Index)> {
    let (mut reader, index) = (Reader::new(build), project::index::load(build.root)?);
    if build.policy.tests.select == Select::Classes {
        let sources = index.files().par_iter().filter(|file| reach::may_name_files(file.summary()));
        sources.collect::<Vec<_>>().into_iter().for_each(|source| reader.add_files_named_in(&source.path));
        reader.add_files_in_settings();
    }
    let named =
        reader.model.modules.iter().flat_map(|module| &module.inputs).map(|input| path::join(&build.folder, input));
    let (named, (shelf, known)) = ((head_moved(build.root), named.collect()), named_inputs(build)?);
    if known.as_ref() != Some(&named) {
        shelf.replace(&named, &[]).ok();
    }
    Ok((reader, index))
}

/// The inputs that were named when the index was last opened, and when HEAD had last moved then.
type Named = (Option<SystemTime>, Vec<String>);

fn named_inputs(build: &Build<'_>) -> io::Result<(Shelf, Option<Named>)> {
    Shelf::open(build.root, &format!("inputs-{:x}", short_digest(&build.folder)))
}

/// Rules out most turns that need no build, without opening the index.
pub fn may_read_any(build: &Build<'_>, changes: &[Change]) -> Result<bool> {
    let Some((_, named)) = named_inputs(build)?.1.filter(|(moved, _)| *moved == head_moved(build.root)) else {
        return Ok(true);
    };
    let reader = Reader::new(build);
    Ok(changes.iter().any(|it| reader.is_input(&it.path) || named.iter().any(|input| path::is_within(&it.path, input))))
}

impl<'a> Inputs<'a> {
    /// `also` are files that count although git ignores them.
    pub fn read(reader: &'a Reader<'a>, index: &'a Index, also: &[String]) -> Result<Self> {
        let (build, model) = (reader.build, &reader.model);
        let tree = Tree::of(build.root, also)?;
        let is_other = |file: &str| reader.is_input(file) && !(index.find(file).is_some() && reader.is_placed(file));
        let read = |(file, id): (&String, &String)| {
            let path = build.root.dir.join(file);
            let is_small = path.metadata().is_ok_and(|found| found.len() <= LARGEST_READ);
            let bytes = if is_small { text::read_bytes(&path).ok().flatten() } else { None };
            let named =
                bytes.iter().flat_map(|bytes| class_names(&text::decode(bytes)).map(str::to_owned).collect::<Vec<_>>());
            (file.clone(), mark(bytes.as_deref().unwrap_or(id.as_bytes())), named.collect::<Vec<_>>())
        };
        let others: Vec<_> = tree.ids().par_iter().filter(|(file, _)| is_other(file)).map(read).collect();

        let whole_modules =
            (build.policy.tests.select == Select::Modules).then(|| "tests.select is \"modules\"".to_owned());
        let plot = |at: usize| Plot {
            folder: path::join(&build.folder, &model.modules[at].folder),
            sees: model.with_needs(at),
            base: short_digest(&format!("{} {:?}", build.tool, build.policy_goals())),
            named: BTreeSet::new(),
            opening: whole_modules.clone(),
        };
        let mut plots: Vec<Plot> = (0..model.modules.len()).map(plot).collect();
        for (file, _, named) in &others {
            for module in reader.modules_reading(file) {
                plots[module].named.extend(named.iter().filter(|name| index.declaring(name).is_some()).cloned());
                let is_foreign = is_source(file) && index.find(file).is_none() && file.contains("src/");
                if is_foreign || file.rsplit('.').next() == Some("aj") {
                    plots[module].opening.get_or_insert_with(|| format!("{file} is not in the index"));
                }
            }
        }
        let others = others.into_iter().map(|(file, mark, _)| (file, mark)).collect();
        Ok(Self { reader, index, tree, others, plots, is_woven: Facts::of(build).has_plugin("aspectj") })
    }

    /// Relative to the root.
    pub fn folder(&self, module: usize) -> &str {
        &self.plots[module].folder
    }

    /// Whether a run can be told to leave out the classes of `file`.
    pub fn is_selectable(&self, module: usize, file: &str) -> bool {
        path::is_within(file, &path::join(self.folder(module), "src/test")) && self.reader.is_placed(file)
    }

    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.tree.ids().keys().map(String::as_str).filter(|file| self.reader.is_input(file))
    }

    /// When each input was last written, and each folder of sources, whose time shows a removal.
    pub fn times(&self) -> Vec<(String, SystemTime)> {
        let root = self.reader.build.root;
        let folders = self.plots.iter().flat_map(|plot| {
            let entries = walkdir::WalkDir::new(root.dir.join(&plot.folder).join("src")).into_iter();
            let is_wanted = |it: &walkdir::DirEntry| it.file_type().is_dir() && it.file_name() != "node_modules";
            entries.filter_entry(is_wanted).flatten().filter_map(|folder| root.relative(folder.path()))
        });
        let entries: Vec<String> = self.files().map(str::to_owned).chain(folders).collect();
        let time =
            |entry: &str| root.dir.join(entry).metadata().map_or_else(|_| SystemTime::now(), |found| written(&found));
        entries.into_par_iter().map(|entry| (entry.clone(), time(&entry))).collect()
    }

    /// Stands for the build files.
    pub fn scripts_digest(&self) -> String {
        self.tree.digest(|file| self.reader.build.is_script(file))
    }

    pub fn survey(&self, changes: &Changes) -> Vec<Unit> {
        reach::survey(self.index, &self.ground(self.index, &self.others, changes))
    }

    /// The sources as they were, as far as that is known.
    pub fn index_before(&self, changes: &Changes) -> Index {
        let known = changes.iter().filter(|(_, earlier)| **earlier != Earlier::Unknown);
        self.index.with(known.map(|(file, earlier)| (file.as_str(), earlier.text())))
    }

    /// Whatever can depend on a change has another digest here.
    pub fn survey_before(&self, index: &Index, changes: &Changes) -> Vec<Unit> {
        let mut others = self.others.clone();
        for (file, earlier) in changes {
            let is_followed = index.find(file).or(self.index.find(file)).is_some() && self.reader.is_placed(file);
            let now = others.remove(file);
            let then = match earlier {
                _ if is_followed => continue,
                Earlier::Absent => continue,
                Earlier::Text(text) => Some(mark(self.with_endings_of(file, text).as_bytes())),
                Earlier::Unknown => None,
            };
            others.insert(file.clone(), then.filter(|then| Some(*then) != now).unwrap_or_default());
        }
        let mut ground = self.ground(index, &others, changes);
        for (file, _) in changes.iter().filter(|(_, earlier)| **earlier == Earlier::Unknown) {
            if let Some(place) = index.find(file).and_then(|at| ground.places[at].as_mut()) {
                place.weight = place.weight.wrapping_add(1);
            }
        }
        reach::survey(index, &ground)
    }

    /// Earlier text may come from git, with other line endings.
    fn with_endings_of(&self, file: &str, earlier: &str) -> String {
        let now = text::read(&self.reader.build.root.dir.join(file)).ok().flatten().unwrap_or_default();
        if now.contains("\r\n") && !earlier.contains('\r') { earlier.replace('\n', "\r\n") } else { earlier.to_owned() }
    }

    fn ground(&self, index: &Index, others: &BTreeMap<String, u64>, changes: &Changes) -> Ground {
        let reader = self.reader;
        let mut modules = self.plots.clone();
        for (file, mark) in others {
            for module in reader.modules_reading(file) {
                modules[module].base = modules[module].base.wrapping_add(weight(file, *mark));
            }
        }
        let place = |file: &Arc<Indexed>| {
            let path = &file.path;
            let module = reader.model.holder(reader.build.own(path).filter(|_| reader.is_input(path))?)?;
            let is_changed = changes.contains_key(path);
            // What git ignores, a build may write anew each time.
            let counts = is_changed || self.tree.ids().contains_key(path);
            Some(Place {
                module,
                is_test: is_test(path),
                is_selectable: self.is_selectable(module, path),
                weight: if counts { weight(path, file.mark) } else { 0 },
                is_changed,
            })
        };
        let places = index.files().par_iter().map(place).collect();
        Ground { modules, places, is_woven: self.is_woven }
    }
}

fn mark(content: &[u8]) -> u64 {
    short_digest(&digest(content))
}

fn weight(file: &str, mark: u64) -> u64 {
    short_digest(&format!("{file}\0{mark}"))
}
