//! The tie/no-tie kernel. One step is a long run of loads that wait for each other, and has three
//! branches that the processor cannot predict. So several chains take each step together, stage by
//! stage, and each branch becomes a loop over the chains that take it.

use super::adjacency::{Adjacency, DenseGraph};
use super::sparse::SparseGraph;
use crate::bits;
use crate::chain::Group;
use crate::chain::generic::Observer;
use crate::chain::layout::{BODY, MOVES};
use crate::flip_model::FlipModel;
use crate::graph::Graph;
use crate::kernel::Stepper;
use crate::kernel::proposal::TieNoTie;
use crate::model::ergm::change_tables::ChangeTables;
use crate::model::ergm::compiled::OfWidth;
use crate::rng::{self, CHUNK, Coins, Uniforms, pieces};
use crate::simd::Simd;
use crate::state::State;
use std::ops::Range;

/// How many chains step together.
pub const LANES: usize = 12;
/// Graphs in the dense form are looked at this often, to see whether they have become sparse.
const DENSE_STEPS: u32 = 1 << 16;

pub fn advance<const WORDS: usize>(
    model: &OfWidth<WORDS>,
    stepper: &Stepper<TieNoTie>,
    simd: Simd,
    group: &mut Group,
) {
    let segment = group.segment;
    let draws = |state: &Vec<u32>| {
        let rng = segment.rng(state);
        (Coins::new(simd, rng), Uniforms::new(simd, rng))
    };
    let mut graphs: Vec<_> = group.states.iter().map(|state| model.empty().unpack(&state[BODY..])).collect();
    let mut run = Run {
        model,
        stepper,
        simd,
        draws: group.states.iter().map(draws).collect(),
        now: segment.from,
        observed: 0,
        group,
    };
    loop {
        graphs = if graphs.iter().all(|graph| SparseGraph::suits(graph, &model.0.tables)) {
            run.advance::<SparseGraph>(graphs, segment.to)
        } else {
            run.advance::<DenseGraph<WORDS>>(graphs, segment.to.min(run.now.saturating_add(DENSE_STEPS)))
        };
        if run.now == segment.to || segment.meter.is_stopped() {
            break;
        }
    }
    if segment.keep_states {
        for (graph, state) in graphs.iter().zip(group.states.iter_mut()) {
            state[MOVES] = segment.to;
            state[BODY..].copy_from_slice(&graph.pack());
        }
    }
}

/// A group of chains on its way through a segment.
struct Run<'a, 'b, const WORDS: usize> {
    model: &'a OfWidth<WORDS>,
    stepper: &'a Stepper<TieNoTie>,
    simd: Simd,
    group: &'a mut Group<'b>,
    draws: Vec<(Coins, Uniforms)>,
    now: u32,
    /// How many of the segment's times have been observed.
    observed: usize,
}

/// One chain, and its present proposal.
struct Lane<G> {
    graph: G,
    /// Those of the present chunk.
    coins: [u32; CHUNK / 32],
    pair: (usize, usize),
    uniform: u64,
    is_present: bool,
    log_odds: i64,
}

impl<const WORDS: usize> Run<'_, '_, WORDS> {
    /// Takes the graphs to `end` in one form, or only as far as that form has room for them.
    fn advance<G: Adjacency>(&mut self, graphs: Vec<Graph>, end: u32) -> Vec<Graph> {
        let segment = self.group.segment;
        let lane = |graph| Lane {
            graph: G::new(self.simd, graph),
            coins: [0; _],
            pair: (0, 0),
            uniform: 0,
            is_present: false,
            log_odds: 0,
        };
        let mut lanes: Vec<_> = graphs.into_iter().map(lane).collect();
        let mut observer = Observer::new(self.model, &segment.spec.observable);
        self.simd.vectorize(
            #[inline(always)]
            || loop {
                let time = segment.times.get(self.observed).copied().filter(|&time| time <= end);
                let has_room = self.take_steps(&mut lanes, self.now..time.unwrap_or(end));
                if time == Some(self.now) {
                    for (chain, lane) in lanes.iter().enumerate() {
                        if let Some(observation) = self.group.recorder.slot(self.observed, chain) {
                            lane.graph.with_graph(
                                #[inline(always)]
                                |graph| observer.observe(graph, observation),
                            );
                        }
                    }
                    self.observed += 1;
                }
                if time.is_none() || !has_room {
                    break;
                }
            },
        );
        lanes.iter().map(|lane| lane.graph.with_graph(Graph::clone)).collect()
    }

