//! A graph with few edges, as lists of neighbours. Eight or sixteen of them fill one vector, so the cost of a step
//! follows the degrees and not the number of vertices, and at small degrees it takes next to no branches.

use super::adjacency::{Adjacency, Pair};
use super::block::Block;
use super::end_tree::{EndTree, NarrowNode};
use crate::bits;
use crate::graph::{Dyads, Graph, Neighbours};
use crate::simd::Simd;
use std::borrow::Cow;
use std::hint::{cold_path, select_unpredictable};

/// The most edges that suit this form: with more of them for each word of a row, a bit matrix is faster.
/// One more step must leave fewer ends than a [`NarrowNode`] can count.
pub fn most_edges(dyads: Dyads) -> u32 {
    let vertices = dyads.vertices as u32;
    (vertices * (vertices / 64).min(8)).min(12_000)
}

/// Its blocks have slots of `WIDTH` bytes.
pub struct SparseGraph<const WIDTH: usize> {
    /// Most rows need no other block, so these lie together.
    first_blocks: Vec<Block<WIDTH>>,
    ends: EndTree<NarrowNode>,
    /// A row has another block after each one that is full.
    later_blocks: Vec<Vec<Block<WIDTH>>>,
    dyads: Dyads,
    in_rows: usize,
    /// The first row whose vertex is the head of its edges.
    first_head_row: usize,
    edges: u32,
}

impl<const WIDTH: usize> SparseGraph<WIDTH> {
    #[inline(always)]
    fn block(&self, row: usize, index: usize) -> &Block<WIDTH> {
        if index == 0 { &self.first_blocks[row] } else { &self.later_blocks[row][index - 1] }
    }

    /// Visits a row's blocks.
    #[inline(always)]
    fn for_blocks(&self, row: usize, mut visit: impl FnMut(&Block<WIDTH>)) {
        let first = self.block(row, 0);
        visit(first);
        if first.last() != 0 {
            cold_path();
            for block in &self.later_blocks[row] {
                visit(block);
            }
        }
    }

    /// Merges two rows, and visits blocks of the first with the slots whose vertices the second has too.
    #[inline(always)]
    fn for_shared_slots(&self, simd: Simd, rows: [usize; 2], mut visit: impl FnMut(&Block<WIDTH>, u32)) {
        let [mut ours, mut theirs] = [self.block(rows[0], 0), self.block(rows[1], 0)];
        visit(ours, ours.shared_slots(simd, theirs));
        let mut indices = [0; 2];
        while ours.last() | theirs.last() != 0 {
            cold_path();
            let behind = usize::from(ours.last() < theirs.last());
            indices[behind] += 1;
            [ours, theirs] = [self.block(rows[0], indices[0]), self.block(rows[1], indices[1])];
            visit(ours, ours.shared_slots(simd, theirs));
        }
    }

    #[inline(always)]
    fn toggle_end(&mut self, simd: Simd, row: usize, vertex: usize, is_present: bool) {
        self.ends.add(simd, row, 1 - 2 * i32::from(is_present));
        let mut block = &mut self.first_blocks[row];
        let mut before = Block::START;
        if block.code(Block::<WIDTH>::SLOTS - 2) == 0 {
            *block = Block::toggled(simd, [before, *block, Block::EMPTY], vertex, is_present);
            return;
        }
        cold_path();
        let later = &mut self.later_blocks[row];
        for after in later.iter_mut() {
            let new = Block::toggled(simd, [before, *block, *after], vertex, is_present);
            before = std::mem::replace(block, new);
            block = after;
        }
        *block = Block::toggled(simd, [before, *block, Block::EMPTY], vertex, is_present);
        if block.last() != 0 {
            later.push(Block::EMPTY);
        }
    }
}

impl<const WIDTH: usize> Adjacency for SparseGraph<WIDTH> {
    const IS_SPARSE: bool = true;

    type Rows<'a> = Lists<'a, WIDTH>;

