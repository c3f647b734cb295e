//! A graph as a bit matrix.

use crate::bits;
use crate::error::{Result, require};
use crate::simd::Simd;

/// The most vertices that a graph model may have.
pub const MAX_VERTICES: usize = 2048;

/// Reading all words of a row up to this long is faster than choosing among them.
const SHORT_ROW: usize = 4;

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
    /// For each row, which of its words are not zero. With it, the cost of a step in a large sparse
    /// graph follows the degrees. It is kept only for rows longer than [`SHORT_ROW`].
    occupied: Vec<u32>,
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
    ///
    /// # Panics
    /// If there are more than 2,048 vertices.
    pub fn empty(vertices: usize) -> Self {
        assert!(vertices <= MAX_VERTICES, "a graph may have up to {MAX_VERTICES} vertices");
        let row_words = vertices.div_ceil(64);
        let occupied = vec![0; if row_words > SHORT_ROW { vertices } else { 0 }];
        Self {
            vertices,
            row_words,
            rows: vec![0; vertices * row_words],
            occupied,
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

    /// Replaces all rows, which must be short, by those of another simple graph.
    #[inline(always)]
    pub(crate) fn set_rows(&mut self, rows: &[u64]) {
        assert!(self.row_words <= SHORT_ROW);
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
        if self.row_words > SHORT_ROW {
            for (end, word) in [(i, j / 64), (j, i / 64)] {
                let is_occupied = self.rows[end * self.row_words + word] != 0;
                self.occupied[end] = self.occupied[end] & !(1 << word) | u32::from(is_occupied) << word;
            }
        }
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
        self.for_shared_words::<WORDS>(
            i,
            j,
            #[inline(always)]
            |_, word| count += word.count_ones() as usize,
        );
        count
    }

    /// Visits the words of the vertices joined to both `i` and `j`, with their places. It may pass
    /// over words that are zero.
    #[inline(always)]
    pub(crate) fn for_shared_words<const WORDS: usize>(
        &self,
        i: usize,
        j: usize,
        mut visit: impl FnMut(usize, u64),
    ) {
        let [ours, theirs] = [self.row_of_width::<WORDS>(i), self.row_of_width::<WORDS>(j)];
        if self.has_long_rows::<WORDS>() {
            let both = self.occupied[i] & self.occupied[j];
            // In a dense graph the plain loop is faster, since it is vectorised.
            if 2 * both.count_ones() as usize <= self.row_words {
                for index in bits::ones(both.into()) {
                    visit(index, ours[index] & theirs[index]);
                }
                return;
            }
        }
        for (index, (ours, theirs)) in ours.iter().zip(theirs).enumerate() {
            visit(index, ours & theirs);
        }
    }

    #[inline(always)]
    fn has_long_rows<const WORDS: usize>(&self) -> bool {
        WORDS == 0 && self.row_words > SHORT_ROW
    }

    /// [`Self::has`], without a load from a word of a long row that is known to be zero.
    #[inline(always)]
    pub(crate) fn has_of_width<const WORDS: usize>(&self, i: usize, j: usize) -> bool {
        if !self.has_long_rows::<WORDS>() {
            return self.row_of_width::<WORDS>(i)[j / 64] >> (j % 64) & 1 == 1;
        }
        let is_occupied = self.occupied[i] >> (j / 64) & 1 == 1;
        let place = std::hint::select_unpredictable(is_occupied, i * self.row_words + j / 64, 0);
        is_occupied & (self.rows[place] >> (j % 64) & 1 == 1)
    }

    /// The neighbour of `i` that has `rank` neighbours before it.
    #[inline(always)]
    pub(crate) fn nth_neighbour<const WORDS: usize>(&self, simd: Simd, i: usize, rank: u32) -> usize {
        let row = self.row_of_width::<WORDS>(i);
        let mut index = 0;
        let mut before = 0;
        if self.has_long_rows::<WORDS>() {
            for occupied in bits::ones(self.occupied[i].into()) {
                index = occupied;
                if before + row[index].count_ones() > rank {
                    break;
                }
                before += row[index].count_ones();
            }
        } else {
            let mut seen = 0;
            for word in &row[..row.len() - 1] {
                seen += word.count_ones();
                index += usize::from(seen <= rank);
                before = if seen <= rank { seen } else { before };
            }
        }
        64 * index + simd.select(row[index], rank - before)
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
