//! The distance to stationarity over time, measured from an ensemble.

mod against_sample;
mod deciding;
mod learning;
mod relaxation;
mod report;
mod statistics;
mod survey;

pub(crate) use deciding::{Decider, DecidingLaws};
pub(crate) use relaxation::Relaxation;
pub(crate) use report::COUNTS;
pub use report::{Comparison, RunMixingTime, RunPoint, RunReport};
pub(crate) use survey::Survey;

use super::study::{Next, Study};
use super::{CurveOptions, Extra, Job, Setup, TimeScale};
use crate::chain::ChainIds;
use crate::ensemble::{Ensemble, EnsembleProgress, Stage};
use crate::error::{Result, require};
use crate::model::{MAX_STEPS, MarkovChain};
use crate::progress::Meter;
use crate::rng::ensemble_seed;
use crate::value_counts::MOST_BINS;

/// With this many chains the band is about 0.03 wide.
const DEFAULT_CHAINS: u32 = 65_536;
/// The most occupied cells in the histograms of one experiment: about 2 GB.
const MAX_CELLS: f64 = (1 << 27) as f64;

/// The most values in all trajectories.
const MAX_TRACED_VALUES: usize = 1 << 22;

/// A request for the curve of any chain, from one start.
///
/// ```
/// use flipmix::experiment::{CurveOptions, Run, Settings};
/// use flipmix::graph::Network;
/// use flipmix::model::{Ergm, Kernel, Start};
///
/// let model = Ergm::new(&"edges + triangle".parse()?, &[-1.0, 0.2], Kernel::Glauber, Network::unnamed(5)?)?;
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
    /// These two follow the time scale in turn, and come before the curve.
    pub(crate) relaxation: Relaxation,
    pub(crate) survey: Survey,
}

impl Run {
    /// Checks a request.
    pub fn of(chain: impl Into<MarkovChain>, options: &CurveOptions) -> Result<Self> {
        let mut setup = Setup::new(chain.into(), options)?.with_known_horizon()?;
        if setup.watched.is_empty() && setup.counted_chains().is_none() {
            setup.watched.names = setup.chain.statistic_names().to_vec();
        }
        let survey = if setup.chain.is_lumped() { Survey::UNNEEDED } else { Survey::Waiting };
        Ok(Self { scale: TimeScale::new(&setup), relaxation: Relaxation::Unmeasured, survey, setup })
    }

    /// The times that are reported.
    pub(crate) fn times(&self) -> Result<Vec<u32>> {
        self.survey.times().map_or_else(|| self.scale.times(&self.setup), |times| Ok(times.to_vec()))
    }

    /// Some times, and perhaps a later one at which the chains stand in for π.
    fn and_settled_time(&self, mut times: Vec<u32>) -> Vec<u32> {
        let settled = self.scale.settled_time();
        if times.last() < Some(&settled) && !self.has_direct_draws() {
            times.push(settled);
        }
        times
    }

    /// Whether it watches anything beside (S, d).
    fn has_statistics(&self) -> bool {
        !self.setup.watched.is_empty() || !self.survey.extra().is_empty()
    }

    /// Those that it reports, and then the extra ones.
    fn statistic_names(&self) -> impl Iterator<Item = &str> {
        self.setup.watched.names.iter().map(String::as_str).chain(self.survey.extra().all_names())
    }

    /// Begins what follows the time scale, once that is known.
    fn leave_scale(&mut self, job: &Job) -> Result<()> {
        self.scale.search_if_needed(&self.setup)?;
        if !self.scale.is_searching() {
            self.relaxation = Relaxation::begin(&self.setup, &self.scale, job);
            self.survey = Survey::begin(self);
        }
        Ok(())
    }

    /// How many ensembles its last stage has.
    pub(super) fn ensemble_count(&self) -> usize {
        1 + usize::from(self.has_direct_draws()) + usize::from(self.has_pairs())
    }

    /// Whether coupled pairs bound its distance. If it has a pilot, those of that must have met.
    pub(crate) fn has_pairs(&self) -> bool {
        let setup = &self.setup;
        self.scale.closes()
            || !setup.needs_time_scale() && !setup.chain.is_lumped() && setup.pairs().is_some()
    }

    /// Whether states that are drawn from π stand in for it. A formula for (S, d) needs them only for other statistics.
    fn has_direct_draws(&self) -> bool {
        let Setup { chain, watched, .. } = &self.setup;
        if chain.is_lumped() { !watched.is_empty() } else { chain.family.direct_draws().is_some() }
    }

    /// Those states, if it has any.
    fn direct_draws(&self, extra: &Extra, seed: u64, chains: ChainIds) -> Result<Option<Ensemble>> {
        let draws = self.setup.chain.stationary_starts().filter(|_| self.has_direct_draws());
        draws.map(|draws| self.setup.watching(extra, draws, seed, chains, vec![0])).transpose()
    }

    fn check_traces(&self, chains: u32) -> Result<()> {
        let Setup { watched, times, .. } = &self.setup;
        let traces = watched.traces;
        require!(traces <= chains, "`chains = {chains}` cannot give `traces = {traces}`");
        let most = MAX_TRACED_VALUES / (times.resolve(|| MAX_STEPS)?.len() * watched.names.len().max(1));
        require!(
            traces as usize <= most,
            "`traces` may be up to {most} with these times and statistics, not {traces}"
        );
        Ok(())
    }

