//! The one definition of an exchange. `shaders/model/exchange.wgsl` is the twin.

use crate::chain::{ExchangeRule, Swap};
use crate::fixed::Fixed;
use crate::graph::{Interactions, Lattice};
use crate::kernel::Acceptance;
use crate::model::SpinLaw;
use crate::model::spins::SpinTables;
use crate::rng::{split, threshold_of};
use crate::state::{Bits, State};
use std::sync::Arc;

pub struct Rule {
    pub sites: u32,
    pub ones: u32,
    /// Without one, any two sites may trade.
    pub graph: Option<Arc<Interactions>>,
    /// Its pairs, each with the earlier site first.
    pub edges: Vec<[u32; 2]>,
    pub law: Law,
    /// Without a graph, as in [`Family::displacement_rates`](crate::model::Family::displacement_rates).
    pub displacement_rates: Option<Vec<[f64; 2]>>,
}

/// π, given the number of ones.
pub enum Law {
    Uniform,
    /// A particle that is one site further right has the odds of this chance as its weight.
    Drift(f64),
    Ising(Box<SpinTables>),
}

impl Law {
    pub fn drift(&self) -> Option<f64> {
        if let Self::Drift(drift) = *self { Some(drift) } else { None }
    }

    pub fn of_spins(&self) -> Option<SpinLaw> {
        if let Self::Ising(tables) = self { Some(tables.law) } else { None }
    }

    /// The log of the weight that one site further right adds to a particle.
    pub fn log_slope(&self) -> f64 {
        self.drift().map_or(0.0, |drift| libm::log(drift / (1.0 - drift)))
    }
}

impl Rule {
    pub fn new(sites: u32, ones: u32, graph: Option<Arc<Interactions>>, law: Law) -> Self {
        let pairs = graph.iter().flat_map(|graph| graph.entries()).filter(|(i, j, _)| i != j);
        let mut edges: Vec<_> = pairs.map(|(i, j, _)| [i as u32, j as u32]).collect();
        // On a cycle, this gives each edge the number of the site that it leaves to the right.
        edges.sort_unstable_by_key(|&[first, second]| [second, second - first]);
        let rates = |displaced: u32| {
            let ways = [[ones - displaced, sites - ones - displaced], [displaced; 2]];
            ways.map(|[from, to]| 2.0 * f64::from(from) * f64::from(to) / f64::from(sites).powi(2))
        };
        let displacement_rates = graph.is_none().then(|| (0..=ones.min(sites - ones)).map(rates).collect());
        Self { sites, ones, graph, edges, law, displacement_rates }
    }

    /// Among how many a step first picks: the edges, or else the sites.
    pub fn choices(&self) -> u32 {
        if self.graph.is_some() { self.edges.len() as u32 } else { self.sites }
    }

    /// Its segment or its cycle.
    pub fn row(&self) -> Option<&Lattice> {
        self.graph.as_ref()?.as_lattice().filter(|lattice| lattice.sides.len() == 1)
    }

    /// Copies that both exchange across the same edge would stay as far apart as they were. So on a segment, two edges in a row
    /// share their turns: in the first a particle crosses either to the right, and in the second to the left. No state has
    /// a particle that can cross each of them in one direction, so each copy keeps its law, and their height functions meet.
    ///
    /// This is the number of edges that share. An odd one at the end exchanges as usual.
    pub fn sharing_edges(&self) -> u32 {
        if matches!(self.law, Law::Uniform) && self.row().is_some_and(|row| !row.is_periodic()) {
            self.choices() / 2 * 2
        } else {
            0
        }
    }

    /// The three sites of such a turn, in the direction in which it moves a particle.
    #[inline(always)]
    pub fn shared_turn(edge: u32) -> [u32; 3] {
        if edge.is_multiple_of(2) { [edge, edge + 1, edge + 2] } else { [edge + 1, edge, edge - 1] }
    }
}

/// The log of the weight that a state gains as the 1 at one site moves to the 0 at another.
#[inline(always)]
pub fn log_ratio(tables: &SpinTables, [from, to]: [usize; 2], is_one: impl Fn(usize) -> bool) -> i64 {
    tables.log_odds(to, |other, _| is_one(other) & (other != from))
        - tables.log_odds(from, |other, _| is_one(other))
}

impl ExchangeRule for Rule {
    fn swap(&self, state: &Bits, uniform: u64, is_paired: bool) -> Swap {
        let is_one = |site: u32| state.get(site as usize);
        let (choice, uniform) = split(uniform, self.choices());
        if is_paired && choice < self.sharing_edges() {
            let [first, middle, last] = Self::shared_turn(choice);
            let sites = if is_one(middle) { [middle, last] } else { [first, middle] };
            return Swap { sites, is_made: is_one(sites[0]) && !is_one(sites[1]) };
        }
        let sites = if self.graph.is_some() {
            self.edges[choice as usize]
        } else {
            [choice, split(uniform, self.sites).0]
        };
        let [first, second] = sites;
        let is_accepted = || match &self.law {
            Law::Uniform => true,
            Law::Drift(drift) => (uniform <= threshold_of(*drift)) == is_one(first),
            Law::Ising(tables) => {
                let way = if is_one(first) { [first, second] } else { [second, first] };
                let log_ratio = log_ratio(tables, way.map(|site| site as usize), |site| state.get(site));
                uniform <= Acceptance::Metropolis.threshold(log_ratio)
            }
        };
        Swap { sites, is_made: is_one(first) != is_one(second) && is_accepted() }
    }

    fn can_meet(&self) -> bool {
        self.law.drift().is_some() || self.sharing_edges() > 0
    }

    fn log_weight(&self, state: &Bits) -> f64 {
        // The ones are set in turn, and each multiplies the weight by its odds among the earlier ones.
        let of_site = |site: usize| match &self.law {
            Law::Ising(tables) => {
                Fixed(tables.log_odds(site, |other, _| other < site && state.get(other))).to_nats()
            }
            law => site as f64 * law.log_slope(),
        };
        if state.ones() == u64::from(self.ones) {
            state.sites_of_ones().map(of_site).sum()
        } else {
            f64::NEG_INFINITY
        }
    }

    fn forward_moves(&self, state: &Bits) -> Vec<([usize; 2], [f64; 2])> {
        let (pairs, picked): (Vec<_>, _) = if self.graph.is_some() {
            (self.edges.clone(), f64::from(self.choices()).recip())
        } else {
            (
                (0..self.sites).flat_map(|to| (0..to).map(move |from| [from, to])).collect(),
                2.0 / f64::from(self.sites).powi(2),
            )
        };
        let accepted = |way: [usize; 2]| match &self.law {
            Law::Uniform => [1.0; 2],
            Law::Drift(drift) => [*drift, 1.0 - drift],
            Law::Ising(tables) => {
                let gain = Fixed(log_ratio(tables, way, |site| state.get(site))).to_nats();
                [gain, -gain].map(|gain| Acceptance::Metropolis.chance(gain))
            }
        };
        let ways = pairs.into_iter().map(|pair| pair.map(|site| site as usize));
        ways.filter(|&[from, to]| state.get(from) && !state.get(to))
            .map(|way| (way, accepted(way).map(|chance| picked * chance)))
            .collect()
    }
}
