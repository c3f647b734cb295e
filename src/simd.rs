//! Instruction sets, chosen at run time so that one binary is fast everywhere.

use std::fmt;
use std::sync::LazyLock;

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
    /// The same instructions as `Portable`, with Philox written out in them.
    #[cfg(target_arch = "aarch64")]
    Neon,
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
            #[cfg(target_arch = "aarch64")]
            std::arch::is_aarch64_feature_detected!("neon").then_some(Level::Neon),
        ];
        levels.into_iter().flatten().map(Self).collect()
    }

    /// The fastest instruction set of this processor.
    pub fn best() -> Self {
        static BEST: LazyLock<Simd> = LazyLock::new(|| Simd::available().pop().unwrap_or(Simd::PORTABLE));
        *BEST
    }

    pub(crate) fn level(self) -> Level {
        self.0
    }

    /// The same instructions, for code that names its vectors because the compiler would not find them.
    pub(crate) fn vectors(self) -> fearless_simd::Level {
        let best = fearless_simd::Level::new();
        match self.0 {
            Level::Portable => fearless_simd::Level::baseline(),
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => best.as_avx2().map_or(best, fearless_simd::Level::Avx2),
            _ => best,
        }
    }

    /// Whether it includes AVX2, BMI2 and all of SSE.
    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    pub(crate) fn has_avx2(self) -> bool {
        self.0 != Level::Portable
    }

    /// The position of the one in `word` that has `rank` ones below it.
    #[inline(always)]
    pub(crate) fn select(self, word: u64, rank: u32) -> usize {
        #[cfg(target_arch = "x86_64")]
        if self.has_avx2() {
            // SAFETY: the processor has BMI2.
            return unsafe { std::arch::x86_64::_pdep_u64(1 << rank, word) }.trailing_zeros() as usize;
        }
        (0..rank).fold(word, |word, _| word & (word - 1)).trailing_zeros() as usize
    }

    /// Begins to bring some memory into the cache. Any address will do.
    #[inline(always)]
    pub(crate) fn prefetch<T>(self, _address: *const T) {
        #[cfg(target_arch = "x86_64")]
        if self.has_avx2() {
            use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            // SAFETY: the processor has SSE, and a prefetch never faults.
            unsafe { _mm_prefetch::<_MM_HINT_T0>(_address.cast()) }
        }
    }

    /// A bit for each lane that holds a value.
    #[inline(always)]
    pub(crate) fn lanes_equal(self, lanes: &[u32; 16], value: u32) -> u32 {
        #[cfg(target_arch = "x86_64")]
        if self.has_avx2() {
            // SAFETY: the processor has AVX2.
            return unsafe { x86::lanes_equal(lanes, value) };
        }
        lanes.iter().rev().fold(0, |later, &lane| later << 1 | u32::from(lane == value))
    }

    /// The sum of fewer than 2²⁴ bytes.
    #[inline(always)]
    pub(crate) fn sum_of_bytes(self, bytes: &[u8]) -> u32 {
        let plainly = |bytes: &[u8]| bytes.iter().map(|&byte| u32::from(byte)).sum::<u32>();
        #[cfg(target_arch = "x86_64")]
        if self.has_avx2() {
            let (vectors, rest) = bytes.as_chunks();
            // SAFETY: the processor has AVX2.
            return unsafe { x86::sum_of_bytes(vectors) } + plainly(rest);
        }
        plainly(bytes)
    }

    /// [`Self::specialize`], for a large loop that gains nothing from AVX-512, and so is not compiled for it.
    #[inline(always)]
    pub(crate) fn specialize_up_to_avx2<T>(self, work: impl FnOnce(Self) -> T) -> T {
        #[cfg(target_arch = "x86_64")]
        if self.has_avx2() {
            // SAFETY: the processor has all that `with_avx2` enables.
            return unsafe { x86::with_avx2(work) };
        }
        work(if cfg!(target_arch = "x86_64") { Self::PORTABLE } else { self })
    }

    /// [`Self::vectorize`], for work that chooses its code by the instruction set. It is given that as a
    /// constant, so that the choice is made when it is compiled.
    #[inline(always)]
    pub(crate) fn specialize<T>(self, work: impl FnOnce(Self) -> T) -> T {
        match self.0 {
            Level::Portable => work(Self::PORTABLE),
            // SAFETY: this level is made only after `has_avx2` found the features.
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => unsafe { x86::with_avx2(work) },
            // SAFETY: this level is made only after `has_avx512` found the features.
            #[cfg(target_arch = "x86_64")]
            Level::Avx512 => unsafe { x86::with_avx512(work) },
            #[cfg(target_arch = "aarch64")]
            Level::Neon => work(Self(Level::Neon)),
        }
    }

    /// Runs `work` compiled for this instruction set. That covers only the code inlined into it,
    /// so mark the closure and what it calls `#[inline(always)]`.
    #[inline(always)]
    pub(crate) fn vectorize<T>(self, work: impl FnOnce() -> T) -> T {
        self.specialize(
            #[inline(always)]
            |_| work(),
        )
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
            #[cfg(target_arch = "aarch64")]
            Level::Neon => "neon",
        })
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use super::{Level, Simd};
    use bytemuck::cast;
    use std::arch::x86_64::*;

    /// Writes the test for a set of features and the function that enables them from one list.
    macro_rules! level {
        ($level:ident, $has:ident, $with:ident: $($feature:tt),+) => {
            pub fn $has() -> bool {
                $(is_x86_feature_detected!($feature))&&+
            }

            $(#[target_feature(enable = $feature)])+
            pub fn $with<T>(work: impl FnOnce(Simd) -> T) -> T {
                work(Simd(Level::$level))
            }
        };
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    pub fn sum_of_bytes(bytes: &[[u8; 128]]) -> u32 {
        let zero = _mm256_setzero_si256();
        let mut sums = zero;
        for &bytes in bytes {
            for vector in cast::<_, [__m256i; 4]>(bytes) {
                sums = _mm256_add_epi64(sums, _mm256_sad_epu8(vector, zero));
            }
        }
        cast::<_, [u64; 4]>(sums).iter().sum::<u64>() as u32
    }

    #[inline]
    #[target_feature(enable = "avx2")]
    pub fn lanes_equal(lanes: &[u32; 16], value: u32) -> u32 {
        let [low, high] = cast::<_, [__m256i; 2]>(*lanes);
        let value = _mm256_set1_epi32(value.cast_signed());
        let bits =
            |half| _mm256_movemask_ps(_mm256_castsi256_ps(_mm256_cmpeq_epi32(half, value))).cast_unsigned();
        bits(low) | bits(high) << 8
    }

    level!(Avx2, has_avx2, with_avx2: "avx2", "bmi1", "bmi2", "popcnt", "lzcnt");
    level!(Avx512, has_avx512, with_avx512: "avx512f", "avx512bw", "avx512dq", "avx512vl", "bmi1", "bmi2", "popcnt", "lzcnt");
}
