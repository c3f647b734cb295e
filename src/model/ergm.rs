//! Exponential random graph models, and their chains compiled to integer tables.

use super::fixed::{self, AcceptanceTables};
use super::kernel::tnt_removal_odds;
use super::statistic::{Counter, Term};
use super::weights::ChangeTables;
use super::{Formula, Kernel, Statistics};
use crate::error::{Result, invalid, require};
use crate::graph::{self, Graph, Network};
use serde::{Deserialize, Serialize};
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

/// Where chains on graphs start.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum InitialState {
    /// No edges.
    Empty,
    /// Every edge.
    Complete,
    /// The user's graph.
    Observed,
    /// The first so many pairs (0, 1), (0, 2), (1, 2), (0, 3) …
    #[serde(untagged)]
    Ones(u32),
}

impl fmt::Display for InitialState {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Empty => formatter.pad("empty"),
            Self::Complete => formatter.pad("complete"),
            Self::Observed => formatter.pad("observed"),
            Self::Ones(edges) => write!(formatter, "{edges}-edge"),
        }
    }
}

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
        let chance = |(i, j)| Kernel::Glauber.acceptance(fixed::to_nats(weights.log_odds(&empty, i, j)));
        Ok(self.statistics.terms.iter().all(is_dyadic).then(|| complete.edges().map(chance).sum()))
    }

    /// The graph that a start stands for.
    pub fn start_graph(&self, start: InitialState) -> Result<Graph> {
        let vertices = self.statistics.vertices;
        match start {
            InitialState::Empty => Ok(Graph::empty(vertices)),
            InitialState::Complete => Ok(Graph::complete(vertices)),
            InitialState::Observed => {
                self.network.graph().cloned().ok_or_else(|| invalid!("the observed start needs `graph`"))
            }
            InitialState::Ones(edges) => {
                require!(edges <= self.dyads(), "{vertices} vertices have no graph with {edges} edges");
                let pairs = (0..vertices).flat_map(|j| (0..j).map(move |i| (i, j)));
                Ok(Graph::from_edges(vertices, pairs.take(edges as usize)))
            }
        }
    }

    /// Compiles the model.
    pub fn chain(&self) -> Result<Arc<GraphChain>> {
        let dyads = self.dyads();
        let removal_odds =
            |edges: u32| fixed::from_nats(libm::log(tnt_removal_odds(edges.max(1).into(), dyads.into())));
        Ok(Arc::new(GraphChain {
            vertices: self.statistics.vertices,
            kernel: self.kernel,
            weights: ChangeTables::new(&self.statistics, &self.coefficients)?,
            removal_odds: if self.kernel == Kernel::Tnt {
                (0..=dyads).map(removal_odds).collect()
            } else {
                Vec::new()
            },
            curves: AcceptanceTables::new(),
            counter: Counter::new(&self.statistics),
        }))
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

/// What an engine needs to run a chain on graphs. One copy of the chain is stored as
/// `[edges, degree sums of groups of vertices…, degrees…, rows…]`; the sums let `tnt` find the
/// k-th edge without a list that depends on the chain's history.
#[derive(Debug)]
pub struct GraphChain {
    pub(crate) vertices: usize,
    pub(crate) kernel: Kernel,
    pub(crate) weights: ChangeTables,
    /// For `tnt`, the log of [`tnt_removal_odds`] by the number of edges.
    pub(crate) removal_odds: Vec<i64>,
    pub(crate) curves: AcceptanceTables,
    pub(crate) counter: Counter,
}

impl GraphChain {
    pub(crate) const GROUP: usize = 16;

    /// Whether the sites coupling keeps the order of two graphs.
    pub fn is_monotone(&self) -> bool {
        matches!(self.kernel, Kernel::Lazy | Kernel::Glauber) && self.weights.is_monotone()
    }

    /// Whether every step toggles an edge, so that the chain never mixes.
    pub fn is_periodic(&self) -> bool {
        (self.kernel == Kernel::Metropolis || (self.kernel == Kernel::Tnt && self.vertices == 2))
            && self.weights.is_uniform()
    }

    /// About how many steps on the hypercube one step costs, in the densest graph.
    pub(crate) fn worst_step_cost(&self) -> u64 {
        let rows = if self.weights.by_side_partners.is_empty() { 1 } else { self.vertices };
        8 + (rows * self.vertices.div_ceil(64)) as u64
    }

    /// The greatest uniform that accepts a toggle, in a graph with `edges` edges.
    #[inline(always)]
    pub(crate) fn threshold(&self, log_odds: i64, present: bool, edges: u32) -> u64 {
        let log_ratio = if present { -log_odds } else { log_odds };
        match self.kernel {
            Kernel::Lazy | Kernel::Metropolis => self.curves.metropolis(log_ratio),
            Kernel::Glauber => self.curves.glauber(log_ratio),
            Kernel::Tnt => self.tnt_threshold(log_odds, present, edges),
        }
    }

    #[inline(always)]
    pub(crate) fn tnt_threshold(&self, log_odds: i64, present: bool, edges: u32) -> u64 {
        let log_odds = log_odds + self.removal_odds[(edges + u32::from(!present)) as usize];
        self.curves.metropolis(std::hint::select_unpredictable(present, -log_odds, log_odds))
    }

    pub(crate) fn degree_words(&self) -> Range<usize> {
        let first = 1 + self.vertices.div_ceil(Self::GROUP);
        first..first + self.vertices
    }

    pub(crate) fn copy_words(&self) -> usize {
        self.degree_words().end + self.vertices * self.vertices.div_ceil(32)
    }

    /// Writes a graph's statistics, each as the two words of a double, the low one first.
    #[inline(always)]
    pub(crate) fn observe(&self, graph: &Graph, record: &mut [u32]) {
        for (words, value) in record.as_chunks_mut().0.iter_mut().zip(self.counter.count(graph)) {
            *words = [value.to_bits() as u32, (value.to_bits() >> 32) as u32];
        }
    }

    pub(crate) fn read(&self, copy: &[u32]) -> Graph {
        Graph::from_packed_rows(self.vertices, &copy[self.degree_words().end..])
    }

    #[inline(always)]
    pub(crate) fn write(&self, graph: &Graph, copy: &mut [u32]) {
        let degrees = self.degree_words();
        copy[..degrees.start].fill(0);
        for i in 0..self.vertices {
            copy[degrees.start + i] = graph.degree(i) as u32;
            copy[1 + i / Self::GROUP] += copy[degrees.start + i];
        }
        copy[0] = graph.edge_count() as u32;
        graph.pack_rows(&mut copy[degrees.end..]);
    }
}
