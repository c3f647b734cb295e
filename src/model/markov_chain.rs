//! Any model under any kernel, as one type.

use super::hypercube::{CAP_MULTIPLE, LEAST_CAP};
use super::{Ergm, Family, Growth, LevelLaw, MAX_BITS, MAX_STEPS, Model, SparseChain, step_cap};
use crate::chain::{NoOverrides, Simulator, Start};
use crate::error::{Result, invalid, require};
use crate::flip_model::FlipModel;
use crate::graph::{Graph, Network};
use crate::kernel::{Kernel, checkerboard};
use crate::state::{Bits, State};
use serde_json::{Value, json};
use std::fmt;
use std::sync::Arc;

/// A model under a kernel, as every experiment takes it. A [`Model`], an [`Ergm`](super::Ergm) or
/// [`Spins`](super::Spins) converts into one.
#[derive(Clone)]
pub struct MarkovChain {
    pub(crate) simulator: Simulator,
    pub(crate) family: Arc<dyn Family>,
    lumped: Option<Arc<Model>>,
}

impl MarkovChain {
    /// A chain for a model of your own. It runs on the CPU, and its results cannot be stored.
    pub fn new(model: impl FlipModel, kernel: Kernel) -> Result<Self> {
        kernel.check_flips()?;
        let sites = model.empty().sites();
        require!(
            (1..=MAX_BITS.into()).contains(&sites),
            "a model needs from 1 to {MAX_BITS} sites, not {sites}"
        );
        require!(!model.statistic_names().is_empty(), "a model needs at least one statistic");
        require!(
            !kernel.is_sweep() || model.first_colour().is_some_and(|colour| colour.sites() == sites),
            "the {kernel} kernel needs a model whose `first_colour` has a bit for each site"
        );
        let family = OwnModel { sites, kernel, has_observed: model.observed().is_some() };
        Ok(Self::of_family(Arc::new(family), Simulator::new(Arc::new(model), kernel, Arc::new(NoOverrides))))
    }

    pub(super) fn of_family(family: Arc<dyn Family>, simulator: Simulator) -> Self {
        Self { lumped: family.lumped().map(Arc::new), family, simulator }
    }

    /// The rule for one step.
    pub fn kernel(&self) -> Kernel {
        self.simulator.kernel
    }

    /// The number of sites, or `u32::MAX` for a network with more pairs than that.
    pub fn sites(&self) -> u32 {
        self.simulator.sites.try_into().unwrap_or(u32::MAX)
    }

    /// As [`Family::sparse`].
    pub(crate) fn sparse(&self) -> Option<&SparseChain> {
        self.family.sparse()
    }

    /// Refuses a chain whose states are lists of edges, for a command that follows its flips.
    pub(crate) fn check_flips(&self) -> Result<()> {
        let Some(network) = self.sparse().and(self.network()) else { return Ok(()) };
        let others = "`burnin()`, `sample()` and `gof()` take it";
        network.check_all_pairs("this command").map_err(|error| invalid!("{error}; {others}"))?;
        Err(invalid!("this command does not take a model with constraints; {others}"))
    }

    /// Those of the observed state, if there is one and all of it is known.
    pub(crate) fn observed_statistics(&self) -> Option<Vec<f64>> {
        if self.sparse().is_some_and(SparseChain::has_missing_pairs) {
            return None;
        }
        self.simulator.observed_statistics()
    }

    /// How many of its statistics are in the model. The others follow them, and are only monitored.
    pub(crate) fn fitted_statistics(&self) -> usize {
        self.statistic_names().len() - self.family.monitored()
    }