    fn new(simd: Simd, graph: Graph) -> Self {
        assert!(graph.vertices() <= Block::<WIDTH>::VERTICES);
        let mut sparse = Self {
            first_blocks: vec![Block::EMPTY; graph.row_count()],
            ends: EndTree::new(graph.row_count()),
            later_blocks: vec![Vec::new(); graph.row_count()],
            dyads: graph.dyads(),
            in_rows: graph.in_row(0),
            first_head_row: graph.kind().first_mode().unwrap_or(graph.vertices()),
            edges: 0,
        };
        simd.specialize_up_to_avx2(
            #[inline(always)]
            |simd| {
                graph.for_each_edge(
                    #[inline(always)]
                    |i, j| sparse.toggle(simd, (i, j), false),
                )
            },
        );
        sparse
    }

    fn graph(&self) -> Cow<'_, Graph> {
        let mut graph = Graph::on(self.dyads);
        for i in 0..self.dyads.vertices {
            self.for_blocks(i, |block| {
                for j in block.vertices() {
                    if i < j || self.dyads.kind.is_directed() {
                        graph.toggle(i, j);
                    }
                }
            });
        }
        Cow::Owned(graph)
    }

    #[inline(always)]
    fn rows(&self, simd: Simd) -> Self::Rows<'_> {
        Lists { graph: self, simd }
    }

    #[inline(always)]
    fn edge_count(&self) -> u32 {
        self.edges
    }

    #[inline(always)]
    fn prefetch(&self, simd: Simd, row: usize) {
        simd.prefetch(self.first_blocks.as_ptr().wrapping_add(row));
    }

    #[inline(always)]
    fn find_end(&self, simd: Simd, end: u32) -> (usize, u32) {
        self.ends.find(simd, end)
    }

    #[inline(always)]
    fn edge_at(&self, _simd: Simd, (row, rank): (usize, u32)) -> Pair {
        let rank = rank as usize;
        if rank >= Block::<WIDTH>::SLOTS {
            cold_path();
        }
        let neighbour = self.block(row, rank / Block::<WIDTH>::SLOTS).vertex(rank);
        select_unpredictable(
            row < self.first_head_row,
            (row, neighbour),
            (neighbour, row.wrapping_sub(self.in_rows)),
        )
    }

    #[inline(always)]
    fn toggle(&mut self, simd: Simd, (i, j): Pair, is_present: bool) {
        self.edges = self.edges.wrapping_add_signed(1 - 2 * i32::from(is_present));
        self.toggle_end(simd, i, j, is_present);
        self.toggle_end(simd, self.in_rows + j, i, is_present);
    }
}

/// A sparse graph, and the instruction set that reads it.
#[derive(Clone, Copy)]
pub struct Lists<'a, const WIDTH: usize> {
    graph: &'a SparseGraph<WIDTH>,
    simd: Simd,
}

impl<const WIDTH: usize> Neighbours for Lists<'_, WIDTH> {
    #[inline(always)]
    fn in_row(self, vertex: usize) -> usize {
        self.graph.in_rows + vertex
    }

    #[inline(always)]
    fn has(self, row: usize, vertex: usize) -> bool {
        let mut is_found = false;
        self.graph.for_blocks(
            row,
            #[inline(always)]
            |block| is_found |= block.has(self.simd, vertex),
        );
        is_found
    }

    #[inline(always)]
    fn degree(self, row: usize) -> usize {
        let mut degree = 0;
        self.graph.for_blocks(
            row,
            #[inline(always)]
            |block| degree += block.len(),
        );
        degree
    }

    #[inline(always)]
    fn overlap(self, first: usize, second: usize) -> usize {
        let mut count = 0;
        self.graph.for_shared_slots(
            self.simd,
            [first, second],
            #[inline(always)]
            |_, slots| count += slots.count_ones(),
        );
        count as usize
    }

    #[inline(always)]
    fn for_shared(self, first: usize, second: usize, mut visit: impl FnMut(usize)) {
        self.graph.for_shared_slots(
            self.simd,
            [first, second],
            #[inline(always)]
            |block, slots| {
                for slot in bits::ones(slots.into()) {
                    visit(block.vertex(slot));
                }
            },
        );
    }

    #[inline(always)]
    fn for_each_in(self, row: usize, mut visit: impl FnMut(usize)) {
        self.graph.for_blocks(
            row,
            #[inline(always)]
            |block| {
                for vertex in block.vertices() {
                    visit(vertex);
                }
            },
        );
    }
}
