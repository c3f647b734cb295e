//! The distributions by which graphs are compared.

use crate::error::{Error, Result, invalid};
use crate::graph::{Graph, NetworkKind, SparseGraph};
use crate::model::ergm::Countable;
use crate::model::ergm::shape::{Ends, Pairs, Path};
use serde::{Deserialize, Serialize};

/// In a network of over 2,048 vertices, distances are measured from so many.
pub const SOURCES: usize = 32;

/// What a row of a [`GofReport`](super::GofReport) counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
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

impl std::str::FromStr for Distribution {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        serde_json::from_value(name.to_lowercase().into()).map_err(|_| {
            invalid!("`distributions` takes degree, idegree, odegree, b1degree, b2degree, esp, dsp, distance and model, not {name:?}")
        })
    }
}

impl Distribution {
    pub(super) fn suits(self, kind: NetworkKind) -> bool {
        match self {
            Self::Degree => !kind.is_directed(),
            Self::Idegree | Self::Odegree => kind.is_directed(),
            Self::B1degree | Self::B2degree => kind.first_mode().is_some(),
            Self::Esp | Self::Dsp | Self::Distance | Self::Model => true,
        }
    }

    /// Those that ergm takes by default, apart from the model's.
    pub(crate) fn usual(kind: NetworkKind) -> &'static [Self] {
        match kind {
            NetworkKind::Undirected => &[Self::Degree, Self::Esp, Self::Distance],
            NetworkKind::Directed => &[Self::Idegree, Self::Odegree, Self::Esp, Self::Distance],
            NetworkKind::Bipartite(_) => &[Self::B1degree, Self::B2degree, Self::Dsp, Self::Distance],
        }
    }

    /// The counts for the values from 0 on. No pair has the distance 0, so that place holds those without
    /// a path. The model's statistics are no such counts.
    pub(super) fn counts(self, graph: &impl Compared) -> Vec<u64> {
        let mut counts = match self {
            Self::Degree => by_degree(graph, Ends::Both),
            Self::Odegree | Self::B1degree => by_degree(graph, Ends::Tails),
            Self::Idegree | Self::B2degree => by_degree(graph, Ends::Heads),
            Self::Esp => graph.census(Pairs::Tied, Path::Otp),
            Self::Dsp => graph.census(Pairs::All, Path::Otp),
            Self::Distance => graph.by_distance(),
            Self::Model => Vec::new(),
        };
        counts.truncate(counts.iter().rposition(|&count| count > 0).map_or(0, |last| last + 1));
        counts.shrink_to_fit();
        counts
    }
}

/// A graph in either form.
pub(super) trait Compared: Countable + Sync {
    fn by_distance(&self) -> Vec<u64>;
}

impl Compared for Graph {
    fn by_distance(&self) -> Vec<u64> {
        by_distance(self)
    }
}

impl Compared for SparseGraph {
    /// All pairs would take too long, so these are the pairs that begin at [`SOURCES`] evenly spaced vertices.
    fn by_distance(&self) -> Vec<u64> {
        let vertices = self.vertices();
        let mut counts = vec![0; vertices];
        for source in (0..SOURCES).map(|place| place * vertices / SOURCES) {
            let mut is_seen = vec![false; vertices];
            is_seen[source] = true;
            let mut queue = vec![(source as u32, 0_u32)];
            let mut visited = 0;
            while let Some(&(vertex, distance)) = queue.get(visited) {
                visited += 1;
                let new = self
                    .row(vertex as usize)
                    .iter()
                    .filter(|&&next| !std::mem::replace(&mut is_seen[next as usize], true));
                queue.extend(new.map(|&next| (next, distance + 1)));
            }
            queue[1..].iter().for_each(|&(_, distance)| counts[distance as usize] += 1);
            counts[0] += (vertices - queue.len()) as u64;
        }
        counts
    }
}

fn by_degree(graph: &impl Countable, ends: Ends) -> Vec<u64> {
    let mut counts = vec![0; graph.dyads().vertices];
    ends.rows(graph.dyads()).for_each(|row| counts[graph.degree(row)] += 1);
    counts
}

/// Searches breadth first from each vertex.
fn by_distance(graph: &Graph) -> Vec<u64> {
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
        counts[0] += (vertices - queue.len()) as u64;
    }
    if !graph.kind().is_directed() {
        counts.iter_mut().for_each(|count| *count /= 2);
    }
    counts
}
