//! One chain that its caller steps.

use super::MarkovChain;
use crate::chain::{Start, Stepwise};
use crate::error::Result;
use crate::graph::Graph;
use crate::kernel::Step;
use crate::rng::ChainRng;
use crate::state::Bits;

/// Which chain to make.
#[derive(Clone, Debug, Default)]
pub struct ChainSettings {
    /// By default, as for a [`Sample`](crate::experiment::Sample).
    pub start: Option<Start>,
    /// The key of its randomness.
    pub seed: u64,
    /// Chains with one seed and different ids are independent.
    pub id: u32,
}

/// One chain of any model. It uses no threads and no files, and makes the same moves as the chain with its seed and
/// id in a [`Sample`](crate::experiment::Sample). For many steps of many chains, an ensemble is far faster.
///
/// ```
/// use flipmix::graph::Interactions;
/// use flipmix::model::{Chain, ChainSettings, Kernel, SpinLaw, Spins, Start, Step};
///
/// let torus = Spins::new(Interactions::lattice(&[8, 8])?, SpinLaw::ising(0.3), Kernel::Glauber)?;
/// let mut chain = Chain::new(torus, &ChainSettings { start: Some(Start::Ones), seed: 7, id: 0 })?;
/// let site = loop {
///     if let Step::Flipped(site) = chain.step() {
///         break site;
///     }
/// };
/// assert!(!chain.get(site) && chain.statistics() == [63.0, -120.0]); // The ones and the energy.
/// # Ok::<(), flipmix::Error>(())
/// ```
pub struct Chain {
    model: MarkovChain,
    stepwise: Box<dyn Stepwise>,
    time: u32,
}

impl Chain {
    /// A chain at its start.
    pub fn new(model: impl Into<MarkovChain>, settings: &ChainSettings) -> Result<Self> {
        let model = model.into();
        let rng = ChainRng::new(settings.seed, settings.id);
        let start =
            model.starts(&settings.start.clone().unwrap_or_else(|| model.family.default_start()))?.of(rng);
        Ok(Self { stepwise: model.simulator.stepwise([&start; 2], rng), model, time: 0 })
    }

    /// Takes one step, and tells what happened. A site goes by its [index](super::State::site).
    ///
    /// # Panics
    /// After 2³² − 1 steps, where its random numbers end.
    pub fn step(&mut self) -> Step<u64> {
        self.time = self.time.checked_add(1).expect("a chain may take up to 2^32 − 1 steps");
        self.stepwise.step(self.time - 1)
    }

    /// The steps that it has taken.
    pub fn time(&self) -> u32 {
        self.time
    }

    /// Whether a site is 1.
    ///
    /// # Panics
    /// If there is no such site.
    pub fn get(&self, site: u64) -> bool {
        assert!(site < self.model.sites().into(), "there is no site {site}");
        self.stepwise.get(site)
    }

    /// The value of each site.
    pub fn state(&self) -> Bits {
        self.model.simulator.model.sites_of(&self.stepwise.packed(0))
    }

    /// The state, if it is a graph.
    pub fn graph(&self) -> Option<Graph> {
        self.model.graph(&self.stepwise.packed(0))
    }

    /// The values of the model's [statistics](MarkovChain::statistic_names).
    pub fn statistics(&self) -> Vec<f64> {
        self.model.simulator.model.statistics(&self.stepwise.packed(0))
    }
}

impl std::fmt::Debug for Chain {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "Chain({}, at step {})", self.model, self.time)
    }
}
