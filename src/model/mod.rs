//! What is simulated: a law on states, and the kernel that moves between them.
//!
//! [`Model`] is a chain on the hypercube, [`Spins`] one on a spin system, and [`Ergm`] one on graphs. Any
//! other law implements [`FlipModel`], and becomes a [`MarkovChain`].

pub(crate) mod ergm;
pub(crate) mod hypercube;
mod markov_chain;
pub(crate) mod spins;

pub use crate::chain::InitialState;
pub use crate::fixed::Fixed;
pub use crate::flip_model::FlipModel;
pub use crate::kernel::Kernel;
pub use crate::state::{Bits, State};
pub use ergm::{Ergm, Formula, Statistics};
pub(crate) use hypercube::{JointLaw, LevelLaw, MAX_BITS, MAX_STEPS, step_cap};
pub use hypercube::{Model, Start, Target};
pub(crate) use markov_chain::Family;
pub use markov_chain::MarkovChain;
pub use spins::{Coding, SpinLaw, Spins};
