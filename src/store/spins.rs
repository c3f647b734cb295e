//! The stored form of spin systems, and of their curves.

use super::requests::{StoredTimes, named};
use super::searches::{StoredPilot, StoredSearch};
use super::words::StoredWords;
use crate::error::{Result, require};
use crate::experiment::SpinRun;
use crate::experiment::spins::{Finding, Searched};
use crate::graph::{Interactions, Origin};
use crate::model::{Coding, Kernel, SpinLaw, Spins, Start};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct StoredSpins {
    law: StoredLaw,
    interactions: StoredInteractions,
    kernel: String,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum StoredLaw {
    Ising { beta: f64, field: f64, spins: String },
    HardCore { fugacity: f64 },
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum StoredInteractions {
    Lattice(Vec<u32>),
    Regular {
        degree: u32,
        sites: u32,
        seed: u64,
    },
    /// Each value has two sites, which are the same for a field.
    Given {
        names: Vec<String>,
        sites: StoredWords,
        values: StoredWords,
    },
}

impl StoredSpins {
    pub fn new(spins: &Spins) -> Self {
        let law = match spins.law() {
            SpinLaw::Ising { beta, field, coding } => {
                StoredLaw::Ising { beta, field, spins: coding.name().into() }
            }
            SpinLaw::HardCore { fugacity } => StoredLaw::HardCore { fugacity },
        };
        let entries = || spins.interactions().entries();
        let interactions = match spins.interactions().origin().clone() {
            Origin::Lattice { sides } => StoredInteractions::Lattice(sides),
            Origin::Regular { degree, seed } => {
                StoredInteractions::Regular { degree, sites: spins.sites(), seed }
            }
            Origin::Given => StoredInteractions::Given {
                names: spins.interactions().names(),
                sites: StoredWords::new(
                    &entries().flat_map(|(i, j, _)| [i as u32, j as u32]).collect::<Vec<_>>(),
                ),
                values: StoredWords::of_doubles(&entries().map(|(_, _, value)| value).collect::<Vec<_>>()),
            },
        };
        Self { law, interactions, kernel: spins.kernel().name().into() }
    }

    pub fn load(self) -> Result<Spins> {
        let law = match self.law {
            StoredLaw::Ising { beta, field, spins } => {
                SpinLaw::Ising { beta, field, coding: named(Coding::ALL, Coding::name, &spins)? }
            }
            StoredLaw::HardCore { fugacity } => SpinLaw::HardCore { fugacity },
        };
        let interactions = match self.interactions {
            StoredInteractions::Lattice(sides) => Interactions::lattice(&sides)?,
            StoredInteractions::Regular { degree, sites, seed } => {
                Interactions::random_regular(degree, sites, seed)?
            }
            StoredInteractions::Given { names, sites, values } => {
                let sites = sites.load()?;
                let values = values.load_doubles()?;
                require!(sites.len() == 2 * values.len(), "its couplings do not fit their sites");
                let entry = |(&[i, j], value): (&[u32; 2], f64)| (i as usize, j as usize, value);
                Interactions::named(names, sites.as_chunks().0.iter().zip(values).map(entry))?
            }
        };
        Spins::new(interactions, law, named(Kernel::ALL, Kernel::name, &self.kernel)?)
    }
}

#[derive(Serialize, Deserialize)]
pub struct StoredSpinRun {
    model: StoredSpins,
    start: u32,
    times: StoredTimes,
    eps: Vec<f64>,
    pilot: StoredPilot,
    search: Option<StoredSearched>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum StoredSearched {
    Running(StoredSearch),
    Over { burnin: Option<u32>, settles: Option<u32>, evidence: Option<String> },
}

impl StoredSpinRun {
    pub fn new(run: &SpinRun) -> Self {
        let search = run.search.clone().map(|search| match search {
            Searched::Running(burnin) => StoredSearched::Running(StoredSearch::new(&burnin)),
            Searched::Over(Finding { burnin, settles, evidence }) => {
                StoredSearched::Over { burnin, settles, evidence }
            }
        });
        Self {
            model: StoredSpins::new(&run.model),
            start: run.start,
            times: StoredTimes::new(&run.times),
            eps: run.eps.clone(),
            pilot: StoredPilot::new(run.pilot),
            search,
        }
    }

    pub fn load(self) -> Result<SpinRun> {
        let mut run =
            SpinRun::new(self.model.load()?, Some(Start::Weight(self.start)), &self.times.load(), &self.eps)?;
        let search = match self.search {
            None => None,
            Some(StoredSearched::Running(search)) => {
                Some(Searched::Running(Box::new(search.load(run.chain())?)))
            }
            Some(StoredSearched::Over { burnin, settles, evidence }) => {
                Some(Searched::Over(Finding { burnin, settles, evidence }))
            }
        };
        run.restore(self.pilot.load(), search)?;
        Ok(run)
    }
}
