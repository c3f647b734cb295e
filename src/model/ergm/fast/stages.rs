//! The stages of a step that several chains, the lanes, take together.
//!
//! A step that picks among the edges is a long run of loads that wait for each other, and has several
//! branches that the processor cannot predict. In stages, the loads of different lanes overlap, and each
//! branch becomes a loop over the lanes that take it.

use super::adjacency::{Adjacency, Pair};
use crate::bits;
use crate::graph::Dyads;
use crate::kernel::proposal::TieNoTie;
use crate::kernel::{Screening, Stepper, log_ratio};
use crate::model::ergm::change_tables::{ChangeTables, Flip, FlipSums};
use crate::rng::{self, Coins, Uniforms};
use crate::simd::Simd;
use std::hint::cold_path;

/// How many chains step together.
pub const LANES: usize = 16;

const _: () = assert!(rng::CHUNK == 1 << u8::BITS, "a place in a chunk is one byte");

/// Some lanes, as bits.
pub type LaneSet = u64;

/// One chain.
pub struct Lane<G, E> {
    pub edges: G,
    /// What its kernel keeps beside the edges.
    pub extra: E,
    pub coins: Coins,
    pub draws: Uniforms,
}

/// One step of all lanes.
pub struct LaneStep<'a> {
    pub simd: Simd,
    pub dyads: Dyads,
    pub tables: &'a ChangeTables,
    pub stepper: &'a Stepper<TieNoTie>,
    /// Its place in its chunk.
    pub place: u8,
    /// The lanes whose coin is true.
    pub coins: LaneSet,
    pub flips: &'a mut Flips,
}

/// What is known of each lane's proposal.
#[derive(Default)]
#[repr(align(64))]
pub struct Flips {
    pub uniforms: [u64; LANES],
    /// Without the sides, until those are counted.
    pub log_odds: [i64; LANES],
    pub log_corrections: [i64; LANES],
    /// What the sides would add at their most favourable.
    best_sides: [i64; LANES],
    tails: [u32; LANES],
    heads: [u32; LANES],
    pub partners: [u32; LANES],
    present: [u32; LANES],
}

impl Flips {
    #[inline(always)]
    pub fn pair(&self, index: usize) -> Pair {
        (self.tails[index] as usize, self.heads[index] as usize)
    }

    #[inline(always)]
    pub fn is_present(&self, index: usize) -> bool {
        self.present[index] != 0
    }

    /// Among the first lanes, those that may accept, and those that must whatever their sides add.
    #[inline(always)]
    fn screen(&self, tables: &ChangeTables, lanes: usize) -> [LaneSet; 2] {
        let mut hopeful = 0;
        let mut certain = 0;
        for index in 0..lanes {
            let best = self.log_odds[index] + self.log_corrections[index] + self.best_sides[index];
            let screening =
                Screening::of_metropolis(log_ratio(best, self.is_present(index)), self.uniforms[index]);
            let lacks_sides = !tables.has_side_partners() | (self.partners[index] == 0);
            hopeful |= LaneSet::from(screening.may_accept) << index;
            certain |= LaneSet::from(screening.must_accept & lacks_sides) << index;
        }
        [hopeful, certain]
    }

    #[inline(always)]
    fn set_pair(&mut self, index: usize, (i, j): Pair) {
        self.tails[index] = i as u32;
        self.heads[index] = j as u32;
    }
}

/// The places of some lanes.
#[inline(always)]
pub fn each(lanes: LaneSet) -> impl Iterator<Item = usize> {
    // The remainder changes nothing, and spares the bounds checks.
    bits::ones(lanes).map(
        #[inline(always)]
        |index| index % LANES,
    )
}

