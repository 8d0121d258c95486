//! Packages gathered into layers, with the references between them: what the flat formats show.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::cycles::{self, Cycle, Digraph, Edges, Weight};
use super::dependencies::Dependencies;
use super::layers::Layer;
use crate::checks::stated::Membership;
use crate::source::packages;

pub struct View<'a> {
    /// The base packages.
    pub title: String,
    /// Each comes before those that it uses, where cycles allow.
    pub nodes: Vec<Node<'a>>,
    pub edges: Edges,
    /// Among the nodes that stand for their [`Node::module`].
    pub cycles: Vec<Cycle>,
}

pub struct Node<'a> {
    pub name: &'a str,
    pub role: Option<&'static str>,
    /// None for a library.
    pub files: usize,
    /// Its name in a cycle: that of its Spring Modulith module, or else its own. `None` if it is in no cycle.
    pub module: Option<&'a str>,
}

impl<'a> View<'a> {
    pub fn of(all: &'a Dependencies<'a>, depth: Option<usize>) -> Self {
        let code = all.code;
        let groups: BTreeMap<&str, &str> =
            code.packages.iter().map(|package| (package.as_str(), group_of(all, package, depth))).collect();
        let mut files = BTreeMap::<&str, usize>::new();
        code.files.iter().for_each(|file| *files.entry(groups[file.facts.package.as_str()]).or_default() += 1);
        let mut uses = BTreeMap::<(&str, &str), Weight>::new();
        for import in &all.imports {
            let from = groups[code.files[import.file].facts.package.as_str()];
            let to = groups.get(import.reference.package.as_str()).copied().or_else(|| import.library());
            if let Some(to) = to.filter(|to| *to != from || import.is_forbidden) {
                files.entry(to).or_default();
                uses.entry((from, to)).or_default().add(import.weight());
            }
        }

        let numbered = |names: &[&'a str]| -> Edges {
            let index: BTreeMap<&str, usize> = names.iter().copied().zip(0..).collect();
            uses.iter().map(|((from, to), weight)| ((index[from], index[to]), *weight)).collect()
        };
        let mut names: Vec<&str> = files.keys().copied().collect();
        let graph = Digraph::of(numbered(&names).into_keys());
        let reached: BTreeMap<&str, usize> =
            names.iter().zip(0..).map(|(it, at)| (*it, graph.reach(at).len())).collect();
        names.sort_by_key(|name| (Reverse(reached[name]), files[name] == 0));

        let node = |&name: &&'a str| {
            let member = groups.iter().find(|(_, group)| **group == name).and_then(|(it, _)| all.membership(it));
            let module = match member {
                Some(Membership::Closed(module)) if packages::is_within(name, module) => Some(module.as_str()),
                Some(Membership::Open(module)) if packages::is_within(name, module) => None,
                Some(Membership::Root) => None,
                _ => Some(name),
            };
            let module = module.map(|module| code.short_name(module));
            Node { name: code.short_name(name), role: all.role(name), files: files[name], module }
        };
        let (title, nodes) = (code.bases.join(", "), names.iter().map(node).collect());
        let mut view = Self { title, nodes, edges: numbered(&names), cycles: Vec::new() };
        view.cycles = cycles::find(&cycles::regroup(&view.edges, |node| view.stand_in(node)));
        view
    }

    /// The first node of the same module.
    fn stand_in(&self, node: usize) -> Option<usize> {
        let module = self.nodes[node].module?;
        self.nodes.iter().position(|other| other.module == Some(module))
    }

    pub fn is_in_cycle(&self, (from, to): (usize, usize)) -> bool {
        let Some((from, to)) = self.stand_in(from).zip(self.stand_in(to)) else { return false };
        from != to && self.cycles.iter().any(|cycle| cycle.members.contains(&from) && cycle.members.contains(&to))
    }
}

fn group_of<'a>(all: &'a Dependencies<'a>, package: &'a str, depth: Option<usize>) -> &'a str {
    let innermost = all.layers.iter().filter_map(Layer::package).rfind(|layer| packages::is_within(package, layer));
    let group = innermost.filter(|_| depth.is_none()).unwrap_or_else(|| all.code.at_depth(package, depth.unwrap_or(1)));
    // A module may lie deeper than that.
    let module = all.membership(package).and_then(Membership::module);
    module.filter(|module| depth.is_none() && module.len() > group.len()).unwrap_or(group)
}
