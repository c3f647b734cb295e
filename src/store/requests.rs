//! The stored form of each study.

use super::models::{StoredErgm, StoredModel, StoredStart};
use crate::error::{Result, invalid, require};
use crate::experiment::burnin::{Round, Search};
use crate::experiment::sample::{Length, Stage};
use crate::experiment::{
    Basis, Burnin, BurninOptions, Couple, Coupling, Exact, Measured, Request, Run, Sample, Sweep, Times,
};
use crate::model::{Family, Start};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
#[serde(tag = "command", rename_all = "lowercase")]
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
            Request::Sample(sample) => Self::Sample(StoredSample::new(sample)),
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

#[derive(Serialize, Deserialize)]
pub struct StoredSample {
    model: StoredErgm,
    start: StoredStart,
    steps: StoredLength,
    graphs: u32,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum StoredLength {
    Given(u32),
    Proved(u32),
    Measured { eps: f64, max_steps: u32, stage: StoredStage },
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum StoredStage {
    Searching(StoredRound),
    Concluded(StoredRound),
    Drawing { burnin: u32, basis: String },
}

#[derive(Serialize, Deserialize)]
struct StoredRound {
    steps: u32,
    chains: u32,
    basis: String,
    is_confirming: bool,
}

impl StoredStage {
    fn new(search: &Search) -> Self {
        let Round { steps, chains, basis, is_confirming } = search.round;
        let round = StoredRound { steps, chains, basis: basis.name().into(), is_confirming };
        if search.is_over { Self::Concluded(round) } else { Self::Searching(round) }
    }

    fn load_into(self, burnin: &mut Burnin) -> Result<()> {
        let is_over = matches!(self, Self::Concluded(_));
        let (Self::Searching(round) | Self::Concluded(round)) = self else {
            return Err(invalid!("its stage is no search"));
        };
        let StoredRound { steps, chains, basis, is_confirming } = round;
        let round = Round { steps, chains, basis: named(Basis::ALL, Basis::name, &basis)?, is_confirming };
        burnin.restore(Search { round, is_over })
    }
}

impl StoredSample {
    fn new(sample: &Sample) -> Self {
        let steps = match &sample.length {
            &Length::Given(steps) => StoredLength::Given(steps),
            &Length::Proved(steps) => StoredLength::Proved(steps),
            Length::Measured { eps, max_steps, stage } => {
                let stage = match stage {
                    Stage::Searching(burnin) => StoredStage::new(&burnin.search),
                    Stage::Drawing(measured) => {
                        StoredStage::Drawing { burnin: measured.burnin, basis: measured.basis.name().into() }
                    }
                };
                StoredLength::Measured { eps: *eps, max_steps: *max_steps, stage }
            }
        };
        Self {
            model: StoredErgm::new(&sample.model),
            start: StoredStart::new(sample.start),
            steps,
            graphs: sample.graphs,
        }
    }

    fn load(self) -> Result<Sample> {
        let model = self.model.load()?;
        let start = self.start.load()?;
        let length = match self.steps {
            StoredLength::Given(steps) => Length::Given(steps),
            StoredLength::Proved(steps) => Length::Proved(steps),
            StoredLength::Measured { eps, max_steps, stage: StoredStage::Drawing { burnin, basis } } => {
                let stage =
                    Stage::Drawing(Measured { burnin, basis: named(Basis::ALL, Basis::name, &basis)? });
                Length::Measured { eps, max_steps, stage }
            }
            StoredLength::Measured { eps, max_steps, stage } => {
                let mut burnin = Sample::search(&model, start, eps, Some(max_steps))?;
                stage.load_into(&mut burnin)?;
                Length::Measured { eps, max_steps, stage: Stage::Searching(Box::new(burnin)) }
            }
        };
        Sample::of_length(model, start, length, self.graphs)
    }
}

#[derive(Serialize, Deserialize)]
pub struct StoredBurnin {
    model: StoredErgm,
    starts: Vec<StoredStart>,
    tolerance: f64,
    max_steps: u32,
    stage: StoredStage,
}

impl StoredBurnin {
    fn new(burnin: &Burnin) -> Result<Self> {
        let model = match &burnin.chain.family {
            Family::Ergm(ergm) => StoredErgm::new(ergm),
            Family::Custom => return Err(invalid!("a result for a model of your own cannot be stored")),
        };
        let starts = burnin.starts.iter().copied().map(StoredStart::new).collect();
        Ok(Self {
            model,
            starts,
            tolerance: burnin.eps,
            max_steps: burnin.max_steps,
            stage: StoredStage::new(&burnin.search),
        })
    }

    fn load(self) -> Result<Burnin> {
        let starts = self.starts.into_iter().map(StoredStart::load).collect::<Result<_>>()?;
        let options =
            BurninOptions { eps: self.tolerance, max_steps: Some(self.max_steps), starts: Some(starts) };
        let mut burnin = Burnin::new(self.model.load()?, &options)?;
        self.stage.load_into(&mut burnin)?;
        Ok(burnin)
    }
}
