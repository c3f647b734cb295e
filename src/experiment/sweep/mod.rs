//! Mixing times over many sizes and targets, and the laws that they follow.

mod fit;
mod report;

pub use fit::SweepFit;
pub use report::{SweepPoint, SweepReport, SweepScatter};

use super::run::check_cells;
use super::study::{self, Next, Study, first_difference};
use super::{CurveOptions, Exact, Job, Run, RunReport, Setup, Survey};
use crate::ensemble::{Ensemble, EnsembleProgress, Runner, Stage};
use crate::error::{Result, invalid, require};
use crate::model::MarkovChain;
use crate::progress::Meter;
use crate::rng::ensemble_seed;
use crate::threads;
use serde::{Deserialize, Serialize};

const MAX_RUNS: usize = 1000;
/// The window is the time in which the distance falls from the first of these to the second.
const WINDOW: [f64; 2] = [0.9, 0.1];
/// The seeds of two curves that may search lie this many ensembles apart, which is more than a search can use.
const ENSEMBLES_PER_SEARCH: usize = 1 << 20;

/// One target at several sizes, or on several graphs.
#[derive(Clone, Debug, Default)]
pub struct Series {
    /// The target in words; by default, as its first chain has it.
    pub target: Option<String>,
    /// In any order.
    pub chains: Vec<MarkovChain>,
    /// A name for the graph of each chain, if their sizes do not tell them apart.
    pub graphs: Vec<String>,
}

/// What one curve is of, in words.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Label {
    pub target: String,
    pub graph: Option<String>,
    /// If the start has no name of its own.
    pub start: Option<String>,
}

/// A request for one curve for each target and size.
///
/// ```
/// use flipmix::experiment::{CurveOptions, Series, Settings, Sweep};
/// use flipmix::model::{Kernel, Model, Target};
///
/// let cube = |n| Ok(Model::new(n, Target::theta(1.0), Kernel::Lazy)?.into());
/// let chains = [256, 1024, 4096].map(cube).into_iter().collect::<flipmix::Result<_>>()?;
/// let sweep = Sweep::of(vec![Series { chains, ..Series::default() }], &CurveOptions::default())?;
/// assert_eq!(sweep.exactly()?.answer(&Settings::default())?.fits[0].cutoff, Some(true));
/// # Ok::<(), flipmix::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Sweep {
    /// By target, and then by rising n. Each asks for the sweep's own distance and the window's two.
    pub(crate) runs: Vec<Run>,
    /// One for each.
    pub(crate) labels: Vec<Label>,
    /// Whether the curves are solved and not simulated.
    pub(crate) exact: bool,
    /// Whether the caller left the start and the statistics open.
    is_plain: bool,
}

