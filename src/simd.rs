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

    level!(has_avx2, with_avx2: "avx2", "bmi1", "bmi2", "popcnt", "lzcnt");
    level!(has_avx512, with_avx512: "avx512f", "avx512bw", "avx512dq", "avx512vl", "bmi1", "bmi2", "popcnt", "lzcnt");
}
