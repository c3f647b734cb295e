//! One engine, fed slices of work that each take about the same time.

use super::Ensemble;
use super::execution::OpenGuest;
use super::progress::Advance;
use super::scheduler::{Task, Waiting};
use super::sharing::Trial;
use super::slice::Slice;
use crate::chain::{ChainSpec, Segment};
use crate::engine::{BatchLimits, Cpu, Engine, Faults, Reached, advance_in_parts, measure_seconds};
use crate::error::Result;
use crate::progress::Meter;
use crate::words::Words;
use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

// The work of each chain in one slice, in units of one step on the hypercube.
/// With less, unpacking and packing a state would take longer than its steps.
const LEAST_WORK: u64 = 1 << 10;
/// Before a speed is known. This is short on any device.
const FIRST_WORK: u64 = 1 << 15;
/// A large state gets this much for each word instead, or its first slices would only unpack and pack it.
const FIRST_WORK_PER_WORD: u64 = 1 << 8;
const MOST_FIRST_WORK: u64 = 1 << 25;
/// A slice that turns out as dear as it can be still ends within a minute.
const MOST_WORK: u64 = 1 << 33;
/// A slice may be this many times as long as the one before it.
const MOST_GROWTH: f64 = 16.0;

/// A pause sends all states to the host. In a run that is not saved, it only limits what a fault can undo,
/// so it comes this many times as late.
const UNSAVED_SLICES: f64 = 40.0;

/// A device that fails is opened afresh, unless it has had this many faults of late.
const RETRIES: u32 = 3;
/// How long a guest runs to show its speed.
const TRIAL: Duration = Duration::from_millis(200);

pub struct Worker {
    pub engine: Box<dyn Engine>,
    /// Whether it works only where it [shows](super::sharing) that this pays.
    pub is_guest: bool,
    /// Whether it has no device, or has given that up.
    pub is_retired: bool,
    /// Opens a guest's engine at its first trial. Until then the host stands in.
    open: Option<OpenGuest>,
    faults: Faults,
    /// Runs the ensembles that the engine cannot.
    host: Cpu,
    uses_host: bool,
    /// Whether the engine can run the ensembles at these places. Finding that out builds a shader.
    supports: HashMap<usize, bool>,
    /// The place of the ensemble that `uses_host` and `budget` are for.
    ensemble: Option<usize>,
    /// The steps, over all chains, that fill a slice.
    budget: u64,
}

impl Worker {
    pub fn new(engine: Box<dyn Engine>, host: Cpu) -> Self {
        Self {
            engine,
            is_guest: false,
            is_retired: false,
            open: None,
            faults: Faults::default(),
            host,
            uses_host: false,
            supports: HashMap::new(),
            ensemble: None,
            budget: 0,
        }
    }

    pub fn guest(open: OpenGuest, host: Cpu) -> Self {
        Self { is_guest: true, open: Some(open), ..Self::new(Box::new(host.clone()), host) }
    }

    pub fn name(&self) -> String {
        if self.open.is_some() { "the GPU".into() } else { self.engine.device().name }
    }

    /// Opens its device afresh after a fault, or retires.
    pub fn recover(&mut self) {
        self.faults.add(Instant::now());
        self.forget_speed();
        let may_retry = self.open.is_none() && self.faults.unforgiven(Instant::now()) <= RETRIES;
        self.is_retired = !may_retry || self.engine.recover().is_err();
    }

    /// Measures its speed on as many unstarted chains as it takes at once, if it can run any.
    pub fn trial(
        &mut self,
        ensembles: &[Ensemble],
        waiting: &[Waiting],
        max_batch: u32,
        meter: &Meter,
    ) -> Result<Option<Trial>> {
        if let Some(open) = &self.open {
            match open()? {
                Some(engine) => self.engine = engine,
                None => self.is_retired = true,
            }
            self.open = None;
        }
        let mut flight: Vec<_> = waiting.iter().map(|&waiting| Waiting { paused: 0, ..waiting }).collect();
        flight.retain(|waiting| !self.is_retired && self.supports(ensembles, waiting.ensemble));
        if flight.is_empty() {
            return Ok(None);
        }
        let flight = self.choose(ensembles, &flight, max_batch);
        // Chains that have a head start are tried without it, for as many steps.
        let times = |tried: &Waiting| {
            let ensemble = &ensembles[tried.ensemble];
            ensemble.times.iter().map(|t| t - ensemble.saved_steps()).collect()
        };
        let times: Vec<Vec<_>> = flight.iter().map(times).collect();
        let segment = |index: usize| {
            let Ensemble { spec, seed, .. } = &ensembles[flight[index].ensemble];
            let whole = Segment::whole(spec, *seed, flight[index].unstarted, &times[index]);
            Segment { takes_counts: true, meter, ..whole }
        };
        let segments: Vec<_> = (0..flight.len()).map(segment).collect();
        let seconds = measure_seconds(&segments, TRIAL, |segments, sink| {
            self.engine.advance_for(segments, Duration::MAX, sink)
        })?;
        Ok(Some(Trial { flight, seconds }))
    }

    fn supports(&mut self, ensembles: &[Ensemble], index: usize) -> bool {
        *self.supports.entry(index).or_insert_with(|| self.engine.supports(&ensembles[index].spec))
    }

    /// Turns to another list of ensembles, or to the same on a fresh device.
    pub fn forget_speed(&mut self) {
        self.ensemble = None;
        self.supports.clear();
    }

