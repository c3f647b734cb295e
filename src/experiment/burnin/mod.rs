//! How many steps a model needs, or that it does not mix. `docs/method.md` explains the search.
//!
//! It has two parts. A [round] of many chains from the starts goes on until it passes its [checks].
//! [Long runs](long_runs) of a few chains then check that what it settled on is the whole law. A large network
//! gets [another search](few_chains).

mod answer;
mod checks;
mod columns;
mod controls;
mod evidence;
mod few_chains;
mod history;
mod long_runs;
mod memory;
mod noise;
mod objections;
mod pairs;
mod report;
mod round;
mod search;
mod sentence;
mod sites;

pub(crate) use few_chains::FewChains;
pub(crate) use objections::ProbeTraces;
pub use report::{Basis, BurninPoint, BurninReport, NotMixedReason, ProbeResult, Track, TrackPoint, Verdict};
pub(crate) use search::Search;

use super::study::{Next, Study, first_difference};
use super::{Job, Part};
use crate::chain::Start;
use crate::ensemble::{Ensemble, EnsembleProgress, MAX_CHAINS, Stage};
use crate::error::{Result, require};
use crate::model::{MAX_STEPS, MarkovChain};
use crate::progress::Meter;
use crate::text::{brief, count, significant};
use crate::words::Words;
use controls::Control;
use evidence::Evidence;
use long_runs::LongRuns;
use objections::Objections;
use round::Round;

/// With (3.2/ε)² chains, which is 4,096 at the default ε, the standard error of a distance between
/// two starts is under ε/4.
const CHAINS_SCALE: f64 = 3.2;

/// The first of two lagged copies takes twice the steps of its round.
const MAX_BUDGET: u32 = MAX_STEPS / 2;
/// The most values of statistics in one round.
const MAX_VALUES: u64 = 1 << 27;
/// About the most times at which one is observed.
const MOST_TIMES: usize = 56;
const MAX_STARTS: usize = 16;

/// What a search for the burn-in may be told.
#[derive(Clone, Debug, PartialEq)]
pub struct BurninOptions {
    /// The distance to reach; by default 0.05.
    pub eps: f64,
    /// The most steps of a chain from a start; by default 100 n ln n for n sites, and at least 2²⁰.
    pub max_steps: Option<u32>,
    /// The starts that the burn-in is for; by default the empty state, and the observed one if there is one, or all ones for an Ising model.
    pub starts: Option<Vec<Start>>,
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
/// assert!(report.verdict == Verdict::Mixed && report.is_proved);
/// # Ok::<(), flipmix::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Burnin {
    pub(crate) chain: MarkovChain,
    pub(crate) starts: Vec<Start>,
    /// Whether the caller left the starts open.
    has_default_starts: bool,
    /// The same for the budget.
    pub(crate) has_default_budget: bool,
    pub(crate) eps: f64,
    pub(crate) max_steps: u32,
    /// Whether it is a part of a sample from its last start.
    pub(crate) is_for_draws: bool,
    controls: Vec<Control>,
    pub(crate) search: Search,
    /// It takes the place of that search on a large network.
    pub(crate) few_chains: Option<FewChains>,
}

impl Burnin {
    /// Checks a request.
    pub fn new(chain: impl Into<MarkovChain>, options: &BurninOptions) -> Result<Self> {
        let chain = chain.into();
        let eps = options.eps;
        let max_steps = options.max_steps.unwrap_or_else(|| chain.step_cap().min(MAX_BUDGET));
        require!(
            eps > 0.0 && eps < 0.5,
            "for a burn-in, `eps` must lie strictly between 0 and 0.5, not {}",
            brief(eps)
        );
        require!(
            (1..=MAX_BUDGET).contains(&max_steps),
            "`max_steps` must be from 1 to {MAX_BUDGET}, not {max_steps}"
        );
        let starts = options.starts.clone().unwrap_or_else(|| usual_starts(&chain));
        require!((1..=MAX_STARTS).contains(&starts.len()), "`start` takes from 1 to {MAX_STARTS} starts");
        for (index, start) in starts.iter().enumerate() {
            chain.starts(start)?;
            require!(
                !starts[..index].contains(start),
                "`start` lists the {} start twice",
                chain.start_name(start)
            );
        }
        let has_default_starts = options.starts.is_none();
        let has_default_budget = options.max_steps.is_none();
        let mut burnin = Self {
            controls: controls::controls(&chain, &starts),
            is_for_draws: false,
            chain,
            starts,
            has_default_starts,
            has_default_budget,
            eps,
            max_steps,
            search: Search::default(),
            few_chains: None,
        };
        if let Some(sparse) = burnin.chain.sparse().filter(|sparse| !sparse.is_small()) {
            burnin.few_chains = Some(FewChains::new(&burnin, sparse, FewChains::usual_chains(sparse))?);
        }
        Ok(burnin)
    }

