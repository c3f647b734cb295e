//! Mixing times over many sizes and targets, and the laws that they follow.

use super::Run;
use super::run::{DEFAULT_CHAINS, check_cells};
use super::study::{self, Study, first_difference};
use super::times::Times;
use crate::ensemble::{Ensemble, EnsembleProgress, Runner};
use crate::error::{Result, require};
use crate::estimate::{Line, Obstacle, chains_to_resolve, crossing};
use crate::exact;
use crate::experiment::Job;
use crate::model::{Kernel, Model, Start, Target};
use crate::progress::Meter;
use crate::rng::ensemble_seed;
use rayon::prelude::*;
use serde::Serialize;

/// The window is the time in which the distance falls from the first of these to the second.
const WINDOW: [f64; 2] = [0.9, 0.1];
const MAX_RUNS: usize = 1000;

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

/// The answer to a [`Sweep`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SweepReport {
    /// What was asked.
    #[serde(skip)]
    pub(crate) request: Sweep,
    /// The distance that defines the mixing times.
    pub eps: f64,
    /// One for each target.
    pub fits: Vec<SweepFit>,
    /// One for each target and size.
    pub points: Vec<SweepPoint>,
}

/// The parameter that tells a sweep's targets apart.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SweepParameter {
    /// A constant θ.
    pub theta: Option<f64>,
    /// The β of Curie–Weiss.
    pub beta: Option<f64>,
}

/// One target at one size.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SweepPoint {
    /// The chain.
    #[serde(skip)]
    pub model: Model,
    /// The distance at each time.
    #[serde(skip)]
    pub curve: Vec<(u32, f64)>,
    /// Which target.
    #[serde(flatten)]
    pub parameter: SweepParameter,
    /// The number of bits.
    pub n: u32,
    /// The number of ones in the start.
    pub start: u32,
    /// The last time.
    pub steps: u32,
    /// The mixing time, if the curve reaches ε.
    pub t_mix: Option<f64>,
    /// Its standard error.
    pub t_mix_se: Option<f64>,
    /// t_mix(0.1) − t_mix(0.9).
    pub window: Option<f64>,
    /// The relaxation time of the number of ones.
    pub relaxation_time: Option<f64>,
    /// Why there is no mixing time.
    pub reason: Option<Obstacle>,
}

/// The laws that one target's points follow. Each needs two sizes or more.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SweepFit {
    /// The target.
    #[serde(skip)]
    pub target: Target,
    /// Which target.
    #[serde(flatten)]
    pub parameter: SweepParameter,
    /// C in t_mix = C·n ln n + b·n.
    pub constant: Option<f64>,
    /// The lower end of its 95% interval, which covers noise and scatter but not what finite sizes leave over.
    pub constant_lo: Option<f64>,
    /// The upper end of that interval.
    pub constant_hi: Option<f64>,
    /// The C that theory gives.
    pub predicted: Option<f64>,
    /// b in that fit.
    pub linear_term: Option<f64>,
    /// The slope of ln t_mix against ln n.
    pub exponent: Option<f64>,
    /// The slope of the window's logarithm against ln n.
    pub window_exponent: Option<f64>,
    /// Whether the window narrows beside t_mix as it does under cutoff; none if the sizes do not tell.
    pub cutoff: Option<bool>,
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
            self.runs.par_iter().map(|run| SweepPoint::solved(run, meter)).collect::<Result<_>>()?
        } else {
            let started = self.runs.iter().zip(progress).filter(|(_, progress)| progress.finished() > 0);
            started.map(|(run, progress)| SweepPoint::measured(run, progress)).collect()
        };
        if points.is_empty() {
            return Ok(None);
        }
        let fits = points.chunk_by(|a, b| a.model.target() == b.model.target()).map(SweepFit::new).collect();
        Ok(Some(SweepReport { request: self.clone(), eps: self.runs[0].eps[0], fits, points }))
    }
}

impl SweepPoint {
    /// The window over the mixing time. It falls toward 0 under cutoff.
    pub(crate) fn relative_window(&self) -> Option<f64> {
        Some(self.window? / self.t_mix.filter(|&time| time > 0.0)?)
    }

    fn solved(run: &Run, meter: &Meter) -> Result<Self> {
        let exact = run.solve(meter)?;
        let times = [0, 1, 2].map(|index| exact.mixing_times[index].map(f64::from));
        Ok(Self::new(run, run.times.iter().copied().zip(exact.tv).collect(), times, None))
    }

