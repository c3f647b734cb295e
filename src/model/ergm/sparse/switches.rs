//! The steps that keep every degree. `shaders/model/switch.wgsl` is the twin for the uniform law.
//!
//! A state lists the neighbours of each row at fixed offsets. A switch picks two ends of edges, a→b and c→d, and makes
//! those a→d and c→b. If the graph would not stay simple it holds, and that counts as a step. Switches cannot turn a
//! directed triangle round, so with arcs one step in [`TURNS`] proposes that.

use super::dynamics::{AHEAD, Draw};
use super::lists::Lists;
use super::weights::Weights;
use crate::graph::{Dyads, NetworkKind, Pair, SparseGraph};
use crate::model::ergm::Restrictions;
use crate::rng::{join, split};
use crate::simd::Simd;
use crate::wgsl::{ShaderSource, fragment};
use std::hint::select_unpredictable;

const TURNS: u32 = 8;
/// Rows are searched this many words at a time, so as many follow the last row.
pub const WINDOW: usize = 16;

/// Where the rows lie, which is the same in every state.
pub struct Ends {
    dyads: Dyads,
    pub offsets: Vec<u32>,
    /// The vertex at each end that a step may pick. Where edges have a tail, those are the tails.
    owners: Vec<u32>,
}

impl Ends {
    pub fn new(graph: &SparseGraph) -> Self {
        let dyads = graph.dyads();
        let [tails, _] = dyads.sides();
        let owners = tails.flat_map(|tail| graph.row(tail as usize).iter().map(move |_| tail)).collect();
        Self { dyads, offsets: graph.offsets().to_vec(), owners }
    }

    /// The edges of a state, each once.
    pub fn edges<'a>(&'a self, rows: &'a [u32]) -> impl Iterator<Item = Pair> {
        let is_listed_twice = self.dyads.kind == NetworkKind::Undirected;
        self.owners.iter().zip(rows).map(|(&i, &j)| [i, j]).filter(move |[i, j]| i < j || !is_listed_twice)
    }

    /// Whether a step turns a triangle, its first end, and its second with the uniform that is left over.
    #[inline(always)]
    fn pick(&self, draw: Draw) -> (bool, usize, (u32, u64)) {
        let (kind, first) = split(draw.first, TURNS);
        let choices = self.owners.len() as u32;
        (
            kind == 0 && self.dyads.kind.is_directed(),
            split(first, choices).0 as usize,
            split(draw.second, choices),
        )
    }

    /// The place of a vertex in a row. It lies past the row if that lacks the vertex.
    #[inline(always)]
    fn find(&self, simd: Simd, rows: &[u32], row: usize, vertex: u32) -> usize {
        let (mut place, end) = (self.offsets[row] as usize, self.offsets[row + 1] as usize);
        loop {
            let lanes =
                simd.lanes_equal(rows[place..].first_chunk().expect("a window follows the rows"), vertex);
            if lanes != 0 || place + WINDOW >= end {
                return place + lanes.trailing_zeros() as usize;
            }
            place += WINDOW;
        }
    }

    /// Searches the shorter of the edge's two rows.
    #[inline(always)]
    fn has(&self, simd: Simd, rows: &[u32], pair: Pair) -> bool {
        let [of_tail, of_head] = self.dyads.ends_of(pair);
        let degree = |row: usize| self.offsets[row + 1] - self.offsets[row];
        let (row, vertex) = select_unpredictable(degree(of_tail.0) <= degree(of_head.0), of_tail, of_head);
        self.find(simd, rows, row, vertex) < self.offsets[row + 1] as usize
    }

    /// For each end, the place of the other end of its edge.
    pub fn mates(&self, rows: &[u32]) -> Vec<u32> {
        let places = |row: usize| self.offsets[row] as usize..self.offsets[row + 1] as usize;
        let mut mates = vec![0; self.offsets[self.dyads.rows()] as usize];
        // First each head's row gathers the ends that lead to it, in any order.
        let mut filled = self.offsets.clone();
        let mut arriving = vec![[0; 2]; mates.len()];
        for (end, (&tail, &head)) in (0..).zip(self.owners.iter().zip(rows)) {
            let place = &mut filled[self.dyads.in_row(head as usize)];
            arriving[*place as usize] = [end, tail];
            *place += 1;
        }
        let mut place_of = vec![0; self.dyads.vertices];
        let [_, heads] = self.dyads.sides();
        for row in heads.map(|head| self.dyads.in_row(head as usize)) {
            places(row).for_each(|place| place_of[rows[place] as usize] = place as u32);
            for &[end, tail] in &arriving[places(row)] {
                let mate = place_of[tail as usize];
                (mates[end as usize], mates[mate as usize]) = (mate, end);
            }
        }
        mates
    }

    /// The shader of the uniform law, unless its tables would pass the 128 MiB that some devices allow a buffer.
    pub fn shader(&self) -> Option<ShaderSource> {
        if self.owners.is_empty() || self.owners.len() + self.offsets.len() >= 1 << 24 {
            return None;
        }
        let mut source = ShaderSource::new();
        source.include(fragment!("model/switch"));
        source.table("OWNERS", self.owners.iter().map(|&owner| owner.into()));
        source.table("ROWS", self.offsets.windows(2).map(|row| join(row[1], row[0])));
        source.number("CHOICES", self.owners.len());
        source.number("IN_ROWS", self.dyads.in_row(0));
        source.number("TURNS", TURNS as usize);
        let greatest_degree = self.offsets.windows(2).map(|row| row[1] - row[0]).max().unwrap_or(0);
        // Turning a triangle searches ten rows, and a switch four.
        let searches = if self.dyads.kind.is_directed() { 10 } else { 4 };
        source.iterations_per_step = searches * (greatest_degree as usize + 1);
        Some(source)
    }
}

