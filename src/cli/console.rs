//! Answers go to standard output; notes and progress go to standard error.

use crate::ensemble::Event;
use crate::output::text;
use crate::{Error, Result};
use indicatif::{ProgressBar, ProgressState, ProgressStyle};
use std::fmt::Display;
use std::io::{self, Write};

/// Prints an answer. A reader that has gone away is no error.
pub fn print(answer: impl Display) -> Result<()> {
    match io::stdout().write_all(format!("{answer}\n").as_bytes()) {
        Err(source) if source.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::Io { path: "standard output".into(), source })
        }
        _ => Ok(()),
    }
}

/// Prints one line for the user, if anyone is listening.
pub fn note(message: impl Display) {
    drop(writeln!(io::stderr(), "{}", text::printable(&text::with_flags(&message.to_string()))));
}

/// A progress bar, which shows only on a terminal and only while there is progress to show.
#[derive(Clone)]
pub struct Progress(ProgressBar);

impl Progress {
    pub fn of_steps() -> Self {
        let rate = |state: &ProgressState, out: &mut dyn std::fmt::Write| {
            write!(out, "{}", text::metric(state.per_sec())).unwrap_or(())
        };
        Self::with_style(
            Self::style("{bar:30} {percent:>3}%  {rate} steps/s  {eta} left  {wide_msg}")
                .with_key("rate", rate),
        )
    }

    pub fn of_tasks() -> Self {
        Self::with_style(Self::style("{elapsed:>4}  {wide_msg}"))
    }

    fn style(template: &str) -> ProgressStyle {
        ProgressStyle::with_template(template).expect("the templates are fixed")
    }

    fn with_style(style: ProgressStyle) -> Self {
        Self(ProgressBar::no_length().with_style(style))
    }

    pub fn show(&self, event: Event) {
        match event {
            Event::Progress { done, total } => {
                let is_new_stage = self.0.length() != Some(total) || done < self.0.position() / 2;
                self.0.update(|state| {
                    state.set_len(total);
                    state.set_pos(done);
                });
                // Steps from an earlier run must not count toward the rate.
                if is_new_stage {
                    self.0.reset_eta();
                }
            }
            Event::Stage(stage) => self.0.set_message(stage),
            Event::Note(message) => self.0.suspend(|| note(format_args!("warning: {message}"))),
        }
    }

    pub fn clear(&self) {
        self.0.finish_and_clear();
    }
}
