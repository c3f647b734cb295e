//! One round: many chains from each start, and coupled pairs beside them.
//!
//! Trial rounds of few chains double in length until they show an answer. A full round then measures
//! it. Every round has fresh random streams and its own share of the 5% chance of error.

use super::columns::Columns;
use super::evidence::{self, Evidence};
use super::{Basis, Burnin};
use crate::chain::ChainIds;
use crate::ensemble::Ensemble;
use crate::error::Result;
use crate::estimate::ALPHA;
use crate::experiment::times::even;
use crate::model::MAX_STEPS;
use crate::rng::ensemble_seed;
use serde::{Deserialize, Serialize};

/// The chains of a trial round: the most while they take under `TRIAL_STEPS` in all, and then the fewest.
const TRIAL_CHAINS: [u32; 2] = [96, 256];
const TRIAL_STEPS: u32 = 1 << 22;
/// A full round that is longer than this has fewer chains, down to a quarter of those asked for.
const SHORT_ROUND: u32 = 1 << 14;
/// Copies that are still apart after this many settling times have failed to meet.
const PATIENCE: u32 = 8;
/// So have lagged copies of which next to none has met after this many.
const PATIENCE_WITHOUT_MEETINGS: u32 = 3;
/// A coupling is given up for the next weaker basis if it needs this many settling times. The
/// settling time is about the mixing time, and a burn-in should stay within four times that.
const MOST_SETTLING_TIMES: f64 = 3.0;
/// A search that finds signs of a much slower process follows them for this share of its budget.
const SHARE_FOR_SLOW_SIGNS: u32 = 32;
/// It waits this share of its budget for a chain to forget its parity, which most do in a few steps.
const SHARE_FOR_PARITY: u32 = 256;
/// It follows a plateau for at least this many times as long as the starts took to reach it.
const PLATEAU_PATIENCE: u32 = 128;
/// More than a search can have, since its rounds grow geometrically.
const MAX_ROUNDS: u32 = 1000;
/// The seeds of two rounds lie this many ensembles apart.
const ENSEMBLES_PER_ROUND: usize = 1024;

/// One round of the search.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Round {
    /// It counts the rounds, from 1.
    pub number: u32,
    /// The steps of each chain.
    pub steps: u32,
    /// The chains from each start.
    pub chains: u32,
    /// What its answer would rest on, and so which pairs it runs.
    pub basis: Basis,
    /// Whether it has enough chains to give the answer, or else all that were asked for.
    pub is_full: bool,
}

/// How a round of an earlier release was observed. The store knows that of each format.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Outdated {
    pub times: Vec<u32>,
    /// Its chance of error.
    pub alpha: f64,
    /// Whether it observed nothing but the model's statistics.
    pub lacks_diagnostics: bool,
}

impl Outdated {
    pub(super) fn is_valid(&self) -> bool {
        let are_times = self.times.len() > 1 && self.times.is_sorted_by(|earlier, later| earlier < later);
        are_times && self.times.last() <= Some(&(MAX_STEPS / 2)) && 0.0 < self.alpha && self.alpha < 1.0
    }
}

impl Default for Round {
    fn default() -> Self {
        Self { number: 1, steps: 1, chains: 1, basis: Basis::Statistics, is_full: false }
    }
}

impl Round {
    pub(super) fn first(burnin: &Burnin, chains: u32) -> Self {
        let basis = if burnin.chain.simulator.is_monotone() {
            Basis::Monotone
        } else if burnin.chain.simulator.enclosing_pair().is_some() {
            Basis::Bounding
        } else if burnin.chain.kernel().can_be_coupled() {
            Basis::Lagged
        } else {
            Basis::Statistics
        };
        Self { number: 0, ..Self::default() }.trial(
            burnin,
            burnin.chain.sites().max(8).saturating_mul(2),
            basis,
            chains,
        )
    }

    /// A trial round to follow this one.
    fn trial(&self, burnin: &Burnin, steps: u32, basis: Basis, chains: u32) -> Self {
        let steps = steps.min(burnin.max_steps);
        let [fewest, most] = TRIAL_CHAINS;
        let wanted = (TRIAL_STEPS / steps).clamp(fewest, most);
        Self { number: self.number + 1, steps, chains: wanted.min(chains), basis, is_full: wanted >= chains }
    }

