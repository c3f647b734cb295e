//! A graph as a bit matrix.

use crate::bits;
use crate::error::{Result, require};

/// The most vertices that a graph model may have.
pub const MAX_VERTICES: usize = 2048;

/// The number of pairs of vertices.
pub fn dyads(vertices: usize) -> usize {
    vertices * vertices.saturating_sub(1) / 2
}

/// A simple undirected graph on the vertices `0..vertices`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Graph {
    vertices: usize,
    row_words: usize,
    rows: Vec<u64>,
    degrees: Vec<u32>,
    edge_count: u32,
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
        Self {
            vertices,
            row_words,
            rows: vec![0; vertices * row_words],
            degrees: vec![0; vertices],
            edge_count: 0,
        }
    }

    /// The graph with every edge.
    pub fn complete(vertices: usize) -> Self {
        Self::from_pairs(vertices, |_, _| true)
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

    /// The graph that joins the pairs for which a symmetric rule holds.
    pub(crate) fn from_pairs(vertices: usize, is_joined: impl Fn(usize, usize) -> bool) -> Self {
        let pairs = (0..vertices).flat_map(|i| (0..i).map(move |j| (i, j)));
        Self::from_edges(vertices, pairs.filter(|&(i, j)| is_joined(i, j)))
    }

    /// The number of vertices.
    #[inline(always)]
    pub fn vertices(&self) -> usize {
        self.vertices
    }

    /// The neighbours of `i`, as bits.
    #[inline(always)]
    pub(crate) fn row(&self, i: usize) -> &[u64] {
        self.row_of_width::<0>(i)
    }

    /// [`Self::row`], for code that is compiled for rows of `WORDS` words, so that its loops unroll.
    /// 0 stands for any width.
    #[inline(always)]
    pub(crate) fn row_of_width<const WORDS: usize>(&self, i: usize) -> &[u64] {
        let width = if WORDS == 0 { self.row_words } else { WORDS };
        // A narrow index cannot overflow, which spares one of the two bounds checks.
        let first = i as u32 as usize * width;
        &self.rows[first..first + width]
    }

    /// Replaces all rows by those of another simple graph.
    #[inline(always)]
    pub(crate) fn set_rows(&mut self, rows: &[u64]) {
        self.rows.copy_from_slice(rows);
        for (degree, row) in self.degrees.iter_mut().zip(rows.chunks(self.row_words)) {
            *degree = row.iter().map(|word| word.count_ones()).sum();
        }
        self.edge_count = self.degrees.iter().sum::<u32>() / 2;
    }

    /// All rows, end to end.
    #[inline(always)]
    pub(crate) fn rows(&self) -> &[u64] {
        &self.rows
    }

    /// Whether `i` and `j` are joined.
    #[inline(always)]
    pub fn has(&self, i: usize, j: usize) -> bool {
        self.rows[i * self.row_words + j / 64] >> (j % 64) & 1 == 1
    }

    /// Adds the edge if it is absent, and removes it if it is present.
    #[inline(always)]
    pub(crate) fn toggle(&mut self, i: usize, j: usize) {
        let change = 1 - 2 * i32::from(self.has(i, j));
        // This comes first, so that a loop or a missing vertex panics before the graph is changed.
        let degrees = self.degrees.get_disjoint_mut([i, j]).expect("an edge joins two vertices of its graph");
        for degree in degrees {
            *degree = degree.wrapping_add_signed(change);
        }
        self.rows[i * self.row_words + j / 64] ^= 1 << (j % 64);
        self.rows[j * self.row_words + i / 64] ^= 1 << (i % 64);
        self.edge_count = self.edge_count.wrapping_add_signed(change);
    }

    /// The number of neighbours of `i`.
    #[inline(always)]
    pub fn degree(&self, i: usize) -> usize {
        self.degrees[i] as usize
    }

    /// The number of vertices joined to both `i` and `j`.
    #[inline(always)]
    pub fn shared_partners(&self, i: usize, j: usize) -> usize {
        self.shared_partners_of_width::<0>(i, j)
    }

    #[inline(always)]
    pub(crate) fn shared_partners_of_width<const WORDS: usize>(&self, i: usize, j: usize) -> usize {
        let mut count = 0;
        for (ours, theirs) in self.row_of_width::<WORDS>(i).iter().zip(self.row_of_width::<WORDS>(j)) {
            count += (ours & theirs).count_ones() as usize;
        }
        count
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
    #[inline(always)]
    pub fn edge_count(&self) -> usize {
        self.edge_count as usize
    }
}
