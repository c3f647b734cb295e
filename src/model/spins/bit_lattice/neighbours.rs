//! Sorts the sites of some words by their levels.

use super::{BitLattice, MAX_AXES, MAX_LEVELS, Masks, Outside, VECTORS, Vector, WIDTH, choose, load, store};
use crate::rng::{LANES, Lanes};
use fearless_simd::{Simd as Instructions, SimdBase};

/// One colour of one copy of a group's chains, end to end.
#[derive(Clone)]
pub struct Row {
    /// Some lanes before and after the sites let every window be read whole.
    lanes: Vec<Aligned>,
}

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
struct Aligned(Lanes);

impl Row {
    pub fn zeros(words: usize) -> Self {
        Self { lanes: vec![Aligned([0; LANES]); words.div_ceil(LANES) + 3] }
    }

    #[inline(always)]
    pub fn words(&self) -> &[u32] {
        bytemuck::cast_slice(&self.lanes[1..])
    }

    #[inline(always)]
    pub fn words_mut(&mut self) -> &mut [u32] {
        bytemuck::cast_slice_mut(&mut self.lanes[1..])
    }

    /// For each bit of the lanes from word `first` on, the one so many ranks later. Beyond the row it is anything.
    #[inline(always)]
    fn window<S: Instructions>(&self, instructions: S, first: usize, ranks: isize) -> [Vector<S>; VECTORS] {
        let all: &[u32] = bytemuck::cast_slice(&self.lanes);
        let start = (LANES + first).wrapping_add_signed(ranks >> 5).min(all.len() - LANES - 1);
        let words: &[u32; LANES + 1] = all[start..].first_chunk().expect("the start leaves room");
        let shift = ranks as u32 % 32;
        let mut window = [Vector::splat(instructions, 0); VECTORS];
        for (vector, window) in window.iter_mut().enumerate() {
            *window = Vector::from_slice(instructions, &words[vector * WIDTH..][..WIDTH]);
            if shift > 0 {
                let next = Vector::from_slice(instructions, &words[vector * WIDTH + 1..][..WIDTH]);
                *window = *window >> shift | next << (32 - shift);
            }
        }
        window
    }
}

impl BitLattice {
    /// Writes the sites of each level, among those of the lanes from word `first` on. `other` is the row of their neighbours.
    #[inline(always)]
    pub(super) fn sort_by_level<S: Instructions>(
        &self,
        instructions: S,
        other: &Row,
        first: usize,
        masks: &Masks,
        by_level: &mut [Lanes; MAX_LEVELS],
    ) {
        // The neighbours borrow the place of the levels.
        for (index, axis) in self.axes.iter().enumerate() {
            for (end, sign) in [(0, -1), (1, 1)] {
                let offset = sign * axis.stride as isize;
                let mut values = other.window(instructions, first, offset >> 1);
                if offset % 2 != 0 {
                    let of_odd = other.window(instructions, first, (offset >> 1) + 1);
                    for vector in 0..VECTORS {
                        values[vector] =
                            choose(load(instructions, &masks.odd, vector), of_odd[vector], values[vector]);
                    }
                }
                let outside = match self.outside {
                    // Where the span is odd, the first site is even and the last is odd.
                    Outside::FirstSite => {
                        other.window(instructions, first, -sign * (axis.span() as isize / 2))
                    }
                    _ => {
                        [Vector::splat(instructions, if self.outside == Outside::One { u32::MAX } else { 0 });
                            VECTORS]
                    }
                };
                for vector in 0..VECTORS {
                    let is_end = load(instructions, &masks.ends[index][end], vector);
                    store(
                        choose(is_end, outside[vector], values[vector]),
                        &mut by_level[2 * index + end],
                        vector,
                    );
                }
            }
        }
        match self.axes.len() {
            1 => self.count::<S, 1>(instructions, masks, by_level),
            2 => self.count::<S, 2>(instructions, masks, by_level),
            _ => self.count::<S, MAX_AXES>(instructions, masks, by_level),
        }
    }

    /// Replaces the values of the sites' neighbours, two for each axis, with the sites of each level.
    #[inline(always)]
    fn count<S: Instructions, const AXES: usize>(
        &self,
        instructions: S,
        masks: &Masks,
        lanes: &mut [Lanes; MAX_LEVELS],
    ) {
        let none = Vector::splat(instructions, 0);
        for vector in 0..VECTORS {
            let mut by_ones = [none; MAX_LEVELS.div_ceil(2)];
            by_ones[0] = load(instructions, &masks.present, vector);
            // Of a site's halves, every second one makes a one.
            let mut has_half = none;
            for axis in 0..AXES {
                for end in 0..2 {
                    let mut is_one = load(instructions, &lanes[2 * axis + end], vector);
                    if self.outside == Outside::Half {
                        let is_half = load(instructions, &masks.ends[axis][end], vector);
                        is_one |= has_half & is_half;
                        has_half ^= is_half;
                    }
                    for ones in (1..2 * AXES + 1).rev() {
                        by_ones[ones] = choose(is_one, by_ones[ones - 1], by_ones[ones]);
                    }
                    by_ones[0] &= !is_one;
                }
            }
            for (ones, &sites) in by_ones[..=2 * AXES].iter().enumerate() {
                if self.outside != Outside::Half {
                    store(sites, &mut lanes[ones], vector);
                    continue;
                }
                store(sites & !has_half, &mut lanes[2 * ones], vector);
                if ones < 2 * AXES {
                    store(sites & has_half, &mut lanes[2 * ones + 1], vector);
                }
            }
        }
    }
}
