//! The tie/no-tie kernel. A step is a long chain of dependent loads with three coin-like branches.
//! So several chains take each step together, in stages, and each branch becomes a set of lanes.

use super::Recorder;
use super::draws::{Coins, Dyads, pieces};
use super::ends::DegreeIndex;
use super::philox::CHUNK;
use super::walker::Walker;
use crate::bits;
use crate::engine::Segment;
use crate::model::GraphChain;
use crate::model::process::{BODY, CHAIN, MOVES};
use crate::rng::{self, ChainRng};
use crate::simd::Simd;
use std::borrow::Borrow;

/// How many chains step together.
pub const LANES: usize = 12;

pub fn advance<const WORDS: usize>(
    simd: Simd,
    segment: &Segment,
    chain: &GraphChain,
    states: &mut [Vec<u32>],
    first: usize,
    recorder: &mut Recorder,
) {
    let mut lanes: Vec<_> =
        states.iter().map(|state| Lane::<WORDS>::new(simd, segment.seed, chain, state)).collect();
    simd.vectorize(
        #[inline(always)]
        || {
            for (stop, steps) in segment.stretches().enumerate() {
                // Every step is a move, so the time numbers the draws.
                for (chunk, places) in pieces(steps) {
                    let mut heads = [0; CHUNK];
                    for (index, lane) in lanes.iter_mut().enumerate() {
                        lane.dyads.load(chunk);
                        for (heads, coins) in
                            heads.as_chunks_mut::<32>().0.iter_mut().zip(lane.coins.of_chunk(chunk))
                        {
                            for (bit, heads) in heads.iter_mut().enumerate() {
                                *heads |= (coins >> bit & 1) << index;
                            }
                        }
                    }
                    for place in places {
                        step(simd, chain, &mut lanes, place % CHUNK, heads[place % CHUNK].into());
                    }
                }
                for (index, lane) in (first..).zip(&lanes) {
                    if let Some(record) = recorder.slot(stop, index) {
                        chain.observe(lane.walker.borrow(), record);
                    }
                }
            }
            for (lane, state) in lanes.iter().zip(states) {
                state[MOVES] = segment.to;
                chain.write(lane.walker.borrow(), &mut state[BODY..]);
            }
        },
    );
}

struct Lane<const WORDS: usize> {
    walker: Walker<WORDS>,
    ends: DegreeIndex,
    coins: Coins,
    dyads: Dyads,
    /// The present proposal: its vertices, its uniform, whether its edge is there, and the edge's log_odds.
    pair: (usize, usize),
    uniform: u64,
    present: bool,
    log_odds: i64,
}

impl<const WORDS: usize> Lane<WORDS> {
    fn new(simd: Simd, seed: u64, chain: &GraphChain, state: &[u32]) -> Self {
        let rng = ChainRng::new(seed, state[CHAIN]);
        let graph = chain.read(&state[BODY..]);
        let coins = Coins::new(simd, rng);
        let dyads = Dyads::new(simd, rng, chain.vertices);
        let ends = DegreeIndex::new(&graph);
        Self {
            walker: Walker::new(graph),
            ends,
            coins,
            dyads,
            pair: (0, 0),
            uniform: 0,
            present: false,
            log_odds: 0,
        }
    }
}

/// One step of all lanes. Those in `heads` pick among their edges, if they have any.
#[inline(always)]
fn step<const WORDS: usize>(
    simd: Simd,
    chain: &GraphChain,
    lanes: &mut [Lane<WORDS>],
    place: usize,
    heads: u64,
) {
    let weights = &chain.weights;
    let mut with_partners = 0;
    let mut accepted = 0;
    for lane in lanes.iter_mut() {
        let (i, j, uniform) = lane.dyads.get(place);
        lane.pair = (i, j);
        lane.uniform = uniform;
    }
    for index in bits::ones(heads) {
        let lane = &mut lanes[index];
        if lane.walker.edges > 0 {
            let (end, uniform) = rng::split(lane.dyads.source.get(place), 2 * lane.walker.edges);
            let (i, rank) = lane.ends.find(simd, end);
            lane.pair = (i, lane.walker.neighbour(simd, i, rank));
            lane.uniform = uniform;
        }
    }
    for lane in lanes.iter_mut().rev() {
        let (i, j) = lane.pair;
        let present = lane.walker.has(i, j);
        let partners = lane.walker.shared_partners(i, j);
        lane.present = present;
        lane.log_odds = lane.walker.own_log_odds(weights, i, j, present, partners);
        with_partners = 2 * with_partners + u64::from(partners > 0);
    }
    if !weights.by_side_partners.is_empty() {
        for index in bits::ones(with_partners) {
            let lane = &mut lanes[index];
            lane.log_odds += lane.walker.side_log_odds(weights, lane.pair.0, lane.pair.1, lane.present);
        }
    }
    for lane in lanes.iter().rev() {
        accepted = 2 * accepted
            + u64::from(lane.uniform <= chain.tnt_threshold(lane.log_odds, lane.present, lane.walker.edges));
    }
    for index in bits::ones(accepted) {
        let lane = &mut lanes[index];
        let (i, j) = lane.pair;
        lane.ends.add([i, j], lane.walker.toggle_if(true, i, j, lane.present));
    }
}
