//! Graphs that are unlike the usual starts, from which chains must reach the same law.

use super::blocks::Block;
use super::compiled::Compiled;
use super::dynamics::Mover;
use super::independent::{chance, independent_terms};
use super::lists::Lists;
use super::weights::{Weights, fraction};
use crate::graph::{MAX_EDGES, Pair, SparseGraph};
use crate::model::ergm::Conserved;
use crate::progress::Meter;
use crate::rng::ChainRng;
use crate::simd::Simd;
use std::cmp::Reverse;
use std::collections::HashMap;

/// The vertices of a planted clique, and the neighbours of a planted hub. A step in a larger one takes long.
const CLIQUE: usize = 24;
pub const HUB: usize = 1024;
/// A shuffle takes this many steps for each edge, which is about twice what the uniform law needs.
const SHUFFLES: usize = 20;

/// Those that the model allows, by name.
pub fn probes(model: &Compiled) -> Vec<(String, Vec<u32>)> {
    let rng = ChainRng::new(0, 0);
    // No term draws edges together unless it depends on others.
    let stars = if model.ergm.is_dyad_independent() { Vec::new() } else { Block::stars(model, HUB) };
    let mut probes = match (model.ergm.restrictions.conserved, &model.observed) {
        (Some(conserved), Some(observed)) => {
            let mut probes = vec![("clustered", model.pack(&clustered(model, observed, conserved)))];
            if !model.ergm.is_uniform() {
                probes.push(("shuffled", shuffled(model, &model.uniform_weights(), rng)));
            }
            probes
                .extend(stars.iter().map(|(name, star)| (*name, gathered(model, observed, conserved, star))));
            probes
        }
        _ if model.missing.is_empty() => {
            let mut blocks = [vec![("a planted clique", Block::clique(model.dyads, CLIQUE))], stars].concat();
            if model.room().is_none() {
                blocks.extend(Block::dense(model.dyads, model.dyads.vertices));
            }
            let planted = blocks.iter().map(|(name, block)| (*name, planted(model, block)));
            planted.chain([("independent edges", independent_edges(model, rng))]).collect()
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

/// The observed graph or the empty one, with every free pair of a block.
fn planted(model: &Compiled, block: &Block) -> Vec<u32> {
    let mut edges: Vec<_> = block.pairs().chain(model.observed.iter().flat_map(SparseGraph::pairs)).collect();
    edges.retain(|&pair| !model.ergm.restrictions.holds(pair));
    edges.sort_unstable();
    edges.dedup();
    model.layout.pack_free(edges)
}

/// The observed graph, with as many edges moved into a block as can be.
fn gathered(model: &Compiled, observed: &SparseGraph, conserved: Conserved, block: &Block) -> Vec<u32> {
    let is_free = |pair: &Pair| !model.ergm.restrictions.holds(*pair);
    // An edge may move to a pair with the same key.
    let key = |[tail, head]: Pair| match conserved {
        Conserved::OutDegrees => tail,
        Conserved::InDegrees => head,
        Conserved::Edges | Conserved::Degrees => 0,
    };
    let mut wanted = HashMap::<u32, Vec<Pair>>::new();
    for pair in block.pairs().filter(is_free).filter(|&[i, j]| !observed.has(i as usize, j as usize)) {
        wanted.entry(key(pair)).or_default().push(pair);
    }
    let moved = |pair: Pair| match wanted.get_mut(&key(pair)) {
        Some(places) if !block.contains(pair) => places.pop().unwrap_or(pair),
        _ => pair,
    };
    model.layout.pack_free(observed.pairs().filter(is_free).map(moved).collect::<Vec<_>>())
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
