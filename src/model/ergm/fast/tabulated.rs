//! Edges and triangles on up to 64 vertices. A row is one word, and every threshold that can occur
//! fits a small table.

use super::dyads::Proposals;
use crate::chain::generic::Observer;
use crate::chain::layout::{BODY, MOVES};
use crate::chain::{ChainSpec, Group, Walker};
use crate::flip_model::FlipModel;
use crate::graph::Graph;
use crate::kernel::log_ratio;
use crate::model::ergm::compiled::{CompiledErgm, OfWidth};
use crate::rng::{Coins, pieces};
use crate::simd::Simd;
use crate::state::State;
use std::ops::Range;

pub fn suits(model: &CompiledErgm) -> bool {
    model.vertices() <= 64 && !model.dyads().kind.is_directed() && model.tables.is_by_partners_alone()
}

pub fn advance(model: &OfWidth<0>, group: &mut Group) {
    let Group { segment, simd, .. } = *group;
    let spec = segment.spec;
    let thresholds = &mut [[0; 65]; 2];
    for (partners, &log_odds) in model.0.tables.by_partners.iter().enumerate() {
        for is_present in [false, true] {
            thresholds[usize::from(is_present)][partners] =
                spec.kernel.acceptance().threshold(log_ratio(log_odds, is_present));
        }
    }
    simd.vectorize(
        #[inline(always)]
        || {
            for chain in 0..group.states.len() {
                let state = &group.states[chain];
                let coins = &mut Coins::new(simd, segment.rng(state));
                let dyads = &mut Proposals::new(simd, segment.rng(state), model.0.dyads());
                let graph = model.empty().unpack(&state[BODY..]);
                let rows = &mut [0; 64];
                rows[..graph.vertices()].copy_from_slice(graph.rows());
                let mut walker = SmallGraph { model, spec, simd, thresholds, coins, dyads, rows, graph };
                group.drive(chain..chain + 1, &mut walker);
            }
        },
    );
}

/// One chain.
struct SmallGraph<'a> {
    model: &'a OfWidth<0>,
    spec: &'a ChainSpec,
    simd: Simd,
    /// By whether the edge is present, and then by its shared partners.
    thresholds: &'a [[u64; 65]; 2],
    coins: &'a mut Coins,
    dyads: &'a mut Proposals,
    rows: &'a mut [u64; 64],
    /// It takes over the rows after each stretch of moves.
    graph: Graph,
}

impl Walker for SmallGraph<'_> {
    #[inline(always)]
    fn walk(&mut self, steps: Range<u32>, states: &mut [Vec<u32>]) {
        let made = &mut states[0][MOVES];
        let first_move = *made;
        *made += self.coins.count_moves(self.spec.kernel.is_lazy(), steps);
        for (chunk, places) in pieces(first_move..*made) {
            self.dyads.load(chunk);
            for place in places {
                make_move(self.rows, self.thresholds, self.dyads.get(place));
            }
        }
        self.graph.set_rows(&self.rows[..self.graph.vertices()]);
    }

    fn pack(&mut self, _chain: usize, state: &mut [u32]) {
        state[BODY..].copy_from_slice(&self.graph.pack());
    }

    fn observe(&mut self, _chain: usize, _state: &mut [u32], observation: &mut [u32]) -> bool {
        self.model.observe(self.simd, &self.spec.observable, &self.graph, 0, observation)
    }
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
