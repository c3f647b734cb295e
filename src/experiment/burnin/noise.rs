//! How many chains it takes to tell a distance of ε from none.

use super::columns::Columns;
use super::round::Round;
use super::{Basis, Burnin};
use crate::estimate::BINNINGS;

/// The lagged estimate is the sum of two terms, and the second is inflated by up to a tenth.
const LAGGED_TERMS: f64 = 2.2;

/// The fewest chains with which a round can show a distance of ε.
pub fn chains_needed(burnin: &Burnin, round: &Round) -> u64 {
    if round.basis == Basis::Monotone { pairs_needed(burnin, round) } else { chains_for_statistics(burnin) }
}

/// The same for its pairs, if it has any.
pub fn pairs_needed(burnin: &Burnin, round: &Round) -> u64 {
    let terms = if round.basis == Basis::Lagged { LAGGED_TERMS } else { 1.0 };
    // With no pair unmet, each term is still about ln(1/α)/N.
    (-terms * libm::log(pair_alpha(round.alpha(), burnin, round)) / burnin.eps).ceil() as u64
}

/// The fewest chains for which noise alone seldom puts a start's statistics ε away from the end.
pub fn chains_for_statistics(burnin: &Burnin) -> u64 {
    // The greatest of m differences is about √(2 ln m) standard errors.
    let comparisons = (burnin.starts.len() * BINNINGS * Columns::new(burnin).len()) as f64;
    let variance = standard_error(1, burnin.starts.len() as u32).powi(2);
    (variance * 2.0 * libm::log(comparisons) / burnin.eps.powi(2)).ceil() as u64
}

/// The greatest that the difference between the shares of two samples can have.
pub fn standard_error(chains: u32, other_chains: u32) -> f64 {
    0.5 * (f64::from(chains).recip() + f64::from(other_chains).recip()).sqrt()
}

/// The pairs get half of a stage's chance of error, shared among their kinds and times.
pub fn pair_alpha(of_stage: f64, burnin: &Burnin, round: &Round) -> f64 {
    of_stage / 2.0 / (round.pair_kinds(burnin) * round.times.len()) as f64
}
