//! What the tie/no-tie kernel needs of a graph, and the form that has it for any degrees.

use super::degree_index::DegreeIndex;
use crate::graph::Graph;
use crate::model::ergm::change_tables::ChangeTables;
use crate::simd::Simd;

pub trait Adjacency {
    fn new(simd: Simd, graph: Graph) -> Self;

    fn with_graph<T>(&self, read: impl FnOnce(&Graph) -> T) -> T;

    fn edge_count(&self) -> u32;

    /// The edge that has this end, when the ends are numbered row by row.
    fn nth_end(&self, simd: Simd, end: u32) -> (usize, usize);

    /// As [`ChangeTables::log_odds_but_sides`].
    fn own_log_odds(&self, simd: Simd, tables: &ChangeTables, pair: (usize, usize)) -> (bool, usize, i64);

    /// As [`ChangeTables::side_log_odds`].
    fn side_log_odds(&self, simd: Simd, tables: &ChangeTables, pair: (usize, usize), is_present: bool)
    -> i64;

    /// Toggles a pair, and tells whether this form may now lack the room for another edge.
    fn toggle(&mut self, simd: Simd, pair: (usize, usize), is_present: bool) -> bool;
}

/// A bit matrix whose rows have `WORDS` words, or any number if that is 0.
pub struct DenseGraph<const WORDS: usize> {
    pub graph: Graph,
    index: DegreeIndex,
}

impl<const WORDS: usize> Adjacency for DenseGraph<WORDS> {
    fn new(_simd: Simd, graph: Graph) -> Self {
        Self { index: DegreeIndex::new(&graph), graph }
    }

    #[inline(always)]
    fn with_graph<T>(&self, read: impl FnOnce(&Graph) -> T) -> T {
        read(&self.graph)
    }

    #[inline(always)]
    fn edge_count(&self) -> u32 {
        self.graph.edge_count() as u32
    }

    #[inline(always)]
    fn nth_end(&self, simd: Simd, end: u32) -> (usize, usize) {
        let (i, rank) = self.index.find(simd, end);
        self.graph.edge_of_end(i, self.graph.nth_neighbour::<WORDS>(simd, i, rank))
    }

    #[inline(always)]
    fn own_log_odds(&self, _simd: Simd, tables: &ChangeTables, (i, j): (usize, usize)) -> (bool, usize, i64) {
        tables.log_odds_but_sides::<WORDS>(&self.graph, i, j)
    }

    #[inline(always)]
    fn side_log_odds(
        &self,
        _simd: Simd,
        tables: &ChangeTables,
        (i, j): (usize, usize),
        is_present: bool,
    ) -> i64 {
        tables.side_log_odds::<WORDS>(&self.graph, i, j, is_present)
    }

    #[inline(always)]
    fn toggle(&mut self, _simd: Simd, (i, j): (usize, usize), is_present: bool) -> bool {
        self.graph.toggle(i, j);
        self.index.add([i, self.graph.in_row(j)], 1 - 2 * i32::from(is_present));
        false
    }
}
