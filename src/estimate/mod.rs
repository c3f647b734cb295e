//! Turns counts into curves, bands and mixing times. It knows π, but never the exact law at a time.

mod binomial;
mod curve;
mod fit;
mod grid;
mod mixing;
mod samples;

pub use binomial::{lower_share, upper_share};
pub use curve::{Point, curve};
pub use fit::Line;
pub use mixing::{MixingTime, Obstacle, chains_to_resolve, crossing};
pub use samples::{Distance, Moments, Sample, correlation};

/// The chance that a band, or a bracket, fails at any of its times.
pub const ALPHA: f64 = 0.05;
