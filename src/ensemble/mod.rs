//! Runs any number of chains in bounded memory, on any engines, and can stop and go on at any moment.
//!
//! An [`Ensemble`] and the ids of its chains alone decide the [`Tally`]. The [`Execution`] never does.

mod execution;
mod ledger;
mod runner;
mod tally;
mod words;
mod worker;

use crate::chain::ChainSpec;
pub use execution::{Backend, Execution};
pub use ledger::EnsembleProgress;
pub use runner::{Event, Runner, Save};
pub use tally::{Rows, Tally};

use crate::error::{Result, require};

/// The most chains of one ensemble. A chain's id is one word of its Philox counters.
pub const MAX_CHAINS: u32 = 4_000_000_000;

pub(crate) fn check_chains(chains: u32) -> Result<()> {
    require!((1..=MAX_CHAINS).contains(&chains), "`chains` must be from 1 to {MAX_CHAINS}, not {chains}");
    Ok(())
}

/// Independent copies of one process, and when to look at them.
#[derive(Clone)]
pub struct Ensemble {
    /// What each member is.
    pub spec: ChainSpec,
    /// The key of its randomness.
    pub seed: u64,
    /// The observation times, ascending. There is at least one.
    pub times: Vec<u32>,
    /// The chains with ids below this keep their last states.
    pub kept_states: u32,
}

impl Ensemble {
    /// An ensemble that keeps no states.
    pub fn new(spec: ChainSpec, seed: u64, times: Vec<u32>) -> Self {
        Self { spec, seed, times, kept_states: 0 }
    }

    /// The steps that each chain takes.
    pub fn steps(&self) -> u32 {
        self.times.last().copied().unwrap_or(0)
    }
}
