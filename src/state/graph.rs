//! A graph as a state: each pair of vertices is a site.

use super::{Bits, State};
use crate::graph::Graph;
use crate::rng;

/// Where the parts of a packed graph begin. It is `[edges, degree sums of groups of rows…,
/// degrees…, rows…]`. The sums let a shader find the k-th edge in a few steps.
#[derive(Clone, Copy, Debug)]
pub struct GraphLayout {
    pub degrees: usize,
    pub rows: usize,
    /// The length of one row.
    pub row_words: usize,
}

impl GraphLayout {
    /// The rows whose degrees share a sum.
    pub const GROUP: usize = 16;

    pub fn new(graph: &Graph) -> Self {
        let degrees = 1 + graph.row_count().div_ceil(Self::GROUP);
        Self { degrees, rows: degrees + graph.row_count(), row_words: graph.vertices().div_ceil(32) }
    }
}

impl Graph {
    /// The graph of the pairs that have a shared partner, which `triadic` proposes.
    pub(crate) fn with_shared_partner(&self) -> Self {
        if self.kind().first_mode().is_some() {
            return Self::on(self.dyads());
        }
        let paths: usize = (0..self.vertices()).map(|k| self.in_degree(k) * self.degree(k)).sum();
        if paths < self.rows().len() {
            return self.with_ends_of_paths();
        }
        Self::from_rows(self.dyads(), |row, reached| {
            // A row that enters its vertex is reached through the rows that enter its partners.
            let vertex = row % self.vertices();
            reached[vertex / 64] = 1 << (vertex % 64);
            for (count, partner) in (1usize..).zip(self.neighbours(row)) {
                reached
                    .iter_mut()
                    .zip(self.row(row - vertex + partner))
                    .for_each(|(reached, word)| *reached |= word);
                // In a dense graph, a few partners reach every vertex.
                let ones = || reached.iter().map(|word| word.count_ones() as usize).sum::<usize>();
                if count.is_multiple_of(16) && ones() == self.vertices() {
                    break;
                }
            }
            reached[vertex / 64] ^= 1 << (vertex % 64);
        })
    }

    /// The same for a sparse graph, in which there are fewer paths of two edges than words.
    fn with_ends_of_paths(&self) -> Self {
        let mut pairs = Self::on(self.dyads());
        for k in (0..self.vertices()).filter(|&k| self.in_degree(k) > 0) {
            self.for_shared::<0>(self.in_row(k), self.in_row(k), |i| {
                self.for_shared::<0>(k, k, |j| {
                    if i != j && !pairs.has(i, j) {
                        pairs.toggle(i, j);
                    }
                });
            });
        }
        pairs
    }
}

impl State for Graph {
    type Site = (usize, usize);

