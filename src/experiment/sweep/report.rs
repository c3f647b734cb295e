//! The points of a sweep, and the laws that they follow, for any family of models.

use crate::estimate::{Line, Obstacle, chains_to_resolve, crossing};
use crate::model::{Kernel, Model};
use serde::Serialize;

/// The window is the time in which the distance falls from the first of these to the second.
pub const WINDOW: [f64; 2] = [0.9, 0.1];

/// The answer to a [`Sweep`](super::Sweep) or a [`SpinSweep`](crate::experiment::SpinSweep).
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SweepReport {
    #[serde(skip)]
    pub(crate) kernel: Kernel,
    #[serde(skip)]
    pub(crate) is_exact: bool,
    /// The distance that defines the mixing times.
    pub eps: f64,
    /// One for each target.
    pub fits: Vec<SweepFit>,
    /// One for each target and size.
    pub points: Vec<SweepPoint>,
}

/// The parameter that tells a sweep's targets apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SweepParameter {
    /// A constant θ.
    pub theta: Option<f64>,
    /// The β of Curie–Weiss or of an Ising model.
    pub beta: Option<f64>,
    /// The fugacity of a hard-core model.
    pub fugacity: Option<f64>,
}

/// One target at one size.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct SweepPoint {
    /// The target, in words.
    #[serde(skip)]
    pub target: String,
    /// The chain, if it is on the hypercube.
    #[serde(skip)]
    pub(crate) hypercube: Option<Model>,
    /// The distance at each time.
    #[serde(skip)]
    pub curve: Vec<(u32, f64)>,
    /// Which target.
    #[serde(flatten)]
    pub parameter: SweepParameter,
    /// The number of sites.
    pub n: u32,
    /// The number of ones in the start.
    pub start: u32,
    /// The last time.
    pub steps: u32,
    /// The mixing time, if the curve reaches ε.
    pub t_mix: Option<f64>,
    /// Its standard error.
    pub t_mix_se: Option<f64>,
    /// For a spin system: when all but ε of its coupled pairs have met, which bounds the mixing time from every start.
    pub t_upper: Option<f64>,
    /// t_mix(0.1) − t_mix(0.9).
    pub window: Option<f64>,
    /// The relaxation time, where it is known. On the hypercube it is that of the number of ones.
    pub relaxation_time: Option<f64>,
    /// Why there is no mixing time.
    pub reason: Option<Obstacle>,
}

/// The laws that one target's points follow. Each needs two sizes or more.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SweepFit {
    /// The target, in words.
    #[serde(skip)]
    pub target: String,
    /// Which target.
    #[serde(flatten)]
    pub parameter: SweepParameter,
    /// C in t_mix = C·n ln n + b·n.
    pub constant: Option<f64>,
    /// The lower end of its 95% interval, which covers noise and scatter but not what finite sizes leave over.
    pub constant_lo: Option<f64>,
    /// The upper end of that interval.
    pub constant_hi: Option<f64>,
    /// The C that theory gives.
    pub predicted: Option<f64>,
    /// b in that fit.
    pub linear_term: Option<f64>,
    /// C in the same fit of `t_upper`.
    pub upper_constant: Option<f64>,
    /// The slope of ln t_mix against ln n.
    pub exponent: Option<f64>,
    /// The slope of the window's logarithm against ln n.
    pub window_exponent: Option<f64>,
    /// Whether the window narrows beside t_mix as it does under cutoff; none if the sizes do not tell.
    pub cutoff: Option<bool>,
}

impl SweepReport {
    /// There is none without points. Those of one target must follow each other.
    pub(crate) fn new(
        points: Vec<SweepPoint>,
        fit: impl Fn(&[SweepPoint]) -> SweepFit,
        kernel: Kernel,
        eps: f64,
        is_exact: bool,
    ) -> Option<Self> {
        let fits: Vec<_> = by_target(&points).map(fit).collect();
        (!fits.is_empty()).then_some(Self { kernel, is_exact, eps, fits, points })
    }

    /// Each target's fit, with its points.
    pub(crate) fn families(&self) -> Vec<(&SweepFit, &[SweepPoint])> {
        self.fits.iter().zip(by_target(&self.points)).collect()
    }
}

fn by_target(points: &[SweepPoint]) -> impl Iterator<Item = &[SweepPoint]> {
    points.chunk_by(|a, b| a.parameter == b.parameter && a.target == b.target)
}

