//! Takes a group of chains through a segment under a kernel that picks among the edges, in whichever
//! form suits their graphs.

use super::adjacency::{Adjacency, DenseGraph};
use super::block::Block;
use super::sparse::{self, SparseGraph};
use super::stages::{Flips, Lane, LaneStep};
use crate::chain::generic::Observer;
use crate::chain::layout::{BODY, MOVES};
use crate::chain::{Group, Segment, Walker};
use crate::graph::Graph;
use crate::kernel::Stepper;
use crate::kernel::proposal::TieNoTie;
use crate::model::ergm::compiled::OfWidth;
use crate::rng::{CHUNK, ChainRng, Coins, Uniforms, pieces};
use crate::simd::Simd;
use crate::state::State;
use std::borrow::Cow;
use std::ops::Range;

/// Graphs in the dense form are looked at this often, to see whether they have become sparse.
const DENSE_CHUNKS: u32 = 256;

/// Bit matrices that are larger than this together push each other out of the cache.
const CACHED_BITS: usize = 1 << 21;

/// A kernel whose step is written in stages.
pub trait StagedKernel: 'static {
    /// What it keeps of each chain beside the edges.
    type Extra<G: Adjacency>: 'static;

    /// The most edges of the graphs that it keeps for a chain.
    fn size_of(graph: &Graph) -> u32;

    /// The same, of a lane.
    fn size<G: Adjacency>(lane: &Lane<G, Self::Extra<G>>) -> u32;

    fn extra<G: Adjacency>(simd: Simd, graph: &Graph) -> Self::Extra<G>;

    /// Takes one step in every lane, and returns the greatest size of those that changed.
    fn step<G: Adjacency>(step: LaneStep, lanes: &mut [Lane<G, Self::Extra<G>>]) -> u32;
}

pub fn advance<K: StagedKernel>(model: &OfWidth<0>, stepper: &Stepper<TieNoTie>, group: &mut Group) {
    let Group { segment, simd, .. } = *group;
    let setting = &Setting { model, stepper, simd, segment };
    let empty = Graph::on(model.0.dyads());
    let chains = group.states.iter().map(|state| (empty.unpack(&state[BODY..]), segment.rng(state)));
    let parts = setting.parts::<K>(chains.collect());
    let mut first = 0;
    for part in parts {
        let chains = first..first + part.len();
        first = chains.end;
        group.drive(chains, &mut Parts { setting, parts: vec![part], regroup: Setting::parts::<K> });
    }
}

/// A chain's graph and its randomness.
type Chain = (Graph, ChainRng);

/// What the chains of a group share.
struct Setting<'a> {
    model: &'a OfWidth<0>,
    stepper: &'a Stepper<TieNoTie>,
    simd: Simd,
    segment: &'a Segment<'a>,
}

impl Setting<'_> {
    /// The chains in the form that suits them. Large dense graphs go in several parts.
    fn parts<K: StagedKernel>(&self, mut chains: Vec<Chain>) -> Vec<Box<dyn Part>> {
        let vertices = self.model.0.vertices();
        // The edges are asked first, since a kernel's own graphs can take long to make.
        let is_sparse = chains
            .iter()
            .all(|(graph, _)| self.is_sparse(graph.edge_count() as u32) && self.is_sparse(K::size_of(graph)));
        let in_form = match vertices.div_ceil(64) {
            _ if is_sparse && vertices <= Block::<1>::VERTICES => Lanes::<K, SparseGraph<1>>::boxed,
            _ if is_sparse => Lanes::<K, SparseGraph<2>>::boxed,
            1 => Lanes::<K, DenseGraph<1>>::boxed,
            2 => Lanes::<K, DenseGraph<2>>::boxed,
            3 => Lanes::<K, DenseGraph<3>>::boxed,
            4 => Lanes::<K, DenseGraph<4>>::boxed,
            _ if chains.len() > 2 && chains.len() * vertices * vertices > CACHED_BITS => {
                let later = chains.split_off(chains.len() / 2);
                return [chains, later].into_iter().flat_map(|half| self.parts::<K>(half)).collect();
            }
            _ => Lanes::<K, DenseGraph<0>>::boxed,
        };
        vec![in_form(self.simd, chains)]
    }

    /// Whether a graph of this size should take the sparse form. It gets some room to grow.
    fn is_sparse(&self, size: u32) -> bool {
        size < sparse::most_edges(self.model.0.dyads()) / 8 * 7
    }
}

/// Consecutive chains. They change their form when their graphs grow or shrink.
struct Parts<'a> {
    setting: &'a Setting<'a>,
    parts: Vec<Box<dyn Part>>,
    regroup: Regroup<'a>,
}

/// Puts chains into the forms that suit them.
type Regroup<'a> = fn(&Setting<'a>, Vec<Chain>) -> Vec<Box<dyn Part>>;

