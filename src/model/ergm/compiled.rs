//! An ERGM compiled to integer tables: its [`FlipModel`], and its shader.

use super::MaxDegrees;
use super::change_tables::ChangeTables;
use super::constraints::Constraint;
use super::statistics::{Countable, Statistics};
use crate::fixed::Fixed;
use crate::flip_model::FlipModel;
use crate::graph::{Dyads, Graph, Matrix, SparseGraph};
use crate::state::GraphLayout;
use crate::state::State;
use crate::wgsl::{ShaderSource, fragment};
use std::sync::Arc;

/// What chains need of an [`Ergm`](super::Ergm).
#[derive(Clone)]
pub struct CompiledErgm {
    pub statistics: Statistics,
    /// Those, and then any that are only monitored.
    pub counted: Statistics,
    pub coefficients: Vec<f64>,
    pub constraints: Vec<Constraint>,
    pub max_degrees: MaxDegrees,
    pub tables: ChangeTables,
    pub observed: Option<Graph>,
}

/// The model, with its loops compiled for rows of `WORDS` 64-bit words. 0 stands for any width.
pub struct OfWidth<const WORDS: usize>(pub Arc<CompiledErgm>);

impl<const WORDS: usize> FlipModel for OfWidth<WORDS> {
    type State = Graph;

    fn empty(&self) -> Graph {
        Graph::on(self.0.dyads())
    }

    #[inline(always)]
    fn log_odds(&self, graph: &Graph, pair: (usize, usize)) -> Fixed {
        Fixed(self.0.tables.log_odds(Matrix::<WORDS>(graph), pair))
    }

    fn statistic_names(&self) -> Vec<String> {
        self.0.counted.names().to_vec()
    }

    #[inline(always)]
    fn statistics(&self, graph: &Graph, values: &mut [f64]) {
        self.0.counted.count_into(graph, values);
    }

    fn coefficients(&self) -> Option<Vec<f64>> {
        Some(self.0.finite_coefficients())
    }

    fn probes(&self) -> Vec<(String, Graph)> {
        super::probes::probes(&self.0)
    }

    fn observed(&self) -> Option<Graph> {
        self.0.observed.clone()
    }

    fn violation(&self, graph: &Graph) -> Option<String> {
        self.0.violation(graph)
    }

    fn extremes(&self) -> Option<[Graph; 2]> {
        self.0.tables.is_monotone().then(|| [self.empty(), self.empty().with_ones(u64::MAX)])
    }
}

impl CompiledErgm {
    pub fn vertices(&self) -> usize {
        self.dyads().vertices
    }

    #[inline(always)]
    pub fn dyads(&self) -> Dyads {
        self.statistics.dyads()
    }

    /// A statistic with an infinite coefficient is the same in all graphs, so the log weight can do without it.
    pub fn finite_coefficients(&self) -> Vec<f64> {
        self.coefficients.iter().map(|&value| if value.is_finite() { value } else { 0.0 }).collect()
    }

    pub fn violation(&self, graph: &Graph) -> Option<String> {
        self.violation_by(graph, |constraint| constraint.allows(graph))
    }

    /// The same where infinite coefficients only forbid.
    pub fn violation_of_sparse(&self, graph: &SparseGraph) -> Option<String> {
        self.violation_by(graph, |constraint| constraint.penalty.count_sparse(graph) == [0.0])
    }

    fn violation_by(&self, graph: &impl Countable, allows: impl Fn(&Constraint) -> bool) -> Option<String> {
        for (most, first_row) in self.max_degrees.iter().zip([0, self.dyads().in_row(0)]) {
            let greatest =
                (0..self.vertices()).map(|vertex| graph.degree(first_row + vertex)).max().unwrap_or(0);
            if let Some(most) = most.filter(|&most| greatest > most as usize) {
                return Some(format!("has a degree of {greatest}, where the most that is allowed is {most}"));
            }
        }
        let broken = self.constraints.iter().find(|constraint| !allows(constraint))?.statistic;
        let name = &self.statistics.names()[broken];
        Some(if self.coefficients[broken] < 0.0 {
            format!("has {name:?}, which a coefficient of -Inf forbids")
        } else {
            format!("has less {name:?} than a coefficient of Inf asks for")
        })
    }

    /// The model's part of a shader.
    pub fn shader(&self) -> ShaderSource {
        let mut source = self.rows_shader();
        source.include(fragment!("model/graph"));
        self.tables.shader(self.vertices().div_ceil(32), &mut source);
        source
    }

    /// The fragment that reads a graph.
    pub fn rows_shader(&self) -> ShaderSource {
        let empty = Graph::on(self.dyads());
        let layout = GraphLayout::new(&empty);
        let mut source = ShaderSource::new();
        source.include(fragment!("model/graph_rows"));
        source.number("VERTICES", self.vertices());
        source.number("IN_ROWS", empty.in_row(0));
        source.number("FIRST_MODE", empty.kind().first_mode().unwrap_or(0));
        source.number("GROUP", GraphLayout::GROUP);
        source.number("DEGREES", layout.degrees);
        source.number("ROWS", layout.rows);
        source.number("ROW_WORDS", layout.row_words);
        source.place_of_sites(layout.rows, 2);
        source
    }
}
