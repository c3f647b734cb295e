//! Constant θ. What a move does to its site is known before the state is read, so it is worked out
//! a vector at a time, as two masks.

use super::Recorder;
use super::draws::{Coins, Words, pieces};
use super::philox::CHUNK;
use crate::engine::Leg;
use crate::model::Cube;
use crate::model::process::{BODY, CHAIN, MOVES};
use crate::rng::{self, ChainRng, Stream};
use crate::simd::Simd;
use std::ops::Range;

pub fn advance(
    simd: Simd,
    leg: &Leg,
    cube: &Cube,
    thresholds: [u64; 2],
    state: &mut [u32],
    index: usize,
    recorder: &mut Recorder,
) {
    simd.vectorize(
        #[inline(always)]
        || {
            let rng = ChainRng::new(leg.seed, state[CHAIN]);
            let mut coins = Coins::new(simd, rng);
            let mut high = Words::new(simd, rng, Stream::High);
            let mut edits = Edits::new(cube.n, thresholds);
            for (stop, steps) in leg.stretches().enumerate() {
                let first = state[MOVES];
                state[MOVES] += coins.moves(cube.kernel, steps);
                for (chunk, places) in pieces(first..state[MOVES]) {
                    if high.load(chunk) {
                        edits.decode(&high.words, rng, chunk);
                    }
                    edits.apply(places, &mut state[BODY + Cube::BITS..]);
                }
                cube.recount(&mut state[BODY..]);
                if let Some(record) = recorder.slot(stop, index) {
                    record.copy_from_slice(&state[BODY..BODY + 2]);
                }
            }
        },
    );
}

/// A chunk of moves. Each one turns a word w of the state into `w & keep ^ toggle`.
#[repr(C, align(64))]
struct Edits {
    /// Always the word of a site below `n`.
    word: [u32; CHUNK],
    keep: [u32; CHUNK],
    toggle: [u32; CHUNK],
    n: u32,
    thresholds: [u64; 2],
}

impl Edits {
    #[inline(always)]
    fn new(n: u32, thresholds: [u64; 2]) -> Self {
        Self { word: [0; CHUNK], keep: [0; CHUNK], toggle: [0; CHUNK], n, thresholds }
    }

    #[inline(always)]
    fn set(&mut self, place: usize, site: u32, [raises, lowers]: [bool; 2]) {
        let bit = 1 << (site % 32);
        self.word[place] = site / 32;
        self.keep[place] = if raises == lowers { u32::MAX } else { !bit };
        self.toggle[place] = if raises { bit } else { 0 };
    }

    /// Decides the moves from their high words. The low word would add less than n to the fraction,
    /// so it matters only if that could reach a threshold or carry into the site.
    #[inline(always)]
    fn decode(&mut self, high: &[u32; CHUNK], rng: ChainRng, chunk: u32) {
        let (n, [up, down]) = (self.n, self.thresholds.map(|threshold| (threshold >> 32) as u32));
        let slack = |fraction: u32| up.wrapping_sub(fraction).min(down.wrapping_sub(fraction)).min(!fraction);
        let mut least_slack = u32::MAX;
        for (place, &word) in high.iter().enumerate() {
            let product = u64::from(word) * u64::from(n);
            let fraction = word.wrapping_mul(n);
            self.set(place, (product >> 32) as u32, [fraction <= up, fraction <= down]);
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
    fn apply(&self, places: Range<usize>, bits: &mut [u32]) {
        assert!(bits.len() >= crate::bits::words_for(self.n));
        let masks = self.keep[places.clone()].iter().zip(&self.toggle[places.clone()]);
        for (&word, (keep, toggle)) in self.word[places].iter().zip(masks) {
            // SAFETY: `word` holds a site below n, and the assertion shows that `bits` has all such words.
            let word = unsafe { bits.get_unchecked_mut(word as usize) };
            *word = *word & keep ^ toggle;
        }
    }
}