    /// A full round to follow this one.
    pub(super) fn full(&self, burnin: &Burnin, steps: u32, basis: Basis, chains: u32) -> Self {
        let steps = steps.max(8).min(burnin.max_steps);
        let mut round = Self { number: self.number + 1, steps, chains, basis, is_full: true };
        let affordable = u64::from(chains) * u64::from(SHORT_ROUND) / u64::from(steps);
        let needed = evidence::chains_needed(burnin, &round).max(evidence::chains_for_statistics(burnin));
        round.chains = affordable.max(needed).max((chains / 4).into()).min(chains.into()) as u32;
        round
    }

    /// The round that this one's evidence calls for, or none if there is no more to learn from rounds.
    pub(super) fn next(&self, burnin: &Burnin, evidence: &Evidence, chains: u32) -> Option<Self> {
        let budget = budget(burnin, burnin.search.false_settling);
        let is_longest = self.steps >= budget;
        let stays_slow = self.steps >= burnin.max_steps / SHARE_FOR_SLOW_SIGNS && evidence.has_slow_signs();
        let stays_periodic =
            self.steps >= burnin.max_steps / SHARE_FOR_PARITY && evidence.parity_gap().is_some();
        if burnin.chain.family.is_periodic() || stays_periodic || stays_slow || evidence.stays_apart() {
            return None;
        }
        let full = |steps: u32, basis| Some(self.full(burnin, steps.min(budget), basis, chains));
        if let Some(settled) = evidence.settling_time()
            && let Some(weaker) = self.weaker_basis(burnin, evidence, settled, is_longest)
        {
            let steps = settled.saturating_mul(if self.is_full { 2 } else { 3 });
            return if weaker == Basis::Statistics || self.is_full {
                full(
                    steps.max(evidence.meeting_time().filter(|_| weaker == Basis::Lagged).unwrap_or(0)),
                    weaker,
                )
            } else {
                Some(self.trial(burnin, steps, weaker, chains))
            };
        }
        match evidence.answer() {
            Some(_) if self.is_full => None,
            // A trial sees only a coarse distance, so the true time is later than its answer.
            Some(time) => full(time.saturating_mul(7) / 4, self.basis),
            None if is_longest && (self.is_full || evidence.is_refuted()) => None,
            None if is_longest => full(self.steps, self.basis),
            None if self.is_full => full(self.steps.saturating_mul(8) / 5, self.basis),
            None => Some(self.trial(burnin, self.steps.saturating_mul(2), self.basis, chains)),
        }
    }

    /// The basis to turn to if the starts have settled and the pairs are far too slow to meet.
    fn weaker_basis(
        &self,
        burnin: &Burnin,
        evidence: &Evidence,
        settled: u32,
        is_longest: bool,
    ) -> Option<Basis> {
        let weaker = match self.basis {
            Basis::Monotone | Basis::Bounding => Basis::Lagged,
            // Pairs that have stopped meeting may be in different wells, so they are watched further.
            Basis::Lagged if !evidence.have_pairs_stalled() => Basis::Statistics,
            _ => return None,
        };
        let is_too_slow = match evidence.meeting_time() {
            Some(met) => {
                evidence.resolves_statistics() && f64::from(met) > MOST_SETTLING_TIMES * f64::from(settled)
            }
            None => {
                let patience =
                    if evidence.have_few_pairs_met() { PATIENCE_WITHOUT_MEETINGS } else { PATIENCE };
                is_longest || self.steps / patience >= settled.max(burnin.chain.sites())
            }
        };
        (is_too_slow && !evidence.is_contradictory()).then_some(weaker)
    }

    /// A longer round, after long runs have left the place where this one ended; or none at the budget.
    pub(super) fn after_plateau(&self, burnin: &Burnin, settled: Option<u32>, chains: u32) -> Option<Self> {
        let budget = budget(burnin, settled);
        (self.steps < budget)
            .then(|| self.full(burnin, self.steps.saturating_mul(4).min(budget), self.basis, chains))
    }

