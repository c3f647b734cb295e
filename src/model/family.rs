//! What a family of models tells the experiments, beside how its chains step.

use super::{Ergm, Growth, MarkovChain, Model, SparseChain};
use crate::chain::{ChainSpec, Start};
use crate::error::Result;
use crate::graph::Interactions;
use crate::kernel::Kernel;
use crate::rng::ChainRng;
use crate::state::Bits;
use serde::Serialize;
use serde_json::Value;
use std::any::Any;
use std::fmt::Display;
use std::sync::Arc;

/// A function of the values of some statistics.
pub(crate) type OfStatistics = Arc<dyn Fn(&[f64]) -> f64 + Send + Sync>;

/// Makes a state from the randomness of a chain.
pub(crate) type Draw = Arc<dyn Fn(ChainRng) -> Bits + Send + Sync>;

/// A model under a kernel. Experiments ask it what it has, and never which family it is of. Each
/// default says that it has nothing of the kind.
pub(crate) trait Family: Any + Display + Send + Sync {
    /// The fields of the JSON that describe it.
    fn description(&self) -> Value;

    /// Its law in words, without its size.
    fn target(&self) -> String;

    fn parameter(&self) -> SweepParameter {
        SweepParameter::default()
    }

    /// Its name among the [`STORED_FAMILIES`](super::STORED_FAMILIES), and its stored form.
    fn stored(&self) -> Option<(&'static str, Value)> {
        None
    }

    fn is_same(&self, _other: &dyn Any) -> bool {
        false
    }

    /// The same law under another kernel.
    fn with_kernel(&self, _kernel: Kernel) -> Option<MarkovChain> {
        None
    }

    /// The kernel that gives a sample in the least time.
    fn cheapest_kernel(&self) -> Option<Kernel> {
        None
    }

    /// The most rounded terms that a site's log odds are the sum of.
    fn rounded_terms(&self) -> usize {
        1
    }

    /// The model, if its states are graphs.
    fn ergm(&self) -> Option<&Ergm> {
        None
    }

    /// If its states are lists of edges. It then has no flips, pairs or curves, and unless it is small, no list of its sites.
    fn sparse(&self) -> Option<&SparseChain> {
        None
    }

    /// The graph that its sites lie on.
    fn interactions(&self) -> Option<&Interactions> {
        None
    }

    /// The names of its sites, unless they go by their numbers or are pairs of vertices.
    fn own_names(&self) -> &[String] {
        self.interactions().map_or(&[], Interactions::own_names)
    }

    /// How tables write a site that is 0, and one that is 1.
    fn site_values(&self) -> [i8; 2] {
        [0, 1]
    }

    /// The same in words.
    fn site_labels(&self) -> [String; 2] {
        self.site_values().map(|value| value.to_string())
    }

    /// Where a single chain starts unless it is told.
    fn default_start(&self) -> Start {
        Start::Zeros
    }

    /// All zeros, or else an allowed state with few ones.
    fn least_start(&self) -> Start {
        Start::Zeros
    }

    /// In words, what may keep single flips from reaching every allowed state.
    fn barrier(&self) -> Option<String> {
        None
    }

    /// If it has a barrier: a model without any, whose law is this one's wherever its further statistics are all 0.
    fn without_barriers(&self) -> Result<Option<MarkovChain>> {
        Ok(None)
    }

    /// The starts that may take longest to forget, the likeliest first. A sweep tries them all. Each has its name in
    /// words, unless it has one of its own.
    fn slow_starts(&self) -> Vec<(Start, Option<&'static str>)> {
        vec![(self.default_start(), None)]
    }

    /// Whether symmetry gives all sites that begin alike the same mean, under a kernel that picks them at random.
    /// (S, d) then shows all that their means can.
    fn are_sites_alike(&self, _start: &Start) -> bool {
        false
    }

    /// Whether a start is known to be the slower of the two extreme states.
    fn is_slow_start(&self, _start: &Start) -> bool {
        false
    }

    /// The sites of [`Start::Checkerboard`], if it has one.
    fn checkerboard(&self) -> Option<Bits>;

