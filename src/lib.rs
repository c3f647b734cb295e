//! Measures how long single-flip Markov chains take to mix, with huge ensembles on the GPU or the CPU.
//!
//! ```
//! use flipmix::ensemble::{Execution, Runner};
//! use flipmix::experiment::{Run, Times};
//! use flipmix::model::{Kernel, Model, Start, Target};
//!
//! let model = Model::new(256, Target::theta(1.0), Kernel::Lazy)?;
//! let run = Run::new(model, Start::Ones, &Times::default(), &[0.25])?;
//! let (chains, seed) = (16_384, 7);
//! let report = run.measure(&mut Runner::new(&Execution::default())?, chains, seed)?;
//! let mixing = report.mixing_times[0].measured;
//! assert!(mixing.t_lo <= Some(825) && Some(825) <= mixing.t_hi); // The exact answer.
//! # Ok::<(), flipmix::Error>(())
//! ```
//!
//! Every other question is an [`experiment::Request`], which an [`experiment::Record`] runs, stores
//! and resumes. The modules are layers, and each uses only those before it: [`rng`]; [`graph`] and
//! [`histogram`]; [`model`]; [`exact`] and [`engine`]; [`estimate`] and [`ensemble`];
//! [`experiment`]; [`output`].

mod bits;
mod chain;
mod diagnostics;
mod error;
mod fixed;
mod flip_model;
mod kernel;
mod progress;
pub mod rng;
mod simd;
mod state;
pub mod store;
mod table;
mod text;
mod wgsl;

pub mod graph;
pub mod histogram;

pub mod model;

pub mod engine;
pub mod exact;

pub mod ensemble;
pub mod estimate;

pub mod experiment;

pub mod output;

pub mod cli;
#[doc(hidden)]
pub mod internals;

#[cfg(test)]
mod testing;
#[cfg(test)]
#[path = "../tests/library/mod.rs"]
mod tests;

pub use error::{Error, Mention, Result, respell};
pub use simd::Simd;