    fn engine(&mut self) -> &mut dyn Engine {
        if self.uses_host { &mut self.host } else { self.engine.as_mut() }
    }

    fn limits(&mut self, ensemble: &Ensemble) -> BatchLimits {
        self.engine().batch_limits(&ensemble.spec, ensemble.times.len())
    }

    fn budget(&mut self, ensemble: &Ensemble) -> u64 {
        let chains = self.limits(ensemble).least as u64;
        let first_work =
            (FIRST_WORK_PER_WORD * ensemble.spec.state_words() as u64).clamp(FIRST_WORK, MOST_FIRST_WORK);
        let [first, most] = [first_work, MOST_WORK].map(|work| chains * steps_for(work, &ensemble.spec));
        self.budget.clamp(first, most)
    }

    /// Chooses its next chains, and gives their numbers as `unstarted`. Of the first ensemble that waits, it takes
    /// as many as can finish in one slice; if those are too few, enough to fill the engine. An engine that runs
    /// several segments together adds later ensembles while it has room for all their chains.
    pub fn choose(&mut self, ensembles: &[Ensemble], waiting: &[Waiting], max_batch: u32) -> Vec<Waiting> {
        let Some((&first, later)) = waiting.split_first() else { return Vec::new() };
        let ensemble = &ensembles[first.ensemble];
        if self.ensemble.replace(first.ensemble) != Some(first.ensemble) {
            self.uses_host = !self.supports(ensembles, first.ensemble);
            self.budget = 0;
        }
        let BatchLimits { least, most, together, .. } = self.limits(ensemble);
        let size =
            (self.budget(ensemble) / u64::from(first.steps.max(1))).clamp(least as u64, most as u64) as u32;
        let mut chosen = vec![Waiting { unstarted: first.chains().min(size).min(max_batch), ..first }];
        let share = |chains: u32, most: usize| f64::from(chains) / (most as f64).min(max_batch.into());
        let mut filled = share(first.chains(), most);
        for &next in later.iter().take(together.unwrap_or(1) - 1) {
            filled += share(next.chains(), self.limits(&ensembles[next.ensemble]).most);
            if filled > 1.0 || !self.supports(ensembles, next.ensemble) {
                break;
            }
            chosen.push(Waiting { unstarted: next.chains(), ..next });
        }
        chosen
    }

    /// Advances the batches that it has chosen by one slice. The meter counts their steps, over all chains.
    pub fn advance(
        &mut self,
        ensembles: &[Ensemble],
        tasks: &[Task],
        is_saved: bool,
        meter: &Meter,
    ) -> Result<Vec<Advance>> {
        let after_head_start = |task: &Task| Task {
            position: task.position.after_head_start(&ensembles[task.ensemble]),
            ..*task
        };
        let tasks: Vec<_> = self.host.install(|| tasks.iter().map(after_head_start).collect());
        let first = &tasks[0];
        let ensemble = &ensembles[first.ensemble];
        let limits = self.limits(ensemble);
        if limits.together.is_none() || first.position.count as usize > limits.most {
            return Ok(vec![self.advance_by_budget(ensemble, first, meter)?]);
        }
        let mut slices: Vec<_> = tasks
            .iter()
            .map(|task| Slice::new(&ensembles[task.ensemble], &task.position, u32::MAX, meter))
            .collect();
        let segments: Vec<_> = slices.iter().map(|slice| slice.segment).collect();
        let duration = Duration::from_secs_f64(limits.seconds * if is_saved { 1.0 } else { UNSAVED_SLICES });
        let reached = self.engine.advance_for(&segments, duration, &mut |index, observations| {
            // Such an engine looks at the meter itself, and pauses.
            slices[index].absorb(segments[index].chains, observations).or(Ok(()))
        })?;
        let device = self.engine.device();
        let ends = slices.into_iter().zip(reached);
        Ok(self.host.install(|| ends.map(|(slice, reached)| slice.end(reached, device.clone())).collect()))
    }

    /// For an engine that cannot pause a batch, the length of a slice is guessed from the one before.
    fn advance_by_budget(&mut self, ensemble: &Ensemble, task: &Task, meter: &Meter) -> Result<Advance> {
        let limits = self.limits(ensemble);
        let budget = self.budget(ensemble);
        // A batch that leaves the engine partly idle takes about as long as one that fills it.
        let lanes = (task.position.count as usize).max(limits.least);
        let steps = (budget / lanes as u64).max(steps_for(LEAST_WORK, &ensemble.spec));
        let mut slice = Slice::new(ensemble, &task.position, steps.try_into().unwrap_or(u32::MAX), meter);
        let segment = slice.segment;
        let clock = Instant::now();
        let states = advance_in_parts(self.engine(), &segment, &mut |part, observations| {
            slice.absorb(part, observations)
        })?;
        let done = lanes as f64 * f64::from(segment.steps().max(1));
        let room = limits.seconds / clock.elapsed().as_secs_f64();
        let fitting = (done * room.min(MOST_GROWTH)) as u64;
        // A short last slice that ends early says nothing against the budget.
        self.budget = if room < 1.0 { fitting } else { fitting.max(budget) };
        let device = self.engine().device();
        Ok(self
            .host
            .install(|| slice.end(Reached { t: segment.to, states: Arc::new(Words(states)) }, device)))
    }
}

fn steps_for(work: u64, spec: &ChainSpec) -> u64 {
    (work / spec.overrides.worst_step_cost()).max(1)
}
