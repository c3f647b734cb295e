//! Runners with engines that fail, hang or share their work.

use super::*;
use crate::chain::{ChainSpec, Segment};
use crate::engine::gpu::Sabotage;
use crate::engine::{BatchLimits, Reached, Reference, Sink, Sinks};
use crate::ensemble::scheduler::Waiting;
use crate::ensemble::sharing::Trial;
use crate::ensemble::{ChainIds, Tally};
use crate::model::hypercube::Cube;
use crate::model::{Kernel, Model, Target};

const CHAINS: u32 = 300;

fn ensemble() -> Ensemble {
    let cube = Cube::new(&Model::new(100, Target::theta(0.5), Kernel::Lazy).unwrap(), 60);
    Ensemble::new(cube.single(), 3, ChainIds::first(CHAINS), vec![0, 10, 900, 2000])
}

fn expected() -> Tally {
    let mut runner = Runner::new(&Execution { backend: Backend::Reference, ..Execution::default() }).unwrap();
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
    for fault in [Loss, Hang, OutOfMemory, ZeroedReadback, SkippedWorkgroups, ShortenedSteps, WrongKey] {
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
    let outcome = runner.supervise("", move |meter| {
        meter.expect(10);
        meter.advance(3)?;
        events.iter().find(|event| *event == Event::Progress { done: 3, total: 10 });
        stop.store(true, Ordering::Relaxed);
        meter.advance(1)
    });
    assert!(matches!(outcome, Err(Error::Interrupted)));
}

/// An engine that never returns, as when a driver hangs. It says when it has been entered.
struct Hung(mpsc::Sender<()>);

impl Engine for Hung {
    fn device(&self) -> Device {
        Reference.device()
    }

    fn batch_limits(&self, spec: &ChainSpec, observations: usize) -> BatchLimits {
        Reference.batch_limits(spec, observations)
    }

    fn advance(&mut self, _segment: &Segment, _sink: &mut Sink) -> Result<Vec<u32>> {
        let _ = self.0.send(());
        loop {
            std::thread::park();
        }
    }
}

#[test]
fn a_run_can_be_stopped_while_its_device_hangs() {
    let (sender, entered) = mpsc::channel();
    let mut runner = Runner::new(&Execution { backend: Backend::Cpu, ..Execution::default() })
        .unwrap()
        .with_engines(vec![Box::new(Hung(sender))]);
    let stop = runner.stop_flag();
    std::thread::spawn(move || stop.store(entered.recv().is_ok(), Ordering::Relaxed));
    assert!(matches!(runner.measure(&ensemble()), Err(Error::Interrupted)));
}

/// A guest that was given every chain, on the strength of a trial, and then hangs.
#[test]
fn the_host_takes_a_batch_back_from_a_guest_that_holds_up_the_end() {
    let (sender, entered) = mpsc::channel();
    let mut runner = Runner::new(&Execution { backend: Backend::Cpu, ..Execution::default() }).unwrap();
    let mut guest = Worker::new(Box::new(Hung(sender)), runner.host.clone());
    guest.is_guest = true;
    runner.idle.insert(0, guest);
    let second = Duration::from_secs(1);
    let flight = vec![Waiting { ensemble: 0, steps: 2000, paused: 0, unstarted: CHAINS }];
    runner.sharing.record_host(0, 10_000_000, second);
    runner.sharing.record_trial(Trial { flight, seconds: 1e-9 }, second);

    let ensembles = [ensemble()];
    let mut progress = [EnsembleProgress::new(&ensembles[0])];
    runner.drive(&ensembles, &mut Scheduler::new(&ensembles, &mut progress, 1), None).unwrap();
    assert!(entered.recv().is_ok() && progress[0].tally == expected());
}

/// An engine that notes how many segments each of its flights has.
struct Counting(Box<dyn Engine>, mpsc::Sender<usize>);

impl Engine for Counting {
    fn device(&self) -> Device {
        self.0.device()
    }

    fn batch_limits(&self, spec: &ChainSpec, observations: usize) -> BatchLimits {
        // With no time to spare, a flight pauses after each dispatch.
        BatchLimits {
            most: 3 * CHAINS as usize + 1,
            least: CHAINS as usize,
            seconds: 0.0,
            ..self.0.batch_limits(spec, observations)
        }
    }

    fn advance(&mut self, segment: &Segment, sink: &mut Sink) -> Result<Vec<u32>> {
        self.0.advance(segment, sink)
    }

    fn advance_for(
        &mut self,
        segments: &[Segment],
        duration: Duration,
        sink: &mut Sinks,
    ) -> Result<Vec<Reached>> {
        let _ = self.1.send(segments.len());
        self.0.advance_for(segments, duration, sink)
    }

    fn recover(&mut self) -> Result<()> {
        self.0.recover()
    }
}

#[test]
fn a_gpu_takes_as_many_ensembles_at_once_as_fit_and_a_fault_loses_none() {
    let Some(gpu) = sabotaged(vec![None, None, None, None, Some(Sabotage::WrongKey)]) else { return };
    let (sender, flights) = mpsc::channel();
    let ensembles = vec![ensemble(); 5];
    let mut progress: Vec<_> = ensembles.iter().map(EnsembleProgress::new).collect();
    let mut runner = Runner::on(Box::new(Counting(gpu, sender)), 1).unwrap();
    runner.fill(&ensembles, &mut progress, None).unwrap();
    assert!(progress.iter().all(|progress| progress.tally == expected()));
    let mut sizes: Vec<_> = flights.try_iter().collect();
    assert!(sizes.len() > 3);
    sizes.dedup();
    assert_eq!(sizes, [3, 2]);
}

/// The host is said to be so slow that it should keep only one chain of each ensemble, and it is then left out.
#[test]
fn a_guest_wins_one_trial_for_several_ensembles_and_takes_its_share_of_each() {
    if crate::testing::gpu().is_none() {
        return;
    }
    let mut runner = Runner::new(&Execution { backend: Backend::Cpu, ..Execution::default() }).unwrap();
    runner.idle = vec![Worker::guest(Box::new(|| Ok(sabotaged(Vec::new()))), runner.host.clone())];
    runner.sharing.record_host(0, 1, Duration::from_secs(1));
    let ensembles = vec![ensemble(); 3];
    let mut progress: Vec<_> = ensembles.iter().map(EnsembleProgress::new).collect();
    runner.drive(&ensembles, &mut Scheduler::new(&ensembles, &mut progress, 1), None).unwrap();
    assert!(runner.has_announced_guest && progress.iter().all(|progress| progress.finished() == CHAINS - 1));

    Runner::on(Box::new(Reference), 1).unwrap().fill(&ensembles, &mut progress, None).unwrap();
    assert!(progress.iter().all(|progress| progress.tally == expected()));
}
