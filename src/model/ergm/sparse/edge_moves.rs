//! The steps of a state that is a list of its free edges: `tnt`, `triadic`, and moving one edge elsewhere.

use super::dynamics::Draw;
use super::lists::Lists;
use super::triads::Triads;
use super::weights::{Exponentials, Weights, accepts, fraction};
use crate::graph::{Dyads, Pair};
use crate::kernel::proposal::TieNoTie;
use crate::model::ergm::{Conserved, Restrictions};
use crate::rng::{ChainRng, split};
use crate::simd::Simd;
use rustc_hash::FxHashMap;

/// A step has one of so many kinds. Under `triadic`, the first two pick among the pairs with a shared partner. Of the others, the odd ones pick an edge.
const KINDS: u32 = 8;
const TRIADIC_KINDS: u32 = 2;

/// The free edges of a packed state.
pub struct EdgeList<'a> {
    pub count: &'a mut u32,
    /// Zeros follow the edges.
    pub places: &'a mut [Pair],
}

/// What one chain needs beside that list.
pub struct EdgeMoves<'a> {
    pub dyads: Dyads,
    pub restrictions: &'a Restrictions,
    /// If there are any, no other pair is proposed.
    pub missing: &'a [Pair],
    pub weights: &'a Weights,
    pub exponentials: Exponentials,
    /// The free edges and the held ones.
    pub lists: Lists,
    /// Under `triadic`. That often picks a pair that is an edge, so it also keeps the place of each.
    pub triads: Option<(Triads, FxHashMap<Pair, u32>)>,
    pub rng: ChainRng,
}

/// A uniform place below `count`, and a uniform that is left over. A small change of `count` seldom changes the place, so it can be loaded ahead.
#[inline(always)]
fn pick_place(count: u32, first: u64, second: u64) -> (usize, u64) {
    let rounded_up = (count | ((1 << count.ilog2()) - 1) >> 5) + 1;
    let (place, _) = split(first, rounded_up);
    let (otherwise, rest) = split(second, count);
    (if place < count { place } else { otherwise } as usize, rest)
}

