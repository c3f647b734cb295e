//! One engine, fed slices of work that each take about the same time.

use super::execution::OpenGuest;
use super::progress::{Advance, Position};
use super::sharing::Trial;
use super::{Ensemble, Tally};
use crate::chain::{ChainSpec, Segment};
use crate::engine::{BatchLimits, Cpu, Engine, Faults, advance_in_parts, measure_speed};
use crate::error::Result;
use crate::progress::Meter;
use std::time::{Duration, Instant};

// The work of each chain in one slice, in units of one step on the hypercube.
/// With less, unpacking and packing a state would take longer than its steps.
const LEAST_WORK: u64 = 1 << 10;
/// Before a speed is known. This is short on any device.
const FIRST_WORK: u64 = 1 << 15;
/// A slice that turns out as dear as it can be still ends within a minute.
const MOST_WORK: u64 = 1 << 33;
/// A slice may be this many times as long as the one before it.
const MOST_GROWTH: f64 = 16.0;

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

    /// Measures its speed on up to `chains` chains of the `index`-th ensemble, if it can run them.
    pub fn trial(
        &mut self,
        index: usize,
        ensemble: &Ensemble,
        chains: u32,
        meter: &Meter,
    ) -> Result<Option<Trial>> {
        if let Some(open) = &self.open {
            match open()? {
                Some(engine) => self.engine = engine,
                None => self.is_retired = true,
            }
            self.open = None;
        }
        self.turn_to(index, ensemble);
        if self.is_retired || self.uses_host {
            return Ok(None);
        }
        let limits = self.limits(ensemble);
        let chains = chains.min(limits.most as u32);
        let whole = Segment::whole(&ensemble.spec, ensemble.seed, chains, &ensemble.times);
        let segment = Segment { takes_counts: true, meter, ..whole };
        let steps_per_second =
            measure_speed(&segment, TRIAL, |segment, sink| self.engine.advance(segment, sink))?;
        self.budget = (steps_per_second * limits.seconds * limits.least as f64) as u64;
        Ok(Some(Trial { chains, steps_per_second }))
    }

    fn turn_to(&mut self, index: usize, ensemble: &Ensemble) {
        if self.ensemble.replace(index) != Some(index) {
            self.uses_host = !self.engine.supports(&ensemble.spec);
            self.budget = 0;
        }
    }

    pub fn forget_speed(&mut self) {
        self.ensemble = None;
    }

    fn engine(&mut self) -> &mut dyn Engine {
        if self.uses_host { &mut self.host } else { self.engine.as_mut() }
    }

    fn limits(&mut self, ensemble: &Ensemble) -> BatchLimits {
        self.engine().batch_limits(&ensemble.spec, ensemble.times.len())
    }

    fn budget(&mut self, ensemble: &Ensemble) -> u64 {
        let chains = self.limits(ensemble).least as u64;
        let [first, most] = [FIRST_WORK, MOST_WORK].map(|work| chains * steps_for(work, &ensemble.spec));
        self.budget.clamp(first, most)
    }

    /// Turns to the `index`-th ensemble. Returns as many of its chains as can finish in one slice;
    /// if those are too few, enough to fill the engine.
    pub fn batch_size(&mut self, index: usize, ensemble: &Ensemble) -> u32 {
        self.turn_to(index, ensemble);
        let BatchLimits { least, most, .. } = self.limits(ensemble);
        (self.budget(ensemble) / u64::from(ensemble.steps().max(1))).clamp(least as u64, most as u64) as u32
    }

    /// Advances a batch by one slice. The meter counts its steps, over all chains.
    pub fn advance(&mut self, ensemble: &Ensemble, position: &Position, meter: &Meter) -> Result<Advance> {
        let spec = &ensemble.spec;
        let chains = position.chains(ensemble);
        let limits = self.limits(ensemble);
        let budget = self.budget(ensemble);
        // A batch that leaves the engine partly idle takes about as long as one that fills it.
        let lanes = chains.count.max(limits.least);
        let steps = (budget / lanes as u64).max(steps_for(LEAST_WORK, spec));
        let from = position.t;
        let to = (u64::from(from) + steps).min(ensemble.steps().into()) as u32;
        let is_last = to == ensemble.steps();
        let first_time = position.observations_made(ensemble);
        let segment = Segment {
            spec,
            seed: ensemble.seed,
            chains,
            states: position.states.as_ref().map(|states| &states[..]),
            from,
            to,
            times: &ensemble.times[first_time..ensemble.times.partition_point(|&time| time <= to)],
            keep_states: !is_last || chains.first < ensemble.kept_states,
            takes_counts: true,
            meter,
        };

        let mut tally = Tally::empty(ensemble);
        let clock = Instant::now();
        let mut counted_until = from;
        let states = advance_in_parts(self.engine(), &segment, &mut |part, observations| {
            tally.absorb(spec, part, first_time, observations);
            let steps = observations.reached - counted_until;
            counted_until = if observations.reached < to { observations.reached } else { from };
            let may_go_on = meter.advance(u64::from(steps) * part.count as u64);
            // A slice that is over is worth keeping, even if the run should stop.
            if observations.reached < to { may_go_on } else { Ok(()) }
        })?;
        let done = lanes as f64 * f64::from((to - from).max(1));
        let room = limits.seconds / clock.elapsed().as_secs_f64();
        let fitting = (done * room.min(MOST_GROWTH)) as u64;
        // A short last slice that ends early says nothing against the budget.
        self.budget = if room < 1.0 { fitting } else { fitting.max(budget) };

        if is_last {
            let kept = chains.iter().take_while(|&id| id < ensemble.kept_states);
            kept.zip(states.chunks(spec.state_words())).for_each(|(id, state)| tally.keep_state(id, state));
        }
        Ok(Advance { tally, pause: (!is_last).then_some((to, states)), device: self.engine().device() })
    }
}

fn steps_for(work: u64, spec: &ChainSpec) -> u64 {
    (work / spec.overrides.worst_step_cost()).max(1)
}

#[cfg(all(test, feature = "gpu"))]
mod tests {
    use super::*;
    use crate::chain::ChainIds;
    use crate::model::hypercube::Cube;
    use crate::model::{Kernel, Model, Target};

    /// A GPU is no faster for one chain than for thousands, so a long slice could not be saved in time.
    #[test]
    fn one_chain_gets_no_longer_a_first_slice_than_a_full_batch() {
        let Some(gpu) = crate::testing::gpu() else { return };
        let cube = Cube::new(&Model::new(64, Target::theta(0.5), Kernel::Lazy).unwrap(), 64).unwrap();
        let ensemble = Ensemble::new(cube.single(), 1, ChainIds::first(1), vec![1_000_000]);
        let host = Cpu::new(crate::Simd::best(), 1).unwrap();
        let position = Position { first: 0, count: 1, t: 0, states: None };
        let advance =
            Worker::new(Box::new(gpu), host).advance(&ensemble, &position, &Meter::default()).unwrap();
        assert_eq!(advance.pause.map(|(t, _)| u64::from(t)), Some(FIRST_WORK));
    }
}
