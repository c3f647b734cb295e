//! The stages of a curve: a pilot, perhaps a search for the burn-in, and then the chains themselves.

use super::SpinRunReport;
use crate::chain::{FlipTable, InitialState, Simulator};
use crate::ensemble::{Ensemble, EnsembleProgress, Runner, Stage};
use crate::error::{Result, require};
use crate::experiment::pilot::Pilot;
use crate::experiment::run::check_cell_count;
use crate::experiment::study::{self, Next, Study, first_difference};
use crate::experiment::times::{self, Times};
use crate::experiment::{Burnin, BurninOptions, Job};
use crate::model::{MAX_STEPS, MarkovChain, Spins, Start, step_cap};
use crate::progress::Meter;
use crate::rng::ensemble_seed;

/// A pilot may take this many steps even on few sites, which reaches the critical point of small lattices.
const LEAST_PILOT_BUDGET: u32 = 1 << 22;
/// The chains stand in for π once they have run this many times as long as all of the pilot's pairs needed,
const CLOSING_TIMES: f64 = 1.3;
/// or this many burn-ins, which about cubes the distance that is left after one.
const BURNINS: f64 = 3.0;

/// A request for the curve of a spin system from one start.
///
/// ```
/// use flipmix::ensemble::{Execution, Runner};
/// use flipmix::experiment::{SpinRun, Times};
/// use flipmix::graph::Interactions;
/// use flipmix::model::{Kernel, SpinLaw, Spins};
///
/// let torus = Spins::new(Interactions::lattice(&[4, 4])?, SpinLaw::ising(0.3), Kernel::Glauber)?;
/// let run = SpinRun::new(torus, None, &Times::default(), &[0.25])?;
/// let report = run.measure(&mut Runner::new(&Execution::default())?, 4096, 1)?;
/// let mixing = report.mixing_times[0].measured;
/// assert!(mixing.t_lo <= Some(153) && Some(153) <= mixing.t_hi); // The exact answer.
/// # Ok::<(), flipmix::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct SpinRun {
    pub(crate) model: Spins,
    /// The first so many sites start as 1.
    pub(crate) start: u32,
    pub(crate) times: Times,
    pub(crate) eps: Vec<f64>,
    pub(crate) pilot: Pilot,
    /// It follows a pilot that stays open.
    pub(crate) search: Option<Searched>,
}

/// A search for the burn-in from a curve's start.
#[derive(Clone, Debug)]
pub(crate) enum Searched {
    Running(Box<Burnin>),
    Over(Finding),
}

/// What a search has found.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Finding {
    pub burnin: Option<u32>,
    /// When the chains from the start stopped changing, perhaps within one phase.
    pub settles: Option<u32>,
    /// Why there is no burn-in.
    pub evidence: Option<String>,
}

impl SpinRun {
    /// Checks a request. The default start is all ones, or all zeros for the hard-core model. A start with
    /// some ones has them at its first sites.
    pub fn new(model: Spins, start: Option<Start>, times: &Times, eps: &[f64]) -> Result<Self> {
        let start = start.map_or(Ok(model.default_start()), |start| start.weight(model.sites()))?;
        times::depth(eps)?;
        times.check()?;
        let pilot = Pilot::new(&model.simulator());
        let run = Self { model, start, times: times.clone(), eps: eps.to_vec(), pilot, search: None };
        run.chain().start(run.initial_state())?;
        Ok(run)
    }

    /// Simulates `chains` chains and as many pairs, and estimates the curve.
    pub fn measure(&self, runner: &mut Runner, chains: u32, seed: u64) -> Result<SpinRunReport> {
        study::measure(self, runner, chains, seed)
    }

    pub(crate) fn chain(&self) -> MarkovChain {
        self.model.clone().into()
    }

    pub(crate) fn initial_state(&self) -> InitialState {
        match self.start {
            0 => InitialState::Empty,
            ones if ones == self.model.sites() => InitialState::Complete,
            ones => InitialState::Ones(ones),
        }
    }

