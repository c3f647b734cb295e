//! Coupled pairs, which take a coin and a uniform at every step.

use super::Recorder;
use super::draws::{Coins, Dyads, Uniforms, pieces};
use super::philox::CHUNK;
use super::walker::{Walker, with_row_words};
use crate::engine::Leg;
use crate::engine::coupled::{self, Outcome};
use crate::model::process::{APART, CHAIN, copies};
use crate::model::{GraphChain, Kernel, Process};
use crate::rng::ChainRng;
use crate::simd::Simd;
use std::borrow::Borrow;

pub fn advance(simd: Simd, leg: &Leg, state: &mut [u32], index: usize, recorder: &mut Recorder) {
    match leg.process {
        Process::SitesPair(cube, _) => on_cube(simd, leg, state, index, recorder, |state, coin, uniform| {
            coupled::sites_step(cube, state, coin, uniform);
        }),
        Process::TwoStagePair(cube, _) => {
            on_cube(simd, leg, state, index, recorder, |state, coin, uniform| {
                coupled::two_stage_step(cube, state, coin, uniform);
            })
        }
        Process::GraphPair { chain, lag, .. } => {
            with_row_words!(chain.vertices, on_graphs(simd, leg, chain, *lag, state, index, recorder));
        }
        Process::Cube(_) | Process::Graph { .. } => unreachable!("a single chain is no pair"),
    }
}

fn on_cube(
    simd: Simd,
    leg: &Leg,
    state: &mut [u32],
    index: usize,
    recorder: &mut Recorder,
    step: impl Fn(&mut [u32], bool, u64),
) {
    let rng = ChainRng::new(leg.seed, state[CHAIN]);
    let (mut coins, mut uniforms) = (Coins::new(simd, rng), Uniforms::new(simd, rng));
    for (stop, steps) in leg.stretches().enumerate() {
        for (chunk, places) in pieces(steps) {
            uniforms.load(chunk);
            for place in places {
                step(state, coins.get(chunk * CHUNK as u32 + place as u32), uniforms.get(place));
            }
        }
        if let Some(record) = recorder.slot(stop, index) {
            record[0] = state[APART];
        }
    }
}

fn on_graphs<const WORDS: usize>(
    simd: Simd,
    leg: &Leg,
    chain: &GraphChain,
    lag: u32,
    state: &mut [u32],
    index: usize,
    recorder: &mut Recorder,
) {
    simd.vectorize(
        #[inline(always)]
        || {
            let rng = ChainRng::new(leg.seed, state[CHAIN]);
            let (mut coins, mut dyads) = (Coins::new(simd, rng), Dyads::new(simd, rng, chain.vertices));
            let mut walkers = copies(state).map(|copy| Walker::<WORDS>::new(chain.read(copy)));
            let mut apart = state[APART];
            for (stop, steps) in leg.stretches().enumerate() {
                for (chunk, places) in pieces(steps) {
                    let first = chunk * CHUNK as u32;
                    // Copies that have met stay together, so only a caller who wants their states needs more steps.
                    if apart == 0 && first >= lag && !leg.keep_states {
                        break;
                    }
                    dyads.load(chunk);
                    for place in places {
                        let (t, shared) = (first + place as u32, dyads.get(place));
                        let (coin, moving) = (coins.get(t), if t < lag { 1 } else { 2 });
                        let (mut outcome, mut second) =
                            (decide(chain, &walkers, moving, coin, shared), shared);
                        // Copies that have met could only trade one hold for another.
                        if chain.kernel == Kernel::Metropolis
                            && t >= lag
                            && apart > 0
                            && outcome.can_be_traded()
                        {
                            for attempt in 0..coupled::SPARES {
                                let spare = coupled::dyad(chain.vertices, rng.spare_uniform(t, attempt));
                                let other = decide(chain, &walkers, moving, coin, spare);
                                if other.can_be_traded() {
                                    (second, outcome.flips[1]) = (spare, other.flips[1]);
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
            state[APART] = apart;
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
        let threshold = chain.threshold(walker.gain(&chain.weights, i, j, present), present, 0);
        (outcome.present[copy], outcome.flips[copy]) =
            (present, coupled::flips(chain.kernel, present, coin, uniform, threshold));
    }
    outcome
}
