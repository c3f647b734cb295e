//! How many steps a graph model needs, or that it does not mix.
//!
//! The search runs in rounds. Each one simulates afresh, from every start, and its evidence either
//! settles the question or chooses the next round. Few chains find the time scale; all of them
//! then measure it.

mod evidence;
mod report;

use crate::chain::ChainIds;
use crate::ensemble::Runner;
use crate::experiment::Job;
use crate::model::MarkovChain;
use crate::progress::Meter;
pub use report::{Basis, BurninPoint, BurninReport, NotMixedReason, Track, TrackPoint, Verdict};

use super::study::{self, Next, Study, first_difference};
use super::times::even;
use crate::ensemble::{Ensemble, EnsembleProgress};
use crate::error::{Result, require};
use crate::model::{InitialState, MAX_STEPS, step_cap};
use crate::rng::ensemble_seed;
use evidence::Evidence;

/// The evenly spaced observations of a round.
const POINTS: u32 = 64;
/// A scouting round takes at least this many chains, and more while they need under this much work.
const SCOUTS: u32 = 256;
const SCOUT_WORK: u64 = 1 << 24;
/// Lagged copies that are still apart after this many burn-ins of the statistics have failed to meet.
const PATIENCE: u32 = 12;
/// The first of two lagged copies takes twice the steps of its round.
const MAX_BUDGET: u32 = MAX_STEPS / 2;
/// The most values of statistics in one round.
const MAX_VALUES: u64 = 1 << 27;

/// What a search for the burn-in may be told.
#[derive(Clone, Debug, PartialEq)]
pub struct BurninOptions {
    /// The distance to reach; by default 0.05.
    pub eps: f64,
    /// The most steps of a chain; by default 100 n ln n for n sites, and at least 2²⁰.
    pub max_steps: Option<u32>,
    /// The starts; by default the empty state, the complete one and any observed one.
    pub starts: Option<Vec<InitialState>>,
}

impl Default for BurninOptions {
    fn default() -> Self {
        Self { eps: 0.05, max_steps: None, starts: None }
    }
}

/// A request for a burn-in.
///
/// ```
/// use flipmix::ensemble::{Execution, Runner};
/// use flipmix::experiment::{Burnin, BurninOptions, Verdict};
/// use flipmix::graph::Network;
/// use flipmix::model::{Ergm, Kernel};
///
/// let model = Ergm::new(&"edges + triangle".parse()?, &[-1.5, 0.1], Kernel::Lazy, Network::unnamed(10)?)?;
/// let burnin = Burnin::new(model, &BurninOptions::default())?;
/// let report = burnin.measure(&mut Runner::new(&Execution::default())?, 4096, 1)?;
/// assert_eq!(report.verdict, Verdict::Mixed);
/// # Ok::<(), flipmix::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Burnin {
    pub(crate) chain: MarkovChain,
    pub(crate) starts: Vec<InitialState>,
    pub(crate) eps: f64,
    pub(crate) max_steps: u32,
    pub(crate) search: Search,
}

/// How far a search has come.
#[derive(Clone, Debug)]
pub(crate) struct Search {
    pub round: Round,
    /// Whether the answer rests on this round.
    pub is_over: bool,
}

/// One round of the search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Round {
    /// The steps of each chain.
    pub steps: u32,
    /// The chains from each start.
    pub chains: u32,
    /// What its answer would rest on, and so which pairs it runs.
    pub basis: Basis,
    /// Whether scouts have already seen the starts agree.
    pub is_confirming: bool,
}

/// Enough chains that noise stays well below `eps`.
fn default_chains(eps: f64) -> u32 {
    (((3.2 / eps).powi(2) - 1e-6).ceil() as u32).max(4096)
}