    /// How many of its last statistics are counted only because they were asked for.
    fn monitored(&self) -> usize {
        0
    }

    /// The energy, if it is none of its statistics and no weighted sum of them.
    fn energy(&self) -> Option<OfStatistics> {
        None
    }

    /// Chains from a start with its first `ones` sites 1, whose states keep (S, d) up to date.
    fn counted_from(&self, _ones: u32) -> Option<ChainSpec> {
        None
    }

    /// The chain on the hypercube that moves as this one does, if it treats all sites alike. π is then
    /// known, (S, d) shows the whole distance, and curves can be solved at any size.
    fn lumped(&self) -> Option<Model> {
        None
    }

    /// The number of ones, if no step changes it.
    fn fixed_ones(&self) -> Option<u32> {
        None
    }

    /// If the ones are fixed and it treats all sites alike: the chances that a step adds to the ones that lie off the start's
    /// sites, and takes from them, by their number. Such a chain is lumped too.
    fn displacement_rates(&self) -> Option<&[[f64; 2]]> {
        None
    }

    /// Draws from π without a chain. Curves are then measured against those.
    fn direct_draws(&self) -> Option<Draw> {
        None
    }

    /// About how many steps it needs, if that is far more than n ln n. Budgets are a multiple of this.
    fn usual_steps(&self) -> Option<f64> {
        None
    }

    /// The steps after which its distance should be below `eps`, where theory says. That only places the times, so
    /// it needs [direct draws](Self::direct_draws).
    fn horizon(&self, _eps: f64) -> Option<u32> {
        None
    }

    /// If its moves need no tables of logarithms: the most by which the chance of an outcome of one errs, as a share of it.
    fn relative_error(&self) -> Option<f64> {
        None
    }

    /// The mean number of ones, if π makes the sites independent. One sweep of `scan` then draws from it.
    fn mean_ones_if_independent(&self) -> Option<f64> {
        None
    }

    /// Whether every step flips a site, so that the chain never mixes.
    fn is_periodic(&self) -> bool {
        false
    }

    /// Whether π stays the same when every site is flipped.
    fn is_symmetric(&self) -> bool {
        false
    }

    /// Sets of sites whose product, as spins of ±1, a search watches as it does a single site.
    fn watched_products(&self) -> &[Vec<u32>] {
        &[]
    }

    /// Whether, if it has two phases, they are mirror images that hold all ones and all zeros.
    fn has_mirror_phases(&self) -> bool {
        false
    }

    /// How its mixing time grows, unless that is the [usual](Growth::usual) way.
    fn growth(&self) -> Option<Growth> {
        None
    }

    /// The constant C of a cutoff from the worst start, on the scale of its growth, where theory gives one.
    fn cutoff_constant(&self) -> Option<f64> {
        None
    }

    /// The limit of the distance from a start, so many windows after that cutoff, where theory gives one.
    fn limit_profile(&self, _start: &Start, _offset: f64) -> Option<f64> {
        None
    }

    /// The relaxation time, where a formula gives it.
    fn relaxation_time(&self) -> Option<f64> {
        None
    }

    /// Whether it is known to be at a critical point, or past one, so that it has no cutoff.
    fn is_critical_or_colder(&self) -> bool {
        false
    }

    /// What the models of one sweep must share, in words.
    fn shape(&self) -> String {
        String::new()
    }

    /// What a user should hear before a search for the burn-in.
    fn advice_on_search(&self) -> Option<String> {
        None
    }

    /// How another program that runs this very chain takes a burn-in and a thinning.
    fn settings_elsewhere(&self, _burnin: u32, _thinning: Option<u32>) -> Option<String> {
        None
    }
}

/// The parameter that tells a sweep's targets apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SweepParameter {
    /// A constant θ.
    pub theta: Option<f64>,
    /// The β of Curie–Weiss or of an Ising model.
    pub beta: Option<f64>,
    /// The fugacity of a hard-core model.
    pub fugacity: Option<f64>,
    /// The share of ones under π, where the model is given by that.
    pub density: Option<f64>,
    /// The drift of ASEP.
    pub drift: Option<f64>,
}
