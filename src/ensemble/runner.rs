//! Keeps the workers busy. The calling thread alone keeps the counts, has them saved and calls
//! the listener. Workers get their tasks by value and send their results back, so there is no lock.

use super::crew::{Assignment, Crew, GRACE, Outcome, Purpose};
use super::saver::Checkpoint;
use super::scheduler::{Scheduler, Task};
use super::sharing::{Offer, Pace, Sharing};
use super::worker::Worker;
use super::{Backend, Ensemble, EnsembleProgress, Event, Execution, Stage};
use crate::engine::{Cpu, Device, Engine};
use crate::error::{Error, Result};
use crate::progress::Meter;
use crate::text::significant;
use std::panic::resume_unwind;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

/// The listener hears of progress at least this often.
const TICK: Duration = Duration::from_millis(100);

/// Open engines, ready for any number of experiments.
pub struct Runner {
    /// Those that have no task.
    idle: Vec<Worker>,
    crew: Crew,
    sharing: Sharing,
    /// Whether the listener has heard that a GPU joined.
    has_announced_guest: bool,
    host: Cpu,
    max_batch: Option<u32>,
    /// Whether the CPU takes over from a device that keeps failing.
    falls_back: bool,
    listener: Box<dyn FnMut(Event) + Send>,
    stop: Arc<AtomicBool>,
}

impl Runner {
    /// Opens the engines, and tells nobody of its progress.
    pub fn new(execution: &Execution) -> Result<Self> {
        Self::with_listener(execution, |_| ())
    }

    /// Opens the engines. The listener is called on the thread that calls an experiment.
    pub fn with_listener(
        execution: &Execution,
        listener: impl FnMut(Event) + Send + 'static,
    ) -> Result<Self> {
        let host = execution.host()?;
        let engines = execution.engines(&host)?;
        let guest = execution.guest(&host).map(|open| Worker::guest(open, host.clone()));
        let runner = Self {
            idle: Vec::new(),
            crew: Crew::new(),
            sharing: Sharing::default(),
            has_announced_guest: false,
            host,
            max_batch: execution.batch,
            falls_back: execution.backend == Backend::Auto,
            listener: Box::new(listener),
            stop: Arc::default(),
        };
        let mut runner = runner.with_engines(engines);
        runner.idle.extend(guest);
        Ok(runner)
    }

    /// What the engines run on, apart from a GPU that [`Backend::Auto`] may call on later.
    pub fn devices(&self) -> Vec<Device> {
        self.idle.iter().filter(|worker| !worker.is_guest).map(|worker| worker.engine.device()).collect()
    }

    /// While this is set, every experiment saves what it can and ends with [`Error::Interrupted`].
    pub fn stop_flag(&self) -> Arc<AtomicBool> {
        Arc::clone(&self.stop)
    }

    /// A runner with just this engine, and some threads for the work on the host.
    pub(crate) fn on(engine: Box<dyn Engine>, threads: usize) -> Result<Self> {
        let execution = Execution { backend: Backend::Cpu, threads: Some(threads), ..Execution::default() };
        Ok(Self::new(&execution)?.with_engines(vec![engine]))
    }

    fn with_engines(self, engines: Vec<Box<dyn Engine>>) -> Self {
        Self {
            idle: engines.into_iter().map(|engine| Worker::new(engine, self.host.clone())).collect(),
            ..self
        }
    }

    /// The threads for all work on the host.
    pub(crate) fn host(&self) -> &Cpu {
        &self.host
    }

    pub(crate) fn first_engine(&mut self) -> &mut dyn Engine {
        self.idle[0].engine.as_mut()
    }

    pub(crate) fn tell(&mut self, event: Event) {
        (self.listener)(event);
    }