    /// Some steps, for each edge that they may move, if the edges are fixed in number.
    fn per_edge(&self, steps: u32) -> Option<f64> {
        let edges = self.chain.sparse()?.conserved_edges().filter(|&edges| edges > 0)?;
        Some(f64::from(steps) / edges as f64)
    }

    /// The best guess of the burn-in so far.
    pub(crate) fn provisional(&self) -> u32 {
        match &self.few_chains {
            Some(_) => 0,
            None => self.search.provisional.unwrap_or(self.search.round.steps() / 4),
        }
    }

    /// Whether an earlier release made this search. Its counts can be shown, but give no verdict.
    pub(crate) fn is_outdated(&self) -> bool {
        self.search.outdated.is_some()
    }

    /// The searches of earlier releases had none.
    fn controls(&self) -> &[Control] {
        if self.is_outdated() { &[] } else { &self.controls }
    }

    /// How a sentence calls a start or a control after "from". The starts come first.
    fn origin_in_words(&self, origin: usize) -> String {
        match self.starts.get(origin) {
            Some(start) => self.chain.start_in_words(start),
            None => self.controls[origin - self.starts.len()].name.clone(),
        }
    }

    /// The distance that is claimed after these steps: ε, unless rounding takes up more than half of that.
    fn claimed_distance(&self, steps: u32) -> f64 {
        self.eps.max(self.eps / 2.0 + self.chain.rounding_error(steps))
    }

    /// The latest round's chance of error.
    fn alpha(&self) -> f64 {
        self.search.outdated.as_ref().map_or(self.search.round.alpha(), |outdated| outdated.alpha)
    }

    /// Its job as a part of another study. It has its own chains, so that shards and extensions of that
    /// study find the same burn-in.
    pub(crate) fn own_job(&self, job: &Job) -> Job {
        Job { chains: self.default_chains(), part: Part::WHOLE, ..job.clone() }
    }

    /// Takes over a search from a file.
    pub(crate) fn restore(&mut self, search: Search, few_chains: Option<FewChains>) -> Result<()> {
        require!(few_chains.is_some() == self.few_chains.is_some(), "its search does not fit its request");
        if let Some(few_chains) = few_chains {
            few_chains.check(self)?;
            self.few_chains = Some(few_chains);
            return Ok(());
        }
        self.search = search;
        let Search { round, history, witnesses, site_memory, long_runs, outliers, outdated, .. } =
            &self.search;
        let is_valid = round.fits(self)
            && history.fits(self)
            && witnesses.iter().all(|witnesses| witnesses.of_controls.len() <= self.controls().len())
            && site_memory.iter().all(|memory| memory.is_valid(self.watched_sites()))
            && outdated.iter().all(|outdated| 0.0 < outdated.alpha && outdated.alpha < 1.0)
            && long_runs.iter().all(LongRuns::is_valid);
        require!(is_valid, "its search does not fit its request");
        let is_state = |copy: &Words| self.chain.simulator.is_valid(copy);
        require!(outliers.iter().all(is_state), "it holds a state that no chain can be in");
        Ok(())
    }

    /// The evidence of the latest round, and the counts of the long runs that follow its own.
    fn evidence<'a>(&'a self, progress: &'a [EnsembleProgress]) -> (Evidence<'a>, &'a [EnsembleProgress]) {
        let (of_round, of_long_runs) = progress.split_at(self.search.round.ensemble_count(self));
        (Evidence::new(self, of_round), of_long_runs)
    }

    /// How many sites and products of sites it watches.
    fn watched_sites(&self) -> u32 {
        self.chain.sites() + self.chain.family.watched_products().len() as u32
    }
}

fn usual_starts(chain: &MarkovChain) -> Vec<Start> {
    // The least state may lie beyond a barrier.
    let least = chain.family.barrier().is_none().then(|| chain.family.least_start());
    let mut starts: Vec<_> = least.into_iter().chain([chain.family.default_start()]).collect();
    starts.dedup();
    starts
}

impl Study for Burnin {
    type Report = BurninReport;

