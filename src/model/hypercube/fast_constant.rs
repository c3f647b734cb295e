//! The fast path for constant θ. What a move does to its site is known before the state is read, so
//! it is worked out a vector at a time, as an edit.

use super::edits::{BitEdits, ByteEdits, Edits};
use crate::chain::layout::{BODY, MOVES};
use crate::chain::{Group, Observable, Walker};
use crate::rng::{self, CHUNK, ChainRng, Coins, Stream, Words, pieces};
use crate::simd::Simd;
use crate::state::counted::{DISTANCE, ONES};
use std::ops::Range;

/// For chains on n bits that started with their first `start` set.
pub fn advance(n: u32, start: u32, thresholds: [u64; 2], group: &mut Group) {
    let segment = group.segment;
    if ByteEdits::suit(n, segment.steps(), segment.times.len()) {
        advance_with::<ByteEdits>(n, start, thresholds, group);
    } else {
        advance_with::<BitEdits>(n, start, thresholds, group);
    }
}

fn advance_with<E: Edits>(n: u32, start: u32, thresholds: [u64; 2], group: &mut Group) {
    let spec = group.spec();
    for chain in 0..group.states.len() {
        group.simd.specialize(
            #[inline(always)]
            |simd| {
                let state = &group.states[chain];
                let rng = group.segment.rng(state);
                let mut editor = Editor {
                    coins: &mut Coins::new(simd, rng),
                    high: &mut Words::new(simd, rng, Stream::High),
                    decoder: &mut Decoder { sites: [0; CHUNK], n, thresholds, rng },
                    edits: &mut E::new(n, &state[BODY..]),
                    simd,
                    start,
                    is_lazy: spec.kernel.is_lazy(),
                    is_counted: matches!(spec.observable, Observable::Counts { .. }),
                };
                group.drive(chain..chain + 1, &mut editor);
            },
        );
    }
}

/// One chain.
struct Editor<'a, E> {
    coins: &'a mut Coins,
    high: &'a mut Words,
    decoder: &'a mut Decoder,
    edits: &'a mut E,
    simd: Simd,
    start: u32,
    is_lazy: bool,
    /// Whether (S, d) is all that is observed.
    is_counted: bool,
}

impl<E: Edits> Walker for Editor<'_, E> {
    #[inline(always)]
    fn walk(&mut self, steps: Range<u32>, states: &mut [Vec<u32>]) {
        let state = &mut states[0][..];
        let first_move = state[MOVES];
        state[MOVES] += self.coins.count_moves(self.is_lazy, steps);
        for (chunk, places) in pieces(first_move..state[MOVES]) {
            if self.high.load(chunk) {
                self.decoder.decode(&self.high.words, chunk, self.edits);
            }
            self.edits.apply(places, &mut state[BODY..]);
        }
        self.edits.recount(self.simd, &mut state[BODY..], self.start);
    }

    #[inline(always)]
    fn pack(&mut self, _chain: usize, state: &mut [u32]) {
        self.edits.finish(&mut state[BODY..]);
    }

    #[inline(always)]
    fn observe(&mut self, _chain: usize, state: &mut [u32], observation: &mut [u32]) -> bool {
        observation[..2].copy_from_slice(&[state[BODY + ONES], state[BODY + DISTANCE]]);
        self.is_counted
    }
}

/// Turns one chain's random words into edits.
#[repr(C, align(64))]
struct Decoder {
    sites: [u32; CHUNK],
    n: u32,
    thresholds: [u64; 2],
    rng: ChainRng,
}

impl Decoder {
    /// A Metropolis kernel is certain to accept one way. Each such case is compiled apart, without that comparison.
    #[inline(always)]
    fn decode(&mut self, high: &[u32; CHUNK], chunk: u32, edits: &mut impl Edits) {
        match self.thresholds.map(|threshold| (threshold >> 32) as u32) {
            [_, u32::MAX] => self.decide::<false, true>(high, chunk, edits),
            [u32::MAX, _] => self.decide::<true, false>(high, chunk, edits),
            _ => self.decide::<false, false>(high, chunk, edits),
        }
    }

    /// Decides the moves from their high words. The low word would add less than n to the fraction,
    /// so it matters only if that could reach a threshold or carry into the site. `RAISES` and `LOWERS` say
    /// which way is certain.
    #[inline(always)]
    fn decide<const RAISES: bool, const LOWERS: bool>(
        &mut self,
        high: &[u32; CHUNK],
        chunk: u32,
        edits: &mut impl Edits,
    ) {
        let Self { ref mut sites, n, thresholds, rng } = *self;
        let up = if RAISES { u32::MAX } else { (thresholds[0] >> 32) as u32 };
        let down = if LOWERS { u32::MAX } else { (thresholds[1] >> 32) as u32 };
        let slack = |fraction: u32| up.wrapping_sub(fraction).min(down.wrapping_sub(fraction)).min(!fraction);
        let mut least_slack = u32::MAX;

        rng::high_halves(high, n, sites);
        for (place, &word) in high.iter().enumerate() {
            let fraction = word.wrapping_mul(n);
            // SAFETY: the high half of a product with n is below n.
            unsafe { edits.set(place, sites[place], [fraction <= up, fraction <= down]) };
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
                // SAFETY: `split` gives an index below n.
                unsafe { edits.set(place, site, thresholds.map(|threshold| uniform <= threshold)) };
            }
        }
    }
}
