//! The stored form of each study.

use super::models::{StoredChain, StoredModel, StoredStart};
use super::spins::StoredSpinRun;
use crate::error::{Result, invalid, require};

use super::searches::{StoredBurnin, StoredSample};
use crate::experiment::{
    Couple, Coupling, Enumeration, Exact, Gof, Request, Run, SpinCouple, SpinSweep, Sweep, Times,
};
use crate::model::Start;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
#[serde(tag = "command", rename_all = "kebab-case")]
pub enum StoredRequest {
    Run(StoredRun),
    Exact {
        #[serde(flatten)]
        run: StoredRun,
        worst: bool,
        bounds: bool,
    },
    Sweep {
        runs: Vec<StoredRun>,
        exact: bool,
    },
    Couple {
        #[serde(flatten)]
        run: StoredRun,
        coupling: String,
    },
    Sample(StoredSample),
    Burnin(StoredBurnin),
    Gof(StoredSample),
    Enumeration {
        model: StoredChain,
        start: Option<StoredStart>,
        times: StoredTimes,
        eps: Vec<f64>,
    },
    SpinRun(StoredSpinRun),
    SpinSweep {
        runs: Vec<StoredSpinRun>,
    },
    SpinCouple(StoredSpinRun),
}

impl StoredRequest {
    pub fn new(request: &Request) -> Result<Self> {
        Ok(match request {
            Request::Run(run) => Self::Run(StoredRun::new(run)),
            Request::Exact(exact) => {
                Self::Exact { run: StoredRun::new(&exact.run), worst: exact.worst, bounds: exact.bounds }
            }
            Request::Sweep(sweep) => {
                Self::Sweep { runs: sweep.runs.iter().map(StoredRun::new).collect(), exact: sweep.exact }
            }
            Request::Couple(couple) => {
                Self::Couple { run: StoredRun::new(&couple.run), coupling: couple.coupling.name().into() }
            }
            Request::Sample(sample) => Self::Sample(StoredSample::new(sample)?),
            Request::Enumeration(Enumeration { chain, start, times, eps }) => Self::Enumeration {
                model: StoredChain::new(chain)?,
                start: start.map(StoredStart::new),
                times: StoredTimes::new(times),
                eps: eps.clone(),
            },
            Request::Gof(gof) => Self::Gof(StoredSample::new(&gof.sample)?),
            Request::SpinRun(run) => Self::SpinRun(StoredSpinRun::new(run)),
            Request::SpinSweep(sweep) => {
                Self::SpinSweep { runs: sweep.runs.iter().map(StoredSpinRun::new).collect() }
            }
            Request::SpinCouple(couple) => Self::SpinCouple(StoredSpinRun::new(&couple.run)),
            Request::Burnin(burnin) => Self::Burnin(StoredBurnin::new(burnin)?),
        })
    }

    pub fn load(self) -> Result<Request> {
        Ok(match self {
            Self::Run(run) => Request::Run(run.load()?),
            Self::Exact { run, worst, bounds } => Request::Exact(Exact::of_run(run.load()?, worst, bounds)?),
            Self::Sweep { runs, exact } => {
                let runs = runs.into_iter().map(StoredRun::load).collect::<Result<_>>()?;
                Request::Sweep(Sweep::of_runs(runs, exact)?)
            }
            Self::Couple { run, coupling } => {
                let Run { model, start, times, eps } = run.load()?;
                let coupling = named(Coupling::ALL, Coupling::name, &coupling)?;
                Request::Couple(Couple::new(
                    model,
                    Start::Weight(start),
                    coupling,
                    &Times::List(times),
                    &eps,
                )?)
            }
            Self::Sample(sample) => Request::Sample(sample.load()?),
            Self::Burnin(burnin) => Request::Burnin(burnin.load()?),
            Self::Enumeration { model, start, times, eps } => {
                let start = start.map(StoredStart::load).transpose()?;
                Request::Enumeration(Enumeration::new(model.load()?, start, &times.load(), &eps)?)
            }
            Self::Gof(sample) => Request::Gof(Gof::new(sample.load()?)?),
            Self::SpinRun(run) => Request::SpinRun(run.load()?),
            Self::SpinSweep { runs } => Request::SpinSweep(SpinSweep::of_runs(
                runs.into_iter().map(StoredSpinRun::load).collect::<Result<_>>()?,
            )?),
            Self::SpinCouple(run) => Request::SpinCouple(SpinCouple::of_run(run.load()?)?),
        })
    }
}

/// The one of some values that has this name.
pub fn named<T: Copy, const N: usize>(all: [T; N], name_of: fn(T) -> &'static str, name: &str) -> Result<T> {
    all.into_iter().find(|&value| name_of(value) == name).ok_or_else(|| invalid!("{name:?} is unknown"))
}

#[derive(Serialize, Deserialize)]
pub struct StoredRun {
    model: StoredModel,
    start: u32,
    times: Vec<u32>,
    eps: Vec<f64>,
}

impl StoredRun {
    fn new(run: &Run) -> Self {
        Self {
            model: StoredModel::new(&run.model),
            start: run.start,
            times: run.times.clone(),
            eps: run.eps.clone(),
        }
    }

    fn load(self) -> Result<Run> {
        require!(self.times.is_sorted_by(|earlier, later| earlier < later), "its times are out of order");
        Run::new(self.model.load()?, Start::Weight(self.start), &Times::List(self.times), &self.eps)
    }
}

/// Times whose horizon may be left open.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum StoredTimes {
    Even { steps: Option<u32>, points: Option<u32> },
    List(Vec<u32>),
}

impl StoredTimes {
    pub fn new(times: &Times) -> Self {
        match times.clone() {
            Times::Even { steps, points } => Self::Even { steps, points },
            Times::List(times) => Self::List(times),
        }
    }

    pub fn load(self) -> Times {
        match self {
            Self::Even { steps, points } => Times::Even { steps, points },
            Self::List(times) => Times::List(times),
        }
    }
}
