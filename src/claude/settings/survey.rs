//! Holds a file to the shapes, at every depth.

use std::fmt;

use super::misplaced;
use super::shape::{SHAPES, Shape, Sort};
use crate::claude::frontmatter::tree::{Entry, Node, Value};
use crate::report::Position;

#[derive(Default)]
pub struct Survey<'a> {
    pub misfits: Vec<Misfit<'a>>,
    pub strangers: Vec<Stranger<'a>>,
}

/// Something that the client does not take.
pub struct Misfit<'a> {
    pub path: Path<'a>,
    pub position: Position,
    pub cost: Cost,
    pub problem: Problem<'a>,
    /// Names the place and what is due there, and never the value, which may be a secret.
    pub text: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cost {
    File,
    /// The hook that holds it, or the group or event.
    Hook,
    Value,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Problem<'a> {
    Missing,
    Unlisted { word: &'a str, known: &'static [&'static str] },
    Other,
}

/// A key that the client does not know, and passes over.
pub struct Stranger<'a> {
    /// Of the object that holds it.
    pub path: Path<'a>,
    pub entry: &'a Entry,
    /// The known keys that the object does not have.
    pub unused: Vec<&'static str>,
}

#[derive(Debug, Clone, Default)]
pub struct Path<'a>(pub Vec<Step<'a>>);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Step<'a> {
    Key(&'a str),
    Item(usize),
}

/// Each is compared with every known key, and more tell nothing new.
const MOST_STRANGERS: usize = 1000;

impl<'a> Survey<'a> {
    pub fn of_settings(settings: &'a Node) -> Self {
        let mut survey = Self::default();
        survey.walk(&SHAPES.settings, settings, settings.position, &Path::default());
        survey.note_misplaced(misplaced::in_settings(settings));
        survey
    }

    /// Of what stands under `hooks`, wherever that is.
    pub fn of_hooks(hooks: &'a Node) -> Self {
        let mut survey = Self::default();
        survey.walk(&SHAPES.settings.keys["hooks"], hooks, hooks.position, &Path::default().key("hooks"));
        survey.note_misplaced(misplaced::in_hooks(hooks));
        survey
    }

    fn note_misplaced(&mut self, found: Vec<(Path<'a>, Position)>) {
        for (path, position) in found {
            let text = format!("`{path}` must not hold hooks in this form: they belong in hooks.EVENT[].hooks[]");
            self.misfits.retain(|misfit| misfit.cost == Cost::File || !misfit.path.0.starts_with(&path.0));
            self.strangers.retain(|stranger| stranger.entry.position != position);
            self.misfits.push(Misfit { path, position, cost: Cost::File, problem: Problem::Other, text });
        }
    }

    fn walk(&mut self, shape: &'static Shape, node: &'a Node, position: Position, path: &Path<'a>) {
        let shape = shape.resolved();
        if let Some(sort) = shape.misfit(node) {
            let text = format!("`{path}` must be {}", shape.expected());
            let unlisted = node.text().filter(|_| !shape.values.is_empty());
            let problem = unlisted.map_or(Problem::Other, |word| Problem::Unlisted { word, known: &shape.values });
            return self.note(path.clone(), position, shape.skips_file(sort), problem, text);
        }
        if let Some(items) = &shape.items {
            for (index, item) in node.items().iter().enumerate() {
                self.walk(items, item, item.position, &path.item(index));
            }
        }
        if !matches!(node.value, Value::Map(_)) {
            return;
        }
        self.known_keys(shape, node, path);
        let Some(tag) = shape.tag else { return self.other_keys(shape, node, path, None) };
        if let Some(variant) = node.get(tag).and_then(Node::text).and_then(|name| shape.variants.get(name)) {
            self.known_keys(variant, node, path);
            self.other_keys(variant, node, path, Some(tag));
        }
    }

    fn known_keys(&mut self, shape: &'static Shape, object: &'a Node, path: &Path<'a>) {
        let is_set = |key: &str| object.get(key).is_some_and(|node| !matches!(node.value, Value::Null));
        for (name, key) in &shape.keys {
            match object.entry(name) {
                None if key.required => {
                    let text = format!("`{path}` needs `{name}`: {}", key.expected());
                    self.note(path.key(name), object.position, key.skips_file(Sort::Missing), Problem::Missing, text);
                }
                Some(entry) if !key.unless.is_some_and(is_set) => {
                    if let Some(needed) = key.needs.filter(|needed| !is_set(needed)) {
                        let text = format!("`{}` needs `{needed}` beside it", path.key(name));
                        self.note(path.key(name), entry.position, true, Problem::Missing, text);
                    }
                    self.walk(key, &entry.node, entry.position, &path.key(name));
                }
                _ => {}
            }
        }
    }

    fn other_keys(&mut self, shape: &'static Shape, object: &'a Node, path: &Path<'a>, tag: Option<&str>) {
        let is_other = |entry: &&Entry| !shape.keys.contains_key(entry.key.as_str()) && tag != Some(&entry.key);
        for entry in object.last_entries().into_iter().filter(is_other) {
            let own = path.key(&entry.key);
            if let Some(others) = &shape.others {
                self.walk(others, &entry.node, entry.position, &own);
            } else if shape.closed {
                let text = format!("`{own}` must go: no other key is allowed there");
                self.note(own, entry.position, true, Problem::Other, text);
            } else if !shape.keys.is_empty() && self.strangers.len() < MOST_STRANGERS {
                let unused = shape.keys.keys().copied().filter(|key| object.get(key).is_none()).collect();
                self.strangers.push(Stranger { path: path.clone(), entry, unused });
            }
        }
    }

    fn note(&mut self, path: Path<'a>, position: Position, skips_file: bool, problem: Problem<'a>, text: String) {
        let cost = match skips_file {
            true => Cost::File,
            false if path.starts_with("hooks") => Cost::Hook,
            false => Cost::Value,
        };
        self.misfits.push(Misfit { path, position, cost, problem, text });
    }
}

impl<'a> Path<'a> {
    pub fn key(&self, key: &'a str) -> Self {
        Self([&self.0[..], &[Step::Key(key)]].concat())
    }

    pub fn item(&self, index: usize) -> Self {
        Self([&self.0[..], &[Step::Item(index)]].concat())
    }

    pub fn starts_with(&self, key: &str) -> bool {
        self.0.first() == Some(&Step::Key(key))
    }
}

/// Without indexes, so that a fault reads the same after an entry is put in before it.
impl fmt::Display for Path<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().enumerate().try_for_each(|(depth, step)| match step {
            Step::Key(key) if depth == 0 => write!(f, "{key}"),
            Step::Key(key) => write!(f, ".{key}"),
            Step::Item(_) => write!(f, "[]"),
        })
    }
}
