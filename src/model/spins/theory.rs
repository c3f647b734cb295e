//! What theory says of some spin systems. It is shown beside the estimates, and never enters them.

use super::{Coding, SpinLaw, Spins};
use crate::graph::Origin;
use crate::kernel::Kernel;

/// The critical β of the cubic lattice (Ferrenberg, Xu and Landau 2018).
const CRITICAL_IN_THREE_DIMENSIONS: f64 = 0.221_654_626;

/// β, for a ferromagnet with ±1 spins and no field. With two colours of sites, an antiferromagnet is the same
/// chain with one colour flipped.
fn plain_beta(spins: &Spins) -> Option<f64> {
    match spins.law() {
        SpinLaw::Ising { beta, field: 0.0, coding: Coding::PlusMinus }
            if spins.tables.reversed.is_some() && spins.tables.is_symmetric =>
        {
            Some(beta.abs())
        }
        _ => None,
    }
}

/// n times the spectral gap of Glauber's chain on a cycle.
pub fn scaled_gap(spins: &Spins) -> Option<f64> {
    let is_cycle = spins.interactions().as_torus().is_some_and(|torus| torus.sides.len() == 1);
    let gap = 1.0 - libm::tanh(2.0 * plain_beta(spins)?);
    (is_cycle && spins.kernel() == Kernel::Glauber && gap > 0.0).then_some(gap)
}

/// On a cycle, the mean of the spins' sum at the cutoff is √n, and its variance under π is n·e^2β.
pub fn shift_at_cutoff(spins: &Spins) -> Option<f64> {
    Some(libm::exp(-plain_beta(spins)?))
}

/// Whether the temperature is known to be the critical one, to three digits, or below that.
pub fn is_critical_or_colder(spins: &Spins) -> bool {
    let critical = match spins.interactions().origin() {
        Origin::Lattice(lattice) if lattice.sides.len() == 2 => libm::asinh(1.0) / 2.0,
        Origin::Lattice(lattice) if lattice.sides.len() == 3 => CRITICAL_IN_THREE_DIMENSIONS,
        &Origin::Regular { degree: degree @ 3.., .. } => libm::atanh(1.0 / f64::from(degree - 1)),
        _ => return false,
    };
    plain_beta(spins).is_some_and(|beta| beta >= 0.998 * critical)
}
