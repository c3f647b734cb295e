//! The stored form of the studies that search for a burn-in.

use super::chains::{load_chain, load_start, store_chain, store_start};
use crate::error::{Result, require};
use crate::experiment::burnin::{FewChains, Search};
use crate::experiment::fit::State;
use crate::experiment::pilot::Pilot;
use crate::experiment::sample::{Blocks, Length, Rejection, Tries, chain};
use crate::experiment::{Basis, Burnin, BurninOptions, Fit, FitOptions, Measured, Sample};
use crate::model::{MarkovChain, ergm};
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Serialize, Deserialize)]
pub struct StoredBurnin {
    model: Value,
    search: StoredSearch,
}

impl StoredBurnin {
    pub fn new(burnin: &Burnin) -> Result<Self> {
        Ok(Self { model: store_chain(&burnin.chain)?, search: StoredSearch::new(burnin) })
    }

    pub fn load(self) -> Result<Burnin> {
        self.search.load(load_chain(self.model)?)
    }
}

#[derive(Serialize, Deserialize)]
pub struct StoredFit {
    model: Value,
    target_stats: Option<Vec<f64>>,
    no_check: bool,
    max_steps: Option<u32>,
    state: State,
    check: Option<StoredBurnin>,
}

impl StoredFit {
    pub fn new(fit: &Fit) -> Result<Self> {
        let FitOptions { target_stats, no_check, max_steps } = fit.options.clone();
        let check = fit.check.as_deref().map(StoredBurnin::new).transpose()?;
        Ok(Self {
            model: ergm::store(&fit.model, None),
            target_stats,
            no_check,
            max_steps,
            state: fit.state.clone(),
            check,
        })
    }

    pub fn load(self) -> Result<Fit> {
        let Self { model, target_stats, no_check, max_steps, state, check } = self;
        let mut fit = Fit::new(ergm::load_model(model)?, &FitOptions { target_stats, no_check, max_steps })?;
        fit.restore(state, check.map(|check| check.load().map(Box::new)).transpose()?).map(|()| fit)
    }
}

#[derive(Serialize, Deserialize)]
pub struct StoredSample {
    model: Value,
    start: Value,
    steps: StoredLength,
    graphs: u32,
    /// If the model has a barrier.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    tries: Option<Tries>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum StoredLength {
    Given(u32),
    Proved(u32),
    Direct,
    OneSweep,
    Piloting {
        pilot: Pilot,
        search: StoredSearch,
    },
    Perfect {
        block: u32,
        seed: u64,
    },
    Searching(StoredSearch),
    Measured {
        eps: f64,
        max_steps: u32,
        burnin: u32,
        basis: Basis,
        is_outdated: bool,
        is_degenerate: Option<bool>,
    },
}

impl StoredSample {
    pub fn new(sample: &Sample) -> Result<Self> {
        let steps = match sample.length {
            Length::Given(steps) => StoredLength::Given(steps),
            Length::Proved(steps) => StoredLength::Proved(steps),
            Length::Direct => StoredLength::Direct,
            Length::OneSweep => StoredLength::OneSweep,
            Length::Piloting(pilot, ref burnin) => {
                StoredLength::Piloting { pilot, search: StoredSearch::new(burnin) }
            }
            Length::Perfect(Blocks { steps, seed }) => StoredLength::Perfect { block: steps, seed },
            Length::Searching(ref burnin) => StoredLength::Searching(StoredSearch::new(burnin)),
            Length::Measured {
                eps,
                max_steps,
                measured: Measured { burnin, basis, is_outdated, is_degenerate },
            } => StoredLength::Measured { eps, max_steps, burnin, basis, is_outdated, is_degenerate },
        };
        Ok(Self {
            model: store_chain(&sample.model)?,
            start: store_start(&sample.start),
            steps,
            graphs: sample.kept,
            tries: sample.rejection.as_ref().map(|rejection| rejection.tries),
        })
    }

    pub fn load(self) -> Result<Sample> {
        let model = load_chain(self.model)?;
        let rejection =
            Rejection::of(&model)?.zip(self.tries).map(|(rejection, tries)| Rejection { tries, ..rejection });
        let chain = chain(&model, &rejection);
        let length = match self.steps {
            StoredLength::Given(steps) => Length::Given(steps),
            StoredLength::Proved(steps) => Length::Proved(steps),
            StoredLength::Direct => Length::Direct,
            StoredLength::OneSweep => Length::OneSweep,
            StoredLength::Piloting { pilot, search } => {
                require!(
                    pilot.is_running() && pilot.fits(&chain.simulator, chain.simulator.enclosing_pair()),
                    "its pilot does not fit its request"
                );
                Length::Piloting(pilot, search.load_for_draws(chain.clone())?)
            }
            StoredLength::Perfect { block, seed } => {
                require!(
                    Pilot::Closes { steps: block, pairs: 2 }
                        .fits(&chain.simulator, chain.simulator.enclosing_pair()),
                    "its blocks do not fit its request"
                );
                Length::Perfect(Blocks { steps: block, seed })
            }
            StoredLength::Searching(search) => Length::Searching(search.load_for_draws(chain.clone())?),
            StoredLength::Measured { eps, max_steps, burnin, basis, is_outdated, is_degenerate } => {
                Length::Measured {
                    eps,
                    max_steps,
                    measured: Measured { burnin, basis, is_outdated, is_degenerate },
                }
            }
        };
        let mut sample = Sample::of_length(model, load_start(&self.start)?, length, self.graphs)?;
        sample.rejection = rejection;
        Ok(sample)
    }
}

#[derive(Serialize, Deserialize)]
pub struct StoredSearch {
    starts: Vec<Value>,
    eps: f64,
    max_steps: u32,
    #[serde(default)]
    has_default_budget: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    few_chains: Option<FewChains>,
    #[serde(flatten)]
    search: Search,
}

impl StoredSearch {
    pub fn new(burnin: &Burnin) -> Self {
        let &Burnin { eps, max_steps, has_default_budget, .. } = burnin;
        let starts = burnin.starts.iter().map(store_start).collect();
        Self {
            starts,
            eps,
            max_steps,
            has_default_budget,
            few_chains: burnin.few_chains.clone(),
            search: burnin.search.clone(),
        }
    }

    fn load_for_draws(self, chain: MarkovChain) -> Result<Box<Burnin>> {
        let mut burnin = Box::new(self.load(chain)?);
        burnin.is_for_draws = true;
        Ok(burnin)
    }

    pub fn load(self, chain: MarkovChain) -> Result<Burnin> {
        let starts = Some(self.starts.iter().map(load_start).collect::<Result<_>>()?);
        let mut burnin =
            Burnin::new(chain, &BurninOptions { eps: self.eps, max_steps: Some(self.max_steps), starts })?;
        burnin.has_default_budget = self.has_default_budget;
        burnin.restore(self.search, self.few_chains).map(|()| burnin)
    }
}
