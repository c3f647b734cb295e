//! The fast paths for spin systems: single chains and bounding chains, with a byte for each site.

mod by_count;
mod by_fields;
mod moves;

use super::compiled::CompiledSpins;
use crate::chain::generic::Observer;
use crate::chain::layout::{BODY, MOVES, PAIR_DISTANCE, copies};
use crate::chain::{Copies, Group, Observable};
use crate::rng::pieces;
use crate::simd::Simd;
use crate::state::counted::{BITS, recount};
use moves::Moves;
use std::ops::Range;

/// A site's byte holds the first copy in bit 0, and the second in this bit. Adding up to 15 bytes then
/// counts the ones of both.
const SECOND_COPY: u32 = 4;

/// A way to make moves.
trait Mover {
    /// Takes note of a new chain's sites.
    fn begin(&mut self, _values: &[u8]) {}

    /// Makes the moves at some places of the present chunk.
    fn make_moves(&mut self, values: &mut [u8], moves: &Moves, places: Range<usize>);
}

pub fn advance(model: &CompiledSpins, simd: Simd, group: &mut Group) {
    let segment = group.segment;
    let spec = segment.spec;
    let is_pair = match spec.copies {
        Copies::Single => false,
        Copies::Pair(coupling) if coupling.is_bounding => true,
        Copies::Pair(_) => return spec.dynamics.advance_buffered(simd, group),
    };
    let mut mover = by_count::mover(&model.tables, spec.kernel, is_pair)
        .unwrap_or_else(|| by_fields::mover(&model.tables, spec.kernel, is_pair, simd));
    let mut observer = Observer::new(model, &spec.observable);
    for (chain, state) in group.states.iter_mut().enumerate() {
        let mut moves = Moves::new(simd, segment.rng(state), spec.kernel, model.sites() as u32);
        let mut values = unpack(simd, &state[BODY..], spec.copy_words);
        mover.begin(&values);
        for (stretch, steps) in segment.stretches() {
            // A pair has a move at every step, and a single chain counts its own.
            let due = if is_pair { steps } else { moves.count(steps, &mut state[MOVES]) };
            let is_over = is_pair && state[PAIR_DISTANCE] == 0 && segment.ends_at_meeting();
            if !is_over && !due.is_empty() {
                for (chunk, places) in pieces(due) {
                    if segment.meter.is_stopped() {
                        return;
                    }
                    moves.load(chunk, is_pair);
                    mover.make_moves(&mut values, &moves, places);
                }
                pack(simd, model, &values, state, spec.copy_words);
            }
            match (group.recorder.slot(stretch, chain), &spec.observable) {
                (Some(observation), Observable::PairDistance) => observation[0] = state[PAIR_DISTANCE],
                (Some(observation), _) => observer.observe_packed(&state[BODY..], observation),
                (None, _) => {}
            }
        }
    }
}

/// The lowest bit of each of eight bytes.
const LOW_BITS: u64 = 0x0101_0101_0101_0101;

/// There are 32 bytes for each word of bits, and so at least one for each site.
fn unpack(simd: Simd, copies: &[u32], copy_words: usize) -> Vec<u8> {
    let mut values = vec![[0_u8; 32]; copy_words - BITS];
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
fn pack(simd: Simd, model: &CompiledSpins, values: &[u8], state: &mut [u32], copy_words: usize) {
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
                recount(copy, model.sites() as u32, model.start);
            }
            if state.len() > BODY + copy_words {
                let [first, second] = copies(state).map(|copy| &copy[BITS..]);
                state[PAIR_DISTANCE] = first.iter().zip(second).map(|(a, b)| (a ^ b).count_ones()).sum();
            }
        },
    );
}
