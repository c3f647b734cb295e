//! Meeting times of coupled chains. One copy starts from π, so the chance that a pair has not met
//! bounds the other's distance to stationarity.

use super::Run;
use super::study::{self, Study};
use super::times::{self, Times};
use crate::chain::ChainIds;
use crate::ensemble::{Ensemble, EnsembleProgress, Runner};
use crate::error::{Result, require};
use crate::estimate::{ALPHA, upper_share};
use crate::exact;
use crate::experiment::Job;
use crate::model::hypercube::Cube;
use crate::model::{Kernel, LevelLaw, Model, Start, step_cap};
use crate::progress::Meter;
use serde::Serialize;

/// How the two copies share their randomness.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Coupling {
    /// The same site and the same uniform.
    #[default]
    Sites,
    /// The counts of ones in the start's two groups of sites move apart until they agree, then together.
    TwoStage,
}

impl Coupling {
    pub(crate) const ALL: [Self; 2] = [Self::Sites, Self::TwoStage];

    pub(crate) fn name(self) -> &'static str {
        if self == Self::Sites { "sites" } else { "two-stage" }
    }
}

/// A request for meeting times.
///
/// ```
/// use flipmix::ensemble::{Execution, Runner};
/// use flipmix::experiment::{Couple, Coupling, Times};
/// use flipmix::model::{Kernel, Model, Start, Target};
///
/// let model = Model::new(64, Target::theta(0.5), Kernel::Lazy)?;
/// let couple = Couple::new(model, Start::Ones, Coupling::TwoStage, &Times::default(), &[0.25])?;
/// let report = couple.measure(&mut Runner::new(&Execution::default())?, 4096, 1)?;
/// assert!(report.mixing_times[0].t_hi >= report.mixing_times[0].t_exact);
/// # Ok::<(), flipmix::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Couple {
    /// The chain, the first copy's start, and the times.
    pub(crate) run: Run,
    /// The coupling.
    pub(crate) coupling: Coupling,
}

/// The answer to a [`Couple`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct CoupleReport {
    /// What was asked.
    #[serde(skip)]
    pub(crate) request: Couple,
    /// The share of unmet pairs at each time.
    pub curve: Vec<CouplePoint>,
    /// One for each ε.
    pub mixing_times: Vec<CoupleMixingTime>,
    /// The cutoff time from the worst start, where theory gives one.
    pub predicted_cutoff: Option<f64>,
}

/// The pairs at one time.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct CouplePoint {
    /// The number of steps.
    pub t: u32,
    /// The share of pairs that have not met.
    pub unmet: f64,
    /// A bound on that chance, and so on the distance, at all times at once with 95% confidence.
    pub unmet_hi: f64,
    /// The exact distance, if that is cheap.
    pub tv_exact: Option<f64>,
}

/// A bound on a mixing time, beside the truth.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct CoupleMixingTime {
    /// The distance to reach.
    pub eps: f64,
    /// The first time whose `unmet_hi` is at most ε.
    pub t_hi: Option<u32>,
    /// The exact mixing time, if that is cheap and within the run.
    pub t_exact: Option<u32>,
}

impl Couple {
    /// Checks that the coupling is valid for the chain, and settles the times.
    pub fn new(model: Model, start: Start, coupling: Coupling, times: &Times, eps: &[f64]) -> Result<Self> {
        require!(
            !model.is_periodic(),
            "this chain is periodic, so copies of opposite parity never meet; use `kernel = lazy` or glauber"
        );
        if coupling == Coupling::TwoStage {
            require!(
                model.target().constant_theta().is_some(),
                "the two-stage coupling needs constant θ: with levels, copies whose counts agree in one group can part again; use `coupling = sites`"
            );
            require!(
                model.kernel() == Kernel::Lazy,
                "the two-stage coupling needs `kernel = lazy`: one copy holds while the other moves, so that they cannot cross"
            );
        }
        let weight = start.weight(model.n())?;
        let depth = times::depth(eps)?;
        let times = Times::List(times.resolve(|| horizon(&model, weight, coupling, depth))?);
        Ok(Self { run: Run::new(model, start, &times, eps)?, coupling })
    }