impl Burnin {
    /// Checks a request.
    pub fn new(chain: impl Into<MarkovChain>, options: &BurninOptions) -> Result<Self> {
        let chain = chain.into();
        let eps = options.eps;
        let max_steps = options.max_steps.unwrap_or_else(|| step_cap(chain.sites()).min(MAX_BUDGET));
        require!(
            eps > 0.0 && eps < 0.5,
            "for a burn-in, `eps` must lie strictly between 0 and 0.5, not {eps}"
        );
        require!(
            (1..=MAX_BUDGET).contains(&max_steps),
            "`max_steps` must be from 1 to {MAX_BUDGET}, not {max_steps}"
        );
        let all = [InitialState::Empty, InitialState::Complete, InitialState::Observed];
        let starts = options.starts.clone().unwrap_or_else(|| {
            all.into_iter().filter(|&start| chain.simulator.initial(start).is_ok()).collect()
        });
        require!(starts.starts_with(&all[..2]), "the first starts must be empty and complete");
        let round = Round { steps: 1, chains: 1, basis: Basis::Statistics, is_confirming: false };
        Ok(Self { chain, starts, eps, max_steps, search: Search { round, is_over: false } })
    }

    /// Searches with `chains` chains from each start.
    pub fn measure(&self, runner: &mut Runner, chains: u32, seed: u64) -> Result<BurninReport> {
        study::measure(self, runner, chains, seed)
    }

    /// Takes over a search from a file.
    pub(crate) fn restore(&mut self, search: Search) -> Result<()> {
        let Round { steps, chains, basis, .. } = search.round;
        let is_possible = basis == Basis::Statistics || self.chain.kernel().can_be_coupled();
        require!(
            (1..=self.max_steps).contains(&steps) && chains > 0 && is_possible,
            "its round does not fit its request"
        );
        self.search = search;
        Ok(())
    }

    fn check_size(&self, chains: u32) -> Result<()> {
        let per_chain = (self.starts.len()
            * self.chain.simulator.statistic_names.len()
            * times(self.max_steps).len()) as u64;
        let most = MAX_VALUES / per_chain;
        require!(
            u64::from(chains) <= most,
            "this burn-in can take up to {most} chains, not {chains}; lower `chains` or raise `eps`"
        );
        Ok(())
    }

    fn first_round(&self, chains: u32) -> Result<Round> {
        let basis = match self.chain.kernel() {
            kernel if !kernel.can_be_coupled() => Basis::Statistics,
            _ if self.chain.simulator.extremes().is_some() => Basis::Monotone,
            _ => Basis::Lagged,
        };
        self.scouting_round(self.chain.sites().max(8).saturating_mul(2), basis, chains)
    }

    fn scouting_round(&self, steps: u32, basis: Basis, chains: u32) -> Result<Round> {
        let steps = steps.min(self.max_steps);
        let affordable =
            SCOUT_WORK / u64::from(steps) / self.chain.simulator.overrides.worst_step_cost().isqrt();
        Ok(Round { steps, chains: (affordable as u32).max(SCOUTS).min(chains), basis, is_confirming: false })
    }

    /// An ensemble of chains from each start, and then the pairs.
    fn round_ensembles(&self, round: &Round, seed: u64) -> Result<Vec<Ensemble>> {
        let simulator = &self.chain.simulator;
        let times = times(round.steps);
        let graphs = self.starts.iter().map(|&start| simulator.initial(start)).collect::<Result<Vec<_>>>()?;
        let single = |start: &Vec<u32>| (simulator.single(vec![start.clone()], None), times.clone());
        let pair = |first: usize, second: usize, lag: u32| {
            (simulator.pair([&graphs[first], &graphs[second]], lag), times.iter().map(|t| lag + t).collect())
        };
        let pairs = match round.basis {
            Basis::Monotone => vec![pair(0, 1, 0)],
            Basis::Lagged => (0..graphs.len())
                .map(|start| pair(start, start, round.steps.next_multiple_of(simulator.period())))
                .collect(),
            Basis::Statistics => Vec::new(),
        };
        // Index 0 is left for the samples that may follow.
        let all = (1..).zip(graphs.iter().map(single).chain(pairs));
        Ok(all
            .map(|(index, (spec, times))| {
                Ensemble::new(spec, ensemble_seed(seed, index), ChainIds::first(round.chains), times)
            })
            .collect())
    }

