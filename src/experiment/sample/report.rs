//! The answer to a request for draws.

use super::{Length, Measured, Sample};
use crate::chain::layout::BODY;
use crate::ensemble::Rows;
use crate::estimate::{Moments, is_far_outside};
use crate::graph::{Graph, Network};
use crate::model::MarkovChain;
use crate::state::Bits;
use serde::Serialize;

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
    /// The kept graphs, with their chains' ids.
    #[serde(skip)]
    pub graphs: Vec<(u32, Graph)>,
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
    /// Its value in each chain.
    #[serde(skip)]
    pub values: Vec<f64>,
}

impl SampleReport {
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
        let observed = model.simulator.observed_statistics();
        let statistic = |(index, name): (usize, &String)| {
            let values = rows.values(0, index);
            let observed = observed.as_ref().map(|observed| observed[index]);
            SampleStatistic { name: name.clone(), moments: Moments::of(&values), observed, values }
        };
        let statistics: Vec<_> = model.simulator.statistic_names.iter().enumerate().map(statistic).collect();
        let is_far = |statistic: &SampleStatistic| {
            statistic.observed.is_some_and(|observed| is_far_outside(observed, &statistic.values))
        };
        let is_shown_by_search =
            length.measured(model).is_some_and(|measured| measured.is_degenerate == Some(true));
        let kept = || rows.states().map(|(id, state)| (id, &state[BODY..][..model.simulator.copy_words]));
        let graphs: Vec<_> = kept().map_while(|(id, copy)| Some((id, model.graph(copy)?))).collect();
        let states =
            kept().skip(graphs.len()).map(|(id, copy)| (id, model.simulator.model.sites_of(copy))).collect();
        Self {
            request: request.clone(),
            ids: rows.ids(),
            graphs,
            states,
            steps: request.steps(),
            measured: length.measured(model),
            // Chains that follow a burn-in have run longer to make up for the rejections.
            distance: length.distance(model).map(|distance| match length {
                Length::Measured { .. } => distance,
                _ => distance / accepted.unwrap_or(1.0),
            }),
            accepted,
            is_degenerate: observed.is_some().then(|| is_shown_by_search || statistics.iter().any(is_far)),
            statistics,
        }
    }
}