    /// The pairs that answer this request.
    pub(crate) fn ensemble(&self, seed: u64, chains: ChainIds) -> Result<Ensemble> {
        let cube = Cube::new(&self.run.model, self.run.start)?;

        let spec = match self.coupling {
            Coupling::Sites => cube.sites_pair(),
            Coupling::TwoStage => cube.two_stage_pair(),
        };
        Ok(Ensemble::new(spec, seed, chains, self.run.times.clone()))
    }

    /// Simulates `pairs` pairs.
    pub fn measure(&self, runner: &mut Runner, pairs: u32, seed: u64) -> Result<CoupleReport> {
        study::measure(self, runner, pairs, seed)
    }
}

impl Study for Couple {
    type Report = CoupleReport;

    fn command(&self) -> &'static str {
        "couple"
    }

    fn default_chains(&self) -> u32 {
        16_384
    }

    fn ensembles(&self, job: &Job) -> Result<Vec<Ensemble>> {
        Ok(vec![self.ensemble(job.seed, job.share())?])
    }

    fn difference(&self, stored: &Self) -> Option<&'static str> {
        self.run.difference(&stored.run).or((self.coupling != stored.coupling).then_some("coupling"))
    }

    fn report(&self, progress: &[EnsembleProgress], meter: &Meter) -> Result<Option<CoupleReport>> {
        let Some(progress) = progress.first().filter(|progress| progress.finished() > 0) else {
            return Ok(None);
        };
        let Run { model, times, eps, .. } = &self.run;
        let (curve, mixing_times) = meetings(times, eps, progress, self.run.solve_if_cheap(meter).as_ref());
        Ok(Some(CoupleReport {
            request: self.clone(),
            curve,
            mixing_times,
            predicted_cutoff: model.cutoff_time(),
        }))
    }
}

/// The bounds that some finished pairs give, beside the exact curve if there is one.
pub(super) fn meetings(
    times: &[u32],
    eps: &[f64],
    progress: &EnsembleProgress,
    exact: Option<&exact::Curve>,
) -> (Vec<CouplePoint>, Vec<CoupleMixingTime>) {
    let pairs = progress.finished();
    let point = |(index, (&t, &unmet)): (usize, (&u32, &u64))| CouplePoint {
        t,
        unmet: unmet as f64 / f64::from(pairs),
        unmet_hi: upper_share(unmet, pairs.into(), ALPHA / times.len() as f64),
        tv_exact: exact.map(|exact| exact.tv[index]),
    };
    let curve: Vec<_> = times.iter().zip(progress.tally.unmet()).enumerate().map(point).collect();
    let mixing = |(index, &eps): (usize, &f64)| CoupleMixingTime {
        eps,
        t_hi: curve.iter().find(|point| point.unmet_hi <= eps).map(|point| point.t),
        t_exact: exact.and_then(|exact| exact.mixing_times[index]),
    };
    let mixing_times = eps.iter().enumerate().map(mixing).collect();
    (curve, mixing_times)
}

/// A time by which all but about `depth` of the pairs have met.
fn horizon(model: &Model, start: u32, coupling: Coupling, depth: f64) -> u32 {
    let n = f64::from(model.n());
    let mixed = f64::from(model.horizon(start, depth));
    let settling =
        LevelLaw::new(model).iter().map(|(ones, mass)| mass * model.settling_chance(ones)).sum::<f64>();
    let steps = match (coupling, model.target().constant_theta()) {
        (Coupling::TwoStage, _) => mixed + 2.0 / settling,
        (Coupling::Sites, Some(_)) => libm::log(n / depth) / settling,
        (Coupling::Sites, None) => (libm::log(n / depth) / settling).max(2.0 * mixed),
    };
    (steps.ceil() as u32).clamp(2, step_cap(model.n()))
}
