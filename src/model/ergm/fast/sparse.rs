//! A graph without directions, whose degrees are all small. A vertex's neighbours fill one vector, so a step costs the
//! same whatever the number of vertices, and takes next to no branches.

use super::adjacency::Adjacency;
use crate::bits;
use crate::graph::{Dyads, Graph, MAX_VERTICES};
use crate::model::ergm::change_tables::ChangeTables;
use crate::simd::Simd;

const SLOTS: usize = 16;
/// It fills the slots after the last neighbour.
const NONE: u16 = u16::MAX;
/// The vertices whose running sums of degrees share a vector.
const GROUP: usize = 32;

/// A vertex's neighbours, ascending.
#[derive(Clone, Copy)]
#[repr(align(32))]
struct Row([u16; SLOTS]);

impl Row {
    /// The slots that hold a vertex, as bits.
    #[inline(always)]
    fn slots_of(&self, simd: Simd, vertex: u16) -> u32 {
        simd.places_among(&self.0, &[vertex])
    }

    #[inline(always)]
    fn degree(&self, simd: Simd) -> usize {
        SLOTS - self.slots_of(simd, NONE).count_ones() as usize
    }

    /// The slots whose vertices another row has too.
    #[inline(always)]
    fn shared_slots(&self, simd: Simd, other: &Self) -> u32 {
        let (first, rest) = other.0.split_at(SLOTS / 2);
        let mut shared = simd.places_among(&self.0, first);
        if rest[0] != NONE {
            shared |= simd.places_among(&self.0, rest);
        }
        shared & !self.slots_of(simd, NONE)
    }
}

/// Running sums of degrees.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Sums<const N: usize>([u16; N]);

impl<const N: usize> Sums<N> {
    #[inline(always)]
    fn add_after(&mut self, place: usize, change: u16) {
        static STEP: [[u16; 64]; 2] = [[0; 64], [u16::MAX; 64]];
        let masks = &STEP.as_flattened()[63 - place % N..][..N];
        let mut sums = self.0;
        for index in 0..N {
            sums[index] = sums[index].wrapping_add(change & masks[index]);
        }
        self.0 = sums;
    }

    /// The last place whose sum is at most `end`, and what `end` has beyond that sum.
    #[inline(always)]
    fn find(&self, simd: Simd, end: u16) -> (usize, u16) {
        let place = (simd.count_short_at_most(&self.0, end) - 1) % N;
        (place, end - self.0[place])
    }
}

pub struct SparseGraph {
    dyads: Dyads,
    rows: Vec<Row>,
    /// For each group, the edge ends before it.
    groups: Sums<{ MAX_VERTICES / GROUP }>,
    /// For each vertex, the ends before it within its group.
    vertices: Vec<Sums<GROUP>>,
    edges: u32,
}

impl SparseGraph {
    /// Whether this form has all that a model needs, and leaves every row of a graph some room to grow.
    pub fn suits(graph: &Graph, tables: &ChangeTables) -> bool {
        !graph.kind().is_directed()
            && tables.further.is_empty()
            && (0..graph.vertices()).all(|i| graph.degree(i) < SLOTS - 1)
    }

    /// Tells whether the row of `i` is now full.
    #[inline(always)]
    fn toggle_end(&mut self, simd: Simd, i: usize, j: usize, is_present: bool) -> bool {
        let change = (1 - 2 * i16::from(is_present)) as u16;
        let row = &mut self.rows[i].0;
        let becomes_full = !is_present & (row[SLOTS - 2] != NONE);
        simd.toggle_sorted(row, j as u16, is_present);
        self.vertices[i / GROUP].add_after(i % GROUP, change);
        self.groups.add_after(i / GROUP, change);
        becomes_full
    }
}

impl Adjacency for SparseGraph {
    fn new(simd: Simd, graph: Graph) -> Self {
        let mut sparse = Self {
            dyads: graph.dyads(),
            rows: vec![Row([NONE; SLOTS]); graph.vertices()],
            groups: Sums([0; _]),
            vertices: vec![Sums([0; GROUP]); graph.vertices().div_ceil(GROUP)],
            edges: 0,
        };
        graph.for_each_edge(|i, j| _ = sparse.toggle(simd, (i, j), false));
        sparse
    }

    fn with_graph<T>(&self, read: impl FnOnce(&Graph) -> T) -> T {
        let mut graph = Graph::on(self.dyads);
        for (i, row) in self.rows.iter().enumerate() {
            row.0.iter().map(|&j| usize::from(j)).take_while(|&j| j < i).for_each(|j| graph.toggle(i, j));
        }
        read(&graph)
    }

    #[inline(always)]
    fn edge_count(&self) -> u32 {
        self.edges
    }

    #[inline(always)]
    fn nth_end(&self, simd: Simd, end: u32) -> (usize, usize) {
        let (group, end) = self.groups.find(simd, end as u16);
        let (place, rank) = self.vertices[group].find(simd, end);
        let i = GROUP * group + place;
        let j = self.rows[i].0[usize::from(rank) % SLOTS].into();
        if self.dyads.kind.first_mode().is_some() { (i.min(j), i.max(j)) } else { (i, j) }
    }

    #[inline(always)]
    fn own_log_odds(&self, simd: Simd, tables: &ChangeTables, (i, j): (usize, usize)) -> (bool, usize, i64) {
        let [ours, theirs] = [&self.rows[i], &self.rows[j]];
        let is_present = ours.slots_of(simd, j as u16) != 0;
        let partners = ours.shared_slots(simd, theirs).count_ones() as usize;

        (
            is_present,
            partners,
            tables.own_log_odds(
                [i, j],
                j,
                #[inline(always)]
                || [ours.degree(simd), theirs.degree(simd)],
                is_present,
                partners,
            ),
        )
    }

    #[inline(always)]
    fn side_log_odds(
        &self,
        simd: Simd,
        tables: &ChangeTables,
        (i, j): (usize, usize),
        is_present: bool,
    ) -> i64 {
        let mut sum = 0;
        for slot in bits::ones(self.rows[i].shared_slots(simd, &self.rows[j]).into()) {
            let partner = &self.rows[usize::from(self.rows[i].0[slot % SLOTS])];
            for end in [i, j] {
                let partners = self.rows[end].shared_slots(simd, partner).count_ones() as usize;
                sum += tables.by_side_partners[partners - usize::from(is_present)];
            }
        }
        sum
    }

    #[inline(always)]
    fn toggle(&mut self, simd: Simd, (i, j): (usize, usize), is_present: bool) -> bool {
        self.edges = self.edges.wrapping_add_signed(1 - 2 * i32::from(is_present));
        self.toggle_end(simd, i, j, is_present) | self.toggle_end(simd, j, i, is_present)
    }
}
