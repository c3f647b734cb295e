//! Exact distances to stationarity, in floating point. Nothing here is random.
//!
//! A small model is enumerated. On the hypercube, from a start with k ones, let a count the ones among those k sites and b the ones among the rest.
//! The pair (a, b) is a Markov chain, and its distance to stationarity is that of the full chain.

mod bounds;
pub(crate) mod displacement;
mod eigenvalues;
mod enumerated;
mod law;
mod worst;

use crate::progress::Meter;
pub use bounds::Bounds;
pub(crate) use enumerated::{Enumerated, distance_of_counts};
pub(crate) use worst::Worst;

use crate::error::{Result, require};
use crate::model::{JointLaw, Kernel, LevelLaw, Model, Target};
use law::{Law, Rates};

/// The most updates of one cell that an exact computation may need: some minutes of one core.
pub(crate) const MAX_WORK: f64 = 1e12;

/// The exact distance from one start.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Curve {
    /// The distance at each time asked for.
    pub tv: Vec<f64>,
    /// For each ε, the first step with a distance of at most ε, if the last time reaches it.
    pub mixing_times: Vec<Option<u32>>,
    /// A bound on the mass that the recursion dropped, and so on the error of each distance.
    pub dropped: f64,
}

/// Solves the chain from a start with `start` ones, or else from a uniformly random one, at ascending `times`. It counts
/// its [`work`] on the meter as it goes.
pub(crate) fn solve(
    model: &Model,
    start: Option<u32>,
    times: &[u32],
    eps: &[f64],
    meter: &Meter,
) -> Result<Curve> {
    let last = times.last().copied().unwrap_or(0);
    let work = work(model, start.unwrap_or(0), times);
    check_work(work)?;
    let work_per_step = (work / f64::from(last.max(1))) as u64;
    let rates = Rates::new(model, start, last);
    let target = JointLaw::new(model, start.unwrap_or(0));
    let mut law = match start {
        Some(_) => Law::new(&rates),
        None => Law::of_levels(
            &rates,
            &LevelLaw::new(&Model::new(model.n(), Target::theta(1.0), Kernel::Glauber)?),
        ),
    };
    let at_start = law.distance(&target);
    let mut mixing_times: Vec<_> = eps.iter().map(|&eps| (at_start <= eps).then_some(0)).collect();
    let mut tv = Vec::with_capacity(times.len());
    for &time in times {
        let earlier = law.clone();
        law.advance_to(time, |steps| meter.advance(steps * work_per_step))?;
        let distance = law.distance(&target);
        for (found, &eps) in mixing_times.iter_mut().zip(eps) {
            if found.is_none() && distance <= eps {
                *found = Some(first_within(earlier.clone(), time, eps, &target, meter)?);
            }
        }
        tv.push(distance);
    }
    if model.is_periodic() {
        mixing_times.fill(None);
    }
    Ok(Curve { tv, mixing_times, dropped: law.dropped() })
}

/// Bisects between a law that is farther than `eps` and a time that is not. The distance never rises.
fn first_within(mut too_far: Law, mut close: u32, eps: f64, target: &JointLaw, meter: &Meter) -> Result<u32> {
    while close - too_far.time() > 1 {
        let mut middle = too_far.clone();
        middle.advance_to(too_far.time().midpoint(close), |_| meter.check())?;
        if middle.distance(target) <= eps { close = middle.time() } else { too_far = middle }
    }
    Ok(close)
}

/// About how many updates of one cell [`solve`] needs.
pub(crate) fn work(model: &Model, start: u32, times: &[u32]) -> f64 {
    /// A distance costs this many updates for each cell.
    const DISTANCE: f64 = 40.0;
    let n = f64::from(model.n());
    let steps = f64::from(times.last().copied().unwrap_or(0));
    let spread = match model.target().constant_theta() {
        Some(_) => n.sqrt() / 2.0,
        None => LevelLaw::new(model).variance().max(n / 4.0).sqrt(),
    };
    // A band reaches nine standard deviations each way.
    let band = |sites: f64| (18.0 * spread * (sites / n).sqrt()).min(18.0 * steps.sqrt()).min(sites) + 1.0;
    (steps + DISTANCE * times.len() as f64) * (band(start.into()) * band(n - f64::from(start)) + 32.0)
}

pub(crate) fn check_work(work: f64) -> Result<()> {
    require!(
        work <= MAX_WORK,
        "the exact answer needs about {work:.0e} updates, and the limit is {MAX_WORK:e}; \
         lower `n` or `steps`, or estimate it with `run()`"
    );
    Ok(())
}
