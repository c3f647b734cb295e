//! Shares batches among engines, saves as it goes, and outlives device faults.

use super::ledger::Position;
use super::worker::Worker;
use super::{Backend, Ensemble, EnsembleProgress, Execution};
use crate::chain::ChainIds;
use crate::engine::{Cpu, Device, Engine};
use crate::error::{Error, Result};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

/// A device gets this many fresh starts.
const RETRIES: u32 = 3;
/// With the longest slice and the save itself, a kill then loses under a minute.
const LONGEST_UNSAVED: Duration = Duration::from_secs(40);

/// What a runner tells its caller.
#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    /// The steps taken by all chains, and the steps in all.
    Progress {
        /// Those of earlier runs included.
        done: u64,
        /// Of the present stage, where there are several.
        total: u64,
    },
    /// A new stage begins.
    Stage(String),
    /// Something went wrong and was dealt with.
    Note(String),
}

/// Stores the ledgers of a run.
pub type Save<'a> = dyn FnMut(&[EnsembleProgress]) -> Result<()> + Send + 'a;

/// Open engines, ready to run ensembles.
pub struct Runner {
    workers: Vec<Worker>,
    settings: Settings,
}

struct Settings {
    host: Cpu,
    batch: Option<u32>,
    falls_back: bool,
    listener: Box<dyn Fn(Event) + Send + Sync>,
    stop: Arc<AtomicBool>,
}

impl Runner {
    /// Opens the engines, and tells nobody of its progress.
    pub fn new(execution: &Execution) -> Result<Self> {
        Self::with_listener(execution, |_| ())
    }

    /// Opens the engines.
    pub fn with_listener(
        execution: &Execution,
        listener: impl Fn(Event) + Send + Sync + 'static,
    ) -> Result<Self> {
        let host = execution.host()?;
        let engines = execution.engines(&host, &mut |note| listener(Event::Note(note)))?;
        let batch = execution.batch;
        let falls_back = execution.backend == Backend::Auto;
        let settings =
            Settings { host, batch, falls_back, listener: Box::new(listener), stop: Arc::default() };
        Ok(Self { workers: Vec::new(), settings }.with_engines(engines))
    }

    /// Replaces the engines.
    pub fn with_engines(self, engines: Vec<Box<dyn Engine>>) -> Self {
        Self { workers: engines.into_iter().map(Worker::new).collect(), ..self }
    }

    /// What the engines run on.
    pub fn devices(&self) -> Vec<Device> {
        self.workers.iter().map(|worker| worker.engine.device()).collect()
    }

    /// The threads for all work on the host.
    pub fn host(&self) -> &Cpu {
        &self.settings.host
    }

    /// Once this is set, a run saves and ends with [`Error::Interrupted`].
    pub fn stop_flag(&self) -> Arc<AtomicBool> {
        Arc::clone(&self.settings.stop)
    }

    pub(crate) fn first_engine(&mut self) -> &mut dyn Engine {
        self.workers[0].engine.as_mut()
    }

    pub(crate) fn tell(&self, event: Event) {
        (self.settings.listener)(event);
    }

    /// Runs the first `chains` chains of an ensemble, and saves nothing.
    pub fn measure(&mut self, ensemble: &Ensemble, chains: u32) -> Result<EnsembleProgress> {
        let mut ledgers = [EnsembleProgress::new(ensemble)];
        let chains = ChainIds { first: 0, stride: 1, count: chains as usize };
        self.fill(std::slice::from_ref(ensemble), chains, &mut ledgers, &mut |_| Ok(()))?;
        let [ledger] = ledgers;
        Ok(ledger)
    }

