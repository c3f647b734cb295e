//! The fast path for level-dependent targets. A move's threshold waits on the previous move's S, so
//! several chains take turns and the processor overlaps their waits.

use crate::chain::layout::{BODY, MOVES};
use crate::chain::{Group, Observable, Walker};
use crate::rng::{CHUNK, ChainRng, Coins, Uniforms};
use crate::simd::Simd;
use crate::state::counted::{BITS, recount};
use std::ops::Range;

/// How many chains take turns.
pub const LANES: usize = 3;

/// For chains on n bits that started with their first `start` set.
pub fn advance(n: u32, start: u32, table: &[[u64; 2]], group: &mut Group) {
    assert!(table.len() > n as usize);
    let Group { segment, simd, .. } = *group;
    let is_lazy = segment.spec.kernel.is_lazy();
    let is_counted = matches!(segment.spec.observable, Observable::Counts { .. });
    simd.vectorize(
        #[inline(always)]
        || {
            let mut lanes = Vec::with_capacity(LANES);
            for state in group.states.iter() {
                lanes.push(Lane::new(simd, segment.rng(state), n, state));
            }
            group.drive(0..lanes.len(), &mut Lanes { lanes, table, start, is_lazy, is_counted });
        },
    );
}

struct Lanes<'a> {
    lanes: Vec<Lane>,
    table: &'a [[u64; 2]],
    start: u32,
    is_lazy: bool,
    /// Whether (S, d) is all that is observed.
    is_counted: bool,
}

impl Walker for Lanes<'_> {
    #[inline(always)]
    fn walk(&mut self, steps: Range<u32>, _states: &mut [Vec<u32>]) {
        for lane in &mut self.lanes {
            lane.due = lane.coins.count_moves(self.is_lazy, steps.clone());
        }
        if let Ok(all) = <&mut [Lane; LANES]>::try_from(&mut self.lanes[..]) {
            move_in_turn(all, self.table);
        }
        for lane in &mut self.lanes {
            move_in_turn(std::array::from_mut(lane), self.table);
        }
    }

    fn pack(&mut self, chain: usize, state: &mut [u32]) {
        self.lanes[chain].pack(self.start, state);
    }

    #[inline(always)]
    fn observe(&mut self, chain: usize, _state: &mut [u32], observation: &mut [u32]) -> bool {
        observation[..2].copy_from_slice(&self.lanes[chain].counts(self.start));
        self.is_counted
    }
}

struct Lane {
    /// The state, with a byte for each site: that halves the instructions of a move.
    bytes: Vec<u8>,
    /// The sum of `bytes`, which are all 0 or 1.
    ones: usize,
    moves: u32,
    /// The moves still to make in this stretch.
    due: u32,
    coins: Coins,
    source: Uniforms,
    /// A chunk of sites, which are places in `bytes`, and then the uniforms left over.
    draws: [[u64; CHUNK]; 2],
}

impl Lane {
    #[inline(always)]
    fn new(simd: Simd, rng: ChainRng, n: u32, state: &[u32]) -> Self {
        let words = &state[BODY + BITS..];
        let mut unpacked = vec![[0; 32]; words.len()];
        for (bytes, word) in unpacked.iter_mut().zip(words) {
            for (bit, byte) in bytes.iter_mut().enumerate() {
                *byte = (word >> bit & 1) as u8;
            }
        }
        let mut bytes = unpacked.into_flattened();
        // The unchecked loop below needs a byte for every site.
        assert!(bytes.len() >= n as usize);
        bytes.truncate(n as usize);
        let coins = Coins::new(simd, rng);
        let source = Uniforms::new(simd, rng);
        Self {
            ones: sum(&bytes) as usize,
            bytes,
            moves: state[MOVES],
            due: 0,
            coins,
            source,
            draws: [[0; CHUNK]; 2],
        }
    }

    fn pack(&self, start: u32, state: &mut [u32]) {
        state[MOVES] = self.moves;
        for (word, bytes) in state[BODY + BITS..].iter_mut().zip(self.bytes.chunks(32)) {
            *word = bytes.iter().rev().fold(0, |word, &byte| word << 1 | u32::from(byte));
        }
        recount(&mut state[BODY..], self.bytes.len() as u32, start);
    }

    #[inline(always)]
    fn counts(&self, start: u32) -> [u32; 2] {
        let ones = self.ones as u32;
        let (front, back) = self.bytes.split_at(start as usize);
        let kept = if front.len() < back.len() { sum(front) } else { ones - sum(back) };
        [ones, start + ones - 2 * kept]
    }

    /// Decodes the chunk that holds the next move, and returns how many due moves it holds.
    #[inline(always)]
    fn ready(&mut self) -> usize {
        if self.source.load(self.moves / CHUNK as u32) {
            self.source.split_all(self.bytes.len() as u32, &mut self.draws);
        }
        (CHUNK - self.moves as usize % CHUNK).min(self.due as usize)
    }
}

#[inline(always)]
fn sum(bytes: &[u8]) -> u32 {
    bytes.iter().map(|&byte| u32::from(byte)).sum()
}

/// Moves all these chains until one of them has no move due.
#[inline(always)]
fn move_in_turn<const N: usize>(lanes: &mut [Lane; N], table: &[[u64; 2]]) {
    loop {
        let mut count = CHUNK;
        for lane in lanes.iter_mut() {
            count = count.min(lane.ready());
        }
        if count == 0 {
            return;
        }
        // With 2S + 1 at hand, finding a threshold takes one subtraction.
        let mut rows = lanes.each_ref().map(|lane| 2 * lane.ones + 1);
        let mut views = lanes.each_mut().map(|lane| {
            (&lane.draws.as_flattened()[lane.moves as usize % CHUNK..][..CHUNK + count], &mut lane.bytes[..])
        });
        for turn in 0..count {
            for ((draws, bytes), row) in views.iter_mut().zip(&mut rows) {
                // SAFETY: `draws` has `CHUNK + count` entries, and the first `count` are places in `bytes`.
                let (byte, uniform) = unsafe {
                    (
                        bytes.get_unchecked_mut(*draws.get_unchecked(turn) as usize),
                        *draws.get_unchecked(CHUNK + turn),
                    )
                };
                let bit = usize::from(*byte);
                // SAFETY: `bit` is 0 or 1, `row / 2` is the sum of n such bytes, and `advance` checked for n + 1 levels.
                let threshold = unsafe { *table.as_flattened().get_unchecked(*row - bit) };
                let new = bit ^ usize::from(uniform <= threshold);
                *byte = new as u8;
                *row = (*row - bit) - bit + 2 * new;
            }
        }
        for (lane, row) in lanes.iter_mut().zip(rows) {
            lane.ones = row / 2;
            lane.moves += count as u32;
            lane.due -= count as u32;
        }
    }
}
