//! Philox in NEON.

use super::{CHUNK, LANES, Lanes};
use crate::rng::{MULTIPLIERS, RoundKeys};
use bytemuck::cast;
use std::arch::aarch64::*;

/// Independent vectors in flight, to hide the latency of the multiply.
const DEPTH: usize = 4;

#[inline]
#[target_feature(enable = "neon")]
fn apply_rounds(vectors: &mut [[uint32x4_t; 4]; DEPTH], keys: &RoundKeys) {
    // The high and the low halves of four products.
    let multiply = |lanes, by| {
        let front = vreinterpretq_u32_u64(vmull_n_u32(vget_low_u32(lanes), by));
        let back = vreinterpretq_u32_u64(vmull_high_n_u32(lanes, by));
        (vuzp2q_u32(front, back), vuzp1q_u32(front, back))
    };
    let xor = |a, b, key| veorq_u32(a, veorq_u32(b, vdupq_n_u32(key)));
    for key in keys {
        for vector in &mut *vectors {
            let (first_high, first) = multiply(vector[0], MULTIPLIERS[0]);
            let (second_high, second) = multiply(vector[2], MULTIPLIERS[1]);
            *vector =
                [xor(second_high, vector[1], key[0]), second, xor(first_high, vector[3], key[1]), first];
        }
    }
}

#[target_feature(enable = "neon")]
pub fn neon(counter: [u32; 4], keys: &RoundKeys, words: &mut [u32; CHUNK]) {
    let mut blocks = vaddq_u32(vdupq_n_u32(counter[1]), cast([0_u32, 1, 2, 3]));
    for group in words.as_chunks_mut::<{ 16 * DEPTH }>().0 {
        let mut vectors = [counter.map(|word| vdupq_n_u32(word)); DEPTH];
        for vector in &mut vectors {
            vector[1] = blocks;
            blocks = vaddq_u32(blocks, vdupq_n_u32(4));
        }
        apply_rounds(&mut vectors, keys);
        for ([x, y, z, w], output) in vectors.into_iter().zip(group.as_chunks_mut::<16>().0) {
            // SAFETY: the store interleaves 16 words, and `output` has as many.
            unsafe { vst4q_u32(output.as_mut_ptr(), uint32x4x4_t(x, y, z, w)) }
        }
    }
}

#[target_feature(enable = "neon")]
pub fn neon_lanes(chains: &Lanes, places: &Lanes, rest: [u32; 3], keys: &RoundKeys, blocks: &mut [Lanes; 4]) {
    let [offset, stream, t] = rest.map(|word| vdupq_n_u32(word));
    let [chains, places]: [[uint32x4_t; LANES / 4]; 2] = [cast(*chains), cast(*places)];
    for first in (0..LANES / 4).step_by(DEPTH) {
        let mut vectors = std::array::from_fn(|part| {
            [chains[first + part], vaddq_u32(places[first + part], offset), stream, t]
        });
        apply_rounds(&mut vectors, keys);
        for (part, vector) in (first..).zip(vectors) {
            (0..4).for_each(|word| blocks[word].as_chunks_mut::<4>().0[part] = cast(vector[word]));
        }
    }
}
