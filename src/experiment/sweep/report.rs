//! The answer to a sweep: one point for each of its curves.

use super::{Label, SweepFit, WINDOW};
use crate::estimate::{
    CurvePoint, Moments, Obstacle, chains_to_resolve, crossing, falling_estimates, is_fall_hidden,
};
use crate::experiment::{Comparison, Decider, ExactReport, RunReport, Setup, Verdict};
use crate::model::{Growth, SweepParameter};
use serde::Serialize;

/// The answer to a [`Sweep`](super::Sweep).
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SweepReport {
    #[serde(skip)]
    pub(crate) is_exact: bool,
    /// The distance that defines the mixing times.
    pub eps: f64,
    /// One for each target.
    pub fits: Vec<SweepFit>,
    /// One for each target and size.
    pub points: Vec<SweepPoint>,
    /// One for each target and size that has mixing times on several graphs.
    pub scatter: Vec<SweepScatter>,
}

/// How the mixing time varies among graphs of one size.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SweepScatter {
    /// The target, in words.
    pub target: String,
    /// The number of sites.
    pub n: u32,
    /// The graphs that have a mixing time.
    pub graphs: usize,
    /// Those that have none, and are left out.
    pub left_out: usize,
    /// Of their mixing times.
    #[serde(flatten)]
    pub moments: Moments,
    /// The greatest standard deviation that the chains' noise alone would give.
    pub noise: f64,
}

impl SweepScatter {
    fn new(points: &[SweepPoint]) -> Option<Self> {
        let times: Vec<_> = points.iter().filter_map(|point| point.t_mix).collect();
        let variance: f64 = points.iter().filter_map(|point| Some(point.t_mix_se?.powi(2))).sum();
        (times.len() > 1).then(|| Self {
            target: points[0].target.clone(),
            n: points[0].n,
            graphs: times.len(),
            left_out: points.len() - times.len(),
            moments: Moments::of(&times),
            noise: (variance / times.len() as f64).abs().sqrt(),
        })
    }
}

/// One target at one size.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SweepPoint {
    #[serde(skip)]
    pub(crate) setup: Setup,
    /// The target, in words.
    pub target: String,
    /// The distance at each time.
    #[serde(skip)]
    pub curve: Vec<(u32, f64)>,
    /// The edges of its 95% band at each time. An exact curve has none, and an upper edge may be NaN.
    #[serde(skip)]
    pub band: Vec<(u32, [f64; 2])>,
    /// If it was measured: its place among the sweep's runs, and what decides it.
    #[serde(skip)]
    pub(crate) source: Option<(usize, Decider)>,
    /// Which target.
    #[serde(flatten)]
    pub parameter: SweepParameter,
    /// The number of sites.
    pub n: u32,
    /// The number of ones in the start, or half of the sites if that is random.
    pub start: u32,
    /// The start in words.
    pub start_name: String,
    /// The last time.
    pub steps: u32,
    /// An estimate below this may be noise alone. An exact curve has none.
    pub noise: Option<f64>,
    /// As in [`RunReport`].
    pub is_outdated: bool,
    /// The mixing time, if the curve reaches ε.
    pub t_mix: Option<f64>,
    /// Its standard error.
    pub t_mix_se: Option<f64>,
    /// When all but ε of the coupled pairs have met, if it has any. That bounds the mixing time.
    pub t_upper: Option<f64>,
    /// t_mix(0.1) − t_mix(0.9).
    pub window: Option<f64>,
    /// The relaxation time, where it is known. On the hypercube it is that of the number of ones.
    pub relaxation_time: Option<f64>,
    /// Why there is no mixing time.
    pub reason: Option<Obstacle>,
    /// The standard error of the relaxation time, if that was measured.
    pub relaxation_time_se: Option<f64>,
    /// The number of vertices, if the states are graphs.
    pub vertices: Option<usize>,
    /// The name of its graph, if the sweep has several.
    pub graph: Option<String>,
    /// The seed of that graph, if it is random.
    pub graph_seed: Option<u64>,
}

impl SweepReport {
    /// There is none without points. Those of one target must follow each other. Of several starts of one chain, it keeps the slowest.
    pub(super) fn new(points: Vec<SweepPoint>, is_exact: bool) -> Option<Self> {
        let are_rivals = |first: &SweepPoint, second: &SweepPoint| {
            first.setup.start != second.setup.start
                && first.graph == second.graph
                && first.setup.chain.is_same(&second.setup.chain)
        };
        let time = |point: &SweepPoint| point.t_mix.unwrap_or(f64::INFINITY);
        let slower = |rivals: &[SweepPoint]| {
            rivals.iter().min_by(|first, second| time(second).total_cmp(&time(first))).cloned()
        };
        let points: Vec<_> = points.chunk_by(are_rivals).filter_map(slower).collect();
        let eps = points.first()?.setup.eps[0];
        let by_size =
            by_target(&points).flat_map(|points| points.chunk_by(|first, second| first.n == second.n));
        let scatter = by_size.filter_map(SweepScatter::new).collect();
        Some(Self { is_exact, eps, fits: by_target(&points).map(SweepFit::new).collect(), points, scatter })
    }

    /// Each target's fit, with its points.
    pub(crate) fn series(&self) -> Vec<(&SweepFit, &[SweepPoint])> {
        self.fits.iter().zip(by_target(&self.points)).collect()
    }
}

