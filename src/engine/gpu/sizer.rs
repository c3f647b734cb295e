//! How much one dispatch may do.

use std::time::Duration;

/// Mesa 22's lavapipe silently ends all loops after 65,535 iterations. Steps may use this many,
const STEP_ITERATIONS: usize = 40_000;
/// and observations this many. The rest is for loading and storing states.
const OBSERVATION_ITERATIONS: usize = 16_000;

/// Sizes dispatches by measured time, because watchdogs kill long ones: Metal's within a second.
#[derive(Clone, Copy, Debug)]
pub struct DispatchSizer {
    steps: f64,
    /// The number of chains that `steps` was measured with.
    lanes: usize,
    most_steps: f64,
    target_seconds: f64,
    pub most_observations: usize,
}

impl DispatchSizer {
    /// `backoff` is the number of faults so far. Each one halves all sizes.
    pub fn new(
        is_software: bool,
        iterations_per_step: usize,
        iterations_per_observation: usize,
        backoff: u32,
    ) -> Self {
        let within = |budget: usize, each: usize| {
            if is_software { ((budget / each) >> backoff).max(1) } else { usize::MAX }
        };
        Self {
            steps: (512.0 / iterations_per_step as f64).max(1.0),
            lanes: usize::MAX,
            most_steps: within(STEP_ITERATIONS, iterations_per_step) as f64,
            target_seconds: 0.05 / f64::from(1 << backoff),
            most_observations: within(OBSERVATION_ITERATIONS, iterations_per_observation),
        }
    }

    /// The steps for a dispatch of `lanes` chains. Fewer chains need not be faster, but more may be slower.
    pub fn steps(&self, lanes: usize) -> u32 {
        (self.steps * (self.lanes as f64 / lanes as f64).min(1.0)).clamp(1.0, self.most_steps) as u32
    }

    /// Learns from a dispatch.
    pub fn record(&mut self, lanes: usize, steps: u32, elapsed: Duration) {
        let room = self.target_seconds / elapsed.as_secs_f64().max(1e-6);
        let fitting = f64::from(steps) * room.min(8.0);
        // A dispatch that an observation cut short says little about how long a full one may be.
        if room < 1.0 || fitting > f64::from(self.steps(lanes)) {
            self.steps = fitting;
            self.lanes = lanes;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dispatches_settle_at_fifty_milliseconds() {
        let mut sizer = DispatchSizer::new(false, 2, 40, 0);
        for microseconds_per_step in [1, 100] {
            for _ in 0..6 {
                let steps = sizer.steps(1000);
                sizer.record(1000, steps, Duration::from_micros(u64::from(steps * microseconds_per_step)));
            }
            assert!((sizer.steps(1000) * microseconds_per_step).abs_diff(50_000) <= microseconds_per_step);
        }
        assert!(sizer.steps(2000) <= 250 && sizer.steps(10) <= 500);
    }
}