    #[inline(always)]
    fn sites(&self) -> u64 {
        self.dyads().count() as u64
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

    #[inline(always)]
    fn distance(&self, other: &Self) -> u64 {
        // A large sparse graph has far fewer edges than words.
        if 16 * (self.edge_count() + self.vertices()) < self.rows().len() {
            let mut shared = 0;
            self.for_each_edge(|i, j| shared += usize::from(other.has(i, j)));
            return (self.edge_count() + other.edge_count() - 2 * shared) as u64;
        }
        let mut ends = 0;
        for (ours, theirs) in self.rows().iter().zip(other.rows()) {
            ends += u64::from((ours ^ theirs).count_ones());
        }
        ends / 2
    }

    #[inline(always)]
    fn site(&self, index: u64) -> Self::Site {
        self.dyads().nth(index as u32)
    }

    fn index_of(&self, pair: Self::Site) -> u64 {
        self.dyads().index_of(pair) as u64
    }

    fn to_bits(&self) -> Bits {
        let mut bits = Bits::zeros(self.sites() as u32);
        self.for_each_edge(|i, j| bits.flip(self.dyads().index_of((i, j))));
        bits
    }

    #[inline(always)]
    fn pick_site(&self, uniform: u64) -> (Self::Site, u64) {
        self.dyads().pick(uniform)
    }

    /// Picks an edge by one of its two ends, which are numbered row by row.
    fn pick_one(&self, uniform: u64) -> (Self::Site, u64) {
        let (end, rest) = rng::split(uniform, 2 * self.edge_count() as u32);
        let mut rank = end as usize;
        let mut i = 0;
        while rank >= self.degree(i) {
            rank -= self.degree(i);
            i += 1;
        }
        (self.edge_of_end(i, self.neighbours(i).nth(rank).expect("the rank is below the degree")), rest)
    }

    fn with_ones(&self, ones: u64) -> Self {
        Self::of_kind(self.kind(), self.vertices(), self.dyads().all().take(ones as usize))
    }

    fn pack(&self) -> Vec<u32> {
        let layout = GraphLayout::new(self);
        let mut words = vec![0; layout.rows + self.row_count() * layout.row_words];
        words[0] = self.edge_count() as u32;
        for i in 0..self.row_count() {
            words[1 + i / GraphLayout::GROUP] += self.degree(i) as u32;
            words[layout.degrees + i] = self.degree(i) as u32;
            let row = &mut words[layout.rows + i * layout.row_words..][..layout.row_words];
            self.for_shared_words::<0>(i, i, |index, word| {
                row[2 * index..]
                    .iter_mut()
                    .zip(crate::bits::halves(word))
                    .for_each(|(half, bits)| *half = bits);
            });
        }
        words
    }

    /// Reads each pair from one place, so the result is a graph of this kind whatever the words hold.
    fn unpack(&self, words: &[u32]) -> Self {
        let layout = GraphLayout::new(self);
        let kind = self.kind();
        let mut graph = Self::on(self.dyads());
        for (i, row) in words[layout.rows..].chunks(layout.row_words).take(self.vertices()).enumerate() {
            let end = if kind.is_directed() { self.vertices() } else { i };
            for (index, &word) in row[..end.div_ceil(32)].iter().enumerate().filter(|&(_, &word)| word != 0) {
                let neighbours = crate::bits::ones(word.into()).map(|bit| 32 * index + bit);
                neighbours.filter(|&j| j < end && kind.allows(i, j)).for_each(|j| graph.toggle(i, j));
            }
        }
        graph
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::NetworkKind;

    #[test]
    fn the_pairs_with_a_shared_partner_are_those_with_a_path_of_two_edges() {
        for kind in [NetworkKind::Undirected, NetworkKind::Directed] {
            for (vertices, one_in) in [(9, 3), (70, 2), (300, 2), (300, 90), (700, 900)] {
                let dyads = crate::graph::Dyads { kind, vertices };
                let graph = Graph::from_pairs(dyads, |i, j| (i * i + 7 * j + i * j / 3) % one_in == 0);
                let expected = Graph::from_pairs(dyads, |i, j| graph.shared_partners(i, j) > 0);
                assert!(graph.with_shared_partner() == expected, "{kind}, {vertices} vertices");
            }
        }
    }

    #[test]
    fn the_distance_from_a_sparse_graph_is_that_to_it() {
        for kind in [NetworkKind::Undirected, NetworkKind::Directed] {
            let dyads = crate::graph::Dyads { kind, vertices: 1500 };
            let [sparse, dense] =
                [5000, 3].map(|one_in| Graph::from_pairs(dyads, |i, j| (i * i + 7 * j) % one_in == 0));
            assert_eq!(sparse.distance(&dense), dense.distance(&sparse));
        }
    }

    #[test]
    fn the_indices_number_each_pair_once() {
        for vertices in 2..12 {
            for kind in [NetworkKind::Undirected, NetworkKind::Directed, NetworkKind::Bipartite(vertices / 2)]
            {
                let empty = Graph::of_kind(kind, vertices, []);
                let complete =
                    Graph::of_kind(kind, vertices, (0..empty.sites()).map(|index| empty.site(index)));
                assert_eq!((complete.ones(), &complete), (empty.sites(), &empty.with_ones(u64::MAX)));
                assert!((0..empty.sites()).all(|index| empty.index_of(empty.site(index)) == index));
                assert_eq!(complete.to_bits(), Bits::from_fn(empty.sites() as u32, |_| true));
                assert!(complete.edges().all(|pair| empty.index_of(pair) < empty.sites()));
                assert_eq!(empty.unpack(&vec![u32::MAX; empty.pack().len()]), complete);
            }
        }
    }
}
