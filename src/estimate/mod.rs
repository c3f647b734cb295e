//! Turns counts into curves, bands and mixing times. It knows π, but never the exact law at a time.

mod binomial;
mod crossings;
mod curve;
mod decay;
mod fit;
mod grid;
mod mixing;
mod reference;
mod samples;
mod values;
mod witness;

pub(crate) use binomial::{lower_share, upper_share};
pub(crate) use crossings::{Crossings, divide_of, least_mixing_time};
pub use curve::CurvePoint;
pub(crate) use curve::{curve, tighten};
pub(crate) use decay::{Autocorrelation, Decay};
pub(crate) use fit::Line;
pub use mixing::{MixingTime, Obstacle};
pub(crate) use mixing::{
    chains_to_resolve, crossing, falling_estimates, falling_fit, is_fall_hidden, noise_against_law,
    noise_between_samples,
};
pub(crate) use reference::ReferenceLaw;
pub use samples::Moments;
pub(crate) use samples::{BINNINGS, Distance, FoldedSample, correlation, is_far_outside};
pub(crate) use values::{ValueLaw, rounding_among};
pub(crate) use witness::{SiteSums, Witness};

/// The chance that a band, or a bracket, fails at any of its times.
pub(crate) const ALPHA: f64 = 0.05;