/// What one chain needs beside its rows.
pub struct Switches<'a> {
    pub ends: &'a Ends,
    /// With [these](Ends::mates), a switch need not search the row of a hub.
    pub mates: Vec<u32>,
    /// If any pairs are held.
    pub restrictions: Option<&'a Restrictions>,
    /// Unless the law is uniform: the weights, and the graph once more in the form that those read.
    pub weights: Option<(&'a Weights, Lists)>,
}

impl Switches<'_> {
    /// Loads what some steps are likely to need. Each pass waits for memory once, and not once for each step.
    #[inline(always)]
    pub fn look_ahead(&self, simd: Simd, rows: &[u32], draws: &[Draw]) {
        let Self { ends, mates, .. } = self;
        let prefetch = |end: usize| {
            simd.prefetch(rows.as_ptr().wrapping_add(end));
            simd.prefetch(mates.as_ptr().wrapping_add(end));
        };
        let mut picked = [[0; 2]; AHEAD];
        for (picked, &draw) in picked.iter_mut().zip(draws) {
            let (_, first, (second, _)) = ends.pick(draw);
            *picked = [first, second as usize];
            prefetch(first);
            prefetch(second as usize);
        }
        for &end in picked.as_flattened() {
            prefetch(mates[end] as usize);
            simd.prefetch(ends.offsets.as_ptr().wrapping_add(ends.dyads.in_row(rows[end] as usize)));
        }
    }

    /// Makes one edge of the end of a tail and that of a head.
    #[inline(always)]
    fn join(&mut self, rows: &mut [u32], [of_tail, of_head]: [usize; 2], [tail, head]: Pair) {
        (rows[of_tail], rows[of_head]) = (head, tail);
        (self.mates[of_tail], self.mates[of_head]) = (of_head as u32, of_tail as u32);
    }

    /// Tells whether the graph has changed.
    #[inline(always)]
    pub fn step(&mut self, simd: Simd, rows: &mut [u32], draw: Draw) -> bool {
        let ends = self.ends;
        let (turns, at_a, (at_c, uniform)) = ends.pick(draw);
        if turns {
            return self.turn_triangle(simd, rows, at_a, draw.second);
        }
        let at_c = at_c as usize;
        let [at_b, at_d] = [self.mates[at_a] as usize, self.mates[at_c] as usize];
        let [a, b, c, d] = [rows[at_b], rows[at_a], rows[at_d], rows[at_c]];
        let is_simple = a != d && c != b && !ends.has(simd, rows, [a, d]) && !ends.has(simd, rows, [c, b]);
        let is_plain = self.restrictions.is_none() && self.weights.is_none();
        if !(is_simple && (is_plain || self.accepts(&[[a, b], [c, d]], &[[a, d], [c, b]], uniform))) {
            return false;
        }
        self.join(rows, [at_a, at_d], [a, d]);
        self.join(rows, [at_c, at_b], [c, b]);
        true
    }

    /// Follows a→b by a uniform arc b→c. The turned triangle has the same out-degrees, so it is proposed as often.
    #[inline(always)]
    fn turn_triangle(&mut self, simd: Simd, rows: &mut [u32], at_a: usize, uniform: u64) -> bool {
        let ends = self.ends;
        let [a, b] = [ends.owners[at_a], rows[at_a]];
        let [first, last] = [ends.offsets[b as usize], ends.offsets[b as usize + 1]];
        let (rank, uniform) = split(uniform, last - first);
        let at_b = (first + rank) as usize;
        let c = rows[at_b];
        if first == last || !ends.has(simd, rows, [c, a]) {
            return false;
        }
        let turned = [[b, a], [c, b], [a, c]];
        if turned.iter().any(|&arc| ends.has(simd, rows, arc))
            || !self.accepts(&[[a, b], [b, c], [c, a]], &turned, uniform)
        {
            return false;
        }
        let at_c = ends.find(simd, rows, c as usize, a);
        let [into_b, into_c, into_a] = [at_a, at_b, at_c].map(|end| self.mates[end] as usize);
        self.join(rows, [at_a, into_c], [a, c]);
        self.join(rows, [at_b, into_a], [b, a]);
        self.join(rows, [at_c, into_b], [c, b]);
        true
    }

    fn accepts(&mut self, removed: &[Pair], added: &[Pair], uniform: u64) -> bool {
        let touches_held = |held: &Restrictions| removed.iter().chain(added).any(|&pair| held.holds(pair));
        !self.restrictions.is_some_and(touches_held)
            && self
                .weights
                .as_mut()
                .is_none_or(|(weights, lists)| weights.try_move(lists, removed, added, uniform))
    }
}