    fn measured(run: &Run, progress: &EnsembleProgress) -> Self {
        let curve: Vec<_> = run.estimate(progress).iter().map(|point| (point.t, point.tv)).collect();
        let chains = progress.finished();
        let eps = run.eps[0];
        let cross = |level: f64| crossing(curve.iter().copied(), level);
        let time = |eps: f64| {
            cross(eps).filter(|_| u64::from(chains) >= chains_to_resolve(eps) && !run.model.is_periodic())
        };
        // The estimate's standard error is at most 1/2√N. The curve's slope turns that into a time.
        let reach = eps.min(1.0 - eps) / 3.0;
        let steepness =
            cross(eps - reach).zip(cross(eps + reach)).map(|(late, early)| (late - early) / (2.0 * reach));
        let error = steepness.map(|steps| steps * 0.5 / f64::from(chains).sqrt());
        let times = [0, 1, 2].map(|index| time(run.eps[index]));
        let point = Self::new(run, curve, times, error);
        let is_noisy = u64::from(chains) < chains_to_resolve(eps) && !run.model.is_periodic();
        Self { reason: is_noisy.then_some(Obstacle::TooFewChains).or(point.reason), ..point }
    }

    fn new(
        run: &Run,
        curve: Vec<(u32, f64)>,
        [t_mix, opens, closes]: [Option<f64>; 3],
        error: Option<f64>,
    ) -> Self {
        let target = run.model.target();
        let beta = if let Target::CurieWeiss { beta, .. } = *target { Some(beta) } else { None };
        Self {
            model: run.model.clone(),
            curve,
            parameter: SweepParameter { theta: target.constant_theta(), beta },
            n: run.model.n(),
            start: run.start,
            steps: run.steps(),
            t_mix,
            t_mix_se: t_mix.and(error),
            window: opens.zip(closes).map(|(opens, closes)| closes - opens),
            relaxation_time: run.model.relaxation_time(),
            reason: t_mix.is_none().then(|| Obstacle::in_exact(&run.model)),
        }
    }
}

impl SweepFit {
    fn new(points: &[SweepPoint]) -> Self {
        let fit = |coordinates: &dyn Fn(&SweepPoint, f64) -> Option<[f64; 3]>| {
            let usable = points.iter().filter_map(|point| coordinates(point, f64::from(point.n).ln()));
            Line::fit(&usable.filter(|[_, y, _]| y.is_finite()).collect::<Vec<_>>())
        };
        let per_site = |point: &SweepPoint, steps: f64| steps / f64::from(point.n);
        let law = fit(&|point, log_n| {
            Some([log_n, per_site(point, point.t_mix?), per_site(point, point.t_mix_se.unwrap_or(0.0))])
        });
        // Under cutoff with a window of order n, window/t_mix falls as 1/ln n: a slope near −1 here.
        let narrowing = fit(&|point, log_n| {
            // The window's two ends lie where the curve is about half as steep as at t_mix: 2√2 ≈ 3 errors.
            let error = 3.0 * point.t_mix_se.unwrap_or(0.0) / point.window?;
            Some([log_n.ln(), point.relative_window()?.ln(), error])
        });
        let verdict = |Line { slope, margin, .. }| match (slope, margin.unwrap_or(0.0)) {
            (slope, margin) if slope < -0.5 && slope + margin < 0.0 => Some(true),
            (slope, margin) if slope > -0.3 && slope - margin > -0.8 => Some(false),
            _ => None,
        };
        Self {
            target: points[0].model.target().clone(),
            parameter: points[0].parameter,
            constant: law.map(|line| line.slope),
            constant_lo: law.and_then(|line| Some(line.slope - line.margin?)),
            constant_hi: law.and_then(|line| Some(line.slope + line.margin?)),
            predicted: points[0].model.cutoff_constant(),
            linear_term: law.map(|line| line.intercept),
            exponent: fit(&|point, log_n| Some([log_n, point.t_mix?.ln(), 0.0])).map(|line| line.slope),
            window_exponent: fit(&|point, log_n| Some([log_n, point.window?.ln(), 0.0]))
                .map(|line| line.slope),
            cutoff: narrowing.and_then(verdict).filter(|_| are_sizes_large_enough(points)),
        }
    }
}

/// Whether the relaxation time grows between the two greatest sizes as it does at far greater ones.
/// Close to a critical point it does not, and the sizes then show another law than the limit's.
fn are_sizes_large_enough(points: &[SweepPoint]) -> bool {
    const FAR_SIZES: [u32; 2] = [1 << 18, 1 << 20];
    /// By this much the exponent may still change, if it is falling toward that of cutoff; or otherwise.
    const TOLERANCES: [f64; 2] = [0.1, 0.02];
    let [.., smaller, greater] = points else { return false };
    let exponent = |sizes: [u32; 2]| {
        let time =
            |n| Model::new(n, greater.model.target().clone(), greater.model.kernel()).ok()?.relaxation_time();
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
