//! A proposed flip, as the tables see it.

use crate::graph::{Matrix, Neighbours};

#[derive(Clone, Copy)]
pub struct Flip<G> {
    pub graph: G,
    /// The tail and the head.
    pub pair: (usize, usize),
    pub is_present: bool,
    /// The paths of two edges from the tail to the head.
    pub partners: usize,
}

impl<G: Neighbours> Flip<G> {
    #[inline(always)]
    pub fn new(graph: G, (i, j): (usize, usize)) -> Self {
        Self { graph, pair: (i, j), is_present: graph.has(i, j), partners: graph.overlap(i, graph.in_row(j)) }
    }
}

/// The log odds of one flip or of several, while they are added up. Several take each table together,
/// so that whether the model has it is asked once.
pub trait FlipSums {
    type Graph: Neighbours;

    fn add(&mut self, part: impl Fn(Flip<Self::Graph>) -> i64);
}

impl<G: Neighbours> FlipSums for (Flip<G>, i64) {
    type Graph = G;

    #[inline(always)]
    fn add(&mut self, part: impl Fn(Flip<G>) -> i64) {
        self.1 += part(self.0);
    }
}

/// Sums of no flip, which only note whether they are given any part.
pub struct AnyPart(pub bool);

impl FlipSums for AnyPart {
    type Graph = Matrix<'static, 0>;

    fn add(&mut self, _part: impl Fn(Flip<Self::Graph>) -> i64) {
        self.0 = true;
    }
}
