//! The random stream: Philox4x32-10, the registry of streams, and the packing of counters.
//!
//! Every random bit is a pure function of the seed, a chain's id, a stream and a position.
//! Threads, batches and shards never enter, so they cannot change a result.

mod draws;
mod vector;

pub(crate) use draws::{
    BufferedDraws, Coins, Draws, Uniforms, Words, chunks, high_halves, pieces, split_in_halves,
};
pub(crate) use vector::{CHUNK, LANES, Lanes, fill_lanes, fill_words};

/// Changes whenever the same request would give other counts. Results store it.
pub const STREAM_VERSION: u32 = 1;

pub(crate) const ROUNDS: usize = 10;
pub(crate) const MULTIPLIERS: [u32; 2] = [0xD251_1F53, 0xCD9E_8D57];
const KEY_INCREMENTS: [u32; 2] = [0x9E37_79B9, 0xBB67_AE85];

/// The published test vectors of Random123, as counter, key and output.
pub(crate) const KNOWN_ANSWERS: [([u32; 4], [u32; 2], [u32; 4]); 3] = [
    ([0; 4], [0; 2], [0x6627_e8d5, 0xe169_c58d, 0xbc57_ac4c, 0x9b00_dbd8]),
    ([u32::MAX; 4], [u32::MAX; 2], [0x408f_276d, 0x41c8_3b0e, 0xa20b_c7c6, 0x6d54_51fd]),
    (
        [0x243f_6a88, 0x85a3_08d3, 0x1319_8a2e, 0x0370_7344],
        [0xa409_3822, 0x299f_31d0],
        [0xd16c_fe09, 0x94fd_cceb, 0x5001_e420, 0x2412_6ea1],
    ),
];

/// The keys of the ten rounds.
pub(crate) type RoundKeys = [[u32; 2]; ROUNDS];

/// Expands a key.
#[inline(always)]
pub(crate) fn round_keys(key: [u32; 2]) -> RoundKeys {
    std::array::from_fn(|round| {
        let bump = |half: usize| key[half].wrapping_add(KEY_INCREMENTS[half].wrapping_mul(round as u32));
        [bump(0), bump(1)]
    })
}

#[inline(always)]
pub(crate) fn round(counter: [u32; 4], key: [u32; 2]) -> [u32; 4] {
    let first = u64::from(MULTIPLIERS[0]) * u64::from(counter[0]);
    let second = u64::from(MULTIPLIERS[1]) * u64::from(counter[2]);
    [
        (second >> 32) as u32 ^ counter[1] ^ key[0],
        second as u32,
        (first >> 32) as u32 ^ counter[3] ^ key[1],
        first as u32,
    ]
}

/// Philox4x32-10 (Salmon, Moraes, Dror and Shaw 2011).
#[inline]
pub(crate) fn philox(counter: [u32; 4], key: [u32; 2]) -> [u32; 4] {
    round_keys(key).into_iter().fold(counter, round)
}

/// The independent sequences of words that each chain owns.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Stream {
    /// One bit a step: move or hold, a coupling's proposed value, or `tnt`'s choice.
    Coins = 0,
    /// The high word of each move's uniform.
    High = 1,
    /// The low word of each move's uniform, which seldom changes the outcome.
    Low = 2,
    /// Two words a draw, for a start taken from the stationary law.
    Start = 3,
    /// One block for each proposal that a coupling redraws. The last word of the counter is the attempt.
    Redraw = 4,
    /// The bit planes of the checkerboard kernel's uniforms. The last word of the counter is the time.
    Planes = 5,
}

/// The randomness of one chain.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ChainRng {
    pub(crate) key: [u32; 2],
    pub(crate) chain: u32,
}

impl ChainRng {
    /// The randomness of the chain with this id.
    pub fn new(seed: u64, chain: u32) -> Self {
        Self { key: key(seed), chain }
    }

    /// The counter of a block of four words. Philox's first round multiplies words 0 and 2, so with
    /// the block in word 1, four of the twenty products are the same for all blocks of a stream.
    #[inline(always)]
    pub fn counter(&self, stream: Stream, block: u32) -> [u32; 4] {
        [self.chain, block, stream as u32, 0]
    }

