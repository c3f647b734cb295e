//! The three kinds of network, and the pairs of vertices that each may join.

use super::{MAX_VERTICES, Pair};
use crate::rng::split_in_halves;
use serde::{Deserialize, Serialize};
use std::fmt;
use std::ops::Range;

/// Which pairs of vertices a network may join. No kind has loops or repeated edges.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum NetworkKind {
    /// Any two.
    #[default]
    Undirected,
    /// Any two, by an arc in either direction or in both.
    Directed,
    /// One of the first so many vertices, with one of the others.
    Bipartite(usize),
}

impl NetworkKind {
    /// Whether its edges are arcs.
    pub fn is_directed(self) -> bool {
        self == Self::Directed
    }

    /// The size of the first mode, if it has two.
    pub fn first_mode(self) -> Option<usize> {
        if let Self::Bipartite(first_mode) = self { Some(first_mode) } else { None }
    }

    /// Whether it may have an edge from `i` to `j`.
    pub fn allows(self, i: usize, j: usize) -> bool {
        i != j && self.first_mode().is_none_or(|first_mode| (i < first_mode) != (j < first_mode))
    }
}

impl fmt::Display for NetworkKind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Undirected => "undirected",
            Self::Directed => "directed",
            Self::Bipartite(_) => "bipartite",
        })
    }
}

/// The pairs that a network may join, each as a tail and a head. In a bipartite network the tail is in the
/// first mode. An undirected pair may come either way round. `shaders/model/graph.wgsl` is the twin.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dyads {
    pub kind: NetworkKind,
    pub vertices: usize,
}

impl Dyads {
    #[inline(always)]
    pub fn count(self) -> usize {
        match self.kind {
            NetworkKind::Undirected => super::dyads(self.vertices),
            NetworkKind::Directed => 2 * super::dyads(self.vertices),
            NetworkKind::Bipartite(first_mode) => first_mode * (self.vertices - first_mode),
        }
    }

    /// Whether the vertices are few enough for a bit matrix, and so for anything that takes all pairs.
    pub fn fit_a_matrix(self) -> bool {
        self.vertices <= MAX_VERTICES
    }

    /// The rows of a graph. Row i holds the heads of the edges that leave i.
    #[inline(always)]
    pub fn rows(self) -> usize {
        self.in_row(self.vertices)
    }

    /// The row of the tails of the edges that enter a vertex. Without directions, that is its only row.
    #[inline(always)]
    pub fn in_row(self, vertex: usize) -> usize {
        vertex + if self.kind.is_directed() { self.vertices } else { 0 }
    }

    /// The two rows that hold an edge, each with the vertex that it holds.
    #[inline(always)]
    pub fn ends_of(self, [tail, head]: Pair) -> [(usize, u32); 2] {
        [(tail as usize, head), (self.in_row(head as usize), tail)]
    }

    /// Whether two numbers are the vertices of a pair.
    #[inline(always)]
    pub fn contains(self, [i, j]: Pair) -> bool {
        (i.max(j) as usize) < self.vertices && self.kind.allows(i as usize, j as usize)
    }

    /// The pair of an edge from `i` to `j`.
    #[inline(always)]
    pub fn pair(self, i: u32, j: u32) -> Pair {
        if self.kind.is_directed() { [i, j] } else { [i.min(j), i.max(j)] }
    }

    /// The vertices that can be tails, and those that can be heads.
    #[inline(always)]
    pub fn sides(self) -> [Range<u32>; 2] {
        let vertices = self.vertices as u32;
        match self.kind.first_mode() {
            Some(first_mode) => [0..first_mode as u32, first_mode as u32..vertices],
            None => [0..vertices, 0..vertices],
        }
    }

    /// With the vertices of one mode on a circle, neighbours come first, then vertices two apart, and so on.
    /// With two modes, the tail runs fastest.
    #[inline(always)]
    pub fn nth(self, index: u32) -> (usize, usize) {
        if let NetworkKind::Bipartite(first_mode) = self.kind {
            return ((index % first_mode as u32) as usize, first_mode + (index / first_mode as u32) as usize);
        }
        let i = (index % self.vertices as u32) as usize;
        let j = i + 1 + (index / self.vertices as u32) as usize;
        (i, if j < self.vertices { j } else { j - self.vertices })
    }

    /// The inverse of [`Self::nth`].
    pub fn index_of(self, (i, j): (usize, usize)) -> usize {
        let vertices = self.vertices;
        let on_circle = |i: usize, j: usize| (j + vertices - i - 1) % vertices * vertices + i;
        match self.kind {
            NetworkKind::Undirected => on_circle(i, j).min(on_circle(j, i)),
            NetworkKind::Directed => on_circle(i, j),
            NetworkKind::Bipartite(first_mode) => (i.max(j) - first_mode) * first_mode + i.min(j),
        }
    }

    /// A uniformly chosen pair, and the uniform that is left over.
    #[inline(always)]
    pub fn pick(self, uniform: u64) -> ((usize, usize), u64) {
        self.pick_with(uniform, split_in_halves)
    }

    /// The same, with either way to split a uniform: one vectorises, and the other is quicker alone.
    #[inline(always)]
    pub fn pick_with(self, uniform: u64, split: impl Fn(u64, u32) -> (u32, u64)) -> ((usize, usize), u64) {
        let vertices = self.vertices as u32;
        let first_mode = self.kind.first_mode().map(|first_mode| first_mode as u32);
        let (i, rest) = split(uniform, first_mode.unwrap_or(vertices));
        let (j, rest) = split(rest, vertices - first_mode.unwrap_or(1));
        ((i as usize, (j + first_mode.unwrap_or(u32::from(j >= i))) as usize), rest)
    }

    /// Each pair once, in the order (0, 1), (0, 2), (1, 2), (0, 3) …, and each arc beside its reverse.
    pub fn all(self) -> impl Iterator<Item = (usize, usize)> {
        let pairs = (0..self.vertices).flat_map(|j| (0..j).map(move |i| (i, j)));
        let ways = 1 + usize::from(self.kind.is_directed());
        pairs
            .filter(move |&(i, j)| self.kind.allows(i, j))
            .flat_map(move |(i, j)| [(i, j), (j, i)].into_iter().take(ways))
    }
}
