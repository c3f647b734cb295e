//! Acceptance rules: from a log ratio to a threshold for a 64-bit uniform, in integers alone.
//! `shaders/kernel/acceptance.wgsl` is the twin.
//!
//! The high word of a fixed-point logarithm is a shift, and its low word indexes a table.

use crate::fixed::ONE;
use crate::rng;
use crate::wgsl::{ShaderSource, fragment};
use std::f64::consts::LOG2_E;
use std::sync::LazyLock;

/// The most Kullback–Leibler divergence of a move with the tables from an exact one. A test checks it.
const DIVERGENCE_PER_MOVE: f64 = 8e-12;
/// Where r is 1, rounding a few weights can make a Metropolis move fail with this chance. An exact move
/// never fails, so no divergence covers that.
const ERROR_AT_A_TIE: f64 = 5e-10;

/// The chance that a move is accepted, where r is the ratio of the two states' weights.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Acceptance {
    /// min(1, r).
    Metropolis,
    /// r/(1+r).
    HeatBath,
}

impl Acceptance {
    /// The chance in double precision, given ln r.
    pub fn chance(self, log_ratio: f64) -> f64 {
        match self {
            Self::Metropolis => libm::exp(log_ratio.min(0.0)),
            Self::HeatBath => 1.0 / (1.0 + libm::exp(-log_ratio)),
        }
    }

    /// The greatest uniform that accepts a move, given the fixed-point logarithm of r.
    pub fn threshold(self, log_ratio: i64) -> u64 {
        AcceptanceTables::get().threshold(self, log_ratio)
    }

    /// A bound on how far the law after these moves lies from that of exact arithmetic.
    pub fn rounding_error(self, moves: f64) -> f64 {
        // The divergences of the moves add up, and Pinsker's inequality turns their sum into a distance.
        let from_tables = (moves * DIVERGENCE_PER_MOVE / 2.0).sqrt();
        from_tables + if self == Self::Metropolis { moves * ERROR_AT_A_TIE } else { 0.0 }
    }

    /// Adds the fragment that defines `threshold_for`.
    pub fn shader(self, source: &mut ShaderSource) {
        let tables = AcceptanceTables::get();
        let join = |&[value, drop]: &[u32; 2]| rng::join(drop, value);
        source.include(fragment!("kernel/acceptance"));
        source.flag("HEAT_BATH", self == Self::HeatBath);
        source.table("POWER", tables.power.iter().map(join));
        source.table("SOFTPLUS", tables.softplus.iter().map(join));
    }
}

/// Whether a uniform lies above every rule's threshold for a log ratio, judged by powers of two alone.
#[inline(always)]
pub fn surely_rejects(log_ratio: i64, uniform: u64) -> bool {
    i64::from(uniform.leading_zeros()) < (-log_ratio >> 32).min(63)
}

/// What can be said of a move without the tables.
#[derive(Clone, Copy, Debug)]
pub struct Screening {
    pub may_accept: bool,
    pub must_accept: bool,
}

impl Screening {
    /// Under Metropolis's rule. It has no branch and no load, so it vectorises.
    #[inline(always)]
    pub fn of_metropolis(log_ratio: i64, uniform: u64) -> Self {
        /// The tables err by less than this.
        const MARGIN: i64 = 1 << 20;
        /// A double's exponent plus its fraction lies at most 0.087 below its base-2 logarithm.
        const SHORTFALL: i64 = (0.087 * ONE) as i64;
        let fraction = f64::from_bits(1f64.to_bits() | uniform >> 12) - 1.0;
        let log_uniform = (fraction.to_bits() >> 20) as i64 - (1023 << 32);
        // This is negative for a uniform below 2³², whose logarithm is too rough to decide anything.
        let size_above_tiny = (uniform >> 32) as i64 - 1;
        // Only the signs matter, and combining those takes fewer vector instructions than comparing.
        Self {
            may_accept: (log_ratio + MARGIN - log_uniform) & !size_above_tiny >= 0,
            must_accept: (log_ratio - MARGIN - SHORTFALL - log_uniform) | size_above_tiny >= 0,
        }
    }
}

/// Two functions, tabulated for linear interpolation: each entry is a value and the drop to the next.
pub struct AcceptanceTables {
    /// 2^−x for x from 0 to 1, in units of 2⁻³².
    power: [[u32; 2]; 1024],
    /// log₂(1 + 2^−x) for x from 0 to 32, in units of 2⁻³¹.
    softplus: [[u32; 2]; 2048],
}