fn by_target(points: &[SweepPoint]) -> impl Iterator<Item = &[SweepPoint]> {
    points.chunk_by(|a, b| a.parameter == b.parameter && a.target == b.target)
}

impl SweepPoint {
    /// A point that has no curve yet.
    fn new(label: &Label, setup: &Setup, steps: u32, relaxation_time: Option<f64>) -> Self {
        let family = &setup.chain.family;
        Self {
            setup: setup.clone(),
            target: label.target.clone(),
            curve: Vec::new(),
            band: Vec::new(),
            source: None,
            parameter: family.parameter(),
            n: setup.chain.sites(),
            start: setup.typical_ones(),
            start_name: label.start.clone().unwrap_or_else(|| setup.chain.start_in_words(&setup.start)),
            steps,
            noise: None,
            is_outdated: false,
            t_mix: None,
            t_mix_se: None,
            t_upper: None,
            window: None,
            relaxation_time,
            reason: family.is_periodic().then_some(Obstacle::Periodic),
            relaxation_time_se: None,
            vertices: family.ergm().map(|model| model.network().names().len()),
            graph: label.graph.clone(),
            graph_seed: family.interactions().and_then(|interactions| interactions.seed()),
        }
    }

    pub(super) fn solved(label: &Label, report: &ExactReport) -> Self {
        let times = [0, 1, 2].map(|index| report.mixing_times[index].t.map(f64::from));
        let curve = report.curve.iter().map(|point| (point.t, point.tv)).collect();
        Self::new(label, &report.request.setup, report.steps, report.relaxation_time).with_times(curve, times)
    }

    pub(super) fn measured(place: usize, label: &Label, report: &RunReport) -> Self {
        let mut point = Self::new(label, &report.request.setup, report.steps, report.relaxation_time);
        point.relaxation_time_se = report.relaxation_time_se;
        point.noise = Some(report.noise);
        point.is_outdated = report.is_outdated;
        let unmet = report.curve.iter().filter_map(|point| Some((point.estimate.t, point.unmet?)));
        point.t_upper = crossing(unmet, point.setup.eps[0]);
        point.reason = point.reason.or(point.setup.chain.family.barrier().map(|_| Obstacle::Barrier));
        point.reason = point.reason.or((report.verdict == Verdict::NotMixed).then_some(Obstacle::NotMixed));
        let estimates: Vec<CurvePoint> = report.curve.iter().map(|point| point.estimate).collect();
        point.band = estimates.iter().map(|point| (point.t, [point.tv_lo, point.tv_hi])).collect();
        point.source = Some((place, report.decider()));
        if report.compared_with == Some(Comparison::Formula) {
            point.with_estimates(estimates.iter().map(|point| (point.t, point.tv)).collect(), report.chains())
        } else {
            // Two samples are compared, which doubles the variance.
            point.with_estimates(falling_estimates(&estimates, report.chains()), report.chains() / 2)
        }
    }

    /// The band at one of its times.
    pub(crate) fn band_at(&self, t: u32) -> Option<[f64; 2]> {
        self.band.binary_search_by_key(&t, |&(t, _)| t).ok().map(|place| self.band[place].1)
    }

    pub(crate) fn growth(&self) -> Growth {
        self.setup.chain.growth()
    }

    /// Some of its steps, in the unit that a window has under cutoff.
    pub(crate) fn in_windows(&self, steps: f64) -> f64 {
        steps / self.growth().window
    }

    /// The window over the mixing time. It falls toward 0 under cutoff.
    pub(crate) fn relative_window(&self) -> Option<f64> {
        Some(self.window? / self.t_mix.filter(|&time| time > 0.0)?)
    }

    /// Adds a curve, with its mixing time and the times at the window's two distances.
    fn with_times(self, curve: Vec<(u32, f64)>, times: [Option<f64>; 3]) -> Self {
        let [t_mix, opens, closes] = times.map(|time| time.filter(|_| self.reason.is_none()));
        let window = opens.zip(closes).map(|(opens, closes)| closes - opens);
        let lack = if self.setup.chain.family.barrier().is_some() {
            Obstacle::Barrier
        } else {
            Obstacle::TooFewSteps
        };
        let reason = self.reason.or(t_mix.is_none().then_some(lack));
        Self { curve, t_mix, window, reason, ..self }
    }

    /// Adds an estimated curve, whose standard error is at most 1/2√`chains`.
    fn with_estimates(mut self, curve: Vec<(u32, f64)>, chains: u64) -> Self {
        let eps = self.setup.eps[0];
        let cross = |level: f64| crossing(curve.iter().copied(), level);
        let is_resolved = |eps: f64| chains >= chains_to_resolve(eps);
        let times = [eps, WINDOW[0], WINDOW[1]]
            .map(|eps| if is_resolved(eps) && !is_fall_hidden(&curve, eps) { cross(eps) } else { None });
        // The curve's slope turns its error into a time.
        let reach = eps.min(1.0 - eps) / 3.0;
        let steepness =
            cross(eps - reach).zip(cross(eps + reach)).map(|(late, early)| (late - early) / (2.0 * reach));
        self.reason = self.reason.or((!is_resolved(eps)).then_some(Obstacle::TooFewChains));
        self.reason = self.reason.or(is_fall_hidden(&curve, eps).then_some(Obstacle::TooFewTimes));
        let point = self.with_times(curve, times);
        Self {
            t_mix_se: point.t_mix.and(steepness).map(|steps| steps * 0.5 / (chains as f64).sqrt()),
            ..point
        }
    }
}
