//! Some of a vertex's neighbours, in one vector of 16 bytes.

use crate::simd::{Simd, avx2_or};

/// Consecutive neighbours, each in `WIDTH` bytes, which is 1 or 2. A slot holds the complement of its
/// vertex, and the free slots at the end hold zeros. So a block descends.
#[derive(Clone, Copy)]
#[repr(align(16))]
pub struct Block<const WIDTH: usize>([u8; 16]);

impl<const WIDTH: usize> Block<WIDTH> {
    pub const SLOTS: usize = 16 / WIDTH;
    /// The vertices must lie below this. It is also the complement of vertex 0.
    pub const VERTICES: usize = (1 << (8 * WIDTH)) - 1;
    pub const EMPTY: Self = Self([0; 16]);
    /// What stands before a row's first block.
    pub const START: Self = Self([u8::MAX; 16]);

    /// What a slot holds.
    #[inline(always)]
    pub fn code(&self, slot: usize) -> usize {
        let slot = slot % Self::SLOTS;
        if WIDTH == 1 { self.0[slot].into() } else { u16::from_le_bytes(self.0.as_chunks().0[slot]).into() }
    }

    /// What the last slot holds, which is zero unless the block is full.
    #[inline(always)]
    pub fn last(&self) -> usize {
        self.code(Self::SLOTS - 1)
    }

    #[inline(always)]
    pub fn vertex(&self, slot: usize) -> usize {
        self.code(slot) ^ Self::VERTICES
    }

    pub fn vertices(&self) -> impl Iterator<Item = usize> {
        (0..Self::SLOTS).take_while(|&slot| self.code(slot) != 0).map(|slot| self.vertex(slot))
    }

    #[inline(always)]
    pub fn len(&self, simd: Simd) -> usize {
        Self::SLOTS - self.bytes_that_hold(simd, 0).count_ones() as usize / WIDTH
    }

    #[inline(always)]
    pub fn has(&self, simd: Simd, vertex: usize) -> bool {
        self.bytes_that_hold(simd, vertex ^ Self::VERTICES) != 0
    }

    /// The bytes of the slots that hold a code, as bits.
    #[inline(always)]
    fn bytes_that_hold(&self, simd: Simd, code: usize) -> u32 {
        avx2_or!(
            simd,
            x86::bytes_that_hold(self, code),
            (0..16).map(|byte| u32::from(self.code(byte / WIDTH) == code) << byte).sum()
        )
    }

    /// The slots whose vertices another block has too, as bits.
    #[inline(always)]
    pub fn shared_slots(&self, simd: Simd, other: &Self) -> u32 {
        avx2_or!(simd, x86::shared_slots(self, other), {
            self.vertices().enumerate().map(|(slot, vertex)| u32::from(other.has(simd, vertex)) << slot).sum()
        })
    }

    /// What becomes of the middle one of three blocks when their row loses a vertex, or gains it.
    #[inline(always)]
    pub fn toggled(simd: Simd, blocks: [Self; 3], vertex: usize, is_present: bool) -> Self {
        let code = vertex ^ Self::VERTICES;
        avx2_or!(
            simd,
            x86::toggled(blocks, code, is_present),
            Self::toggled_plainly(blocks, code, is_present)
        )
    }

    fn toggled_plainly([before, old, after]: [Self; 3], code: usize, is_present: bool) -> Self {
        let mut new = old;
        for slot in (0..Self::SLOTS).filter(|&slot| old.code(slot) <= code) {
            let earlier = if slot == 0 { before.last() } else { old.code(slot - 1) };
            let later = if slot + 1 == Self::SLOTS { after.code(0) } else { old.code(slot + 1) };
            let moved = if is_present { later } else { earlier.min(code) };
            new.0[slot * WIDTH..][..WIDTH].copy_from_slice(&moved.to_le_bytes()[..WIDTH]);
        }
        new
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use super::Block;
    use bytemuck::cast;
    use std::arch::x86_64::*;

    #[inline]
    #[target_feature(enable = "avx2")]
    pub fn bytes_that_hold<const WIDTH: usize>(block: &Block<WIDTH>, code: usize) -> u32 {
        let equal = match WIDTH {
            1 => _mm_cmpeq_epi8(cast(block.0), _mm_set1_epi8(code as i8)),
            _ => _mm_cmpeq_epi16(cast(block.0), _mm_set1_epi16(code as i16)),
        };
        _mm_movemask_epi8(equal) as u32
    }

    /// The instruction for strings compares all pairs, and each of its strings ends at the first zero.
    #[inline]
    #[target_feature(enable = "avx2")]
    pub fn shared_slots<const WIDTH: usize>(ours: &Block<WIDTH>, theirs: &Block<WIDTH>) -> u32 {
        const ANY: i32 = _SIDD_CMP_EQUAL_ANY | _SIDD_BIT_MASK;
        let slots = match WIDTH {
            1 => _mm_cmpistrm::<{ ANY | _SIDD_UBYTE_OPS }>(cast(theirs.0), cast(ours.0)),
            _ => _mm_cmpistrm::<{ ANY | _SIDD_UWORD_OPS }>(cast(theirs.0), cast(ours.0)),
        };
        _mm_cvtsi128_si32(slots) as u32
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    pub fn toggled<const WIDTH: usize>(
        [before, old, after]: [Block<WIDTH>; 3],
        code: usize,
        is_present: bool,
    ) -> Block<WIDTH> {
        let [before, old, after] = [cast(before.0), cast(old.0), cast(after.0)];
        let (moves, inserted, removed);
        if WIDTH == 1 {
            let code = _mm_set1_epi8(code as i8);
            moves = _mm_cmpeq_epi8(_mm_min_epu8(old, code), old);
            inserted = _mm_min_epu8(_mm_alignr_epi8::<15>(old, before), code);
            removed = _mm_alignr_epi8::<1>(after, old);
        } else {
            let code = _mm_set1_epi16(code as i16);
            moves = _mm_cmpeq_epi16(_mm_min_epu16(old, code), old);
            inserted = _mm_min_epu16(_mm_alignr_epi8::<14>(old, before), code);
            removed = _mm_alignr_epi8::<2>(after, old);
        }
        let moved = _mm_blendv_epi8(inserted, removed, _mm_set1_epi32(-i32::from(is_present)));
        Block(cast(_mm_blendv_epi8(old, moved, moves)))
    }
}
