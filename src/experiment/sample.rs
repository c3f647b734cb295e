//! Independent graphs, one from each chain.

use super::burnin::{Basis, Burnin, BurninOptions};
use super::study::{self, Next, Study, first_difference};
use super::times::{check_steps, even};
use crate::chain::layout::BODY;
use crate::ensemble::{Ensemble, EnsembleProgress, Runner};
use crate::error::{Result, invalid, require};
use crate::estimate::Moments;
use crate::experiment::{Job, Part};
use crate::graph::Graph;
use crate::model::{Ergm, InitialState, Kernel, Model, Target};
use crate::progress::Meter;
use crate::{Error, exact};
use serde::Serialize;

/// The distance from π of Erdős–Rényi samples whose steps were left open.
pub const PROVED_DISTANCE: f64 = 0.001;
/// Samples take this many burn-ins, which about squares the distance that is left after one.
const BURNINS: u32 = 2;
/// The work that a proof may take where another start would need far less: some seconds.
const PATIENT_WORK: f64 = 2e10;
/// The most values of statistics that a sample holds.
const MAX_VALUES: usize = 1 << 27;
const MAX_KEPT_WORDS: usize = 64 << 20;

/// A request for graphs.
///
/// ```
/// use flipmix::ensemble::{Execution, Runner};
/// use flipmix::experiment::{Sample, Steps};
/// use flipmix::graph::Network;
/// use flipmix::model::{Ergm, Kernel};
///
/// let model = Ergm::new(&"edges + triangle".parse()?, &[-1.5, 0.1], Kernel::Tnt, Network::unnamed(10)?)?;
/// let sample = Sample::new(model, None, Steps::Given(1000), 5)?;
/// let report = sample.measure(&mut Runner::new(&Execution::default())?, 100, 1)?;
/// assert_eq!((report.graphs.len(), report.statistics[0].values.len()), (5, 100));
/// # Ok::<(), flipmix::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Sample {
    pub(crate) model: Ergm,
    pub(crate) start: InitialState,
    pub(crate) length: Length,
    /// How many chains keep their graphs. All keep their statistics.
    pub(crate) graphs: u32,
}

/// How many steps each chain of a sample takes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Steps {
    /// This many.
    Given(u32),
    /// As many as are enough. For an Erdős–Rényi model that is proved. For any other, a search for
    /// the burn-in comes first.
    Enough {
        /// As in [`BurninOptions`].
        eps: f64,
        /// As in [`BurninOptions`].
        max_steps: Option<u32>,
    },
}

/// How the number of steps came about.
#[derive(Clone, Debug)]
pub(crate) enum Length {
    Given(u32),
    /// It is proved to bring the distance to [`PROVED_DISTANCE`].
    Proved(u32),
    Measured {
        eps: f64,
        max_steps: u32,
        stage: Stage,
    },
}

#[derive(Clone, Debug)]
pub(crate) enum Stage {
    Searching(Box<Burnin>),
    Drawing(Measured),
}

/// What a search for the burn-in found.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Measured {
    /// The burn-in.
    pub burnin: u32,
    /// What it rests on.
    pub basis: Basis,
}

/// The answer to a [`Sample`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SampleReport {
    /// What was asked.
    #[serde(skip)]
    pub(crate) request: Sample,
    /// The chains' ids.
    #[serde(skip)]
    pub ids: Vec<u32>,
    /// The kept graphs, with their chains' ids.
    #[serde(skip)]
    pub graphs: Vec<(u32, Graph)>,
    /// The steps that each chain took.
    pub steps: u32,
    /// The burn-in, if one was searched for.
    pub measured: Option<Measured>,
    /// In ergm's order.
    pub statistics: Vec<SampleStatistic>,
}

/// One statistic over the sample.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SampleStatistic {
    /// Its name in ergm.
    pub name: String,
    /// Its mean, standard deviation and standard error.
    #[serde(flatten)]
    pub moments: Moments,
    /// Its value in the observed graph.
    pub observed: Option<f64>,
    /// Its value in each chain.
    #[serde(skip)]
    pub values: Vec<f64>,
}

