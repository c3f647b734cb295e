//! Instruction sets, chosen at run time so that one binary is fast everywhere.

use std::fmt;

/// An instruction set that this processor has. Holding one is the proof of that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Simd(Level);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Level {
    /// Whatever the compiler may always use: SSE2 on x86-64, NEON on AArch64.
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
}

impl Simd {
    pub(crate) const PORTABLE: Self = Self(Level::Portable);

    /// Every instruction set of this processor, the fastest last.
    pub fn available() -> Vec<Self> {
        let levels = [
            Some(Level::Portable),
            #[cfg(target_arch = "x86_64")]
            x86::has_avx2().then_some(Level::Avx2),
            #[cfg(target_arch = "x86_64")]
            x86::has_avx512().then_some(Level::Avx512),
        ];
        levels.into_iter().flatten().map(Self).collect()
    }

    /// The fastest instruction set of this processor.
    pub fn best() -> Self {
        Self::available().pop().unwrap_or(Self::PORTABLE)
    }

    pub(crate) fn level(self) -> Level {
        self.0
    }

    /// The position of the one in `word` that has `rank` ones below it.
    #[inline(always)]
    pub(crate) fn select(self, word: u64, rank: u32) -> usize {
        let from_there = match self.0 {
            Level::Portable => (0..rank).fold(word, |word, _| word & (word - 1)),
            // SAFETY: both of these levels include BMI2.
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 | Level::Avx512 => unsafe { std::arch::x86_64::_pdep_u64(1 << rank, word) },
        };
        from_there.trailing_zeros() as usize
    }

    /// How many of the values are at most `limit`. The compiler would split this comparison unevenly.
    #[inline(always)]
    pub(crate) fn count_at_most(self, values: &[i32; 16], limit: i32) -> usize {
        match self.0 {
            Level::Portable => values.iter().filter(|&&value| value <= limit).count(),
            // SAFETY: both of these levels include AVX2.
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 | Level::Avx512 => unsafe { x86::count_at_most(values, limit) },
        }
    }

    /// The same for values below 2¹⁵, in multiples of 32.
    #[inline(always)]
    pub(crate) fn count_short_at_most<const N: usize>(self, values: &[u16; N], limit: u16) -> usize {
        match self.0 {
            Level::Portable => values.iter().map(|&value| u16::from(value <= limit)).sum::<u16>().into(),
            // SAFETY: both of these levels include AVX2.
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 | Level::Avx512 => unsafe { x86::count_short_at_most(values, limit) },
        }
    }

    /// The places of the values that are among some others, as bits.
    #[inline(always)]
    pub(crate) fn places_among(self, values: &[u16; 16], others: &[u16]) -> u32 {
        match self.0 {
            Level::Portable => {
                let is_among =
                    |value: &u16| others.iter().fold(false, |found, other| found | (other == value));
                values.iter().rev().fold(0, |places, value| 2 * places + u32::from(is_among(value)))
            }
            // SAFETY: both of these levels include AVX2.
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 | Level::Avx512 => unsafe { x86::places_among(values, others) },
        }
    }

    /// Removes a value from ascending ones, or inserts it. Free places at the end hold `u16::MAX`.
    #[inline(always)]
    pub(crate) fn toggle_sorted(self, values: &mut [u16; 16], value: u16, is_present: bool) {
        match self.0 {
            Level::Portable => {
                let place = values.partition_point(|&other| other < value);
                if is_present {
                    values.copy_within(place + 1.., place);
                    values[15] = u16::MAX;
                } else {
                    values.copy_within(place..15, place + 1);
                    values[place] = value;
                }
            }
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 | Level::Avx512 => {
                // SAFETY: both of these levels include AVX2.
                *values = unsafe { x86::toggle_sorted(*values, value, is_present) }
            }
        }
    }

