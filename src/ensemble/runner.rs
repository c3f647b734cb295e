//! Owns the threads and the clock. The calling thread alone keeps the counts, saves them and calls
//! the listener. Workers get their tasks by value and send their results back, so there is no lock.

use super::progress::Advance;
use super::scheduler::{Scheduler, Task};
use super::worker::Worker;
use super::{Backend, Ensemble, EnsembleProgress, Event, Execution};
use crate::engine::{Cpu, Device, Engine};
use crate::error::{Error, Result};
use crate::progress::Meter;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

/// A device that fails is opened afresh this many times.
const RETRIES: u32 = 3;
/// With the longest slice and the save itself, a kill then loses under a minute.
const LONGEST_UNSAVED: Duration = Duration::from_secs(40);
/// The listener hears of progress at least this often.
const TICK: Duration = Duration::from_millis(100);

/// Stores the progress of a run.
pub(crate) type Save<'a> = dyn FnMut(&[EnsembleProgress]) -> Result<()> + 'a;

/// Open engines, ready for any number of experiments.
pub struct Runner {
    /// Those that have no task.
    idle: Vec<Worker>,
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
        mut listener: impl FnMut(Event) + Send + 'static,
    ) -> Result<Self> {
        let host = execution.host()?;
        let engines = execution.engines(&host, &mut |note| listener(Event::Note(note)))?;
        let runner = Self {
            idle: Vec::new(),
            host,
            max_batch: execution.batch,
            falls_back: execution.backend == Backend::Auto,
            listener: Box::new(listener),
            stop: Arc::default(),
        };
        Ok(runner.with_engines(engines))
    }

    /// What the engines run on.
    pub fn devices(&self) -> Vec<Device> {
        self.idle.iter().map(|worker| worker.engine.device()).collect()
    }

    /// While this is set, every experiment saves what it can and ends with [`Error::Interrupted`].
    pub fn stop_flag(&self) -> Arc<AtomicBool> {
        Arc::clone(&self.stop)
    }

    pub(crate) fn with_engines(self, engines: Vec<Box<dyn Engine>>) -> Self {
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

    /// Does some work on the host's threads, and passes on what it tells its meter.
    pub(crate) fn supervise<T: Send>(&mut self, work: impl FnOnce(&Meter) -> T + Send) -> T {
        let meter = &Meter::new(self.stop_flag());
        let host = self.host.clone();
        let (running, ended) = mpsc::channel::<()>();
        std::thread::scope(|scope| {
            let thread = scope.spawn(move || {
                let _running = running;
                host.install(|| work(meter))
            });
            while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                self.tell(Event::Progress { done: meter.done().min(meter.total()), total: meter.total() });
            }
            thread.join().unwrap_or_else(|panic| resume_unwind(panic))
        })
    }

    /// Runs one ensemble, and saves nothing.
    pub(crate) fn measure(&mut self, ensemble: &Ensemble) -> Result<EnsembleProgress> {
        let mut progress = EnsembleProgress::new(ensemble);
        self.fill(std::slice::from_ref(ensemble), std::slice::from_mut(&mut progress), &mut |_| Ok(()))?;
        Ok(progress)
    }

    /// Runs whichever chains each ensemble still lacks. It calls `save` now and then, and at the
    /// end, also after an interruption or a device's failure.
    pub(crate) fn fill(
        &mut self,
        ensembles: &[Ensemble],
        progress: &mut [EnsembleProgress],
        save: &mut Save,
    ) -> Result<()> {
        let mut scheduler = Scheduler::new(ensembles, progress, self.max_batch, self.idle.len());
        self.idle.iter_mut().for_each(Worker::forget_speed);
        let outcome = self.drive(ensembles, &mut scheduler, save);
        save(scheduler.progress())?;
        match outcome {
            Ok(()) if scheduler.is_complete() => Ok(()),
            Ok(()) if self.idle.is_empty() => {
                Err(Error::Device("no device is left; go on with `backend = cpu`".into()))
            }
            Ok(()) => Err(Error::Interrupted),
            Err(error) => Err(error),
        }
    }

    /// Keeps the workers busy until there is no task left, or a reason to stop.
    fn drive(&mut self, ensembles: &[Ensemble], scheduler: &mut Scheduler, save: &mut Save) -> Result<()> {
        let mut saves = SaveTimer::new();
        let mut outcome = Ok(());
        let (sender, results) = mpsc::channel();
        std::thread::scope(|scope| {
            // The meters of the tasks under way. A task drops its own before it reports.
            let mut meters: Vec<Weak<Meter>> = Vec::new();
            let mut busy = 0;
            loop {
                let may_start = outcome.is_ok() && !self.stop.load(Ordering::Relaxed);
                for mut worker in std::mem::take(&mut self.idle) {
                    let task = may_start
                        .then(|| scheduler.assign(|index| worker.batch_size(index, &ensembles[index])));
                    let Some(task) = task.flatten() else {
                        self.idle.push(worker);
                        continue;
                    };
                    let meter = Arc::new(Meter::new(self.stop_flag()));
                    meters.push(Arc::downgrade(&meter));
                    busy += 1;
                    let sender = sender.clone();
                    scope.spawn(move || {
                        let advance = || worker.advance(&ensembles[task.ensemble], &task.position, &meter);
                        // A model's own code may panic. That must reach the caller, and not leave it waiting.
                        let advance = catch_unwind(AssertUnwindSafe(advance));
                        drop(meter);
                        drop(sender.send((worker, task, advance)));
                    });
                }
                meters.retain(|meter| meter.strong_count() > 0);
                let unbooked: u64 = meters.iter().filter_map(Weak::upgrade).map(|meter| meter.done()).sum();
                self.tell(Event::Progress {
                    done: scheduler.steps_done().saturating_add(unbooked),
                    total: scheduler.steps_in_all(),
                });
                if busy == 0 {
                    return outcome;
                }
                // The workers have their next tasks by now, so they go on while this thread saves.
                outcome = outcome.and_then(|()| saves.save_if_due(|| save(scheduler.progress())));
                if let Ok((worker, task, advance)) = results.recv_timeout(TICK) {
                    busy -= 1;
                    let advance = advance.unwrap_or_else(|panic| resume_unwind(panic));
                    outcome = outcome.and(self.book(scheduler, worker, &task, advance));
                }
            }
        })
    }

    /// Takes a worker back with what came of its task.
    fn book(
        &mut self,
        scheduler: &mut Scheduler,
        worker: Worker,
        task: &Task,
        advance: Result<Advance>,
    ) -> Result<()> {
        let (advance, error) = match advance {
            Ok(advance) => (Some(advance), None),
            Err(error) => (None, Some(error)),
        };
        self.host.install(|| scheduler.finish(task, advance));
        if let Some(Error::Device(cause)) = &error {
            self.recover(worker, cause);
            return Ok(());
        }
        self.idle.push(worker);
        error.map_or(Ok(()), Err)
    }

    fn recover(&mut self, mut worker: Worker, cause: &str) {
        let name = worker.engine.device().name;
        worker.faults += 1;
        worker.forget_speed();
        let remedy = if worker.faults <= RETRIES && worker.engine.recover().is_ok() {
            self.idle.push(worker);
            "runs again in smaller pieces on a fresh device"
        } else if self.falls_back {
            self.idle.push(Worker::new(Box::new(self.host.clone()), self.host.clone()));
            "runs again on the CPU, which takes over"
        } else {
            "the device is given up"
        };
        self.tell(Event::Note(format!("{name} failed ({cause}); its batch is discarded and {remedy}")));
    }
}

