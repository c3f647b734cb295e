//! Chains on a short segment or cycle, with one in each lane of a vector. Their moves are local and they need n² steps or more,
//! so most that can be followed to the end are short.
//!
//! A row of `WORDS` words has site s at bit s / `WORDS` of word s % `WORDS`. Neighbours then lie at one bit of two words in a
//! row, but for those of the last word, whose next sites are one bit up in the first.

use crate::bits;
use crate::chain::layout::{BODY, CHAIN, MOVES, PAIR_DISTANCE, copies};
use crate::chain::{Copies, Group, Segment, Walker};
use crate::rng::{self, ChainRng, LANES, Lanes, RoundKeys, Stream, fill_lanes};
use crate::simd::Simd;
use crate::state::State;
use crate::state::counted::{BITS, CountedBits, recount};
use std::ops::Range;

/// With more, a move has more work here than with a byte for each site.
const MOST_WORDS: u32 = 8;

/// By word and lane.
pub type Row<const WORDS: usize> = [Lanes; WORDS];

/// One step in each lane.
pub struct Turn<'a> {
    pub choices: &'a Lanes,
    /// For each threshold, all ones where the deciding uniform is at most that.
    pub accepts: [&'a Lanes; 2],
}

/// A family's step on rows. Its loops over the lanes must have no branches, so that they vectorise.
pub trait RowMoves {
    /// Among how many things a step picks one.
    fn choices(&self) -> u32;

    /// Those that its steps compare their uniforms with, if they do.
    fn thresholds(&self) -> Option<[u64; 2]>;

    /// In a single chain, in both copies of a pair, or in the first of those alone.
    fn make_moves<const WORDS: usize>(&self, rows: &mut [Row<WORDS>], turn: &Turn);
}

/// The words of a row of so many sites, unless it is too long.
pub fn words(sites: u32) -> Option<u32> {
    Some(sites.div_ceil(u32::BITS).next_power_of_two().max(2)).filter(|&words| words <= MOST_WORDS)
}

/// All ones or all zeros.
#[inline(always)]
pub fn mask(holds: bool) -> u32 {
    u32::from(holds).wrapping_neg()
}

/// Takes chains with states like this one through their segment, and tells whether it did. It leaves a group that would fill too few lanes.
pub fn advance(moves: &impl RowMoves, state: &CountedBits, group: &mut Group) -> bool {
    let is_worthwhile = group.simd != Simd::PORTABLE && group.states.len() >= LANES / 2;
    match words(state.sites() as u32).filter(|_| is_worthwhile) {
        Some(2) => drive::<2>(moves, state, group),
        Some(4) => drive::<4>(moves, state, group),
        Some(8) => drive::<8>(moves, state, group),
        _ => return false,
    }
    true
}

fn drive<const WORDS: usize>(moves: &impl RowMoves, like: &CountedBits, group: &mut Group) {
    let Group { segment, simd, .. } = *group;
    let keys = rng::round_keys(rng::key(segment.seed));
    let mut rows =
        Rows { copies: [[[0; LANES]; WORDS]; 2], ids: [0; LANES], keys, moves, like, segment, simd };
    for (lane, state) in group.states.iter().enumerate() {
        rows.ids[lane] = state[CHAIN];
        for (row, copy) in rows.copies.iter_mut().zip(state[BODY..].chunks(segment.spec.copy_words)) {
            bits::ones_of_words(&copy[BITS..])
                .for_each(|site| row[site % WORDS][lane] |= 1 << (site / WORDS));
        }
    }
    group.drive(0..group.states.len(), &mut rows);
}

/// The four steps of a Philox block.
#[repr(C, align(64))]
struct Block {
    choices: [Lanes; 4],
    accepts: [[Lanes; 4]; 2],
}

#[repr(C, align(64))]
struct Rows<'a, M, const WORDS: usize> {
    copies: [Row<WORDS>; 2],
    ids: Lanes,
    keys: RoundKeys,
    moves: &'a M,
    like: &'a CountedBits,
    segment: &'a Segment<'a>,
    simd: Simd,
}