    /// One word of a stream.
    #[inline]
    pub fn word(&self, stream: Stream, index: u32) -> u32 {
        philox(self.counter(stream, index / 4), self.key)[index as usize % 4]
    }

    /// The coin of the step that leaves time `t`.
    pub fn coin(&self, t: u32) -> bool {
        self.word(Stream::Coins, t / 32) >> (t % 32) & 1 == 1
    }

    /// The uniform that decides a move.
    pub fn uniform(&self, move_index: u32) -> u64 {
        join(self.word(Stream::High, move_index), self.word(Stream::Low, move_index))
    }

    /// The uniform of a step's `attempt`-th redrawn proposal.
    #[inline]
    pub(crate) fn redraw_uniform(&self, t: u32, attempt: u32) -> u64 {
        let words = philox([self.chain, t, Stream::Redraw as u32, attempt], self.key);
        join(words[0], words[1])
    }

    /// Four planes of the sweep that leaves time `t`.
    pub(crate) fn planes(&self, t: u32, place: u32) -> [u32; 4] {
        philox([self.chain, place, Stream::Planes as u32, t], self.key)
    }

    /// The uniforms that choose a random start.
    pub(crate) fn start_uniforms(self) -> impl Iterator<Item = u64> {
        (0..).flat_map(move |block| {
            let words = philox(self.counter(Stream::Start, block), self.key);
            [join(words[0], words[1]), join(words[2], words[3])]
        })
    }
}

pub(crate) fn key(seed: u64) -> [u32; 2] {
    crate::bits::halves(seed)
}

/// The seed of an experiment's `index`-th ensemble, so that its ensembles are independent.
pub(crate) fn ensemble_seed(seed: u64, index: usize) -> u64 {
    seed.wrapping_add((index as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15))
}

/// A fresh seed. It has 48 bits, so R and JavaScript read it from JSON without rounding.
pub fn fresh_seed() -> u64 {
    rand::random::<u64>() >> 16
}

/// The greatest uniform of those that make up a chance, which must be from 2⁻⁶⁴ to 1.
pub(crate) fn threshold_of(chance: f64) -> u64 {
    (libm::scalbn(chance, 64) as u64).saturating_sub(1)
}

#[inline(always)]
pub(crate) fn join(high: u32, low: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

/// Splits a uniform into an index below `range` and the uniform that is left over:
/// the two halves of their 128-bit product.
#[inline(always)]
pub(crate) fn split(uniform: u64, range: u32) -> (u32, u64) {
    let product = u128::from(uniform) * u128::from(range);
    ((product >> 64) as u32, product as u64)
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn philox_gives_the_known_answers() {
        for (counter, key, answer) in KNOWN_ANSWERS {
            assert_eq!(philox(counter, key), answer);
        }
    }

    /// Stored results can be extended only while this packing stands.
    #[test]
    fn counters_are_packed_as_documented() {
        let rng = ChainRng::new(0x0000_0002_0000_0001, 7);
        let block = |block, stream| philox([7, block, stream, 0], [1, 2]);
        assert_eq!(rng.uniform(22), join(block(5, 1)[2], block(5, 2)[2]));
        assert!((0..32).all(|bit| rng.coin(160 + bit) == (block(1, 0)[1] >> bit & 1 == 1)));
        assert_eq!(rng.redraw_uniform(9, 0), join(block(9, 4)[0], block(9, 4)[1]));
        assert_eq!(rng.planes(3, 40), philox([7, 40, 5, 3], [1, 2]));
        assert_eq!(rng.start_uniforms().nth(3), Some(join(block(1, 3)[2], block(1, 3)[3])));
    }

    proptest! {
        #![proptest_config(crate::testing::seeded_cases(256))]
        #[test]
        fn philox_agrees_with_an_independent_crate(counter: [u32; 4], key: [u32; 2]) {
            prop_assert_eq!(philox(counter, key), rand_philox::philox4x32_10(counter, key));
        }
    }
}
