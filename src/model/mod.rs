//! What is simulated. This layer checks parameters and compiles them to integer tables.
//!
//! [`Model`] is a chain on the hypercube and [`Ergm`] a chain on graphs. Either becomes a
//! [`Process`], which is all that an engine sees.

mod cube;
mod ergm;
pub(crate) mod fixed;
mod formula;
mod horizon;
mod hypercube;
mod kernel;
mod levels;
pub(crate) mod process;
mod stationary;
mod statistic;
pub(crate) mod weights;

pub use cube::{Cube, Thresholds};
pub use ergm::{Ergm, GraphChain, InitialState};
pub use formula::Formula;
pub use horizon::{MAX_STEPS, step_cap};
pub use hypercube::{MAX_BITS, MAX_LEVELS, Model, Start, Target};
pub use kernel::Kernel;
pub use levels::read_levels;
pub use process::Process;
pub use stationary::{JointLaw, LevelLaw};
pub use statistic::Statistics;
