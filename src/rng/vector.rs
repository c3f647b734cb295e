//! Philox over consecutive blocks, a vector of blocks at a time.

use crate::rng::{self, RoundKeys};
use crate::simd::{Level, Simd};

/// How many words are made at once.
pub(crate) const CHUNK: usize = 256;

/// Fills `words` with the output for `counter` and for the counters that follow it in word 1.
#[inline]
pub(crate) fn fill_words(simd: Simd, counter: [u32; 4], keys: &RoundKeys, words: &mut [u32; CHUNK]) {
    match simd.level() {
        Level::Portable => portable(counter, keys, words),
        #[cfg(target_arch = "x86_64")]
        Level::Avx2 => x86::in_groups(counter, words, |counter, group| {
            // SAFETY: a `Simd` of this level proves that the processor has AVX2.
            unsafe { x86::avx2(counter, keys, group) }
        }),
        #[cfg(target_arch = "x86_64")]
        Level::Avx512 => x86::in_groups(counter, words, |counter, group| {
            // SAFETY: a `Simd` of this level proves that the processor has AVX-512F.
            unsafe { x86::avx512(counter, keys, group) }
        }),
        // SAFETY: a `Simd` of this level proves that the processor has NEON.
        #[cfg(target_arch = "aarch64")]
        Level::Neon => unsafe { arm::neon(counter, keys, words) },
    }
}

