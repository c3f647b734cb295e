//! A graph that answers a chain's questions quickly.

use crate::bits;
use crate::graph::Graph;
use crate::model::weights::ChangeTables;
use crate::simd::Simd;
use std::borrow::Borrow;

/// A graph and its degrees. `WORDS` is the length of a row, so that loops over rows unroll; or 0,
/// for rows of any length.
pub struct Walker<const WORDS: usize> {
    graph: Graph,
    degrees: Vec<u32>,
    pub edges: u32,
}

/// Calls a function with the specialisation for a number of vertices.
macro_rules! with_row_words {
    ($vertices:expr, $($function:ident)::+($($argument:expr),*)) => {
        match $vertices.div_ceil(64) {
            1 => $($function)::+::<1>($($argument),*),
            2 => $($function)::+::<2>($($argument),*),
            3 => $($function)::+::<3>($($argument),*),
            4 => $($function)::+::<4>($($argument),*),
            _ => $($function)::+::<0>($($argument),*),
        }
    };
}
pub(super) use with_row_words;

impl<const WORDS: usize> Borrow<Graph> for Walker<WORDS> {
    fn borrow(&self) -> &Graph {
        &self.graph
    }
}

impl<const WORDS: usize> Walker<WORDS> {
    #[inline(always)]
    pub fn new(graph: Graph) -> Self {
        let degrees: Vec<_> = (0..graph.vertices()).map(|i| graph.degree(i) as u32).collect();
        Self { edges: degrees.iter().sum::<u32>() / 2, degrees, graph }
    }

    #[inline(always)]
    fn row_words(&self) -> usize {
        if WORDS == 0 { self.graph.vertices().div_ceil(64) } else { WORDS }
    }

    #[inline(always)]
    fn row(&self, i: usize) -> &[u64] {
        // A narrow index cannot overflow, which spares one of the two bounds checks.
        let first = usize::from(i as u16) * self.row_words();
        &self.graph.rows()[first..first + self.row_words()]
    }

    #[inline(always)]
    pub fn has(&self, i: usize, j: usize) -> bool {
        self.row(i)[j / 64] >> (j % 64) & 1 == 1
    }

    #[inline(always)]
    pub fn shared_partners(&self, i: usize, j: usize) -> usize {
        let mut count = 0;
        for (a, b) in self.row(i).iter().zip(self.row(j)) {
            count += (a & b).count_ones() as usize;
        }
        count
    }

    /// The twin of [`ChangeTables::log_odds`].
    #[inline(always)]
    pub fn log_odds(&self, weights: &ChangeTables, i: usize, j: usize, present: bool) -> i64 {
        let partners = self.shared_partners(i, j);
        let has_sides = !weights.by_side_partners.is_empty() && partners > 0;
        self.own_log_odds(weights, i, j, present, partners)
            + if has_sides { self.side_log_odds(weights, i, j, present) } else { 0 }
    }

    /// The part of the log_odds that the pair itself decides.
    #[inline(always)]
    pub fn own_log_odds(
        &self,
        weights: &ChangeTables,
        i: usize,
        j: usize,
        present: bool,
        partners: usize,
    ) -> i64 {
        let own = usize::from(present);
        let mut log_odds = weights.by_partners[partners];
        if !weights.by_vertex.is_empty() {
            log_odds += weights.by_vertex[i] + weights.by_vertex[j];
        }
        if !weights.by_degree.is_empty() {
            log_odds += weights.by_degree[self.degrees[i] as usize - own]
                + weights.by_degree[self.degrees[j] as usize - own];
        }
        for (classes, weight) in &weights.by_class {
            log_odds += weight * i64::from(classes[i] == classes[j]);
        }
        log_odds
    }

    /// The part of the log_odds that comes from the edges to shared partners.
    #[inline(always)]
    pub fn side_log_odds(&self, weights: &ChangeTables, i: usize, j: usize, present: bool) -> i64 {
        let own = usize::from(present);
        let mut log_odds = 0;
        for (index, (a, b)) in self.row(i).iter().zip(self.row(j)).enumerate() {
            for bit in bits::ones(a & b) {
                let k = 64 * index + bit;
                log_odds += weights.by_side_partners[self.shared_partners(i, k) - own];
                log_odds += weights.by_side_partners[self.shared_partners(j, k) - own];
            }
        }
        log_odds
    }

    /// Toggles an edge if `accepted`, without a branch. Returns the change in the number of edges.
    #[inline(always)]
    pub fn toggle_if(&mut self, accepted: bool, i: usize, j: usize, present: bool) -> i32 {
        let row_words = self.row_words();
        let change = i32::from(accepted) * (1 - 2 * i32::from(present));
        for (end, other) in [(i, j), (j, i)] {
            self.graph.rows_mut()[end * row_words + other / 64] ^= u64::from(accepted) << (other % 64);
            self.degrees[end] = self.degrees[end].wrapping_add_signed(change);
        }
        self.edges = self.edges.wrapping_add_signed(change);
        change
    }

    /// The neighbour of `i` that has `rank` neighbours before it.
    #[inline(always)]
    pub fn neighbour(&self, simd: Simd, i: usize, rank: u32) -> usize {
        let row = self.row(i);
        let mut index = 0;
        let mut before = 0;
        let mut seen = 0;
        for word in &row[..row.len() - 1] {
            seen += word.count_ones();
            index += usize::from(seen <= rank);
            before = if seen <= rank { seen } else { before };
        }
        64 * index + simd.select(row[index], rank - before)
    }
}