impl Sample {
    /// Checks a request. The default start is the observed graph, or else the empty one. The first
    /// `graphs` chains keep their graphs; all keep their statistics.
    pub fn new(model: Ergm, start: Option<InitialState>, steps: Steps, graphs: u32) -> Result<Self> {
        require!(
            !model.is_periodic(),
            "this chain is periodic: every step toggles an edge, so the steps fix the parity of the edge count and its states are no samples; use `kernel = lazy`"
        );
        // Under tnt the steps come from an exact curve, which is cheap only from the two ends.
        let is_solved = matches!(steps, Steps::Enough { .. })
            && model.kernel() == Kernel::Tnt
            && model.constant_theta().is_some();
        let start =
            start.unwrap_or_else(|| if is_solved { InitialState::Empty } else { model.default_start() });
        let length = match (steps, model.constant_theta().filter(|_| !model.kernel().goes_by_time())) {
            (Steps::Given(steps), _) => Length::Given(steps),
            (Steps::Enough { .. }, Some(theta)) => {
                let edges = model.unpack(&model.simulator().initial(start)?).edge_count();
                let bits = Model::new(model.dyads(), Target::theta(theta), model.kernel())?;
                Length::Proved(proved_steps(&bits, edges as u32)?)
            }
            (Steps::Enough { eps, max_steps }, None) => {
                let search = Self::search(&model, start, eps, max_steps)?;
                Length::Measured {
                    eps,
                    max_steps: search.max_steps,
                    stage: Stage::Searching(Box::new(search)),
                }
            }
        };
        Self::of_length(model, start, length, graphs)
    }

    pub(crate) fn of_length(model: Ergm, start: InitialState, length: Length, graphs: u32) -> Result<Self> {
        let most = MAX_KEPT_WORDS / model.simulator().initial(start)?.len();
        require!(graphs as usize <= most, "up to {most} graphs of this size can be kept, not {graphs}");
        let sample = Self { model, start, length, graphs };
        check_steps(sample.steps())?;
        Ok(sample)
    }

    /// Runs `chains` chains, each of which gives one graph.
    pub fn measure(&self, runner: &mut Runner, chains: u32, seed: u64) -> Result<SampleReport> {
        study::measure(self, runner, chains, seed)
    }

    /// The search for the burn-in that a sample needs.
    pub(crate) fn search(
        model: &Ergm,
        start: InitialState,
        eps: f64,
        max_steps: Option<u32>,
    ) -> Result<Burnin> {
        let mut search = Burnin::new(model.clone(), &BurninOptions { eps, max_steps, starts: None })?;
        if !search.starts.contains(&start) {
            search.starts.push(start);
        }
        Ok(search)
    }

    fn searching(&self) -> Option<&Burnin> {
        if let Length::Measured { stage: Stage::Searching(search), .. } = &self.length {
            Some(search)
        } else {
            None
        }
    }

    fn measured(&self) -> Option<Measured> {
        if let Length::Measured { stage: Stage::Drawing(measured), .. } = self.length {
            Some(measured)
        } else {
            None
        }
    }

    /// 0 while the search goes on.
    fn steps(&self) -> u32 {
        match self.length {
            Length::Given(steps) | Length::Proved(steps) => steps,
            Length::Measured { .. } => {
                self.measured().map_or(0, |measured| measured.burnin.saturating_mul(BURNINS))
            }
        }
    }
}

/// The search has its own chains, so that shards and extensions of a sample find the same steps.
fn job_of_search(search: &Burnin, job: &Job) -> Job {
    Job { chains: search.default_chains(), part: Part::WHOLE, ..job.clone() }
}

impl Study for Sample {
    type Report = SampleReport;

