//! The graph as one page without scripts: an arc is a link, and the stylesheet shows what it points to.

use super::render::{cycle_names, edge_label, node_note, totals};
use super::view::{Edge, View};

const ROW: usize = 52;
const BOX_HEIGHT: usize = 40;
const LETTER: usize = 8;
const MARGIN: usize = 28;
const WIDEST_ARC: usize = 260;

pub fn page(view: &View) -> String {
    let cycles = view.cycles.iter().map(|cycle| format!("<p>Cycle: {}</p>", escape(&cycle_names(view, cycle))));
    let title = escape(&view.title);
    let edges = || view.edges.iter().enumerate();
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width\">\n<title>{title}</title>\n<style>\n{}</style>\n\
         <header><h1>{title}</h1><p>{}. Choose an edge to see its imports. \
         <span class=\"forbidden\">Red</span> breaks a rule; dashed is part of a cycle.</p>{}</header>\n\
         <main>{}<ul>\n{}</ul></main>\n<aside>\n{}</aside>\n</html>\n",
        include_str!("page.css"),
        totals(view),
        cycles.collect::<String>(),
        drawing(view),
        edges()
            .map(|(id, edge)| format!("<li>{}{}</a></li>\n", link(view, id, edge), heading(view, edge)))
            .collect::<String>(),
        edges().map(|(id, edge)| imports(view, id, edge)).collect::<String>(),
    )
}

fn heading(view: &View, edge: &Edge) -> String {
    escape(&format!("{} → {} ({})", view.nodes[edge.from].name, view.nodes[edge.to].name, edge_label(edge)))
}

fn link(view: &View, id: usize, edge: &Edge) -> String {
    let forbidden = if edge.violations() > 0 { "forbidden" } else { "" };
    format!("<a href=\"#edge-{id}\" class=\"{forbidden}{}\">", if view.is_in_cycle(edge) { " cycle" } else { "" })
}

/// Nodes stand in a column. Arcs down the column are on the right, and arcs back up on the left.
fn drawing(view: &View) -> String {
    let bulge = |edge: &Edge| MARGIN + edge.from.abs_diff(edge.to) * WIDEST_ARC / view.nodes.len().max(8);
    let widest = |down: bool| view.edges.iter().filter(|edge| (edge.from < edge.to) == down).map(bulge).max();
    let longest = view.nodes.iter().map(|node| node.name.chars().count().max(node_note(node).len())).max();
    let width = longest.unwrap_or(0) * LETTER + MARGIN;
    let left = widest(false).unwrap_or(0) + MARGIN;
    let (right, middle) = (left + width, left + width / 2);
    let mut svg = format!(
        "<svg width=\"{}\" height=\"{}\"><marker id=\"tip\" viewBox=\"0 0 8 8\" refX=\"8\" refY=\"4\" \
         markerWidth=\"9\" markerHeight=\"9\" markerUnits=\"userSpaceOnUse\" orient=\"auto\">\
         <path d=\"M0 0L8 4L0 8z\"/></marker>\n",
        right + widest(true).unwrap_or(0) + MARGIN,
        view.nodes.len() * ROW,
    );
    for (id, edge) in view.edges.iter().enumerate() {
        let (start, end) = (edge.from * ROW + BOX_HEIGHT * 3 / 4, edge.to * ROW + BOX_HEIGHT / 4);
        let (side, far, label) = if edge.from < edge.to {
            (right, right + bulge(edge), right + bulge(edge) * 3 / 4)
        } else {
            (left, left - bulge(edge), left - bulge(edge) * 3 / 4)
        };
        let curve = format!("M{side} {start}C{far} {start} {far} {end} {side} {end}");
        svg += &format!(
            "{}<title>{}</title><path class=\"reach\" d=\"{curve}\"/><path class=\"arc\" d=\"{curve}\"/>\
             <text x=\"{label}\" y=\"{}\">{}</text></a>\n",
            link(view, id, edge),
            heading(view, edge),
            usize::midpoint(start, end) + 4,
            edge.imports.len(),
        );
    }
    for (row, node) in view.nodes.iter().enumerate() {
        svg += &format!(
            "<g transform=\"translate(0 {})\"><rect x=\"{left}\" y=\"1\" width=\"{width}\" height=\"{BOX_HEIGHT}\" rx=\"6\"/>\
             <text x=\"{middle}\" y=\"18\">{}</text><text class=\"note\" x=\"{middle}\" y=\"34\">{}</text></g>\n",
            row * ROW,
            escape(node.name),
            node_note(node),
        );
    }
    svg + "</svg>\n"
}

fn imports(view: &View, id: usize, edge: &Edge) -> String {
    let mut html = format!("<section id=\"edge-{id}\"><h2>{}</h2><dl>\n", heading(view, edge));
    let mut imports: Vec<_> = edge.imports.iter().collect();
    imports.sort_by_key(|import| !import.is_forbidden);
    for of_file in imports.chunk_by(|a, b| a.file == b.file) {
        html += &format!("<dt>{}</dt>", escape(of_file[0].file));
        for import in of_file {
            let (class, note) = if import.is_forbidden { (" class=\"forbidden\"", " (forbidden)") } else { ("", "") };
            html += &format!(
                "<dd{class}>{}: {}{note}</dd>\n",
                import.reference.position.line,
                escape(&import.reference.name)
            );
        }
    }
    html + "</dl></section>\n"
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
