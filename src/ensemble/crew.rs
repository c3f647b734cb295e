//! The threads on which workers run. They are never joined, so one that hangs in a driver can be left behind.

use super::progress::Advance;
use super::scheduler::{Task, Waiting};
use super::sharing::Trial;
use super::worker::Worker;
use crate::error::{Error, Result};
use crate::progress::Meter;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

/// How long a runner that ends waits for workers that it has told to stop.
pub const GRACE: Duration = Duration::from_secs(1);

static HAS_LEFT_A_THREAD: AtomicBool = AtomicBool::new(false);

/// Whether some runner of this process has ended without a worker that would not stop.
pub fn has_left_a_thread() -> bool {
    HAS_LEFT_A_THREAD.load(Ordering::Relaxed)
}

/// What a worker was sent to do.
pub enum Purpose {
    Advance(Vec<Task>),
    /// To measure its speed on some of these.
    Trial(Vec<Waiting>),
}

/// What a worker brings back.
pub enum Outcome {
    /// One for each task.
    Advanced(Vec<Advance>),
    /// None if it cannot run such chains.
    Tried(Option<Trial>),
}

/// A worker that is away.
pub struct Assignment {
    /// None once nobody waits for it.
    pub purpose: Option<Purpose>,
    pub is_guest: bool,
    pub began: Instant,
    /// Since when the host has had nothing to do but wait for it.
    pub awaited_since: Option<Instant>,
    pub meter: Arc<Meter>,
    stop: Arc<AtomicBool>,
    id: u64,
}

impl Assignment {
    pub fn stop(&self) {
        self.stop.store(true, Ordering::Relaxed);
    }

    /// Tells it to stop, and gives up waiting for what it does.
    pub fn abandon(&mut self) -> Option<Purpose> {
        self.stop();
        self.purpose.take()
    }
}

type Return = (u64, std::thread::Result<(Worker, Result<Outcome>)>);

pub struct Crew {
    pub away: Vec<Assignment>,
    sent: u64,
    sender: mpsc::Sender<Return>,
    returns: mpsc::Receiver<Return>,
}

impl Crew {
    pub fn new() -> Self {
        let (sender, returns) = mpsc::channel();
        Self { away: Vec::new(), sent: 0, sender, returns }
    }

    /// Has a worker do something on a thread of its own, and recover there if its device fails.
    pub fn send(
        &mut self,
        mut worker: Worker,
        purpose: Purpose,
        work: impl FnOnce(&mut Worker, &Meter) -> Result<Outcome> + Send + 'static,
    ) {
        self.sent += 1;
        let id = self.sent;
        let stop = Arc::default();
        let meter = Arc::new(Meter::new(Arc::clone(&stop)));
        let is_guest = worker.is_guest;
        self.away.push(Assignment {
            purpose: Some(purpose),
            is_guest,
            began: Instant::now(),
            awaited_since: None,
            meter: Arc::clone(&meter),
            stop,
            id,
        });
        let sender = self.sender.clone();
        let work_and_recover = move || {
            let outcome = work(&mut worker, &meter);
            if matches!(outcome, Err(Error::Device(_))) {
                worker.recover();
            }
            (worker, outcome)
        };
        // A model's own code may panic. That must reach the caller, and not leave it waiting.
        std::thread::spawn(move || drop(sender.send((id, catch_unwind(AssertUnwindSafe(work_and_recover))))));
    }

    /// The next worker to come back within some time.
    pub fn receive(&mut self, timeout: Duration) -> Option<(Worker, Assignment, Result<Outcome>)> {
        let (id, returned) = self.returns.recv_timeout(timeout).ok()?;
        let assignment = self.away.extract_if(.., |assignment| assignment.id == id).next()?;
        let (worker, outcome) = returned.unwrap_or_else(|panic| resume_unwind(panic));
        Some((worker, assignment, outcome))
    }

    /// The assignments that the scheduler waits for.
    pub fn advancing(&self) -> impl Iterator<Item = &Assignment> {
        self.away.iter().filter(|assignment| matches!(assignment.purpose, Some(Purpose::Advance(_))))
    }
}

impl Drop for Crew {
    /// A driver may crash if the process ends while a thread is inside it.
    fn drop(&mut self) {
        self.away.iter().for_each(Assignment::stop);
        let deadline = Instant::now() + GRACE;
        for _ in &self.away {
            let returned = self.returns.recv_timeout(deadline.saturating_duration_since(Instant::now()));
            HAS_LEFT_A_THREAD.fetch_or(returned.is_err(), Ordering::Relaxed);
        }
    }
}