    /// Runs whichever of these chains each ensemble's ledger lacks. It calls `save` now and then,
    /// and at the end, also after an interruption or a device's failure.
    pub fn fill(
        &mut self,
        ensembles: &[Ensemble],
        chains: ChainIds,
        ledgers: &mut [EnsembleProgress],
        save: &mut Save,
    ) -> Result<()> {
        let began = Instant::now();
        let books = Mutex::new(Books {
            ledgers,
            save,
            began,
            next_save: began + Duration::from_secs(1),
            failure: None,
        });
        let shift = Shift { settings: &self.settings, ensembles, chains, workers: self.workers.len(), books };
        shift.report(&shift.books(), 0);
        // A worker that gives up may leave a batch behind after the others have gone.
        while shift.has_work() && !self.workers.is_empty() {
            std::thread::scope(|scope| {
                for worker in &mut self.workers {
                    scope.spawn(|| shift.work(worker));
                }
            });
            self.workers.retain(|worker| worker.faults <= RETRIES);
        }
        let mut books = shift.books();
        let is_complete = shift.is_complete(&books);
        let failure = books.failure.take();
        books.save()?;
        match failure {
            Some(error) => Err(error),
            None if is_complete => Ok(()),
            None if self.workers.is_empty() => {
                Err(Error::Device("no device is left; go on with `backend = cpu`".into()))
            }
            None => Err(Error::Interrupted),
        }
    }
}

/// What the workers of one call share.
struct Shift<'a, 'b> {
    settings: &'a Settings,
    ensembles: &'a [Ensemble],
    chains: ChainIds,
    workers: usize,
    books: Mutex<Books<'a, 'b>>,
}

struct Books<'a, 'b> {
    ledgers: &'a mut [EnsembleProgress],
    save: &'a mut Save<'b>,
    began: Instant,
    next_save: Instant,
    failure: Option<Error>,
}

impl Books<'_, '_> {
    /// Saves grow rarer as a run goes on, and take at most a hundredth of its time if they can.
    fn save(&mut self) -> Result<()> {
        let clock = Instant::now();
        (self.save)(self.ledgers)?;
        let pause = (100 * clock.elapsed()).max(self.began.elapsed() / 4);
        self.next_save = Instant::now() + pause.clamp(Duration::from_secs(1), LONGEST_UNSAVED);
        Ok(())
    }
}

