//! The statistics of a graph model, and their count from scratch.

mod countable;
mod shader;

pub use countable::Countable;

use super::shape::{Combination, Ends, Pairs, Path, Shape};
use crate::error::{Result, require};
use crate::graph::{Dyads, Graph, SparseGraph};

/// One statistic, with its name in ergm.
#[derive(Clone, Debug, PartialEq)]
pub struct Statistic {
    pub name: String,
    pub shape: Shape,
    pub role: Role,
}

/// Whether a model with a term must have one of its statistics.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// It must.
    Plain,
    /// The statistic is for one level of an attribute, and the names of the coefficients choose among those.
    Level {
        /// Whether ergm leaves it out by default.
        is_baseline: bool,
        /// Whether its place among the levels is the same for every user of R.
        is_order_certain: bool,
    },
}

impl Statistic {
    pub fn new(name: String, shape: Shape) -> Self {
        Self { name, shape, role: Role::Plain }
    }

    pub fn is_baseline(&self) -> bool {
        matches!(self.role, Role::Level { is_baseline: true, .. })
    }
}

/// The named statistics of a formula on a given set of vertices.
#[derive(Clone, Debug, PartialEq)]
pub struct Statistics {
    dyads: Dyads,
    names: Vec<String>,
    shapes: Vec<Shape>,
    /// The values of each shape's function, if it has one.
    functions: Vec<Vec<f64>>,
}

impl Statistics {
    /// The most statistics of one model.
    pub(crate) const MOST: usize = 1024;

    pub(crate) fn new(dyads: Dyads, statistics: Vec<Statistic>) -> Result<Self> {
        require!(
            (1..=Self::MOST).contains(&statistics.len()),
            "a formula may have from 1 to {} statistics",
            Self::MOST
        );
        let (names, shapes): (Vec<_>, Vec<_>) =
            statistics.into_iter().map(|Statistic { name, shape, .. }| (name, shape)).unzip();
        require!(shapes.iter().all(|shape| shape.fits(dyads)), "the statistics do not fit the network");
        let values = |shape: &Shape| match shape {
            Shape::ByDegree(_, function)
            | Shape::ByDegreeAmong(_, function, _)
            | Shape::ByPartners(_, _, function) => function.values(),
            _ => Vec::new(),
        };
        Ok(Self { dyads, names, functions: shapes.iter().map(values).collect(), shapes })
    }

    /// The same from names and shapes.
    pub(super) fn of_entries(dyads: Dyads, entries: Vec<(String, Shape)>) -> Result<Self> {
        Self::new(dyads, entries.into_iter().map(|(name, shape)| Statistic::new(name, shape)).collect())
    }

    pub(super) fn entries(&self) -> impl Iterator<Item = (String, Shape)> {
        self.names.iter().cloned().zip(self.shapes.iter().cloned())
    }

    /// The names that ergm gives the statistics, in its order.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The statistics of a graph.
    ///
    /// # Panics
    /// If the graph is of another kind or size.
    pub fn count(&self, graph: &Graph) -> Vec<f64> {
        let mut counts = vec![0.0; self.shapes.len()];
        self.count_into(graph, &mut counts);
        counts
    }

    /// The same for a graph of any size.
    pub fn count_sparse(&self, graph: &SparseGraph) -> Vec<f64> {
        let mut counts = vec![0.0; self.shapes.len()];
        self.count_into(graph, &mut counts);
        counts
    }

    pub(crate) fn dyads(&self) -> Dyads {
        self.dyads
    }

    pub(crate) fn shapes(&self) -> &[Shape] {
        &self.shapes
    }

