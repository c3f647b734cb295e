//! Mixing times over many sizes and targets, and the laws that they follow.

mod report;

pub(super) use report::WINDOW;
pub use report::{SweepFit, SweepParameter, SweepPoint, SweepReport};

use super::Run;
use super::run::{DEFAULT_CHAINS, check_cells};
use super::study::{self, Study, first_difference};
use super::times::Times;
use crate::ensemble::{Ensemble, EnsembleProgress, Runner};
use crate::error::{Result, require};
use crate::estimate::Obstacle;
use crate::exact;
use crate::experiment::Job;
use crate::model::{Kernel, Model, Start, Target};
use crate::progress::Meter;
use crate::rng::ensemble_seed;
use crate::threads;

pub(super) const MAX_RUNS: usize = 1000;

/// A request for one curve for each target and size.
///
/// ```
/// use flipmix::ensemble::{Execution, Runner};
/// use flipmix::experiment::{Sweep, Times};
/// use flipmix::model::{Kernel, Target};
///
/// let sizes = [256, 1024, 4096];
/// let sweep = Sweep::new(&sizes, &[Target::theta(1.0)], Kernel::Lazy, None, &Times::default(), 0.25)?;
/// let report = sweep.solve(&mut Runner::new(&Execution::default())?)?;
/// assert_eq!(report.fits[0].cutoff, Some(true));
/// # Ok::<(), flipmix::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Sweep {
    /// By target, and then by rising n. Each asks for the window's two distances and the sweep's own.
    pub(crate) runs: Vec<Run>,
    /// Whether the curves are solved and not simulated.
    pub(crate) exact: bool,
}

impl Sweep {
    /// Checks every combination of a target and a size, and settles their times. No start means the slower
    /// of all ones and all zeros.
    pub fn new(
        sizes: &[u32],
        targets: &[Target],
        kernel: Kernel,
        start: Option<Start>,
        times: &Times,
        eps: f64,
    ) -> Result<Self> {
        let mut sizes = sizes.to_vec();
        sizes.sort_unstable();
        sizes.dedup();
        require!(
            (1..=MAX_RUNS).contains(&(sizes.len() * targets.len())),
            "a sweep takes from 1 to {MAX_RUNS} curves"
        );
        require!(sizes[0] >= 2, "a sweep measures time in n ln n, so each n must be at least 2");
        let mut runs = Vec::new();
        for (index, target) in targets.iter().enumerate() {
            require!(!targets[..index].contains(target), "the target {target} is listed twice");
            for &n in &sizes {
                let model = Model::new(n, target.clone(), kernel)?;
                let start = start.unwrap_or(Start::Weight(model.slower_end()));
                runs.push(Run::new(model, start, times, &[eps, WINDOW[0], WINDOW[1]])?);
            }
        }
        Self::of_runs(runs, false)
    }

    pub(crate) fn of_runs(runs: Vec<Run>, exact: bool) -> Result<Self> {
        require!(
            !runs.is_empty() && runs.iter().all(|run| run.eps.len() == 1 + WINDOW.len()),
            "each curve of a sweep needs three distances"
        );
        if exact {
            runs.iter().try_for_each(|run| exact::check_work(run.exact_work()))?;
        }
        Ok(Self { runs, exact })
    }

    /// The same sweep, with its curves solved and not simulated.
    pub fn exactly(self) -> Result<Self> {
        Self::of_runs(self.runs, true)
    }

    /// Simulates `chains` chains for each curve, and fits the laws.
    pub fn measure(&self, runner: &mut Runner, chains: u32, seed: u64) -> Result<SweepReport> {
        study::measure(self, runner, chains, seed)
    }

    /// Solves each curve, and fits the laws.
    pub fn solve(&self, runner: &mut Runner) -> Result<SweepReport> {
        study::measure(&self.clone().exactly()?, runner, 1, 0)
    }
}

impl Study for Sweep {
    type Report = SweepReport;

