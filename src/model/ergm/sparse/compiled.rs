//! What the chains of a sparse model share, and its packed states.

use super::dynamics::Mover;
use super::independent::IndependentEdges;
use super::layout::{Layout, UNFIT};
use super::switches::Ends;
use super::weights::Weights;
use crate::chain::{FlipTable, Linear, PackedModel, PairStep, Stepwise};
use crate::graph::{Dyads, Graph, MAX_EDGES, Pair, SparseGraph};
use crate::kernel::{Kernel, Step};
use crate::model::ergm::shape::Shape;
use crate::model::ergm::{Conserved, Ergm};
use crate::rng::ChainRng;
use crate::simd::Simd;
use crate::state::{Bits, State};
use std::sync::{Arc, OnceLock};

/// With up to so many pairs, a state has room for them all.
const ALWAYS_ROOM: usize = 1 << 15;

pub struct Compiled {
    pub ergm: Ergm,
    pub dyads: Dyads,
    pub observed: Option<SparseGraph>,
    pub missing: Vec<Pair>,
    pub weights: Weights,
    /// Unless something is conserved, or only missing pairs are drawn.
    pub independent: Option<IndependentEdges>,
    /// About how many edges that are not held a graph has, or how many pairs are missing.
    pub usual_edges: usize,
    pub layout: Layout,
    /// A chain that gets so many edges has filled its room, and stops.
    too_many_edges: Option<u32>,
    pub probes: OnceLock<Vec<(String, Vec<u32>)>>,
}

impl Compiled {
    /// `room` is that of a stored model.
    pub fn new(ergm: Ergm, room: Option<usize>) -> Self {
        let dyads = ergm.network.dyads();
        let restrictions = &*ergm.restrictions;
        let observed = ergm.network.sparse_graph().map(|graph| graph.into_owned());
        let missing: Vec<_> = restrictions.missing.iter().flat_map(SparseGraph::pairs).collect();
        let (held, free): (Vec<_>, Vec<_>) =
            observed.iter().flat_map(SparseGraph::pairs).partition(|&pair| restrictions.holds(pair));
        let weights = Weights::new(&ergm, ergm.coefficients());
        let can_grow = restrictions.conserved.is_none() && missing.is_empty();
        let independent = can_grow.then(|| IndependentEdges::new(&ergm));
        let expected =
            independent.as_ref().map(|independent| expected_edges(independent.mean, &weights, dyads));
        let usual_edges = match restrictions.conserved {
            Some(_) => free.len(),
            None => expected.map_or(missing.len(), |expected| free.len().max(expected)),
        };
        let room = match room {
            _ if !can_grow => usual_edges,
            Some(room) => room.clamp(free.len() + 1, MAX_EDGES + 1).min(dyads.count()),
            None if dyads.count() <= ALWAYS_ROOM => dyads.count(),
            None => (4 * usual_edges + 4 * dyads.vertices + 4096).min(MAX_EDGES + 1).min(dyads.count()),
        };
        let layout = match (&observed, restrictions.conserved) {
            (Some(observed), Some(Conserved::Degrees)) => Layout::Rows(Ends::new(observed)),
            _ => Layout::Edges { held, room },
        };
        let too_many_edges = (can_grow && room < dyads.count()).then_some(room as u32);
        let probes = OnceLock::new();
        Self {
            ergm,
            dyads,
            observed,
            missing,
            weights,
            independent,
            usual_edges,
            layout,
            too_many_edges,
            probes,
        }
    }

    /// The edges at which a chain stops, if it has room for fewer than all.
    pub fn room(&self) -> Option<u32> {
        self.too_many_edges
    }

    #[inline(always)]
    pub fn is_outgrown(&self, edges: u32) -> bool {
        self.too_many_edges == Some(edges)
    }

    /// Whether all graphs with the observed degrees have the same weight.
    pub fn are_switches_uniform(&self) -> bool {
        let is_by_degrees = |shape: &Shape| {
            matches!(
                shape,
                Shape::Edges
                    | Shape::EndValues(..)
                    | Shape::ByDegree(..)
                    | Shape::ByDegreeAmong(..)
                    | Shape::Isolates
            )
        };
        let mut terms = self.ergm.statistics().shapes().iter().zip(self.ergm.coefficients());
        terms.all(|(shape, &coefficient)| {
            coefficient == 0.0 || coefficient.is_finite() && is_by_degrees(shape)
        })
    }

    pub fn graph(&self, copy: &[u32]) -> SparseGraph {
        self.layout.graph(self.dyads, copy)
    }

    pub fn keeps_restrictions(&self, graph: &SparseGraph) -> bool {
        let restrictions = &self.ergm.restrictions;
        restrictions.is_empty()
            || self.observed.as_ref().is_some_and(|observed| restrictions.allow(graph, observed))
    }

