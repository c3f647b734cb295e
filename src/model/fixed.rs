//! Acceptance thresholds from log ratios, in integers alone. `shaders/fixed.wgsl` is the twin.
//!
//! A fixed-point value is a base-2 logarithm times 2³², so its high word is a shift and its low
//! word indexes a table.

use std::f64::consts::LOG2_E;

const ONE: f64 = 4_294_967_296.0;
/// The greatest magnitude of a log ratio, in nats. Sums below it cannot overflow, and doubles
/// still give them to 10⁻⁶.
pub const MAX_LOG_RATIO: f64 = 1e8;

/// Converts a natural logarithm.
pub fn from_nats(nats: f64) -> i64 {
    (nats * LOG2_E * ONE).round() as i64
}

/// The inverse of [`from_nats`].
pub fn to_nats(fixed: i64) -> f64 {
    fixed as f64 / (LOG2_E * ONE)
}

/// Whether a uniform lies above every kernel's threshold for a log ratio, judged by powers of two alone.
#[inline(always)]
pub fn surely_rejects(log_ratio: i64, uniform: u64) -> bool {
    i64::from(uniform.leading_zeros()) < (-log_ratio >> 32).min(63)
}

/// Two functions, tabulated for linear interpolation: each entry is a value and the drop to the next.
#[derive(Clone, Debug)]
pub struct AcceptanceTables {
    /// 2^−x for x from 0 to 1, in units of 2⁻³².
    pub power: [[u32; 2]; 1024],
    /// log₂(1 + 2^−x) for x from 0 to 32, in units of 2⁻³¹.
    pub softplus: [[u32; 2]; 2048],
}

impl AcceptanceTables {
    pub fn new() -> Self {
        fn tabulate<const N: usize>(function: impl Fn(f64) -> f64) -> [[u32; 2]; N] {
            let at = |index: usize| function(index as f64 / N as f64) as u32;
            std::array::from_fn(|index| [at(index), at(index) - at(index + 1)])
        }
        Self {
            power: tabulate(|x| libm::exp2(-x) * ONE),
            softplus: tabulate(|x| libm::log1p(libm::exp2(-32.0 * x)) * LOG2_E * ONE / 2.0),
        }
    }

    /// The threshold for the chance min(1, r).
    #[inline(always)]
    pub fn metropolis(&self, log_ratio: i64) -> u64 {
        self.chance(log_ratio.min(0).unsigned_abs())
    }

    /// The threshold for the chance r/(1+r). The smaller of that and its complement is the one
    /// computed, so that both are accurate and they add up to one.
    #[inline(always)]
    pub fn glauber(&self, log_ratio: i64) -> u64 {
        let size = log_ratio.unsigned_abs();
        let position = size.min((32 << 32) - 1);
        let softplus = interpolate(self.softplus[(position >> 26) as usize], (position << 6) as u32);
        self.chance(size + 2 * u64::from(softplus)) ^ if log_ratio > 0 { u64::MAX } else { 0 }
    }

    /// The threshold for the chance 2^−cost.
    #[inline(always)]
    fn chance(&self, cost: u64) -> u64 {
        let fraction = cost as u32;
        let mantissa = interpolate(self.power[fraction as usize >> 22], fraction << 10);
        (u64::from(mantissa) << 32 | 0xffff_ffff) >> (cost >> 32).min(63)
    }
}

#[inline(always)]
fn interpolate([value, drop]: [u32; 2], fraction: u32) -> u32 {
    value - ((u64::from(drop) * u64::from(fraction)) >> 32) as u32
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn log_chances_are_within_a_hundred_thousandth() {
        let curves = AcceptanceTables::new();
        let log_chance = |threshold: u64| ((threshold as f64 + 1.0) / ONE / ONE).ln();
        for nats in (-300_000..300_000).map(|step| f64::from(step) * 1.000_37e-4) {
            let fixed = from_nats(nats);
            assert!((log_chance(curves.metropolis(fixed)) - nats.min(0.0)).abs() < 1e-5, "{nats}");
            assert!((log_chance(curves.glauber(fixed)) + (-nats).exp().ln_1p()).abs() < 1e-5, "{nats}");
        }
        assert_eq!(curves.metropolis(0), u64::MAX);
        assert_eq!(curves.metropolis(from_nats(-MAX_LOG_RATIO)), 1);
    }
}
