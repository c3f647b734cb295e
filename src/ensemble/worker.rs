//! One engine, fed slices of work that each take about the same time.

use super::ledger::{Advance, Position};
use super::words::Words;
use super::{Ensemble, Tally};
use crate::chain::{ChainIds, ChainSpec, Segment};
use crate::engine::{BatchLimits, Engine, advance_in_parts};
use crate::error::{Error, Result};
use crate::progress::Meter;

use std::time::Instant;

/// The work of each chain in a slice, in units of one step on the hypercube. The least repays the
/// handling of a state; the first is safe on any device; the most lasts seconds.
const LEAST_WORK: u64 = 1 << 10;
const FIRST_WORK: u64 = 1 << 15;
const MOST_WORK: u64 = 1 << 30;

pub struct Worker {
    pub engine: Box<dyn Engine>,
    pub faults: u32,
    /// The steps, over all chains, that fill a slice. It is learned anew for each ensemble.
    budget: u64,
}

impl Worker {
    pub fn new(engine: Box<dyn Engine>) -> Self {
        Self { engine, faults: 0, budget: 0 }
    }

    pub fn forget_speed(&mut self) {
        self.budget = 0;
    }

    fn batch_limits(&self, ensemble: &Ensemble) -> BatchLimits {
        self.engine.batch_limits(&ensemble.spec, ensemble.times.len())
    }

    fn budget(&self, ensemble: &Ensemble) -> u64 {
        let chains = self.batch_limits(ensemble).least as u64;
        let [first, most] = [FIRST_WORK, MOST_WORK].map(|work| chains * steps_for(work, &ensemble.spec));
        self.budget.clamp(first, most)
    }

    /// As many chains as can finish in one slice; if those are too few, enough to fill the engine.
    pub fn batch_size(&self, ensemble: &Ensemble) -> u32 {
        let BatchLimits { least, most, .. } = self.batch_limits(ensemble);
        (self.budget(ensemble) / u64::from(ensemble.steps().max(1))).clamp(least as u64, most as u64) as u32
    }

    /// Advances a batch by one slice. `on_the_way` hears of steps done before the end, and may end it.
    pub fn advance(
        &mut self,
        ensemble: &Ensemble,
        chains: ChainIds,
        position: &Position,
        on_the_way: &(dyn Fn(u64) -> Result<()> + Sync),
    ) -> Result<Advance> {
        let spec = &ensemble.spec;
        let from = position.t;
        let budget = self.budget(ensemble);
        // A batch that leaves the engine partly idle takes about as long as one that fills it.
        let lanes = chains.count.max(self.batch_limits(ensemble).least);
        let steps = (budget / lanes as u64).max(steps_for(LEAST_WORK, spec));
        let to = (u64::from(from) + steps).min(ensemble.steps().into()) as u32;
        let times_through = |t: u32| ensemble.times.partition_point(|&time| time <= t);
        let first_time = if position.states.is_some() { times_through(from) } else { 0 };
        let times = &ensemble.times[first_time..times_through(to)];
        let is_last = to == ensemble.steps();
        let states = position.states.as_ref().map(|states| &states.0[..]);
        let keep_states = !is_last || chains.first < ensemble.kept_states;
        let segment = Segment {
            spec,
            seed: ensemble.seed,
            chains,
            states,
            from,
            to,
            times,
            keep_states,
            meter: &Meter::default(),
        };

        let mut tally = Tally::empty(ensemble);
        let clock = Instant::now();
        let states = advance_in_parts(self.engine.as_mut(), &segment, &mut |part, records| {
            tally.absorb(spec, part, first_time, records);
            if records.reached < to {
                on_the_way(u64::from(records.reached - from) * part.count as u64)
            } else {
                Ok::<_, Error>(())
            }
        })?;
        let done = lanes as f64 * f64::from((to - from).max(1));
        let room = self.batch_limits(ensemble).seconds / clock.elapsed().as_secs_f64();
        // A short last slice that ends early says nothing against the budget.
        let fitting = (done * room.min(16.0)) as u64;
        self.budget = if room < 1.0 { fitting } else { fitting.max(budget) };

        if is_last {
            let kept = chains.iter().take_while(|&id| id < ensemble.kept_states);
            kept.zip(states.chunks(spec.state_words())).for_each(|(id, state)| tally.keep_state(id, state));
        }
        Ok(Advance { tally, pause: (!is_last).then_some((to, Words(states))), device: self.engine.device() })
    }
}

fn steps_for(work: u64, spec: &ChainSpec) -> u64 {
    (work / spec.overrides.worst_step_cost()).max(1)
}

#[cfg(test)]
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
        let ensemble = Ensemble::new(cube.single(), 1, vec![1_000_000]);
        let chain = ChainIds { first: 0, stride: 1, count: 1 };
        let position = Position { first: 0, count: 1, t: 0, states: None };
        let advance = Worker::new(Box::new(gpu)).advance(&ensemble, chain, &position, &|_| Ok(())).unwrap();
        assert_eq!(advance.pause.map(|(t, _)| u64::from(t)), Some(FIRST_WORK));
    }
}