impl AcceptanceTables {
    pub fn get() -> &'static Self {
        static TABLES: LazyLock<AcceptanceTables> = LazyLock::new(|| AcceptanceTables {
            power: tabulate(|x| libm::exp2(-x) * ONE),
            softplus: tabulate(|x| libm::log1p(libm::exp2(-32.0 * x)) * LOG2_E * ONE / 2.0),
        });
        &TABLES
    }

    /// The greatest uniform that accepts a move.
    #[inline(always)]
    pub fn threshold(&self, rule: Acceptance, log_ratio: i64) -> u64 {
        match rule {
            Acceptance::Metropolis => self.power_of_half(log_ratio.min(0).unsigned_abs()),
            Acceptance::HeatBath => self.heat_bath(log_ratio),
        }
    }

    /// Computes the smaller of r/(1+r) and its complement, so that both are accurate and they add up to one.
    #[inline(always)]
    fn heat_bath(&self, log_ratio: i64) -> u64 {
        let size = log_ratio.unsigned_abs();
        let position = size.min((32 << 32) - 1);
        let softplus = interpolate(self.softplus[(position >> 26) as usize], (position << 6) as u32);
        self.power_of_half(size + 2 * u64::from(softplus)) ^ if log_ratio > 0 { u64::MAX } else { 0 }
    }

    /// The threshold for the chance 2^−exponent.
    #[inline(always)]
    fn power_of_half(&self, exponent: u64) -> u64 {
        let fraction = exponent as u32;
        let mantissa = interpolate(self.power[fraction as usize >> 22], fraction << 10);
        (u64::from(mantissa) << 32 | 0xffff_ffff) >> (exponent >> 32).min(63)
    }
}

fn tabulate<const N: usize>(function: impl Fn(f64) -> f64) -> [[u32; 2]; N] {
    let at = |index: usize| function(index as f64 / N as f64) as u32;
    std::array::from_fn(|index| [at(index), at(index) - at(index + 1)])
}

#[inline(always)]
fn interpolate([value, drop]: [u32; 2], fraction: u32) -> u32 {
    value - ((u64::from(drop) * u64::from(fraction)) >> 32) as u32
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixed::Fixed;

    fn threshold(rule: Acceptance, nats: f64) -> u64 {
        rule.threshold(Fixed::from_nats(nats).0)
    }

    #[test]
    fn no_move_diverges_more_than_is_claimed() {
        let divergence = |rule: Acceptance, nats: f64| {
            let exact = rule.chance(nats);
            let error = (threshold(rule, nats) as f64 + 1.0) / ONE / ONE - exact;
            error * error / (2.0 * exact * (1.0 - exact))
        };
        let ratios = || (1..2_000_000).map(|step| -f64::from(step) * 1.000_37e-5);
        for rule in [Acceptance::Metropolis, Acceptance::HeatBath] {
            let most = ratios().map(|nats| divergence(rule, nats)).fold(0.0, f64::max);
            assert!((DIVERGENCE_PER_MOVE / 4.0..DIVERGENCE_PER_MOVE).contains(&most), "{rule:?}: {most:e}");
        }
    }

    #[test]
    fn a_screening_never_contradicts_the_tables_and_is_seldom_in_doubt() {
        for nats in (-600_000..10_000).map(|step| f64::from(step) * 1.000_37e-4).chain([f64::NEG_INFINITY]) {
            let screening = |uniform| Screening::of_metropolis(Fixed::from_nats(nats).0, uniform);
            let last_accepted = threshold(Acceptance::Metropolis, nats);
            assert!(screening(0).may_accept && screening(last_accepted).may_accept, "{nats}");
            assert!(last_accepted.checked_add(1).is_none_or(|first| !screening(first).must_accept), "{nats}");
            if (-20.0..-0.1).contains(&nats) {
                let margin = last_accepted / 14;
                assert!(
                    screening(last_accepted - margin).must_accept
                        && !screening(last_accepted + margin).may_accept,
                    "{nats}"
                );
            }
        }
    }

    #[test]
    fn log_chances_are_within_a_hundred_thousandth() {
        for nats in (-300_000..300_000).map(|step| f64::from(step) * 1.000_37e-4) {
            for rule in [Acceptance::Metropolis, Acceptance::HeatBath] {
                let chance = (threshold(rule, nats) as f64 + 1.0) / ONE / ONE;
                assert!((chance / rule.chance(nats)).ln().abs() < 1e-5, "{rule:?} at {nats}");
                let last_accepted = threshold(rule, nats);
                assert!(!surely_rejects(Fixed::from_nats(nats).0, last_accepted), "{rule:?} at {nats}");
            }
        }
        assert_eq!(threshold(Acceptance::Metropolis, 0.0), u64::MAX);
        assert_eq!(threshold(Acceptance::Metropolis, f64::NEG_INFINITY), 1);
    }
}
