//! Cliques, complete bipartite graphs and stars. Some are too large to run from, so their edges' log odds are read instead.

use super::compiled::Compiled;
use super::lists::Lists;
use super::probes::HUB;
use crate::graph::{Dyads, Neighbours, Pair};
use crate::model::ergm::Conserved;
use crate::simd::Simd;
use std::ops::Range;

/// The graph with every edge from some tails to some heads, and no other.
#[derive(Clone)]
pub struct Block {
    dyads: Dyads,
    tails: Range<u32>,
    heads: Range<u32>,
    /// Whether each arc is returned. An undirected edge always is.
    is_mutual: bool,
}

fn first(side: &Range<u32>, count: usize) -> Range<u32> {
    side.start..side.end.min(side.start + count as u32)
}

impl Block {
    fn new(dyads: Dyads, [tails, heads]: [Range<u32>; 2], is_mutual: bool) -> Self {
        Self { dyads, tails, heads, is_mutual: is_mutual || !dyads.kind.is_directed() }
    }

    pub fn clique(dyads: Dyads, size: usize) -> Self {
        Self::new(dyads, dyads.sides().map(|side| first(&side, size)), false)
    }

    /// On so many vertices: the complete graph, and those that join two halves.
    pub fn dense(dyads: Dyads, size: usize) -> Vec<(&'static str, Self)> {
        let name = if size == dyads.vertices { "the complete graph" } else { "a clique of all the edges" };
        let mut blocks = vec![(name, Self::clique(dyads, size))];
        let halves = || [0..size as u32 / 2, size as u32 / 2..size as u32];
        if dyads.kind.first_mode().is_none() {
            blocks.push(("a complete bipartite graph", Self::new(dyads, halves(), true)));
        }
        if dyads.kind.is_directed() {
            blocks.push(("all arcs from one half to the other", Self::new(dyads, halves(), false)));
        }
        blocks
    }

    /// Those with up to so many neighbours that a model's constraint lets form. Each is around the vertex whose edges are likeliest.
    pub fn stars(model: &Compiled, neighbours: usize) -> Vec<(&'static str, Self)> {
        let Compiled { dyads, weights, .. } = model;
        let (sides, empty) = (dyads.sides(), Lists::new(*dyads, Simd::PORTABLE, []));
        let star = |end: usize, is_mutual: bool| {
            let others = &sides[1 - end];
            let log_odds = |vertex: &u32| {
                let mut pair = [*vertex; 2];
                pair[1 - end] = if *vertex == others.start { others.end - 1 } else { others.start };
                weights.log_odds(&empty, dyads.pair(pair[0], pair[1]))
            };
            let hub = sides[end].clone().max_by(|first, second| log_odds(first).total_cmp(&log_odds(second)));
            let hub = hub.map_or(0..0, |hub| hub..hub + 1);
            let others = first(others, neighbours);
            Self::new(*dyads, if end == 0 { [hub, others] } else { [others, hub] }, is_mutual)
        };
        let [leaving, entering] =
            [("a star from a tail", star(0, false)), ("a star to a head", star(1, false))];
        match model.ergm.restrictions.conserved {
            Some(Conserved::Degrees) => Vec::new(),
            Some(Conserved::OutDegrees) => vec![entering],
            Some(Conserved::InDegrees) => vec![leaving],
            _ if dyads.kind.is_directed() => {
                vec![leaving, entering, ("a star of mutual arcs", star(0, true))]
            }
            _ if dyads.kind.first_mode().is_some() => vec![leaving, entering],
            _ => vec![("a star", leaving.1)],
        }
    }

    /// Each once.
    pub fn pairs(&self) -> impl Iterator<Item = Pair> {
        let arcs = self.tails.clone().flat_map(|i| self.heads.clone().map(move |j| [i, j]));
        let returned = arcs.clone().filter(|_| self.is_mutual).map(|[i, j]| [j, i]);
        let mut pairs: Vec<_> =
            arcs.chain(returned).filter(|[i, j]| i != j).map(|[i, j]| self.dyads.pair(i, j)).collect();
        pairs.sort_unstable();
        pairs.dedup();
        pairs.into_iter()
    }

    pub fn contains(&self, [i, j]: Pair) -> bool {
        self.has(i as usize, j as usize)
    }

