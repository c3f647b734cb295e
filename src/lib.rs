//! Measures how long single-flip Markov chains take to mix.

mod bits;
mod error;
pub mod rng;
mod simd;
mod table;

pub mod graph;
pub mod histogram;

pub mod model;

pub mod engine;
pub mod exact;

pub mod ensemble;
pub mod estimate;

pub mod experiment;

pub mod output;

#[cfg(test)]
mod testing;

pub use error::{Error, Result};
pub use simd::Simd;