impl<M: RowMoves, const WORDS: usize> Rows<'_, M, WORDS> {
    /// From the high words of the uniforms. A low word adds less than the choices to what is left of their product, which seldom matters.
    #[inline(always)]
    fn decode(&self, simd: Simd, number: u32, block: &mut Block) {
        let choices = self.moves.choices();
        let mut words = [[0; LANES]; 4];
        fill_lanes(simd, [&self.ids, &[0; LANES]], [number, Stream::High as u32, 0], &self.keys, &mut words);
        let words = words.as_flattened();
        rng::high_halves(words, choices, block.choices.as_flattened_mut());
        let mut least_margin =
            words.iter().fold(u32::MAX, |least, word| least.min(!word.wrapping_mul(choices)));
        if let Some(thresholds) = self.moves.thresholds() {
            for (threshold, accepts) in thresholds.into_iter().zip(&mut block.accepts) {
                let high = (threshold >> 32) as u32;
                for (accepts, word) in accepts.as_flattened_mut().iter_mut().zip(words) {
                    let fraction = word.wrapping_mul(choices);
                    *accepts = mask(fraction <= high);
                    least_margin = least_margin.min(high.wrapping_sub(fraction));
                }
            }
        }
        if least_margin < choices {
            self.decode_whole_uniforms(number, block);
        }
    }

    #[cold]
    fn decode_whole_uniforms(&self, number: u32, block: &mut Block) {
        for (place, lane) in (0..4).flat_map(|place| (0..LANES).map(move |lane| (place, lane))) {
            let uniform = ChainRng::new(self.segment.seed, self.ids[lane]).uniform(4 * number + place as u32);
            let (choice, rest) = rng::split(uniform, self.moves.choices());
            block.choices[place][lane] = choice;
            for (threshold, accepts) in self.moves.thresholds().into_iter().flatten().zip(&mut block.accepts)
            {
                accepts[place][lane] = mask(rest <= threshold);
            }
        }
    }

    /// Takes some steps in the first so many copies.
    fn walk_copies(&mut self, steps: Range<u32>, moving: usize) {
        self.simd.specialize(
            #[inline(always)]
            |simd| {
                let mut block = Block { choices: [[0; LANES]; 4], accepts: [[[0; LANES]; 4]; 2] };
                for number in steps.start / 4..steps.end.div_ceil(4) {
                    self.decode(simd, number, &mut block);
                    for place in steps.start.saturating_sub(4 * number) as usize
                        ..(steps.end - 4 * number).min(4) as usize
                    {
                        let turn = Turn {
                            choices: &block.choices[place],
                            accepts: [&block.accepts[0][place], &block.accepts[1][place]],
                        };
                        self.moves.make_moves(&mut self.copies[..moving], &turn);
                    }
                }
            },
        );
    }
}

impl<M: RowMoves, const WORDS: usize> Walker for Rows<'_, M, WORDS> {
    fn walk(&mut self, steps: Range<u32>, states: &mut [Vec<u32>]) {
        let segment = self.segment;
        for steps in rng::chunks(steps).take_while(|_| !segment.meter.is_stopped()) {
            let Copies::Pair(pairing) = segment.spec.copies else {
                states.iter_mut().for_each(|state| state[MOVES] = steps.end);
                self.walk_copies(steps, 1);
                continue;
            };
            if steps.start >= pairing.lag && self.copies[0] == self.copies[1] && segment.ends_at_meeting() {
                return;
            }
            let coupled = pairing.lag.clamp(steps.start, steps.end);
            self.walk_copies(steps.start..coupled, 1);
            self.walk_copies(coupled..steps.end, 2);
        }
    }

    fn pack(&mut self, lane: usize, state: &mut [u32]) {
        for (row, copy) in self.copies.iter().zip(state[BODY..].chunks_mut(self.segment.spec.copy_words)) {
            copy.fill(0);
            for (word, lanes) in row.iter().enumerate() {
                bits::ones(lanes[lane].into())
                    .for_each(|bit| bits::flip(&mut copy[BITS..], (bit * WORDS + word) as u32));
            }
            recount(copy, self.like.sites() as u32, self.like.start);
        }
        if self.segment.spec.copies != Copies::Single {
            let [first, second] = copies(state).map(|copy| &copy[BITS..]);
            state[PAIR_DISTANCE] = bits::distance(first, second);
        }
    }
}