/// Saves grow rarer as a run goes on, and take at most a hundredth of its time if they can.
struct SaveTimer {
    began: Instant,
    next: Instant,
}

impl SaveTimer {
    const SHORTEST_PAUSE: Duration = Duration::from_secs(1);

    fn new() -> Self {
        Self { began: Instant::now(), next: Instant::now() + Self::SHORTEST_PAUSE }
    }

    fn save_if_due(&mut self, save: impl FnOnce() -> Result<()>) -> Result<()> {
        let clock = Instant::now();
        if clock >= self.next {
            save()?;
            let pause = (100 * clock.elapsed()).max(self.began.elapsed() / 4);
            self.next = Instant::now() + pause.clamp(Self::SHORTEST_PAUSE, LONGEST_UNSAVED);
        }
        Ok(())
    }
}

#[cfg(all(test, feature = "gpu"))]
mod tests {
    use super::*;
    use crate::engine::Reference;
    use crate::engine::gpu::Sabotage;
    use crate::ensemble::{ChainIds, Tally};
    use crate::model::hypercube::Cube;
    use crate::model::{Kernel, Model, Target};

    const CHAINS: u32 = 300;

    fn ensemble() -> Ensemble {
        let cube = Cube::new(&Model::new(100, Target::theta(0.5), Kernel::Lazy).unwrap(), 60).unwrap();
        Ensemble::new(cube.single(), 3, ChainIds::first(CHAINS), vec![0, 10, 900, 2000])
    }

