//! The laws that one target's mixing times follow, and the verdict on cutoff.

use super::SweepPoint;
use crate::estimate::Line;
use crate::model::{GrowthNames, Model, SweepParameter};
use serde::Serialize;

/// The laws that one target's points follow. Each needs two sizes or more.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SweepFit {
    /// The target, in words.
    pub target: String,
    /// Which target.
    #[serde(flatten)]
    pub parameter: SweepParameter,
    /// C in its `law`.
    pub constant: Option<f64>,
    /// The lower end of its 95% interval, which covers noise and scatter but not what finite sizes leave over.
    pub constant_lo: Option<f64>,
    /// The upper end of that interval.
    pub constant_hi: Option<f64>,
    /// The C that theory gives for the worst start.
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
    /// The formula that is fitted to t_mix, such as `C n ln n + b n`.
    pub law: String,
}

impl SweepFit {
    pub(super) fn new(points: &[SweepPoint]) -> Self {
        let fit = |coordinates: &dyn Fn(&SweepPoint) -> Option<[f64; 3]>| {
            let usable = points.iter().filter_map(coordinates).filter(|[_, y, _]| y.is_finite());
            Line::fit(&usable.collect::<Vec<_>>())
        };
        let on_its_scale = |point: &SweepPoint, time: f64, error: f64| {
            [point.growth().ratio, point.in_windows(time), point.in_windows(error)]
        };
        let exponent = |time: fn(&SweepPoint) -> Option<f64>| {
            fit(&|point| Some([f64::from(point.n).ln(), time(point)?.ln(), 0.0])).map(|line| line.slope)
        };
        let law = fit(&|point| Some(on_its_scale(point, point.t_mix?, point.t_mix_se.unwrap_or(0.0))));
        // Under cutoff, window/t_mix falls as 1/ratio: a slope near −1 here.
        let narrowing = fit(&|point| {
            // The window's two ends lie where the curve is about half as steep as at t_mix: 2√2 ≈ 3 errors.
            let error = 3.0 * point.t_mix_se.unwrap_or(0.0) / point.window?;
            Some([point.growth().ratio.ln(), point.relative_window()?.ln(), error])
        });
        let GrowthNames { time, window, .. } = points[0].growth().names;
        let verdict = |Line { slope, margin, .. }| match (slope, margin.unwrap_or(0.0)) {
            (slope, margin) if slope < -0.5 && slope + margin < 0.0 => Some(true),
            (slope, margin) if slope > -0.3 && slope - margin > -0.8 => Some(false),
            _ => None,
        };
        // Cutoff needs a C that is surely above 0, however the window behaves.
        let supports_cutoff = law.is_some_and(|line| line.slope > line.margin.unwrap_or(0.0));
        let can_tell = |&has_cutoff: &bool| (supports_cutoff || !has_cutoff) && can_tell(has_cutoff, points);
        Self {
            target: points[0].target.clone(),
            parameter: points[0].parameter,
            law: format!("C {time} + b {window}").trim_end().into(),
            constant: law.map(|line| line.slope),
            constant_lo: law.and_then(|line| Some(line.slope - line.margin?)),
            constant_hi: law.and_then(|line| Some(line.slope + line.margin?)),
            predicted: points[points.len() - 1].setup.chain.cutoff_constant(),
            linear_term: law.map(|line| line.intercept),
            upper_constant: fit(&|point| Some(on_its_scale(point, point.t_upper?, 0.0)))
                .map(|line| line.slope),
            exponent: exponent(|point| point.t_mix),
            window_exponent: exponent(|point| point.window),
            cutoff: narrowing.and_then(verdict).filter(can_tell),
        }
    }
}

/// Whether these sizes can give a verdict.
fn can_tell(has_cutoff: bool, points: &[SweepPoint]) -> bool {
    let chain = &points[0].setup.chain;
    match chain.lumped() {
        Some(model) => are_sizes_large_enough(model, points),
        // A little above the critical temperature, small sizes look critical, and yet large ones have cutoff.
        None if chain.family.is_critical_or_colder() => !has_cutoff,
        None => has_cutoff && points.iter().all(|point| point.t_mix.is_some()),
    }
}

/// Whether the relaxation time grows between the two greatest sizes as it does at far greater ones.
/// Close to a critical point it does not, and the sizes then show another law than the limit's.
fn are_sizes_large_enough(model: &Model, points: &[SweepPoint]) -> bool {
    const FAR_SIZES: [u32; 2] = [1 << 18, 1 << 20];
    /// By this much the exponent may still change, if it is falling toward that of cutoff; or otherwise.
    const TOLERANCES: [f64; 2] = [0.1, 0.02];
    let [.., smaller, greater] = points else { return false };
    let exponent = |sizes: [u32; 2]| {
        let time = |n| Model::new(n, model.target().clone(), model.kernel()).ok()?.relaxation_time();
        Some((time(sizes[1])? / time(sizes[0])?).ln() / (f64::from(sizes[1]) / f64::from(sizes[0])).ln())
    };
    let Some(here) = exponent([smaller.n, greater.n]) else { return false };
    match exponent(FAR_SIZES) {
        // A time of order n, which is what cutoff at n ln n needs.
        Some(far) if far < 1.01 => (here - far).abs() < TOLERANCES[0],
        Some(far) => (here - far).abs() < TOLERANCES[1],
        // The time grows exponentially, and these sizes must show more than the critical exponent of 3/2.
        None => here > 1.5 + TOLERANCES[0],
    }
}
