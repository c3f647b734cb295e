//! Spin systems on any graph: the Ising model and the hard-core model.

mod bands;
mod bit_lattice;
mod compiled;
mod energy;
mod family;
mod fast;
mod law;
mod probes;
mod shader;
mod stored;
mod tables;
mod theory;

pub use law::{Coding, SpinLaw};
pub(super) use shader::by_weights as log_odds_shader;
pub use stored::{NAME, load};
pub(super) use tables::SpinTables;

use crate::chain::Simulator;
use crate::error::{Result, invalid, require};
use crate::graph::{Interactions, Lattice};
use crate::kernel::Kernel;
use compiled::{CompiledSpins, KernelTables};
use std::fmt;
use std::sync::Arc;

/// A Markov chain on the states of a spin system. A site that is 1 has spin +1, or is occupied.
///
/// ```
/// use flipmix::graph::Interactions;
/// use flipmix::model::{Kernel, SpinLaw, Spins};
///
/// let torus = Spins::new(Interactions::lattice(&[32, 32])?, SpinLaw::ising(0.3), Kernel::Glauber)?;
/// assert_eq!(torus.to_string(), "Ising, β = 0.3, on the 32×32 torus, glauber");
/// # Ok::<(), flipmix::Error>(())
/// ```
#[derive(Clone)]
pub struct Spins {
    tables: Arc<SpinTables>,
    kernel: Kernel,
    of_kernel: Arc<KernelTables>,
}

impl Spins {
    /// Checks the parameters.
    pub fn new(interactions: impl Into<Arc<Interactions>>, law: SpinLaw, kernel: Kernel) -> Result<Self> {
        kernel.check_flips()?;
        require!(
            kernel.can_be_coupled(),
            "the {kernel} kernel is for graph models; spin systems take glauber, lazy, metropolis, scan or checkerboard"
        );
        Self::of_tables(Arc::new(SpinTables::new(interactions.into(), law)?), kernel)
    }

    fn of_tables(tables: Arc<SpinTables>, kernel: Kernel) -> Result<Self> {
        if kernel.is_sweep() {
            if let Some(side) = tables.interactions.as_lattice().and_then(Lattice::odd_cycle) {
                return Err(invalid!(
                    "the {kernel} kernel needs even sides, since a periodic side of {side} joins two sites of one colour; change the `lattice`, or use `boundary = free` or `kernel = scan`"
                ));
            }
            require!(
                tables.checkerboard().is_some(),
                "the {kernel} kernel needs sites of two colours, and this graph has a cycle of odd length; use `kernel = scan`"
            );
        }
        Ok(Self { tables, kernel, of_kernel: Arc::default() })
    }

    /// The sites and their couplings.
    pub fn interactions(&self) -> &Interactions {
        &self.tables.interactions
    }

    /// The stationary law.
    pub fn law(&self) -> SpinLaw {
        self.tables.law
    }

    /// The rule for one step.
    pub fn kernel(&self) -> Kernel {
        self.kernel
    }

    pub(crate) fn sites(&self) -> u32 {
        self.interactions().sites() as u32
    }

    pub(crate) fn simulator(&self) -> Simulator {
        self.simulator_from(0)
    }

    /// Its states hold their distance from the one whose first `start` sites are 1.
    fn simulator_from(&self, start: u32) -> Simulator {
        let compiled = Arc::new(CompiledSpins {
            tables: Arc::clone(&self.tables),
            start,
            is_sweep: self.kernel.is_sweep(),
            of_kernel: Arc::clone(&self.of_kernel),
        });
        Simulator::new(Arc::clone(&compiled), self.kernel, compiled)
    }
}

impl fmt::Display for Spins {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}, on {}, {}", self.law(), self.interactions(), self.kernel)
    }
}

impl fmt::Debug for Spins {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Spins({self})")
    }
}

impl PartialEq for Spins {
    fn eq(&self, other: &Self) -> bool {
        self.law() == other.law()
            && self.kernel == other.kernel
            && self.interactions() == other.interactions()
    }
}
