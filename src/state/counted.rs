//! A row of bits that is packed with its counts (S, d): the state of a hypercube or of a spin system.

use super::{Bits, State};
use crate::bits;
use crate::wgsl::ShaderSource;

/// Where a packed copy holds S, its number of ones.
pub const ONES: usize = 0;
/// Where it holds d, its distance from the start.
pub const DISTANCE: usize = 1;
/// Where its bits begin.
pub const BITS: usize = 2;

/// Bits that started with their first `start` set. Packed, they are `[S, d, bits…]`.
#[derive(Clone, Debug, PartialEq)]
pub struct CountedBits {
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

impl CountedBits {
    pub fn zeros(sites: u32, start: u32) -> Self {
        Self { bits: Bits::zeros(sites), start }
    }

    /// A shader with the inputs of `shaders/model/bits.wgsl`, for states like this one.
    pub fn shader_inputs(&self) -> ShaderSource {
        let mut source = ShaderSource::new();
        source.number("N", self.sites() as usize);
        source.number("START", self.start as usize);
        source.number("ONES", ONES);
        source.number("DISTANCE", DISTANCE);
        source.number("BITS", BITS);
        source.place_of_sites(BITS, 1);
        source
    }
}

impl State for CountedBits {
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

    #[inline(always)]
    fn distance(&self, other: &Self) -> u64 {
        self.bits.distance(&other.bits)
    }

    #[inline(always)]
    fn site(&self, index: u64) -> usize {
        self.bits.site(index)
    }

    fn index_of(&self, site: usize) -> u64 {
        site as u64
    }

    fn to_bits(&self) -> Bits {
        self.bits.clone()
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
