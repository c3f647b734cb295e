//! All that decides a result: the request, the seed, and which chains.

use super::burnin::{self, Burnin, Round};
use super::sample::Measured;
use super::{Request, Stage};
use crate::chain::ChainIds;
use crate::ensemble::Ensemble;
use crate::error::Result;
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
    pub fn shards(&self) -> (&[u32], u32) {
        match self {
            Self::Shard { index, count } => (std::slice::from_ref(index), *count),
            Self::Merged { shards, count } => (shards, *count),
        }
    }

    /// How many of an experiment's `chains` it stands for.
    pub fn size(&self, chains: u32) -> u32 {
        let (shards, count) = self.shards();
        shards.iter().map(|&index| chains.saturating_sub(index).div_ceil(count)).sum()
    }
}

/// All that decides a result.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Job {
    /// The [`STREAM_VERSION`](crate::rng::STREAM_VERSION) of the program that began it.
    pub stream_version: u32,
    /// What is asked.
    pub request: Request,
    /// The key of all randomness.
    pub seed: u64,
    /// The chains of each ensemble, over all shards.
    pub chains: u32,
    /// Which of them.
    pub part: Part,
    /// How far a search for the burn-in has come.
    pub stage: Option<Stage>,
}

impl Job {
    /// The search for the burn-in that the job makes, and its chains.
    pub(super) fn search(&self) -> Result<Option<(Burnin, u32)>> {
        Ok(match &self.request {
            Request::Burnin(search) => Some((search.clone(), self.chains)),
            // These chains do not depend on the sample's, so shards and extensions find the same steps.
            Request::Sample(sample) => sample.search()?.map(|search| {
                let chains = burnin::default_chains(search.tolerance);
                (search, chains)
            }),
            _ => None,
        })
    }

    pub(super) fn round(&self) -> Option<Round> {
        if let Some(Stage::Searching(round) | Stage::Concluded(round)) = self.stage {
            Some(round)
        } else {
            None
        }
    }

    pub(super) fn is_searching(&self) -> bool {
        matches!(self.stage, Some(Stage::Searching(_)))
    }

    pub(super) fn measured(&self) -> Option<Measured> {
        if let Some(Stage::Drawing(measured)) = self.stage { Some(measured) } else { None }
    }

    pub(super) fn ensembles(&self) -> Result<Vec<Ensemble>> {
        if let (Some(round), Some((search, _))) = (self.round(), self.search()?) {
            return search.ensembles(&round, self.seed);
        }
        let (shards, stride) = self.part.shards();
        let chains = ChainIds { first: shards[0], stride, count: self.size() as usize };
        Ok(match &self.request {
            Request::Run(run) => vec![run.ensemble(self.seed, chains)?],
            Request::Sweep(sweep) => sweep.ensembles(self.seed, chains)?,
            Request::Couple(couple) => vec![couple.ensemble(self.seed, chains)?],
            Request::Sample(sample) => vec![sample.ensemble(self.seed, chains, self.measured())?],
            Request::Exact(_) | Request::Burnin(_) => Vec::new(),
        })
    }

    /// The chains that each present ensemble needs.
    pub(super) fn size(&self) -> u32 {
        self.round().map_or_else(|| self.part.size(self.chains), |round| round.chains)
    }

    /// The first thing in which two jobs are different experiments, whatever their chains.
    pub(super) fn difference(&self, other: &Self) -> Option<String> {
        let stream = (self.stream_version != other.stream_version).then(|| "stream version".into());
        let seed = (self.seed != other.seed && self.request.is_simulated()).then(|| "seed".into());
        self.request.difference(&other.request).or(stream).or(seed)
    }
}
