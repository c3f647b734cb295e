//! A tie/no-tie step, in stages.

use super::adjacency::Adjacency;
use super::lanes::StagedKernel;
use super::stages::{Lane, LaneStep, each};
use crate::graph::Graph;
use crate::kernel::proposal::TieNoTie;
use crate::simd::Simd;

impl StagedKernel for TieNoTie {
    type Extra<G: Adjacency> = ();

    fn size_of(graph: &Graph) -> u32 {
        graph.edge_count() as u32
    }

    #[inline(always)]
    fn size<G: Adjacency>(lane: &Lane<G, ()>) -> u32 {
        lane.edges.edge_count()
    }

    fn extra<G: Adjacency>(_simd: Simd, _graph: &Graph) {}

    #[inline(always)]
    fn step<G: Adjacency>(mut step: LaneStep, lanes: &mut [Lane<G, ()>]) -> u32 {
        let place = usize::from(step.place);
        step.propose(
            (1 << lanes.len()) - 1,
            step.coins,
            #[inline(always)]
            |index| lanes[index].draws.get(place),
            #[inline(always)]
            |index| &lanes[index].edges,
        );
        step.weigh(lanes);
        let mut size = 0;
        for index in each(step.decide(lanes, 0)) {
            let lane = &mut lanes[index];
            lane.edges.toggle(step.simd, step.flips.pair(index), step.flips.is_present(index));
            size = size.max(Self::size(lane));
        }
        size
    }
}
