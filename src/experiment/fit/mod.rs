//! Maximum likelihood for a graph model, and a check that the fitted model mixes.

mod course;
mod draws;
mod independent;
mod information;
mod iteration;
mod problem;
mod report;
mod step;

pub(crate) use iteration::Iteration;
pub use report::{FitCoefficient, FitReport, FitStatistic};

use super::study::{Next, Study, first_difference};
use super::{Burnin, BurninOptions, Job, Record, Request, Verdict};
use crate::ensemble::{Ensemble, EnsembleProgress, Stage, Tally};
use crate::error::{Result, invalid, require};
use crate::model::ergm::shape::{Pairs, Shape};
use crate::model::{Ergm, Kernel};
use crate::progress::Meter;
use draws::Evidence;
use iteration::Progress;
use problem::{Problem, no_estimate};
use serde::{Deserialize, Serialize};

/// Each chain must warm up, so few long ones cost least. Two threads each get sixteen to step together.
const USUAL_CHAINS: u32 = 32;
/// With fewer, their spread would not give the Monte Carlo error.
const CHAINS: [u32; 2] = [16, 4096];

/// What a fit may be told.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct FitOptions {
    /// The means to reach, for each statistic that is no offset; by default the observed values.
    pub target_stats: Option<Vec<f64>>,
    /// Whether to leave out the search for other phases.
    pub no_check: bool,
    /// The most steps of a chain that has not settled, and the budget of that search.
    pub max_steps: Option<u32>,
}

/// A request for the maximum-likelihood estimate.
///
/// ```
/// use flipmix::experiment::{Fit, FitOptions, Settings};
/// use flipmix::graph::{Graph, Network};
/// use flipmix::model::{Ergm, Kernel};
///
/// let network = Network::unnamed(5)?.with_graph(Graph::from_edges(5, [(0, 1), (1, 2)]))?;
/// let model = Ergm::new(&"edges".parse()?, &[0.0], Kernel::Tnt, network)?;
/// let report = Fit::new(model, &FitOptions::default())?.answer(&Settings::default())?;
/// assert!((report.coefficients[0].estimate - (2.0_f64 / 8.0).ln()).abs() < 1e-9);
/// # Ok::<(), flipmix::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Fit {
    /// As it was given.
    pub(crate) model: Ergm,
    pub(crate) options: FitOptions,
    problem: Box<Problem>,
    pub(crate) state: State,
    /// The search on the fitted model. Its ensembles follow those of the last iteration.
    pub(crate) check: Option<Box<Burnin>>,
    /// What is yet to be told.
    news: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum State {
    /// The dyad-independent terms are yet to be fitted.
    Beginning,
    Iterating(Iteration),
    /// Fresh chains have confirmed this iteration's coefficients.
    Converged(Iteration),
    /// With its cause.
    Failed(String),
}

impl Fit {
    /// Checks a request. Of the model's coefficients, only those of its offsets are kept. Its missing pairs are fitted as such.
    pub fn new(model: Ergm, options: &FitOptions) -> Result<Self> {
        require!(options.max_steps != Some(0), "`max_steps` must be at least 1");
        let problem = Box::new(Problem::new(&model, options.target_stats.as_deref())?);
        Ok(Self {
            model,
            options: options.clone(),
            problem,
            state: State::Beginning,
            check: None,
            news: Vec::new(),
        })
    }

    /// The kernel that suits a model whose coefficients are not known yet.
    pub(crate) fn usual_kernel(model: &Ergm) -> Kernel {
        let is_of_triangles = |shape: &Shape| {
            matches!(shape, Shape::Triangles | Shape::Triples { .. } | Shape::ByPartners(Pairs::Tied, ..))
        };
        let network = model.network();
        let is_sparse = network.edge_count().is_none_or(|edges| 20 * edges < network.dyads().count());
        if is_sparse && model.statistics().shapes().iter().any(is_of_triangles) {
            Kernel::Triadic
        } else {
            Kernel::Tnt
        }
    }

    /// Takes over a state from a file.
    pub(crate) fn restore(&mut self, state: State, check: Option<Box<Burnin>>) -> Result<()> {
        require!(
            check.is_none() || matches!(state, State::Converged(_)),
            "its stage does not fit its request"
        );
        (self.state, self.check) = (state, check);
        self.iteration().map_or(Ok(()), |iteration| iteration.check(&self.problem))
    }

    fn iteration(&self) -> Option<&Iteration> {
        if let State::Iterating(iteration) | State::Converged(iteration) = &self.state {
            Some(iteration)
        } else {
            None
        }
    }

    fn own_ensembles(&self) -> usize {
        self.iteration().map_or(0, Iteration::ensemble_count)
    }

    fn begin_iterating(&self, chains: u32, meter: &Meter) -> Result<Iteration> {
        let problem = &self.problem;
        let observed = problem.model.network().edge_count().map(|edges| edges as f64);
        let has_independent_terms =
            problem.free.iter().any(|&place| problem.shapes()[place].is_dyad_independent());
        if problem.model.restrictions().conserved.is_some() || !has_independent_terms {
            let edges = observed.unwrap_or(problem.model.network().names().len() as f64);
            return Ok(Iteration::first(problem, vec![0.0; problem.free.len()], edges, chains));
        }
        let solution = independent::solve(problem, meter)?;
        Ok(Iteration::first(problem, solution.estimates.as_slice().to_vec(), solution.mean_edges, chains))
    }

    fn estimates(&self, iteration: &Iteration, progress: &[EnsembleProgress]) -> Result<FitReport> {
        let evidence = Evidence::new(&self.problem, &progress[..iteration.ensemble_count()]);
        let report = evidence
            .and_then(|evidence| FitReport::simulated(&self.problem, &iteration.coefficients, &evidence));
        let report = report.ok_or_else(|| invalid!("its counts do not fit its request"))??;
        Ok(FitReport { iterations: iteration.number + 1, steps: iteration.steps(), ..report })
    }