    /// The round that a finished one calls for, or none if the search is over.
    fn next_round(&self, round: &Round, chains: u32, progress: &[EnsembleProgress]) -> Result<Option<Round>> {
        let evidence = Evidence::new(self, round, progress)?;
        let is_full = round.chains >= chains;
        let is_longest = round.steps >= self.max_steps;
        let confirm = |steps: u32, basis| Round {
            steps: steps.max(8).min(self.max_steps),
            chains,
            basis,
            is_confirming: true,
        };
        Ok(match (evidence.answer(), evidence.agreement_time()) {
            _ if evidence.is_periodic || evidence.stays_apart() => None,
            (Some(_), _) if is_full => None,
            // Scouts see only a coarse distance, so the true time is later than theirs.
            (Some(t), _) if round.basis == Basis::Statistics => {
                Some(confirm(t.saturating_mul(5) / 2, round.basis))
            }
            (Some(t), _) => Some(confirm(t.saturating_mul(2), round.basis)),
            (None, Some(t))
                if round.basis == Basis::Lagged
                    && (is_longest || round.steps / PATIENCE >= t.max(self.chain.sites())) =>
            {
                Some(confirm(t.saturating_mul(4), Basis::Statistics))
            }
            _ if is_longest => {
                (!is_full && !evidence.is_refuted()).then(|| confirm(round.steps, round.basis))
            }
            _ if round.is_confirming => Some(confirm(round.steps.saturating_mul(3) / 2, round.basis)),
            _ => Some(self.scouting_round(round.steps.saturating_mul(2), round.basis, chains)?),
        })
    }
}

impl Study for Burnin {
    type Report = BurninReport;

    fn command(&self) -> &'static str {
        "burnin"
    }

    fn default_chains(&self) -> u32 {
        default_chains(self.eps)
    }

    fn is_divisible(&self) -> bool {
        false
    }

    fn begin(&mut self, chains: u32) -> Result<()> {
        self.check_size(chains)?;
        self.search = Search { round: self.first_round(chains)?, is_over: false };
        Ok(())
    }

    fn ensembles(&self, job: &Job) -> Result<Vec<Ensemble>> {
        self.round_ensembles(&self.search.round, job.seed)
    }

    fn search_stage(&self) -> Option<String> {
        let Round { chains, steps, .. } = self.search.round;
        (!self.search.is_over).then(|| format!("burn-in: {chains} chains of {steps} steps from each start"))
    }

    fn next(&mut self, job: &Job, finished: &[EnsembleProgress], _meter: &Meter) -> Result<Next> {
        if self.search.is_over {
            return Ok(Next::Report);
        }
        let Some(round) = self.next_round(&self.search.round, job.chains, finished)? else {
            self.search.is_over = true;
            return Ok(Next::Stage { kept: finished.len() });
        };
        self.search.round = round;
        Ok(Next::Stage { kept: 0 })
    }

    fn chains_done(&self, job: &Job, _progress: &[EnsembleProgress]) -> u32 {
        if self.search.is_over { job.chains } else { 0 }
    }

    fn report(&self, progress: &[EnsembleProgress], _meter: &Meter) -> Result<Option<BurninReport>> {
        let round = &self.search.round;
        if !self.search.is_over || progress.iter().any(|progress| progress.finished() < round.chains) {
            return Ok(None);
        }
        Ok(Some(BurninReport::new(self, round, &Evidence::new(self, round, progress)?)))
    }

    fn difference(&self, stored: &Self) -> Option<&'static str> {
        first_difference([
            ("model", self.chain.is_same(&stored.chain)),
            ("starts", self.starts == stored.starts),
            ("eps", self.eps == stored.eps),
            ("budget of steps", self.max_steps == stored.max_steps),
        ])
    }

    fn resume(&mut self, stored: Self) {
        self.search = stored.search;
    }
}

/// Even times, and more at lags of 1, 2, 4 … before the last, for the autocorrelation.
fn times(steps: u32) -> Vec<u32> {
    let lags = (0..31).map(|power| 1 << power).take_while(|&lag| lag < steps / POINTS);
    let mut times: Vec<_> = even(steps, POINTS).into_iter().chain(lags.map(|lag| steps - lag)).collect();
    times.sort_unstable();
    times.dedup();
    times
}
