//! The graph as one page, which needs no network. `page.js` draws it from the JSON that is made here.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::code::Code;
use super::cycles::{Cut, Cycle};
use super::dependencies::Import;
use super::layout::{self, Layout};
use super::render;
use super::tree::{Kind, Part, Tree};

/// `depth` is the number of levels that show at first.
pub fn page(code: &Code, tree: &Tree<'_>, depth: usize, caveats: &[String]) -> String {
    let layouts = layout::of(tree);
    let cycles = layouts.iter().flat_map(|layout| &layout.cycles);
    let cuts: BTreeSet<_> = cycles.flat_map(|cycle| &cycle.cuts).map(|cut| (cut.from, cut.to)).collect();
    let import = |it: &&Import<'_>| json!([it.file, it.reference.position.line, it.reference.name, it.is_forbidden]);
    let links = tree.links.iter().map(|(&(from, to), imports)| {
        let is_cut = layout::siblings(tree, from, to).is_some_and(|pair| cuts.contains(&pair));
        json!({"from": from, "to": to, "isCut": is_cut, "imports": imports.iter().map(import).collect::<Value>()})
    });
    let data = json!({
        "depth": depth,
        "caveats": caveats,
        "files": code.files.iter().map(|file| file.path.as_str()).collect::<Value>(),
        "parts": tree.parts.iter().zip(&layouts).map(part).collect::<Value>(),
        "links": links.collect::<Value>(),
    });
    // Without a `<`, no name can end the element that holds it.
    let data = data.to_string().replace('<', r"\u003c");
    format!(include_str!("page.html"), style = include_str!("page.css"), data = data, script = include_str!("page.js"))
}

fn part((part, layout): (&Part, &Layout)) -> Value {
    let role = match part.kind {
        Kind::OpenModule => Some("open module"),
        _ => part.role,
    };
    json!({
        "name": part.name,
        "label": part.label,
        "note": render::note(&part.name, role, part.files),
        "files": part.files,
        "isModule": matches!(part.kind, Kind::BuildModule | Kind::ClosedModule | Kind::OpenModule),
        "parent": part.parent,
        "rows": layout.rows,
        "arrows": layout.arrows,
        "cycles": layout.cycles.iter().map(cycle).collect::<Value>(),
    })
}

fn cycle(cycle: &Cycle) -> Value {
    let cut = |cut: &Cut| json!({"from": cut.from, "to": cut.to, "wayBack": cut.way_back});
    json!({"members": cycle.members, "cuts": cycle.cuts.iter().map(cut).collect::<Value>()})
}
