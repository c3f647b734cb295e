//! Models whose energy is any polynomial in spins or bits: plaquettes, p-spin models and soft constraints.

mod compiled;
mod energy;
mod family;
mod fast;
mod products;
mod shader;
mod stored;
mod tables;

pub use stored::{NAME, load};

use super::SpinLaw;
use crate::chain::Simulator;
use crate::error::{Result, require};
use crate::graph::Polynomial;
use crate::kernel::Kernel;
use compiled::CompiledPolynomial;
use std::fmt;
use std::sync::Arc;
use tables::PolynomialTables;

/// A Markov chain whose states have the weight exp(β × a polynomial + H Σ s).
///
/// ```
/// use flipmix::graph::Polynomial;
/// use flipmix::model::{Kernel, PolynomialModel, SpinLaw};
///
/// let triples = (0..12).map(|site| (vec![site, (site + 1) % 12, (site + 2) % 12], 1.0));
/// let ring = PolynomialModel::new(Polynomial::new(12, triples)?, SpinLaw::ising(0.4), Kernel::Glauber)?;
/// assert_eq!(ring.to_string(), "Ising, β = 0.4, on 12 sites with 12 terms of order up to 3, glauber");
/// # Ok::<(), flipmix::Error>(())
/// ```
#[derive(Clone)]
pub struct PolynomialModel {
    tables: Arc<PolynomialTables>,
    kernel: Kernel,
}

impl PolynomialModel {
    /// Checks the parameters. The law must be [`SpinLaw::Ising`], which gives β, H and the values of a spin.
    pub fn new(polynomial: impl Into<Arc<Polynomial>>, law: SpinLaw, kernel: Kernel) -> Result<Self> {
        require!(
            Self::takes(kernel),
            "a `polynomial` takes the kernel glauber, lazy, metropolis or scan, and not {kernel}"
        );
        Ok(Self { tables: Arc::new(PolynomialTables::new(polynomial.into(), law)?), kernel })
    }

    fn takes(kernel: Kernel) -> bool {
        kernel.can_be_coupled() && !kernel.is_sweep()
    }

    /// Its sites and terms.
    pub fn polynomial(&self) -> &Polynomial {
        &self.tables.polynomial
    }

    /// Its β, H and the values of a spin.
    pub fn law(&self) -> SpinLaw {
        self.tables.law
    }

    /// The rule for one step.
    pub fn kernel(&self) -> Kernel {
        self.kernel
    }

    fn sites(&self) -> u32 {
        self.polynomial().sites() as u32
    }

    /// Its states hold their distance from the one whose first `start` sites are 1.
    fn simulator_from(&self, start: u32) -> Simulator {
        let compiled = Arc::new(CompiledPolynomial::new(Arc::clone(&self.tables), start));
        Simulator::new(Arc::clone(&compiled), self.kernel, compiled)
    }
}

impl fmt::Display for PolynomialModel {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}, on {}, {}", self.law(), self.polynomial(), self.kernel)
    }
}

impl fmt::Debug for PolynomialModel {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "PolynomialModel({self})")
    }
}

impl PartialEq for PolynomialModel {
    fn eq(&self, other: &Self) -> bool {
        self.law() == other.law() && self.kernel == other.kernel && self.polynomial() == other.polynomial()
    }
}