    /// Tells whether it may go on in the same form.
    #[inline(always)]
    fn take_steps<G: Adjacency>(&mut self, lanes: &mut [Lane<G>], steps: Range<u32>) -> bool {
        // Every step is a move, so the time numbers the draws.
        for (chunk, places) in pieces(steps) {
            if self.group.segment.meter.is_stopped() {
                return false;
            }
            for (lane, (coins, uniforms)) in lanes.iter_mut().zip(&mut self.draws) {
                uniforms.load(chunk);
                lane.coins = coins.of_chunk(chunk);
            }
            for place in places.map(|place| place % CHUNK) {
                self.now += 1;
                self.propose(lanes, place);
                if decide(self.simd, &self.model.0.tables, self.stepper, lanes) {
                    return false;
                }
            }
        }
        true
    }

    /// Gives each lane its pair: an edge if its coin is true and it has any, and otherwise any pair.
    #[inline(always)]
    fn propose<G: Adjacency>(&self, lanes: &mut [Lane<G>], place: usize) {
        let dyads = self.model.0.dyads();
        let mut picks_edge = 0;
        for (lane, (_, uniforms)) in lanes.iter_mut().zip(&self.draws).rev() {
            lane.uniform = uniforms.get(place);
            let is_heads = lane.coins[place / 32] >> (place % 32) & 1 == 1;
            picks_edge = 2 * picks_edge + u64::from(is_heads & (lane.graph.edge_count() > 0));
        }
        for index in bits::ones(picks_edge) {
            let lane = &mut lanes[index];
            let (end, uniform) = rng::split(lane.uniform, 2 * lane.graph.edge_count());
            lane.pair = lane.graph.nth_end(self.simd, end);
            lane.uniform = uniform;
        }
        for index in bits::ones(picks_edge ^ ((1 << lanes.len()) - 1)) {
            let lane = &mut lanes[index];
            (lane.pair, lane.uniform) = dyads.pick(lane.uniform);
        }
    }
}

/// Accepts or rejects each lane's proposal, and tells whether some graph is now full. Sets of lanes are
/// bits, which the reversed loop shifts in from below.
#[inline(always)]
fn decide<G: Adjacency>(
    simd: Simd,
    tables: &ChangeTables,
    stepper: &Stepper<TieNoTie>,
    lanes: &mut [Lane<G>],
) -> bool {
    let mut accepted = 0;
    let mut unsettled = 0;
    for lane in lanes.iter_mut().rev() {
        let (is_present, partners, own) = lane.graph.own_log_odds(simd, tables, lane.pair);
        lane.is_present = is_present;
        lane.log_odds = own + stepper.proposal.log_removal_odds(lane.graph.edge_count(), is_present);
        // Most proposals in a triangle fail even with the sides at their most favourable, and so need no count of them.
        let sides = partners as i64 * tables.side_range[usize::from(!is_present)];
        let is_hopeful = lane.uniform <= stepper.threshold(lane.log_odds + sides, is_present);
        accepted = 2 * accepted + u64::from(is_hopeful);
        unsettled = 2 * unsettled + u64::from(partners > 0);
    }
    if tables.has_side_partners() {
        for index in bits::ones(accepted & unsettled) {
            let lane = &lanes[index];
            let log_odds = lane.log_odds + lane.graph.side_log_odds(simd, tables, lane.pair, lane.is_present);
            accepted ^= u64::from(lane.uniform > stepper.threshold(log_odds, lane.is_present)) << index;
        }
    }
    let mut is_full = false;
    for index in bits::ones(accepted) {
        let lane = &mut lanes[index];
        is_full |= lane.graph.toggle(simd, lane.pair, lane.is_present);
    }
    is_full
}
