//! Answers go to standard output. Notes go to standard error, and so does progress: as a bar on a
//! terminal, and as a line now and then in a log.

use super::signals;
use crate::ensemble::Event;
use crate::output::text;
use crate::request::{Frontend, Progress, Reply};
use crate::{Error, Result};
use indicatif::{ProgressBar, ProgressStyle};
use std::io::{self, IsTerminal, Write};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

const LOG_INTERVAL: Duration = Duration::from_secs(60);

pub struct Terminal {
    as_json: bool,
    /// None if standard error is not a terminal.
    bar: Option<ProgressBar>,
    log: Mutex<Log>,
}

struct Log {
    progress: Progress,
    last_line: Option<Instant>,
    /// Whether that line has the provisional burn-in.
    has_burnin: bool,
}

impl Terminal {
    pub fn new(as_json: bool) -> Self {
        let style = ProgressStyle::with_template("{bar:20} {wide_msg}").expect("the template is fixed");
        Self {
            as_json,
            bar: io::stderr().is_terminal().then(|| ProgressBar::no_length().with_style(style)),
            log: Mutex::new(Log { progress: Progress::new(), last_line: None, has_burnin: false }),
        }
    }

    fn log(&self) -> MutexGuard<'_, Log> {
        self.log.lock().expect("nothing panics while it draws")
    }

    fn advance(&self, done: u64, total: u64) {
        let mut log = self.log();
        let Some(line) = log.progress.advance(done, total) else { return };
        if let Some(bar) = &self.bar {
            bar.set_length(total);
            bar.set_position(done);
            return bar.set_message(line);
        }
        let is_news = log.progress.has_burnin() && !log.has_burnin;
        let is_due = log.last_line.is_none_or(|last| last.elapsed() >= LOG_INTERVAL) || is_news;
        if is_due && done < total && log.progress.is_worth_showing() {
            self.note(&line);
            log.last_line = Some(Instant::now());
            log.has_burnin = log.progress.has_burnin();
        }
    }
}

impl Frontend for Terminal {
    fn note(&self, message: &str) {
        // It is no error if nobody is listening.
        drop(writeln!(io::stderr(), "{}", text::printable(&text::with_flags(message))));
    }

    fn show(&self, event: Event) {
        match event {
            Event::Stage(stage) => {
                if let Some(bar) = &self.bar {
                    bar.reset();
                    bar.set_message(stage.name.clone());
                }
                self.log().progress.begin(stage);
            }
            Event::Progress { done, total } => self.advance(done, total),
            Event::Note(message) => {
                let warn = || self.note(&format!("warning: {message}"));
                self.bar.as_ref().map_or_else(warn, |bar| bar.suspend(warn));
            }
        }
    }

    fn clear_progress(&self) {
        self.bar.iter().for_each(ProgressBar::finish_and_clear);
    }

    fn allow_stopping(&self, stop: Arc<AtomicBool>) {
        if let Err(error) = signals::stop_on_signals(stop) {
            self.note(&format!("warning: a signal will end the run without saving: {error}"));
        }
    }

    fn takes_draws(&self) -> bool {
        false
    }

    /// A reader that has gone away is no error.
    fn reply(&self, reply: Reply) -> Result<()> {
        let answer = if self.as_json { format!("{:#}\n", reply.json()) } else { reply.text() + "\n" };
        match io::stdout().write_all(answer.as_bytes()) {
            Err(source) if source.kind() != io::ErrorKind::BrokenPipe => {
                Err(Error::Io { path: "standard output".into(), source })
            }
            _ => Ok(()),
        }
    }
}