    /// The vertices that a row holds, apart from its own, which comes second.
    fn row(&self, row: usize) -> (Range<u32>, u32) {
        let vertex = (row % self.dyads.vertices) as u32;
        let sides = [&self.tails, &self.heads];
        let own = usize::from(row >= self.dyads.vertices);
        // A hub may lie among its own neighbours, and then has the longer row.
        let ends = [own, 1 - own].into_iter().take(1 + usize::from(self.is_mutual));
        let others = ends.filter(|&end| sides[end].contains(&vertex)).map(|end| sides[1 - end].clone());
        (others.max_by_key(Range::len).unwrap_or(0..0), vertex)
    }
}

impl Neighbours for &Block {
    fn in_row(self, vertex: usize) -> usize {
        self.dyads.in_row(vertex)
    }

    fn has(self, row: usize, vertex: usize) -> bool {
        let (others, own) = self.row(row);
        vertex as u32 != own && others.contains(&(vertex as u32))
    }

    fn degree(self, row: usize) -> usize {
        self.overlap(row, row)
    }

    fn overlap(self, first: usize, second: usize) -> usize {
        let [(ours, i), (theirs, j)] = [self.row(first), self.row(second)];
        let shared = ours.start.max(theirs.start)..ours.end.min(theirs.end);
        shared.len() - usize::from(shared.contains(&i)) - usize::from(j != i && shared.contains(&j))
    }

    fn for_shared(self, first: usize, second: usize, visit: impl FnMut(usize)) {
        let vertices = self.row(first).0.map(|vertex| vertex as usize);
        vertices.filter(|&vertex| self.has(first, vertex) && self.has(second, vertex)).for_each(visit);
    }
}

/// The name of a block that would keep its edges, among those that are no probes.
pub fn dense_phase(model: &Compiled) -> Option<&'static str> {
    const TRIED_PAIRS: u32 = 15;
    let Compiled { dyads, weights, usual_edges, .. } = model;
    let conserved = model.ergm.restrictions.conserved;
    // With a fixed number of edges, one that leaves the block goes to any of so many places for each edge.
    let (mut blocks, neighbours, places) = match conserved {
        None => (Block::dense(*dyads, model.room().map(|_| dyads.vertices)?), dyads.vertices, None),
        Some(Conserved::Edges) => {
            let per_pair = if dyads.kind.is_directed() || dyads.kind.first_mode().is_some() { 1 } else { 2 };
            let size = (per_pair * usual_edges).isqrt().min(dyads.vertices);
            (Block::dense(*dyads, size), *usual_edges, Some(dyads.count() as f64 / *usual_edges as f64))
        }
        Some(_) => (Vec::new(), *usual_edges, Some(dyads.vertices as f64)),
    };
    if neighbours.min(dyads.vertices) > HUB {
        blocks.extend(Block::stars(model, neighbours));
    }
    let empty = Lists::new(*dyads, Simd::PORTABLE, []);
    let would_stay = |block: &Block| {
        let pick = |side: &Range<u32>, place: u32| side.start + place % (side.len() as u32).max(1);
        let pairs = (0..TRIED_PAIRS).map(|place| {
            dyads.pair(pick(&block.tails, 7919 * place), pick(&block.heads, 104_729 * place + 1))
        });
        let pairs: Vec<_> =
            pairs.filter(|&pair| block.contains(pair) && !model.ergm.restrictions.holds(pair)).collect();
        // An edge that is likely in any graph shows no phase.
        let stays = |&&pair: &&Pair| {
            let alone = weights.log_odds(&empty, pair);
            weights.log_odds(block, pair)
                > 1.0 + places.map_or(alone.max(0.0), |places| alone + libm::log(places))
        };
        2 * pairs.iter().filter(stays).count() > pairs.len()
    };
    blocks.into_iter().find(|(_, block)| would_stay(block)).map(|(name, _)| name)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::NetworkKind;

    #[test]
    fn a_block_has_the_rows_of_its_pairs() {
        for kind in [NetworkKind::Undirected, NetworkKind::Directed] {
            let dyads = Dyads { kind, vertices: 7 };
            let sides = [[0..4, 0..4], [0..3, 3..7], [2..3, 0..7], [0..5, 6..7]];
            for (sides, is_mutual) in
                sides.into_iter().flat_map(|sides| [(sides.clone(), false), (sides, true)])
            {
                let block = Block::new(dyads, sides, is_mutual);
                let lists = Lists::new(dyads, Simd::PORTABLE, block.pairs());
                for (first, second) in
                    (0..dyads.rows()).flat_map(|first| (0..dyads.rows()).map(move |second| (first, second)))
                {
                    assert_eq!(block.overlap(first, second), lists.overlap(first, second));
                    assert_eq!(block.has(first, second % 7), lists.has(first, second % 7));
                }
            }
        }
    }
}
