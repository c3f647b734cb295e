//! How long the chains of a fit's stage run, when they are observed, and where they start.

use super::problem::Problem;
use crate::chain::layout::BODY;
use crate::chain::{ChainIds, Starts};
use crate::ensemble::{Ensemble, EnsembleProgress};
use crate::error::Result;
use crate::model::{Ergm, MAX_STEPS, MarkovChain};
use crate::threads;
use crate::words::Words;
use serde::{Deserialize, Serialize};

/// The last stage aims to be worth so many independent draws.
const WANTED_WORTH: f64 = 200.0;
/// It must be worth so many. The Monte Carlo error is then under a tenth of a standard error.
pub const NEEDED_WORTH: f64 = 110.0;
/// A small model gets up to this many, for as long as they take under so many steps in all.
const CHEAP_WORTH: f64 = 4096.0;
const CHEAP_STEPS: f64 = 2e6;
/// A covariance needs so many draws for each statistic.
const WORTH_PER_STATISTIC: f64 = 6.0;
/// Chains have settled in a stage if each is worth so many draws.
const SETTLED_WORTH_PER_CHAIN: f64 = 1.6;
const FIRST_STEPS_PER_EDGE: f64 = 16.0;

/// One kind of chains in one stage.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Course {
    /// The steps before the first that is observed, and those after it.
    warming: u32,
    observed: u32,
    times: u32,
    /// Where the chains stood after the stage before. Fresh chains have none.
    states: Vec<Words>,
}

impl Course {
    fn new(warming: f64, observed: f64, worth: f64, chains: u32) -> Self {
        let most = f64::from(MAX_STEPS / 2);
        let times = (3.0 * worth / f64::from(chains)).clamp(12.0, 2048.0) as u32;
        Self {
            warming: warming.min(most) as u32,
            observed: (observed.min(most) as u32).max(times),
            times,
            states: Vec::new(),
        }
    }

    /// For a stage before the test.
    fn with_steps(problem: &Problem, steps: f64, chains: u32) -> Self {
        Self::new(steps / 3.0, 2.0 * steps / 3.0, least_worth(problem, chains), chains)
    }

    /// For chains that change about so many edges.
    pub fn first(problem: &Problem, edges: f64, chains: u32) -> Self {
        Self::with_steps(problem, FIRST_STEPS_PER_EDGE * edges.max(4.0), chains)
    }

    /// The same chains go on from where they stand, for `growth` times the steps.
    pub fn continued(&self, problem: &Problem, progress: &EnsembleProgress, growth: f64) -> Self {
        let states = threads::map(progress.tally.rows().states(), |(_, state)| Words(state[BODY..].to_vec()));
        Self { states, ..Self::with_steps(problem, growth * f64::from(self.steps()), progress.finished()) }
    }

    pub fn without_states(&self) -> Self {
        Self { states: Vec::new(), ..*self }
    }

    /// Fresh chains that run long enough for the estimate, given how many draws this course was worth.
    pub fn for_test(&self, problem: &Problem, worth: f64, edges: f64, chains: u32) -> Self {
        // The mean of a window of w relaxation times is worth about w/2 + 0.7 draws.
        let relaxation =
            f64::from(self.observed) / (2.0 * (worth.min(CHEAP_WORTH) / f64::from(chains) - 0.7));
        let cheap = (CHEAP_STEPS / (2.0 * relaxation)).min(CHEAP_WORTH);
        let wanted = WANTED_WORTH.max(cheap).max(2.0 * least_worth(problem, chains));
        // From the empty graph, the means begin about √edges standard deviations away.
        let from_empty = if problem.is_fully_observed() { 0.0 } else { libm::log(edges) / 2.0 + 2.0 };
        Self::new(
            relaxation * (4.0 + from_empty),
            2.0 * relaxation * wanted / f64::from(chains),
            wanted,
            chains,
        )
    }

    pub fn is_valid(&self) -> bool {
        (1..=self.observed).contains(&self.times) && self.warming.max(self.observed) <= MAX_STEPS / 2
    }

    pub fn steps(&self) -> u32 {
        self.warming + self.observed
    }

    pub fn ensemble(&self, model: Ergm, seed: u64, chains: u32) -> Result<Ensemble> {
        let chain = MarkovChain::from(model);
        let simulator = &chain.simulator;
        // The room of a list of edges changes with the coefficients.
        let with_room = |state: &Words| {
            let mut copy = state.to_vec();
            copy.resize(simulator.copy_words.max(state.len()), 0);
            simulator.is_valid(&copy).then_some(copy)
        };
        let starts = match threads::map(&self.states, with_room).into_iter().collect::<Option<Vec<_>>>() {
            Some(states) if !states.is_empty() => Starts::Listed(states.into()),
            _ => chain.starts(&chain.family.default_start())?,
        };
        let times = (1..=self.times).map(|place| self.warming + self.observed / self.times * place).collect();
        let ensemble = Ensemble::new(simulator.single(starts, None), seed, ChainIds::first(chains), times);
        Ok(Ensemble { kept_states: chains, ..ensemble })
    }
}

/// How many independent draws a stage must be worth for its chains to count as settled.
pub fn least_worth(problem: &Problem, chains: u32) -> f64 {
    (SETTLED_WORTH_PER_CHAIN * f64::from(chains)).max(WORTH_PER_STATISTIC * problem.free.len() as f64)
}