    pub fn pack(&self, graph: &SparseGraph) -> Vec<u32> {
        if self.keeps_restrictions(graph) { self.layout.pack(graph) } else { self.layout.unfit() }
    }

    /// Why the model forbids a state.
    pub fn violation(&self, copy: &[u32]) -> Option<String> {
        match (copy[0] == UNFIT, self.ergm.restrictions.is_empty()) {
            (true, true) => Some("is too dense for a network of this size".into()),
            (true, false) => Some("does not keep the constraints".into()),
            (false, _) if !self.ergm.has_constraints() => None,
            (false, _) => {
                let graph = self.graph(copy);
                self.ergm.compiled.violation_of_sparse(&graph)
            }
        }
    }

    fn matrix(&self, copy: &[u32]) -> Graph {
        self.graph(copy).to_matrix().expect("only a small network has its pairs listed")
    }
}

/// The edges at the least mean degree at which the terms of the degrees keep independent edges from growing further.
fn expected_edges(independent: f64, weights: &Weights, dyads: Dyads) -> usize {
    let at_degree = |degree: usize| (degree * dyads.rows() / 2) as f64;
    let pulled_to = |ends: &[i64; 2]| independent * libm::exp((ends[0] + ends[1]) as f64 * weights.unit);
    let by_degree = &weights.tables.by_degree;
    let settled = (1..).zip(by_degree).find(|&(degree, ends)| pulled_to(ends) <= at_degree(degree));
    settled.map_or(independent, |(degree, _)| at_degree(degree)).min(MAX_EDGES as f64) as usize
}

/// The methods that take all pairs serve the full search, which only small networks get.
impl PackedModel for Arc<Compiled> {
    /// The empty graph keeps the edges that are held.
    fn with_ones(&self, ones: u64) -> Vec<u32> {
        if ones == 0 && self.ergm.restrictions.conserved.is_none() {
            self.layout.pack_free([])
        } else if self.dyads.fit_a_matrix() {
            self.pack(&SparseGraph::from(&Graph::on(self.dyads).with_ones(ones)))
        } else {
            self.layout.unfit()
        }
    }

    fn observed(&self) -> Option<Vec<u32>> {
        self.observed.as_ref().map(|observed| self.layout.pack(observed))
    }

    fn probes(&self) -> Vec<(String, Vec<u32>)> {
        self.probes.get_or_init(|| super::probes::probes(self)).clone()
    }

    fn coefficients(&self) -> Option<Vec<f64>> {
        Some(self.ergm.compiled.finite_coefficients())
    }

    fn statistics(&self, copy: &[u32]) -> Vec<f64> {
        self.ergm.compiled.counted.count_sparse(&self.graph(copy))
    }

    fn violation(&self, copy: &[u32]) -> Option<String> {
        Compiled::violation(self, copy)
    }

    fn sites_of(&self, copy: &[u32]) -> Bits {
        let index = |[i, j]: Pair| self.dyads.index_of((i as usize, j as usize));
        Bits::from_ones(self.dyads.count() as u32, self.layout.edges(copy).into_iter().map(index))
    }

    fn with_sites(&self, sites: &Bits) -> Vec<u32> {
        self.pack(&SparseGraph::from(&sites.as_state(Graph::on(self.dyads))))
    }

    fn distance_from(&self, copy: &[u32]) -> Linear {
        Linear::distance_from(self.matrix(copy))
    }

    fn weighted_sum(&self, weights: &[f64], values: [i8; 2]) -> Linear {
        Linear::weighted(&Graph::on(self.dyads), weights, values)
    }

    fn stepwise(&self, _kernel: Kernel, [copy, _]: [&[u32]; 2], rng: ChainRng) -> Box<dyn Stepwise> {
        Box::new(SingleSteps { model: Arc::clone(self), copy: copy.to_vec(), rng })
    }

    fn flip_table(&self, _kernel: Kernel) -> FlipTable {
        unreachable!("curves refuse sparse chains")
    }
}

/// Each step makes its lists anew, so this is for looking at a few steps.
struct SingleSteps {
    model: Arc<Compiled>,
    copy: Vec<u32>,
    rng: ChainRng,
}

impl Stepwise for SingleSteps {
    fn step(&mut self, t: u32) -> Step<u64> {
        let mut mover = Mover::new(&self.model, &self.model.weights, Simd::PORTABLE, &self.copy, self.rng);
        if mover.step_plainly(&mut self.copy, t) { Step::Rewired } else { Step::Held }
    }

    fn coupled_step(&mut self, _t: u32) -> PairStep {
        unreachable!("a sparse chain has no pairs")
    }

    fn have_met(&self) -> bool {
        false
    }

    fn get(&self, site: u64) -> bool {
        let (i, j) = self.model.dyads.nth(site as u32);
        self.model.graph(&self.copy).has(i, j)
    }

    fn packed(&self, _copy: usize) -> Vec<u32> {
        self.copy.clone()
    }
}
