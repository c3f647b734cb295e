//! Independent draws, one from each chain.

mod length;
pub(crate) mod perfect;
mod rejection;
mod report;

pub(crate) use length::Length;
pub use length::{Measured, Steps};
pub(crate) use perfect::Blocks;
pub(crate) use rejection::{Rejection, Tries};
pub(super) use report::at_or_beyond;
pub use report::{SampleReport, SampleStatistic};

use super::pilot::Pilot;
use super::study::{Next, Study, first_difference};
use super::times::check_steps;
use super::{Burnin, BurninReport, Job};
use crate::chain::{ChainIds, Snapshot};
use crate::ensemble::{Ensemble, EnsembleProgress, HeadStart, Rows, Stage, Tally};
use crate::error::{Error, Result, invalid, require};
use crate::model::{Kernel, MarkovChain, OUTGROWN, Start};
use crate::progress::Meter;
use std::borrow::Cow;
use std::sync::Arc;

/// The most values of statistics that a sample holds.
const MAX_VALUES: usize = 1 << 27;
pub(super) const MAX_KEPT_WORDS: usize = 64 << 20;

/// A request for independent draws from any model.
///
/// ```
/// use flipmix::ensemble::{Execution, Runner};
/// use flipmix::experiment::{Sample, Steps};
/// use flipmix::graph::Network;
/// use flipmix::model::{Ergm, Kernel};
///
/// let model = Ergm::new(&"edges + triangle".parse()?, &[-1.5, 0.1], Kernel::Tnt, Network::unnamed(10)?)?;
/// let sample = Sample::new(model, None, Steps::Given(1000), 5)?;
/// let report = sample.measure(&mut Runner::new(&Execution::default())?, 100, 1)?;
/// assert_eq!((report.graphs.len(), report.statistics[0].values.len()), (5, 100));
/// # Ok::<(), flipmix::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Sample {
    pub(crate) model: MarkovChain,
    pub(crate) start: Start,
    pub(crate) length: Length,
    /// How many chains keep their states. All keep their statistics.
    pub(crate) kept: u32,
    /// How the draws get past a barrier of the model.
    pub(crate) rejection: Option<Rejection>,
    /// Whether the caller left the kernel open.
    takes_any_kernel: bool,
    /// States on the way to its first draws, which its search has left.
    head_start: Option<Arc<Snapshot>>,
}

impl Sample {
    /// The draws by default. A large network has down to 100.
    pub const USUAL_CHAINS: u32 = 1000;

    /// Checks a request. The default start is the observed graph, or else the empty one; for an Ising model
    /// it is all ones. The first `kept` chains keep their states, and all keep their statistics.
    pub fn new(model: impl Into<MarkovChain>, start: Option<Start>, steps: Steps, kept: u32) -> Result<Self> {
        let mut model = model.into();
        let given_steps_per_sweep = model.simulator.steps_per_sweep();
        let takes_any_kernel = matches!(steps, Steps::Enough { any_kernel: true, .. });
        let mut rejection = if let Steps::Given(_) = steps { None } else { Rejection::of(&model)? };
        if takes_any_kernel && let Some(cheapest) = chain(&model, &rejection).family.cheapest_kernel() {
            model = model.with_kernel(cheapest);
            rejection = Rejection::of(&model)?;
        }
        require!(
            !chain(&model, &rejection).family.is_periodic(),
            "this chain is periodic: every step flips something, so the steps fix the parity of the count and its states are no samples; use `kernel = lazy`"
        );
        // Under tnt the steps come from an exact curve, which is cheap only from the two ends.
        let is_solved = matches!(steps, Steps::Enough { .. })
            && model.kernel() == Kernel::Tnt
            && model.lumped().is_some();
        let start =
            start.unwrap_or_else(|| if is_solved { Start::Zeros } else { model.family.default_start() });
        model.starts(&start)?;
        let length = match steps {
            Steps::Given(steps) => Length::Given(steps),
            Steps::Enough { eps, max_steps, any_kernel } => {
                let eps = if rejection.is_some() { eps.min(rejection::GREATEST_EPS) } else { eps };
                // The budget is in steps of the caller's kernel.
                let are_now_sweeps = model.simulator.steps_per_sweep() < given_steps_per_sweep;
                let max_steps = max_steps
                    .map(|steps| if are_now_sweeps { steps.div_ceil(given_steps_per_sweep) } else { steps });
                Length::enough(chain(&model, &rejection), &start, eps, max_steps, any_kernel)?
            }
        };
        Ok(Self { takes_any_kernel, rejection, ..Self::of_length(model, start, length, kept)? })
    }

    /// A sample that takes its model, its kernel and its steps from a finished search for the burn-in.
    /// The default start is the last of that search's.
    pub fn after(burnin: &BurninReport, start: Option<Start>, kept: u32) -> Result<Self> {
        let length = Length::after(burnin)?;
        let start = start.or(burnin.starts.last().cloned()).unwrap_or(Start::Zeros);
        require!(
            burnin.is_proved || burnin.starts.contains(&start),
            "this burn-in was not measured from the {} start",
            burnin.request.chain.start_name(&start)
        );
        Self::of_length(burnin.request.chain.clone(), start, length, kept)
    }

