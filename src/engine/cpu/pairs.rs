//! Coupled pairs, which take a coin and a uniform at every step.

use super::Recorder;
use super::draws::{Coins, Dyads, Uniforms, pieces};
use super::philox::CHUNK;
use super::walker::{Walker, with_row_words};
use crate::engine::Segment;
use crate::engine::coupled::{self, Outcome};
use crate::model::process::{CHAIN, PAIR_DISTANCE, copies};
use crate::model::{GraphChain, Kernel, Process};
use crate::rng::ChainRng;
use crate::simd::Simd;
use std::borrow::Borrow;

pub fn advance(simd: Simd, segment: &Segment, state: &mut [u32], index: usize, recorder: &mut Recorder) {
    match segment.process {
        Process::SitesPair(cube, _) => {
            on_cube(simd, segment, state, index, recorder, |state, coin, uniform| {
                coupled::sites_step(cube, state, coin, uniform);
            })
        }
        Process::TwoStagePair(cube, _) => {
            on_cube(simd, segment, state, index, recorder, |state, coin, uniform| {
                coupled::two_stage_step(cube, state, coin, uniform);
            })
        }
        Process::GraphPair { chain, lag, .. } => {
            with_row_words!(chain.vertices, on_graphs(simd, segment, chain, *lag, state, index, recorder));
        }
        Process::Cube(_) | Process::Graph { .. } => unreachable!("a single chain is no pair"),
    }
}

fn on_cube(
    simd: Simd,
    segment: &Segment,
    state: &mut [u32],
    index: usize,
    recorder: &mut Recorder,
    step: impl Fn(&mut [u32], bool, u64),
) {
    let rng = ChainRng::new(segment.seed, state[CHAIN]);
    let mut coins = Coins::new(simd, rng);
    let mut uniforms = Uniforms::new(simd, rng);
    for (stop, steps) in segment.stretches().enumerate() {
        for (chunk, places) in pieces(steps) {
            uniforms.load(chunk);
            for place in places {
                step(state, coins.get(chunk * CHUNK as u32 + place as u32), uniforms.get(place));
            }
        }
        if let Some(record) = recorder.slot(stop, index) {
            record[0] = state[PAIR_DISTANCE];
        }
    }
}

fn on_graphs<const WORDS: usize>(
    simd: Simd,
    segment: &Segment,
    chain: &GraphChain,
    lag: u32,
    state: &mut [u32],
    index: usize,
    recorder: &mut Recorder,
) {
    simd.vectorize(
        #[inline(always)]
        || {
            let rng = ChainRng::new(segment.seed, state[CHAIN]);
            let mut coins = Coins::new(simd, rng);
            let mut dyads = Dyads::new(simd, rng, chain.vertices);
            let mut walkers = copies(state).map(|copy| Walker::<WORDS>::new(chain.read(copy)));
            let mut apart = state[PAIR_DISTANCE];
            for (stop, steps) in segment.stretches().enumerate() {
                for (chunk, places) in pieces(steps) {
                    let first = chunk * CHUNK as u32;
                    // Copies that have met stay together, so only a caller who wants their states needs more steps.
                    if apart == 0 && first >= lag && !segment.keep_states {
                        break;
                    }
                    dyads.load(chunk);
                    for place in places {
                        let t = first + place as u32;
                        let shared = dyads.get(place);
                        let coin = coins.get(t);
                        let moving = if t < lag { 1 } else { 2 };
                        let mut outcome = decide(chain, &walkers, moving, coin, shared);
                        let mut second = shared;
                        // Copies that have met could only trade one hold for another.
                        if chain.kernel == Kernel::Metropolis
                            && t >= lag
                            && apart > 0
                            && outcome.can_be_traded()
                        {
                            for attempt in 0..coupled::MAX_REDRAWS {
                                let spare = coupled::dyad(chain.vertices, rng.redraw_uniform(t, attempt));
                                let other = decide(chain, &walkers, moving, coin, spare);
                                if other.can_be_traded() {
                                    second = spare;
                                    outcome.flips[1] = other.flips[1];
                                    break;
                                }
                            }
                        }
                        for (copy, (i, j, _)) in [shared, second].into_iter().enumerate() {
                            if outcome.flips[copy] {
                                let present = walkers[copy].has(i, j);
                                apart = if present == walkers[1 - copy].has(i, j) {
                                    apart + 1
                                } else {
                                    apart - 1
                                };
                                walkers[copy].toggle_if(true, i, j, present);
                            }
                        }
                    }
                }
                if let Some(record) = recorder.slot(stop, index) {
                    record[0] = apart;
                }
            }
            state[PAIR_DISTANCE] = apart;
            copies(state)
                .into_iter()
                .zip(&walkers)
                .for_each(|(copy, walker)| chain.write(walker.borrow(), copy));
        },
    );
}

/// What a proposal would do to the first `moving` copies.
#[inline(always)]
fn decide<const WORDS: usize>(
    chain: &GraphChain,
    walkers: &[Walker<WORDS>; 2],
    moving: usize,
    coin: bool,
    (i, j, uniform): (usize, usize, u64),
) -> Outcome {
    let mut outcome = Outcome { present: [false; 2], flips: [false; 2] };
    for (copy, walker) in walkers.iter().enumerate().take(moving) {
        let present = walker.has(i, j);
        let threshold = chain.threshold(walker.log_odds(&chain.weights, i, j, present), present, 0);
        outcome.present[copy] = present;
        outcome.flips[copy] = coupled::flips(chain.kernel, present, coin, uniform, threshold);
    }
    outcome
}
