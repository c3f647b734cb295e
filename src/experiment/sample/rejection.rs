//! Draws from a model with a barrier, which single flips may not get past.
//!
//! Chains run without the barrier, and those that end in a state which the model rules out are rejected. The others are
//! independent draws from the whole law. More chains are tried, stage by stage, until there are enough.

use super::MAX_VALUES;
use crate::ensemble::Rows;
use crate::error::{Error, Result};
use crate::model::MarkovChain;
use crate::text::count;
use serde::{Deserialize, Serialize};

/// Rejection multiplies a distance from π by the tries for each draw, so those must stay below this.
const MOST_TRIES_PER_DRAW: u64 = 100;
/// With at most this ε, this many burn-ins leave a distance of (2ε)⁴, which is under ε even after that.
pub const GREATEST_EPS: f64 = 0.05;
pub const BURNINS: u32 = 4;
/// So many tries show whether enough are allowed.
const TELLING_TRIES: u32 = 2000;
const LEAST_TRIES: u32 = 64;

#[derive(Clone, Debug)]
pub struct Rejection {
    /// The model without its barriers.
    pub relaxed: MarkovChain,
    pub tries: Tries,
}

/// How far the draws have come.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Tries {
    /// The draws that are wanted.
    pub draws: u32,
    /// The chains so far.
    pub chains: u32,
    /// The first so many of them keep their states, unless they are rejected.
    pub with_states: u32,
    pub is_over: bool,
}

impl Rejection {
    /// None for a model that has no barrier.
    pub fn of(model: &MarkovChain) -> Result<Option<Self>> {
        Ok(model.family.without_barriers()?.map(|relaxed| Self { relaxed, tries: Tries::default() }))
    }

    pub fn begin(&mut self, draws: u32, kept: u32) {
        let chains = kept.min(draws).max(LEAST_TRIES);
        self.tries = Tries { draws, chains, with_states: if kept > 0 { chains } else { 0 }, is_over: false };
    }

    /// The ids of the chains whose states `model` allows, ascending.
    pub fn accepted(&self, model: &MarkovChain, rows: &Rows) -> Vec<u32> {
        let penalties = model.statistic_names().len()..self.relaxed.statistic_names().len();
        let penalties: Vec<_> = penalties.map(|penalty| rows.values(0, penalty)).collect();
        let ids = rows.ids().into_iter().enumerate();
        ids.filter(|&(place, _)| penalties.iter().all(|values| values[place] == 0.0))
            .map(|(_, id)| id)
            .collect()
    }

    /// Plans the next stage, unless so many accepted chains are enough.
    pub fn go_on(&mut self, model: &MarkovChain, accepted: u32, kept: u32) -> Result<()> {
        let Tries { draws, chains, .. } = self.tries;
        self.tries.is_over = accepted >= draws;
        if self.tries.is_over {
            return Ok(());
        }
        // The share so far may be far off, so the chains at most double.
        let likely = u64::from(draws - accepted) * u64::from(chains) / u64::from(accepted.max(1));
        let mut more = (likely + likely / 8).min(chains.into()).max(LEAST_TRIES.into()) as u32;
        let kept = kept.min(draws);
        if accepted < kept {
            more = more.min(kept.max(LEAST_TRIES));
        }
        let is_hopeless =
            chains >= TELLING_TRIES && u64::from(accepted) * MOST_TRIES_PER_DRAW < chains.into();
        if is_hopeless || (chains + more) as usize > MAX_VALUES / self.relaxed.statistic_names().len() {
            return Err(Error::NoAnswer(format!(
                "no samples, as single flips may not reach every state that {} allows, and only {} of {} draws without it were such states; `steps` samples among those that the start reaches",
                model.family.barrier().unwrap_or_default(),
                count(accepted),
                count(chains)
            )));
        }
        self.tries.chains += more;
        if accepted < kept {
            self.tries.with_states = self.tries.chains;
        }
        Ok(())
    }
}
