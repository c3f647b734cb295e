//! Shows how far work has come: as a bar on a terminal, and as a line now and then in a log.

use super::console::note;
use crate::ensemble::{Event, Stage};
use crate::text::count;
use indicatif::{HumanDuration, ProgressBar, ProgressStyle};
use std::io::IsTerminal;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

/// A speed is known once a stage has run this long. Work that ends sooner prints nothing.
const MEASURING_TIME: Duration = Duration::from_millis(700);
const LOG_INTERVAL: Duration = Duration::from_secs(60);

/// A handle on the display of one command's progress.
#[derive(Clone)]
pub struct Progress(Arc<Mutex<Display>>);

struct Display {
    /// None if standard error is not a terminal.
    bar: Option<ProgressBar>,
    stage: Stage,
    /// When the stage's first progress came, and the work that was done by then.
    baseline: Option<(Instant, u64)>,
    /// The work a second in the stages so far. It serves until this stage has its own.
    speed: Option<f64>,
    began: Instant,
    last_line: Option<Instant>,
    /// Whether the log has the provisional burn-in.
    has_logged_burnin: bool,
}

impl Progress {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{bar:20} {wide_msg}").expect("the template is fixed");
        Self(Arc::new(Mutex::new(Display {
            bar: std::io::stderr().is_terminal().then(|| ProgressBar::no_length().with_style(style)),
            stage: Stage::default(),
            baseline: None,
            speed: None,
            began: Instant::now(),
            last_line: None,
            has_logged_burnin: false,
        })))
    }

    fn display(&self) -> std::sync::MutexGuard<'_, Display> {
        self.0.lock().expect("nothing panics while it draws")
    }

    pub fn show(&self, event: Event) {
        let mut display = self.display();
        match event {
            Event::Stage(stage) => display.begin(stage),
            Event::Progress { done, total } if total > 0 => display.advance(done, total),
            Event::Progress { .. } => {}
            Event::Note(message) => match &display.bar {
                Some(bar) => bar.suspend(|| note(format_args!("warning: {message}"))),
                None => note(format_args!("warning: {message}")),
            },
        }
    }

    /// Takes the bar off the screen, until there is more progress to show.
    pub fn clear(&self) {
        self.display().bar.iter().for_each(ProgressBar::finish_and_clear);
    }
}

impl Display {
    fn begin(&mut self, stage: Stage) {
        // Only a stage that announced work to follow shares its units with the next one.
        if self.stage.work_to_follow == 0 {
            self.speed = None;
        }
        if let Some(bar) = &self.bar {
            bar.reset();
            bar.set_message(stage.name.clone());
        }
        self.stage = stage;
        self.baseline = None;
    }

    fn advance(&mut self, done: u64, total: u64) {
        // Work from an earlier run must not count toward the speed.
        let (since, done_before) = *self.baseline.get_or_insert((Instant::now(), done));
        let is_measured = since.elapsed() >= MEASURING_TIME || done == total;
        if is_measured && done > done_before {
            self.speed = Some((done - done_before) as f64 / since.elapsed().as_secs_f64());
        }
        let line = self.line(done, total);
        if let Some(bar) = &self.bar {
            bar.set_length(total);
            bar.set_position(done);
            return bar.set_message(line);
        }
        let is_news = self.stage.provisional_burnin.is_some() && !self.has_logged_burnin;
        let is_due = self.last_line.is_none_or(|last| last.elapsed() >= LOG_INTERVAL) || is_news;
        if is_due && self.speed.is_some() && done < total && self.began.elapsed() >= MEASURING_TIME {
            note(line);
            self.last_line = Some(Instant::now());
            self.has_logged_burnin = self.stage.provisional_burnin.is_some();
        }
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