impl EdgeMoves<'_> {
    /// A uniform pair, and a uniform that is left over.
    #[inline(always)]
    fn pick_pair(&self, first: u64, second: u64) -> (Pair, u64) {
        if !self.missing.is_empty() {
            return (self.missing[split(first, self.missing.len() as u32).0 as usize], second);
        }
        let [tails, heads] = self.dyads.sides();
        let has_one_mode = heads.start == 0;
        let (i, _) = split(first, tails.end);
        let (j, rest) = split(second, heads.end - heads.start - u32::from(has_one_mode));
        (self.dyads.pair(i, heads.start + j + u32::from(has_one_mode && j >= i)), rest)
    }

    #[inline(always)]
    fn is_held(&self, pair: Pair) -> bool {
        self.restrictions.holds_any() && self.restrictions.holds(pair)
    }

    /// Loads what some flips are likely to need. Each pass waits for memory once, and not once for each step.
    #[inline(always)]
    pub fn look_ahead(&self, simd: Simd, edges: &EdgeList, draws: &[Draw]) {
        if self.restrictions.conserved.is_some() || *edges.count == 0 {
            return;
        }
        let place = |draw: &Draw| pick_place(*edges.count, split(draw.first, KINDS).1, draw.second).0;
        for draw in draws {
            simd.prefetch(&raw const edges.places[place(draw)]);
        }
        for draw in draws {
            let (kind, first) = split(draw.first, KINDS);
            let [edge, pair] = [edges.places[place(draw)], self.pick_pair(first, draw.second).0];
            self.lists.prefetch(std::hint::select_unpredictable(kind % 2 == 1, edge, pair));
        }
    }

    /// Tells whether the graph has changed. The list must have room for one more edge, unless it holds every pair.
    #[inline(always)]
    pub fn step(&mut self, edges: &mut EdgeList, draw: Draw, t: u32) -> bool {
        if let Some(conserved) = self.restrictions.conserved {
            return *edges.count > 0 && self.move_edge(edges.places, conserved, draw);
        }
        let (kind, first) = split(draw.first, KINDS);
        // Every step would propose the one missing pair, and at even odds flip it for certain.
        if self.missing.len() == 1 && kind % 2 == 1 {
            return false;
        }
        if kind < TRIADIC_KINDS && self.triads.is_some() {
            return self.flip_in_triad(edges, draw.second, t);
        }
        let (pair, place, uniform) = if kind % 2 == 1 && *edges.count > 0 {
            let (place, uniform) = pick_place(*edges.count, first, draw.second);
            (edges.places[place], Some(place), uniform)
        } else {
            let (pair, uniform) = self.pick_pair(first, draw.second);
            if self.is_held(pair) {
                return false;
            }
            (pair, None, uniform)
        };
        let is_present = place.is_some() || self.lists.contains(pair);
        let log_odds = self.weights.log_odds(&self.lists, pair);
        let pairs = if self.missing.is_empty() { self.dyads.count() } else { self.missing.len() };
        let odds = TieNoTie::removal_odds((*edges.count + u32::from(!is_present)).into(), pairs as f64);
        let ratio = self.exponentials.of(log_odds) * odds;
        if !(if is_present { fraction(uniform) * ratio < 1.0 } else { fraction(uniform) < ratio }) {
            return false;
        }
        match &self.triads {
            Some((triads, _)) => {
                self.flip_with_triads(edges, pair, triads.pairs_after(&self.lists, pair, is_present))
            }
            None if is_present => {
                // A uniform pair is so seldom an edge that the search costs less than keeping an index would.
                let search =
                    || edges.places.iter().position(|&edge| edge == pair).expect("the edge is listed");
                let place = place.unwrap_or_else(search);
                self.remove(edges, place);
            }
            None => self.add(edges, pair),
        }
        true
    }

    #[inline(always)]
    fn add(&mut self, edges: &mut EdgeList, pair: Pair) {
        self.lists.insert(pair);
        edges.places[*edges.count as usize] = pair;
        *edges.count += 1;
    }

    /// The last edge takes its place.
    #[inline(always)]
    fn remove(&mut self, edges: &mut EdgeList, place: usize) {
        self.lists.remove(edges.places[place]);
        *edges.count -= 1;
        edges.places[place] = edges.places[*edges.count as usize];
        edges.places[*edges.count as usize] = [0; 2];
    }

    #[inline(always)]
    fn flip_in_triad(&mut self, edges: &mut EdgeList, uniform: u64, t: u32) -> bool {
        let Some((triads, _)) = self.triads.as_mut().filter(|(triads, _)| triads.pairs > 0) else {
            return false;
        };
        let (rng, mut attempt) = (self.rng, 0);
        let pair = triads.pick(&self.lists, || {
            attempt += 1;
            rng.redraw_uniform(t, attempt - 1)
        });
        let is_present = self.lists.contains(pair);
        let (now, after) = (triads.pairs, triads.pairs_after(&self.lists, pair, is_present));
        let log_odds = self.weights.log_odds(&self.lists, pair);
        let log_ratio = if is_present { -log_odds } else { log_odds };
        let is_accepted = !self.is_held(pair) && accepts(log_ratio, now as f64 / after as f64, uniform);
        if is_accepted {
            self.flip_with_triads(edges, pair, after);
        }
        is_accepted
    }

    /// So many pairs have a shared partner afterwards.
    fn flip_with_triads(&mut self, edges: &mut EdgeList, pair: Pair, with_partner: u64) {
        let (mut triads, mut places) = self.triads.take().expect("the kernel is triadic");
        match places.remove(&pair) {
            Some(place) => {
                self.remove(edges, place as usize);
                places.extend((place < *edges.count).then(|| (edges.places[place as usize], place)));
            }
            None => {
                places.insert(pair, *edges.count);
                self.add(edges, pair);
            }
        }
        triads.update(&self.lists, pair, with_partner);
        self.triads = Some((triads, places));
    }

    /// Moves a uniform edge to a uniform pair, or gives it a uniform head or tail. The way back is proposed as often.
    fn move_edge(&mut self, edges: &mut [Pair], conserved: Conserved, draw: Draw) -> bool {
        let (place, rest) = split(draw.first, edges.len() as u32);
        let old = edges[place as usize];
        let (new, uniform) = if conserved == Conserved::Edges {
            self.pick_pair(rest, draw.second)
        } else {
            let end = usize::from(conserved == Conserved::OutDegrees);
            let vertices = &self.dyads.sides()[end];
            let (rank, uniform) = split(draw.second, vertices.end - vertices.start);
            let mut new = old;
            new[end] = vertices.start + rank;
            (new, uniform)
        };
        let is_free = new[0] != new[1] && !self.lists.contains(new) && !self.is_held(new);
        let is_accepted = is_free && self.weights.try_move(&mut self.lists, &[old], &[new], uniform);
        if is_accepted {
            edges[place as usize] = new;
        }
        is_accepted
    }
}