    pub(crate) fn finding(&self) -> Option<&Finding> {
        if let Some(Searched::Over(finding)) = &self.search { Some(finding) } else { None }
    }

    /// Whether coupled pairs run beside its chains.
    pub(super) fn has_pairs(&self) -> bool {
        matches!(self.pilot, Pilot::Closes { .. })
    }

    /// Whether π can be had from a table of all states.
    pub(super) fn is_small(&self) -> bool {
        u64::from(self.model.sites()) <= FlipTable::MAX_SITES
    }

    /// The times that are reported.
    pub(crate) fn observation_times(&self) -> Result<Vec<u32>> {
        let depth = times::depth(&self.eps)?;
        // Where the distance has fallen to `reached`, its logarithm goes on about linearly.
        let extended =
            |steps: u32, reached: f64| f64::from(steps) * (libm::log(depth) / libm::log(reached)).max(1.0);
        let n = f64::from(self.model.sites());
        let horizon = match (self.pilot, self.finding()) {
            (Pilot::Closes { steps, pairs }, _) => extended(steps, f64::from(pairs).recip()),
            (_, Some(&Finding { burnin: Some(burnin), .. })) => {
                extended(burnin, BurninOptions::default().eps)
            }
            (_, Some(&Finding { settles: Some(settles), .. })) => BURNINS * f64::from(settles),
            // There is no fall to show, only how the chains first relax.
            _ => 4.0 * n * libm::log(n + 1.0),
        };
        let horizon = (horizon.ceil() as u32).clamp(2, MAX_STEPS);
        let mut times = self.times.resolve(|| horizon)?;
        // A bounding chain may close long after the chain has mixed, so the early times are closer together.
        if self.times == Times::default() && self.has_pairs() && !self.model.simulator().is_monotone() {
            times.iter_mut().for_each(|t| *t = (u64::from(*t).pow(2).div_ceil(horizon.into())) as u32);
            times.dedup();
        }
        Ok(times)
    }

    /// The times of the chains: those that are reported, and perhaps a later one at which they stand in for π.
    fn simulated_times(&self) -> Result<Vec<u32>> {
        let late = match (self.pilot, self.finding()) {
            (Pilot::Closes { steps, .. }, _) => CLOSING_TIMES * f64::from(steps),
            (_, Some(finding)) => BURNINS * f64::from(finding.burnin.or(finding.settles).unwrap_or(0)),
            _ => 0.0,
        };
        let mut times = self.observation_times()?;
        let late = (late as u32).min(MAX_STEPS);
        times.extend((Some(&late) > times.last()).then_some(late));
        Ok(times)
    }

    /// About how many cells its histograms can fill.
    pub(super) fn cells(&self, chains: u32) -> Result<f64> {
        let grid = f64::from(self.start + 1) * f64::from(self.model.sites() - self.start + 1);
        Ok(self.times.resolve(|| MAX_STEPS)?.len() as f64 * grid.min(chains.into()))
    }

    pub(super) fn advance_pilot(&mut self, simulator: &Simulator, round: &EnsembleProgress) {
        self.pilot =
            self.pilot.after(simulator, round, 0.0, step_cap(self.model.sites()).max(LEAST_PILOT_BUDGET));
    }

    /// Begins the search, if the pilot has left the time scale unknown.
    fn search_if_needed(&mut self) -> Result<()> {
        if matches!(self.pilot, Pilot::StaysOpen { .. }) && !self.model.is_periodic() {
            let options =
                BurninOptions { starts: Some(vec![self.initial_state()]), ..BurninOptions::default() };
            let mut search = Burnin::new(self.chain(), &options)?;
            search.begin(search.default_chains())?;
            self.search = Some(Searched::Running(Box::new(search)));
        }
        Ok(())
    }

