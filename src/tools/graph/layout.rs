//! Where the children of each part stand: every one above those that it uses, and those of a cycle together.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::cycles::{self, Cycle, Digraph, Edges};
use super::tree::{Kind, ROOT, Tree};

#[derive(Default)]
pub struct Layout {
    /// From the top. A block is one child, or the members of a cycle, and is known by its first.
    pub rows: Vec<Vec<Vec<usize>>>,
    /// Between blocks, without those that follow from the others.
    pub arrows: Vec<(usize, usize)>,
    pub cycles: Vec<Cycle>,
}

/// One for each part.
pub fn of(tree: &Tree<'_>) -> Vec<Layout> {
    let mut among_children = vec![Edges::new(); tree.parts.len()];
    for (&(from, to), imports) in &tree.links {
        let Some(pair) = siblings(tree, from, to) else { continue };
        let weight = among_children[tree.parts[pair.0].parent.unwrap_or(ROOT)].entry(pair).or_default();
        imports.iter().for_each(|import| weight.add(import.weight()));
    }
    among_children.iter().enumerate().map(|(part, edges)| arrange(tree, part, edges)).collect()
}

/// The two children of one part between which an import from `from` to `to` runs.
pub fn siblings(tree: &Tree<'_>, from: usize, to: usize) -> Option<(usize, usize)> {
    tree.path(from).into_iter().zip(tree.path(to)).find(|(from, to)| from != to)
}

/// As Spring Modulith has it, a module's inside is its own affair, and only closed modules form cycles.
fn may_be_in_cycle(tree: &Tree<'_>, part: usize) -> bool {
    let path = tree.path(part);
    match tree.parts[path[1]].kind {
        Kind::OpenModule | Kind::Application => false,
        Kind::ClosedModule => path.len() == 2,
        _ => true,
    }
}

fn arrange(tree: &Tree<'_>, part: usize, edges: &Edges) -> Layout {
    let cycles = cycles::find(&cycles::regroup(edges, |child| may_be_in_cycle(tree, child).then_some(child)));
    let block = |child: usize| {
        cycles.iter().find(|it| it.members.contains(&child)).map_or(vec![child], |it| it.members.clone())
    };
    let mut downward = cycles::regroup(edges, |child| Some(block(child)[0]));
    // What is no cycle by Modulith's rules may still be a loop.
    for cut in cycles::find(&downward).iter().flat_map(|it| &it.cuts) {
        downward.remove(&(cut.from, cut.to));
    }
    let graph = Digraph::of(downward.keys().copied());
    let blocks = tree.parts[part].children.iter().map(|child| block(*child)[0]);
    let reach: BTreeMap<usize, _> =
        blocks.collect::<BTreeSet<_>>().into_iter().map(|it| (it, graph.reach(it))).collect();
    let is_implied = |from: usize, to: usize| graph.next(from).any(|by| by != to && reach[&by].contains_key(&to));
    let arrows: Vec<_> = downward.into_keys().filter(|(from, to)| !is_implied(*from, *to)).collect();

    let mut from_below: Vec<usize> = reach.keys().copied().collect();
    from_below.sort_by_key(|block| reach[block].len());
    let (mut heights, mut rows) = (BTreeMap::<usize, usize>::new(), BTreeMap::<_, Vec<usize>>::new());
    for block in from_below {
        let height = graph.next(block).map(|used| heights[&used] + 1).max().unwrap_or(0);
        heights.insert(block, height);
        rows.entry(Reverse(height)).or_default().push(block);
    }
    let mut rows: Vec<Vec<usize>> = rows.into_values().collect();
    uncross(&mut rows, &arrows);
    let rows = rows.into_iter().map(|row| row.into_iter().map(block).collect()).collect();
    Layout { rows, arrows, cycles }
}

/// Moves each block towards those that its arrows join it to, so that fewer of them cross.
fn uncross(rows: &mut [Vec<usize>], arrows: &[(usize, usize)]) {
    const WIDTH: usize = 1 << 20;
    const PASSES: usize = 4;
    let spread = |row: &Vec<usize>| -> Vec<(usize, usize)> {
        row.iter().zip(0..).map(|(block, at)| (*block, (2 * at + 1) * WIDTH / (2 * row.len()))).collect()
    };
    let mut places: BTreeMap<usize, usize> = rows.iter().flat_map(spread).collect();
    for _ in 0..PASSES {
        for row in rows.iter_mut() {
            row.sort_by_cached_key(|block| {
                let ends = arrows.iter().flat_map(|&(from, to)| [(from, to), (to, from)]);
                let joined: Vec<usize> =
                    ends.filter(|(end, _)| end == block).map(|(_, other)| places[&other]).collect();
                (joined.iter().sum::<usize>().checked_div(joined.len()).unwrap_or(WIDTH), *block)
            });
            places.extend(spread(row));
        }
    }
}
