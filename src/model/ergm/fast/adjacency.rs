//! What kernels that pick among the edges need of a graph, and the form that has it for any number of them.

use super::end_tree::{EndTree, WideNode};
use crate::graph::{Graph, Matrix, Neighbours};
use crate::simd::Simd;
use std::borrow::Cow;

/// A tail and a head.
pub type Pair = (usize, usize);

pub trait Adjacency: 'static {
    /// Whether this form is for graphs with few edges.
    const IS_SPARSE: bool;

    type Rows<'a>: Neighbours
    where
        Self: 'a;

    fn new(simd: Simd, graph: Graph) -> Self;

    fn graph(&self) -> Cow<'_, Graph>;

    fn rows(&self, simd: Simd) -> Self::Rows<'_>;

    fn edge_count(&self) -> u32;

    /// The row that holds an end, when the ends are numbered row by row, and the end's rank in that row.
    fn find_end(&self, simd: Simd, end: u32) -> (usize, u32);

    /// The edge that has such an end.
    fn edge_at(&self, simd: Simd, end: (usize, u32)) -> Pair;

    /// Begins to load a row that a later stage will read.
    #[inline(always)]
    fn prefetch(&self, _simd: Simd, _row: usize) {}

    fn toggle(&mut self, simd: Simd, pair: Pair, is_present: bool);
}

/// A bit matrix whose rows have `WORDS` words, or any number if that is 0.
pub struct DenseGraph<const WORDS: usize> {
    graph: Graph,
    ends: EndTree<WideNode>,
}

impl<const WORDS: usize> Adjacency for DenseGraph<WORDS> {
    const IS_SPARSE: bool = false;

    type Rows<'a> = Matrix<'a, WORDS>;

    fn new(simd: Simd, graph: Graph) -> Self {
        let mut ends = EndTree::new(graph.row_count());
        (0..graph.row_count()).for_each(|row| ends.add(simd, row, graph.degree(row) as i32));
        Self { graph, ends }
    }

    fn graph(&self) -> Cow<'_, Graph> {
        Cow::Borrowed(&self.graph)
    }

    #[inline(always)]
    fn rows(&self, _simd: Simd) -> Self::Rows<'_> {
        Matrix::<WORDS>(&self.graph)
    }

    #[inline(always)]
    fn edge_count(&self) -> u32 {
        self.graph.edge_count() as u32
    }

    #[inline(always)]
    fn find_end(&self, simd: Simd, end: u32) -> (usize, u32) {
        self.ends.find(simd, end)
    }

    #[inline(always)]
    fn edge_at(&self, simd: Simd, (row, rank): (usize, u32)) -> Pair {
        self.graph.edge_of_end(row, self.graph.nth_neighbour::<WORDS>(simd, row, rank))
    }

    #[inline(always)]
    fn toggle(&mut self, simd: Simd, (i, j): Pair, is_present: bool) {
        let change = 1 - 2 * i32::from(is_present);
        self.graph.toggle_of_width::<WORDS>(i, j, is_present);
        self.ends.add(simd, i, change);
        self.ends.add(simd, self.graph.in_row(j), change);
    }
}
