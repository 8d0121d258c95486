//! The graph as text, Mermaid and DOT. Names are package segments, so none needs escaping.

use super::html;
use super::view::{Edge, Node, View};
use crate::report::words;

const SHORT_NODES: usize = 12;
const SHORT_EDGES: usize = 4;

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Mermaid,
    Dot,
    /// One self-contained page, where an edge opens the imports behind it
    Html,
}

impl Format {
    pub(super) fn render(self, view: &View) -> String {
        match self {
            Self::Text => text(view, usize::MAX, usize::MAX),
            Self::Mermaid => mermaid(view),
            Self::Dot => dot(view),
            Self::Html => html::page(view),
        }
    }
}

pub fn short(view: &View) -> String {
    text(view, SHORT_NODES, SHORT_EDGES)
}

pub fn totals(view: &View) -> String {
    let files = view.nodes.iter().map(|node| node.files).sum();
    let violations = view.edges.iter().map(Edge::violations).sum();
    let counts = [(files, "file"), (violations, "violation"), (view.cycles.len(), "cycle")];
    counts.map(|(number, noun)| words::count(number, noun)).join(", ")
}

pub fn edge_label(edge: &Edge) -> String {
    match edge.violations() {
        0 => edge.imports.len().to_string(),
        violations => format!("{}, {violations} forbidden", edge.imports.len()),
    }
}

pub fn node_note(node: &Node) -> String {
    match (node.files, node.role.filter(|role| !node.name.ends_with(role))) {
        (0, _) => "library".to_owned(),
        (files, Some(role)) => format!("{role}, {}", words::count(files, "file")),
        (files, None) => words::count(files, "file"),
    }
}

pub fn cycle_names(view: &View, cycle: &[usize]) -> String {
    cycle.iter().map(|&node| view.nodes[node].name).collect::<Vec<_>>().join(", ")
}

fn text(view: &View, most_nodes: usize, most_edges: usize) -> String {
    let own: Vec<_> = view.nodes.iter().enumerate().filter(|(_, node)| node.files > 0).collect();
    let label = |node: &Node| format!("{} ({})", node.name, node_note(node));
    let width = own.iter().take(most_nodes).map(|(_, node)| label(node).chars().count()).max().unwrap_or(0);
    let mut text = format!("{}: {}\n", view.title, totals(view));
    for (index, node) in own.iter().take(most_nodes) {
        let mut edges: Vec<&Edge> = view.edges.iter().filter(|edge| edge.from == *index).collect();
        edges.sort_by_key(|edge| std::cmp::Reverse((edge.violations(), edge.imports.len())));
        let mut uses: Vec<String> = edges
            .iter()
            .take(most_edges)
            .map(|edge| format!("{} ({})", view.nodes[edge.to].name, edge_label(edge)))
            .collect();
        uses.extend((edges.len() > most_edges).then(|| format!("{} more", edges.len() - most_edges)));
        let arrow = if uses.is_empty() { "" } else { "->" };
        text += format!("  {:width$}  {arrow} {}", label(node), uses.join(", ")).trim_end();
        text.push('\n');
    }
    if own.len() > most_nodes {
        text += &format!("  ... and {} more: see `archhook graph`\n", own.len() - most_nodes);
    }
    text.extend(view.cycles.iter().take(most_edges).map(|cycle| format!("Cycle: {}\n", cycle_names(view, cycle))));
    text
}

fn mermaid(view: &View) -> String {
    let mut text = "flowchart TD\n".to_owned();
    for (index, node) in view.nodes.iter().enumerate() {
        text += &format!("  n{index}[\"{}<br>{}\"]\n", node.name, node_note(node));
    }
    for edge in &view.edges {
        let arrow = if view.is_in_cycle(edge) { "-.->" } else { "-->" };
        text += &format!("  n{} {arrow}|\"{}\"| n{}\n", edge.from, edge_label(edge), edge.to);
    }
    let forbidden = view.edges.iter().enumerate().filter(|(_, edge)| edge.violations() > 0);
    text.extend(forbidden.map(|(index, _)| format!("  linkStyle {index} stroke:#c62828,stroke-width:2px\n")));
    text
}

fn dot(view: &View) -> String {
    let mut text = "digraph architecture {\n  node [shape=box];\n".to_owned();
    for (index, node) in view.nodes.iter().enumerate() {
        text += &format!("  n{index} [label=\"{}\\n{}\"];\n", node.name, node_note(node));
    }
    for edge in &view.edges {
        let colour = if edge.violations() > 0 { ", color=red, fontcolor=red" } else { "" };
        let style = if view.is_in_cycle(edge) { ", style=dashed" } else { "" };
        text += &format!("  n{} -> n{} [label=\"{}\"{colour}{style}];\n", edge.from, edge.to, edge_label(edge));
    }
    text + "}\n"
}
