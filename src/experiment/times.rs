//! When to observe, and which distances to ask about.

use crate::error::{Result, require};
use crate::estimate::crossing;
use crate::model::MAX_STEPS;
use serde::{Deserialize, Serialize};

/// The most observation times.
const MAX_TIMES: usize = 100_000;
const DEFAULT_POINTS: u32 = 100;

/// The observation times asked for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Times {
    /// Time 0, and evenly spaced times up to the last. If neither is given, and no formula gives π, a run
    /// puts most of its times where the distance falls.
    Even {
        /// The last time; by default, one that shows the whole fall of the curve.
        steps: Option<u32>,
        /// How many times follow time 0; by default 100.
        points: Option<u32>,
    },
    /// These times, in any order.
    List(Vec<u32>),
}

impl Default for Times {
    fn default() -> Self {
        Self::Even { steps: None, points: None }
    }
}

impl Times {
    /// Refuses what [`Self::resolve`] would, for a study that has yet to measure its horizon. Gives the last
    /// time, unless that was left open.
    pub(super) fn check(&self) -> Result<Option<u32>> {
        let last = self.resolve(|| 0)?.last().copied();
        Ok(last.filter(|_| !matches!(self, Self::Even { steps: None, .. })))
    }

    /// The times, ascending. `horizon` gives the last one if it was left open.
    pub(super) fn resolve(&self, horizon: impl FnOnce() -> u32) -> Result<Vec<u32>> {
        let mut times = match *self {
            Self::List(ref times) => times.clone(),
            Self::Even { steps, points } => {
                let points = points.unwrap_or(DEFAULT_POINTS);
                require!(
                    (1..=MAX_TIMES).contains(&(points as usize)),
                    "`points` must be from 1 to {MAX_TIMES}, not {points}"
                );
                even(steps.unwrap_or_else(horizon), points)
            }
        };
        times.sort_unstable();
        times.dedup();
        require!((1..=MAX_TIMES + 1).contains(&times.len()), "give from 1 to {MAX_TIMES} times");
        check_steps(times[times.len() - 1])?;
        Ok(times)
    }
}

pub(crate) fn even(steps: u32, points: u32) -> Vec<u32> {
    let mut times: Vec<_> =
        (0..=u64::from(points)).map(|point| (u64::from(steps) * point / u64::from(points)) as u32).collect();
    times.dedup();
    times
}

/// About so many times up to some steps, for a chain that may fall at any of them. Half are even, and half
/// grow by equal ratios from early on.
pub(super) fn early_and_even(steps: u32, steps_per_sweep: u32, points: u32) -> Vec<u32> {
    let first = f64::from((steps_per_sweep / 8).min(steps / 64).max(1));
    let half = points / 2;
    let growing = (0..half)
        .map(|point| first * libm::pow(f64::from(steps) / first, f64::from(point) / f64::from(half)));
    let mut times: Vec<_> = growing.map(|t| t as u32).chain(even(steps, half)).collect();
    times.sort_unstable();
    times.dedup();
    times
}

/// As many times as by default, along a falling curve that begins at time 0. Most are spread evenly over its fall. The
/// others are spread evenly over the time and over its logarithm, so that no early or late part goes unseen.
pub(super) fn along_fall(curve: &[(u32, f64)]) -> Vec<u32> {
    const SHARE_OF_TIME: f64 = 0.2;
    const SHARE_OF_LOGARITHM: f64 = 0.12;
    let (first, last) = (curve[1].0, curve[curve.len() - 1].0);
    let logarithm = |t: u32| libm::log1p(f64::from(t) / f64::from(first));
    let way = |&(t, distance): &(u32, f64)| {
        let passed = SHARE_OF_TIME * f64::from(t) / f64::from(last)
            + SHARE_OF_LOGARITHM * logarithm(t) / logarithm(last);
        (t, (1.0 - SHARE_OF_TIME - SHARE_OF_LOGARITHM) * distance - passed)
    };
    let way: Vec<_> = curve.iter().map(way).collect();
    let (top, bottom) = (way[0].1, way[way.len() - 1].1);
    let level = |point: u32| top + (bottom - top) * f64::from(point) / f64::from(DEFAULT_POINTS);
    let inner = (1..DEFAULT_POINTS).filter_map(|point| crossing(way.iter().copied(), level(point)));
    let mut times: Vec<_> = [0].into_iter().chain(inner.map(|t| t.round() as u32)).chain([last]).collect();
    times.dedup();
    if last <= DEFAULT_POINTS { even(last, DEFAULT_POINTS) } else { times }
}

pub(super) fn check_steps(steps: u32) -> Result<()> {
    require!(steps <= MAX_STEPS, "a chain may take up to {MAX_STEPS} steps, not {steps}");
    Ok(())
}

/// Checks each ε, and returns the distance that a default run should reach to show them all.
pub(super) fn depth(eps: &[f64]) -> Result<f64> {
    for &eps in eps {
        require!(
            (1e-6..1.0).contains(&eps),
            "`eps` must be at least 1e-6 and below 1, not {}",
            crate::text::brief(eps)
        );
    }
    Ok(eps.iter().map(|eps| eps / 4.0).fold(0.01, f64::min))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn most_times_lie_in_each_part_of_a_fall_however_early_that_is() {
        let distance = |t: u32| (-f64::from(t) / 500.0).exp().midpoint((-f64::from(t) / 1e5).exp());
        let rough: Vec<_> =
            early_and_even(10_000_000, 100, 100).into_iter().map(|t| (t, distance(t))).collect();
        let times = along_fall(&rough);
        let inside =
            |levels: std::ops::Range<f64>| times.iter().filter(|&&t| levels.contains(&distance(t))).count();
        assert!(times.len() == 101 && times.is_sorted() && times[100] == 10_000_000);
        assert!(inside(0.1..0.5) >= 25 && inside(0.5..0.9) >= 25 && inside(0.0..0.001) >= 10, "{times:?}");
    }
}
