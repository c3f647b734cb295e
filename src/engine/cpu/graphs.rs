//! Single chains on graphs.

use super::Recorder;
use super::draws::{Coins, Uniforms, pieces, split};
use super::philox::CHUNK;
use super::walker::{Ends, Walker, with_row_words};
use crate::engine::Leg;
use crate::model::process::{BODY, CHAIN, MOVES};
use crate::model::{GraphChain, Kernel};
use crate::rng::{self, ChainRng};
use crate::simd::Simd;
use std::ops::Range;

pub fn advance(
    simd: Simd,
    leg: &Leg,
    chain: &GraphChain,
    state: &mut [u32],
    index: usize,
    recorder: &mut Recorder,
) {
    let rng = ChainRng::new(leg.seed, state[CHAIN]);
    let (mut coins, mut dyads) = (Coins::new(simd, rng), Dyads::new(simd, rng, chain.vertices));
    for (stop, steps) in leg.stretches().enumerate() {
        let first = state[MOVES];
        state[MOVES] += coins.moves(chain.kernel, steps);
        let (moves, copy) = (first..state[MOVES], &mut state[BODY..]);
        if moves.is_empty() {
        } else if chain.kernel == Kernel::Tnt {
            with_row_words!(chain.vertices, tie_no_tie(simd, chain, copy, moves, &mut dyads, &mut coins));
        } else if chain.vertices <= 64 && chain.weights.is_by_partners_alone() {
            tabulated(simd, chain, copy, moves, &mut dyads);
        } else {
            with_row_words!(chain.vertices, uniform_toggles(simd, chain, copy, moves, &mut dyads));
        }
        if let Some(record) = recorder.slot(stop, index) {
            simd.vectorize(
                #[inline(always)]
                || leg.process.observe(state, record),
            );
        }
    }
}

/// A chunk of moves, each decoded to a uniformly chosen pair of vertices and the uniform left over.
pub struct Dyads {
    source: Uniforms,
    vertices: u32,
    ends: [[u32; CHUNK]; 2],
    uniforms: [u64; CHUNK],
}

impl Dyads {
    pub fn new(simd: Simd, rng: ChainRng, vertices: usize) -> Self {
        Self {
            source: Uniforms::new(simd, rng),
            vertices: vertices as u32,
            ends: [[0; CHUNK]; 2],
            uniforms: [0; CHUNK],
        }
    }

    #[inline(always)]
    pub fn load(&mut self, chunk: u32) {
        if self.source.load(chunk) {
            for place in 0..CHUNK {
                let (i, uniform) = split(self.source.get(place), self.vertices);
                let (j, uniform) = split(uniform, self.vertices - 1);
                (self.ends[0][place], self.ends[1][place], self.uniforms[place]) =
                    (i, j + u32::from(j >= i), uniform);
            }
        }
    }

    #[inline(always)]
    pub fn get(&self, place: usize) -> (usize, usize, u64) {
        let place = place % CHUNK;
        (self.ends[0][place] as usize, self.ends[1][place] as usize, self.uniforms[place])
    }
}

fn uniform_toggles<const WORDS: usize>(
    simd: Simd,
    chain: &GraphChain,
    copy: &mut [u32],
    moves: Range<u32>,
    dyads: &mut Dyads,
) {
    simd.vectorize(
        #[inline(always)]
        || {
            let mut walker = Walker::<WORDS>::new(chain.read(copy));
            for (chunk, places) in pieces(moves) {
                dyads.load(chunk);
                for place in places {
                    let (i, j, uniform) = dyads.get(place);
                    let present = walker.has(i, j);
                    let threshold = chain.threshold(walker.gain(&chain.weights, i, j, present), present, 0);
                    walker.toggle_if(uniform <= threshold, i, j, present);
                }
            }
            chain.write(walker.graph(), copy);
        },
    );
}

/// Edges and triangles on one word a row: every threshold that can occur fits a small table.
fn tabulated(simd: Simd, chain: &GraphChain, copy: &mut [u32], moves: Range<u32>, dyads: &mut Dyads) {
    simd.vectorize(
        #[inline(always)]
        || {
            let mut thresholds = [[0; 65]; 2];
            for (partners, &gain) in chain.weights.by_partners.iter().enumerate() {
                thresholds[0][partners] = chain.threshold(gain, false, 0);
                thresholds[1][partners] = chain.threshold(gain, true, 0);
            }
            let mut graph = chain.read(copy);
            let mut rows = [0; 64];
            rows[..chain.vertices].copy_from_slice(graph.rows());
            for (chunk, places) in pieces(moves) {
                dyads.load(chunk);
                for place in places {
                    let (i, j, uniform) = dyads.get(place);
                    let (i, j) = (i % 64, j % 64);
                    let (row, other) = (rows[i], rows[j]);
                    let threshold = thresholds[(row >> j & 1) as usize][(row & other).count_ones() as usize];
                    let accepted = u64::from(uniform <= threshold);
                    (rows[i], rows[j]) = (row ^ accepted << j, other ^ accepted << i);
                }
            }
            graph.rows_mut().copy_from_slice(&rows[..chain.vertices]);
            chain.write(&graph, copy);
        },
    );
}

fn tie_no_tie<const WORDS: usize>(
    simd: Simd,
    chain: &GraphChain,
    copy: &mut [u32],
    steps: Range<u32>,
    dyads: &mut Dyads,
    coins: &mut Coins,
) {
    simd.vectorize(
        #[inline(always)]
        || {
            let mut walker = Walker::<WORDS>::new(chain.read(copy));
            let mut ends = Ends::new(walker.graph());
            for (chunk, places) in pieces(steps) {
                dyads.load(chunk);
                for place in places {
                    let (i, j, uniform) =
                        if coins.get(chunk * CHUNK as u32 + place as u32) && walker.edges > 0 {
                            let (end, uniform) = rng::split(dyads.source.get(place), 2 * walker.edges);
                            let (i, rank) = ends.find(end);
                            (i, walker.neighbour(simd, i, rank), uniform)
                        } else {
                            dyads.get(place)
                        };
                    let present = walker.has(i, j);
                    let gain = walker.gain(&chain.weights, i, j, present);
                    if uniform <= chain.threshold(gain, present, walker.edges) {
                        let change = walker.toggle_if(true, i, j, present);
                        ends.add(i, change);
                        ends.add(j, change);
                    }
                }
            }
            chain.write(walker.graph(), copy);
        },
    );
}
