//! Spin systems on any graph: the Ising model and the hard-core model.

mod compiled;
mod energy;
mod fast;
mod law;
mod probes;
mod shader;
mod tables;
mod theory;
mod trace;

pub use law::{Coding, SpinLaw};
pub(crate) use trace::PairTrace;

use crate::chain::{ChainSpec, Copies, Observable, Simulator, Starts};
use crate::error::{Result, require};
use crate::graph::Interactions;
use crate::kernel::Kernel;
use crate::state::{Bits, CountedBits, State};
use compiled::CompiledSpins;
use std::fmt;
use std::sync::Arc;
use tables::SpinTables;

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
}

impl Spins {
    /// Checks the parameters.
    pub fn new(interactions: impl Into<Arc<Interactions>>, law: SpinLaw, kernel: Kernel) -> Result<Self> {
        require!(
            kernel.can_be_coupled(),
            "the {kernel} kernel is for graph models; spin systems take glauber, lazy, metropolis or scan"
        );
        Ok(Self { tables: Arc::new(SpinTables::new(interactions.into(), law)?), kernel })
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

    /// The same law under a kernel that spin systems take.
    pub(crate) fn with_kernel(&self, kernel: Kernel) -> Self {
        Self { kernel, ..self.clone() }
    }

    pub(crate) fn sites(&self) -> u32 {
        self.interactions().sites() as u32
    }

    /// Whether every step flips a site, so that the chain never mixes.
    pub(crate) fn is_periodic(&self) -> bool {
        let SpinTables { biases, weights, .. } = &*self.tables;
        self.kernel.is_periodic_when_flat(self.sites().into())
            && biases.iter().chain(weights).all(|&entry| entry == 0)
    }

    /// Whether π stays the same when every site is flipped.
    pub(crate) fn is_symmetric(&self) -> bool {
        (0..self.sites() as usize).all(|site| self.tables.tilt(site) == 0)
    }

    /// Whether every site favours the value of each of its neighbours.
    pub(crate) fn is_ferromagnet(&self) -> bool {
        self.tables.weights.iter().all(|&weight| weight >= 0)
    }

    /// The number of ones, 0 or n, of the uniform state that the fields favour less. Of equal ones, n.
    pub(crate) fn slower_end(&self) -> u32 {
        let tilt: i128 = (0..self.sites() as usize).map(|site| i128::from(self.tables.tilt(site))).sum();
        if tilt > 0 { 0 } else { self.default_start() }
    }

    /// The number of ones in the default start: all, unless the hard-core rule forbids that.
    pub(crate) fn default_start(&self) -> u32 {
        if let SpinLaw::HardCore { .. } = self.law() { 0 } else { self.sites() }
    }

    /// The sites of a packed state.
    pub(crate) fn unpack(&self, copy: &[u32]) -> Bits {
        CountedBits::zeros(self.sites(), 0).unpack(copy).bits
    }

    pub(crate) fn simulator(&self) -> Simulator {
        self.simulator_from(0)
    }

    /// Its states hold their distance from the one whose first `start` sites are 1.
    fn simulator_from(&self, start: u32) -> Simulator {
        let compiled = Arc::new(CompiledSpins { tables: Arc::clone(&self.tables), start });
        Simulator::new(Arc::clone(&compiled), self.kernel, compiled)
    }

    /// Single chains whose first `start` sites are 1 at first, and whose (S, d) is observed.
    pub(crate) fn counted_from(&self, start: u32) -> ChainSpec {
        let state = CountedBits::zeros(self.sites(), start).with_ones(start.into());
        let observable = Observable::Counts { sites: self.sites(), start_ones: start };
        self.simulator_from(start).spec(Copies::Single, Starts::Listed([state.pack()].into()), observable)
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
