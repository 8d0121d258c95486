//! Cycles between slices. What the files mention gives the edges that may be there, and an edge is only read in full
//! once it would close a cycle.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use super::answer::{Asker, Thing};
use super::rule::Test;
use crate::source::compiled::{Truth, Ty, Use};
use crate::source::index::{FileId, mention};
use crate::workspace::path;

/// An edge that none of these many files proves is taken not to be there.
const MOST_READ: usize = 12;

/// The slice of a package.
pub type Slicer<'a> = Box<dyn Fn(&str) -> Option<String> + Send + Sync + 'a>;

/// For each edge that has been read, a file that proves it.
type Proofs = HashMap<(usize, usize), Option<FileId>>;

pub struct Cycles<'a> {
    asker: Asker<'a>,
    slicer: Slicer<'a>,
    ignored: Option<&'a Test>,
    graph: OnceLock<Graph>,
    proofs: Mutex<Proofs>,
}

#[derive(Default)]
struct Graph {
    slices: Vec<String>,
    /// For each slice, the files that mention each other one.
    edges: Vec<BTreeMap<usize, Vec<FileId>>>,
}

impl<'a> Cycles<'a> {
    pub fn new(asker: Asker<'a>, slicer: Slicer<'a>, ignored: Option<&'a Test>) -> Self {
        Self { asker, slicer, ignored, graph: OnceLock::new(), proofs: Mutex::default() }
    }

    /// The slices that a use surely leads from and to.
    pub fn edge(&self, origin: &Ty, found: &Use) -> Option<(String, String)> {
        if origin.package() == found.target.package() || found.target.file().is_none() {
            return None;
        }
        let (asker, from, to) = (self.asker, (self.slicer)(origin.package())?, (self.slicer)(found.target.package())?);
        let counts = || {
            [origin, &found.target].iter().all(|ty| asker.is_imported(ty) == Truth::Yes)
                && self.ignored.is_none_or(|ignored| asker.ask(ignored, Thing::Use(origin, found)) == Truth::No)
        };
        (from != to && found.since <= asker.body.release && counts()).then_some((from, to))
    }

    /// The way back from `to` to `from`: each slice after the first, with a file that leads to it.
    pub fn way_back(&self, from: &str, to: &str) -> Option<Vec<(String, FileId)>> {
        let graph = self.graph();
        let (goal, start) = (graph.find(from)?, graph.find(to)?);
        loop {
            let way = self.shortest(start, goal)?;
            let proofs: Option<Vec<_>> = way
                .windows(2)
                .map(|pair| Some((graph.slices[pair[1]].clone(), self.proof(pair[0], pair[1])?)))
                .collect();
            if proofs.is_some() {
                return proofs;
            }
        }
    }

    pub fn is_in_cycle(&self, from: &str, to: &str) -> bool {
        let has_edge = self.graph().find(from).zip(self.graph().find(to)).and_then(|(from, to)| self.proof(from, to));
        has_edge.is_some() && self.way_back(from, to).is_some()
    }

    fn proofs(&self) -> MutexGuard<'_, Proofs> {
        self.proofs.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn shortest(&self, start: usize, goal: usize) -> Option<Vec<usize>> {
        let (edges, mut open) = (&self.graph().edges, VecDeque::from([start]));
        let mut came_from = vec![None; edges.len()];
        while let Some(at) = open.pop_front() {
            for next in
                edges[at].keys().filter(|next| **next != start && self.proofs().get(&(at, **next)) != Some(&None))
            {
                if came_from[*next].is_none() {
                    came_from[*next] = Some(at);
                    open.push_back(*next);
                }
            }
        }
        came_from[goal]?;
        Some(std::iter::successors(Some(goal), |at| came_from[*at]).collect::<Vec<_>>().into_iter().rev().collect())
    }

    fn proof(&self, from: usize, to: usize) -> Option<FileId> {
        let known = self.proofs().get(&(from, to)).copied();
        known.unwrap_or_else(|| {
            let (graph, world) = (self.graph(), self.asker.world);
            let proves = |file: &&FileId| {
                let compiled = world.compile(**file);
                let mut edges = compiled
                    .classes
                    .iter()
                    .flat_map(|class| class.uses.iter().filter_map(|it| self.edge(&class.ty, it)));
                !compiled.is_broken && edges.any(|(_, target)| target == graph.slices[to])
            };
            let proof = graph.edges[from].get(&to).into_iter().flatten().take(MOST_READ).find(proves).copied();
            self.proofs().insert((from, to), proof);
            proof
        })
    }

    fn graph(&self) -> &Graph {
        self.graph.get_or_init(|| {
            let (index, folders) = (self.asker.world.index, &self.asker.body.scope.folders);
            let sliced: Vec<_> = index
                .packages()
                .filter_map(|(package, files)| Some(((self.slicer)(package)?, mention(package), files)))
                .collect();
            let mut graph =
                Graph { slices: sliced.iter().map(|(slice, ..)| slice.clone()).collect(), edges: Vec::new() };
            graph.slices.sort_unstable();
            graph.slices.dedup();
            let mut by_mention: Vec<(u32, usize)> =
                sliced.iter().filter_map(|(slice, mention, _)| Some((*mention, graph.find(slice)?))).collect();
            by_mention.sort_unstable();
            let slice_of =
                |mention: &u32| Some(by_mention[by_mention.binary_search_by_key(mention, |it| it.0).ok()?].1);
            graph.edges.resize(graph.slices.len(), BTreeMap::new());
            for (_, package, files) in &sliced {
                let Some(from) = slice_of(package) else { continue };
                for file in files
                    .iter()
                    .filter(|file| folders.iter().any(|it| path::is_within(&index.files()[**file].path, it)))
                {
                    for to in index.files()[*file].mentions().iter().filter_map(slice_of).filter(|to| *to != from) {
                        graph.edges[from].entry(to).or_default().push(*file);
                    }
                }
            }
            // Packages come in any order, and the answer should not vary.
            graph.edges.iter_mut().flat_map(BTreeMap::values_mut).for_each(|files| files.sort_unstable());
            graph
        })
    }
}

impl Graph {
    fn find(&self, slice: &str) -> Option<usize> {
        self.slices.binary_search_by(|known| known.as_str().cmp(slice)).ok()
    }
}
