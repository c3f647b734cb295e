//! The pairs with a shared partner, which `triadic` picks among, without a list of them.

use super::lists::Lists;
use crate::graph::{Dyads, Neighbours, Pair, SparseGraph};
use crate::model::ergm::Countable;
use crate::model::ergm::shape::{Pairs, Path};
use crate::rng::split;

pub struct Triads {
    dyads: Dyads,
    /// How many pairs have a shared partner.
    pub pairs: u64,
    /// For each vertex, the paths of two edges through it from one vertex to another.
    paths: Vec<u64>,
    /// Fenwick's tree of those, from place 1 on. Its length is one more than a power of two, so its last entry is their sum.
    sums: Vec<u64>,
    scratch: Vec<u32>,
}

impl Triads {
    pub fn new(graph: &SparseGraph, lists: &Lists) -> Self {
        let dyads = graph.dyads();
        let mut triads = Self {
            dyads,
            pairs: graph.census(Pairs::All, Path::Otp)[1..].iter().sum(),
            paths: vec![0; dyads.vertices],
            sums: vec![0; dyads.vertices.next_power_of_two() + 1],
            scratch: Vec::new(),
        };
        (0..dyads.vertices).for_each(|vertex| triads.recount(lists, vertex));
        triads
    }

    fn recount(&mut self, lists: &Lists, vertex: usize) {
        let [entering, leaving] = [self.dyads.in_row(vertex), vertex];
        let paths =
            (lists.degree(entering) * lists.degree(leaving) - lists.overlap(entering, leaving)) as u64;
        let change = paths.wrapping_sub(std::mem::replace(&mut self.paths[vertex], paths));
        let mut place = vertex + 1;
        while change != 0 && place < self.sums.len() {
            self.sums[place] = self.sums[place].wrapping_add(change);
            place += 1 << place.trailing_zeros();
        }
    }

    /// How many pairs have a shared partner once a pair is flipped.
    #[inline(always)]
    pub fn pairs_after(&self, lists: &Lists, pair: Pair, is_present: bool) -> u64 {
        let [i, j] = pair.map(|vertex| vertex as usize);
        let own = usize::from(is_present);
        let mut only_through_it = 0;
        for &k in lists.row(j) {
            only_through_it += u64::from(k != pair[0] && lists.overlap(i, lists.in_row(k as usize)) == own);
        }
        for &k in lists.row(lists.in_row(i)) {
            only_through_it += u64::from(k != pair[1] && lists.overlap(k as usize, lists.in_row(j)) == own);
        }
        if is_present { self.pairs - only_through_it } else { self.pairs + only_through_it }
    }

    /// Takes note that a pair has been flipped, which has left so many.
    pub fn update(&mut self, lists: &Lists, pair: Pair, pairs: u64) {
        self.pairs = pairs;
        pair.into_iter().for_each(|vertex| self.recount(lists, vertex as usize));
    }

    /// A uniform one of them: the ends of a uniform path, kept with a chance of one in their number of partners. There must be one.
    pub fn pick(&mut self, lists: &Lists, mut uniform: impl FnMut() -> u64) -> Pair {
        loop {
            let middle = self.middle_of_path(uniform());
            let ([i, j], rest) = loop {
                let (i, rest) = self.pick_in(lists.row(self.dyads.in_row(middle)), uniform());
                let (j, rest) = self.pick_in(lists.row(middle), rest);
                if i != j {
                    break ([i, j], rest);
                }
            };
            if split(rest, lists.overlap(i as usize, lists.in_row(j as usize)) as u32).0 == 0 {
                return self.dyads.pair(i, j);
            }
        }
    }

    fn middle_of_path(&self, uniform: u64) -> usize {
        let last = self.sums.len() - 1;
        let mut rank = ((u128::from(uniform) * u128::from(self.sums[last])) >> 64) as u64;
        let mut vertex = 0;
        for stride in (0..last.ilog2()).rev().map(|level| 1 << level) {
            let passed = self.sums[vertex + stride];
            if passed <= rank {
                rank -= passed;
                vertex += stride;
            }
        }
        vertex
    }

    /// It goes by rank, since the order of a row is not a part of the state.
    fn pick_in(&mut self, row: &[u32], uniform: u64) -> (u32, u64) {
        let (rank, rest) = split(uniform, row.len() as u32);
        row.clone_into(&mut self.scratch);
        (*self.scratch.select_nth_unstable(rank as usize).1, rest)
    }
}
