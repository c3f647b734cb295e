//! Philox over many blocks, a vector of them at a time.

#[cfg(target_arch = "aarch64")]
mod arm;
#[cfg(target_arch = "x86_64")]
mod x86;

use crate::rng::{self, RoundKeys};
use crate::simd::{Level, Simd};

/// How many consecutive words are made at once.
pub(crate) const CHUNK: usize = 256;
/// How many unrelated blocks are made at once.
pub(crate) const LANES: usize = 32;

/// One word of each of those.
pub(crate) type Lanes = [u32; LANES];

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

/// Fills `blocks` with the output for the counters `[chain, place + offset, stream, t]`. Each lane has its own
/// chain and place, and `rest` holds the other three.
#[inline(always)]
pub(crate) fn fill_lanes(
    simd: Simd,
    [chains, places]: [&Lanes; 2],
    rest: [u32; 3],
    keys: &RoundKeys,
    blocks: &mut [Lanes; 4],
) {
    match simd.level() {
        Level::Portable => portable_lanes(chains, places, rest, keys, blocks),
        // SAFETY: a `Simd` of this level proves that the processor has AVX2.
        #[cfg(target_arch = "x86_64")]
        Level::Avx2 => unsafe { x86::avx2_lanes(chains, places, rest, keys, blocks) },
        // SAFETY: a `Simd` of this level proves that the processor has AVX-512F.
        #[cfg(target_arch = "x86_64")]
        Level::Avx512 => unsafe { x86::avx512_lanes(chains, places, rest, keys, blocks) },
        // SAFETY: a `Simd` of this level proves that the processor has NEON.
        #[cfg(target_arch = "aarch64")]
        Level::Neon => unsafe { arm::neon_lanes(chains, places, rest, keys, blocks) },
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

fn portable_lanes(
    chains: &Lanes,
    places: &Lanes,
    [offset, stream, t]: [u32; 3],
    keys: &RoundKeys,
    blocks: &mut [Lanes; 4],
) {
    for lane in 0..LANES {
        let block = keys
            .iter()
            .copied()
            .fold([chains[lane], places[lane].wrapping_add(offset), stream, t], rng::round);
        (0..4).for_each(|word| blocks[word][lane] = block[word]);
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

    #[test]
    fn every_instruction_set_gives_each_lane_its_own_block() {
        let [chains, places] = [0x9E37_79B9_u32, 0xF123_4567]
            .map(|step| std::array::from_fn(|lane| step.wrapping_mul(lane as u32)));
        for simd in Simd::available() {
            let mut blocks = [[0; LANES]; 4];
            fill_lanes(simd, [&chains, &places], [3, 5, u32::MAX], &rng::round_keys([7, 8]), &mut blocks);
            for lane in 0..LANES {
                let expected = rng::philox([chains[lane], places[lane] + 3, 5, u32::MAX], [7, 8]);
                assert_eq!(blocks.map(|words| words[lane]), expected, "{simd}");
            }
        }
    }
}
