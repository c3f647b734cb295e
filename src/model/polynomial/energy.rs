//! The energy of a state, which is minus its polynomial.
//!
//! It is summed in whole numbers, so states whose terms only come in another order get the same double.

use crate::bits::times_power_of_two;
use crate::error::{Result, require};
use crate::graph::Polynomial;
use crate::state::{Bits, State};

pub struct Energy {
    /// For each term, as a multiple of 2 to the `exponent`. Their sizes add up to about 2⁶¹.
    coefficients: Vec<i64>,
    exponent: i32,
    is_signed: bool,
}

impl Energy {
    pub fn new(polynomial: &Polynomial, is_signed: bool) -> Result<Self> {
        let size: f64 = polynomial.terms().map(|(_, coefficient)| coefficient.abs()).sum();
        require!(size.is_finite(), "the coefficients of the polynomial would overflow its energy");
        let exponent = libm::frexp(size).1 - 61;
        let whole = |(_, coefficient)| libm::scalbn(coefficient, -exponent).round() as i64;
        Ok(Self { coefficients: polynomial.terms().map(whole).collect(), exponent, is_signed })
    }

    pub fn of(&self, polynomial: &Polynomial, state: &Bits) -> f64 {
        let of_term = |((factors, _), coefficient): ((&[u32], f64), &i64)| {
            let zeros: i64 = factors.iter().map(|&site| i64::from(!state.get(site as usize))).sum();
            coefficient * if self.is_signed { 1 - 2 * (zeros & 1) } else { i64::from(zeros == 0) }
        };
        let sum: i64 = polynomial.terms().zip(&self.coefficients).map(of_term).sum();
        times_power_of_two(-sum as f64, self.exponent)
    }
}