    #[inline(always)]
    pub(crate) fn count_into(&self, graph: &impl Countable, counts: &mut [f64]) {
        assert_eq!(graph.dyads(), self.dyads, "the statistics are for another kind or size of graph");
        let vertices = self.dyads.vertices;
        let degrees = |ends: Ends| ends.rows(self.dyads).map(|row| graph.degree(row));
        let mut censuses = Censuses { graph, taken: Vec::new() };
        for ((shape, function), count) in self.shapes.iter().zip(&self.functions).zip(counts) {
            let value: f64 = match shape {
                Shape::Edges => graph.edge_count() as f64,
                Shape::SameClass(classes) => {
                    sum_over_edges(graph, |i, j| f64::from(classes[i] == classes[j]))
                }
                Shape::EndValues(ends, values) => {
                    ends.rows(self.dyads).map(|row| values[row % vertices] * graph.degree(row) as f64).sum()
                }
                Shape::PairValues(values) => sum_over_edges(graph, |i, j| values.of(vertices, i, j)),
                &Shape::ByDegree(ends, _) => degrees(ends).map(|degree| function[degree]).sum(),
                &Shape::ByPartners(pairs, path, _) => function
                    .iter()
                    .zip(censuses.of(pairs, path))
                    .map(|(value, &pairs)| value * pairs as f64)
                    .sum(),
                Shape::Triangles => censuses.partners_of_edges(Path::Otp) / 3.0,
                &Shape::Triples { transitive, cyclic } => {
                    let transitive = if transitive { censuses.partners_of_edges(Path::Otp) } else { 0.0 };
                    transitive + if cyclic { censuses.partners_of_edges(Path::Itp) / 3.0 } else { 0.0 }
                }
                Shape::ByDegreeAmong(ends, _, is_marked) => {
                    let rows = ends.rows(self.dyads).filter(|row| is_marked[row % vertices]);
                    rows.map(|row| function[graph.degree(row)]).sum()
                }
                Shape::MutualWithin(classes) => {
                    sum_over_edges(graph, |i, j| f64::from(classes[i] == classes[j] && graph.has(j, i))) / 2.0
                }
                &Shape::Combination(Combination { constant, edges, two_stars, triangles, mutual }) => {
                    let stars: usize =
                        degrees(Ends::Both).map(|degree| degree * degree.saturating_sub(1) / 2).sum();
                    let rest = match self.dyads.kind.is_directed() {
                        true => mutual * returned_arcs(graph) / 2.0,
                        false => {
                            two_stars * stars as f64 + triangles * censuses.partners_of_edges(Path::Otp) / 3.0
                        }
                    };
                    constant + edges * graph.edge_count() as f64 + rest
                }
                Shape::Mutual => returned_arcs(graph) / 2.0,
                Shape::TwoPaths => {
                    let walks = degrees(Ends::Tails)
                        .zip(degrees(Ends::Heads))
                        .map(|(leaving, entering)| leaving * entering);
                    walks.sum::<usize>() as f64 - returned_arcs(graph)
                }
                Shape::Isolates => {
                    degrees(Ends::Tails).zip(degrees(Ends::Heads)).filter(|&both| both == (0, 0)).count()
                        as f64
                }
            };
            // Adding zero turns −0 into 0.
            *count = value + 0.0;
        }
    }
}

#[inline(always)]
fn sum_over_edges(graph: &impl Countable, value: impl Fn(usize, usize) -> f64) -> f64 {
    let mut sum = 0.0;
    graph.for_each_edge(|i, j| sum += value(i, j));
    sum
}

#[inline(always)]
fn returned_arcs(graph: &impl Countable) -> f64 {
    sum_over_edges(graph, |i, j| f64::from(graph.has(j, i)))
}

/// The censuses of a graph that have been taken, since many statistics share one.
struct Censuses<'a, G> {
    graph: &'a G,
    taken: Vec<((Pairs, Path), Vec<u64>)>,
}

impl<G: Countable> Censuses<'_, G> {
    #[inline(always)]
    fn of(&mut self, pairs: Pairs, path: Path) -> &[u64] {
        let place = self.taken.iter().position(|(key, _)| *key == (pairs, path)).unwrap_or(self.taken.len());
        if place == self.taken.len() {
            self.taken.push(((pairs, path), self.graph.census(pairs, path)));
        }
        &self.taken[place].1
    }

    #[inline(always)]
    fn partners_of_edges(&mut self, path: Path) -> f64 {
        (0..).zip(self.of(Pairs::Tied, path)).map(|(partners, &edges)| partners * edges).sum::<u64>() as f64
    }
}
