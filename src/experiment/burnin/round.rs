//! One round: many chains from each start and each control, which go on in stages until they give an answer.
//!
//! A trial round of few chains finds the time scale, and a full round then measures it.

use super::columns::observable;
use super::{Basis, Burnin, noise};
use crate::chain::{ChainIds, Copies};
use crate::ensemble::{Ensemble, HeadStart};
use crate::error::Result;
use crate::estimate::ALPHA;
use crate::experiment::times::even;
use crate::model::{MAX_STEPS, MarkovChain};
use crate::rng::ensemble_seed;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// The chains of a trial round: the most while they have under `TRIAL_SITES` in all, and then the fewest.
const TRIAL_CHAINS: [u32; 2] = [48, 256];
const TRIAL_SITES: u32 = 1 << 16;
/// A full round that is longer than this has fewer chains. So has one of many sites, each of which counts as some steps.
const SHORT_ROUND: u64 = 1 << 16;
const STEPS_PER_SITE: u64 = 16;
/// It keeps this share of the chains that were asked for. Draws run on for long after their burn-in, so they need fewer.
const LEAST_SHARE: u32 = 4;
const LEAST_SHARE_FOR_DRAWS: u32 = 8;
/// It also has fewer if its snapshots would take more words than this, but never fewer than a large trial.
const SNAPSHOT_WORDS: usize = 1 << 27;
const KEPT_SNAPSHOTS: usize = 14;
/// A control has this share of a start's chains in a full round.
const CONTROL_SHARE: u32 = 4;
/// The observation times grow by equal ratios, and double after this many.
const TIMES_PER_DOUBLING: u32 = 4;
/// With more sites than this, stopping a chain and taking it up again costs as much as thousands of steps.
const SMALL_STATE: u32 = 1 << 16;
/// More than a search can have, since its stages grow geometrically.
const MAX_STAGES: u32 = 1000;
/// The seeds of two stages lie this many ensembles apart.
const ENSEMBLES_PER_STAGE: usize = 1024;

/// A round, up to the end of its present stage.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Round {
    /// It counts the stages of all rounds, from 1.
    pub number: u32,
    /// The number of its first stage.
    pub began: u32,
    /// When it is observed, from 0 on.
    pub times: Vec<u32>,
    /// It is not judged before it has these steps.
    pub least_steps: u32,
    /// The chains from each start.
    pub chains: u32,
    /// What its answer would rest on, and so which pairs it runs.
    pub basis: Basis,
    /// How many of each kind.
    pub pairs: u32,
    /// Whether it is no trial.
    pub is_full: bool,
}

impl Default for Round {
    fn default() -> Self {
        Self {
            number: 1,
            began: 1,
            times: vec![0, 1],
            least_steps: 1,
            chains: 1,
            basis: Basis::Statistics,
            pairs: 1,
            is_full: false,
        }
    }
}

/// All times at which a round may be observed. From 16 on they are even and odd in turn, so that a remembered parity shows.
fn all_times() -> Vec<u32> {
    let time = |index: u32| {
        let time = libm::exp2(f64::from(index) / f64::from(TIMES_PER_DOUBLING)) as u32;
        if time < 16 { time } else { time + (time + index) % 2 }
    };
    let mut times: Vec<_> = (0..=30 * TIMES_PER_DOUBLING).map(time).collect();
    times.dedup();
    times
}

/// Those of a first stage of at least some steps. Its early times lie farther apart, and the very first are left out.
fn first_times(steps: u32, budget: u32) -> Vec<u32> {
    const CLOSE: usize = 8;
    const APART: usize = 9;
    let mut earlier = all_times();
    let last = earlier.iter().find(|&&t| t >= steps).map_or(budget, |&t| t.min(budget));
    earlier.retain(|&t| t < last);
    let (apart, close) = earlier.split_at(earlier.len().saturating_sub(CLOSE));
    let apart = apart.iter().rev().skip(2).step_by(3).take(APART).rev();
    [&0].into_iter().chain(apart).chain(close).chain([&last]).copied().collect()
}

/// By then each site has been proposed in enough chains for a slow one to show.
fn steps_to_try_all_sites(chain: &MarkovChain) -> u32 {
    if chain.kernel().can_be_coupled() {
        chain.simulator.steps_per_sweep().max(8).saturating_mul(2)
    } else {
        (chain.sites() / 4).max(16)
    }
}