impl SweepPoint {
    /// The window over the mixing time. It falls toward 0 under cutoff.
    pub(crate) fn relative_window(&self) -> Option<f64> {
        Some(self.window? / self.t_mix.filter(|&time| time > 0.0)?)
    }

    /// Adds a curve, with its mixing time and the times at the window's two distances.
    pub(super) fn with_times(self, curve: Vec<(u32, f64)>, times: [Option<f64>; 3]) -> Self {
        let [t_mix, opens, closes] = times.map(|time| time.filter(|_| self.reason.is_none()));
        let window = opens.zip(closes).map(|(opens, closes)| closes - opens);
        let reason = self.reason.or(t_mix.is_none().then_some(Obstacle::TooFewSteps));
        Self { curve, t_mix, window, reason, ..self }
    }

    /// Adds an estimated curve, whose standard error is at most 1/2√`chains`.
    pub(crate) fn with_estimates(mut self, curve: Vec<(u32, f64)>, eps: f64, chains: u64) -> Self {
        let cross = |level: f64| crossing(curve.iter().copied(), level);
        let is_resolved = |eps: f64| chains >= chains_to_resolve(eps);
        let times = [eps, WINDOW[0], WINDOW[1]].map(|eps| cross(eps).filter(|_| is_resolved(eps)));
        // The curve's slope turns its error into a time.
        let reach = eps.min(1.0 - eps) / 3.0;
        let steepness =
            cross(eps - reach).zip(cross(eps + reach)).map(|(late, early)| (late - early) / (2.0 * reach));
        self.reason = self.reason.or((!is_resolved(eps)).then_some(Obstacle::TooFewChains));
        let point = self.with_times(curve, times);
        Self {
            t_mix_se: point.t_mix.and(steepness).map(|steps| steps * 0.5 / (chains as f64).sqrt()),
            ..point
        }
    }
}

impl SweepFit {
    /// Its verdict is for these sizes alone. The caller knows whether they are large enough.
    pub(crate) fn new(points: &[SweepPoint], predicted: Option<f64>) -> Self {
        let fit = |coordinates: &dyn Fn(&SweepPoint, f64) -> Option<[f64; 3]>| {
            let usable = points.iter().filter_map(|point| coordinates(point, f64::from(point.n).ln()));
            Line::fit(&usable.filter(|[_, y, _]| y.is_finite()).collect::<Vec<_>>())
        };
        let per_site = |point: &SweepPoint, steps: f64| steps / f64::from(point.n);
        let law = fit(&|point, log_n| {
            Some([log_n, per_site(point, point.t_mix?), per_site(point, point.t_mix_se.unwrap_or(0.0))])
        });
        // Under cutoff with a window of order n, window/t_mix falls as 1/ln n: a slope near −1 here.
        let narrowing = fit(&|point, log_n| {
            // The window's two ends lie where the curve is about half as steep as at t_mix: 2√2 ≈ 3 errors.
            let error = 3.0 * point.t_mix_se.unwrap_or(0.0) / point.window?;
            Some([log_n.ln(), point.relative_window()?.ln(), error])
        });
        let verdict = |Line { slope, margin, .. }| match (slope, margin.unwrap_or(0.0)) {
            (slope, margin) if slope < -0.5 && slope + margin < 0.0 => Some(true),
            (slope, margin) if slope > -0.3 && slope - margin > -0.8 => Some(false),
            _ => None,
        };
        Self {
            target: points[0].target.clone(),
            parameter: points[0].parameter,
            constant: law.map(|line| line.slope),
            constant_lo: law.and_then(|line| Some(line.slope - line.margin?)),
            constant_hi: law.and_then(|line| Some(line.slope + line.margin?)),
            predicted,
            linear_term: law.map(|line| line.intercept),
            upper_constant: fit(&|point, log_n| Some([log_n, per_site(point, point.t_upper?), 0.0]))
                .map(|line| line.slope),
            exponent: fit(&|point, log_n| Some([log_n, point.t_mix?.ln(), 0.0])).map(|line| line.slope),
            window_exponent: fit(&|point, log_n| Some([log_n, point.window?.ln(), 0.0]))
                .map(|line| line.slope),
            cutoff: narrowing.and_then(verdict),
        }
    }
}
