//! What statistics ask of a graph, and how each of its two forms answers.

use crate::graph::{Dyads, Graph, SparseGraph};
use crate::model::ergm::shape::{Pairs, Path};

pub trait Countable {
    fn dyads(&self) -> Dyads;
    fn edge_count(&self) -> usize;
    fn degree(&self, row: usize) -> usize;
    fn has(&self, i: usize, j: usize) -> bool;

    /// Visits the edges in order.
    fn for_each_edge(&self, visit: impl FnMut(usize, usize));

    /// How many of some pairs have 0, 1, 2 … shared partners. It may end after the last that is not 0.
    fn census(&self, pairs: Pairs, path: Path) -> Vec<u64>;
}

impl Countable for Graph {
    #[inline(always)]
    fn dyads(&self) -> Dyads {
        self.dyads()
    }

    #[inline(always)]
    fn edge_count(&self) -> usize {
        self.edge_count()
    }

    #[inline(always)]
    fn degree(&self, row: usize) -> usize {
        self.degree(row)
    }

    #[inline(always)]
    fn has(&self, i: usize, j: usize) -> bool {
        self.has(i, j)
    }

    #[inline(always)]
    fn for_each_edge(&self, visit: impl FnMut(usize, usize)) {
        self.for_each_edge(visit);
    }

    #[inline(always)]
    fn census(&self, pairs: Pairs, path: Path) -> Vec<u64> {
        census_of_matrix(self, pairs, path)
    }
}

impl Countable for SparseGraph {
    fn dyads(&self) -> Dyads {
        self.dyads()
    }

    fn edge_count(&self) -> usize {
        self.edge_count()
    }

    fn degree(&self, row: usize) -> usize {
        self.row(row).len()
    }

    fn has(&self, i: usize, j: usize) -> bool {
        self.has(i, j)
    }

    fn for_each_edge(&self, mut visit: impl FnMut(usize, usize)) {
        self.edges().for_each(|(i, j)| visit(i, j));
    }

    fn census(&self, pairs: Pairs, path: Path) -> Vec<u64> {
        let greatest_degree = (0..self.dyads().rows()).map(|row| self.degree(row)).max().unwrap_or(0);
        let mut census = vec![0; greatest_degree + 1];
        if pairs == Pairs::Tied {
            count_edges(self, path, &mut census);
            census
        } else {
            count_ends_of_paths(self, pairs, path, &mut census);
            with_unreached(census, self, pairs)
        }
    }
}

/// The longer of an edge's two rows is marked and the shorter one read, so a hub costs no more than its neighbours do.
fn count_edges(graph: &SparseGraph, path: Path, census: &mut [u64]) {
    let dyads = graph.dyads();
    let mut is_marked = vec![false; dyads.vertices];
    for own_end in 0..1 + usize::from(dyads.kind.is_directed()) {
        let rows = |vertex| path.rows(dyads, [vertex; 2]);
        for vertex in 0..dyads.vertices {
            let ours = graph.row(rows(vertex)[own_end]);
            ours.iter().for_each(|&partner| is_marked[partner as usize] = true);
            for &other in graph.row([vertex, dyads.in_row(vertex)][own_end]) {
                let theirs = graph.row(rows(other as usize)[1 - own_end]);
                if (theirs.len(), other as usize) < (ours.len(), vertex) {
                    census[theirs.iter().filter(|&&partner| is_marked[partner as usize]).count()] += 1;
                }
            }
            ours.iter().for_each(|&partner| is_marked[partner as usize] = false);
        }
    }
}

/// Counts the pairs that have any partner, by following each path of two edges.
fn count_ends_of_paths(graph: &SparseGraph, pairs: Pairs, path: Path, census: &mut [u64]) {
    let dyads = graph.dyads();
    let mut partners = vec![0_u32; dyads.vertices];
    let mut reached = Vec::new();
    for i in pairs.vertices(dyads) {
        for &partner in graph.row(path.rows(dyads, [i, i])[0]) {
            let onward = if path.enters()[1] { partner as usize } else { dyads.in_row(partner as usize) };
            for &j in graph.row(onward) {
                reached.extend((partners[j as usize] == 0).then_some(j as usize));
                partners[j as usize] += 1;
            }
        }
        for j in reached.drain(..) {
            let is_pair = i < j || dyads.kind.is_directed() && i != j;
            if is_pair && !(pairs == Pairs::Untied && graph.has(i, j)) {
                census[partners[j] as usize] += 1;
            }
            partners[j] = 0;
        }
    }
}

/// Adds the pairs without a partner.
fn with_unreached(mut census: Vec<u64>, graph: &impl Countable, pairs: Pairs) -> Vec<u64> {
    let dyads = graph.dyads();
    let in_all =
        crate::graph::dyads(pairs.vertices(dyads).len()) * (1 + usize::from(dyads.kind.is_directed()));
    let left_out = if pairs == Pairs::Untied { graph.edge_count() } else { 0 };
    census[0] = (in_all - left_out) as u64 - census.iter().sum::<u64>();
    census
}

#[inline(always)]
fn census_of_matrix(graph: &Graph, pairs: Pairs, path: Path) -> Vec<u64> {
    let mut census = vec![0; graph.vertices()];
    if pairs == Pairs::Tied {
        graph.for_each_edge(
            #[inline(always)]
            |i, j| {
                let [ours, theirs] = path.rows(graph.dyads(), [i, j]);
                census[graph.overlap::<0>(ours, theirs)] += 1;
            },
        );
        return census;
    }
    let among = pairs.vertices(graph.dyads());
    let is_directed = graph.kind().is_directed();
    // Most pairs of a sparse graph have no partner, so only those that a path of two edges reaches are visited.
    let mut reached = vec![0; graph.row(0).len()];
    for i in among.clone() {
        let ours = path.rows(graph.dyads(), [i, i])[0];
        reached.fill(0);
        graph.for_shared::<0>(ours, ours, |partner| {
            let onward = if path.enters()[1] { partner } else { graph.in_row(partner) };
            reached.iter_mut().zip(graph.row(onward)).for_each(|(reached, word)| *reached |= word);
        });
        let others = (0..)
            .zip(&reached)
            .flat_map(|(index, &word)| crate::bits::ones(word).map(move |bit| 64 * index + bit));
        for j in others
            .filter(|&j| (i < j || is_directed && i != j) && !(pairs == Pairs::Untied && graph.has(i, j)))
        {
            census[graph.overlap::<0>(ours, path.rows(graph.dyads(), [i, j])[1])] += 1;
        }
    }
    with_unreached(census, graph, pairs)
}
