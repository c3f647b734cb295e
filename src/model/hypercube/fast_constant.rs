//! The fast path for constant θ. What a move does to its site is known before the state is read, so
//! it is worked out a vector at a time, as an edit.

use super::compiled::Cube;
use super::edits::{BitEdits, ByteEdits, Edits};
use crate::chain::Group;
use crate::chain::layout::{BODY, MOVES};
use crate::rng::{self, CHUNK, ChainRng, Coins, Stream, Words, pieces};
use crate::simd::Simd;
use crate::state::counted::BITS;

pub fn advance(simd: Simd, cube: &Cube, thresholds: [u64; 2], group: &mut Group) {
    let segment = group.segment;
    if ByteEdits::suit(cube.n, segment.steps(), segment.times.len()) {
        advance_with::<ByteEdits>(simd, cube, thresholds, group);
    } else {
        advance_with::<BitEdits>(simd, cube, thresholds, group);
    }
}

fn advance_with<E: Edits>(simd: Simd, cube: &Cube, thresholds: [u64; 2], group: &mut Group) {
    let segment = group.segment;
    let is_lazy = segment.spec.kernel.is_lazy();
    for (chain, state) in group.states.iter_mut().enumerate() {
        let state = &mut state[..];
        let recorder = &mut group.recorder;
        simd.specialize(
            #[inline(always)]
            |simd| {
                let rng = segment.rng(state);
                let mut coins = Coins::new(simd, rng);
                let mut high = Words::new(simd, rng, Stream::High);
                let mut decoder = Decoder { sites: [0; CHUNK], n: cube.n, thresholds, rng };
                let mut edits = E::new(cube.n, &state[BODY..]);
                for (stretch, steps) in segment.stretches() {
                    let first_move = state[MOVES];
                    state[MOVES] += coins.count_moves(is_lazy, steps);
                    for (chunk, places) in pieces(first_move..state[MOVES]) {
                        if high.load(chunk) {
                            decoder.decode(&high.words, chunk, &mut edits);
                        }
                        edits.apply(places, &mut state[BODY..]);
                    }
                    edits.recount(simd, &mut state[BODY..], cube.start);
                    if let Some(observation) = recorder.slot(stretch, chain) {
                        observation.copy_from_slice(&state[BODY..BODY + BITS]);
                    }
                }
                if segment.keep_states {
                    edits.finish(&mut state[BODY..]);
                }
            },
        );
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
