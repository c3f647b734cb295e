//! The distance from the worst start.

use super::{Curve, check_work, solve, work};
use crate::error::{Result, require};
use crate::model::Model;
use crate::progress::Meter;
use crate::threads;

/// The most distances that are kept, over all starts and times.
const MAX_DISTANCES: usize = 1 << 24;

/// The exact distances from every start weight.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Worst {
    /// The greatest distance at each time, and its mixing times.
    pub curve: Curve,
    /// The start weight that attains it. Of equal ones, that of the least likely state.
    pub starts: Vec<u32>,
    /// For each start weight from 0 to n, the distance at each time.
    pub by_start: Vec<Vec<f64>>,
}

impl Worst {
    /// Distances closer than this count as equal.
    pub const TIE: f64 = 1e-11;

    /// Refuses a search that is past the limits.
    pub fn check(model: &Model, times: &[u32]) -> Result<()> {
        let n = model.n();
        require!(
            (n as usize + 1).saturating_mul(times.len()) <= MAX_DISTANCES,
            "the worst start allows up to {MAX_DISTANCES} pairs of a start and a time; lower `n` or `points`"
        );
        check_work(work(model, n / 2, times) * f64::from(n))
    }

    /// Solves the chain from all n + 1 start weights.
    pub fn solve(model: &Model, times: &[u32], eps: &[f64], meter: &Meter) -> Result<Self> {
        Self::check(model, times)?;
        let n = model.n();
        (0..=n).for_each(|start| meter.expect(work(model, start, times) as u64));
        let curves = threads::map(0..=n, |start| solve(model, Some(start), times, eps, meter));
        let curves = curves.into_iter().collect::<Result<Vec<_>>>()?;

        let mut log_weights = vec![0.0];
        (0..n).for_each(|level| log_weights.push(log_weights[level as usize] + model.log_ratio(level)));
        let mut preference: Vec<_> = (0..curves.len()).rev().collect();
        // Rounding must not decide between starts that a symmetry makes equally likely.
        preference.sort_by_key(|&start| (log_weights[start] * 1e6).round() as i64);
        let worst_at = |time: usize| {
            let tv = curves.iter().map(|curve| curve.tv[time]).fold(0.0, f64::max);
            let start = preference.iter().find(|&&start| curves[start].tv[time] >= tv - Self::TIE);
            (tv, start.map_or(n, |&start| start as u32))
        };
        let (tv, starts) = (0..times.len()).map(worst_at).unzip();
        let latest = |index: usize| {
            curves.iter().try_fold(0, |latest, curve| Some(curve.mixing_times[index]?.max(latest)))
        };
        let mixing_times = (0..eps.len()).map(latest).collect();
        let dropped = curves.iter().map(|curve| curve.dropped).fold(0.0, f64::max);
        let by_start = curves.into_iter().map(|curve| curve.tv).collect();
        Ok(Self { curve: Curve { tv, mixing_times, dropped }, starts, by_start })
    }
}
