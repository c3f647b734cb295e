//! The tie/no-tie kernel. One step is a long run of loads that wait for each other, and has three
//! branches that the processor cannot predict. So several chains take each step together, stage by
//! stage, and each branch becomes a loop over the chains that take it.

use super::degree_index::DegreeIndex;
use super::dyads::Dyads;
use crate::bits;
use crate::chain::Group;
use crate::chain::generic::Observer;
use crate::chain::layout::{BODY, MOVES};
use crate::flip_model::FlipModel;
use crate::graph::Graph;
use crate::kernel::proposal::TieNoTie;
use crate::kernel::{Proposal, Stepper};
use crate::model::ergm::change_tables::ChangeTables;
use crate::model::ergm::compiled::OfWidth;
use crate::rng::{self, CHUNK, ChainRng, Coins, pieces};
use crate::simd::Simd;
use crate::state::State;

/// How many chains step together.
pub const LANES: usize = 12;

pub fn advance<const WORDS: usize>(
    model: &OfWidth<WORDS>,
    stepper: &Stepper<TieNoTie>,
    simd: Simd,
    group: &mut Group,
) {
    let segment = group.segment;
    let lane = |state: &Vec<u32>| Lane::new(simd, segment.rng(state), model.empty().unpack(&state[BODY..]));
    let mut lanes: Vec<_> = group.states.iter().map(lane).collect();
    let mut observer = Observer::new(model, &segment.spec.observable);
    let tables = &model.0.tables;
    simd.vectorize(
        #[inline(always)]
        || {
            for (stretch, steps) in segment.stretches() {
                // Every step is a move, so the time numbers the draws.
                for (chunk, places) in pieces(steps) {
                    if segment.meter.is_stopped() {
                        return;
                    }
                    let heads = load_chunk(&mut lanes, chunk);
                    for place in places.map(|place| place % CHUNK) {
                        step::<WORDS>(simd, tables, stepper, &mut lanes, place, heads[place].into());
                    }
                }
                for (chain, lane) in lanes.iter().enumerate() {
                    if let Some(observation) = group.recorder.slot(stretch, chain) {
                        observer.observe(&lane.graph, observation);
                    }
                }
            }
        },
    );
    if segment.keep_states {
        for (lane, state) in lanes.iter().zip(group.states.iter_mut()) {
            state[MOVES] = segment.to;
            state[BODY..].copy_from_slice(&lane.graph.pack());
        }
    }
}

/// One chain, and its present proposal.
struct Lane {
    graph: Graph,
    index: DegreeIndex,
    coins: Coins,
    dyads: Dyads,
    pair: (usize, usize),
    uniform: u64,
    is_present: bool,
    log_odds: i64,
}

impl Lane {
    fn new(simd: Simd, rng: ChainRng, graph: Graph) -> Self {
        Self {
            index: DegreeIndex::new(&graph),
            coins: Coins::new(simd, rng),
            dyads: Dyads::new(simd, rng, graph.vertices()),
            graph,
            pair: (0, 0),
            uniform: 0,
            is_present: false,
            log_odds: 0,
        }
    }
}

/// Loads each lane's draws. Returns, for each step of the chunk, the lanes whose coin is true, as bits.
#[inline(always)]
fn load_chunk(lanes: &mut [Lane], chunk: u32) -> [u32; CHUNK] {
    let mut heads = [0; CHUNK];
    for (index, lane) in lanes.iter_mut().enumerate() {
        lane.dyads.load(chunk);
        for (heads, coins) in heads.as_chunks_mut::<32>().0.iter_mut().zip(lane.coins.of_chunk(chunk)) {
            for (bit, heads) in heads.iter_mut().enumerate() {
                *heads |= (coins >> bit & 1) << index;
            }
        }
    }
    heads
}

/// One step of all lanes. Those in `heads` pick among their edges, if they have any. Sets of lanes
/// are bits, which the reversed loops shift in from below.
#[inline(always)]
fn step<const WORDS: usize>(
    simd: Simd,
    tables: &ChangeTables,
    stepper: &Stepper<TieNoTie>,
    lanes: &mut [Lane],
    place: usize,
    heads: u64,
) {
    for lane in lanes.iter_mut() {
        let (i, j, uniform) = lane.dyads.get(place);
        lane.pair = (i, j);
        lane.uniform = uniform;
    }
    for index in bits::ones(heads) {
        let lane = &mut lanes[index];
        let edges = lane.graph.edge_count() as u32;
        if edges > 0 {
            let (end, uniform) = rng::split(lane.dyads.source.get(place), 2 * edges);
            let (i, rank) = lane.index.find(simd, end);
            lane.pair = (i, lane.graph.nth_neighbour::<WORDS>(simd, i, rank));
            lane.uniform = uniform;
        }
    }
    let mut with_partners = 0;
    for lane in lanes.iter_mut().rev() {
        let (i, j) = lane.pair;
        let partners = lane.graph.shared_partners_of_width::<WORDS>(i, j);
        lane.is_present = lane.graph.has_of_width::<WORDS>(i, j);
        lane.log_odds = tables.own_log_odds(&lane.graph, i, j, lane.is_present, partners);
        with_partners = 2 * with_partners + u64::from(partners > 0);
    }
    if tables.has_side_partners() {
        for index in bits::ones(with_partners) {
            let lane = &mut lanes[index];
            let (i, j) = lane.pair;
            lane.log_odds += tables.side_log_odds::<WORDS>(&lane.graph, i, j, lane.is_present);
        }
    }
    let mut accepted = 0;
    for lane in lanes.iter().rev() {
        let correction = stepper.proposal.log_correction(&lane.graph, lane.pair, lane.is_present);
        let threshold = stepper.threshold(lane.log_odds + correction, lane.is_present);
        accepted = 2 * accepted + u64::from(lane.uniform <= threshold);
    }
    for index in bits::ones(accepted) {
        let lane = &mut lanes[index];
        let (i, j) = lane.pair;
        lane.graph.toggle(i, j);
        lane.index.add([i, j], 1 - 2 * i32::from(lane.is_present));
    }
}
