//! Some of a vertex's neighbours, in one vector of 16 bytes.

#![cfg_attr(not(target_arch = "x86_64"), allow(unused_variables, reason = "only x86 chooses by `simd`"))]

use crate::simd::Simd;
use std::hint::select_unpredictable;

/// Consecutive neighbours, each in `WIDTH` bytes, which is 1 or 2. A slot holds the complement of its
/// vertex, and the free slots at the end hold zeros. So a block descends.
#[derive(Clone, Copy)]
#[repr(align(16))]
pub struct Block<const WIDTH: usize>([u8; 16]);

impl<const WIDTH: usize> Block<WIDTH> {
    pub const SLOTS: usize = 16 / WIDTH;
    const BITS: usize = 8 * WIDTH;
    /// The vertices must lie below this. It is also the complement of vertex 0.
    pub const VERTICES: usize = (1 << Self::BITS) - 1;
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

    #[inline(always)]
    pub fn vertices(&self) -> impl Iterator<Item = usize> {
        (0..self.len()).map(|slot| self.vertex(slot))
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        Self::SLOTS - u128::from_le_bytes(self.0).leading_zeros() as usize / Self::BITS
    }

    #[inline(always)]
    pub fn has(&self, simd: Simd, vertex: usize) -> bool {
        let code = vertex ^ Self::VERTICES;
        #[cfg(target_arch = "x86_64")]
        if simd.has_avx2() {
            // SAFETY: the processor has AVX2.
            return unsafe { x86::has(self, code) };
        }
        match WIDTH {
            1 => self.0.iter().fold(false, |found, &own| found | (own == code as u8)),
            _ => self.shorts().iter().fold(false, |found, &own| found | (own == code as u16)),
        }
    }

    /// The slots whose vertices another block has too, as bits.
    #[inline(always)]
    pub fn shared_slots(&self, simd: Simd, other: &Self) -> u32 {
        #[cfg(target_arch = "x86_64")]
        if simd.has_avx2() {
            // SAFETY: the processor has AVX2.
            return unsafe { x86::shared_slots(self, other) };
        }
        match WIDTH {
            1 => shared_places(self.0, other.0),
            _ => shared_places(self.shorts(), other.shorts()),
        }
    }

    #[inline(always)]
    fn shorts(&self) -> [u16; 8] {
        bytemuck::cast::<_, [u16; 8]>(self.0).map(u16::from_le)
    }

    /// What becomes of the middle one of three blocks when their row loses a vertex, or gains it.
    #[inline(always)]
    pub fn toggled(simd: Simd, blocks: [Self; 3], vertex: usize, is_present: bool) -> Self {
        let code = vertex ^ Self::VERTICES;
        #[cfg(target_arch = "x86_64")]
        if simd.has_avx2() {
            // SAFETY: the processor has AVX2.
            return unsafe { x86::toggled(blocks, code, is_present) };
        }
        Self::toggled_plainly(blocks, code, is_present)
    }

    #[inline(always)]
    fn toggled_plainly([before, old, after]: [Self; 3], code: usize, is_present: bool) -> Self {
        let staying: u8 = match WIDTH {
            1 => old.0.iter().map(|&own| u8::from(own > code as u8)).sum(),
            _ => old.shorts().iter().map(|&own| u16::from(own > code as u16)).sum::<u16>() as u8,
        };
        let from_place = |bits: u128| bits.unbounded_shl(u32::from(staying) * Self::BITS as u32);
        let [old, after] = [old.0, after.0].map(u128::from_le_bytes);
        let moving = from_place(u128::MAX);
        let inserted = (old & moving) << Self::BITS | from_place(before.last().min(code) as u128);
        let removed = (old >> Self::BITS | after << (128 - Self::BITS)) & moving;
        Self((old & !moving | select_unpredictable(is_present, removed, inserted)).to_le_bytes())
    }
}

/// The places of the values that some others have too, as bits. Zeros do not count.
#[inline(always)]
fn shared_places<T: Copy + Eq + From<u8>, const N: usize>(values: [T; N], others: [T; N]) -> u32 {
    let mut places = 0;
    for (place, &value) in values.iter().enumerate() {
        // The zeros come last, and most rows are short.
        if place == N / 2 && value == T::from(0) {
            break;
        }
        let is_shared = others.iter().fold(false, |found, &other| found | (other == value));
        places |= u32::from(is_shared & (value != T::from(0))) << place;
    }
    places
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use super::Block;
    use bytemuck::cast;
    use std::arch::x86_64::*;

    #[inline]
    #[target_feature(enable = "avx2")]
    pub fn has<const WIDTH: usize>(block: &Block<WIDTH>, code: usize) -> bool {
        let equal = match WIDTH {
            1 => _mm_cmpeq_epi8(cast(block.0), _mm_set1_epi8(code as i8)),
            _ => _mm_cmpeq_epi16(cast(block.0), _mm_set1_epi16(code as i16)),
        };
        _mm_movemask_epi8(equal) != 0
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
