//! Mixing times of spin systems over many sizes and temperatures.

use super::curve::falling_estimates;
use super::{SpinRun, SpinRunReport};
use crate::ensemble::{Ensemble, EnsembleProgress, Runner, Stage};
use crate::error::{Result, require};
use crate::estimate::{Obstacle, crossing};
use crate::experiment::run::check_cell_count;
use crate::experiment::study::{self, Next, Study};
use crate::experiment::sweep::{MAX_RUNS, WINDOW};
use crate::experiment::{Job, SweepFit, SweepParameter, SweepPoint, SweepReport, Times, Verdict};
use crate::graph::Interactions;
use crate::model::{Kernel, SpinLaw, Spins, Start};
use crate::progress::Meter;
use crate::rng::ensemble_seed;
use std::sync::Arc;

/// The seeds of two curves lie this many ensembles apart, which is more than a search can use.
const ENSEMBLES_PER_RUN: usize = 1 << 20;

/// A request for one curve for each law and each size of a graph.
///
/// ```
/// use flipmix::ensemble::{Execution, Runner};
/// use flipmix::experiment::{SpinSweep, Times};
/// use flipmix::graph::Interactions;
/// use flipmix::model::{Kernel, SpinLaw};
///
/// let cycles = vec![Interactions::lattice(&[16])?, Interactions::lattice(&[128])?];
/// let sweep = SpinSweep::new(cycles, &[SpinLaw::ising(0.2)], Kernel::Glauber, None, &Times::default(), 0.25)?;
/// let fit = &sweep.measure(&mut Runner::new(&Execution::default())?, 8192, 1)?.fits[0];
/// assert!(fit.constant_lo < fit.predicted && fit.predicted < fit.upper_constant);
/// # Ok::<(), flipmix::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct SpinSweep {
    /// By law, and then by rising n. Each asks for the sweep's own distance and the window's two.
    pub(crate) runs: Vec<SpinRun>,
}

impl SpinSweep {
    /// Checks every combination of a law and a graph. No start means the uniform state that the field favours less.
    pub fn new(
        mut graphs: Vec<Interactions>,
        laws: &[SpinLaw],
        kernel: Kernel,
        start: Option<Start>,
        times: &Times,
        eps: f64,
    ) -> Result<Self> {
        require!(
            (1..=MAX_RUNS).contains(&(graphs.len() * laws.len())),
            "a sweep takes from 1 to {MAX_RUNS} curves"
        );
        graphs.sort_by_key(Interactions::sites);
        graphs.dedup();
        require!(graphs[0].sites() >= 2, "a sweep measures time in n ln n, so each n must be at least 2");
        require!(
            graphs.iter().all(|graph| graph.kind() == graphs[0].kind()),
            "the graphs of a sweep must be of one kind, such as lattices of one dimension"
        );
        let graphs: Vec<_> = graphs.into_iter().map(Arc::new).collect();
        let mut runs = Vec::new();
        for (index, law) in laws.iter().enumerate() {
            require!(!laws[..index].contains(law), "the target {law} is listed twice");
            for graph in &graphs {
                let model = Spins::new(Arc::clone(graph), *law, kernel)?;
                let start = start.unwrap_or(Start::Weight(model.slower_end()));
                runs.push(SpinRun::new(model, Some(start), times, &[eps, WINDOW[0], WINDOW[1]])?);
            }
        }
        Self::of_runs(runs)
    }

    pub(crate) fn of_runs(runs: Vec<SpinRun>) -> Result<Self> {
        require!(
            !runs.is_empty() && runs.iter().all(|run| run.eps.len() == 1 + WINDOW.len()),
            "each curve of a sweep needs three distances"
        );
        Ok(Self { runs })
    }

    /// Simulates `chains` chains and as many pairs for each curve, and fits the laws.
    pub fn measure(&self, runner: &mut Runner, chains: u32, seed: u64) -> Result<SweepReport> {
        study::measure(self, runner, chains, seed)
    }

    /// The first curve that has yet to find its time scale. They do that in turn, and then all run.
    fn searching(&self) -> Option<usize> {
        self.runs.iter().position(SpinRun::is_searching)
    }

