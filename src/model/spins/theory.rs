//! What theory says of some spin systems. It is shown beside the estimates, and never enters them.

use super::{Coding, SpinLaw, Spins};
use crate::graph::Origin;
use crate::kernel::Kernel;

/// The critical β of the cubic lattice (Ferrenberg, Xu and Landau 2018).
const CRITICAL_IN_THREE_DIMENSIONS: f64 = 0.221_654_626;

impl Spins {
    /// β, for a ferromagnet with ±1 spins and no uniform field.
    fn plain_beta(&self) -> Option<f64> {
        match self.law() {
            SpinLaw::Ising { beta: beta @ 0.0.., field: 0.0, coding: Coding::PlusMinus } => Some(beta),
            _ => None,
        }
    }

    /// n times the spectral gap of Glauber's chain on a cycle.
    fn scaled_gap(&self) -> Option<f64> {
        let is_cycle = matches!(self.interactions().origin(), Origin::Lattice { sides } if sides.len() == 1);
        let beta = self.plain_beta().filter(|_| is_cycle && self.kernel == Kernel::Glauber)?;
        Some(1.0 - libm::tanh(2.0 * beta)).filter(|&gap| gap > 0.0)
    }

    /// The constant c of a cutoff at c·n ln n. It is known on the cycle (Lubetzky and Sly, arXiv:0909.4320).
    pub(crate) fn cutoff_constant(&self) -> Option<f64> {
        Some(0.5 / self.scaled_gap()?)
    }

    /// The relaxation time, where a formula gives it.
    pub(crate) fn known_relaxation_time(&self) -> Option<f64> {
        Some(f64::from(self.sites()) / self.scaled_gap()?)
    }

    /// Whether the temperature is known to be the critical one, to three digits, or below that.
    pub(crate) fn is_critical_or_colder(&self) -> bool {
        let critical = match self.interactions().origin() {
            Origin::Lattice { sides } if sides.len() == 2 => libm::asinh(1.0) / 2.0,
            Origin::Lattice { sides } if sides.len() == 3 => CRITICAL_IN_THREE_DIMENSIONS,
            &Origin::Regular { degree: degree @ 3.., .. } => libm::atanh(1.0 / f64::from(degree - 1)),
            _ => return false,
        };
        self.plain_beta().is_some_and(|beta| beta >= 0.998 * critical)
    }
}
