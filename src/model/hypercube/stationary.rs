//! The stationary law π, seen through the number of ones and through the ones kept from a start.

use super::Model;
use crate::rng;
use crate::state::{Bits, State};
use std::ops::RangeInclusive;

pub const TWO_TO_64: f64 = 18_446_744_073_709_551_616.0;

/// Levels lighter than e^−80 of the heaviest are left out.
const NEGLIGIBLE: f64 = -80.0;

/// The law of S under π.
#[derive(Clone, Debug)]
pub struct LevelLaw {
    first: u32,
    masses: Vec<f64>,
}

impl LevelLaw {
    /// Builds the law from the ratios of neighbouring levels, which stays accurate at any n.
    pub fn new(model: &Model) -> Self {
        let n = model.n();
        let log_masses = |levels: RangeInclusive<u32>| {
            levels.scan(0.0, move |log_mass, level| {
                let here = *log_mass;
                if level < n {
                    *log_mass +=
                        model.log_ratio(level) + libm::log(f64::from(n - level) / f64::from(level + 1));
                }
                Some((level, here))
            })
        };
        let candidates = match model.target().constant_theta() {
            Some(theta) => {
                // Hoeffding's bound puts the negligible levels of a binomial within 7√n of its mean.
                let mean = f64::from(n) / (1.0 + theta.recip());
                let reach = 7.0 * f64::from(n).sqrt() + 2.0;
                (mean - reach) as u32..=n.min((mean + reach) as u32)
            }
            None => 0..=n,
        };
        let logs: Vec<_> = log_masses(candidates).collect();
        let peak = logs.iter().map(|&(_, log)| log).fold(f64::MIN, f64::max);
        let matters = |&(_, log): &(u32, f64)| log - peak > NEGLIGIBLE;
        let kept =
            &logs[logs.iter().position(matters).unwrap_or(0)..=logs.iter().rposition(matters).unwrap_or(0)];
        let total: f64 = kept.iter().map(|&(_, log)| libm::exp(log - peak)).sum();
        Self {
            first: kept[0].0,
            masses: kept.iter().map(|&(_, log)| libm::exp(log - peak) / total).collect(),
        }
    }

    /// For a chain that keeps this many ones.
    pub fn certain(ones: u32) -> Self {
        Self { first: ones, masses: vec![1.0] }
    }

    /// π(S = ones).
    #[inline]
    pub fn mass(&self, ones: u32) -> f64 {
        self.masses.get(ones.wrapping_sub(self.first) as usize).copied().unwrap_or(0.0)
    }

    /// The levels that hold mass, with their masses.
    pub fn iter(&self) -> impl Iterator<Item = (u32, f64)> {
        (self.first..).zip(self.masses.iter().copied())
    }

    /// Draws a state of `n` sites from π: first its level, then that many sites by selection sampling.
    pub fn draw(&self, n: u32, uniforms: &mut impl Iterator<Item = u64>) -> Bits {
        let mut mass_left = uniforms.next().unwrap_or(0) as f64 / TWO_TO_64;
        let mut wanted = 0;
        for (level, mass) in self.iter() {
            wanted = level;
            mass_left -= mass;
            if mass_left < 0.0 {
                break;
            }
        }
        let mut state = Bits::zeros(n);
        for (site, uniform) in (0..n).zip(uniforms) {
            if rng::split(uniform, n - site).0 < wanted {
                state.flip(site as usize);
                wanted -= 1;
            }
        }
        state
    }

    /// The mean of S.
    pub fn mean(&self) -> f64 {
        self.iter().map(|(ones, mass)| f64::from(ones) * mass).sum()
    }

    /// The variance of S.
    pub fn variance(&self) -> f64 {
        let mean = self.mean();
        self.iter().map(|(ones, mass)| (f64::from(ones) - mean).powi(2) * mass).sum()
    }

    /// The narrowest range of levels that leaves less than `tail` on each side.
    pub fn bulk(&self, tail: f64) -> RangeInclusive<u32> {
        fn skipped<'a>(masses: impl Iterator<Item = &'a f64>, tail: f64) -> u32 {
            let sums = masses.scan(0.0, |sum, mass| {
                *sum += mass;
                Some(*sum)
            });
            sums.take_while(|&sum| sum < tail).count() as u32
        }
        let last = self.first + self.masses.len() as u32 - 1;
        self.first + skipped(self.masses.iter(), tail)..=last - skipped(self.masses.iter().rev(), tail)
    }
}

/// The law under π of S and of a, the ones among the sites that are ones in the start.
/// Given S, a is hypergeometric.
#[derive(Clone, Debug)]
pub struct JointLaw {
    /// The law of S.
    pub levels: LevelLaw,
    n: u32,
    start: u32,
    /// Empty where S fixes a.
    log_factorials: Vec<f64>,
}

impl JointLaw {
    /// The law for a start with `start` ones.
    pub fn new(model: &Model, start: u32) -> Self {
        Self::of_levels(LevelLaw::new(model), model.n(), start)
    }

    /// The same for any law on `n` sites that goes by S alone.
    pub fn of_levels(levels: LevelLaw, n: u32, start: u32) -> Self {
        let needed = if start == 0 || start == n { 0 } else { n + 1 };
        let log_factorials = (0..needed).map(|k| libm::lgamma(f64::from(k) + 1.0)).collect();
        Self { levels, n, start, log_factorials }
    }

    /// The number of sites.
    pub fn n(&self) -> u32 {
        self.n
    }

    /// The number of ones in the start.
    pub fn start(&self) -> u32 {
        self.start
    }

    /// π(S = ones, a = kept), for a pair that some state has.
    #[inline]
    pub fn mass(&self, ones: u32, kept: u32) -> f64 {
        let level = self.levels.mass(ones);
        if self.log_factorials.is_empty() || level == 0.0 {
            return level;
        }
        let factorial = |k: u32| self.log_factorials[k as usize];
        let choose = |n: u32, k: u32| factorial(n) - factorial(k) - factorial(n - k);
        let ways = choose(self.start, kept) + choose(self.n - self.start, ones - kept);
        level * libm::exp(ways - choose(self.n, ones))
    }

    /// The values that a can take at a level.
    pub fn kept_range(&self, ones: u32) -> RangeInclusive<u32> {
        ones.saturating_sub(self.n - self.start)..=ones.min(self.start)
    }

    /// The mean of a at a level, rounded.
    #[inline]
    pub fn typical_kept(&self, ones: u32) -> u32 {
        let n = u64::from(self.n);
        ((u64::from(ones) * u64::from(self.start) + n / 2) / n) as u32
    }

    /// The standard deviation of a about its mean at each level.
    pub fn kept_sd(&self) -> f64 {
        let n = f64::from(self.n);
        let share = f64::from(self.start) / f64::from(self.n);
        let spread = |ones: f64| share * (1.0 - share) * ones * (n - ones) / (n - 1.0).max(1.0);
        self.levels.iter().map(|(ones, mass)| spread(ones.into()) * mass).sum::<f64>().sqrt()
    }
}