impl LaneStep<'_> {
    /// Gives each lane its pair. The lanes that are `picking` take an edge of a graph if that has any, and
    /// the others any pair. The rows of a large graph are seldom in the cache, so each is asked for a loop early.
    #[inline(always)]
    pub fn propose<'g, G: Adjacency + 'g>(
        &mut self,
        all: LaneSet,
        mut picking: LaneSet,
        uniform: impl Fn(usize) -> u64,
        graph: impl Fn(usize) -> &'g G,
    ) {
        let Self { simd, dyads, .. } = *self;
        let mut ends = [(0, 0); LANES];
        for index in each(picking) {
            let graph = graph(index);
            if graph.edge_count() == 0 {
                cold_path();
                picking ^= 1 << index;
                continue;
            }
            let (end, rest) = rng::split(uniform(index), 2 * graph.edge_count());
            self.flips.uniforms[index] = rest;
            ends[index] = graph.find_end(simd, end);
            graph.prefetch(simd, ends[index].0);
        }
        for index in each(all ^ picking) {
            let (pair, rest) = dyads.pick_with(uniform(index), rng::split);
            self.flips.uniforms[index] = rest;
            self.flips.set_pair(index, pair);
            graph(index).prefetch(simd, pair.0);
            graph(index).prefetch(simd, pair.1);
        }
        for index in each(picking) {
            let pair = graph(index).edge_at(simd, ends[index]);
            self.flips.set_pair(index, pair);
            graph(index).prefetch(simd, pair.1);
        }
    }

    /// Finds the log odds of all proposals but for their sides, and the corrections of tie/no-tie.
    #[inline(always)]
    pub fn weigh<G: Adjacency, E>(&mut self, lanes: &[Lane<G, E>]) {
        let Self { simd, tables, stepper, .. } = *self;
        let flips = &mut *self.flips;
        for (index, lane) in (0..LANES).zip(lanes) {
            let Flip { is_present, partners, .. } = Flip::new(lane.edges.rows(simd), flips.pair(index));
            flips.present[index] = is_present.into();
            flips.partners[index] = partners as u32;
            flips.log_odds[index] = tables.by_partners[partners];
            flips.best_sides[index] = partners as i64 * tables.side_range[usize::from(!is_present)];
            flips.log_corrections[index] =
                stepper.proposal.log_removal_odds(lane.edges.edge_count(), is_present);
        }
        tables.add_own_parts(&mut LaneSums { simd, lanes, flips });
    }

    /// The lanes that accept. Most need neither the exact threshold nor a count of their sides, but those that
    /// accept among `counts_sides` are left with their whole log odds.
    #[inline(always)]
    pub fn decide<G: Adjacency, E>(&mut self, lanes: &[Lane<G, E>], counts_sides: LaneSet) -> LaneSet {
        let Self { simd, tables, stepper, .. } = *self;
        let flips = &mut *self.flips;
        // Reading vectors of what was just written in pieces has a delay, which only several lanes repay.
        let [mut accepted, certain] = match lanes.len() {
            few @ ..=3 => flips.screen(tables, few),
            _ => flips.screen(tables, LANES),
        };
        accepted &= (1 << lanes.len()) - 1;
        for index in each(accepted & (!certain | counts_sides)) {
            let is_present = flips.is_present(index);
            if tables.has_side_partners() {
                flips.log_odds[index] +=
                    tables.side_log_odds(lanes[index].edges.rows(simd), flips.pair(index), is_present);
            }
            let threshold =
                stepper.threshold(flips.log_odds[index] + flips.log_corrections[index], is_present);
            accepted ^= LaneSet::from(flips.uniforms[index] > threshold) << index;
        }
        accepted
    }
}

struct LaneSums<'a, G, E> {
    simd: Simd,
    lanes: &'a [Lane<G, E>],
    flips: &'a mut Flips,
}

impl<'a, G: Adjacency, E> FlipSums for LaneSums<'a, G, E> {
    type Graph = G::Rows<'a>;

    #[inline(always)]
    fn add(&mut self, part: impl Fn(Flip<Self::Graph>) -> i64) {
        for (index, lane) in (0..LANES).zip(self.lanes) {
            self.flips.log_odds[index] += part(Flip {
                graph: lane.edges.rows(self.simd),
                pair: self.flips.pair(index),
                is_present: self.flips.is_present(index),
                partners: self.flips.partners[index] as usize,
            });
        }
    }
}
