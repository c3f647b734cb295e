//! Closed forms and proved lower bounds for constant θ, after Barta (arXiv:1112.4254).

use crate::model::{Kernel, LevelLaw, Model};
use serde::Serialize;

/// What is known in closed form at one time. By default, nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Bounds {
    /// The lower bound on the distance from the first two moments of S.
    pub bound_moments: Option<f64>,
    /// The lower bound from Azuma's inequality.
    pub bound_azuma: Option<f64>,
    /// The mean of S.
    pub mean_s: Option<f64>,
    /// The variance of S.
    pub var_s: Option<f64>,
    /// The mean number of sites never refreshed. A `metropolis` move is no refresh, so it has none.
    pub unrefreshed: Option<f64>,
    /// The variance of that number.
    pub var_unrefreshed: Option<f64>,
}

impl Bounds {
    /// The bounds from a start with `start` ones, at each time. Only constant θ has them.
    pub(crate) fn at(model: &Model, start: u32, times: &[u32]) -> Option<Vec<Self>> {
        let theta = model.target().constant_theta()?;
        let n = f64::from(model.n());
        let p = theta / (1.0 + theta);
        let share = f64::from(start) / n;
        let law = LevelLaw::new(model);
        // A step refreshes a given site with this chance. The paper's γ is its complement.
        let rate = model.flip_chances(0)[0] + model.flip_chances(model.n())[1];
        let refreshes = model.kernel() != Kernel::Metropolis;
        let at = |&t: &u32| {
            let survives = |rate: f64| {
                if rate < 1.0 {
                    libm::exp(f64::from(t) * libm::log1p(-rate))
                } else {
                    libm::pow(1.0 - rate, t.into())
                }
            };
            let mean_r = n * survives(rate);
            let pairs_r = if n > 1.0 { n * (n - 1.0) * survives(2.0 * rate) } else { 0.0 };
            let var_r = mean_r + pairs_r - mean_r * mean_r;
            // The unrefreshed sites are a uniform subset, so their ones are hypergeometric.
            let sampling = share * (1.0 - share) * ((n - 1.0) * mean_r - pairs_r) / (n - 1.0).max(1.0);
            let mean_s = n * p + (share - p) * mean_r;
            let var_s = ((share - p).powi(2) * var_r + sampling + p * (1.0 - p) * (n - mean_r)).max(0.0);
            let gap_squared =
                (mean_s - n * p).powi(2) / var_s.midpoint(n * p * (1.0 - p)).max(f64::MIN_POSITIVE);
            // Σ γ^2s over the steps: the squared ranges of the martingale's increments.
            let increments =
                if rate < 2.0 { (1.0 - survives(rate).powi(2)) / (rate * (2.0 - rate)) } else { t.into() };
            Self {
                bound_moments: Some(1.0 - 4.0 / (4.0 + gap_squared)),
                bound_azuma: Some(azuma(&law, mean_s, increments)),
                mean_s: Some(mean_s),
                var_s: Some(var_s),
                unrefreshed: refreshes.then_some(mean_r),
                var_unrefreshed: refreshes.then_some(var_r.max(0.0)),
            }
        };
        Some(times.iter().map(at).collect())
    }
}

/// The best bound from an event "S is no farther toward `mean` than some level": π gives it its
/// mass, and Azuma's inequality limits the chain's.
fn azuma(law: &LevelLaw, mean: f64, increments: f64) -> f64 {
    let is_above = mean >= law.mean();
    let mut below = 0.0;
    let mut best = 0.0;
    let mut consider = |distance: f64, mass: f64| {
        if distance > 0.0 {
            best = f64::max(best, mass - libm::exp(-distance * distance / (2.0 * increments)));
        }
    };
    for (level, mass) in law.iter() {
        if is_above {
            consider(mean - f64::from(level), below + mass)
        } else {
            consider(f64::from(level) - mean, 1.0 - below)
        }
        below += mass;
    }
    best.min(1.0)
}
