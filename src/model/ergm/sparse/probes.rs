//! Graphs that are unlike the usual starts, from which chains must reach the same law.

use super::compiled::Compiled;
use super::dynamics::Mover;
use super::independent::{chance, independent_terms};
use super::lists::Lists;
use super::weights::{Weights, fraction};
use crate::graph::{Dyads, MAX_EDGES, Neighbours, Pair, SparseGraph};
use crate::model::ergm::Conserved;
use crate::progress::Meter;
use crate::rng::ChainRng;
use crate::simd::Simd;
use std::cmp::Reverse;

/// The vertices of a planted clique. A step in a larger one takes long.
const CLIQUE: usize = 24;
/// A shuffle takes this many steps for each edge, which is about twice what the uniform law needs.
const SHUFFLES: usize = 20;

/// Those that the model allows, by name.
pub fn probes(model: &Compiled) -> Vec<(String, Vec<u32>)> {
    let rng = ChainRng::new(0, 0);
    let mut probes = match (model.ergm.restrictions.conserved, &model.observed) {
        (Some(conserved), Some(observed)) => {
            let mut probes = vec![("clustered", model.pack(&clustered(model, observed, conserved)))];
            if !model.ergm.is_uniform() {
                probes.push(("shuffled", shuffled(model, &model.uniform_weights(), rng)));
            }
            probes
        }
        _ if model.missing.is_empty() => {
            vec![
                ("a planted clique", with_clique(model)),
                ("independent edges", independent_edges(model, rng)),
            ]
        }
        _ => vec![("every missing pair", model.layout.pack_free(model.missing.iter().copied()))],
    };
    probes.retain(|(_, copy)| model.violation(copy).is_none() && !model.is_outgrown(copy[0]));
    probes.into_iter().map(|(name, copy)| (name.into(), copy)).collect()
}

/// A draw from the model's dyad-independent terms alone. Nothing may be conserved.
pub fn independent_edges(model: &Compiled, rng: ChainRng) -> Vec<u32> {
    match &model.independent {
        Some(independent) if independent.mean > MAX_EDGES as f64 => model.layout.unfit(),
        Some(independent) => {
            let edges = independent.draw(rng.start_uniforms()).into_iter();
            model.layout.pack_free(edges.filter(|&pair| !model.ergm.restrictions.holds(pair)))
        }
        None => {
            let terms = independent_terms(&model.ergm);
            let pairs = model.missing.iter().zip(rng.start_uniforms());
            let edges =
                pairs.filter(|&(&pair, uniform)| fraction(uniform) < chance(&terms, model.dyads, pair));
            model.layout.pack_free(edges.map(|(&pair, _)| pair))
        }
    }
}

impl Compiled {
    /// Those under which all allowed graphs are equally likely.
    pub fn uniform_weights(&self) -> Weights {
        let only_infinite = |&coefficient: &f64| if coefficient.is_finite() { 0.0 } else { coefficient };
        Weights::new(&self.ergm, &self.ergm.coefficients().iter().map(only_infinite).collect::<Vec<_>>())
    }
}

/// The observed graph after many steps under other weights.
pub fn shuffled(model: &Compiled, weights: &Weights, rng: ChainRng) -> Vec<u32> {
    let mut copy = model.layout.pack(model.observed.as_ref().expect("constraints need an observed graph"));
    // The chain that starts here has `rng` itself.
    let rng = ChainRng::new(rng.start_uniforms().next().unwrap_or(0), 0);
    let steps = (SHUFFLES * model.usual_edges) as u32;
    Mover::new(model, weights, Simd::best(), &copy, rng).walk(
        Simd::best(),
        &mut copy,
        0..steps,
        &Meter::default(),
    );
    copy
}

/// The observed graph or the empty one, with every free pair among the first few vertices.
fn with_clique(model: &Compiled) -> Vec<u32> {
    let [tails, heads] = model.dyads.sides();
    let pairs =
        tails.take(CLIQUE).flat_map(|i| heads.clone().take(CLIQUE).map(move |j| model.dyads.pair(i, j)));
    let mut edges: Vec<_> = pairs.chain(model.observed.iter().flat_map(SparseGraph::pairs)).collect();
    edges.retain(|&pair| pair[0] != pair[1] && !model.ergm.restrictions.holds(pair));
    edges.sort_unstable();
    edges.dedup();
    model.layout.pack_free(edges)
}

