//! One step of each coupling. The host engines differ only in how they come by its randomness.

use crate::bits;
use crate::model::process::{APART, BODY, copies};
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

/// The change in the distance between two copies when they hold `before` at a site and flip as given.
#[inline(always)]
pub fn change_in_distance(before: [bool; 2], flipped: [bool; 2]) -> i32 {
    i32::from(before[0] ^ before[1] ^ flipped[0] ^ flipped[1]) - i32::from(before[0] ^ before[1])
}

#[inline(always)]
pub fn sites_step(cube: &Cube, state: &mut [u32], coin: bool, uniform: u64) {
    let (site, uniform) = rng::split(uniform, cube.n);
    let (mut before, mut flipped) = ([false; 2], [false; 2]);
    for (index, copy) in copies(state).into_iter().enumerate() {
        let bit = bits::get(&copy[Cube::BITS..], site);
        before[index] = bit;
        flipped[index] = flips(cube.kernel, bit, coin, uniform, cube.threshold(copy[Cube::ONES], bit));
        if flipped[index] {
            cube.flip(copy, site);
        }
    }
    state[APART] = state[APART].wrapping_add_signed(change_in_distance(before, flipped));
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
    state[APART] = counts[0].abs_diff(counts[2]) + counts[1].abs_diff(counts[3]);
}
