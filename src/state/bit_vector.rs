//! The plainest state: a row of bits.

use super::State;
use crate::{bits, rng};

/// A row of bits, numbered from 0.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bits {
    length: u32,
    ones: u32,
    words: Vec<u32>,
}

impl Bits {
    /// `length` zeros.
    pub fn zeros(length: u32) -> Self {
        Self { length, ones: 0, words: vec![0; bits::words_for(length)] }
    }

    /// `length` bits, each of which is 1 if a rule says so.
    pub fn from_fn(length: u32, is_one: impl Fn(usize) -> bool) -> Self {
        let word = |first: u32| {
            (first..length.min(first.saturating_add(32)))
                .rev()
                .fold(0, |word, site| 2 * word + u32::from(is_one(site as usize)))
        };
        let words: Vec<_> = (0..length).step_by(32).map(word).collect();
        Self { length, ones: bits::count(&words), words }
    }

    pub(crate) fn of(values: &[bool]) -> Self {
        Self::from_fn(values.len() as u32, |site| values[site])
    }

    /// The same bits, each flipped.
    pub(crate) fn opposite(&self) -> Self {
        self.unpack(&self.words.iter().map(|word| !word).collect::<Vec<_>>())
    }

    /// `length` fair bits, from uniform numbers.
    pub(crate) fn uniform(length: u32, uniforms: impl Iterator<Item = u64>) -> Self {
        let halves = uniforms.flat_map(bits::halves);
        Self::zeros(length).unpack(&halves.take(bits::words_for(length)).collect::<Vec<_>>())
    }

    /// `length` bits, of which some distinct ones are 1.
    pub(crate) fn from_ones(length: u32, ones: impl IntoIterator<Item = usize>) -> Self {
        let mut bits = Self::zeros(length);
        ones.into_iter().for_each(|site| bits.flip(site));
        bits
    }

    /// The sites that are 1, ascending.
    pub(crate) fn sites_of_ones(&self) -> impl Iterator<Item = usize> {
        bits::ones_of_words(&self.words)
    }

    /// Gives an empty state of any kind these values, by the [indices](State::site) of its sites.
    pub(crate) fn as_state<S: State>(&self, mut empty: S) -> S {
        self.sites_of_ones().for_each(|index| empty.flip(empty.site(index as u64)));
        empty
    }

    /// Takes its bits from as many words. Those past its length are left out.
    #[inline(always)]
    pub(crate) fn set_words(&mut self, words: &[u32]) {
        self.words.iter_mut().zip(words).for_each(|(ours, theirs)| *ours = *theirs);
        if let Some(last) = self.words.last_mut() {
            *last &= u32::MAX >> (self.length.wrapping_neg() % u32::BITS);
        }
        self.ones = bits::count(&self.words);
    }

    pub(crate) fn words(&self) -> &[u32] {
        &self.words
    }
}

impl State for Bits {
    type Site = usize;

    #[inline(always)]
    fn sites(&self) -> u64 {
        self.length.into()
    }

    #[inline(always)]
    fn ones(&self) -> u64 {
        self.ones.into()
    }

    #[inline(always)]
    fn get(&self, site: usize) -> bool {
        self.words[site / 32] >> (site % 32) & 1 == 1
    }

    #[inline(always)]
    fn flip(&mut self, site: usize) {
        assert!(site < self.length as usize, "the site lies past the last bit");
        self.ones = self.ones + 1 - 2 * u32::from(self.get(site));
        bits::flip(&mut self.words, site as u32);
    }

    #[inline(always)]
    fn distance(&self, other: &Self) -> u64 {
        bits::distance(&self.words, &other.words).into()
    }

    #[inline(always)]
    fn site(&self, index: u64) -> usize {
        index as usize
    }

    fn index_of(&self, site: usize) -> u64 {
        site as u64
    }

    fn to_bits(&self) -> Bits {
        self.clone()
    }

    #[inline(always)]
    fn pick_site(&self, uniform: u64) -> (usize, u64) {
        let (site, rest) = rng::split_in_halves(uniform, self.length);
        (site as usize, rest)
    }

    fn pick_one(&self, uniform: u64) -> (usize, u64) {
        let (rank, rest) = rng::split(uniform, self.ones);
        (self.sites_of_ones().nth(rank as usize).expect("the state has a one"), rest)
    }

    fn with_ones(&self, ones: u64) -> Self {
        let mut state = Self::zeros(self.length);
        state.ones = ones.min(self.sites()) as u32;
        bits::fill_prefix(&mut state.words, state.ones);
        state
    }

    fn pack(&self) -> Vec<u32> {
        self.words.clone()
    }

    fn unpack(&self, words: &[u32]) -> Self {
        let mut state = self.clone();
        state.set_words(words);
        state
    }
}
