//! Finds the k-th edge end of a graph that keeps changing. The ends are numbered row by row.

#![cfg_attr(not(target_arch = "x86_64"), allow(unused_variables, reason = "only x86 chooses by `simd`"))]

use crate::simd::Simd;
use std::array::from_fn;

const BRANCHES: usize = 16;
/// The rows under two levels.
const SHALLOW_ROWS: usize = BRANCHES * BRANCHES;

/// For each child of a node, the ends in the children before it. A search or an update takes a few
/// vector instructions.
pub trait Node: Copy {
    const EMPTY: Self;

    /// The child that holds an end, and the end's rank in that child.
    fn find(&self, simd: Simd, end: u32) -> (usize, u32);

    /// Notes that a child gains some ends, or loses them.
    fn add(&mut self, simd: Simd, child: usize, ends: i32);
}

#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct WideNode([i32; BRANCHES]);

/// For a graph with fewer than 2¹⁵ ends.
#[derive(Clone, Copy)]
#[repr(align(32))]
pub struct NarrowNode([i16; BRANCHES]);

impl Node for WideNode {
    const EMPTY: Self = Self([0; BRANCHES]);

    #[inline(always)]
    fn find(&self, simd: Simd, end: u32) -> (usize, u32) {
        let later = match simd {
            #[cfg(target_arch = "x86_64")]
            // SAFETY: the processor has AVX2.
            _ if simd.has_avx2() => unsafe { x86::count_above(&self.0, end as i32) },
            _ => self.0.iter().map(|&sum| u32::from(sum > end as i32)).sum::<u32>() as usize,
        };
        let child = (BRANCHES - 1).wrapping_sub(later) % BRANCHES;
        (child, end - self.0[child] as u32)
    }

    #[inline(always)]
    fn add(&mut self, simd: Simd, child: usize, ends: i32) {
        static STEP: [[i32; BRANCHES]; 2] = [[0; _], [-1; _]];
        let masks = masks_after(&STEP, child);
        #[cfg(target_arch = "x86_64")]
        if simd.has_avx2() {
            // SAFETY: the processor has AVX2.
            return unsafe { x86::add(&mut self.0, masks, ends) };
        }
        self.0 = from_fn(|place| self.0[place] + (masks[place] & ends));
    }
}

impl Node for NarrowNode {
    const EMPTY: Self = Self([0; BRANCHES]);

    #[inline(always)]
    fn find(&self, simd: Simd, end: u32) -> (usize, u32) {
        let later = match simd {
            #[cfg(target_arch = "x86_64")]
            // SAFETY: the processor has AVX2.
            _ if simd.has_avx2() => unsafe { x86::count_short_above(&self.0, end as i16) },
            _ => self.0.iter().map(|&sum| u16::from(sum > end as i16)).sum::<u16>().into(),
        };
        let child = (BRANCHES - 1).wrapping_sub(later) % BRANCHES;
        (child, end - self.0[child] as u32)
    }

    #[inline(always)]
    fn add(&mut self, simd: Simd, child: usize, ends: i32) {
        static STEP: [[i16; BRANCHES]; 2] = [[0; _], [-1; _]];
        let ends = ends as i16;
        let masks = masks_after(&STEP, child);
        #[cfg(target_arch = "x86_64")]
        if simd.has_avx2() {
            // SAFETY: the processor has AVX2.
            return unsafe { x86::add_short(&mut self.0, masks, ends) };
        }
        self.0 = from_fn(|place| self.0[place] + (masks[place] & ends));
    }
}

/// From zeros that are followed by as many ones, the stretch that has ones for the children after one.
#[inline(always)]
fn masks_after<T>(step: &[[T; BRANCHES]; 2], child: usize) -> &[T; BRANCHES] {
    &step.as_flattened()[BRANCHES - 1 - child..].as_chunks().0[0]
}

/// Running sums of the degrees of up to 16³ rows.
pub struct EndTree<N> {
    /// A graph of few rows needs only the first of the `middle` nodes, and no root.
    has_root: bool,
    root: N,
    middle: [N; BRANCHES],
    leaves: [N; SHALLOW_ROWS],
}

impl<N: Node> EndTree<N> {
    pub fn new(rows: usize) -> Self {
        assert!(rows <= BRANCHES * SHALLOW_ROWS);
        Self { has_root: rows > SHALLOW_ROWS, root: N::EMPTY, middle: [N::EMPTY; _], leaves: [N::EMPTY; _] }
    }

    /// The row that holds an end, and the end's rank in that row.
    #[inline(always)]
    pub fn find(&self, simd: Simd, end: u32) -> (usize, u32) {
        let (middle, end) = if self.has_root { self.root.find(simd, end) } else { (0, end) };
        let (child, end) = self.middle[middle].find(simd, end);
        let leaf = BRANCHES * middle + child;
        let (child, rank) = self.leaves[leaf].find(simd, end);
        (BRANCHES * leaf + child, rank)
    }

    /// Notes that a row gains some ends, or loses them.
    #[inline(always)]
    pub fn add(&mut self, simd: Simd, row: usize, ends: i32) {
        // The remainders change nothing, and spare the bounds checks.
        let leaf = row / BRANCHES % SHALLOW_ROWS;
        self.leaves[leaf].add(simd, row % BRANCHES, ends);
        self.middle[leaf / BRANCHES].add(simd, leaf % BRANCHES, ends);
        if self.has_root {
            self.root.add(simd, leaf / BRANCHES, ends);
        }
    }
}

/// The compiler would split these vectors unevenly.
#[cfg(target_arch = "x86_64")]
mod x86 {
    use bytemuck::cast;
    use std::arch::x86_64::*;

    #[inline]
    #[target_feature(enable = "avx2")]
    pub fn count_above(sums: &[i32; 16], limit: i32) -> usize {
        let [first, second]: [__m256i; 2] = cast(*sums);
        let above = |half| _mm256_cmpgt_epi32(half, _mm256_set1_epi32(limit));
        _mm256_movemask_epi8(_mm256_packs_epi32(above(first), above(second))).count_ones() as usize / 2
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    pub fn count_short_above(sums: &[i16; 16], limit: i16) -> usize {
        _mm256_movemask_epi8(_mm256_cmpgt_epi16(cast(*sums), _mm256_set1_epi16(limit))).count_ones() as usize
            / 2
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    pub fn add(sums: &mut [i32; 16], masks: &[i32; 16], change: i32) {
        for (half, &masks) in sums.as_chunks_mut::<8>().0.iter_mut().zip(masks.as_chunks::<8>().0) {
            *half =
                cast(_mm256_add_epi32(cast(*half), _mm256_and_si256(cast(masks), _mm256_set1_epi32(change))));
        }
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    pub fn add_short(sums: &mut [i16; 16], &masks: &[i16; 16], change: i16) {
        *sums = cast(_mm256_add_epi16(cast(*sums), _mm256_and_si256(cast(masks), _mm256_set1_epi16(change))));
    }
}
