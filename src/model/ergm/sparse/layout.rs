//! The packed state of a sparse chain. Its first word counts the edges that follow.

use super::switches::{Ends, WINDOW};
use crate::graph::{Dyads, Pair, SparseGraph};

/// The first word for a graph that the chain cannot hold.
pub const UNFIT: u32 = u32::MAX;

pub enum Layout {
    /// Under fixed degrees: the neighbours of each row, at fixed offsets.
    Rows(Ends),
    /// Otherwise the edges that are not held, and zeros up to the room that there is for those.
    Edges { held: Vec<Pair>, room: usize },
}

impl Layout {
    pub fn words(&self) -> usize {
        1 + match self {
            Self::Rows(ends) => ends.offsets[ends.offsets.len() - 1] as usize + WINDOW,
            Self::Edges { room, .. } => 2 * room,
        }
    }

    /// The words of a state that are not its empty room.
    pub fn used_words(&self, copy: &[u32]) -> usize {
        match self {
            Self::Rows(_) => self.words(),
            Self::Edges { .. } => self.words().min(1 + 2 * copy[0] as usize),
        }
    }

    pub fn unfit(&self) -> Vec<u32> {
        let mut copy = vec![0; self.words()];
        copy[0] = UNFIT;
        copy
    }

    /// The graph must keep the model's restrictions.
    pub fn pack(&self, graph: &SparseGraph) -> Vec<u32> {
        match self {
            Self::Rows(_) => [&[graph.edge_count() as u32], graph.rows(), &[0; WINDOW]].concat(),
            Self::Edges { held, .. } => {
                self.pack_free(graph.pairs().filter(|pair| held.binary_search(pair).is_err()))
            }
        }
    }

    /// A list of edges, which keeps their order.
    pub fn pack_free(&self, edges: impl IntoIterator<Item = Pair>) -> Vec<u32> {
        let mut copy: Vec<_> = [0].into_iter().chain(edges.into_iter().flatten()).collect();
        if copy.len() > self.words() {
            return self.unfit();
        }
        copy[0] = (copy.len() / 2) as u32;
        copy.resize(self.words(), 0);
        copy
    }

    /// All edges of a state, held ones too.
    pub fn edges(&self, copy: &[u32]) -> Vec<Pair> {
        match self {
            Self::Rows(ends) => ends.edges(&copy[1..]).collect(),
            Self::Edges { held, .. } => [held, &copy[1..].as_chunks().0[..copy[0] as usize]].concat(),
        }
    }

    /// The graph of a state, which may lack its empty room.
    pub fn graph(&self, dyads: Dyads, copy: &[u32]) -> SparseGraph {
        match self {
            Self::Rows(ends) => SparseGraph::of_rows(dyads, ends.offsets.clone(), &copy[1..]),
            Self::Edges { .. } => {
                SparseGraph::of_pairs(dyads, &self.edges(copy)).expect("a state is a simple graph")
            }
        }
    }

    /// The graph that some words from a file stand for, if they are a state.
    pub fn checked_graph(&self, dyads: Dyads, copy: &[u32]) -> Option<SparseGraph> {
        if copy.len() != self.words() || copy[0] as usize > copy.len() / 2 {
            return None;
        }
        let edges = self.edges(copy);
        let graph = SparseGraph::of_pairs(dyads, &edges)?;
        let is_state = match self {
            Self::Rows(ends) => {
                let mut sorted = copy.to_vec();
                ends.offsets
                    .windows(2)
                    .for_each(|row| sorted[1..][row[0] as usize..row[1] as usize].sort_unstable());
                graph.offsets() == ends.offsets && sorted == self.pack(&graph)
            }
            Self::Edges { .. } => edges.iter().all(|&[i, j]| dyads.pair(i, j) == [i, j]),
        };
        is_state.then_some(graph)
    }
}
