//! The exact curve of any small model, from a chance for each of its states.

use super::study::{self, Study, first_difference};
use super::times::{self, Times};
use super::{ExactMixingTime, Job};
use crate::chain::FlipTable;
use crate::ensemble::{Ensemble, EnsembleProgress, Runner};
use crate::error::{Result, require};
use crate::estimate::Obstacle;
use crate::exact::{self, Enumerated, distance_of_counts};
use crate::model::{InitialState, MarkovChain};
use crate::progress::Meter;
use serde::Serialize;

/// The updates after which a curve whose length was left open ends, and a search for an eigenvalue too:
/// some tens of seconds.
const PATIENT_WORK: f64 = 3e10;
/// The most steps of a curve, whose distance is kept for each step; and the most that are taken unasked.
const MOST_STEPS: [u32; 2] = [1 << 24, 1 << 20];

/// A request for the exact curve of a spin system or a graph model with up to 20 sites.
///
/// ```
/// use flipmix::ensemble::{Execution, Runner};
/// use flipmix::experiment::{Enumeration, Times};
/// use flipmix::graph::Interactions;
/// use flipmix::model::{InitialState, Kernel, SpinLaw, Spins};
///
/// let cycle = Spins::new(Interactions::lattice(&[12])?, SpinLaw::ising(0.5), Kernel::Glauber)?;
/// let request = Enumeration::new(cycle, Some(InitialState::Complete), &Times::default(), &[0.25])?;
/// let report = request.solve(&mut Runner::new(&Execution::default())?)?;
/// assert_eq!(report.mixing_times[0].t, Some(63));
/// # Ok::<(), flipmix::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Enumeration {
    pub(crate) chain: MarkovChain,
    /// None stands for the worst.
    pub(crate) start: Option<InitialState>,
    pub(crate) times: Times,
    pub(crate) eps: Vec<f64>,
}

/// The answer to an [`Enumeration`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct EnumerationReport {
    #[serde(skip)]
    pub(crate) request: Enumeration,
    /// The last time.
    pub steps: u32,
    /// The distance at each time.
    pub curve: Vec<EnumerationPoint>,
    /// One for each ε.
    pub mixing_times: Vec<ExactMixingTime>,
    /// The relaxation time of the whole chain. There is none for a periodic chain, or beyond 10¹².
    pub relaxation_time: Option<f64>,
    /// Whether the chain is periodic.
    pub periodic: bool,
}

/// What is known exactly at one time.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct EnumerationPoint {
    /// The number of steps.
    pub t: u32,
    /// The total-variation distance.
    pub tv: f64,
    /// That of (S, d) alone, which `run` estimates. The worst start has none.
    pub tv_counts: Option<f64>,
}

impl Enumeration {
    /// Checks a request. No start means the worst of all states.
    pub fn new(
        chain: impl Into<MarkovChain>,
        start: Option<InitialState>,
        times: &Times,
        eps: &[f64],
    ) -> Result<Self> {
        let chain = chain.into();
        require!(
            u64::from(chain.sites()) <= FlipTable::MAX_SITES,
            "this model has {} sites, and an exact curve takes up to {}; measure it with {}",
            chain.sites(),
            FlipTable::MAX_SITES,
            if chain.as_ergm().is_some() { "`burnin()`" } else { "`run()`" }
        );
        start.map(|start| chain.start(start)).transpose()?;
        times::depth(eps)?;
        let request = Self { chain, start, times: times.clone(), eps: eps.to_vec() };
        let steps = times.check()?.unwrap_or(request.chain.sites());
        require!(
            steps <= MOST_STEPS[0],
            "an exact curve of this model may have up to {} steps",
            MOST_STEPS[0]
        );
        exact::check_work(request.work(steps))?;
        Ok(request)
    }

    /// Computes the curve, on the runner's threads.
    pub fn solve(&self, runner: &mut Runner) -> Result<EnumerationReport> {
        study::measure(self, runner, 1, 0)
    }

