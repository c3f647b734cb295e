//! A graph as a state: each pair of vertices is a site.

use super::State;
use crate::graph::{self, Graph};
use crate::rng;

/// Where the parts of a packed graph begin. It is `[edges, degree sums of groups of vertices…,
/// degrees…, rows…]`. The sums let a shader find the k-th edge in a few steps.
#[derive(Clone, Copy, Debug)]
pub struct GraphLayout {
    pub degrees: usize,
    pub rows: usize,
    /// The length of one row.
    pub row_words: usize,
}

impl GraphLayout {
    /// The vertices whose degrees share a sum.
    pub const GROUP: usize = 16;

    pub fn new(vertices: usize) -> Self {
        let degrees = 1 + vertices.div_ceil(Self::GROUP);
        Self { degrees, rows: degrees + vertices, row_words: vertices.div_ceil(32) }
    }
}

/// A uniformly chosen pair of vertices, and the uniform that is left over.
#[inline(always)]
pub fn pick_dyad(vertices: u32, uniform: u64) -> ([u32; 2], u64) {
    let (i, rest) = rng::split_in_halves(uniform, vertices);
    let (j, rest) = rng::split_in_halves(rest, vertices - 1);
    ([i, j + u32::from(j >= i)], rest)
}

impl State for Graph {
    type Site = (usize, usize);

    #[inline(always)]
    fn sites(&self) -> u64 {
        graph::dyads(self.vertices()) as u64
    }

    #[inline(always)]
    fn ones(&self) -> u64 {
        self.edge_count() as u64
    }

    #[inline(always)]
    fn get(&self, (i, j): Self::Site) -> bool {
        self.has(i, j)
    }

    #[inline(always)]
    fn flip(&mut self, (i, j): Self::Site) {
        self.toggle(i, j);
    }

    fn distance(&self, other: &Self) -> u64 {
        let differences =
            self.rows().iter().zip(other.rows()).map(|(ours, theirs)| (ours ^ theirs).count_ones());
        differences.map(u64::from).sum::<u64>() / 2
    }

    /// With the vertices on a circle, neighbours come first, then vertices two apart, and so on.
    #[inline(always)]
    fn site(&self, index: u64) -> Self::Site {
        let vertices = self.vertices() as u64;
        let i = index % vertices;
        let j = i + 1 + index / vertices;
        (i as usize, (if j < vertices { j } else { j - vertices }) as usize)
    }

    #[inline(always)]
    fn pick_site(&self, uniform: u64) -> (Self::Site, u64) {
        let ([i, j], rest) = pick_dyad(self.vertices() as u32, uniform);
        ((i as usize, j as usize), rest)
    }

    /// Picks an edge by one of its two ends, which are numbered vertex by vertex.
    fn pick_one(&self, uniform: u64) -> (Self::Site, u64) {
        let (end, rest) = rng::split(uniform, 2 * self.edge_count() as u32);
        let mut rank = end as usize;
        let mut i = 0;
        while rank >= self.degree(i) {
            rank -= self.degree(i);
            i += 1;
        }
        ((i, self.neighbours(i).nth(rank).expect("the rank is below the degree")), rest)
    }

    /// Takes the pairs in the order (0, 1), (0, 2), (1, 2), (0, 3) …
    fn with_ones(&self, ones: u64) -> Self {
        let pairs = (0..self.vertices()).flat_map(|j| (0..j).map(move |i| (i, j)));
        Self::from_edges(self.vertices(), pairs.take(ones as usize))
    }

    fn pack(&self) -> Vec<u32> {
        let layout = GraphLayout::new(self.vertices());
        let mut words = vec![0; layout.rows + self.vertices() * layout.row_words];
        words[0] = self.edge_count() as u32;
        for i in 0..self.vertices() {
            words[1 + i / GraphLayout::GROUP] += self.degree(i) as u32;
            words[layout.degrees + i] = self.degree(i) as u32;
            let row = &mut words[layout.rows + i * layout.row_words..][..layout.row_words];
            for (index, half) in row.iter_mut().enumerate() {
                *half = (self.row(i)[index / 2] >> (32 * (index % 2))) as u32;
            }
        }
        words
    }

    /// Reads the lower triangle alone, so the result is a simple graph whatever the words hold.
    fn unpack(&self, words: &[u32]) -> Self {
        let layout = GraphLayout::new(self.vertices());
        let mut graph = Self::empty(self.vertices());
        for (i, row) in words[layout.rows..].chunks(layout.row_words).enumerate() {
            for (index, &word) in row[..=i / 32].iter().enumerate() {
                let neighbours = crate::bits::ones(word.into()).map(|bit| 32 * index + bit);
                neighbours.take_while(|&j| j < i).for_each(|j| graph.toggle(i, j));
            }
        }
        graph
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_indices_number_each_pair_once() {
        for vertices in 2..12 {
            let empty = Graph::empty(vertices);
            let pairs = (0..empty.sites()).map(|index| empty.site(index));
            assert_eq!(Graph::from_edges(vertices, pairs), Graph::complete(vertices));
        }
    }
}
