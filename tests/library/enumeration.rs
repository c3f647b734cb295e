//! Small chains as full transition matrices, written from the definitions alone.

use crate::graph::{Graph, NetworkKind};
use crate::model::{Ergm, Kernel, Model};

/// A chain on the states 0..2^bits.
pub struct Enumerated {
    pub stationary: Vec<f64>,
    bits: usize,
    /// By state and then by bit: the chance that one step flips it.
    flips: Vec<f64>,
    /// Under `scan`, the bit of each step of a sweep. Empty if every step can flip any bit.
    turns: Vec<usize>,
}

impl Enumerated {
    pub fn of_bits(model: &Model) -> Self {
        let log_weight = |state: usize| (0..state.count_ones()).map(|level| model.log_ratio(level)).sum();
        Self::new(model.n() as usize, model.kernel(), log_weight)
    }

    pub fn of_graphs(model: &Ergm) -> Self {
        let (kind, vertices) = (model.network().kind(), model.vertices());
        let pairs: Vec<_> = model.network().dyads().all().collect();
        let graph = |state: usize| {
            let edges = pairs.iter().enumerate().filter(|(bit, _)| state >> bit & 1 == 1);
            Graph::of_kind(kind, vertices, edges.map(|(_, &pair)| pair))
        };
        let log_weight = |state| {
            let statistics = model.statistics().count(&graph(state));
            statistics.iter().zip(model.coefficients()).map(|(statistic, weight)| statistic * weight).sum()
        };
        // The pairs that a path of two edges joins, as bits.
        let closable = |state| {
            let graph = graph(state);
            let has_path =
                |&(i, j): &(usize, usize)| (0..vertices).any(|k| graph.has(i, k) && graph.has(k, j));
            pairs.iter().enumerate().map(|(bit, pair)| usize::from(has_path(pair)) << bit).sum()
        };
        let closable: Vec<_> = (0..1 << pairs.len()).map(closable).collect();
        let mut chain = Self::with_triads(pairs.len(), model.kernel(), log_weight, &closable);
        // Neighbours on a circle come first, then vertices two apart, and so on.
        let scanned: Vec<_> = match kind {
            NetworkKind::Bipartite(size) => {
                (size..vertices).flat_map(|j| (0..size).map(move |i| (i, j))).collect()
            }
            _ => {
                (1..vertices).flat_map(|gap| (0..vertices).map(move |i| (i, (i + gap) % vertices))).collect()
            }
        };
        for (turn, (i, j)) in chain.turns.iter_mut().zip(scanned) {
            let scanned = if kind.is_directed() { (i, j) } else { (i.min(j), i.max(j)) };
            *turn = pairs.iter().position(|&pair| pair == scanned).unwrap();
        }
        chain
    }

    pub fn new(bits: usize, kernel: Kernel, log_weight: impl Fn(usize) -> f64) -> Self {
        Self::with_triads(bits, kernel, log_weight, &[])
    }

    /// `closable` holds, for each state, the bits among which a triadic step picks.
    fn with_triads(
        bits: usize,
        kernel: Kernel,
        log_weight: impl Fn(usize) -> f64,
        closable: &[usize],
    ) -> Self {
        let log_weights: Vec<_> = (0..1 << bits).map(log_weight).collect();
        let greatest = log_weights.iter().copied().fold(f64::MIN, f64::max);
        let weights: Vec<_> = log_weights.iter().map(|log_weight| (log_weight - greatest).exp()).collect();
        let flip = |state: usize, bit: usize| {
            let other = state ^ 1 << bit;
            let among = |set: usize| (set >> bit & 1) as f64 / f64::from(set.count_ones().max(1));
            let [from, to] = [state, other].map(|state| Side {
                ones: state.count_ones() as usize,
                is_one: state >> bit & 1 == 1,
                triadic_chance: closable.get(state).map_or(0.0, |&set| among(set)),
            });
            flip_chance(kernel, bits, [from, to], (log_weights[other] - log_weights[state]).exp())
        };
        let flips = (0..bits << bits).map(|index| flip(index / bits, index % bits)).collect();
        let total = weights.iter().sum::<f64>();
        let turns = if kernel == Kernel::Scan { (0..bits).collect() } else { Vec::new() };
        Self { stationary: weights.iter().map(|weight| weight / total).collect(), bits, flips, turns }
    }

