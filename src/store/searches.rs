//! The stored form of the studies that search for a burn-in.

use super::models::{StoredChain, StoredStart};
use super::requests::named;
use super::words::StoredWords;
use crate::error::{Result, require};
use crate::experiment::burnin::{LongRuns, Round, Search};
use crate::experiment::pilot::Pilot;
use crate::experiment::sample::{Blocks, Length};
use crate::experiment::{Basis, Burnin, BurninOptions, Measured, Sample};
use crate::model::MarkovChain;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct StoredBurnin {
    model: StoredChain,
    search: StoredSearch,
}

impl StoredBurnin {
    pub fn new(burnin: &Burnin) -> Result<Self> {
        Ok(Self { model: StoredChain::new(&burnin.chain)?, search: StoredSearch::new(burnin) })
    }

    pub fn load(self) -> Result<Burnin> {
        self.search.load(self.model.load()?)
    }
}

#[derive(Serialize, Deserialize)]
pub struct StoredSample {
    model: StoredChain,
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
    Piloting { pilot: StoredPilot, search: StoredSearch },
    Perfect { block: u32, seed: u64 },
    Searching(StoredSearch),
    Measured { eps: f64, max_steps: u32, burnin: u32, basis: String, was_probed: bool },
}

impl StoredSample {
    pub fn new(sample: &Sample) -> Result<Self> {
        let steps = match sample.length {
            Length::Given(steps) => StoredLength::Given(steps),
            Length::Proved(steps) => StoredLength::Proved(steps),
            Length::OneSweep => StoredLength::OneSweep,
            Length::Piloting(pilot, ref burnin) => {
                StoredLength::Piloting { pilot: StoredPilot::new(pilot), search: StoredSearch::new(burnin) }
            }
            Length::Perfect(Blocks { steps, seed }) => StoredLength::Perfect { block: steps, seed },
            Length::Searching(ref burnin) => StoredLength::Searching(StoredSearch::new(burnin)),
            Length::Measured { eps, max_steps, measured: Measured { burnin, basis, was_probed } } => {
                StoredLength::Measured { eps, max_steps, burnin, basis: basis.name().into(), was_probed }
            }
        };
        Ok(Self {
            model: StoredChain::new(&sample.model)?,
            start: StoredStart::new(sample.start),
            steps,
            graphs: sample.kept,
        })
    }

    pub fn load(self) -> Result<Sample> {
        let model = self.model.load()?;
        let length = match self.steps {
            StoredLength::Given(steps) => Length::Given(steps),
            StoredLength::Proved(steps) => Length::Proved(steps),
            StoredLength::OneSweep => Length::OneSweep,
            StoredLength::Piloting { pilot, search } => {
                let pilot = pilot.load();
                require!(
                    pilot.is_running() && pilot.fits(&model.simulator),
                    "its pilot does not fit its request"
                );
                Length::Piloting(pilot, Box::new(search.load(model.clone())?))
            }
            StoredLength::Perfect { block, seed } => {
                require!(
                    Pilot::Closes { steps: block, pairs: 2 }.fits(&model.simulator),
                    "its blocks do not fit its request"
                );
                Length::Perfect(Blocks { steps: block, seed })
            }
            StoredLength::Searching(search) => Length::Searching(Box::new(search.load(model.clone())?)),
            StoredLength::Measured { eps, max_steps, burnin, basis, was_probed } => {
                let basis = named(Basis::ALL, Basis::name, &basis)?;
                Length::Measured { eps, max_steps, measured: Measured { burnin, basis, was_probed } }
            }
        };
        Sample::of_length(model, self.start.load()?, length, self.graphs)
    }
}

#[derive(Serialize, Deserialize)]
pub struct StoredSearch {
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
    pub fn new(burnin: &Burnin) -> Self {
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

    pub fn load(self, chain: MarkovChain) -> Result<Burnin> {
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

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StoredPilot {
    Running { steps: u32 },
    Closes { steps: u32, pairs: u32 },
    StaysOpen { steps: u32 },
}

impl StoredPilot {
    pub fn new(pilot: Pilot) -> Self {
        match pilot {
            Pilot::Running { steps } => Self::Running { steps },
            Pilot::Closes { steps, pairs } => Self::Closes { steps, pairs },
            Pilot::StaysOpen { steps } => Self::StaysOpen { steps },
        }
    }

    /// The caller checks that it [fits](Pilot::fits).
    pub fn load(self) -> Pilot {
        match self {
            Self::Running { steps } => Pilot::Running { steps },
            Self::Closes { steps, pairs } => Pilot::Closes { steps, pairs },
            Self::StaysOpen { steps } => Pilot::StaysOpen { steps },
        }
    }
}