impl Round {
    pub(super) fn trial(burnin: &Burnin, asked: u32) -> Self {
        let least_steps = steps_to_try_all_sites(&burnin.chain).min(burnin.max_steps);
        let chains = (TRIAL_SITES / burnin.chain.sites()).clamp(TRIAL_CHAINS[0], TRIAL_CHAINS[1]).min(asked);
        Self {
            times: first_times(least_steps / 2, burnin.max_steps),
            least_steps,
            chains,
            basis: if burnin.chain.simulator.is_monotone() { Basis::Monotone } else { Basis::Statistics },
            pairs: chains,
            ..Self::default()
        }
    }

    pub fn steps(&self) -> u32 {
        self.times[self.times.len() - 1]
    }

    /// The fewest that a full round has, unless its states are very large.
    pub(super) fn fewest_full_chains(burnin: &Burnin) -> u32 {
        burnin.search.chains / if burnin.is_for_draws { LEAST_SHARE_FOR_DRAWS } else { LEAST_SHARE }
    }

    /// The chains that a full round of about these steps can afford.
    fn full_chains(burnin: &Burnin, steps: u64, needed: u64) -> u32 {
        let asked = burnin.search.chains;
        let work = steps * u64::from(burnin.chain.simulator.work_per_step());
        let affordable =
            u64::from(asked) * SHORT_ROUND / work.max(STEPS_PER_SITE * u64::from(burnin.chain.sites()));
        let least = if burnin.is_for_draws {
            (asked / LEAST_SHARE_FOR_DRAWS).into()
        } else {
            needed.max((asked / LEAST_SHARE).into())
        };
        affordable.max(least).clamp(1, asked.into()) as u32
    }

    /// The full round after a trial that has settled in some steps, and whose states take some words each.
    pub(super) fn full(&self, burnin: &Burnin, settles: u32, state_words: usize) -> Self {
        // A trial sees only a coarse distance, so the full round will settle later.
        let likely_steps = (5 * u64::from(settles)).max(self.steps().into());
        let fitting = SNAPSHOT_WORDS / (KEPT_SNAPSHOTS * (burnin.starts.len() + 1) * state_words);
        let chains = Self::full_chains(burnin, likely_steps, noise::chains_for_statistics(burnin));
        let least_steps = settles.saturating_mul(3).max(self.steps() / 2).max(self.least_steps);
        Self {
            times: first_times((settles / 2).max(least_steps / 16), burnin.max_steps),
            least_steps: least_steps.min(burnin.max_steps),
            chains: chains.min((fitting as u32).max(TRIAL_CHAINS[1])),
            is_full: true,
            ..self.anew()
        }
    }

    /// A full round of a monotone chain. Its pairs give the answer, so it has one stage, with close times.
    pub(super) fn full_of_pairs(&self, burnin: &Burnin, steps: u32) -> Self {
        let steps = steps.max(8).min(burnin.max_steps);
        let mut times = [first_times(steps / 8, steps), even(steps, 32), vec![steps - 1]].concat();
        times.sort_unstable();
        times.dedup();
        let round = Self { times, least_steps: steps, is_full: true, ..self.anew() };
        let needed = noise::pairs_needed(burnin, &round).max(noise::chains_for_statistics(burnin));
        let chains = Self::full_chains(burnin, 4 * u64::from(steps), needed);
        Self { chains, pairs: chains, ..round }
    }

    fn anew(&self) -> Self {
        Self { number: self.number + 1, began: self.number + 1, ..self.clone() }
    }

    /// Whether it keeps its states, so that it can go on and its sites can be judged.
    pub(super) fn takes_snapshots(&self, burnin: &Burnin) -> bool {
        let is_proof = self.is_full && self.basis == Basis::Monotone;
        !is_proof && !burnin.is_outdated()
    }

    /// The same chains after another stage. A trial doubles its steps. A full round goes on to the next time, or to the
    /// one after that if it has large states and is not yet to be judged.
    pub(super) fn longer(&self, burnin: &Burnin) -> Self {
        let skips = burnin.chain.sites() > SMALL_STATE && self.steps() < self.least_steps / 4 * 3;
        let count = if self.is_full { 1 + usize::from(skips) } else { TIMES_PER_DOUBLING as usize };
        let later = all_times().into_iter().filter(|&t| t > self.steps()).take(count);
        let mut times: Vec<_> =
            self.times.iter().copied().chain(later.map(|t| t.min(burnin.max_steps))).collect();
        times.dedup();
        let basis = if self.basis == Basis::Monotone { Basis::Monotone } else { Basis::Statistics };
        Self { number: self.number + 1, times, basis, ..self.clone() }
    }

    /// The same chains, beside the pairs of a basis.
    pub(super) fn with_basis(&self, burnin: &Burnin, basis: Basis) -> Self {
        let round = Self { number: self.number + 1, basis, ..self.clone() };
        if basis == Basis::Statistics {
            return round;
        }
        let pairs = (3 * noise::pairs_needed(burnin, &round) / 2).max((self.chains / 4).into());
        Self { pairs: pairs.min(burnin.search.chains.into()) as u32, ..round }
    }

