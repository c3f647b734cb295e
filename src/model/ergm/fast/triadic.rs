//! The stages of a triadic step. The pairs that have a shared partner, the candidates, are kept as a
//! second graph, so that picking one of them is as cheap as picking an edge.

use super::adjacency::{Adjacency, Pair};
use super::lanes::StagedKernel;
use super::stages::{LANES, Lane, LaneSet, LaneStep, each};
use crate::graph::{Graph, Neighbours};
use crate::kernel::proposal::Triadic;
use crate::simd::Simd;
use std::hint::select_unpredictable;

pub struct Candidates<G> {
    pairs: G,
    /// Room for those that one flip adds to them, or takes from them.
    changing: Vec<[u16; 2]>,
}

type TriadicLane<G> = Lane<G, Candidates<G>>;

impl StagedKernel for Triadic {
    type Extra<G: Adjacency> = Candidates<G>;

    fn size_of(graph: &Graph) -> u32 {
        graph.edge_count().max(graph.with_shared_partner().edge_count()) as u32
    }

    #[inline(always)]
    fn size<G: Adjacency>(lane: &TriadicLane<G>) -> u32 {
        lane.edges.edge_count().max(lane.extra.pairs.edge_count())
    }

    fn extra<G: Adjacency>(simd: Simd, graph: &Graph) -> Candidates<G> {
        Candidates {
            pairs: G::new(simd, graph.with_shared_partner()),
            changing: vec![[0; 2]; 2 * graph.vertices()],
        }
    }

    #[inline(always)]
    fn step<G: Adjacency>(mut step: LaneStep, lanes: &mut [TriadicLane<G>]) -> u32 {
        let triadic = propose(&mut step, lanes);
        step.weigh(lanes);
        // A triadic lane without candidates holds.
        let mut holding = 0;
        for index in each(triadic) {
            step.flips.log_corrections[index] = best_correction(&step, index, &lanes[index]);
            holding |= LaneSet::from(step.flips.partners[index] == 0) << index;
        }
        let mut size = 0;
        for index in each(step.decide(lanes, triadic) & !holding) {
            let lane = &mut lanes[index];
            let is_present = step.flips.is_present(index);
            let changes = find_changing(step.simd, lane, step.flips.pair(index), is_present);
            if triadic >> index & 1 == 1
                && !accepts(&step, index, lane.extra.pairs.edge_count(), changes as u32)
            {
                continue;
            }
            lane.edges.toggle(step.simd, step.flips.pair(index), is_present);
            for &[i, j] in &lane.extra.changing[..changes] {
                lane.extra.pairs.toggle(step.simd, (i.into(), j.into()), is_present);
            }
            size = size.max(Self::size(lane));
        }
        size
    }
}

/// Gives each lane its pair, and returns the lanes whose step is triadic.
#[inline(always)]
fn propose<G: Adjacency>(step: &mut LaneStep, lanes: &[TriadicLane<G>]) -> LaneSet {
    let mut triadic = 0;
    let mut uniforms = [0; LANES];
    for (index, lane) in (0..LANES).zip(lanes) {
        let (is_triadic, uniform) = Triadic::choose(lane.draws.get(step.place.into()));
        uniforms[index] = uniform;
        triadic |= LaneSet::from(is_triadic) << index;
    }
    step.propose(
        (1 << lanes.len()) - 1,
        triadic | step.coins,
        #[inline(always)]
        |index| uniforms[index],
        #[inline(always)]
        |index| {
            select_unpredictable(triadic >> index & 1 == 1, &lanes[index].extra.pairs, &lanes[index].edges)
        },
    );
    triadic
}

/// A bound on the correction of a triadic move, on the side that favours its flip. An edge only ever adds
/// candidates, which lowers its log odds, and it adds no more than it has neighbouring edges.
#[inline(always)]
fn best_correction<G: Adjacency>(step: &LaneStep, index: usize, lane: &TriadicLane<G>) -> i64 {
    /// log₂(1 + x) is at most this times x, in fixed point.
    const SLOPE: i64 = 3 << 31;
    let (i, j) = step.flips.pair(index);
    let edges = lane.edges.rows(step.simd);
    let most =
        (edges.degree(edges.in_row(i)) + edges.degree(j)) as i64 * i64::from(step.flips.is_present(index));
    let left = (i64::from(lane.extra.pairs.edge_count()) - most).max(1);
    // Dividing by a power of two below that number is quicker, and errs on the safe side.
    -(SLOPE * most) >> left.ilog2()
}

/// Whether a triadic move is accepted, given the number of candidates and how many of them it changes.
#[inline(always)]
fn accepts(step: &LaneStep, index: usize, now: u32, changes: u32) -> bool {
    let is_present = step.flips.is_present(index);
    let after = if is_present { now - changes } else { now + changes };
    let correction = Triadic::log_correction(is_present, now.into(), after.into());
    step.flips.uniforms[index] <= step.stepper.threshold(step.flips.log_odds[index] + correction, is_present)
}

/// Lists the pairs whose first shared partner a new edge would bring, or whose only one an edge does, and
/// returns their number.
#[inline(always)]
fn find_changing<G: Adjacency>(
    simd: Simd,
    lane: &mut TriadicLane<G>,
    (i, j): Pair,
    is_present: bool,
) -> usize {
    let edges = lane.edges.rows(simd);
    let Candidates { pairs, changing } = &mut lane.extra;
    let mut count = 0;
    for (row, is_after_head) in [(j, true), (edges.in_row(i), false)] {
        edges.for_each_in(
            row,
            #[inline(always)]
            |other| {
                let (tail, head) = if is_after_head { (i, other) } else { (other, j) };
                let changes = if is_present {
                    edges.overlap_up_to(tail, edges.in_row(head), 2) == 1
                } else {
                    !pairs.rows(simd).has(tail, head)
                };
                changing[count] = [tail as u16, head as u16];
                count += usize::from(changes & (tail != head));
            },
        );
    }
    count
}