    /// Takes over the stages from a file.
    pub(crate) fn restore(&mut self, pilot: Pilot, search: Option<Searched>) -> Result<()> {
        let may_search = matches!(pilot, Pilot::StaysOpen { .. });
        require!(
            pilot.fits(&self.model.simulator()) && (may_search || search.is_none()),
            "its stages do not fit its request"
        );
        self.pilot = pilot;
        self.search = search;
        Ok(())
    }
}

impl Study for SpinRun {
    type Report = SpinRunReport;

    fn command(&self) -> &'static str {
        "run"
    }

    /// Each comes with a pair, and runs on until it can stand in for π.
    fn default_chains(&self) -> u32 {
        32_768
    }

    fn begin(&mut self, chains: u32) -> Result<()> {
        check_cell_count(self.cells(chains)?)?;
        self.search_if_needed()
    }

    /// At last: the single chains, and then the pairs if the pilot's closed.
    fn ensembles(&self, job: &Job) -> Result<Vec<Ensemble>> {
        let simulator = self.model.simulator();
        if let Some(pilot) = self.pilot.ensemble(&simulator, job.seed) {
            return Ok(vec![pilot]);
        }
        if let Some(Searched::Running(search)) = &self.search {
            return search.ensembles(&search.own_job(job));
        }
        let pairs = simulator.enclosing_pair().filter(|_| self.has_pairs());
        let times = self.simulated_times()?;
        let specs = [self.model.counted_from(self.start)].into_iter().chain(pairs).enumerate();
        Ok(specs
            .map(|(index, spec)| {
                Ensemble::new(spec, ensemble_seed(job.seed, index), job.share(), times.clone())
            })
            .collect())
    }

    fn is_searching(&self) -> bool {
        self.pilot.is_running() || matches!(self.search, Some(Searched::Running(_)))
    }

    fn stage(&self, job: &Job) -> Stage {
        match &self.search {
            _ if self.pilot.is_running() => self.pilot.stage(),
            Some(Searched::Running(search)) => {
                Stage { is_open_ended: true, ..search.stage(&search.own_job(job)) }
            }
            _ => Stage::named("the chains"),
        }
    }

    fn next(&mut self, job: &Job, finished: &[EnsembleProgress], meter: &Meter) -> Result<Next> {
        if self.pilot.is_running() {
            self.advance_pilot(&self.model.simulator(), &finished[0]);
            self.search_if_needed()?;
            return Ok(Next::Stage { kept: 0 });
        }
        let Some(Searched::Running(search)) = &mut self.search else { return Ok(Next::Report) };
        let Some(report) = search.report(finished, meter)? else {
            return search.next(&search.own_job(job), finished, meter);
        };
        // Only `burnin` can be given a higher budget.
        let evidence = report.evidence.map(|words| words.replace("`max_steps`", "`max_steps` of `burnin()`"));
        self.search =
            Some(Searched::Over(Finding { burnin: report.burnin, settles: report.settles, evidence }));
        Ok(Next::Stage { kept: 0 })
    }

    fn report(&self, progress: &[EnsembleProgress], meter: &Meter) -> Result<Option<SpinRunReport>> {
        let has_chains =
            !self.is_searching() && progress.first().is_some_and(|singles| singles.finished() > 0);
        has_chains.then(|| Ok(SpinRunReport::new(self, progress)?.beside_exact(meter))).transpose()
    }

    /// ε only reads the counts, so it may differ unless it places the times.
    fn difference(&self, stored: &Self) -> Option<&'static str> {
        let depth =
            |run: &Self| times::depth(&run.eps).ok().filter(|_| matches!(run.times.check(), Ok(None)));
        first_difference([
            ("model", self.model == stored.model),
            ("start", self.start == stored.start),
            ("times", self.times == stored.times && depth(self) == depth(stored)),
        ])
    }

    fn resume(&mut self, stored: Self) -> bool {
        self.pilot = stored.pilot;
        self.search = stored.search;
        true
    }
}
