//! Finds the k-th edge of a graph that keeps changing.

use crate::graph::Graph;
use crate::simd::Simd;

/// The edge ends of a graph, numbered row by row. The running sums of degrees are kept in
/// groups of one vector, so that a search or an update takes a few vector instructions.
pub struct DegreeIndex {
    /// For each group, the ends before it.
    groups: Vec<Sums>,
    /// For each vertex, the ends before it within its group.
    vertices: Vec<Sums>,
}

const GROUP: usize = 16;

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Sums([i32; GROUP]);

impl Sums {
    /// Adds to the sums after `place`, which may lie outside the group.
    #[inline(always)]
    fn add_after(&mut self, place: isize, change: i32) {
        static STEP: [[i32; GROUP]; 2] = [[0; GROUP], [-1; GROUP]];
        let masks = &STEP.as_flattened()[GROUP - (place + 1).clamp(0, GROUP as isize) as usize..][..GROUP];
        let mut sums = self.0;
        for index in 0..GROUP {
            sums[index] += change & masks[index];
        }
        self.0 = sums;
    }
}

impl DegreeIndex {
    #[inline(always)]
    pub fn new(graph: &Graph) -> Self {
        let sums = |entries: usize| vec![Sums([0; GROUP]); entries.div_ceil(GROUP)];
        let mut ends =
            Self { groups: sums(graph.row_count().div_ceil(GROUP)), vertices: sums(graph.row_count()) };
        for i in 0..graph.row_count() {
            ends.add([i], graph.degree(i) as i32);
        }
        ends
    }

    /// The vertex that holds an end, and the end's rank among that vertex's.
    #[inline(always)]
    pub fn find(&self, simd: Simd, end: u32) -> (usize, u32) {
        let mut group = simd.count_at_most(&self.groups[0].0, end as i32) - 1;
        for sums in &self.groups[1..] {
            group += simd.count_at_most(&sums.0, end as i32);
        }
        let sums = &self.vertices[group];
        let end = end as i32 - self.groups[group / GROUP].0[group % GROUP];
        let place = (simd.count_at_most(&sums.0, end) - 1) % GROUP;
        (group * GROUP + place, (end - sums.0[place]) as u32)
    }

    /// Notes the same change in the degrees of some vertices.
    #[inline(always)]
    pub fn add<const N: usize>(&mut self, vertices: [usize; N], change: i32) {
        for i in vertices {
            self.vertices[i / GROUP].add_after((i % GROUP) as isize, change);
            match &mut self.groups[..] {
                [only] => only.add_after((i / GROUP % GROUP) as isize, change),
                several => {
                    for (first, sums) in (0..).step_by(GROUP).zip(several) {
                        sums.add_after((i / GROUP) as isize - first, change);
                    }
                }
            }
        }
    }
}