/// The blocks are independent, so the compiler vectorises across them.
fn portable(counter: [u32; 4], keys: &RoundKeys, words: &mut [u32; CHUNK]) {
    for (offset, block) in (0..).zip(words.as_chunks_mut().0) {
        *block = keys
            .iter()
            .copied()
            .fold([counter[0], counter[1].wrapping_add(offset), counter[2], counter[3]], rng::round);
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use super::CHUNK;
    use crate::rng::{MULTIPLIERS, RoundKeys};
    use std::arch::x86_64::*;

    /// Independent vectors in flight, to hide the latency of the multiply.
    const DEPTH: usize = 4;
    type Group = [u32; 32 * DEPTH];
    const SWAP_HALVES: i32 = 0b1011_0001;

    /// Writes the rounds out, which lets the compiler hoist the products that all blocks share.
    macro_rules! each_round {
        ($key:ident in $keys:ident, $body:block) => {
            each_round!($key in $keys, $body, 0 1 2 3 4 5 6 7 8 9)
        };
        ($key:ident in $keys:ident, $body:block, $($round:literal)+) => {
            $({
                let $key = $keys[$round];
                $body
            })+
        };
    }

    /// One call makes one group. In a loop, the compiler would broadcast all keys first and spill them.
    #[inline(always)]
    pub fn in_groups(counter: [u32; 4], words: &mut [u32; CHUNK], fill: impl Fn([u32; 4], &mut Group)) {
        for (offset, group) in (0..).step_by(8 * DEPTH).zip(words.as_chunks_mut().0) {
            fill([counter[0], counter[1].wrapping_add(offset), counter[2], counter[3]], group);
        }
    }

    /// Each word sits in the low half of a 64-bit lane, where the widening multiply reads it and
    /// leaves the next one. The high halves hold junk until the end.
    #[inline(never)]
    #[target_feature(enable = "avx512f")]
    pub fn avx512(counter: [u32; 4], keys: &RoundKeys, words: &mut Group) {
        let splat = |word: u32| _mm512_set1_epi32(word as i32);
        let swap = |lanes| _mm512_shuffle_epi32::<SWAP_HALVES>(lanes);
        let xor = |a, b, c| _mm512_ternarylogic_epi32::<0x96>(a, b, c);
        let pair = |low, high| _mm512_mask_shuffle_epi32::<SWAP_HALVES>(low, 0xAAAA, high);
        let mut vectors = [counter.map(splat); DEPTH];
        for (first, vector) in (0..).step_by(8).zip(&mut vectors) {
            // This order of blocks makes the final unpacking come out in sequence.
            let [a, b, c, d, e, f, g, h] = [0, 4, 1, 5, 2, 6, 3, 7].map(|offset| first + offset);
            vector[1] = _mm512_add_epi32(vector[1], _mm512_setr_epi64(a, b, c, d, e, f, g, h));
        }
        each_round!(key in keys, {
            for vector in &mut vectors {
                let first = _mm512_mul_epu32(vector[0], splat(MULTIPLIERS[0]));
                let second = _mm512_mul_epu32(vector[2], splat(MULTIPLIERS[1]));
                *vector = [xor(swap(second), vector[1], splat(key[0])), second, xor(swap(first), vector[3], splat(key[1])), first];
            }
        });
        for (vector, output) in vectors.into_iter().zip(words.as_chunks_mut::<32>().0) {
            let front = pair(vector[0], vector[1]);
            let back = pair(vector[2], vector[3]);
            *output =
                bytemuck::cast([_mm512_unpacklo_epi64(front, back), _mm512_unpackhi_epi64(front, back)]);
        }
    }

    /// Without a three-way exclusive or, full lanes and one more multiply are faster.
    #[inline(never)]
    #[target_feature(enable = "avx2")]
    pub fn avx2(counter: [u32; 4], keys: &RoundKeys, words: &mut Group) {
        let splat = |word: u32| _mm256_set1_epi32(word as i32);
        let swap = |lanes| _mm256_shuffle_epi32::<SWAP_HALVES>(lanes);
        let xor = |a, b, c| _mm256_xor_si256(a, _mm256_xor_si256(b, c));
        let multiply = |lanes, by| {
            let even = _mm256_mul_epu32(lanes, by);
            let odd = _mm256_mul_epu32(swap(lanes), by);
            (_mm256_blend_epi32::<0xAA>(swap(even), odd), _mm256_mullo_epi32(lanes, by))
        };
        let mut vectors = [counter.map(splat); DEPTH];
        for (first, vector) in (0..).step_by(8).zip(&mut vectors) {
            let order = _mm256_add_epi32(splat(first), _mm256_setr_epi32(0, 2, 4, 6, 1, 3, 5, 7));
            vector[1] = _mm256_add_epi32(vector[1], order);
        }
        each_round!(key in keys, {
            for vector in &mut vectors {
                let (first_high, first) = multiply(vector[0], splat(MULTIPLIERS[0]));
                let (second_high, second) = multiply(vector[2], splat(MULTIPLIERS[1]));
                *vector = [xor(second_high, vector[1], splat(key[0])), second, xor(first_high, vector[3], splat(key[1])), first];
            }
        });
        for ([x, y, z, w], output) in vectors.into_iter().zip(words.as_chunks_mut::<32>().0) {
            let blocks =
                |front, back| [_mm256_unpacklo_epi64(front, back), _mm256_unpackhi_epi64(front, back)];
            let early = blocks(_mm256_unpacklo_epi32(x, y), _mm256_unpacklo_epi32(z, w));
            *output =
                bytemuck::cast([early, blocks(_mm256_unpackhi_epi32(x, y), _mm256_unpackhi_epi32(z, w))]);
        }
    }
}

#[cfg(target_arch = "aarch64")]
mod arm {
    use super::CHUNK;
    use crate::rng::{MULTIPLIERS, RoundKeys};
    use std::arch::aarch64::*;

    /// Independent vectors in flight, to hide the latency of the multiply.
    const DEPTH: usize = 4;

    #[target_feature(enable = "neon")]
    pub fn neon(counter: [u32; 4], keys: &RoundKeys, words: &mut [u32; CHUNK]) {
        // The high and the low halves of four products.
        let multiply = |lanes, by| {
            let front = vreinterpretq_u32_u64(vmull_n_u32(vget_low_u32(lanes), by));
            let back = vreinterpretq_u32_u64(vmull_high_n_u32(lanes, by));
            (vuzp2q_u32(front, back), vuzp1q_u32(front, back))
        };
        let xor = |a, b, key| veorq_u32(a, veorq_u32(b, vdupq_n_u32(key)));
        let mut blocks = vaddq_u32(vdupq_n_u32(counter[1]), bytemuck::cast([0_u32, 1, 2, 3]));
        for group in words.as_chunks_mut::<{ 16 * DEPTH }>().0 {
            let mut vectors = [counter.map(|word| vdupq_n_u32(word)); DEPTH];
            for vector in &mut vectors {
                vector[1] = blocks;
                blocks = vaddq_u32(blocks, vdupq_n_u32(4));
            }
            for key in keys {
                for vector in &mut vectors {
                    let (first_high, first) = multiply(vector[0], MULTIPLIERS[0]);
                    let (second_high, second) = multiply(vector[2], MULTIPLIERS[1]);
                    *vector = [
                        xor(second_high, vector[1], key[0]),
                        second,
                        xor(first_high, vector[3], key[1]),
                        first,
                    ];
                }
            }
            for ([x, y, z, w], output) in vectors.into_iter().zip(group.as_chunks_mut::<16>().0) {
                // SAFETY: the store interleaves 16 words, and `output` has as many.
                unsafe { vst4q_u32(output.as_mut_ptr(), uint32x4x4_t(x, y, z, w)) }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_instruction_set_gives_the_known_answers_and_the_blocks_after_them() {
        for simd in Simd::available() {
            for (counter, key, answer) in rng::KNOWN_ANSWERS {
                let mut words = [0; CHUNK];
                fill_words(simd, counter, &rng::round_keys(key), &mut words);
                assert_eq!(words[..4], answer, "{simd}");
                for (offset, block) in (0..).zip(words.chunks(4)) {
                    let counter = [counter[0], counter[1].wrapping_add(offset), counter[2], counter[3]];
                    assert_eq!(block, rng::philox(counter, key), "{simd}");
                }
            }
        }
    }
}
