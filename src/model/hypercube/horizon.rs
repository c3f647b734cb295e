//! How long to run. These times only place the observations; no estimate uses them.

use super::relaxation::least_eigenvalue;
use super::{LevelLaw, Model};
use std::ops::RangeInclusive;

/// The most steps of one chain. Shaders count steps in 32 bits.
pub const MAX_STEPS: u32 = 4_000_000_000;

pub const CAP_MULTIPLE: f64 = 100.0;
pub const LEAST_CAP: u32 = 1 << 20;

/// The most single moves that the program chooses by itself for n sites: 100 n ln n, or 2²⁰ if that is more.
pub fn step_cap(n: u32) -> u32 {
    let n = f64::from(n);
    ((CAP_MULTIPLE * n * libm::log(n)) as u32).clamp(LEAST_CAP, MAX_STEPS)
}

impl Model {
    /// A number of steps, at most [`step_cap`], that shows TV fall from `start` to about `eps`.
    pub(crate) fn horizon(&self, start: u32, eps: f64) -> u32 {
        let n = f64::from(self.n());
        let steps = if self.is_periodic() {
            n * (libm::log(n) / 4.0 + 2.0)
        } else {
            self.proved_steps(eps).map_or_else(|| self.level_time(start, eps), f64::from)
        };
        (steps.ceil() as u32).clamp(2, step_cap(self.n()))
    }

    /// A number of steps after which TV is proved to be at most `eps` from every start. There is one
    /// for constant θ, unless the kernel is `tnt` or it would exceed [`MAX_STEPS`].
    pub(crate) fn proved_steps(&self, eps: f64) -> Option<u32> {
        let theta = self.target().constant_theta().filter(|_| self.kernel().is_uniform())?;
        let n = f64::from(self.n());
        let [up, down] = [self.flip_chances(0)[0], self.flip_chances(self.n())[1]];
        // The chain's eigenvalues are 1 − j(up + down), and they bound 4 TV² by Σ C(n, j) θ^∓j λ_j^2t.
        // As λ_j ≤ e^−j·gap, one binomial sum bounds the positive ones and another the negative.
        let gap = up + down;
        let log_odds = libm::log(theta).abs();
        let lowest = (1.0 - n * gap).min(0.0).abs();
        let spectral = |t: f64| {
            let sum = |log_term: f64| n * libm::log1p(libm::exp(log_term));
            let positive = libm::expm1(sum(log_odds - 2.0 * t * gap));
            // Counted from the lowest eigenvalue, |λ_{n−i}| ≤ |λ_n| e^−i·gap.
            let negative =
                libm::exp(2.0 * t * libm::log(lowest) + n * log_odds + sum(-log_odds - 2.0 * t * gap));
            (positive + negative).sqrt() / 2.0
        };
        // The sites coupling settles a site at this rate, which is the better bound at extreme θ.
        let coupling = |t: f64| n * libm::exp(-t * self.settling_chance(0));
        let suffices = |t: u32| spectral(t.into()).min(coupling(t.into())) <= eps;
        suffices(MAX_STEPS).then(|| first_that(suffices))
    }

    /// The time for S to reach the bulk of π and relax in it, or for the sites to forget the start.
    fn level_time(&self, start: u32, eps: f64) -> f64 {
        let law = LevelLaw::new(self);
        let bulk = law.bulk(eps / 100.0);
        let arrival = self.passage_time(start, &bulk);
        let folds = 1.0 - libm::log(eps);
        let site_rate: f64 =
            law.iter().map(|(level, mass)| mass * self.flip_chances(level).iter().sum::<f64>()).sum();
        let forgetting = (libm::log(self.n().into()) / 2.0 + folds) / site_rate;
        let relaxation = least_eigenvalue(&self.links(bulk)).recip().ceil().min(MAX_STEPS.into());
        let time = arrival + folds * relaxation;
        if time.is_nan() { f64::INFINITY } else { time.max(forgetting) }
    }

    /// About how long S takes from a start to some levels.
    fn passage_time(&self, start: u32, levels: &RangeInclusive<u32>) -> f64 {
        let rates = |level| self.level_rates(level);
        if start <= *levels.start() {
            passage_time((0..*levels.start()).map(rates), start)
        } else {
            let descent = (levels.end() + 1..=self.n()).rev().map(rates).map(|[up, down]| [down, up]);
            passage_time(descent, self.n() - start)
        }
    }

    /// About how long S takes from a start to the median of π.
    pub(super) fn steps_to_median(&self, start: u32) -> f64 {
        let steps = self.passage_time(start, &LevelLaw::new(self).bulk(0.5));
        if steps.is_nan() { f64::INFINITY } else { steps }
    }
}

/// The least t from 1 to [`MAX_STEPS`] with a property that, once true, stays true.
fn first_that(holds: impl Fn(u32) -> bool) -> u32 {
    let mut fails = 0;
    let mut first = MAX_STEPS;
    while first - fails > 1 {
        let middle = fails.midpoint(first);
        *(if holds(middle) { &mut first } else { &mut fails }) = middle;
    }
    first
}

/// The mean plus two standard deviations of a birth-and-death chain's time to pass all the given
/// levels, starting past the first `skipped`. Each level has a forward and a backward chance.
fn passage_time(levels: impl Iterator<Item = [f64; 2]>, skipped: u32) -> f64 {
    let mut mean = 0.0;
    let mut square = 0.0;
    let mut total = 0.0;
    let mut variance = 0.0;
    for (index, [forward, backward]) in (0..).zip(levels) {
        let next_mean = (1.0 + backward * mean) / forward;
        square = (2.0 * next_mean - 1.0 + backward * (square + 2.0 * mean * next_mean)) / forward;
        mean = next_mean;
        if index >= skipped {
            total += mean;
            variance += (square - mean * mean).max(0.0);
        }
    }
    total + 2.0 * variance.sqrt()
}
