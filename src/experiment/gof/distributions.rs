//! The distributions by which graphs are compared.

use crate::graph::{Graph, NetworkKind};
use crate::model::ergm::pairs_by_partners;
use crate::model::ergm::shape::{Ends, Pairs, Path};
use serde::Serialize;

/// What a row of a [`GofReport`](super::GofReport) counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Distribution {
    /// The vertices, by their degree.
    Degree,
    /// The vertices, by the arcs that enter them.
    Idegree,
    /// The vertices, by the arcs that leave them.
    Odegree,
    /// The vertices of the first mode, by their degree.
    B1degree,
    /// Those of the second.
    B2degree,
    /// The edges, by their shared partners.
    Esp,
    /// All pairs, by their shared partners.
    Dsp,
    /// All pairs, by the length of their shortest path.
    Distance,
    /// The model's own statistics.
    Model,
}

impl Distribution {
    /// Those that ergm takes by default, apart from the model's.
    pub(crate) fn usual(kind: NetworkKind) -> &'static [Self] {
        match kind {
            NetworkKind::Undirected => &[Self::Degree, Self::Esp, Self::Distance],
            NetworkKind::Directed => &[Self::Idegree, Self::Odegree, Self::Esp, Self::Distance],
            NetworkKind::Bipartite(_) => &[Self::B1degree, Self::B2degree, Self::Dsp, Self::Distance],
        }
    }

    /// The counts for the values from 0 to one less than the vertices. No pair has the distance 0, so that
    /// place holds those without a path. The model's statistics are no such counts.
    pub(crate) fn counts(self, graph: &Graph) -> Vec<u32> {
        match self {
            Self::Degree => by_degree(graph, Ends::Both),
            Self::Odegree | Self::B1degree => by_degree(graph, Ends::Tails),
            Self::Idegree | Self::B2degree => by_degree(graph, Ends::Heads),
            Self::Esp => pairs_by_partners(graph, Pairs::Tied, Path::Otp),
            Self::Dsp => pairs_by_partners(graph, Pairs::All, Path::Otp),
            Self::Distance => by_distance(graph),
            Self::Model => Vec::new(),
        }
    }
}

fn by_degree(graph: &Graph, ends: Ends) -> Vec<u32> {
    let mut counts = vec![0; graph.vertices()];
    ends.rows(graph.dyads()).for_each(|row| counts[graph.degree(row)] += 1);
    counts
}

/// Searches breadth first from each vertex.
fn by_distance(graph: &Graph) -> Vec<u32> {
    let vertices = graph.vertices();
    let mut counts = vec![0; vertices];
    for source in 0..vertices {
        let mut seen = vec![0_u64; graph.row(0).len()];
        seen[source / 64] = 1 << (source % 64);
        let mut queue = vec![(source, 0)];
        let mut visited = 0;
        while let Some(&(vertex, distance)) = queue.get(visited).filter(|_| queue.len() < vertices) {
            visited += 1;
            graph.for_shared_words::<0>(vertex, vertex, |index, word| {
                let new = word & !seen[index];
                seen[index] |= new;
                queue.extend(crate::bits::ones(new).map(|bit| (64 * index + bit, distance + 1)));
            });
        }
        queue[1..].iter().for_each(|&(_, distance)| counts[distance] += 1);
        counts[0] += (vertices - queue.len()) as u32;
    }
    if !graph.kind().is_directed() {
        counts.iter_mut().for_each(|count| *count /= 2);
    }
    counts
}
