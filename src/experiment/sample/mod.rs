//! Independent graphs, one from each chain.

mod length;
mod report;

pub(crate) use length::Length;
pub use length::{Measured, Steps};
pub use report::{SampleReport, SampleStatistic};

use super::study::{self, Next, Study, first_difference};
use super::times::check_steps;
use super::{Burnin, BurninReport, Job, Part};
use crate::ensemble::{Ensemble, EnsembleProgress, Runner, Stage};
use crate::error::{Result, invalid, require};
use crate::model::{Ergm, Family, InitialState, Kernel};
use crate::progress::Meter;

/// The most values of statistics that a sample holds.
const MAX_VALUES: usize = 1 << 27;
const MAX_KEPT_WORDS: usize = 64 << 20;

/// A request for graphs.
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
    pub(crate) model: Ergm,
    pub(crate) start: InitialState,
    pub(crate) length: Length,
    /// How many chains keep their graphs. All keep their statistics.
    pub(crate) graphs: u32,
    /// Whether the caller left the kernel open.
    takes_any_kernel: bool,
}

impl Sample {
    /// Checks a request. The default start is the observed graph, or else the empty one. The first
    /// `graphs` chains keep their graphs; all keep their statistics.
    pub fn new(mut model: Ergm, start: Option<InitialState>, steps: Steps, graphs: u32) -> Result<Self> {
        let takes_any_kernel = matches!(steps, Steps::Enough { any_kernel: true, .. });
        if takes_any_kernel {
            model = model.with_kernel(model.cheapest_kernel());
        }
        require!(
            !model.is_periodic(),
            "this chain is periodic: every step toggles an edge, so the steps fix the parity of the edge count and its states are no samples; use `kernel = lazy`"
        );
        // Under tnt the steps come from an exact curve, which is cheap only from the two ends.
        let is_solved = matches!(steps, Steps::Enough { .. })
            && model.kernel() == Kernel::Tnt
            && model.constant_theta().is_some();
        let start =
            start.unwrap_or_else(|| if is_solved { InitialState::Empty } else { model.default_start() });
        if let Some(name) = model.forbidden_in(&model.unpack(&model.simulator().initial(start)?)) {
            return Err(invalid!(
                "the {start} graph has {name:?}, which a coefficient of -Inf forbids; use `start = empty`"
            ));
        }
        let length = match steps {
            Steps::Given(steps) => Length::Given(steps),
            Steps::Enough { eps, max_steps, .. } => Length::enough(&model, start, eps, max_steps)?,
        };
        Ok(Self { takes_any_kernel, ..Self::of_length(model, start, length, graphs)? })
    }

    /// A sample that takes its model, its kernel and its steps from a finished search for the burn-in.
    /// The default start is the last of that search's.
    pub fn after(burnin: &BurninReport, start: Option<InitialState>, graphs: u32) -> Result<Self> {
        let Family::Ergm(model) = &burnin.request.chain.family else {
            return Err(invalid!("only graph models can be sampled"));
        };
        let length = Length::after(burnin)?;
        require!(
            burnin.is_proved || !burnin.probes.is_empty(),
            "an earlier release found this burn-in without probes; search again with `burnin()`"
        );
        let start = start.or(burnin.starts.last().copied()).unwrap_or(InitialState::Empty);
        require!(
            burnin.is_proved || burnin.starts.contains(&start),
            "this burn-in was not measured from the {start} start"
        );
        Self::of_length(Ergm::clone(model), start, length, graphs)
    }

    pub(crate) fn of_length(model: Ergm, start: InitialState, length: Length, graphs: u32) -> Result<Self> {
        let most = MAX_KEPT_WORDS / model.simulator().initial(start)?.len();
        require!(graphs as usize <= most, "up to {most} graphs of this size can be kept, not {graphs}");
        check_steps(length.steps(&model))?;
        Ok(Self { model, start, length, graphs, takes_any_kernel: false })
    }

    /// Runs `chains` chains, each of which gives one graph.
    pub fn measure(&self, runner: &mut Runner, chains: u32, seed: u64) -> Result<SampleReport> {
        study::measure(self, runner, chains, seed)
    }

    fn search(&self) -> Option<&Burnin> {
        if let Length::Searching(search) = &self.length { Some(search) } else { None }
    }
}

/// The search has its own chains, so that shards and extensions of a sample find the same steps.
fn job_of_search(search: &Burnin, job: &Job) -> Job {
    Job { chains: search.default_chains(), part: Part::WHOLE, ..job.clone() }
}

impl Study for Sample {
    type Report = SampleReport;

    fn command(&self) -> &'static str {
        "sample"
    }

    fn default_chains(&self) -> u32 {
        self.graphs.max(1000)
    }

    fn begin(&mut self, chains: u32) -> Result<()> {
        let most = MAX_VALUES / self.model.coefficients().len();
        require!(
            chains as usize <= most,
            "a sample of this model can take up to {most} chains, not {chains}"
        );
        if let Length::Searching(search) = &mut self.length {
            search.begin(search.default_chains())
        } else {
            Ok(())
        }
    }

    fn ensembles(&self, job: &Job) -> Result<Vec<Ensemble>> {
        if let Some(search) = self.search() {
            return search.ensembles(&job_of_search(search, job));
        }
        let spec = self.model.simulator().starting_at(self.start)?;
        let times = vec![self.length.steps(&self.model)];
        Ok(vec![Ensemble { kept_states: self.graphs, ..Ensemble::new(spec, job.seed, job.share(), times) }])
    }

    fn is_searching(&self) -> bool {
        self.search().is_some()
    }

    fn stage(&self, job: &Job) -> Stage {
        let Some(search) = self.search() else { return Stage::named("the samples") };
        let mut stage = search.stage(&job_of_search(search, job));
        let burnin = stage.provisional_burnin.unwrap_or(search.search.round.steps / 2);
        stage.work_to_follow += job.share().count as u64 * u64::from(length::steps_after(burnin));
        stage
    }

    fn next(&mut self, job: &Job, finished: &[EnsembleProgress], meter: &Meter) -> Result<Next> {
        let Length::Searching(search) = &mut self.length else { return Ok(Next::Report) };
        let Some(report) = search.report(finished, meter)? else {
            return search.next(&job_of_search(search, job), finished, meter);
        };
        self.length = Length::after(&report)?;
        Ok(Next::Stage { kept: 0 })
    }

    fn report(&self, progress: &[EnsembleProgress], _meter: &Meter) -> Result<Option<SampleReport>> {
        let drawn = progress.first().filter(|progress| !self.is_searching() && progress.finished() > 0);
        Ok(drawn.map(|progress| SampleReport::new(self, progress.tally.rows())))
    }

    fn difference(&self, stored: &Self) -> Option<&'static str> {
        // A caller who left the kernel open goes on with the stored one, and with the steps that suit it.
        let takes_stored_way = self.takes_any_kernel && !matches!(stored.length, Length::Given(_));
        let is_same_law = self.model.with_kernel(stored.model.kernel()) == stored.model;
        let needs_no_search = takes_stored_way && !self.is_searching();
        first_difference([
            ("model", is_same_law && (takes_stored_way || self.model.kernel() == stored.model.kernel())),
            ("start", self.start == stored.start),
            ("steps", needs_no_search || self.length.agrees_with(&stored.length)),
            ("graphs", self.graphs == stored.graphs),
        ])
    }

    fn resume(&mut self, stored: Self) -> bool {
        // A search of format 1 would end without probes, so it begins anew.
        let is_usable = !stored.search().is_some_and(|search| search.search.round.is_format1);
        if is_usable {
            *self = stored;
        }
        is_usable
    }
}
