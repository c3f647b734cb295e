//! Takes a group of chains through a segment under a kernel that picks among the edges, in whichever
//! form suits their graphs.

use super::adjacency::{Adjacency, DenseGraph};
use super::block::Block;
use super::sparse::{self, SparseGraph};
use super::stages::{Flips, Lane, Step};
use crate::chain::Group;
use crate::chain::generic::Observer;
use crate::chain::layout::{BODY, MOVES};
use crate::graph::Graph;
use crate::kernel::Stepper;
use crate::kernel::proposal::TieNoTie;
use crate::model::ergm::compiled::OfWidth;
use crate::rng::{CHUNK, Coins, Uniforms, pieces};
use crate::simd::Simd;
use crate::state::State;
use std::ops::Range;

/// Graphs in the dense form are looked at this often, to see whether they have become sparse.
const DENSE_CHUNKS: u32 = 256;

/// Bit matrices that are larger than this together push each other out of the cache.
const CACHED_BITS: usize = 1 << 21;

/// A kernel whose step is written in stages.
pub trait StagedKernel {
    /// What it keeps of each chain beside the edges.
    type Extra<G: Adjacency>;

    /// The most edges of the graphs that it keeps for a chain.
    fn size_of(graph: &Graph) -> u32;

    /// The same, of a lane.
    fn size<G: Adjacency>(lane: &Lane<G, Self::Extra<G>>) -> u32;

    fn extra<G: Adjacency>(simd: Simd, graph: &Graph) -> Self::Extra<G>;

    /// Takes one step in every lane, and returns the greatest size of those that changed.
    fn step<G: Adjacency>(step: Step, lanes: &mut [Lane<G, Self::Extra<G>>]) -> u32;
}

pub fn advance<K: StagedKernel>(
    model: &OfWidth<0>,
    stepper: &Stepper<TieNoTie>,
    simd: Simd,
    group: &mut Group,
) {
    let segment = group.segment;
    let empty = Graph::on(model.0.dyads());
    let graphs = group.states.iter().map(|state| empty.unpack(&state[BODY..])).collect();
    let graphs =
        Run { model, stepper, simd, group, first: 0, now: segment.from, observed: 0 }.finish::<K>(graphs);
    if segment.keep_states {
        for (graph, state) in graphs.iter().zip(group.states.iter_mut()) {
            state[MOVES] = segment.to;
            state[BODY..].copy_from_slice(&graph.pack());
        }
    }
}

/// Some chains of a group on their way through a segment.
struct Run<'a, 'b> {
    model: &'a OfWidth<0>,
    stepper: &'a Stepper<TieNoTie>,
    simd: Simd,
    group: &'a mut Group<'b>,
    /// The place of its first chain in the group.
    first: usize,
    now: u32,
    /// How many of the segment's times have been observed.
    observed: usize,
}

impl Run<'_, '_> {
    /// Takes the graphs to the end of the segment.
    fn finish<K: StagedKernel>(mut self, mut graphs: Vec<Graph>) -> Vec<Graph> {
        let segment = self.group.segment;
        let vertices = self.model.0.vertices();
        loop {
            // The edges are asked first, since a kernel's own graphs can take long to make.
            let is_sparse = graphs
                .iter()
                .all(|graph| self.is_sparse(graph.edge_count() as u32) && self.is_sparse(K::size_of(graph)));
            graphs = match vertices.div_ceil(64) {
                _ if is_sparse && vertices <= Block::<1>::VERTICES => {
                    self.advance::<K, SparseGraph<1>>(graphs)
                }
                _ if is_sparse => self.advance::<K, SparseGraph<2>>(graphs),
                1 => self.advance::<K, DenseGraph<1>>(graphs),
                2 => self.advance::<K, DenseGraph<2>>(graphs),
                3 => self.advance::<K, DenseGraph<3>>(graphs),
                4 => self.advance::<K, DenseGraph<4>>(graphs),
                _ if graphs.len() > 2 && graphs.len() * vertices * vertices > CACHED_BITS => {
                    return self.finish_in_halves::<K>(graphs);
                }
                _ => self.advance::<K, DenseGraph<0>>(graphs),
            };
            if self.now == segment.to || segment.meter.is_stopped() {
                return graphs;
            }
        }
    }

    fn finish_in_halves<K: StagedKernel>(self, mut graphs: Vec<Graph>) -> Vec<Graph> {
        let later = graphs.split_off(graphs.len() / 2);
        let first = self.first + graphs.len();
        let mut graphs = Run { group: &mut *self.group, ..self }.finish::<K>(graphs);
        graphs.extend(Run { first, ..self }.finish::<K>(later));
        graphs
    }

