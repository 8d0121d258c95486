//! Packages gathered into layers and modules, with the references between them.

use std::collections::{BTreeMap, BTreeSet};

use super::code::{Code, File};
use super::layers::Layer;
use crate::checks::boundaries::{Rules, forbidden_references};
use crate::source::{Reference, packages};

pub struct View<'a> {
    /// The base packages.
    pub title: String,
    /// Each comes before those that it uses, where cycles allow.
    pub nodes: Vec<Node<'a>>,
    pub edges: Vec<Edge<'a>>,
    /// Sets of nodes that all reach each other.
    pub cycles: Vec<Vec<usize>>,
}

pub struct Node<'a> {
    pub name: &'a str,
    pub role: Option<&'static str>,
    /// None for a library, which is shown only where a rule forbids it.
    pub files: usize,
}

pub struct Edge<'a> {
    pub from: usize,
    pub to: usize,
    pub imports: Vec<Import<'a>>,
}

pub struct Import<'a> {
    pub file: &'a str,
    pub reference: &'a Reference,
    pub is_forbidden: bool,
}

impl Edge<'_> {
    pub fn violations(&self) -> usize {
        self.imports.iter().filter(|import| import.is_forbidden).count()
    }
}

impl<'a> View<'a> {
    pub fn of(code: &'a Code, layers: &'a [Layer], rules: &Rules, depth: Option<usize>) -> Self {
        let groups: BTreeMap<&str, &str> =
            code.packages.iter().map(|package| (package.as_str(), group_of(code, layers, package, depth))).collect();
        let mut files = BTreeMap::<&str, usize>::new();
        let mut imports = BTreeMap::<(&str, &str), Vec<Import>>::new();
        for file in &code.files {
            let from = groups[file.facts.package.as_str()];
            *files.entry(from).or_default() += 1;
            for import in imports_of(file, rules) {
                let package = import.reference.package.as_str();
                let library = || import.is_forbidden.then(|| packages::with_parents(package).take(2).last()).flatten();
                let to = groups.get(package).copied().or_else(library);
                if let Some(to) = to.filter(|to| *to != from || import.is_forbidden) {
                    files.entry(to).or_default();
                    imports.entry((from, to)).or_default().push(import);
                }
            }
        }

        let reach = reach(&imports.keys().copied().collect());
        let reached =
            |name: &str| reach.get(name).map_or(0, |reached| reached.iter().filter(|it| **it != name).count());
        let mut names: Vec<&str> = files.keys().copied().collect();
        names.sort_by_key(|name| (std::cmp::Reverse(reached(name)), files[name] == 0));
        let index: BTreeMap<&str, usize> = names.iter().copied().zip(0..).collect();
        let reaches = |from: &str, to: &str| reach.get(from).is_some_and(|reached| reached.contains(to));
        let cycle_of = |name: &&str| -> Vec<usize> {
            names
                .iter()
                .filter(|other| reaches(name, other) && reaches(other, name))
                .map(|other| index[other])
                .collect()
        };
        let cycles: BTreeSet<Vec<usize>> = names.iter().map(cycle_of).filter(|cycle| cycle.len() > 1).collect();

        let node = |&name: &&'a str| Node {
            name: short_name(code, name),
            role: layers.iter().find(|layer| layer.package() == Some(name)).map(|layer| layer.role.id.as_str()),
            files: files[name],
        };
        let edge = |((from, to), imports)| Edge { from: index[from], to: index[to], imports };
        let mut edges: Vec<Edge> = imports.into_iter().map(edge).collect();
        edges.sort_by_key(|edge| (edge.from, edge.to));
        let nodes = names.iter().map(node).collect();
        Self { title: code.bases.join(", "), nodes, edges, cycles: cycles.into_iter().collect() }
    }

    pub fn is_in_cycle(&self, edge: &Edge) -> bool {
        self.cycles.iter().any(|cycle| cycle.contains(&edge.from) && cycle.contains(&edge.to))
    }
}

fn imports_of<'a>(file: &'a File, rules: &Rules) -> impl Iterator<Item = Import<'a>> + use<'a> {
    let forbidden: BTreeSet<&str> =
        forbidden_references(rules, &file.path, &file.facts).iter().map(|it| it.name.as_str()).collect();
    let mut seen = BTreeSet::new();
    let first_mentions = file.facts.references.iter().filter(move |reference| seen.insert(&reference.name));
    first_mentions.map(move |reference| Import {
        file: &file.path,
        reference,
        is_forbidden: forbidden.contains(reference.name.as_str()),
    })
}

fn group_of<'a>(code: &'a Code, layers: &'a [Layer], package: &'a str, depth: Option<usize>) -> &'a str {
    let innermost = layers.iter().filter_map(Layer::package).rfind(|layer| packages::is_within(package, layer));
    innermost.filter(|_| depth.is_none()).unwrap_or_else(|| {
        let base = code.base_of(package).unwrap_or(package);
        let below = packages::with_parents(package).filter(|step| step.len() > base.len());
        below.take(depth.unwrap_or(1)).last().unwrap_or(base)
    })
}

fn short_name<'a>(code: &Code, name: &'a str) -> &'a str {
    match &code.bases[..] {
        [base] if base == name => "(top)",
        [base] => name.strip_prefix(base.as_str()).and_then(|rest| rest.strip_prefix('.')).unwrap_or(name),
        _ => name,
    }
}

/// All that each node leads to, in one step or more.
fn reach<'a>(edges: &BTreeSet<(&'a str, &'a str)>) -> BTreeMap<&'a str, BTreeSet<&'a str>> {
    let next = |node: &'a str| edges.range((node, "")..).take_while(move |(from, _)| *from == node).map(|(_, to)| *to);
    let reached_from = |start: &'a str| {
        let (mut reached, mut open) = (BTreeSet::new(), vec![start]);
        while let Some(node) = open.pop() {
            open.extend(next(node).filter(|to| reached.insert(*to)));
        }
        (start, reached)
    };
    edges.iter().map(|(from, _)| *from).collect::<BTreeSet<_>>().into_iter().map(reached_from).collect()
}
