//! What is simulated: a law on states, and the kernel that moves between them.
//!
//! [`Model`] is a chain on the hypercube, [`Spins`] one on a spin system, [`PolynomialModel`] one whose spins interact in
//! larger groups, and [`Ergm`] one on graphs. [`Constrained`] flips a site only if a neighbour allows it,
//! and an [`Exchange`] keeps the number of ones. Any other law implements [`FlipModel`].
//! Each becomes a [`MarkovChain`], which every experiment takes.
//! A [`Chain`] takes its steps one at a time.

mod annealing;
mod constrained;
pub(crate) mod ergm;
mod exchange;
mod family;
mod growth;
pub(crate) mod hypercube;
mod markov_chain;
mod polynomial;
mod rows;
mod single_chain;
mod site_bytes;
pub(crate) mod spins;
mod starts;
mod stored_interactions;

pub use crate::chain::Start;
pub use crate::fixed::Fixed;
pub use crate::flip_model::FlipModel;
pub use crate::kernel::{Kernel, Step};
pub use crate::state::{Bits, State};
pub use constrained::{Constrained, Facilitation};
pub(crate) use ergm::sparse::{OUTGROWN, SparseChain};
pub use ergm::{Conserved, Ergm, Formula, Restrictions, Statistics};
pub use exchange::Exchange;
pub use family::SweepParameter;
pub(crate) use family::{Draw, Family, OfStatistics};
pub(crate) use growth::{Growth, GrowthNames};
pub(crate) use hypercube::{JointLaw, LevelLaw, MAX_BITS, MAX_STEPS, step_cap};
pub use hypercube::{Model, Target};
pub use markov_chain::MarkovChain;
pub use polynomial::PolynomialModel;
pub use single_chain::{Chain, ChainSettings};
pub use spins::{Coding, SpinLaw, Spins};

/// Checks a family's stored form, and makes its chain again.
type Load = fn(serde_json::Value) -> crate::Result<MarkovChain>;

/// The families whose results can be stored, by name.
pub(crate) const STORED_FAMILIES: [(&str, Load); 6] = [
    (hypercube::NAME, hypercube::load),
    (spins::NAME, spins::load),
    (ergm::NAME, ergm::load),
    (polynomial::NAME, polynomial::load),
    (constrained::NAME, constrained::load),
    (exchange::NAME, exchange::load),
];

/// The usual starts, as a graph model names them.
#[derive(Clone, Copy, Debug)]
pub enum InitialState {}

#[expect(non_upper_case_globals, reason = "they stand for the variants of `Start`")]
impl InitialState {
    /// [`Start::Zeros`].
    pub const Empty: Start = Start::Zeros;
    /// [`Start::Ones`].
    pub const Complete: Start = Start::Ones;
    /// [`Start::Observed`].
    pub const Observed: Start = Start::Observed;
}
