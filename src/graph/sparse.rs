//! A graph as lists of neighbours, whose memory follows its edges.

use super::{Dyads, Graph, MAX_PAIRS, MAX_SITES, NetworkKind};
use crate::error::{Result, invalid, require};

/// A tail and a head. Unless the graph is directed, the tail is the lower vertex.
pub(crate) type Pair = [u32; 2];

/// The most vertices of a network.
pub(crate) const MAX_SPARSE_VERTICES: usize = MAX_SITES;
/// The most edges of one that has too many vertices for a [`Graph`].
pub(crate) const MAX_EDGES: usize = MAX_PAIRS;

/// A graph on up to 2²⁰ vertices, without loops or repeated edges.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SparseGraph {
    dyads: Dyads,
    /// Where each [row](Dyads::rows) begins among the neighbours, and where the last one ends.
    offsets: Vec<u32>,
    /// Each row ascends.
    neighbours: Vec<u32>,
}

impl SparseGraph {
    /// The graph with these edges, each given once.
    pub fn new(
        kind: NetworkKind,
        vertices: usize,
        edges: impl IntoIterator<Item = (usize, usize)>,
    ) -> Result<Self> {
        Self::check_size(vertices)?;
        let narrow = |vertex| u32::try_from(vertex).unwrap_or(u32::MAX);
        let edges: Vec<_> = edges.into_iter().map(|(i, j)| [narrow(i), narrow(j)]).collect();
        require!(edges.len() <= MAX_EDGES, "a graph may have up to {MAX_EDGES} edges, not {}", edges.len());
        Self::of_pairs(Dyads { kind, vertices }, &edges).ok_or_else(|| {
            invalid!("an edge is repeated, or is no pair of this {kind} graph on {vertices} vertices")
        })
    }

    pub(crate) fn check_size(vertices: usize) -> Result<()> {
        require!(
            (2..=MAX_SPARSE_VERTICES).contains(&vertices),
            "a graph needs from 2 to {MAX_SPARSE_VERTICES} vertices, and this one has {vertices}"
        );
        Ok(())
    }

    pub(crate) fn empty(dyads: Dyads) -> Self {
        Self { dyads, offsets: vec![0; dyads.rows() + 1], neighbours: Vec::new() }
    }

    /// There is none if an edge is repeated, or is no pair. An undirected one may come either way round.
    pub(crate) fn of_pairs(dyads: Dyads, edges: &[Pair]) -> Option<Self> {
        if !edges.iter().all(|&pair| dyads.contains(pair)) {
            return None;
        }
        let ends = || edges.iter().flat_map(|&pair| dyads.ends_of(pair));
        let mut offsets = vec![0; dyads.rows() + 1];
        ends().for_each(|(row, _)| offsets[row + 1] += 1);
        (0..dyads.rows()).for_each(|row| offsets[row + 1] += offsets[row]);
        let mut filled = offsets.clone();
        let mut neighbours = vec![0; 2 * edges.len()];
        ends().for_each(|(row, neighbour)| {
            neighbours[filled[row] as usize] = neighbour;
            filled[row] += 1;
        });
        let graph = Self::of_rows(dyads, offsets, &neighbours);
        (0..dyads.rows()).all(|row| graph.row(row).is_sorted_by(|a, b| a < b)).then_some(graph)
    }

    /// From rows in any order, which must be those of a graph.
    pub(crate) fn of_rows(dyads: Dyads, offsets: Vec<u32>, unsorted: &[u32]) -> Self {
        // Each edge has its two ends in two rows, so writing each at its other end sorts them all.
        let mut filled = offsets.clone();
        let mut neighbours = vec![0; offsets[dyads.rows()] as usize];
        for (row, range) in offsets.windows(2).enumerate() {
            let (vertex, first_row) =
                if row < dyads.vertices { (row, dyads.in_row(0)) } else { (row - dyads.vertices, 0) };
            for &neighbour in &unsorted[range[0] as usize..range[1] as usize] {
                let place = &mut filled[first_row + neighbour as usize];
                neighbours[*place as usize] = vertex as u32;
                *place += 1;
            }
        }
        Self { dyads, offsets, neighbours }
    }

    /// Its kind.
    pub fn kind(&self) -> NetworkKind {
        self.dyads.kind
    }

    /// The number of vertices.
    pub fn vertices(&self) -> usize {
        self.dyads.vertices
    }

    /// The number of edges.
    pub fn edge_count(&self) -> usize {
        self.neighbours.len() / 2
    }

    /// Whether there is an edge from `i` to `j`.
    #[inline]
    pub fn has(&self, i: usize, j: usize) -> bool {
        self.row(i).binary_search(&(j as u32)).is_ok()
    }

    /// The edges as (tail, head), in order. Unless the graph is directed, the tail is the lower vertex.
    pub fn edges(&self) -> impl Iterator<Item = (usize, usize)> {
        self.pairs().map(|[i, j]| (i as usize, j as usize))
    }

    /// The same in 32 bits.
    pub(crate) fn pairs(&self) -> impl Iterator<Item = Pair> {
        let is_directed = self.kind().is_directed();
        (0..self.vertices() as u32).flat_map(move |i| {
            self.row(i as usize).iter().filter(move |&&j| i < j || is_directed).map(move |&j| [i, j])
        })
    }

    pub(crate) fn dyads(&self) -> Dyads {
        self.dyads
    }

    #[inline]
    pub(crate) fn row(&self, row: usize) -> &[u32] {
        &self.neighbours[self.offsets[row] as usize..self.offsets[row + 1] as usize]
    }

    /// Where each row begins, and where the last one ends.
    pub(crate) fn offsets(&self) -> &[u32] {
        &self.offsets
    }

    /// All rows, end to end.
    pub(crate) fn rows(&self) -> &[u32] {
        &self.neighbours
    }

    /// The same graph as a matrix, unless it has too many vertices for that.
    pub fn to_matrix(&self) -> Option<Graph> {
        self.dyads.fit_a_matrix().then(|| Graph::of_kind(self.kind(), self.vertices(), self.edges()))
    }
}

impl From<&Graph> for SparseGraph {
    fn from(graph: &Graph) -> Self {
        let mut sparse = Self::empty(graph.dyads());
        for row in 0..graph.row_count() {
            sparse.neighbours.extend(graph.neighbours(row).map(|vertex| vertex as u32));
            sparse.offsets[row + 1] = sparse.neighbours.len() as u32;
        }
        sparse
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_hold_the_same_graph_as_a_matrix_and_refuse_what_is_no_graph() {
        for kind in [NetworkKind::Undirected, NetworkKind::Directed, NetworkKind::Bipartite(4)] {
            let dyads = Dyads { kind, vertices: 11 };
            let matrix = Graph::from_pairs(dyads, |i, j| (i * i + 2 * j) % 3 == 0);
            let mut edges: Vec<_> = matrix.edges().collect();
            edges.reverse();
            let lists = SparseGraph::new(kind, 11, edges.clone()).unwrap();
            assert!(lists == SparseGraph::from(&matrix) && lists.edges().eq(matrix.edges()), "{kind}");
            for fault in [edges[0], (5, 5), (0, 11)] {
                assert!(SparseGraph::new(kind, 11, edges.iter().copied().chain([fault])).is_err());
            }
        }
    }
}