    /// Runs `work` compiled for this instruction set. That covers only the code inlined into it,
    /// so mark the closure and what it calls `#[inline(always)]`.
    #[inline(always)]
    pub(crate) fn vectorize<T>(self, work: impl FnOnce() -> T) -> T {
        match self.0 {
            Level::Portable => work(),
            // SAFETY: this level is made only after `has_avx2` found the features.
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => unsafe { x86::with_avx2(work) },
            // SAFETY: this level is made only after `has_avx512` found the features.
            #[cfg(target_arch = "x86_64")]
            Level::Avx512 => unsafe { x86::with_avx512(work) },
        }
    }
}

impl fmt::Display for Simd {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self.0 {
            Level::Portable => "portable",
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => "avx2",
            #[cfg(target_arch = "x86_64")]
            Level::Avx512 => "avx512",
        })
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    /// Writes the test for a set of features and the function that enables them from one list.
    macro_rules! level {
        ($has:ident, $with:ident: $($feature:tt),+) => {
            pub fn $has() -> bool {
                $(is_x86_feature_detected!($feature))&&+
            }

            $(#[target_feature(enable = $feature)])+
            pub fn $with<T>(work: impl FnOnce() -> T) -> T {
                work()
            }
        };
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    pub fn count_at_most(values: &[i32; 16], limit: i32) -> usize {
        use std::arch::x86_64::*;
        let [first, second]: [__m256i; 2] = bytemuck::cast(*values);
        let above = |half| _mm256_cmpgt_epi32(half, _mm256_set1_epi32(limit));
        16 - _mm256_movemask_epi8(_mm256_packs_epi32(above(first), above(second))).count_ones() as usize / 2
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    pub fn count_short_at_most<const N: usize>(values: &[u16; N], limit: u16) -> usize {
        use std::arch::x86_64::*;
        let limit = _mm256_set1_epi16(limit as i16);
        let mut count = N;
        for &values in values.as_chunks::<32>().0 {
            let [first, second]: [__m256i; 2] = bytemuck::cast(values);
            let above =
                _mm256_packs_epi16(_mm256_cmpgt_epi16(first, limit), _mm256_cmpgt_epi16(second, limit));
            count -= _mm256_movemask_epi8(above).count_ones() as usize;
        }
        count
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    pub fn places_among(values: &[u16; 16], others: &[u16]) -> u32 {
        use std::arch::x86_64::*;
        let mut found = _mm256_setzero_si256();
        for &other in others {
            found = _mm256_or_si256(
                found,
                _mm256_cmpeq_epi16(bytemuck::cast(*values), _mm256_set1_epi16(other as i16)),
            );
        }
        _mm_movemask_epi8(_mm_packs_epi16(
            _mm256_castsi256_si128(found),
            _mm256_extracti128_si256::<1>(found),
        )) as u32
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    pub fn toggle_sorted(values: [u16; 16], value: u16, is_present: bool) -> [u16; 16] {
        use std::arch::x86_64::*;
        let old: __m256i = bytemuck::cast(values);
        let value = _mm256_set1_epi16(value as i16);
        // Each place's neighbours, with 0 before the first and a free place after the last.
        let before = _mm256_alignr_epi8::<14>(old, _mm256_permute2x128_si256::<0x08>(old, old));
        let after =
            _mm256_alignr_epi8::<2>(_mm256_permute2x128_si256::<0x21>(old, _mm256_set1_epi16(-1)), old);
        let moved = _mm256_blendv_epi8(
            _mm256_max_epu16(before, value),
            after,
            _mm256_set1_epi16(-i16::from(is_present)),
        );
        let moves = _mm256_cmpeq_epi16(_mm256_max_epu16(old, value), old);
        bytemuck::cast(_mm256_blendv_epi8(old, moved, moves))
    }

    level!(has_avx2, with_avx2: "avx2", "bmi1", "bmi2", "popcnt", "lzcnt");
    level!(has_avx512, with_avx512: "avx512f", "avx512bw", "avx512dq", "avx512vl", "bmi1", "bmi2", "popcnt", "lzcnt");
}
