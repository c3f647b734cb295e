//! What change statistics ask of a graph, whatever form it is kept in.

use super::Graph;

/// A view of a graph's rows, numbered as in [`Graph`].
pub trait Neighbours: Copy {
    /// The row of the edges that enter a vertex.
    fn in_row(self, vertex: usize) -> usize;

    /// Whether a row holds a vertex.
    fn has(self, row: usize, vertex: usize) -> bool;

    fn degree(self, row: usize) -> usize;

    /// The number of vertices that two rows share.
    fn overlap(self, first: usize, second: usize) -> usize;

    /// That number. It may give `enough` for any greater one, if that is quicker.
    #[inline(always)]
    fn overlap_up_to(self, first: usize, second: usize, _enough: usize) -> usize {
        self.overlap(first, second)
    }

    /// Visits the vertices that two rows share.
    fn for_shared(self, first: usize, second: usize, visit: impl FnMut(usize));

    /// Visits the vertices of a row.
    #[inline(always)]
    fn for_each_in(self, row: usize, visit: impl FnMut(usize)) {
        self.for_shared(row, row, visit);
    }
}

/// A graph whose rows have `WORDS` words, as in [`Graph::row_of_width`].
#[derive(Clone, Copy)]
pub struct Matrix<'a, const WORDS: usize>(pub &'a Graph);

impl<const WORDS: usize> Neighbours for Matrix<'_, WORDS> {
    #[inline(always)]
    fn in_row(self, vertex: usize) -> usize {
        self.0.in_row(vertex)
    }

    #[inline(always)]
    fn has(self, row: usize, vertex: usize) -> bool {
        self.0.has_of_width::<WORDS>(row, vertex)
    }

    #[inline(always)]
    fn degree(self, row: usize) -> usize {
        self.0.degree(row)
    }

    #[inline(always)]
    fn overlap(self, first: usize, second: usize) -> usize {
        self.0.overlap::<WORDS>(first, second)
    }

    #[inline(always)]
    fn overlap_up_to(self, first: usize, second: usize, enough: usize) -> usize {
        self.0.overlap_up_to::<WORDS>(first, second, enough)
    }

    #[inline(always)]
    fn for_shared(self, first: usize, second: usize, visit: impl FnMut(usize)) {
        self.0.for_shared::<WORDS>(first, second, visit);
    }
}
