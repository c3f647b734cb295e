//! The fast path for constant θ. What a move does to its site is known before the state is read, so
//! it is worked out a vector at a time, as two masks.

use super::compiled::Cube;
use crate::chain::Group;
use crate::chain::layout::{BODY, MOVES};
use crate::rng::{self, CHUNK, ChainRng, Coins, Stream, Words, pieces};
use crate::simd::Simd;
use crate::state::counted::{BITS, recount};
use std::ops::Range;

pub fn advance(simd: Simd, cube: &Cube, thresholds: [u64; 2], group: &mut Group) {
    let segment = group.segment;
    let is_lazy = segment.spec.kernel.is_lazy();
    for (chain, state) in group.states.iter_mut().enumerate() {
        let state = &mut state[..];
        let recorder = &mut group.recorder;
        simd.vectorize(
            #[inline(always)]
            || {
                let rng = segment.rng(state);
                let mut coins = Coins::new(simd, rng);
                let mut high = Words::new(simd, rng, Stream::High);
                let mut edits = Edits::new(cube.n, thresholds);
                for (stretch, steps) in segment.stretches() {
                    let first_move = state[MOVES];
                    state[MOVES] += coins.count_moves(is_lazy, steps);
                    for (chunk, places) in pieces(first_move..state[MOVES]) {
                        if high.load(chunk) {
                            edits.decode(&high.words, rng, chunk);
                        }
                        edits.apply(places, &mut state[BODY + BITS..]);
                    }
                    recount(&mut state[BODY..], cube.n, cube.start);
                    if let Some(observation) = recorder.slot(stretch, chain) {
                        observation.copy_from_slice(&state[BODY..BODY + BITS]);
                    }
                }
            },
        );
    }
}

/// A chunk of moves. Each one turns a byte b of the state into `b & keep ^ toggle`. With bytes, and
/// not words, a move seldom has to wait for the store of the one before it.
#[repr(C, align(64))]
struct Edits {
    /// Always the byte of a site below `n`.
    byte: [u32; CHUNK],
    /// `keep` in the lowest byte, and `toggle` in the next.
    masks: [u32; CHUNK],
    n: u32,
    thresholds: [u64; 2],
}

impl Edits {
    #[inline(always)]
    fn new(n: u32, thresholds: [u64; 2]) -> Self {
        Self { byte: [0; CHUNK], masks: [0; CHUNK], n, thresholds }
    }

    #[inline(always)]
    fn set(&mut self, place: usize, site: u32, [raises, lowers]: [bool; 2]) {
        let effect = (u32::from(raises) * 0x101) ^ u32::from(lowers);
        self.byte[place] = (site / 8) ^ if cfg!(target_endian = "big") { 3 } else { 0 };
        self.masks[place] = (0xff ^ effect << (site % 8)).to_le();
    }

    /// A Metropolis kernel is certain to accept one way. Each such case is compiled apart, without that comparison.
    #[inline(always)]
    fn decode(&mut self, high: &[u32; CHUNK], rng: ChainRng, chunk: u32) {
        match self.thresholds.map(|threshold| (threshold >> 32) as u32) {
            [up, u32::MAX] => self.decide([up, u32::MAX], high, rng, chunk),
            [u32::MAX, down] => self.decide([u32::MAX, down], high, rng, chunk),
            both => self.decide(both, high, rng, chunk),
        }
    }

    /// Decides the moves from their high words. The low word would add less than n to the fraction,
    /// so it matters only if that could reach a threshold or carry into the site.
    #[inline(always)]
    fn decide(&mut self, [up, down]: [u32; 2], high: &[u32; CHUNK], rng: ChainRng, chunk: u32) {
        let n = self.n;
        let slack = |fraction: u32| up.wrapping_sub(fraction).min(down.wrapping_sub(fraction)).min(!fraction);
        let mut least_slack = u32::MAX;
        rng::high_halves(high, n, &mut self.byte);
        for (place, &word) in high.iter().enumerate() {
            let fraction = word.wrapping_mul(n);
            self.set(place, self.byte[place], [fraction <= up, fraction <= down]);
            least_slack = least_slack.min(slack(fraction));
        }
        if least_slack >= n {
            return;
        }
        for (first, words) in (0..).step_by(32).zip(high.as_chunks::<32>().0) {
            let mut close = 0;
            for (offset, word) in words.iter().enumerate() {
                close |= u32::from(slack(word.wrapping_mul(n)) < n) << offset;
            }
            for place in crate::bits::ones(close.into()).map(|offset| first + offset) {
                let low = rng.word(Stream::Low, chunk * CHUNK as u32 + place as u32);
                let (site, uniform) = rng::split(rng::join(high[place], low), n);
                self.set(place, site, self.thresholds.map(|threshold| uniform <= threshold));
            }
        }
    }

    #[inline(always)]
    fn apply(&self, range: Range<usize>, bits: &mut [u32]) {
        assert!(bits.len() >= crate::bits::words_for(self.n));
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(bits);
        let mut edit = |(&byte, &[keep, toggle, ..]): (&u32, &[u8; 4])| {
            // SAFETY: `byte` holds a site below n, and the assertion shows that `bits` has all such sites.
            let byte = unsafe { bytes.get_unchecked_mut(byte as usize) };
            *byte = *byte & keep ^ toggle;
        };
        // The compiler would unroll only by two.
        let (places, rest_of_places) = self.byte[range.clone()].as_chunks::<8>();
        let (masks, rest_of_masks) = bytemuck::cast_slice(&self.masks[range]).as_chunks::<8>();
        for (places, masks) in places.iter().zip(masks) {
            places.iter().zip(masks).for_each(&mut edit);
        }
        rest_of_places.iter().zip(rest_of_masks).for_each(edit);
    }
}