    fn fit_of(&self, points: &[SweepPoint]) -> SweepFit {
        let model = self
            .runs
            .iter()
            .map(|run| &run.model)
            .find(|model| parameter_of(model.law()) == points[0].parameter);
        let fit = SweepFit::new(points, model.and_then(Spins::cutoff_constant));
        // A little above the critical temperature, small sizes look critical, and yet large ones have cutoff.
        let can_be_trusted = |&has_cutoff: &bool| {
            let is_cold = model.is_some_and(Spins::is_critical_or_colder);
            if has_cutoff { !is_cold && points.iter().all(|point| point.t_mix.is_some()) } else { is_cold }
        };
        SweepFit { cutoff: fit.cutoff.filter(can_be_trusted), ..fit }
    }
}

fn job_of(index: usize, job: &Job) -> Job {
    Job { seed: ensemble_seed(job.seed, index * ENSEMBLES_PER_RUN), ..job.clone() }
}

fn parameter_of(law: SpinLaw) -> SweepParameter {
    match law {
        SpinLaw::Ising { beta, .. } => SweepParameter { beta: Some(beta), ..SweepParameter::default() },
        SpinLaw::HardCore { fugacity } => {
            SweepParameter { fugacity: Some(fugacity), ..SweepParameter::default() }
        }
    }
}

fn point_of(report: &SpinRunReport) -> SweepPoint {
    let SpinRun { model, start, eps, .. } = &report.request;
    let unmet = report.curve.iter().filter_map(|point| Some((point.t, point.unmet?)));
    let obstacle = if report.periodic { Obstacle::Periodic } else { Obstacle::NotMixed };
    let point = SweepPoint {
        target: model.law().to_string(),
        parameter: parameter_of(model.law()),
        n: model.sites(),
        start: *start,
        steps: report.steps,
        t_upper: crossing(unmet, eps[0]),
        relaxation_time: report.relaxation_time,
        reason: (report.verdict == Verdict::NotMixed).then_some(obstacle),
        ..SweepPoint::default()
    };
    // Two samples are compared, which doubles the variance.
    point.with_estimates(falling_estimates(&report.curve), eps[0], report.histograms[0].total() / 2)
}

impl Study for SpinSweep {
    type Report = SweepReport;

    fn command(&self) -> &'static str {
        "sweep"
    }

    fn default_chains(&self) -> u32 {
        self.runs[0].default_chains()
    }

    fn begin(&mut self, chains: u32) -> Result<()> {
        check_cell_count(self.runs.iter().map(|run| run.cells(chains)).sum::<Result<_>>()?)?;
        self.runs.iter_mut().try_for_each(|run| run.begin(chains))
    }

    fn ensembles(&self, job: &Job) -> Result<Vec<Ensemble>> {
        let present = self.searching().map_or(0..self.runs.len(), |index| index..index + 1);
        let ensembles = present.map(|index| self.runs[index].ensembles(&job_of(index, job)));
        Ok(ensembles.collect::<Result<Vec<_>>>()?.concat())
    }

    fn is_searching(&self) -> bool {
        self.searching().is_some()
    }

    fn stage(&self, job: &Job) -> Stage {
        let index = self.searching().unwrap_or(0);
        self.runs[index].stage(&job_of(index, job))
    }

    fn next(&mut self, job: &Job, finished: &[EnsembleProgress], meter: &Meter) -> Result<Next> {
        self.searching()
            .map_or(Ok(Next::Report), |index| self.runs[index].next(&job_of(index, job), finished, meter))
    }

    /// Curves without a finished chain are left out.
    fn report(&self, mut progress: &[EnsembleProgress], _meter: &Meter) -> Result<Option<SweepReport>> {
        let mut points = Vec::new();
        for run in self.runs.iter().filter(|_| !self.is_searching()) {
            let own;
            (own, progress) = progress.split_at(1 + usize::from(run.has_pairs()));
            if own[0].finished() > 0 {
                points.push(point_of(&SpinRunReport::new(run, own)?));
            }
        }
        let SpinRun { model, eps, .. } = &self.runs[0];
        Ok(SweepReport::new(points, |points| self.fit_of(points), model.kernel(), eps[0], false))
    }

    fn difference(&self, stored: &Self) -> Option<&'static str> {
        let count = (self.runs.len() != stored.runs.len()).then_some("number of curves");
        count
            .or_else(|| self.runs.iter().zip(&stored.runs).find_map(|(ours, theirs)| ours.difference(theirs)))
    }

    fn resume(&mut self, stored: Self) -> bool {
        self.runs.iter_mut().zip(stored.runs).all(|(ours, theirs)| ours.resume(theirs))
    }
}