    /// The updates that these steps take.
    pub(super) fn work(&self, steps: u32) -> f64 {
        let starts = if self.start.is_some() { 1 } else { 1 << self.chain.sites() };
        f64::from(steps) * f64::from(starts) * Enumerated::work_per_step(&self.chain.simulator)
    }

    /// The answer, for which the relaxation time may take about `patience` updates.
    pub(super) fn answer(&self, patience: f64, meter: &Meter) -> Result<EnumerationReport> {
        let simulator = &self.chain.simulator;
        let chain = Enumerated::new(simulator);
        let start = self.start.map(|start| Ok(simulator.number_of(&self.chain.start(start)?))).transpose()?;
        let given = self.times.check()?;
        let given_times = self.times.resolve(|| 0)?;
        let last = given.unwrap_or_else(|| self.longest_open_curve());
        let depth = if given.is_some() { -1.0 } else { times::depth(&self.eps)? };
        meter.expect(self.work(last) as u64);

        // For each step, the distance and that of (S, d).
        let mut distances: Vec<(f64, Option<f64>)> = Vec::new();
        let mut follow = |from: usize, least_steps: u32| {
            chain.follow(from, |t, law| {
                let is_wanted = start.is_some() && (given.is_none() || given_times.binary_search(&t).is_ok());
                let tv = chain.distance(law);
                match distances.get_mut(t as usize) {
                    Some((greatest, _)) => *greatest = tv.max(*greatest),
                    None => distances
                        .push((tv, is_wanted.then(|| distance_of_counts(law, &chain.stationary, from)))),
                }
                meter.advance(Enumerated::work_per_step(simulator) as u64)?;
                Ok(t < last && (tv > depth || t < least_steps))
            })?;
            Ok(distances.len() as u32 - 1)
        };
        let steps = match start {
            Some(start) => follow(start, 1)?,
            None => {
                // If the curve's length is open, a first pass finds it, and every start must then go that far.
                let mut pass = |least| chain.allowed_states().try_fold(0, |_, from| follow(from, least));
                let steps = pass(1)?;
                if given.is_some() { steps } else { pass(steps)? }
            }
        };

        let periodic = self.chain.is_periodic();
        let point =
            |t: u32| EnumerationPoint { t, tv: distances[t as usize].0, tv_counts: distances[t as usize].1 };
        let mixing = |&eps: &f64| {
            let t = distances.iter().position(|&(tv, _)| tv <= eps).filter(|_| !periodic).map(|t| t as u32);
            let obstacle = if periodic { Obstacle::Periodic } else { Obstacle::TooFewSteps };
            ExactMixingTime { eps, t, reason: t.is_none().then_some(obstacle) }
        };
        let products = (patience / Enumerated::work_per_step(simulator)).min(65_536.0) as usize;
        Ok(EnumerationReport {
            request: self.clone(),
            steps,
            curve: self.times.resolve(|| steps)?.into_iter().map(point).collect(),
            mixing_times: self.eps.iter().map(mixing).collect(),
            relaxation_time: chain.into_relaxation_time(products, meter)?,
            periodic,
        })
    }

    fn longest_open_curve(&self) -> u32 {
        let sites = self.chain.sites();
        if self.chain.is_periodic() {
            4 * sites
        } else {
            ((PATIENT_WORK / self.work(1)) as u32).clamp(sites, MOST_STEPS[1])
        }
    }
}

impl Study for Enumeration {
    type Report = EnumerationReport;

    fn command(&self) -> &'static str {
        "exact"
    }

    fn default_chains(&self) -> u32 {
        1
    }

    fn is_simulated(&self) -> bool {
        false
    }

    fn ensembles(&self, _job: &Job) -> Result<Vec<Ensemble>> {
        Ok(Vec::new())
    }

    fn difference(&self, stored: &Self) -> Option<&'static str> {
        first_difference([
            ("model", self.chain.is_same(&stored.chain)),
            ("start", self.start == stored.start),
            ("times", self.times == stored.times),
        ])
    }

    fn report(&self, _progress: &[EnsembleProgress], meter: &Meter) -> Result<Option<EnumerationReport>> {
        self.answer(PATIENT_WORK, meter).map(Some)
    }
}
