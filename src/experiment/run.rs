//! The distance to stationarity of a hypercube chain, measured from an ensemble.

use super::study::{self, Study, first_difference};
use super::times::{self, Times};
use crate::chain::ChainIds;
use crate::ensemble::{Ensemble, EnsembleProgress, Runner};
use crate::error::{Result, require};
use crate::estimate::{self, CurvePoint, MixingTime};
use crate::exact;
use crate::experiment::Job;
use crate::histogram::Histogram;
use crate::model::hypercube::Cube;
use crate::model::{Model, Start};
use crate::progress::Meter;
use serde::Serialize;

/// With this many chains the band is about 0.03 wide.
pub(super) const DEFAULT_CHAINS: u32 = 65_536;

/// An exact curve is shown beside an estimate if it takes about a second or less.
pub(super) const CHEAP_WORK: f64 = 2e9;

/// The most occupied cells in the histograms of one experiment: about 2 GB.
const MAX_CELLS: f64 = (1 << 27) as f64;

/// A request for the curve from one start.
///
/// ```
/// use flipmix::ensemble::{Execution, Runner};
/// use flipmix::experiment::{Run, Times};
/// use flipmix::model::{Kernel, Model, Start, Target};
///
/// let model = Model::new(64, Target::theta(1.0), Kernel::Lazy)?;
/// let run = Run::new(model, Start::Ones, &Times::List(vec![162]), &[])?;
/// let report = run.measure(&mut Runner::new(&Execution::default())?, 16_384, 1)?;
/// let estimate = report.curve[0].estimate;
/// assert!(estimate.tv_lo < 0.25 && 0.25 < estimate.tv_hi);
/// # Ok::<(), flipmix::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Run {
    /// The chain.
    pub(crate) model: Model,
    /// The number of ones in the start.
    pub(crate) start: u32,
    /// The observation times, ascending.
    pub(crate) times: Vec<u32>,
    /// The distances whose mixing times are wanted.
    pub(crate) eps: Vec<f64>,
}

/// The answer to a [`Run`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct RunReport {
    /// What was asked.
    #[serde(skip)]
    pub(crate) request: Run,
    /// The counts at each time.
    #[serde(skip)]
    pub histograms: Vec<Histogram>,
    /// The estimates at each time.
    pub curve: Vec<RunPoint>,
    /// One for each ε.
    pub mixing_times: Vec<RunMixingTime>,
    /// The cutoff time from the worst start, where theory gives one.
    pub predicted_cutoff: Option<f64>,
    /// Whether the start is the slower of all ones and all zeros, or as slow by symmetry.
    pub is_slow_start: bool,
    /// The relaxation time of the number of ones. A periodic chain has none.
    pub relaxation_time: Option<f64>,
    /// Whether the chain is periodic.
    pub periodic: bool,
}

/// The estimates at one time, beside the truth.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct RunPoint {
    /// What the ensemble shows.
    #[serde(flatten)]
    pub estimate: CurvePoint,
    /// The exact distance, if that is cheap.
    pub tv_exact: Option<f64>,
}

/// A measured mixing time, beside the truth.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct RunMixingTime {
    /// What the ensemble shows.
    #[serde(flatten)]
    pub measured: MixingTime,
    /// The exact mixing time, if that is cheap and within the run.
    pub t_exact: Option<u32>,
}

impl Run {
    /// Checks a request, and settles its times.
    pub fn new(model: Model, start: Start, times: &Times, eps: &[f64]) -> Result<Self> {
        let start = start.weight(model.n())?;
        let depth = times::depth(eps)?;
        Cube::check(&model)?;
        Ok(Self { times: times.resolve(|| model.horizon(start, depth))?, model, start, eps: eps.to_vec() })
    }

    /// Simulates `chains` chains, and estimates the curve.
    pub fn measure(&self, runner: &mut Runner, chains: u32, seed: u64) -> Result<RunReport> {
        study::measure(self, runner, chains, seed)
    }

