//! The state of a hypercube chain.

use crate::bits;
use crate::state::{Bits, State};

/// Where a packed copy holds S, its number of ones.
pub const ONES: usize = 0;
/// Where it holds d, its distance from the start.
pub const DISTANCE: usize = 1;
/// Where its bits begin.
pub const BITS: usize = 2;

/// Bits that started with their first `start` set. Packed, they are `[S, d, bits…]`.
#[derive(Clone, Debug, PartialEq)]
pub struct CubeState {
    pub bits: Bits,
    pub start: u32,
}

/// Sets a packed copy's S and d from its bits.
#[inline(always)]
pub fn recount(copy: &mut [u32], n: u32, start: u32) {
    let words = &copy[BITS..];
    let ones = bits::count(words);
    let kept = if start == n { ones } else { bits::count_prefix(words, start) };
    copy[ONES] = ones;
    copy[DISTANCE] = start + ones - 2 * kept;
}

impl State for CubeState {
    type Site = usize;

    #[inline(always)]
    fn sites(&self) -> u64 {
        self.bits.sites()
    }

    #[inline(always)]
    fn ones(&self) -> u64 {
        self.bits.ones()
    }

    #[inline(always)]
    fn get(&self, site: usize) -> bool {
        self.bits.get(site)
    }

    #[inline(always)]
    fn flip(&mut self, site: usize) {
        self.bits.flip(site);
    }

    fn distance(&self, other: &Self) -> u64 {
        self.bits.distance(&other.bits)
    }

    #[inline(always)]
    fn site(&self, index: u64) -> usize {
        self.bits.site(index)
    }

    #[inline(always)]
    fn pick_site(&self, uniform: u64) -> (usize, u64) {
        self.bits.pick_site(uniform)
    }

    fn pick_one(&self, uniform: u64) -> (usize, u64) {
        self.bits.pick_one(uniform)
    }

    fn with_ones(&self, ones: u64) -> Self {
        Self { bits: self.bits.with_ones(ones), start: self.start }
    }

    fn pack(&self) -> Vec<u32> {
        let mut copy = [&[0; BITS], self.bits.words()].concat();
        recount(&mut copy, self.sites() as u32, self.start);
        copy
    }

    fn unpack(&self, words: &[u32]) -> Self {
        Self { bits: self.bits.unpack(&words[BITS..]), start: self.start }
    }
}
