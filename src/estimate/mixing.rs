//! Mixing times from an estimated curve.

use crate::estimate::CurvePoint;

use serde::Serialize;

/// Why a mixing time, or the upper end of its interval, is not known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Obstacle {
    /// The run ended too soon.
    #[serde(rename = "too few steps")]
    TooFewSteps,
    /// The ensemble's noise is as large as ε.
    #[serde(rename = "too few chains")]
    TooFewChains,
    /// The chain is periodic, and never mixes.
    #[serde(rename = "periodic")]
    Periodic,
    /// A search for the burn-in did not find the chain mixed, so there is nothing to compare it with.
    #[serde(rename = "not mixed")]
    NotMixed,
    /// An infinite coefficient may keep the chain from a part of the states.
    #[serde(rename = "barrier")]
    Barrier,
    /// No coupling closes, so nothing bounds the distance from above.
    #[serde(rename = "no upper bound")]
    NoUpperBound,
    /// The distance falls past ε between two times that lie far apart.
    #[serde(rename = "too few times")]
    TooFewTimes,
}

/// The first time at which the distance is at most ε.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct MixingTime {
    /// The distance to reach.
    pub eps: f64,
    /// The estimate, interpolated between observations.
    pub t: Option<u32>,
    /// The band shows that the mixing time is at least this.
    pub t_lo: Option<u32>,
    /// The band shows that the mixing time is at most this.
    pub t_hi: Option<u32>,
    /// Why `t` or `t_hi` is missing.
    pub reason: Option<Obstacle>,
}

impl MixingTime {
    pub(crate) fn of_periodic(eps: f64) -> Self {
        Self { eps, t: None, t_lo: None, t_hi: None, reason: Some(Obstacle::Periodic) }
    }

    /// Reads the mixing time from the curve of `chains` chains against a known π.
    pub(crate) fn new(curve: &[CurvePoint], eps: f64, chains: u64) -> Self {
        let (t_lo, t_hi) = interval(curve, eps);
        let is_resolved = chains >= chains_to_resolve(eps);
        let estimates: Vec<_> = curve.iter().map(|point| (point.t, point.tv)).collect();
        if is_resolved && is_fall_hidden(&estimates, eps) {
            return Self { eps, t: None, t_lo: Some(t_lo), t_hi, reason: Some(Obstacle::TooFewTimes) };
        }
        let crossed = if is_resolved { crossing(estimates, eps) } else { None };
        let t = crossed.map(|t| (t.ceil() as u32).max(t_lo)).or(t_hi);
        // The gap between the estimate and the band's top is noise, which more steps would not close.
        let is_noise = |last: &CurvePoint| {
            last.tv_lo <= eps && (!is_resolved || last.tv_hi - last.tv > eps / 2.0 && last.tv <= eps)
        };
        let obstacle =
            if curve.last().is_some_and(is_noise) { Obstacle::TooFewChains } else { Obstacle::TooFewSteps };
        Self { eps, t, t_lo: Some(t_lo), t_hi, reason: t_hi.is_none().then_some(obstacle) }
    }

    /// The same against a sample that stands in for π.
    pub(crate) fn against_sample(curve: &[CurvePoint], eps: f64, chains: u64, is_mixed: bool) -> Self {
        let (t_lo, t_hi) = interval(curve, eps);
        // Two samples are compared, which doubles the variance.
        let is_resolved = chains >= 2 * chains_to_resolve(eps);
        let estimates = falling_estimates(curve, chains);
        let is_hidden = is_fall_hidden(&estimates, eps);
        let crossed = if is_resolved && is_mixed && !is_hidden { crossing(estimates, eps) } else { None };
        let t = crossed.map(|t| (t.ceil() as u32).max(t_lo));
        let reason = match (t, t_hi) {
            (Some(_), Some(_)) => None,
            _ if !is_mixed => Some(Obstacle::NotMixed),
            _ if !is_resolved => Some(Obstacle::TooFewChains),
            _ if is_hidden => Some(Obstacle::TooFewTimes),
            (Some(_), None) if curve[0].tv_hi.is_nan() => Some(Obstacle::NoUpperBound),
            _ => Some(Obstacle::TooFewSteps),
        };
        Self { eps, t, t_lo: Some(t_lo), t_hi, reason }
    }
}

