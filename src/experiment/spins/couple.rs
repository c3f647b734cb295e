//! How long all starts of a spin system take to meet.

use super::SpinRun;
use crate::ensemble::{Ensemble, EnsembleProgress, Runner, Stage};
use crate::error::{Result, require};
use crate::exact;
use crate::experiment::couple::meetings;
use crate::experiment::pilot::Pilot;
use crate::experiment::study::{self, Next, Study};
use crate::experiment::{CoupleMixingTime, CouplePoint, Job, Times};
use crate::model::Spins;
use crate::progress::Meter;
use serde::Serialize;

/// A request for the meeting times of the two extreme states, or of a bounding chain.
///
/// ```
/// use flipmix::ensemble::{Execution, Runner};
/// use flipmix::experiment::{SpinCouple, Times};
/// use flipmix::graph::Interactions;
/// use flipmix::model::{Kernel, SpinLaw, Spins};
///
/// let cycle = Spins::new(Interactions::lattice(&[12])?, SpinLaw::ising(0.5), Kernel::Glauber)?;
/// let couple = SpinCouple::new(cycle, &Times::default(), &[0.25])?;
/// let report = couple.measure(&mut Runner::new(&Execution::default())?, 4096, 1)?;
/// assert!(report.mixing_times[0].t_hi >= Some(63)); // The exact mixing time.
/// # Ok::<(), flipmix::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct SpinCouple {
    /// It has no search, and its start is only that of the exact curve.
    pub(crate) run: SpinRun,
}

/// The answer to a [`SpinCouple`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SpinCoupleReport {
    #[serde(skip)]
    pub(crate) request: SpinCouple,
    /// The last time.
    pub steps: u32,
    /// The share of unmet pairs at each time. It bounds the distance from every start.
    pub curve: Vec<CouplePoint>,
    /// One for each ε.
    pub mixing_times: Vec<CoupleMixingTime>,
}

impl SpinCouple {
    /// Checks a request.
    pub fn new(model: Spins, times: &Times, eps: &[f64]) -> Result<Self> {
        let mut run = SpinRun::new(model, None, times, eps)?;
        // Given times need no pilot.
        if times.check()?.is_some() {
            run.pilot = Pilot::StaysOpen { steps: 0 };
        }
        Self::of_run(run)
    }

    pub(crate) fn of_run(run: SpinRun) -> Result<Self> {
        let model = &run.model;
        require!(
            !model.is_periodic(),
            "this chain is periodic, so copies of opposite parity never meet; use `kernel = lazy` or glauber"
        );
        require!(
            model.kernel().keeps_order(),
            "copies under {} can pass each other, so their meeting bounds nothing; use `kernel = glauber`, lazy or scan, or `burnin()`",
            model.kernel()
        );
        Ok(Self { run })
    }

    /// Simulates `pairs` pairs.
    pub fn measure(&self, runner: &mut Runner, pairs: u32, seed: u64) -> Result<SpinCoupleReport> {
        study::measure(self, runner, pairs, seed)
    }
}

impl Study for SpinCouple {
    type Report = SpinCoupleReport;

    fn command(&self) -> &'static str {
        "couple"
    }

    fn default_chains(&self) -> u32 {
        16_384
    }

    fn ensembles(&self, job: &Job) -> Result<Vec<Ensemble>> {
        if self.is_searching() {
            return self.run.ensembles(job);
        }
        let times = self.run.observation_times()?;
        let pairs = self.run.model.simulator().enclosing_pair();
        Ok(pairs.map(|spec| Ensemble::new(spec, job.seed, job.share(), times)).into_iter().collect())
    }

    fn is_searching(&self) -> bool {
        self.run.pilot.is_running()
    }

    fn stage(&self, job: &Job) -> Stage {
        self.run.stage(job)
    }

    fn next(&mut self, _job: &Job, finished: &[EnsembleProgress], _meter: &Meter) -> Result<Next> {
        if !self.is_searching() {
            return Ok(Next::Report);
        }
        self.run.advance_pilot(&self.run.model.simulator(), &finished[0]);
        Ok(Next::Stage { kept: 0 })
    }

    fn report(&self, progress: &[EnsembleProgress], meter: &Meter) -> Result<Option<SpinCoupleReport>> {
        let Some(pairs) = progress.first().filter(|pairs| !self.is_searching() && pairs.finished() > 0)
        else {
            return Ok(None);
        };
        let times = self.run.observation_times()?;
        let exact = self.run.solve_if_cheap(times.clone(), meter).map(|exact| exact::Curve {
            tv: exact.curve.iter().map(|point| point.tv).collect(),
            mixing_times: exact.mixing_times.iter().map(|time| time.t).collect(),
            dropped: 0.0,
        });
        let (curve, mixing_times) = meetings(&times, &self.run.eps, pairs, exact.as_ref());
        Ok(Some(SpinCoupleReport {
            request: self.clone(),
            steps: times[times.len() - 1],
            curve,
            mixing_times,
        }))
    }

    fn difference(&self, stored: &Self) -> Option<&'static str> {
        self.run.difference(&stored.run)
    }

    fn resume(&mut self, stored: Self) -> bool {
        self.run.resume(stored.run)
    }
}
