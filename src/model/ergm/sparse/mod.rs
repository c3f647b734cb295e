//! Graph models whose states are lists of edges: those with constraints, and those with too many vertices for a matrix.
//!
//! Time for a step follows the degrees, and memory follows the edges.

mod blocks;
mod compiled;
mod dynamics;
mod edge_moves;
mod family;
mod independent;
mod layout;
mod lists;
mod probes;
mod switches;
mod triads;
mod watched;
mod weights;

pub use dynamics::OUTGROWN;

use super::{Conserved, Ergm};
use crate::chain::{ChainSpec, Copies, Observable, Simulator, Start, Starts};
use crate::error::{Result, require};
use crate::graph::{MAX_EDGES, SparseGraph};
use crate::model::MarkovChain;
use crate::text::{count, significant};
use compiled::Compiled;
use dynamics::SparseDynamics;
use std::sync::{Arc, OnceLock};
use watched::Watched;

/// With up to so many pairs, thousands of chains are cheap, and a search can watch each pair.
const FEW_PAIRS: usize = 1 << 13;

/// A graph model with such states.
pub struct SparseChain {
    model: Arc<Compiled>,
    watched: OnceLock<Arc<Watched>>,
}

impl SparseChain {
    /// `room` is that of a stored model.
    pub(crate) fn chain(ergm: Ergm, room: Option<usize>) -> MarkovChain {
        let model = Arc::new(Compiled::new(ergm, room));
        let simulator = Simulator::of_lists(
            model.ergm.kernel,
            model.dyads.count() as u64,
            model.ergm.compiled.counted.names().to_vec(),
            Arc::new(Arc::clone(&model)),
            Arc::new(SparseDynamics { model: Arc::clone(&model), watched: None }),
            Arc::clone(&model) as _,
        );
        MarkovChain::of_family(Arc::new(Self { model, watched: OnceLock::new() }), simulator)
    }

    /// The graph of a packed state, which may lack its empty room.
    pub fn graph(&self, copy: &[u32]) -> SparseGraph {
        self.model.graph(copy)
    }

    pub fn is_small(&self) -> bool {
        self.model.dyads.count() <= FEW_PAIRS
    }

    /// About how many edges of a graph are not held, or how many pairs are missing.
    pub fn usual_edges(&self) -> usize {
        self.model.usual_edges
    }

    /// The same with the held edges and the vertices: the work of counting one graph.
    pub fn usual_size(&self) -> usize {
        self.usual_edges().max(self.model.ergm.network.edge_count().unwrap_or(0))
            + self.model.dyads.vertices / 2
    }

    /// The edges that a step may move, if it keeps their number.
    pub fn conserved_edges(&self) -> Option<usize> {
        self.model.ergm.restrictions.conserved.map(|_| self.usual_edges())
    }

    pub fn has_missing_pairs(&self) -> bool {
        !self.model.missing.is_empty()
    }

    /// Refuses a start that these states cannot have, and a model that no start would help.
    pub fn check_start(&self, start: &Start) -> Result<()> {
        let Compiled { ergm, independent, .. } = &*self.model;
        let mean = independent.as_ref().map_or(0.0, |independent| independent.mean);
        require!(
            !ergm.is_dyad_independent() || mean <= 0.95 * MAX_EDGES as f64,
            "these graphs would have about {} edges, and a network of this size may have up to {}",
            significant(mean, 2),
            count(MAX_EDGES as u64)
        );
        require!(
            *start != Start::Random,
            "this chain has no random start; use `start = observed` or `start = empty`"
        );
        let needs_all_pairs = matches!(start, Start::Checkerboard | Start::Weight(_) | Start::Given(_));
        if needs_all_pairs { ergm.network.check_all_pairs(&format!("the {start} start")) } else { Ok(()) }
    }

    /// What a chain has done that gives [`OUTGROWN`].
    pub fn outgrowing(&self) -> String {
        let room = count(self.model.room().unwrap_or(0));
        format!("a chain has outgrown its room of {room} edges, which is evidence of a dense phase")
    }

    /// In words: a dense graph that would keep its edges.
    pub fn dense_phase(&self) -> Option<&'static str> {
        blocks::dense_phase(&self.model)
    }

    /// Exact draws, if the edges are independent.
    pub fn stationary_starts(&self) -> Option<Starts> {
        let Compiled { ergm, .. } = &*self.model;
        let is_independent = ergm.restrictions.conserved.is_none() && ergm.is_dyad_independent();
        is_independent.then(|| self.independent_starts())
    }

    fn independent_starts(&self) -> Starts {
        let model = Arc::clone(&self.model);
        Starts::Random(Arc::new(move |rng| probes::independent_edges(&model, rng)))
    }

    /// Starts that owe little to the model's chain, with their name.
    pub fn controls(&self) -> (&'static str, Starts) {
        if let Some(draws) = self.stationary_starts() {
            return ("draws of π", draws);
        }
        if self.model.ergm.restrictions.conserved.is_none() && !self.model.ergm.has_constraints() {
            return ("independent edges", self.independent_starts());
        }
        let (model, weights) = (Arc::clone(&self.model), OnceLock::new());
        let shuffled =
            move |rng| probes::shuffled(&model, weights.get_or_init(|| model.uniform_weights()), rng);
        ("shuffled starts", Starts::Random(Arc::new(shuffled)))
    }

    fn watched(&self) -> &Arc<Watched> {
        self.watched.get_or_init(|| Arc::new(Watched::new(&self.model)))
    }

    /// The names of what [`Self::watching`] observes after the model's statistics, and how many of the last count observed edges.
    pub fn watched_names(&self) -> (Vec<String>, usize) {
        (self.watched().names(), self.watched().class_count())
    }

    pub fn watching(&self, simulator: &Simulator, starts: Starts) -> ChainSpec {
        let count = simulator.statistic_names.len() + self.watched().names().len();
        let spec =
            simulator.spec(Copies::Single, starts, Observable::Statistics { count, further: [].into() });
        let watched = Some(Arc::clone(self.watched()));
        ChainSpec { dynamics: Arc::new(SparseDynamics { model: Arc::clone(&self.model), watched }), ..spec }
    }

    /// The budget of a search. Each edge must be touched, which takes about m ln m steps for m edges.
    pub fn step_cap(&self) -> f64 {
        let edges = self.usual_edges().max(2) as f64;
        200.0 * edges * libm::log(edges)
    }

    /// A bound on what rounding adds to a distance in these steps.
    pub fn rounding_error(&self, steps: u32) -> f64 {
        /// The rounded entries of the tables that one flip reads, where it has a few shared partners.
        const ENTRIES: f64 = 8.0;
        let Compiled { ergm, weights, dyads, layout, .. } = &*self.model;
        let (steps, per_uniform) = (f64::from(steps), libm::scalbn(1.0, -64));
        let is_exact = ergm.is_uniform();
        let of_tables = if is_exact { 0.0 } else { ergm.most_flips() as f64 * ENTRIES * weights.unit / 2.0 };
        // A choice among r things leaves a uniform that is r times as coarse.
        let of_uniform = layout.words().max(dyads.vertices) as f64 * per_uniform + f64::EPSILON;
        // Where one uniform picks both an edge and a vertex, Pinsker's inequality turns the steps' divergences into a distance.
        let picks_both = ergm.restrictions.conserved == Some(Conserved::Edges);
        let of_choice =
            if picks_both { (self.usual_edges() * dyads.vertices) as f64 * per_uniform } else { 0.0 };
        steps * (of_tables + of_uniform) + of_choice * (steps / 2.0).sqrt()
    }
}