impl Parts<'_> {
    /// Takes a part through some steps, and adds it to the others in whatever form it ends.
    fn finish(&mut self, part: Box<dyn Part>, steps: Range<u32>) {
        let mut unfinished = vec![(part, steps.start)];
        while let Some((mut part, now)) = unfinished.pop() {
            let Some(reached) = part.take_steps(self.setting, now..steps.end) else {
                self.parts.push(part);
                continue;
            };
            let regrouped = (self.regroup)(self.setting, part.chains());
            unfinished.extend(regrouped.into_iter().rev().map(|part| (part, reached)));
        }
    }

    fn graph(&self, mut chain: usize) -> Cow<'_, Graph> {
        for part in &self.parts {
            if chain < part.len() {
                return part.graph(chain);
            }
            chain -= part.len();
        }
        unreachable!("every chain is in a part")
    }
}

impl Walker for Parts<'_> {
    fn walk(&mut self, steps: Range<u32>, states: &mut [Vec<u32>]) {
        for part in std::mem::take(&mut self.parts) {
            self.finish(part, steps.clone());
        }
        // Every step is a move.
        states.iter_mut().for_each(|state| state[MOVES] = steps.end);
    }

    fn pack(&mut self, chain: usize, state: &mut [u32]) {
        state[BODY..].copy_from_slice(&self.graph(chain).pack());
    }

    fn observe(&mut self, chain: usize, _state: &mut [u32], observation: &mut [u32]) -> bool {
        let Setting { model, simd, segment, .. } = *self.setting;
        model.observe(simd, &segment.spec.observable, &self.graph(chain), 0, observation)
    }
}

/// Chains that step together, in one form.
trait Part {
    fn len(&self) -> usize;

    fn graph(&self, chain: usize) -> Cow<'_, Graph>;

    fn chains(&self) -> Vec<Chain>;

    /// Takes the steps. If the form ceases to suit the graphs, it stops there, and gives the time.
    fn take_steps(&mut self, setting: &Setting, steps: Range<u32>) -> Option<u32>;
}

struct Lanes<K: StagedKernel, G: Adjacency> {
    lanes: Vec<Lane<G, K::Extra<G>>>,
    rngs: Vec<ChainRng>,
}

impl<K: StagedKernel, G: Adjacency> Lanes<K, G> {
    fn boxed(simd: Simd, chains: Vec<Chain>) -> Box<dyn Part> {
        let lane = |(graph, rng): Chain| Lane {
            extra: K::extra(simd, &graph),
            edges: G::new(simd, graph),
            coins: Coins::new(simd, rng),
            draws: Uniforms::new(simd, rng),
        };
        let rngs = chains.iter().map(|&(_, rng)| rng).collect();
        Box::new(Self { lanes: chains.into_iter().map(lane).collect(), rngs })
    }

    /// Takes some steps of a chunk. If one makes a graph too large, it stops there, and gives the next place.
    fn take_chunk(&mut self, setting: &Setting, chunk: u32, places: Range<usize>) -> Option<usize> {
        let lanes = &mut self.lanes[..];
        lanes.iter_mut().for_each(|lane| _ = lane.draws.load(chunk));
        let coins = coins_by_step(setting.simd, lanes, chunk);
        let (dyads, tables, stepper) = (setting.model.0.dyads(), &setting.model.0.tables, setting.stepper);
        let most_edges = sparse::most_edges(dyads);
        setting.simd.specialize_up_to_avx2(
            #[inline(always)]
            |simd| {
                let flips = &mut Flips::default();
                for place in places {
                    let coins = coins[place].into();
                    let step = LaneStep { simd, dyads, tables, stepper, place: place as u8, coins, flips };
                    if K::step(step, lanes) > most_edges && G::IS_SPARSE {
                        return Some(place + 1);
                    }
                }
                None
            },
        )
    }
}

impl<K: StagedKernel, G: Adjacency> Part for Lanes<K, G> {
    fn len(&self) -> usize {
        self.lanes.len()
    }

    fn graph(&self, chain: usize) -> Cow<'_, Graph> {
        self.lanes[chain].edges.graph()
    }

    fn chains(&self) -> Vec<Chain> {
        self.lanes.iter().zip(&self.rngs).map(|(lane, &rng)| (lane.edges.graph().into_owned(), rng)).collect()
    }

    fn take_steps(&mut self, setting: &Setting, steps: Range<u32>) -> Option<u32> {
        // Every step is a move, so the time numbers the draws.
        for (chunk, places) in pieces(steps) {
            if setting.segment.meter.is_stopped() {
                break;
            }
            let is_due = !G::IS_SPARSE && places.end == CHUNK && (chunk + 1).is_multiple_of(DENSE_CHUNKS);
            if let Some(taken) = self.take_chunk(setting, chunk, places) {
                return Some(chunk * CHUNK as u32 + taken as u32);
            }
            if is_due && self.lanes.iter().all(|lane| setting.is_sparse(K::size(lane))) {
                return Some((chunk + 1) * CHUNK as u32);
            }
        }
        None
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
