//! Answers go to standard output. Notes go to standard error, and so does progress: as a bar on a
//! terminal, and as a line now and then in a log.

use super::signals;
use crate::ensemble::{Event, Stage};
use crate::output::text;
use crate::request::{Frontend, Progress, Reply};
use crate::{Error, Result};
use indicatif::{ProgressBar, ProgressStyle};
use std::collections::HashSet;
use std::io::{self, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

const LOG_INTERVAL: Duration = Duration::from_secs(60);
/// The display is brought up to date this often, also while the work says nothing.
const HEARTBEAT: Duration = Duration::from_millis(200);

pub struct Terminal {
    as_json: bool,
    display: Arc<Mutex<Display>>,
}

struct Display {
    progress: Progress,
    /// None if standard error is not a terminal.
    bar: Option<ProgressBar>,
    last_line: Option<Instant>,
    /// What the log has had a line about.
    logged: HashSet<String>,
    /// How the user can ask to stop, until a stop has been explained.
    stop: Option<Stop>,
}

struct Stop {
    flag: Arc<AtomicBool>,
    is_saved: bool,
    seen: Option<Instant>,
}

impl Terminal {
    pub fn new(as_json: bool) -> Self {
        let style = ProgressStyle::with_template("{bar:20} {wide_msg}").expect("the template is fixed");
        let display = Arc::new(Mutex::new(Display {
            progress: Progress::new(Instant::now()),
            bar: io::stderr().is_terminal().then(|| ProgressBar::no_length().with_style(style)),
            last_line: None,
            logged: HashSet::new(),
            stop: None,
        }));
        let shared = Arc::clone(&display);
        std::thread::spawn(move || {
            loop {
                std::thread::sleep(HEARTBEAT);
                locked(&shared).refresh();
            }
        });
        Self { as_json, display }
    }
}

fn locked(display: &Mutex<Display>) -> MutexGuard<'_, Display> {
    display.lock().expect("nothing panics while it draws")
}

impl Display {
    fn note(&self, message: &str) {
        // It is no error if nobody is listening.
        let write = || drop(writeln!(io::stderr(), "{}", text::printable(&text::with_flags(message))));
        match &self.bar {
            Some(bar) if bar.length().is_some() => bar.suspend(write),
            _ => write(),
        }
    }

    fn refresh(&mut self) {
        let now = Instant::now();
        self.explain_slow_stop(now);
        let Self { progress, .. } = self;
        let stage = progress.stage();
        if let Some(bar) = &self.bar {
            if !stage.name.is_empty() {
                let (done, total) = progress.work().unwrap_or((0, 1));
                bar.set_length(total);
                bar.set_position(done);
                bar.set_message(progress.line(now));
            }
            return;
        }
        if !progress.is_worth_showing(now) {
            return;
        }
        // The stages of a search differ only in their numbers.
        let kind = progress
            .is_stage_long(now)
            .then(|| stage.name.replace(|letter: char| letter.is_ascii_digit(), ""));
        let topics = kind.into_iter().chain(stage.provisional_burnin.map(|_| "a burn-in".into()));
        let news = topics.filter(|topic| self.logged.insert(topic.clone())).count();
        if news > 0 || self.last_line.is_none_or(|last| now - last >= LOG_INTERVAL) {
            self.note(&self.progress.line(now));
            self.last_line = Some(now);
        }
    }

    fn explain_slow_stop(&mut self, now: Instant) {
        const PATIENCE: Duration = Duration::from_secs(1);
        let is_slow = |stop: &mut Stop| {
            stop.flag.load(Ordering::Relaxed) && now - *stop.seen.get_or_insert(now) >= PATIENCE
        };
        if let Some(Stop { is_saved, .. }) = self.stop.take_if(is_slow) {
            let work =
                if is_saved { "Saving what is done" } else { "Working out an answer from what is done" };
            self.note(&format!("{work}. A second Ctrl-C quits at once."));
        }
    }
}

impl Frontend for Terminal {
    fn note(&self, message: &str) {
        locked(&self.display).note(message);
    }

    fn show(&self, event: Event) {
        let mut display = locked(&self.display);
        match event {
            Event::Stage(stage) => display.progress.begin(stage, Instant::now()),
            Event::Progress { done, total } => display.progress.advance(done, total, Instant::now()),
            Event::News(line) => display.note(&line),
            Event::Note(message) => display.note(&format!("warning: {message}")),
        }
    }

    fn clear_progress(&self) {
        let mut display = locked(&self.display);
        display.progress.begin(Stage::default(), Instant::now());
        if let Some(bar) = &mut display.bar {
            bar.finish_and_clear();
            *bar = ProgressBar::no_length().with_style(bar.style());
        }
    }

    fn allow_stopping(&self, stop: Arc<AtomicBool>, is_saved: bool) {
        locked(&self.display).stop = Some(Stop { flag: Arc::clone(&stop), is_saved, seen: None });
        if let Err(error) = signals::stop_on_signals(stop) {
            self.note(&format!("warning: a signal will end the run without saving: {error}"));
        }
    }

    fn takes_draws(&self) -> bool {
        false
    }

    /// A reader that has gone away is no error.
    fn reply(&self, reply: Reply) -> Result<()> {
        self.clear_progress();
        let answer = if self.as_json { format!("{:#}\n", reply.json()) } else { reply.text() + "\n" };
        match io::stdout().write_all(answer.as_bytes()) {
            Err(source) if source.kind() != io::ErrorKind::BrokenPipe => {
                Err(Error::Io { path: "standard output".into(), source })
            }
            _ => Ok(()),
        }
    }
}