impl<'a, 'b> Shift<'a, 'b> {
    fn books(&self) -> MutexGuard<'_, Books<'a, 'b>> {
        self.books.lock().expect("no worker panics with the books open")
    }

    fn is_stopped(&self) -> bool {
        self.settings.stop.load(Ordering::Relaxed)
    }

    fn is_complete(&self, books: &Books) -> bool {
        books.ledgers.iter().all(|ledger| ledger.finished() as usize == self.chains.count)
    }

    fn has_work(&self) -> bool {
        let books = self.books();
        !self.is_stopped() && books.failure.is_none() && !self.is_complete(&books)
    }

    fn report(&self, books: &Books, unbooked: u64) {
        let mut done = unbooked;
        let mut total = 0_u64;
        for (ensemble, ledger) in self.ensembles.iter().zip(&*books.ledgers) {
            done = done.saturating_add(ledger.steps_done(ensemble.steps()));
            total = total.saturating_add(self.chains.count as u64 * u64::from(ensemble.steps()));
        }
        (self.settings.listener)(Event::Progress { done, total });
    }

    fn work(&self, worker: &mut Worker) {
        for (index, ensemble) in self.ensembles.iter().enumerate() {
            worker.forget_speed();
            while let Some(claim) = self.claim(worker, index) {
                let chains = ChainIds {
                    first: self.chains.get(claim.first as usize),
                    count: claim.count as usize,
                    ..self.chains
                };
                let outcome = worker.advance(ensemble, chains, &claim, &|steps| {
                    self.report(&self.books(), steps);
                    if self.is_stopped() { Err(Error::Interrupted) } else { Ok(()) }
                });
                let (advance, error) = match outcome {
                    Ok(advance) => (Some(advance), None),
                    Err(error) => (None, Some(error)),
                };
                let mut books = self.books();
                let ledger = &mut books.ledgers[index];
                self.settings.host.install(|| ledger.release(&claim, advance));
                self.report(&books, 0);
                if Instant::now() >= books.next_save && books.failure.is_none() {
                    books.failure = books.save().err();
                }
                drop(books);
                match error {
                    Some(Error::Device(cause)) => self.recover(worker, &cause),
                    Some(error) => drop(self.books().failure.get_or_insert(error)),
                    None => {}
                }
            }
        }
    }

    fn claim(&self, worker: &Worker, index: usize) -> Option<Position> {
        if worker.faults > RETRIES || !self.has_work() {
            return None;
        }
        let ensemble = &self.ensembles[index];
        let total = self.chains.count as u32;
        let ledger = &mut self.books().ledgers[index];
        let mut wanted = worker.batch_size(ensemble).min(self.settings.batch.unwrap_or(u32::MAX));
        if self.workers > 1 {
            // Batches shrink toward the end, so that fast and slow devices finish together.
            wanted = wanted.min((total - ledger.issued()).max(total / 4).div_ceil(2 * self.workers as u32));
        }
        ledger.claim(ensemble, total, wanted)
    }

    fn recover(&self, worker: &mut Worker, cause: &str) {
        let name = worker.engine.device().name;
        worker.faults += 1;
        worker.forget_speed();
        let remedy = if worker.faults <= RETRIES && worker.engine.recover().is_ok() {
            "runs again in smaller pieces on a fresh device"
        } else if self.settings.falls_back {
            *worker = Worker::new(Box::new(self.settings.host.clone()));
            "runs again on the CPU, which takes over"
        } else {
            worker.faults = RETRIES + 1;
            "the device is given up"
        };
        (self.settings.listener)(Event::Note(format!(
            "{name} failed ({cause}); its batch is discarded and {remedy}"
        )));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::Reference;
    use crate::engine::gpu::Sabotage;
    use crate::ensemble::Tally;
    use crate::model::hypercube::Cube;
    use crate::model::{Kernel, Model, Target};

    const CHAINS: u32 = 300;

    fn ensemble() -> Ensemble {
        let cube = Cube::new(&Model::new(100, Target::theta(0.5), Kernel::Lazy).unwrap(), 60).unwrap();
        Ensemble::new(cube.single(), 3, vec![0, 10, 900, 2000])
    }

    fn expected() -> Tally {
        let mut runner =
            Runner::new(&Execution { backend: Backend::Reference, ..Execution::default() }).unwrap();
        runner.measure(&ensemble(), CHAINS).unwrap().tally().clone()
    }

    /// Runs the ensemble on these engines, and returns the notes too.
    fn measure(engines: Vec<Box<dyn Engine>>, falls_back: bool) -> (Result<EnsembleProgress>, Vec<String>) {
        let (sender, events) = std::sync::mpsc::channel();
        let execution = Execution { backend: Backend::Cpu, ..Execution::default() };
        let mut runner = Runner::with_listener(&execution, move |event| sender.send(event).unwrap())
            .unwrap()
            .with_engines(engines);
        runner.settings.falls_back = falls_back;
        let outcome = runner.measure(&ensemble(), CHAINS);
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
            // The second dispatch fails, after the first has already given records.
            let Some(gpu) = sabotaged(vec![None, Some(fault)]) else { return };
            let (outcome, notes) = measure(vec![gpu], false);
            assert_eq!(outcome.unwrap().tally(), &expected(), "{fault:?}");
            assert!(notes.len() == 1 && notes[0].contains("fresh device"), "{fault:?}: {notes:?}");
        }
    }

    #[test]
    fn a_device_that_keeps_failing_is_replaced_or_reported() {
        let broken = || sabotaged(vec![Some(Sabotage::ZeroedReadback); 1000]);
        let Some(gpu) = broken() else { return };
        let (outcome, notes) = measure(vec![gpu], true);
        assert_eq!(outcome.unwrap().tally(), &expected());
        assert!(notes.last().unwrap().contains("on the CPU"), "{notes:?}");

        assert!(matches!(measure(vec![broken().unwrap()], false).0, Err(Error::Device(_))));
        assert_eq!(
            measure(vec![broken().unwrap(), Box::new(Reference)], false).0.unwrap().tally(),
            &expected()
        );
    }

    #[test]
    fn several_engines_share_one_ensemble() {
        let host = Execution::default().host().unwrap();
        let mut engines: Vec<Box<dyn Engine>> = vec![Box::new(Reference), Box::new(host)];
        engines.extend(sabotaged(Vec::new()));
        assert_eq!(measure(engines, false).0.unwrap().tally(), &expected());
    }
}
