//! The stored form of the studies that search for a burn-in.

use super::models::{StoredErgm, StoredStart};
use super::requests::named;
use super::words::StoredWords;
use crate::error::{Result, invalid};
use crate::experiment::burnin::{LongRuns, Round, Search};
use crate::experiment::sample::Length;
use crate::experiment::{Basis, Burnin, BurninOptions, Measured, Sample};
use crate::model::{Family, MarkovChain};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct StoredBurnin {
    model: StoredErgm,
    search: StoredSearch,
}

impl StoredBurnin {
    pub fn new(burnin: &Burnin) -> Result<Self> {
        let model = match &burnin.chain.family {
            Family::Ergm(ergm) => StoredErgm::new(ergm),
            Family::Custom => return Err(invalid!("a result for a model of your own cannot be stored")),
        };
        Ok(Self { model, search: StoredSearch::new(burnin) })
    }

    pub fn load(self) -> Result<Burnin> {
        self.search.load(self.model.load()?.into())
    }
}

#[derive(Serialize, Deserialize)]
pub struct StoredSample {
    model: StoredErgm,
    start: StoredStart,
    steps: StoredLength,
    graphs: u32,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum StoredLength {
    Given(u32),
    Proved(u32),
    OneSweep,
    Searching(StoredSearch),
    Measured { eps: f64, max_steps: u32, burnin: u32, basis: String, was_probed: bool },
}

impl StoredSample {
    pub fn new(sample: &Sample) -> Self {
        let steps = match sample.length {
            Length::Given(steps) => StoredLength::Given(steps),
            Length::Proved(steps) => StoredLength::Proved(steps),
            Length::OneSweep => StoredLength::OneSweep,
            Length::Searching(ref burnin) => StoredLength::Searching(StoredSearch::new(burnin)),
            Length::Measured { eps, max_steps, measured: Measured { burnin, basis, was_probed } } => {
                StoredLength::Measured { eps, max_steps, burnin, basis: basis.name().into(), was_probed }
            }
        };
        Self {
            model: StoredErgm::new(&sample.model),
            start: StoredStart::new(sample.start),
            steps,
            graphs: sample.graphs,
        }
    }

    pub fn load(self) -> Result<Sample> {
        let model = self.model.load()?;
        let length = match self.steps {
            StoredLength::Given(steps) => Length::Given(steps),
            StoredLength::Proved(steps) => Length::Proved(steps),
            StoredLength::OneSweep => Length::OneSweep,
            StoredLength::Searching(search) => {
                Length::Searching(Box::new(search.load(model.clone().into())?))
            }
            StoredLength::Measured { eps, max_steps, burnin, basis, was_probed } => {
                let basis = named(Basis::ALL, Basis::name, &basis)?;
                Length::Measured { eps, max_steps, measured: Measured { burnin, basis, was_probed } }
            }
        };
        Sample::of_length(model, self.start.load()?, length, self.graphs)
    }
}

#[derive(Serialize, Deserialize)]
struct StoredSearch {
    starts: Vec<StoredStart>,
    eps: f64,
    max_steps: u32,
    round: StoredRound,
    long_runs: Vec<StoredLongRuns>,
    outliers: Vec<StoredWords>,
    false_settling: Option<u32>,
    provisional: Option<u32>,
    is_over: bool,
}

#[derive(Serialize, Deserialize)]
struct StoredRound {
    number: u32,
    steps: u32,
    chains: u32,
    basis: String,
    is_full: bool,
    is_format1: bool,
}

#[derive(Serialize, Deserialize)]
struct StoredLongRuns {
    steps: u32,
    chains_from_starts: u32,
    probes: Vec<String>,
    chains_per_probe: u32,
}

impl StoredSearch {
    fn new(burnin: &Burnin) -> Self {
        let Search { round, long_runs, outliers, false_settling, provisional, is_over } =
            burnin.search.clone();
        let Round { number, steps, chains, basis, is_full, is_format1 } = round;
        let stored = |LongRuns { steps, chains_from_starts, probes, chains_per_probe }| StoredLongRuns {
            steps,
            chains_from_starts,
            probes,
            chains_per_probe,
        };
        Self {
            starts: burnin.starts.iter().copied().map(StoredStart::new).collect(),
            eps: burnin.eps,
            max_steps: burnin.max_steps,
            round: StoredRound { number, steps, chains, basis: basis.name().into(), is_full, is_format1 },
            long_runs: long_runs.into_iter().map(stored).collect(),
            outliers: outliers.iter().map(|state| StoredWords::new(state)).collect(),
            false_settling,
            provisional,
            is_over,
        }
    }

    fn load(self, chain: MarkovChain) -> Result<Burnin> {
        let starts = self.starts.into_iter().map(StoredStart::load).collect::<Result<_>>()?;
        let options = BurninOptions { eps: self.eps, max_steps: Some(self.max_steps), starts: Some(starts) };
        let StoredRound { number, steps, chains, basis, is_full, is_format1 } = self.round;
        let loaded = |StoredLongRuns { steps, chains_from_starts, probes, chains_per_probe }| LongRuns {
            steps,
            chains_from_starts,
            probes,
            chains_per_probe,
        };
        let mut burnin = Burnin::new(chain, &options)?;
        burnin.restore(Search {
            round: Round {
                number,
                steps,
                chains,
                basis: named(Basis::ALL, Basis::name, &basis)?,
                is_full,
                is_format1,
            },
            long_runs: self.long_runs.into_iter().map(loaded).collect(),
            outliers: self.outliers.into_iter().map(StoredWords::load).collect::<Result<_>>()?,
            false_settling: self.false_settling,
            provisional: self.provisional,
            is_over: self.is_over,
        })?;
        Ok(burnin)
    }
}