    /// Whether a graph of this size should take the sparse form. It gets some room to grow.
    fn is_sparse(&self, size: u32) -> bool {
        size < sparse::most_edges(self.model.0.dyads()) / 8 * 7
    }

    /// Takes the graphs to the end of the segment in one form, or only as far as that form suits them.
    fn advance<K: StagedKernel, G: Adjacency>(&mut self, graphs: Vec<Graph>) -> Vec<Graph> {
        let segment = self.group.segment;
        let lane = |(graph, state): (Graph, &Vec<u32>)| Lane {
            extra: K::extra(self.simd, &graph),
            edges: G::new(self.simd, graph),
            coins: Coins::new(self.simd, segment.rng(state)),
            draws: Uniforms::new(self.simd, segment.rng(state)),
        };
        let mut lanes: Vec<_> = graphs.into_iter().zip(&self.group.states[self.first..]).map(lane).collect();
        let mut observer = Observer::new(self.model, &segment.spec.observable);
        loop {
            let time = segment.times.get(self.observed).copied();
            let may_go_on = self.take_steps::<K, G>(&mut lanes, self.now..time.unwrap_or(segment.to));
            if time == Some(self.now) {
                for (chain, lane) in lanes.iter().enumerate() {
                    if let Some(observation) = self.group.recorder.slot(self.observed, self.first + chain) {
                        observe(self.simd, &mut observer, &lane.edges.graph(), observation);
                    }
                }
                self.observed += 1;
            }
            if time.is_none() || !may_go_on {
                return lanes.iter().map(|lane| lane.edges.graph().into_owned()).collect();
            }
        }
    }

    /// Tells whether it may go on in the same form.
    fn take_steps<K: StagedKernel, G: Adjacency>(
        &mut self,
        lanes: &mut [Lane<G, K::Extra<G>>],
        steps: Range<u32>,
    ) -> bool {
        // Every step is a move, so the time numbers the draws.
        for (chunk, places) in pieces(steps) {
            let is_due = !G::IS_SPARSE && places.end == CHUNK && (chunk + 1).is_multiple_of(DENSE_CHUNKS);
            let fits = self.take_chunk::<K, G>(lanes, chunk, places);
            let has_shrunk = is_due && lanes.iter().all(|lane| self.is_sparse(K::size(lane)));
            if !fits || has_shrunk || self.group.segment.meter.is_stopped() {
                return false;
            }
        }
        true
    }

    /// Takes some steps of a chunk, unless one makes a graph too large. Tells whether all graphs still fit.
    fn take_chunk<K: StagedKernel, G: Adjacency>(
        &mut self,
        lanes: &mut [Lane<G, K::Extra<G>>],
        chunk: u32,
        places: Range<usize>,
    ) -> bool {
        lanes.iter_mut().for_each(|lane| _ = lane.draws.load(chunk));
        let coins = coins_by_step(self.simd, lanes, chunk);
        let (dyads, tables, stepper) = (self.model.0.dyads(), &self.model.0.tables, self.stepper);
        let most_edges = sparse::most_edges(dyads);
        let mut taken = 0;
        let fits = self.simd.specialize(
            #[inline(always)]
            |simd| {
                let flips = &mut Flips::default();
                for place in places {
                    let coins = coins[place].into();
                    let size = K::step(
                        Step { simd, dyads, tables, stepper, place: place as u8, coins, flips },
                        lanes,
                    );
                    taken += 1;
                    if G::IS_SPARSE && size > most_edges {
                        return false;
                    }
                }
                true
            },
        );
        self.now += taken;
        fits
    }
}

/// For each step of a chunk, the lanes whose coin is true.
fn coins_by_step<G, E>(simd: Simd, lanes: &mut [Lane<G, E>], chunk: u32) -> [u32; CHUNK] {
    simd.vectorize(
        #[inline(always)]
        || {
            let mut by_step = [0; CHUNK];
            for (index, lane) in lanes.iter_mut().enumerate() {
                for (steps, coins) in
                    by_step.as_chunks_mut::<32>().0.iter_mut().zip(lane.coins.of_chunk(chunk))
                {
                    for (place, lanes) in steps.iter_mut().enumerate() {
                        *lanes |= (coins >> place & 1) << index;
                    }
                }
            }
            by_step
        },
    )
}

/// It is a function of its own, so that it is compiled once and not for each form.
fn observe(simd: Simd, observer: &mut Observer<OfWidth<0>>, graph: &Graph, observation: &mut [u32]) {
    simd.vectorize(
        #[inline(always)]
        || observer.observe(graph, observation),
    );
}