/// Puts the vertices in groups by their degrees, and moves as many edges as it can into the groups.
fn clustered(model: &Compiled, observed: &SparseGraph, conserved: Conserved) -> SparseGraph {
    let Compiled { dyads, ergm, .. } = model;
    let size = (observed.rows().len() / dyads.rows() + 1).clamp(3, CLIQUE);
    let sides = dyads.sides().map(|side| {
        let mut vertices: Vec<_> = side.collect();
        vertices.sort_by_key(|&vertex| Reverse(observed.row(vertex as usize).len()));
        vertices
    });
    let mut lists = Lists::new(*dyads, Simd::best(), observed.pairs());
    let is_free = |pair| !ergm.restrictions.holds(pair);
    for (tails, heads) in sides[0].chunks(size).zip(sides[1].chunks(size)) {
        for [a, d] in tails.iter().flat_map(|&a| heads.iter().map(move |&d| [a, d])) {
            if a == d || lists.contains([a, d]) || !is_free([a, d]) {
                continue;
            }
            // Some a→b and c→d that leave the group make way for a→d.
            let b = lists.row(a as usize).iter().copied().find(|&b| !heads.contains(&b) && is_free([a, b]));
            let c = lists
                .row(dyads.in_row(d as usize))
                .iter()
                .copied()
                .find(|&c| !tails.contains(&c) && is_free([c, d]));
            let (removed, added): (&[Pair], &[Pair]) = match (conserved, b, c) {
                (Conserved::Degrees, Some(b), Some(c))
                    if b != c && !lists.contains([c, b]) && is_free([c, b]) =>
                {
                    (&[[a, b], [c, d]], &[[a, d], [c, b]])
                }
                (Conserved::Edges | Conserved::OutDegrees, Some(b), _) => (&[[a, b]], &[[a, d]]),
                (Conserved::InDegrees, _, Some(c)) => (&[[c, d]], &[[a, d]]),
                _ => continue,
            };
            removed.iter().for_each(|&pair| lists.remove(pair));
            added.iter().for_each(|&pair| lists.insert(pair));
        }
    }
    let of_tail = |i: u32| lists.row(i as usize).iter().map(move |&j| [i, j]);
    let edges: Vec<_> =
        (0..dyads.vertices as u32).flat_map(of_tail).filter(|&[i, j]| dyads.pair(i, j) == [i, j]).collect();
    SparseGraph::of_pairs(*dyads, &edges).expect("the moves keep the graph simple")
}

/// The graph with every edge among so many vertices of each side, and no other. No chain could afford to run from it.
#[derive(Clone, Copy)]
struct Clique {
    dyads: Dyads,
    size: u32,
}

impl Clique {
    /// The vertices that a row holds, and its own.
    fn row(self, row: usize) -> (std::ops::Range<usize>, usize) {
        let vertex = row % self.dyads.vertices;
        let [tails, heads] =
            self.dyads.sides().map(|side| side.start as usize..side.end.min(side.start + self.size) as usize);
        (if tails.contains(&vertex) { heads } else { tails }, vertex)
    }
}

impl Neighbours for Clique {
    fn in_row(self, vertex: usize) -> usize {
        self.dyads.in_row(vertex)
    }

    fn has(self, row: usize, vertex: usize) -> bool {
        let (others, own) = self.row(row);
        vertex != own && others.contains(&vertex)
    }

    fn degree(self, row: usize) -> usize {
        self.overlap(row, row)
    }

    fn overlap(self, first: usize, second: usize) -> usize {
        let [(ours, i), (theirs, j)] = [self.row(first), self.row(second)];
        let left_out = usize::from(ours.contains(&i)) + usize::from(j != i && ours.contains(&j));
        if ours == theirs { ours.len() - left_out } else { 0 }
    }

    fn for_shared(self, first: usize, second: usize, visit: impl FnMut(usize)) {
        self.row(first)
            .0
            .filter(|&vertex| self.has(first, vertex) && self.has(second, vertex))
            .for_each(visit);
    }
}

/// In words: a dense graph that would keep its edges, although no state has room for it or no chain would find it.
pub fn dense_phase(model: &Compiled) -> Option<String> {
    const TRIED_PAIRS: u32 = 15;
    let Compiled { dyads, weights, usual_edges, .. } = model;
    let (size, name) = match model.ergm.restrictions.conserved {
        None => model.room().map(|_| (dyads.vertices as u32, "the complete graph".to_owned()))?,
        Some(Conserved::Edges) => {
            let size = (usual_edges
                * if dyads.kind.is_directed() || dyads.kind.first_mode().is_some() { 1 } else { 2 })
            .isqrt();
            (size as u32, format!("a clique of {size} vertices"))
        }
        Some(_) => return None,
    };
    let [tails, heads] = dyads.sides().map(|side| side.start..side.end.min(side.start + size));
    let pick = |side: &std::ops::Range<u32>, place: u32| side.start + place % (side.end - side.start).max(1);
    let pairs = (0..TRIED_PAIRS).map(|place| [pick(&tails, 7919 * place), pick(&heads, 104_729 * place + 1)]);
    let pairs: Vec<_> =
        pairs.filter(|&pair| pair[0] != pair[1] && !model.ergm.restrictions.holds(pair)).collect();
    let empty = Lists::new(*dyads, Simd::PORTABLE, []);
    // Where the edges are fixed in number, one that leaves the clique goes to any of the other pairs.
    let gain = |pair| {
        let in_clique = weights.log_odds(Clique { dyads: *dyads, size }, pair);
        let elsewhere =
            weights.log_odds(&empty, pair) + libm::log(dyads.count() as f64 / *usual_edges as f64);
        in_clique - if model.room().is_some() { 0.0 } else { elsewhere }
    };
    let kept = pairs.iter().filter(|&&pair| gain(pair) > 1.0).count();
    (2 * kept > pairs.len()).then_some(name)
}