    fn command(&self) -> &'static str {
        "sample"
    }

    fn default_chains(&self) -> u32 {
        self.graphs.max(1000)
    }

    fn begin(&mut self, chains: u32) -> Result<()> {
        let most = MAX_VALUES / self.model.coefficients().len();
        require!(
            chains as usize <= most,
            "a sample of this model can take up to {most} chains, not {chains}"
        );
        match &mut self.length {
            Length::Measured { stage: Stage::Searching(search), .. } => search.begin(search.default_chains()),
            _ => Ok(()),
        }
    }

    fn ensembles(&self, job: &Job) -> Result<Vec<Ensemble>> {
        if let Some(search) = self.searching() {
            return search.ensembles(&job_of_search(search, job));
        }
        let spec = self.model.simulator().starting_at(self.start)?;
        Ok(vec![Ensemble {
            kept_states: self.graphs,
            ..Ensemble::new(spec, job.seed, job.share(), vec![self.steps()])
        }])
    }

    fn search_stage(&self) -> Option<String> {
        Some(self.searching()?.search_stage().unwrap_or_default())
    }

    fn next(&mut self, job: &Job, finished: &[EnsembleProgress], meter: &Meter) -> Result<Next> {
        let Length::Measured { stage, .. } = &mut self.length else { return Ok(Next::Report) };
        let Stage::Searching(search) = stage else { return Ok(Next::Report) };
        let Some(report) = search.report(finished, meter)? else {
            return search.next(&job_of_search(search, job), finished, meter);
        };
        let burnin =
            report.burnin.ok_or_else(|| Error::NoAnswer(format!("no samples, as the chain is {report}")))?;
        *stage = Stage::Drawing(Measured { burnin, basis: report.basis });
        Ok(Next::Stage { kept: 0 })
    }

    fn difference(&self, stored: &Self) -> Option<&'static str> {
        let has_same_steps = match (&self.length, &stored.length) {
            (Length::Given(ours), Length::Given(theirs)) | (Length::Proved(ours), Length::Proved(theirs)) => {
                ours == theirs
            }
            (
                Length::Measured { eps, max_steps, .. },
                Length::Measured { eps: their_eps, max_steps: their_max_steps, .. },
            ) => eps == their_eps && max_steps == their_max_steps,
            _ => false,
        };
        first_difference([
            ("model", self.model == stored.model),
            ("start", self.start == stored.start),
            ("steps", has_same_steps),
            ("graphs", self.graphs == stored.graphs),
        ])
    }

    fn resume(&mut self, stored: Self) {
        self.length = stored.length;
    }

    fn report(&self, progress: &[EnsembleProgress], _meter: &Meter) -> Result<Option<SampleReport>> {
        let drawn = progress.first().filter(|progress| self.searching().is_none() && progress.finished() > 0);
        let Some(rows) = drawn.map(|progress| progress.tally.rows()) else { return Ok(None) };
        let observed = self.model.observed();

        let statistic = |(index, name): (usize, &String)| {
            let values = rows.values(0, index);
            let observed = observed.as_ref().map(|observed| observed[index]);
            SampleStatistic { name: name.clone(), moments: Moments::of(&values), observed, values }
        };
        Ok(Some(SampleReport {
            request: self.clone(),
            ids: rows.ids(),
            graphs: rows.states().map(|(id, state)| (id, self.model.unpack(&state[BODY..]))).collect(),
            steps: self.steps(),
            measured: self.measured(),
            statistics: self.model.statistics().names().iter().enumerate().map(statistic).collect(),
        }))
    }
}

/// From a bound where there is one, and otherwise from the exact curve.
fn proved_steps(model: &Model, start: u32) -> Result<u32> {
    let solved = || {
        let times = even(model.horizon(start, PROVED_DISTANCE / 10.0), 16);
        let is_feasible =
            start == 0 || start == model.n() || exact::work(model, start, &times) <= PATIENT_WORK;
        is_feasible
            .then(|| exact::solve(model, start, &times, &[PROVED_DISTANCE], &Meter::default()).ok())??
            .mixing_times[0]
    };
    model.proved_steps(PROVED_DISTANCE).or_else(solved).ok_or_else(|| {
        invalid!(
            "no number of steps is proved to suffice under {} here; give `steps`, or use `start = empty` or `kernel = lazy`",
            model.kernel()
        )
    })
}
