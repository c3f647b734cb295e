//! The exact curve, from one start or from the worst.

use super::Run;
use super::study::{self, Study, first_difference};
use super::times::Times;
use crate::ensemble::{Ensemble, EnsembleProgress, Runner};
use crate::error::{Result, require};
use crate::estimate::Obstacle;
use crate::exact::{self, Bounds, Worst};
use crate::experiment::Job;
use crate::model::{Model, Start};
use crate::progress::Meter;
use serde::Serialize;

/// A request for an exact curve.
///
/// ```
/// use flipmix::ensemble::{Execution, Runner};
/// use flipmix::experiment::{Exact, Times};
/// use flipmix::model::{Kernel, Model, Start, Target};
///
/// let model = Model::new(256, Target::theta(1.0), Kernel::Lazy)?;
/// let exact = Exact::new(model, Some(Start::Ones), &Times::default(), &[0.25], false)?;
/// let report = exact.solve(&mut Runner::new(&Execution::default())?)?;
/// assert_eq!(report.mixing_times[0].t, Some(825));
/// # Ok::<(), flipmix::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Exact {
    /// The chain, the times, and the start: for the worst start, the one that the bounds are for.
    pub(crate) run: Run,
    /// Whether to search all start weights.
    pub(crate) worst: bool,
    /// Whether to add the proved lower bounds.
    pub(crate) bounds: bool,
}

/// The answer to a [`Exact`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ExactReport {
    /// What was asked.
    #[serde(skip)]
    pub(crate) request: Exact,
    /// For the worst start: the distance for each start weight, at each time.
    #[serde(skip)]
    pub by_start: Vec<Vec<f64>>,
    /// The distance at each time.
    pub curve: Vec<ExactPoint>,
    /// One for each ε.
    pub mixing_times: Vec<ExactMixingTime>,
    /// For the worst start: whether all ones attains it at every time of the curve.
    pub ones_is_worst: Option<bool>,
    /// The cutoff time from the worst start, where theory gives one.
    pub predicted_cutoff: Option<f64>,
    /// The relaxation time of the number of ones. A periodic chain has none.
    pub relaxation_time: Option<f64>,
    /// Whether the chain is periodic.
    pub periodic: bool,
    /// A bound on the mass that the recursion dropped, and so on its error.
    pub dropped_mass: f64,
}

/// What is known exactly at one time.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct ExactPoint {
    /// The number of steps.
    pub t: u32,
    /// The total-variation distance.
    pub tv: f64,
    /// The start weight that attains it, if the worst was asked for.
    pub worst_start: Option<u32>,
    /// The closed forms, if they were asked for.
    #[serde(flatten)]
    pub bounds: Bounds,
}

/// An exact mixing time.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct ExactMixingTime {
    /// The distance to reach.
    pub eps: f64,
    /// The first step that reaches it.
    pub t: Option<u32>,
    /// Why there is none.
    pub reason: Option<Obstacle>,
}

impl Exact {
    /// Checks a request, and settles its times. No start means the worst one. `bounds` adds the proved lower bounds.
    pub fn new(model: Model, start: Option<Start>, times: &Times, eps: &[f64], bounds: bool) -> Result<Self> {
        let far_end = Start::Weight(model.slower_end());
        let mut run = Run::new(model.clone(), start.unwrap_or(far_end), times, eps)?;
        if start.is_none() {
            let from_zeros = Run::new(model, Start::Zeros, times, eps)?;
            if from_zeros.steps() > run.steps() {
                run.times = from_zeros.times;
            }
        }
        Self::of_run(run, start.is_none(), bounds)
    }

    pub(crate) fn of_run(run: Run, worst: bool, bounds: bool) -> Result<Self> {
        require!(
            !bounds || run.model.target().constant_theta().is_some(),
            "the bounds are proved only for constant θ: `theta`, `p` or `penalty`"
        );
        if worst {
            Worst::check(&run.model, &run.times)?;
        } else {
            exact::check_work(run.exact_work())?;
        }
        Ok(Self { run, worst, bounds })
    }

    /// Computes the curve, on the runner's threads.
    pub fn solve(&self, runner: &mut Runner) -> Result<ExactReport> {
        study::measure(self, runner, 1, 0)
    }
}

impl Study for Exact {
    type Report = ExactReport;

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
        let own = first_difference([
            ("start", self.worst == stored.worst),
            ("bounds", self.bounds == stored.bounds),
        ]);
        self.run.difference(&stored.run).or(own)
    }

    fn report(&self, _progress: &[EnsembleProgress], meter: &Meter) -> Result<Option<ExactReport>> {
        let Run { model, start, times, eps } = &self.run;
        let Worst { curve, starts, by_start } = if self.worst {
            Worst::solve(model, times, eps, meter)?
        } else {
            meter.expect(self.run.exact_work() as u64);
            Worst { curve: self.run.solve(meter)?, starts: Vec::new(), by_start: Vec::new() }
        };
        let bounds = self.bounds.then(|| Bounds::at(model, *start, times)).flatten();
        let point = |(index, &t): (usize, &u32)| ExactPoint {
            t,
            tv: curve.tv[index],
            worst_start: starts.get(index).copied(),
            bounds: bounds.as_ref().map_or_else(Bounds::default, |bounds| bounds[index]),
        };
        let obstacle = if model.is_periodic() { Obstacle::Periodic } else { Obstacle::TooFewSteps };
        let mixing = |(&eps, &t): (&f64, &Option<u32>)| ExactMixingTime {
            eps,
            t,
            reason: t.is_none().then_some(obstacle),
        };
        Ok(Some(ExactReport {
            request: self.clone(),
            curve: times.iter().enumerate().map(point).collect(),
            mixing_times: eps.iter().zip(&curve.mixing_times).map(mixing).collect(),
            ones_is_worst: by_start
                .last()
                .map(|ones| ones.iter().zip(&curve.tv).all(|(ones, worst)| worst - ones <= Worst::TIE)),
            predicted_cutoff: model.cutoff_time(),
            relaxation_time: model.relaxation_time(),
            periodic: model.is_periodic(),
            dropped_mass: curve.dropped,
            by_start,
        }))
    }
}
