//! When to observe, and which distances to ask about.

use crate::error::{Result, require};
use crate::model::MAX_STEPS;
use serde::{Deserialize, Serialize};

/// The most observation times.
const MAX_TIMES: usize = 100_000;
const DEFAULT_POINTS: u32 = 100;

/// The observation times asked for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Times {
    /// Time 0, and evenly spaced times up to the last.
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

/// As many times as by default. If even ones would be more than `first_gap` apart, each gap is a fixed multiple of the one before.
pub(super) fn graded(steps: u32, first_gap: u32) -> Vec<u32> {
    if steps / DEFAULT_POINTS <= first_gap {
        return even(steps, DEFAULT_POINTS);
    }
    let time = |growth: f64, point: u32| {
        f64::from(first_gap) * libm::expm1(growth * f64::from(point)) / libm::expm1(growth)
    };
    let [mut low, mut high] = [0.0_f64, 1.0];
    for _ in 0..50 {
        let growth = low.midpoint(high);
        if time(growth, DEFAULT_POINTS) < f64::from(steps) { low = growth } else { high = growth }
    }
    (0..DEFAULT_POINTS).map(|point| time(high, point).round() as u32).chain([steps]).collect()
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