    pub(crate) fn of_length(model: MarkovChain, start: Start, length: Length, kept: u32) -> Result<Self> {
        model.starts(&start)?;
        let most = MAX_KEPT_WORDS / model.kept_words();
        require!(kept as usize <= most, "up to {most} states of this size can be kept, not {kept}");
        check_steps(length.steps(&model))?;
        Ok(Self { model, start, length, kept, rejection: None, takes_any_kernel: false, head_start: None })
    }

    /// How many states are worth keeping by default: a few graphs, or some 200 MB of spins as text.
    pub fn usual_kept(model: &MarkovChain) -> u32 {
        const MOST_SPINS: u32 = 1 << 26;
        match model.network() {
            Some(network) if network.names().len() > 500 => 1,
            Some(_) => 10,
            None => MOST_SPINS / model.sites().max(64),
        }
    }

    /// The burn-ins that each chain takes, if one was measured.
    pub(crate) fn burnins(&self) -> u32 {
        if self.rejection.is_some() { rejection::BURNINS } else { length::BURNINS }
    }

    /// Those of each chain.
    fn steps(&self) -> u32 {
        match self.length {
            Length::Measured { measured, .. } => measured.burnin.saturating_mul(self.burnins()),
            _ => self.length.steps(&self.model),
        }
    }

    /// The chains' last observations and states. Each of a perfect sample is its exact draw.
    fn rows<'a>(&self, progress: &'a EnsembleProgress, meter: &Meter) -> Result<Cow<'a, Rows>> {
        let rows = progress.tally.rows();
        let Length::Perfect(blocks) = self.length else { return Ok(Cow::Borrowed(rows)) };
        blocks.completed(&chain(&self.model, &self.rejection).simulator, rows, meter).map(Cow::Owned)
    }

    /// What follows a stage of draws: another, while too few have been accepted.
    fn after_draws(&mut self, finished: &mut EnsembleProgress, meter: &Meter) -> Result<Next> {
        let Some(mut rejection) = self.rejection.clone().filter(|rejection| !rejection.tries.is_over) else {
            return Ok(Next::Report);
        };
        let accepted = rejection.accepted(&self.model, &*self.rows(finished, meter)?);
        if let Tally::Rows(rows) = &mut finished.tally {
            rows.states
                .retain(|id, _| accepted.binary_search(id).is_ok_and(|place| place < self.kept as usize));
        }
        rejection.go_on(&self.model, accepted.len() as u32, self.kept)?;
        self.rejection = Some(rejection);
        Ok(Next::Stage { kept: 1 })
    }

    fn search(&self) -> Option<&Burnin> {
        if let Length::Searching(search) = &self.length { Some(search) } else { None }
    }
}

/// The chain that runs for a model.
pub(crate) fn chain<'a>(model: &'a MarkovChain, rejection: &'a Option<Rejection>) -> &'a MarkovChain {
    rejection.as_ref().map_or(model, |rejection| &rejection.relaxed)
}

impl Study for Sample {
    type Report = SampleReport;