impl Sweep {
    /// Checks a request. It takes one ε, and its default start is the slowest. Where that is not known, each likely one is
    /// run, and the slowest is reported.
    pub fn of(series: Vec<Series>, options: &CurveOptions) -> Result<Self> {
        Self::check_count(series.iter().map(|series| series.chains.len()).sum())?;
        let [eps] = options.eps()[..] else {
            return Err(invalid!("a sweep takes one `eps`; write decimals with a point"));
        };
        let mut runs: Vec<Run> = Vec::new();
        require!(options.traces == 0, "a sweep keeps no `traces`; use `run()`");
        let mut labels = Vec::new();
        for Series { target, chains, graphs } in series {
            let mut chains: Vec<_> = chains
                .into_iter()
                .enumerate()
                .map(|(place, chain)| (chain, graphs.get(place).cloned()))
                .collect();
            chains.sort_by_key(|(chain, _)| chain.sites());
            chains.dedup_by(|next, kept| next.1 == kept.1 && next.0.is_same(&kept.0));
            let Some((first, _)) = chains.first().cloned() else { continue };
            let target = target.unwrap_or_else(|| first.family.target());
            require!(first.sites() >= 2, "a sweep measures time in n ln n, so each n must be at least 2");
            require!(
                !runs.iter().any(|run| run.setup.chain.is_same(&first)),
                "the target {target} is listed twice"
            );
            for (chain, graph) in chains {
                require!(
                    chain.family.shape() == first.family.shape(),
                    "the graphs of a sweep must be of one kind, such as lattices of one dimension"
                );
                let starts =
                    options.start.clone().map_or_else(|| chain.slow_starts(), |start| vec![(start, None)]);
                let first_of_chain = runs.len();
                for (start, name) in starts {
                    let start = chain.plainly(start)?;
                    if runs[first_of_chain..].iter().any(|run| run.setup.start == start) {
                        continue;
                    }
                    let eps = Some(vec![eps, WINDOW[0], WINDOW[1]]);
                    runs.push(Run::of(
                        chain.clone(),
                        &CurveOptions { start: Some(start), eps, ..options.clone() },
                    )?);
                    labels.push(Label {
                        target: target.clone(),
                        graph: graph.clone(),
                        start: name.map(String::from),
                    });
                }
            }
        }
        let is_plain = options.start.is_none() && options.weights.is_empty() && options.observe.is_none();
        Ok(Self { is_plain, ..Self::of_runs(runs, labels, false)? })
    }

    /// Refuses too many curves. A caller can ask before it builds their models.
    pub(crate) fn check_count(curves: usize) -> Result<()> {
        require!((1..=MAX_RUNS).contains(&curves), "a sweep takes from 1 to {MAX_RUNS} curves");
        Ok(())
    }

    pub(crate) fn of_runs(runs: Vec<Run>, labels: Vec<Label>, exact: bool) -> Result<Self> {
        require!(
            !runs.is_empty() && runs.iter().all(|run| run.setup.eps.len() == 1 + WINDOW.len()),
            "each curve of a sweep needs three distances"
        );
        if exact {
            runs.iter().try_for_each(|run| Exact::of_setup(&run.setup).map(drop))?;
        }
        Ok(Self { runs, labels, exact, is_plain: false })
    }

    /// The same sweep, with its curves solved and not simulated.
    pub fn exactly(self) -> Result<Self> {
        Self::of_runs(self.runs, self.labels, true)
    }

    /// Solves each curve, and fits the laws.
    pub fn solve(&self, runner: &mut Runner) -> Result<SweepReport> {
        study::measure(&self.clone().exactly()?, runner, 1, 0)
    }

    /// The first curve that has yet to find its time scale. They do that in turn, and then all run.
    fn searching(&self) -> Option<usize> {
        if self.exact { None } else { self.runs.iter().position(Run::is_searching) }
    }

    /// An earlier release had other default starts. If it made a sweep, this is ours from those.
    fn with_starts_of(&self, stored: &Self) -> Option<Self> {
        if !self.is_plain || stored.runs.iter().all(|run| run.survey != Survey::Outdated) {
            return None;
        }
        let mut curves: Vec<_> = self.runs.iter().zip(&self.labels).collect();
        curves.dedup_by(|next, kept| next.0.setup.chain.is_same(&kept.0.setup.chain));
        let from_stored_start = |(&(ours, label), theirs): (&(&Run, &Label), &Run)| {
            let setup = Setup {
                start: theirs.setup.start.clone(),
                watched: theirs.setup.watched.clone(),
                ..ours.setup.clone()
            };
            (Run { setup, ..ours.clone() }, Label { start: None, ..label.clone() })
        };
        let (runs, labels) = curves.iter().zip(&stored.runs).map(from_stored_start).unzip();
        (curves.len() == stored.runs.len()).then_some(Self {
            runs,
            labels,
            exact: self.exact,
            is_plain: false,
        })
    }

