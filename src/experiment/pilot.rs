//! A few [pairs that bound the distance](MarkovChain::bounding_pairs), run ever longer, that show how long those take to meet.
//!
//! A pilot only chooses a length for the chains that follow. No bound and no draw rests on its own chains.

use super::times::even;
use crate::chain::{ChainIds, ChainSpec, Simulator};
use crate::ensemble::{Ensemble, EnsembleProgress, Stage};
use crate::model::{MAX_STEPS, MarkovChain};
use crate::rng::ensemble_seed;
use serde::{Deserialize, Serialize};

/// Its place among the seeds of a job. The searches for a burn-in begin at 1,024.
const SEED_INDEX: usize = 1023;
/// The work of all pairs in a round, while there are more than the fewest.
const WORK: u32 = 1 << 24;
const MOST_PAIRS: u32 = 1024;
const POINTS: u32 = 64;
/// The longest pilot. What follows it may be a few times as long.
const MOST_STEPS: u32 = MAX_STEPS / 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Pilot {
    /// Its present round has these steps.
    Running { steps: u32 },
    /// Its pairs had met after these steps, which are whole sweeps under `scan`.
    Closes { steps: u32, pairs: u32 },
    /// Some had not met after these steps; or the chain has no such pairs, and the steps are 0.
    StaysOpen { steps: u32 },
}

impl Pilot {
    pub fn new(simulator: &Simulator, pairs: Option<ChainSpec>) -> Self {
        match pairs {
            Some(_) => Self::Running { steps: simulator.steps_per_sweep().saturating_mul(4).min(MOST_STEPS) },
            None => Self::StaysOpen { steps: 0 },
        }
    }

    pub fn is_running(self) -> bool {
        matches!(self, Self::Running { .. })
    }

    /// Whether a pilot from a file can be that of a chain.
    pub fn fits(self, simulator: &Simulator, pairs: Option<ChainSpec>) -> bool {
        let is_possible = |steps: u32| pairs.is_some() && (1..=2 * MOST_STEPS).contains(&steps);
        match self {
            Self::Running { steps } => is_possible(steps),
            Self::Closes { steps, pairs } => {
                is_possible(steps) && steps % simulator.period() == 0 && pairs > 1
            }
            Self::StaysOpen { steps } => steps <= MOST_STEPS,
        }
    }

    /// The pairs of the present round, while it runs.
    pub fn ensemble(self, simulator: &Simulator, pairs: Option<ChainSpec>, seed: u64) -> Option<Ensemble> {
        let Self::Running { steps } = self else { return None };
        // Large systems all meet at about the same time, so few of them tell enough.
        let fewest = if simulator.sites <= 1 << 14 { 64 } else { 8 };
        let ids = ChainIds::first((simulator.steps_for(WORK) / steps).clamp(fewest, MOST_PAIRS));
        Some(Ensemble::new(pairs?, ensemble_seed(seed, SEED_INDEX), ids, even(steps, POINTS)))
    }

    pub fn stage(self) -> Stage {
        let (Self::Running { steps } | Self::Closes { steps, .. } | Self::StaysOpen { steps }) = self;
        Stage::named(format!("coupled pairs of {steps} steps"))
    }

    /// The fewest steps that each of the chains after it can have. If it stays open, they run only as long as they need to relax.
    pub fn least_later_steps(self, simulator: &Simulator) -> u32 {
        let (Self::Running { steps } | Self::Closes { steps, .. } | Self::StaysOpen { steps }) = self;
        let sweeps = libm::log(simulator.sites as f64 + 1.0);
        (steps / 2).min((f64::from(simulator.steps_per_sweep()) * sweeps) as u32)
    }

    /// What follows its present round. It closes once no more than the share `left` of its pairs are apart,
    /// and runs no longer than `budget`.
    pub fn after(self, chain: &MarkovChain, round: &EnsembleProgress, left: f64, budget: u32) -> Self {
        let Self::Running { steps } = self else { return self };
        let (simulator, pairs) = (&chain.simulator, round.finished());
        let unmet = round.tally.unmet();
        if let Some(time) = unmet.iter().position(|&unmet| unmet as f64 <= left * f64::from(pairs)) {
            let closing = even(steps, POINTS)[time].max(1);
            // The first round may be longer than the budget.
            if closing <= budget {
                return Self::Closes { steps: closing.next_multiple_of(simulator.period()), pairs };
            }
        }
        let budget =
            budget.min(MOST_STEPS).min(if simulator.is_monotone() { u32::MAX } else { patience(chain) });
        let is_hopeless = unmet.last() == Some(&pairs.into()) && steps >= budget / 4;
        if steps >= budget || is_hopeless {
            Self::StaysOpen { steps }
        } else {
            Self::Running { steps: budget.min(2 * steps) }
        }
    }
}

/// Where a bounding chain takes this long, it closes by luck alone, and far later than the chain mixes.
fn patience(chain: &MarkovChain) -> u32 {
    /// Meeting takes some multiple of n (ln n + c). This c leaves about one pair in a thousand apart.
    const TAIL: f64 = 7.0;
    const MOST_MULTIPLE: f64 = 64.0;
    let of_sweeps = f64::from(chain.simulator.steps_per_sweep()) * (libm::log(chain.sites().into()) + TAIL);
    (MOST_MULTIPLE * of_sweeps.max(chain.family.usual_steps().unwrap_or(0.0))) as u32
}