    /// About how many cells its histograms can fill.
    fn cells(&self, chains: u32) -> Result<f64> {
        let Setup { chain, times, .. } = &self.setup;
        // Independent ones among m sites keep within about four standard deviations, 2√m, of their mean.
        let spread = |sites: u32| {
            if chain.is_lumped() { 4.0 * f64::from(sites).sqrt() + 1.0 } else { f64::from(sites + 1) }
        };
        let ones = self.setup.start_ones();
        let grid = spread(ones)
            * if chain.family.fixed_ones().is_some() { 1.0 } else { spread(chain.sites() - ones) };
        let of_statistics = (self.setup.watched.names.len() * MOST_BINS.min(chains as usize)) as f64;
        Ok(times.resolve(|| MAX_STEPS)?.len() as f64 * (grid.min(chains.into()) + of_statistics))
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
        if self.setup.chain.is_lumped() { DEFAULT_CHAINS } else { DEFAULT_CHAINS / 2 }
    }

    fn begin(&mut self, chains: u32) -> Result<()> {
        self.check_traces(chains)?;
        check_cells([&*self].into_iter(), chains)?;
        self.scale.search_if_needed(&self.setup)?;
        if self.survey == Survey::Waiting && !self.scale.is_searching() {
            self.survey = Survey::begin(self);
        }
        Ok(())
    }

    /// At last: the single chains, any direct draws, and any pairs.
    fn ensembles(&self, job: &Job) -> Result<Vec<Ensemble>> {
        let Self { setup, scale, relaxation, survey } = self;
        if scale.is_searching() {
            return scale.ensembles(setup, job);
        }
        if let Some(settled_chains) = relaxation.ensemble(setup, scale, job)? {
            return Ok(vec![settled_chains]);
        }
        if survey.is_running() {
            return survey.ensembles(self, job);
        }
        let seed = |index| ensemble_seed(job.seed, index);
        let (chain, chains, times) = (&setup.chain, job.share(), self.and_settled_time(self.times()?));
        let mut ensembles = vec![match setup.counted_chains() {
            Some(spec) if !self.has_statistics() => Ensemble::new(spec, seed(0), chains, times.clone()),
            _ => {
                setup.watching(survey.extra(), chain.starts(&setup.start)?, seed(0), chains, times.clone())?
            }
        }];
        ensembles.extend(self.direct_draws(survey.extra(), seed(1), chains)?);
        if let Some(pairs) = setup.pairs().filter(|_| self.has_pairs()) {
            ensembles.push(Ensemble::new(pairs, seed(ensembles.len()), chains, times));
        }
        Ok(ensembles)
    }

    fn is_searching(&self) -> bool {
        self.scale.is_searching() || self.relaxation.is_running() || self.survey.is_running()
    }

    fn stage(&self, job: &Job) -> Stage {
        let stage = match self {
            Self { scale, .. } if scale.is_searching() => scale.stage(job),
            Self { relaxation, .. } if relaxation.is_running() => Stage::named("the relaxation time"),
            Self { survey, .. } if survey.is_running() => survey.stage(),
            _ => return Stage::named("the chains"),
        };
        stage.before(self.scale.least_work(&self.setup, job))
    }

    /// Those that give the estimate. Its pairs follow them.
    fn chains_done(&self, _job: &Job, progress: &[EnsembleProgress]) -> u32 {
        if self.is_searching() { 0 } else { progress[0].finished() }
    }

    fn is_complete(&self, job: &Job, progress: &[EnsembleProgress]) -> bool {
        !self.is_searching()
            && progress.iter().all(|progress| progress.finished() as usize == job.share().count)
    }

    fn next(&mut self, job: &Job, finished: &mut [EnsembleProgress], meter: &Meter) -> Result<Next> {
        if self.scale.is_searching() {
            let next = self.scale.next(&self.setup, job, finished, meter)?;
            return self.leave_scale(job).map(|()| next);
        }
        if self.relaxation.is_running() {
            self.relaxation = self.relaxation.after(&self.setup, &self.scale, finished[0].tally.rows());
        } else if self.survey.is_running() {
            self.survey = self.survey.after(self, finished)?;
        } else {
            return Ok(Next::Report);
        }
        Ok(Next::Stage { kept: 0 })
    }

    fn report(&self, progress: &[EnsembleProgress], meter: &Meter) -> Result<Option<RunReport>> {
        if self.is_searching() || progress[0].finished() == 0 {
            return Ok(None);
        }
        Ok(Some(RunReport::new(self, progress)?.beside_exact(meter)))
    }

    fn difference(&self, stored: &Self) -> Option<&'static str> {
        let can_merge =
            self.survey.is_running() || stored.survey.is_running() || self.survey == stored.survey;
        self.setup
            .difference(&stored.setup)
            .or((!can_merge).then_some("release, which watched other statistics"))
    }

    fn resume(&mut self, stored: Self) -> bool {
        let can_resume = stored.scale.can_resume();
        if can_resume {
            self.scale = stored.scale;
            self.relaxation = stored.relaxation;
            self.survey = stored.survey;
        }
        can_resume
    }
}