    /// The share of one run in the last stage.
    pub(super) fn progress_of<'a>(
        &self,
        index: usize,
        all: &'a [EnsembleProgress],
    ) -> &'a [EnsembleProgress] {
        let before: usize = self.runs[..index].iter().map(Run::ensemble_count).sum();
        &all[before..before + self.runs[index].ensemble_count()]
    }

    pub(super) fn job_of(&self, index: usize, job: &Job) -> Job {
        let may_search = self.runs.iter().any(|run| !run.setup.chain.is_lumped());
        let spacing = if may_search { ENSEMBLES_PER_SEARCH } else { 1 };
        Job { seed: ensemble_seed(job.seed, index * spacing), ..job.clone() }
    }
}

impl Study for Sweep {
    type Report = SweepReport;

    fn command(&self) -> &'static str {
        "sweep"
    }

    fn default_chains(&self) -> u32 {
        self.runs[0].default_chains()
    }

    fn is_simulated(&self) -> bool {
        !self.exact
    }

    fn begin(&mut self, chains: u32) -> Result<()> {
        if self.exact {
            return Ok(());
        }
        check_cells(self.runs.iter(), chains)?;
        self.runs.iter_mut().try_for_each(|run| run.begin(chains))
    }

    fn ensembles(&self, job: &Job) -> Result<Vec<Ensemble>> {
        let present = match self.searching() {
            _ if self.exact => 0..0,
            Some(index) => index..index + 1,
            None => 0..self.runs.len(),
        };
        let ensembles = present.map(|index| self.runs[index].ensembles(&self.job_of(index, job)));
        Ok(ensembles.collect::<Result<Vec<_>>>()?.concat())
    }

    fn is_searching(&self) -> bool {
        self.searching().is_some()
    }

    fn stage(&self, job: &Job) -> Stage {
        let Some(index) = self.searching() else { return Stage::named("the chains") };
        let others = self.runs[..index].iter().chain(&self.runs[index + 1..]);
        let work = others.map(|run| run.scale.least_work(&run.setup, job)).fold(0, u64::saturating_add);
        self.runs[index].stage(&self.job_of(index, job)).before(work)
    }

    fn next(&mut self, job: &Job, finished: &mut [EnsembleProgress], meter: &Meter) -> Result<Next> {
        let Some(index) = self.searching() else { return Ok(Next::Report) };
        let job = self.job_of(index, job);
        self.runs[index].next(&job, finished, meter)
    }

    /// Curves without a finished chain are left out.
    fn report(&self, progress: &[EnsembleProgress], meter: &Meter) -> Result<Option<SweepReport>> {
        let curves = self.runs.iter().zip(&self.labels);
        let mut points = Vec::new();
        if self.exact {
            let solved = threads::map(curves, |(run, label)| {
                Ok(Exact::of_setup(&run.setup)?
                    .report(&[], meter)?
                    .map(|report| SweepPoint::solved(label, &report)))
            });
            points.extend(solved.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten());
        } else if !self.is_searching() {
            for (place, (run, label)) in curves.enumerate() {
                let own = self.progress_of(place, progress);
                if own[0].finished() > 0 {
                    points.push(SweepPoint::measured(place, label, &RunReport::new(run, own)?));
                }
            }
        }
        Ok(SweepReport::new(points, self.exact))
    }

    fn difference(&self, stored: &Self) -> Option<&'static str> {
        if let Some(from_stored_starts) = self.with_starts_of(stored) {
            return from_stored_starts.difference(stored);
        }
        let own = first_difference([
            ("method", self.exact == stored.exact),
            ("number of curves", self.runs.len() == stored.runs.len()),
        ]);
        own.or_else(|| self.runs.iter().zip(&stored.runs).find_map(|(ours, theirs)| ours.difference(theirs)))
    }

    fn resume(&mut self, stored: Self) -> bool {
        if let Some(from_stored_starts) = self.with_starts_of(&stored) {
            *self = from_stored_starts;
        }
        self.runs.iter_mut().zip(stored.runs).all(|(ours, theirs)| ours.resume(theirs))
    }
}