    /// How a sentence calls its moves.
    pub(crate) fn moves_in_words(&self) -> &'static str {
        if self.kernel() == Kernel::Switch { "the switches" } else { "single flips" }
    }

    /// About how many words a state takes once its chain has ended.
    pub(crate) fn kept_words(&self) -> usize {
        let words = self.simulator.copy_words;
        self.sparse().map_or(words, |sparse| words.min(2 * sparse.usual_size()))
    }

    /// The names of the model's statistics.
    pub fn statistic_names(&self) -> &[String] {
        &self.simulator.statistic_names
    }

    /// The vertices, if its states are graphs.
    pub fn network(&self) -> Option<&Network> {
        self.family.ergm().map(Ergm::network)
    }

    /// The names of the vertices if its states are graphs, and otherwise those of the sites.
    pub fn names(&self) -> Vec<String> {
        match self.own_names() {
            [] => (1..=self.sites()).map(|number| number.to_string()).collect(),
            names => names.to_vec(),
        }
    }

    /// Those of [`Self::names`] that are more than the numbers from 1.
    pub(crate) fn own_names(&self) -> &[String] {
        self.network().map_or_else(|| self.family.own_names(), Network::names)
    }

    /// The [indices](State::site) of the sites, in the order in which files and results list them. The pairs of a
    /// graph go along the rows of its matrix.
    pub fn sites_in_order(&self) -> Vec<usize> {
        match self.network() {
            Some(network) => {
                pairs_in_order(network).into_iter().map(|pair| network.dyads().index_of(pair)).collect()
            }
            None => (0..self.sites() as usize).collect(),
        }
    }

    /// The names of the sites, in that order. That of a pair has the names of its vertices.
    pub fn site_names(&self) -> Vec<String> {
        let Some(network) = self.network() else { return self.names() };
        pairs_in_order(network).into_iter().map(|pair| pair_name(network, pair)).collect()
    }

    /// How a sentence calls the site with this index.
    pub(crate) fn site_in_words(&self, index: u32) -> String {
        match self.network() {
            Some(network) => format!("the pair {}", pair_name(network, network.dyads().nth(index))),
            None => format!("site {}", self.names()[index as usize]),
        }
    }

    /// The values of a site that is 0, and of one that is 1: −1 and 1 for such spins.
    pub fn site_values(&self) -> [i8; 2] {
        self.family.site_values()
    }

    /// As [`Family::lumped`].
    pub(crate) fn lumped(&self) -> Option<&Model> {
        self.lumped.as_deref()
    }

    /// Whether (S, d) shows the whole distance, and a formula gives its law under π.
    pub(crate) fn is_lumped(&self) -> bool {
        self.lumped.is_some() || self.family.displacement_rates().is_some()
    }

    /// The law of S under π, if the chain is lumped.
    pub(crate) fn levels(&self) -> Option<LevelLaw> {
        let of_fixed_ones =
            || self.family.displacement_rates().and(self.family.fixed_ones()).map(LevelLaw::certain);
        self.lumped().map(LevelLaw::new).or_else(of_fixed_ones)
    }

    /// If the chain is lumped, some steps that show its distance fall to about `eps` from a start with so many ones.
    pub(crate) fn lumped_horizon(&self, ones: u32, eps: f64) -> Option<u32> {
        match self.lumped() {
            Some(model) => Some(model.horizon(ones, eps)),
            None => self.family.displacement_rates().and(self.family.horizon(eps)),
        }
    }

    /// The graph that a packed state stands for, if its states are graphs that fit a matrix.
    pub(crate) fn graph(&self, copy: &[u32]) -> Option<Graph> {
        let dyads = Some(self.network()?.dyads()).filter(|dyads| dyads.fit_a_matrix())?;
        self.sparse()
            .map_or_else(|| Some(Graph::on(dyads).unpack(copy)), |sparse| sparse.graph(copy).to_matrix())
    }

    /// The same law under another kernel, if its family can change that.
    pub(crate) fn with_kernel(&self, kernel: Kernel) -> Self {
        self.family.with_kernel(kernel).unwrap_or_else(|| self.clone())
    }

    /// Whether the two are known to be the same chain.
    pub(crate) fn is_same(&self, other: &Self) -> bool {
        self.family.is_same(&*other.family)
    }

    /// The longest run that the program chooses by itself.
    pub(crate) fn step_cap(&self) -> u32 {
        if let Some(sparse) = self.sparse() {
            return (sparse.step_cap() as u32).clamp(LEAST_CAP, MAX_STEPS);
        }
        if !self.kernel().is_sweep() {
            let of_family = CAP_MULTIPLE * self.family.usual_steps().unwrap_or(0.0);
            return step_cap(self.sites()).max(of_family as u32).min(MAX_STEPS);
        }
        ((CAP_MULTIPLE * libm::log(self.sites().into())) as u32).max(self.simulator.steps_for(LEAST_CAP))
    }

    /// A bound on what fixed-point arithmetic adds to a distance in these steps.
    pub(crate) fn rounding_error(&self, steps: u32) -> f64 {
        let kernel = self.kernel();
        if let Some(sparse) = self.sparse() {
            sparse.rounding_error(steps)
        } else if let Some(error) = self.family.relative_error() {
            // Each move diverges by at most the square of that. Pinsker's inequality turns the sum into a distance.
            error * (f64::from(steps) / 2.0).sqrt()
        } else if kernel.is_sweep() {
            checkerboard::rounding_error(
                f64::from(steps) * f64::from(self.sites()),
                self.family.rounded_terms(),
            )
        } else {
            kernel.acceptance().rounding_error(f64::from(steps) * kernel.moves_per_step())
        }
    }

    pub(crate) fn cutoff_constant(&self) -> Option<f64> {
        self.lumped().map_or_else(|| self.family.cutoff_constant(), Model::cutoff_constant)
    }

    pub(crate) fn growth(&self) -> Growth {
        self.family.growth().unwrap_or_else(|| Growth::usual(self.sites(), self.kernel().is_sweep()))
    }

    /// The predicted cutoff time from the worst start.
    pub(crate) fn cutoff_time(&self) -> Option<f64> {
        Some(self.cutoff_constant()? * self.growth().time())
    }

    /// As [`Family::limit_profile`].
    pub(crate) fn limit_profile(&self, start: &Start, offset: f64) -> Option<f64> {
        match self.lumped() {
            Some(model) if self.is_slow_start(start) => model.limit_profile(offset),
            _ => self.family.limit_profile(start, offset),
        }
    }

    /// Where a formula gives it. For a lumped chain it is that of the number of ones.
    pub(crate) fn relaxation_time(&self) -> Option<f64> {
        self.lumped().map_or_else(|| self.family.relaxation_time(), Model::relaxation_time)
    }

    /// The fields of the JSON that describe the model and its kernel.
    pub(crate) fn description(&self) -> Value {
        let mut description = self.family.description();
        description["kernel"] = json!(self.kernel());
        description["n"] = self.simulator.sites.into();
        description
    }
}