    fn command(&self) -> &'static str {
        "burnin"
    }

    fn default_chains(&self) -> u32 {
        if let (Some(_), Some(sparse)) = (&self.few_chains, self.chain.sparse()) {
            return FewChains::usual_chains(sparse);
        }
        (((CHAINS_SCALE / self.eps).powi(2) - 1e-6).ceil() as u32).clamp(4096, MAX_CHAINS)
    }

    fn is_divisible(&self) -> bool {
        false
    }

    fn begin(&mut self, chains: u32) -> Result<()> {
        if let (Some(_), Some(sparse)) = (&self.few_chains, self.chain.sparse()) {
            self.few_chains = Some(FewChains::new(self, sparse, chains)?);
            return Ok(());
        }
        let per_chain = self.starts.len() * (self.chain.simulator.statistic_names.len() + 1) * MOST_TIMES;
        let most = MAX_VALUES / per_chain as u64;
        require!(
            u64::from(chains.min(self.default_chains())) <= most,
            "`eps = {}` is too small for a burn-in of this model to resolve; give at least {}",
            brief(self.eps),
            significant(1.05 * CHAINS_SCALE / (most as f64).sqrt(), 2)
        );
        require!(
            u64::from(chains) <= most,
            "this burn-in can take up to {} `chains`, not {}",
            count(most),
            count(chains)
        );
        self.search = Search::new(self, chains);
        Ok(())
    }

    fn ensembles(&self, job: &Job) -> Result<Vec<Ensemble>> {
        if let Some(few_chains) = &self.few_chains {
            return few_chains.ensembles(self, job.seed);
        }
        let mut ensembles = self.search.round.ensembles(self, job.seed)?;
        ensembles.extend(long_runs::ensembles(self, job.seed, ensembles.len())?);
        Ok(ensembles)
    }

    fn is_searching(&self) -> bool {
        !self.few_chains.as_ref().map_or(self.search.is_over, |few_chains| few_chains.is_over)
    }

    fn stage(&self, _job: &Job) -> Stage {
        if let Some(few_chains) = &self.few_chains {
            return few_chains.stage(self);
        }
        let Search { round, long_runs, provisional, .. } = &self.search;
        let name = match long_runs.last() {
            Some(long_runs) => format!("probes and long runs of {} steps", long_runs.steps),
            None if self.search.witnesses.is_some() => format!("coupled pairs of {} steps", round.steps()),
            None => format!("{} chains of {} steps from each start", round.chains, round.steps()),
        };
        let mut work = 0;
        if long_runs.is_empty() {
            let steps = round.least_steps.max(round.steps());
            let (chains, steps_left) = if round.is_full {
                (round.chains, steps - round.steps())
            } else {
                (Round::fewest_full_chains(self), steps)
            };
            work = self.starts.len() as u64 * u64::from(chains) * u64::from(steps_left)
                + long_runs::least_work(self, steps);
        }
        Stage { provisional_burnin: *provisional, ..Stage::named(name) }.before(work)
    }

    fn next(&mut self, _job: &Job, finished: &mut [EnsembleProgress], _meter: &Meter) -> Result<Next> {
        if !self.is_searching() {
            return Ok(Next::Report);
        }
        if let Some(few_chains) = &self.few_chains {
            let (few_chains, next) = few_chains.next(self, finished);
            self.few_chains = Some(few_chains);
            return Ok(next);
        }
        let (evidence, of_long_runs) = self.evidence(finished);
        let search = if self.search.long_runs.is_empty() {
            self.search.after_round(&evidence)
        } else {
            self.search.after_long_runs(&evidence, &Objections::new(&evidence, of_long_runs))
        };
        let kept = if search.round == self.search.round {
            finished.len()
        } else if search.witnesses.is_some() {
            // Only the pairs change.
            evidence.origins().len()
        } else {
            0
        };
        self.search = search;
        Ok(Next::Stage { kept })
    }

    fn chains_done(&self, job: &Job, _progress: &[EnsembleProgress]) -> u32 {
        if self.is_searching() { 0 } else { job.chains }
    }

    fn report(&self, progress: &[EnsembleProgress], _meter: &Meter) -> Result<Option<BurninReport>> {
        if self.is_searching() {
            return Ok(None);
        }
        if let Some(few_chains) = &self.few_chains {
            return Ok(Some(few_chains.report(self, progress)));
        }
        let (evidence, of_long_runs) = self.evidence(progress);
        Ok(Some(BurninReport::new(&evidence, &Objections::new(&evidence, of_long_runs))))
    }

    fn difference(&self, stored: &Self) -> Option<&'static str> {
        // An earlier release may have had other default starts.
        let takes_stored_starts = self.has_default_starts && stored.is_outdated();
        first_difference([
            ("model", self.chain.is_same(&stored.chain)),
            ("starts", self.starts == stored.starts || takes_stored_starts),
            ("eps", self.eps == stored.eps),
            ("budget of steps", self.max_steps == stored.max_steps),
        ])
    }

    fn resume(&mut self, stored: Self) -> bool {
        let is_usable = stored.search.is_over || !stored.is_outdated();
        if is_usable {
            *self = stored;
        }
        is_usable
    }
}
