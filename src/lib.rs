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
//! Every experiment takes a [`model`], asks a question from [`experiment`], and is answered by an
//! [`ensemble::Runner`] in one call:
//!
//! | Question | Asks for |
//! |---|---|
//! | [`Run`](experiment::Run) | The distance to stationarity over time, measured |
//! | [`Exact`](experiment::Exact) | The same, solved |
//! | [`Sweep`](experiment::Sweep) | How the mixing time grows with the size |
//! | [`Couple`](experiment::Couple) | An upper bound, from coupled chains |
//! | [`Burnin`](experiment::Burnin) | The steps that any model needs, your own [`FlipModel`](model::FlipModel) included |
//! | [`Sample`](experiment::Sample) | Independent graphs |
//!
//! To store and resume one, make it an [`experiment::Request`], and run its [`experiment::Record`]
//! in a [`store::Folder`]. [`output`] turns a report into text, JSON, tables and figures.
//!
//! # Features
//!
//! All are on by default.
//!
//! | Feature | Adds |
//! |---|---|
//! | `gpu` | The engine for Vulkan, Metal and DX12 |
//! | `plots` | SVG and PNG figures in [`output::write_files`] |
//! | `cli` | The `flipmix` command. It needs the other two |

// Without the command line, some helpers have no caller.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

// The layers, as in docs/development.md. Each uses only those before it.
mod bits;
mod error;
mod fixed;
mod progress;
mod simd;
mod text;
mod threads;
mod wgsl;
mod words;

pub mod graph;
pub mod histogram;
pub mod rng;
mod value_counts;

pub mod formats;

mod flip_model;
mod state;

mod kernel;

mod chain;

pub mod model;

pub mod engine;
pub mod estimate;
pub mod exact;

pub mod ensemble;

pub mod experiment;

#[cfg(feature = "cli")]
mod diagnostics;
pub mod store;

pub mod output;

#[cfg(feature = "cli")]
pub mod request;

#[cfg(feature = "cli")]
pub mod cli;
#[cfg(feature = "gpu")]
#[doc(hidden)]
pub mod internals;

#[cfg(test)]
extern crate self as flipmix;
#[cfg(test)]
mod testing;
#[cfg(all(test, feature = "cli"))]
#[path = "../tests/library/mod.rs"]
mod tests;

pub use error::{Error, Mention, Result, respell};
pub use simd::Simd;
