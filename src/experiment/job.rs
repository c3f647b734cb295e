//! Which chains of a request are run, and with what randomness.

use crate::chain::ChainIds;
use crate::ensemble::check_chains;
use crate::error::{Result, require};
use crate::rng::STREAM_VERSION;
use serde::{Deserialize, Serialize};

/// Which of an experiment's chains a record holds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Part {
    /// Those whose id leaves the remainder `index` when divided by `count`.
    Shard {
        /// From 0.
        index: u32,
        /// The number of shards.
        count: u32,
    },
    /// The finished chains of some shards, merged although others were missing or unfinished.
    Merged {
        /// Ascending.
        shards: Vec<u32>,
        /// The number of shards.
        count: u32,
    },
}

impl Part {
    /// All chains.
    pub const WHOLE: Self = Self::Shard { index: 0, count: 1 };

    /// The shards that it holds, and how many there are in all.
    pub(crate) fn shards(&self) -> (&[u32], u32) {
        match self {
            Self::Shard { index, count } => (std::slice::from_ref(index), *count),
            Self::Merged { shards, count } => (shards, *count),
        }
    }
}

/// With a request, this decides the result.
#[derive(Clone, Debug, PartialEq)]
pub struct Job {
    /// The [`STREAM_VERSION`] of the program that began it.
    pub stream_version: u32,
    /// The key of all randomness.
    pub seed: u64,
    /// The chains of each ensemble, over all shards.
    pub chains: u32,
    /// Which of them.
    pub part: Part,
}

impl Job {
    pub fn new(seed: u64, chains: u32, part: Part) -> Result<Self> {
        check_chains(chains)?;
        let (shards, count) = part.shards();
        let &last = shards.last().unwrap_or(&count);
        require!(shards.is_sorted_by(|earlier, later| earlier < later), "the shards must ascend");
        require!(last < count, "shards count from 0, so there is no shard {last} of {count}");
        require!(count <= chains, "{chains} chains cannot fill {count} shards");
        Ok(Self { stream_version: STREAM_VERSION, seed, chains, part })
    }

    /// The chains of its part. For merged shards, which are never run, only their number holds.
    pub fn share(&self) -> ChainIds {
        let (shards, stride) = self.part.shards();
        let count = shards.iter().map(|&index| (self.chains - index).div_ceil(stride)).sum();
        match self.part {
            Part::Shard { index, .. } => ChainIds { first: index, stride, count: count as usize },
            Part::Merged { .. } => ChainIds::first(count),
        }
    }
}
