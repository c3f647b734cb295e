//! The distance to stationarity of a hypercube chain, measured from an ensemble.

use super::times::{self, Times};
use crate::chain::ChainIds;
use crate::ensemble::{Ensemble, EnsembleProgress, Runner, check_chains};
use crate::error::{Result, require};
use crate::estimate::{self, MixingTime};
use crate::exact;
use crate::histogram::Histogram;
use crate::model::hypercube::Cube;
use crate::model::{Model, Start};
use serde::{Deserialize, Serialize};

/// An exact curve is shown beside an estimate if it takes about a second or less.
const CHEAP_WORK: f64 = 2e9;

/// The most occupied cells in the histograms of one experiment: about 2 GB.
const MAX_CELLS: f64 = (1 << 27) as f64;

/// A request for the curve from one start.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    /// The chain.
    pub model: Model,
    /// The number of ones in the start.
    pub start: u32,
    /// The observation times, ascending.
    pub times: Vec<u32>,
    /// The distances whose mixing times are wanted.
    pub eps: Vec<f64>,
}

/// The answer to a [`Run`].
#[derive(Clone, Debug, Serialize)]
pub struct Report {
    /// What was asked.
    #[serde(skip)]
    pub request: Run,
    /// The counts at each time.
    #[serde(skip)]
    pub histograms: Vec<Histogram>,
    /// The estimates at each time.
    pub curve: Vec<Point>,
    /// One for each ε.
    pub mixing_times: Vec<Mixing>,
    /// The cutoff time from the worst start, where theory gives one.
    pub predicted_cutoff: Option<f64>,
    /// Whether the chain is periodic.
    pub periodic: bool,
}

/// The estimates at one time, beside the truth.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Point {
    /// What the ensemble shows.
    #[serde(flatten)]
    pub estimate: estimate::Point,
    /// The exact distance, if that is cheap.
    pub tv_exact: Option<f64>,
}

/// A measured mixing time, beside the truth.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Mixing {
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
    pub fn measure(&self, runner: &mut Runner, chains: u32, seed: u64) -> Result<Report> {
        check_chains(chains)?;
        check_cells([self], chains)?;
        let ledger = runner.measure(&self.ensemble(seed, ChainIds::first(chains))?)?;
        Ok(runner.host().install(|| self.report(&ledger)))
    }

    /// The chains that answer this request.
    pub(crate) fn ensemble(&self, seed: u64, chains: ChainIds) -> Result<Ensemble> {
        Ok(Ensemble::new(Cube::new(&self.model, self.start)?.single(), seed, chains, self.times.clone()))
    }

    /// The last time.
    pub fn steps(&self) -> u32 {
        self.times.last().copied().unwrap_or(0)
    }

    pub(super) fn estimate(&self, ledger: &EnsembleProgress) -> Vec<estimate::Point> {
        estimate::curve(&self.model, self.start, &self.times, ledger.tally().histograms())
    }

    pub(super) fn solve(&self) -> Result<exact::Curve> {
        exact::solve(&self.model, self.start, &self.times, &self.eps)
    }

    pub(super) fn solve_if_cheap(&self) -> Option<exact::Curve> {
        (exact::work(&self.model, self.start, &self.times) <= CHEAP_WORK).then(|| self.solve().ok())?
    }

    pub(super) fn report(&self, ledger: &EnsembleProgress) -> Report {
        let (curve, exact) = rayon::join(|| self.estimate(ledger), || self.solve_if_cheap());
        let exact = exact.as_ref();
        let periodic = self.model.is_periodic();
        let mixing = |(index, &eps): (usize, &f64)| Mixing {
            measured: MixingTime::new(&curve, eps, ledger.finished().into(), periodic),
            t_exact: exact.and_then(|exact| exact.mixing_times[index]),
        };
        let point = |(index, &estimate)| Point { estimate, tv_exact: exact.map(|exact| exact.tv[index]) };
        Report {
            request: self.clone(),
            histograms: ledger.tally().histograms().to_vec(),
            curve: curve.iter().enumerate().map(point).collect(),
            mixing_times: self.eps.iter().enumerate().map(mixing).collect(),
            predicted_cutoff: self.model.cutoff_time(),
            periodic,
        }
    }
}

/// Refuses runs whose histograms would not fit in memory.
pub(super) fn check_cells<'a>(runs: impl IntoIterator<Item = &'a Run>, chains: u32) -> Result<()> {
    // The ones among m sites keep within about four standard deviations, 2√m, of their mean.
    let spread = |sites: u32| 4.0 * f64::from(sites).sqrt() + 1.0;
    let cells = |run: &Run| {
        run.times.len() as f64 * (spread(run.start) * spread(run.model.n() - run.start)).min(chains.into())
    };
    let cells: f64 = runs.into_iter().map(cells).sum();
    require!(
        cells <= MAX_CELLS,
        "the histograms could fill {cells:.0} cells, and the limit is {MAX_CELLS}; lower `points` or `chains`"
    );
    Ok(())
}
