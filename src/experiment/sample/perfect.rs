//! Exact draws, by coupling from the past (Propp and Wilson 1996).
//!
//! The past is cut into blocks of equal length, each with a seed of its own. If an enclosing pair meets
//! between the start of some block and the present, every older history ends in that same state, which so has
//! the law π. The engines run the latest block. The few pairs that do not meet in it go further back here.

use crate::chain::layout::{PAIR_DISTANCE, copies};
use crate::chain::{ChainIds, ChainSpec, Observable, Reference, Segment, Simulator};
use crate::engine::cpu::advance_tile;
use crate::ensemble::Rows;
use crate::error::{Result, invalid};
use crate::experiment::Burnin;
use crate::model::step_cap;
use crate::progress::Meter;
use crate::simd::Simd;
use crate::threads;

/// About this share of the pairs go back more than one block. Fewer would need a far longer block.
pub const GOING_BACK: f64 = 0.1;

/// The longest block that is tried before a search for the burn-in takes over. A spin system's steps are so
/// cheap that, unless the caller has set a budget, this reaches the critical point of a 32×32 torus.
pub fn longest_block(search: &Burnin) -> u32 {
    const FOR_SPINS: u32 = 1 << 24;
    let has_room = search.chain.as_ergm().is_none() && search.max_steps == step_cap(search.chain.sites());
    if has_room { search.max_steps.max(FOR_SPINS) } else { search.max_steps }
}

/// The blocks of the past.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Blocks {
    /// The steps of each: whole sweeps under `scan`.
    pub steps: u32,
    /// The seed of the latest.
    pub seed: u64,
}

/// The pairs of one block. They observe the first copy's statistics, and then how far the second is from it.
pub fn pairs(simulator: &Simulator) -> Result<ChainSpec> {
    let spec = simulator.enclosing_pair().ok_or_else(|| invalid!("this chain has no perfect samples"))?;
    let count = simulator.statistic_names.len();
    Ok(ChainSpec {
        observable: Observable::Statistics { count, reference: Some(Reference::OtherCopy) },
        ..spec
    })
}

impl Blocks {
    /// The rows of the latest block, with each pair that has not met replaced by its exact draw.
    pub fn completed(self, simulator: &Simulator, rows: &Rows, meter: &Meter) -> Result<Rows> {
        let spec = pairs(simulator)?;
        let mut rows = rows.clone();
        let observations = rows.observations[0].chunks_mut(spec.observable.words()).zip(&rows.ids);
        let apart = observations.filter(|(observation, _)| !observation.ends_with(&[0, 0]));
        let redrawn = threads::map(apart, |(observation, &id)| {
            let state = self.draw(&spec, id, meter)?;
            spec.observe(Simd::best(), &state, observation);
            Ok((id, state))
        });
        for (id, state) in redrawn.into_iter().collect::<Result<Vec<_>>>()? {
            rows.states.entry(id).and_modify(|kept| *kept = state);
        }
        Ok(rows)
    }

    /// The pair with this id at present, from the latest block by which it has met.
    fn draw(self, spec: &ChainSpec, id: u32, meter: &Meter) -> Result<Vec<u32>> {
        let mut oldest = 0;
        loop {
            oldest += 1;
            let mut state = spec.start(self.seed, id);
            for block in (0..=oldest).rev() {
                let whole = Segment::whole(spec, self.seed_of(block), 1, &[]);
                let chains = ChainIds { first: id, stride: 1, count: 1 };
                let segment = Segment { chains, states: Some(&state), to: self.steps, meter, ..whole };
                state = advance_tile(Simd::best(), &segment, &mut []);
                meter.check()?;
            }
            if state[PAIR_DISTANCE] == 0 {
                debug_assert_eq!(copies(&state)[0], copies(&state)[1]);
                return Ok(state);
            }
        }
    }

    /// The blocks count back from 0. Their seeds run the other way from those of a job's other ensembles.
    fn seed_of(self, block: usize) -> u64 {
        crate::rng::ensemble_seed(self.seed, block.wrapping_neg())
    }
}
