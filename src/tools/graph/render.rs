//! The graph as text, Mermaid and DOT. Names are package segments, so none needs escaping.

use std::collections::BTreeSet;

use super::cycles::{Cycle, Weight};
use super::view::{Node, View};
use crate::report::words;

const SHORT_NODES: usize = 12;
const SHORT_EDGES: usize = 4;

pub fn whole(view: &View) -> String {
    text(view, usize::MAX, usize::MAX)
}

pub fn short(view: &View) -> String {
    text(view, SHORT_NODES, SHORT_EDGES)
}

fn totals(view: &View) -> String {
    let files = view.nodes.iter().map(|node| node.files).sum();
    let violations = view.edges.values().map(|weight| weight.forbidden).sum();
    let counts = [(files, "file"), (violations, "violation"), (view.cycles.len(), "cycle")];
    counts.map(|(number, noun)| words::count(number, noun)).join(", ")
}

fn edge_label(weight: Weight) -> String {
    match weight.forbidden {
        0 => weight.imports().to_string(),
        forbidden => format!("{}, {forbidden} forbidden", weight.imports()),
    }
}

/// What is said beside a name. Only a library has no files.
pub fn note(name: &str, role: Option<&str>, files: usize) -> String {
    match (files, role.filter(|role| !name.ends_with(role))) {
        (0, _) => "library".to_owned(),
        (files, Some(role)) => format!("{role}, {}", words::count(files, "file")),
        (files, None) => words::count(files, "file"),
    }
}

fn node_note(node: &Node) -> String {
    note(node.name, node.role, node.files)
}

fn first_of(items: Vec<String>, most: usize) -> String {
    let more = (items.len() > most).then(|| format!("{} more", items.len() - most));
    items.into_iter().take(most).chain(more).collect::<Vec<_>>().join(", ")
}

fn cycle_lines(view: &View, cycle: &Cycle, most_cuts: usize) -> String {
    let name = |node: usize| view.nodes[node].module.unwrap_or_default();
    let members: Vec<&str> = BTreeSet::from_iter(&cycle.members).into_iter().map(|node| name(*node)).collect();
    let cuts =
        cycle.cuts.iter().map(|cut| format!("{} -> {} ({})", name(cut.from), name(cut.to), edge_label(cut.weight)));
    format!("Cycle: {}\n  Cheapest to cut: {}\n", members.join(", "), first_of(cuts.collect(), most_cuts))
}

fn text(view: &View, most_nodes: usize, most_edges: usize) -> String {
    let own: Vec<_> = view.nodes.iter().enumerate().filter(|(_, node)| node.files > 0).collect();
    let label = |node: &Node| format!("{} ({})", node.name, node_note(node));
    let width = own.iter().take(most_nodes).map(|(_, node)| label(node).chars().count()).max().unwrap_or(0);
    let mut text = format!("{}: {}\n", view.title, totals(view));
    for (index, node) in own.iter().take(most_nodes) {
        let mut edges: Vec<_> = view.edges.iter().filter(|((from, _), _)| from == index).collect();
        edges.sort_by_key(|(_, weight)| std::cmp::Reverse((weight.forbidden, weight.imports())));
        let uses = edges.iter().map(|((_, to), weight)| format!("{} ({})", view.nodes[*to].name, edge_label(**weight)));
        let arrow = if edges.is_empty() { "" } else { "->" };
        text += format!("  {:width$}  {arrow} {}", label(node), first_of(uses.collect(), most_edges)).trim_end();
        text.push('\n');
    }
    if own.len() > most_nodes {
        text += &format!("  ... and {} more: see `archhook graph`\n", own.len() - most_nodes);
    }
    text.extend(view.cycles.iter().take(most_edges).map(|cycle| cycle_lines(view, cycle, most_edges)));
    text
}

pub fn mermaid(view: &View) -> String {
    let mut text = "flowchart TD\n".to_owned();
    for (index, node) in view.nodes.iter().enumerate() {
        text += &format!("  n{index}[\"{}<br>{}\"]\n", node.name, node_note(node));
    }
    for (&(from, to), &weight) in &view.edges {
        let arrow = if view.is_in_cycle((from, to)) { "-.->" } else { "-->" };
        text += &format!("  n{from} {arrow}|\"{}\"| n{to}\n", edge_label(weight));
    }
    let forbidden = view.edges.values().enumerate().filter(|(_, weight)| weight.forbidden > 0);
    text.extend(forbidden.map(|(index, _)| format!("  linkStyle {index} stroke:#c62828,stroke-width:2px\n")));
    text
}

pub fn dot(view: &View) -> String {
    let mut text = "digraph architecture {\n  node [shape=box];\n".to_owned();
    for (index, node) in view.nodes.iter().enumerate() {
        text += &format!("  n{index} [label=\"{}\\n{}\"];\n", node.name, node_note(node));
    }
    for (&(from, to), &weight) in &view.edges {
        let colour = if weight.forbidden > 0 { ", color=red, fontcolor=red" } else { "" };
        let style = if view.is_in_cycle((from, to)) { ", style=dashed" } else { "" };
        text += &format!("  n{from} -> n{to} [label=\"{}\"{colour}{style}];\n", edge_label(weight));
    }
    text + "}\n"
}