    /// Under the checkerboard kernel: the laws after 0, 1, 2 … sweeps, each of which begins with some bits.
    pub fn laws_of_sweeps(
        mut self,
        start: usize,
        is_first: impl Fn(usize) -> bool,
        sweeps: usize,
    ) -> Vec<Vec<f64>> {
        self.turns = (0..self.bits).collect();
        self.turns.sort_by_key(|&bit| !is_first(bit));
        self.laws(start).step_by(self.bits).take(sweeps + 1).collect()
    }

    /// For each bit, the chance that one step from a state flips it.
    pub fn flip_chances(&self, state: usize) -> &[f64] {
        &self.flips[state * self.bits..][..self.bits]
    }

    /// The laws at times 0, 1, 2 …
    pub fn laws(&self, start: usize) -> impl Iterator<Item = Vec<f64>> {
        self.laws_from((0..self.stationary.len()).map(|state| f64::from(state == start)).collect())
    }

    pub fn laws_from(&self, first: Vec<f64>) -> impl Iterator<Item = Vec<f64>> {
        let mut turns = self.turns.iter().cycle();
        std::iter::successors(Some(first), move |law: &Vec<f64>| {
            let turn = turns.next();
            let mut next = law.clone();
            for (state, chances) in self.flips.chunks(self.bits).enumerate() {
                for (bit, chance) in
                    chances.iter().enumerate().filter(|(bit, _)| turn.is_none_or(|turn| turn == bit))
                {
                    next[state] -= law[state] * chance;
                    next[state ^ 1 << bit] += law[state] * chance;
                }
            }
            Some(next)
        })
    }

    /// The distances to stationarity at times 0, 1, 2 …
    pub fn distances(&self, start: usize) -> impl Iterator<Item = f64> {
        self.laws(start)
            .map(|law| law.iter().zip(&self.stationary).map(|(p, q)| (p - q).abs()).sum::<f64>() / 2.0)
    }
}

/// The state before a flip, or after it.
#[derive(Clone, Copy)]
pub struct Side {
    pub ones: usize,
    /// The value of the site that flips.
    pub is_one: bool,
    /// The chance that a pick among the pairs with a shared partner takes that site.
    pub triadic_chance: f64,
}

/// The chance that one step flips a site, if that multiplies the weight by `ratio`. Under `scan`, it is the site's turn.
pub fn flip_chance(kernel: Kernel, sites: usize, sides: [Side; 2], ratio: f64) -> f64 {
    let usual = sides.map(|Side { ones, is_one, .. }| match kernel {
        Kernel::Tnt | Kernel::Triadic if ones > 0 => {
            0.5 / sites as f64 + 0.5 * f64::from(is_one) / ones as f64
        }
        Kernel::Scan | Kernel::Checkerboard => 1.0,
        _ => 1.0 / sites as f64,
    });
    let under = |[forth, back]: [f64; 2]| {
        let ratio = ratio * back / forth;
        forth
            * match kernel {
                Kernel::Lazy => ratio.min(1.0) / 2.0,
                Kernel::Glauber | Kernel::Scan | Kernel::Checkerboard => 1.0 / (1.0 + ratio.recip()),
                Kernel::Metropolis | Kernel::Tnt | Kernel::Triadic => ratio.min(1.0),
                Kernel::Swap | Kernel::Switch => unreachable!("an exchange is no flip"),
            }
    };
    match kernel {
        Kernel::Triadic => 0.75 * under(usual) + 0.25 * under(sides.map(|side| side.triadic_chance)),
        _ => under(usual),
    }
}

pub fn state_of(graph: &Graph) -> usize {
    graph.dyads().all().enumerate().map(|(bit, (i, j))| usize::from(graph.has(i, j)) << bit).sum()
}
