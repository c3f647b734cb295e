//! Commands that another program runs in its own process, as the Python package does.

use super::{Call, Console, Frontend, Progress, Reply};
use crate::ensemble::Event;
use crate::error::{Error, Result};
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

/// The listener hears something at least this often, so that it can stop the work.
const HEARTBEAT: Duration = Duration::from_millis(50);
/// As much as a process's main thread has.
const STACK_BYTES: usize = 8 << 20;

/// What a command says while it runs.
#[derive(Clone, Debug, PartialEq)]
pub enum Update {
    /// What was read, assumed or dealt with. Parameters stand between backticks, as in an [`Error`].
    Note(String),
    /// One line of a part of the answer that stands already.
    News(String),
    /// How far the work has come, and how long it will take.
    Progress(String),
    /// Nothing new.
    Working,
}

enum Message {
    Note(String),
    Event(Event),
    Stoppable(Arc<AtomicBool>),
    Reply(Reply),
    Ended(Result<()>),
}

struct Channel(mpsc::Sender<Message>);

impl Channel {
    fn send(&self, message: Message) {
        // Only a thread that was left behind in a hung driver can outlive the receiver.
        drop(self.0.send(message));
    }
}

impl Frontend for Channel {
    fn note(&self, message: &str) {
        self.send(Message::Note(message.into()));
    }

    fn show(&self, event: Event) {
        self.send(Message::Event(event));
    }

    fn clear_progress(&self) {}

    fn allow_stopping(&self, stop: Arc<AtomicBool>, _is_saved: bool) {
        self.send(Message::Stoppable(stop));
    }

    fn takes_draws(&self) -> bool {
        true
    }

    fn reply(&self, reply: Reply) -> Result<()> {
        self.send(Message::Reply(reply));
        Ok(())
    }
}

impl Call {
    /// Runs it, and prints nothing. `listen` is called on this thread. Once it breaks, the work stops and is saved,
    /// and the call fails.
    pub fn answer(self, mut listen: impl FnMut(Update) -> ControlFlow<()>) -> Result<Reply> {
        let (sender, messages) = mpsc::channel();
        let work = move || {
            let channel = Arc::new(Channel(sender));
            channel.send(Message::Ended(self.execute(&(Arc::clone(&channel) as Console))));
        };
        std::thread::Builder::new()
            .stack_size(STACK_BYTES)
            .spawn(work)
            .map_err(|error| Error::Device(format!("no thread could be started: {error}")))?;

        let mut progress = Progress::new(Instant::now());
        let mut stop: Option<Arc<AtomicBool>> = None;
        let mut is_wanted = true;
        let mut reply = None;
        loop {
            let mut update = Update::Working;
            match messages.recv_timeout(HEARTBEAT) {
                Ok(Message::Note(note)) => update = Update::Note(note),
                Ok(Message::Event(Event::News(line))) => update = Update::News(line),
                Ok(Message::Event(Event::Note(note))) => update = Update::Note(format!("warning: {note}")),
                Ok(Message::Event(Event::Stage(stage))) => progress.begin(stage, Instant::now()),
                Ok(Message::Event(Event::Progress { done, total })) => {
                    progress.advance(done, total, Instant::now())
                }
                Ok(Message::Stoppable(flag)) => stop = Some(flag),
                Ok(Message::Reply(given)) => reply = Some(given),
                Ok(Message::Ended(outcome)) if is_wanted => {
                    return outcome.and(reply.ok_or(Error::Interrupted));
                }
                Ok(Message::Ended(outcome)) => return outcome.and(Err(Error::Interrupted)),
                Err(mpsc::RecvTimeoutError::Timeout) => {}
                Err(mpsc::RecvTimeoutError::Disconnected) => {
                    return Err(Error::NoAnswer(
                        "the command ended without an answer, which is a bug".into(),
                    ));
                }
            }
            if update == Update::Working && progress.is_worth_showing(Instant::now()) {
                update = Update::Progress(progress.line(Instant::now()));
            }
            is_wanted = is_wanted && listen(update).is_continue();
            if !is_wanted && let Some(stop) = &stop {
                stop.store(true, Ordering::Relaxed);
            }
        }
    }
}
