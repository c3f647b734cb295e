//! How far work has come, and how long it will take, as one line. It gives no time that it cannot back.

use crate::ensemble::Stage;
use crate::text::count;
use indicatif::HumanDuration;
use std::time::{Duration, Instant};

/// A speed is known once a stage has run this long. Work that ends sooner shows nothing.
const MEASURING_TIME: Duration = Duration::from_millis(700);
/// Work that cannot say how far it is shows its name after this long.
const SILENT_TIME: Duration = Duration::from_secs(2);
/// Later stages have more chains, which may step this many times as fast.
const LATER_SPEEDUP: f64 = 2.0;

pub struct Progress {
    began: Instant,
    stage: Stage,
    stage_began: Instant,
    /// When the stage's first progress came, and the work that was done by then.
    baseline: Option<(Instant, u64)>,
    /// The stage's work that is done, and its work in all.
    work: Option<(u64, u64)>,
    /// The stage's work a second.
    speed: Option<f64>,
    /// The most steps a second in any stage so far.
    best_speed: Option<f64>,
}

impl Progress {
    pub fn new(now: Instant) -> Self {
        Self {
            began: now,
            stage: Stage::default(),
            stage_began: now,
            baseline: None,
            work: None,
            speed: None,
            best_speed: None,
        }
    }

    /// A stage without a name shows nothing.
    pub fn begin(&mut self, stage: Stage, now: Instant) {
        *self = Self { began: self.began, stage, best_speed: self.best_speed, ..Self::new(now) };
    }

    pub fn advance(&mut self, done: u64, total: u64, now: Instant) {
        if total == 0 {
            return;
        }
        self.work = Some((done, total));
        // Work from an earlier run must not count toward the speed.
        let (since, done_before) = *self.baseline.get_or_insert((now, done));
        if (now - since >= MEASURING_TIME || done == total) && done > done_before {
            let speed = (done - done_before) as f64 / (now - since).as_secs_f64();
            self.speed = Some(speed);
            if self.stage.counts_steps {
                self.best_speed = Some(speed.max(self.best_speed.unwrap_or(0.0)));
            }
        }
    }

    pub fn stage(&self) -> &Stage {
        &self.stage
    }

    pub fn work(&self) -> Option<(u64, u64)> {
        self.work
    }

    pub fn is_stage_long(&self, now: Instant) -> bool {
        now - self.stage_began >= SILENT_TIME
    }

    /// Whether the work is long, and the line has something to say.
    pub fn is_worth_showing(&self, now: Instant) -> bool {
        let wait = if self.seconds_left().is_some() { MEASURING_TIME } else { SILENT_TIME };
        !self.stage.name.is_empty()
            && now - self.began >= wait
            && self.work.is_none_or(|(done, total)| done < total)
    }

    fn seconds_left(&self) -> Option<f64> {
        let (done, total) = self.work?;
        let own = total.saturating_sub(done) as f64;
        if !self.stage.is_open_ended {
            return Some(own / self.speed?);
        }
        let hopeful = LATER_SPEEDUP * self.best_speed?;
        Some(own / self.speed.unwrap_or(hopeful) + self.stage.work_to_follow as f64 / hopeful)
    }

    pub fn line(&self, now: Instant) -> String {
        let Stage { name, provisional_burnin, is_open_ended, .. } = &self.stage;
        let in_words = |seconds: f64| HumanDuration(Duration::from_secs(seconds.ceil().min(1e12) as u64));
        let Some((done, total)) = self.work else {
            return format!("{name}; {} so far", in_words((now - self.began).as_secs_f64()));
        };
        let time_left = self.seconds_left().map(|seconds| {
            if *is_open_ended {
                format!("at least {} left, and perhaps far more", in_words(seconds))
            } else {
                format!("about {} left", in_words(seconds))
            }
        });
        let burnin = provisional_burnin.map(|steps| format!("provisional burn-in {}", count(steps)));
        let share = format!("{:.0}% of {name}", (100.0 * done as f64 / total as f64).floor());
        time_left.into_iter().chain(burnin).chain([share]).collect::<Vec<_>>().join("; ")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_time_left_counts_later_stages_at_the_best_speed() {
        let start = Instant::now();
        let at = |seconds| start + Duration::from_secs(seconds);
        let pilot = Stage {
            counts_steps: true,
            is_open_ended: true,
            work_to_follow: 720_000,
            ..Stage::named("a pilot")
        };
        let mut progress = Progress::new(start);
        progress.begin(Stage::named("building the model"), start);
        assert!(!progress.is_worth_showing(at(1)) && progress.is_worth_showing(at(3)));
        assert_eq!(progress.line(at(3)), "building the model; 3 seconds so far");
        for (began, steps) in [(3, 100), (4, 1)] {
            progress.begin(pilot.clone(), at(began));
            progress.advance(0, 2 * steps, at(began));
            progress.advance(steps, 2 * steps, at(began + 1));
            assert_eq!(
                progress.line(at(began + 1)),
                "at least 60 minutes left, and perhaps far more; 50% of a pilot"
            );
        }
        progress.begin(Stage { counts_steps: true, ..Stage::named("the chains") }, at(5));
        progress.advance(500, 1000, at(5));
        assert_eq!(progress.line(at(5)), "50% of the chains");
        progress.advance(600, 1000, at(7));
        assert_eq!(progress.line(at(7)), "about 8 seconds left; 60% of the chains");
    }
}
