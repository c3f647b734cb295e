//! Logarithms as integers, so that every device computes the same bits.

use std::f64::consts::LOG2_E;

/// The fixed-point value of log₂ 2.
pub(crate) const ONE: f64 = 4_294_967_296.0;
/// The greatest magnitude of a log ratio, in nats. Sums below it cannot overflow, and doubles
/// still give them to 10⁻⁶.
pub(crate) const MAX_LOG_RATIO: f64 = 1e8;

/// A logarithm in fixed point: the base-2 logarithm times 2³².
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fixed(pub(crate) i64);

impl Fixed {
    /// Converts a natural logarithm. Beyond ±10⁸, infinities included, it is clamped.
    ///
    /// # Panics
    /// If `nats` is NaN.
    #[inline]
    pub fn from_nats(nats: f64) -> Self {
        assert!(!nats.is_nan(), "a log odds must be a number");
        Self((nats.clamp(-MAX_LOG_RATIO, MAX_LOG_RATIO) * LOG2_E * ONE).round() as i64)
    }

    pub(crate) fn to_nats(self) -> f64 {
        self.0 as f64 / (LOG2_E * ONE)
    }
}
