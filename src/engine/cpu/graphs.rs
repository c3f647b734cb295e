//! Single chains on graphs that toggle uniformly chosen pairs.

use super::Recorder;
use super::draws::{Coins, Dyads, pieces};
use super::walker::{Walker, with_row_words};
use crate::engine::Segment;
use crate::graph::Graph;
use crate::model::process::{BODY, CHAIN, MOVES};
use crate::model::{GraphChain, fixed};
use crate::rng::ChainRng;
use crate::simd::Simd;
use std::borrow::Borrow;
use std::ops::Range;

pub fn advance(
    simd: Simd,
    segment: &Segment,
    chain: &GraphChain,
    state: &mut [u32],
    index: usize,
    recorder: &mut Recorder,
) {
    let task = Task { simd, segment, chain, state, index, recorder };
    if chain.vertices <= 64 && chain.weights.is_by_partners_alone() {
        tabulated(task);
    } else {
        with_row_words!(chain.vertices, uniform_toggles(task));
    }
}

/// One chain's part of a segment.
struct Task<'a, 'b> {
    simd: Simd,
    segment: &'a Segment<'a>,
    chain: &'a GraphChain,
    state: &'a mut [u32],
    index: usize,
    recorder: &'a mut Recorder<'b>,
}

impl Task<'_, '_> {
    fn graph(&self) -> Graph {
        self.chain.read(&self.state[BODY..])
    }

    /// Takes the chain through the segment. `make_moves` gets each chunk's draws and the places that are due.
    #[inline(always)]
    fn run<W: Borrow<Graph>>(self, mut walker: W, mut make_moves: impl FnMut(&mut W, &Dyads, Range<usize>)) {
        let Self { simd, segment, chain, state, index, recorder } = self;
        simd.vectorize(
            #[inline(always)]
            move || {
                let rng = ChainRng::new(segment.seed, state[CHAIN]);
                let mut coins = Coins::new(simd, rng);
                let mut dyads = Dyads::new(simd, rng, chain.vertices);
                for (stop, steps) in segment.stretches().enumerate() {
                    let first = state[MOVES];
                    state[MOVES] += coins.moves(chain.kernel, steps);
                    for (chunk, places) in pieces(first..state[MOVES]) {
                        dyads.load(chunk);
                        make_moves(&mut walker, &dyads, places);
                    }
                    if let Some(record) = recorder.slot(stop, index) {
                        chain.observe(walker.borrow(), record);
                    }
                }
                chain.write(walker.borrow(), &mut state[BODY..]);
            },
        );
    }
}

fn uniform_toggles<const WORDS: usize>(task: Task) {
    let chain = task.chain;
    let walker = Walker::<WORDS>::new(task.graph());
    task.run(
        walker,
        #[inline(always)]
        |walker, dyads, places| {
            for (i, j, uniform) in places.map(|place| dyads.get(place)) {
                let present = walker.has(i, j);
                let log_odds = walker.log_odds(&chain.weights, i, j, present);
                // In a sparse graph most proposals end here, and the processor learns to expect that.
                if !fixed::surely_rejects(if present { -log_odds } else { log_odds }, uniform) {
                    walker.toggle_if(uniform <= chain.threshold(log_odds, present, 0), i, j, present);
                }
            }
        },
    );
}

/// Edges and triangles on one word a row: every threshold that can occur fits a small table.
fn tabulated(task: Task) {
    let chain = task.chain;
    let graph = task.graph();
    let mut thresholds = [[0; 65]; 2];
    for (partners, &log_odds) in chain.weights.by_partners.iter().enumerate() {
        thresholds[0][partners] = chain.threshold(log_odds, false, 0);
        thresholds[1][partners] = chain.threshold(log_odds, true, 0);
    }
    task.run(
        graph,
        #[inline(always)]
        |graph, dyads, places| {
            let mut rows = [0; 64];
            rows[..chain.vertices].copy_from_slice(graph.rows());
            for (i, j, uniform) in places.map(|place| dyads.get(place)) {
                let i = i % 64;
                let j = j % 64;
                let row = rows[i];
                let other = rows[j];
                let threshold = thresholds[(row >> j & 1) as usize][(row & other).count_ones() as usize];
                let accepted = u64::from(uniform <= threshold);
                rows[i] = row ^ accepted << j;
                rows[j] = other ^ accepted << i;
            }
            graph.rows_mut().copy_from_slice(&rows[..chain.vertices]);
        },
    );
}