    /// Does some work on the host's threads, and passes on what it tells its meter. If it takes any time, it is a stage of this name.
    pub(crate) fn supervise<T: Send>(&mut self, name: &str, work: impl FnOnce(&Meter) -> T + Send) -> T {
        let meter = &Meter::new(self.stop_flag());
        let host = self.host.clone();
        let (running, ended) = mpsc::channel::<()>();
        std::thread::scope(|scope| {
            let thread = scope.spawn(move || {
                let _running = running;
                host.install(|| work(meter))
            });
            let mut stage = Some(Stage::named(name));
            while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                stage.take().into_iter().for_each(|stage| self.tell(Event::Stage(stage)));
                self.tell(Event::Progress { done: meter.done().min(meter.total()), total: meter.total() });
            }
            thread.join().unwrap_or_else(|panic| resume_unwind(panic))
        })
    }

    /// Runs one ensemble, and saves nothing.
    pub(crate) fn measure(&mut self, ensemble: &Ensemble) -> Result<EnsembleProgress> {
        let mut progress = EnsembleProgress::new(ensemble);
        self.fill(std::slice::from_ref(ensemble), std::slice::from_mut(&mut progress), None)?;
        Ok(progress)
    }

    /// Runs whichever chains each ensemble still lacks. With a checkpoint, it pauses them often enough to be saved.
    pub(crate) fn fill(
        &mut self,
        ensembles: &[Ensemble],
        progress: &mut [EnsembleProgress],
        checkpoint: Option<&mut Checkpoint>,
    ) -> Result<()> {
        let mut scheduler = Scheduler::new(ensembles, progress, self.devices().len());
        self.sharing.forget_speeds();
        self.idle.iter_mut().for_each(Worker::forget_speed);
        match self.drive(ensembles, &mut scheduler, checkpoint) {
            Ok(()) if scheduler.is_complete() => Ok(()),
            Ok(()) if self.stop.load(Ordering::Relaxed) => Err(Error::Interrupted),
            Ok(()) => Err(Error::Device("no device is left; go on with `backend = cpu`".into())),
            Err(error) => Err(error),
        }
    }

    /// Keeps the workers busy until there is no task left, or a reason to stop.
    fn drive(
        &mut self,
        ensembles: &[Ensemble],
        scheduler: &mut Scheduler,
        mut checkpoint: Option<&mut Checkpoint>,
    ) -> Result<()> {
        let ensembles = &Arc::from(ensembles);
        let mut outcome = Ok(());
        let mut stopped_at = None;
        let mut has_advanced = false;
        loop {
            if outcome.is_err() || self.stop.load(Ordering::Relaxed) {
                stopped_at.get_or_insert_with(Instant::now);
                self.crew.away.iter().for_each(Assignment::stop);
            } else {
                self.send_idle_workers(ensembles, scheduler, checkpoint.is_some());
            }
            let unbooked: u64 = self.crew.advancing().map(|assignment| assignment.meter.done()).sum();
            self.tell(Event::Progress {
                done: scheduler.steps_done().saturating_add(unbooked),
                total: scheduler.steps_in_all(),
            });
            let is_over = match stopped_at {
                Some(stopped_at) => self.crew.advancing().next().is_none() || stopped_at.elapsed() > GRACE,
                None => scheduler.is_complete() || self.crew.away.is_empty(),
            };
            if is_over {
                self.crew.away.iter_mut().for_each(|assignment| abandon(assignment, scheduler));
                return outcome;
            }
            if has_advanced
                && stopped_at.is_none()
                && let Some(checkpoint) = &mut checkpoint
            {
                checkpoint(scheduler.progress(), &mut self.listener);
            }
            let returned = self.crew.receive(TICK);
            has_advanced = returned.is_some();
            match returned {
                Some(returned) => outcome = outcome.and(self.book(scheduler, returned)),
                None => self.take_back_overdue_batches(ensembles, scheduler),
            }
        }
    }

    fn send_idle_workers(&mut self, ensembles: &Arc<[Ensemble]>, scheduler: &mut Scheduler, is_saved: bool) {
        let max_batch = self.max_batch.unwrap_or(u32::MAX);
        for mut worker in std::mem::take(&mut self.idle) {
            let ensembles = Arc::clone(ensembles);
            let waiting = scheduler.waiting();
            match if worker.is_guest { self.sharing.offer(&waiting) } else { Offer::Chains(waiting) } {
                Offer::Trial(untried) => {
                    self.crew.send(worker, Purpose::Trial(untried.clone()), move |worker, meter| {
                        worker.trial(&ensembles, &untried, max_batch, meter).map(Outcome::Tried)
                    })
                }
                Offer::Chains(offered) if offered.is_empty() => self.idle.push(worker),
                Offer::Chains(offered) => {
                    let chosen = worker.choose(&ensembles, &offered, max_batch);
                    let tasks: Vec<_> = chosen
                        .iter()
                        .map(|chosen| scheduler.assign(chosen.ensemble, chosen.unstarted))
                        .collect();
                    self.crew.send(worker, Purpose::Advance(tasks.clone()), move |worker, meter| {
                        worker.advance(&ensembles, &tasks, is_saved, meter).map(Outcome::Advanced)
                    });
                }
            }
        }
    }

    /// A guest never holds up a host that has nothing else to do for longer than the host would need.
    fn take_back_overdue_batches(&mut self, ensembles: &[Ensemble], scheduler: &mut Scheduler) {
        if self.idle.iter().all(|worker| worker.is_guest) {
            return;
        }
        for assignment in self.crew.away.iter_mut().filter(|assignment| assignment.is_guest) {
            let Some(Purpose::Advance(tasks)) = &assignment.purpose else { continue };
            let steps_left = |Task { ensemble, position }: &Task| {
                let t = position.t.max(ensembles[*ensemble].saved_steps());
                (*ensemble, f64::from(position.count) * f64::from(ensembles[*ensemble].steps() - t))
            };
            let work: Vec<_> = tasks.iter().map(steps_left).collect();
            let pace = Pace {
                steps_done: assignment.meter.done(),
                elapsed: assignment.began.elapsed(),
                awaited: assignment.awaited_since.get_or_insert_with(Instant::now).elapsed(),
            };
            if self.sharing.is_overdue(&work, pace) {
                self.sharing.record_loss(tasks.iter().map(|task| task.ensemble), pace.elapsed);
                abandon(assignment, scheduler);
            }
        }
    }

    /// Takes a worker back with what came of its assignment.
    fn book(
        &mut self,
        scheduler: &mut Scheduler,
        (mut worker, assignment, outcome): (Worker, Assignment, Result<Outcome>),
    ) -> Result<()> {
        let elapsed = assignment.began.elapsed();
        let (outcome, error) = match outcome {
            Ok(outcome) => (Some(outcome), None),
            Err(error) => (None, Some(error)),
        };
        match (&assignment.purpose, outcome) {
            (Some(Purpose::Advance(tasks)), Some(Outcome::Advanced(advances))) => {
                if !worker.is_guest {
                    self.sharing.record_host(tasks[0].ensemble, assignment.meter.done(), elapsed);
                }
                self.host.install(|| {
                    tasks
                        .iter()
                        .zip(advances)
                        .for_each(|(task, advance)| scheduler.finish(task, Some(advance)))
                });
            }
            (Some(Purpose::Advance(tasks)), _) => tasks.iter().for_each(|task| scheduler.finish(task, None)),
            (Some(Purpose::Trial(_)), Some(Outcome::Tried(Some(trial)))) => {
                let ratio = self.sharing.record_trial(trial, elapsed);
                if let Some(ratio) = ratio.filter(|_| !std::mem::replace(&mut self.has_announced_guest, true))
                {
                    let device = worker.engine.device();
                    self.tell(Event::Note(format!(
                        "{device} joins, at {} times the CPU's speed",
                        significant(ratio, 2)
                    )));
                }
            }
            (Some(Purpose::Trial(untried)), _) => {
                self.sharing.record_loss(untried.iter().map(|waiting| waiting.ensemble), elapsed)
            }
            (None, _) => worker.forget_speed(),
        }
        if let Some(Error::Device(cause)) = &error {
            self.report_fault(&worker, cause);
        }
        // It goes first, so that it is the one to go on with its own batch.
        if !worker.is_retired {
            self.idle.insert(0, worker);
        }
        // Whether the run was told to stop is known here, and a worker may have been stopped for another reason.
        error.filter(|error| !matches!(error, Error::Device(_) | Error::Interrupted)).map_or(Ok(()), Err)
    }

    fn report_fault(&mut self, worker: &Worker, cause: &str) {
        let remedy = if !worker.is_retired {
            "its work runs again in smaller pieces on a fresh device"
        } else if self.falls_back {
            self.idle.extend(
                (!worker.is_guest).then(|| Worker::new(Box::new(self.host.clone()), self.host.clone())),
            );
            "its work runs on the CPU, which takes over"
        } else {
            "the device is given up"
        };
        self.tell(Event::Note(format!("{} failed ({cause}); {remedy}", worker.name())));
    }
}

/// Gives up waiting for a worker. Its batches, if it has any, wait where they stood.
fn abandon(assignment: &mut Assignment, scheduler: &mut Scheduler) {
    if let Some(Purpose::Advance(tasks)) = assignment.abandon() {
        tasks.iter().for_each(|task| scheduler.finish(task, None));
    }
}

#[cfg(all(test, feature = "gpu"))]
mod tests;