    /// The chains that answer this request.
    pub(crate) fn ensemble(&self, seed: u64, chains: ChainIds) -> Result<Ensemble> {
        Ok(Ensemble::new(Cube::new(&self.model, self.start)?.single(), seed, chains, self.times.clone()))
    }

    /// The last time.
    pub(crate) fn steps(&self) -> u32 {
        self.times.last().copied().unwrap_or(0)
    }

    pub(crate) fn estimate(&self, progress: &EnsembleProgress) -> Vec<CurvePoint> {
        estimate::curve(&self.model, self.start, &self.times, progress.tally.histograms())
    }

    /// The updates that [`Self::solve`] counts on its meter.
    pub(super) fn exact_work(&self) -> f64 {
        exact::work(&self.model, self.start, &self.times)
    }

    pub(super) fn solve(&self, meter: &Meter) -> Result<exact::Curve> {
        exact::solve(&self.model, self.start, &self.times, &self.eps, meter)
    }

    /// The exact curve, unless it would take long or the caller has asked to stop.
    pub(super) fn solve_if_cheap(&self, meter: &Meter) -> Option<exact::Curve> {
        if self.exact_work() > CHEAP_WORK {
            return None;
        }
        meter.expect(self.exact_work() as u64);
        self.solve(meter).ok()
    }
}

impl Study for Run {
    type Report = RunReport;

    fn command(&self) -> &'static str {
        "run"
    }

    fn default_chains(&self) -> u32 {
        DEFAULT_CHAINS
    }

    fn begin(&mut self, chains: u32) -> Result<()> {
        check_cells([&*self], chains)
    }

    fn ensembles(&self, job: &Job) -> Result<Vec<Ensemble>> {
        Ok(vec![self.ensemble(job.seed, job.share())?])
    }

    /// ε only reads the counts, so it may differ.
    fn difference(&self, stored: &Self) -> Option<&'static str> {
        first_difference([
            ("model", self.model == stored.model),
            ("start", self.start == stored.start),
            ("times", self.times == stored.times),
        ])
    }

    fn report(&self, progress: &[EnsembleProgress], meter: &Meter) -> Result<Option<RunReport>> {
        let Some(progress) = progress.first().filter(|progress| progress.finished() > 0) else {
            return Ok(None);
        };
        let (curve, exact) = (self.estimate(progress), self.solve_if_cheap(meter));
        let exact = exact.as_ref();
        let periodic = self.model.is_periodic();
        let mixing = |(index, &eps): (usize, &f64)| RunMixingTime {
            measured: MixingTime::new(&curve, eps, progress.finished().into(), periodic),
            t_exact: exact.and_then(|exact| exact.mixing_times[index]),
        };
        let point = |(index, &estimate)| RunPoint { estimate, tv_exact: exact.map(|exact| exact.tv[index]) };
        Ok(Some(RunReport {
            request: self.clone(),
            histograms: progress.tally.histograms().to_vec(),
            curve: curve.iter().enumerate().map(point).collect(),
            mixing_times: self.eps.iter().enumerate().map(mixing).collect(),
            predicted_cutoff: self.model.cutoff_time(),
            is_slow_start: self.model.is_slow_start(self.start),
            relaxation_time: self.model.relaxation_time(),
            periodic,
        }))
    }
}

/// Refuses runs whose histograms would not fit in memory.
pub(super) fn check_cells<'a>(runs: impl IntoIterator<Item = &'a Run>, chains: u32) -> Result<()> {
    // The ones among m sites keep within about four standard deviations, 2√m, of their mean.
    let spread = |sites: u32| 4.0 * f64::from(sites).sqrt() + 1.0;
    let cells = |run: &Run| {
        run.times.len() as f64 * (spread(run.start) * spread(run.model.n() - run.start)).min(chains.into())
    };
    check_cell_count(runs.into_iter().map(cells).sum())
}

pub(super) fn check_cell_count(cells: f64) -> Result<()> {
    require!(
        cells <= MAX_CELLS,
        "the histograms could fill {cells:.0} cells, and the limit is {MAX_CELLS}; lower `points` or `chains`"
    );
    Ok(())
}