/// The times between which the band crosses ε.
fn interval(curve: &[CurvePoint], eps: f64) -> (u32, Option<u32>) {
    let t_lo = curve.iter().rfind(|point| point.tv_lo > eps).map_or(0, |point| point.t + 1);
    (t_lo, curve.iter().find(|point| point.tv_hi <= eps).map(|point| point.t))
}

/// The distance that noise alone can show between so many chains and π: four standard errors.
pub fn noise_against_law(chains: u64) -> f64 {
    2.0 / (chains as f64).sqrt()
}

/// The same against as many other chains.
pub fn noise_between_samples(chains: u64) -> f64 {
    std::f64::consts::SQRT_2 * noise_against_law(chains)
}

/// At each time, the greatest estimate from then on. Unlike the whole state's distance, that of a summary can rise again.
/// An estimate within the noise of these chains raises no other.
pub fn falling_estimates(curve: &[CurvePoint], chains: u64) -> Vec<(u32, f64)> {
    let estimated = curve.iter().filter(|point| !point.tv.is_nan());
    let mut estimates: Vec<_> = estimated.map(|point| (point.t, point.tv)).collect();
    for index in (1..estimates.len()).rev() {
        if estimates[index].1 > noise_between_samples(chains) {
            estimates[index - 1].1 = estimates[index - 1].1.max(estimates[index].1);
        }
    }
    estimates
}

/// The values that never rise and are nearest to some others, by least squares.
pub fn falling_fit(values: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mean = |&(sum, count): &(f64, usize)| sum / count as f64;
    let mut pools = Vec::new();
    for value in values {
        let mut pool = (value, 1);
        while let Some((sum, count)) = pools.pop_if(|before| mean(before) < mean(&pool)) {
            pool = (pool.0 + sum, pool.1 + count);
        }
        pools.push(pool);
    }
    pools.iter().flat_map(|pool| std::iter::repeat_n(mean(pool), pool.1)).collect()
}

/// Whether a curve passes a level in a gap that is so wide, and with so great a drop, that a line across it says little.
pub fn is_fall_hidden(curve: &[(u32, f64)], level: f64) -> bool {
    /// A narrower gap, as a share of the time before it, places the time well enough whatever happens in it.
    const WIDE: f64 = 0.25;
    const GREAT_DROP: f64 = 0.5;
    const GREAT_RATIO: f64 = 4.0;
    let Some(first_below) = curve.iter().position(|&(_, value)| value <= level) else { return false };
    let (after, low) = curve[first_below];
    let (before, high) = if first_below > 0 { curve[first_below - 1] } else { (0, 1.0) };
    let is_wide = f64::from(after - before) > (WIDE * f64::from(before)).max(2.0);
    is_wide && (first_below == 0 || high - low > GREAT_DROP || high > GREAT_RATIO * low)
}

/// The fewest chains that tell a distance of `eps` from none: it is then four standard errors.
pub fn chains_to_resolve(eps: f64) -> u64 {
    (4.0 / (eps * eps) - 1e-6).ceil() as u64
}

/// The time at which a falling curve first reaches a level, by linear interpolation.
pub fn crossing(curve: impl IntoIterator<Item = (u32, f64)>, level: f64) -> Option<f64> {
    let mut above: Option<(f64, f64)> = None;
    for (t, value) in curve.into_iter().map(|(t, value)| (f64::from(t), value)) {
        if value <= level {
            return Some(
                above.map_or(t, |(before, high)| before + (t - before) * (high - level) / (high - value)),
            );
        }
        above = Some((t, value));
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fall_is_hidden_only_by_a_wide_gap_with_a_great_drop() {
        let is_hidden = |curve: &[(u32, f64)]| is_fall_hidden(curve, 0.25);
        assert!(
            is_hidden(&[(0, 1.0), (1400, 0.01)])
                && is_hidden(&[(100, 0.3), (900, 0.001)])
                && is_hidden(&[(500, 0.2)])
        );
        assert!(!is_hidden(&[(1000, 1.0), (1100, 0.01)]) && !is_hidden(&[(100, 0.35), (200, 0.15)]));
        assert!(
            !is_hidden(&[(0, 0.9), (1, 0.0)])
                && !is_hidden(&[(0, 0.1)])
                && !is_hidden(&[(0, 1.0), (900, 0.9)])
        );
    }

    #[test]
    fn a_falling_fit_pools_each_rise() {
        assert_eq!(falling_fit([1.0, 0.25, 0.5, 0.75, 0.0, 0.25]), [1.0, 0.5, 0.5, 0.5, 0.125, 0.125]);
    }
}
