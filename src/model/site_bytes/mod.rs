//! What the fast paths of several families share: single chains and pairs, with a byte for each site.

mod judge;
mod moves;
mod observed;
mod outcomes;

pub use judge::Judge;
pub use moves::Moves;
pub use observed::Observed;
pub use outcomes::{Outcomes, pick};

use crate::chain::layout::{BODY, MOVES, PAIR_DISTANCE, copies};
use crate::chain::{Copies, Group, Segment, Walker};
use crate::kernel::Pairing;
use crate::rng::pieces;
use crate::simd::Simd;
use crate::state::State;
use crate::state::counted::{BITS, recount};
use std::ops::Range;

/// A site's byte holds the first copy in bit 0, and the second in this bit. Adding up to 15 bytes then
/// counts the ones of both.
pub const SECOND_COPY: u32 = 4;

/// The byte of a site that is 1 in both copies.
pub const BOTH_COPIES: u8 = 1 | 1 << SECOND_COPY;

/// A way to make moves.
pub trait Mover {
    /// Among how many things a move picks one, unless those are the sites.
    fn choices(&self) -> Option<u32> {
        None
    }

    /// Takes note of a new chain's sites.
    fn begin(&mut self, _values: &[u8]) {}

    /// Makes the moves at some places of the present chunk.
    fn make_moves(&mut self, values: &mut [u8], moves: &Moves, places: Range<usize>);
}

/// Without a mover, the chains take the generic step. One for pairs with a lag must move each copy by itself alone.
pub fn advance(mover: Option<Box<dyn Mover + '_>>, mut observed: Observed, group: &mut Group) {
    let Group { segment, simd, .. } = *group;
    let spec = segment.spec;
    let Some(mut mover) = mover else { return spec.dynamics.advance_buffered(group) };
    let choices = mover.choices().unwrap_or(observed.state.sites() as u32);
    let observed = &mut observed;
    for chain in 0..group.states.len() {
        let state = &group.states[chain];
        let values = unpack(simd, &state[BODY..], spec.copy_words);
        mover.begin(&values);
        let moves = &mut Moves::new(simd, segment.rng(state), spec.kernel, choices);
        let mover = &mut *mover;
        group.drive(chain..chain + 1, &mut Bytes { observed, mover, moves, values, segment, simd });
    }
}

/// One chain or pair. Its packed state is brought up to date after each stretch of moves.
struct Bytes<'a, 'm> {
    observed: &'a mut Observed<'m>,
    mover: &'a mut dyn Mover,
    moves: &'a mut Moves,
    values: Vec<u8>,
    segment: &'a Segment<'a>,
    simd: Simd,
}

impl Bytes<'_, '_> {
    fn make_moves(&mut self, due: Range<u32>) {
        for (chunk, places) in pieces(due).take_while(|_| !self.segment.meter.is_stopped()) {
            self.moves.load(chunk, self.segment.spec.copies != Copies::Single);
            self.mover.make_moves(&mut self.values, self.moves, places);
        }
    }

    /// Both copies move, and the second is then put back.
    fn move_first_copy(&mut self, due: Range<u32>) {
        let before = self.values.clone();
        self.make_moves(due);
        self.values.iter_mut().zip(before).for_each(|(both, before)| *both = *both & 1 | before & !1);
    }
}

impl Walker for Bytes<'_, '_> {
    fn walk(&mut self, steps: Range<u32>, states: &mut [Vec<u32>]) {
        let state = &mut states[0];
        match self.segment.spec.copies {
            _ if steps.is_empty() => return,
            Copies::Single => {
                let due = self.moves.count(steps, &mut state[MOVES]);
                self.make_moves(due);
            }
            // A pair has a move at every step.
            Copies::Pair(Pairing { lag, .. }) => {
                let coupled = lag.clamp(steps.start, steps.end)..steps.end;
                if steps.start < lag {
                    self.move_first_copy(steps.start..coupled.start);
                } else if state[PAIR_DISTANCE] == 0 && self.segment.ends_at_meeting() {
                    return;
                }
                self.make_moves(coupled);
            }
        }
        let sites = self.observed.state.sites() as u32;
        pack(self.simd, sites, self.observed.start(), &self.values, state, self.segment.spec.copy_words);
    }

    fn pack(&mut self, _chain: usize, _state: &mut [u32]) {}

    #[inline(always)]
    fn observe(&mut self, _chain: usize, state: &mut [u32], observation: &mut [u32]) -> bool {
        self.observed.observe(self.simd, self.segment.spec, state, observation);
        true
    }
}

/// The lowest bit of each of eight bytes.
const LOW_BITS: u64 = 0x0101_0101_0101_0101;

/// There is a byte for each site, and then at least one that stays 0.
fn unpack(simd: Simd, copies: &[u32], copy_words: usize) -> Vec<u8> {
    let mut values = vec![[0_u8; 32]; copy_words - BITS + 1];
    simd.vectorize(
        #[inline(always)]
        || {
            for (copy, shift) in copies.chunks(copy_words).zip([0, SECOND_COPY]) {
                for (bytes, word) in values.iter_mut().zip(&copy[BITS..]) {
                    (0..32).for_each(|bit| bytes[bit] |= ((word >> bit & 1) as u8) << shift);
                }
            }
        },
    );
    values.into_flattened()
}

/// Brings a state's bits and counters up to date.
fn pack(simd: Simd, sites: u32, start: u32, values: &[u8], state: &mut [u32], copy_words: usize) {
    /// Multiplying by it gathers the lowest bit of each byte in the highest byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    simd.vectorize(
        #[inline(always)]
        || {
            for (copy, shift) in state[BODY..].chunks_mut(copy_words).zip([0, SECOND_COPY]) {
                let gather = |bytes: [u8; 8]| {
                    ((u64::from_le_bytes(bytes) >> shift & LOW_BITS).wrapping_mul(GATHER) >> 56) as u8
                };
                for (word, &bytes) in copy[BITS..].iter_mut().zip(values.as_chunks::<32>().0) {
                    *word = u32::from_le_bytes(bytemuck::cast::<_, [[u8; 8]; 4]>(bytes).map(gather));
                }
                recount(copy, sites, start);
            }
            if state.len() > BODY + copy_words {
                let [first, second] = copies(state).map(|copy| &copy[BITS..]);
                state[PAIR_DISTANCE] = crate::bits::distance(first, second);
            }
        },
    );
}