    /// Whether a round from a file can belong to a request.
    pub(super) fn fits(&self, burnin: &Burnin) -> bool {
        let has_pairs = match self.basis {
            Basis::Monotone => burnin.chain.simulator.is_monotone(),
            Basis::Bounding => burnin.chain.simulator.enclosing_pair().is_some(),
            Basis::Lagged => burnin.chain.kernel().can_be_coupled(),
            Basis::Statistics => true,
            Basis::Perfect => false,
        };
        has_pairs
            && (1..=burnin.max_steps).contains(&self.steps)
            && self.chains > 0
            && (1..MAX_ROUNDS).contains(&self.number)
    }

    /// Its chance of error. Round k has 1/k(k+1) of the whole, and these shares add up to one.
    pub(super) fn alpha(&self) -> f64 {
        ALPHA / f64::from(self.number * (self.number + 1))
    }

    /// Even times; closer ones near the start; and lags of 1, 2, 4 … before the last, for the autocorrelation.
    pub(super) fn times(&self) -> Vec<u32> {
        let (points, early, least_lags) = (32, 18, 3);
        let steps = self.steps;
        // Three times for each halving, from an eighth of the round down.
        let early =
            (1..=early).map(|index| (f64::from(steps / 8) * libm::exp2(-f64::from(index) / 3.0)) as u32);
        let lags = (0..31)
            .map(|power| 1 << power)
            .take_while(|&lag| lag < (steps / points).max(least_lags).min(steps));
        let mut times: Vec<_> =
            even(steps, points).into_iter().chain(early).chain(lags.map(|lag| steps - lag)).collect();
        times.sort_unstable();
        times.dedup();
        times
    }

    pub(super) fn pair_count(&self, burnin: &Burnin) -> usize {
        match self.basis {
            Basis::Monotone | Basis::Bounding => 1,
            Basis::Lagged => burnin.starts.len(),
            Basis::Statistics | Basis::Perfect => 0,
        }
    }

    pub(super) fn ensemble_count(&self, burnin: &Burnin) -> usize {
        burnin.starts.len() + self.pair_count(burnin)
    }

    /// The steps of all its chains. The first copy of a lagged pair takes those of two rounds.
    pub(super) fn work(&self, burnin: &Burnin) -> u64 {
        let lags = if self.basis == Basis::Lagged { self.pair_count(burnin) } else { 0 };
        (self.ensemble_count(burnin) + lags) as u64 * u64::from(self.chains) * u64::from(self.steps)
    }

    /// The seed of its `index`-th ensemble. The job's own seed is left for the samples that may follow.
    pub(super) fn seed(&self, seed: u64, index: usize) -> u64 {
        ensemble_seed(seed, self.number as usize * ENSEMBLES_PER_ROUND + index)
    }

    /// An ensemble of chains from each start, and then the pairs.
    pub(super) fn ensembles(&self, burnin: &Burnin, seed: u64) -> Result<Vec<Ensemble>> {
        let simulator = &burnin.chain.simulator;
        let starts =
            burnin.starts.iter().map(|start| burnin.chain.starts(start)).collect::<Result<Vec<_>>>()?;
        let reference = Columns::reference(burnin).map(|(_, state)| state);
        let mut specs: Vec<_> =
            starts.iter().map(|start| (simulator.single(start.clone(), reference.as_deref()), 0)).collect();
        let lag = self.steps.next_multiple_of(simulator.period());
        match self.basis {
            Basis::Monotone | Basis::Bounding => {
                specs.extend(simulator.enclosing_pair().map(|spec| (spec, 0)))
            }
            Basis::Lagged => {
                specs.extend(starts.into_iter().map(|start| (simulator.lagged_pair(start, lag), lag)))
            }
            Basis::Statistics | Basis::Perfect => {}
        }
        let ensemble = |(index, (spec, lag))| {
            let times = burnin.times().into_iter().map(|t: u32| t + lag).collect();
            Ensemble::new(spec, self.seed(seed, index), ChainIds::first(self.chains), times)
        };
        Ok(specs.into_iter().enumerate().map(ensemble).collect())
    }
}

/// The most steps of a round. They are fewer once the starts have been seen to settle on a plateau.
fn budget(burnin: &Burnin, false_settling: Option<u32>) -> u32 {
    let on_plateau =
        |settled: u32| settled.saturating_mul(PLATEAU_PATIENCE).max(burnin.max_steps / SHARE_FOR_SLOW_SIGNS);
    false_settling.map_or(u32::MAX, on_plateau).min(burnin.max_steps)
}
