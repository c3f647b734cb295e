//! How much one dispatch may do.

use std::time::Duration;

/// Mesa 22's lavapipe silently ends all loops after 65,535 iterations. Steps may use this many,
const STEP_ITERATIONS: usize = 40_000;
/// and observations this many. The rest is for loading and storing states.
const OBSERVATION_ITERATIONS: usize = 16_000;
/// Each observation is a row of workgroups when it is binned.
const MOST_OBSERVATIONS: usize = 4096;
/// The first dispatch has 512 iterations for up to this many chains, and fewer for more.
const FIRST_LANES: usize = 1 << 14;

/// What a dispatch of one program may not exceed, however short it is.
#[derive(Clone, Copy, Debug)]
pub struct DispatchLimits {
    pub steps: u32,
    pub observations: usize,
}

impl DispatchLimits {
    /// `backoff` is the number of recent faults. Each one halves all sizes.
    pub fn new(
        is_software: bool,
        iterations_per_step: usize,
        iterations_per_observation: usize,
        backoff: u32,
    ) -> Self {
        let within = |budget: usize, each: usize| {
            if is_software { ((budget / each) >> backoff).max(1) } else { u32::MAX as usize }
        };
        Self {
            steps: within(STEP_ITERATIONS, iterations_per_step) as u32,
            observations: within(OBSERVATION_ITERATIONS, iterations_per_observation).min(MOST_OBSERVATIONS),
        }
    }

    /// The same after a fault: half of the iterations that may have caused it, however little time they took.
    pub fn below(self, failed_iterations: u64, iterations_per_step: usize) -> Self {
        /// A dispatch of fewer has surely failed for another cause.
        const HARMLESS_ITERATIONS: u64 = 4096;
        let steps = (failed_iterations / 2).max(HARMLESS_ITERATIONS) / iterations_per_step as u64;
        Self { steps: steps.clamp(1, self.steps.into()) as u32, ..self }
    }
}

/// Sizes dispatches by measured time, because watchdogs kill long ones: Metal's within a second.
#[derive(Clone, Copy, Debug)]
pub struct DispatchSizer {
    steps: f64,
    /// The number of chains that `steps` was measured with.
    lanes: usize,
    target_seconds: f64,
    /// What a dispatch costs before its first step: launching it, and moving the states.
    fixed_seconds: f64,
    /// The steps and the seconds of the latest dispatch, and the seconds of the shortest.
    history: Option<[f64; 3]>,
}

impl DispatchSizer {
    pub fn new(iterations_per_step: usize, backoff: u32) -> Self {
        Self {
            steps: (512.0 / iterations_per_step as f64).max(1.0),
            lanes: FIRST_LANES,
            target_seconds: 0.05 / f64::from(1 << backoff),
            fixed_seconds: 0.0,
            history: None,
        }
    }

    /// The steps for a dispatch of `lanes` chains. Fewer chains need not be faster, but more may be slower.
    pub fn steps(&self, lanes: usize) -> u32 {
        (self.steps * (self.lanes as f64 / lanes as f64).min(1.0)).max(1.0) as u32
    }

    /// Learns from a dispatch.
    pub fn record(&mut self, lanes: usize, steps: u32, elapsed: Duration) {
        let planned = f64::from(self.steps(lanes));
        let steps = f64::from(steps.max(1));
        let seconds = elapsed.as_secs_f64().max(1e-6);
        self.learn_fixed_cost(lanes, steps, seconds);
        // Fewer steps cannot shorten the fixed cost, so the steps always get at least as long as it takes.
        let for_steps = (self.target_seconds - self.fixed_seconds).max(self.fixed_seconds);
        let room = for_steps / (seconds - self.fixed_seconds).max(1e-9);
        let fitting = steps * room.min(if self.fixed_seconds > self.target_seconds { 2.0 } else { 8.0 });
        // A dispatch that an observation cut short says little about how long a full one may be.
        self.steps = if room < 1.0 { fitting } else { fitting.max(planned) };
        self.lanes = lanes;
    }

    /// Extrapolates two dispatches of unlike length to one of no steps.
    fn learn_fixed_cost(&mut self, lanes: usize, steps: f64, seconds: f64) {
        let Some([last_steps, last_seconds, shortest]) = self.history.filter(|_| lanes == self.lanes) else {
            self.history = Some([steps, seconds, seconds]);
            self.fixed_seconds = 0.0;
            return;
        };
        if steps.max(last_steps) >= 1.5 * steps.min(last_steps) {
            self.fixed_seconds = seconds - steps * (seconds - last_seconds) / (steps - last_steps);
        } else if steps == 1.0 {
            self.fixed_seconds = seconds;
        }
        let shortest = shortest.min(seconds);
        self.fixed_seconds = self.fixed_seconds.clamp(0.0, shortest);
        self.history = Some([steps, seconds, shortest]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The microseconds that the steps of a dispatch take, once the sizer has settled.
    fn settled(sizer: &mut DispatchSizer, fixed: u32, per_step: u32) -> u32 {
        for _ in 0..30 {
            let steps = sizer.steps(1000);
            sizer.record(1000, steps, Duration::from_micros(u64::from(fixed + steps * per_step)));
        }
        sizer.steps(1000) * per_step
    }

    #[test]
    fn dispatches_settle_at_fifty_milliseconds() {
        let mut sizer = DispatchSizer::new(2, 0);
        for per_step in [1, 100] {
            assert!((49_000..=50_000).contains(&settled(&mut sizer, 0, per_step)));
        }
        assert!(sizer.steps(2000) <= 250 && sizer.steps(10) <= 500);
    }

    #[test]
    fn a_large_fixed_cost_does_not_collapse_the_steps() {
        for iterations_per_step in [2, 1000] {
            let for_steps = settled(&mut DispatchSizer::new(iterations_per_step, 0), 80_000, 10);
            assert!((70_000..=90_000).contains(&for_steps), "{for_steps}");
        }
    }
}
