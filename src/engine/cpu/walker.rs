//! A graph that answers a chain's questions quickly.

use crate::bits;
use crate::graph::Graph;
use crate::model::weights::Weights;
use crate::simd::Simd;

/// A graph and its degrees. `WORDS` is the length of a row, so that loops over rows unroll; or 0,
/// for rows of any length.
pub struct Walker<const WORDS: usize> {
    graph: Graph,
    degrees: Vec<u32>,
    pub edges: u32,
}

/// Calls a function with the specialisation for a number of vertices.
macro_rules! with_row_words {
    ($vertices:expr, $function:ident($($argument:expr),*)) => {
        match $vertices.div_ceil(64) {
            1 => $function::<1>($($argument),*),
            2 => $function::<2>($($argument),*),
            3 => $function::<3>($($argument),*),
            4 => $function::<4>($($argument),*),
            _ => $function::<0>($($argument),*),
        }
    };
}
pub(super) use with_row_words;

impl<const WORDS: usize> Walker<WORDS> {
    #[inline(always)]
    pub fn new(graph: Graph) -> Self {
        let degrees: Vec<_> = (0..graph.vertices()).map(|i| graph.degree(i) as u32).collect();
        Self { edges: degrees.iter().sum::<u32>() / 2, degrees, graph }
    }

    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    #[inline(always)]
    fn row_words(&self) -> usize {
        if WORDS == 0 { self.graph.vertices().div_ceil(64) } else { WORDS }
    }

    #[inline(always)]
    fn row(&self, i: usize) -> &[u64] {
        &self.graph.rows()[i * self.row_words()..][..self.row_words()]
    }

    #[inline(always)]
    pub fn has(&self, i: usize, j: usize) -> bool {
        self.graph.rows()[i * self.row_words() + j / 64] >> (j % 64) & 1 == 1
    }

    #[inline(always)]
    fn shared_partners(&self, i: usize, j: usize) -> usize {
        let mut count = 0;
        for (a, b) in self.row(i).iter().zip(self.row(j)) {
            count += (a & b).count_ones() as usize;
        }
        count
    }

    /// The twin of [`Weights::gain`].
    #[inline(always)]
    pub fn gain(&self, weights: &Weights, i: usize, j: usize, present: bool) -> i64 {
        let (partners, own) = (self.shared_partners(i, j), usize::from(present));
        let mut gain = weights.by_partners[partners];
        if !weights.by_vertex.is_empty() {
            gain += weights.by_vertex[i] + weights.by_vertex[j];
        }
        if !weights.by_degree.is_empty() {
            gain += weights.by_degree[self.degrees[i] as usize - own]
                + weights.by_degree[self.degrees[j] as usize - own];
        }
        for (classes, weight) in &weights.by_class {
            gain += weight * i64::from(classes[i] == classes[j]);
        }
        if !weights.by_side_partners.is_empty() && partners > 0 {
            for (index, (a, b)) in self.row(i).iter().zip(self.row(j)).enumerate() {
                for bit in bits::ones(a & b) {
                    let k = 64 * index + bit;
                    gain += weights.by_side_partners[self.shared_partners(i, k) - own];
                    gain += weights.by_side_partners[self.shared_partners(j, k) - own];
                }
            }
        }
        gain
    }

    /// Toggles an edge if `accepted`, without a branch. Returns the change in the number of edges.
    #[inline(always)]
    pub fn toggle_if(&mut self, accepted: bool, i: usize, j: usize, present: bool) -> i32 {
        let (row_words, change) = (self.row_words(), i32::from(accepted) * (1 - 2 * i32::from(present)));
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
        let (mut index, mut before, mut seen) = (0, 0, 0);
        for word in &row[..row.len() - 1] {
            seen += word.count_ones();
            index += usize::from(seen <= rank);
            before = if seen <= rank { seen } else { before };
        }
        64 * index + simd.select(row[index], rank - before)
    }
}

/// The edge ends of a graph, numbered vertex by vertex. The running sums of degrees are kept in
/// groups of one vector, so that a search or an update takes a few vector instructions.
pub struct Ends {
    /// For each group, the ends before it.
    groups: Vec<Sums>,
    /// For each vertex, the ends before it within its group.
    vertices: Vec<Sums>,
}

const GROUP: usize = 16;

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Sums([i32; GROUP]);

impl Sums {
    /// How many sums are at most `end`.
    #[inline(always)]
    fn rank(&self, end: i32) -> usize {
        let mut reached = 0u16;
        for (index, &sum) in self.0.iter().enumerate() {
            reached |= u16::from(sum <= end) << index;
        }
        reached.count_ones() as usize
    }

    #[inline(always)]
    fn add_after(&mut self, place: i32, change: i32) {
        let mut sums = self.0;
        for (index, sum) in (0..).zip(&mut sums) {
            *sum += change & -i32::from(index > place);
        }
        self.0 = sums;
    }
}

impl Ends {
    #[inline(always)]
    pub fn new(graph: &Graph) -> Self {
        let sums = |entries: usize| vec![Sums([0; GROUP]); entries.div_ceil(GROUP)];
        let mut ends =
            Self { groups: sums(graph.vertices().div_ceil(GROUP)), vertices: sums(graph.vertices()) };
        for i in 0..graph.vertices() {
            ends.add(i, graph.degree(i) as i32);
        }
        ends
    }

    /// The vertex that holds an end, and the end's rank among that vertex's.
    #[inline(always)]
    pub fn find(&self, end: u32) -> (usize, u32) {
        let mut group = self.groups[0].rank(end as i32) - 1;
        for sums in &self.groups[1..] {
            group += sums.rank(end as i32);
        }
        let (sums, end) = (&self.vertices[group], end as i32 - self.groups[group / GROUP].0[group % GROUP]);
        let place = (sums.rank(end) - 1) % GROUP;
        (group * GROUP + place, (end - sums.0[place]) as u32)
    }

    /// Notes a change in the degree of `i`.
    #[inline(always)]
    pub fn add(&mut self, i: usize, change: i32) {
        self.vertices[i / GROUP].add_after((i % GROUP) as i32, change);
        let mut place = (i / GROUP) as i32;
        for sums in &mut self.groups {
            sums.add_after(place, change);
            place -= GROUP as i32;
        }
    }
}
