//! The answer to a request for a curve.

use super::against_sample::{self, Estimates};
use super::{Decider, Relaxation, Run, Survey, statistics};
use crate::ensemble::EnsembleProgress;
use crate::error::Result;
use crate::estimate::{CurvePoint, MixingTime, Obstacle, noise_against_law, noise_between_samples};
use crate::experiment::{Exact, Setup, StatisticCurve, Verdict};
use crate::histogram::Histogram;
use crate::model::Start;
use crate::progress::Meter;
use serde::Serialize;

/// The witness of an estimate from the number of ones and the distance from the start.
pub(crate) const COUNTS: &str = "(S, d)";

/// The answer to a [`Run`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct RunReport {
    #[serde(skip)]
    pub(crate) request: Run,
    /// The counts at each time.
    #[serde(skip)]
    pub histograms: Vec<Histogram>,
    /// The last time.
    pub steps: u32,
    /// The estimates at each time.
    pub curve: Vec<RunPoint>,
    /// An estimate below this may be noise alone.
    pub noise: f64,
    /// Whether an earlier release made it, and watched only (S, d). The estimate may then be far too low.
    pub is_outdated: bool,
    /// One for each ε. Its `t` is that of the estimate, and its interval holds that of the whole state.
    pub mixing_times: Vec<RunMixingTime>,
    /// Whether the chain was found to mix at all.
    pub verdict: Verdict,
    /// If it was not, what shows that.
    pub evidence: Option<String>,
    /// What the estimate is measured against, if there is one.
    pub compared_with: Option<Comparison>,
    /// The cutoff time from the worst start, where theory gives one.
    pub predicted_cutoff: Option<f64>,
    /// Whether the start is known to be the slower of all ones and all zeros, or as slow by symmetry.
    pub is_slow_start: bool,
    /// The relaxation time, if it is known or could be measured. On the hypercube it is that of the number of ones.
    pub relaxation_time: Option<f64>,
    /// Its standard error, if it was measured.
    pub relaxation_time_se: Option<f64>,
    /// The statistic whose autocorrelation gave it, if it was measured.
    pub relaxation_witness: Option<String>,
    /// Whether the chain is periodic.
    pub periodic: bool,
    /// The watched statistics.
    pub statistics: Vec<StatisticCurve>,
    /// The ids of the chains that keep their trajectories.
    #[serde(skip)]
    pub traced: Vec<u32>,
    /// Their values, by chain, time and statistic.
    pub traces: Vec<Vec<Vec<f64>>>,
}

/// What stands in for π.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub enum Comparison {
    /// π itself, from its formula.
    #[serde(rename = "formula")]
    Formula,
    /// As many states as there are chains, each drawn from π without a step.
    #[serde(rename = "direct draws")]
    DirectDraws,
    /// The chains, at a time by which nearly all pairs have met. Its error is proved, and charged to the lower edge.
    #[serde(rename = "met chains")]
    MetChains,
    /// The chains after three burn-ins. That is not proved, so the lower edge takes only half of the distance to it.
    #[serde(rename = "burnt-in chains")]
    BurntInChains,
    /// For a ferromagnet that stays in one of two mirror phases: an equal mixture of its chains and their mirror images.
    #[serde(rename = "mirrored chains")]
    MirroredChains,
    /// For a small chain that did not mix: π itself, from a table of all states.
    #[serde(rename = "enumeration")]
    Enumeration,
}

/// The estimates at one time, beside the truth.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct RunPoint {
    /// What the ensemble shows.
    #[serde(flatten)]
    pub estimate: CurvePoint,
    /// The exact distance of the whole state, if that is cheap.
    pub tv_exact: Option<f64>,
    /// The share of the pairs that have not met, if the upper bound comes from those.
    pub unmet: Option<f64>,
    /// What gave `tv`: `(S, d)`, a statistic by its name, or `weighted sites` for a witness that was learned.
    pub witness: Option<String>,
}

/// A measured mixing time, beside the truth.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct RunMixingTime {
    /// What the ensemble shows.
    #[serde(flatten)]
    pub measured: MixingTime,
    /// The exact mixing time, if that is cheap and within the run.
    pub t_exact: Option<u32>,
}