fn pair_name(network: &Network, (i, j): (usize, usize)) -> String {
    let link = if network.kind().is_directed() { "->" } else { "--" };
    format!("{} {link} {}", network.names()[i], network.names()[j])
}

fn pairs_in_order(network: &Network) -> Vec<(usize, usize)> {
    let mut pairs: Vec<_> = network.dyads().all().collect();
    pairs.sort_unstable();
    pairs
}

impl fmt::Display for MarkovChain {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.family.fmt(formatter)
    }
}

impl fmt::Debug for MarkovChain {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "MarkovChain({self})")
    }
}

/// The family of a caller's own [`FlipModel`].
struct OwnModel {
    sites: u64,
    kernel: Kernel,
    has_observed: bool,
}

impl Family for OwnModel {
    fn description(&self) -> Value {
        json!({ "model": { "sites": self.sites } })
    }

    fn target(&self) -> String {
        "your model".into()
    }

    fn checkerboard(&self) -> Option<Bits> {
        Some(Bits::from_fn(self.sites as u32, |site| site % 2 == 0))
    }

    fn default_start(&self) -> Start {
        if self.has_observed { Start::Observed } else { Start::Zeros }
    }
}

impl fmt::Display for OwnModel {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "a model on {} sites, {}", self.sites, self.kernel)
    }
}
