//! The answer to a request for draws.

use super::{Length, Measured, Sample};
use crate::chain::layout::BODY;
use crate::ensemble::Rows;
use crate::estimate::{Moments, is_far_outside};
use crate::graph::{Graph, Network, SparseGraph};
use crate::model::MarkovChain;
use crate::state::Bits;
use serde::Serialize;
use std::borrow::Cow;

/// The answer to a [`Sample`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SampleReport {
    /// What was asked.
    #[serde(skip)]
    pub(crate) request: Sample,
    /// The chains' ids.
    #[serde(skip)]
    pub ids: Vec<u32>,
    /// The kept graphs of up to 2,048 vertices, with their chains' ids.
    #[serde(skip)]
    pub graphs: Vec<(u32, Graph)>,
    /// In their place, those with more vertices.
    #[serde(skip)]
    pub large_graphs: Vec<(u32, SparseGraph)>,
    /// The kept states that are no graphs, with their chains' ids.
    #[serde(skip)]
    pub states: Vec<(u32, Bits)>,
    /// The steps that each chain took. A few exact draws take some multiple of this.
    pub steps: u32,
    /// The burn-in, if one was searched for or the draws are exact.
    pub measured: Option<Measured>,
    /// The distance from π that is claimed for a draw, rounding included. Given steps claim none.
    pub distance: Option<f64>,
    /// If chains ran without a barrier of the model, the share of them that ended in an allowed state.
    pub accepted: Option<f64>,
    /// Whether the observed graph lies far outside the sample.
    pub is_degenerate: Option<bool>,
    /// In ergm's order; for a spin system, `ones` and `energy`.
    pub statistics: Vec<SampleStatistic>,
}

/// One statistic over the sample.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SampleStatistic {
    /// Its name in ergm.
    pub name: String,
    /// Its mean, standard deviation and standard error.
    #[serde(flatten)]
    pub moments: Moments,
    /// Its value in the observed graph.
    pub observed: Option<f64>,
    /// How many standard deviations that lies above the mean, if the draws differ.
    pub z: Option<f64>,
    /// Twice the share of the graphs at or beyond that value, on its nearer side. The observed graph counts as one of them.
    pub p: Option<f64>,
    /// Its value in each chain.
    #[serde(skip)]
    pub values: Vec<f64>,
}

impl SampleStatistic {
    fn new(name: &str, values: Vec<f64>, observed: Option<f64>) -> Self {
        let moments = Moments::of(&values);
        let has_spread = moments.sd > TIE * moments.mean.abs();
        let z = observed.filter(|_| has_spread).map(|observed| (observed - moments.mean) / moments.sd);
        let p = |observed| {
            (2.0 * (1 + at_or_beyond(observed, &values)) as f64 / (1 + values.len()) as f64).min(1.0)
        };
        Self { name: name.into(), moments, observed, z, p: observed.map(p), values }
    }
}

/// The same terms in another order can give a sum that differs by this share.
const TIE: f64 = 1e-12;

/// How many draws lie at or beyond a value, on its nearer side.
pub fn at_or_beyond(observed: f64, drawn: &[f64]) -> usize {
    let tolerance = TIE * observed.abs();
    let at_most = drawn.iter().filter(|&&value| value <= observed + tolerance).count();
    at_most.min(drawn.iter().filter(|&&value| value >= observed - tolerance).count())
}

impl SampleReport {
    /// The kept graphs of any size, with their chains' ids.
    pub fn sparse_graphs(&self) -> impl Iterator<Item = (u32, Cow<'_, SparseGraph>)> {
        let small = self.graphs.iter().map(|(id, graph)| (*id, Cow::Owned(graph.into())));
        small.chain(self.large_graphs.iter().map(|(id, graph)| (*id, Cow::Borrowed(graph))))
    }

    /// How many those are.
    pub(crate) fn graph_count(&self) -> usize {
        self.graphs.len() + self.large_graphs.len()
    }

    /// The model, which names the vertices or the sites of the draws.
    pub fn model(&self) -> &MarkovChain {
        &self.request.model
    }

    /// The vertices of its graphs.
    pub fn network(&self) -> Option<&Network> {
        self.model().network()
    }

    pub(super) fn new(request: &Sample, rows: &Rows, accepted: Option<f64>) -> Self {
        let Sample { model, length, .. } = request;
        let observed = model.observed_statistics();
        let statistic = |(index, name): (usize, &String)| {
            SampleStatistic::new(
                name,
                rows.values(0, index),
                observed.as_ref().map(|observed| observed[index]),
            )
        };
        let statistics: Vec<_> = model.simulator.statistic_names.iter().enumerate().map(statistic).collect();
        let is_far = |statistic: &SampleStatistic| {
            statistic.observed.is_some_and(|observed| is_far_outside(observed, &statistic.values))
        };
        let is_shown_by_search =
            length.measured(model).is_some_and(|measured| measured.is_degenerate == Some(true));
        let (mut graphs, mut large_graphs, mut states) = (Vec::new(), Vec::new(), Vec::new());
        for (id, state) in rows.states() {
            // A perfect draw has a second copy, and a list of edges lacks its empty room.
            let copy = &state[BODY..state.len().min(BODY + model.simulator.copy_words)];
            match (model.graph(copy), model.sparse()) {
                (Some(graph), _) => graphs.push((id, graph)),
                (None, Some(sparse)) => large_graphs.push((id, sparse.graph(copy))),
                (None, None) => states.push((id, model.simulator.model.sites_of(copy))),
            }
        }
        Self {
            request: request.clone(),
            ids: rows.ids(),
            graphs,
            large_graphs,
            states,
            steps: request.steps(),
            measured: length.measured(model),
            // Chains that follow a burn-in have run longer to make up for the rejections.
            distance: length.distance(model).map(|distance| match length {
                Length::Measured { .. } => distance,
                _ => distance / accepted.unwrap_or(1.0),
            }),
            accepted,
            is_degenerate: observed
                .is_some()
                .then(|| is_shown_by_search || statistics[..model.fitted_statistics()].iter().any(is_far)),
            statistics,
        }
    }
}
