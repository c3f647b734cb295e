//! How far work has come, and how long it will take, as one line.

use crate::ensemble::Stage;
use crate::text::count;
use indicatif::HumanDuration;
use std::time::{Duration, Instant};

/// A speed is known once a stage has run this long. Work that ends sooner shows nothing.
const MEASURING_TIME: Duration = Duration::from_millis(700);

pub struct Progress {
    stage: Stage,
    /// When the stage's first progress came, and the work that was done by then.
    baseline: Option<(Instant, u64)>,
    /// The work a second in the stages so far. It serves until this stage has its own.
    speed: Option<f64>,
    began: Instant,
}

impl Progress {
    pub fn new() -> Self {
        Self { stage: Stage::default(), baseline: None, speed: None, began: Instant::now() }
    }

    pub fn begin(&mut self, stage: Stage) {
        // Only a stage that announced work to follow shares its units with the next one.
        if self.stage.work_to_follow == 0 {
            self.speed = None;
        }
        self.stage = stage;
        self.baseline = None;
    }

    /// The line for this much of the stage, unless the stage has no work.
    pub fn advance(&mut self, done: u64, total: u64) -> Option<String> {
        if total == 0 {
            return None;
        }
        // Work from an earlier run must not count toward the speed.
        let (since, done_before) = *self.baseline.get_or_insert((Instant::now(), done));
        let is_measured = since.elapsed() >= MEASURING_TIME || done == total;
        if is_measured && done > done_before {
            self.speed = Some((done - done_before) as f64 / since.elapsed().as_secs_f64());
        }
        Some(self.line(done, total))
    }

    /// Whether the work is long, and its speed known.
    pub fn is_worth_showing(&self) -> bool {
        self.speed.is_some() && self.began.elapsed() >= MEASURING_TIME
    }

    pub fn has_burnin(&self) -> bool {
        self.stage.provisional_burnin.is_some()
    }

    fn line(&self, done: u64, total: u64) -> String {
        let Stage { name, provisional_burnin, work_to_follow, is_open_ended, .. } = &self.stage;
        let time_left = self.speed.map(|speed| {
            let seconds = (total.saturating_sub(done) as f64 + *work_to_follow as f64) / speed;
            let duration = HumanDuration(Duration::from_secs(seconds.ceil().min(1e12) as u64));
            format!("{} {duration} left", if *is_open_ended { "at least" } else { "about" })
        });
        let burnin = provisional_burnin.map(|steps| format!("provisional burn-in {}", count(steps)));
        let share = format!("{:.0}% of {name}", (100.0 * done as f64 / total as f64).floor());
        time_left.into_iter().chain(burnin).chain([share]).collect::<Vec<_>>().join("; ")
    }
}