    fn command(&self) -> &'static str {
        "sweep"
    }

    fn default_chains(&self) -> u32 {
        DEFAULT_CHAINS
    }

    fn is_simulated(&self) -> bool {
        !self.exact
    }

    fn begin(&mut self, chains: u32) -> Result<()> {
        check_cells(&self.runs, chains)
    }

    /// One independent ensemble for each run, unless the sweep is exact.
    fn ensembles(&self, job: &Job) -> Result<Vec<Ensemble>> {
        let simulated = self.runs.iter().filter(|_| !self.exact).enumerate();
        simulated.map(|(index, run)| run.ensemble(ensemble_seed(job.seed, index), job.share())).collect()
    }

    fn difference(&self, stored: &Self) -> Option<&'static str> {
        let own = first_difference([
            ("method", self.exact == stored.exact),
            ("number of curves", self.runs.len() == stored.runs.len()),
        ]);
        own.or_else(|| self.runs.iter().zip(&stored.runs).find_map(|(ours, theirs)| ours.difference(theirs)))
    }

    /// Runs without a finished chain are left out.
    fn report(&self, progress: &[EnsembleProgress], meter: &Meter) -> Result<Option<SweepReport>> {
        let points: Vec<_> = if self.exact {
            self.runs.iter().for_each(|run| meter.expect(run.exact_work() as u64));
            threads::map(&self.runs, |run| solved(run, meter)).into_iter().collect::<Result<_>>()?
        } else {
            let started = self.runs.iter().zip(progress).filter(|(_, progress)| progress.finished() > 0);
            started.map(|(run, progress)| measured(run, progress)).collect()
        };
        let Run { model, eps, .. } = &self.runs[0];
        Ok(SweepReport::new(points, fit_of, model.kernel(), eps[0], self.exact))
    }
}

fn solved(run: &Run, meter: &Meter) -> Result<SweepPoint> {
    let exact = run.solve(meter)?;
    let times = [0, 1, 2].map(|index| exact.mixing_times[index].map(f64::from));
    let curve = run.times.iter().copied().zip(exact.tv).collect();
    Ok(point_of(run).with_times(curve, times))
}

fn measured(run: &Run, progress: &EnsembleProgress) -> SweepPoint {
    let curve = run.estimate(progress).iter().map(|point| (point.t, point.tv)).collect();
    point_of(run).with_estimates(curve, run.eps[0], progress.finished().into())
}

/// A point that has no curve yet.
fn point_of(run: &Run) -> SweepPoint {
    let Run { model, start, .. } = run;
    let target = model.target();
    let beta = if let Target::CurieWeiss { beta, .. } = *target { Some(beta) } else { None };
    SweepPoint {
        target: target.to_string(),
        hypercube: Some(model.clone()),
        parameter: SweepParameter { theta: target.constant_theta(), beta, fugacity: None },
        n: model.n(),
        start: *start,
        steps: run.steps(),
        relaxation_time: model.relaxation_time(),
        reason: model.is_periodic().then_some(Obstacle::Periodic),
        ..SweepPoint::default()
    }
}

fn fit_of(points: &[SweepPoint]) -> SweepFit {
    let model = points[0].hypercube.as_ref();
    let fit = SweepFit::new(points, model.and_then(Model::cutoff_constant));
    SweepFit {
        cutoff: fit.cutoff.filter(|_| model.is_some_and(|model| are_sizes_large_enough(model, points))),
        ..fit
    }
}

/// Whether the relaxation time grows between the two greatest sizes as it does at far greater ones.
/// Close to a critical point it does not, and the sizes then show another law than the limit's.
fn are_sizes_large_enough(model: &Model, points: &[SweepPoint]) -> bool {
    const FAR_SIZES: [u32; 2] = [1 << 18, 1 << 20];
    /// By this much the exponent may still change, if it is falling toward that of cutoff; or otherwise.
    const TOLERANCES: [f64; 2] = [0.1, 0.02];
    let [.., smaller, greater] = points else { return false };
    let exponent = |sizes: [u32; 2]| {
        let time = |n| Model::new(n, model.target().clone(), model.kernel()).ok()?.relaxation_time();
        Some((time(sizes[1])? / time(sizes[0])?).ln() / (f64::from(sizes[1]) / f64::from(sizes[0])).ln())
    };
    let Some(here) = exponent([smaller.n, greater.n]) else { return false };
    match exponent(FAR_SIZES) {
        // A time of order n, which is what cutoff at n ln n needs.
        Some(far) if far < 1.01 => (here - far).abs() < TOLERANCES[0],
        Some(far) => (here - far).abs() < TOLERANCES[1],
        // The time grows exponentially, and these sizes must show more than the critical exponent of 3/2.
        None => here > 1.5 + TOLERANCES[0],
    }
}
