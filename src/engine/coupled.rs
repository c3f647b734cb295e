//! One step of each coupling. The host engines differ only in how they come by its randomness.

use crate::bits;
use crate::model::process::{BODY, PAIR_DISTANCE, copies};
use crate::model::{Cube, Kernel};
use crate::rng;

/// Whether one copy of a pair flips its bit. Both copies ask with the same coin and uniform.
///
/// Under `lazy` the coin proposes a value, which half of the time is the present one. Ones read the
/// uniform from the top and zeros from the bottom, so that copies tend to end on the same value.
#[inline(always)]
pub fn flips(kernel: Kernel, bit: bool, coin: bool, uniform: u64, threshold: u64) -> bool {
    ((kernel != Kernel::Lazy) | (coin != bit)) & ((if bit { !uniform } else { uniform }) <= threshold)
}

/// What one proposal would do to the two copies of a pair of graphs.
#[derive(Clone, Copy)]
pub struct Outcome {
    pub present: [bool; 2],
    pub flips: [bool; 2],
}

/// How often a step looks for a proposal to trade.
pub const MAX_REDRAWS: u32 = 12;

impl Outcome {
    /// Whether the copies differ on the edge, or both hold.
    ///
    /// Under `metropolis`, copies that differ on an edge often both toggle it, and still differ. So
    /// the second copy trades such a proposal for the first spare one of the same set. It is as
    /// uniform as before, and now one copy can mend a difference while the other holds.
    #[inline(always)]
    pub fn can_be_traded(self) -> bool {
        self.present[0] != self.present[1] || self.flips == [false; 2]
    }
}

/// A uniformly chosen pair of vertices, and the uniform that is left over.
#[inline(always)]
pub fn dyad(vertices: usize, uniform: u64) -> (usize, usize, u64) {
    let (i, uniform) = rng::split(uniform, vertices as u32);
    let (j, uniform) = rng::split(uniform, vertices as u32 - 1);
    (i as usize, (j + u32::from(j >= i)) as usize, uniform)
}

#[inline(always)]
pub fn sites_step(cube: &Cube, state: &mut [u32], coin: bool, uniform: u64) {
    let (site, uniform) = rng::split(uniform, cube.n);
    let mut before = [false; 2];
    let mut flipped = [false; 2];
    for (index, copy) in copies(state).into_iter().enumerate() {
        let bit = bits::get(&copy[Cube::BITS..], site);
        before[index] = bit;
        flipped[index] = flips(cube.kernel, bit, coin, uniform, cube.threshold(copy[Cube::ONES], bit));
        if flipped[index] {
            cube.flip(copy, site);
        }
    }
    let differed = before[0] ^ before[1];
    state[PAIR_DISTANCE] =
        state[PAIR_DISTANCE] + u32::from(differed ^ flipped[0] ^ flipped[1]) - u32::from(differed);
}

/// The site picks a group, and its rank there picks a one or a zero. While the copies' counts in
/// that group differ, the coin says which copy moves, so they cannot cross. Once the counts agree,
/// it says whether both move or both hold.
#[inline(always)]
pub fn two_stage_step(cube: &Cube, state: &mut [u32], coin: bool, uniform: u64) {
    let (site, uniform) = rng::split(uniform, cube.n);
    let (group, rank) = if site < cube.start { (0, site) } else { (1, site - cube.start) };
    let counts = &mut state[BODY..BODY + 4];
    let agree = counts[group] == counts[2 + group];
    for (slot, moves) in [(group, coin), (2 + group, coin == agree)] {
        let bit = rank < counts[slot];
        let flips = moves & (uniform <= cube.threshold(0, bit));
        counts[slot] = counts[slot].wrapping_add_signed(i32::from(flips) * (1 - 2 * i32::from(bit)));
    }
    state[PAIR_DISTANCE] = counts[0].abs_diff(counts[2]) + counts[1].abs_diff(counts[3]);
}
