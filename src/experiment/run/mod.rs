//! The distance to stationarity over time, measured from an ensemble.

mod against_sample;
mod report;

pub use report::{Comparison, RunMixingTime, RunPoint, RunReport};

use super::study::{Next, Study};
use super::{CurveOptions, Job, Setup, TimeScale};
use crate::ensemble::{Ensemble, EnsembleProgress, Stage};
use crate::error::{Result, invalid, require};
use crate::model::{MAX_STEPS, MarkovChain};
use crate::progress::Meter;
use crate::rng::ensemble_seed;

/// With this many chains the band is about 0.03 wide.
const DEFAULT_CHAINS: u32 = 65_536;
/// The most occupied cells in the histograms of one experiment: about 2 GB.
const MAX_CELLS: f64 = (1 << 27) as f64;

/// A request for the curve of any chain, from one start.
///
/// ```
/// use flipmix::experiment::{CurveOptions, Run, Settings};
/// use flipmix::graph::Interactions;
/// use flipmix::model::{Kernel, SpinLaw, Spins, Start};
///
/// let model = Spins::new(Interactions::lattice(&[3, 3])?, SpinLaw::ising(0.2), Kernel::Glauber)?;
/// let run = Run::of(model, &CurveOptions { start: Some(Start::Ones), ..CurveOptions::default() })?;
/// let report = run.answer(&Settings { chains: Some(4096), seed: Some(1), ..Settings::default() })?;
/// let mixing = report.mixing_times[0];
/// assert!(mixing.measured.t_lo <= mixing.t_exact && mixing.t_exact <= mixing.measured.t_hi);
/// # Ok::<(), flipmix::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Run {
    pub(crate) setup: Setup,
    pub(crate) scale: TimeScale,
}

impl Run {
    /// Checks a request.
    pub fn of(chain: impl Into<MarkovChain>, options: &CurveOptions) -> Result<Self> {
        let setup = Setup::new(chain.into(), options)?.with_known_horizon()?;
        Ok(Self { scale: TimeScale::new(&setup), setup })
    }

    /// The times that are reported.
    pub(crate) fn times(&self) -> Result<Vec<u32>> {
        self.scale.times(&self.setup)
    }

    /// Those times, and perhaps a later one at which the chains stand in for π.
    fn simulated_times(&self) -> Result<Vec<u32>> {
        let mut times = self.times()?;
        let settled = self.scale.settled_time();
        if times.last() < Some(&settled) {
            times.push(settled);
        }
        Ok(times)
    }

    /// How many ensembles its last stage has.
    pub(super) fn ensemble_count(&self) -> usize {
        1 + usize::from(self.scale.closes())
    }

    /// About how many cells its histograms can fill.
    fn cells(&self, chains: u32) -> Result<f64> {
        let Setup { chain, times, .. } = &self.setup;
        // Independent ones among m sites keep within about four standard deviations, 2√m, of their mean.
        let spread = |sites: u32| match chain.lumped() {
            Some(_) => 4.0 * f64::from(sites).sqrt() + 1.0,
            None => f64::from(sites + 1),
        };
        let ones = self.setup.start_ones();
        let grid = spread(ones) * spread(chain.sites() - ones);
        Ok(times.resolve(|| MAX_STEPS)?.len() as f64 * grid.min(chains.into()))
    }
}

/// Refuses runs whose histograms would not fit in memory.
pub(super) fn check_cells<'a>(runs: impl Iterator<Item = &'a Run>, chains: u32) -> Result<()> {
    let cells = runs.map(|run| run.cells(chains)).sum::<Result<f64>>()?;
    require!(
        cells <= MAX_CELLS,
        "the histograms could fill {cells:.0} cells, and the limit is {MAX_CELLS}; lower `points` or `chains`"
    );
    Ok(())
}

impl Study for Run {
    type Report = RunReport;

    fn command(&self) -> &'static str {
        "run"
    }

    /// Unless π is known, each comes with a pair, and runs on until it can stand in for π.
    fn default_chains(&self) -> u32 {
        if self.setup.chain.lumped().is_some() { DEFAULT_CHAINS } else { DEFAULT_CHAINS / 2 }
    }

    fn begin(&mut self, chains: u32) -> Result<()> {
        check_cells([&*self].into_iter(), chains)?;
        self.scale.search_if_needed(&self.setup)
    }

    /// At last: the single chains, and then the pairs if the pilot's closed.
    fn ensembles(&self, job: &Job) -> Result<Vec<Ensemble>> {
        if self.scale.is_searching() {
            return self.scale.ensembles(&self.setup, job);
        }
        let chain = &self.setup.chain;
        let singles = chain.family.counted_from(self.setup.start_ones());
        let mut specs = vec![singles.ok_or_else(|| invalid!("this model has no curve"))?];
        if self.scale.closes() {
            specs.extend(chain.simulator.enclosing_pair());
        }
        let times = self.simulated_times()?;
        let ensemble =
            |(index, spec)| Ensemble::new(spec, ensemble_seed(job.seed, index), job.share(), times.clone());
        Ok(specs.into_iter().enumerate().map(ensemble).collect())
    }

    fn is_searching(&self) -> bool {
        self.scale.is_searching()
    }

    fn stage(&self, job: &Job) -> Stage {
        self.scale.stage(job)
    }

    fn next(&mut self, job: &Job, finished: &mut [EnsembleProgress], meter: &Meter) -> Result<Next> {
        if !self.scale.is_searching() {
            return Ok(Next::Report);
        }
        let next = self.scale.next(&self.setup, job, finished, meter)?;
        self.scale.search_if_needed(&self.setup)?;
        Ok(next)
    }

    fn report(&self, progress: &[EnsembleProgress], meter: &Meter) -> Result<Option<RunReport>> {
        if self.is_searching() || progress[0].finished() == 0 {
            return Ok(None);
        }
        Ok(Some(RunReport::new(self, progress)?.beside_exact(meter)))
    }

    fn difference(&self, stored: &Self) -> Option<&'static str> {
        self.setup.difference(&stored.setup)
    }

    fn resume(&mut self, stored: Self) -> bool {
        let can_resume = stored.scale.can_resume();
        if can_resume {
            self.scale = stored.scale;
        }
        can_resume
    }
}
