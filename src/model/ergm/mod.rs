//! Exponential random graph models.

mod change_tables;
mod compiled;
mod fast;
mod formula;
mod statistics;

pub use formula::Formula;
pub use statistics::Statistics;

use crate::chain::{InitialState, Simulator};
use crate::error::{Result, require};
use crate::fixed::Fixed;
use crate::graph::{self, Graph, Network};
use crate::kernel::{Acceptance, Kernel, Proposal, Step, Stepper, WithProposal};
use crate::rng::ChainRng;
use crate::state::State;
use change_tables::ChangeTables;
use compiled::{CompiledErgm, OfWidth};
use fast::ErgmOverrides;
use serde::{Deserialize, Serialize};
use statistics::{Counter, Term};
use std::fmt;
use std::sync::Arc;

/// A Markov chain on graphs whose stationary weight is exp(Σ coefficient × statistic).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ergm {
    formula: String,
    statistics: Statistics,
    coefficients: Vec<f64>,
    kernel: Kernel,
    network: Network,
}

impl Ergm {
    /// Checks a formula and its coefficients against the network's vertices and attributes.
    pub fn new(formula: &Formula, coefficients: &[f64], kernel: Kernel, network: Network) -> Result<Self> {
        let statistics = formula.statistics(&network)?;
        require!(
            coefficients.len() == statistics.names.len(),
            "got {} coefficients, but the formula has {} statistics: {}",
            coefficients.len(),
            statistics.names.len(),
            statistics.names.join(", ")
        );
        for (name, coefficient) in statistics.names.iter().zip(coefficients) {
            require!(coefficient.is_finite(), "the coefficient of {name} must be finite, not {coefficient}");
        }
        ChangeTables::new(&statistics, coefficients)?;
        Ok(Self {
            formula: formula.to_string(),
            statistics,
            coefficients: coefficients.to_vec(),
            kernel,
            network,
        })
    }

    /// The Erdős–Rényi graph whose edges have odds θ.
    pub fn erdos_renyi(theta: f64, kernel: Kernel, network: Network) -> Result<Self> {
        require!(theta > 0.0 && theta.is_finite(), "theta must be a finite number above 0, not {theta}");
        Self::new(&"edges".parse()?, &[libm::log(theta)], kernel, network)
    }

    /// The formula, in a standard spelling.
    pub fn formula(&self) -> &str {
        &self.formula
    }

    /// The statistics that the formula stands for.
    pub fn statistics(&self) -> &Statistics {
        &self.statistics
    }

    /// One coefficient for each statistic.
    pub fn coefficients(&self) -> &[f64] {
        &self.coefficients
    }

    /// The rule for one step.
    pub fn kernel(&self) -> Kernel {
        self.kernel
    }

    /// The vertices, and the observed graph if there is one.
    pub fn network(&self) -> &Network {
        &self.network
    }

    /// The number of pairs of vertices.
    pub fn dyads(&self) -> u32 {
        graph::dyads(self.statistics.vertices) as u32
    }

    /// θ, if this is an Erdős–Rényi model.
    pub fn constant_theta(&self) -> Option<f64> {
        (self.statistics.terms == [Term::Edges]).then(|| libm::exp(self.coefficients[0]))
    }

    /// The statistics of the observed graph, if there is one.
    pub fn observed(&self) -> Option<Vec<f64>> {
        Some(self.statistics.count(self.network.graph()?))
    }

    /// The observed graph if there is one, and otherwise the empty graph.
    pub fn default_start(&self) -> InitialState {
        if self.network.graph().is_some() { InitialState::Observed } else { InitialState::Empty }
    }

    /// The mean number of edges under π, if the edges are independent.
    pub fn exact_mean_edges(&self) -> Result<Option<f64>> {
        let is_dyadic = |term: &Term| matches!(term, Term::Edges | Term::SameClass(_) | Term::EndValues(_));
        let weights = ChangeTables::new(&self.statistics, &self.coefficients)?;
        let vertices = self.statistics.vertices;
        let empty = Graph::empty(vertices);
        let complete = Graph::complete(vertices);
        let chance =
            |(i, j)| Acceptance::HeatBath.chance(Fixed(weights.log_odds::<0>(&empty, i, j)).to_nats());
        Ok(self.statistics.terms.iter().all(is_dyadic).then(|| complete.edges().map(chance).sum()))
    }

    /// The graph that some packed words stand for.
    pub(crate) fn unpack(&self, copy: &[u32]) -> Graph {
        Graph::empty(self.statistics.vertices).unpack(copy)
    }

    /// Whether every step toggles an edge, so that the chain never mixes.
    pub(crate) fn is_periodic(&self) -> Result<bool> {
        Ok(self.kernel.is_periodic_when_flat(self.dyads().into()) && self.compile()?.tables.is_flat())
    }

    fn compile(&self) -> Result<Arc<CompiledErgm>> {
        Ok(Arc::new(CompiledErgm {
            vertices: self.statistics.vertices,
            tables: ChangeTables::new(&self.statistics, &self.coefficients)?,
            counter: Counter::new(&self.statistics),
            names: self.statistics.names.clone(),
            observed: self.network.graph().cloned(),
        }))
    }

    /// Takes chain 0 of a seed through some steps, and tells what happened in each.
    pub(crate) fn trace(
        &self,
        graph: &mut Graph,
        steps: u32,
        seed: u64,
    ) -> Result<Vec<Step<(usize, usize)>>> {
        struct Trace<'a>(OfWidth<0>, Kernel, &'a mut Graph, u32, ChainRng);

        impl WithProposal for Trace<'_> {
            type Output = Vec<Step<(usize, usize)>>;

            fn call<P: Proposal>(self) -> Self::Output {
                let Self(model, kernel, graph, steps, rng) = self;
                Stepper::<P>::new(kernel, graph.sites()).trace(&model, graph, steps, rng)
            }
        }

        let rng = ChainRng::new(seed, 0);
        Ok(self.kernel.with_proposal(Trace(OfWidth(self.compile()?), self.kernel, graph, steps, rng)))
    }

    pub(crate) fn simulator(&self) -> Result<Simulator> {
        let compiled = self.compile()?;
        let overrides = Arc::new(ErgmOverrides::new(Arc::clone(&compiled)));
        Ok(Simulator::new(Arc::new(OfWidth::<0>(compiled)), self.kernel, overrides))
    }
}

impl fmt::Display for Ergm {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let coefficients: Vec<_> =
            self.coefficients.iter().map(|value| (*value as f32 + 0.0).to_string()).collect();
        let vertices = self.statistics.vertices;
        let coefficients = coefficients.join(", ");
        write!(formatter, "{} with ({coefficients}) on {vertices} vertices, {}", self.formula, self.kernel)
    }
}
