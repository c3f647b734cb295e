//! Philox in AVX2 and in AVX-512.

use super::{CHUNK, Lanes};
use crate::rng::{MULTIPLIERS, RoundKeys};
use bytemuck::cast;
use std::arch::x86_64::*;

/// Independent vectors in flight, to hide the latency of the multiply.
const DEPTH: usize = 4;
type Group = [u32; 32 * DEPTH];
const SWAP_HALVES: i32 = 0b1011_0001;

/// Applies `round` with each key to all vectors. Written out, the rounds let the compiler hoist the products that all blocks share.
macro_rules! each_round {
    ($round:ident, $keys:ident, $vectors:ident) => {
        each_round!($round, $keys, $vectors, 0 1 2 3 4 5 6 7 8 9)
    };
    ($round:ident, $keys:ident, $vectors:ident, $($number:literal)+) => {
        $(for vector in &mut $vectors {
            *vector = $round(*vector, $keys[$number]);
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
/// leaves the next one. The high halves hold junk.
#[inline]
#[target_feature(enable = "avx512f")]
fn avx512_round(block: [__m512i; 4], key: [u32; 2]) -> [__m512i; 4] {
    let splat = |word: u32| _mm512_set1_epi32(word as i32);
    let mix = |product, word, key| {
        _mm512_ternarylogic_epi32::<0x96>(_mm512_shuffle_epi32::<SWAP_HALVES>(product), word, splat(key))
    };
    let first = _mm512_mul_epu32(block[0], splat(MULTIPLIERS[0]));
    let second = _mm512_mul_epu32(block[2], splat(MULTIPLIERS[1]));
    [mix(second, block[1], key[0]), second, mix(first, block[3], key[1]), first]
}

/// The low halves of two vectors' lanes, in turn.
#[inline]
#[target_feature(enable = "avx512f")]
fn interleave(even: __m512i, odd: __m512i) -> __m512i {
    _mm512_mask_shuffle_epi32::<SWAP_HALVES>(even, 0xAAAA, odd)
}

#[inline(never)]
#[target_feature(enable = "avx512f")]
pub fn avx512(counter: [u32; 4], keys: &RoundKeys, words: &mut Group) {
    let mut vectors = [counter.map(|word| _mm512_set1_epi32(word as i32)); DEPTH];
    for (first, vector) in (0..).step_by(8).zip(&mut vectors) {
        // This order of blocks makes the final unpacking come out in sequence.
        let [a, b, c, d, e, f, g, h] = [0, 4, 1, 5, 2, 6, 3, 7].map(|offset| first + offset);
        vector[1] = _mm512_add_epi32(vector[1], _mm512_setr_epi64(a, b, c, d, e, f, g, h));
    }
    each_round!(avx512_round, keys, vectors);
    for (vector, output) in vectors.into_iter().zip(words.as_chunks_mut::<32>().0) {
        let front = interleave(vector[0], vector[1]);
        let back = interleave(vector[2], vector[3]);
        *output = cast([_mm512_unpacklo_epi64(front, back), _mm512_unpackhi_epi64(front, back)]);
    }
}

#[inline(never)]
#[target_feature(enable = "avx512f")]
pub fn avx512_lanes(
    chains: &Lanes,
    places: &Lanes,
    rest: [u32; 3],
    keys: &RoundKeys,
    blocks: &mut [Lanes; 4],
) {
    let [offset, stream, t] = rest.map(|word| _mm512_set1_epi32(word as i32));
    let [chains, places]: [[__m512i; 2]; 2] = [cast(*chains), cast(*places)];
    let mut vectors = [[offset; 4]; DEPTH];
    for half in 0..2 {
        let (chains, places) = (chains[half], _mm512_add_epi32(places[half], offset));
        vectors[2 * half] = [chains, places, stream, t];
        vectors[2 * half + 1] = [_mm512_srli_epi64::<32>(chains), _mm512_srli_epi64::<32>(places), stream, t];
    }
    each_round!(avx512_round, keys, vectors);
    let [a, b, c, d] = vectors;
    for word in 0..4 {
        blocks[word] = cast([interleave(a[word], b[word]), interleave(c[word], d[word])]);
    }
}

/// Without a three-way exclusive or, full lanes and one more multiply are faster.
#[inline]
#[target_feature(enable = "avx2")]
fn avx2_round(block: [__m256i; 4], key: [u32; 2]) -> [__m256i; 4] {
    let splat = |word: u32| _mm256_set1_epi32(word as i32);
    let swap = |lanes| _mm256_shuffle_epi32::<SWAP_HALVES>(lanes);
    let xor = |a, b, key| _mm256_xor_si256(a, _mm256_xor_si256(b, splat(key)));
    let multiply = |lanes, by| {
        let even = _mm256_mul_epu32(lanes, by);
        let odd = _mm256_mul_epu32(swap(lanes), by);
        (_mm256_blend_epi32::<0xAA>(swap(even), odd), _mm256_mullo_epi32(lanes, by))
    };
    let (first_high, first) = multiply(block[0], splat(MULTIPLIERS[0]));
    let (second_high, second) = multiply(block[2], splat(MULTIPLIERS[1]));
    [xor(second_high, block[1], key[0]), second, xor(first_high, block[3], key[1]), first]
}

#[inline(never)]
#[target_feature(enable = "avx2")]
pub fn avx2(counter: [u32; 4], keys: &RoundKeys, words: &mut Group) {
    let splat = |word: u32| _mm256_set1_epi32(word as i32);
    let mut vectors = [counter.map(splat); DEPTH];
    for (first, vector) in (0..).step_by(8).zip(&mut vectors) {
        let order = _mm256_add_epi32(splat(first), _mm256_setr_epi32(0, 2, 4, 6, 1, 3, 5, 7));
        vector[1] = _mm256_add_epi32(vector[1], order);
    }
    each_round!(avx2_round, keys, vectors);
    for ([x, y, z, w], output) in vectors.into_iter().zip(words.as_chunks_mut::<32>().0) {
        let blocks = |front, back| [_mm256_unpacklo_epi64(front, back), _mm256_unpackhi_epi64(front, back)];
        let early = blocks(_mm256_unpacklo_epi32(x, y), _mm256_unpacklo_epi32(z, w));
        *output = cast([early, blocks(_mm256_unpackhi_epi32(x, y), _mm256_unpackhi_epi32(z, w))]);
    }
}

#[inline(never)]
#[target_feature(enable = "avx2")]
pub fn avx2_lanes(chains: &Lanes, places: &Lanes, rest: [u32; 3], keys: &RoundKeys, blocks: &mut [Lanes; 4]) {
    let [offset, stream, t] = rest.map(|word| _mm256_set1_epi32(word as i32));
    let [chains, places]: [[__m256i; DEPTH]; 2] = [cast(*chains), cast(*places)];
    let mut vectors = [[offset; 4]; DEPTH];
    for part in 0..DEPTH {
        vectors[part] = [chains[part], _mm256_add_epi32(places[part], offset), stream, t];
    }
    each_round!(avx2_round, keys, vectors);
    let [a, b, c, d] = vectors;
    for word in 0..4 {
        blocks[word] = cast([a[word], b[word], c[word], d[word]]);
    }
}
