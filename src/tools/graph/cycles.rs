//! The cycles among numbered nodes, and the cheapest edges whose loss would end them.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, VecDeque};

/// By the nodes that each leads from and to.
pub type Edges = BTreeMap<(usize, usize), Weight>;

/// The cheaper edge is the lesser. Forbidden imports have to go anyway, so they only break a tie.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Weight {
    pub allowed: usize,
    pub forbidden: usize,
}

/// Nodes that all reach each other.
pub struct Cycle {
    /// Each comes before those that it still uses after the cuts.
    pub members: Vec<usize>,
    /// The cheapest first. Without them no loop is left, and none of them can be spared.
    pub cuts: Vec<Cut>,
}

/// The cheapest edge of one loop.
pub struct Cut {
    pub from: usize,
    pub to: usize,
    pub weight: Weight,
    /// The rest of that loop, from `to` to `from`.
    pub way_back: Vec<usize>,
}

#[derive(Default)]
pub struct Digraph(BTreeSet<(usize, usize)>);

impl Weight {
    pub fn imports(self) -> usize {
        self.allowed + self.forbidden
    }

    pub fn add(&mut self, other: Self) {
        self.allowed += other.allowed;
        self.forbidden += other.forbidden;
    }
}

impl Digraph {
    pub fn of(pairs: impl IntoIterator<Item = (usize, usize)>) -> Self {
        Self(pairs.into_iter().filter(|(from, to)| from != to).collect())
    }

    pub fn next(&self, node: usize) -> impl Iterator<Item = usize> {
        self.0.range((node, 0)..=(node, usize::MAX)).map(|(_, to)| *to)
    }

    /// All that `start` leads to, itself included, each with the node before it on a shortest way.
    pub fn reach(&self, start: usize) -> BTreeMap<usize, Option<usize>> {
        let (mut reached, mut open) = (BTreeMap::from([(start, None)]), VecDeque::from([start]));
        while let Some(node) = open.pop_front() {
            for next in self.next(node) {
                reached.entry(next).or_insert_with(|| {
                    open.push_back(next);
                    Some(node)
                });
            }
        }
        reached
    }

    fn way(&self, from: usize, to: usize) -> Option<Vec<usize>> {
        let reached = Some(self.reach(from)).filter(|reached| reached.contains_key(&to))?;
        let mut way: Vec<usize> = std::iter::successors(Some(to), |node| reached[node]).collect();
        way.reverse();
        Some(way)
    }
}

/// `edges` between the groups that hold their ends. A node without a group takes no part.
pub fn regroup(edges: &Edges, group: impl Fn(usize) -> Option<usize>) -> Edges {
    let mut between = Edges::new();
    for (&(from, to), weight) in edges {
        if let Some(pair) = group(from).zip(group(to)).filter(|(from, to)| from != to) {
            between.entry(pair).or_default().add(*weight);
        }
    }
    between
}

pub fn find(edges: &Edges) -> Vec<Cycle> {
    let graph = Digraph::of(edges.keys().copied());
    let starts: BTreeSet<usize> = edges.keys().map(|(from, _)| *from).collect();
    let reach: BTreeMap<_, _> = starts.into_iter().map(|node| (node, graph.reach(node))).collect();
    let leads_to = |from: &usize, to: &usize| reach.get(from).is_some_and(|reached| reached.contains_key(to));
    let cycle_of = |node: &usize| reach[node].keys().copied().filter(|other| leads_to(other, node)).collect();
    let all: BTreeSet<Vec<usize>> = reach.keys().map(cycle_of).collect();
    all.into_iter().filter(|members| members.len() > 1).map(|members| untangle(edges, members)).collect()
}

/// Keeps the dearest edges first, so one that would close a loop is the cheapest on it. Of equals, it keeps what
/// leads to a node that is used more than it uses.
fn untangle(edges: &Edges, mut members: Vec<usize>) -> Cycle {
    let is_member = |node: &usize| members.binary_search(node).is_ok();
    let mut inside: Vec<_> =
        edges.iter().filter(|((from, to), _)| from != to && is_member(from) && is_member(to)).collect();
    let mut demand = BTreeMap::<usize, isize>::new();
    for ((from, to), weight) in &inside {
        *demand.entry(*from).or_default() -= weight.imports().cast_signed();
        *demand.entry(*to).or_default() += weight.imports().cast_signed();
    }
    inside.sort_by_key(|((from, to), weight)| Reverse((**weight, demand[to] - demand[from])));
    let (mut kept, mut cuts) = (Digraph::default(), Vec::new());
    for (&(from, to), &weight) in inside {
        match kept.way(to, from) {
            Some(way_back) => cuts.push(Cut { from, to, weight, way_back }),
            None => _ = kept.0.insert((from, to)),
        }
    }
    cuts.reverse();
    members.sort_by_cached_key(|member| Reverse(kept.reach(*member).len()));
    Cycle { members, cuts }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn edges(list: &[(usize, usize, usize)]) -> Edges {
        list.iter().map(|&(from, to, allowed)| ((from, to), Weight { allowed, forbidden: 0 })).collect()
    }

    fn cuts(edges: &Edges) -> Vec<(usize, usize)> {
        find(edges).iter().flat_map(|cycle| &cycle.cuts).map(|cut| (cut.from, cut.to)).collect()
    }

    #[test]
    fn a_ring_is_cut_at_its_thinnest_edge_unless_a_rule_forbids_another() {
        let mut ring = edges(&[(0, 1, 9), (1, 2, 2), (2, 0, 5), (2, 3, 1)]);
        let [cycle] = &find(&ring)[..] else { panic!("not one cycle") };
        assert_eq!((&cycle.members, &cycle.cuts[0].way_back), (&vec![2, 0, 1], &vec![2, 0, 1]));
        assert_eq!(cuts(&ring), [(1, 2)]);
        ring.insert((2, 0), Weight { allowed: 0, forbidden: 5 });
        assert_eq!(cuts(&ring), [(2, 0)]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn the_cuts_end_every_loop_and_each_is_the_cheapest_on_one(
            list in prop::collection::vec((0..7usize, 0..7usize, 1..6usize), 0..25),
        ) {
            let all = edges(&list);
            let (cut, mut rest) = (cuts(&all), all.clone());
            rest.retain(|pair, _| !cut.contains(pair));
            prop_assert!(find(&rest).is_empty());
            for cut in find(&all).iter().flat_map(|cycle| &cycle.cuts) {
                prop_assert_eq!((cut.way_back.first(), cut.way_back.last()), (Some(&cut.to), Some(&cut.from)));
                prop_assert!(cut.way_back.windows(2).all(|step| rest[&(step[0], step[1])] >= cut.weight));
            }
        }
    }
}