    /// Whether a round from a file can belong to a request.
    pub(super) fn fits(&self, burnin: &Burnin) -> bool {
        let has_pairs = match self.basis {
            Basis::Monotone => burnin.chain.simulator.is_monotone(),
            Basis::Bounding => burnin.chain.simulator.enclosing_pair().is_some(),
            Basis::Lagged => burnin.chain.simulator.can_meet(),
            Basis::Statistics => true,
            Basis::Means | Basis::Perfect => false,
        };
        let are_times = self.times.len() > 1 && self.times.is_sorted_by(|earlier, later| earlier < later);
        has_pairs
            && are_times
            && self.steps() <= burnin.max_steps.min(MAX_STEPS / 2)
            && self.chains.min(self.pairs) > 0
            && (1..MAX_STAGES).contains(&self.number)
    }

    /// Its chance of error. Stage k has 1/k(k+1) of the whole, and these shares add up to one.
    pub(super) fn alpha(&self) -> f64 {
        ALPHA / f64::from(self.number * (self.number + 1))
    }

    /// The chains of each origin: the starts, and then the controls.
    pub(super) fn origin_sizes(&self, burnin: &Burnin) -> Vec<u32> {
        let of_control = if self.is_full { self.chains.div_ceil(CONTROL_SHARE) } else { self.chains };
        [vec![self.chains; burnin.starts.len()], vec![of_control; burnin.controls().len()]].concat()
    }

    pub(super) fn pair_kinds(&self, burnin: &Burnin) -> usize {
        match self.basis {
            Basis::Monotone | Basis::Bounding => 1,
            Basis::Lagged => burnin.starts.len(),
            Basis::Statistics | Basis::Means | Basis::Perfect => 0,
        }
    }

    pub(super) fn ensemble_count(&self, burnin: &Burnin) -> usize {
        self.origin_sizes(burnin).len() + self.pair_kinds(burnin)
    }

    /// The seed of the present stage's `index`-th ensemble.
    pub(super) fn seed(&self, seed: u64, index: usize) -> u64 {
        ensemble_seed(seed, self.number as usize * ENSEMBLES_PER_STAGE + index)
    }

    /// The present stage of each origin's chains, and then the pairs.
    pub(super) fn ensembles(&self, burnin: &Burnin, seed: u64) -> Result<Vec<Ensemble>> {
        let simulator = &burnin.chain.simulator;
        let history = &burnin.search.history;
        let starts =
            burnin.starts.iter().map(|start| burnin.chain.starts(start)).collect::<Result<Vec<_>>>()?;
        let origins = starts.iter().chain(burnin.controls().iter().map(|control| &control.starts));
        let observable = observable(burnin);
        let mut ensembles = Vec::new();
        for (index, (origin, chains)) in origins.zip(self.origin_sizes(burnin)).enumerate() {
            let spec = simulator.spec(Copies::Single, origin.clone(), observable.clone());
            // The chains from the last start go on to be the draws of a sample, so they have the job's own seed.
            let are_draws = burnin.is_for_draws && self.is_full && index + 1 == starts.len();
            let seed = if are_draws {
                seed
            } else {
                ensemble_seed(seed, self.began as usize * ENSEMBLES_PER_STAGE + index)
            };
            let head_start = |stage: &Vec<_>| HeadStart {
                simulator: simulator.clone(),
                snapshot: Arc::clone(&stage[index]),
            };
            ensembles.push(Ensemble {
                snapshot_by: self.takes_snapshots(burnin).then(|| simulator.clone()),
                head_start: history.snapshots.last().map(head_start),
                ..Ensemble::new(
                    spec,
                    seed,
                    ChainIds::first(chains),
                    self.times[history.observations.len()..].to_vec(),
                )
            });
        }
        let lag =
            if self.basis == Basis::Lagged { self.steps().next_multiple_of(simulator.period()) } else { 0 };
        let pairs = match self.basis {
            Basis::Monotone | Basis::Bounding => simulator.enclosing_pair().into_iter().collect(),
            Basis::Lagged => starts.into_iter().map(|start| simulator.lagged_pair(start, lag)).collect(),
            Basis::Statistics | Basis::Means | Basis::Perfect => Vec::new(),
        };
        for spec in pairs {
            let times = self.times.iter().map(|t| t + lag).collect();
            ensembles.push(Ensemble::new(
                spec,
                self.seed(seed, ensembles.len()),
                ChainIds::first(self.pairs),
                times,
            ));
        }
        Ok(ensembles)
    }
}