    fn command(&self) -> &'static str {
        "sample"
    }

    fn default_chains(&self) -> u32 {
        /// The draws of a large network have about so many edges in all.
        const USUAL_EDGES: usize = 1 << 24;
        let affordable = self.model.sparse().map_or(usize::MAX, |sparse| USUAL_EDGES / sparse.usual_size());
        affordable.clamp(100, Self::USUAL_CHAINS as usize) as u32
    }

    fn is_divisible(&self) -> bool {
        self.rejection.is_none()
    }

    fn begin(&mut self, chains: u32) -> Result<()> {
        self.rejection.iter_mut().for_each(|rejection| rejection.begin(chains, self.kept));
        let most = MAX_VALUES / self.model.simulator.statistic_names.len();
        require!(
            chains as usize <= most,
            "a sample of this model can take up to {most} chains, not {chains}"
        );
        if let Length::Piloting(_, search) | Length::Searching(search) = &mut self.length {
            search.begin(search.default_chains())
        } else {
            Ok(())
        }
    }

    fn ensembles(&self, job: &Job) -> Result<Vec<Ensemble>> {
        let simulator = &chain(&self.model, &self.rejection).simulator;
        let spec = match &self.length {
            Length::Piloting(pilot, _) => {
                return Ok(pilot
                    .ensemble(simulator, simulator.enclosing_pair(), job.seed)
                    .into_iter()
                    .collect());
            }
            Length::Searching(search) => return search.ensembles(&search.own_job(job)),
            Length::Perfect(_) => perfect::pairs(simulator)?,
            Length::Direct => {
                let draws = self
                    .model
                    .stationary_starts()
                    .ok_or_else(|| invalid!("this model has no direct draws"))?;
                simulator.single(draws, None)
            }
            _ => simulator.single(self.model.starts(&self.start)?, None),
        };
        let (chains, kept_states) = match &self.rejection {
            Some(Rejection { tries, .. }) => (ChainIds::first(tries.chains), tries.with_states),
            None => (job.share(), self.kept),
        };
        let head_start =
            self.head_start.clone().map(|snapshot| HeadStart { simulator: simulator.clone(), snapshot });
        Ok(vec![Ensemble {
            kept_states,
            head_start,
            ..Ensemble::new(spec, job.seed, chains, vec![self.steps()])
        }])
    }

    fn is_searching(&self) -> bool {
        matches!(self.length, Length::Piloting(..) | Length::Searching(_))
            || self.rejection.as_ref().is_some_and(|rejection| !rejection.tries.is_over)
    }

    fn chains_done(&self, job: &Job, progress: &[EnsembleProgress]) -> u32 {
        if self.is_searching() { 0 } else { progress[0].finished().min(job.chains) }
    }

    fn stage(&self, job: &Job) -> Stage {
        let chains = job.share().count as u64;
        match &self.length {
            Length::Piloting(pilot, _) => {
                pilot.stage().before(chains * u64::from(pilot.least_later_steps(&self.model.simulator)))
            }
            Length::Searching(search) => {
                search.stage(&search.own_job(job)).before(chains * u64::from(search.provisional()))
            }
            _ if self.rejection.is_some() => Stage::named("the samples").before(0),
            _ => Stage::named("the samples"),
        }
    }

    fn next(&mut self, job: &Job, finished: &mut [EnsembleProgress], meter: &Meter) -> Result<Next> {
        let simulator = &chain(&self.model, &self.rejection).simulator;
        if let Length::Piloting(pilot, search) = &self.length {
            self.length = match pilot.after(
                chain(&self.model, &self.rejection),
                &finished[0],
                perfect::GOING_BACK,
                perfect::longest_block(search),
            ) {
                Pilot::Closes { steps, .. } => Length::Perfect(Blocks { steps, seed: job.seed }),
                Pilot::StaysOpen { .. } => {
                    // An earlier release may have stored the search, before it began.
                    let mut search = search.clone();
                    search.begin(search.default_chains())?;
                    Length::Searching(search)
                }
                longer => Length::Piloting(longer, search.clone()),
            };
            return Ok(Next::Stage { kept: 0 });
        }
        if let (Length::Perfect(blocks), Tally::Rows(rows)) = (&self.length, &mut finished[0].tally)
            && blocks.go_back_for(perfect::STAGE, simulator, rows, meter)?
        {
            return Ok(Next::Stage { kept: 1 });
        }
        let Length::Searching(search) = &mut self.length else {
            return self.after_draws(&mut finished[0], meter);
        };
        let Some(report) = search.report(finished, meter)? else {
            return search.next(&search.own_job(job), finished, meter);
        };
        self.length = Length::after(&report)?;
        let steps = self.steps();
        self.head_start = report.request.search.last_states.into_iter().rfind(|snapshot| snapshot.t < steps);
        Ok(Next::Stage { kept: 0 })
    }

    fn report(&self, progress: &[EnsembleProgress], meter: &Meter) -> Result<Option<SampleReport>> {
        if self.is_searching() || progress[0].finished() == 0 {
            return Ok(None);
        }
        let rows = self.rows(&progress[0], meter)?;
        if let Some(sparse) = self.model.sparse().filter(|_| rows.values(0, 0).contains(&OUTGROWN)) {
            return Err(Error::NoAnswer(format!("no samples, as {}", sparse.outgrowing())));
        }
        let Some(rejection) = &self.rejection else { return Ok(Some(SampleReport::new(self, &rows, None))) };
        let mut accepted = rejection.accepted(&self.model, &rows);
        let share = accepted.len() as f64 / rows.ids.len() as f64;
        accepted.truncate(rejection.tries.draws as usize);
        require!(accepted.len() == rejection.tries.draws as usize, "its counts do not fit its request");
        Ok(Some(SampleReport::new(self, &rows.renumbered(&accepted, self.kept), Some(share))))
    }

    fn difference(&self, stored: &Self) -> Option<&'static str> {
        // A caller who left the kernel open goes on with the stored one, and with the steps that suit it.
        let takes_stored_way = self.takes_any_kernel && !matches!(stored.length, Length::Given(_));
        let is_same_law = self.model.with_kernel(stored.model.kernel()).is_same(&stored.model);
        let needs_no_search =
            takes_stored_way && !matches!(self.length, Length::Piloting(..) | Length::Searching(_));
        first_difference([
            ("model", is_same_law && (takes_stored_way || self.model.kernel() == stored.model.kernel())),
            ("start", self.start == stored.start),
            ("steps", needs_no_search || self.length.agrees_with(&stored.length)),
            ("graphs", self.kept == stored.kept),
        ])
    }

    fn resume(&mut self, stored: Self) -> bool {
        let is_usable = !stored.search().is_some_and(Burnin::is_outdated);
        if is_usable {
            *self = stored;
        }
        is_usable
    }
}