    /// The search of a record of this fit, as a record of its own.
    pub(crate) fn search_of(&self, record: &Record) -> Option<Record> {
        let check = self.check.as_deref()?;
        let progress = record.progress[self.own_ensembles()..].to_vec();
        Some(Record { request: Request::Burnin(check.clone()), job: check.own_job(&record.job), progress })
    }
}

impl Study for Fit {
    type Report = FitReport;

    fn command(&self) -> &'static str {
        "fit"
    }

    fn default_chains(&self) -> u32 {
        USUAL_CHAINS
    }

    fn is_simulated(&self) -> bool {
        !self.problem.is_independent()
    }

    fn is_divisible(&self) -> bool {
        false
    }

    fn begin(&mut self, chains: u32) -> Result<()> {
        let [least, most] = CHAINS;
        require!(
            !self.is_simulated() || (least..=most).contains(&chains),
            "a fit takes from {least} to {most} `chains`, not {chains}"
        );
        Ok(())
    }

    fn ensembles(&self, job: &Job) -> Result<Vec<Ensemble>> {
        let Some(iteration) = self.iteration() else { return Ok(Vec::new()) };
        let mut ensembles = iteration.ensembles(&self.problem, job.seed, job.chains)?;
        if let Some(check) = &self.check {
            ensembles.extend(check.ensembles(&check.own_job(job))?);
        }
        Ok(ensembles)
    }

    fn is_searching(&self) -> bool {
        match (&self.state, &self.check) {
            (_, Some(check)) => check.is_searching(),
            (State::Converged(_), None) => !self.options.no_check,
            (State::Failed(_), None) => false,
            (State::Beginning | State::Iterating(_), None) => self.is_simulated(),
        }
    }

    fn stage(&self, job: &Job) -> Stage {
        match (&self.check, self.iteration()) {
            (Some(check), _) => check.stage(&check.own_job(job)),
            (None, Some(iteration)) if iteration.is_test() => {
                Stage::named(format!("fresh chains of {} steps", iteration.steps())).before(0)
            }
            (None, iteration) => {
                Stage::named(format!("iteration {}", iteration.map_or(0, |iteration| iteration.number) + 1))
                    .before(0)
            }
        }
    }

    fn next(&mut self, job: &Job, finished: &mut [EnsembleProgress], meter: &Meter) -> Result<Next> {
        if !self.is_searching() {
            return Ok(Next::Report);
        }
        let own = self.own_ensembles();
        if let Some(check) = &mut self.check {
            let Next::Stage { kept } = check.next(&check.own_job(job), &mut finished[own..], meter)? else {
                return Ok(Next::Report);
            };
            return Ok(Next::Stage { kept: own + kept });
        }
        self.state = match &self.state {
            State::Beginning | State::Failed(_) => State::Iterating(self.begin_iterating(job.chains, meter)?),
            State::Iterating(iteration) => {
                match iteration.next(&self.problem, finished, self.options.max_steps) {
                    Progress::Next(next) => State::Iterating(next),
                    Progress::Failed(cause) => State::Failed(cause),
                    Progress::Converged => State::Converged(iteration.clone()),
                }
            }
            State::Converged(iteration) => {
                let report = self.estimates(iteration, finished)?;
                self.news = report.news();
                let mut check = Burnin::new(
                    report.model,
                    &BurninOptions { max_steps: self.options.max_steps, ..BurninOptions::default() },
                )?;
                check.begin(check.default_chains())?;
                self.check = Some(Box::new(check));
                return Ok(Next::Stage { kept: own });
            }
        };
        let State::Converged(_) = self.state else { return Ok(Next::Stage { kept: 0 }) };
        for progress in finished {
            if let Tally::Rows(rows) = &mut progress.tally {
                rows.states.clear();
            }
        }
        Ok(Next::Stage { kept: own })
    }

    fn take_news(&mut self) -> Vec<String> {
        std::mem::take(&mut self.news)
    }

    fn chains_done(&self, job: &Job, _progress: &[EnsembleProgress]) -> u32 {
        if self.is_searching() { 0 } else { job.chains }
    }

    /// An interrupted check leaves the estimates, without a verdict.
    fn report(&self, progress: &[EnsembleProgress], meter: &Meter) -> Result<Option<FitReport>> {
        if !self.is_simulated() {
            let solution = independent::solve(&self.problem, meter)?;
            let report = FitReport::solved(&self.problem, &solution.estimates, &solution.information)?;
            return Ok(Some(FitReport {
                verdict: (!self.options.no_check).then_some(Verdict::Mixed),
                ..report
            }));
        }
        let report = match &self.state {
            State::Beginning | State::Iterating(_) => return Ok(None),
            State::Failed(cause) => return Err(no_estimate(cause)),
            State::Converged(iteration) => self.estimates(iteration, progress)?,
        };
        let check = self.check.as_ref().map(|check| check.report(&progress[self.own_ensembles()..], meter));
        Ok(Some(match check.transpose()?.flatten() {
            Some(check) => report.with_check(&self.problem, check),
            None => report,
        }))
    }

    fn difference(&self, stored: &Self) -> Option<&'static str> {
        first_difference([
            ("model", self.model == stored.model),
            ("targets", self.options.target_stats == stored.options.target_stats),
            ("budget of steps", self.options.max_steps == stored.options.max_steps),
        ])
    }

    /// A fit that was not checked can be later.
    fn resume(&mut self, stored: Self) -> bool {
        (self.state, self.check) = (stored.state, stored.check);
        true
    }
}
