//! Runs any number of chains in bounded memory, on any engines, and can stop and go on at any moment.
//!
//! What is asked decides the counts. The [`Execution`] never does.

mod crew;
mod event;
mod execution;
mod progress;
mod runner;
mod saver;
mod scheduler;
mod sharing;
mod slice;
mod tally;
mod watch;
mod worker;

pub(crate) use crew::has_left_a_thread;
pub use event::{Event, Stage};
pub use execution::{Backend, Execution};
pub(crate) use progress::EnsembleProgress;
pub use runner::Runner;
pub(crate) use saver::{Checkpoint, Saver};
pub(crate) use tally::{Rows, Tally};
pub(crate) use watch::{Laws, Watch};

use crate::chain::{ChainIds, ChainSpec, Simulator, Snapshot};
use crate::error::{Result, require};
use std::sync::Arc;

/// The most chains of one ensemble. A chain's id is one word of its Philox counters.
pub(crate) const MAX_CHAINS: u32 = 4_000_000_000;

pub(crate) fn check_chains(chains: u32) -> Result<()> {
    require!((1..=MAX_CHAINS).contains(&chains), "`chains` must be from 1 to {MAX_CHAINS}, not {chains}");
    Ok(())
}

/// Independent chains of one kind, and when to look at them.
#[derive(Clone)]
pub(crate) struct Ensemble {
    pub spec: ChainSpec,
    /// The key of its randomness.
    pub seed: u64,
    pub chains: ChainIds,
    /// The observation times, ascending. There is at least one.
    pub times: Vec<u32>,
    /// The chains with ids below this keep their last states.
    pub kept_states: u32,
    /// With this, the laws of its statistics are kept, and not each chain's own.
    pub watch: Option<Watch>,
    /// With this, a snapshot of the last states is kept.
    pub snapshot_by: Option<Simulator>,
    pub head_start: Option<HeadStart>,
}

/// Where some of an ensemble's chains have been before its first time. It saves their steps up to there, and changes no count.
#[derive(Clone)]
pub(crate) struct HeadStart {
    pub simulator: Simulator,
    /// It has the chains with the lowest ids.
    pub snapshot: Arc<Snapshot>,
}

impl Ensemble {
    /// An ensemble that keeps no states.
    pub fn new(spec: ChainSpec, seed: u64, chains: ChainIds, times: Vec<u32>) -> Self {
        Self { spec, seed, chains, times, kept_states: 0, watch: None, snapshot_by: None, head_start: None }
    }

    /// The number of chains.
    pub fn size(&self) -> u32 {
        self.chains.count as u32
    }

    /// The steps that each chain takes.
    pub fn steps(&self) -> u32 {
        self.times.last().copied().unwrap_or(0)
    }

    /// Its head start, if all of some chains have one.
    fn head_start_of(&self, chains: ChainIds) -> Option<&HeadStart> {
        let last = chains.get(chains.count.checked_sub(1)?);
        self.head_start
            .as_ref()
            .filter(|HeadStart { simulator, snapshot }| simulator.are_sites_the_state && snapshot.has(last))
    }

    /// The steps that none of its chains has to take.
    fn saved_steps(&self) -> u32 {
        self.head_start_of(self.chains).map_or(0, |head_start| head_start.snapshot.t)
    }
}