    fn expected() -> Tally {
        let mut runner =
            Runner::new(&Execution { backend: Backend::Reference, ..Execution::default() }).unwrap();
        runner.measure(&ensemble()).unwrap().tally.clone()
    }

    /// Runs the ensemble on these engines, and returns the notes too.
    fn measure(engines: Vec<Box<dyn Engine>>, falls_back: bool) -> (Result<EnsembleProgress>, Vec<String>) {
        let (sender, events) = std::sync::mpsc::channel();
        let execution = Execution { backend: Backend::Cpu, ..Execution::default() };
        let mut runner = Runner::with_listener(&execution, move |event| sender.send(event).unwrap())
            .unwrap()
            .with_engines(engines);
        runner.falls_back = falls_back;
        let outcome = runner.measure(&ensemble());
        (
            outcome,
            events
                .try_iter()
                .filter_map(|event| if let Event::Note(note) = event { Some(note) } else { None })
                .collect(),
        )
    }

    fn sabotaged(plan: Vec<Option<Sabotage>>) -> Option<Box<dyn Engine>> {
        let mut gpu = crate::testing::gpu()?;
        gpu.sabotage = plan;
        Some(Box::new(gpu))
    }

    #[test]
    fn each_device_fault_is_caught_and_leaves_the_result_unchanged() {
        use Sabotage::*;
        for fault in [Loss, OutOfMemory, ZeroedReadback, SkippedWorkgroups, ShortenedSteps, WrongKey] {
            // The second dispatch fails, after the first has already given observations.
            let Some(gpu) = sabotaged(vec![None, Some(fault)]) else { return };
            let (outcome, notes) = measure(vec![gpu], false);
            assert_eq!(outcome.unwrap().tally, expected(), "{fault:?}");
            assert!(notes.len() == 1 && notes[0].contains("fresh device"), "{fault:?}: {notes:?}");
        }
    }

    #[test]
    fn a_device_that_keeps_failing_is_replaced_or_reported() {
        let broken = || sabotaged(vec![Some(Sabotage::ZeroedReadback); 1000]);
        let Some(gpu) = broken() else { return };
        let (outcome, notes) = measure(vec![gpu], true);
        assert_eq!(outcome.unwrap().tally, expected());
        assert!(notes.last().unwrap().contains("on the CPU"), "{notes:?}");

        assert!(matches!(measure(vec![broken().unwrap()], false).0, Err(Error::Device(_))));
        assert_eq!(measure(vec![broken().unwrap(), Box::new(Reference)], false).0.unwrap().tally, expected());
    }

    #[test]
    fn several_engines_share_one_ensemble() {
        let host = Execution::default().host().unwrap();
        let mut engines: Vec<Box<dyn Engine>> = vec![Box::new(Reference), Box::new(host)];
        engines.extend(sabotaged(Vec::new()));
        assert_eq!(measure(engines, false).0.unwrap().tally, expected());
    }

    /// Each engine bins on the one host thread while the other waits for it, as two GPUs do under
    /// `--threads 1`. A scheduler that held a lock across either wait would hang here.
    #[test]
    fn two_engines_that_share_one_thread_finish() {
        let execution =
            Execution { backend: Backend::Cpu, threads: Some(1), batch: Some(1), ..Execution::default() };
        let runner = Runner::new(&execution).unwrap();
        let host = runner.host().clone();
        let open = || -> Box<dyn Engine> {
            match crate::testing::gpu_with_host(host.clone()) {
                Some(gpu) => Box::new(gpu),
                None => Box::new(host.clone()),
            }
        };
        let mut runner = runner.with_engines(vec![open(), open(), Box::new(host.clone())]);
        assert_eq!(runner.measure(&ensemble()).unwrap().tally, expected());
    }

    #[test]
    fn work_on_the_host_reports_its_progress_and_can_be_stopped() {
        let (sender, events) = mpsc::channel();
        let execution = Execution { backend: Backend::Cpu, ..Execution::default() };
        let mut runner = Runner::with_listener(&execution, move |event| drop(sender.send(event))).unwrap();
        let stop = runner.stop_flag();
        let outcome = runner.supervise(move |meter| {
            meter.expect(10);
            meter.advance(3)?;
            events.iter().find(|event| *event == Event::Progress { done: 3, total: 10 });
            stop.store(true, Ordering::Relaxed);
            meter.advance(1)
        });
        assert!(matches!(outcome, Err(Error::Interrupted)));
    }
}