impl RunReport {
    /// Some single chains must be finished.
    pub(in crate::experiment) fn new(run: &Run, progress: &[EnsembleProgress]) -> Result<Self> {
        let Setup { chain, start, eps, .. } = &run.setup;
        let times = run.times()?;
        let histograms = progress[0].tally.histograms();
        let chains = u64::from(progress[0].finished());
        let periodic = chain.family.is_periodic();
        let finding = run.scale.finding();
        let is_refuted = periodic || finding.is_some_and(|finding| finding.burnin.is_none());

        let Estimates { compared_with, points: mut estimates, witnesses, statistics } =
            Estimates::new(run, &times, progress)?;
        let noise = if chain.is_lumped() { noise_against_law(chains) } else { noise_between_samples(chains) };
        if *start == Start::Random {
            estimates.iter_mut().for_each(|point| point.mean_d = f64::NAN);
        }
        let mixing = |&eps: &f64| RunMixingTime {
            measured: match compared_with {
                _ if periodic => MixingTime::of_periodic(eps),
                _ if chain.family.barrier().is_some() => MixingTime {
                    reason: Some(Obstacle::Barrier),
                    ..MixingTime::against_sample(&estimates, eps, chains, false)
                },
                Some(Comparison::Formula) => MixingTime::new(&estimates, eps, chains),
                _ => MixingTime::against_sample(&estimates, eps, chains, !is_refuted),
            },
            t_exact: None,
        };
        let mixing_times: Vec<_> = eps.iter().map(mixing).collect();
        // Without a pilot or a search, only the curve itself can show that the chain mixes.
        let is_shown =
            run.setup.needs_time_scale() || mixing_times.iter().any(|time| time.measured.t.is_some());
        let pairs = against_sample::pairs(run, progress);
        let point = |(time, (estimate, witness))| {
            let unmet = pairs.map(|pairs| pairs.tally.unmet()[time] as f64 / f64::from(pairs.finished()));
            RunPoint { estimate, tv_exact: None, unmet, witness }
        };
        let (relaxation_time, relaxation_time_se, relaxation_witness) = match run.relaxation.clone() {
            Relaxation::Measured { time, error, statistic } => (Some(time), Some(error), Some(statistic)),
            _ => (chain.relaxation_time(), None, None),
        };
        let (traced, traces) =
            progress[0].tally.laws().map(|laws| statistics::traces(laws, times.len())).unwrap_or_default();
        Ok(Self {
            request: run.clone(),
            histograms: histograms[..times.len()].to_vec(),
            steps: times[times.len() - 1],
            curve: (0_usize..).zip(estimates.into_iter().zip(witnesses)).map(point).collect(),
            noise,
            is_outdated: run.survey == Survey::Outdated,
            mixing_times,
            verdict: match (is_refuted, is_shown) {
                // The states beyond it may have next to no weight.
                _ if chain.family.barrier().is_some() => Verdict::Unknown,
                (true, _) => Verdict::NotMixed,
                (false, true) => Verdict::Mixed,
                (false, false) => Verdict::Unknown,
            },
            evidence: finding.and_then(|finding| finding.evidence.clone()),
            compared_with,
            predicted_cutoff: chain.cutoff_time(),
            is_slow_start: chain.is_slow_start(start),
            relaxation_time,
            relaxation_time_se,
            relaxation_witness,
            periodic,
            statistics: statistics.curves,
            traced,
            traces,
        })
    }

    /// The chains that are finished.
    pub(crate) fn chains(&self) -> u64 {
        self.histograms[0].total()
    }

    /// What gives the estimate just before it falls to the first ε; or at its last point above the noise.
    pub(crate) fn decider(&self) -> Decider {
        let last_above =
            |level: f64| self.curve.iter().rposition(|point| point.estimate.tv > level.max(self.noise));
        let time = last_above(self.request.setup.eps[0]).or_else(|| last_above(0.0)).unwrap_or(0);
        let witness = self.curve[time].witness.clone().unwrap_or_else(|| COUNTS.into());
        Decider { witness, time, comparison: self.compared_with }
    }

    pub(crate) fn times(&self) -> Vec<u32> {
        self.curve.iter().map(|point| point.estimate.t).collect()
    }

    /// Adds the exact curve, if that is cheap beside the chains.
    pub(super) fn beside_exact(mut self, meter: &Meter) -> Self {
        let wants_relaxation = self.request.setup.chain.relaxation_time().is_none();
        if let Some(exact) =
            Exact::if_cheap(&self.request.setup, self.times(), self.chains(), wants_relaxation, meter)
        {
            self.curve.iter_mut().zip(exact.curve).for_each(|(point, exact)| point.tv_exact = Some(exact.tv));
            self.mixing_times
                .iter_mut()
                .zip(exact.mixing_times)
                .for_each(|(time, exact)| time.t_exact = exact.t);
            if wants_relaxation && exact.relaxation_time.is_some() {
                self.relaxation_time = exact.relaxation_time;
                self.relaxation_time_se = None;
                self.relaxation_witness = None;
            }
        }
        self
    }
}
