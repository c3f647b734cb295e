//! A graph as a bit matrix.

use crate::bits;
use crate::error::{Result, require};
use serde::{Deserialize, Serialize};

/// The most vertices that a graph model may have.
pub const MAX_VERTICES: usize = 2048;

/// The number of pairs of vertices.
pub fn dyads(vertices: usize) -> usize {
    vertices * vertices.saturating_sub(1) / 2
}

/// A simple undirected graph on the vertices `0..vertices`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "StoredGraph", into = "StoredGraph")]
pub struct Graph {
    vertices: usize,
    row_words: usize,
    rows: Vec<u64>,
}

impl Graph {
    pub(crate) fn check_size(vertices: usize) -> Result<()> {
        require!(
            (2..=MAX_VERTICES).contains(&vertices),
            "a graph needs from 2 to {MAX_VERTICES} vertices, and this one has {vertices}"
        );
        Ok(())
    }

    /// The graph without edges.
    pub fn empty(vertices: usize) -> Self {
        let row_words = vertices.div_ceil(64);
        Self { vertices, row_words, rows: vec![0; vertices * row_words] }
    }

    /// The graph with every edge.
    pub fn complete(vertices: usize) -> Self {
        Self::from_edges(vertices, (0..vertices).flat_map(|i| (0..i).map(move |j| (i, j))))
    }

    /// The graph with these edges, each given in either or both directions.
    ///
    /// # Panics
    /// If an edge is a loop or has an end that is no vertex.
    pub fn from_edges(vertices: usize, edges: impl IntoIterator<Item = (usize, usize)>) -> Self {
        let mut graph = Self::empty(vertices);
        for (i, j) in edges {
            assert!(i != j && i.max(j) < vertices, "({i}, {j}) is no pair of {vertices} vertices");
            if !graph.has(i, j) {
                graph.toggle(i, j);
            }
        }
        graph
    }

    /// The graph whose rows are packed in 32-bit words, each row starting a new word.
    pub(crate) fn from_packed_rows(vertices: usize, packed: &[u32]) -> Self {
        let join = |pair: &[u32]| pair.iter().rev().fold(0, |word, &half| word << 32 | u64::from(half));
        let mut graph = Self::empty(vertices);
        for (row, halves) in graph.rows.chunks_mut(graph.row_words).zip(packed.chunks(vertices.div_ceil(32)))
        {
            row.iter_mut().zip(halves.chunks(2)).for_each(|(word, pair)| *word = join(pair));
        }
        graph
    }

    /// The inverse of [`Self::from_packed_rows`].
    pub(crate) fn pack_rows(&self, packed: &mut [u32]) {
        for (i, row) in packed.chunks_mut(self.vertices.div_ceil(32)).enumerate() {
            for (index, half) in row.iter_mut().enumerate() {
                *half = (self.row(i)[index / 2] >> (index % 2 * 32)) as u32;
            }
        }
    }

    /// The number of vertices.
    #[inline(always)]
    pub fn vertices(&self) -> usize {
        self.vertices
    }

    /// The neighbours of `i`, as bits.
    #[inline(always)]
    pub(crate) fn row(&self, i: usize) -> &[u64] {
        &self.rows[i * self.row_words..][..self.row_words]
    }

    /// All rows, end to end.
    #[inline(always)]
    pub(crate) fn rows(&self) -> &[u64] {
        &self.rows
    }

    #[inline(always)]
    pub(crate) fn rows_mut(&mut self) -> &mut [u64] {
        &mut self.rows
    }

    /// Whether `i` and `j` are joined.
    #[inline(always)]
    pub fn has(&self, i: usize, j: usize) -> bool {
        self.row(i)[j / 64] >> (j % 64) & 1 == 1
    }

    /// Adds the edge if it is absent, and removes it if it is present.
    #[inline(always)]
    pub fn toggle(&mut self, i: usize, j: usize) {
        self.rows[i * self.row_words + j / 64] ^= 1 << (j % 64);
        self.rows[j * self.row_words + i / 64] ^= 1 << (i % 64);
    }

    /// The number of neighbours of `i`.
    #[inline(always)]
    pub fn degree(&self, i: usize) -> usize {
        self.row(i).iter().map(|word| word.count_ones() as usize).sum()
    }

    /// The number of vertices joined to both `i` and `j`.
    #[inline(always)]
    pub fn shared_partners(&self, i: usize, j: usize) -> usize {
        self.row(i).iter().zip(self.row(j)).map(|(a, b)| (a & b).count_ones() as usize).sum()
    }

    /// The neighbours of `i`, in order.
    #[inline(always)]
    pub fn neighbours(&self, i: usize) -> impl Iterator<Item = usize> {
        let words = self.row(i).iter().enumerate();
        words.flat_map(|(index, &word)| bits::ones(word).map(move |bit| 64 * index + bit))
    }

    /// The edges as (i, j) with i < j, in order.
    pub fn edges(&self) -> impl Iterator<Item = (usize, usize)> {
        (0..self.vertices).flat_map(|i| self.neighbours(i).filter(move |&j| i < j).map(move |j| (i, j)))
    }

    /// Visits each edge once. Unlike [`Self::edges`], this compiles to a tight loop.
    #[inline(always)]
    pub(crate) fn for_each_edge(&self, mut visit: impl FnMut(usize, usize)) {
        for i in 0..self.vertices {
            for (index, &word) in self.row(i)[..=i / 64].iter().enumerate() {
                let earlier = if index == i / 64 { word & ((1 << (i % 64)) - 1) } else { word };
                for bit in bits::ones(earlier) {
                    visit(i, 64 * index + bit);
                }
            }
        }
    }

    /// The number of edges.
    pub fn edge_count(&self) -> usize {
        self.rows.iter().map(|word| word.count_ones() as usize).sum::<usize>() / 2
    }

    /// The number of pairs that are joined in just one of the two graphs.
    pub fn distance(&self, other: &Self) -> usize {
        self.rows.iter().zip(&other.rows).map(|(a, b)| (a ^ b).count_ones() as usize).sum::<usize>() / 2
    }
}

#[derive(Serialize, Deserialize)]
struct StoredGraph {
    vertices: usize,
    edges: Vec<(usize, usize)>,
}

impl From<Graph> for StoredGraph {
    fn from(graph: Graph) -> Self {
        Self { vertices: graph.vertices, edges: graph.edges().collect() }
    }
}

impl TryFrom<StoredGraph> for Graph {
    type Error = crate::Error;

    fn try_from(StoredGraph { vertices, edges }: StoredGraph) -> Result<Self> {
        Self::check_size(vertices)?;
        require!(edges.iter().all(|&(i, j)| i < j && j < vertices), "an edge is no pair of vertices");
        Ok(Self::from_edges(vertices, edges))
    }
}
