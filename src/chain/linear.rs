//! Statistics that are linear in the sites, for any kind of state. `shaders/engine/statistics.wgsl` is the twin.
//!
//! The distance from a fixed state is linear, and every state can count it quickly. So any linear statistic is held
//! as a sum of such distances with whole coefficients, and has the same value on every device.

use crate::bits::times_power_of_two;
use crate::state::{Bits, State};
use std::any::Any;
use std::fmt::Debug;

/// (constant + Σ coefficient × distance from an anchor) × 2^exponent.
#[derive(Debug)]
pub struct Linear {
    pub constant: i64,
    pub terms: Vec<(i64, Box<dyn Anchor>)>,
    pub exponent: i32,
}

/// A state of any kind.
pub trait Anchor: Any + Debug + Send + Sync {
    fn packed(&self) -> Vec<u32>;
}

impl<S: State> Anchor for S {
    fn packed(&self) -> Vec<u32> {
        self.pack()
    }
}

impl Linear {
    pub fn distance_from(state: impl State) -> Self {
        Self { constant: 0, terms: vec![(1, Box::new(state))], exponent: 0 }
    }

    /// Σ weight × value, where a site has one of two `values`. The weights are rounded to multiples of a power of
    /// two, of which the greatest sum has fewer than 2⁵³. So a double holds every sum exactly.
    pub fn weighted(empty: &impl State, weights: &[f64], values: [i8; 2]) -> Self {
        let (_, size) = libm::frexp(weights.iter().map(|weight| weight.abs()).sum());
        let exponent = size - 52;
        let whole: Vec<_> =
            weights.iter().map(|&weight| libm::scalbn(weight, -exponent).round() as i64).collect();
        let [at_zero, at_one] = values.map(i64::from);
        let least = whole.iter().copied().min().unwrap_or(0);
        let above_least = |site: usize| whole[site] - least;
        let digits = (0..whole.len()).fold(0, |digits, site| digits | above_least(site));

        // Every site has the least weight, and those in a set have one more binary digit.
        let sites = whole.len() as u32;
        let with_digit =
            |digit: usize| (1_i64 << digit, Bits::from_fn(sites, |site| above_least(site) >> digit & 1 == 1));
        let sets = crate::bits::ones(digits as u64).map(with_digit);
        // A state's ones in a set P number (S + |P| − d)/2, where d is its distance from P and S that from no site.
        // The sums may wrap on their way, as the last one fits.
        let rise = at_one - at_zero;
        let mut constant = 2 * at_zero * whole.iter().sum::<i64>();
        let mut of_ones = 2 * rise * least;
        let mut terms: Vec<(i64, Box<dyn Anchor>)> = Vec::new();
        for (weight, set) in sets {
            constant = constant.wrapping_add((rise * weight).wrapping_mul(set.ones() as i64));
            of_ones += rise * weight;
            terms.push((-rise * weight, Box::new(set.as_state(empty.clone()))));
        }
        terms.push((of_ones, Box::new(empty.clone())));
        Self { constant, terms, exponent: exponent - 1 }
    }

    /// The state must be of the kind that it was made for.
    #[inline(always)]
    pub fn of<S: State>(&self, state: &S) -> f64 {
        let mut sum = self.constant;
        for (coefficient, anchor) in &self.terms {
            let anchor =
                (&**anchor as &dyn Any).downcast_ref().expect("an anchor is a state of the same model");
            sum = sum.wrapping_add(coefficient.wrapping_mul(state.distance(anchor) as i64));
        }
        times_power_of_two(sum as f64, self.exponent)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(crate::testing::seeded_cases(256))]
        #[test]
        fn a_weighted_sum_is_exact_for_whole_weights_and_rounded_for_others(
            sites in prop::collection::vec((-1000..1000_i32, any::<bool>()), 1..200),
            scale in prop::sample::select(vec![1.0, 0.0, 0.1, 3e-90, 7e40]),
            at_zero in -1..=0_i8,
        ) {
            let weights: Vec<_> = sites.iter().map(|site| f64::from(site.0) * scale).collect();
            let state = Bits::from_fn(sites.len() as u32, |site| sites[site].1);
            let whole: i32 = sites.iter().map(|&(weight, is_one)| weight * if is_one { 1 } else { at_zero.into() }).sum();
            let value = Linear::weighted(&state.with_ones(0), &weights, [at_zero, 1]).of(&state);
            let rounding = if scale == 1.0 { 0.0 } else { 1e-8 * scale };
            prop_assert!((value - f64::from(whole) * scale).abs() <= rounding, "{value} for {whole}");
        }
    }
}
