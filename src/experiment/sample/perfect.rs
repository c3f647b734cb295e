//! Exact draws, by coupling from the past (Propp and Wilson 1996).
//!
//! The past is cut into blocks of equal length, each with a seed of its own. If an enclosing pair meets
//! between the start of some block and the present, every older history ends in that same state, which so has
//! the law π. The engines run the latest block. The few pairs that do not meet in it go further back in later stages.

use crate::chain::layout::{PAIR_DISTANCE, copies};
use crate::chain::{ChainIds, ChainSpec, Segment, Simulator};
use crate::engine::cpu::advance_tile;
use crate::ensemble::Rows;
use crate::error::{Result, invalid};
use crate::experiment::Burnin;
use crate::progress::Meter;
use crate::simd::Simd;
use crate::threads;
use crate::words::Words;
use std::time::{Duration, Instant};

/// About this share of the pairs go back more than one block. Fewer would need a far longer block.
pub const GOING_BACK: f64 = 0.1;

/// About this long, pairs go back before what they have found is saved.
pub const STAGE: Duration = Duration::from_secs(20);

/// The longest block that is tried before a search for the burn-in takes over. A spin system's steps are so
/// cheap that, unless the caller has set a budget, this reaches the critical point of a 32×32 torus.
pub fn longest_block(search: &Burnin) -> u32 {
    const FOR_SPINS: u32 = 1 << 24;
    let has_room = search.chain.family.interactions().is_some() && search.has_default_budget;
    if has_room {
        search.max_steps.max(search.chain.simulator.steps_for(FOR_SPINS))
    } else {
        search.max_steps
    }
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
    Ok(ChainSpec { observable: simulator.statistics_of_pair(), ..spec })
}

impl Blocks {
    /// Finds the exact draws of pairs that have not met in the latest block, for about this long. Tells whether
    /// there were any. Those that it has found stay found, even if the meter stops it.
    pub fn go_back_for(
        self,
        duration: Duration,
        simulator: &Simulator,
        rows: &mut Rows,
        meter: &Meter,
    ) -> Result<bool> {
        let spec = pairs(simulator)?;
        let observations = rows.observations[0].chunks(spec.observable.words()).zip(rows.ids.iter());
        let is_open = |&(observation, id): &(&[u32], &u32)| {
            !observation.ends_with(&[0, 0]) && !rows.redrawn.contains_key(id)
        };
        let open: Vec<_> = observations.filter(is_open).map(|(_, &id)| id).collect();
        meter.expect(open.len() as u64);
        let was_done = open.is_empty();
        let began = Instant::now();
        let draw = |id| {
            if began.elapsed() < duration { Some((id, self.draw(&spec, id, meter).ok()?)) } else { None }
        };
        let found_before = rows.redrawn.len();
        for (id, state) in threads::map(open, draw).into_iter().flatten() {
            let mut observation = vec![0; spec.observable.words()];
            spec.observe(Simd::best(), &state, &mut observation);
            rows.redrawn.insert(id, Words(observation));
            rows.states.entry(id).and_modify(|kept| kept.0 = state);
        }
        let has_found = rows.redrawn.len() > found_before;
        if was_done || has_found { Ok(has_found) } else { meter.check().map(|()| true) }
    }

    /// The rows of the latest block, with each pair that has not met replaced by its exact draw. An unfinished
    /// sample still lacks some of those, and to leave them out would bias it.
    pub fn completed(self, simulator: &Simulator, rows: &Rows, meter: &Meter) -> Result<Rows> {
        let mut rows = rows.clone();
        while self.go_back_for(Duration::MAX, simulator, &mut rows, meter)? {}
        let words = rows.observations[0].len() / rows.ids.len();
        for (observation, id) in rows.observations[0].chunks_mut(words).zip(rows.ids.iter()) {
            if let Some(redrawn) = rows.redrawn.get(id) {
                observation.copy_from_slice(redrawn);
            }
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
                _ = meter.advance(1);
                return Ok(state);
            }
        }
    }

    /// The blocks count back from 0. Their seeds run the other way from those of a job's other ensembles.
    fn seed_of(self, block: usize) -> u64 {
        crate::rng::ensemble_seed(self.seed, block.wrapping_neg())
    }
}
