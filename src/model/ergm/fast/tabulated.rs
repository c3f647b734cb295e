//! Edges and triangles on up to 64 vertices. A row is one word, and every threshold that can occur
//! fits a small table.

use super::dyads::Proposals;
use crate::chain::Group;
use crate::chain::generic::Observer;
use crate::chain::layout::{BODY, MOVES};
use crate::flip_model::FlipModel;
use crate::kernel::Stepper;
use crate::kernel::proposal::Uniform;
use crate::model::ergm::compiled::OfWidth;
use crate::rng::{Coins, pieces};
use crate::simd::Simd;
use crate::state::State;

pub fn advance(model: &OfWidth<1>, stepper: &Stepper<Uniform>, simd: Simd, group: &mut Group) {
    let segment = group.segment;
    let vertices = model.0.vertices();
    // By whether the edge is present, and then by its shared partners.
    let mut thresholds = [[0; 65]; 2];
    for (partners, &log_odds) in model.0.tables.by_partners.iter().enumerate() {
        thresholds[0][partners] = stepper.threshold(log_odds, false);
        thresholds[1][partners] = stepper.threshold(log_odds, true);
    }
    let mut observer = Observer::new(model, &segment.spec.observable);
    simd.vectorize(
        #[inline(always)]
        || {
            for (chain, state) in group.states.iter_mut().enumerate() {
                let mut coins = Coins::new(simd, segment.rng(state));
                let mut dyads = Proposals::new(simd, segment.rng(state), model.0.dyads());
                let mut graph = model.empty().unpack(&state[BODY..]);
                let mut rows = [0; 64];
                rows[..vertices].copy_from_slice(graph.rows());
                for (stretch, steps) in segment.stretches() {
                    let first_move = state[MOVES];
                    state[MOVES] += coins.count_moves(stepper.is_lazy, steps);
                    for (chunk, places) in pieces(first_move..state[MOVES]) {
                        dyads.load(chunk);
                        for place in places {
                            make_move(&mut rows, &thresholds, dyads.get(place));
                        }
                    }
                    graph.set_rows(&rows[..vertices]);
                    if let Some(observation) = group.recorder.slot(stretch, chain) {
                        observer.observe(&graph, observation);
                    }
                }
                state[BODY..].copy_from_slice(&graph.pack());
            }
        },
    );
}

#[inline(always)]
fn make_move(rows: &mut [u64; 64], thresholds: &[[u64; 65]; 2], (i, j, uniform): (usize, usize, u64)) {
    // The remainders change nothing, and spare the bounds checks.
    let i = i % 64;
    let j = j % 64;
    let [row, other] = [rows[i], rows[j]];
    let threshold = thresholds[(row >> j & 1) as usize][(row & other).count_ones() as usize];
    let accepted = u64::from(uniform <= threshold);
    rows[i] = row ^ accepted << j;
    rows[j] = other ^ accepted << i;
}
