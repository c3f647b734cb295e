//! Meeting times of coupled chains. The chance that a pair has not met bounds the distance to stationarity,
//! if one copy starts from π or the two enclose every start.

use super::study::{Next, Study};
use super::{CurveOptions, Exact, Job, Setup, TimeScale};
use crate::ensemble::{Ensemble, EnsembleProgress, Stage};
use crate::error::{Result, require};
use crate::estimate::{ALPHA, upper_share};
use crate::model::hypercube::Cube;
use crate::model::{Kernel, LevelLaw, MarkovChain, Model, Start, step_cap};
use crate::progress::Meter;
use serde::{Deserialize, Serialize};

/// How the two copies share their randomness.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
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

/// A request for meeting times. The pair encloses every start if it can, but not on the hypercube. Otherwise
/// one copy starts from π.
///
/// ```
/// use flipmix::experiment::{Couple, Coupling, CurveOptions, Settings};
/// use flipmix::model::{Kernel, Model, Target};
///
/// let model = Model::new(64, Target::theta(0.5), Kernel::Lazy)?;
/// let couple = Couple::of(model, Coupling::TwoStage, &CurveOptions::default())?;
/// let report = couple.answer(&Settings { seed: Some(1), ..Settings::default() })?;
/// assert!(report.mixing_times[0].t_hi >= report.mixing_times[0].t_exact);
/// # Ok::<(), flipmix::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Couple {
    /// For pairs that enclose every start, its start is only that of the exact curve.
    pub(crate) setup: Setup,
    pub(crate) coupling: Coupling,
    /// It never searches for a burn-in.
    pub(crate) scale: TimeScale,
}

/// The answer to a [`Couple`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct CoupleReport {
    /// What was asked.
    #[serde(skip)]
    pub(crate) request: Couple,
    /// The last time.
    pub steps: u32,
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
    /// Checks that the coupling is valid for the chain.
    pub fn of(chain: impl Into<MarkovChain>, coupling: Coupling, options: &CurveOptions) -> Result<Self> {
        let setup = Setup::new(chain.into(), options)?;
        require!(
            setup.watched.is_empty(),
            "pairs only meet or not, so they watch no statistics; use `run()`"
        );
        let chain = &setup.chain;
        let kernel = chain.kernel();
        require!(
            !chain.family.is_periodic(),
            "this chain is periodic, so copies of opposite parity never meet; use `kernel = lazy` or glauber"
        );
        require!(
            chain.simulator.can_meet() || chain.family.fixed_ones().is_none(),
            "copies that exchange the same sites here need never meet, so they bound nothing; use `run()` or `burnin()`"
        );
        require!(
            chain.simulator.can_meet(),
            "the {kernel} kernel picks its pair by the graph, so two copies cannot share it; use `kernel = glauber`, lazy or scan, or `run()`"
        );
        if coupling == Coupling::TwoStage {
            require!(
                chain.lumped().is_some_and(|model| model.target().constant_theta().is_some()),
                "the two-stage coupling needs constant θ: otherwise, copies whose counts agree in one group can part again; use `coupling = sites`"
            );
            require!(
                kernel == Kernel::Lazy,
                "the two-stage coupling needs `kernel = lazy`: one copy holds while the other moves, so that they cannot cross"
            );
        }
        if let Some(model) = chain.lumped().cloned() {
            let setup =
                setup.with_horizon(|setup, depth| horizon(&model, setup.typical_ones(), coupling, depth))?;
            return Ok(Self { setup, coupling, scale: TimeScale::UNNEEDED });
        }
        require!(
            !kernel.can_flip_surely(),
            "copies under {kernel} can pass each other, so their meeting bounds nothing; use `kernel = glauber`, lazy or scan, or `burnin()`"
        );
        require!(
            setup.pairs().is_some(),
            "this model is not monotone, so no pair encloses every start, and a meeting bounds nothing; use `run()` or `burnin()`"
        );
        // Given times need no pilot.
        let scale = if setup.times.check()?.is_some() { TimeScale::UNNEEDED } else { TimeScale::new(&setup) };
        Ok(Self { setup, coupling, scale })
    }

    /// Whether its pairs bound the distance from every start.
    pub(crate) fn encloses_every_start(&self) -> bool {
        self.setup.chain.pairs_enclose_every_start()
    }

    /// The name of the coupling that its pairs have.
    pub(crate) fn coupling_name(&self) -> &'static str {
        match (self.encloses_every_start(), self.setup.chain.simulator.is_monotone()) {
            (false, _) => self.coupling.name(),
            (true, true) => "monotone",
            (true, false) => "bounding",
        }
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
        if self.scale.is_searching() {
            return self.scale.ensembles(&self.setup, job);
        }
        let chain = &self.setup.chain;
        let is_random = self.setup.start == Start::Random;
        let pairs =
            match (chain.lumped().map(|model| Cube::new(model, self.setup.start_ones())), self.coupling) {
                (Some(cube), Coupling::Sites) => Some(cube.sites_pair(is_random)),
                (Some(cube), Coupling::TwoStage) => Some(cube.two_stage_pair(is_random)),
                (None, _) => self.setup.pairs(),
            };
        let times = self.scale.times(&self.setup)?;
        Ok(pairs.map(|spec| Ensemble::new(spec, job.seed, job.share(), times)).into_iter().collect())
    }

    fn is_searching(&self) -> bool {
        self.scale.is_searching()
    }

    fn stage(&self, job: &Job) -> Stage {
        if self.is_searching() {
            self.scale.stage(job).before(self.scale.least_work(&self.setup, job))
        } else {
            Stage::named("the pairs")
        }
    }

    fn next(&mut self, job: &Job, finished: &mut [EnsembleProgress], meter: &Meter) -> Result<Next> {
        if self.is_searching() {
            self.scale.next(&self.setup, job, finished, meter)
        } else {
            Ok(Next::Report)
        }
    }

    fn report(&self, progress: &[EnsembleProgress], meter: &Meter) -> Result<Option<CoupleReport>> {
        let pairs = progress[0].finished();
        if self.is_searching() || pairs == 0 {
            return Ok(None);
        }
        let times = self.scale.times(&self.setup)?;
        let exact = Exact::if_cheap(&self.setup, times.clone(), pairs.into(), false, meter);
        let point = |(index, (&t, &unmet)): (usize, (&u32, &u64))| CouplePoint {
            t,
            unmet: unmet as f64 / f64::from(pairs),
            unmet_hi: upper_share(unmet, pairs.into(), ALPHA / times.len() as f64),
            tv_exact: exact.as_ref().map(|exact| exact.curve[index].tv),
        };
        let curve: Vec<_> = times.iter().zip(progress[0].tally.unmet()).enumerate().map(point).collect();
        let mixing = |(index, &eps): (usize, &f64)| CoupleMixingTime {
            eps,
            t_hi: curve.iter().find(|point| point.unmet_hi <= eps).map(|point| point.t),
            t_exact: exact.as_ref().and_then(|exact| exact.mixing_times[index].t),
        };
        Ok(Some(CoupleReport {
            request: self.clone(),
            steps: times[times.len() - 1],
            mixing_times: self.setup.eps.iter().enumerate().map(mixing).collect(),
            curve,
            predicted_cutoff: self.setup.chain.cutoff_time(),
        }))
    }

    fn difference(&self, stored: &Self) -> Option<&'static str> {
        self.setup.difference(&stored.setup).or((self.coupling != stored.coupling).then_some("coupling"))
    }

    fn resume(&mut self, stored: Self) -> bool {
        self.scale = stored.scale;
        true
    }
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
