//! A set of ordered pairs of vertices, which is compact for a dense graph and for a large sparse one.

use crate::bits;
use crate::graph::MAX_VERTICES;
use std::collections::BTreeSet;

#[derive(Default)]
pub struct Arcs {
    /// For each of the first vertices, a bit for each arc to another of those.
    near: Vec<[u64; MAX_VERTICES / 64]>,
    /// For each vertex, the heads of its other arcs.
    far: Vec<BTreeSet<u32>>,
    count: usize,
    /// The pairs with an arc each way.
    pub mutual_pairs: usize,
}

impl Arcs {
    pub fn contains(&self, from: usize, to: usize) -> bool {
        if from.max(to) < MAX_VERTICES {
            self.near.get(from).is_some_and(|row| row[to / 64] >> (to % 64) & 1 == 1)
        } else {
            self.far.get(from).is_some_and(|heads| heads.contains(&(to as u32)))
        }
    }

    /// The arc must be new.
    pub fn insert(&mut self, from: usize, to: usize) {
        self.count += 1;
        self.mutual_pairs += usize::from(self.contains(to, from));
        if from.max(to) < MAX_VERTICES {
            self.near.resize(self.near.len().max(from + 1), [0; _]);
            self.near[from][to / 64] |= 1 << (to % 64);
        } else {
            self.far.resize_with(self.far.len().max(from + 1), BTreeSet::new);
            self.far[from].insert(to as u32);
        }
    }

    pub fn len(&self) -> usize {
        self.count
    }

    pub fn iter(&self) -> impl Iterator<Item = (usize, usize)> {
        let words =
            self.near.iter().enumerate().flat_map(|(from, row)| (0..).zip(row).map(move |word| (from, word)));
        let near = words
            .flat_map(|(from, (index, &word))| bits::ones(word).map(move |bit| (from, 64 * index + bit)));
        let far = self.far.iter().enumerate();
        near.chain(far.flat_map(|(from, heads)| heads.iter().map(move |&to| (from, to as usize))))
    }
}
